"""How closely lights, mipmaps, blending and samples agree with their judges. Run it for a table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from opengl_shader_peer import OpenGLShaderPeer

from lib3d import Camera, Lamp, Mesh, Sun, render
from lib3d.compiling import compiled
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box, checkerboard, sphere, torus
from lib3d.palette import BLUE, GREEN, RED
from lib3d.raster.corners import corner_table
from lib3d.raster.fragments import fragments_of
from lib3d.raster.mipmaps import mipmap_levels
from lib3d.raster.rays import blended, view_of
from lib3d.raster.shaders import Pixels
from lib3d.raster.spans import spans_in

SIZE = (320, 200)
CAMERA = Camera(300, 300, 330, yaw=25, pitch=-24)
LOW_CAMERA = Camera(250, 250, 0, (0, 40, 0), yaw=17, pitch=-9)
LIGHTS = (
    Sun((1, 2, -1), ambient=0.2, strength=0.5),
    Lamp((-150, 90, -60), 300, ambient=0.2, color=(255, 120, 60), shine=0.7),
    Lamp((140, 60, -120), 200, ambient=0.2, color=(60, 140, 255), shine=0.4),
)


def _things() -> Mesh:
    ground = checkerboard(4, 4, 90).moved(y=-45)
    return join(torus(70, 26, 40), sphere(34, 32), box(40, 90, 40).moved(x=130), ground).smoothed()


def _floor() -> Mesh:
    squares = np.random.default_rng(2).integers(0, 256, (16, 16, 3)).repeat(8, 0).repeat(8, 1)
    return checkerboard(1, 1, 4000).textured(squares, 25)


def _against_opengl(mesh: Mesh, camera: Camera, lights: tuple = (), samples: int = 1) -> np.ndarray:
    options = {"light": lights or None, "shading": "pixel", "sampling": "trilinear"}
    with OpenGLShaderPeer(mesh, SIZE, lights, samples) as peer:
        theirs = peer.pixels(camera)
    return abs(render(mesh, camera, SIZE, samples=samples, **options).pixels - theirs).max(axis=2)


def lights() -> np.ndarray:
    return _against_opengl(_things(), CAMERA, LIGHTS)


def corner_colors() -> np.ndarray:
    mesh = _things()
    colors = np.random.default_rng(1).integers(0, 256, mesh.vertices.shape)
    return _against_opengl(mesh.replaced(corner_colors=colors[mesh.faces]), CAMERA)


def blending() -> np.ndarray:
    """OpenGL gets the solids, and then the panes from far to near. We get them in reverse."""
    panes = [
        box(150, 110, 1, color).moved(0.3 * z, 0, z).replaced(opacity=opacity)
        for z, color, opacity in ((60, RED, 0.7), (0, GREEN, 0.5), (-80, BLUE, 0.3))
    ]
    fronts = [
        pane.replaced(faces=pane.faces[:2], colors=pane.colors[:2], uv=None) for pane in panes
    ]
    with OpenGLShaderPeer(join(_things(), *fronts), SIZE) as peer:
        theirs = peer.pixels(CAMERA)
    return abs(render(join(*fronts[::-1], _things()), CAMERA, SIZE).pixels - theirs).max(axis=2)


def four_samples() -> np.ndarray:
    return _against_opengl(_things(), CAMERA, samples=4)


def shadows() -> np.ndarray:
    """Each side has its own map and bias, so they differ along the shadows' edges."""
    options = {"light": LIGHTS[0], "shading": "pixel", "shadows": True}
    with OpenGLShaderPeer(_things(), SIZE, LIGHTS[:1], shadows=True) as peer:
        theirs = peer.pixels(CAMERA)
    return abs(render(_things(), CAMERA, SIZE, **options).pixels - theirs).max(axis=2)


def trilinear() -> np.ndarray:
    return _against_opengl(_floor(), LOW_CAMERA)


def trilinear_at_its_levels() -> np.ndarray:
    """OpenGL has one level for each 2×2 quad. This takes its levels, to judge the filter alone."""
    floor = _floor()
    with OpenGLShaderPeer(floor, SIZE) as peer:
        theirs = peer.pixels(LOW_CAMERA)
    with OpenGLShaderPeer(floor, SIZE, sampling="levels") as peer:
        level = peer.levels(LOW_CAMERA)

    def shader(pixel: Pixels) -> np.ndarray:
        return pixel.read(floor.textures[0], pixel.uv, level[pixel.y, pixel.x])

    ours = render(floor, LOW_CAMERA, SIZE, sampling="trilinear", shader=shader)
    return abs(ours.pixels - theirs).max(axis=2)


def levels() -> np.ndarray:
    """In levels, and not in steps of colour."""
    floor = _floor()
    faces = render(floor, LOW_CAMERA, SIZE).faces
    view = view_of(LOW_CAMERA, SIZE)
    fragments = compiled(fragments_of)(spans_in(faces, 0), floor.vertices, floor.faces, view)
    table, uv = (
        corner_table(floor.uv, fragments.faces),
        blended(fragments, floor.uv[fragments.faces]),
    )
    sizes = np.full((2, len(fragments.faces)), float(len(floor.textures[0].pixels)))
    with OpenGLShaderPeer(floor, SIZE, sampling="levels") as peer:
        theirs = peer.levels(LOW_CAMERA)[faces >= 0].clip(0)
    return abs(compiled(mipmap_levels)(fragments, table, uv, sizes) - theirs)


def sixty_four_samples(mesh: Mesh, camera: Camera) -> np.ndarray:
    """A frame eight times as wide and tall, with each block of 8×8 pixels averaged."""
    (width, height), zoomed = SIZE, replace(camera, sx=8 * camera.sx, sy=8 * camera.sy)
    large = render(mesh, zoomed, (8 * width, 8 * height)).pixels
    return large.reshape(height, 8, width, 8, 3).mean(axis=(1, 3))


def filter_errors() -> dict[str, float]:
    """The root mean square of each way's difference from 64 samples."""
    floor, things, errors = _floor(), _things(), {}
    ways = [{"sampling": name} for name in ("nearest", "bilinear", "trilinear")]
    ways += [{"sampling": "trilinear", "samples": 4}]
    edges = [{"samples": count} for count in (1, 4, 9, 16)]
    for name, mesh, camera, tried in (
        ("floor", floor, LOW_CAMERA, ways),
        ("edges", things, CAMERA, edges),
    ):
        truth = sixty_four_samples(mesh, camera)
        for options in tried:
            gaps = render(mesh, camera, SIZE, **options).pixels - truth
            errors[" ".join(map(str, [name, *options.values()]))] = np.sqrt((gaps**2).mean())
    return errors


BY_OPENGL: list[Callable[[], np.ndarray]] = [
    lights,
    corner_colors,
    blending,
    four_samples,
    shadows,
    trilinear,
    trilinear_at_its_levels,
]

if __name__ == "__main__":
    for measure in BY_OPENGL:
        gaps = measure()
        print(measure.__name__, *(f"{(gaps <= n).mean():.2%} within {n}" for n in (1, 3)))
    print(f"levels: median {np.median(levels()):.3f}, 99% within {np.quantile(levels(), 0.99):.3f}")
    for name, error in filter_errors().items():
        print(f"{name}: {error:.2f}")
