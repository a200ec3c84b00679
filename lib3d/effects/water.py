"""Ripples from two buffers of whole numbers, after Tom Hammersley, and a floor seen through them.

heights = Pond().replay([Drop(x=160, y=100, time=0)], time=60)
pixels = paint(heights, texture)
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel

LONGEST_REPLAY = 10_000  # steps
DEEPEST_DROP = 32_767
SAVED_EVERY, MOST_SAVED = 16, 32_000_000  # steps, and bytes: for a replay to start from


class Drop(NamedTuple):
    """A round dent made at step `time`. A negative depth makes a mound; radius 1 is one cell."""

    x: int
    y: int
    time: int = 0
    radius: int = 6
    depth: int = 1024


class Pond:
    """Water of `size` (width, height) cells that starts flat. A larger `shift` damps it less.

    `walls` is an (H, W) array, True where the water is held at 0, as it is on the border.
    """

    def __init__(
        self, size: tuple[int, int] = (320, 200), shift: int = 7, walls: ArrayLike | None = None
    ) -> None:
        shape = valid.frame_size(size)[::-1]
        self._shift = valid.whole(shift, 1, 15, "shift")
        self._wet = np.ones(shape, bool) if walls is None else np.logical_not(walls, order="C")
        if self._wet.shape != shape:
            raise ValueError(f"walls must have the pond's shape, {shape}, not {self._wet.shape}")
        self._flat = np.zeros(shape, np.int32)
        # The last call's drops, and its two buffers after some of its steps.
        self._last: tuple[list[Drop], dict[int, tuple[np.ndarray, np.ndarray]]] = [], {}

    def replay(self, drops: Iterable[Sequence[int]], time: int) -> np.ndarray:
        """The (H, W) heights after `time` steps. They depend on the arguments alone."""
        time = valid.whole(time, 0, LONGEST_REPLAY, "time")
        falling = list(map(_checked, drops))
        # Carry on from the latest saved step that had the same past, or else start again.
        past, saved = self._last
        changed = (Counter(past) - Counter(falling)) + (Counter(falling) - Counter(past))
        parting = min((drop.time for drop in changed), default=math.inf)
        saved = {step: it for step, it in saved.items() if step < parting}
        done = max((step for step in saved if step <= time), default=-1)
        now, before = (it.copy() for it in saved.get(done, (self._flat, self._flat)))
        saved = {step: it for step, it in saved.items() if step % SAVED_EVERY == 0}
        for step in range(done + 1, time + 1):
            compiled(ripple)(now, before, self._wet, self._shift)
            now, before = before, now
            for x, y, _, radius, depth in (drop for drop in falling if drop.time == step):
                for heights in now, before:  # Both, so that the dent starts at rest.
                    compiled(dent)(heights, self._wet, x, y, radius, depth)
            if step % SAVED_EVERY == 0 and 2 * now.nbytes * (len(saved) + 1) <= MOST_SAVED:
                saved[step] = now.copy(), before.copy()
        self._last = falling, saved | {time: (now, before)}
        return now.copy()


def paint(heights: ArrayLike, texture: ArrayLike) -> np.ndarray:
    """An (H, W, 3) `texture` as it looks from above, under water of (H, W) `heights`."""
    surface, floor = valid.numbers(heights, "heights"), valid.colors(texture, "texture")
    if surface.ndim != 2 or floor.shape != (*surface.shape, 3):
        raise ValueError(
            f"heights of shape (H, W) need a texture of (H, W, 3), not {surface.shape} "
            f"and {floor.shape}"
        )
    pixels = np.empty_like(floor)
    compiled(refract)(surface.round().astype(np.int64), floor, pixels)
    return pixels


@kernel
def ripple(now: np.ndarray, before: np.ndarray, wet: np.ndarray, shift: int) -> None:
    """Write the next heights over `before`. The border and the dry cells stay at 0."""
    height, width = now.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            around = now[y, x - 1] + now[y, x + 1] + now[y - 1, x] + now[y + 1, x]
            v = int(around / 2) - before[y, x]
            before[y, x] = (v - (v >> shift)) * wet[y, x]


@kernel
def dent(heights: np.ndarray, wet: np.ndarray, x: int, y: int, radius: int, depth: int) -> None:
    """Press a smooth hollow into the wet cells round (x, y)."""
    height, width = heights.shape
    for row in range(max(y - radius, 1), min(y + radius, height - 1)):
        for column in range(max(x - radius, 1), min(x + radius, width - 1)):
            out = math.hypot(column - x, row - y) / radius
            if out < 1 and wet[row, column]:
                heights[row, column] -= round(depth * (1 + math.cos(math.pi * out)) / 2)


@kernel
def refract(heights: np.ndarray, texture: np.ndarray, pixels: np.ndarray) -> None:
    """Let the slope at each pixel move its look-up in the texture, and light it."""
    height, width = heights.shape
    for y in range(height):
        for x in range(width):
            across = (heights[y, min(x + 1, width - 1)] - heights[y, max(x - 1, 0)]) // 2
            down = (heights[min(y + 1, height - 1), x] - heights[max(y - 1, 0), x]) // 2
            column = min(max(x + int(across / 8), 0), width - 1)
            row = min(max(y + int(down / 8), 0), height - 1)
            light = min(max(128 - across, 0), 255)
            for channel in range(3):
                pixels[y, x, channel] = min(int(texture[row, column, channel]) * light >> 7, 255)


def _checked(drop: Sequence[int]) -> Drop:
    if not np.iterable(drop) or not 2 <= len(drop) <= len(Drop._fields):
        raise TypeError(f"drops must be a list of (x, y, time, radius, depth), but has {drop!r}")
    x, y, time, radius, depth = Drop(*drop)
    far = valid.LARGEST_SIDE
    return Drop(
        valid.whole(x, -far, far, "a drop's x"),
        valid.whole(y, -far, far, "a drop's y"),
        valid.whole(time, 0, LONGEST_REPLAY, "a drop's time"),
        valid.whole(radius, 1, far, "a drop's radius"),
        valid.whole(depth, -DEEPEST_DROP, DEEPEST_DROP, "a drop's depth"),
    )
