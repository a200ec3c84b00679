"""The options that decide how a frame is coloured, checked once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.raster.lighting import SHADINGS, Light, Source, Sun
from lib3d.raster.sampling import SAMPLINGS

Lights = Light | ArrayLike | Sequence[Light | ArrayLike] | None
Shader = Callable[[Any], ArrayLike]

UNLIT = Sun((0, 1, 0), ambient=1)
GLOOM = Sun((0, 1, 0), strength=0)  # what an empty list of lights leaves


@dataclass(frozen=True)
class Look:
    """`render`'s options of the same names. There is always a light, if only UNLIT."""

    lights: list[Light]
    sources: list[Source]
    shading: str
    sampling: str
    background: np.ndarray
    shader: Shader | None

    @property
    def is_unlit(self) -> bool:
        """Whether faces keep their own colours."""
        return self.lights[0] is UNLIT

    def backdrop(self, shape: tuple[int, ...]) -> np.ndarray:
        """The pixels of a frame of `shape`, (H, W), with nothing in it."""
        return np.tile(self.background, (shape[1], 1))[None].repeat(shape[0], axis=0)


def look_of(
    light: Lights, shading: str, sampling: str, background: ArrayLike, shader: Shader | None = None
) -> Look:
    """The options as a Look."""
    valid.choice(shading, SHADINGS, "shading")
    valid.choice(sampling, SAMPLINGS, "sampling")
    backdrop = valid.colors(background, "background")
    if backdrop.shape != (3,):
        raise ValueError(f"background must be one (red, green, blue), not shape {backdrop.shape}")
    if shader is not None and not callable(shader):
        raise TypeError(f"shader must be a function, as in shader=toon, not {shader!r:.60}")
    if light is None:
        return Look([UNLIT], [_UNLIT_SOURCE], "flat", sampling, backdrop, shader)
    is_list = isinstance(light, list | tuple) and not any(isinstance(it, Real) for it in light)
    listed: Any = light if is_list else [light]
    lights = [it if isinstance(it, Light) else Sun(it) for it in listed] or [GLOOM]
    return Look(lights, [it.source() for it in lights], shading, sampling, backdrop, shader)


_UNLIT_SOURCE = UNLIT.source()
