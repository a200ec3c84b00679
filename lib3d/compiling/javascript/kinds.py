"""What a value is, as far as its translation depends on that."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

# A JavaScript number holds whole numbers exactly up to 2⁵³. Only a WORD, a BigInt, has all 64 bits.
BOOL, INT, FLOAT, WORD, NONE = "a truth value", "a whole number", "a float", "a uint64", "None"
FLOAT32 = "a float32"  # It is rounded after every step.
NUMBERS = (BOOL, INT, FLOAT32, FLOAT)  # Each can stand in for those before it, but see `join`.
FLOATS = (FLOAT32, FLOAT)
DTYPES = {
    np.dtype(name): name
    for name in ["bool", "float32", "float64"]
    + [f"{u}int{8 << n}" for u in ("", "u") for n in range(4)]
}
MOST_AXES = 4


class Untranslatable(TypeError):
    """Python whose meaning the translator does not know."""


class Array(NamedTuple):
    dtype: str
    axes: int

    @property
    def element(self) -> str:
        kinds = {"bool": BOOL, "uint64": WORD, "float32": FLOAT32, "float64": FLOAT}
        return kinds.get(self.dtype, INT)

    def __str__(self) -> str:
        return f"a {self.axes}-D array of {self.dtype}"


class Tuple(NamedTuple):
    items: tuple["Kind", ...]
    named: Any = None  # its class, if it is a named tuple

    def __str__(self) -> str:
        return f"a tuple of {len(self.items)}"


@dataclass
class List:
    item: "Kind | None" = None  # unknown until something is put in it

    def __str__(self) -> str:
        return "a list"


Kind = str | Array | Tuple | List


def kind_of(value: Any, leaves: list[Any]) -> Kind:
    """The kind of a Python value. Its numbers and arrays are added to `leaves`."""
    if isinstance(value, tuple):
        named = type(value) if hasattr(value, "_fields") else None
        return Tuple(tuple([kind_of(item, leaves) for item in value]), named)
    if isinstance(value, np.ndarray) and value.dtype in DTYPES and 0 < value.ndim <= MOST_AXES:
        leaves.append(value)
        return Array(DTYPES[value.dtype], value.ndim)
    fraction = FLOAT32 if isinstance(value, np.float32) else FLOAT
    value = value.item() if isinstance(value, np.generic) else value
    kind = {bool: BOOL, int: INT, float: fraction, type(None): NONE}.get(type(value))
    if kind is None or (kind == INT and abs(value) >= 2**53):
        raise Untranslatable(f"{value!r:.40} is not a number, a tuple or an array that it can take")
    leaves.append(value)
    return kind


def join(first: Kind | None, second: Kind | None) -> Any:
    """The kind that covers both. None is one that is not known yet."""
    if first is None or second is None:
        return second if first is None else first
    if first in NUMBERS and second in NUMBERS:
        # As in Numba, a whole number may have too many digits for a float32.
        return FLOAT if {first, second} == {INT, FLOAT32} else max(first, second, key=NUMBERS.index)
    if isinstance(first, List) and isinstance(second, List):
        first.item = join(first.item, second.item)
        second.__dict__ = first.__dict__  # They may be one list, so each learns from the other.
        return first
    if isinstance(first, Tuple) and isinstance(second, Tuple):  # noqa: SIM102
        if len(first.items) == len(second.items) and first.named is second.named:
            return Tuple(tuple(map(join, first.items, second.items)), first.named)
    if first != second:
        raise Untranslatable(f"one thing cannot be both {first} and {second}")
    return first
