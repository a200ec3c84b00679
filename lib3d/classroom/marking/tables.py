"""CSV files, as platforms write them and as Excel saves them again."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from bs4 import UnicodeDammit

from lib3d.export.files import write_whole
from lib3d.export.notebooks import LessonError

LARGEST_TABLE = 50_000_000  # bytes


def read_table(path: Path) -> list[list[str]]:
    """The rows, without those that are empty."""
    try:
        if path.stat().st_size > LARGEST_TABLE:
            raise LessonError(f"{path} is larger than {LARGEST_TABLE // 10**6} MB")
        content = path.read_bytes()
    except OSError as error:
        raise LessonError(f"{path} cannot be read: {error.strerror}") from None
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise LessonError(f"{path} is a workbook: save it as CSV UTF-8")
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    text = re.sub(r"\Asep=.[\r\n]+", "", text)  # A hint to Excel.
    csv.field_size_limit(LARGEST_TABLE)  # Moodle's worksheet holds whole essays.

    def rows(separator: str) -> Iterable[list[str]]:
        every = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
        return (row for row in every if "".join(row).strip())

    return list(rows(max(",;\t", key=lambda it: len(next(iter(rows(it)), [])))))


def write_table(path: Path, rows: Iterable[Iterable[object]]) -> tuple[Path, list[str]]:
    """Write the rows, and lose nothing that was there. Gives the file, and what to say of it."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    content, kept = text.getvalue().encode(errors="replace"), None
    try:
        if path.exists():
            if (earlier := path.read_bytes()) == content:
                return path, []
            write_whole(kept := free_name(path, "earlier"), earlier)
        write_whole(path, content)
    except (LessonError, OSError):
        if kept:
            kept.unlink(missing_ok=True)
        write_whole(beside := free_name(path, "new"), content)
        return beside, [f"{path} could not be replaced. Is it open in Excel? Use {beside}"]
    return path, [f"What was there, with any changes of yours, is now {kept}"] * bool(kept)


def free_name(path: Path, word: str) -> Path:
    """Such as marks-earlier-1.csv."""
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    names = (path.with_name(f"{stem}-{word}-{n}{suffix}") for n in itertools.count(1))
    return next(name for name in names if not name.exists())


def as_text(name: str) -> str:
    """A spreadsheet would take some names for formulas."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@")) or name[0] in "\t\r" else name


def skeleton(name: str) -> str:
    """What is left of a name after the worst that a spreadsheet does to its letters and zeros."""
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFC", name).lower()).lstrip("0")
