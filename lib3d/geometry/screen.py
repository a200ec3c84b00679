"""From a mesh to flat triangles on the screen: cull, clip, project."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.camera import Camera, measured
from lib3d.geometry.clipping import clip_near
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.sorting import rising
from lib3d.geometry.vectors import Vector, cross, dot, face_corners, minus, row

Lens = tuple[float, float, float, float, float]  # sx, sy, near, and the centre of the frame


@dataclass(frozen=True, eq=False)
class ScreenTriangles:
    """Triangles ready to fill. Clipping can turn one face of a mesh into two of them."""

    corners: np.ndarray  # (T, 3, 3): x and y in pixels from the top left, then 1/depth
    faces: np.ndarray  # (T,): the mesh face that each came from
    depths: np.ndarray  # (T,): what the painters sort by; larger is farther

    def __len__(self) -> int:
        return len(self.faces)

    def checked(self) -> ScreenTriangles:
        """A copy that compiled code can trust, since anyone can make or edit triangles."""
        corners = np.array(valid.array_of(self.corners, "corners"), float, order="C")
        faces = valid.array_of(self.faces, "faces")
        if (
            faces.ndim != 1
            or (faces.size and faces.dtype.kind == "f")
            or corners.shape != (len(faces), 3, 3)
        ):
            raise ValueError(
                "screen triangles need corners of shape (T, 3, 3) and T whole face numbers, "
                f"not {corners.shape} and {faces.dtype} {faces.shape}"
            )
        if not np.einsum("ijk,ijk", corners, corners) < 1e120:  # The squares' sum, in one pass.
            raise ValueError("the corners of screen triangles must be finite, and within ±1e60")
        return replace(self, corners=corners, faces=np.array(faces, np.int64))

    def take(self, chosen: np.ndarray) -> ScreenTriangles:
        """The triangles at the `chosen` positions, in that order."""
        places = np.arange(len(self))[chosen]  # `take` copies rows much faster than indexing.
        return ScreenTriangles(
            self.corners.take(places, 0), self.faces[places], self.depths[places]
        )

    def shifted(self, across: float, down: float) -> ScreenTriangles:
        """The triangles moved on the screen, by so many pixels."""
        if not across and not down:
            return self
        return replace(self, corners=np.add(self.corners, (across, down, 0)))

    def near_to_far(self) -> ScreenTriangles:
        """The triangles sorted with the nearest first."""
        return self.take(rising(self.depths))

    def far_to_near(self) -> ScreenTriangles:
        """Exactly the reverse of `near_to_far`, ties included, so that both painters agree."""
        return self.take(rising(self.depths)[::-1])


def screen_triangles(
    mesh: Mesh,
    camera: Camera,
    size: tuple[int, int] = (320, 200),
    cull: bool = True,
    order: ArrayLike | None = None,
) -> ScreenTriangles:
    """The faces of `mesh` as `camera` sees them. The arguments are those of `render`."""
    mesh, size = checked_scene(mesh, camera, size)
    return projected(mesh, camera, size, cull, checked_order(order, mesh))


def checked_scene(
    mesh: Mesh, camera: Camera, size: tuple[int, int], surface: bool = False
) -> tuple[Mesh, tuple[int, int]]:
    """The mesh and the size, in a form that the rest of the renderer can trust."""
    if not isinstance(mesh, Mesh) or not isinstance(camera, Camera):
        raise TypeError(
            f"expected a Mesh and then a Camera, not {type(mesh).__name__} "
            f"and {type(camera).__name__}"
        )
    return mesh.checked(surface), valid.frame_size(size)


def checked_order(order: ArrayLike | None, mesh: Mesh) -> np.ndarray | None:
    """`order`, if there is one, as numbers of faces of `mesh`."""
    if order is None:
        return None
    listed = valid.numbers(order, "order")
    if listed.ndim != 1:
        raise ValueError(f"order must be a flat list of face numbers, not shape {listed.shape}")
    return valid.indices(listed, len(mesh.faces), "order", "faces")


def projected(
    mesh: Mesh, camera: Camera, size: tuple[int, int], cull: bool, order: np.ndarray | None
) -> ScreenTriangles:
    """`screen_triangles`, for a scene that has been checked."""
    width, height = size
    faces = mesh.faces if order is None else mesh.faces.take(order, 0)
    lens = (float(camera.sx), float(camera.sy), float(camera.near), width / 2, height / 2)
    room = 2 * len(faces)
    corners, sources, depths = np.empty((room, 3, 3)), np.empty(room, np.int64), np.empty(room)
    seen = measured(camera, mesh.vertices)
    culled = np.full(len(faces), bool(cull))
    if mesh.double_sided is not None:
        culled &= ~(mesh.double_sided if order is None else mesh.double_sided[order])
    count = compiled(project_faces)(seen, faces, lens, culled, corners, sources, depths)
    corners, sources, depths = corners[:count], sources[:count], depths[:count]
    if order is not None:
        sources, depths = order[sources], (len(order) - sources).astype(float)
    return ScreenTriangles(corners, sources, depths)


@kernel
def project_faces(
    seen: np.ndarray,
    faces: np.ndarray,
    lens: Lens,
    culled: np.ndarray,
    corners: np.ndarray,
    sources: np.ndarray,
    depths: np.ndarray,
) -> int:
    """Fill in each screen triangle, its row in `faces` and that face's mean depth; count them.

    `culled` says of each face whether it is dropped when it turns its back.
    """
    near = lens[2]
    triangle, polygon = np.empty((3, 3)), np.empty((4, 3))
    count = 0
    for face in range(len(faces)):
        a, b, c = face_corners(seen, faces, face)
        # The eye is at (0, 0, 0), so `a` is also the line of sight to the face.
        if culled[face] and dot(cross(minus(b, a), minus(c, a)), a) >= 0:
            continue
        depth, sides = (a[2] + b[2] + c[2]) / 3, 3
        if min(a[2], b[2], c[2]) < near:
            for corner, point in enumerate((a, b, c)):
                triangle[corner, 0], triangle[corner, 1], triangle[corner, 2] = point
            sides = clip_near(triangle, near, polygon)
            a, b, c = row(polygon, 0), row(polygon, 1), row(polygon, 2)
        for _ in range(sides - 2):  # A fan of 0 to 2.
            project_corner(a, lens, corners[count, 0])
            project_corner(b, lens, corners[count, 1])
            project_corner(c, lens, corners[count, 2])
            sources[count], depths[count] = face, depth
            count += 1
            b, c = c, row(polygon, 3)
    return count


@kernel
def project_corner(point: Vector, lens: Lens, corner: np.ndarray) -> None:
    """Put a point's place on the screen in `corner`, and then its 1/depth."""
    x, y, depth = point
    sx, sy, _, center_x, center_y = lens
    corner[0] = center_x + x * sx / depth
    corner[1] = center_y - y * sy / depth
    corner[2] = 1 / depth
