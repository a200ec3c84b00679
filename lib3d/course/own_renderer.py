"""Lesson 26: the reader's file, its progress, and what it can draw once it is finished."""

import time
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from IPython.display import display

from lib3d import Camera, Lamp, Mesh, render
from lib3d.color import mix
from lib3d.course.contents import COVER_SIZE, Lesson
from lib3d.course.milestones import island, report
from lib3d.course.milestones.calling import Renderer
from lib3d.course.milestones.judging import SEED, judge
from lib3d.course.milestones.packing import aimed, packed, placed
from lib3d.course.milestones.progress import Progress, examine, read_source
from lib3d.course.milestones.stages import MILESTONES, STAGES
from lib3d.course.milestones.starter import AMBIENT, NEAR, SKY
from lib3d.course.milestones.writing import write_starter
from lib3d.geometry.shapes import checkerboard
from lib3d.palette import GREY, NIGHT, WHITE
from lib3d.raster.lines import draw_lines
from lib3d.teaching import Drawing, Exercise, Panel
from lib3d.teaching.links import address_of, linked
from lib3d.teaching.mode import current_mode
from lib3d.teaching.saving import real_place
from lib3d.teaching.together import compiled_together

SIZE = (240, 150)
SMALLER = 4  # times, each way, for a renderer that is not compiled
_LAMP = Lamp(island.LAMP[:3], ambient=AMBIENT)


def goal(milestone: int, size: tuple[int, int] = island.SIZE) -> Panel:
    """The island at one milestone, from 1, as the package draws it."""
    mesh, camera = island.island(), island.VIEWS[min(milestone, 9) - 1]
    camera = replace(camera, sx=camera.sx * size[0] / 160, sy=camera.sy * size[0] / 160)
    if milestone < 3:
        corners = camera.to_screen(mesh.vertices, size)[mesh.faces]
        ends = np.stack([corners, np.roll(corners, 1 - milestone, axis=1)], axis=2)
        ink = draw_lines(ends.reshape(-1, 2, 2), size, "bresenham")
        pixels = np.where(ink[..., None] > 0, WHITE, NIGHT).astype(np.uint8)
    else:
        options: dict[str, Any] = {"light": _LAMP if milestone > 6 else None, "background": SKY}
        if milestone == 3:
            options |= {"method": "painter", "cull": False, "order": range(len(mesh.faces))}
        bare = mesh if milestone > 7 else mesh.replaced(textures=[], face_textures=None)
        pixels = render(bare, camera, size, shadows=milestone > 8, **options).pixels
    return Panel(pixels, f"{milestone}. {MILESTONES[milestone - 1].title}", zoom=480 // size[0])


def start(name: str, solved: int = 0) -> Path:
    """Write a starter called `name`, unless there is such a file, and show a link to it."""
    path = real_place(Path(name))
    try:
        write_starter(path, solved)
        words = "is new"
    except FileExistsError:
        words = "is there already, and was left as it is"
    link = linked(escape(name), address_of(name) if current_mode() == "live" else "")
    display({"text/html": f"<b>{link}</b> {words}.", "text/plain": f"{name} {words}."}, raw=True)
    return path


def check_renderer(path: Path | str) -> None:
    """Show how far the file has got, as it was last saved."""
    progress = Progress(Path(path).name)
    for step in examine(read_source(Path(path)), str(path)):
        progress.add(step)
    html = report.progress_html(progress, lambda lesson: address_of(f"{lesson}.ipynb"))
    display({"text/html": html, "text/plain": report.progress_text(progress)}, raw=True)


def sample_report(function: Any) -> None:
    """Show what the check says of one function, which has the name of one in the file."""
    renderer, stage = Renderer("", "a cell"), STAGES[function.__name__]
    renderer.names = function.__globals__
    finding = judge(stage, renderer.attempt(stage, SEED))
    heading = f"{report.MARKS[finding.status][0]} {stage.name}"
    words = "\n".join([heading, *report.explained(finding)])
    display({"text/html": report.finding_html(finding, heading), "text/plain": words}, raw=True)


class Racer:
    """The `render` in the reader's file, compiled if it can be. `note` says how it runs."""

    def __init__(self, path: Path | str) -> None:
        self.renderer = Renderer(read_source(Path(path)), str(path))
        self.fast: Any = None
        stage = STAGES["render"]
        self.works = judge(stage, self.renderer.attempt(stage, SEED)).status == "passed"
        self.note = "Your render does not pass yet. Until it does, only lib3d's picture is shown."
        if self.works:
            try:
                fast = compiled_together(self.renderer.names["render"])
                fast(*packed(island.island()), island.LAMP, island.LAMP, 8.0, 16, 10, 16)
                self.fast, self.note = fast, "Your render is compiled."
            except (TypeError, ValueError, OSError, LookupError, ArithmeticError) as error:
                self.note = f"Your render runs as plain Python, at a smaller size, for {error}"

    def race(self, mesh: Mesh, camera: Camera, lamp: Sequence[float], map_size: int = 0) -> list:
        """Yours and lib3d's pictures of `mesh`, with their times. The lamp points at the origin."""
        shrink = SMALLER if self.works and not self.fast else 1
        size, lens = (SIZE[0] // shrink, SIZE[1] // shrink), camera.sx / shrink
        camera = replace(camera, sx=lens, sy=lens, near=NEAR)
        options: dict[str, Any] = {"light": Lamp(lamp, ambient=AMBIENT), "background": SKY}
        started = time.perf_counter()
        ours = render(mesh, camera, size, shadows=map_size > 0, **options)
        shown: list = [Panel(ours, "lib3d's", zoom=2 * shrink, lossy=shrink == 1)]
        if self.works:
            times = {"lib3d": time.perf_counter() - started}
            scene = (
                *packed(mesh),
                placed(camera),
                aimed(lamp),
                float(lens),
                *size,
                map_size // shrink,
            )
            started = time.perf_counter()
            yours = np.clip(self._draw(*scene), 0, 255).round().astype(np.uint8)
            times = {"yours": time.perf_counter() - started} | times
            shown = [replace(shown[0], picture=yours, title="Yours"), *shown]
            shown.append({name: f"{1000 * seconds:.0f} ms" for name, seconds in times.items()})
        return shown

    def _draw(self, *scene: Any) -> Any:
        if self.fast:
            return self.fast(*scene)
        # It has passed its check, so it needs no budget, which would slow it.
        return self.renderer.names["render"](*scene)


def on_a_floor(model: Mesh) -> Mesh:
    """`model`, two units across at most, standing at the origin on a chequered floor."""
    low, high = model.vertices.min(axis=0), model.vertices.max(axis=0)
    model = model.moved(*-(low + high) / 2).scaled(2 / ((high - low).max() or 1))
    floor = checkerboard(6, 6, 0.6, (WHITE, mix(WHITE, GREY, 0.5)))
    return model.moved(y=-model.vertices[:, 1].min()) + floor


def array_diagram() -> Drawing:
    """One triangle's three rows, with what each column holds."""
    view, names = Drawing((620, 190)), ["x", "y", "z", "u", "v", "red", "green", "blue"]
    rows = [(-1, 0, 4, 0, 0), (0, 2, 5, 0.5, 1), (1, 0, 4, 1, 0)]
    for k, name in enumerate(names):
        view.text((172 + 58 * k, 52), name, GREY)
        for n, row in enumerate(rows):
            left, top = 144 + 58 * k, 66 + 36 * n
            view.box((left, top), (left + 56, top + 34), mix(NIGHT, SKY if k < 3 else GREY, 0.3))
            view.text((left + 28, top + 17), f"{(*row, 230, 159, 0)[k]:g}", halo=False)
    for n in range(3):
        view.text((132, 83 + 36 * n), f"triangles[0, {n}]", anchor="end")
    view.text((230, 22), "the place", SKY)
    view.text((462, 22), "attributes", WHITE)
    return view


def _depths(triangles: np.ndarray) -> np.ndarray:
    return triangles[:, :, 2].min(axis=1)


def _tagged(triangles: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.dstack([triangles, np.outer(values, (1, 1, 1))])


def _any_triangles(random: np.random.Generator, count: int = 2) -> np.ndarray:
    return random.integers(1, 10, (count, 3, 4)) * 1.0


_ONE = np.array([[(-1, 0, 4), (0, 2, 5), (1, 0, 3)]], float)

nearest_exercise = Exercise(
    _depths,
    cases=[(_ONE,)],
    random_case=lambda random: (_any_triangles(random),),
    mistakes={
        "That reads the third corner. z is column 2 of every corner: [:, :, 2].": (
            lambda triangles: triangles[:, 2].min(axis=1)
        ),
        "That is one number for the whole scene. Give one for each triangle.": (
            lambda triangles: triangles[:, :, 2].min()
        ),
        "The nearest corner has the smallest z.": lambda triangles: triangles[:, :, 2].max(axis=1),
    },
)

tag_exercise = Exercise(
    _tagged,
    cases=[(_ONE, np.array([0.5]))],
    random_case=lambda random: (_any_triangles(random), random.random(2).round(2)),
    mistakes={
        "The new column goes last, so that the place stays first.": (
            lambda triangles, values: np.roll(_tagged(triangles, values), 1, axis=2)
        ),
    },
)

LESSON = Lesson(
    "26_your_own_renderer",
    "Your own renderer",
    "Ten milestones, from an empty file to a renderer that is all yours.",
    lambda: goal(10, COVER_SIZE).picture,
)
