"""What lesson 15 says of its pictures, and how its exercises answer."""

import numpy as np
import pytest
from course_files import notebook_functions

from lib3d import Camera, Mesh
from lib3d.course import shadow_maps as lesson
from lib3d.course.shadow_maps import STAGE_LAMP
from lib3d.effects.shadow_maps import BIAS, lit_by_maps
from lib3d.effects.shadow_rays import lit_by_rays
from lib3d.effects.shadow_volumes import shadow_volume, volume_counts
from lib3d.geometry.shapes import sphere
from lib3d.teaching.judging import judge

ours = notebook_functions("15_shadow_maps_and_soft_shadows")


@pytest.fixture(scope="module")
def stage():
    view = lesson.stage()
    view.truth = lit_by_rays(view.scene, STAGE_LAMP, view.points)
    view.judged = view.facing(STAGE_LAMP)
    view.floor = np.isin(view.frame.faces, lesson.SLAB_TOP)
    return view


def mapped(stage, resolution, bias):
    return ours.is_lit(stage.points, *ours.shadow_map(stage.scene, STAGE_LAMP, resolution), bias)


def test_the_package_makes_the_same_test(stage):
    package = lit_by_maps(stage.scene, STAGE_LAMP, stage.points, resolution=128, bias=1)
    assert (mapped(stage, 128, 1) == package)[stage.judged].all()


def test_no_one_bias_clears_a_ball_but_the_package_left_to_itself_does():
    ball = sphere(30, 24).smoothed()
    view = lesson.View(ball, Camera(400, 400, 300), (90, 90))
    facing = view.facing(STAGE_LAMP)
    for bias in 2, 8:
        assert not lit_by_maps(ball, STAGE_LAMP, view.points, bias=bias)[facing].all()
    assert lit_by_maps(ball, STAGE_LAMP, view.points)[facing].all()
    assert BIAS == 2


def test_the_first_point_picked_is_in_shadow(stage):
    camera, nearness = ours.shadow_map(stage.scene, STAGE_LAMP, 260)
    _, depth, held = ours.look_up(stage.points[165, 140], camera, nearness)
    assert depth - 1 / held > 20
    assert not stage.truth[165, 140]


@pytest.mark.parametrize("resolution", [64, 128, 320])
def test_acne_covers_half_the_floor_until_the_bias_is_one(stage, resolution):
    sunny = stage.floor & stage.truth
    assert mapped(stage, resolution, 0)[sunny].mean() == pytest.approx(0.5, abs=0.06)
    bare = ours.is_lit(stage.points, *ours.shadow_map(lesson.SLAB, STAGE_LAMP, resolution), 1)
    assert bare[sunny].all()


def test_a_large_bias_detaches_the_boards_shadow(stage):
    camera, nearness = ours.shadow_map(stage.scene, STAGE_LAMP, 128)
    behind_the_board = np.array([(-84, 0, -48), (-60, 0, -40)])
    assert ours.is_lit(behind_the_board, camera, nearness, 1).tolist() == [False, False]
    assert ours.is_lit(behind_the_board, camera, nearness, 8).tolist() == [True, False]


def test_no_setting_is_without_wrong_pixels(stage):
    for resolution in range(64, 449, 64):
        # More bias never darkens a pixel, so no bias leaves the fewest wrongly lit.
        assert (mapped(stage, resolution, 0) & ~stage.truth & stage.judged).any()


def test_the_flag_lights_the_floor_where_the_shadows_cross():
    view, lamp = lesson.hovering(), lesson.warm_lamp((-80, 400, -20))
    counts = volume_counts(shadow_volume(lesson.HOVERING, lamp), view.camera, view.frame, False)
    assert (counts[np.isin(view.frame.faces, lesson.SLAB_TOP)] == 2).sum() > 100


def test_only_the_count_behind_survives_an_eye_in_shadow():
    assert [way for _, way in lesson.crossings(0)] == [True, True, False]
    eyes = np.arange(0, 4.6, 0.5)
    assert [ours.count_shadows(lesson.crossings(x)) for x in eyes] == [1] * 7 + [0] * 3
    assert {-ours.count_shadows(lesson.crossings(x, behind=True)) for x in eyes} == {1}


def test_six_samples_are_the_fewest_within_a_tenth():
    errors = {n: float(ours.penumbra(1.0, n)[-1]["largest error"]) for n in (1, 4, 5, 6, 16)}
    assert errors == pytest.approx({n: 1 / (2 * n) for n in errors}, abs=0.012)
    assert errors[5] >= 0.1 > errors[6]


def test_one_ring_shades_the_other_and_the_globe():
    lamp, shaded = lesson.high_lamp(280, 340), np.zeros(2, int)
    outer, inner, globe = (len(part.faces) for part in lesson._rings())
    for turn in range(0, 360, 30):
        _, casters = lesson.courtyard(turn)
        ring = Mesh(casters.vertices, casters.faces[-outer - inner - globe : -inner - globe])
        centers, normals = casters.centers(), casters.normals()
        facing = ((lamp.position - centers) * normals).sum(axis=1) > 0
        dark = facing & ~lit_by_rays(ring, lamp, centers)
        shaded += dark[-inner - globe : -globe].any(), dark[-globe:].any()
    assert shaded.min() >= 2


def test_volumes_are_exact_in_the_courtyard_and_maps_are_not():
    (scene, casters), lamp = lesson.courtyard(), lesson.high_lamp()
    view = lesson.courtyard_view(scene, (300, 140))
    exact, judged = lit_by_rays(casters, lamp, view.points), view.facing(lamp)
    assert (ours.by_volumes(casters, lamp, view) == exact)[judged].all()
    assert (lit_by_maps(casters, lamp, view.points, resolution=2048) != exact)[judged].any()


def unclamped(x, radius, lamp_y, shelf_y):
    return 0.5 + x * (lamp_y / shelf_y - 1) / radius / 2


def halfway(x, radius, lamp_y, shelf_y):
    return np.clip((radius + x) / (2 * radius), 0, 1)


def flag_behind(surface, walls):
    inside = False
    for nearness, _ in walls:
        inside ^= nearness < surface
    return int(inside)


def counter_in_front(surface, walls):
    return sum(2 * way_in - 1 for nearness, way_in in walls if nearness > surface)


def blurred_depths(nearness, x, y, depth):
    return float(depth * nearness[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].sum() / 9 <= 1)


def sliced(nearness, x, y, depth):
    window = nearness[y - 1 : y + 2, x - 1 : x + 2]
    return np.count_nonzero(window * depth <= 1) / window.size if window.size else float("nan")


def wrapped(nearness, x, y, depth):
    return (np.roll(nearness, (1 - y, 1 - x), (0, 1))[:3, :3] * depth <= 1).sum() / 9


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (unclamped, lesson.share_exercise, "less than 0"),
        (halfway, lesson.share_exercise, "halfway up"),
        (flag_behind, lesson.count_exercise, "ever reach 2"),
        (counter_in_front, lesson.count_exercise, "counting in front"),
        (blurred_depths, lesson.filter_exercise, "Compare first"),
        (sliced, lesson.filter_exercise, "comes up short"),
        (wrapped, lesson.filter_exercise, "wrap round"),
    ],
)
def test_a_wrong_answer_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint
