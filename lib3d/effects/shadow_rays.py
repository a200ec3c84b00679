"""Shadows the slow, sure way, by a ray to the light. Maps and volumes are judged against this.

In all three methods only a face that is turned to the light blocks it, so a sheet needs two sides.
"""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.vectors import dot, row
from lib3d.raster.lighting import Light

# As good as endless, and as good as nothing, in multiples of the casters' size.
FAR, HAIR = 1e5, 1e-6


def bounds(casters: Mesh) -> tuple[np.ndarray, float]:
    """The middle of the box round `casters`, and its diagonal."""
    casters = valid.instance(casters, Mesh, "casters").checked(surface=False)
    axes = np.array(casters.vertices.T if len(casters.vertices) else np.zeros((3, 1)), order="C")
    low, high = axes.min(axis=1), axes.max(axis=1)
    return (low + high) / 2, float(np.linalg.norm(high - low)) or 1.0


def light_position(casters: Mesh, light: Light) -> np.ndarray:
    """Where `light` is. A sun becomes a lamp so far from `casters` that its rays are parallel."""
    if not isinstance(light, Light):
        raise TypeError(f"light must be Lamp(position) or Sun(direction), not {light!r:.60}")
    (center, size), source = bounds(casters), light.source()
    place = np.array(source.place)
    return place if source.is_lamp else center + FAR * size * place


def lit_by_rays(casters: Mesh, light: Light, points: ArrayLike) -> np.ndarray:
    """Whether `light` gets past `casters` to each of `points`."""
    casters = valid.instance(casters, Mesh, "casters").checked(surface=False)
    lamp, rays = light_position(casters, light), valid.points(points, "points")
    a, b, c = casters.vertices[casters.faces.T]
    normals = casters.normals()
    heights = ((lamp - a) * normals).sum(axis=1)
    # A face's shadow is fenced in by four planes: its own, and one from the lamp through each edge.
    sides = [np.cross(start - lamp, start - end) for start, end in ((a, b), (b, c), (c, a))]
    fences = np.stack([*sides, -normals], axis=1)[heights > 0].reshape(-1, 3)
    behind = heights[heights > 0] + HAIR * bounds(casters)[1]
    lit = np.ones(rays.size // 3, bool)
    compiled(cast_rays)((rays - lamp).reshape(-1, 3), fences, behind, lit)
    return lit.reshape(rays.shape[:-1])


@kernel
def cast_rays(rays: np.ndarray, fences: np.ndarray, behind: np.ndarray, lit: np.ndarray) -> None:
    """Try each ray from the lamp against every face, until one stops it."""
    for index in range(len(rays)):
        ray = row(rays, index)
        for face in range(len(behind)):
            if (
                dot(ray, row(fences, 4 * face)) >= 0
                and dot(ray, row(fences, 4 * face + 1)) >= 0
                and dot(ray, row(fences, 4 * face + 2)) >= 0
                and dot(ray, row(fences, 4 * face + 3)) > behind[face]
            ):
                lit[index] = False
                break
