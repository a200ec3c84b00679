"""Wrong pixels, shown the same way in each lesson that counts them."""

import numpy as np

from lib3d.palette import YELLOW


def in_yellow(
    pixels: np.ndarray, wrong: np.ndarray, dimmed: np.ndarray | bool = False
) -> np.ndarray:
    """A copy of `pixels` with the `wrong` ones in yellow, and the `dimmed` ones half as bright."""
    marked = np.where(np.expand_dims(dimmed, -1), pixels // 2, pixels)
    marked[wrong] = YELLOW
    return marked
