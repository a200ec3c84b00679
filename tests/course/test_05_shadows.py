"""What lesson 05 says of its pictures, and how its exercises answer."""

import math

import numpy as np
import pytest

from lib3d import Mesh, render
from lib3d.course import shadows as lesson
from lib3d.course.shadows import CLOSE_UP, SIZE, SUN, chair, chair_and_ball, floor
from lib3d.effects.shadows import darken, shadow_of, shadow_points
from lib3d.teaching.judging import judge


def test_the_ball_looks_the_same_at_every_height():
    camera = lesson.BALL_CAMERA
    resting = render(floor + lesson.ball, camera, light=SUN).pixels
    for height in 0.1, 1.5, 2.6:
        ball = lesson.ball.moved(*-camera.eye).scaled(1 - height / camera.eye[1]).moved(*camera.eye)
        assert ball.vertices[:, 1].min() == pytest.approx(height)
        assert (render(floor + ball, camera, light=SUN).pixels == resting).all()


def test_the_divided_shadow_slides():
    center = lesson.ring.moved(x=3).vertices[:, 0].mean()
    assert [center / height for height in (2, 1, 0.5)] == pytest.approx([1.5, 3, 6])


def test_the_chair_is_as_tall_as_stated_and_never_level_with_the_lamp():
    heights = chair.vertices[:, 1]
    assert heights.max() == pytest.approx(4.4) == lesson.CORNERS[-1, 1]
    assert np.abs(heights[:, None] - np.arange(1, 9.1, 0.25)).min() > 0.04


def test_only_the_unclipped_shadow_falls_under_the_low_lamp():
    lamp = (-1, 2.5, 0)
    bare = Mesh(shadow_points(chair.vertices, lamp=lamp), chair.faces)
    column, row = lesson.CAMERA.to_screen((-1.2, 0, 0), SIZE).astype(int)
    assert render(bare, lesson.CAMERA, SIZE, cull=False).faces[row, column] >= 0
    assert shadow_of(chair, lamp=lamp).vertices[:, 0].min() > 0


def test_the_chair_stays_between_the_lamp_and_the_slope_at_every_tilt():
    for tilt in range(0, 91, 5):
        normal = lesson.far_half(tilt).normals()[0]
        assert (lesson.turned_chair.vertices - lesson.HINGE).dot(normal).min() > -1e-9
        assert (lesson.HIGH_LAMP - lesson.turned_chair.vertices).dot(normal).min() > 0


def times_darkened(mesh, sunward_only):
    faces = mesh.faces[mesh.normals() @ SUN > 0] if sunward_only else mesh.faces
    shadow = Mesh(shadow_points(mesh.vertices, sun=SUN), faces)
    return set(render(shadow, CLOSE_UP, SIZE, "painter", cull=False).writes.ravel().tolist())


def test_keeping_the_sunward_faces_cures_only_a_convex_object():
    assert times_darkened(lesson.ball, False) == {0, 2}
    assert times_darkened(lesson.ball, True) == {0, 1}
    assert all(times % 2 == 0 for times in times_darkened(chair_and_ball, False))
    assert max(times_darkened(chair_and_ball, True)) > 1


def test_the_rays_agree_on_the_floor_and_not_on_the_chair_or_ball():
    frame = render(floor + chair_and_ball, CLOSE_UP, SIZE, light=SUN)
    shadow = shadow_of(chair_and_ball, sun=SUN)
    ours = darken(frame, shadow, CLOSE_UP, range(len(floor.faces)))
    by_rays, tests = lesson.shadow_by_rays(floor + chair_and_ball, chair_and_ball, SUN, CLOSE_UP)
    wrong_faces = frame.faces[(ours.pixels != frame.pixels).any(axis=2) != by_rays]
    assert len(floor.faces) <= wrong_faces.min() < len((floor + chair).faces) <= wrong_faces.max()
    assert 200 < len(shadow.faces) < 1000 and tests > 2_000_000


def tip_of_the_shadow(height, distance, lamp_height):
    return math.inf if height >= lamp_height else distance / (1 - height / lamp_height)


def no_endless_shadows(height, distance, lamp_height):
    return distance * lamp_height / (lamp_height - height) - distance


def strictly_taller(height, distance, lamp_height):
    return math.inf if height > lamp_height else no_endless_shadows(height, distance, lamp_height)


def still_toggling(covers, on_floor):
    free, darkened = on_floor, []
    for cover in covers:
        darkened.append(cover & free)
        free ^= cover
    return darkened


def starting_empty(covers, on_floor):
    done, darkened = 0, []
    for cover in covers:
        darkened.append(cover & ~done)
        done |= cover
    return darkened


def on_the_wall(point, lamp, wall_z):
    ray = np.subtract(point, lamp)
    return lamp + ray * (wall_z - lamp[2]) / ray[2]


def on_the_floor(point, lamp, wall_z):
    stretch = lamp[1] / (lamp[1] - point[1])
    return lamp + np.subtract(point, lamp) * stretch


def floor_unless_past_the_wall(point, lamp, wall_z):
    landing = on_the_floor(point, lamp, wall_z)
    return landing if landing[2] < wall_z else on_the_wall(point, lamp, wall_z)


def the_same_with_arrays(point, lamp, wall_z):
    return floor_unless_past_the_wall(np.array(point), np.array(lamp), wall_z)


def floor_with_arrays(point, lamp, wall_z):
    return on_the_floor(np.array(point), np.array(lamp), wall_z)


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (tip_of_the_shadow, lesson.length_exercise, "foot of the post"),
        (no_endless_shadows, lesson.length_exercise, "never comes down"),
        (strictly_taller, lesson.length_exercise, "exactly as tall"),
        (still_toggling, lesson.bits_exercise, "covered again"),
        (starting_empty, lesson.bits_exercise, "empty mask"),
        (on_the_wall, lesson.landing_exercise, "always the wall"),
        (on_the_floor, lesson.landing_exercise, "always the floor"),
        (floor_with_arrays, lesson.landing_exercise, "always the floor"),
        (floor_unless_past_the_wall, lesson.landing_exercise, "rising ray"),
        (the_same_with_arrays, lesson.landing_exercise, "rising ray"),
    ],
)
def test_a_typical_mistake_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint


def test_another_right_answer_passes():
    def nearest_ahead(point, lamp, wall_z):
        ray = np.subtract(point, lamp)
        to_floor = -lamp[1] / ray[1] if ray[1] < 0 else math.inf
        return lamp + ray * min(to_floor, (wall_z - lamp[2]) / ray[2])

    assert judge(nearest_ahead, lesson.landing_exercise).status == "passed"
