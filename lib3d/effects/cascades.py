"""Fitting shadow maps to what is seen.

Points are put in groups, by their distance from the eye and by their side of a lamp. Each group
gets a map that just holds the casters in its way. So what is close has small texels, however far
the view reaches. Such maps are called cascades.
"""

import copy
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.effects.shadow_maps import CUBE, LightView, draw_map, on_map
from lib3d.geometry.camera import SMALLEST_NEAR, Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import ScreenTriangles, projected
from lib3d.geometry.transforms import rotation, yaw_and_pitch
from lib3d.geometry.vectors import Vector, as_triple, column, dot, minus, row
from lib3d.raster.fragments import View
from lib3d.valid import LARGEST_SIDE

# Each cascade reaches √8 times as far as the one before, and this one starts at a distance of 1.
CASCADES, FIRST_BEYOND_1 = 50, 20
GROUPS = 6 * CASCADES
TEXELS_PER_PIXEL, FEWEST_TEXELS, MOST_TEXELS = 4, 500_000, 8_000_000  # in all of a light's maps
MARGIN = 3  # texels, for points that are lifted
CUBE_AXES = np.vstack([rotation(yaw, pitch).T for yaw, pitch in CUBE]).copy()


class Sides(NamedTuple):
    """The ways that a light looks: one for a sun, and six for a lamp."""

    origin: Vector
    is_lamp: bool
    axes: np.ndarray  # three rows for each side


class Plan(NamedTuple):
    """A map that has yet to be drawn."""

    groups: list[int]
    casters: np.ndarray  # whether each triangle is in it
    window: np.ndarray  # its left and top at a lens of 1, and its right and bottom, negated
    claim: float  # to the light's texels

    @property
    def extent(self) -> tuple[float, float]:
        """The window's width and height, unless it is too thin to draw."""
        width, height = (-self.window[2:] - self.window[:2]).tolist()
        least = max(width, height, 1e-9 * abs(self.window).max(), 1e-12) / LARGEST_SIDE
        return max(width, least), max(height, least)

    def joined(self, other: "Plan") -> "Plan":
        window, claim = np.minimum(self.window, other.window), self.claim + other.claim
        return Plan(self.groups + other.groups, self.casters | other.casters, window, claim)


def sides_of(place: Vector, is_lamp: bool, eye: Vector) -> Sides:
    if is_lamp:
        return Sides(place, True, CUBE_AXES)
    return Sides(eye, False, rotation(*yaw_and_pitch(-np.array(place))).T.copy())


def fitted_maps(
    mesh: Mesh, casters: np.ndarray, sides: Sides, counts: np.ndarray, bounds: np.ndarray
) -> Iterator[tuple[list[int], LightView, np.ndarray]]:
    """Each map, after the groups that it serves. `counts` and `bounds` are from `survey`."""
    waiting = []
    for side in np.unique(np.flatnonzero(counts) % 6).tolist():
        axes, nearest = sides.axes[3 * side : 3 * side + 3], -bounds[side::6, 5].min()
        flat, triangles = _from_light(mesh, casters, sides, axes, nearest)
        groups = (side + 6 * np.flatnonzero(counts[side::6])).tolist()
        waiting += [(it, axes, flat, triangles) for it in _plans(triangles, groups, counts, bounds)]
    fewest = FEWEST_TEXELS * (2 if sides.is_lamp else 1)
    texels = np.clip(TEXELS_PER_PIXEL * counts.sum(), fewest, MOST_TEXELS)
    claims = sum(plan.claim for plan, *_ in waiting)
    for plan, axes, flat, triangles in waiting:
        (width, height), share = plan.extent, texels * plan.claim / claims
        lens = min(math.sqrt(share / (width * height)), LARGEST_SIDE / max(width, height))
        size = math.ceil(width * lens) + 2 * MARGIN, math.ceil(height * lens) + 2 * MARGIN
        x, y = (MARGIN - lens * plan.window[:2]).tolist()
        # A sun's nearness has to be above 0, so it is measured from behind the farthest point.
        back = 0.0 if sides.is_lamp else MARGIN / lens - bounds[plan.groups, 2].min()
        drawn = triangles.take(plan.casters)
        corners = drawn.corners.reshape(-1, 9)
        corners *= (lens, lens, 1) * 3
        corners += (x, y, back) * 3
        first = (0.5 - x) / lens, (y - 0.5) / lens, 1.0
        view = View((0.0, 0.0, 0.0), ((1 / lens, 0.0, 0.0), (0.0, -1 / lens, 0.0), first), 1.0)
        origin = tuple((sides.origin + back * axes[2]).tolist())
        light_view = LightView(origin, as_triple(axes), sides.is_lamp, lens, x, y)
        yield plan.groups, light_view, draw_map(flat, view, drawn, size)


def _plans(
    triangles: ScreenTriangles, groups: list[int], counts: np.ndarray, bounds: np.ndarray
) -> list[Plan]:
    """The maps for one side. A group shares the one before, if that stays nearly as sharp."""
    plans: list[Plan] = []
    for group in groups:
        casters, window = compiled(in_the_way)(triangles.corners, bounds[group])
        if casters.any():
            plans.append(Plan([group], casters, np.array(window), math.sqrt(counts[group])))
        if len(plans) > 1:
            near, both = plans[-2], plans[-2].joined(plans[-1])
            if both.claim / math.prod(both.extent) > 0.7 * near.claim / math.prod(near.extent):
                plans[-2:] = [both]
    return plans


def _from_light(
    mesh: Mesh, casters: np.ndarray, sides: Sides, axes: np.ndarray, nearest: float
) -> tuple[Mesh, ScreenTriangles]:
    """The mesh as measured from the light, and both sides of its casters through a lens of 1."""
    flat = copy.copy(mesh)
    near = max(1e-4 / nearest, SMALLEST_NEAR) if sides.is_lamp else 0.5
    flat.vertices = (mesh.vertices - sides.origin) @ axes.T
    if not sides.is_lamp:  # With every depth made 1, perspective changes nothing.
        heights, flat.vertices[:, 2] = -flat.vertices[:, 2], 1
    triangles = projected(flat, Camera(1, 1, 0, near=near), (0, 0), False, casters)
    if not sides.is_lamp:
        triangles.corners[..., 2] = heights.take(mesh.faces.take(casters, 0))
    return flat, triangles


@kernel
def survey(
    points: np.ndarray, eye: Vector, sides: Sides
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's group, and each group's count and bounds as the light sees it.

    Bounds are the least x, y and nearness, and then the least of their negatives.
    """
    origin, is_lamp, table = sides
    groups, counts = np.empty(points.shape[1], np.int16), np.zeros(GROUPS, np.int64)
    bounds = np.full((GROUPS, 6), np.inf)
    cascade, start, side = FIRST_BEYOND_1, 1.0, 0
    for n in range(len(groups)):
        point = column(points, n)
        distance = dot(minus(point, eye), minus(point, eye))  # It and `start` are squared.
        while distance >= 8 * start and cascade < CASCADES - 1:
            cascade, start = cascade + 1, 8 * start
        while distance < start and cascade > 0:
            cascade, start = cascade - 1, start / 8
        if is_lamp:
            side = side_of(minus(point, origin))
        axes = row(table, 3 * side), row(table, 3 * side + 1), row(table, 3 * side + 2)
        x, y, nearness = on_map(point, LightView(origin, axes, is_lamp, 1.0, 0.0, 0.0))
        groups[n] = group = np.uint32(6 * cascade + side)
        counts[group] += 1
        for axis, value in enumerate((x, y, nearness, -x, -y, -nearness)):
            bounds[group, axis] = min(bounds[group, axis], value)
    return groups, counts, bounds


@kernel
def side_of(ray: Vector) -> int:
    """The side of CUBE that a ray from its middle goes through."""
    x, y, z = ray
    if abs(y) > max(abs(x), abs(z)):
        return 4 if y > 0 else 5
    if abs(x) > abs(z):
        return 1 if x > 0 else 3
    return 0 if z > 0 else 2


@kernel
def in_the_way(corners: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, tuple[float, ...]]:
    """Whether each triangle may hide something within `bounds`, and the window round those."""
    chosen = np.empty(len(corners), np.bool_)
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for n in range(len(corners)):
        a, b, c = row(corners[n], 0), row(corners[n], 1), row(corners[n], 2)
        x0, x1 = max(min(a[0], b[0], c[0]), bounds[0]), min(max(a[0], b[0], c[0]), -bounds[3])
        y0, y1 = max(min(a[1], b[1], c[1]), bounds[1]), min(max(a[1], b[1], c[1]), -bounds[4])
        chosen[n] = x0 <= x1 and y0 <= y1 and max(a[2], b[2], c[2]) > bounds[2]
        if chosen[n]:
            left, top, right, bottom = min(left, x0), min(top, y0), max(right, x1), max(bottom, y1)
    return chosen, (left, top, -right, -bottom)
