"""How a fragment gets its colour: interpolate, read the texture, shadow, light, blend.

Each stage is a short loop over a batch of fragments, which a processor does many at a time.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lib3d.compiling import kernel
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.texture import Texture
from lib3d.geometry.vectors import ONE, Vector
from lib3d.raster.atlas import Atlas, atlas_of
from lib3d.raster.blending import blank_canvas, blend_over, round_to_pixels
from lib3d.raster.corners import corner_table, face_centers, face_vertices
from lib3d.raster.fragments import Fragments, View, fragments_of, interpolate_table
from lib3d.raster.lighting import FLAT, PIXEL, add_light, light_points
from lib3d.raster.mipmaps import mipmap_levels
from lib3d.raster.sampling import PER_BYTE, SAMPLINGS, TRILINEAR, sample

BATCH = 8000  # fragments, whose arrays all fit in the processor's cache
WHITE = Texture([[(255, 255, 255)]])  # what a face with no texture reads

# For the rows of a band, the share of each light that reaches each fragment, or no rows for all.
Shadows = Callable[[range], np.ndarray]


def no_shadows(_rows: range) -> np.ndarray:
    return np.empty((0, 0), np.float32)


class Model(NamedTuple):
    """A mesh, as compiled code takes it. What the mesh lacks has no rows."""

    vertices: np.ndarray
    faces: np.ndarray
    normals: np.ndarray  # (3 F, 3)
    colors: np.ndarray  # (F, 1 or 3, 3), unless they are all white under a texture
    opacity: np.ndarray  # (F, 1, 1)
    uv: np.ndarray  # (F, 3, 2)
    textures: np.ndarray  # (F, 1, 1), if faces differ: the number of each one's in the atlas
    atlas: Atlas
    sampling: int


def model_of(mesh: Mesh, sampling: str) -> Model:
    """The Model of a mesh that has been checked."""
    colors = mesh.colors[:, None] if mesh.corner_colors is None else mesh.corner_colors
    textures, uv, numbers = mesh.textures, mesh.uv, mesh.face_textures
    if numbers is None or not len(numbers):
        textures, uv, numbers = (WHITE,), None, None
    elif numbers.min() < 0:
        textures = (*textures, WHITE)
        numbers = numbers % len(textures)
    return Model(
        mesh.vertices,
        mesh.faces,
        _rows(mesh.corner_normals, 3),
        colors[:0] if uv is not None and colors.min() == 255 else colors,
        _rows(mesh.opacity, 1, 1),
        _rows(uv, 3, 2),
        _rows(numbers if len(textures) > 1 else None, 1, 1),
        atlas_of(textures, sampling == "trilinear"),
        SAMPLINGS.index(sampling),
    )


def _rows(values: np.ndarray | None, *shape: int) -> np.ndarray:
    return np.asarray(() if values is None else values, float).reshape(-1, *shape)


@kernel
def paint_spans(
    spans: np.ndarray,
    solid: int,
    model: Model,
    view: View,
    lighting: tuple[np.ndarray, int, np.ndarray],
    band: tuple[int, int, np.ndarray, np.ndarray],
) -> None:
    """Colour one band. Its first `solid` spans hide what is behind them, whatever their alpha."""
    (lights, shading, shadows), (top, width, background, pixels) = lighting, band
    canvas, no_normals = blank_canvas(pixels, background), np.empty((3, 0), np.float32)
    first = done = 0
    while first < len(spans):
        stop = batch_end(spans, first, solid if first < solid else len(spans))
        fragments = fragments_of(spans[first:stop], model.vertices, model.faces, view)
        rgba = surface_colors(fragments, model, view.spacing)
        if len(lights):
            lamps = lights, shading, shadows, done
            rgba = lit_colors(fragments, model, view.eye, lamps, no_normals, rgba)
        for n in range(rgba.shape[1] if first < solid else 0):
            rgba[3, n] = ONE
        blend_over(fragments.spans, rgba, top, width, canvas)
        first, done = stop, done + rgba.shape[1]
    round_to_pixels(canvas, pixels)


@kernel
def batch_end(spans: np.ndarray, first: int, last: int) -> int:
    """Where the batch that starts with span `first` stops, at `last` or before."""
    count = 0
    while first < last and count < BATCH:
        count += int(spans[first, 2] - spans[first, 1])
        first += 1
    return first


@kernel
def surface_colors(fragments: Fragments, model: Model, spacing: float) -> np.ndarray:
    """(4, N): each fragment's colour before any light, and its alpha, from 0 to 1."""
    count = fragments.weights.shape[1]
    if len(model.uv):
        rgba = texture_colors(fragments, model, spacing)
    else:
        rgba = np.ones((4, count), np.float32)
    own = np.empty((3, count), np.float32)
    if len(model.colors):
        interpolate_table(fragments, corner_table(model.colors, fragments.faces), own)
        scale = PER_BYTE if len(model.uv) else ONE
        for channel in range(3):
            for n in range(count):
                rgba[channel, n] = rgba[channel, n] * scale * own[channel, n]
    if len(model.opacity):
        interpolate_table(fragments, corner_table(model.opacity, fragments.faces), own)
        for n in range(count):
            rgba[3, n] *= own[0, n]
    return rgba


@kernel
def texture_colors(fragments: Fragments, model: Model, spacing: float) -> np.ndarray:
    """(4, N): what each fragment reads from its face's texture."""
    count, faces = fragments.weights.shape[1], fragments.faces
    corners, uv = corner_table(model.uv, faces), np.empty((2, count))
    interpolate_table(fragments, corners, uv)
    numbers, textures = np.zeros((1, len(faces))), np.zeros((1, count), np.float32)
    if len(model.textures):
        numbers = corner_table(model.textures, faces)
        interpolate_table(fragments, numbers, textures)
    if model.sampling == TRILINEAR:
        sizes = np.empty((2, len(faces)))
        for slot in range(len(faces)):
            _, width, height, _, _ = model.atlas.images[int(numbers[0, slot]), 0]
            sizes[0, slot], sizes[1, slot] = width * spacing, height * spacing
        levels = mipmap_levels(fragments, corners, uv, sizes)
    else:
        levels = np.zeros(count, np.float32)
    return sample(model.atlas, textures[0], uv, levels, model.sampling)


@kernel
def lit_colors(
    fragments: Fragments,
    model: Model,
    eye: Vector,
    lighting: tuple[np.ndarray, int, np.ndarray, int],
    own_normals: np.ndarray,
    rgba: np.ndarray,
) -> np.ndarray:
    """`rgba` under a table of lights. A shader may bring a normal of its own for each fragment.

    `shadows` has the share of each light that arrives, from column `done` on, or else no rows.
    """
    (lights, shading, shadows, done), count = lighting, rgba.shape[1]
    points, normals = light_places(fragments, model, eye, lights, shading, own_normals)
    total = np.zeros((4, count), np.float32)
    for number in range(len(lights)):
        answers = light_points(points, normals, eye, lights, number)
        if shading != PIXEL:
            at_corners, answers = answers, np.empty((2, count), np.float32)
            interpolate_table(fragments, at_corners, answers)
        if len(shadows):
            arriving = shadows[number, done:]
            for n in range(count):
                answers[0, n] *= arriving[n]
                answers[1, n] *= arriving[n]
        add_light(rgba, answers, lights, number, total)
    for n in range(count):
        total[3, n] = rgba[3, n]
    return total


@kernel
def light_places(
    fragments: Fragments,
    model: Model,
    eye: Vector,
    lights: np.ndarray,
    shading: int,
    own_normals: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The points and normals where light is worked out: each face's, corner's or fragment's."""
    if shading == FLAT:
        return face_centers(model.vertices, model.faces, fragments.faces, eye, True)
    corners, normals = face_vertices(
        model.vertices, model.faces, model.normals, fragments.faces, eye
    )
    if shading != PIXEL:
        return corners, normals
    count, needs_points = fragments.weights.shape[1], False
    for light in lights:
        needs_points |= light[3] > 0 or light[9] > 0
    points = np.empty((3, count if needs_points else 0))
    if needs_points:
        interpolate_table(fragments, corners, points)
    if own_normals.size:
        return points, own_normals
    blended = np.empty((3, count), np.float32)
    interpolate_table(fragments, normals, blended)
    return points, blended
