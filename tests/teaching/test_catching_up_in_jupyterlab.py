"""A learner comes back to a saved lesson, and its kernel is new."""

import os
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import jupyterlab_driver as driver
import nbformat
import pytest
import site_driver
from export_kit import export, md, py, write
from playwright.sync_api import expect

from lib3d.teaching.catching_up import LABEL
from lib3d.teaching.control_bar import NOTICE

pytestmark = pytest.mark.xdist_group("catching_up")
expect.set_options(timeout=60_000)

START = {"PYTHONSTARTUP": str(files("lib3d.teaching") / "kernel_start.py")}
IMPORTS, HELPER, FIGURE, EXERCISE, BELOW = range(1, 6)
CELLS = [
    md("# Doubling"),
    py("from lib3d.teaching import *\ndoubling = Exercise(lambda x: 2 * x, cases=[(3,)])"),
    py("def twice(x):\n    return 2 * x"),
    py("@explore(n=(0, 9), alt='Twice')\ndef figure(n=1):\n    return f'makes {twice(n)}'"),
    py("def double(x):\n    return twice(x)\n\ncheck(double, doubling)"),
    py("print('the', 'end')"),
]


@pytest.fixture(scope="module")
def lab(browser, lab_folder):
    with driver.serve(lab_folder, START) as server:
        yield server


@pytest.fixture(scope="module")
def yesterdays(browser, lab, lab_folder):
    page = lab.open(browser, write(lab_folder / "yesterday.ipynb", *CELLS).name)
    driver.run_all(page)
    driver.command(page, "docmanager:save")
    driver.close(page)
    return (lab_folder / "yesterday.ipynb").read_text("utf-8")


@pytest.fixture
def reopen(browser, lab, lab_folder, yesterdays):
    pages = []

    def open_copy(helper=None):
        """Jupyter trusts a notebook by its content, so one with another `helper` is untrusted."""
        notebook = nbformat.reads(yesterdays, 4)
        notebook.cells[HELPER].source = helper or notebook.cells[HELPER].source
        nbformat.write(notebook, lab_folder / "today.ipynb")
        pages.append(lab.open(browser, "today.ipynb"))
        return pages[-1]

    yield open_copy
    for page in pages:
        driver.close(page)


def cell(page, index):
    return page.locator(".jp-Notebook .jp-Cell").nth(index)


def output(page, index):
    return cell(page, index).locator(".jp-OutputArea")


def button(page, index):
    return output(page, index).get_by_role("button", name=LABEL)


def run(page, index):
    cell(page, index).locator(".cm-content").press("Shift+Enter")


def assert_figure_moves(page):
    driver.nudge(output(page, FIGURE).get_by_role("slider"))
    expect(output(page, FIGURE)).to_contain_text("makes 4")
    expect(button(page, FIGURE)).to_have_count(0)


def test_a_key_on_a_figures_button_runs_down_to_it_and_no_further(reopen):
    page = reopen()
    button(page, FIGURE).press("Space")
    assert_figure_moves(page)
    assert site_driver.run_python(page, "'double' in dir()") == "False"


def test_an_untrusted_notebook_has_the_button_and_asks_first(reopen):
    page = reopen(helper="twice = lambda x: x + x")
    expect(output(page, FIGURE)).to_have_text(f"{NOTICE} {LABEL} makes 2", use_inner_text=True)
    button(page, FIGURE).click()
    expect(page.get_by_role("dialog")).to_contain_text("Run Command?")
    page.get_by_role("button", name="Run Once").click()
    assert_figure_moves(page)


@pytest.mark.parametrize("has_imported", [False, True], ids=["at once", "after the imports"])
@pytest.mark.parametrize("index", [FIGURE, EXERCISE], ids=["figure", "exercise"])
def test_a_cell_that_is_run_too_soon_offers_the_way_on(reopen, index, has_imported):
    page = reopen()
    if has_imported:  # Then the figure or the check catches the error, and the cell raises none.
        run(page, IMPORTS)
    run(page, index)
    name = "twice" if has_imported else "explore" if index == FIGURE else "check"
    expect(output(page, index)).to_contain_text(f"If a cell above defines {name},")
    button(page, index).click()
    expect(output(page, index)).to_contain_text("makes 2" if index == FIGURE else "Correct")
    expect(output(page, index)).not_to_contain_text("If a cell above")


def test_a_broken_answer_above_does_not_bar_the_way(reopen):
    page = reopen()
    cell(page, EXERCISE).locator(".cm-content").fill("def double(x")
    cell(page, BELOW).locator(".cm-content").fill("print('gives', twice(21))")
    run(page, BELOW)
    button(page, BELOW).click()
    expect(output(page, BELOW)).to_have_text("gives 42")
    expect(output(page, EXERCISE)).to_contain_text("SyntaxError")


def test_other_errors_get_no_offer_and_the_start_leaves_no_names(reopen):
    page = reopen()
    assert site_driver.run_python(page, "%who_ls") == "[]"
    assert "If a cell above defines absent" in site_driver.run_python(page, "absent")
    for code in "1 / 0", "def f():\n    x += 1\nf()", "raise NameError('mine')", "1":
        assert "If a cell above" not in site_driver.run_python(page, code)


def test_a_terminals_python_is_left_alone():
    asked = "import sys; print('lib3d' in sys.modules)\n"
    command = [sys.executable, "-i"]
    done = subprocess.run(
        command, input=asked, env=os.environ | START, capture_output=True, text=True
    )
    assert done.stdout.strip() == "False" and "Error" not in done.stderr


def test_an_export_has_no_button_that_would_need_a_kernel(tmp_path, yesterdays):
    notebook = nbformat.reads(yesterdays, 4)
    notebook.cells.append(py("absent", "raises-exception"))
    export(write(tmp_path / "a.ipynb", *notebook.cells), "-o", tmp_path / "out")
    page = (tmp_path / "out/a.html").read_text("utf-8")
    assert "NameError" in page and LABEL in yesterdays and LABEL not in page


def test_the_live_site_offers_the_same(browser, packages, tmp_path):
    export(write(tmp_path / "a.ipynb", *CELLS), "--to", "lite", "-o", tmp_path / "www/site")
    with site_driver.serve(tmp_path / "www") as host, host.visitor(browser) as visitor:
        page = host.open(visitor, "site", "a.ipynb")
        run(page, FIGURE)
        button(page, FIGURE).click(timeout=driver.PATIENCE)
        expect(output(page, FIGURE).get_by_role("slider")).to_be_visible()
        page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
        page.close()
        page = host.open(visitor, "site", "a.ipynb")
        expect(output(page, FIGURE)).to_have_text(f"{NOTICE} {LABEL} makes 2", use_inner_text=True)
        button(page, FIGURE).click()  # While Python is still loading.
        output(page, FIGURE).get_by_role("slider").wait_for()
        assert_figure_moves(page)


def test_the_first_lesson_quotes_only_messages_that_appear():
    root = Path(__file__).parents[2]
    cells = nbformat.read(root / "notebooks/00_start_here.ipynb", 4).cells
    (advice,) = (it.source for it in cells if it.id == "00-if-a-figure")
    sources = [*root.glob("lib3d/teaching/*.py"), *root.glob("lib3d/export/templates/*.j2")]
    ours = "".join(path.read_text("utf-8") for path in sources)
    quoted = set(re.findall(r'"(.+?)"', advice))
    assert {it for it in quoted if it not in ours} == {"Run Command?"}  # That one is JupyterLab's.
    assert NOTICE.rstrip(".") in quoted and f"**{LABEL}**" in advice
