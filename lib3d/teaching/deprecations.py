"""Noticing a call that numpy has deprecated. It works here, and may fail where work is marked."""

import contextlib
import inspect
import linecache
import re
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

PACKAGE, NUMPY = Path(__file__).parents[1], Path(np.__file__).parent
# By the start of numpy's own message, where that does not say what to write.
INSTEAD = {
    "Arrays of 2-dimensional vectors": (
        "np.cross is for 3D vectors only. In 2D, write "
        "a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0], for arrays a and b."
    ),
    "Conversion of an array with ndim > 0": (
        "An array of one value is used as a number. Take the value out with .item() first."
    ),
}


@contextlib.contextmanager
def numpy_deprecations() -> Iterator[list[str]]:
    """Collect advice on each such call that the reader's code makes."""
    advice: list[str] = []
    usual = warnings.showwarning

    def notice(message: Any, category: type[Warning], file: str, line: int, *rest: Any) -> None:
        if not issubclass(category, DeprecationWarning):
            usual(message, category, file, line, *rest)
        elif not advice and not Path(file).is_relative_to(PACKAGE) and _is_numpys(str(message)):
            known = (it for start, it in INSTEAD.items() if str(message).startswith(start))
            words = next(known, f"NumPy says: {' '.join(str(message).split())}")
            advice.append(f"{words}\n{linecache.getline(file, line).strip()}".strip())

    with warnings.catch_warnings(action="always", category=DeprecationWarning):
        warnings.showwarning = notice  # type: ignore[assignment]
        yield advice


def _is_numpys(message: str) -> bool:
    """Its compiled code has no file, but names a version of numpy."""
    files = (
        Path(frame.f_code.co_filename) for frame, _ in traceback.walk_stack(inspect.currentframe())
    )
    return bool(re.search("(?i)numpy", message)) or any(it.is_relative_to(NUMPY) for it in files)
