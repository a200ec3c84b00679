"""An atlas: textures and their mipmaps in one array, laid out for the sampler.

A texel is one 32-bit number, whose bytes are red, green, blue and alpha. Each image lies bottom
row first, in a border of what its wrap rule puts there. So the neighbours of a texel are always
the next one along and the one a row further on.
"""

from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np

from lib3d.geometry.texture import WRAPS, Texture
from lib3d.raster.mipmaps import pyramid

REPEAT, MIRROR, CLAMP = map(WRAPS.index, ("repeat", "mirror", "clamp"))
MOST_TEXELS = 2**29


class Atlas(NamedTuple):
    texels: np.ndarray
    images: np.ndarray  # for each texture and level: its start, width, height and two wrap rules
    cutoffs: np.ndarray  # each texture's, or -1. There are none if all the textures are solid.


# An atlas lives as long as its first texture, or until that leads as many others.
_built: WeakKeyDictionary[Texture, dict[tuple[int, bool], tuple[list, Atlas]]] = WeakKeyDictionary()


def atlas_of(textures: tuple[Texture, ...], has_mipmaps: bool) -> Atlas:
    """The atlas of one or more textures."""
    known, key = _built.setdefault(textures[0], {}), (len(textures), has_mipmaps)
    members, atlas = known.get(key, (None, None))
    if atlas is None or members != [*map(ref, textures)]:
        atlas = _build(textures, has_mipmaps)
        known[key] = [*map(ref, textures)], atlas
    return atlas


def _build(textures: tuple[Texture, ...], has_mipmaps: bool) -> Atlas:
    pyramids = [pyramid(it) if has_mipmaps else [it.pixels] for it in textures]
    sizes = [(len(it) + 2) * (it.shape[1] + 2) for levels in pyramids for it in levels]
    if sum(sizes) > MOST_TEXELS:
        raise ValueError(f"a mesh's textures may have {MOST_TEXELS:,} texels, not {sum(sizes):,}")
    texels, starts = np.full(sum(sizes), -1, np.int32), accumulate(sizes, initial=0)
    images = np.empty((len(textures), max(map(len, pyramids)), 5), np.int32)
    for number, (texture, levels) in enumerate(zip(textures, pyramids, strict=True)):
        wraps = [*map(WRAPS.index, texture.wrap)]
        for level, (pixels, start) in enumerate(zip(levels, starts, strict=False)):
            height, width, channels = pixels.shape
            images[number, level:] = start, width, height, *wraps  # The last stands for any more.
            image = texels[start : start + (height + 2) * (width + 2)].reshape(height + 2, -1)
            inside = image.view(np.uint8).reshape(*image.shape, 4)[1:-1, 1:-1]
            for channel in range(3 if texture.is_solid else channels):
                inside[..., channel] = pixels[::-1, :, channel]
            for lines, wrap in zip((image.T, image), wraps, strict=True):
                lines[0], lines[-1] = (
                    (lines[-2], lines[1]) if wrap == REPEAT else (lines[1], lines[-2])
                )
    cutoffs = [-1 if it.cutoff is None else it.cutoff for it in textures]
    is_solid = all(texture.is_solid for texture in textures)
    return Atlas(texels, images, np.array([] if is_solid else cutoffs, np.float32))
