"""One bit for each pixel, eight to a byte. The highest bit is the leftmost pixel, as on VGA."""

import numpy as np

from lib3d.compiling import kernel


def blank_mask(size: tuple[int, int]) -> np.ndarray:
    """A mask with no bit set. A row that is no multiple of eight ends in spare bits."""
    width, height = size
    return np.zeros((height, (width + 7) // 8), np.uint8)


@kernel
def cover_bits(byte: int, left: int, right: int) -> int:
    """The bits of byte number `byte` that the pixels from `left` up to `right` cover."""
    first = min(max(int(left) - 8 * byte, 0), 8)
    stop = min(max(int(right) - 8 * byte, 0), 8)
    return (0xFF >> first) & ((0xFF >> stop) ^ 0xFF)
