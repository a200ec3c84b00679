"""Answers as JSON. Unlike a pickle, that cannot make the judge run a student's code."""

import base64
import inspect
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lib3d.teaching.text import brief

SEQUENCES = {it.__name__: it for it in (list, tuple, set, frozenset, deque, bytes, bytearray)}


@dataclass(eq=False)
class Foreign:
    """Stands for a kind of value that no right answer holds."""

    text: str

    def __repr__(self) -> str:
        return str(self.text)


def packed(value: Any, classes: dict[str, type]) -> Any:
    """`value` as JSON. The class of each object in it is noted in `classes`."""

    def each(items: Any) -> list[Any]:
        return [packed(item, classes) for item in items]

    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind not in "biufcU":
            return packed(value.tolist(), classes)
        content = base64.b64encode(value.tobytes()).decode()
        return ["array", value.dtype.str, value.shape, content, isinstance(value, np.generic)]
    if value is None or isinstance(value, bool | float | str):
        return value
    if isinstance(value, int):
        return ["int", hex(value)]
    if value is ...:
        return ["..."]
    if isinstance(value, Fraction):
        return ["fraction", each(value.as_integer_ratio())]
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, dict):
        return ["dict", each(value.items())]
    for name, kind in (*SEQUENCES.items(), ("list", Sequence)):
        if isinstance(value, kind) and not hasattr(value, "_fields"):
            return [name, each(value)]
    try:  # An object travels as the arguments that would make it again.
        fields = {name: getattr(value, name) for name in inspect.signature(type(value)).parameters}
    except (AttributeError, TypeError, ValueError):
        return ["object", "", [], brief(value), False]
    classes[type(value).__name__] = type(value)
    is_tuple = isinstance(value, tuple)
    return ["object", type(value).__name__, each(fields.items()), brief(value), is_tuple]


def unpacked(data: Any, classes: dict[str, type]) -> Any:
    """The value again. It makes objects only of `classes`."""

    def each(items: Any) -> list[Any]:
        return [unpacked(item, classes) for item in items]

    match data:
        case ["array", dtype, shape, content, is_scalar]:
            array = np.frombuffer(base64.b64decode(content), dtype).reshape(shape).copy()
            return array[()] if is_scalar else array
        case ["int", digits]:
            return int(digits, 16)
        case ["..."]:
            return ...
        case ["fraction", parts]:
            return Fraction(*each(parts))
        case ["complex", real, imaginary]:
            return complex(real, imaginary)
        case ["dict", items]:
            return dict(each(items))
        case ["object", name, fields, text, is_tuple]:
            if name in classes:
                return classes[name](**dict(each(fields)))
            return tuple(dict(each(fields)).values()) if is_tuple else Foreign(text)
        case [name, items]:
            return SEQUENCES[name](each(items))
    return data
