"""Lesson 18: a tiled tunnel, a flight through it, and diagrams of rays and blocks."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from lib3d import Camera, Texture
from lib3d.course.contents import COVER_SIZE, Lesson
from lib3d.effects.tunnel import Tunnel, unwrapped, wall_distance
from lib3d.geometry.directions import units
from lib3d.palette import BLUE, GREY, NIGHT, ORANGE, RED, SKY, SLATE, WHITE, YELLOW
from lib3d.teaching import Drawing, Exercise, Panel, pixel_grid
from lib3d.teaching.buffers import HEAT

FRAMES = 120
ERROR_STEPS = (2, 8, 16, 32, 64)


def _tiles() -> Texture:
    """Bevelled blue tiles, with a glowing ring across them and a pale rail along them."""
    v, u = (np.indices((256, 256)) + 0.5) / 256
    column, row = u * 8, v * 8
    tints = np.random.default_rng(18).random((8, 8, 1))[row.astype(int), column.astype(int)]
    to_joint = np.minimum(0.5 - abs(column % 1 - 0.5), 0.5 - abs(row % 1 - 0.5))[..., None]
    pixels = (BLUE + tints * np.subtract(SKY, BLUE)) * np.clip(0.3 + 8 * to_joint, 0, 1)
    for away, width, color in [
        (u - 0.25, 0.01, WHITE),
        (v - 0.5, 0.05, RED),
        (v - 0.5, 0.032, ORANGE),
        (v - 0.5, 0.013, YELLOW),
    ]:
        pixels += (color - pixels) * np.exp(-((away / width) ** 4))[..., None]
    return Texture(pixels)


def _two_tone(texture: Texture) -> Texture:
    """Three copies side by side, to go once round: blue at the seam, and red opposite it."""
    cool = np.tile(texture.pixels, (1, 3, 1))
    warm = cool.max(axis=2, keepdims=True) / max(RED) * RED
    share = np.clip(0.5 + 2 * np.cos(np.linspace(0, math.tau, cool.shape[1])), 0, 1)[:, None]
    return Texture((cool + share * (warm - cool)).clip(0, 255))


tiles = _tiles()
two_tone = _two_tone(tiles)


def flight(frame: int, yaw: float = 0, pitch: float = 0) -> Camera:
    """A swooping path that ends as it began, six textures further on."""
    phase = math.tau * frame / FRAMES
    position = 48 * math.sin(phase), 36 * math.sin(2 * phase), 1200 * frame / FRAMES
    yaw, pitch = yaw - 32 * math.sin(phase), pitch + 14 * math.cos(phase)
    return Camera(128, 128, 0, position, yaw, pitch, 360 * frame / FRAMES)


def turn_colors(turns: np.ndarray) -> np.ndarray:
    """Angles from half a turn one way to half a turn the other, as blue to orange."""
    share = (turns[..., None] + 0.5).clip(0, 1)
    return (BLUE + share * np.subtract(ORANGE, BLUE)).astype(np.uint8)


def tables(turns: np.ndarray, depth: np.ndarray) -> list[Panel]:
    """The middle of the old tunnel's two tables."""
    shades = (255 * np.clip(depth[:, 25:-25] / 900, 0, 1)).astype(np.uint8)
    angle_key, depth_key = {"−½": BLUE, "+½ turn": ORANGE}, {"0": (0, 0, 0), "900": WHITE}
    return [
        Panel(turn_colors(turns[:, 25:-25]), "Table of turns", key=angle_key, zoom=1, lossy=True),
        Panel(shades, "Table of z", key=depth_key, zoom=1, lossy=True),
    ]


def end_on(x: float, y: float, ray: Sequence[float], roots: Sequence[float]) -> list[Panel]:
    """The tunnel seen along its axis, with a ray's two roots, and the parabola that has them."""
    view = Drawing((440, 320), (-187, 187), (-136, 136))
    angles = np.linspace(0, math.tau, 73)
    view.polygon(100 * np.column_stack([np.cos(angles), np.sin(angles)]), SLATE, SKY, 0.35, 3)
    view.dot((0, 0), GREY, 2.5)
    view.text((0, 0), "axis", GREY, (0, 13))
    plot = Drawing((440, 320), (-300, 300), (-13_000, 15_000))
    plot.arrow((-290, 0), (290, 0), GREY)
    plot.text((285, 0), "t", GREY, (0, -14))
    plot.line([(0, -10_500), (0, 11_000)], SLATE)
    plot.text((0, 13_000), "above 0: outside the wall", GREY)
    plot.text((0, -11_700), "below 0: inside", GREY)
    middle, reach = np.mean(roots), math.sqrt(11_000 + (roots[1] - roots[0]) ** 2 / 4)
    along = middle + np.linspace(-reach, reach, 61)
    plot.line([(t, (t - roots[0]) * (t - roots[1])) for t in along], SKY, 2.5)
    plot.dot((0, roots[0] * roots[1]), YELLOW, 6)
    for t, color in zip(roots, (GREY, ORANGE), strict=True):
        hit = x + t * ray[0], y + t * ray[1]
        view.line([(x, y), hit], color, 2, dashed=t < 0)
        # Each label goes where no curve can: outside the circle, and under the parabola's arm.
        outwards, under = (0.48 * hit[0], -0.24 * hit[1]), (math.copysign(36, t), 16)
        for drawing, spot, offset in (view, hit, outwards), (plot, (t, 0), under):
            drawing.dot(spot, color, 6)
            drawing.text(spot, f"t = {t:.0f}".replace("-", "−"), color, offset, size=15)
    view.handle((x, y), "x", "y")
    return [
        Panel(
            view, "Looking along the tunnel", key={"eye": YELLOW, "ahead": ORANGE, "behind": GREY}
        ),
        Panel(plot, "at² + bt + c, along the ray"),
    ]


def block_so_far(turns: np.ndarray, corners: Sequence[float]) -> Panel:
    """A block's turns as the columns of a 256-wide texture that they would read."""
    known = ~np.isnan(turns)
    columns = np.nan_to_num(turns) % 1
    # A scale whose two ends meet, as the texture's do.
    far = (1 - abs(2 * columns - 1))[..., None]
    colors = np.where(known[..., None], BLUE + far * np.subtract(RED, BLUE), NIGHT)
    grid = pixel_grid(colors.astype(np.uint8), cell=40)
    for y, x in np.argwhere(known).tolist():
        grid.text((x + 0.5, y + 0.5), str(round(256 * columns[y, x]) % 256), halo=False)
    key = {"near the seam": BLUE, "the opposite wall": RED}
    a, b, c, d = (round(256 * corner) for corner in corners)
    return Panel(grid, f"In 256ths: from {a} to {b} on top, {c} to {d} below", key=key)


def mark_sizes(plot: Drawing, sizes: Sequence[int], points: Iterable[Sequence[float]]) -> None:
    """Name the points of the error curve: above it where it is flat, and beside it where steep."""
    for size, point in zip(sizes, points, strict=True):
        plot.dot(point)
        offset = {1: (20, -14), 2: (0, -15), 4: (-22, -12), 8: (-20, -14)}.get(size, (-30, 0))
        plot.text(point, f"{size}×{size}", offset=offset)


def error_map(error: np.ndarray) -> Panel:
    """How far each pixel is from its true colour, on a scale of 255, at ¾ size."""
    names = [f"under {ERROR_STEPS[0]}", *(f"{step}+" for step in ERROR_STEPS)]
    smaller = error[np.arange(len(error)) % 4 > 0][:, np.arange(error.shape[1]) % 4 > 0]
    colors = np.array(HEAT, np.uint8).take(np.digitize(smaller, ERROR_STEPS), axis=0)
    return Panel(colors, "Error, out of 255", key=dict(zip(names, HEAT, strict=True)), zoom=1)


def _between(start: float, end: float, share: float, width: float) -> float:
    gap = (end - start + width / 2) % width - width / 2
    return (start + share * gap + width) % width  # A hair below 0, % would round up to width.


def _pipe(
    b_factor: float = 2, use_a: bool = True, sign: float = 1
) -> Callable[[Sequence[float], Sequence[float], float], float]:
    def distance(eye: Sequence[float], ray: Sequence[float], radius: float) -> float:
        a = ray[0] ** 2 + ray[1] ** 2
        b = b_factor * (eye[0] * ray[0] + eye[1] * ray[1])
        c = eye[0] ** 2 + eye[1] ** 2 - radius**2
        if a == 0:
            return math.inf
        a = a if use_a else 1
        return (-b + sign * math.sqrt(b * b - 4 * a * c)) / (2 * a)

    return distance


def _walls(eye: Sequence[float], ray: Sequence[float], half: float) -> list[float]:
    return [(math.copysign(half, ray[k]) - eye[k]) / ray[k] for k in (0, 1) if ray[k]]


def _shaft(eye: Sequence[float], ray: Sequence[float], half: float) -> float:
    return min(_walls(eye, ray, half), default=math.inf)


def _random_ray(random: np.random.Generator) -> tuple[tuple[float, ...], tuple[float, ...], int]:
    ray = units(random.normal(size=3))
    eye = tuple(random.integers(-4, 5, 3).tolist())
    return eye, tuple(ray.round(3).tolist()), int(random.integers(6, 12))


between_exercise = Exercise(
    _between,
    cases=[
        *((10, 30, 0.5, 256), (250, 6, 0.5, 256), (6, 250, 0.75, 256), (60, 4, 0.25, 64)),
        *((6, 250, 0.5, 256), (255, 0, 1.0, 256), (9, 9, 0.5, 256)),
    ],
    random_case=lambda random: (*random.integers(0, 99, 2).tolist(), random.integers(5) / 4, 99),
    mistakes={
        "That goes the long way round when the seam lies between them.": (
            lambda start, end, share, width: start + share * (end - start)
        ),
        "The right place, but bring it back to at least 0 and below width.": (
            lambda start, end, share, width: (
                start + share * (end - start - width * round((end - start) / width))
            )
        ),
        "That always goes upwards. Sometimes the short way is down.": (
            lambda start, end, share, width: (start + share * ((end - start) % width)) % width
        ),
    },
    forbids={
        "Find the short way yourself, from end - start and the width.": [
            *(np.unwrap, unwrapped, "fill_block(turns, corners, unwrap)"),
        ]
    },
)

pipe_exercise = Exercise(
    _pipe(),
    cases=[((0, 0, 0), (0.6, 0, 0.8), 6), ((3, 0, 0), (1, 0, 0), 6), ((3, 0, 0), (0, 0, 1), 6)],
    random_case=_random_ray,
    planted=_pipe(1, False),
    mistakes={
        "One bug down. The other hides while the eye is on the axis.": _pipe(1),
        "One bug down. The ray has length 1, but its x and y alone do not.": _pipe(2, False),
        "That is the root behind the eye.": _pipe(sign=-1),
    },
    forbids={
        "Mend the formula that is there, with no other solver to help it.": [
            *(wall_distance, "roots(eye, ray, radius)"),
            *(np.roots, np.polynomial.Polynomial, np.polynomial.polynomial.polyroots),
        ]
    },
)

shaft_exercise = Exercise(
    _shaft,
    cases=[
        ((3, 0, 0), (0.6, 0, 0.8), 6),
        ((3, 0, 0), (-0.6, 0, 0.8), 6),
        ((1, 2, 0), (0, 0, 1), 6),
        ((1, 2, 0), (0, -1, 0), 6),
        ((3, 2, 0), (0.6, 0.8, 0), 6),  # Into a corner.
    ],
    random_case=_random_ray,
    mistakes={
        "The ray stops at the first wall that it meets.": lambda eye, ray, half: max(
            _walls(eye, ray, half), default=math.inf
        ),
        "The eye is not always on the axis.": lambda eye, ray, half: _shaft((0, 0), ray, half),
        "A ray that goes left or down meets the wall at -half.": lambda eye, ray, half: min(
            ((half - eye[k]) / ray[k] for k in (0, 1) if ray[k]), default=math.inf
        ),
        "Left or down, the wall is at -half, so the gap to it is not half - eye.": (
            lambda eye, ray, half: min(
                ((half - eye[k]) / abs(ray[k]) for k in (0, 1) if ray[k]), default=math.inf
            )
        ),
        "A ray whose x or y is 0 never meets that pair of walls, so do not divide by it.": (
            lambda eye, ray, half: min(
                (math.copysign(half, ray[k]) - eye[k]) / ray[k] for k in (0, 1)
            )
        ),
    },
)

LESSON = Lesson(
    "18_tunnels",
    "Tunnels",
    "Fly down an endless pipe with no triangles, and one ray for 64 pixels.",
    lambda: Tunnel(tiles).draw(flight(14), COVER_SIZE),
)
