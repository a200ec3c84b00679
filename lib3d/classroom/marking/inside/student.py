"""The Python that runs a student's code. Nothing that it says is taken on trust."""

import builtins
import random
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from lib3d.course.milestones.calling import Renderer
from lib3d.course.milestones.stages import MILESTONES
from lib3d.teaching.judging import Trial, try_out
from lib3d.teaching.readers_code import plain, printed_text
from lib3d.teaching.shortcuts import WRITE_YOUR_OWN, Shortcut

from .slicing import Step
from .statements import EXERCISES, run
from .wire import packed

OWN_MODULES = Path("/own")
TOO_BIG = re.compile("MemoryError|array is too big|Maximum allowed|index-sized integer")
_loaded: dict[str, Any] = {}


def load(name: str, seed: int, steps: list[Step], function: str, modules: dict[str, str]) -> Any:
    """Run an answer's statements. Gives what stopped them, and what else went wrong."""
    _loaded.update(exercise=EXERCISES[name], inputs=EXERCISES[name].inputs(seed))
    _settle_in(modules, seed)
    names, notes = {"__name__": "__main__"}, []
    for step in steps:
        try:
            with printed_text():
                run(step, names)
        except BaseException as error:
            line = step["source"].partition("\n")[0][:200]
            fault = f"{type(error).__name__}: {error!s:.300}\nin {step['cell']}: {line}"
            if TOO_BIG.search(fault) or not isinstance(error, Exception):
                return {"stopped": f"Your code was stopped by {fault}", "notes": []}
            notes += [f"On the way, your code raised {fault}"] * step["is_needed"]
    try:
        _loaded["function"] = eval(function, names)
    except NameError:
        return {"stopped": f"There is no function called {function}.", "notes": notes}
    return {"stopped": "", "notes": notes}


def answer() -> Any:
    """What the function that was loaded does with each input."""
    function, exercise = _loaded["function"], _loaded["exercise"]
    trial = try_out(function, exercise, _loaded["inputs"])
    if plain(function) is plain(exercise.reference):  # Only an author may do that.
        trial = Trial(trial.outcomes, Shortcut("the reference", "", WRITE_YOUR_OWN), False)
    return packed(trial, {})


def try_milestone(number: int, seed: int, file: str, modules: dict[str, str]) -> Any:
    """What each function of one milestone, in the renderer called `file`, does with its scenes."""
    _settle_in(modules, seed)
    renderer = Renderer(modules[file], file)
    return packed([renderer.attempt(stage, seed) for stage in MILESTONES[number].stages], {})


def _settle_in(modules: dict[str, str], seed: int) -> None:
    OWN_MODULES.mkdir(exist_ok=True)
    for file, source in modules.items():
        (OWN_MODULES / file).write_text(source, "utf-8", "replace")
    sys.path.append(str(OWN_MODULES))
    vars(builtins).update(input=_no_keyboard, exit=sys.exit, quit=sys.exit)
    random.seed(seed)
    np.random.seed(seed % 2**32)


def _no_keyboard(*_: object) -> None:
    raise SystemExit("it called input(), and nobody is there to type")
