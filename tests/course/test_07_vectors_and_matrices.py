"""The numbers that lesson 07 states, and how its exercises answer."""

import math

import numpy as np
import pytest
from course_files import notebook_functions
from pytest import approx

from lib3d import Camera, Mesh, render
from lib3d.course import matrices as lesson
from lib3d.geometry.transforms import (
    projection_matrix,
    screen_matrix,
    transform,
    translation,
    turning,
    view_matrix,
)
from lib3d.teaching.judging import judge

ours = notebook_functions("07_vectors_and_matrices")


def test_the_notebooks_arithmetic_is_numpys():
    random = np.random.default_rng(0)
    (u, v), (first, second) = random.normal(size=(2, 3)), random.normal(size=(2, 4, 4))
    assert ours.length(u) == approx(np.linalg.norm(u))
    assert ours.cross(u, v) == approx(np.cross(u, v))
    assert ours.product(second, first) == approx(second @ first)
    assert ours.through(first, u) == approx(transform(first, u))


def test_the_dot_product_is_zero_at_three_of_the_sliders_places():
    places = [(x, y) for x in range(-10, 11) for y in range(-4, 5)]
    zeros = [place for place in places if ours.dot_product(*place)[1]["a · b"] == 0]
    assert zeros == [(-3, 4), (0, 0), (3, -4)]


@pytest.mark.parametrize("yaw", range(-180, 180, 40))
def test_the_sign_of_the_distance_is_the_culling_test(yaw):
    triangle = Mesh([(-2, -1, -1), (-1, 1, 0), (2, -1, -1)], [(0, 1, 2)])
    drawn = render(triangle, Camera(900, 900, 14, (0, -0.5, 0), yaw, -15)).stats.triangles
    distance = float(ours.normal_of(yaw, False)[1]["the eye's distance from the plane"])
    assert (distance > 0) == bool(drawn)


def test_the_axes_start_as_a_turn_of_about_37_degrees():
    start = np.array([[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]])
    assert turning(37)[:3, :3] == approx(start, abs=0.002)


def test_the_printed_matrix_turns_and_then_moves():
    cos, sin = math.cos(0.5), math.sin(0.5)
    printed = [[cos, 0, sin, 5], [0, 1, 0, 6], [-sin, 0, cos, 7], [0, 0, 0, 1]]
    assert translation(5, 6, 7) @ turning(math.degrees(0.5)) == approx(np.array(printed))


def test_the_nose_is_the_front_of_the_ship():
    assert lesson.ship.vertices[lesson.ship.vertices[:, 2].argmax()] == approx(lesson.NOSE)


def test_one_matrix_draws_what_render_draws():
    to_screen = screen_matrix() @ projection_matrix() @ view_matrix((5, 6, 7), 30, -20)
    expected = render(lesson.ship, Camera(position=(5, 6, 7), yaw=30, pitch=-20), light=lesson.SUN)
    drawn = lesson.draw(to_screen, lesson.ship, (320, 200))
    assert (drawn.pixels != expected.pixels).any(axis=2).sum() < 5


def test_stars_in_front_fly_outwards_and_ghosts_inwards():
    assert len(lesson.stars) == 1500
    lens = projection_matrix(160, 160, 0)
    stars = lesson.stars[abs(lesson.stars[:, 2]) > 40]
    before, after = transform(lens, stars), transform(lens @ translation(z=-40), stars)
    assert np.array_equal(abs(after[:, 0]) > abs(before[:, 0]), before[:, 2] > 0)


def moves_in_reading_order(pivot, yaw):
    return translation(*-pivot) @ turning(yaw) @ translation(*pivot)


def never_moves_back(pivot, yaw):
    return turning(yaw) @ np.linalg.inv(translation(*pivot))


def only_the_move_reordered(position, yaw, pitch):
    return turning(yaw=-yaw) @ turning(pitch=-pitch) @ translation(*-position)


def only_the_turns_reordered(position, yaw, pitch):
    return translation(*-position) @ turning(pitch=-pitch) @ turning(yaw=-yaw)


def right_not_normalized(eye, target):
    forward = (target - eye) / ours.length(target - eye)
    right = ours.cross((0, 1, 0), forward)
    return right, ours.cross(forward, right), forward


def right_handed(eye, target):
    forward = (target - eye) / ours.length(target - eye)
    right = ours.cross(forward, (0, 1, 0))
    right /= ours.length(right)
    return right, ours.cross(forward, right), forward


def mirrored(eye, target):
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(forward, (0, 1, 0)) / np.hypot(forward[0], forward[2])
    return right, np.cross(right, forward), forward


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (moves_in_reading_order, lesson.pivot_exercise, "right-hand matrix acts first"),
        (never_moves_back, lesson.pivot_exercise, "Move it back"),
        (only_the_move_reordered, lesson.view_exercise, "two steps to undo"),
        (only_the_turns_reordered, lesson.view_exercise, "undone first"),
        (right_not_normalized, lesson.look_exercise, "is short"),
        (right_handed, lesson.look_exercise, "first cross product"),
        (mirrored, lesson.look_exercise, "both cross products"),
    ],
)
def test_a_typical_mistake_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint


def test_looking_by_angles_gives_the_same_axes_but_skips_the_exercise():
    def by_angles(eye, target):
        x, y, z = target - eye
        yaw, pitch = np.degrees([math.atan2(x, z), math.atan2(y, math.hypot(x, z))])
        return Camera(yaw=yaw, pitch=pitch).axes.T

    assert "right, but using Camera" in judge(by_angles, lesson.look_exercise).message


def test_opengls_diagonal_is_our_focal_length_over_half_the_height():
    top_of_view = (0, math.tan(math.radians(70 / 2)), 1)
    sy = 200 / 2 / math.tan(math.radians(70 / 2))
    assert transform(screen_matrix() @ projection_matrix(sy, sy, 0), top_of_view)[1] == approx(0)


def test_a_point_without_its_star_is_explained():
    with pytest.raises(ValueError, match=r"translation\(\*point\)"):
        translation(np.array([1, 2, 3]))
