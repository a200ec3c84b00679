"""Finding notebooks: the course's own, and those that a command names."""

import re
from pathlib import Path

from lib3d.export.notebooks import LessonError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the notebooks inside the package, and a checkout has them beside it.
COURSE_FOLDER = (_PACKAGE if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent) / "notebooks"
COURSE_TITLE = "Software 3D rendering"


def notebooks_in(folder: Path) -> list[Path]:
    """A folder's notebooks in reading order, in which 2 comes before 10."""
    paths = [path for path in folder.glob("*.ipynb") if not path.name.startswith(".")]
    return sorted(paths, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(12), p.stem.lower()))


def find_notebooks(lesson: str) -> list[Path]:
    """What `lesson` stands for: a notebook, a folder of them, or a number in the course."""
    path = Path(lesson)
    if path.is_dir():
        if found := notebooks_in(path):
            return found
        raise LessonError("this folder holds no notebooks")
    if path.exists() or not lesson.isdecimal():
        return [path]
    course = notebooks_in(COURSE_FOLDER)
    if found := [path for path in course if path.name.startswith(f"{int(lesson):02}_")]:
        return found
    first, last = course[0].name[:2], course[-1].name[:2]
    raise LessonError(f"the course has no such lesson: its numbers run from {first} to {last}")


def course_title(paths: list[Path]) -> str:
    """A name for a set of notebooks: the course's if they are its lessons, else their folder's."""
    if all((COURSE_FOLDER / path.name).exists() for path in paths):
        return COURSE_TITLE
    return as_title(paths[0].resolve().parent.name) or "Lessons"


def as_title(name: str) -> str:
    """A file's name, fit for a heading."""
    words = name.replace("_", " ").strip()
    return words[:1].upper() + words[1:]
