"""A collection that another program writes, checked as tools/check_models.py checks real files."""

import json

import check_models
import pytest
import trimesh

SHAPES = {
    "box": trimesh.creation.box((1, 2, 3)),
    "capsule": trimesh.creation.capsule(2, 0.5, (8, 8)),
    "ring": trimesh.creation.annulus(1, 2, 0.5, 12),
}


def written(folder, name, suffix):
    shape, path = SHAPES[name], f"{name}.{suffix}"
    shape.export(folder / path)
    sizes = {"extent": shape.extents.tolist(), "area": [shape.area] * 2}
    return {"path": path, "expect": "load", "triangles": len(shape.faces), **sizes}


def checked(folder, rows):
    (folder / "expected.json").write_text(json.dumps(rows))
    return check_models.check(folder)


def test_each_file_is_read_right_or_refused(tmp_path):
    rows = [written(tmp_path, name, it) for name in SHAPES for it in ("obj", "stl", "ply", "glb")]
    for suffix in "stl", "ply", "glb":
        whole = (tmp_path / f"capsule.{suffix}").read_bytes()
        (tmp_path / f"half.{suffix}").write_bytes(whole[: len(whole) // 2])
        rows.append({"path": f"half.{suffix}", "expect": "error"})
    assert checked(tmp_path, rows) == {row["path"]: [] for row in rows}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("expect", "error"),
        ("expect", "load with warning"),
        ("triangles", 11),
        ("extent", [3, 2, 1]),
        ("area", [23, 24]),
        ("colors", [[1, 200, 3]]),
    ],
)
def test_a_file_that_differs_from_its_row_is_reported(key, value, tmp_path):
    assert checked(tmp_path, [written(tmp_path, "box", "stl") | {key: value}]) == {"box.stl": [key]}
