"""Planar shadows, against check values and against rays."""

import numpy as np
import pytest

from lib3d import Camera, Mesh, render
from lib3d.compiling import interpreting
from lib3d.effects.shadows import darken, shadow_of, shadow_points
from lib3d.geometry.shapes import box, checkerboard
from lib3d.geometry.transforms import rotation

SIZE = (101, 64)
CAMERA = Camera(90, 90, 20, yaw=20, pitch=-40)
FLOOR = checkerboard(2, 2, 9)
ON_FLOOR = range(len(FLOOR.faces))
CRATE = box(2, 3, 2).moved(y=2)


def test_the_same_three_numbers_as_a_sun_and_as_a_lamp():
    assert shadow_points((2, 4, 3), sun=(1, 10, -2)) == pytest.approx([1.6, 0, 3.8])
    assert shadow_points((2, 4, 3), lamp=(1, 10, -2)) == pytest.approx([8 / 3, 0, 19 / 3])


def test_a_tilted_plane_away_from_the_origin():
    plane = {"normal": (0, 3, -3), "point": (9, 0, 2)}  # y = z - 2
    assert shadow_points((1, 4, 0), sun=(0, 2, -1), **plane) == pytest.approx([1, 0, 2])
    assert shadow_points((1, 4, 2), lamp=(0, 5, -1), **plane) == pytest.approx([2, 3, 5])


@pytest.mark.parametrize(("height", "growth"), [(0, 1), (2, 1.25), (5, 2), (9, 10)])
def test_a_lamps_shadow_grows_with_height_and_a_suns_does_not(height, growth):
    tile = checkerboard(1, 1, 1).moved(y=height)
    by_lamp, by_sun = shadow_of(tile, lamp=(3, 10, 1)), shadow_of(tile, sun=(3, 10, 1))
    assert np.ptp(by_lamp.vertices, axis=0) == pytest.approx([growth, 0, growth])
    assert np.ptp(by_sun.vertices, axis=0) == pytest.approx([1, 0, 1])


def test_a_low_lamp_mirrors_the_bare_formula_but_not_the_mesh():
    lamp = (-4, 2, 0)
    assert shadow_points((0, 4, 0), lamp=lamp) == pytest.approx([-8, 0, 0])
    xs = shadow_of(CRATE, lamp=lamp).vertices[:, 0]
    assert xs.min() == pytest.approx(0)
    assert xs.max() > 1e5


@pytest.mark.parametrize(
    ("mesh", "light"),
    [
        (CRATE, {"sun": (1, -1, 0)}),
        (CRATE, {"sun": (1, 0, 0)}),
        (CRATE, {"sun": (1, 1e-17, 0)}),
        (CRATE, {"lamp": (5, 0, 0)}),
        (CRATE, {"lamp": (5, -3, 0)}),
        (CRATE, {"lamp": (5, 0.4, 0)}),
        (CRATE.moved(y=-9), {"sun": (0, 1, 0)}),
        (Mesh([], []), {"lamp": (0, 5, 0)}),
    ],
)
def test_there_is_no_shadow_without_something_between_light_and_plane(mesh, light):
    shadow, frame = shadow_of(mesh, **light), render(FLOOR, CAMERA, SIZE)
    assert len(shadow.faces) == 0
    assert (darken(frame, shadow, CAMERA, ON_FLOOR).pixels == frame.pixels).all()


def points_shown(frame, camera):
    rows, columns = np.nonzero(frame.faces >= 0)
    x, y = (columns + 0.5 - SIZE[0] / 2) / camera.sx, (SIZE[1] / 2 - rows - 0.5) / camera.sy
    rays = np.column_stack([x, y, np.ones(len(x))]) @ camera.axes.T
    return camera.eye + rays / frame.nearness[rows, columns, None]


def blocked(starts, steps, longest, mesh):
    """Möller and Trumbore's ray and triangle test."""
    hit = np.zeros(len(starts), bool)
    for a, b, c in mesh.vertices[mesh.faces]:
        across, lifted = np.cross(steps, c - a), np.cross(starts - a, b - a)
        scale = across @ (b - a)
        u, v = ((starts - a) * across).sum(-1) / scale, (steps * lifted).sum(-1) / scale
        t = lifted @ (c - a) / scale
        hit |= (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < longest)
    return hit


@pytest.mark.parametrize("kind", ["sun", "lamp"])
def test_loose_triangles_round_any_plane_shade_the_pixels_that_rays_do(kind):
    shaded = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        angles, point = random.uniform(-180, 180, 3), random.uniform(-9, 9, 3)
        turn = rotation(*angles)
        ground = FLOOR.turned(*angles).moved(*point)
        camera = Camera(60, 60, 14, point + 2 * turn[:, 1], angles[0], angles[1] - 40)
        # Some corners are under the plane, some above the lamp, and one is level with it.
        corners = random.uniform((-5, -2, -5), (5, 6, 5), (12, 3))
        light = random.uniform((-6, 1, -6), (6, 8, 6))
        corners[0, 1] = light[1]
        mesh = Mesh(corners @ turn.T + point, np.arange(12).reshape(4, 3))
        light = turn @ light + (point if kind == "lamp" else 0)

        frame = render(ground, camera, SIZE, cull=False)
        shadow = shadow_of(mesh, normal=turn[:, 1], point=point, **{kind: light})
        ours = (darken(frame, shadow, camera, ON_FLOOR).pixels != frame.pixels).any(axis=2)
        starts = points_shown(frame, camera)
        steps, longest = (light - starts, 1) if kind == "lamp" else (light, np.inf)
        assert (ours[frame.faces >= 0] == blocked(starts, steps, longest, mesh)).all(), seed
        shaded += ours.sum()
    assert shaded > 10_000


def test_each_receiving_pixel_is_darkened_once_and_no_other_at_all():
    frame = render(FLOOR + CRATE, CAMERA, SIZE)
    before = frame.pixels.copy()
    blankets = shadow_of(box(200, 1, 200).moved(y=3) + CRATE, sun=(0, 1, 0))
    after = darken(frame, blankets, CAMERA, ON_FLOOR, brightness=0.5).pixels
    on_floor = np.isin(frame.faces, ON_FLOOR)
    assert on_floor.any() and (frame.faces == -1).any() and (frame.faces > 7).any()
    assert (after == np.where(on_floor[..., None], before // 2, before)).all()
    assert (frame.pixels == before).all()


def test_interpreted_and_compiled_clipping_agree():
    fast = shadow_of(CRATE.moved(y=-1), lamp=(4, 2, 1))
    token = interpreting.set(True)
    try:
        slow = shadow_of(CRATE.moved(y=-1), lamp=(4, 2, 1))
    finally:
        interpreting.reset(token)
    assert slow.vertices == pytest.approx(fast.vertices)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, TypeError, "exactly one light"),
        ({"sun": (0, 1, 0), "lamp": (0, 9, 0)}, TypeError, "exactly one light"),
        ({"sun": (0, 0, 0)}, ValueError, "sun is a direction"),
        ({"lamp": (0, 9)}, ValueError, "lamp must be three numbers"),
        ({"lamp": (0, np.nan, 0)}, ValueError, "lamp must be finite"),
        ({"sun": (0, 1, 0), "normal": (0, 0, 0)}, ValueError, "normal is a direction"),
        ({"sun": (0, 1, 0), "point": 0}, ValueError, "point must be three numbers"),
    ],
)
def test_a_bad_light_or_plane_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        shadow_of(CRATE, **arguments)
    with pytest.raises(error, match=message):
        shadow_points(CRATE.vertices, **arguments)


@pytest.mark.parametrize("light", [{"sun": (1, 0, 0)}, {"lamp": (5, 4, 0)}])
def test_a_level_ray_is_refused(light):
    with pytest.raises(ValueError, match="never meets"):
        shadow_points((2, 4, 3), **light)


def test_other_bad_arguments_are_named():
    frame, shadow = render(FLOOR, CAMERA, SIZE), shadow_of(CRATE, sun=(0, 1, 0))
    with pytest.raises(TypeError, match="try shadow_points"):
        shadow_of(CRATE.vertices, sun=(0, 1, 0))
    with pytest.raises(TypeError, match="frame must be a Frame, not ndarray"):
        darken(frame.pixels, shadow, CAMERA, ON_FLOOR)
    with pytest.raises(ValueError, match="brightness must lie"):
        darken(frame, shadow, CAMERA, ON_FLOOR, 2)
    for receivers in 8, [-1], [0.5], FLOOR.faces:
        with pytest.raises(ValueError, match="must list face numbers"):
            darken(frame, shadow, CAMERA, receivers)
