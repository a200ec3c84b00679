"""Each exported file says which edition it is, so that it is known wherever it is copied."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from lib3d.export.editions import Edition, has_solutions, tags_of
from lib3d.export.library import COURSE_FOLDER
from lib3d.export.notebooks import read_notebook

PAGE_STAMP = '<meta name="lib3d-edition" content="{}">'
PDF_STAMP = "/Lib3dEdition"


@dataclass(frozen=True)
class Finding:
    """A file's edition, and how that is known."""

    edition: Edition
    is_stamped: bool = False
    # With no stamp, no solution and no exercise, it may be of a lesson that never had any.
    is_guess: bool = False
    is_handout: bool = False


def stamped_page(html: str, edition: Edition) -> str:
    """A page, a deck or an index, with its edition in its head."""
    return html.replace("<title>", f"{PAGE_STAMP.format(edition)}\n<title>", 1)


def stamp_notebook(notebook: NotebookNode, edition: Edition) -> None:
    """Put its edition in a notebook's metadata."""
    notebook.metadata.setdefault("lib3d", NotebookNode())["edition"] = edition.value


def examine(path: Path) -> Finding | None:
    """The edition of the file at `path`, or None if it cannot be told or read."""
    readers = {".html": _of_page, ".htm": _of_page, ".pdf": _of_pdf, ".ipynb": _of_notebook}
    reader = readers.get(path.suffix.lower())
    try:
        return reader(path) if reader and path.is_file() else None
    except Exception:  # Other people's files can hold anything.
        return None


def _by_content(has_teachers_cells: bool, has_exercises: bool) -> Finding:
    if has_teachers_cells:
        return Finding(Edition.TEACHER)
    return Finding(Edition.STUDENT, is_guess=not has_exercises)


def _by_stamp(stamp: object) -> Finding | None:
    return next((Finding(edition, True) for edition in Edition if edition == stamp), None)


def _of_page(path: Path) -> Finding | None:
    head = path.read_text("utf-8", errors="replace").partition("</head>")[0]
    stamp = re.search(PAGE_STAMP.format(r"(\w+)"), head)
    return _by_stamp(stamp[1]) if stamp else None


def _of_pdf(path: Path) -> Finding | None:
    stamp = re.search(rb"%b \((\w+)\)" % PDF_STAMP.encode(), path.read_bytes())
    return _by_stamp(stamp[1].decode()) if stamp else None


def _of_notebook(path: Path) -> Finding | None:
    notebook = read_notebook(path)
    about = notebook.metadata.get("lib3d", {})
    if "edition" in about:
        return _by_stamp(about["edition"])
    # Version 0.1.0 stamped nothing, and an editor may drop a stamp.
    has_exercises = any("exercise" in tags_of(cell) for cell in notebook.cells)
    if "handout" in about:
        return replace(_by_content(has_solutions(notebook), has_exercises), is_handout=True)
    if (COURSE_FOLDER / path.name).is_file() and (about or not has_solutions(notebook)):
        return _by_content(any(map(_is_the_courses_solution, notebook.cells)), True)
    if has_solutions(notebook):
        return Finding(Edition.TEACHER)
    return Finding(Edition.STUDENT, is_guess=True) if about else None


def _is_the_courses_solution(cell: NotebookNode) -> bool:
    """A student may tag their own answer "solution", which makes it no teacher's notebook."""
    has_our_id = re.fullmatch(r"cell-\d+|.*-solution", str(cell.get("id")))
    is_solution = "solution" in tags_of(cell) and cell.cell_type == "markdown"
    return "teacher" in tags_of(cell) or bool(is_solution and has_our_id)
