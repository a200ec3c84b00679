"""What a release showed keeps working: its names, its commands and its notebooks."""

import ast
import inspect
import json
import pkgutil

import figure_probe
import pytest
import record_release
from course_files import RELEASED, tags
from notebook_cells import run_cell, solved_exercises

from lib3d.export.notebooks import read_notebook
from lib3d.teaching import feedback, showing, stepper
from lib3d.teaching.judging import judge

# A model solution that had a bug, with the hint that it gets now. The changelog says so.
WERE_WRONG = {
    "0.1.0/notebooks/12_bsp_and_moving_scenes.ipynb": [
        "The ray slips between two pieces of one wall",
    ]
}


def each(pattern):
    paths = sorted(RELEASED.glob(f"*/{pattern}"))
    assert paths
    return pytest.mark.parametrize("path", paths, ids=lambda it: str(it.relative_to(RELEASED)))


def still_takes(old, new):
    """Whether every call that fitted the `old` parameters means the same to the `new` ones."""
    before, now = ([it.rstrip("=") for it in names if it[0] != "*"] for names in (old, new))
    named, required = (
        [{it.strip("*=") for it in names if keep(it)} for names in (old, new)]
        for keep in (bool, lambda it: it[-1] != "=")
    )
    return now[: len(before)] == before and named[0] <= named[1] and required[1] <= required[0]


@pytest.mark.parametrize(
    ("new", "fits"),
    [("a b= c= *k= *l=", True), ("a b= k=", True), ("b= a *k=", False), ("a b *k=", False),
     ("a b=", False), ("a *b= *k=", False), ("a b= *k= *l", False)],
)  # fmt: skip
def test_a_change_of_parameters_is_noticed(new, fits):
    assert still_takes(["a", "b=", "*k="], new.split()) == fits


@each("names.json")
def test_each_documented_name_takes_the_same_arguments(path):
    for name, old in json.loads(path.read_bytes()).items():
        new = record_release.parameters(pkgutil.resolve_name(name))
        assert old is None or still_takes(old, new), name


@each("commands.json")
def test_each_command_has_its_options(path):
    for command, options in json.loads(path.read_bytes()).items():
        assert {*options} <= {*record_release.options()[command]}, command


@each("notebooks/*.ipynb")
def test_each_name_that_a_notebook_uses_is_there(path):
    """Those behind a choice that a run does not make are found only this way."""
    code = "\n".join(it.source for it in read_notebook(path).cells if it.cell_type == "code")
    nodes, imported = list(ast.walk(ast.parse(code))), {}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            exec(ast.unparse(node), imported)
    modules = {name: it for name, it in imported.items() if inspect.ismodule(it)}
    dotted = [(ast.unparse(it.value), it.attr) for it in nodes if isinstance(it, ast.Attribute)]
    assert "lesson" in modules
    assert [it for it in dotted if it[0] in modules and not hasattr(modules[it[0]], it[1])] == []


@pytest.mark.course
@each("notebooks/*.ipynb")
def test_a_notebook_runs_and_its_solutions_pass(path, monkeypatch, tmp_path):
    errors, verdicts = [], []

    def try_out(figure):
        changes = ({it.name: end} for it in figure.controls for end in figure_probe.settings(it))
        errors.extend(figure.view(figure.starts() | it).error for it in [{}, *changes])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(showing, "present", try_out)
    monkeypatch.setattr(stepper, "present", try_out)
    monkeypatch.setattr(feedback, "judge", lambda *it: verdicts.append(judge(*it)) or verdicts[-1])
    notebook, names = read_notebook(path), {"__name__": "__main__"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            run_cell(cell.source, names)
    assert {*errors} == {""}
    verdicts.clear()
    for source in solved_exercises(notebook):
        run_cell(source, names)
    exercises = [cell for cell in notebook.cells if "exercise" in tags(cell)]
    assert len(verdicts) == len(exercises)
    hints = [it.hint.partition(".")[0] for it in verdicts if it.status != "passed"]
    assert hints == WERE_WRONG.get(path.relative_to(RELEASED).as_posix(), [])
