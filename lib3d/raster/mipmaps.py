"""Mipmaps: ever smaller copies of a texture, and the one whose texels are the size of a pixel."""

from weakref import WeakKeyDictionary

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.geometry.texture import Texture
from lib3d.geometry.vectors import ONE, ZERO, dot, row
from lib3d.raster.fragments import Fragments

_built: WeakKeyDictionary[Texture, list[np.ndarray]] = WeakKeyDictionary()


def pyramid(texture: Texture) -> list[np.ndarray]:
    """The texture's pixels, then half the size, and so on down to one texel. It is built once."""
    if texture not in _built:
        levels = [texture.pixels]
        if texture.is_solid and levels[0].shape[2] == 4:  # A cutoff of 0 ignores alpha.
            levels[0] = np.where((0, 0, 0, 1), np.uint8(255), levels[0])
        while levels[-1].shape[:2] != (1, 1):
            height, width, channels = levels[-1].shape
            levels[-1].flags.writeable = False
            levels.append(np.zeros((max(height // 2, 1), max(width // 2, 1), channels), np.uint8))
            compiled(shrink)(*levels[-2:])
        _built[texture] = levels
    return list(_built[texture])


@kernel
def shrink(big: np.ndarray, small: np.ndarray) -> None:
    """Make each texel of `small` the average of the part of `big` that it covers.

    With an odd side, that takes in part of a texel. One that cannot be seen lends no colour.
    """
    height, width, channels = small.shape
    tall, wide = len(big) / height, big.shape[1] / width
    for y in range(height):
        for x in range(width):
            red = green = blue = total = 0.0
            for line in range(2 * y, min(2 * y + 3, len(big))):
                for column in range(2 * x, min(2 * x + 3, big.shape[1])):
                    weight = overlap(line, y, tall) * overlap(column, x, wide)
                    weight *= big[line, column, 3] if channels == 4 else 1
                    red += weight * big[line, column, 0]
                    green += weight * big[line, column, 1]
                    blue += weight * big[line, column, 2]
                    total += weight
            if total > 0:
                small[y, x, 0], small[y, x, 1] = np.rint(red / total), np.rint(green / total)
                small[y, x, 2] = np.rint(blue / total)
                if channels == 4:
                    small[y, x, 3] = np.rint(total / (tall * wide))


@kernel
def overlap(old: int, new: int, size: float) -> float:
    """How much of texel `old` lies in texel `new`, which is `size` times as long."""
    return max(min(old + 1.0, (new + 1) * size) - max(float(old), new * size), 0.0)


@kernel
def mipmap_levels(
    fragments: Fragments, texels: np.ndarray, uv: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """The level, with its fraction, at which the longer side of each fragment is one texel.

    `texels` is the table of the corners' (u, v), and `uv` is its blend. `sizes` is the width and
    the height of each face's texture, times the distance between samples.
    """
    spans, _, slots, starts, planes, _ = fragments
    levels = np.empty(uv.shape[1], np.float32)
    for span in range(len(spans)):
        slot, first = slots[span], starts[span]
        across, down, origin = (
            row(planes, 3 * slot),
            row(planes, 3 * slot + 1),
            row(planes, 3 * slot + 2),
        )
        us = texels[0, 3 * slot], texels[0, 3 * slot + 1], texels[0, 3 * slot + 2]
        vs = texels[1, 3 * slot], texels[1, 3 * slot + 1], texels[1, 3 * slot + 2]
        width, height, ones = sizes[0, slot], sizes[1, slot], (1.0, 1.0, 1.0)
        start = dot(origin, ones) + spans[span, 0] * dot(down, ones)
        offset = float(spans[span, 1]) - first
        for n in range(first, starts[span + 1]):
            # u is one sum over another, and this is the rule for the slope of a quotient.
            u, v, total = uv[0, n], uv[1, n], start + (n + offset) * dot(across, ones)
            a = (dot(across, us) - u * dot(across, ones)) * width
            b = (dot(across, vs) - v * dot(across, ones)) * height
            c = (dot(down, us) - u * dot(down, ones)) * width
            d = (dot(down, vs) - v * dot(down, ones)) * height
            levels[n] = min(max(a * a + b * b, c * c + d * d) / max(total * total, 1e-200), 1e9)
    for n in range(len(levels)):  # So far it is the side's square. Each level halves the texture.
        levels[n] = np.float32(0.5) * quick_log2(levels[n]) if levels[n] > 1 else ZERO
    return levels


@kernel
def quick_log2(number: np.float32) -> np.float32:
    """log₂ of a float32 from 1 to 2³², within 0.00002. `math.log2` cannot do several at once."""
    whole = ZERO
    for step in range(5):
        bits = 16 >> step
        if number >= np.float32(1 << bits):
            number, whole = number * np.float32(1 / (1 << bits)), whole + np.float32(bits)
    z = (number - ONE) / (number + ONE)  # The series is 2 (z + z³/3 + z⁵/5 + z⁷/7) / ln 2.
    series = np.float32(0.577078) + z * z * np.float32(0.412199)
    return whole + z * (np.float32(2.88539) + z * z * (np.float32(0.961797) + z * z * series))
