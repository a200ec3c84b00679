"""Fixed point, sine tables and square roots, against exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest

from lib3d.geometry.arithmetic import (
    fixed_add,
    fixed_divide,
    fixed_multiply,
    from_fixed,
    sine_and_cosine,
    sine_table,
    square_root,
    to_fixed,
    whole_root,
)

EXTREMES = [-(2**31), -(2**31) + 1, -65536, -1, 1, 65536, 2**31 - 1]


def low_32_bits(value):
    return int.from_bytes(value.to_bytes(16, "little", signed=True)[:4], "little", signed=True)


def test_the_check_values_of_16_16():
    a, b = to_fixed([1.5, 2.25])
    assert (a, b) == (98304, 147456)
    assert (fixed_multiply(a, b), fixed_divide(a, b)) == (221184, 43690)
    assert from_fixed(fixed_add(a, b)) == 3.75
    assert to_fixed(1 / 3) == 21845
    assert fixed_multiply(21845, to_fixed(3)) >> 16 == 0


def test_conversion_takes_the_nearest_word_on_both_sides_of_zero():
    assert to_fixed([0.3, -0.3, 0.28, -0.28], 4).tolist() == [5, -5, 4, -4]
    assert to_fixed([-32768, 32768 - 2**-16]).tolist() == [-(2**31), 2**31 - 1]


@pytest.mark.parametrize("bits", [0, 4, 16, 30])
def test_each_operation_rounds_down_and_wraps_as_a_32_bit_register_does(bits):
    words = EXTREMES + np.random.default_rng(bits).integers(-(2**20), 2**20, 20).tolist()
    pairs = [(a, b) for a in words for b in words]
    left, right = np.array(pairs, np.int32).T  # Narrow input must not narrow the product.
    assert fixed_add(left, right).tolist() == [low_32_bits(a + b) for a, b in pairs]
    assert fixed_multiply(left, right, bits).tolist() == [
        low_32_bits(math.floor(Fraction(a * b, 2**bits))) for a, b in pairs
    ]
    assert fixed_divide(left, right, bits).tolist() == [
        low_32_bits(math.floor(Fraction(a, b) * 2**bits)) for a, b in pairs
    ]


def test_one_word_gives_one_word_and_none_gives_none():
    assert np.isscalar(fixed_multiply(4, 4))
    assert fixed_divide([], []).shape == (0,)


def test_the_whole_root_on_both_sides_of_every_square():
    for n in [*range(300), *(root**2 + off for root in (2**15, 10**9) for off in (-1, 0, 1))]:
        assert whole_root(n) == math.isqrt(n)


@pytest.mark.parametrize("entries", [4, 256, 4096])
def test_a_table_serves_any_number_of_turns_either_way(entries):
    angles = np.arange(-2 * entries, 3 * entries)
    sines, cosines = from_fixed(sine_and_cosine(sine_table(entries), angles))
    assert abs(sines - np.sin(angles * math.tau / entries)).max() <= 2**-17
    assert abs(cosines - np.cos(angles * math.tau / entries)).max() <= 2**-17


def test_the_check_values_of_the_tangent():
    assert square_root(23) == pytest.approx(4.8)
    assert square_root(34) == pytest.approx(35 / 6)
    errors = {n: square_root(n) / math.sqrt(n) - 1 for n in range(1, 301)}
    assert min(errors.values()) == 0
    assert max(errors, key=errors.get) == 2
    assert errors[2] == pytest.approx(0.0607, abs=5e-5)


def test_the_first_guess_is_the_root_of_the_nearest_square():
    for n in np.arange(1, 300, 0.37):
        assert square_root(n, 0) == min(range(20), key=lambda root: abs(root * root - n))


@pytest.mark.parametrize("n", [0, 5e-324, 1e-12, 0.2, 0.5, 1, 2.5, 23, 1e12 - 1, 1e12])
def test_five_steps_reach_the_limit_of_a_float(n):
    assert square_root(n, 5) == pytest.approx(math.sqrt(n), rel=1e-15, abs=0)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (square_root, (-1,), "0 or more"),
        (square_root, (math.nan,), "finite"),
        (square_root, ("4",), "must be a number"),
        (square_root, (4, -1), "steps must lie from 0 to 64"),
        (to_fixed, (32768,), "use fewer bits"),
        (to_fixed, (math.inf,), "finite"),
        (to_fixed, (1, 31), "bits must lie from 0 to 30"),
        (to_fixed, (1, 2.5), "bits must be"),
        (fixed_multiply, (1.5, 2), "to_fixed"),
        (fixed_add, (1, 2**31), "32 bits"),
        (fixed_divide, (1, [1, 0]), "divide by"),
        (sine_table, (360,), "power of two"),
        (sine_table, (2,), "power of two"),
        (sine_and_cosine, ([0, 1, 0], 1), "power of two"),
        (sine_and_cosine, (7, 1), "flat list"),
        (sine_and_cosine, ([0, 1, 0, -1], 0.5), "angle must be whole"),
    ],
)
def test_bad_input_is_explained(function, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        function(*arguments)
