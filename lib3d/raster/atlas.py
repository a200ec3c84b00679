"""An atlas: textures and their mipmaps in one array, laid out for the sampler.

A texel is one 32-bit number, whose bytes are red, green, blue and alpha. Each image lies bottom
row first, in a border of what its wrap rule puts there. So the neighbours of a texel are always
the next one along and the one a row further on.
"""

import threading
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lib3d.geometry.texture import WRAPS, Texture
from lib3d.raster.mipmaps import pyramid

REPEAT, MIRROR, CLAMP = map(WRAPS.index, ("repeat", "mirror", "clamp"))
MOST_TEXELS, SPARE = 2**29, 100_000


class Atlas(NamedTuple):
    texels: np.ndarray
    images: np.ndarray  # for each texture and level: its start, width, height and two wrap rules
    cutoffs: np.ndarray  # each texture's, or -1. There are none if all the textures are solid.


class TextureMemory:
    """One array for all the textures in use, as on a graphics card. Each is copied in once."""

    def __init__(self) -> None:
        self._lock, self._texels, self._used = threading.Lock(), np.empty(0, np.int32), 0
        self._placed: WeakKeyDictionary[Texture, tuple[list[tuple], int]] = WeakKeyDictionary()

    def atlas_of(self, textures: tuple[Texture, ...], has_mipmaps: bool) -> Atlas:
        """The atlas of one or more textures."""
        wanted = {it: pyramid(it) if has_mipmaps else [it.pixels] for it in textures}
        with self._lock:
            new = [it for it in wanted if len(self._placed.get(it, [()])[0]) < len(wanted[it])]
            alive = sum(size for _, size in self._placed.values())
            is_full = self._used + sum(_size(wanted[it]) for it in new) > len(self._texels)
            if is_full or len(self._texels) > 8 * alive + SPARE:
                self._start_again(sum(map(_size, wanted.values())), alive)
                new = list(wanted)
            for texture in new:
                levels = wanted[texture]
                self._placed[texture] = [self._copy_in(texture, it) for it in levels], _size(levels)
            texels, placed = self._texels, [self._placed[it][0] for it in textures]
        depth = max(map(len, wanted.values()))  # A texture's last level stands for any more.
        images = np.array([(it + it[-1:] * depth)[:depth] for it in placed], np.int32)
        cutoffs = [-1 if it.cutoff is None else it.cutoff for it in textures]
        is_solid = all(texture.is_solid for texture in textures)
        return Atlas(texels, images, np.array([] if is_solid else cutoffs, np.float32))

    def _start_again(self, needed: int, alive: int) -> None:
        """In a new array, since another thread may be reading the old one."""
        if needed > MOST_TEXELS:
            raise ValueError(f"a mesh's textures may have {MOST_TEXELS:,} texels, not {needed:,}")
        self._placed.clear()
        room = min((needed + alive) * 5 // 4 + SPARE, MOST_TEXELS)
        self._texels, self._used = np.empty(room, np.int32), 0

    def _copy_in(self, texture: Texture, pixels: np.ndarray) -> tuple[int, ...]:
        """One level. It returns its row of `images`."""
        (height, width, channels), wraps = pixels.shape, [*map(WRAPS.index, texture.wrap)]
        start, self._used = self._used, self._used + _size([pixels])
        image = self._texels[start : self._used].reshape(height + 2, width + 2)
        image.fill(-1)  # Every byte is 255.
        inside = image.view(np.uint8).reshape(*image.shape, 4)[1:-1, 1:-1]
        for channel in range(3 if texture.is_solid else channels):
            inside[..., channel] = pixels[::-1, :, channel]
        for lines, wrap in zip((image.T, image), wraps, strict=True):
            lines[[0, -1]] = lines[[-2, 1] if wrap == REPEAT else [1, -2]]
        return start, width, height, *wraps


def _size(levels: list[np.ndarray]) -> int:
    return sum((len(it) + 2) * (it.shape[1] + 2) for it in levels)


atlas_of = TextureMemory().atlas_of
