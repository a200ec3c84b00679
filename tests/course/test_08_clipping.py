"""The numbers that lesson 08 states, and how its exercises answer."""

import numpy as np
import pytest
from course_files import notebook_functions
from notebook_cells import exercise_of
from pytest import approx

from lib3d.course import clipping as lesson
from lib3d.geometry.clipping import clip_polygon, view_boundaries
from lib3d.teaching.judging import judge

ours = notebook_functions("08_clipping")
EDGES = [(1, 0, 0), (-1, 0, 320), (0, 1, 0), (0, -1, 200)]


def test_the_worked_crossing():
    edge, near = [(0, 0, -1), (4, 0, 3)], (0, 0, 1, -1)
    assert [ours.distance(near, end) for end in edge] == [-2, 2]
    assert ours.clip(edge, near)[0] == [2, 0, 1]


def test_our_clipper_is_the_packages():
    random = np.random.default_rng(0)
    for polygon in random.uniform(-200, 500, (50, 4, 5)).tolist():
        kept = np.reshape(ours.clip_all(polygon, EDGES), (-1, 5))
        assert kept == approx(clip_polygon(polygon, EDGES))


def test_one_corner_outside_leaves_four_and_two_leave_three():
    assert [ours.one_boundary(x, 3)[1]["corners"] for x in (5, -8)] == [4, 3]


def test_the_screens_corner_turns_up_and_seven_corners_are_the_most():
    triangle = [(-100, -90), (420, 60), (90, 270)]
    assert ours.clip_all(triangle, EDGES[:3]).count(approx([0, 0])) == 1
    assert len(ours.clip_all(triangle, EDGES)) == 7
    places = [(x, y) for x in range(100, 581, 40) for y in range(-90, 271, 30)]
    assert max(len(ours.clip_all([triangle[0], at, triangle[2]], EDGES)) for at in places) == 7


def test_ghosts_fill_the_sky_and_dropping_loses_the_floor():
    camera = lesson.flying(-300)
    right = ours.render(lesson.scene, camera, lesson.SIZE).faces
    is_floor = lesson.scene.centers()[:, 1] == lesson.FLOOR_Y
    assert is_floor[lesson.draw_with(ours.keep_all, camera).faces[right < 0]].mean() > 0.2
    assert (right[-1] >= 0).all()
    assert (lesson.draw_with(ours.drop_whole, camera).faces[-1] < 0).all()


def test_five_planes_leave_exactly_the_screen():
    camera = lesson.flying(-90)
    boundaries = view_boundaries(camera, lesson.SCREEN)
    drawn = lesson.draw_with(lambda triangle: clip_polygon(triangle, boundaries), camera).faces >= 0
    assert (drawn.any(axis=0).sum(), drawn.any(axis=1).sum()) == lesson.SCREEN


def test_the_sides_change_no_pixel_but_leave_fewer_triangles():
    _, near_count, near_reach, near_wrong = ours.over_the_flight("", ours.clip_all, 1)
    _, count, reach, wrong = ours.over_the_flight("", clip_polygon, 5)
    assert near_wrong == wrong == 0
    assert count < near_count
    assert reach == 220 < near_reach


def test_blended_attributes_leave_the_paint_where_it_was():
    (copied, blended), (_, whole) = ours.attributes(260), ours.attributes(430)
    assert (blended.picture != whole.picture)[:, :260].any(axis=2).sum() < 5
    assert (copied.picture != whole.picture)[:, :260].any(axis=2).sum() > 10_000


def test_only_the_package_cuts_a_shared_edge_alike():
    near = [(0, 0, 1, -1)]
    assert ours.mismatches(ours.clip_all, near) > 0
    assert ours.mismatches(clip_polygon, near) == 0


def counts_corners_on_screen(polygon, boundaries):
    shown = [all(ours.distance(b, corner) >= 0 for b in boundaries) for corner in polygon]
    return "keep" if all(shown) else "clip" if any(shown) else "drop"


def answers_too_soon(polygon, boundaries):
    for boundary in boundaries:
        outside = sum(ours.distance(boundary, corner) < 0 for corner in polygon)
        if outside:
            return "drop" if outside == len(polygon) else "clip"
    return "keep"


def shade_not_blended(polygon, limit):
    kept = []
    for (x0, y0, shade0), (x, y, shade) in zip(polygon[-1:] + polygon, polygon, strict=False):
        if (x0 > limit) != (x > limit):
            kept.append((limit, y0 + (y - y0) * (limit - x0) / (x - x0), shade0))
        kept += [(x, y, shade)] * (x <= limit)
    return kept


def range_may_be_backwards(a, b, boundaries):
    pairs = [(ours.distance(boundary, a), ours.distance(boundary, b)) for boundary in boundaries]
    if any(max(pair) < 0 for pair in pairs):
        return []
    entries = [da / (da - db) for da, db in pairs if da < 0]
    exits = [da / (da - db) for da, db in pairs if db < 0]
    return max(entries, default=0), min(exits, default=1)


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (counts_corners_on_screen, lesson.triage_exercise, "no corner on it"),
        (answers_too_soon, lesson.triage_exercise, "a later one may drop it"),
        (shade_not_blended, lesson.right_exercise, "look at the shade"),
        (range_may_be_backwards, lesson.line_exercise, "pass a corner"),
    ],
)
def test_a_typical_mistake_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint


def test_a_ring_may_start_at_any_corner_but_not_run_backwards():
    solution = exercise_of("08.2").solution

    def forwards(polygon, limit):
        return solution(polygon[1:] + polygon[:1], limit)

    def backwards(polygon, limit):
        return forwards(polygon, limit)[::-1]

    assert judge(forwards, lesson.right_exercise).status == "passed"
    assert judge(backwards, lesson.right_exercise).status == "failed"
