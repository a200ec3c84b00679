"""Sums for a processor with no floating point: fixed point, sine tables and square roots.

A fixed-point number is a signed 32-bit *word* whose lowest `bits` bits are the fraction. The
functions on words take one or an array of them. A result that does not fit wraps round.
"""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel

SIGN_BIT = 1 << 31
MOST_BITS = 30  # Leaves room for the sign and for the number 1.
MOST_ENTRIES = 1 << 20
MOST_STEPS = 64


def to_fixed(values: ArrayLike, bits: int = 16) -> np.ndarray:
    """The words that are nearest to `values`."""
    one = 1 << valid.whole(bits, 0, MOST_BITS, "bits")
    words = np.rint(valid.numbers(values, "values") * one)
    if not _fit(words):
        raise ValueError(
            f"with {bits} fraction bits, values must lie from {-SIGN_BIT // one} to just under "
            f"{SIGN_BIT // one}: scale them down, or use fewer bits"
        )
    return words.astype(np.int64)


def from_fixed(words: ArrayLike, bits: int = 16) -> np.ndarray:
    """The numbers that `words` stand for."""
    return _words(words, "words") / (1 << valid.whole(bits, 0, MOST_BITS, "bits"))


def fixed_add(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """a + b, which is exact wherever the point is."""
    a, b = _pair(a, b)
    return _wrap(a + b)


def fixed_multiply(a: ArrayLike, b: ArrayLike, bits: int = 16) -> np.ndarray:
    """a × b, rounded down. The product has 64 bits until it is shifted."""
    a, b = _pair(a, b)
    return _wrap((a * b) >> valid.whole(bits, 0, MOST_BITS, "bits"))


def fixed_divide(a: ArrayLike, b: ArrayLike, bits: int = 16) -> np.ndarray:
    """a ÷ b, rounded down, where C would round towards zero."""
    a, divisor = _pair(a, b)
    if (divisor == 0).any():
        raise ValueError("cannot divide by b = 0; if a small number rounded to 0, use more bits")
    return _wrap((a << valid.whole(bits, 0, MOST_BITS, "bits")) // divisor)


def sine_table(entries: int = 256, bits: int = 16) -> np.ndarray:
    """The sines of one whole turn in `entries` equal steps, as words."""
    _check_entries(entries)
    return to_fixed(np.sin(np.arange(entries) * 2 * np.pi / entries), bits)


def sine_and_cosine(table: ArrayLike, angle: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Both from one `sine_table`. `angle` counts its entries, and may pass a turn either way."""
    sines, angle = _words(table, "table"), _words(angle, "angle")
    if sines.ndim != 1:
        raise ValueError(f"table must be a flat list from sine_table, not shape {sines.shape}")
    _check_entries(len(sines))
    mask, quarter = len(sines) - 1, len(sines) // 4
    return sines[angle & mask], sines[(angle + quarter) & mask]


def square_root(n: float, steps: int = 1) -> float:
    """√n by Newton's method from the nearest perfect square. One step is that square's tangent."""
    n = valid.number(n, "n")
    if n < 0:
        raise ValueError(f"n must be 0 or more to have a square root, not {n:g}")
    return compiled(newton_root)(n, valid.whole(steps, 0, MOST_STEPS, "steps"))


@kernel
def newton_root(n: float, steps: int) -> float:
    """Follow `steps` tangents towards √n."""
    if n == 0:
        return 0.0
    scale = 1.0
    while n < 1:  # The tangent at 0 is upright, so move away: √n is half of √(4n).
        n, scale = n * 4, scale / 2
    below = whole_root(int(n))
    guess = float(below if n - below**2 <= (below + 1) ** 2 - n else below + 1)
    for _ in range(steps):
        guess += (n - guess * guess) / (2 * guess)
    return guess * scale


@kernel
def whole_root(n: int) -> int:
    """The largest whole number whose square is at most `n`, found from its top bit down."""
    root, bit = 0, 1
    while bit * bit <= n >> 2:
        bit <<= 1
    while bit:
        if (root + bit) * (root + bit) <= n:
            root += bit
        bit >>= 1
    return root


def _wrap(values: np.ndarray) -> np.ndarray:
    return (values + SIGN_BIT) % (2 * SIGN_BIT) - SIGN_BIT


def _fit(words: np.ndarray) -> bool:
    return bool(((words >= -SIGN_BIT) & (words < SIGN_BIT)).all())


def _words(values: ArrayLike, name: str) -> np.ndarray:
    array = valid.numbers(values, name)
    if (array % 1).any() or not _fit(array):
        raise ValueError(
            f"{name} must be whole and fit in 32 bits, as from to_fixed, not {values!r:.60}"
        )
    return array.astype(np.int64)


def _pair(a: ArrayLike, b: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    a, b = _words(a, "a"), _words(b, "b")
    try:
        np.broadcast(a, b)
    except ValueError:
        raise ValueError(f"a and b must match in shape, not {a.shape} and {b.shape}") from None
    return a, b


def _check_entries(entries: int) -> None:
    if valid.whole(entries, 0, MOST_ENTRIES, "entries") < 4 or entries & (entries - 1):
        raise ValueError(f"a table's entries must be a power of two from 4 up, not {entries}")
