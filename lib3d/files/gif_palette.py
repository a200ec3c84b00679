"""Choosing the 256 colours of a GIF."""

from collections.abc import Iterable

import numpy as np

SIZE = 256
MOST_SHADES = 30_000  # to choose among. Beyond that, neighbours are pooled first.
BATCH = 8192  # colours to measure against the palette at once


class Palette:
    """One for a whole film, so that nothing flickers. Up to 256 colours are all kept exactly."""

    def __init__(self, pictures: Iterable[np.ndarray]) -> None:
        counts = np.zeros(2**24, np.float32)
        for picture in pictures:
            codes, pixels = np.unique(_codes(picture), return_counts=True)
            counts[codes] += pixels
        seen = np.flatnonzero(counts)
        colors = np.stack([(seen >> shift).astype(np.uint8) for shift in (0, 8, 16)], axis=1)
        self.colors = colors if len(seen) <= SIZE else _chosen(*_pooled(colors, counts[seen]))
        self._numbers = np.zeros(2**24, np.uint8)
        self._numbers[seen] = _nearest(colors, self.colors)

    def numbers(self, picture: np.ndarray) -> np.ndarray:
        """For each pixel of one of the film's pictures, which of `colors` is nearest."""
        return self._numbers[_codes(picture)]


def _codes(colors: np.ndarray) -> np.ndarray:
    red, green, blue = (colors[..., part].astype(np.int32) for part in range(3))
    return red | green << 8 | blue << 16


def _pooled(colors: np.ndarray, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    for bits in range(4):  # The last leaves at most 32³.
        cells, groups = np.unique(_codes(colors >> bits), return_inverse=True)
        if len(cells) <= MOST_SHADES:
            break
    return _means(colors, pixels, groups), np.bincount(groups, pixels)


def _chosen(colors: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Pick the worst served colour again and again, then centre each pick on those it serves."""
    # Area counts for little, or a sky would take every pick and leave none for a small bright bird.
    say = np.cbrt(pixels)
    picks, misses = [], np.full(len(colors), 3.0 * 255**2)
    for _ in range(SIZE):
        picks.append(colors[(say * misses).argmax()])
        gaps = colors - picks[-1]
        misses = np.minimum(misses, np.einsum("ij,ij->i", gaps, gaps))
    palette = np.array(picks)
    for _ in range(6):
        _, groups = np.unique(_nearest(colors, palette), return_inverse=True)
        palette = _means(colors, pixels, groups)
    return palette.round().astype(np.uint8)


def _means(colors: np.ndarray, pixels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sums = np.stack([np.bincount(groups, part * pixels) for part in colors.T], axis=1)
    return sums / np.bincount(groups, pixels)[:, None]


def _nearest(colors: np.ndarray, palette: np.ndarray) -> np.ndarray:
    entries = palette.T.astype(np.float32)
    halves = (entries**2).sum(axis=0) / 2  # |c - e|² is least where e·e / 2 - c·e is.
    batches = np.split(colors, range(BATCH, len(colors), BATCH))
    return np.concatenate([(halves - it.astype(np.float32) @ entries).argmin(1) for it in batches])
