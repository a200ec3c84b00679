"""Shadow volumes: make the dark space behind an object a mesh, and count the way in and out."""

import numpy as np

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.effects.shadow_rays import FAR, HAIR, bounds, light_position
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import screen_triangles
from lib3d.raster.frame import Frame
from lib3d.raster.lighting import Light
from lib3d.raster.nearness import nearness_at, nearness_slopes
from lib3d.raster.triangles import scan_triangle


def shadow_volume(casters: Mesh, light: Light) -> Mesh:
    """The space that `casters` hide from `light`, as a closed mesh."""
    casters = valid.instance(casters, Mesh, "casters").checked(surface=False)
    lamp, count = light_position(casters, light), len(casters.vertices)
    away = casters.vertices - lamp
    lid = casters.faces[(casters.normals() * away[casters.faces[:, 0]]).sum(axis=1) < 0]
    size = bounds(casters)[1]
    away *= size / np.linalg.norm(away, axis=1).max(initial=HAIR)
    # The lid sinks by a hair, so that the faces it is made from stay in the light.
    room = (valid.LARGEST_NUMBER - abs(casters.vertices).max(initial=0)) / (2 * size)
    vertices = np.vstack([casters.vertices + reach * away for reach in (HAIR, min(FAR, room))])
    start, end = outline(lid).T
    walls = np.column_stack([end, start, start + count, end, start + count, end + count])
    return Mesh(vertices, np.vstack([lid, walls.reshape(-1, 3), lid[:, ::-1] + count]))


def outline(faces: np.ndarray) -> np.ndarray:
    """The (start, end) edges of `faces` that no neighbour cancels by running the other way."""
    start, end = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    names = np.minimum(start, end) * (faces.max(initial=0) + 1) + np.maximum(start, end)
    _, first, which = np.unique(names, return_index=True, return_inverse=True)
    net = np.bincount(which, np.where(start == start[first][which], 1, -1))
    edges = np.column_stack([start[first], end[first]])
    return np.where(net[:, None] > 0, edges, edges[:, ::-1]).repeat(abs(net).astype(int), 0)


def volume_counts(volume: Mesh, camera: Camera, frame: Frame, behind: bool = True) -> np.ndarray:
    """How many shadows hold the point that each pixel of `frame` shows. It is lit if none do.

    The count is of ways out less ways in `behind` the point, or else of ways in less ways out
    in front of it, which is right only while the camera's near plane is in the light.
    """
    if not isinstance(frame, Frame) or frame.nearness is None:
        raise TypeError('frame must have a z-buffer: draw it with render(..., method="zbuffer")')
    height, width = frame.nearness.shape
    corners = screen_triangles(volume, camera, (width, height), cull=False).corners
    counts = np.zeros((height, width), np.int32)
    compiled(count_crossings)(corners, frame.nearness, bool(behind), counts)
    return counts * (frame.nearness > 0)


@kernel
def count_crossings(
    corners: np.ndarray, nearness: np.ndarray, behind: bool, counts: np.ndarray
) -> None:
    """Scan the volume's triangles as the z-buffer would, but count them instead of drawing."""
    height, width = counts.shape
    spans = np.empty((height, 3), np.int64)
    for index in range(len(corners)):
        triangle = corners[index]
        a, b, c = triangle[0], triangle[1], triangle[2]
        is_way_in = (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])  # Clockwise.
        change = -1 if is_way_in == behind else 1
        slopes = nearness_slopes(triangle)
        for span in range(scan_triangle(triangle, width, height, spans)):
            y, left, right = spans[span, 0], spans[span, 1], spans[span, 2]
            for x in range(left, right):
                if (nearness_at(slopes, x, y) <= nearness[y, x]) == behind:
                    counts[y, x] += change
