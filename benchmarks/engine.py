"""Times whole `render` calls beside Mesa's llvmpipe, mplot3d and pygame, against the targets.

Usage: engine.py [ROW ...] [--scene NAME] [--cpu]

The sides take turns, and each figure is a median by the clock. On a busy machine use --cpu, the
least CPU time: it adds up llvmpipe's threads, so it flatters lib3d. Exits 1 if a target is missed.
"""

import argparse
import os
import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
sys.path.append(str(Path(__file__).parents[1] / "tools"))

import numpy as np
import pygame
from agreement import LIGHTS
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from opengl_peer import OpenGLPainter
from opengl_shader_peer import OpenGLShaderPeer

from lib3d import Camera, Lamp, Mesh, Sun, Texture, render
from lib3d.geometry import shapes
from lib3d.geometry.mesh import join
from lib3d.palette import NIGHT

Draw = Callable[[], np.ndarray]
SUN = (1, 2, -3)
SECONDS_PER_RACE = 2
LEAST_ROUNDS = 5
MOST_FOR_PYTHON_LOOPS = 100_000  # triangles; mplot3d and pygame take seconds a frame beyond it
ABOUT_TEN = 12
LIT = {"light": SUN, "shading": "pixel", "sampling": "bilinear"}


@dataclass(frozen=True)
class Scene:
    mesh: Mesh
    size: tuple[int, int]

    @property
    def camera(self) -> Camera:
        return Camera(1.2 * self.size[1], 1.2 * self.size[1])

    def draw(self, **options: object) -> np.ndarray:
        return render(self.mesh, self.camera, self.size, **options).pixels


def speckled(mesh: Mesh) -> Mesh:
    """Each face in a colour of its own, so that drawing the wrong one shows."""
    return mesh.colored(np.random.default_rng(0).integers(60, 256, mesh.faces.shape))


def rings(triangles: int, size: tuple[int, int]) -> Scene:
    """Two linked rings, which hide parts of themselves and of each other."""
    ring = shapes.torus(62, 26, round((triangles / 2) ** 0.5))
    linked = ring.moved(x=-31) + ring.turned(pitch=90).moved(x=31)
    return Scene(speckled(linked.turned(yaw=20, pitch=50)), size)


def walls(layers: int) -> Scene:
    """Walls of two triangles, one behind another, each of which fills the frame."""
    wall = shapes.checkerboard(1, 1, 700).turned(pitch=90)
    return Scene(speckled(join(*(wall.moved(z=5 * n) for n in range(layers)))), (640, 480))


SCENES = {
    "1k": partial(rings, 1_000, (320, 200)),
    "6k": partial(rings, 6_000, (640, 480)),
    "70k": partial(rings, 70_000, (640, 480)),
    "1m": partial(rings, 1_000_000, (1920, 1080)),
    "walls": partial(walls, 2),
}


def mplot3d(scene: Scene) -> Draw:
    """A figure made once, with the scene's own perspective, and drawn again for each frame."""
    (width, height), camera = scene.size, scene.camera
    canvas = FigureCanvasAgg(Figure((width, height), dpi=1, facecolor=np.divide(NIGHT, 255)))
    axes = canvas.figure.add_axes((0, 0, 1, 1), projection="3d")
    axes.set_axis_off()
    axes.patch.set_visible(False)
    corners, colors = scene.mesh.vertices[scene.mesh.faces], scene.mesh.colors / 255
    faces = Poly3DCollection(corners, facecolors=colors, linewidths=0, antialiased=False)
    axes.add_collection3d(faces)
    faces.set_clip_on(False)
    canvas.draw()
    across, up = camera.sx / axes.transData.get_matrix().diagonal()[:2]
    x, y = axes.transData.inverted().transform((width / 2, height / 2))
    lens = [[across, 0, x, x * camera.sz], [0, up, y, y * camera.sz], [0, 0, 0, -1]]
    axes.get_proj = lambda: np.array([*lens, [0, 0, 1, camera.sz]])

    def draw() -> np.ndarray:
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3]

    return draw


def pygame_polygons(scene: Scene) -> Draw:
    """The usual pygame renderer: numpy projects, culls and sorts, and draw.polygon fills."""
    surface, mesh, camera = pygame.Surface(scene.size), scene.mesh, scene.camera

    def draw() -> np.ndarray:
        corners = camera.to_screen(mesh.vertices, scene.size)[mesh.faces]
        u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        front = np.flatnonzero(u[:, 0] * v[:, 1] > u[:, 1] * v[:, 0])
        order = front[np.argsort(-mesh.vertices[mesh.faces[front], 2].sum(axis=1))]
        surface.fill(NIGHT)
        for color, points in zip(mesh.colors[order].tolist(), corners[order].tolist(), strict=True):
            pygame.draw.polygon(surface, color, points)
        pixels = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8)
        return pixels.reshape(*scene.size[::-1], 3)

    return draw


def same_pixels(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Alike but for rounding and a few edges: OpenGL snaps corners to 1/256 of a pixel."""
    return (np.abs(ours.astype(int) - theirs).max(axis=2) > 3).mean() < 0.005


def same_but_for_edges(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """OpenGL has one mipmap level for a quad, and one colour for a triangle's samples."""
    return np.abs(ours.astype(int) - theirs).mean() < 1


def same_outline(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """For peers that fill edges inclusively, and so give many pixels to a neighbouring face."""
    covered = [(pixels != NIGHT).any(axis=2) for pixels in (ours, theirs)]
    return (covered[0] != covered[1]).sum() < 0.06 * covered[0].sum()


def peak_megabytes(draw: Draw) -> float:
    """The most that one call holds at once, in numpy's arrays and Numba's."""
    tracemalloc.start()
    draw()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


class Bench:
    """Runs races, prints a line for each, and remembers whether every target held."""

    def __init__(self, scene: str | None, cpu: bool) -> None:
        self.only, self.all_held = scene, True
        self.clock, self.summary = (
            (time.process_time, min) if cpu else (time.perf_counter, statistics.median)
        )

    def scenes(self, *names: str) -> Iterator[tuple[str, Scene]]:
        return ((name, SCENES[name]()) for name in names if self.only in (None, name))

    def race(
        self, label: str, ours: Draw, theirs: Draw, most: float | None, alike: Callable | None
    ) -> None:
        """Time both in turn. `most` is the highest ratio that meets the target."""
        pictures = ours(), theirs()  # This also compiles both sides' code.
        if alike and not alike(*pictures):
            sys.exit(f"{label}: the two sides drew different pictures")
        rounds, end = [], time.perf_counter() + SECONDS_PER_RACE
        while len(rounds) < LEAST_ROUNDS or time.perf_counter() < end:
            rounds.append((self.milliseconds(ours), self.milliseconds(theirs)))
        self.report(label, *map(self.summary, zip(*rounds, strict=True)), "ms", most)

    def milliseconds(self, draw: Draw) -> float:
        start = self.clock()
        draw()
        return 1000 * (self.clock() - start)

    def report(self, label: str, ours: float, theirs: float, unit: str, most: float | None) -> None:
        held = most is None or ours <= most * theirs
        self.all_held &= held
        verdict = "" if most is None else f"at most {most:g}: {'met' if held else 'MISSED'}"
        figures = f"{ours:8.2f} {unit} {theirs:8.2f} {unit} {ours / theirs:7.3f}×"
        print(f"  {label:36}{figures}  {verdict}", flush=True)

    def against_opengl(self, label: str, scene: Scene, most: float, **options: object) -> None:
        with OpenGLPainter(scene.mesh, scene.size, **options) as peer:
            theirs = partial(peer.pixels, scene.camera)
            self.race(label, partial(scene.draw, **options), theirs, most, same_pixels)


def unlit(bench: Bench) -> None:
    """Unlit z-buffer: lib3d, llvmpipe"""
    for name, scene in bench.scenes(*SCENES):
        bench.against_opengl(name, scene, 0.6)


def waves() -> np.ndarray:
    v, u = np.mgrid[:256, :256] * (2 * np.pi / 256)
    return 150 + 100 * np.sin(np.dstack([3 * u, 2 * v, u + v]))


def textured(bench: Bench) -> None:
    """Textured and lit: lib3d, llvmpipe"""
    for name, plain in bench.scenes("6k", "70k", "walls"):
        scene = Scene(plain.mesh.smoothed().textured(waves(), 3), plain.size)
        for shading, sampling in ("flat", "nearest"), ("gouraud", "nearest"), ("pixel", "bilinear"):
            label = f"{name}, {shading}, {sampling}"
            bench.against_opengl(label, scene, 0.6, light=SUN, shading=shading, sampling=sampling)


def modern(bench: Bench) -> None:
    """Textured, and lit at each pixel: lib3d, llvmpipe"""
    for name, plain in bench.scenes("6k", "70k", "walls"):
        scene = Scene(plain.mesh.smoothed().textured(waves(), 3), plain.size)
        for label, lights, sampling, samples in [
            ("trilinear", [Sun(SUN)], "trilinear", 1),
            ("three lights", LIGHTS, "bilinear", 1),
            ("samples=4", [Sun(SUN)], "bilinear", 4),
        ]:
            options = {"light": lights, "sampling": sampling, "samples": samples}
            with OpenGLShaderPeer(scene.mesh, scene.size, lights, samples, sampling, "f1") as peer:
                ours = partial(scene.draw, shading="pixel", **options)
                theirs = partial(peer.bytes, scene.camera)
                most = 0.6 if samples == 1 else 1
                bench.race(f"{name}, {label}", ours, theirs, most, same_but_for_edges)


def with_panes(mesh: Mesh) -> Mesh:
    """`mesh` behind three panes of glass in its own texture, from far to near."""
    pane = shapes.checkerboard(1, 1, 75).turned(pitch=90).smoothed().textured(mesh.textures[0])
    panes = (pane.moved(15 * n, 0, -115 - 5 * n).replaced(opacity=0.4) for n in (-1, 0, 1))
    return join(mesh, *panes)


def shadows_and_glass(bench: Bench) -> None:
    """Textured and lit, with a sun's shadows or with blending: lib3d, llvmpipe"""
    for name, plain in bench.scenes("6k", "70k", "walls"):
        mesh = plain.mesh.smoothed().textured(waves(), 3)
        # OpenGL is handed its panes in order, and a map that is ready fitted. We work both out.
        for label, shown, shadows in ("shadows", mesh, True), ("glass", with_panes(mesh), False):
            scene, options = Scene(shown, plain.size), ([Sun(SUN)], 1, "bilinear", "f1", shadows)
            with OpenGLShaderPeer(scene.mesh, scene.size, *options) as peer:
                ours = partial(scene.draw, **LIT, shadows=shadows)
                theirs = partial(peer.bytes, scene.camera)
                bench.race(f"{name}, {label}", ours, theirs, None, same_but_for_edges)


def features(bench: Bench) -> None:
    """Rings over a floor, textured and lit: with a feature, without it"""
    holes = np.dstack([waves(), 255 * (waves()[..., 0] > 150)])
    floor = shapes.checkerboard(1, 1, 600).moved(y=-80).textured(waves(), 4)
    many = [Texture(np.roll(waves(), n, 0)[::4, ::4]) for n in range(200)]
    lamp = {"light": Lamp((-31, 0, 0)), "shadows": True}
    bumpy = {"shader": lambda pixel: pixel.lit(pixel.normal + 0.2 * pixel.tangent)}
    for name, plain in bench.scenes("1k", "6k", "70k"):
        rings = plain.mesh.smoothed().textured(floor.textures[0], 3)
        scene, count = rings + floor, len(rings.faces)
        cut_out = rings.textured(Texture(holes, cutoff=0.5), 3) + floor
        tints = np.random.default_rng(0).integers(99, 256, (count + 2, 3, 3))
        patched = rings.replaced(textures=many, face_textures=np.arange(count) * 200 // count)
        without = partial(Scene(scene, plain.size).draw, **LIT)
        for label, mesh, options, most in [
            ("corner colours", scene.replaced(corner_colors=tints), {}, 1.5),
            ("cut-outs", cut_out, {}, 3),
            ("glass", rings.replaced(opacity=0.5) + floor, {}, 4),
            ("a sun's shadows", scene, {"shadows": True}, 4),
            ("a lamp's shadows", scene, lamp, 8),
            ("cut-outs, lamp's shadows", cut_out, lamp, None),
            ("200 textures", patched + floor, {}, None),
            ("a shader", scene, bumpy, None),
            ("shader, shadows, samples", scene, bumpy | {"shadows": True, "samples": 4}, None),
        ]:
            ours = partial(Scene(mesh, plain.size).draw, **LIT | options)
            bench.race(f"{name}, {label}", ours, without, most, None)


def memory(bench: Bench) -> None:
    """Memory: taken, allowed"""
    mesh = SCENES["70k"]().mesh.smoothed().textured(waves(), 3) + walls(1).mesh.moved(z=120)
    lamps = [Lamp((150 * np.cos(n), 150 * np.sin(n), -99), strength=0.02) for n in range(100)]
    small = Scene(mesh, (320, 200))
    for label, scene, options, most in [
        ("a kept 320×200 frame, samples=4", small, {"samples": 4}, 1.5),
        ("4096×4096 with shadows", Scene(mesh, (4096, 4096)), {"shadows": True}, 800),
        ("100 lamps with shadows", Scene(mesh, (640, 480)), {"shadows": True, "light": lamps}, 300),
    ]:
        small.draw(**LIT | options)  # So that the compiler's memory is not counted.
        tracemalloc.start()
        frame = render(scene.mesh, scene.camera, scene.size, **LIT | options)
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        del frame
        bench.report(label, (kept if scene is small else peak) / 1e6, most, "MB", 1)


def python_peers(bench: Bench) -> None:
    """Unlit z-buffer: lib3d, another Python library"""
    for name, scene in bench.scenes(*SCENES):
        if len(scene.mesh.faces) <= MOST_FOR_PYTHON_LOOPS or bench.only:
            bench.race(f"{name}, mplot3d", scene.draw, mplot3d(scene), 0.1, same_outline)
            bench.race(f"{name}, pygame", scene.draw, pygame_polygons(scene), None, same_outline)


def painters(bench: Bench) -> None:
    """Ten layers deep: reverse painter, painter"""
    tiles = shapes.checkerboard(16, 12, 24).turned(pitch=90)
    tiled = Scene(speckled(join(*(tiles.moved(z=5 * n) for n in range(10)))), (640, 480))
    for label, scene in ("20 triangles", walls(10)), ("3,840 triangles", tiled):
        reverse, forward = (partial(scene.draw, method=it) for it in ("reverse_painter", "painter"))
        bench.race(label, reverse, forward, 1, np.array_equal)


def scaling(bench: Bench) -> None:
    """Ten times the work: after, before"""
    million, small = SCENES["1m"](), SCENES["6k"]()
    for label, after, before in [
        ("100,000 to a million triangles", million, rings(100_000, million.size)),
        ("640×480 to 2024×1518", Scene(small.mesh, (2024, 1518)), small),
    ]:
        bench.race(label, after.draw, before.draw, ABOUT_TEN, None)
        bench.report(label, *map(peak_megabytes, (after.draw, before.draw)), "MB", ABOUT_TEN)
    mesh = sum(part.nbytes for part in vars(million.mesh).values() if isinstance(part, np.ndarray))
    bench.report(
        "1m with its mesh, of the limit", peak_megabytes(million.draw) + mesh / 1e6, 500, "MB", 1
    )


BY_SCENE = unlit, textured, modern, shadows_and_glass, features, python_peers
ROWS = {row.__name__: row for row in (*BY_SCENE, painters, scaling, memory)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--scene", choices=SCENES, help="only this scene, in the rows that have it")
    parser.add_argument("--cpu", action="store_true", help="least CPU time, for a busy machine")
    options = parser.parse_args()
    if set(options.rows) - set(ROWS):
        parser.error(f"a row is one of {', '.join(ROWS)}")
    with OpenGLPainter(shapes.box(), (1, 1)) as peer:
        print(f"{peer.renderer}; {os.cpu_count()} cores, with a load of {os.getloadavg()[0]:.1f}")
    bench = Bench(options.scene, options.cpu)
    for name in options.rows or list(ROWS)[: len(BY_SCENE) if options.scene else None]:
        print(ROWS[name].__doc__)
        ROWS[name](bench)
    return 0 if bench.all_held else 1


if __name__ == "__main__":
    sys.exit(main())
