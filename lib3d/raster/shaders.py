"""Shaders: a function of your own that colours the visible pixels, all at once, in numpy."""

import traceback
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.geometry.directions import dots, units
from lib3d.geometry.texture import Texture
from lib3d.raster.filtering import read_texture
from lib3d.raster.fragments import Fragments
from lib3d.raster.look import Look, Shader
from lib3d.raster.several_lights import Reaching, lit_colors


class Pixels:
    """What a shader is given. Each array has a row for each of the N pixels that show a face.

    A pixel has one more row for each see-through face in it. Places and directions are in the
    world, and directions have length 1. The arrays are the shader's own, to change as it likes.
    """

    def __init__(self, fragments: Fragments, look: Look, reaching: Reaching) -> None:
        self._fragments, self._look, self._reaching = fragments, look, reaching

    def __len__(self) -> int:
        return self._fragments.count

    def __repr__(self) -> str:
        names = [name for name in vars(Pixels) if name[0] != "_"]
        return f"<{len(self)} pixels, with {', '.join(names)}>"

    @cached_property
    def x(self) -> np.ndarray:
        """(N,): the column in the frame."""
        return self._fragments.x.copy()

    @cached_property
    def y(self) -> np.ndarray:
        """(N,): the row in the frame."""
        return self._fragments.y.copy()

    @cached_property
    def face(self) -> np.ndarray:
        """(N,): the face's number in the mesh."""
        return self._fragments.each(self._fragments.span_faces)

    @cached_property
    def depth(self) -> np.ndarray:
        """(N,): how far in front of the eye the point is."""
        return self._fragments.depth.copy()

    @cached_property
    def point(self) -> np.ndarray:
        """(N, 3): the point on the face."""
        return self._fragments.point.copy()

    @cached_property
    def normal(self) -> np.ndarray:
        """(N, 3): straight out of the surface, on the eye's side. It is smooth if the mesh is."""
        return units(self._fragments.blend(self._fragments.corner_normals))

    @cached_property
    def tangent(self) -> np.ndarray:
        """(N, 3): along the surface, the way that u grows; with no uv, along an edge."""
        along = self._fragments.each(self._uv_directions[0])
        return units(along - self.normal * dots(along, self.normal))

    @cached_property
    def bitangent(self) -> np.ndarray:
        """(N, 3): square to the normal and the tangent, on the side where v grows."""
        across = np.cross(self.normal, self.tangent)
        return np.where(
            dots(across, self._fragments.each(self._uv_directions[1])) < 0, -across, across
        )

    @cached_property
    def to_eye(self) -> np.ndarray:
        """(N, 3): from the point towards the eye."""
        return units(self._fragments.view.eye - self._fragments.point)

    @cached_property
    def uv(self) -> np.ndarray:
        """(N, 2): the place on the texture, or zeros if the mesh has no uv."""
        return self._fragments.uv.copy()

    @cached_property
    def color(self) -> np.ndarray:
        """(N, 3): the surface's own colour, from 0 to 255, with its texture and with no light."""
        return self._fragments.color.copy()

    def read(
        self, texture: Texture, uv: ArrayLike | None = None, level: ArrayLike = 0
    ) -> np.ndarray:
        """The colours of any Texture, by `render`'s sampling: (N, 3), or (N, 4) with alpha.

        It is read at the pixels' own (u, v), with the mipmaps that suit them, or else at `uv`,
        in the mipmaps of `level`.
        """
        if uv is not None or np.any(level):
            return read_texture(texture, self.uv if uv is None else uv, self._look.sampling, level)
        channels = valid.instance(texture, Texture, "texture").pixels.shape[2]
        return self._fragments.read(texture)[:, :channels]

    def lit(self, normal: ArrayLike | None = None, color: ArrayLike | None = None) -> np.ndarray:
        """(N, 3): the colours under `render`'s lights and shadows.

        Give a `normal`, of any length, or a `color`, to light that in place of the surface's own.
        """
        normals = None if normal is None else self._triples(normal, "normal")
        colors = self._fragments.color if color is None else self._triples(color, "color")
        return lit_colors(self._fragments, self._look, self._reaching, colors, normals)

    def interpolate(self, values: ArrayLike) -> np.ndarray:
        """(N, K): your own `values` at the corners of the mesh's faces, (F, 3, K), blended."""
        known = valid.numbers(values, "values", keep=np.float64)
        faces = len(self._fragments.mesh.faces)
        if known.ndim != 3 or known.shape[:2] != (faces, 3):
            raise ValueError(f"values must have shape ({faces}, 3, K), not {known.shape}")
        return self._fragments.blend(known.take(self._fragments.span_faces, 0))

    def _triples(self, values: ArrayLike, name: str) -> np.ndarray:
        array = valid.numbers(values, name, keep=np.float64)
        if array.shape not in ((3,), (len(self), 3)):
            raise ValueError(f"{name} must have shape ({len(self)}, 3) or (3,), not {array.shape}")
        return array if array.ndim == 2 else np.tile(array, (len(self), 1))

    @cached_property
    def _uv_directions(self) -> tuple[np.ndarray, np.ndarray]:
        """For each span, the ways along its face in which u alone grows, and v alone."""
        fragments = self._fragments
        a, b, c = fragments.corners.swapaxes(0, 1)
        if fragments.mesh.uv is None:
            return b - a, c - a
        uv = fragments.mesh.uv.take(fragments.span_faces, 0)
        (u1, v1), (u2, v2) = (uv[:, 1:] - uv[:, :1]).transpose(1, 2, 0)[..., None]
        way = np.sign(u1 * v2 - u2 * v1)
        along_u, along_v = (b - a) * v2 - (c - a) * v1, (c - a) * u1 - (b - a) * u2
        return np.where(way, way * along_u, b - a), np.where(way, way * along_v, c - a)


def run_shader(shader: Shader, fragments: Fragments, look: Look, reaching: Reaching) -> np.ndarray:
    """The colours that `shader` returns. Whatever goes wrong becomes a short ValueError."""
    name, count = f"the shader {getattr(shader, '__name__', '')}".strip(), fragments.count
    try:
        answer = shader(Pixels(fragments, look, reaching))
    except Exception as error:
        raise ValueError(
            f"{name} stopped{_place(error)}: {type(error).__name__}: {error}"
        ) from None
    if answer is None:
        raise ValueError(f"{name} returned nothing: end it with a return of its colours")
    colors = valid.array_of(answer, f"what {name} returns", "biuf")
    if colors.shape != (count, 3):
        raise ValueError(
            f"{name} must return a red, green and blue for each pixel, shape ({count}, 3), "
            f"not {colors.shape}"
        )
    if not np.isfinite(colors).all():
        broken = np.flatnonzero(~np.isfinite(colors).all(axis=1))
        raise ValueError(
            f"{name} returned NaN or infinity for {len(broken)} of {count} pixels, first at "
            f"({fragments.x[broken[0]]}, {fragments.y[broken[0]]}): look for a division by 0, "
            "or a root or power of a negative number"
        )
    return np.ascontiguousarray(colors, float)


def _place(error: Exception) -> str:
    """The last line that ran in the shader's own file."""
    calls = traceback.extract_tb(error.__traceback__)[1:]
    own = [call for call in calls if call.filename == calls[0].filename]
    if not own:
        return ""
    return f" at line {own[-1].lineno}" + (f", `{own[-1].line}`" if own[-1].line else "")
