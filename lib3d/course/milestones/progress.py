"""How far a renderer has got: a finding for each function, and its pictures so far."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

import numpy as np

from lib3d.course.milestones.calling import Renderer
from lib3d.course.milestones.island import Painter
from lib3d.course.milestones.judging import SEED, Finding, judge
from lib3d.course.milestones.stages import MILESTONES, STAGES, Milestone
from lib3d.files.quoting import typed

LARGEST_FILE = 1_000_000  # bytes
PICTURE_LIMITS = 10**9, 40  # lines and seconds
UNTRIED = Finding("untried")
Step = tuple[str | int, Finding | np.ndarray | str]


@dataclass
class Progress:
    """`pictures` has one for each milestone up to the first that fails, or why there is none."""

    name: str
    fault: str | None = None  # why the file as a whole cannot be run; "" once it has been
    findings: dict[str, Finding] = field(default_factory=dict)
    pictures: list[np.ndarray | str] = field(default_factory=list)

    def add(self, step: Step) -> None:
        """Take in what `examine` has found."""
        key, result = step
        if isinstance(result, Finding):
            self.findings[str(key)] = result
        elif key == "":
            self.fault = str(result)
        else:
            self.pictures.append(result)

    def of(self, milestone: Milestone) -> tuple[int, Finding]:
        """The first of its stages that has not passed, or else the last, with the finding."""
        found = [self.findings.get(stage.name, UNTRIED) for stage in milestone.stages]
        place = next((n for n, it in enumerate(found) if it.status != "passed"), len(found) - 1)
        return place, found[place]

    @property
    def reached(self) -> int:
        """How many milestones pass, counting from the first with no gap."""
        passes = [self.of(milestone)[1].status == "passed" for milestone in MILESTONES]
        return [*passes, False].index(False)


def read_source(path: Path) -> str:
    """The text of a reader's file. Any fault is a ValueError that says what to do."""
    if not path.is_file():
        raise ValueError(f"there is no file called {path}: `lib3d new {typed(path)}` makes one")
    if path.suffix != ".py" or path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is not a renderer: that is a .py file of at most 1 MB")
    try:
        return decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise ValueError(f"{path} cannot be read ({error}): save it as UTF-8") from None


def examine(source: str, name: str, heed: Callable[[int], None] | None = None) -> Iterator[Step]:
    """The file's fault under "", each function's finding under its name, and then each picture."""
    renderer, progress = Renderer(source, name, heed), Progress(name)
    yield "", renderer.fault
    if renderer.fault:
        return
    for stage in STAGES.values():
        progress.findings[stage.name] = judge(stage, renderer.attempt(stage, SEED))
        yield stage.name, progress.findings[stage.name]
    for number, draw in enumerate(Painter(renderer.names).steps[: progress.reached]):
        outcome = renderer.run(draw, limits=PICTURE_LIMITS, may_use_lib3d=True)
        if outcome.error or outcome.endless:
            yield (
                number,
                outcome.error or "Your functions are right, but too slow for this picture.",
            )
            return
        yield number, np.nan_to_num(outcome.answer).clip(0, 255).round().astype(np.uint8)
