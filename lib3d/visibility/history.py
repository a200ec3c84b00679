"""The story of one pixel: each triangle that reached it, and what became of it."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import checked_order, checked_scene
from lib3d.visibility import METHODS, zbuffer

# For each method, why it writes a pixel, and why it does not.
REASONS = {
    "painter": ("the painter always writes", ""),
    "reverse_painter": ("its mask bit was 0", "its mask bit is 1"),
    "zbuffer": ("the nearest so far", "not the nearest so far"),
    "sbuffer": ("its span was left at the end", "trimmed away before any write"),
    "bsp": ("next in the tree's order", ""),
}
WRITES_LAST = {"sbuffer"}  # It waits for every triangle before it writes a pixel.


@dataclass(frozen=True)
class Visit:
    """One triangle's arrival at a pixel."""

    face: int
    depth: float  # from the eye, at this very pixel
    written: bool
    reason: str


def pixel_history(
    mesh: Mesh,
    camera: Camera,
    pixel: tuple[int, int],
    size: tuple[int, int] = (320, 200),
    method: str = "zbuffer",
    cull: bool = True,
    *,
    order: ArrayLike | None = None,
) -> list[Visit]:
    """The visits to `pixel`, an (x, y), in the order that `render` makes them.

    The real method is replayed with one more triangle each time, so it needs no logging code.
    """
    chosen = METHODS[valid.choice(method, METHODS, "method")]
    mesh, size = checked_scene(mesh, camera, size)
    order = checked_order(order, mesh)
    triangles = chosen.arrange(chosen.project(mesh, camera, size, cull, order))
    if np.array(pixel, object).shape != (2,) or not all(
        isinstance(at, Integral) and 0 <= at < side for at, side in zip(pixel, size, strict=True)
    ):
        raise ValueError(f"pixel must be a whole (x, y) inside a frame of {size}, not {pixel!r}")
    x, y = int(pixel[0]), int(pixel[1])
    outlines, center = triangles.corners[..., :2], (x + 0.5, y + 0.5)
    close = ((outlines.min(axis=1) <= center) & (center <= outlines.max(axis=1))).all(axis=1)
    up_to_pixel = (x + 1, y + 1)
    visits: list[Visit] = []
    arrived = []
    winner = chosen.fill(triangles, size).faces[y, x] if method in WRITES_LAST else None
    for index in np.flatnonzero(close):
        alone = zbuffer.fill(triangles.take(np.array([index])), up_to_pixel)
        if alone.faces[y, x] < 0:
            continue
        arrived.append(index)
        if method in WRITES_LAST:
            writes = int(winner in triangles.faces[arrived])
        else:
            writes = chosen.fill(triangles.take(np.array(arrived)), up_to_pixel).writes[y, x]
        written = bool(writes > sum(visit.written for visit in visits))
        reason = REASONS[method][0 if written else 1]
        depth = float(1 / alone.nearness[y, x])
        visits.append(Visit(int(triangles.faces[index]), depth, written, reason))
    return visits
