"""Slow, independent answers to hold the engine to, and scenes to ask them about."""

from fractions import Fraction

import numpy as np
from hypothesis import settings

from lib3d import Camera, Mesh

HALF = Fraction(1, 2)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


def exact_pixels(corners, size):
    """The (x, y) that a triangle covers, by edge functions in exact arithmetic."""
    a, b, c = [(Fraction(x), Fraction(y)) for x, y in corners]
    area = _side(a, b, c)
    if area == 0:
        return set()
    edges = [(a, b), (b, c), (c, a)] if area > 0 else [(a, c), (c, b), (b, a)]
    return {
        (x, y)
        for x, y in np.ndindex(size)
        if all(_holds(start, end, (x + HALF, y + HALF)) for start, end in edges)
    }


def _side(start, end, point):
    (x0, y0), (x1, y1), (x, y) = start, end, point
    return (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)


def _holds(start, end, point):
    # Going clockwise with y down, a left edge climbs and a top edge runs to the right.
    top_or_left = end[1] < start[1] or (end[1] == start[1] and end[0] > start[0])
    side = _side(start, end, point)
    return side > 0 or (side == 0 and top_or_left)


def camera_axes(camera):
    """Right, up and forward as rows, from turning a head one joint at a time."""
    right, up, forward = np.eye(3)
    forward, right = _swing(forward, right, camera.yaw)
    forward, up = _swing(forward, up, camera.pitch)
    up, right = _swing(up, right, camera.roll)
    return np.array([right, up, forward])


def _swing(axis, towards, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return cos * axis + sin * towards, cos * towards - sin * axis


def ray_depths(mesh, camera, size, cull):
    """(H, W, F) depths at which each pixel's ray meets each face, or inf; and the close calls."""
    width, height = size
    axes = camera_axes(camera)
    eye = np.array(camera.position) - camera.sz * axes[2]
    y, x = np.indices((height, width)) + 0.5
    rays = np.dstack([(x - width / 2) / camera.sx, (height / 2 - y) / camera.sy, x * 0 + 1]) @ axes
    depths = np.full((height, width, len(mesh.faces)), np.inf)
    close_call = np.zeros((height, width), bool)
    for face, (a, b, c) in enumerate(mesh.vertices[mesh.faces] - eye):
        if cull and np.cross(b - a, c - a) @ a >= 0:
            continue
        shares = rays @ np.linalg.inv([a, b, c])  # Each ray as a blend of the three corners.
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = 1 / shares.sum(axis=-1)
            inside = (shares * depth[..., None]).min(axis=-1)
        margin = np.minimum(inside, depth - camera.near)
        depths[..., face] = np.where(margin > 0, depth, np.inf)
        close_call |= np.abs(margin) < 1e-7
    return depths, close_call


def flat_scene(triangles, size):
    """A mesh and a camera that put `triangles`, in screen coordinates, exactly on the screen."""
    width, height = size
    vertices = [(x - width / 2, height / 2 - y, 0) for corners in triangles for x, y in corners]
    return soup(vertices), Camera()


def soup(vertices):
    """Separate triangles, each in a colour of its own."""
    faces = np.arange(np.size(vertices) // 3).reshape(-1, 3)
    return Mesh(np.reshape(vertices, (-1, 3)), faces, (faces * 37 + 11) % 256)


def tangle(seed, size, count=12):
    """Triangles that cross each other and the near plane, and a camera in among them."""
    random = np.random.default_rng(seed)
    sx, sy = random.uniform(0.4, 1.5, 2) * max(size)
    yaw, pitch, roll = random.uniform(-180, 180, 3)
    position, near = random.uniform(-20, 20, 3), random.uniform(0.5, 40)
    camera = Camera(sx, sy, random.uniform(0, 200), position, yaw, pitch, roll, near)
    return soup(random.uniform(-150, 150, (count, 3, 3))), camera


def pixels_where(picture):
    return {(int(x), int(y)) for y, x in np.argwhere(picture)}
