"""How long a job takes, even by a browser's clock, which may tick only once a millisecond."""

from collections.abc import Callable
from time import perf_counter

from lib3d import valid

TICKS = 20  # So the clock's own error is at most a twentieth.
SHORTEST, LONGEST = 0.001, 0.1  # seconds to spend on those ticks


def milliseconds(job: Callable[[], object], tries: int = 5) -> float:
    """The time for one call of `job`, to three figures, in the best of some `tries`."""
    if not callable(job):
        raise TypeError("job must be a function, such as lambda: draw(scene), and not its result")
    best = min(_seconds(job) for _ in range(valid.whole(tries, 1, 1000, "tries")))
    return float(f"{1000 * best:.3g}")


def _seconds(job: Callable[[], object]) -> float:
    """Start as the clock ticks, and repeat a quick job until it has ticked often enough."""
    before = perf_counter()
    while (start := perf_counter()) == before:
        pass
    enough = min(max(TICKS * (start - before), SHORTEST), LONGEST)
    calls, spent = 0, 0.0
    while spent < enough:
        job()
        calls, spent = calls + 1, perf_counter() - start
    return spent / calls
