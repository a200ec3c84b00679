"""Sharing a job among the processor's cores, a band of rows to each.

No band reads what another writes, so the result is the same for any number of threads.
"""

import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lib3d.compiling import interpreting

THREADS_VARIABLE = "LIB3D_THREADS"
LEAST_SHARED = 100_000  # pixels. Below that, waking a thread costs more than it saves.
BAND = 40_000  # of them, which keeps a band's own buffers in the processor's cache

Result = TypeVar("Result")


def thread_count() -> int:
    """The cores that this process may use, or fewer if LIB3D_THREADS says so."""
    if sys.platform == "emscripten" or interpreting.get():
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if not (most := os.environ.get(THREADS_VARIABLE) or str(cores)).isdecimal() or int(most) < 1:
        raise ValueError(f"{THREADS_VARIABLE} must be a whole number from 1 up, not {most!r}")
    return min(cores, int(most))


def band_height(size: tuple[int, int]) -> int:
    """The rows in each band of a frame, but for the last."""
    width, height = size
    return height if width * height < LEAST_SHARED else max(BAND // width, 1)


def in_bands(job: Callable[[range], Result], size: tuple[int, int]) -> dict[range, Result]:
    """What `job` gives for the rows of each band of a frame, from the top down."""
    height, step = size[1], band_height(size)
    if step >= height:
        return {range(height): job(range(height))}
    bands = [range(top, min(top + step, height)) for top in range(0, height, step)]
    waiting = iter(bands)  # Each thread takes the next, so a busy band holds up none.
    # An empty band does any compiling here, where a notebook can say so and Ctrl-C can stop it.
    results = {range(0): job(range(0))}

    def work() -> None:
        for rows in waiting:
            results[rows] = job(rows)

    helpers = [_pool().submit(work) for _ in range(min(thread_count(), len(bands)) - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return {rows: results[rows] for rows in (range(0), *bands)}


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "lib3d")


if hasattr(os, "register_at_fork"):  # A child has the pool, but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)
