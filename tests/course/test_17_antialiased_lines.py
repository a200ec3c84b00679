"""The numbers that lesson 17 states, and how its exercises answer."""

import math

import numpy as np
import pytest
from course_files import notebook_functions

from lib3d.course import antialiased_lines as lesson
from lib3d.raster.lines import draw_lines
from lib3d.teaching.judging import judge

cells = notebook_functions("17_antialiased_lines")


def test_the_planet_stays_in_its_frame():
    ends = np.array([lesson.planet_lines(turn) for turn in range(0, 180, 7)])
    assert (ends > 1).all() and (ends < np.subtract(lesson.SIZE, 1)).all()


def test_the_planet_repeats_after_half_a_turn():
    assert np.array_equal(lesson.planet(0, "wu"), lesson.planet(180, "wu"))


def test_our_bresenham_is_the_packages():
    for y in range(1, 10):
        ink = np.zeros((10, 16))
        cells.bresenham(ink, 1, 1, 14, y)
        assert np.array_equal(ink, draw_lines([[(1, 1), (14, y)]], (16, 10), "bresenham"))


def test_forty_planks_pass_for_four_which_move_backwards():
    def starts(shift):
        wood = lesson.fence_inks(1.1, shift)[0]
        return np.flatnonzero(wood > np.roll(wood, 1))

    assert len(starts(0.25)) == 4
    assert set(starts(0.375) - starts(0.25)) <= {-1, -2}
    assert abs(lesson.fence_inks(1.1, 0)[1] - 0.5).max() < 0.051


def test_our_samples_are_the_packages_and_a_level_line_has_five_shades():
    line = [(1.5, 1.5), (14.5, 5.25)]
    ours = [[len(cells.samples_inside(line, (x, y), 4)) for x in range(16)] for y in range(10)]
    assert np.array_equal(ours, 16 * draw_lines([line], (16, 10), "supersample", 4))
    levels = [[(0, y), (9, y)] for y in np.arange(1, 4, 0.03)]
    assert len({len(cells.samples_inside(level, (4, 2), 4)) for level in levels}) == 5


def test_the_worked_example_and_the_stride():
    assert draw_lines([[(0, 2.75), (1, 2.75)]], (1, 4))[:, 0].tolist() == [0, 0, 0.75, 0.25]
    ink = np.zeros((6, 11))
    cells.wu(ink, (0, 5 / 16), (11, 71 / 16))
    assert ink[1, 1] * 65536 == 0x6000
    assert {sum(int(f"{100 * share:.0f}") for share in column) for column in ink.T} == {100}


def test_our_wu_is_the_packages_in_every_octant_but_for_the_ends():
    for start, end in lesson.star():
        ours = np.zeros((76, 76))
        cells.any_line(ours, start, end, True)
        differs = abs(ours - draw_lines([[start, end]], (76, 76))) > 1 / 255
        for y, x in np.argwhere(differs):
            assert min(math.dist((x + 0.5, y + 0.5), point) for point in (start, end)) < 1.6


def test_128_is_22_per_cent_and_half_is_186():
    assert cells.ropes(1.0)[2] == {"half ink is stored as": 128, "its light": "22%"}
    assert cells.ropes(2.2)[2] == {"half ink is stored as": 186, "its light": "50%"}


def test_wus_diagonal_is_29_per_cent_too_faint_and_its_worst():
    line = cells.spokes(45)[:1]
    faint = 1 - draw_lines(line, (66, 66)).sum() / draw_lines(line, (66, 66), "exact").sum()
    assert round(100 * faint) == 29
    errors = {a: cells.error(cells.spokes(a)[:1], (66, 66), "wu", 1) for a in range(0, 91, 3)}
    assert max(errors, key=errors.get) == 45
    assert max(errors[0], errors[90]) < 0.5


def test_wu_removes_four_fifths_of_the_error_and_falls_between_two_grids():
    methods = [("bresenham", 1), ("supersample", 2), ("wu", 1), ("supersample", 4)]
    errors = [cells.error(lesson.planet_lines(), lesson.SIZE, *how) for how in methods]
    assert errors == sorted(errors, reverse=True)
    assert errors[2] / errors[0] == pytest.approx(0.2, abs=0.03)


def test_the_last_exercise_cures_the_faint_diagonal():
    exact = draw_lines([[(-5, -5), (15, 15)]], (6, 6), "exact")[:, 2]
    column = lesson.thick_exercise.reference(2.5, 1, 1, 6)
    assert sum(column) == pytest.approx(exact.sum())
    assert np.count_nonzero(column) == 3


def by_distance(y, height):
    return [max(0, 1 - abs(row + 0.5 - y)) for row in range(height)]


def fixes_only_the_floor(y, height):
    y -= 0.5
    inks = {math.floor(y): math.ceil(y) - y, math.floor(y) + 1: y % 1}
    return [inks.get(row, 0) for row in range(height)]


def level_band(y, slope, width, height):
    return np.diff(np.arange(height + 1).clip(y - width / 2, y + width / 2))


def test_other_right_answers_pass():
    def unscaled(front, back, ink):
        return (ink * front**2.2 + (1 - ink) * back**2.2) ** (1 / 2.2)

    def by_angle(y, slope, width, height):
        return level_band(y, slope, width / math.cos(math.atan(slope)), height)

    assert judge(unscaled, lesson.mixing_exercise).status == "passed"
    assert judge(by_distance, lesson.column_exercise).status == "passed"
    assert judge(by_angle, lesson.thick_exercise).status == "passed"


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (lambda a, b, ink: b + (a - b) * ink, lesson.mixing_exercise, "stored values"),
        (fixes_only_the_floor, lesson.column_exercise, "ceil and floor"),
        (level_band, lesson.thick_exercise, "level line"),
    ],
)
def test_a_typical_mistake_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint
