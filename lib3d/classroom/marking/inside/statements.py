"""Running statements from notebooks, with no notebook round them."""

import linecache
import sys
import types
from typing import Any

import lib3d.teaching
from lib3d.teaching import Exercise

from .slicing import Cell, Step, needed_for

EXERCISES: dict[str, Exercise] = {}


def run(step: Step, names: dict[str, Any]) -> None:
    """Run one statement where tracebacks and `inspect` can find its source."""
    file, start = f"{step['cell']}", step["line"] - 1
    lines = linecache.cache.get(file, (0, 0, []))[2]  # type: ignore[misc]
    own = [f"{line}\n" for line in step["source"].split("\n")]
    lines += ["\n"] * (start - len(lines))
    lines[start : start + len(own)] = own
    linecache.cache[file] = 0, None, lines, file
    exec(compile("\n" * start + step["source"], file, "exec", dont_inherit=True), names)


def set_up(tasks: dict[str, dict[str, Any]]) -> str:
    """Make the teacher's exercises, before any student's code has run. Names any that fails."""
    import numpy.fft  # Machine code that is loaded later would not outlast a reset.
    import numpy.random  # noqa: F401

    lib3d.teaching.explore = lambda *_, **__: lambda function: function  # Nobody is looking.
    sys.modules["numba"] = numba = types.ModuleType("numba")  # `check` never compiles, either.
    vars(numba).update(njit=_uncompiled, jit=_uncompiled, prange=range)
    for name, task in tasks.items():
        cells = [Cell(f"the teacher's {title}", source) for title, source in task["cells"]]
        names: dict[str, Any] = {"__name__": "__main__"}
        try:
            for step in needed_for(task["exercise"], cells, cells[-1]):
                run(step, names)
            EXERCISES[name] = eval(task["exercise"], names)
            EXERCISES[name].expected(EXERCISES[name].inputs()[0])
        except Exception as error:
            return f"{name} cannot be marked, for it raises {type(error).__name__}: {error}"
    return ""


def _uncompiled(function: Any = None, *_: Any, **__: Any) -> Any:
    return function if callable(function) else _uncompiled
