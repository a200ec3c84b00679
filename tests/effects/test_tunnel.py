"""The tunnel, against the camera's own projection and a cylinder made of triangles."""

import math

import numpy as np
import pytest

from lib3d import Camera, render
from lib3d.compiling import interpreting
from lib3d.effects.tunnel import Tunnel, fill_blocks, wall_distance
from lib3d.geometry.shapes import cylinder
from lib3d.palette import NIGHT

TEXTURE = np.random.default_rng(0).integers(0, 256, (8, 8, 3))
TUNNEL = Tunnel(TEXTURE)
AHEAD = Camera(128, 128, 0)


def any_camera(seed):
    random = np.random.default_rng(seed)
    position, angles = random.uniform(-55, 55, 3), random.uniform(-180, 180, 3)
    return Camera(*random.uniform(20, 60, 2), random.uniform(0, 20), position, *angles)


def turn_gap(a, b):
    return abs((a - b + 0.5) % 1 - 0.5)


def test_the_root_ahead_is_taken():
    assert wall_distance((3, 0, 0), (0.6, 0, 0.8), 6) == pytest.approx(5)
    assert wall_distance((3, 0, 0), (-0.6, 0, -0.8), 6) == pytest.approx(15)
    camera = Camera(sz=0, position=(3, 0, 0), yaw=math.degrees(math.atan2(0.6, 0.8)))
    assert Tunnel(TEXTURE, radius=6).trace(camera, (1, 1))[0, 0] == pytest.approx([0, 4, 5])


@pytest.mark.parametrize("seed", range(10))
def test_each_hit_is_on_the_wall_and_projects_back_to_its_pixel(seed):
    camera, size = any_camera(seed), (37, 23)
    turn, z, distance = np.moveaxis(Tunnel(TEXTURE, far=1e9).trace(camera, size), 2, 0)
    points = np.dstack([100 * np.cos(turn * math.tau), 100 * np.sin(turn * math.tau), z])
    assert np.allclose(camera.to_screen(points, size), np.indices(size).T + 0.5)
    assert (camera.from_eye(points)[..., 2] > 0).all()
    assert np.allclose(np.linalg.norm(points - camera.eye, axis=2), distance)


def test_the_z_buffer_sees_the_same_wall_in_a_cylinder_of_triangles():
    camera, size = Camera(40, 40, 0, (30, -20, 5), 75, 10, 30), (32, 20)
    frame = render(cylinder(100, 9000, 256).turned(pitch=90), camera, size, cull=False)
    vx, vy = np.moveaxis(np.indices(size).T + 0.5 - np.divide(size, 2), 2, 0)
    distance = np.sqrt(1 + (vx**2 + vy**2) / 40**2) / frame.nearness
    assert np.allclose(TUNNEL.trace(camera, size)[..., 2], distance, rtol=1e-3)


@pytest.mark.parametrize("camera", [AHEAD, Camera(sz=0, position=(50, 9, 0)), Camera(yaw=180)])
@pytest.mark.parametrize("block", [1, 8])
def test_a_ray_along_the_axis_shows_the_fog(camera, block):
    assert wall_distance((3, 0, 0), (0, 0, 1), 6) == math.inf
    assert np.isfinite(TUNNEL.trace(camera, (17, 17), block)).all()
    assert tuple(TUNNEL.draw(camera, (17, 17), block)[8, 8]) == NIGHT


@pytest.mark.parametrize(("block", "shape"), [(1, (200, 320)), (8, (26, 41)), (500, (2, 2))])
def test_rays_are_cast_only_at_the_corners(block, shape):
    assert TUNNEL.cast(AHEAD, block=block).shape == (*shape, 3)


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (8, 8), (9, 17), (37, 23)])
@pytest.mark.parametrize("block", [2, 3, 8, 64])
def test_blocks_are_a_bilinear_blend_of_exact_corners_at_any_size(size, block):
    camera = any_camera(block)
    corners, hits = TUNNEL.cast(camera, size, block), TUNNEL.trace(camera, size, block)
    assert np.allclose(hits[::block, ::block], TUNNEL.trace(camera, size)[::block, ::block])
    for axis, length in enumerate(size[::-1]):
        places, known = np.arange(length) / block, np.arange(corners.shape[axis])
        weights = [np.interp(places, known, one) for one in np.eye(len(known))]
        corners = np.moveaxis(np.tensordot(weights, corners, (0, axis)), 0, axis)
    assert np.allclose(hits[..., 1:], corners[..., 1:])


@pytest.mark.parametrize(("unwrap", "column"), [(True, 0), (False, 128)])
def test_midway_between_250_and_6(unwrap, column):
    corners, hits = np.array([[(250 / 256, 0, 0), (6 / 256, 0, 0)]] * 2), np.empty((8, 8, 3))
    fill_blocks(corners, 8, unwrap, hits)
    assert hits[3, 4, 0] * 256 % 256 == column


@pytest.mark.parametrize("roll", [0, 40, 90, 180])
def test_unwrapping_mends_the_seam(roll):
    camera = Camera(128, 128, 0, yaw=-90, roll=roll)
    exact = TUNNEL.trace(camera, (64, 40))[..., 0]
    mended, torn = (TUNNEL.trace(camera, (64, 40), 8, unwrap)[..., 0] for unwrap in (True, False))
    assert turn_gap(mended, exact).max() < 0.001
    assert turn_gap(torn, exact).max() > 0.4


def test_one_table_serves_for_flying_forward_and_rolling():
    moved = TUNNEL.draw(Camera(30, 30, 0, (0, 0, 70), roll=25), (40, 30))
    looked_up = TUNNEL.paint(TUNNEL.trace(Camera(30, 30, 0), (40, 30)), forward=70, roll=25)
    assert abs(moved.astype(int) - looked_up).max() <= 1


def test_fog_is_in_proportion_to_distance():
    tunnel = Tunnel([[(200, 100, 0)]], far=400, fog=(0, 0, 40))
    pixels = tunnel.paint([[(0, 0, distance) for distance in (0, 100, 400, 9000)]])
    assert pixels.tolist() == [[[200, 100, 0], [150, 75, 10], [0, 0, 40], [0, 0, 40]]]


def test_the_texture_is_not_mirrored_on_the_floor():
    quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]])
    tunnel = Tunnel(quarters, length=100, around=6, far=1e9)
    floor = tunnel.draw(Camera(4, 4, 0, (0, 0, 50), pitch=-90), (2, 2), block=1)
    assert floor.argmax(axis=2)[0].tolist() == [0, 1]
    assert floor[1, 0].argmax() == 2


def test_the_interpreter_agrees_with_the_compiler():
    fast, token = TUNNEL.draw(any_camera(1), (21, 13), 4), interpreting.set(True)
    try:
        assert np.array_equal(TUNNEL.draw(any_camera(1), (21, 13), 4), fast)
    finally:
        interpreting.reset(token)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: TUNNEL.draw(Camera(position=(100, 0, 0))), ValueError, "not inside"),
        (lambda: TUNNEL.draw(Camera(yaw=90)), ValueError, "256 from the axis.*sz=0"),
        (lambda: TUNNEL.draw((0, 0, 0)), TypeError, "must be a Camera"),
        (lambda: TUNNEL.draw(AHEAD, block=0), ValueError, "block must lie from 1"),
        (lambda: TUNNEL.draw(AHEAD, block=2.5), TypeError, "block must be a whole number"),
        (lambda: TUNNEL.draw(AHEAD, (0, 5)), ValueError, "width and height"),
        (lambda: TUNNEL.paint(np.zeros((4, 4, 2))), ValueError, "hits must have shape"),
        (lambda: TUNNEL.paint([[(np.nan, 0, 0)]]), ValueError, "hits must be finite"),
        (lambda: TUNNEL.paint([[(0, 0, 0)]], np.inf), ValueError, "forward must be finite"),
        (lambda: Tunnel(TEXTURE, radius=0), ValueError, "radius must lie"),
        (lambda: Tunnel(TEXTURE, far=-1), ValueError, "far must lie"),
        (lambda: Tunnel(TEXTURE, around=1.5), TypeError, "around must be a whole number"),
        (lambda: Tunnel(TEXTURE, fog=(0, 0, 300)), ValueError, "fog must lie"),
        (lambda: Tunnel(np.zeros((0, 4, 3))), ValueError, "texture must have shape"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
