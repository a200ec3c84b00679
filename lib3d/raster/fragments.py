"""Fragments, the pieces of faces that fall in pixels, and the first stage: interpolation.

A fragment's barycentric weights say how much of each corner there is in the point that it shows.
They come from meeting its ray with the whole face as the mesh has it, so they are right in
perspective, and clipping cannot disturb them.
"""

from typing import NamedTuple

import numpy as np

from lib3d.compiling import kernel
from lib3d.geometry.vectors import Triple, Vector, blend, cross, dot, face_corners, minus, row

REMEMBERED = 509  # faces. One that is forgotten is only set up again.


class View(NamedTuple):
    """Where the rays of a frame start, and which way each goes."""

    eye: Vector
    rays: Triple  # The ray of pixel (x, y) is x of the first, y of the second and one of the third.
    spacing: float  # between samples, in pixels


class Fragments(NamedTuple):
    """One for each pixel of `spans`, in that order. A stage's arrays have a column for each."""

    spans: np.ndarray
    faces: np.ndarray  # those that the spans show, so that each is set up only once
    slots: np.ndarray  # for each span, its face's place in `faces`
    starts: np.ndarray  # each span's first fragment, and last of all their number
    planes: np.ndarray  # three rows for each of `faces`: see `barycentric_planes`
    weights: np.ndarray  # (2, N): the second corner's and the third's. The first has the rest.


@kernel
def fragments_of(
    spans: np.ndarray, vertices: np.ndarray, faces: np.ndarray, view: View
) -> Fragments:
    """The fragments of some spans of a mesh."""
    shown, slots, starts = number_spans(spans)
    planes = np.empty((3 * len(shown), 3))
    for slot in range(len(shown)):
        found = barycentric_planes(face_corners(vertices, faces, shown[slot]), view)
        for n in range(3):
            planes[3 * slot + n, 0], planes[3 * slot + n, 1], planes[3 * slot + n, 2] = found[n]
    weights = np.empty((2, int(starts[-1])))
    for span in range(len(spans)):
        at, y, first = 3 * slots[span], float(spans[span, 0]), starts[span]
        across, down, origin = row(planes, at), row(planes, at + 1), row(planes, at + 2)
        start = blend((float(spans[span, 1]), y, 1.0), across, down, origin)
        for n in range(first, overrun(first, starts[span + 1], starts[-1])):
            _, weights[0, n], weights[1, n] = barycentric(start, across, float(np.int32(n - first)))
    return Fragments(spans, shown, slots, starts, planes, weights)


@kernel
def number_spans(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `faces`, `slots` and `starts` of Fragments."""
    shown, slots = np.empty(len(spans), np.uint32), np.empty(len(spans), np.uint32)
    starts, last_slots = np.zeros(len(spans) + 1, np.uint32), np.zeros(REMEMBERED, np.uint32)
    count = 0
    for span in range(len(spans)):
        face = spans[span, 3]
        key = face % REMEMBERED
        if count == 0 or shown[last_slots[key]] != face:
            shown[count], last_slots[key] = face, count
            count += 1
        slots[span] = last_slots[key]
        starts[span + 1] = starts[span] + spans[span, 2] - spans[span, 1]
    return shown[:count], slots, starts


@kernel
def overrun(first: int, stop: int, count: int) -> np.uint32:
    """A `stop` that makes a short span a whole number of fours, which is much quicker to do.

    The next span writes over whatever is too much.
    """
    return np.uint32(min(first + (stop + 3 - first) // 4 * 4, count))


@kernel
def barycentric_planes(corners: Triple, view: View) -> Triple:
    """How much of each corner there is in each of the view's three rays."""
    a, b, c = minus(corners[0], view.eye), minus(corners[1], view.eye), minus(corners[2], view.eye)
    # The nine magic numbers. b × (c - b) is b × c, but loses fewer digits when the face is far.
    for_a, for_b, for_c = cross(b, minus(c, b)), cross(c, minus(a, c)), cross(a, minus(b, a))
    side = 1.0 if dot(a, for_a) > 0 else -1.0
    across, down, first = view.rays
    return (
        (side * dot(across, for_a), side * dot(across, for_b), side * dot(across, for_c)),
        (side * dot(down, for_a), side * dot(down, for_b), side * dot(down, for_c)),
        (side * dot(first, for_a), side * dot(first, for_b), side * dot(first, for_c)),
    )


@kernel
def barycentric(start: Vector, step: Vector, x: float) -> Vector:
    """The weights of a face's corners, `x` steps along a span. The three add up to 1."""
    a = max(start[0] + x * step[0], 0.0)
    b = max(start[1] + x * step[1], 0.0)
    c = max(start[2] + x * step[2], 0.0)
    if not 1e-300 < a + b + c < 1e300:  # The face is edge on.
        return 1 / 3, 1 / 3, 1 / 3
    scale = 1 / (a + b + c)
    return a * scale, b * scale, c * scale


@kernel
def interpolated(fragments: Fragments, table: np.ndarray, result: np.ndarray) -> np.ndarray:
    """`result`, with each fragment's blend of a table of corners in its first rows."""
    _, faces, slots, starts, _, weights = fragments
    step = 1 if table.shape[1] > len(faces) else 0
    for span in range(len(slots)):
        corner, first = np.uint32(slots[span] * (1 + 2 * step)), starts[span]
        stop = overrun(first, starts[span + 1], starts[-1])
        for quantity in range(len(table)):
            a = float(table[quantity, corner])
            to_b, to_c = table[quantity, corner + step] - a, table[quantity, corner + 2 * step] - a
            for n in range(first, stop):
                result[quantity, n] = a + weights[0, n] * to_b + weights[1, n] * to_c
    return result
