"""A reader's pictures and models are read in the browser as they are when installed."""

import io

import browser_jobs
import numpy as np
import pytest
import trimesh
from PIL import Image

from lib3d.course.your_own_model import arrow_obj
from lib3d.raster.png import as_png

pytestmark = pytest.mark.xdist_group("pyodide")

NOISE = np.random.default_rng(3).integers(0, 256, (13, 9, 4), np.uint8)


def saved(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


@pytest.mark.parametrize("pixels", [NOISE[..., :3], NOISE[:1, :1, :3], NOISE[::-1, ::2, 1:]])
def test_our_png_is_read_back_by_pillow(pixels):
    assert np.array_equal(Image.open(io.BytesIO(as_png(pixels))), pixels)


def test_each_kind_of_png_gives_pillows_pixels(in_pyodide):
    image = Image.fromarray(NOISE)
    files = [saved(image.convert(mode)) for mode in ("RGBA", "RGB", "LA", "L", "1", "P")]
    files += [saved(image.resize((90, 70))), saved(image.convert("RGB").quantize(4), bits=2)]
    files += [saved(image.convert("RGB"), transparency=tuple(NOISE[0, 0, :3].tolist()))]
    files += [saved(Image.fromarray(NOISE[..., 0] * np.uint16(251)))]
    *theirs, cut = in_pyodide(browser_jobs.read_images, [*files, files[0][:99]])
    for number, (ours, other) in enumerate(
        zip(browser_jobs.read_images(files), theirs, strict=True)
    ):
        assert np.array_equal(ours, other), number
    assert cut[0].startswith("ValueError: cannot read the image")


def test_each_kind_of_model_gives_the_same_triangles(in_pyodide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ball = trimesh.creation.icosphere(1)
    ball.visual.vertex_colors = (ball.vertices * 100 + 120).astype(np.uint8)
    models = {f"a.{kind}": ball.export(file_type=kind) for kind in ("stl", "ply", "glb")}
    models["text.ply"] = ball.export(file_type="ply", encoding="ascii")
    models["a.obj"] = ball.export(file_type="obj").encode()
    models["concave.obj"] = arrow_obj().encode()
    theirs = in_pyodide(browser_jobs.read_models, models)
    for name, ours, other in zip(models, browser_jobs.read_models(models), theirs, strict=True):
        assert not isinstance(other, str), other
        assert np.allclose(ours[0], other[0]) and np.array_equal(ours[1], other[1]), name
