"""Running text as a notebook runs a cell: with a file name of its own, and source to be found."""

import inspect
import itertools
import linecache
import re
from types import SimpleNamespace

import nbformat
from course_files import PATHS, notebook_functions, tags

from lib3d.teaching.judging import judge

LABELS = [
    f"{path.name[:2]}.{n + 1}"
    for path in PATHS
    for n in range(sum("exercise" in tags(cell) for cell in nbformat.read(path, 4).cells))
]
_numbers = itertools.count()


def run_cell(source, namespace=None):
    """Run `source` in `namespace`, or in a new one, and return that."""
    namespace = {} if namespace is None else namespace
    name = f"<cell {next(_numbers)}>"
    linecache.cache[name] = len(source), None, (source + "\n").splitlines(True), name
    exec(compile(source, name, "exec"), namespace)
    return namespace


def write_notebook(path, sources):
    cells = [nbformat.v4.new_code_cell(source.strip()) for source in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


def solved_exercises(notebook):
    """Each exercise's source, with the code from its solution put in before the check."""
    exercises = [cell for cell in notebook.cells if "exercise" in tags(cell)]
    solutions = [cell for cell in notebook.cells if "solution" in tags(cell)]
    for exercise, solution in zip(exercises, solutions, strict=True):
        code = "\n".join(re.findall(r"```python\n(.*?)```", solution.source, re.DOTALL))
        before, check, after = exercise.source.rpartition("\ncheck(")
        yield f"{before}\n{code}{check}{after}"


def exercise_of(label):
    """The exercise with a label such as "08.2", its model solution, and a way to try others."""
    lesson, number = label.split(".")
    (path,) = (path for path in PATHS if path.name.startswith(lesson))
    cells = nbformat.read(path, 4).cells
    stub, fold = (
        [cell.source for cell in cells if tag in tags(cell)][int(number) - 1]
        for tag in ("exercise", "solution")
    )
    name, exercise = re.search(r"\ncheck\((\w+), (.*)\)", stub).groups()
    head = re.search(f"def {name}.*", stub).group()
    functions = filter(inspect.isfunction, vars(notebook_functions(path.stem)).values())
    notebook = next(it.__globals__ for it in functions if it.__code__.co_filename == path.stem)
    return SimpleNamespace(
        exercise=eval(exercise, notebook),
        solution=run_cell(re.search(r"```python\n(.*?)```", fold, re.DOTALL)[1], notebook)[name],
        answer=lambda *lines: run_cell("\n    ".join([head, *lines]), notebook)[name],
    )


def verdict_on(label, *lines):
    """How an exercise judges a function with these lines for its body."""
    task = exercise_of(label)
    return judge(task.answer(*lines), task.exercise)
