"""Finding a notebook's exercises, by its calls of `check`."""

import ast
import re
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from lib3d.export.editions import STUDENTS_TAG, tags_of


@dataclass(frozen=True)
class Task:
    """One exercise. `function` and `exercise` are the code of check's two arguments."""

    name: str  # such as 02-clip_spans
    function: str
    exercise: str
    cell: int  # where the answer goes
    checked_in: int
    lines: range  # of the call, from 0


def exercises_in(notebook: NotebookNode, stem: str) -> list[Task]:
    """The exercises of the notebook whose file is called `stem`, in order."""
    lesson = re.sub(r"^(\d+)[_ ].*", r"\1", stem)
    tasks: dict[tuple[str, str], Task] = {}
    defined_in: dict[str, int] = {}
    for index, cell in enumerate(notebook.cells):
        for line in statements_of(cell):
            if isinstance(line, ast.FunctionDef):
                defined_in[line.name] = index
            call = getattr(line, "value", None)
            if not isinstance(call, ast.Call) or STUDENTS_TAG in tags_of(cell):
                continue
            given = dict(zip(("function", "exercise"), call.args, strict=False))
            given |= {str(it.arg): it.value for it in call.keywords if it.arg != "strict"}
            is_check = ast.unparse(call.func).split(".")[-1] == "check"
            if not is_check or given.keys() != {"function", "exercise"}:
                continue
            function, exercise = ast.unparse(given["function"]), ast.unparse(given["exercise"])
            earlier = sum(function == other for other, _ in tasks)
            name = f"{lesson}-{function}" + f"-{earlier + 1}" * bool(earlier)
            lines = range(line.lineno - 1, line.end_lineno or line.lineno)
            task = Task(name, function, exercise, defined_in.get(function, index), index, lines)
            tasks.setdefault((function, exercise), task)
    # An author may try a second answer out in a cell of their own.
    tagged = [it for it in tasks.values() if "exercise" in tags_of(notebook.cells[it.cell])]
    set_already = {task.exercise for task in tagged}
    return [task for task in tasks.values() if task in tagged or task.exercise not in set_already]


def statements_of(cell: NotebookNode) -> list[ast.stmt]:
    """A code cell's statements, as IPython reads them. Any other cell has none."""
    source = cell.source if cell.cell_type == "code" else ""
    source = re.sub(
        r"\A\s*%%(time|capture)\b.*|(?m:^)%time +", lambda it: "\n" * it[0].count("\n"), source
    )
    blank = re.match(r"\s*\n|", source)  # IPython drops these lines, and we count them.
    assert blank
    try:
        return ast.parse(blank[0] + TransformerManager().transform_cell(source)).body
    except SyntaxError:
        return []
