"""Students' copies of the course, and what students do to them."""

import csv
import re

import nbformat
from bs4 import BeautifulSoup
from course_files import PATHS, tags
from export_kit import lib3d

from lib3d.export.exercises import exercises_in
from lib3d.export.notebooks import read_notebook


def solutions():
    """Each exercise's cell with the model solution in it, by the exercise's name."""
    found = {}
    for path in PATHS:
        notebook = read_notebook(path)
        folds = [cell.source for cell in notebook.cells if "solution" in tags(cell)]
        for task, fold in zip(exercises_in(notebook, path.stem), folds, strict=True):
            code = re.search(r"```python\n(.*?)```", fold, re.DOTALL)[1]
            found[task.name] = f"{code}\n\ncheck({task.function}, {task.exercise})"
    return found


SOLUTIONS = solutions()


def handed_out(folder, *options):
    result = lib3d("lab", folder, "--edition", "student", "--copy-only", *options)
    assert result.exit_code == 0, result.output
    return folder


def lesson_in(folder, number):
    (path,) = folder.glob(f"{number}*.ipynb")
    return path


def edit(path, change):
    notebook = read_notebook(path)
    change(notebook)
    nbformat.write(notebook, path)


def place_of(notebook, text):
    """Where the first cell is that has `text` as its id, or in its source."""
    return next(n for n, it in enumerate(notebook.cells) if text == it.id or text in it.source)


def rewrite(path, text, source):
    """Give a cell a new source, or what a function makes of its old one."""

    def change(notebook):
        cell = notebook.cells[place_of(notebook, text)]
        cell.source = source(cell.source) if callable(source) else source

    edit(path, change)


def insert(path, before, cell):
    edit(path, lambda notebook: notebook.cells.insert(place_of(notebook, before), cell))


def answer(folder, answers):
    for name, source in answers.items():
        rewrite(lesson_in(folder, name[:2]), f"def {name[3:]}(", source)


def solve(folder):
    """Answer each exercise that is there. An old copy lacks those that were added since."""
    lessons = {path.name[:2]: path.read_text("utf-8") for path in folder.glob("*.ipynb")}
    there = [name for name in SOLUTIONS if f"def {name[3:]}(" in lessons.get(name[:2], "")]
    answer(folder, {name: SOLUTIONS[name] for name in there})
    return folder


def feedback(home, student, exercise=None):
    page = BeautifulSoup((home / "marks-feedback" / f"{student}.html").read_bytes(), "html.parser")
    return page.find(id=exercise).find_next_sibling() if exercise else page


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}
