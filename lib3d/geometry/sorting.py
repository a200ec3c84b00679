"""Radix sort: the painters' order, found by counting digits and never comparing two depths."""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel

SIGN_BIT = np.uint64(1 << 63)
WIDEST_DIGIT = 16


def depth_order(depths: ArrayLike) -> np.ndarray:
    """The positions of `depths` from the smallest to the largest. Equal ones keep their order."""
    return radix_order(float_keys(valid.array_of(depths, "depths")))


def rising(depths: np.ndarray) -> np.ndarray:
    """`depth_order`, for a flat array that is known to be sound."""
    return compiled(radix_sort)(float_keys(depths), 64, 8)


def float_keys(depths: ArrayLike) -> np.ndarray:
    """Unsigned whole numbers of 64 bits that sort as `depths` do."""
    floats = np.asarray(depths, np.float64) + 0.0  # Adding turns -0.0 into 0.0, so the two tie.
    if np.isnan(floats).any():
        raise ValueError("depths must be numbers, but one is NaN, which has no place in an order")
    bits = floats.view(np.uint64)
    return np.where(bits & SIGN_BIT, ~bits, bits | SIGN_BIT)


def radix_order(keys: np.ndarray, digit_bits: int = 8) -> np.ndarray:
    """The positions of unsigned `keys` in rising order. A narrower dtype takes fewer passes."""
    keys = valid.array_of(keys, "keys")
    if keys.dtype.kind != "u":
        raise TypeError(f"keys must be unsigned, such as np.uint16, not {keys.dtype}")
    if keys.ndim != 1:
        raise ValueError(f"only a flat list can be sorted, not shape {keys.shape}")
    digit_bits = valid.whole(digit_bits, 1, WIDEST_DIGIT, "digit_bits")
    return compiled(radix_sort)(keys.astype(np.uint64), 8 * keys.itemsize, digit_bits)


@kernel
def radix_sort(keys: np.ndarray, key_bits: int, digit_bits: int) -> np.ndarray:
    """Sort the positions of `keys` by each digit in turn, from the lowest to the highest."""
    base = 1 << digit_bits
    order, placed = np.arange(len(keys)), np.empty(len(keys), np.int64)
    digits = np.empty(len(keys), np.uint16)
    for shift in range(0, key_bits, digit_bits):
        for item in range(len(keys)):
            digits[item] = (keys[item] >> shift) & (base - 1)
        counting_pass(digits, base, order, placed)
        order, placed = placed, order
    return order


@kernel
def counting_pass(
    digits: np.ndarray,
    base: int,
    order: np.ndarray,
    placed: np.ndarray,
) -> None:
    """Copy the items of `order` to `placed`, sorted by their digits. Ties keep their order."""
    counts = np.zeros(base, np.int64)
    for digit in digits:
        counts[digit] += 1
    slots = np.zeros(base, np.int64)
    for pile in range(base - 1):
        slots[pile + 1] = slots[pile] + counts[pile]
    for item in order:
        digit = digits[item]
        placed[slots[digit]] = item
        slots[digit] += 1
