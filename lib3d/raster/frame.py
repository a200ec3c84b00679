"""A finished picture, with the buffers and counters that went into it."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from lib3d.raster.png import as_png


@dataclass(frozen=True)
class Stats:
    """The work that one frame took. A byte is a group of eight pixels in a row."""

    triangles: int  # left to fill after culling and clipping
    pixel_writes: int
    pixels_skipped: int = 0  # inside a triangle, but refused as hidden
    byte_writes: int = 0  # counted by the two painters
    bytes_skipped: int = 0  # counted by the reverse painter

    def __add__(self, other: Stats) -> Stats:
        """The work of two passes over the same triangles."""
        return Stats(self.triangles, *np.add(astuple(self), astuple(other))[1:].tolist())


class Lazy:
    """A field that may be given a function in place of its value, to call when it is first read."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    def __set__(self, frame: object, value: Any) -> None:
        vars(frame)[self.name] = value

    def __get__(self, frame: object, _owner: type) -> Any:
        if frame is None:
            return None  # The field's default.
        value = vars(frame)[self.name] = _now(vars(frame)[self.name])
        return value


def _now(value: Any) -> Any:
    return value() if callable(value) else value


def _added(one: Any, other: Any) -> Any:
    return (lambda: _now(one) + _now(other)) if callable(one) or callable(other) else one + other


@dataclass(frozen=True, eq=False)
class Visible:
    """What a hidden-surface method decides: the face that each pixel shows."""

    faces: np.ndarray  # (H, W): an index into mesh.faces, or -1 for the background
    writes: Lazy = Lazy()  # (H, W): how often each pixel was written
    stats: Lazy = Lazy()  # a Stats
    mask: np.ndarray | None = None  # the reverse painter's bits, eight pixels to a byte
    nearness: Lazy = Lazy()  # the z-buffer's 1/depth, 0 for the background; or None

    def with_work_of(self, other: Visible) -> Self:
        """The same buffers, with the `writes` and `stats` of `other` added to their own."""
        ours, theirs = vars(self), vars(other)  # Read this way, what is lazy stays lazy.
        sums = {name: _added(ours[name], theirs[name]) for name in ("writes", "stats")}
        return type(self)(**ours | sums)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in vars(self)}  # A lambda cannot be pickled.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Frame(Visible):
    """What `render` returns: the visible faces, and the pixels that they were coloured into.

    `np.asarray(frame)` and `plt.imshow(frame)` take its `pixels`.
    """

    pixels: np.ndarray  # (H, W, 3) RGB bytes, row 0 at the top

    @classmethod
    def of(cls, visible: Visible, pixels: np.ndarray) -> Frame:
        """The buffers of `visible`, with these pixels."""
        return cls(**vars(visible) | {"pixels": pixels})

    def __repr__(self) -> str:
        height, width = self.faces.shape
        return f"<Frame of {width}×{height} pixels from {self.stats.triangles} triangles>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.pixels, dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        height, width = self.faces.shape
        zoom = max(1, min(640 // width, 400 // height))
        return as_png(self.pixels.repeat(zoom, 0).repeat(zoom, 1))


def blank_buffers(size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The `faces` and `writes` of a frame with nothing drawn."""
    width, height = size
    return np.full((height, width), -1, np.int32), np.zeros((height, width), np.int32)
