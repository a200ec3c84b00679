"""Shadow maps: a point is lit unless the light's own z-buffer holds something nearer."""

import math
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.effects.grazing import Grazing, lift_bare_points
from lib3d.effects.shadow_rays import bounds, light_position
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import ScreenTriangles, screen_triangles
from lib3d.geometry.transforms import rotation, yaw_and_pitch
from lib3d.geometry.vectors import Triple, Vector, as_triple, column, dot, minus
from lib3d.raster.fragments import View
from lib3d.raster.lighting import Light
from lib3d.raster.rays import view_of
from lib3d.visibility import depth_buffer
from lib3d.visibility.see_through import find_layers

CUBE = ((0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (0, -90))  # the yaw and pitch of each side
WIDEST = 2  # One map reaches at most this far to the side for each unit of depth.
BIAS = 2  # in texel widths
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class LightView(NamedTuple):
    """How a map is laid out. A sun's has no perspective, and its nearness is a plain height."""

    origin: Vector
    axes: Triple  # right, up, and away from the light
    is_lamp: bool
    lens: float  # texels to one unit; for a lamp, at a depth of 1
    x: float  # where the third axis meets the map
    y: float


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
    center, size = bounds(casters)
    facing, tested = center - lamp, places.reshape(-1, 3).T.copy()
    if not light.source().is_lamp:
        radius *= math.hypot(*facing)
        if abs(lamp).max() + radius > valid.LARGEST_NUMBER:  # It is too far off for a Camera.
            smaller = casters.replaced(vertices=(casters.vertices - center) / size)
            options: dict[str, Any] = {"resolution": resolution, "bias": bias, "samples": samples}
            radius /= math.hypot(*facing)
            return lit_by_maps(smaller, light, (places - center) / size, radius=radius, **options)
    lamps = lamp + radius * disc(samples, facing)[: None if radius else 1]
    cameras = [camera for place in lamps for camera in light_cameras(casters, place, resolution)]
    if bias is None:
        grazing = Grazing(tuple(lamp.tolist()), True, radius, behind)
        lift_bare_points(tested, casters, grazing, min(float(it.sx) for it in cameras))
    blocked, every = np.zeros(tested.shape[1], np.int32), np.ones(tested.shape[1], bool)
    sides, half = (int(resolution), int(resolution)), resolution / 2
    for camera in cameras:
        view, axes = view_of(camera, sides), as_triple(camera.axes.T)
        nearness = draw_map(casters, view, screen_triangles(casters, camera, sides), sides)
        light_view = LightView(view.eye, axes, True, float(camera.sx), float(half), float(half))
        compiled(add_blocked)(tested, every, light_view, nearness, behind, blocked)
    # A point on the seam between two sides of a cube can be counted by both.
    return np.maximum(1 - blocked / len(lamps), 0).reshape(places.shape[:-1])


def draw_map(
    casters: Mesh, view: View, triangles: ScreenTriangles, size: tuple[int, int]
) -> np.ndarray:
    """The z-buffer of a view from the light. What is less than half solid is not in it."""
    visible, _ = find_layers(casters, view, triangles, size, depth_buffer.fill, "bilinear", 0.5)
    return cast(np.ndarray, visible.nearness)


def disc(samples: int, facing: ArrayLike) -> np.ndarray:
    """Points spread like a sunflower's seeds over a disc of radius 1, square on to `facing`."""
    index = np.arange(valid.whole(samples, 1, valid.LARGEST_SIDE, "samples"))
    seeds = np.sqrt((index + 0.5) / samples) * np.exp(1j * GOLDEN_ANGLE * index)
    seeds -= seeds.mean()  # Or the whole shadow would shift.
    right, up, _ = rotation(*yaw_and_pitch(valid.vector(facing, "facing"))).T
    return np.outer(seeds.real, right) + np.outer(seeds.imag, up)


def light_cameras(casters: Mesh, place: ArrayLike, resolution: int) -> list[Camera]:
    """One camera at `place` that just holds all of `casters`, or else six that look every way."""
    half = valid.whole(resolution, 1, valid.LARGEST_SIDE, "resolution") / 2
    place = valid.vector(place, "place")
    center, size = bounds(casters)
    yaw, pitch = yaw_and_pitch(center - place)
    right, up, depth = rotation(yaw, pitch).T @ (casters.vertices - place).T
    aside, near = np.maximum(abs(right), abs(up)), max(size * 1e-6, 1e-9)
    if (aside < WIDEST * depth).all() and aside.any():
        lens = half / (aside / depth).max()
        return [Camera(lens, lens, 0, place, yaw, pitch, near=near)]
    return [Camera(half, half, 0, place, yaw, pitch, near=near) for yaw, pitch in CUBE]


@kernel
def on_map(point: Vector, view: LightView) -> Vector:
    """A point's x and y in a map, and its nearness to the light."""
    ray, (right, up, forward) = minus(point, view.origin), view.axes
    depth = dot(ray, forward)
    nearness = 1 / max(depth, 1e-100) if view.is_lamp else -depth
    scale = view.lens * nearness if view.is_lamp else view.lens
    return view.x + dot(ray, right) * scale, view.y - dot(ray, up) * scale, nearness


@kernel
def add_blocked(
    points: np.ndarray,
    chosen: np.ndarray,
    view: LightView,
    nearness: np.ndarray,
    bias: float,
    blocked: np.ndarray,
) -> None:
    """Add 1 to `blocked` for each `chosen` column of `points` that is behind what the map holds."""
    (height, width), slack = nearness.shape, bias / view.lens
    # A lamp's texel is depth / lens wide, so its bias is a share of the depth.
    scale, shift = (1 - slack, 0.0) if view.is_lamp else (1.0, slack)
    texels, own = np.empty(len(blocked), np.uint32), np.empty(len(blocked))
    # With no jumps and no look-ups in it, this loop is compiled to do several points at once.
    for n in range(len(blocked)):
        x, y, near = on_map(column(points, n), view)
        is_on = chosen[n] & (x >= 0) & (x < width) & (y >= 0) & (y < height)
        texels[n] = np.int32(y) * width + np.int32(x) if is_on else 0
        own[n] = near + shift if is_on else np.inf
    held = nearness.ravel()
    for n in range(len(blocked)):
        blocked[n] += held[texels[n]] * scale > own[n]
