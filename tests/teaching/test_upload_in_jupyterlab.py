"""Lesson 20 in real JupyterLab, with a reader's own models going in and pictures coming out."""

import jupyterlab_driver as driver
import nbformat
import numpy as np
import pytest
from course_files import NOTEBOOKS
from PIL import Image
from playwright.sync_api import expect

from lib3d.course.your_own_model import write_train
from lib3d.files.stl import RECORD
from lib3d.teaching.upload import MOST_MEGABYTES

pytestmark = pytest.mark.xdist_group("upload")
expect.set_options(timeout=60_000)

FIRST, BUTTON, VIEWER, STILL, FILM = range(5)


@pytest.fixture(scope="module")
def page(browser, lab, lab_folder):
    notebook = nbformat.read(NOTEBOOKS / "20_your_own_model.ipynb", 4)
    marks = ["import tempfile", "lesson.Upload(", "def viewer", "def still", "def turntable"]
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    sources = [next(source for source in code if mark in source) for mark in marks]
    sources[FIRST] += "\n" + next(source for source in code if "def fit(" in source)
    notebook.cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(notebook, lab_folder / "own.ipynb")
    page = lab.open(browser, "own.ipynb")
    for number in FIRST, BUTTON:
        run(page, number)
    yield page
    driver.close(page)


def output(page, number):
    return page.locator(".jp-Cell").nth(number).locator(".jp-OutputArea")


def run(page, number, old="", new=""):
    edit = """([number, old, typed]) => {
        const notebook = jupyterapp.shell.currentWidget.content;
        notebook.activeCellIndex = number;
        const cell = notebook.activeCell.model.sharedModel;
        cell.setSource(cell.getSource().replace(old, () => typed));
    }"""
    page.evaluate(edit, [number, old, new])
    driver.command(page, "notebook:run-cell")
    return output(page, number)


def choose(page, *paths, answer=None):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(paths)
    expect(output(page, BUTTON)).to_contain_text(answer or f"Received {paths[0].name}")


def save(page, number):
    output(page, number).get_by_role("button", name="Save my_model").click()
    return output(page, number).locator("b")


def write_stl(path, triangles):
    records = np.zeros(triangles, RECORD)
    places = np.random.default_rng(1).random((triangles, 1, 3)) * 200
    records["corners"] = places + np.eye(3)
    path.write_bytes(bytes(80) + triangles.to_bytes(4, "little") + records.tobytes())
    return path


def test_a_large_model_arrives_whole_and_too_large_a_one_is_refused(page, tmp_path, lab_folder):
    choose(page, write_stl(tmp_path / "small.stl", 12))
    choose(page, large := write_stl(tmp_path / "large.stl", 260_000))
    assert large.stat().st_size > 13e6
    assert next(lab_folder.glob("uploads/*/large.stl")).read_bytes() == large.read_bytes()
    expect(run(page, VIEWER)).to_contain_text("triangles: 260,000")
    with (huge := tmp_path / "huge.stl").open("wb") as file:
        file.truncate((MOST_MEGABYTES + 1) * 1_000_000)
    choose(page, huge, answer=f"the button takes {MOST_MEGABYTES}")
    choose(page, tmp_path / "small.stl")
    expect(run(page, VIEWER)).to_contain_text("triangles: 12")


def test_a_model_waits_for_its_texture_through_cells_run_again_and_a_reload(page, tmp_path):
    model = write_train(tmp_path).rename(tmp_path / "mine.obj")
    choose(page, model, tmp_path / "train.mtl")
    expect(run(page, VIEWER)).to_contain_text("'planks.png' is not in the model's folder")
    for number in FIRST, BUTTON:
        run(page, number)
    driver.command(page, "docmanager:save")
    page.reload()
    choose(page, tmp_path / "planks.png")
    expect(run(page, VIEWER)).to_contain_text("mine.obj (drag)")
    expect(output(page, VIEWER)).not_to_contain_text("planks.png")


def test_a_typed_path_is_used_after_an_upload(page, tmp_path):
    choose(page, write_stl(tmp_path / "uploaded.stl", 3))
    typed = 'typed = ""', f"typed = {str(write_stl(tmp_path / 'typed.stl', 5))!r}"
    expect(run(page, VIEWER, *typed)).to_contain_text("triangles: 5")
    expect(run(page, VIEWER, *typed[::-1])).to_contain_text("triangles: 3")


def test_the_view_on_show_is_saved_beside_the_notebook_with_a_link(page, tmp_path, lab_folder):
    choose(page, write_train(tmp_path), tmp_path / "train.mtl", tmp_path / "planks.png")
    viewer = run(page, VIEWER).locator(".l3-controls")
    expect(viewer).to_contain_text("train.obj (drag)")
    for number in STILL, FILM:
        expect(run(page, number).get_by_role("button", name="Save my_model")).to_be_visible()
    assert not list(lab_folder.glob("my_model*"))
    expect(save(page, STILL)).to_have_text("my_model.png")
    expect(save(page, FILM)).to_have_text("my_model.gif")
    before = viewer.locator(".l3-view").get_attribute("data-sliders")
    viewer.get_by_role("slider").last.press("Home")  # From a zoom of 1 to 0.6.
    expect(viewer.locator(".l3-view")).not_to_have_attribute("data-sliders", before)
    expect(save(page, FILM)).to_have_text("my_model-2.gif")
    expect(save(page, STILL)).to_have_text("my_model-2.png")

    def width(name):
        pixels = np.asarray(Image.open(lab_folder / name).convert("RGB"))
        return (pixels != pixels[0, 0]).any(axis=(0, 2)).sum()

    for kind in "png", "gif":
        assert width(f"my_model-2.{kind}") / width(f"my_model.{kind}") == pytest.approx(0.6, 0.03)
    assert Image.open(lab_folder / "my_model.gif").n_frames == 36
    with page.expect_download() as download:
        output(page, STILL).get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "my_model-2.png"
    assert download.value.path().read_bytes() == (lab_folder / "my_model-2.png").read_bytes()
