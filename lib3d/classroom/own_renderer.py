"""`lib3d check`: a reader's renderer is run in a process of its own, which it is free to crash."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from rich.console import Console
from rich.text import Text

from lib3d.color import css
from lib3d.course.milestones import report
from lib3d.course.milestones.calling import SECONDS, place_of
from lib3d.course.milestones.judging import Finding
from lib3d.course.milestones.progress import Progress, examine, read_source
from lib3d.course.milestones.stages import STAGES
from lib3d.export.files import write_whole
from lib3d.export.library import find_notebooks
from lib3d.export.notebooks import LessonError
from lib3d.export.pages import render
from lib3d.palette import NIGHT

PATIENCE = 2 * SECONDS  # on one line, where Python cannot stop it, as inside numpy
SIGNATURE = "Written by lib3d check"
SHADES = ":-=+*#%@"


def check_file(path: Path, console: Console) -> bool:
    """Say how far the renderer in `path` has got, and write its page. True if it is finished."""
    try:
        progress = _examined(read_source(path), path)
    except ValueError as error:
        raise LessonError(str(error)) from None
    for status, line in report.checklist(progress):
        mark, color = report.MARKS[status]
        console.print(Text.assemble((mark, css(color)), f" {line}"))
    heading, finding, lesson = report.next_step(progress)
    console.print(
        Text.assemble("\n", (heading, "bold"), "\n", "\n".join(report.explained(finding)))
    )
    for row in _side_by_side(finding):
        console.print(row)
    notes = [f"See lesson {lesson[:2]}: {_lesson_file(lesson, path)}"] if lesson else []
    notes += [f"A picture is missing. {it}" for it in progress.pictures if isinstance(it, str)]
    console.print(Text("\n".join([*notes, _write_page(progress, path)])))
    return finding.status == "passed"


def saves_of(path: Path) -> Iterator[None]:
    """Yields now, and then each time that the file has changed and come to rest."""

    def stamp() -> tuple[int, int] | None:
        try:
            return (about := path.stat()).st_mtime_ns, about.st_size
        except OSError:  # Some editors take the old file away before they write the new one.
            return None

    checked = stamp()
    yield
    while True:
        before = stamp()
        time.sleep(0.3)
        if stamp() == before != checked and before:
            checked = before
            yield


def _examined(source: str, path: Path) -> Progress:
    context, progress = multiprocessing.get_context("spawn"), Progress(path.name)
    (ours, theirs), line = context.Pipe(duplex=False), context.RawValue("i", 0)
    name = str(path.resolve())
    child = context.Process(target=_examine_apart, args=(source, name, theirs, line))
    child.start()
    theirs.close()
    try:
        waited, last = 0, 0
        while waited < PATIENCE:
            if not ours.poll(1):
                waited, last = (waited + 1 if 0 < line.value == last else 0), line.value
            elif step := ours.recv():
                progress.add(step)
                waited = 0
            else:
                return progress
        words = f"It was stopped after {PATIENCE} seconds on one line."
    except (EOFError, OSError):  # The second is Windows' word, or that for half a message.
        words = "It brought Python down."
    finally:
        child.kill()
        child.join()
    if not line.value:
        raise LessonError("the Python that was to run your file would not start")
    words += f"\n{place_of(name, source, line.value)}"
    waiting = [it for it in STAGES if it not in progress.findings]
    if progress.fault is None:
        progress.add(("", words))
    else:
        progress.add((waiting[0], Finding("failed", words)) if waiting else (0, words))
    return progress


def _examine_apart(source: str, name: str, pipe: Connection, line: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this.
    sys.path.insert(0, os.path.dirname(name))  # The reader may have helpers in other files.
    sys.dont_write_bytecode = True
    for step in examine(source, name, lambda number: setattr(line, "value", number)):
        pipe.send(step)
    pipe.send(None)


def _side_by_side(finding: Finding) -> Iterator[Text]:
    """The three pictures, in characters that can be read without their colours too."""
    if panels := report.panels_of(finding):
        yield Text("  ".join(title.ljust(panels[0].shape[1]) for title in report.TITLES))
        for rows in zip(*panels, strict=True):
            yield Text("  ").join(Text.assemble(*map(_character, row)) for row in rows)


def _character(color: np.ndarray) -> tuple[str, str]:
    if tuple(color) == NIGHT:
        return ".", "dim"
    return SHADES[int(color @ (0.3, 0.6, 0.1)) * len(SHADES) // 256], css(color.tolist())


def _lesson_file(lesson: str, path: Path) -> Path:
    """The reader's own copy if it is beside their renderer, or else the installed one."""
    own = path.with_name(f"{lesson}.ipynb")
    return own if own.is_file() else find_notebooks(lesson[:2])[0]


def _write_page(progress: Progress, path: Path) -> str:
    def link(lesson: str) -> str:
        file = _lesson_file(lesson, path)
        return quote(file.name) if file.parent == path.parent else file.resolve().as_uri()

    page, body = path.with_name(f"{path.stem}-progress.html"), report.progress_html(progress, link)
    try:
        if page.exists() and SIGNATURE.encode() not in page.read_bytes():
            return f"No page was written, since {page} is something else of yours."
        content = render("progress", title=path.name, body=body, signature=SIGNATURE)
        write_whole(page, content.encode(errors="replace"))
    except (LessonError, OSError) as error:
        return f"No page was written: {error}"
    return f"Your pictures are in {page}"
