"""Reading what a student handed in, in whatever shape it came."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from nbformat import NotebookNode

from lib3d.classroom.matching import Recognizer
from lib3d.classroom.update import BACKUPS
from lib3d.course.milestones.stages import STAGES
from lib3d.export.notebooks import LessonError, parse_notebook

LARGEST_NOTEBOOK, LARGEST_MODULE = 100_000_000, 1_000_000  # bytes
MOST_FILES = 200
USUAL_NAME = "my_renderer.py"
ARCHIVES = ".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz"
UNOPENED = "was not opened. It has to be unpacked before it can be marked."
LITTER = {BACKUPS, "__MACOSX", "__pycache__", "site-packages", "node_modules"}
Found = tuple[PurePosixPath, int, Callable[[], bytes]]  # a name, a size, and how to read it


@dataclass
class Submission:
    """A student's notebooks, by lesson and then by file, and their own Python modules."""

    notebooks: dict[str, dict[str, NotebookNode]] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)  # why, by lesson
    modules: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def renderers(self) -> list[str]:
        """Each module that has a renderer's usual name, or several of the starter's functions."""
        return [
            name
            for name, source in self.modules.items()
            if name == USUAL_NAME or len({*re.findall(r"(?m)^def (\w+)", source)} & {*STAGES}) > 2
        ]

    def folders_with_one_lesson(self) -> set[str]:
        """Sub-folders that each hold a copy of one lesson. They may really be several students."""
        for files in self.notebooks.values():
            folders = {str(PurePosixPath(file).parent) for file in files}
            if len(folders) > 1 and "." not in folders:
                return folders
        return set()


def students_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """Each student's folder, and the files of work that are in none."""
    if folder.is_file():
        raise LessonError(f"{folder} is a file: unpack it, into a folder for each student")
    paths = [path for path in folder.glob("*") if not _is_litter(path.name)]
    loose = [it for it in paths if it.suffix in (".ipynb", ".py", *ARCHIVES) and it.is_file()]
    return sorted(filter(Path.is_dir, paths), key=lambda it: (it.name.casefold(), it.name)), loose


def read_submission(folder: Path, recognizer: Recognizer) -> Submission:
    """Everything of use in one student's `folder`, and in any zip files there."""
    found = Submission()
    for count, (name, size, read) in enumerate(_files(folder, found.remarks)):
        if count == MOST_FILES:
            found.remarks.append(f"Only the first {MOST_FILES} notebooks and modules were read.")
            break
        try:
            if size > (limit := LARGEST_MODULE if name.suffix == ".py" else LARGEST_NOTEBOOK):
                raise LessonError(f"is larger than {limit // 10**6} MB")
            if name.suffix == ".py":
                found.modules.setdefault(name.name, decode_source(read()))
                continue
            notebook = parse_notebook(read())
        except (LessonError, OSError, SyntaxError, ValueError, RuntimeError, EOFError) as error:
            reason = str(error) if isinstance(error, LessonError) else f"cannot be read: {error}"
        except (zipfile.BadZipFile, zlib.error):
            reason = "is damaged"
        else:
            if lesson := recognizer.lesson_of(notebook, name.name):
                for cell in notebook.cells:
                    cell.pop("outputs", None)
                found.notebooks.setdefault(lesson, {})[str(name)] = notebook
                continue
            reason = "is not a lesson of this course, so it was not marked"
        found.remarks.append(f"{name} {reason}.")
        if name.suffix != ".py" and (lesson := recognizer.lesson_named(name.name)):
            found.unreadable[lesson] = found.remarks[-1]
    if not found.notebooks and not found.renderers():
        found.remarks.append("No notebook of this course could be read.")
    if folders := found.folders_with_one_lesson():
        found.remarks.append(
            f"{len(folders)} folders hold the same lesson. The best answer counts."
        )
    return found


def _files(folder: Path, remarks: list[str]) -> Iterator[Found]:
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        for path in (Path(root, name) for name in sorted(names) if not _is_litter(name)):
            name = PurePosixPath(path.relative_to(folder).as_posix())
            if path.is_symlink() or not path.is_file():  # It could lead to somebody else's work.
                remarks.append(f"{name} is a link, which was not followed.")
            elif _is_wanted(name):
                yield name, path.stat().st_size, path.read_bytes
            elif path.suffix.lower() == ".zip":
                try:
                    with zipfile.ZipFile(path) as archive:
                        for it in archive.infolist():
                            inner = name / it.filename.replace("\\", "/").lstrip("/")
                            if any(map(_is_litter, inner.parts)):
                                continue
                            if _is_wanted(inner):
                                yield inner, it.file_size, partial(archive.read, it)
                            elif inner.suffix.lower() in ARCHIVES:
                                remarks.append(f"{inner} {UNOPENED}")
                except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
                    remarks.append(f"{name} is a damaged zip file.")
            elif path.suffix.lower() in ARCHIVES:
                remarks.append(f"{name} {UNOPENED}")


def _is_wanted(name: PurePosixPath) -> bool:
    """Browsers and mail add .json or .txt to a notebook's name."""
    return name.name.lower().endswith((".py", ".ipynb", ".ipynb.json", ".ipynb.txt"))


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name in LITTER
