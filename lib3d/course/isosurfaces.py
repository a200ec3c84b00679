"""Lesson 19: metaballs, a hilly map, and pictures of cells."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from lib3d import Camera, Mesh, Sun, render
from lib3d.color import Color, mix
from lib3d.course.contents import COVER_SIZE, Lesson
from lib3d.effects.isosurface import Field
from lib3d.effects.propagation import ExtremaGraph, Search, find_extrema
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box
from lib3d.palette import BLUE, GREEN, GREY, NIGHT, ORANGE, PINK, RED, SKY, SLATE, WHITE, YELLOW
from lib3d.raster.frame import Frame
from lib3d.teaching import Drag, Drawing, Exercise, Panel, chart

Cell = tuple[int, int]

SUN = Sun((-2, 3, -3), ambient=0.3, shine=0.9, strength=1.15)
ORBIT = Drag("turn", "tilt")
SIDES = (3.6, 2.4, 1.6)
# (x, y, z, radius), in a box of those sides round the origin.
BALLS = [
    (-0.85, -0.3, 0, 0.44),
    (-0.3, 0.5, 0.1, 0.36),
    (0.2, -0.45, -0.1, 0.34),
    (0.62, 0.3, 0, 0.33),
    (1.16, -0.36, 0, 0.25),
]
BALL_COLORS = (SKY, PINK, YELLOW, GREEN, RED)
FRAMES = 36
# (x, y, radius, height), on a map of 36 by 22 cells. Three have their tops off its edge.
HILLS = [
    *[(8, 14, 4.2, 1), (14.2, 7, 3.2, 0.85), (25, 13, 6, 1.15), (25.6, 13.3, 2.3, -1)],
    *[(37.5, 1, 4.6, 1.1), (2, -2, 4.4, 1.1), (15, 24, 3.4, 1.2)],
]
SEARCH_KEY = {"tested on an arc": ORANGE, "tested on the boundary": PINK, "active": SKY}


def _shares(frame: int, cells: int) -> np.ndarray:
    """Each ball's own field. A ball swings in towards the middle and back once in FRAMES."""
    x, y, z = np.ix_(*(np.linspace(-n / 2, n / 2, round(cells * n / 3.6) + 1) for n in SIDES))
    phase, shares = math.tau * frame / FRAMES, []
    for number, (bx, by, bz, radius) in enumerate(BALLS):
        out = 1 - (0.3, 0.5)[number % 2] * math.sin(phase * (1 + number % 2) / 2) ** 2
        bx, by = out * bx, out * by - math.copysign(0.25, bx) * math.sin(phase) * (number % 2 == 0)
        shares.append(np.exp(-((x - bx) ** 2 + (y - by) ** 2 + (z - bz) ** 2) / radius**2))
    return np.array(shares)


def metaballs(frame: int = 0, cells: int = 36) -> np.ndarray:
    """Five balls, sampled on a grid that is `cells` long."""
    return _shares(frame, cells).sum(axis=0)


def painted(mesh: Mesh, frame: int = 0) -> Mesh:
    """A surface of `metaballs(frame)`, on which each ball's colour counts as its share does."""
    shares = _shares(frame, 36).max(axis=3).T[::-1] ** 1.5
    colors = shares @ BALL_COLORS / shares.sum(axis=2, keepdims=True)
    uv = (mesh.vertices[:, :2] + 0.5) / colors.shape[1::-1]
    return mesh.replaced(uv=uv[mesh.faces], textures=[colors], colors=None)


def hills() -> np.ndarray:
    """A map with two round hills, a crater, and slopes that run off the edge."""
    x, y = np.indices((37, 23))
    return np.sum([h * np.exp(-((x - a) ** 2 + (y - b) ** 2) / r**2) for a, b, r, h in HILLS], 0)


def two_islands() -> np.ndarray:
    """A map small enough to step through."""
    x, y = np.indices((12, 8))
    large, small = (x - 3) ** 2 + (y - 4) ** 2, (x - 8.5) ** 2 + (y - 2) ** 2
    return np.exp(-large / 4.5) + np.exp(-small / 3)


def photograph(
    mesh: Mesh,
    shape: Sequence[int],
    turn: float,
    tilt: float,
    size: tuple[int, int] = (440, 300),
    zoom: float = 1,
) -> Frame:
    """A mesh from a field of `shape`, lit, and seen from outside its box."""
    middle, scale = np.subtract(shape, 1) / 2, 2.05 * size[0] * zoom
    camera = Camera(scale, scale, 4 * middle[0], middle, turn, tilt)
    if mesh.corner_normals is None:
        return render(mesh, camera, size, light=SUN.direction)
    cull = bool(mesh.textures)  # The painted drops are closed. A growing surface shows its inside.
    return render(mesh, camera, size, cull=cull, light=SUN, shading="pixel", sampling="bilinear")


def _paper(samples: np.ndarray, size: tuple[int, int], margin: int = 10) -> Drawing:
    """An empty drawing with a map in its middle, and square cells."""
    across, up = np.subtract(samples.shape, 1)
    unit = max(across / (size[0] - 2 * margin), up / (size[1] - 2 * margin))
    wide, tall = size[0] * unit, size[1] * unit
    return Drawing(
        size, ((across - wide) / 2, (across + wide) / 2), ((up - tall) / 2, (up + tall) / 2)
    )


def _rule(view: Drawing, samples: np.ndarray) -> None:
    across, up = np.subtract(samples.shape, 1)
    view.lines([[(x, 0), (x, up)] for x in range(across + 1)], SLATE, 0.7)
    view.lines([[(0, y), (across, y)] for y in range(up + 1)], SLATE, 0.7)


def _fill(view: Drawing, samples: np.ndarray, layers: Sequence[tuple[Any, Any]]) -> None:
    """Colour cells from pairs of (cells, colour), and rule the grid over them."""
    colors = np.full((samples.shape[1] - 1, samples.shape[0] - 1, 3), NIGHT)
    for cells, color in layers:
        x, y = np.array(cells, int).reshape(-1, 2).T
        colors[y, x] = color
    view.cells(colors)
    _rule(view, samples)


def slice_map(samples: np.ndarray, level: float) -> Panel:
    """A 3D field's middle slice, with a bold line at `level` and faint ones at others."""
    middle = samples[:, :, samples.shape[2] // 2]
    view, field = _paper(middle, (270, 184), 4), Field(middle)
    for other in (0.2, 0.4, 0.6, 0.8):
        view.lines(field.contour(other).tolist(), mix(SLATE, SKY, other), 1)
    view.lines(field.contour(level).tolist(), YELLOW, 1.8)
    key = {"S = C": YELLOW, "0.2, 0.4, 0.6, 0.8": mix(SLATE, SKY, 0.5)}
    return Panel(view, "A slice through the middle", key=key)


def blocks_and_curve(samples: np.ndarray, level: float, segments: Sequence[Any]) -> list[Panel]:
    """A square on each inside sample, beside the curve that `segments` make."""
    blocks, curve = _paper(samples, (440, 300)), _paper(samples, (440, 300))
    inside, radius = np.argwhere(samples >= level).tolist(), min(3.5, 48 / len(samples))
    for x, y in inside:
        blocks.box((x - 0.5, y - 0.5), (x + 0.5, y + 0.5), BLUE)
    for view in blocks, curve:
        _rule(view, samples)
        view.dots(inside, SKY, radius)
    curve.lines(segments, YELLOW, 2.5)
    return [
        Panel(blocks, "A block on each inside sample", key={"inside: S ≥ C": SKY}),
        Panel(curve, "Marching squares", key={"S = C": YELLOW}),
    ]


def one_square(samples: np.ndarray, level: float, segments: Sequence[Any]) -> Panel:
    """One cell with its four numbers."""
    view = _paper(samples, (440, 300), 34)
    view.box((0, 0), (1, 1), outline=GREY)
    view.lines(segments, YELLOW, 3)
    view.dots([end for segment in segments for end in segment], YELLOW, 5)
    for x, y in np.ndindex(2, 2):
        view.dot((x, y), SKY if samples[x, y] >= level else SLATE, 10)
        view.text((x, y), f"{samples[x, y]:g}", offset=(60 * x - 30, 0), size=16)
    view.text((0.5, 0.5), f"average {samples.mean():g}", GREY)
    return Panel(view, f"One cell, with C = {level:g}", key={"inside": SKY, "outside": SLATE})


def cube_view(
    samples: np.ndarray, pieces: dict[Any, list[Any]], turn: float, tilt: float
) -> list[Panel]:
    """A cell whole and pulled apart. `pieces` maps each tetrahedron to its triangles."""
    camera, panels = Camera(1, 1, 8, (0.5, 0.5, 0.5), turn, tilt), []
    walk = next(iter(pieces))
    for title, apart, reach in ("The cell", 0, 0.115), ("Its six tetrahedra", 2.6, 0.22):
        view = Drawing((440, 330), (1 - reach * 4 / 3, 1 + reach * 4 / 3), (1 + reach, 1 - reach))
        for corners in sorted(pieces, key=lambda c: -camera.from_eye(np.mean(c, axis=0))[2]):
            shift = apart * (np.mean(corners, axis=0) - 0.5)
            spots = camera.to_screen(corners + shift, (2, 2))
            for side in itertools.combinations(spots, 3) if apart else ():
                view.polygon(side, PINK if corners == walk else BLUE, opacity=0.22)
            for i, j in itertools.combinations(range(4), 2):
                # Corners that follow each other on the walk share an edge of the cube itself.
                view.line(spots[[i, j]], *((GREY, 2) if j == i + 1 else (SLATE, 1)))
            for triangle in pieces[corners]:
                view.polygon(camera.to_screen(triangle + shift, (2, 2)), YELLOW, YELLOW, 0.4, 1)
            if corners == walk:
                view.line(spots, PINK, 5)
            for corner, spot in zip(corners, spots, strict=True):
                view.dot(spot, SKY if samples[corner] else GREY, 6 if samples[corner] else 3)
        for end, lift in () if apart else ((walk[0], 18), (walk[-1], -18)):
            view.text(camera.to_screen(end, (2, 2)), str(end), PINK, (0, lift))
        key = {"the surface": YELLOW} if apart else {"inside": SKY, "outside": GREY}
        panels.append(Panel(view, title, ORBIT, key | {"one walk": PINK}))
    return panels


def spreading(
    S: np.ndarray, C: float, found: Collection[Cell] | None, queue: Any, cell: Cell | None
) -> Panel:
    """The cells found so far, those that wait in the queue, and the one being tested."""
    view, done = _paper(S, (400, 262)), mix(NIGHT, BLUE, 0.8)
    _fill(view, S, [([*(found or ())], done), (queue or [], GREEN)])
    view.lines(Field(S).contour(C).tolist(), YELLOW, 2)
    if cell:
        view.box(cell, np.add(cell, 1), outline=WHITE, width=2.5)
    key = {"found": done, "in the queue": GREEN, "being tested": WHITE}
    return Panel(view, "Two islands", key=key)


def arc_panels(
    samples: np.ndarray, level: float, arcs: Sequence[Any], cells: list[Any], seeds: list[Any]
) -> list[Panel]:
    """One arc's `cells` on the map, beside the lowest and highest corner of each."""
    view, walked = _paper(samples, (500, 310)), mix(NIGHT, ORANGE, 0.6)
    _fill(view, samples, [(cells, walked), (seeds, GREEN)])
    view.lines(Field(samples).contour(level).tolist(), YELLOW, 2)
    view.lines(arcs, WHITE, 1.5)
    _mark_extrema(view, ExtremaGraph(Field(samples)))

    shades = [GREEN if cell in seeds else walked for cell in cells]
    ground = _bars(samples, level, cells, shades, "cells along the arc", (380, 310))
    key = {"on this arc": walked, "seed": GREEN}
    return [
        Panel(view, "Peaks ▲, pits ▼ and the arcs between them", key=key),
        Panel(ground, "Each cell, from lowest corner to highest"),
    ]


def list_panel(
    samples: np.ndarray,
    level: float,
    cells: list[Cell],
    group: Any,
    tested: Any,
    title: str,
    seeds: list[Cell] | None = None,
) -> Panel:
    """A boundary list, with its `group` of cells coloured by whether it is the one `tested`.

    `seeds` are marked as active. Left out, they are the cells that the package's scan finds.
    """
    active = set(map(tuple, Field(samples).scan(level).tolist()) if seeds is None else seeds)
    name, color = ("group tested", PINK) if group is tested else ("group skipped", BLUE)
    shades = [GREY if cell not in group else GREEN if cell in active else color for cell in cells]
    view = _bars(samples, level, cells, shades, "place in the list", (360, 250))
    key = {name: color, "active": GREEN, "outside the group": GREY}
    return Panel(view, f"{title}: a group of {len(group)}", key=key)


def rim_panel(
    samples: np.ndarray, level: float, rim: list[Cell], tested: list[Cell], seeds: list[Cell]
) -> Panel:
    """Where the boundary lists' cells lie on the map, in the colours of their bars."""
    view = _paper(samples, (360, 250))
    _fill(view, samples, [(rim, GREY), (tested, PINK), (seeds, GREEN)])
    view.lines(Field(samples).contour(level).tolist(), YELLOW, 2)
    key = {"tested": PINK, "active": GREEN, "not tested": GREY}
    return Panel(view, "The same cells on the map", key=key)


def _bars(
    samples: np.ndarray,
    level: float,
    cells: list[Any],
    shades: Sequence[Color],
    label: str,
    size: tuple[int, int],
) -> Drawing:
    """Each cell as a bar from its lowest corner to its highest, under a line at `level`."""
    line = {"level C": (level, level)}
    view = chart((0, len(cells)), line, label, "S", (0, 1.1), (YELLOW,), size)
    for step, (cell, shade) in enumerate(zip(cells, shades, strict=True)):
        corners = samples[cell[0] : cell[0] + 2, cell[1] : cell[1] + 2]
        view.box((step + 0.2, corners.min()), (step + 0.8, corners.max()), shade, shade)
    view.line([(0, level), (len(cells), level)], YELLOW, 2.5)
    return view


def _mark_extrema(view: Drawing, graph: ExtremaGraph) -> None:
    for points, sign in (graph.peaks, "▲"), (graph.pits, "▼"):
        for point in points:
            view.text(point, sign, size=17)


def search_map(samples: np.ndarray, level: float, graph: ExtremaGraph, found: Search) -> Panel:
    """A 2D search: the graph, the cells that were visited, and the curves found and missed."""
    view, field = _paper(samples, (660, 380)), Field(samples)
    key = {name: mix(NIGHT, color, 0.6) for name, color in SEARCH_KEY.items()}
    layers = zip((found.on_arcs, found.on_boundary, found.cells), key.values(), strict=True)
    _fill(view, samples, [*layers, (found.seeds, GREEN)])
    view.lines(field.contour(level).tolist(), GREY, 1.2)
    view.lines(field.contour(level, found.cells).tolist(), YELLOW, 2.2)
    view.lines(graph.arcs.tolist(), WHITE, 1.5)
    _mark_extrema(view, graph)
    return Panel(view, "Peaks ▲, pits ▼ and the arcs between them", key=key | {"seed": GREEN})


def cubes(cells: np.ndarray, color: Any, side: float) -> Mesh:
    """A cube in each cell."""
    cube = box(side, side, side)
    faces = cube.faces + 8 * np.arange(len(cells))[:, None, None]
    return Mesh((cells[:, None] + 0.5 + cube.vertices).reshape(-1, 3), faces.reshape(-1, 3), color)


def visited_cells(
    samples: np.ndarray, level: float, found: Search, count: int, turn: float, tilt: float
) -> list[Panel]:
    """A 3D search, after propagation has reached `count` cells."""
    tested = cubes(found.on_arcs, ORANGE, 0.7), cubes(found.on_boundary, PINK, 0.7)
    visited = join(*tested, cubes(found.cells[:count], SKY, 0.86))
    surface = Field(samples).surface(level, found.cells[:count])
    left, right = (photograph(mesh, samples.shape, turn, tilt) for mesh in (visited, surface))
    key = {name: c for name, c in SEARCH_KEY.items() if c != PINK or len(found.on_boundary)}
    return [
        Panel(left, "Visited cells", ORBIT, key),
        Panel(right, "The surface so far", ORBIT, lossy=True),
    ]


def _exits(rule: Callable[[Any, Any, float], bool]) -> Callable[..., list[bool]]:
    """A test of all four sides, from a rule for (one end's value, the other's, the level)."""

    def exits(corners: Sequence[float], C: float) -> list[bool]:
        return [rule(corners[k], corners[(k + 1) % 4], C) for k in range(4)]

    return exits


def _peaks(beats: Callable[[Any, Any, bool], bool]) -> Callable[..., bool]:
    """A test for peaks, from a rule for (its value, a neighbour's, whether that one is earlier)."""

    def is_peak(S: np.ndarray, x: int, y: int) -> bool:
        steps = [s for s in itertools.product((-1, 0, 1), repeat=2) if any(s)]
        return all(beats(S[x, y], S[x + i, y + j], (i, j) < (0, 0)) for i, j in steps)

    return is_peak


def _count_pieces(cells: Collection[Cell], reach: int = 1) -> int:
    steps = [s for s in itertools.product((-1, 0, 1), repeat=2) if np.dot(s, s) <= reach]
    left, pieces = set(cells), 0
    while left:
        queue, pieces = [left.pop()], pieces + 1
        for x, y in queue:
            touching = left & {(x + i, y + j) for i, j in steps}
            left -= touching
            queue += touching
    return pieces


def _peak_picture(answer: bool, S: np.ndarray, x: int, y: int) -> Drawing:
    view = _paper(S, (220, 220), 36)
    _rule(view, S)
    view.dot((x, y), GREEN if answer else GREY, 16)
    for spot in np.ndindex(S.shape):
        view.dot(spot, NIGHT, 13)
        view.text(spot, str(S[spot]), halo=False)
    caption = f"{'a peak' if answer else 'no peak'} (x runs right, y up)"
    view.text(((len(S) - 1) / 2, 0), caption, offset=(0, 25), size=12)
    return view


exits_exercise = Exercise(
    _exits(lambda p, q, C: (p >= C) != (q >= C)),
    cases=[
        ([9, 0, 0, 0], 5),
        ([5, 5, 0, 0], 5),
        ([9, 5, 9, 9], 5),
        ([9, 0, 9, 0], 5),
        ([5] * 4, 5),
    ],
    random_case=lambda random: (random.integers(0, 10, 4).tolist(), int(random.integers(1, 10))),
    mistakes={
        "A corner that equals C counts as inside.": _exits(lambda p, q, C: (p > C) != (q > C)),
        "A corner that equals C is inside, so a side from it to a lower one is crossed.": _exits(
            lambda p, q, C: (p - C) * (q - C) < 0
        ),
        "Either end of a side may be the inside one.": _exits(lambda p, q, C: p >= C > q),
        "Either end of a side may be the outside one.": _exits(lambda p, q, C: p < C <= q),
    },
)

peak_exercise = Exercise(
    _peaks(lambda own, other, earlier: own >= other if earlier else own > other),
    cases=[
        (np.array([[0, 0, 0], [0, 5, 0], [0, 5, 0], [0, 0, 0]]), 2, 1),
        (np.array([[0, 0, 0], [0, 5, 0], [0, 5, 0], [0, 0, 0]]), 1, 1),
        (np.array([[0, 0, 0, 0], [0, 5, 5, 0], [0, 0, 0, 0]]), 1, 2),
        (np.array([[0, 0, 0, 0], [0, 5, 5, 0], [0, 0, 0, 0]]), 1, 1),
        (np.array([[0, 0, 0, 0], [0, 0, 5, 0], [0, 5, 0, 0], [0, 0, 0, 0]]), 1, 2),
        (np.array([[0, 0, 0, 0], [0, 0, 5, 0], [0, 5, 0, 0], [0, 0, 0, 0]]), 2, 1),
        (np.array([[0, 0, 0, 0], [0, 5, 0, 0], [0, 0, 7, 0], [0, 0, 0, 0]]), 1, 1),
        (np.zeros((4, 4), int), 2, 2),
    ],
    random_case=lambda random: (random.integers(0, 3, (4, 4)) + np.pad([[1, 1], [1, 1]], 1), 1, 2),
    planted=_peaks(lambda own, other, earlier: own > other),
    draw=_peak_picture,
    mistakes={
        "Now every point of a plateau is a peak. A later equal neighbour must rule it out.": _peaks(
            lambda own, other, earlier: own >= other
        ),
        "That crowns the first point of a plateau. The task asks for the last.": _peaks(
            lambda own, other, earlier: own > other if earlier else own >= other
        ),
    },
    forbids={"Mend the comparison that is there. One line will do.": [ExtremaGraph, find_extrema]},
)

pieces_exercise = Exercise(
    lambda cells: _count_pieces(cells),
    cases=[
        *((set(),), ({(0, 0)},), ({(0, 0), (1, 1)},), ({(0, 0), (1, 0), (2, 0), (5, 0)},)),
        (set(itertools.product(range(3), repeat=2)) - {(1, 1)},),  # A ring.
    ],
    random_case=lambda random: ({*map(tuple, random.integers(0, 6, (16, 2)).tolist())},),
    mistakes={
        "Cells that touch only at a corner are not joined.": lambda cells: _count_pieces(cells, 2),
        "That counts cells. Take a whole piece out before you count again.": len,
        "That finds one piece. Start again from a cell that is left over.": lambda cells: min(
            len(cells), 1
        ),
    },
)


def _cover() -> np.ndarray:
    samples = metaballs()
    mesh = painted(Field(samples).surface(0.25))
    return photograph(mesh, samples.shape, -15, -15, COVER_SIZE).pixels


LESSON = Lesson(
    "19_isosurfaces",
    "Isosurfaces",
    "Turn a cloud of numbers into triangles, and skip the empty cells.",
    _cover,
)
