"""The S-buffer: settle what is in front span by span, and only then write each pixel, once.

The idea is Paul Nettle's. Each row is a sorted list of spans with no gaps and no overlaps,
because the background is a span too, infinitely far away.
"""

import math
from typing import NamedTuple

import numpy as np

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.frame import Stats, Visible, blank_buffers
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.triangles import scan_triangle


class Span(NamedTuple):
    """The pixels from `left` up to `right`. At pixel x, 1/depth is `base + slope * x`."""

    left: int
    right: int
    triangle: int  # -1 for the background
    base: float
    slope: float


def fill(triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
    """Draw triangles in whatever order they come."""
    seen, writes = blank_buffers(size)
    _, offered = compiled(span_buffer)(triangles.corners, triangles.faces, seen, writes)
    written = int(writes.sum())
    return Visible(seen, writes, Stats(len(triangles), written, int(offered) - written))


def count_spans(triangles: ScreenTriangles, size: tuple[int, int]) -> int:
    """How many spans the finished buffer holds, those of the background included."""
    triangles, buffers = triangles.checked(), blank_buffers(valid.frame_size(size))
    return int(compiled(span_buffer)(triangles.corners, triangles.faces, *buffers)[0])


@kernel
def nearer_part(new: Span, old: Span, left: int, right: int) -> tuple[int, int]:
    """Of the pixels from `left` up to `right`, the run in which `new` is nearer than `old`."""
    base, slope = new.base - old.base, new.slope - old.slope
    first_lead, last_lead = base + slope * left, base + slope * (right - 1)
    if (first_lead > 0) == (last_lead > 0):
        return (left, right) if first_lead > 0 else (left, left)
    crossing = left + (right - 1 - left) * (first_lead / (first_lead - last_lead))
    return (left, math.ceil(crossing)) if first_lead > 0 else (math.floor(crossing) + 1, right)


@kernel
def keep(pieces: list[Span], span: Span, left: int, right: int) -> None:
    """Add a part of `span` to `pieces`, joined to the last piece if it carries that one on."""
    if left < right:
        if pieces and pieces[-1].triangle == span.triangle:
            left = pieces.pop().left
        pieces.append(Span(left, right, span.triangle, span.base, span.slope))


@kernel
def span_at(row: list[Span], x: int) -> int:
    """The position in `row` of the span that holds pixel `x`, found by halving."""
    low, high = 0, len(row) - 1
    while low < high:
        middle = (low + high) // 2
        if row[middle].right <= x:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def insert_span(row: list[Span], new: Span) -> None:
    """Put the visible parts of `new` in `row`, trimming and splitting the spans that they hide."""
    first, last = span_at(row, new.left), span_at(row, new.right - 1)
    pieces = row[:0]  # An empty list, of a type that the compiler knows.
    for index in range(first, last + 1):
        old = row[index]
        start, stop = nearer_part(new, old, max(new.left, old.left), min(new.right, old.right))
        keep(pieces, old, old.left, start)
        keep(pieces, new, start, stop)
        keep(pieces, old, stop, old.right)
    row[first : last + 1] = pieces


@kernel
def span_buffer(
    corners: np.ndarray, faces: np.ndarray, seen: np.ndarray, writes: np.ndarray
) -> tuple[int, int]:
    """Insert every span, then write what is left. Count the spans kept and the pixels offered."""
    height, width = seen.shape
    rows = [[Span(0, width, -1, 0.0, 0.0)] for _ in range(height)]
    spans = np.empty((height, 3), np.int64)
    kept = offered = 0
    for index in range(len(corners)):
        triangle = corners[index]
        slopes = nearness_slopes(triangle)
        for span in range(scan_triangle(triangle, width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            insert_span(rows[y], Span(left, right, index, nearness_at(slopes, 0, y), slopes[3]))
            offered += right - left
    for y in range(height):
        kept += len(rows[y])
        for visible in rows[y]:
            if visible.triangle >= 0:
                for x in range(visible.left, visible.right):
                    seen[y, x] = faces[visible.triangle]
                    writes[y, x] += 1
    return kept, offered
