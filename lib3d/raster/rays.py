"""Where on its face a pixel lies, found from the pixel's ray.

The ray meets the whole face as the mesh has it, so the answer is right in perspective, and
clipping cannot disturb it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.vectors import Triple, Vector, blend, cross, dot, face_corners, minus, times
from lib3d.raster.triangles import Point


class View(NamedTuple):
    """Where the rays of a frame start, and which way each goes."""

    eye: Vector
    rays: Triple
    spacing: float  # between samples, in pixels


def view_of(
    camera: Camera, size: tuple[int, int], offset: Point = (0, 0), spacing: float = 1.0
) -> View:
    """The rays that pass `offset`, (right, down), from the centre of each pixel."""
    across, down, first = pixel_rays(camera, size)
    first = blend((*offset, 1), across, down, first)
    return View(tuple(camera.eye.tolist()), (across, down, first), spacing)


def pixel_rays(camera: Camera, size: tuple[int, int]) -> Triple:
    """The ray of pixel (x, y) is x of the first vector, y of the second and one of the third."""
    right, up, forward = camera.axes.T
    across, down = right / float(camera.sx), -up / float(camera.sy)
    first = forward + across * (1 - size[0]) / 2 + down * (1 - size[1]) / 2
    return tuple(across.tolist()), tuple(down.tolist()), tuple(first.tolist())


def checked_faces(faces: np.ndarray, face_count: int) -> np.ndarray:
    """A frame's `faces`, safe for compiled code to look up in a mesh with `face_count` faces."""
    if not isinstance(faces, np.ndarray) or faces.ndim != 2 or faces.dtype.kind != "i":
        raise TypeError("faces must be a frame's .faces: a whole number for each pixel")
    valid.frame_size(faces.shape[::-1])
    if not -1 <= faces.min() <= faces.max() < face_count:
        raise ValueError(f"faces must come from a frame of this mesh, which has {face_count} faces")
    return np.require(faces, np.int32, ["C", "A", "W", "E"])


def visible_spans(faces: np.ndarray, face_count: int) -> np.ndarray:
    """A row of (y, left, right, face) for each run of pixels that show one face."""
    return spans_in(checked_faces(faces, face_count))


def spans_in(faces: np.ndarray) -> np.ndarray:
    """`visible_spans`, for `faces` that are known to be sound."""
    spans = np.empty((faces.size, 4), np.uint32)
    return spans[: compiled(find_spans)(faces, spans)]


@kernel
def find_spans(faces: np.ndarray, spans: np.ndarray) -> int:
    """Fill `spans`, leaving out the background, and count them."""
    height, width = faces.shape
    count = 0
    for y in range(height):
        left, face = 0, faces[y, 0]
        for x in range(1, width + 1):
            following = faces[y, x] if x < width else -1
            if following != face:
                if face >= 0:
                    spans[count, 0], spans[count, 1], spans[count, 2] = y, left, x
                    spans[count, 3] = face
                    count += 1
                left, face = x, following
    return count


@kernel
def row_numbers(corners: Triple, eye: Vector, rays: Triple, y: int) -> tuple[Vector, Vector]:
    """How much of each corner there is in the ray of pixel (0, y), and the change for each x."""
    a, b, c = minus(corners[0], eye), minus(corners[1], eye), minus(corners[2], eye)
    for_a, for_b, for_c = cross(b, c), cross(c, a), cross(a, b)  # The nine magic numbers.
    side = 1.0 if dot(a, for_a) > 0 else -1.0
    ray, step = blend((0.0, side * y, side), *rays), times(rays[0], side)
    return (
        (dot(ray, for_a), dot(ray, for_b), dot(ray, for_c)),
        (dot(step, for_a), dot(step, for_b), dot(step, for_c)),
    )


@kernel
def corner_weights(start: Vector, step: Vector, x: int) -> Vector:
    """Each corner's share in the point that pixel `x` shows. The three add up to 1."""
    a = max(start[0] + x * step[0], 0.0)
    b = max(start[1] + x * step[1], 0.0)
    c = max(start[2] + x * step[2], 0.0)
    if not 1e-300 < a + b + c < 1e300:  # The face is edge on.
        return 1 / 3, 1 / 3, 1 / 3
    return times((a, b, c), 1 / (a + b + c))


def interpolate(mesh: Mesh, camera: Camera, faces: np.ndarray, values: ArrayLike) -> np.ndarray:
    """Spread (F, 3, N) `values`, given at the corners, over a frame's `faces`: (H, W, N).

    `mesh.uv` gives each pixel's (u, v), and `mesh.vertices[mesh.faces]` its place in the world.
    The background gets zeros.
    """
    mesh = valid.instance(mesh, Mesh, "mesh").checked(surface=False)
    valid.instance(camera, Camera, "camera")
    known = valid.numbers(values, "values")
    if known.ndim != 3 or known.shape[:2] != mesh.faces.shape:
        raise ValueError(f"values must have shape ({len(mesh.faces)}, 3, N), not {known.shape}")
    spans = visible_spans(faces, len(mesh.faces))
    view = view_of(camera, faces.shape[::-1])
    starts = spans[:, 0].astype(np.int64) * faces.shape[1] + spans[:, 1]
    result = np.zeros((faces.size, known.shape[2]))
    at_corners = known.take(spans[:, 3], axis=0)
    compiled(spread)(spans, starts, mesh.vertices, mesh.faces, view, at_corners, result)
    return result.reshape(*faces.shape, known.shape[2])


@kernel
def spread(
    spans: np.ndarray,
    starts: np.ndarray,
    vertices: np.ndarray,
    faces: np.ndarray,
    view: View,
    values: np.ndarray,
    result: np.ndarray,
) -> None:
    """Give each pixel its blend of the values at the corners of its face.

    `values` has a row for each span, whose pixels take the rows of `result` from its start on.
    """
    for span in range(len(spans)):
        y, left, right, face = spans[span, 0], spans[span, 1], spans[span, 2], spans[span, 3]
        start, step = row_numbers(face_corners(vertices, faces, face), view.eye, view.rays, y)
        pixel = starts[span]
        for x in range(left, right):
            weights = corner_weights(start, step, x)
            for n in range(values.shape[2]):
                at_corners = values[span, 0, n], values[span, 1, n], values[span, 2, n]
                result[pixel, n] = dot(weights, at_corners)
            pixel += 1
