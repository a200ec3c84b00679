"""Which pixels a triangle covers, against check values and exact arithmetic."""

import itertools
from collections import Counter

import numpy as np
import pytest
from engine_oracles import exact_pixels, flat_scene, pixels_where, seeded
from hypothesis import given
from hypothesis import strategies as st

from lib3d import render
from lib3d.raster.bitmask import blank_mask, cover_bits
from lib3d.raster.triangles import triangle_spans
from lib3d.visibility import METHODS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Halves put corners and edges right on pixel centres, where the top-left rule has to decide.
halves = st.integers(-6, 28).map(lambda n: n / 2)
fine = st.integers(-4 * 256, 15 * 256).map(lambda n: n / 256)
far = st.integers(-90_000, 90_000)
sizes = st.tuples(st.integers(5, 11), st.integers(5, 9))


def triangles(coordinate):
    return st.tuples(*[st.tuples(coordinate, coordinate)] * 3)


def covered(corners, size=(8, 8)):
    spans = triangle_spans(corners, size)
    assert all(left < right for _, left, right in spans)
    assert [y for y, _, _ in spans] == sorted({y for y, _, _ in spans})
    return {(x, y) for y, left, right in spans for x in range(left, right)}


@pytest.mark.parametrize(
    ("corners", "count"),
    [
        ([(4, 0), (0, 4), (4, 8)], 20),
        ([(0, 0), (4, 0), (4, 4)], 10),
        ([(0, 0), (4, 4), (0, 4)], 6),
        ([(1, 1), (6, 1), (6, 6)], 15),
        ([(1, 1), (6, 6), (1, 6)], 10),
        ([(0.6, 0.7), (7.3, 1.2), (6.8, 7.4)], 21),
        ([(0.6, 0.7), (6.8, 7.4), (1.1, 6.6)], 15),
        ([(1, 3), (4, 3), (7, 3)], 0),
        ([(2.5, 2.5)] * 3, 0),
        ([(0.5, 0.5), (3.5, 3.5), (6.5, 6.5)], 0),
        ([(1, 1), (7, 2), (3, 6)], 12),
        ([(-90000, -90000), (90000, 90000), (-90000, 90000)], 28),
        ([(-1e12, -1e12), (1e12, -1e12), (0, 1e12)], 64),
    ],
)
def test_check_values_in_every_corner_order(corners, count):
    expected = exact_pixels(corners, (8, 8))
    assert len(expected) == count
    for order in itertools.permutations(corners):
        assert covered(order) == expected


@pytest.mark.parametrize(
    ("corners", "rows"),
    [
        ([(1, 3), (7, 3), (4, 7)], {3: 6, 4: 4, 5: 2}),
        ([(-4, -4), (9, -4), (-4, 9)], {0: 4, 1: 3, 2: 2, 3: 1}),
    ],
)
def test_pixels_in_each_row(corners, rows):
    assert Counter(y for _, y in covered(corners)) == rows


def test_a_centre_on_the_top_or_left_edge_is_in_and_on_the_others_is_out():
    assert covered([(0.5, 0.5), (2.5, 0.5), (0.5, 2.5)]) == {(0, 0), (1, 0), (0, 1)}
    assert covered([(2.5, 2.5), (2.5, 0.5), (0.5, 2.5)]) == {(1, 1)}


@seeded(250)
@given(triangles(halves) | triangles(fine) | triangles(halves | far), sizes)
def test_spans_match_exact_edge_functions(corners, size):
    assert covered(corners, size) == exact_pixels(corners, size)


@pytest.mark.parametrize("rise", [3, 7, 11, 49])
def test_an_edge_through_pixel_centres_is_exact_at_awkward_slopes(rise):
    for run in range(1, 30):
        corners = [(0.5 - run, 0.5 - rise), (0.5 + run, 0.5 + rise), (99, 0)]
        assert covered(corners, (2, 2)) == exact_pixels(corners, (2, 2))


@pytest.mark.parametrize("method", METHODS)
@seeded(30)
@given(triangles(halves), sizes)
def test_every_method_covers_exactly_those_pixels(method, corners, size):
    frame = render(*flat_scene([corners], size), size, method, cull=False)
    assert pixels_where(frame.faces == 0) == exact_pixels(corners, size)


@seeded(60)
@given(st.floats(0, 13), st.floats(0, 7), st.floats(1e-3, 1e6))
def test_a_fan_has_no_crack_and_no_overlap(x, y, reach):
    rim = [(-reach, -reach), (13 + reach, -reach), (13 + reach, 7 + reach), (-reach, 7 + reach)]
    blades = [covered([(x, y), rim[i - 1], rim[i]], (13, 7)) for i in range(4)]
    assert sum(map(len, blades)) == len(set().union(*blades)) == 13 * 7


def test_cover_bits_puts_the_leftmost_pixel_in_the_highest_bit():
    assert cover_bits(0, 2, 6) == 0x3C
    for left, right in itertools.combinations_with_replacement(range(25), 2):
        packed = np.packbits([left <= x < right for x in range(24)])
        assert [cover_bits(byte, left, right) for byte in range(3)] == packed.tolist()


@pytest.mark.parametrize(("width", "row_bytes"), [(1, 1), (8, 1), (9, 2), (320, 40)])
def test_a_mask_row_is_rounded_up_to_whole_bytes(width, row_bytes):
    assert blank_mask((width, 3)).tolist() == [[0] * row_bytes] * 3
