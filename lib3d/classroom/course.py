"""The course that a class follows: the installed one, or a teacher's own folder."""

import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from lib3d.classroom.record import Record
from lib3d.export.cells import is_as_given, note_as_given
from lib3d.export.editions import Edition, make_edition, refuse_answers, without_gaps
from lib3d.export.folders import survey
from lib3d.export.library import COURSE_FOLDER, notebooks_in
from lib3d.export.lite.companions import companions_of, content_of, files_started_by
from lib3d.export.notebooks import LessonError, read_notebook, run_notebook
from lib3d.export.stamps import stamp_notebook


@dataclass(frozen=True)
class Lesson:
    """A notebook that is ready to hand out, and the modules and data that go with it."""

    notebook: NotebookNode
    files: dict[str, Path]
    contents: dict[str, bytes]  # Those files as this edition gets them.


class Course:
    """The notebooks in `folder`, or the installed ones."""

    def __init__(self, folder: Path | None, warn: Callable[[Path, str], None]) -> None:
        self.folder, self.warn = folder or COURSE_FOLDER, warn
        self.is_installed = self.folder.resolve() == COURSE_FOLDER.resolve()
        self.names = [path.name for path in notebooks_in(self.folder)]
        if not self.names:
            raise LessonError(f"{self.folder} is not a folder of notebooks")

    @property
    def address(self) -> str:
        """How a folder's record names it."""
        return "" if self.is_installed else str(self.folder.resolve())

    def __str__(self) -> str:
        return "the installed course" if self.is_installed else str(self.folder)

    def is_for_students(self) -> bool:
        """Whether it was handed out as the student edition, and so has no other to give."""
        found = survey(self.folder / name for name in self.names).values()
        return any(it.is_stamped for it in found) and Edition.TEACHER not in {
            it.edition for it in found
        }

    def choose(self, choice: str) -> list[str]:
        """The notebooks that a choice such as "1-6,9" stands for. It may also name them."""
        numbers = {name: int(it[0]) for name in self.names if (it := re.match(r"\d+", name))}
        chosen = set()
        for part in map(str.strip, choice.split(",")):
            span = re.fullmatch(r"(\d{1,9})(?: *[-–] *(\d{1,9}))?", part)
            ends = [int(span[1]), int(span[2] or span[1])] if span else []
            if ends and ends[0] <= ends[1] and {*ends} <= {*numbers.values()}:
                chosen |= {name for name, n in numbers.items() if ends[0] <= n <= ends[1]}
            elif (name := f"{part.removesuffix('.ipynb')}.ipynb") in self.names:
                chosen.add(name)
            else:
                first, last = self.names[0], self.names[-1]
                raise LessonError(
                    f'--lessons takes numbers, as in 1-6,9, or names, and "{part}" fits nothing '
                    f"in {self}, which runs from {first} to {last}"
                )
        return [name for name in self.names if name in chosen]

    def lesson(self, name: str, edition: Edition, is_for_marking: bool = False) -> Lesson:
        """One lesson in `edition`. If its code has been changed, it is run first.

        That renews its pictures, finds the files that it reads, and shows up an answer that its
        author typed in to try it. One for students is also run if its results show an answer.
        """
        path = self.folder / name

        def warn(message: str) -> None:
            self.warn(path, message)

        is_for_students = edition == Edition.STUDENT and not is_for_marking
        try:
            source = read_notebook(path)
            notebook = make_edition(source, edition)
            is_saved = self.is_installed or is_as_given(source)
            is_saved = is_saved or _code(source) == _installed_code(name)
            if is_saved and not (is_for_students and self._shows_work(notebook)):
                read = list(Record.of(self.folder).files.get(name, ()))
            else:
                notebook = self._run(notebook)
                read = notebook.metadata.pop("lib3d", {}).get("opened", [])
            if is_for_students:
                refuse_answers(notebook)
                stamp_notebook(notebook, edition)
            notebook.cells = without_gaps(notebook.cells)
            files = companions_of(notebook, self.folder, read, edition, warn)
            contents = {file: content_of(it, edition) for file, it in files.items()}
        except LessonError as error:
            raise LessonError(f"{path}: {error}") from None
        notebook.metadata.pop("widgets", None)  # Their state can hold what was left out.
        note_as_given(notebook)
        return Lesson(notebook, files, contents)

    def _shows_work(self, notebook: NotebookNode) -> bool:
        """Whether its saved results may be of somebody's answers, which may since have gone."""
        try:
            refuse_answers(notebook)
        except LessonError:
            return True
        return any((self.folder / file).exists() for file in files_started_by(notebook))

    def _run(self, notebook: NotebookNode) -> NotebookNode:
        # The installed course may be read-only. Windows keeps a folder that a process is still in.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            folder = Path(empty) if self.is_installed else self.folder
            return run_notebook(notebook, "still", folder, list_files=True)


def _code(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def _installed_code(name: str) -> list[str]:
    return _code(read_notebook(COURSE_FOLDER / name)) if (COURSE_FOLDER / name).is_file() else []
