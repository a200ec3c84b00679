"""Arguments in a form that the engine can trust, or else an error that says what to change."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

# Far beyond any scene, and small enough that no product in the engine overflows a float.
LARGEST_NUMBER = 1e12
LARGEST_SIDE = 4096

Kind = TypeVar("Kind")


def number(value: Any, name: str) -> float:
    """`value` as one finite float."""
    if isinstance(value, float | int) and abs(value) <= LARGEST_NUMBER:
        return float(value)  # The usual case, without the cost of an array.
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    return float(numbers(np.array(value, object), name))


def between(value: Any, low: float, high: float, name: str) -> float:
    """`value` as one float from `low` to `high`."""
    if not low <= number(value, name) <= high:
        raise ValueError(f"{name} must lie from {low:g} to {high:g}, not {value}")
    return float(value)


def whole(value: Any, low: int, high: int, name: str) -> int:
    """`value` as one int from `low` to `high`."""
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must lie from {low} to {high}, not {value}")
    return int(value)


def choice(value: Any, options: Collection[str], name: str) -> str:
    """`value` as one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
    return value


def instance(value: Any, kind: type[Kind], name: str) -> Kind:
    """`value`, which must be of this `kind`."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
    return value


def array_of(values: Any, name: str, kinds: str = "iuf") -> np.ndarray:
    """`values` as an array, whose dtype is one of numpy's `kinds`."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"the rows of {name} must all have the same length") from None
    if array.dtype == object and all(isinstance(item, Real) for item in array.flat):
        # Fractions, or Python's whole numbers, which can be too big even for a float.
        array = np.reshape([_as_float(item) for item in array.flat], array.shape)
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold only numbers, but got {values!r:.60}")
    return array


def numbers(values: Any, name: str, keep: type | None = None) -> np.ndarray:
    """A fresh float array of `values`, all finite. An array of the type `keep` is not copied."""
    array = array_of(values, name)
    if keep is None or array.dtype != keep or not array.flags.carray:
        array = np.array(array, dtype=np.float64, order="C")
    if array.dtype.kind != "f":
        return array
    if array.size and not -LARGEST_NUMBER <= array.min() <= array.max() <= LARGEST_NUMBER:
        culprit = array[~(np.abs(array) <= LARGEST_NUMBER)][0]
        raise ValueError(f"{name} must be finite and within ±{LARGEST_NUMBER:g}, but has {culprit}")
    return array


def _as_float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        return np.inf


def points(values: Any, name: str, keep: type | None = None) -> np.ndarray:
    """`values` as an array of any number of (x, y, z) points."""
    array = numbers(values, name, keep)
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} must be (x, y, z) points, shape (..., 3), not {array.shape}")
    return array


def vector(values: Any, name: str) -> np.ndarray:
    """`values` as one (x, y, z)."""
    array = numbers(values, name)
    if array.shape != (3,):
        raise ValueError(f"{name} must be three numbers (x, y, z), not shape {array.shape}")
    return array


def direction(values: Any, name: str) -> np.ndarray:
    """`values` as one (x, y, z) of length 1."""
    array = vector(values, name)
    length = np.linalg.norm(array)
    if length == 0:
        raise ValueError(f"{name} is a direction, so it cannot be (0, 0, 0)")
    return array / length


def triples(values: Any, name: str, keep: type | None = None) -> np.ndarray:
    """`values` as a table of three columns, which may be empty."""
    array = numbers(values, name, keep)
    if array.shape == (0,):
        return array.reshape(0, 3)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"{name} must be rows of three numbers, shape (N, 3), not {array.shape}")
    return array


def indices(array: np.ndarray, count: int, name: str, target: str) -> np.ndarray:
    """An array of numbers as positions in a list of `count` things, called `target`."""
    found = array.astype(np.int64, copy=False)
    if found is not array and (found != array).any():
        raise ValueError(f"{name} must be whole numbers, but has {array[found != array][0]}")
    if found.size and found.view(np.uint64).max() >= count:  # Unsigned, -1 is huge.
        culprit = found[(found < 0) | (found >= count)][0]
        raise ValueError(
            f"{name} has the index {culprit}, but there are {count} {target}, counted from 0"
        )
    return found


def colors(values: Any, name: str, keep: type | None = None) -> np.ndarray:
    """`values` as RGB bytes."""
    array = numbers(values, name, keep)
    if array.shape[-1:] != (3,):
        raise ValueError(f"{name} must be (red, green, blue) values, not shape {array.shape}")
    return as_bytes(array, name)


def as_bytes(array: np.ndarray, name: str) -> np.ndarray:
    """An array of numbers, rounded to bytes."""
    if array.dtype == np.uint8:
        return array
    if array.size and not 0 <= array.min() <= array.max() <= 255:
        raise ValueError(f"{name} must lie from 0 to 255, not {array.min():g} to {array.max():g}")
    return array.round().astype(np.uint8)


def frame_size(size: Any) -> tuple[int, int]:
    """`size` as (width, height) in pixels."""
    sides = tuple(size) if np.iterable(size) else ()
    if len(sides) != 2 or not all(isinstance(side, Integral) for side in sides):
        raise TypeError(f"size must be two whole numbers (width, height), not {size!r}")
    if not all(1 <= side <= LARGEST_SIDE for side in sides):
        raise ValueError(f"width and height must lie from 1 to {LARGEST_SIDE}, not {size!r}")
    return int(sides[0]), int(sides[1])
