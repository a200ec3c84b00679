"""Reading a texture at places of your own."""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled
from lib3d.geometry.texture import Texture
from lib3d.raster.atlas import atlas_of
from lib3d.raster.bands import in_bands
from lib3d.raster.sampling import SAMPLINGS, sample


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
    places, levels = places.reshape(-1, 2), np.full(shape, levels.clip(0), np.float32).ravel()
    atlas, how = atlas_of((texture,), sampling == "trilinear"), SAMPLINGS.index(sampling)
    colors = np.empty((len(places), texture.pixels.shape[2]))

    def read(some: range) -> None:
        part, first = slice(some.start, some.stop), np.zeros(len(some), np.float32)
        rgba = compiled(sample)(atlas, first, places[part].T.copy(), levels[part], how)
        rgba[3] *= 255
        for channel in range(colors.shape[1]):
            colors[part, channel] = rgba[channel].clip(max=255)

    in_bands(read, (1, len(places)))
    return colors.reshape(*shape, colors.shape[1])
