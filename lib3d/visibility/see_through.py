"""Faces that let something through: cut-outs, and the veils that have to be blended.

A method decides the solid faces. The others are then tested against those pixel by pixel, and
each pixel's veils are sorted for themselves, so even faces that cross come out right.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import ScreenTriangles
from lib3d.raster.fragments import Fragments, spans_of
from lib3d.raster.frame import Visible
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.rays import View, spans_in
from lib3d.raster.triangles import scan_triangle

BATCH = 200_000  # fragments at a time, so that dense leaves take little memory
MOST_VEILS = 20_000_000
HAIR = 1e-9  # Rounding decides nothing smaller. A sticker that lies on a wall is in front of it.


@dataclass(frozen=True)
class Layers:
    """What each pixel shows, from the back to the front."""

    solid: np.ndarray  # (H, W): the face that hides all behind it, or -1
    veils: np.ndarray | None  # the spans in front of those, with each pixel's farthest first
    visible: Visible  # with the nearest face that leaves any colour


def find_layers(
    mesh: Mesh,
    view: View,
    triangles: ScreenTriangles,
    draw: Callable[[ScreenTriangles], Visible],
    sampling: str = "nearest",
    threshold: float | None = None,
) -> Layers:
    """`draw` takes the solid triangles. With a `threshold`, any alpha is made all or nothing."""
    if not (chosen := _see_through(mesh)[triangles.faces]).any():
        visible = draw(triangles)
        return Layers(visible.faces, None, visible)
    visible = draw(triangles.take(~chosen))
    seen, writes, nearness = visible.faces, visible.writes, _nearness(mesh, view, visible)
    pieces, count, offered = [], 0, 0
    for x, y, faces, here, tried in _in_front(triangles.take(chosen).near_to_far(), nearness):
        alphas = Fragments(mesh, view, spans_of(x, y, faces), sampling).alpha
        hides = alphas >= (threshold or 1) - HAIR
        compiled(keep_nearest)(
            x[hides], y[hides], faces[hides], here[hides], nearness, seen, writes
        )
        kept = ~hides & (alphas > HAIR) & (threshold is None)
        pieces.append((x[kept], y[kept], faces[kept], here[kept]))
        count, offered = count + kept.sum(), offered + tried
        if count > MOST_VEILS:
            raise ValueError(
                f"see-through faces cover more than {MOST_VEILS:,} pixels, counting each layer: "
                "draw a smaller frame, or give their texture a cutoff"
            )
    x, y, faces, here = map(np.concatenate, zip(*pieces, strict=True))
    # Of two at one depth, the later face lies on top. Rounding keeps that steady across a face.
    order = np.lexsort((faces, here.astype(np.float32), y * seen.shape[1] + x))
    order = _by_layer(order[here[order] >= nearness[y, x][order] * (1 - HAIR)], x, y)
    x, y, faces, here, front = x[order], y[order], faces[order], here[order], seen.copy()
    compiled(keep_nearest)(x, y, faces, here, nearness, front, writes)
    stats, written = visible.stats, int(writes.sum())
    skipped = stats.pixels_skipped + offered - (written - stats.pixel_writes)
    stats = replace(stats, triangles=len(triangles), pixel_writes=written, pixels_skipped=skipped)
    visible = replace(visible, faces=front, stats=stats)
    return Layers(seen, spans_of(x, y, faces), visible)


def _see_through(mesh: Mesh) -> np.ndarray:
    """Which faces may let something through."""
    has_holes = [not texture.is_solid for texture in mesh.textures]
    is_clear = np.zeros(len(mesh.faces), bool) if mesh.opacity is None else mesh.opacity < 1
    if mesh.face_textures is not None:
        is_clear |= np.array([*has_holes, False])[mesh.face_textures]
    return is_clear


def _nearness(mesh: Mesh, view: View, visible: Visible) -> np.ndarray:
    """The z-buffer, or for another method, what a z-buffer would hold for its faces."""
    if visible.nearness is not None:
        return visible.nearness
    solid = Fragments(mesh, view, spans_in(visible.faces), "nearest")
    nearness = np.zeros(visible.faces.shape)
    nearness[visible.faces >= 0] = 1 / np.maximum(solid.depth, 1e-300)
    return nearness


def _in_front(triangles: ScreenTriangles, nearness: np.ndarray) -> Iterator[tuple]:
    """Batches of the x, y, face and 1/depth of what is not hidden, with how many were tried."""
    room = BATCH + nearness.size  # A batch ends only between triangles.
    places, here = np.empty((3, room), np.int32), np.empty(room)
    arrays, done = (triangles.corners, triangles.faces), 0
    while done < len(triangles):
        done, count, tried = compiled(list_fragments)(*arrays, done, nearness, places, here)
        yield *places[:, :count], here[:count], int(tried)


def _by_layer(order: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From pixel by pixel to layer by layer, in which neighbours make long spans again."""
    is_first = np.append(True, (np.diff(x[order]) != 0) | (np.diff(y[order]) != 0))[: len(order)]
    index = np.arange(len(order))
    return order[np.argsort(index - np.maximum.accumulate(index * is_first), kind="stable")]


@kernel
def list_fragments(
    corners: np.ndarray,
    faces: np.ndarray,
    index: int,
    nearness: np.ndarray,
    places: np.ndarray,
    found: np.ndarray,
) -> tuple[int, int, int]:
    """The z-buffer's loop from triangle `index` on, but it lists what passes and writes nothing.

    It stops once it has a batch. It returns the next triangle, the number listed and that tried.
    """
    height, width = nearness.shape
    spans = np.empty((height, 3), np.uint32)
    count = tried = 0
    while index < len(corners) and count < BATCH:
        triangle = corners[index]
        slopes = nearness_slopes(triangle)
        for span in range(scan_triangle(triangle, width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            tried += int(right - left)
            for x in range(left, right):
                here = nearness_at(slopes, x, y)
                if here >= nearness[y, x] * (1 - HAIR):
                    places[0, count], places[1, count], places[2, count] = x, y, faces[index]
                    found[count] = here
                    count += 1
        index += 1
    return index, count, tried


@kernel
def keep_nearest(
    xs: np.ndarray,
    ys: np.ndarray,
    faces: np.ndarray,
    found: np.ndarray,
    nearness: np.ndarray,
    seen: np.ndarray,
    writes: np.ndarray,
) -> None:
    """Put listed fragments in the z-buffer. Of two at one depth, the later stays."""
    for n in range(len(found)):
        x, y = xs[n], ys[n]
        if found[n] >= nearness[y, x] * (1 - HAIR):
            nearness[y, x], seen[y, x] = found[n], faces[n]
            writes[y, x] += 1
