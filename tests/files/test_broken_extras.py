"""A broken extra costs only itself, and gives one warning."""

from math import inf, nan

import numpy as np
import pytest
from check_models import area
from model_files import (
    CORNERS,
    FORMS,
    GREEN,
    INDICES,
    QUARTERS,
    SQUARE,
    SQUARE_OBJ,
    WHITE,
    XYZ,
    Gltf,
    ply,
    png,
    quarters,
    write,
)

from lib3d import load_model, palette

# Two triangles. Only the second has the last corner, which is the one that the tests break.
FACES = ("face", INDICES, [("B3i", (3, 0, 1, 2)), ("B3i", (3, 0, 2, 3))])
MICROSOFT = [
    *("nan", "-nan(ind)", "nan(snan)", "-NAN(IND)", "inf", "-inf", "1.#INF", "-1.#INF00"),
    *("-1.#IND", "-1.#IND00e+000", "1.#QNAN0", "-1.#SNAN", "1.#QNB", "1.#IO", "-1.#QO"),
    *("1.#SO", "1.#J", "1.#R", "1.#T", "-1.$"),
]


def load(folder, name, content, note):
    """The model, which must be the whole square and give just the one warning."""
    write(folder, "t.png", png())
    with pytest.warns(UserWarning, match=note) as caught:
        mesh = load_model(write(folder, name, content))
    assert [str(each.message) for each in caught][1:] == []
    assert (len(mesh.faces), area(mesh)) == (2, 4)
    return mesh


def smooth(mesh):
    return mesh.corner_normals.any(axis=(1, 2)).tolist()


@pytest.mark.parametrize("corner", ["4//0", "4//2", "4//-2"])
def test_obj_normal_that_is_not_there(tmp_path, corner):
    text = f"{SQUARE_OBJ}vn 0 0 1\nf 1//1 2//1 3//1\nf 1//1 3//1 {corner}"
    assert smooth(load(tmp_path, "m.obj", text, "line 11: there is no vn")) == [True, False]


@pytest.mark.parametrize("row", [*(f"0 {word} 1" for word in MICROSOFT), "0 1", "a b c", ""])
def test_obj_broken_normal_keeps_its_number(tmp_path, row):
    text = f"{SQUARE_OBJ}vn {row} # x\nvn {row}\nvn 0 0 1\nf 1//3 2//3 3//3\nf 1//3 3//3 4//1"
    assert smooth(load(tmp_path, "m.obj", text, "line 9: .*flat")) == [True, False]


def test_a_comment_may_touch_a_number(tmp_path):
    text = "v 0 0 0\nv 1 0 1.#top\nv 0 1 1.# Right\nf 1 2 3"
    assert load_model(write(tmp_path, "m.obj", text)).vertices[:, 2].tolist() == [0, -1, -1]


@pytest.mark.parametrize(
    ("row", "index"), [("0 0", 0), ("0 0", 6), ("0 -1.#IND", 5), ("1e99 0", 5), ("0,5 0", 5)]
)
def test_obj_broken_uv(tmp_path, row, index):
    write(tmp_path, "m.mtl", "newmtl a\nmap_Kd t.png")
    text = f"mtllib m.mtl\nusemtl a\n{SQUARE_OBJ}vt {row}\nf 1/1 2/2 3/3\nf 1/1 3/3 4/{index}"
    assert load(tmp_path, "m.obj", text, r"line \d+: .*texture").face_textures.tolist() == [0, -1]


@pytest.mark.parametrize("form", ["{0}/{0}", "{0}//{0}"])
def test_obj_indices_with_no_rows_at_all(tmp_path, form):
    text = SQUARE_OBJ.partition("vt")[0] + "f " + " ".join(map(form.format, (1, 2, 3, 4)))
    mesh = load(tmp_path, "m.obj", text, "the file has 0")
    assert (mesh.uv, mesh.corner_normals) == (None, None)


@pytest.mark.parametrize("word", ["inf", "-nan(ind)", "1.#QNAN"])
def test_obj_broken_vertex_color(tmp_path, word):
    text = "".join(f"v {x} {y} 0 0 1 0\n" for x, y, _ in SQUARE[:3]) + f"v -1 1 0 {word} 0 0\n"
    mesh = load(tmp_path, "m.obj", text + "f 1 2 3 4", "line 4: .*colour")
    assert np.allclose(mesh.colors, [GREEN, np.mean([GREEN, GREEN, palette.SKY], axis=0)], atol=1)


def test_obj_short_faces_do_not_shift_the_materials(tmp_path):
    write(tmp_path, "m.mtl", "newmtl a\nKd 0 1 0")
    text = f"{SQUARE_OBJ}f 1 2\nf 1\nf\nf 1 2 3\nmtllib m.mtl\nusemtl a\nf 3 4\nf 1 3 4"
    mesh = load(tmp_path, "m.obj", text, "line 9: .*fewer than 3 corners")
    assert np.array_equal(mesh.colors, [palette.SKY, GREEN])


@pytest.mark.parametrize(
    ("material", "note"),
    [
        ("newmtl {}\nKd 1 1 1.#QNAN\n", "line 2 of"),
        ("newmtl {}\nmap_Kd -s 1e99 t.png\n", "line 2 of"),
        ("newmtl {}\nmap_Kd t.png\n", "no vt"),
        ("newmtl not {}\n", "not in its materials file"),
    ],
)
def test_obj_materials_with_the_same_fault(tmp_path, material, note):
    write(tmp_path, "m.mtl", material.format("a") + material.format("b"))
    text = f"mtllib m.mtl\n{SQUARE_OBJ}usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4"
    assert quarters(load(tmp_path, "m.obj", text, note)) == [palette.SKY] * 4


def points(names, sound, broken):
    extras = [sound] * 3 + [broken]
    rows = [(f"{3 + len(it)}f", (*at, *it)) for at, it in zip(SQUARE, extras, strict=True)]
    return "vertex", ", ".join([XYZ, *(f"float {name}" for name in names.split())]), rows


@FORMS
@pytest.mark.parametrize("value", [nan, inf])
def test_ply_broken_vertex_columns(tmp_path, form, value):
    data = ply(form, points("nx ny nz", (0, 0, 1), (0, value, 1)), FACES)
    assert smooth(load(tmp_path, "m.ply", data, "flat")) == [True, False]
    data = ply(form, points("s t", (0, 0), (0, value)), FACES, comment="TextureFile t.png")
    mesh = load(tmp_path, "m.ply", data, "without a texture")
    assert mesh.face_textures.tolist() == [0, -1]
    assert np.array_equal(mesh.colors, [WHITE, palette.SKY])
    data = ply(form, points("red green blue", (0, 1, 0), (0, value, 0)), FACES)
    assert tuple(load(tmp_path, "m.ply", data, "(line 17|vertex 3): its colour").colors[0]) == GREEN


@pytest.mark.parametrize("word", MICROSOFT)
def test_ply_normal_as_microsoft_prints_it(tmp_path, word):
    data = ply("ascii", points("nx ny nz", (0, 0, 1), (0, 77, 1)), FACES)
    data = data.replace(b"77", word.encode())
    assert smooth(load(tmp_path, "m.ply", data, "flat")) == [True, False]


@FORMS
def test_ply_broken_face_columns(tmp_path, form):
    def with_faces(columns, *rows):
        data = ply(
            form, CORNERS, ("face", f"{INDICES}, {columns}", rows), comment="TextureFile t.png"
        )
        return load(tmp_path, "m.ply", data, "(line 1[78]|face 1): its tex")

    first, second, uv = (3, 0, 1, 2), (3, 0, 2, 3), (6, 0, 0, 1, 0, 1, 1)
    columns = "list uchar float texcoord"
    mesh = with_faces(columns, ("B3iB6f", first + uv), ("B3iB2f", (*second, 2, 0, 0)))
    assert mesh.face_textures.tolist() == [0, -1]
    rows = ("B3iB6fi", (*first, *uv, 0)), ("B3iB6fi", (*second, *uv, 1))
    assert with_faces(columns + ", int texnumber", *rows).face_textures.tolist() == [0, -1]


@FORMS
def test_ply_short_faces_do_not_shift_the_colors(tmp_path, form):
    faces = [((0, 1), 9), ((0, 1, 2), 10), ((), 9), ((3,), 9), ((0, 2, 3), 20)]
    rows = [(f"B{len(face)}i3B", (len(face), *face, red, 0, 0)) for face, red in faces]
    data = ply(form, CORNERS, ("face", INDICES + ", uchar red, uchar green, uchar blue", rows))
    assert load(tmp_path, "m.ply", data, "fewer than 3").colors[:, 0].tolist() == [10, 20]


@pytest.fixture
def gltf():
    gltf = Gltf()
    gltf.wear({"uri": "t.png"})
    gltf.attributes["NORMAL"] = gltf.add([(0, 0, 1)] * 4)
    return gltf


@pytest.mark.parametrize("name", ["NORMAL", "TEXCOORD_0", "COLOR_0"])
@pytest.mark.parametrize("fault", ["few", "narrow", "missing", "overrun", "nan"])
def test_gltf_broken_attribute(tmp_path, gltf, name, fault):
    width = 2 if name == "TEXCOORD_0" else 3
    gltf.attributes[name] = {
        "few": gltf.add(np.ones((3, width))),
        "narrow": gltf.add(np.ones((4, 1))),
        "missing": 99,
        "overrun": gltf.add(np.ones((4, width)), count=9),
        "nan": gltf.add(np.full((4, width), nan)),
    }[fault]
    note = {"NORMAL": "flat", "TEXCOORD_0": "without a texture", "COLOR_0": "colours"}[name]
    mesh = load(tmp_path, "m.glb", gltf.glb(), note)
    assert (mesh.corner_normals is None) == (name == "NORMAL")
    assert quarters(mesh) == ([WHITE] * 4 if name == "TEXCOORD_0" else QUARTERS)


def test_gltf_one_broken_vertex_costs_only_its_faces(tmp_path, gltf):
    gltf.attributes["TEXCOORD_0"] = gltf.add([(0, 0)] * 3 + [(inf, 0)])
    assert load(tmp_path, "m.glb", gltf.glb(), "texture").face_textures.tolist() == [0, -1]


@pytest.mark.parametrize(
    ("spoil", "color"),
    [
        (lambda g: g.primitive.update(material=7), palette.SKY),
        (lambda g: g.json["materials"][0].update(pbrMetallicRoughness=3), palette.SKY),
        (lambda g: g.json.update(textures=[]), WHITE),
        (lambda g: g.json.update(textures=[{}]), WHITE),
        (lambda g: g.json.update(textures=[{"source": 0, "sampler": 2}]), WHITE),
        (lambda g: g.json.update(images=[{"bufferView": 99}]), WHITE),
        (lambda g: g.json.update(images=[{"uri": "data:image/png;base64,A"}]), WHITE),
    ],
)
def test_gltf_broken_material(tmp_path, gltf, spoil, color):
    spoil(gltf)
    assert quarters(load(tmp_path, "m.glb", gltf.glb(), "cannot be used")) == [color] * 4


def test_gltf_short_faces(tmp_path, gltf):
    gltf.primitive["indices"] = gltf.add([0, 1, 2, 0, 2, 3, 0, 1], "<u2")
    short = gltf.primitive | {"indices": gltf.add([0, 1], "<u2")}
    gltf.json["meshes"][0]["primitives"] += [short | {"mode": mode} for mode in (4, 5, 6)]
    assert quarters(load(tmp_path, "m.glb", gltf.glb(), "fewer than 3")) == QUARTERS
