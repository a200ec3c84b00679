"""Where a model's textures are looked for, and how they are read."""

import io
from urllib.parse import quote

import pytest
from model_files import (
    BLUE,
    GREEN,
    INDICES,
    QUARTERS,
    RED,
    SQUARE,
    SQUARE_OBJ,
    XYZ,
    Gltf,
    ply,
    png,
    quarters,
    write,
)
from needs import LINKS
from PIL import Image, ImageFile

from lib3d import ModelError, load_model

KINDS = pytest.mark.parametrize("kind", ["obj", "ply", "glb"])


def wearing(folder, kind, name, library="m.mtl", encoding="utf-8"):
    """SQUARE, loaded from a model in `folder` that calls its texture `name`."""
    if kind == "obj":
        write(folder, library, f"newmtl a\nmap_Kd {name}".encode(encoding))
        data = f"mtllib {library}\n{SQUARE_OBJ}usemtl a\nf 1/1 2/2 3/3 4/4".encode(encoding)
    elif kind == "ply":
        rows = [("5f", (x, y, z, (x + 1) / 2, (y + 1) / 2)) for x, y, z in SQUARE]
        face = "face", INDICES, [("B4i", (4, 0, 1, 2, 3))]
        data = ply("ascii", ("vertex", XYZ + ", float s, float t", rows), face, comment="?")
        data = data.replace(b"?", f"TextureFile {name}".encode(encoding))
    else:
        gltf = Gltf()
        gltf.wear({"uri": quote(name, encoding=encoding)})
        data = gltf.glb()
    return load_model(write(folder, f"m.{kind}", data))


@KINDS
@pytest.mark.parametrize("name", ["../images/t.png", "..\\Images\\T.PNG", "./../images/t.png"])
def test_a_path_is_followed_one_folder_up(tmp_path, kind, name):
    write(tmp_path, "images/t.png", png())
    write(tmp_path, "model/t.png", png([[RED]]))
    assert quarters(wearing(tmp_path / "model", kind, name)) == QUARTERS


@KINDS
def test_a_path_that_goes_up_still_finds_an_image_beside_the_model(tmp_path, kind):
    write(tmp_path, "model/t.png", png())
    assert quarters(wearing(tmp_path / "model", kind, "../images/t.png")) == QUARTERS


@KINDS
@pytest.mark.parametrize(
    "name",
    [
        *("t.png", "../../t.png", "../model/../../t.png", "../t.txt", "{top}/t.png"),
        *("{top}/a/t.png", "C:\\..\\..\\t.png", "/../t.png", "file:///../../t.png"),
    ],
)
def test_nothing_else_outside_the_folder_is_used(tmp_path, kind, name):
    for place in "t.png", "a/t.png", "a/t.txt":
        write(tmp_path, place, png())
    with pytest.warns(UserWarning, match="not in the model's folder"):
        assert wearing(tmp_path / "a/model", kind, name.format(top=tmp_path)).textures == ()


@LINKS
@pytest.mark.parametrize(
    ("link", "target", "name"),
    [
        ("a/model/link", "a", "link/t.png"),
        ("a/link", ".", "../link/t.png"),
        ("a/link.png", "t.png", "../link.png"),
        ("a/link.png", "a/t.png", "../link.png"),
    ],
)
def test_no_link_is_followed_out_of_the_folder(tmp_path, link, target, name):
    for place in "t.png", "a/t.png", "a/model/other.png":
        write(tmp_path, place, png())
    (tmp_path / link).symlink_to(tmp_path / target)
    with pytest.warns(UserWarning, match="not in the model's folder"):
        assert wearing(tmp_path / "a/model", "obj", name).textures == ()


def test_materials_are_not_read_from_a_folder_up(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.warns(UserWarning, match="materials file .* not in the model's folder"):
        wearing(tmp_path / "model", "obj", "t.png", library="../m.mtl")


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("t.png", "model/mats/t.png"),
        ("t.png", "model/t.png"),
        ("mats/t.png", "model/mats/t.png"),
        ("C:\\art\\t.png", "model/mats/t.png"),
        ("../maps/t.png", "model/maps/t.png"),
        ("../../maps/t.png", "maps/t.png"),
    ],
)
def test_a_path_starts_from_the_materials_file(tmp_path, name, place):
    write(tmp_path, "model/t.png", png([[RED]]))
    write(tmp_path, place, png())
    assert quarters(wearing(tmp_path / "model", "obj", name, "mats/m.mtl")) == QUARTERS


def test_two_materials_files_may_each_have_an_image_of_one_name(tmp_path):
    text = SQUARE_OBJ
    for name, color in ("a", RED), ("b", BLUE):
        write(tmp_path, f"{name}/t.png", png([[color]]))
        write(tmp_path, f"{name}/m.mtl", f"newmtl {name}\nmap_Kd t.png")
        text += f"mtllib {name}/m.mtl\nusemtl {name}\nf 1/1 2/2 3/3\n"
    mesh = load_model(write(tmp_path, "m.obj", text))
    assert [tuple(mesh.textures[k].pixels[0, 0]) for k in mesh.face_textures] == [RED, BLUE]


@KINDS
def test_a_name_in_windows_1252(tmp_path, kind):
    write(tmp_path, "bois_é_€.png", png())
    assert quarters(wearing(tmp_path, kind, "Bois_É_€.png", "chêne.mtl", "cp1252")) == QUARTERS


def test_a_name_in_another_code_page_is_told_the_cause(tmp_path):
    write(tmp_path, "дуб.png", png())
    with pytest.warns(UserWarning, match="'äóá.png' is not in .* as UTF-8"):
        wearing(tmp_path, "obj", "дуб.png", encoding="cp1251")


@KINDS
def test_exif_orientation_is_ignored(tmp_path, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(io.BytesIO(png())).save(tmp_path / "t.png", exif=exif)
    assert quarters(wearing(tmp_path, kind, "t.png")) == QUARTERS


@pytest.mark.parametrize("kind", ["obj", "glb"])
def test_alpha_is_ignored(tmp_path, kind):
    write(tmp_path, "t.png", png([[(200, 30, 30, 0)]]))
    assert quarters(wearing(tmp_path, kind, "t.png")) == [(200, 30, 30)] * 4


@pytest.mark.parametrize("mode", ["BLEND", "MASK"])
def test_one_gltf_image_is_opaque_or_not_as_each_material_says(tmp_path, mode):
    gltf = Gltf()
    gltf.wear({"bufferView": gltf.view(png([[(*GREEN, 0)]]))})
    gltf.json["materials"] += [gltf.json["materials"][0] | {"alphaMode": mode}]
    gltf.json["meshes"][0]["primitives"] += [gltf.primitive | {"material": 1}, gltf.primitive]
    mesh = load_model(write(tmp_path, "m.glb", gltf.glb()))
    assert [tuple(it.pixels[0, 0]) for it in mesh.textures] == [GREEN, (*GREEN, 0)]


@pytest.mark.parametrize("kind", ["obj", "ply", "glb"])
def test_too_many_texels_are_refused_before_any_is_decoded(tmp_path, monkeypatch, kind):
    Image.new("1", (8192, 8192)).save(file := io.BytesIO(), "PNG")
    names = [write(tmp_path, f"{k}.png", file.getvalue()).name for k in range(9)]
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("it was decoded"))
    write(tmp_path, "m.mtl", "".join(f"newmtl {name}\nmap_Kd {name}\n" for name in names))
    uses = "".join(f"usemtl {name}\nf 1/1 2/2 3/3\n" for name in names)
    gltf = Gltf()
    gltf.wear({})
    gltf.json["images"] = [{"uri": name} for name in names]
    gltf.json["textures"] = [{"source": k} for k in range(9)]
    bases = [{"baseColorTexture": {"index": k}} for k in range(9)]
    gltf.json["materials"] = [{"pbrMetallicRoughness": base} for base in bases]
    gltf.json["meshes"][0]["primitives"] = [gltf.primitive | {"material": k} for k in range(9)]
    with pytest.raises(ModelError, match="textures have over 536,870,912 pixels"):
        if kind == "ply":
            wearing(tmp_path, kind, "\ncomment TextureFile ".join(names))
        models = {"obj": f"mtllib m.mtl\n{SQUARE_OBJ}{uses}", "glb": gltf.glb()}
        load_model(write(tmp_path, f"m.{kind}", models[kind]))
