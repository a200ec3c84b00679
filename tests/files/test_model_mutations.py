"""Seeded changes to model files. Harmless ones change nothing, and none gets past the checks."""

import random
import re
import warnings

import numpy as np
import pytest
import trimesh
from check_models import area
from model_files import Gltf, png, write

from lib3d import ModelError, load_model

SEEDS = range(10)
JUNK = ["", "0", "-1", "99999", "-99", "nan", "1e400", "1,5", "x", "/", "1/", "\\", "#", "f", "v"]


def random_obj(chance):
    """Lines as lists of words, and each triangle's corners as they should be loaded."""
    lines, points, triangles = [], [], []
    for _ in range(3):
        for _ in range(chance.randint(3, 6)):
            points.append([chance.randint(-999, 999) / 8 for _ in "xyz"])
            lines += [["v", *map(str, points[-1])], ["vt", "0.5", "0.25"], ["vn", "0", "1", "0"]]
        for _ in range(chance.randint(1, 4)):
            picks = chance.sample(range(len(points)), 3)
            lines.append(["f", *(str(pick + 1) for pick in picks)])
            triangles.append([points[pick] for pick in reversed(picks)])
    return lines, np.array(triangles) * (1, 1, -1)


def restyled(lines, chance):
    """The same model as another exporter or editor might write it."""
    written, seen = [], 0
    for keyword, *words in lines:
        seen += keyword == "v"
        if keyword == "f":
            words = [chance.choice([int(word), int(word) - seen - 1]) for word in words]
            forms = ["{0}", "{0}/{0}", "{0}//{0}", "{0}/{0}/{0}", "{0}//"]
            words = [chance.choice(forms).format(word) for word in words]
        else:
            words = [chance.choice(["{}", "{:+.6f}", "{:.8E}"]).format(float(w)) for w in words]
            words += chance.choice([[], ["1"], ["1", "0", "0"]]) if keyword == "v" else []
        gaps = chance.choices([" ", "\t", "   ", " \\\n"], [9, 3, 3, 1], k=len(words))
        line = keyword + "".join(gap + word for gap, word in zip(gaps, words, strict=True))
        written.append(chance.choice(["", " ", "\t"]) + line + chance.choice(["", " ", " # v 1"]))
        written += chance.choices(["", "# caf\xe9 C:\\", "g a b", "s off", "l 1 1"], k=seen % 2)
    text = "\n".join(written).replace("\n", chance.choice(["\n", "\r\n", "\r"]))
    return text.encode(chance.choice(["utf-8", "utf-8-sig", "cp1252"]))


def strict_reading(lines):
    """The corners by the plainest reading of the format, or None if there is no such reading."""
    points, faces = [], []
    try:
        for keyword, *words in filter(None, lines):
            if keyword == "v":
                points.append([float(word) for word in words][:3])
            elif keyword == "f":
                picks = [int(word.split("/")[0]) for word in words]
                faces.append([pick - 1 if pick > 0 else len(points) + pick for pick in picks])
        return [[points[pick] for pick in face] for face in faces if len(face) > 2]
    except (ValueError, IndexError):
        return None


@pytest.mark.parametrize("seed", SEEDS)
def test_style_does_not_change_an_obj(tmp_path, seed):
    chance = random.Random(seed)
    for _ in range(10):
        lines, triangles = random_obj(chance)
        mesh = load_model(write(tmp_path, "m.obj", restyled(lines, chance)))
        assert np.array_equal(mesh.vertices[mesh.faces], triangles)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_obj_is_read_as_written_or_refused_with_a_line(tmp_path, seed):
    chance, outcomes = random.Random(seed), set()
    for _ in range(60):
        lines, _ = random_obj(chance)
        line = chance.choice(lines)
        place = chance.randrange(len(line))
        line[place : place + chance.choice([1, 1, 9])] = [chance.choice(JUNK)]
        text = "\n".join(map(" ".join, lines))
        try:
            mesh = load_model(write(tmp_path, "m.obj", text))
        except ModelError as error:
            assert re.search(r"m\.obj: line \d+: ", str(error)), text
            outcomes.add("refused")
            continue
        outcomes.add("read")
        plain = re.sub("#.*", "", text).replace("\\\n", " ").replace(" \\", " ")
        expected = np.array(strict_reading(map(str.split, plain.splitlines())))
        assert np.array_equal(mesh.vertices[mesh.faces], expected[:, ::-1] * (1, 1, -1)), text
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_concave_face_keeps_its_area_and_its_side(tmp_path, seed):
    chance = np.random.default_rng(seed)
    for count in (4, 5, 9, 40):
        angles = (np.arange(count) + chance.uniform(0, 0.9, count)) * 2 * np.pi / count
        star = np.exp(1j * angles) * chance.uniform(0.1, 1, count)
        turn = trimesh.transformations.random_rotation_matrix(chance.random(3))[:3, :3]
        points = np.column_stack([star.real, star.imag, 0 * angles]) @ turn.T + 1000
        text = "".join(f"v {x} {y} {z}\n" for x, y, z in points)
        text += "f " + " ".join(map(str, range(1, count + 1)))
        mesh = load_model(write(tmp_path, "m.obj", text))
        assert len(mesh.faces) == count - 2
        assert area(mesh) == pytest.approx((star.conj() * np.roll(star, -1)).imag.sum() / 2)
        assert np.allclose(mesh.normals(), turn[:, 2] * (1, 1, -1), atol=1e-6)


def test_a_bent_concave_face_has_no_holes(tmp_path):
    outline = [(4, 0, 0), (4, 2, 0), (2, 2, 0), (2, 4, 0), (0, 4, 0), (0, 2, 0.5), (0, 0, 0)]
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in outline) + "f 1 2 3 4 5 6 7"
    faces = load_model(write(tmp_path, "m.obj", text)).faces.tolist()
    edges = {(face[k], face[k - 1]) for face in faces for k in range(3)}
    assert {(a, b) for a, b in edges if (b, a) not in edges} == {(k, (k + 1) % 7) for k in range(7)}


def samples():
    box, gltf = trimesh.creation.box(), Gltf()
    gltf.wear({"bufferView": gltf.view(png())})
    yield "m.obj", box.export(file_type="obj").encode()
    yield "m.stl", box.export(file_type="stl")
    yield "text.stl", box.export(file_type="stl_ascii").encode()
    yield "m.ply", box.export(file_type="ply")
    yield "text.ply", box.export(file_type="ply", encoding="ascii")
    yield "m.gltf", gltf.text().encode()
    yield "m.glb", gltf.glb()


SAMPLES = dict(samples())


@pytest.mark.parametrize("name", SAMPLES)
def test_changed_bytes_raise_nothing_but_model_errors(tmp_path, name):
    chance, refused = random.Random(name), 0
    for _ in range(150):
        data = bytearray(SAMPLES[name])
        place = chance.randrange(len(data))
        junk = chance.choice([chance.randbytes(1), chance.choice(JUNK).encode(), b"7", b"\n"])
        data[place : place + chance.choice([0, 1, 1, 1, 20])] = junk
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                assert np.isfinite(load_model(write(tmp_path, name, data)).vertices).all()
        except ModelError as error:
            assert name in str(error)
            refused += 1
    assert 0 < refused < 150


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "m.obj"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, name):
    data = SAMPLES[name].rstrip(b"\n ") if "text" in name else SAMPLES[name]
    for length in random.Random(name).sample(range(len(data)), 60):
        with pytest.raises(ModelError):
            load_model(write(tmp_path, name, data[:length]))
