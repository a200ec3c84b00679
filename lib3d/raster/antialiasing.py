"""Antialiasing: draw the frame from several places in each pixel, and take the average."""

import math
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral

import numpy as np

from lib3d.raster.frame import Frame
from lib3d.raster.triangles import Point

SAMPLES = (1, 4, 9, 16)


def sample_offsets(samples: int) -> list[Point]:
    """Each sample's place, (right, down) from the pixel's centre. The first is the nearest to it.

    The grid is skewed so that no two share a row or a column. A nearly level edge then passes
    them one at a time, and gets as many shades as there are samples.
    """
    if not isinstance(samples, Integral) or isinstance(samples, bool) or samples not in SAMPLES:
        raise ValueError(f"samples must be 1, 4, 9 or 16, not {samples!r}")
    side = math.isqrt(samples)
    steps = [(n + 0.5) / side - 0.5 for n in range(side)]
    offsets = [(x + y / side, y - x / side) for y in steps for x in steps]
    return sorted(offsets, key=lambda offset: math.hypot(*offset))


def averaged(draw: Callable[[Point], Frame], offsets: list[Point]) -> Frame:
    """The first sample's buffers, with the mean of all their pixels and the sum of their work."""
    first = draw(offsets[0])
    total, writes, stats = first.pixels.astype(np.uint16), first.writes, first.stats
    for offset in offsets[1:]:
        frame = draw(offset)
        total += frame.pixels
        writes += frame.writes
        stats += frame.stats
        del frame  # Before the next is drawn, which can then have its memory.
    total += len(offsets) // 2
    total //= len(offsets)
    return replace(first, pixels=total.astype(np.uint8), stats=stats)
