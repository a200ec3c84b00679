"""What every lesson has to do. Each runs once, in a fresh kernel, from an empty folder."""

import ast
import base64
import io
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from course_files import LESSONS, PATHS, tags
from nbformat.v4 import new_code_cell
from PIL import Image
from refresh_notebooks import NOTEBOOKS, source_digest

from lib3d.course.contents import COVER_SIZE, lessons
from lib3d.export.notebooks import read_notebook, run_notebook

REFRESH = "run: uv run python tools/refresh_notebooks.py"
PICTURE = re.compile(r"data:image/([\w+]+);base64,([\w+/=]+)")
WATCH = f"""
import sys
sys.path.append({str(Path(__file__).parent)!r})
import figure_probe
figure_probe.watch()
"""


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def html_of(cell):
    return "".join(
        out.get("text") or out.data.get("text/html") or out.data["text/plain"]
        for out in cell.outputs
    )


def solved_exercises(notebook):
    """Each exercise's cell, with the code from its solution put in before the check."""
    exercises = [cell for cell in notebook.cells if "exercise" in tags(cell)]
    solutions = [cell for cell in notebook.cells if "solution" in tags(cell)]
    for exercise, solution in zip(exercises, solutions, strict=True):
        code = "\n".join(re.findall(r"```python\n(.*?)```", solution.source, re.DOTALL))
        before, check, after = exercise.source.rpartition("\ncheck(")
        yield new_code_cell(f"{before}\n{code}{check}{after}")


@pytest.fixture(scope="module", params=LESSONS)
def path(request):
    return request.param


@pytest.fixture(scope="module")
def saved(path):
    return read_notebook(path)


@pytest.fixture(scope="module")
def run(path, tmp_path_factory):
    notebook = read_notebook(path)
    solved = list(solved_exercises(notebook))
    cells = [new_code_cell(WATCH)]
    for cell in code_cells(notebook):
        cells += [new_code_cell(f"_cell_tags = {tags(cell)}"), cell]
    notebook.cells = [*cells, new_code_cell("figure_probe.report()"), *solved]
    done = run_notebook(notebook, "still", tmp_path_factory.mktemp("empty")).cells
    return SimpleNamespace(
        cells=done[2 : len(cells) : 2],
        figures=json.loads(html_of(done[len(cells)])),
        solved=done[len(cells) + 1 :],
    )


def test_it_runs_without_an_error_or_a_warning(run):
    for cell in run.cells:
        assert not [out for out in cell.outputs if out.get("name") == "stderr"], cell.source
        assert "l3-error" not in html_of(cell), cell.source


def test_each_control_changes_its_figure(run):
    assert any(figure["controls"] for figure in run.figures)
    assert {figure["name"]: figure["idle"] for figure in run.figures if figure["idle"]} == {}


def test_each_control_survives_both_ends_of_its_range(run):
    assert {figure["name"]: figure["errors"] for figure in run.figures if figure["errors"]} == {}


def test_later_cells_do_not_change_earlier_figures(run):
    assert [figure["name"] for figure in run.figures if not figure["same_after_run_all"]] == []


def test_untouched_exercises_neither_pass_nor_fail(run):
    exercises = [cell for cell in run.cells if "exercise" in tags(cell)]
    assert exercises
    for cell in exercises:
        # An exercise either has a gap to fill, or is whole and has a bug to find.
        status = "unattempted" if "..." in cell.source else "unmended"
        assert f"l3-{status}" in html_of(cell), cell.source


def test_each_solution_passes_its_check(run):
    assert run.solved
    for cell in run.solved:
        assert "l3-passed" in html_of(cell), cell.outputs[-1].data["text/plain"]


def test_saved_outputs_belong_to_the_saved_code(saved):
    assert saved.metadata.lib3d.outputs_of == source_digest(saved), REFRESH


def test_saved_outputs_are_what_the_package_draws_today(saved, run):
    for old, new in zip(code_cells(saved), run.cells, strict=True):
        assert len(old.outputs) == len(new.outputs), f"{REFRESH}\n{old.source}"
        if "timing" in tags(old):
            continue
        # Another processor may round a few edge pixels differently, and so change the counts.
        words = [re.sub(r"-?\d[\d.,]*", "0", PICTURE.sub("", html_of(c))) for c in (old, new)]
        assert words[0] == words[1], f"{REFRESH}\n{old.source}"
        for before, now in zip(pixels_in(old), pixels_in(new), strict=True):
            assert before.shape == now.shape, f"{REFRESH}\n{old.source}"
            assert (abs(before - now) > 2).any(axis=2).mean() < 0.005, f"{REFRESH}\n{old.source}"


def pixels_in(cell):
    files = [data for kind, data in PICTURE.findall(html_of(cell)) if kind == "png"]
    images = [Image.open(io.BytesIO(base64.b64decode(data))) for data in files]
    return [np.asarray(image.convert("RGB"), int) for image in images]


def test_it_is_saved_without_widgets(saved):
    assert "widgets" not in saved.metadata
    assert "application/vnd.jupyter.widget" not in json.dumps(saved)


def test_each_exercise_has_a_folded_hint_and_solution(path, saved):
    kinds = [tag for cell in saved.cells for tag in tags(cell)]
    kinds = [tag for tag in kinds if tag not in ("timing", "installed-only")]
    count = kinds.count("exercise")
    assert count >= (1 if path == PATHS[0] else 2)
    assert kinds == ["exercise", "hint", "solution"] * count + ["teacher"]
    for cell in saved.cells:
        if {"hint", "solution", "teacher"} & set(tags(cell)):
            assert cell.source.startswith("<details>") and cell.source.endswith("</details>")


def test_no_cell_depends_on_an_exercise(saved):
    from_exercises, used = set(), set()
    for cell in code_cells(saved):
        tree = ast.parse(cell.source)
        if "exercise" in tags(cell):
            from_exercises |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
        else:
            used |= {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert from_exercises
    assert from_exercises & used == set()


def test_its_links_lead_to_lessons_and_on_to_the_next(path, saved):
    prose = "\n".join(cell.source for cell in saved.cells if cell.cell_type == "markdown")
    links = {NOTEBOOKS / name for name in re.findall(r"\]\((\w+\.ipynb)", prose)}
    assert links <= set(PATHS)
    assert set(PATHS[PATHS.index(path) + 1 :][:1]) <= links


def test_it_calls_each_lesson_by_its_title(path, saved):
    titles = {f"{it.notebook}.ipynb": f"{it.notebook[:2]} · {it.title}" for it in lessons()}
    assert saved.cells[0].source.splitlines()[0] == f"# {titles.get(path.name, 'Start here')}"
    prose = "\n".join(cell.source for cell in saved.cells if cell.cell_type == "markdown")
    for text, target in re.findall(r"\[(\d\d · .*?)\]\((\w+\.ipynb)", prose):
        assert text == titles[target]


def test_the_map_has_a_card_for_each_lesson():
    assert [lesson.notebook for lesson in lessons()] == [path.stem for path in PATHS[1:]]
    for lesson in lessons():
        assert lesson.cover().shape == (*COVER_SIZE[::-1], 3)
