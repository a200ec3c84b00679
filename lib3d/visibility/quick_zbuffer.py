"""The z-buffer tuned for large frames: a band of rows at a time, on every core.

It keeps depths only for the band in hand, and no counts for each pixel. If somebody asks for
those, the frame is drawn again. zbuffer.py has the plain loop, and a test holds the two together.
"""

from functools import partial

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.bands import in_bands
from lib3d.raster.frame import Stats, Visible
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.triangles import edge_x, first_pixel, sort_corners
from lib3d.visibility import counting_zbuffer

GROUP = 32  # triangles. Neighbours in a mesh are mostly near on the screen, so a band skips many.


def fill(triangles: ScreenTriangles, size: tuple[int, int]) -> Visible:
    """Draw triangles in whatever order they come."""
    (width, height), corners, counts = size, triangles.corners, []
    rows, seen = np.empty((2, len(corners)), np.int16), np.empty((height, width), np.int32)
    groups = np.empty((2, -(-len(corners) // GROUP)), np.int16)

    def find(start: int, stop: int) -> None:
        compiled(find_rows)(corners, start, stop, height, rows, groups)

    def fill_rows(top: int, bottom: int) -> None:
        band = seen[top:bottom]
        counts.append(compiled(fill_band)(corners, triangles.faces, rows, groups, top, band))

    in_bands(find, groups.shape[1], GROUP)
    in_bands(fill_rows, height, width)
    tried, written = (int(sum(column)) for column in zip(*counts, strict=True))
    stats = Stats(len(corners), written, tried - written)
    again = partial(counting_zbuffer.fill, triangles, size)
    return Visible(seen, lambda: again().writes, stats, nearness=lambda: again().nearness)


@kernel
def find_rows(
    corners: np.ndarray, start: int, stop: int, height: int, rows: np.ndarray, groups: np.ndarray
) -> None:
    """Note the first row, and the row after the last, of some groups and of their triangles."""
    for group in range(start, stop):
        top, bottom = height, 0
        for index in range(group * GROUP, min((group + 1) * GROUP, len(corners))):
            a, b, c = corners[index, 0, 1], corners[index, 1, 1], corners[index, 2, 1]
            first, last = first_pixel(min(a, b, c), height), first_pixel(max(a, b, c), height)
            rows[0, index], rows[1, index] = first, last
            top, bottom = min(top, first), max(bottom, last)
        groups[0, group], groups[1, group] = top, bottom


@kernel
def fill_band(
    corners: np.ndarray,
    faces: np.ndarray,
    rows: np.ndarray,
    groups: np.ndarray,
    above: int,
    seen: np.ndarray,
) -> tuple[int, int]:
    """Fill `seen`, which has `above` rows above it. Count the pixels tried, and those written."""
    height, width = seen.shape
    nearness, tried, written = np.zeros((height, width)), 0, 0
    for y in range(height):
        for x in range(width):
            seen[y, x] = -1
    index = -1
    while index + 1 < len(corners):
        index += 1
        group = index // GROUP
        if groups[1, group] <= above or groups[0, group] >= above + height:
            index += GROUP - 1
            continue
        first, last = max(int(rows[0, index]), above), min(int(rows[1, index]), above + height)
        if first >= last:
            continue
        triangle, face = corners[index], np.int32(faces[index])
        top, middle, bottom = sort_corners(triangle)
        slopes = nearness_slopes(triangle)
        for y in range(first, last):
            center, line = y + 0.5, np.uint32(y - above)
            start, end = (top, middle) if center < middle[1] else (middle, bottom)
            long_x, short_x = edge_x(top, bottom, center), edge_x(start, end, center)
            left = np.uint32(first_pixel(min(long_x, short_x), width))
            right = np.uint32(first_pixel(max(long_x, short_x), width))
            tried += int(right) - int(left)
            for x in range(left, right):  # With no jump in it, this does several pixels at once.
                here, held = nearness_at(slopes, x, y), nearness[line, x]
                nearness[line, x] = max(held, here)
                seen[line, x] = face if here > held else seen[line, x]
                written += here > held
    return tried, written
