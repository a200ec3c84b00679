"""Running the reader's file, so that an error or an endless loop comes back as a few words."""

import copy
import dis
import itertools
import linecache
import os
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from numbers import Number
from typing import Any

import numpy as np

from lib3d.course.milestones.stages import Stage
from lib3d.teaching.judging import MOST_ITEMS, Outcome
from lib3d.teaching.readers_code import printed_text
from lib3d.teaching.text import brief
from lib3d.teaching.tracing import Budget, OutOfBudget, tracing

LINES, SECONDS = 4_000_000, 10  # for one call
MODULE = "your_renderer"
UNWRITTEN = Outcome(...)
SPOILED = Outcome(error="Your function changes an array that it was given. Work on a .copy().")


class UsesLib3d(BaseException):
    """The reader's code called the package's."""


class Renderer:
    """The functions in `source`, from the file `name`. `heed` is told each line as it is reached.

    If the file cannot be run, `fault` says why.
    """

    def __init__(self, source: str, name: str, heed: Callable[[int], None] | None = None) -> None:
        self.source, self.name, self.heed = source, name, heed
        sys.modules[MODULE] = module = types.ModuleType(MODULE)  # A dataclass looks for its module.
        module.__file__ = name
        self.names: dict[str, Any] = vars(module)
        linecache.cache[name] = len(source), None, f"{source}\n".splitlines(True), name
        outcome = self.run(
            lambda: exec(compile(source, name, "exec", dont_inherit=True), self.names),
            may_use_lib3d=True,
        )
        self.fault = outcome.error or outcome.endless

    def attempt(self, stage: Stage, seed: int) -> list[Outcome]:
        """What the function does with each scene, as far as the first that has to be stopped."""
        function: Any = self.names.get(stage.name)
        if self.fault or not callable(function):
            return [Outcome(error=self.fault or f"There is no function called {stage.name}.")]
        if _is_blank(function):
            return [UNWRITTEN]

        def call(first: Any, *others: Any) -> Any:
            if stage.is_for_each:
                return [plain(function(triangle, *others)) for triangle in first]
            return plain(function(first, *others))

        outcomes = []
        for scene in stage.scenes(np.random.default_rng(seed)):
            given = copy.deepcopy(scene.arguments)
            outcome = self.run(call, *given)
            is_intact = all(map(np.array_equal, given, scene.arguments))
            outcomes.append(outcome if is_intact or outcome.answer is None else SPOILED)
            if outcomes[-1].endless:
                break
        return outcomes

    def run(
        self,
        job: Callable[..., Any],
        *arguments: Any,
        limits: tuple[int, int] | None = None,
        may_use_lib3d: bool = False,
    ) -> Outcome:
        """Do a `job` that calls the reader's functions, within `limits` of lines and seconds."""
        budget = Budget(*limits or (LINES, SECONDS))

        def on_line(frame: types.FrameType, event: str, argument: Any) -> Any:
            if self.heed:
                self.heed(frame.f_lineno or 0)
            budget.spend(frame, event, argument)
            return on_line

        def on_call(frame: types.FrameType, _event: str, _argument: Any) -> Any:
            if frame.f_globals is self.names:
                return on_line
            if not may_use_lib3d and _is_borrowed(frame):
                raise UsesLib3d(frame.f_code.co_name)
            return None

        with printed_text() as printed, np.errstate(all="ignore"):
            try:
                with tracing(on_call):
                    answer = job(*arguments)
            except OutOfBudget as limit:
                words = f"It was stopped after {limit}. Does every loop end?{self._place(limit)}"
                return Outcome(endless=words, printed=printed.getvalue())
            except UsesLib3d as borrowed:
                words = f"It calls lib3d's {borrowed}. Write that part yourself."
                return Outcome(error=words + self._place(borrowed), printed=printed.getvalue())
            except (Exception, SystemExit) as error:
                said = error.msg if isinstance(error, SyntaxError) else str(error)
                words = f"{type(error).__name__}: {said:.300}{self._place(error)}"
                return Outcome(error=words, printed=printed.getvalue())
        return Outcome(answer, printed=printed.getvalue())

    def _place(self, error: BaseException) -> str:
        calls = traceback.extract_tb(error.__traceback__)
        lines = [call.lineno or 0 for call in calls if call.filename == self.name]
        if isinstance(error, SyntaxError) and error.filename == self.name:
            lines = [error.lineno or 0]
        last = [*dict.fromkeys(lines)][-3:]
        return "".join(f"\n{place_of(self.name, self.source, line)}" for line in last)


def place_of(name: str, source: str, line: int) -> str:
    """A line of the reader's file, with its number."""
    text = "".join(source.split("\n")[line - 1 : line]).strip()
    return f"{os.path.basename(name)}, line {line}: {text:.200}"


def plain(answer: Any, depth: int = 0) -> Any:
    """`answer` as numbers, arrays and lists. Anything else becomes a few words about it."""
    if isinstance(answer, np.ndarray) and answer.dtype != object:
        return np.array(answer) if answer.size <= MOST_ITEMS else brief(answer)
    if isinstance(answer, list | tuple | set | range | Iterator | np.ndarray) and depth < 4:
        items = list(itertools.islice(answer, MOST_ITEMS))
        if len(items) == MOST_ITEMS:
            raise OutOfBudget(f"{MOST_ITEMS:,} items")
        return [plain(item, depth + 1) for item in items]
    return answer if answer is None or isinstance(answer, Number | np.bool_) else brief(answer)


def _is_blank(function: Any) -> bool:
    """Whether it has nothing in it but a docstring, `...` or `pass`."""
    code = getattr(function, "__code__", None)
    steps = dis.get_instructions(code) if code else ()
    return bool(code) and all(it.argval is None or it.opname == "RESUME" for it in steps)


def _is_borrowed(frame: types.FrameType) -> bool:
    """Whether a call is into a part of the package that could do the reader's work."""
    module = str(frame.f_globals.get("__name__"))
    return module.startswith("lib3d.") and not module.startswith(("lib3d.teaching.", __name__))
