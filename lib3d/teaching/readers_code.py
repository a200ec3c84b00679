"""Running the reader's code: keeping what it prints, and saying briefly how it failed."""

import contextlib
import inspect
import io
import re
import sys
import threading
import traceback
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

# JupyterLab may redraw a figure on a second thread while a cell runs, and both share sys.stdout.
_one_at_a_time = threading.RLock()

MOST_PRINTED = 2000

# The name that the reader's code last failed to find, where the cell itself raised nothing.
unknown_name: deque[str] = deque(maxlen=1)


class _ThreadOutput(io.TextIOBase):
    """Puts the start of what one thread prints in `kept`, and passes on what the others print."""

    def __init__(self, kept: io.StringIO, usual: Any) -> None:
        self._owner, self._kept, self._usual = threading.get_ident(), kept, usual

    def write(self, text: str) -> int:
        if threading.get_ident() != self._owner:
            return self._usual.write(text)
        self._kept.write(text[: MOST_PRINTED - self._kept.tell()])
        return len(text)


@contextlib.contextmanager
def printed_text() -> Iterator[io.StringIO]:
    """Collect what this thread prints, warnings too: nbgrader takes stderr for a failure."""
    kept = io.StringIO()
    with (
        _one_at_a_time,
        contextlib.redirect_stdout(_ThreadOutput(kept, sys.stdout)),
        contextlib.redirect_stderr(_ThreadOutput(kept, sys.stderr)),
    ):
        yield kept


def line_digests(source: str) -> set[str]:
    """A few letters for each line of code, blind to comments, spaces and IPython's magics."""
    lines = (re.sub(r"#.*|\s", "", it) for it in source.split("\n") if "get_ipython()" not in it)
    return {f"{zlib.crc32(line.encode(errors='replace')):x}" for line in lines if line}


def plain(function: Callable[..., Any]) -> Any:
    """The Python function behind one that Numba compiled."""
    return getattr(function, "py_func", function)


def home_of(function: Any) -> dict[str, Any] | None:
    """The globals that `function` was written among, which tell the reader's code from the rest."""
    function = inspect.unwrap(getattr(function, "func", function))  # A partial, or a decorator.
    return getattr(
        function if inspect.isroutine(function) else function.__call__, "__globals__", None
    )


def name_missed_by(error: BaseException | None) -> list[str]:
    """The global that `error` did not find, if that is what it is about."""
    return [error.name] if type(error) is NameError and error.name else []


def describe_error(error: BaseException, function: Callable[..., Any]) -> str:
    """The error in a line, and the last line of the reader's own code on the way to it."""
    unknown_name.extend(name_missed_by(error))
    theirs = home_of(function)
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is theirs
    ]
    message = f"{type(error).__name__}: {error}"
    if not frames:
        return message
    place = traceback.StackSummary.extract(iter(frames[-1:]))[0]
    return f"{message}\nin {place.name}: {place.line}"
