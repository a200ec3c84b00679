"""Small jobs that between them run every compiled loop, as the lessons run it."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from lib3d import Camera, Lamp, Mesh, Sun, Texture, render
from lib3d.compiling import compiled
from lib3d.effects import water
from lib3d.effects.isosurface import Field
from lib3d.effects.propagation import ExtremaGraph
from lib3d.effects.shadow_maps import lit_by_maps
from lib3d.effects.shadow_rays import lit_by_rays
from lib3d.effects.shadow_volumes import shadow_volume, volume_counts
from lib3d.effects.shadows import shadow_of
from lib3d.effects.tunnel import Tunnel
from lib3d.geometry import arithmetic, clipping, sorting, transforms
from lib3d.geometry.screen import screen_triangles
from lib3d.geometry.shapes import box, torus
from lib3d.raster.filtering import read_texture
from lib3d.raster.lighting import SHADINGS, flat_colors
from lib3d.raster.lines import LINE_METHODS, draw_lines
from lib3d.raster.rays import interpolate
from lib3d.raster.sampling import SAMPLINGS
from lib3d.raster.shaders import Pixels
from lib3d.raster.triangles import triangle_spans
from lib3d.visibility import METHODS, zbuffer

SIZE = (61, 40)
CAMERA = Camera(40, 40, 150, yaw=20, pitch=-30, near=90)  # The near plane cuts the ring.
LAMP = Lamp((-120, 200, -90), 400, shine=0.5)


def _noise(*shape: int) -> np.ndarray:
    return np.random.default_rng(1).random(shape)


def _scene() -> Mesh:
    return torus(60, 24, 10) + box(150, 30, 40).turned(10, 20, 30)


def _methods() -> Any:
    frames = (
        render(_scene(), CAMERA, SIZE, method, cull, light=LAMP)
        for method, cull in product(METHODS, (True, False))
    )
    taught = zbuffer.draw(screen_triangles(_scene(), CAMERA, SIZE), SIZE)
    banded = render(_scene(), CAMERA, (400, 250))
    return [(it.faces, it.writes, repr(it.stats)) for it in (*frames, taught, banded)]


def _shading() -> Any:
    mesh = _scene().smoothed()
    mesh = mesh.replaced(uv=5 * _noise(len(mesh.faces), 3, 2) - 2)
    return [
        render(skin, CAMERA, SIZE, cull=False, light=LAMP, shading=how, sampling=read).pixels
        for wrap in ("repeat", "mirror", "clamp")
        for skin in (mesh, mesh.textured(Texture(255 * _noise(5, 7, 3), wrap)))
        for how, read in product(SHADINGS, SAMPLINGS)
    ]


def _layers() -> Any:
    mesh = _scene().smoothed()
    mesh = mesh.replaced(uv=3 * _noise(len(mesh.faces), 3, 2), double_sided=True)
    mesh = mesh.textured((700 * _noise(9, 6, 4) - 220).clip(0, 255))
    lights = [LAMP, Lamp((90, 150, -60))]
    solid = mesh.textured(255 * _noise(64, 40, 3))
    return [
        render(skin, CAMERA, SIZE, light=lights, shading="pixel", sampling=read).pixels
        for skin, read in product((solid, mesh + solid.moved(9).replaced(opacity=0.7)), SAMPLINGS)
    ]


def _shaders() -> Any:
    texture = Texture(255 * _noise(9, 6, 4))

    def shader(pixel: Pixels) -> np.ndarray:
        return pixel.lit(pixel.normal + pixel.tangent, pixel.read(texture)[:, :3])

    frame = render(_scene(), CAMERA, SIZE, light=LAMP, shader=shader)
    return frame.pixels, read_texture(texture, _noise(9, 2), "trilinear", 3 * _noise(9))


def _geometry() -> Any:
    corners = 400 * _noise(7, 3) - 200
    return (
        triangle_spans(40 * _noise(3, 2)),
        transforms.transform(transforms.turning(10, 20, 30), corners),
        clipping.clip_polygon(corners, clipping.view_boundaries(CAMERA, SIZE)),
        [draw_lines(90 * _noise(9, 2, 2) - 20, SIZE, method) for method in LINE_METHODS],
    )


def _shadows() -> Any:
    mesh = _scene().smoothed()
    frame = render(mesh, CAMERA, SIZE)
    points = interpolate(mesh, CAMERA, frame.faces, mesh.vertices[mesh.faces])
    return (
        render(mesh, CAMERA, SIZE, light=[LAMP, Sun((1, 0.3, 0))], shadows=True).pixels,
        shadow_of(mesh, sun=(1, 2, 1)).vertices,
        lit_by_maps(mesh, LAMP, points, resolution=64),
        lit_by_rays(mesh, LAMP, points),
        volume_counts(shadow_volume(mesh, LAMP), CAMERA, frame),
    )


def _effects() -> Any:
    heights = water.Pond(SIZE).replay([water.Drop(20, 15)], 25)
    tunnel, inside = Tunnel(Texture(255 * _noise(8, 8, 3))), Camera(40, 40, 0, yaw=20)
    return water.paint(heights, 255 * _noise(*heights.shape, 3)), tunnel.draw(inside, SIZE, 8)


def _isosurfaces() -> Any:
    plane, space = Field(_noise(9, 8)), Field(_noise(7, 6, 5))
    cells = [ExtremaGraph(field).search(0.5).cells for field in (plane, space)]
    return plane.contour(0.5), space.surface(0.5).vertices, cells


def _arithmetic() -> Any:
    from lib3d.course import fast_arithmetic, radix_sort  # Late, so the first job starts sooner.

    depths = _noise(300) - 0.5
    return (
        sorting.depth_order(depths),
        compiled(radix_sort.bubble_sort)(depths),
        [arithmetic.square_root(n) for n in (0, 0.3, 23, 1e12)],
        [error for *_, error in fast_arithmetic.race(100)],
    )


JOBS: dict[str, Callable[[], Any]] = {
    # A first picture needs this last, so it is made ready while the kernel compiles the rest.
    "flat light": lambda: flat_colors(_scene(), LAMP),
    "hidden surfaces": _methods,
    "light and textures": _shading,
    "transparency and several lights": _layers,
    "points, lines and polygons": _geometry,
    "shadows": _shadows,
    "shaders": _shaders,
    "water and tunnels": _effects,
    "isosurfaces": _isosurfaces,
    "sorting and arithmetic": _arithmetic,
}
