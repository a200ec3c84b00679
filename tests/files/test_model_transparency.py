"""Vertex colours, transparency and double-sided faces show with no option."""

import numpy as np
import pytest
from model_files import (
    BLUE,
    GREEN,
    INDICES,
    RED,
    SQUARE,
    SQUARE_OBJ,
    WHITE,
    XYZ,
    Gltf,
    ply,
    png,
    write,
)

from lib3d import Camera, load_model, render

BLACK = (0, 0, 0)
AT_CORNERS = [RED, GREEN, BLUE, WHITE]


def picture(mesh, yaw=0):
    return render(mesh, Camera(320, 320, 10, yaw=yaw), (64, 64), background=BLACK).pixels


def halves(mesh):
    return [tuple(color) for color in picture(mesh)[32, [16, 48]].tolist()]


def obj(folder, material):
    write(folder, "m.mtl", f"newmtl a\n{material}")
    text = f"mtllib m.mtl\n{SQUARE_OBJ}usemtl a\nf 1/1 2/2 3/3 4/4"
    return load_model(write(folder, "m.obj", text))


def gltf(folder, alphas=(255,), factor=1, **material):
    file = Gltf()
    file.wear({"bufferView": file.view(png([[(*GREEN, alpha) for alpha in alphas]]))})
    file.json["materials"][0] |= material
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 1, 1, factor]
    return load_model(write(folder, "m.glb", file.glb()))


@pytest.mark.parametrize("kind", ["obj", "ply", "glb"])
def test_each_vertex_keeps_its_colour(tmp_path, kind):
    rows = [(*point, *color) for point, color in zip(SQUARE, AT_CORNERS, strict=True)]
    if kind == "obj":
        data = "".join(f"v {' '.join(map(str, row))}\n" for row in rows) + "f 1 2 3 4"
    elif kind == "ply":
        vertex = "vertex", XYZ + ", uchar red, uchar green, uchar blue", [("3f3B", r) for r in rows]
        data = ply("ascii", vertex, ("face", INDICES, [("B4i", (4, 0, 1, 2, 3))]))
    else:
        file = Gltf()
        file.attributes["COLOR_0"] = file.add(np.divide(AT_CORNERS, 255))
        data = file.glb()
    shown = picture(load_model(write(tmp_path, f"m.{kind}", data)))
    assert abs(shown[[-1, -1, 0, 0], [0, -1, -1, 0]] - np.array(AT_CORNERS)).max() <= 4


@pytest.mark.parametrize(
    ("lines", "green"),
    [("d 0.4", 102), ("Tr 0.4", 153), ("d 1\nTr 1", 255), ("Tr 0\nD -halo 0.2", 51), ("", 255)],
)
def test_mtl_d_and_tr(tmp_path, lines, green):
    assert halves(obj(tmp_path, f"Kd 0 1 0\n{lines}")) == [(0, green, 0)] * 2


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("Tr 1", "all drawn solid"),
        ("d 0", "all drawn solid"),
        ("d 40", "from 0 to 1"),
        ("d", "0 to 1"),
    ],
)
def test_a_model_never_vanishes_in_silence(tmp_path, line, warning):
    with pytest.warns(UserWarning, match=warning):
        assert halves(obj(tmp_path, f"Kd 0 1 0\n{line}")) == [GREEN] * 2


@pytest.mark.parametrize(
    "lines",
    [
        "map_Kd leaf.png\nmap_d leaf.png",
        "map_d grey.png\nmap_Kd green.png",
        "Kd 0 1 0\nmap_d grey.png",
        "Kd 0 1 0\nmap_d -o 1 0 leaf.png",
    ],
)
def test_map_d_is_an_images_alpha_or_else_its_brightness(tmp_path, lines):
    write(tmp_path, "leaf.png", png([[(*GREEN, 255), (*GREEN, 0)]]))
    write(tmp_path, "grey.png", png([[255, 255, 0, 0]] * 3))
    write(tmp_path, "green.png", png([[GREEN]]))
    assert halves(obj(tmp_path, lines)) == [GREEN, BLACK]


@pytest.mark.parametrize("lines", ["map_Kd green.png\nmap_d no.png", "Kd 0 1 0\nmap_d no.png"])
def test_a_missing_map_d_costs_only_the_holes(tmp_path, lines):
    write(tmp_path, "green.png", png([[GREEN]]))
    with pytest.warns(UserWarning, match="no.png"):
        assert halves(obj(tmp_path, lines)) == [GREEN] * 2


def test_a_missing_map_kd_leaves_the_colour_and_the_holes(tmp_path):
    write(tmp_path, "grey.png", png([[255, 0]]))
    with pytest.warns(UserWarning, match="no.png"):
        mesh = obj(tmp_path, "Kd 0 1 0\nmap_Kd no.png\nmap_d grey.png")
    assert halves(mesh) == [GREEN, BLACK]


@pytest.mark.parametrize(
    ("material", "greens"),
    [
        ({"factor": 0.5}, [255, 255]),
        ({"alphaMode": "BLEND"}, [200, 100]),
        ({"alphaMode": "BLEND", "factor": 0.5}, [100, 50]),
        ({"alphaMode": "MASK"}, [255, 0]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, [255, 255]),
        ({"alphaMode": "MASK", "alphaCutoff": 0, "factor": 0}, [255, 255]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3, "factor": 0.5}, [255, 0]),
    ],
)
def test_gltf_alpha_modes(tmp_path, material, greens):
    assert [green for _, green, _ in halves(gltf(tmp_path, (200, 100), **material))] == greens


@pytest.mark.parametrize("double", [True, False])
def test_gltf_double_sided(tmp_path, double):
    assert picture(gltf(tmp_path, doubleSided=double), yaw=180).any() == double
