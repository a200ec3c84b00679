"""Planar shadows: squash a mesh onto a plane along the light, and darken what it covers.

The light is either a `sun`, which is the direction towards it, or a `lamp`, which is a position.
The plane passes through `point` and faces along `normal`. By default it is the floor, y = 0.
"""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import palette, valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.camera import Camera
from lib3d.geometry.clipping import clip_near
from lib3d.geometry.directions import units
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import screen_triangles
from lib3d.raster.frame import Frame
from lib3d.visibility import reverse_painter

# An endless shadow has to stop somewhere: this is how many times the light may enlarge it.
LONGEST_STRETCH = 1e5


def shadow_points(
    points: ArrayLike,
    *,
    sun: ArrayLike | None = None,
    lamp: ArrayLike | None = None,
    normal: ArrayLike = (0, 1, 0),
    point: ArrayLike = (0, 0, 0),
) -> np.ndarray:
    """Where the line from the light through each of `points` meets the plane.

    This is the bare formula: a point above the lamp lands on the wrong side of it.
    """
    points, up = valid.points(points, "points"), valid.direction(normal, "normal")
    light = _one_light(sun, lamp)
    to_light = light if lamp is None else light - points
    height, climb = (points - valid.vector(point, "point")) @ up, to_light @ up
    if (climb == 0).any():
        raise ValueError("a ray runs level with the plane and never meets it: raise the light")
    return points - (height / climb)[..., None] * to_light


def shadow_of(
    mesh: Mesh,
    *,
    sun: ArrayLike | None = None,
    lamp: ArrayLike | None = None,
    normal: ArrayLike = (0, 1, 0),
    point: ArrayLike = (0, 0, 0),
) -> Mesh:
    """The shadow of `mesh`, as triangles that lie in the plane.

    Whatever is under the plane or above the lamp casts none, and nor does a light under the plane.
    """
    if not isinstance(mesh, Mesh):
        raise TypeError(f"shadow_of takes a Mesh, not {type(mesh).__name__}: try shadow_points")
    mesh = mesh.checked(surface=False)
    light, origin = _one_light(sun, lamp), valid.vector(point, "point")
    axes = _plane_axes(valid.direction(normal, "normal"))
    # On the plane's own axes the third number is height, which is the one that clip_near cuts.
    corners = _cut(((mesh.vertices - origin) @ axes)[mesh.faces], 0)
    light = (light if lamp is None else light - origin) @ axes
    if light[2] <= (1 / LONGEST_STRETCH if lamp is None else 0):
        return Mesh([], [])
    if lamp is None:
        flat = shadow_points(corners, sun=light, normal=(0, 0, 1))
    else:
        ceiling = light[2] * (1 - 1 / LONGEST_STRETCH)
        flat = shadow_points(-_cut(-corners, -ceiling), lamp=light, normal=(0, 0, 1))
    vertices = flat.reshape(-1, 3) @ axes.T + origin
    return Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3), palette.NIGHT)


def darken(
    frame: Frame, shadow: Mesh, camera: Camera, receivers: ArrayLike, brightness: float = 0.6
) -> Frame:
    """A copy of `frame`, as `camera` drew it, with each pixel under `shadow` darkened once.

    `receivers` lists the faces that lie in the shadow's plane, as `frame.faces` numbers them.
    Pixels that show any other face stay as they are. The rest keep `brightness` of their colour.
    """
    valid.instance(frame, Frame, "frame")
    brightness = valid.between(brightness, 0, 1, "brightness")
    faces = valid.numbers(receivers, "receivers")
    if faces.ndim != 1 or (faces < 0).any() or (faces % 1).any():
        raise ValueError("receivers must list face numbers, such as range(len(floor.faces))")
    height, width = frame.faces.shape
    triangles = screen_triangles(shadow, camera, (width, height), cull=False)
    # The reverse painter's bitmask lets each pixel through once, in whatever order they come.
    shaded = reverse_painter.fill(triangles, (width, height)).faces >= 0
    shaded[shaded] = np.isin(frame.faces[shaded], faces.astype(np.int64))
    pixels = frame.pixels.copy()
    pixels[shaded] = pixels[shaded] * brightness
    return Frame.of(frame, pixels)


def _one_light(sun: ArrayLike | None, lamp: ArrayLike | None) -> np.ndarray:
    if (sun is None) == (lamp is None):
        raise TypeError("give exactly one light: sun=(a direction) or lamp=(a position)")
    return valid.direction(sun, "sun") if lamp is None else valid.vector(lamp, "lamp")


def _plane_axes(up: np.ndarray) -> np.ndarray:
    """Two directions along the plane and then `up`, as columns."""
    along = units(np.cross(up, np.eye(3)[np.abs(up).argmin()]))
    return np.column_stack([along, np.cross(up, along), up])


def _cut(corners: np.ndarray, level: float) -> np.ndarray:
    kept = np.empty((2 * len(corners), 3, 3))
    return kept[: compiled(keep_above)(np.ascontiguousarray(corners), float(level), kept)]


@kernel
def keep_above(corners: np.ndarray, level: float, kept: np.ndarray) -> int:
    """Put the parts of triangles whose third number is at least `level` in `kept`; count them."""
    polygon = np.empty((4, 3))
    count = 0
    for triangle in range(len(corners)):
        for second in range(1, clip_near(corners[triangle], level, polygon) - 1):
            for axis in range(3):
                kept[count, 0, axis] = polygon[0, axis]
                kept[count, 1, axis] = polygon[second, axis]
                kept[count, 2, axis] = polygon[second + 1, axis]
            count += 1
    return count
