"""The marks that the marker left empty, and that the teacher has typed in."""

import json
import re
from dataclasses import replace
from pathlib import Path

from lib3d.classroom.marking.results import Marks, Result
from lib3d.classroom.marking.sitting import digest_of
from lib3d.classroom.marking.tables import as_text, read_table, skeleton
from lib3d.export.files import write_whole
from lib3d.export.notebooks import LessonError


class Decisions:
    """Read from `table`, with the help of a hidden record of what was asked there."""

    def __init__(self, table: Path) -> None:
        self.record = table.with_name(f".{table.stem}-asked.json")
        # By file, student and exercise, a digest of the work that the teacher was asked about.
        self.asked: dict[str, dict[str, dict[str, str]]] = {}
        self.marks: dict[str, int] = {}
        self.table = table
        if self.record.exists():
            try:
                self.asked, self.marks = json.loads(self.record.read_bytes())
            except (OSError, ValueError, TypeError) as error:
                raise LessonError(f"{self.record} cannot be read ({error}): delete it") from None
        files = (table.with_name(name) for name, asked in self.asked.items() if any(asked.values()))
        typed: dict[str, int | None] = {}
        for file in sorted(filter(Path.exists, files), key=lambda it: it.stat().st_mtime):
            typed |= {
                key: it for key, it in self._typed_in(file) if it is not None or key not in typed
            }
        self.marks = {key: it for key, it in (self.marks | typed).items() if it is not None}

    def _typed_in(self, file: Path) -> list[tuple[str, int | None]]:
        header, *rows = read_table(file) or [[]]
        typed, asked = [], self.asked[file.name]
        unknown = [row for row in rows if row[0].removeprefix("'") not in asked]
        for student, works in (it for it in asked.items() if it[1]):
            found = [row for row in rows if row[0] in (student, as_text(student))]
            found = found or [row for row in unknown if skeleton(row[0]) == skeleton(student)]
            if len(found) > 1:
                raise LessonError(
                    f"{file} has {len(found)} rows that may be {student}: give one that name, "
                    "and save it as CSV UTF-8"
                )
            cells = dict(zip(header, found[0], strict=False)) if found else {}
            for name in (name for name in works if as_text(name) in cells):
                text = cells[as_text(name)].strip()
                if not re.fullmatch(r"([01]([.,]0*)?)?", text):
                    raise LessonError(f'{file} has "{text}" for {student} in {name}: type 1 or 0')
                typed.append((_key(student, name, works[name]), int(text[0]) if text else None))
        return typed

    def applied(self, marks: Marks) -> Marks:
        """`marks`, with the teacher's for each answer that is still the one that they saw."""

        def decided(name: str, result: Result) -> Result:
            mark = self.marks.get(_key(marks.student.name, name, digest_of(result.work)))
            return result if mark is None else replace(result, status=("failed", "passed")[mark])

        return replace(
            marks, results={name: decided(name, it) for name, it in marks.results.items()}
        )

    def save(self, everyone: list[Marks], written: Path) -> None:
        """Record what is asked in the file that was `written`."""
        if written == self.table:
            self.asked = {}
        self.asked[written.name] = {
            marks.student.name: {
                name: digest_of(it.work) for name, it in marks.results.items() if it.work
            }
            for marks in everyone
        }
        if self.record.exists() or any(self.asked[written.name].values()):
            write_whole(self.record, json.dumps([self.asked, self.marks], indent=1).encode())


def _key(student: str, exercise: str, work: str) -> str:
    return f"{student}/{exercise}/{work}"
