"""A picture for a mesh to wear."""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid

WRAPS = ("repeat", "mirror", "clamp")


class Texture:
    """(H, W, 3) RGB from 0 to 255, row 0 at the top. It cannot be edited, so meshes share it.

    (u, v) runs from (0, 0) at the bottom left corner to (1, 1) at the top right. `wrap` says
    what lies beyond: "repeat", "mirror" or "clamp", or one of them for u and one for v.

    A fourth channel is alpha, from 0, unseen, to 255, solid. With a `cutoff` from 0 to 1, the
    texture is a cut-out with hard edges: solid where alpha reaches that share, and else unseen.
    """

    def __init__(
        self,
        pixels: ArrayLike,
        wrap: str | tuple[str, str] = "repeat",
        *,
        cutoff: float | None = None,
    ) -> None:
        if not (isinstance(pixels, np.ndarray) and pixels.dtype == np.uint8):
            pixels = valid.numbers(pixels, "a texture")
        if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
            raise ValueError(
                "a texture must have shape (height, width, 3), or 4 channels with alpha, "
                f"not {pixels.shape}"
            )
        pixels = valid.as_bytes(pixels, "a texture")
        self._cutoff = None if cutoff is None else valid.between(cutoff, 0, 1, "cutoff")
        self._is_solid = self._cutoff == 0 or bool((pixels[..., 3:] == 255).all())
        wraps = wrap if isinstance(wrap, tuple) and len(wrap) == 2 else (wrap, wrap)
        self._wrap = tuple(valid.choice(each, WRAPS, "wrap") for each in wraps)
        self._bytes, self._shape = pixels.tobytes(), pixels.shape

    @property
    def pixels(self) -> np.ndarray:
        """The picture, read-only."""
        return np.frombuffer(self._bytes, np.uint8).reshape(self._shape)

    @property
    def wrap(self) -> tuple[str, ...]:
        """The rule along u, and the rule along v."""
        return self._wrap

    @property
    def cutoff(self) -> float | None:
        """The least alpha that a cut-out shows, or None if the texture is blended."""
        return self._cutoff

    @property
    def is_solid(self) -> bool:
        """Whether nothing shows through any texel."""
        return self._is_solid

    def __repr__(self) -> str:
        return f"<Texture of {self._shape[1]}×{self._shape[0]} texels>"
