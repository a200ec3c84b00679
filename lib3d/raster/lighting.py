"""Lights, and how bright they make a surface."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.vectors import (
    Triple,
    Vector,
    blend,
    cross,
    dot,
    face_corners,
    minus,
    plus,
    row,
    times,
    unit,
)

AMBIENT = 0.35
SHADINGS = ("flat", "gouraud", "pixel")
FLAT, GOURAUD, PIXEL = range(3)
GLOSS = 64  # The higher this power, the smaller a highlight.


class Source(NamedTuple):
    """A sun or a lamp, in the plain numbers that compiled code takes."""

    place: Vector  # a lamp's position, or the direction towards a sun
    is_lamp: bool
    fading: float  # 1 / reach²
    color: Vector  # 1 is full strength
    ambient: float
    shine: float


@dataclass(frozen=True, kw_only=True)
class Light:
    """What a sun and a lamp have in common.

    `ambient`, from 0 to 1, is the brightness of a surface that the light misses. `color` and
    `strength` scale the rest. `shine`, from 0 to 1, is the brightness of highlights.
    """

    ambient: float = AMBIENT
    color: ArrayLike = (255, 255, 255)
    strength: float = 1
    shine: float = 0

    def __post_init__(self) -> None:
        self.source()

    def source(self) -> Source:
        """The light's numbers, checked."""
        raise TypeError("a light is either a Sun or a Lamp")

    def _source(self, place: np.ndarray, is_lamp: bool, fading: float) -> Source:
        color = valid.vector(valid.colors(self.color, "color"), "color") / 255
        color *= valid.between(self.strength, 0, 1000, "strength")
        ambient = valid.between(self.ambient, 0, 1, "ambient")
        shine = valid.between(self.shine, 0, 1, "shine")
        return Source(tuple(place.tolist()), is_lamp, fading, tuple(color.tolist()), ambient, shine)


@dataclass(frozen=True)
class Sun(Light):
    """A light so far off that it lies in the same `direction` from everywhere."""

    direction: ArrayLike

    def source(self) -> Source:
        return self._source(valid.direction(self.direction, "light"), False, 0.0)


@dataclass(frozen=True)
class Lamp(Light):
    """A light at `position`. It fades to a half at the distance `reach`, if that is given."""

    position: ArrayLike
    reach: float = valid.LARGEST_NUMBER

    def source(self) -> Source:
        reach = valid.between(self.reach, 1e-9, valid.LARGEST_NUMBER, "reach")
        return self._source(valid.vector(self.position, "position"), True, reach**-2)


@kernel
def light_at(point: Vector, normal: Vector, eye: Vector, light: Source) -> tuple[float, float]:
    """How much light a surface scatters (Lambert's law), and how much it mirrors (Blinn's)."""
    towards, arriving = light.place, 1.0
    if light.is_lamp:
        gap = minus(light.place, point)
        towards, arriving = unit(gap), 1 / (1 + light.fading * dot(gap, gap))
    facing = dot(normal, towards)
    if facing <= 0:
        return 0.0, 0.0
    highlight = 0.0
    if light.shine > 0:
        halfway = unit(plus(towards, unit(minus(eye, point))))
        highlight = light.shine * max(dot(normal, halfway), 0.0) ** GLOSS
    return arriving * facing, arriving * highlight


@kernel
def lit_channel(own: float, diffuse: float, highlight: float, light: Source, channel: int) -> float:
    """The red, green or blue of a surface, from its `own` and the two answers of `light_at`."""
    brightness = light.ambient + (1 - light.ambient) * diffuse * light.color[channel]
    return np.rint(min(own * brightness + 255 * highlight * light.color[channel], 255.0))


@kernel
def face_normal(corners: Triple) -> Vector:
    return unit(cross(minus(corners[1], corners[0]), minus(corners[2], corners[0])))


@kernel
def shows_back(corners: Triple, normal: Vector, eye: Vector) -> bool:
    """Whether `eye` is behind a face. Its back is then lit as a surface of its own."""
    return dot(normal, minus(eye, corners[0])) < 0


@kernel
def light_at_center(
    corners: Triple, normal: Vector, eye: Vector, light: Source
) -> tuple[float, float]:
    """Flat shading: the light in the middle of a face stands for all of it."""
    return light_at(blend((1 / 3, 1 / 3, 1 / 3), *corners), normal, eye, light)


@kernel
def normals_at(corners: Triple, given: np.ndarray, face: int, shading: int, eye: Vector) -> Triple:
    """The normal at each corner, on the eye's side: the mesh's own three, or else the face's."""
    flat = face_normal(corners)
    is_back = shows_back(corners, flat, eye)
    if shading != FLAT and len(given):
        a, b, c = row(given, 3 * face), row(given, 3 * face + 1), row(given, 3 * face + 2)
        if min(dot(a, a), dot(b, b), dot(c, c)) > 0:
            # A face that a file has wound the wrong way has its normals on its back already.
            side = -1.0 if is_back and dot(plus(plus(a, b), c), flat) > 0 else 1.0
            return times(unit(a), side), times(unit(b), side), times(unit(c), side)
    if is_back:
        flat = times(flat, -1.0)
    return flat, flat, flat


@kernel
def corner_light(
    corners: Triple, normals: Triple, eye: Vector, light: Source, shading: int
) -> tuple[Vector, Vector]:
    """The light scattered at each corner, and the light mirrored, for pixels to blend."""
    if shading == GOURAUD:
        a = light_at(corners[0], normals[0], eye, light)
        b = light_at(corners[1], normals[1], eye, light)
        c = light_at(corners[2], normals[2], eye, light)
    elif shading == FLAT:
        a = b = c = light_at_center(corners, normals[0], eye, light)
    else:
        a = b = c = 0.0, 0.0  # Each pixel finds its own.
    return (a[0], b[0], c[0]), (a[1], b[1], c[1])


def source_of(light: Light | ArrayLike) -> Source:
    """The numbers of a Sun, of a Lamp, or of the sun that lies in a direction."""
    return (light if isinstance(light, Light) else Sun(light)).source()


def flat_colors(
    mesh: Mesh, light: Light | ArrayLike | None, eye: ArrayLike | None = None
) -> np.ndarray:
    """One RGB for each face under `light`, as `render` takes it.

    It is the side that `eye` sees. With no eye it is the front, with highlights as from the origin.
    """
    mesh = valid.instance(mesh, Mesh, "mesh").checked(surface=False)
    if light is None:
        return mesh.colors.copy()
    place = None if eye is None else tuple(valid.vector(eye, "eye").tolist())
    return lit_faces(mesh, source_of(light), place)


def lit_faces(mesh: Mesh, light: Source, eye: Vector | None) -> np.ndarray:
    """`flat_colors`, for arguments that are known to be sound."""
    colors, view = mesh.colors.copy(), (eye or (0.0, 0.0, 0.0), eye is not None)
    compiled(light_faces)(mesh.vertices, mesh.faces, view, light, colors)
    return colors


@kernel
def light_faces(
    vertices: np.ndarray,
    faces: np.ndarray,
    view: tuple[Vector, bool],
    light: Source,
    colors: np.ndarray,
) -> None:
    """Change each face's colour to what it looks like in the light."""
    eye, has_two_sides = view
    for face in range(len(faces)):
        corners = face_corners(vertices, faces, face)
        normal = face_normal(corners)
        if has_two_sides and shows_back(corners, normal, eye):
            normal = times(normal, -1.0)
        diffuse, highlight = light_at_center(corners, normal, eye, light)
        for channel in range(3):
            own = float(colors[face, channel])
            colors[face, channel] = lit_channel(own, diffuse, highlight, light, channel)
