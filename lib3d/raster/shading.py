"""From the faces that each pixel shows to its colour. Whatever is hidden is never shaded."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from lib3d import palette, valid
from lib3d.compiling import compiled
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.raster import quick_shading
from lib3d.raster.blending import lay_over
from lib3d.raster.fragments import Fragments
from lib3d.raster.lighting import lit_faces
from lib3d.raster.look import Lights, Look, Shader, look_of
from lib3d.raster.rays import View, checked_faces, spans_in, view_of
from lib3d.raster.several_lights import lit_colors
from lib3d.raster.shaders import run_shader

# For a light's number, the share of it that reaches each of some fragments.
Shadows = Callable[[int, Fragments], np.ndarray]


def shade(
    mesh: Mesh,
    camera: Camera,
    faces: np.ndarray,
    light: Lights = None,
    shading: str = "flat",
    sampling: str = "nearest",
    background: ArrayLike = palette.NIGHT,
    lit: ArrayLike | None = None,
    shader: Shader | None = None,
) -> np.ndarray:
    """The pixels for a frame's `faces`, all taken as solid. The options are those of `render`.

    `lit` casts shadows: it is the share of the light, from 0 to 1, that reaches each pixel.
    """
    look = look_of(light, shading, sampling, background, shader)
    mesh = valid.instance(mesh, Mesh, "mesh").checked()
    faces = checked_faces(faces, len(mesh.faces))
    view = view_of(valid.instance(camera, Camera, "camera"), faces.shape[::-1])
    if lit is None:
        return paint(mesh, view, faces, look)
    shares = valid.numbers(valid.array_of(lit, "lit", "biuf") * 1.0, "lit", keep=np.float64)
    if shares.shape != faces.shape or not 0 <= shares.min() <= shares.max() <= 1:
        raise ValueError(f"lit must be a number from 0 to 1 for each pixel, shape {faces.shape}")
    if _is_common(mesh, look):
        return quick_shading.by_spans(mesh, view, faces, look, shares)
    return paint_fragments(mesh, view, faces, look, lambda _, it: shares[it.y, it.x])


def paint(
    mesh: Mesh,
    view: View,
    faces: np.ndarray,
    look: Look,
    shadows: Shadows | None = None,
    veils: np.ndarray | None = None,
) -> np.ndarray:
    """What `paint_fragments` gives, by a short cut if there is one."""
    if shadows or veils is not None or not _is_common(mesh, look):
        return paint_fragments(mesh, view, faces, look, shadows, veils)
    if look.shading != "flat" or mesh.textures:
        return quick_shading.by_spans(mesh, view, faces, look, None)
    colors = mesh.colors if look.is_unlit else lit_faces(mesh, look.sources[0], view.eye)
    return quick_shading.by_table(faces, colors, look)


def paint_fragments(
    mesh: Mesh,
    view: View,
    faces: np.ndarray,
    look: Look,
    shadows: Shadows | None = None,
    veils: np.ndarray | None = None,
) -> np.ndarray:
    """The pixels of the solid `faces`, under the see-through spans of `veils`, far ones first."""
    spans = spans_in(faces)
    all_spans = spans if veils is None else np.vstack([spans, veils])
    fragments, pixels = Fragments(mesh, view, all_spans, look.sampling), look.backdrop(faces.shape)
    if not fragments.count:
        return pixels
    reaching = functools.cache(lambda light: shadows(light, fragments) if shadows else None)
    if look.shader is not None:
        colors = run_shader(look.shader, fragments, look, reaching)
    elif look.is_unlit:
        colors = fragments.color
    else:
        colors = lit_colors(fragments, look, reaching, fragments.color)
    alphas, solid = np.ones(fragments.count), np.count_nonzero(faces >= 0)
    if veils is not None:
        alphas[solid:] = fragments.alpha[solid:]
    canvas = pixels.astype(float)
    compiled(lay_over)(all_spans, colors, alphas, canvas)
    return np.rint(canvas, out=canvas).astype(np.uint8)


def needs_surface(mesh: Mesh, look: Look) -> bool:
    """Whether the mesh's textures, uv or normals will be read, and so have to be checked."""
    is_bare = isinstance(textures := getattr(mesh, "textures", ()), tuple) and not textures
    return not is_bare or look.shading != "flat" or look.shader is not None


def _is_common(mesh: Mesh, look: Look) -> bool:
    if look.shader is not None or mesh.corner_colors is not None:
        return False
    has_quick_light = len(look.lights) == 1 or look.shading == "pixel"
    return has_quick_light and all(texture.is_solid for texture in mesh.textures)
