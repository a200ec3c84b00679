"""A learner's own copy of the course, and JupyterLab opened on it."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.sign import NotebookNotary

from lib3d.classroom.course import Course
from lib3d.classroom.record import Record, checksum
from lib3d.export.editions import Edition
from lib3d.export.files import make_folder, write_whole
from lib3d.export.folders import files_of, listed, refuse_to_mix, survey
from lib3d.export.library import notebooks_in
from lib3d.export.notebooks import LessonError


def edition_for(folder: Path, course: Course, asked: Edition | None) -> Edition:
    """The edition that `folder` has, or else the one asked for, or else all that `course` has."""
    # The lessons decide if there are any, whatever their reader has saved beside them.
    findings = survey(folder / name for name in course.names)
    was_students = not findings and Record.of(folder).edition == Edition.STUDENT
    findings = findings or survey(folder.glob("*"))
    students, teachers = (files_of(edition, findings) for edition in Edition)
    if not course.is_installed and course.is_for_students():
        if asked == Edition.TEACHER or (teachers and not students):
            raise LessonError(f"{course} has no solutions, so it cannot fill a teacher's folder")
        was_students = True
    if asked:
        refuse_to_mix(folder, asked, findings)
        return asked
    if students and teachers:
        solved = listed(teachers)
        course.warn(folder, f"this is a student's folder, but there are solutions in {solved}")
    return Edition.STUDENT if students or was_students else Edition.TEACHER


def copy_course(
    folder: Path,
    source: Path | None,
    choice: str | None,
    asked: Edition | None,
    warn: Callable[[Path, str], None],
) -> tuple[Edition, list[str], list[str]]:
    """Copy the lessons that `folder` lacks. Gives the edition, those copied, and those left.

    With no `source` and no `choice`, the folder keeps to those that it had before.
    """
    record = Record.of(folder)
    if not source and record.course and not notebooks_in(Path(record.course)):
        warn(folder, f"its lessons came from {record.course}, which is not there now")
        return Edition(record.edition), [], [path.name for path in notebooks_in(folder)]
    course = Course(source or (Path(record.course) if record.course else None), warn)
    edition = edition_for(folder, course, asked)
    if choice is None:
        names = [name for name in course.names if record.is_whole or name in record.files]
    else:
        names = course.choose(choice)
        record.is_whole = {*course.names} <= {*names, *record.files}
    kept = [name for name in names if os.path.lexists(folder / name)]
    lessons = {name: course.lesson(name, edition) for name in names if name not in kept}
    make_folder(folder)
    for name, lesson in lessons.items():
        for file, path in lesson.files.items():
            if not os.path.lexists(folder / file):
                make_folder((folder / file).parent)
                write_whole(folder / file, path.read_bytes())
        record.files[name] = {file: checksum(path) for file, path in lesson.files.items()}
    if lessons:  # First, so that a copy that is interrupted goes on as it began.
        record.edition, record.files = edition, {name: {} for name in kept} | record.files
        record.course = "" if course.is_installed else str(course.folder.resolve())
        record.save(folder)
    for name, lesson in lessons.items():
        write_notebook(folder / name, lesson.notebook, is_trusted=True)
    return edition, list(lessons), kept


def write_notebook(path: Path, notebook: NotebookNode, is_trusted: bool) -> None:
    """Save a notebook. JupyterLab strips the layout from an untrusted one's saved pictures."""
    write_whole(path, f"{nbformat.writes(notebook)}\n".encode())
    if is_trusted:
        with contextlib.closing((notary := NotebookNotary()).store):
            notary.sign(notebook)


def open_lab(folder: Path, first: str, options: list[str]) -> None:
    """Run JupyterLab in `folder`, on the notebook called `first`, until it is stopped."""
    from jupyterlab.labapp import LabApp  # Late, because it takes a second to import.

    settings = [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{quote(first)}",
        "--MappingKernelManager.transport_encryption=auto",
    ]
    LabApp.launch_instance([*settings, *options])
