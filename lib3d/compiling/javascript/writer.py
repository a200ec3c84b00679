"""The lines of one function's JavaScript, and the arithmetic and indexing that go into them."""

import ast
import functools
import re
from typing import Any

from lib3d.compiling.javascript.kinds import (
    BOOL,
    FLOAT,
    FLOAT32,
    INT,
    NUMBERS,
    WORD,
    Array,
    Kind,
    List,
    Tuple,
    Untranslatable,
    join,
)
from lib3d.compiling.javascript.values import Value, opened, packed, single

# JavaScript's own operators have 32 bits, and its % has the sign of the wrong side. The short way
# is written out wherever it is used, since a browser tunes each place to what it has seen there.
OPERATORS = {
    ast.Add: "({a} + {b})",
    ast.Sub: "({a} - {b})",
    ast.Mult: "({a} * {b})",
    ast.Div: "({a} / {b})",
    ast.FloorDiv: "({a} >= 0 && {a} < 2 ** 31 && {b} > 0 ? {a} / {b} | 0 : floorDivide({a}, {b}))",
    ast.Mod: "({a} > 0 && {b} > 0 ? {a} % {b} : modulo({a}, {b}))",
    ast.Pow: "power({a}, {b})",
    ast.LShift: "({a} * ({b} < 31 ? 1 << {b} : 2 ** {b}))",
    ast.RShift: "(({a} | 0) == {a} && {b} < 32 ? {a} >> {b} : Math.floor({a} / 2 ** {b}))",
}
BITWISE = {ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"}
OPERATORS |= {
    operator: f"(({{a}} | 0) == {{a}} && ({{b}} | 0) == {{b}} ? {{a}} {sign} {{b}} : "
    f"Number(BigInt({{a}}) {sign} BigInt({{b}})))"
    for operator, sign in BITWISE.items()
}
ON_WORDS = {ast.RShift: ">>", ast.BitAnd: "&"}
ATOM = re.compile(r"[\w$.]+|\(-[\w.]+\)")


class Writer:
    """Writes lines. Every name that it makes starts with `name`, so its lines can go anywhere."""

    def __init__(self, name: str, is_checked: bool) -> None:
        self.name, self.is_checked = name, is_checked
        self.lines: list[str] = []

    def write(self, line: str) -> None:
        self.lines.append(line)

    def new(self, code: str) -> str:
        """A new name for what `code` is now."""
        name = f"{self.name}${len(self.lines)}"
        self.write(f"let {name} = {code};")
        return name

    def atom(self, code: str) -> str:
        """`code` in a form that can be used twice at no cost."""
        return code if ATOM.fullmatch(code) else self.new(code)

    def kept(self, value: Value) -> Value:
        """A copy that no later assignment can change."""
        return Value(value.kind, [it if it.isdecimal() else self.new(it) for it in value.parts])

    def result(self, code: str, kind: Kind) -> Value:
        """What `code` gives now, in the form of `Value.code`."""
        whole = opened(self.new(code), kind)
        return whole if len(whole.parts) == 1 else self.kept(whole)

    def copy(self, value: Value, target: Value) -> None:
        self.write(" ".join(map("{} = {};".format, target.parts, value.parts)))

    def whole(self, code: str) -> Value:
        """`code` without its fraction."""
        it = self.atom(code)
        return single(f"({it} > -(2 ** 31) && {it} < 2 ** 31 ? {it} | 0 : Math.trunc({it}))", INT)

    def operation(self, left: Value, sign: Any, right: Value) -> Value:
        (a, b), first, second = (left.code, right.code), left.kind, right.kind
        if first in NUMBERS and second in NUMBERS and sign in OPERATORS:
            if self.is_checked and sign in (ast.Div, ast.FloorDiv, ast.Mod):
                b = self.atom(b)
                self.write(f'if ({b} == 0) fail("ZeroDivisionError", "division by zero");')
            kind = join(first, second)
            if kind == FLOAT32 or (first == FLOAT32 and sign is ast.Pow and second == INT):
                code = "power({a}, {b}, Math.fround)" if sign is ast.Pow else OPERATORS[sign]
                return single(
                    f"Math.fround({code.format(a=self.atom(a), b=self.atom(b))})", FLOAT32
                )
            kind = kind if sign in BITWISE else join(kind, INT)
            if sign is ast.Div or (sign is ast.Pow and not b.isdecimal()):  # 2 ** -1 is a half.
                kind = FLOAT
            if sign is ast.FloorDiv and kind == FLOAT:
                return single(f"floorDivide({a}, {b})", FLOAT)
            if "?" in OPERATORS[sign]:
                a, b = self.atom(a), self.atom(b)
            return single(OPERATORS[sign].format(a=a, b=b), kind)
        match sign, first, second:
            case _ if first == WORD and second == INT and sign in ON_WORDS:
                return single(f"({a} {ON_WORDS[sign]} BigInt({b}))", WORD)
            case ast.Add, Tuple(), Tuple():
                return packed(left.items + right.items)
            case ast.Add, List(item), List(other):
                return self.result(f"extend({a}.slice(), {b})", List(join(item, other)))
            case ast.Mult, List(item), _ if second == INT:
                return self.result(f"repeated({a}, {b})", List(item))
        raise Untranslatable(f"it cannot use {sign.__name__} on {first} and {second}: write a loop")

    def place(self, index: Value, length: str) -> str:
        """An index that counts from the start."""
        if index.kind not in NUMBERS:
            raise Untranslatable(f"it cannot use {index.kind} as an index: write a loop")
        it = self.atom(index.code)
        if self.is_checked or index.kind != INT:
            is_plain = f"({it} | 0) === {it} && {it} >= 0 && {it} < {length}"
            return self.new(f"{is_plain} ? {it} : checked({it}, {length})")
        return it if it.isdecimal() else f"({it} < 0 ? {it} + {length} : {it})"

    def view(self, array: Value, indices: list[Value | tuple[str, str]]) -> Value:
        """What is left of an array after an index, or a slice's ends, for its first axes."""
        if len(indices) > array.kind.axes:
            raise Untranslatable(f"{array.kind} cannot take {len(indices)} indices")
        (data, at), rest = array.parts[:2], []
        for index, (length, stride) in zip(indices, array.axes, strict=False):
            if isinstance(index, Value):
                start = self.place(index, length)
            else:
                start = self.new(f"clamp({index[0]}, {length})")
                rest += [self.new(f"Math.max(clamp({index[1]}, {length}) - {start}, 0)"), stride]
            at += "" if start == "0" else f" + Math.imul({start}, {stride})"
        rest += array.parts[2 + 2 * len(indices) :]
        return Value(Array(array.kind.dtype, len(rest) // 2), [data, self.new(f"{at} | 0"), *rest])

    def read(self, view: Value) -> Value:
        """The element that a view of no axes has come to. Any other view is left as it is."""
        if view.kind.axes:
            return view
        data, at = view.parts
        low = self.new(f"{data}[{at}]")
        if view.kind.dtype == "int64":  # It is kept as two halves, since a BigInt is slow.
            low = self.new(f"{data}[{at} + 1] === {low} >> 31 ? {low} : read64({data}, {at})")
        return single(low, view.kind.element)

    def store(self, view: Value, value: Value) -> None:
        (data, at), dtype = view.parts[:2], view.kind.dtype
        if view.kind.axes == 1 and isinstance(value.kind, Tuple):
            self.write(f"unpack({value.length}, {view.length});")
            for place, item in enumerate(value.items):
                self.store(self.view(view, [single(str(place), INT)]), item)
        elif view.kind.axes:
            self.write(f"fill({dtype!r}, {view.code}, {value.nested('asLists')});")
        elif value.kind not in (*NUMBERS, WORD) or dtype == "uint64":
            raise Untranslatable(f"it cannot put {value.kind} in one element of {dtype}")
        else:
            code = f"Number(BigInt.asIntN(53, {value.code}))" if value.kind == WORD else value.code
            if dtype == "int64":
                self.write(f"write64({data}, {at}, {code});")
            else:
                self.write(f"{data}[{at}] = +({code}{' != 0' if dtype == 'bool' else ''});")

    def item(self, sequence: Value, index: Value) -> Value:
        """An item of a list or a tuple, or an element or a row of an array."""
        if isinstance(sequence.kind, Array):
            return self.read(self.view(sequence, [index]))
        place = self.atom(self.place(index, sequence.length))
        if isinstance(sequence.kind, List) and sequence.kind.item:
            return self.result(f"{sequence.code}[{place}]", sequence.kind.item)
        if isinstance(sequence.kind, List) or not sequence.parts:
            raise Untranslatable("a list is read above the line that first puts something in it")
        kind = functools.reduce(join, sequence.kind.items)
        choices = zip(*(item.parts for item in sequence.items), strict=True)
        tests = [f"{place} == {n} ? {{}} : " for n in range(len(sequence.items) - 1)]
        return Value(kind, [self.new(("".join(tests) + "{}").format(*parts)) for parts in choices])

    def truth(self, value: Value) -> str:
        if value.kind not in NUMBERS and not isinstance(value.kind, List | Tuple):
            raise Untranslatable(f"{value.kind} is neither true nor false")
        if value.kind in NUMBERS:
            return value.code if value.kind == BOOL else f"({value.code} != 0)"
        return self.new(f"{value.length} != 0")
