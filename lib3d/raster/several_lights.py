"""Any number of lights. What each one brings is added up, and the ambient light is counted once."""

from collections.abc import Callable

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.vectors import Vector, row, unit
from lib3d.raster.fragments import Fragments
from lib3d.raster.lighting import Source, light_at
from lib3d.raster.look import Look

# For a light's number, the share of it that reaches each fragment, or None for all of it.
Reaching = Callable[[int], np.ndarray | None]


def lit_colors(
    fragments: Fragments,
    look: Look,
    reaching: Reaching,
    colors: np.ndarray,
    normals: np.ndarray | None = None,
) -> np.ndarray:
    """`colors` in the light. With `normals` of their own, each fragment is lit for itself."""
    if normals is None and look.shading == "pixel":
        normals = fragments.blend(fragments.corner_normals)
    ambient = max(light.ambient for light in look.sources)
    total, eye = colors * ambient, fragments.view.eye
    places = _lit_places(fragments, look.shading) if normals is None else (fragments.point, normals)
    for number, light in enumerate(look.sources):
        answers = _light_on(*places, eye, light)
        if normals is None:
            answers = fragments.blend(answers.reshape(-1, 3, 2))
        if (shares := reaching(number)) is not None:
            answers *= shares[:, None]
        compiled(add_light)(colors, answers, light.color, 1 - ambient, total)
    return total


def _lit_places(fragments: Fragments, shading: str) -> tuple[np.ndarray, np.ndarray]:
    """For each corner of each span's face, the point and the normal that decide its light."""
    corners = fragments.corners
    if shading == "gouraud":
        return corners.reshape(-1, 3), fragments.corner_normals.reshape(-1, 3)
    a, b, c = corners.swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    normals[np.einsum("ij,ij->i", normals, fragments.view.eye - a) < 0] *= -1
    return ((a + b + c) / 3).repeat(3, axis=0), normals.repeat(3, axis=0)


def _light_on(points: np.ndarray, normals: np.ndarray, eye: Vector, light: Source) -> np.ndarray:
    answers = np.empty((len(points), 2))
    compiled(light_points)(points, normals, eye, light, answers)
    return answers


@kernel
def light_points(
    points: np.ndarray, normals: np.ndarray, eye: Vector, light: Source, answers: np.ndarray
) -> None:
    """Fill in how much of one light each point scatters, and how much it mirrors."""
    for n in range(len(points)):
        answers[n, 0], answers[n, 1] = light_at(row(points, n), unit(row(normals, n)), eye, light)


@kernel
def add_light(
    colors: np.ndarray, answers: np.ndarray, tint: Vector, direct: float, total: np.ndarray
) -> None:
    """Add what one light brings. `direct` is the part of full brightness that ambient leaves."""
    for n in range(len(colors)):
        for channel in range(3):
            scattered, mirrored = colors[n, channel] * direct * answers[n, 0], 255 * answers[n, 1]
            total[n, channel] += (scattered + mirrored) * tint[channel]
