"""Arithmetic on whole arrays of directions, with each one's parts along the last axis."""

import numpy as np
from numpy.typing import ArrayLike


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The dot product of each pair, in a last axis of length 1, so that it can scale them."""
    return np.einsum("...i,...i->...", a, b)[..., None]


def units(vectors: ArrayLike) -> np.ndarray:
    """Each vector with length 1, or zero if it has no length."""
    given = np.asarray(vectors, float)
    lengths = np.sqrt(dots(given, given))
    return given / np.where(lengths == 0, 1, lengths)
