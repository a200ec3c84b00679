"""Noticing when a learner's function gets its answer ready-made.

Names are looked up in the running code, so an alias is seen for what it is, and so is a variable
that only shares a name. This is for learners who dodge, and would not stop an attacker.
"""

import dis
import functools
import inspect
import linecache
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

import numpy as np

from lib3d.teaching.readers_code import home_of, plain
from lib3d.teaching.text import brief

Forbidden = Mapping[str, Collection[Any]]

OPERATOR = re.compile(r"(\*\*|//|<<|>>|[-+*/%@&|^])( \d+(\.\d+)?)?")
SIGNATURE = re.compile(r"\w+\((\w+(, \w+)*)?\)")
POWERS = pow, math.pow, np.power, np.float_power
WRITE_YOUR_OWN = "That is the answer that yours is checked against. Work it out in your own code."
UNKNOWN = object()


@dataclass(frozen=True)
class Shortcut:
    """What was used and where, and what to do instead."""

    name: str
    place: str
    advice: str


def check_forbidden(forbids: Forbidden) -> None:
    """Refuse an entry that could never match, since it would forbid nothing in silence."""
    if not isinstance(forbids, Mapping) or not all(
        isinstance(things, list | tuple | set) for things in forbids.values()
    ):
        raise TypeError('forbids maps advice to a list, as in {"Use a loop.": [sum, np.sum]}')
    for thing in (thing for things in forbids.values() for thing in things):
        written = isinstance(thing, str) and (
            OPERATOR.fullmatch(thing) or SIGNATURE.fullmatch(thing)
        )
        if not (written or callable(thing) or inspect.ismodule(thing)):
            raise ValueError(
                f"cannot forbid {brief(thing)}: give a function, a module, an operator such as "
                '"** 0.5", or a notebook\'s function such as "clip(polygon, boundary)"'
            )


class Lookout:
    """Watches `function` run, and keeps in `found` the first thing that `exercises` forbid."""

    def __init__(self, function: Any, exercises: Sequence[Any]) -> None:
        self.found: Shortcut | None = None
        self._theirs = home_of(plain(function))
        self._cell: str | None = None
        self._lines: dict[CodeType, dict[int, bool]] = defaultdict(dict)  # Run, and yet read?
        self._written: dict[str, str] = {}
        self._things: dict[int, tuple[Any, str, str]] = {}
        self._references: set[int] = set()
        if any(function is it.reference for it in exercises):  # An author is trying it out.
            return
        for exercise in exercises:
            self._rule_out(exercise.reference, exercise.forbids)
        self._notice(function, None, 0)
        self._cell = getattr(_core(function), "co_filename", None)

    def _rule_out(self, reference: Any, forbids: Forbidden) -> None:
        self._references.add(id(_core(reference)))
        lesson = home_of(plain(reference))
        names = lesson if lesson and lesson is not self._theirs else {}
        private = [it for name, it in names.items() if name[0] == "_" and inspect.isfunction(it)]
        for advice, things in [(WRITE_YOUR_OWN, [reference, *private]), *forbids.items()]:
            for thing in _members(things):
                if isinstance(thing, str):
                    self._written[thing] = advice
                else:
                    name = "the reference" if thing is reference else brief(thing)
                    self._things[id(_core(thing))] = _core(thing), name, advice

    def see(self, frame: FrameType, event: str) -> None:
        """Take note of any call, or of a line or a return in the learner's code."""
        if self.found:
            return
        if event == "call":
            if (caller := frame.f_back) and caller.f_globals is self._theirs:
                self._notice(frame.f_code, caller.f_code, caller.f_lineno)
            elif id(frame.f_code) in self._references and not _is_from_its_own_module(frame):
                self._notice(frame.f_code, None, 0)  # By way of `expected`, or of a helper's file.
            return
        lines = self._lines[frame.f_code]
        if event == "line":
            lines.setdefault(frame.f_lineno, False)
        elif event == "return" and not all(lines.values()):
            # By now the call's own variables and imports have their values.
            for line, used in _uses(frame):
                if lines.get(line) is False:
                    self._notice(used, frame.f_code, line)
            lines.update(dict.fromkeys(lines, True))

    def _notice(self, used: Any, code: CodeType | None, line: int) -> None:
        if not self.found and (match := self._match(used)):
            source = linecache.getline(code.co_filename, line).strip() if code else ""
            self.found = Shortcut(
                match[0], f"in {code.co_name}: {source}" if code and source else "", match[1]
            )

    def _match(self, used: Any) -> tuple[str, str] | None:
        """The name of what `used` stands for and the advice against it, if it is forbidden."""
        if isinstance(used, str):
            methods = (it for it in self._things.values() if inspect.ismethoddescriptor(it[0]))
            by_name = next((it[1:] for it in methods if f".{it[1]}" == used), None)
            return (used, self._written[used]) if used in self._written else by_name
        core = _core(used)
        if id(core) in self._things:
            return self._things[id(core)][1:]
        # A function in the exercise's own cell is the learner's work, whatever they call it.
        if isinstance(core, CodeType) and core.co_filename != self._cell:
            written = f"{core.co_qualname}({', '.join(core.co_varnames[: core.co_argcount])})"
            return (core.co_name, self._written[written]) if written in self._written else None
        return None


def _is_from_its_own_module(call: FrameType) -> bool:
    return bool(call.f_back and call.f_back.f_globals is call.f_globals)


def _members(things: Collection[Any]) -> Iterator[Any]:
    """`things`, with each module replaced by the functions and classes that it defines."""
    for thing in things:
        if inspect.ismodule(thing):
            for member in filter(callable, vars(thing).values()):
                if f"{getattr(member, '__module__', '')}.".startswith(f"{thing.__name__}."):
                    yield member
        else:
            yield thing


def _core(function: Any) -> Any:
    """What stays the same however a function is wrapped: its code, if it is Python."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(plain(function))
    return getattr(function, "__code__", function)


def _uses(frame: FrameType) -> Iterator[tuple[int, Any]]:
    """Each function that a call's code names, and each operator as text, with its line."""
    code = frame.f_code
    outside = frame.f_builtins | frame.f_globals
    value: Any = UNKNOWN
    power_lines: set[int] = set()
    for step in dis.get_instructions(code):
        line, before, value = (step.positions and step.positions.lineno) or 0, value, UNKNOWN
        operand = f" {before:g}" if isinstance(before, int | float) and abs(before) < 1e9 else ""
        if step.opname in ("EXTENDED_ARG", "KW_NAMES"):
            value = before
        elif step.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
            value = step.argval
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            if before is UNKNOWN:
                yield line, f".{step.argval}"
            else:
                value = inspect.getattr_static(before, step.argval, UNKNOWN)
        elif re.search("LOAD_(GLOBAL|FAST|DEREF)", step.opname):
            scope = outside if "GLOBAL" in step.opname else frame.f_locals
            names = step.argval if isinstance(step.argval, tuple) else [step.argval]
            *others, value = (scope.get(name, UNKNOWN) for name in names)  # One step may load two.
            yield from ((line, other) for other in others if callable(other))
        elif step.opname == "BINARY_OP":
            symbol = step.argrepr.rstrip("=")
            yield from ((line, symbol), (line, symbol + operand))
        elif step.opname in ("PRECALL", "CALL") and step.argval == 2 and line in power_lines:
            yield line, "**" + operand
        if callable(value):
            power_lines |= {line for power in POWERS if value is power}
            yield line, value
