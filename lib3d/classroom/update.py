"""Bringing a learner's folder up to date, and keeping all that they have done in it."""

import contextlib
import os
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbformat.sign import NotebookNotary

from lib3d.classroom.course import Course, Lesson
from lib3d.classroom.lab import edition_for, write_notebook
from lib3d.classroom.matching import RELEASED, Recognizer, as_given
from lib3d.classroom.merging import merged
from lib3d.classroom.record import Record, checksum
from lib3d.export.files import make_folder, write_whole
from lib3d.export.library import notebooks_in
from lib3d.export.notebooks import LessonError, read_notebook

BACKUPS = "lib3d-backups"


def source_of(folder: Path) -> Path | None:
    """The teacher's course that filled `folder`, or None for the installed one."""
    course = Record.of(folder).course
    if course and not notebooks_in(Path(course)):
        raise LessonError(f"{folder} came from {course}, which is not there now: add --from COURSE")
    return Path(course) if course else None


class Update:
    """One update of `folder`. Each notebook says for itself what it was given, and is replaced
    whole, so an update that is interrupted only has to be run again."""

    def __init__(self, folder: Path, course: Course, say: Callable[[str], None]) -> None:
        if not notebooks_in(folder):
            raise LessonError(f"{folder} is not a folder of notebooks: lib3d lab makes one")
        if folder.resolve() == course.folder.resolve():
            raise LessonError(f"{folder} is the course itself: name a learner's copy of it")
        self.folder, self.course, self.say = folder, course, say
        self.record = Record.of(folder)
        self.changed, self.faults = 0, 0

    def run(self) -> None:
        """Make every change, and say what each is."""
        edition, record = edition_for(self.folder, self.course, None), self.record
        copies = self._copies()
        if not copies:
            raise LessonError(f"no notebook in {self.folder} is a lesson of {self.course}")
        if not record.files:
            had = {*copies.values()}
            record.is_whole = had >= {*RELEASED} or had >= {*self.course.names}
        if record.is_whole:
            new = (it for it in self.course.names if it not in {*record.files, *copies.values()})
            copies |= {self.folder / name: name for name in new}
        # All are made first, so that a lesson that cannot be handed out changes nothing.
        lessons = {name: self.course.lesson(name, edition) for name in copies.values()}
        for path, name in copies.items():
            try:
                self._update_files(name, lessons[name])
                self._update_notebook(path, name, lessons[name].notebook)
            except (LessonError, OSError) as error:
                self.faults += 1
                self.course.warn(path, f"{error}. It was left as it is")
        record.edition = edition
        if not self.course.is_installed:
            record.course = str(self.course.folder.resolve())
        record.save(self.folder)
        if "backup" in vars(self):
            self.say(f"The files as they were are in {self.backup}")
        if self.changed:
            self.say("If one is open in JupyterLab, choose File > Reload Notebook from Disk.")
        elif not self.faults:
            self.say(f"{self.folder} already has everything in {self.course}.")

    def _copies(self) -> dict[Path, str]:
        """The lesson that each notebook is. A copy kept beside the original is not one."""
        paths = notebooks_in(self.folder)
        copies = {path: path.name for path in paths if path.name in self.course.names}
        lessons = {}
        for name in self.course.names:
            with contextlib.suppress(LessonError):
                lessons[name] = read_notebook(self.course.folder / name)
        recognizer, named = Recognizer(lessons), {*copies.values()}
        for path in (path for path in paths if lessons and path not in copies):
            with contextlib.suppress(LessonError):
                lesson = recognizer.lesson_of(read_notebook(path), "")
                copies |= {path: lesson} if lesson and lesson not in named else {}
        return copies

    def _update_notebook(self, path: Path, name: str, lesson: NotebookNode) -> None:
        if not os.path.lexists(path):
            write_notebook(path, lesson, is_trusted=True)
            return self._report(path.name, "new")
        own = read_notebook(path)
        new, changes = merged(own, lesson, as_given(own, name))
        if new["cells"] == own.cells and as_given(new, name) == as_given(own, name):
            return
        with contextlib.closing((notary := NotebookNotary()).store):
            is_trusted = notary.check_signature(own)
        self._back_up(path)
        write_notebook(path, from_dict(new), is_trusted)
        counts = (f"{n} cell{'s' * (n > 1)} {change}" for change, n in changes.items())
        self._report(path.name, ", ".join(counts) or "no change to read")

    def _update_files(self, name: str, lesson: Lesson) -> None:
        given = {file: it for files in self.record.files.values() for file, it in files.items()}
        for file, source in lesson.files.items():
            target, change = self.folder / file, "new"
            if target.exists():
                if checksum(source) == checksum(target):
                    continue
                if checksum(target) == given.get(file):
                    self._back_up(target)
                    change = "corrected"
                elif checksum(source) == given.get(file):
                    continue
                else:
                    target = target.with_stem(f"{target.stem}_new_{checksum(source)[:6]}")
                    change = f"yours is kept, and the new one is {target.name}"
            make_folder(target.parent)
            write_whole(target, source.read_bytes())
            self._report(file, change)
        self.record.files[name] = {file: checksum(path) for file, path in lesson.files.items()}

    @cached_property
    def backup(self) -> Path:
        """A new folder for this update's backups."""
        make_folder(self.folder / BACKUPS)
        start = time.strftime("%Y-%m-%d_%H.%M.%S_")
        return Path(tempfile.mkdtemp(prefix=start, dir=self.folder / BACKUPS))

    def _back_up(self, path: Path) -> None:
        target = self.backup / path.relative_to(self.folder)
        make_folder(target.parent)
        write_whole(target, path.read_bytes())

    def _report(self, name: str, change: str) -> None:
        self.changed += 1
        self.say(f"{name}: {change}")
