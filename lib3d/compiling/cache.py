"""Machine code kept on disk. A fault here may cost time, but never a picture.

Numba's own cache misses an edit to a callee, passes over a folder that it can only read, and
raises for a damaged file or a full disk. So this takes its place.
"""

import contextlib
import hashlib
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.compiler import CompileResult

CHECKSUM = 32  # bytes at the start of each file

faults: list[str] = []  # why code that was compiled could not be kept
_first_seen: dict[str, str] = {}


def folders() -> list[Path]:
    """Where machine code is looked for. New code goes in the last."""
    if not numba.config.CACHE_DIR:
        return [platformdirs.user_cache_path("lib3d")]
    named = Path(numba.config.CACHE_DIR, "lib3d")
    try:
        named.mkdir(parents=True, exist_ok=True)
        (trial := named / f"trial.{secrets.token_hex(8)}").touch()
        trial.unlink()
    except OSError:  # An administrator's, which everyone may read.
        return [named, platformdirs.user_cache_path("lib3d")]
    return [named]


class DiskCache:
    """One function's files. Numba calls these methods, and holds its compiler's lock meanwhile."""

    cache_path = None

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.function, self.options = function, options

    def load_overload(self, types: Any, context: Any) -> CompileResult | None:
        context.refresh()
        with contextlib.suppress(Exception):
            name = self._file_name(types, context.codegen())
            for folder in folders():
                with contextlib.suppress(OSError):
                    stored = (folder / name).read_bytes()
                    content = stored[CHECKSUM:]
                    if stored[:CHECKSUM] == hashlib.sha256(content).digest():
                        return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, types: Any, result: CompileResult) -> None:
        try:
            if result.library.has_dynamic_globals:
                raise ValueError("its code holds addresses that mean nothing to another process")
            content = serialize.dumps(result._reduce())
            path = folders()[-1] / self._file_name(types, result.codegen)
            _write(path, hashlib.sha256(content).digest() + content)
        except Exception as error:
            faults.append(str(error))

    def _file_name(self, types: Any, codegen: Any) -> str:
        """A name for the code as it is in memory, whatever has become of its source files."""
        parts = _ingredients(self.function, {})
        for name, text in parts.items():
            # After a reload or a patch, Numba may go on using a helper that it compiled before.
            if _first_seen.setdefault(name, text) != text:
                raise ValueError(f"{name} has changed since it was first compiled")
        versions = sys.version, numba.__version__, np.__version__, codegen.magic_tuple()
        settings = self.options, numba.config.BOUNDSCHECK, str(numba.config.OPT)
        everything = repr((parts, [*map(_layout, types)], versions, settings))
        return f"{self.function.__name__}-{hashlib.sha256(everything.encode()).hexdigest()[:24]}"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except PermissionError:  # Windows replaces no file that another process is reading.
        if not (draft.exists() and path.exists()):
            raise
    finally:
        draft.unlink(missing_ok=True)


def _ingredients(function: Any, found: dict[str, str]) -> dict[str, str]:
    """Add to `found` the code and constants of `function`, and of every kernel that it reaches."""
    name = f"{function.__module__}.{function.__qualname__}"
    if name not in found:
        found[name] = ""
        codes = list(_nested(function.__code__))
        words = [word for code in codes for word in code.co_names]
        used = list(_values(words, function.__globals__))
        used += [cell.cell_contents for cell in function.__closure__ or ()]
        options = getattr(function, "kernel_options", None)
        found[name] = repr(([*map(_described, [*codes, *used])], function.__defaults__, options))
        for value in used:
            if hasattr(value, "kernel_options"):
                _ingredients(value, found)
    return found


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _values(words: list[str], scope: dict[str, Any]) -> Iterator[Any]:
    """What `words` can stand for, as global names or as attributes of the package's modules."""
    for value in (scope[word] for word in words if word in scope):
        yield value
        if isinstance(value, ModuleType) and value.__name__.startswith("lib3d."):
            yield from (vars(value)[word] for word in words if word in vars(value))


def _described(value: Any) -> Any:
    if isinstance(value, CodeType):  # Without its line numbers, so a new comment costs nothing.
        constants = [it for it in value.co_consts if not isinstance(it, CodeType)]
        return value.co_code, value.co_names, value.co_varnames, constants
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if callable(value):
        return getattr(value, "__module__", ""), value.__name__, getattr(value, "_fields", ())
    return value.__name__ if isinstance(value, ModuleType) else value


def _layout(kind: Any) -> Any:
    """An argument's type, with the order of any named tuple's fields."""
    return str(kind), getattr(kind, "fields", ()), [*map(_layout, getattr(kind, "types", ()))]
