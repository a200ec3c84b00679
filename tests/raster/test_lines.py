"""Lines in every direction and place, against slow and separate ways to the same ink."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from lib3d.compiling import compiled, interpreting
from lib3d.raster.lines import LINE_METHODS, blend, draw_each, draw_lines
from lib3d.teaching.tracing import tracing

SIZE = (13, 9)
SMOOTH = LINE_METHODS[1:]
RANDOM = np.random.default_rng(17).uniform(-6, 18, (120, 2, 2))
BLACK, WHITE = (0, 0, 0), (255, 255, 255)


def nearest_pixels(start, end):
    """Bresenham's pixels in the frame, each worked out alone in fractions."""
    steep = abs(end[1] - start[1]) > abs(end[0] - start[0])
    order = -1 if steep else 1
    (x0, y0), (x1, y1) = sorted([start[::order], end[::order]])
    ink = np.zeros(SIZE[::-order])
    for x in range(max(x0, 0), min(x1 + 1, ink.shape[1])):
        rows = math.floor(Fraction((x - x0) * abs(y1 - y0), x1 - x0 or 1) + Fraction(1, 2))
        if 0 <= (y := y0 + rows * (1 if y1 > y0 else -1)) < len(ink):
            ink[y, x] = 1
    return ink.T if steep else ink


def tent(line):
    """Wu's ink: it falls off in proportion to a centre's distance, along the shorter axis."""
    steep = np.ptp(line[:, 1]) > np.ptp(line[:, 0])
    (x0, y0), (x1, y1) = sorted((line[:, ::-1] if steep else line).tolist())
    y, x = np.indices(SIZE if steep else SIZE[::-1])
    distance = abs(y + 0.5 - y0 - (x + 0.5 - x0) * (y1 - y0) / (x1 - x0))
    ink = (1 - distance).clip(0) * (np.clip(x1, x, x + 1) - np.clip(x0, x, x + 1))
    return ink.T if steep else ink


def clipped_area(line, x, y):
    """The line's strip, cut by each side of one pixel in turn."""
    start, end = (complex(*point) - complex(x + 0.5, y + 0.5) for point in line)
    side = (end - start) / abs(end - start) * 0.5j
    polygon = [start - side, end - side, end + side, start + side]
    for _ in range(4):
        kept = []
        for a, b in itertools.pairwise(polygon + polygon[:1]):
            kept += [a] if a.real <= 0.5 else []
            if (a.real <= 0.5) != (b.real <= 0.5):
                kept.append(a + (b - a) * (0.5 - a.real) / (b.real - a.real))
        polygon = [point * 1j for point in kept]
    return sum((a.conjugate() * b).imag for a, b in itertools.pairwise(polygon + polygon[:1])) / 2


def test_the_check_values_of_wus_line():
    expected = np.zeros((4, 6))
    rows, weights = [0, 0, 0, 1, 1, 2], [1, 0.6, 0.2, 0.8, 0.4, 1]
    for x, (row, weight) in enumerate(zip(rows, weights, strict=True)):
        expected[row : row + 2, x] = weight, 1 - weight
    # Through the centres of pixels (0, 0) and (5, 2), and on to the ends of their columns.
    assert draw_lines([[(0, 0.3), (6, 2.7)]], (6, 4)) == pytest.approx(expected, abs=1 / 512)
    expected[:, [0, 5]] /= 2
    assert draw_lines([[(0.5, 0.5), (5.5, 2.5)]], (6, 4)) == pytest.approx(expected, abs=1 / 512)


def test_bresenham_takes_the_nearest_pixel_in_every_octant():
    for start in (6, 4), (-3, 11):
        for end in itertools.product(range(-4, 17), range(-4, 13)):
            ink = draw_lines([np.add([start, end], 0.7)], SIZE, "bresenham")
            assert np.array_equal(ink, nearest_pixels(start, end)), (start, end)


def test_wu_is_within_one_level_of_floating_point():
    for line in RANDOM:
        assert abs(draw_lines([line], SIZE) - tent(line)).max() < 1 / 256


def test_the_accumulator_drifts_less_than_a_thirtieth_of_a_pixel_over_the_widest_frame():
    slope = 100.49 / 65536
    ink = draw_lines([[(0, 1), (4096, 1 + 4096 * slope)]], (4096, 10))
    assert abs((np.arange(10) + 0.5) @ ink - 1 - (np.arange(4096) + 0.5) * slope).max() < 1 / 30


def test_exact_areas_are_those_of_the_clipped_strip():
    awkward = [[(1, 2), (9, 2)], [(3.5, 1), (3.5, 7)], [(0, 0), (9, 9)], [(1, 2), (9, 2 + 1e-13)]]
    for line in [*RANDOM[:40], *awkward, [(4.2, 4.4), (4.3, 4.45)]]:
        areas = [[clipped_area(line, x, y) for x in range(SIZE[0])] for y in range(SIZE[1])]
        assert abs(draw_lines([line], SIZE, "exact") - areas).max() < 1e-8


def test_supersampling_closes_in_on_the_exact_area():
    def error(samples):
        return max(
            abs(
                draw_lines([a], SIZE, "supersample", samples) - draw_lines([a], SIZE, "exact")
            ).max()
            for a in RANDOM
        )

    assert error(1) > 2 * error(4) > 4 * error(16) > 8 * error(64)
    assert error(64) < 0.01


@pytest.mark.parametrize("method", LINE_METHODS)
def test_a_line_is_the_same_from_either_end_and_in_any_frame(method):
    for line in RANDOM:
        ink = draw_lines([line], SIZE, method)
        assert np.array_equal(ink, draw_lines([line[::-1]], SIZE, method))
        whole = draw_lines([line + 10], (30, 30), method)
        assert abs(ink - whole[10:19, 10:23]).max() <= 1 / 256 + 1e-9


@pytest.mark.parametrize("method", SMOOTH)
def test_two_pieces_of_a_line_join_without_a_bead_or_a_gap(method):
    for start, end in RANDOM:
        joint = start + 0.37 * (end - start)
        pieces = draw_lines([[start, joint], [joint, end]], SIZE, method)
        assert abs(pieces - draw_lines([[start, end]], SIZE, method)).max() <= 1 / 256 + 1e-9


def test_a_line_of_no_length_is_one_pixel_for_bresenham_and_has_no_area():
    point = [[(3.5, 2.25), (3.5, 2.25)]]
    assert np.argwhere(draw_lines(point, SIZE, "bresenham")).tolist() == [[2, 3]]
    for method in SMOOTH:
        assert not draw_lines(point, SIZE, method).any()
        assert draw_lines([[(0, 0), (5e-324, 5e-324)]], SIZE, method).max() < 1e-9
    assert not draw_lines([], SIZE).any()


@pytest.mark.parametrize("method", LINE_METHODS)
@pytest.mark.parametrize("reach", [9e4, 2e8, 2e11])
def test_far_ends_change_neither_the_picture_nor_the_work(method, reach):
    def run(line):
        events, token = [], interpreting.set(True)

        def count(frame, *_):
            if frame.f_globals is draw_each.__globals__:
                events.append(frame.f_lineno)
                assert len(events) < 20_000
                return count

        try:
            with tracing(count):
                return draw_lines([line], SIZE, method, 2)
        finally:
            interpreting.reset(token)

    for direction in np.array([(3, 1), (1, -3), (1, 0), (0, 1), (-1, 1)]):
        near, far = (np.add((6.3, 4.6), np.outer((-out, out), direction)) for out in (30, reach))
        expected = draw_lines([near], SIZE, method, 2)
        assert expected.sum() >= 8
        assert abs(run(far) - expected).max() <= 1 / 256 + 1e-9
        assert abs(draw_lines([far], SIZE, method, 2) - expected).max() <= 1 / 256 + 1e-9


@pytest.mark.parametrize("method", LINE_METHODS)
def test_lines_that_miss_the_frame_leave_no_ink(method):
    far = 1e12
    misses = [
        [(-far, -3), (far, -3)],
        [(-3, -far), (-3, far)],
        [(-far, far), (far, far)],
        [(-far, 0), (0, -far)],
        [(-far, 1), (-far, 1)],
        [(far, 1), (far, 1)],
        [(2.0**28, 1), (far, 2)],
        [(-9, -2), (-2, 5)],
    ]
    assert not draw_lines(misses, SIZE, method).any()


@pytest.mark.parametrize("method", LINE_METHODS)
@pytest.mark.parametrize("size", [SIZE, (1, 1), (1, 7)])
def test_the_interpreter_agrees_and_ink_stops_at_one(method, size):
    ink = draw_lines(RANDOM[:30], size, method)
    token = interpreting.set(True)
    try:
        assert draw_lines(RANDOM[:30], size, method) == pytest.approx(ink, abs=1e-12)
    finally:
        interpreting.reset(token)
    assert draw_lines([[(0, 0.5), (9, 0.5)]] * 3, size, method).max() == 1
    assert len(compiled(draw_each).signatures) == 1


def test_half_the_light_is_186():
    assert blend([[0, 0.5, 1]], WHITE, BLACK)[0, :, 0].tolist() == [0, 186, 255]
    assert blend([[0.5]], BLACK, WHITE)[0, 0, 0] == 186
    assert blend([[0.5]], WHITE, BLACK, gamma=1)[0, 0, 0] == 128


def test_ink_goes_over_a_picture_and_leaves_the_original_alone():
    picture = np.array([[(9, 90, 200), (9, 90, 200), (40, 50, 60)]], np.uint8)
    mixed = blend([[0, 1, 0.3]], (40, 50, 60), picture)
    assert mixed.tolist() == [[[9, 90, 200], [40, 50, 60], [40, 50, 60]]]
    assert picture[0, 1].tolist() == [9, 90, 200]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (draw_lines, ([(0, 0), (5, 2)],), "a list of"),
        (draw_lines, ([[(0, 0, 0), (5, 2, 0)]],), "a list of"),
        (draw_lines, ([[(0, math.nan), (5, 2)]],), "finite"),
        (draw_lines, ("line",), "only numbers"),
        (draw_lines, ([], (0, 5)), "width and height"),
        (draw_lines, ([], SIZE, "Wu"), "'bresenham', 'wu'"),
        (draw_lines, ([], SIZE, "supersample", 0), "samples must lie from 1 to 64"),
        (blend, ([[1.5]],), "from 0 to 1"),
        (blend, ([0.5],), "height, width"),
        (blend, ([[1]], (300, 0, 0)), "0 to 255"),
        (blend, ([[1]], WHITE, np.zeros((2, 2, 3))), "a picture of"),
        (blend, ([[1]], WHITE, BLACK, 0), "gamma must"),
    ],
)
def test_bad_input_is_explained(function, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(*arguments)
