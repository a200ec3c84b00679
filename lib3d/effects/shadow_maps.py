"""Shadow maps: a point is lit unless the light's own z-buffer holds something nearer."""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.effects.grazing import lifted
from lib3d.effects.shadow_rays import bounds, light_position
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import screen_triangles
from lib3d.geometry.transforms import rotation
from lib3d.geometry.vectors import Vector, dot, minus
from lib3d.raster.lighting import Light
from lib3d.raster.rays import Triple, view_of
from lib3d.visibility import zbuffer
from lib3d.visibility.see_through import find_layers

CUBE = ((0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, -90))  # the yaw and pitch of each side
WIDEST = 2  # One map reaches at most this far to the side for each unit of depth.
BIAS = 2  # in texel widths
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def lit_by_maps(
    casters: Mesh,
    light: Light,
    points: ArrayLike,
    *,
    resolution: int = 512,
    bias: float | None = None,
    radius: float = 0,
    samples: int = 16,
) -> np.ndarray:
    """The share of `light`, 0 to 1, that gets past `casters` to each of `points`: `shade`'s `lit`.

    A map is `resolution` texels square. Each point gets the allowance that keeps its own surface
    from shadowing it. Give a `bias`, and every point may instead lie that many texel widths behind.

    With a `radius`, the light is a disc that faces the casters, with a map for each of `samples`
    places on it. A sun's radius is measured at a distance of 1.
    """
    casters = valid.instance(casters, Mesh, "casters").checked()
    lamp, places = light_position(casters, light), valid.points(points, "points")
    behind = valid.between(BIAS if bias is None else bias, 0, valid.LARGEST_SIDE, "bias")
    radius = valid.between(radius, 0, valid.LARGEST_NUMBER, "radius")
    facing = bounds(casters)[0] - lamp
    radius *= 1 if light.source().is_lamp else math.hypot(*facing)
    lamps = lamp + radius * disc(samples, facing)[: None if radius else 1]
    cameras = [camera for place in lamps for camera in light_cameras(casters, place, resolution)]
    tested = places.reshape(-1, 3)
    if bias is None:
        tested = lifted(tested, casters, lamp, radius, min(it.sx for it in cameras), behind)
    columns, blocked = np.ascontiguousarray(tested.T), np.zeros(len(tested), np.int32)
    for camera in cameras:
        add_blocked(columns, camera, shadow_map(casters, camera, resolution), behind, blocked)
    # A point on the seam between two sides of a cube can be counted by both.
    return np.maximum(1 - blocked / len(lamps), 0).reshape(places.shape[:-1])


def shadow_map(casters: Mesh, camera: Camera, resolution: int) -> np.ndarray:
    """The z-buffer of a camera at the light. What is less than half solid is not in it."""
    size = resolution, resolution
    triangles, draw = screen_triangles(casters, camera, size), partial(zbuffer.fill, size=size)
    layers = find_layers(casters, view_of(camera, size), triangles, draw, "bilinear", threshold=0.5)
    return layers.visible.nearness


def add_blocked(
    columns: np.ndarray, camera: Camera, nearness: np.ndarray, bias: float, blocked: np.ndarray
) -> None:
    """Count in `blocked` the points, given as three rows, that one camera's map hides."""
    right, up, forward = map(tuple, camera.axes.T)
    view = tuple(camera.eye), (right, up, forward), float(camera.sx)
    compiled(count_blocked)(columns, view, nearness, float(bias), blocked)


def disc(samples: int, facing: ArrayLike) -> np.ndarray:
    """Points spread like a sunflower's seeds over a disc of radius 1, square on to `facing`."""
    index = np.arange(valid.whole(samples, 1, valid.LARGEST_SIDE, "samples"))
    seeds = np.sqrt((index + 0.5) / samples) * np.exp(1j * GOLDEN_ANGLE * index)
    seeds -= seeds.mean()  # Or the whole shadow would shift.
    right, up, _ = rotation(*_yaw_and_pitch(valid.vector(facing, "facing"))).T
    return np.outer(seeds.real, right) + np.outer(seeds.imag, up)


def light_cameras(casters: Mesh, place: ArrayLike, resolution: int) -> list[Camera]:
    """One camera at `place` that just holds all of `casters`, or else six that look every way."""
    half = valid.whole(resolution, 1, valid.LARGEST_SIDE, "resolution") / 2
    place = valid.vector(place, "place")
    center, size = bounds(casters)
    yaw, pitch = _yaw_and_pitch(center - place)
    right, up, depth = rotation(yaw, pitch).T @ (casters.vertices - place).T
    aside, near = np.maximum(abs(right), abs(up)), max(size * 1e-6, 1e-9)
    if (aside < WIDEST * depth).all() and aside.any():
        lens = half / (aside / depth).max()
        return [Camera(lens, lens, 0, place, yaw, pitch, near=near)]
    return [Camera(half, half, 0, place, yaw, pitch, near=near) for yaw, pitch in CUBE]


@kernel
def count_blocked(
    points: np.ndarray,
    view: tuple[Vector, Triple, float],
    nearness: np.ndarray,
    bias: float,
    blocked: np.ndarray,
) -> None:
    """Add 1 to `blocked` for each column of `points` that lies behind what the map holds."""
    lamp, (right, up, forward), lens = view
    side, kept = len(nearness), 1 - bias / lens  # A texel is depth / lens wide.
    texels, depths = np.empty(len(blocked), np.uint32), np.empty(len(blocked))
    # With no jumps and no look-ups in it, this loop is compiled to do several points at once.
    for index in range(len(blocked)):
        ray = minus((points[0, index], points[1, index], points[2, index]), lamp)
        depth = dot(ray, forward)
        scale = np.divide(lens, depth)
        x, y = side / 2 + dot(ray, right) * scale, side / 2 - dot(ray, up) * scale
        on_map = (depth > 0) & (x >= 0) & (x < side) & (y >= 0) & (y < side)
        texels[index] = np.int32(y) * side + np.int32(x) if on_map else 0
        depths[index] = depth * kept if on_map else 0
    held = nearness.ravel()
    for index in range(len(blocked)):
        blocked[index] += depths[index] * held[texels[index]] > 1


def _yaw_and_pitch(direction: np.ndarray) -> tuple[float, float]:
    x, y, z = direction
    return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
