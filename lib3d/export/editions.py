"""What a student's copy of a lesson leaves out, and what stops one from being made."""

import copy
import re
from enum import StrEnum
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

from lib3d.export import solutions
from lib3d.export.notebooks import LessonError, cell_name

GAP_TAG = "lib3d-withheld"
STUDENTS_TAG = "for-students"
UNFINISHED = "lib3d_unfinished"  # In the metadata of code that cannot work until a student has.
PASSED = re.compile(r"""class=["']l3-check l3-passed\b""")
BLANKS = {"code": "...", "markdown": "*Your answer here.*", "raw": ""}


class Edition(StrEnum):
    STUDENT = "student"
    TEACHER = "teacher"

    @property
    def described(self) -> str:
        """Its name, and what that means."""
        return f"the {self} edition, {'with' if self == Edition.TEACHER else 'without'} solutions"


def tags_of(cell: NotebookNode) -> set[str]:
    """A cell's tags in lower case, with any that were typed as one list taken apart."""
    tags = cell.metadata.get("tags", [])
    typed = tags if isinstance(tags, str) else ",".join(tags)
    return {tag.strip() for tag in re.split(r"[,;]", typed.lower())} - {""}


def slide_type(cell: NotebookNode) -> str:
    """What JupyterLab's "Slide Type" says of a cell, or "-" if nothing."""
    return cell.metadata.get("slideshow", {}).get("slide_type") or "-"


def make_edition(notebook: NotebookNode, edition: Edition) -> NotebookNode:
    """A copy of `notebook` for `edition`. A cell that may be a solution stops a student's.

    Cells go before the notebook runs, so no output can give them away. Each leaves an empty gap,
    so that a message still names the other cells by the numbers that their author sees.
    """
    if edition == Edition.TEACHER:
        return copy.deepcopy(notebook)
    student, faults = _without_solutions(notebook)
    for index, cell in enumerate(student.cells):
        if STUDENTS_TAG not in tags_of(cell) and (reason := _doubt(cell)):
            faults.append(f"{cell_name(notebook, index)} may be a solution, for {reason}")
    _stop_for(faults, 'Tag a cell "solution" to leave it out')
    return student


def refuse_answers(notebook: NotebookNode) -> None:
    """Stop a student edition whose outputs show that it holds an answer."""
    faults = []
    for index, cell in enumerate(notebook.cells):
        if STUDENTS_TAG in tags_of(cell):
            continue
        bundles = [output.get("data", {}) for output in cell.get("outputs", [])]
        shown = "".join(b.get(kind, "") for b in bundles for kind in ("text/html", "text/markdown"))
        if PASSED.search(shown):
            faults.append(f"{cell_name(notebook, index)} has an exercise that already passes")
        elif summary := solutions.doubtful_fold(shown):
            faults.append(f'{cell_name(notebook, index)} may show a solution, under "{summary}"')
    _stop_for(faults, "Take the answer out")


def has_solutions(notebook: NotebookNode) -> bool:
    """Whether the student edition of `notebook` leaves anything out."""
    pairs = zip(notebook.cells, _without_solutions(notebook)[0].cells, strict=True)
    return any(old.source != new.source for old, new in pairs)


def without_gaps(cells: list[NotebookNode]) -> list[NotebookNode]:
    """The cells that an edition has kept."""
    return [cell for cell in cells if GAP_TAG not in tags_of(cell)]


def _without_solutions(notebook: NotebookNode) -> tuple[NotebookNode, list[str]]:
    """A copy without what is marked as the teacher's, and the faults in that marking."""
    student = copy.deepcopy(notebook)
    opened: list[int] = []  # Cells that say BEGIN SOLUTION and no more, and await their END.
    for index, cell in enumerate(student.cells):
        source = _students_text(cell)
        if solutions.BEGIN_CELLS.fullmatch(cell.source):
            opened.append(index)
            source = None
        elif opened and solutions.END_CELLS.fullmatch(cell.source):
            opened.pop()
            source = None
        elif opened and (source == cell.source or cell.cell_type != "code"):
            source = None
        if source is None or (source != cell.source and not source.strip()):
            student.cells[index] = new_raw_cell(metadata={"tags": [GAP_TAG]})
        elif source != cell.source or _nbgrader(cell).get("grade"):
            _rewrite(cell, source)
    return student, [f"{cell_name(notebook, index)} has no END to match it" for index in opened]


def _students_text(cell: NotebookNode) -> str | None:
    """What a student may see of a cell's source, or None if the whole cell goes."""
    if _is_withheld(cell):
        return None
    blank = BLANKS[cell.cell_type]
    source = solutions.without_regions(cell.source, blank)
    if cell.cell_type == "code":
        source = solutions.without_marked_statements(source)
    elif STUDENTS_TAG not in tags_of(cell):
        source = solutions.without_folds(source)
    is_unmarked = not any(map(solutions.BEGIN.fullmatch, cell.source.split("\n")))
    # As in nbgrader, an answer with no region marked in it is all solution.
    return blank if _nbgrader(cell).get("solution") and is_unmarked else source


def _is_withheld(cell: NotebookNode) -> bool:
    about = cell.metadata
    return bool(
        any(map(solutions.names_a_solution, tags_of(cell)))
        or (cell.cell_type != "code" and slide_type(cell) == "notes")
        or solutions.WHOLE_CELL.match(cell.source)
        # The classic notebook's Exercise extensions mark the question too, as the first.
        or any(about.get(k) and not about.get(f"{k}_first") for k in ("solution", "solution2"))
    )


def _rewrite(cell: NotebookNode, source: str) -> None:
    """Give a cell its student's text, and drop whatever belonged to the rest."""
    cell.source = source
    if cell.cell_type == "code":
        cell.update(outputs=[], execution_count=None)
        cell.metadata[UNFINISHED] = True
        cell.metadata.tags = list(dict.fromkeys([*sorted(tags_of(cell)), "raises-exception"]))
    for name in list(cell.get("attachments") or {}):
        if f"attachment:{unquote(name)}" not in unquote(source):
            del cell.attachments[name]


def _doubt(cell: NotebookNode) -> str:
    if tags := sorted(filter(solutions.mentions_a_solution, tags_of(cell))):
        return f'it is tagged "{tags[0]}"'
    words = solutions.doubt(cell.source, cell.cell_type == "code")
    return f'it says "{words}"' if words else ""


def _nbgrader(cell: NotebookNode) -> NotebookNode:
    return cell.metadata.get("nbgrader") or NotebookNode()


def _stop_for(faults: list[str], remedy: str) -> None:
    if faults:
        raise LessonError(
            f"no student edition was made: {'; '.join(faults)}. "
            f'{remedy}, or tag the cell "{STUDENTS_TAG}" if students are meant to see it'
        )
