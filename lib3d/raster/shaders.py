"""Shaders: a function of your own that colours the visible pixels, all at once, in numpy."""

import traceback
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled
from lib3d.geometry.directions import dots, units
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.texture import Texture
from lib3d.raster.atlas import atlas_of
from lib3d.raster.bands import in_bands
from lib3d.raster.corners import face_vertices
from lib3d.raster.filtering import read_texture
from lib3d.raster.fragments import Fragments, View, fragments_of
from lib3d.raster.lighting import PIXEL, SHADINGS
from lib3d.raster.look import Look, Shader
from lib3d.raster.rays import blended, depths_of
from lib3d.raster.spans import Layers
from lib3d.raster.stages import NOTHING, Model, Shadows, lit_colors, surface_colors


class Pixels:
    """What a shader is given. Each array has a row for each of the N pixels that show a face.

    A pixel has one more row for each see-through face in it. Places and directions are in the
    world, and directions have length 1. The arrays are the shader's own, to change as it likes.
    """

    def __init__(
        self,
        mesh: Mesh,
        model: Model,
        view: View,
        look: Look,
        layers: dict[range, Layers],
        shadows: Shadows | None,
        size: tuple[int, int],
    ) -> None:
        self._mesh, self._model, self._view, self._look = mesh, model, view, look
        self._shadows, self._size = shadows, size
        self._fragments = in_bands(
            lambda rows: compiled(fragments_of)(layers[rows].spans, *model[:2], view), size
        )
        self._parts, self._count = {}, 0  # Each band's part of our arrays.
        for rows, fragments in self._fragments.items():
            self._parts[rows] = slice(self._count, self._count + fragments.weights.shape[1])
            self._count = self._parts[rows].stop

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        names = [name for name in vars(Pixels) if name[0] != "_"]
        return f"<{len(self)} pixels, with {', '.join(names)}>"

    @cached_property
    def x(self) -> np.ndarray:
        """(N,): the column in the frame."""
        return self._of_spans(1) + np.arange(len(self))

    @cached_property
    def y(self) -> np.ndarray:
        """(N,): the row in the frame."""
        return self._of_spans(0)

    @cached_property
    def face(self) -> np.ndarray:
        """(N,): the face's number in the mesh."""
        return self._of_spans(3).astype(np.intp)

    @cached_property
    def depth(self) -> np.ndarray:
        """(N,): how far in front of the eye the point is."""
        return self._joined(1, lambda it, _: depths_of(it, self._mesh, self._view))[:, 0]

    @cached_property
    def point(self) -> np.ndarray:
        """(N, 3): the point on the face."""
        return self._blend(3, self._corners)

    @cached_property
    def normal(self) -> np.ndarray:
        """(N, 3): straight out of the surface, on the eye's side. It is smooth if the mesh is."""

        def at_corners(faces: np.ndarray) -> np.ndarray:
            _, normals = compiled(face_vertices)(*self._model[:3], faces, self._view.eye)
            return normals.T.reshape(-1, 3, 3)

        return self._directions(at_corners)

    @cached_property
    def tangent(self) -> np.ndarray:
        """(N, 3): along the surface, the way that u grows; with no uv, along an edge."""
        normals = self.normal

        def square_to_normal(fragments: Fragments, rows: range) -> np.ndarray:
            along = blended(fragments, self._uv_directions(fragments.faces)[0]).T
            normal = normals[self._parts[rows]]
            return units(along - normal * dots(along, normal)).T

        return self._joined(3, square_to_normal)

    @cached_property
    def bitangent(self) -> np.ndarray:
        """(N, 3): square to the normal and the tangent, on the side where v grows."""
        across = np.cross(self.normal, self.tangent)
        along = self._blend(3, lambda faces: self._uv_directions(faces)[1])
        return np.where(dots(across, along) < 0, -across, across)

    @cached_property
    def to_eye(self) -> np.ndarray:
        """(N, 3): from the point towards the eye."""
        return self._directions(lambda faces: self._view.eye - self._corners(faces))

    @cached_property
    def uv(self) -> np.ndarray:
        """(N, 2): the place on the texture, or zeros if the mesh has no uv."""
        uv = self._mesh.uv
        return np.zeros((len(self), 2)) if uv is None else self._blend(2, lambda faces: uv[faces])

    @cached_property
    def color(self) -> np.ndarray:
        """(N, 3): the surface's own colour, from 0 to 255, with its texture and with no light."""
        return self._joined(3, lambda _, rows: self._surface(rows, self._model))

    def read(
        self, texture: Texture, uv: ArrayLike | None = None, level: ArrayLike = 0
    ) -> np.ndarray:
        """The colours of any Texture, by `render`'s sampling: (N, 3), or (N, 4) with alpha.

        It is read at the pixels' own (u, v), with the mipmaps that suit them, or else at `uv`,
        in the mipmaps of `level`.
        """
        if uv is not None or np.any(level) or self._mesh.uv is None:
            return read_texture(texture, self.uv if uv is None else uv, self._look.sampling, level)
        channels = valid.instance(texture, Texture, "texture").pixels.shape[2]
        model = self._model._replace(
            **{name: getattr(self._model, name)[:0] for name in ("colors", "opacity", "textures")},
            uv=self._mesh.uv,
            atlas=atlas_of((texture,), self._look.sampling == "trilinear"),
        )
        found = self._joined(channels, lambda _, rows: self._surface(rows, model))
        found[:, 3:] *= 255
        return found.clip(max=255, out=found)

    def lit(self, normal: ArrayLike | None = None, color: ArrayLike | None = None) -> np.ndarray:
        """(N, 3): the colours under `render`'s lights and shadows.

        Give a `normal`, of any length, or a `color`, to light that in place of the surface's own.
        """
        normals = None if normal is None else self._triples(normal, "normal")
        colors = None if color is None else self._triples(color, "color")
        shading = SHADINGS.index(self._look.shading) if normal is None else PIXEL

        def light(fragments: Fragments, rows: range) -> np.ndarray:
            part, rgba = self._parts[rows], self._surface(rows, self._model)
            if colors is not None:
                rgba[:3] = colors[part].T
            if not len(self._look.lights):
                return rgba
            lighting = self._look.lights, shading, self._shadows(rows) if self._shadows else NOTHING
            own = NOTHING if normals is None else units(normals[part]).T.astype("f4", order="C")
            model, eye = self._model, self._view.eye
            return compiled(lit_colors)(fragments, model, eye, lighting, 0, own, rgba)

        return self._joined(3, light)

    def interpolate(self, values: ArrayLike) -> np.ndarray:
        """(N, K): your own `values` at the corners of the mesh's faces, (F, 3, K), blended."""
        known, count = valid.numbers(values, "values", keep=np.float64), len(self._mesh.faces)
        if known.ndim != 3 or known.shape[:2] != (count, 3):
            raise ValueError(f"values must have shape ({count}, 3, K), not {known.shape}")
        return self._blend(known.shape[2], lambda faces: known[faces])

    def _joined(self, count: int, stage: Callable[[Fragments, range], np.ndarray]) -> np.ndarray:
        """(N, count): the first rows of what a stage gives for each band."""
        joined = np.empty((len(self), count))

        def run(rows: range) -> None:
            for column, values in enumerate(stage(self._fragments[rows], rows)[:count]):
                joined[self._parts[rows], column] = values

        in_bands(run, self._size)
        return joined

    def _blend(self, count: int, at_corners: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return self._joined(count, lambda it, _: blended(it, at_corners(it.faces)))

    def _directions(self, at_corners: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return self._joined(3, lambda it, _: units(blended(it, at_corners(it.faces)).T).T)

    def _of_spans(self, column: int) -> np.ndarray:
        """A column of the spans, for each of their pixels. `left` is less the span's first row."""
        spans = np.concatenate([it.spans for it in self._fragments.values()], dtype=np.int64)
        lengths = spans[:, 2] - spans[:, 1]
        spans[:, 1] -= lengths.cumsum() - lengths
        return spans[:, column].repeat(lengths.astype(np.intp))

    def _surface(self, rows: range, model: Model) -> np.ndarray:
        return compiled(surface_colors)(self._fragments[rows], model, self._view.spacing)

    def _corners(self, faces: np.ndarray) -> np.ndarray:
        return self._mesh.vertices.take(self._mesh.faces.take(faces, 0), 0)

    def _triples(self, values: ArrayLike, name: str) -> np.ndarray:
        array = valid.numbers(values, name, keep=np.float64)
        if array.shape not in ((3,), (len(self), 3)):
            raise ValueError(f"{name} must have shape ({len(self)}, 3) or (3,), not {array.shape}")
        return np.broadcast_to(array, (len(self), 3))

    def _uv_directions(self, faces: np.ndarray) -> np.ndarray:
        """The ways along each face in which u alone grows, and v alone, at each of its corners."""
        a, b, c = self._corners(faces).swapaxes(0, 1)
        ways = np.array([b - a, c - a])
        if self._mesh.uv is not None:
            uv = self._mesh.uv[faces]
            (u1, v1), (u2, v2) = (uv[:, 1:] - uv[:, :1]).transpose(1, 2, 0)[..., None]
            sign = np.sign(u1 * v2 - u2 * v1)
            along = np.array([(b - a) * v2 - (c - a) * v1, (c - a) * u1 - (b - a) * u2])
            ways = np.where(sign, sign * along, ways)
        return ways[:, :, None].repeat(3, axis=2)


def run_shader(shader: Shader, given: Pixels) -> dict[range, np.ndarray]:
    """Each band's part of the colours that `shader` returns. A fault becomes a short ValueError."""
    if not len(given):
        return {}
    name, count = f"the shader {getattr(shader, '__name__', '')}".strip(), len(given)
    try:
        answer = shader(given)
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
            f"({given.x[broken[0]]}, {given.y[broken[0]]}): look for a division by 0, "
            "or a root or power of a negative number"
        )
    return {rows: colors[part] for rows, part in given._parts.items()}


def _place(error: Exception) -> str:
    """The last line that ran in the shader's own file."""
    calls = traceback.extract_tb(error.__traceback__)[1:]
    own = [call for call in calls if call.filename == calls[0].filename]
    if not own:
        return ""
    return f" at line {own[-1].lineno}" + (f", `{own[-1].line}`" if own[-1].line else "")
