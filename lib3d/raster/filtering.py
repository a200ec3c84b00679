"""Reading a texture at many places at once, with its alpha and its mipmaps."""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.geometry.texture import Texture
from lib3d.raster.mipmaps import pyramid
from lib3d.raster.sampling import SAMPLINGS, nearest_place, neighbors, wrap_codes


def read_texture(
    texture: Texture, uv: ArrayLike, sampling: str = "bilinear", level: ArrayLike = 0
) -> np.ndarray:
    """The colour of `texture` at each (u, v), as floats from 0 to 255, with alpha if it has any.

    "trilinear" blends the two mipmaps either side of `level`: one number, or one for each place.
    """
    valid.instance(texture, Texture, "texture")
    valid.choice(sampling, SAMPLINGS, "sampling")
    places, levels = valid.numbers(uv, "uv", keep=np.float64), valid.numbers(level, "level")
    if places.shape[-1:] != (2,):
        raise ValueError(f"uv must be (u, v) pairs, shape (..., 2), not {places.shape}")
    shape = places.shape[:-1]
    if levels.shape not in ((), shape):
        raise ValueError(f"level must be one number, or have shape {shape}, not {levels.shape}")
    found = filtered(texture, places.reshape(-1, 2), sampling, np.full(shape, levels).ravel())
    return found.reshape(*shape, 4)[..., : texture.pixels.shape[2]]


def filtered(texture: Texture, uv: np.ndarray, sampling: str, levels: np.ndarray) -> np.ndarray:
    """(N, 4) RGBA for arguments that are known to be sound."""
    pictures = pyramid(texture) if sampling == "trilinear" else [texture.pixels]
    levels, totals = levels.clip(0, len(pictures) - 1), np.zeros((len(uv), 4))
    rule = wrap_codes(texture), sampling != "nearest"
    for level in range(int(levels.min()), int(np.ceil(levels.max())) + 1) if len(uv) else ():
        compiled(add_level)(pictures[level], level, uv, levels, rule, totals)
    compiled(divide_by_alpha)(totals)
    if texture.cutoff is not None:
        totals[:, 3] = 255 * (totals[:, 3] >= 255 * texture.cutoff - 1e-9)
    return totals


@kernel
def add_level(
    picture: np.ndarray,
    level: int,
    uv: np.ndarray,
    levels: np.ndarray,
    rule: tuple[tuple[int, int], bool],
    totals: np.ndarray,
) -> None:
    """Add one mipmap's part to each pixel whose own level is less than 1 away."""
    height, width, _ = picture.shape
    wrap, blends = rule
    for pixel in range(len(uv)):
        share = 1 - abs(levels[pixel] - level)
        if share > 0 and blends:
            left, right, across = neighbors(uv[pixel, 0], width, wrap[0])
            low, high, up = neighbors(uv[pixel, 1], height, wrap[1])
            add_texel(picture, left, low, share * (1 - across) * (1 - up), totals, pixel)
            add_texel(picture, right, low, share * across * (1 - up), totals, pixel)
            add_texel(picture, left, high, share * (1 - across) * up, totals, pixel)
            add_texel(picture, right, high, share * across * up, totals, pixel)
        elif share > 0:
            column = nearest_place(uv[pixel, 0], width, wrap[0])
            row = nearest_place(uv[pixel, 1], height, wrap[1])
            add_texel(picture, column, row, share, totals, pixel)


@kernel
def add_texel(
    picture: np.ndarray, column: int, up: int, share: float, totals: np.ndarray, pixel: int
) -> None:
    """Colour is added times its alpha, or texels that cannot be seen would leave a fringe."""
    x, y = np.uint32(column), np.uint32(len(picture) - 1 - up)
    weight = share * picture[y, x, 3] / 255 if picture.shape[2] == 4 else share
    for channel in range(3):
        totals[pixel, channel] += weight * picture[y, x, channel]
    totals[pixel, 3] += weight


@kernel
def divide_by_alpha(totals: np.ndarray) -> None:
    """Turn the sums back into an ordinary colour, and an alpha from 0 to 255."""
    for pixel in range(len(totals)):
        alpha = totals[pixel, 3]
        for channel in range(3):
            totals[pixel, channel] = totals[pixel, channel] / alpha if alpha > 0 else 0.0
        totals[pixel, 3] = 255 * alpha
