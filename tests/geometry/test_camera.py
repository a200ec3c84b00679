"""The perspective formula, the axes' conventions, culling and clipping."""

import math

import numpy as np
import pytest
from engine_oracles import camera_axes, seeded, soup
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from lib3d import Camera, project, render
from lib3d.geometry.clipping import clip_near
from lib3d.geometry.screen import screen_triangles
from lib3d.geometry.transforms import rotation

angles = st.floats(-720, 720)


@pytest.mark.parametrize(
    ("point", "expected"),
    [
        ((100, 50, 256), (50, 25)),
        ((100, 50, 0), (100, 50)),
        ((100, 50, -128), (200, 100)),
        ((100, 50, -512), (-100, -50)),  # Behind the eye, so mirrored.
    ],
)
def test_the_bare_formula(point, expected):
    assert tuple(project(point)) == expected


def test_sx_sy_and_sz_each_have_their_own_place():
    assert project((6, 10, 1), sx=2, sy=3, sz=3).tolist() == [3, 7.5]


@pytest.mark.parametrize("leading", [(), (0,), (5,), (2, 4)])
def test_project_keeps_the_leading_shape(leading):
    assert project(np.ones((*leading, 3))).shape == (*leading, 2)


def test_small_integer_types_do_not_wrap():
    point = np.array([200, 0, 256], np.int16)
    assert project(point, np.int16(256), np.int16(256), np.int16(256)).tolist() == [100, 0]


def test_the_screen_has_its_origin_at_the_top_left():
    assert Camera().to_screen((100, 50, 256)).tolist() == [210, 75]
    assert Camera().to_screen((0, 0, 0), (5, 3)).tolist() == [2.5, 1.5]


def test_the_eye_is_sz_behind_the_position():
    assert Camera().eye.tolist() == [0, 0, -256]
    camera = Camera(sz=100, position=(1, 2, 3), yaw=90)
    assert camera.eye == approx([-99, 2, 3])
    assert camera.from_eye(camera.eye) == approx([0, 0, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("turn", "up", "forward"),
    [
        ({"yaw": 90}, (0, 1, 0), (1, 0, 0)),
        ({"pitch": 90}, (0, 0, -1), (0, 1, 0)),
        ({"roll": 90}, (1, 0, 0), (0, 0, 1)),
        ({"yaw": 90, "pitch": 90}, (-1, 0, 0), (0, 1, 0)),
        ({"yaw": 90, "roll": 90}, (0, 0, -1), (1, 0, 0)),
    ],
)
def test_yaw_turns_right_then_pitch_looks_up_then_roll_leans_clockwise(turn, up, forward):
    assert Camera(**turn).axes[:, 1:].transpose() == approx(np.array([up, forward]), abs=1e-12)


@seeded(30)
@given(angles, angles, angles)
def test_rotation_matches_turning_one_joint_at_a_time(yaw, pitch, roll):
    expected = camera_axes(Camera(yaw=yaw, pitch=pitch, roll=roll))
    assert rotation(yaw, pitch, roll).transpose() == approx(expected, abs=1e-12)


def test_orbiting_causes_parallax_and_turning_the_head_does_not():
    points = [(0, 0, 256), (0, 0, 768)]
    orbit = Camera(yaw=-30).to_screen(points)[:, 0] - 160
    head = Camera(sz=0, position=(0, 0, -256), yaw=-30).to_screen(points)[:, 0] - 160
    assert orbit == approx([68.595, 106.724], abs=5e-4)
    assert head == approx([147.802, 147.802], abs=5e-4)


@pytest.mark.parametrize("sz", [0, 256, 1024])
@pytest.mark.parametrize(("sx", "field_of_view"), [(160, 90), (256, 64.011)])
def test_the_field_of_view_depends_on_sx_alone(sx, field_of_view, sz):
    half = math.radians(field_of_view / 2)
    on_the_edge = (500 * math.sin(half), 0, 500 * math.cos(half) - sz)
    assert Camera(sx=sx, sz=sz).to_screen(on_the_edge)[0] == approx(320, abs=0.005)


@pytest.mark.parametrize(("normal", "visible"), [((-1, 0, 1), False), ((-1, 0, 0.2), True)])
def test_culling_measures_from_the_eye(normal, visible):
    corner, up = np.array([100, 0, 0]), np.array([0, 10, 0])
    mesh = soup([corner, corner + up, corner + np.cross(normal, up)])
    assert mesh.normals()[0] == approx(normal / np.linalg.norm(normal))
    assert len(screen_triangles(mesh, Camera())) == visible
    assert len(screen_triangles(mesh, Camera(), cull=False)) == 1


def test_a_front_face_is_clockwise_on_screen():
    up_then_right = [(0, 0, 0), (0, 50, 0), (50, 0, 0)]
    assert render(soup(up_then_right)).faces[90, 170] == 0
    assert render(soup(up_then_right[::-1])).faces.max() == -1


@pytest.mark.parametrize(
    ("depths", "kept"),
    [
        ((3, 3, 3), [(0, 0, 3), (8, 0, 3), (0, 8, 3)]),
        ((1, 1, 1), [(0, 0, 1), (8, 0, 1), (0, 8, 1)]),
        ((0, 4, 2), [(2, 0, 1), (8, 0, 4), (0, 8, 2), (0, 4, 1)]),
        ((2, -2, 0), [(0, 0, 2), (2, 0, 1), (0, 4, 1)]),
        ((0.5, 0, -9), []),
    ],
)
def test_clipping_keeps_what_is_at_or_beyond_near(depths, kept):
    corners, polygon = np.column_stack([(0.0, 8, 0), (0, 0, 8), depths]), np.empty((4, 3))
    assert list(map(tuple, polygon[: clip_near(corners, 1.0, polygon)])) == kept


def test_two_faces_cut_a_shared_edge_at_the_very_same_point():
    one, other = np.empty((2, 4, 3))
    for a, b in np.random.default_rng(1).uniform(2, 99, (20, 2, 3)):
        clip_near(np.array([a, -b, (0, 0, -1)]), 1.0, one)
        clip_near(np.array([-b, a, (0, 0, -1)]), 1.0, other)
        assert one[1].tolist() == other[0].tolist()


def test_points_are_seen_from_the_eye_however_many_blocks_they_fill():
    camera = Camera(position=(1, 2, 3), yaw=30, pitch=-20, roll=5)
    points = np.random.default_rng(0).uniform(-99, 99, (3, 7000, 3))
    expected = (points - camera.eye) @ camera.axes
    assert np.allclose(camera.from_eye(points), expected)
