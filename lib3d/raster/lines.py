"""Lines one pixel wide, as *ink*: how much of each pixel they cover, from 0 to 1."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lib3d import palette, valid
from lib3d.compiling import compiled, kernel

LINE_METHODS = ("bresenham", "wu", "supersample", "exact")
BRESENHAM, WU, SUPERSAMPLE, EXACT = range(4)
MOST_SAMPLES = 64
# Lines are cut off this far out, so that Bresenham's products fit in 64 bits.
FAR = float(1 << 28)

Line = tuple[float, float, float, float]  # x0, y0, x1, y1


def draw_lines(
    lines: ArrayLike, size: tuple[int, int] = (320, 200), method: str = "wu", samples: int = 4
) -> np.ndarray:
    """The (H, W) ink of `lines`, each a pair of (x, y) ends, which may lie outside the frame.

    `method` is "bresenham", "wu", "supersample" with `samples` × `samples` points in a pixel, or
    "exact" areas. Ink adds up, to at most 1. A line of no length has no area and leaves no ink,
    except that Bresenham always draws the pixels that the ends fall in.
    """
    width, height = valid.frame_size(size)
    ends = valid.numbers(lines, "lines")
    if ends.shape != (0,) and ends.shape[1:] != (2, 2):
        raise ValueError(f"lines must be a list of [(x0, y0), (x1, y1)], not shape {ends.shape}")
    valid.choice(method, LINE_METHODS, "method")
    samples = valid.whole(samples, 1, MOST_SAMPLES, "samples")
    ends = np.floor(ends) if method == "bresenham" else ends
    ink = np.zeros((height, width))
    compiled(draw_each)(ink, ends.reshape(-1, 4), LINE_METHODS.index(method), samples)
    return ink


def blend(
    ink: ArrayLike,
    color: ArrayLike = palette.WHITE,
    background: ArrayLike = palette.NIGHT,
    gamma: float = 2.2,
) -> np.ndarray:
    """RGB of `ink` in `color`, over a `background` that is one colour or a picture.

    A screen's light is the stored value to the power `gamma`, and it is the light that is mixed.
    """
    ink, gamma = valid.numbers(ink, "ink"), valid.number(gamma, "gamma")
    front, back = valid.colors(color, "color"), valid.colors(background, "background")
    if ink.ndim != 2 or ((ink < 0) | (ink > 1)).any():
        raise ValueError("ink must be a (height, width) array of numbers from 0 to 1")
    if front.shape != (3,) or back.shape[:-1] not in ((), ink.shape):
        raise ValueError(f"color must be one RGB, and background one or a picture of {ink.shape}")
    if not 0.1 <= gamma <= 10:
        raise ValueError(f"gamma must lie from 0.1 to 10, not {gamma:g}; most screens have 2.2")
    pixels, inked = np.full((*ink.shape, 3), back), ink > 0
    share = ink[inked, None]
    light = share * (front / 255) ** gamma + (1 - share) * (pixels[inked] / 255) ** gamma
    pixels[inked] = np.rint(255 * light ** (1 / gamma))
    return pixels


@kernel
def draw_each(ink: np.ndarray, lines: np.ndarray, method: int, samples: int) -> None:
    """Turn each line into a shallow one that runs from left to right, and draw that."""
    for index in range(len(lines)):
        x0, y0, x1, y1 = lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3]
        canvas = ink
        if abs(y1 - y0) > abs(x1 - x0):
            canvas, x0, y0, x1, y1 = ink.T, y0, x0, y1, x1
        if x1 < x0:
            x0, y0, x1, y1 = x1, y1, x0, y0
        if x1 < -1 or x0 > FAR:
            continue
        if x0 < -FAR:
            x0, y0 = -FAR, height_at((x1, y1, x0, y0), -FAR)
        if x1 > FAR:
            x1, y1 = FAR, height_at((x0, y0, x1, y1), FAR)
        if method == BRESENHAM:
            bresenham_line(canvas, round(x0), round(y0), round(x1), round(y1))
        elif method == WU and x0 < x1:
            wu_line(canvas, x0, y0, x1, y1)
        elif x0 < x1:
            area_line(canvas, (x0, y0, x1, y1), samples if method == SUPERSAMPLE else 0)


@kernel
def bresenham_line(ink: np.ndarray, x0: int, y0: int, x1: int, y1: int) -> None:
    """In each column from pixel (x0, y0) to pixel (x1, y1), ink the nearest row."""
    run, rise, down = x1 - x0, abs(y1 - y0), 1 if y1 > y0 else -1
    first = max(x0, 0)  # Jump to the frame, with the error that walking there would leave.
    rows, error = divmod(run // 2 + (first - x0) * rise, max(run, 1))
    row = y0 + down * rows
    for x in range(first, min(x1 + 1, ink.shape[1])):
        plot(ink, x, row, 1.0)
        error += rise
        if error >= run:
            row, error = row + down, error - run


@kernel
def wu_line(ink: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> None:
    """In each column, share the ink between the two pixels whose centres the line runs between."""
    slope = (y1 - y0) / (x1 - x0)
    first, stop = max(math.floor(x0), 0), min(math.ceil(x1), ink.shape[1])
    y = y0 + (first + 0.5 - x0) * slope - 0.5
    stride = round(slope * 65536)
    row, accumulator = divmod(round(y * 65536) + 128, 65536)  # 128 rounds the top byte.
    for x in range(first, stop):
        length = min(x + 1, x1) - max(x, x0)  # Less than 1 only at the two ends.
        share = (accumulator >> 8) / 256
        plot(ink, x, row, length * (1 - share))
        plot(ink, x, row + 1, length * share)
        accumulator += stride
        row += accumulator >> 16
        accumulator &= 0xFFFF


@kernel
def area_line(ink: np.ndarray, line: Line, samples: int) -> None:
    """Measure each pixel near a line, by `samples` × `samples` points or, for 0, exactly."""
    x0, y0, x1, y1 = line
    length = math.hypot(x1 - x0, y1 - y0)
    cos, sin = (x1 - x0) / length, (y1 - y0) / length
    reach = (1 + abs(sin)) / cos / 2
    for x in range(max(math.floor(x0 - 0.5), 0), min(math.ceil(x1 + 0.5), ink.shape[1])):
        y = height_at(line, x + 0.5)
        for row in range(math.floor(y - reach), math.ceil(y + reach)):
            local = x0 - x, y0 - row, x1 - x, y1 - row
            if samples:
                plot(ink, x, row, sampled_area(local, cos, sin, samples))
            else:
                plot(ink, x, row, exact_area(local, cos, sin))


@kernel
def sampled_area(line: Line, cos: float, sin: float, samples: int) -> float:
    """The share of a grid of points in pixel (0, 0) that lie within half a pixel of `line`."""
    x0, y0, x1, y1 = line
    length, hits = (x1 - x0) * cos + (y1 - y0) * sin, 0
    for row in range(samples):
        for column in range(samples):
            x, y = (column + 0.5) / samples - x0, (row + 0.5) / samples - y0
            if 0 <= x * cos + y * sin < length and -0.5 <= y * cos - x * sin < 0.5:
                hits += 1
    return hits / samples**2


@kernel
def exact_area(line: Line, cos: float, sin: float) -> float:
    """How much of pixel (0, 0) is covered by a strip one pixel wide along `line`."""
    x0, y0, x1, y1 = line
    dx, dy = -sin / 2, cos / 2
    a, b, c, d = (x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)
    area = area_above(a + b) + area_above(b + c) + area_above(c + d) + area_above(d + a)
    return area if area > 1e-9 else 0.0  # Where the four cancel, rounding leaves crumbs.


@kernel
def area_above(edge: Line) -> float:
    """The part of pixel (0, 0) that lies above `edge`, counted negative if that runs leftwards."""
    start, end = min(max(edge[0], 0.0), 1.0), min(max(edge[2], 0.0), 1.0)
    if start == end:
        return 0.0
    y0, y1 = height_at(edge, start), height_at(edge, end)
    low, high = min(max(y0, 0.0), 1.0), min(max(y1, 0.0), 1.0)
    if low == high:
        return (end - start) * low
    # A trapezium where the edge is within the row, and a rectangle where it is below.
    covered = (high - low) * (low + high) / 2 + (max(y1, 1.0) - max(y0, 1.0))
    return (end - start) * covered / (y1 - y0)


@kernel
def height_at(line: Line, x: float) -> float:
    """The y of `line` at `x`."""
    x0, y0, x1, y1 = line
    return y0 + (x - x0) * (y1 - y0) / (x1 - x0)


@kernel
def plot(ink: np.ndarray, x: int, row: int, amount: float) -> None:
    """Add ink to one pixel, if its row is in the frame."""
    if 0 <= row < ink.shape[0]:
        ink[row, x] = min(ink[row, x] + amount, 1.0)
