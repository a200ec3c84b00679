"""OBJ and its materials."""

import numpy as np
import pytest
from check_models import area
from model_files import BLUE, GREEN, QUARTERS, RED, SQUARE_OBJ, WHITE, Gltf, png, quarters, write

from lib3d import ModelError, load_model, palette

FACE = "f 1/1 2/2 3/3 4/4\n"


def dressed(folder, material, face=FACE, header=""):
    write(folder, "m.mtl", f"{header}newmtl a\n{material}\n")
    return load_model(write(folder, "m.obj", f"mtllib m.mtl\n{SQUARE_OBJ}usemtl a\n{face}"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("f 1 2 5", "no v number 5; the file has 4"),
        ("f 0 1 2", "no v number 0"),
        ("f -5 1 2", "no v number -5"),
        ("f 1 2 3.0", "corners look like"),
        ("f 1 2 " + "9" * 30, "corners look like"),
        ("f 1 2 \N{FULLWIDTH DIGIT THREE}", "corners look like"),
        ("v 1 2", "needs x, y and z"),
        ("v 1,5 2 3", "decimals with a point"),
        ("v 1_0 2 3", "expected numbers"),
        ("v 1 nan 3", "finite"),
        ("v 1 2 -1.#IND00", "finite"),
        ("v 1 2 -nan(ind)", "finite"),
        ("v 1 2 1.#J", "finite"),
        ("v 1e99 2 3", "finite"),
        ("v1 2 3", "is not OBJ"),
        ("surf 0 1 0 1 1 2 3 4", "NURBS"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(ModelError, match=rf"bad\.obj: line 9: .*{cause}"):
        load_model(write(tmp_path, "bad.obj", f"{SQUARE_OBJ}{line}\n{FACE}"))


def test_each_corner_may_be_written_its_own_way(tmp_path):
    clean = load_model(write(tmp_path, "a.obj", SQUARE_OBJ + "f 1/1 2/2 3/3\nf 1 3 4\n"))
    mixed = "vn 0 0 1\nf +1/1/ 02/-3/1 -2/3\nf 1/ 3//1 4//\n"
    mesh = load_model(write(tmp_path, "b.obj", SQUARE_OBJ + mixed))
    assert mesh.faces.tolist() == clean.faces.tolist()
    assert mesh.uv.tolist() == clean.uv.tolist()


def test_a_face_may_come_before_its_vertices(tmp_path):
    assert area(load_model(write(tmp_path, "m.obj", FACE + SQUARE_OBJ))) == 4


def test_a_vertex_that_no_face_uses_is_dropped(tmp_path):
    mesh = load_model(write(tmp_path, "m.obj", SQUARE_OBJ + "v 99 99 99\n" + FACE))
    assert np.ptp(mesh.vertices, axis=0).tolist() == [2, 2, 0]


def test_normals_are_mirrored_and_unusable_ones_leave_the_face_flat(tmp_path):
    text = SQUARE_OBJ + "vn 0 3 4\nvn nan nan nan\nf 1//1 2//1 3//1\nf 1//2 3//2 4//2\nf 1 2 4\n"
    with pytest.warns(UserWarning, match="line 10: .*drawn flat"):
        normals = load_model(write(tmp_path, "m.obj", text)).corner_normals
    assert np.allclose(normals[0], (0, 0.6, -0.8))
    assert not normals[1:].any()


@pytest.mark.parametrize("full", [1, 255])
def test_a_face_takes_the_mean_of_its_vertex_colors(tmp_path, full):
    text = f"v 0 0 0 {full} 0 0\nv 1 0 0 {full} 0 0\nv 0 1 0 0 0 {full}\nf 1 2 3"
    assert load_model(write(tmp_path, "m.obj", text)).colors.tolist() == [[170, 0, 85]]


def test_each_face_gets_its_own_material(tmp_path):
    write(tmp_path, "t.png", png())
    write(tmp_path, "my a.mtl", "newmtl Material #1\nKd 1 0 0\nnewmtl Material #2\nKd 0 0 1\n")
    write(tmp_path, "b.mtl", b"newmtl caf\xe9\nmap_Kd t.png\nnewmtl caf\xe8\nKd 0.2\n")
    uses = [b"Material #2", b"caf\xe9", b"Material #1 # red", b"caf\xe8", b"caf\xe9"]
    text = f"mtllib my a.mtl b.mtl\n{SQUARE_OBJ}f 1 2 3\n".encode()
    text += b"".join(b"usemtl %b\nf 1/1 2/2 3/3\n" % name for name in uses)
    mesh = load_model(write(tmp_path, "m.obj", text))
    assert np.array_equal(mesh.colors, [palette.SKY, BLUE, WHITE, RED, (51, 51, 51), WHITE])
    assert mesh.face_textures.tolist() == [-1, -1, 0, -1, -1, 0]


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        ("map_Kd maps/my t.png", QUARTERS),
        ('map_Kd "MAPS\\My T.PNG"', QUARTERS),
        ("map_Kd C:\\Users\\me\\maps\\my t.png", QUARTERS),
        ("Kd 0 0 0\nmap_Kd -bm 0.5 -blendu off ./maps/my t.png", QUARTERS),
        ("Kd 1 0 0\nmap_Kd maps/my t.png", [RED, (0, 0, 0), (0, 0, 0), RED]),
        ("map_Kd -o 0.5 maps/my t.png", [GREEN, RED, WHITE, BLUE]),
        ("map_Kd -s 0.5 0.5 1 maps/my t.png", [BLUE] * 4),
        ("map_Kd -clamp on -o 0.5 0 0 maps/my t.png", [GREEN, GREEN, WHITE, WHITE]),
    ],
)
def test_a_texture_is_found_and_shown_the_right_way_round(tmp_path, material, expected):
    write(tmp_path, "maps/my t.png", png())
    assert quarters(dressed(tmp_path, material)) == expected


@pytest.mark.parametrize(
    ("material", "face", "note"),
    [
        ("map_Kd gone.png", FACE, "'gone.png' is not in the model's folder"),
        ("map_Kd m.mtl", FACE, "not an image"),
        ("map_Kd t.png", "f 1 2 3 4", "have no vt"),
        ("Kd 0,5 0 0", FACE, "line 3 of 'm.mtl'"),
        ("", FACE + "usemtl b\nf 3 2 1", "material 'b' is not in"),
        ("", FACE + "mtllib gone.mtl", "'gone.mtl' is not in the model's folder"),
    ],
)
def test_what_is_missing_gives_a_warning(tmp_path, material, face, note):
    write(tmp_path, "t.png", png())
    with pytest.warns(UserWarning, match=rf"m\.obj: .*{note}") as caught:
        assert quarters(dressed(tmp_path, f"Kd 0 1 0\n{material}", face)) == [GREEN] * 4
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize("header", ["Blender MTL File: 'a'", "Blender 4.2.1 LTS MTL File: 'a'"])
def test_a_blender_material_is_the_same_as_obj_and_as_gltf(tmp_path, header):
    gltf = Gltf()
    gltf.json["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.2, 0.05, 1]}}]
    gltf.primitive["material"] = 0
    as_gltf = load_model(write(tmp_path, "m.glb", gltf.glb()))
    as_obj = dressed(tmp_path, "Kd 0.8 0.2 0.05", header=f"\ufeff# {header}\r\n")
    assert quarters(as_obj) == quarters(as_gltf) == [(231, 124, 63)] * 4
    write(tmp_path, "t.png", png())
    textured = dressed(tmp_path, "Kd 0.8 0.2 0.05\nmap_Kd t.png", header=f"# {header}\n")
    assert quarters(textured) == QUARTERS


def test_other_writers_colors_are_taken_as_they_stand(tmp_path):
    mesh = dressed(tmp_path, "Kd 0.8 0.2 0.05", header="# A kitchen blender\n")
    assert quarters(mesh) == [(204, 51, 13)] * 4


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        ("Kd 0 0 0\nKe 0 1 0", [GREEN] * 4),
        ("Kd 0 0 0\nmap_Ke t.png", QUARTERS),
        ("Kd 1 0 0\nKe 0 1 0\nmap_Ke t.png", [RED] * 4),
        ("Kd 0 0 0\nKe 0 1 0\nmap_Kd t.png", QUARTERS),
        ("Kd 0 0 0\nKe 0 0 0", [(0, 0, 0)] * 4),
    ],
)
def test_a_black_material_shows_its_glow(tmp_path, material, expected):
    write(tmp_path, "t.png", png())
    assert quarters(dressed(tmp_path, material)) == expected


def test_a_material_name_may_be_in_another_encoding_than_its_use(tmp_path):
    write(tmp_path, "m.mtl", "newmtl café\nKd 0 1 0".encode("cp1252"))
    path = write(tmp_path, "m.obj", f"mtllib m.mtl\n{SQUARE_OBJ}usemtl café\n{FACE}")
    assert quarters(load_model(path)) == [GREEN] * 4
