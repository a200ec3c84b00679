"""Turns the engine's plain loops into machine code. No other module imports Numba.

A function marked `@kernel` stays ordinary Python: call it, and it runs slowly and safely, one
line at a time. `compiled(function)` is the same source at full speed. Compiled code checks no
array bounds, so whoever calls it has to check the arguments first.
"""

import functools
import hashlib
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# The stepper sets this, because it can only watch lines that the interpreter runs.
interpreting = ContextVar("interpreting", default=False)

# Dividing by zero gives infinity, as in numpy. Raising would put a test before every division,
# and keep the compiler from dropping the reference counts of arrays passed to helpers.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Mark a plain function as one that compiled code may call."""
    # Inlining lets a loop work on several pixels at once, but arrays bring reference counts along.
    only_numbers = "ndarray" not in str(function.__annotations__)
    return cast(Function, register_jitable(forceinline=only_numbers, **OPTIONS)(function))


def compiled(function: Function) -> Function:
    """The machine-code form of `function`, built on first use and then kept on disk."""
    return function if interpreting.get() else cast(Function, _compile(function))


@functools.cache
def _compile(function: Callable[..., Any]) -> Any:
    # Numba reads its setting when it wraps a function, so other users of Numba never see ours.
    usual_folder = numba.config.CACHE_DIR
    root = Path(usual_folder or platformdirs.user_cache_dir("lib3d"))
    numba.config.CACHE_DIR = str(root / _cache_key())
    try:
        return numba.njit(cache=True, **OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = usual_folder


@functools.cache
def _cache_key() -> str:
    # Numba's own cache misses both an edit to a callee in another file and the bounds setting.
    digest = hashlib.sha256(str(numba.config.BOUNDSCHECK).encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"@kernel" in source:
            digest.update(source)
    return digest.hexdigest()[:16]


def compiled_afresh(function: Callable[..., Any], inner: bool = False) -> Any:
    """Uncached machine code that checks its indices. Only compiled code can call an `inner` one."""
    # The wrapper that lets Python call a function is slow to compile.
    options = {"no_cpython_wrapper": inner, "no_cfunc_wrapper": inner, "forceinline": inner}
    return numba.njit(boundscheck=True, **options)(function)
