"""Radix sort gives the order of a stable comparison sort, ties included."""

import numpy as np
import pytest
from engine_oracles import seeded, soup
from hypothesis import given
from hypothesis import strategies as st

from lib3d import Camera, compiling
from lib3d.geometry.screen import screen_triangles
from lib3d.geometry.sorting import depth_order, radix_order, radix_sort

AWKWARD = [0.0, -0.0, 5e-324, -5e-324, 1.0, 1 + 2**-52, -1.0, -1 - 2**-52, np.inf, -np.inf]


def stable_order(values):
    return sorted(range(len(values)), key=values.__getitem__)


@seeded(200)
@given(st.lists(st.floats(allow_nan=False) | st.sampled_from(AWKWARD), max_size=40))
def test_any_floats_come_out_in_stable_order(depths):
    assert depth_order(depths).tolist() == stable_order(depths)


def test_the_two_zeros_tie():
    assert depth_order([0.0, -0.0, 0.0, -0.0]).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
@pytest.mark.parametrize("digit_bits", [1, 3, 8, 11, 16])
def test_every_width_of_key_and_digit(dtype, digit_bits):
    keys = np.random.default_rng(3).integers(0, np.iinfo(dtype).max, 600, dtype, endpoint=True)
    keys[::7], keys[1::50] = keys[0], np.iinfo(dtype).max
    before = keys.tolist()
    assert radix_order(keys, digit_bits).tolist() == stable_order(before)
    assert keys.tolist() == before
    assert len(compiling.compiled(radix_sort).signatures) == 1


def test_the_interpreter_gives_the_same_order():
    token = compiling.interpreting.set(True)
    try:
        assert depth_order(AWKWARD).tolist() == stable_order(AWKWARD)
    finally:
        compiling.interpreting.reset(token)


def test_the_painters_get_that_order_and_its_exact_reverse():
    # Few distinct depths make many ties, and some centres lie behind the eye.
    mesh = soup(np.random.default_rng(5).integers(-3, 4, (500, 3, 3)) * 30)
    triangles = screen_triangles(mesh, Camera(sz=0), cull=False)
    assert triangles.depths.min() < 0 and len(set(triangles.depths)) < 30
    expected = triangles.corners[stable_order(triangles.depths)]
    assert np.array_equal(triangles.near_to_far().corners, expected)
    assert np.array_equal(triangles.far_to_near().corners, expected[::-1])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: depth_order([1, np.nan]), ValueError, "NaN"),
        (lambda: depth_order([[1, 2]]), ValueError, "flat list"),
        (lambda: depth_order(3), ValueError, "flat list"),
        (lambda: radix_order(np.array([3, -1])), TypeError, "unsigned"),
        (lambda: radix_order(np.uint8([1]), 0), ValueError, "from 1 to 16"),
        (lambda: radix_order(np.uint8([1]), 17), ValueError, "from 1 to 16"),
        (lambda: radix_order(np.uint8([1]), 2.5), TypeError, "whole"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
