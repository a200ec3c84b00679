"""Diagrams as SVG, which redraws many times faster than matplotlib."""

import math
from collections.abc import Iterable
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from lib3d.color import Color, css
from lib3d.palette import GREY, NIGHT, WHITE, YELLOW
from lib3d.teaching.gestures import Window

Dashes = bool | tuple[float, ...]  # or the lengths of each dash and gap, in screen pixels
Point = Any  # anything that starts with an x and a y


class Drawing:
    """A diagram of `size` screen pixels that shows x from left to right and y from bottom to top.

    Places are in the diagram's own units; widths, radii and offsets are in screen pixels.
    Without `x` and `y`, the units are screen pixels from the top left.
    """

    def __init__(
        self,
        size: tuple[int, int] = (440, 280),
        x: tuple[float, float] | None = None,
        y: tuple[float, float] | None = None,
    ) -> None:
        self.size = size
        left, right = x or (0, size[0])
        bottom, top = y or (size[1], 0)
        if left == right or top == bottom:
            raise ValueError(f"x and y must each run between two different ends, not {x} and {y}")
        self.window: Window = (float(left), float(right), float(top), float(bottom))
        self.handles: list[list[str | None]] = []
        self.smallest_label = math.inf
        self._marks: list[str] = []

    def line(
        self,
        points: Iterable[Point],
        color: Color = WHITE,
        width: float = 1.5,
        dashed: Dashes = False,
    ) -> None:
        """Join `points` in order."""
        self.lines([points], color, width, dashed)

    def lines(
        self,
        lines: Iterable[Iterable[Point]],
        color: Color = WHITE,
        width: float = 1.5,
        dashed: Dashes = False,
    ) -> None:
        """Many lines of one look."""
        path = "".join(map(self._path, lines))
        lengths = " ".join(f"{n:g}" for n in dashed) if isinstance(dashed, tuple) else "5 5"
        dashes = f' stroke-dasharray="{lengths}"' if dashed else ""
        self._marks.append(
            f'<path d="{path}" stroke="{css(color)}" stroke-width="{width:g}"{dashes}/>'
        )

    def arrow(self, start: Point, end: Point, color: Color = WHITE, width: float = 1.5) -> None:
        """A line with a head at `end`."""
        self.line([start, end], color, width)
        tip = complex(*self._place(end))
        back = complex(*self._place(start)) - tip
        if back:
            barbs = [tip + back / abs(back) * (8 + side * 3.5j) for side in (-1, 1)]
            path = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in [tip, *barbs])
            self._marks.append(f'<path d="M{path}z" fill="{css(color)}"/>')

    def polygon(
        self,
        points: Iterable[Point],
        fill: Color | None = None,
        outline: Color | None = None,
        opacity: float = 1,
        width: float = 1.5,
    ) -> None:
        """A closed shape. `opacity` is that of the fill."""
        look = "" if fill is None else f' fill="{css(fill)}" fill-opacity="{opacity:g}"'
        if outline is not None:
            look += f' stroke="{css(outline)}" stroke-width="{width:g}"'
        self._marks.append(f'<path d="{self._path(points)}z"{look}/>')

    def box(
        self,
        corner: Point,
        opposite: Point,
        fill: Color | None = None,
        outline: Color | None = None,
        opacity: float = 1,
        width: float = 1.5,
    ) -> None:
        """An upright rectangle between two corners."""
        corners = [corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1])]
        self.polygon(corners, fill, outline, opacity, width)

    def dot(self, point: Point, color: Color = WHITE, radius: float = 4) -> None:
        """A round spot."""
        self.dots([point], color, radius)

    def dots(self, points: Iterable[Point], color: Color = WHITE, radius: float = 4) -> None:
        """Many spots of one look."""
        path = "".join(self._path([point]) + "h0" for point in points)
        self._marks.append(
            f'<path d="{path}" stroke="{css(color)}" stroke-width="{2 * radius:g}"/>'
        )

    def text(
        self,
        point: Point,
        text: str,
        color: Color = WHITE,
        offset: tuple[float, float] = (0, 0),
        anchor: str = "middle",
        size: float = 13,
        halo: bool = True,
    ) -> None:
        """A label whose "start", "middle" or "end" lies `offset` right and down from `point`."""
        x, y = self._place(point)
        self.smallest_label = min(self.smallest_label, size)
        rim = f' stroke="{css(NIGHT)}" stroke-width="3"' if halo else ""
        self._marks.append(
            f'<text x="{x + offset[0]:.1f}" y="{y + offset[1] + 0.35 * size:.1f}" '
            f'fill="{css(color)}" font-size="{size:g}" text-anchor="{escape(anchor)}"{rim}>'
            f"{escape(str(text))}</text>"
        )

    def cells(self, pixels: np.ndarray) -> None:
        """An RGB array as squares of one unit, with row 0 at y = 0."""
        runs: dict[str, list[str]] = {}
        for y, row in enumerate(pixels.tolist()):
            x = 0
            for color, run in groupby(row):
                stop = x + len(list(run))
                corners = [(x, y), (stop, y), (stop, y + 1), (x, y + 1)]
                runs.setdefault(css(color), []).append(self._path(corners))
                x = stop
        runs.pop(css(NIGHT), None)
        for color, paths in runs.items():
            self._marks.append(
                f'<path d="{"".join(paths)}" fill="{color}" shape-rendering="crispEdges"/>'
            )

    def handle(
        self, point: Point, x: str | None = None, y: str | None = None, color: Color = YELLOW
    ) -> None:
        """A knob that the reader can drag, which moves the controls named `x` and `y`."""
        self.dot(point, color, 9)
        self.dot(point, NIGHT, 7)
        self.dot(point, color, 4.5)
        self.handles.append([x, y])

    def svg(self) -> str:
        """The drawing as an SVG file."""
        return self._element("", "<style>text{paint-order:stroke}</style>")

    def _element(self, attributes: str, style_sheet: str = "") -> str:
        width, height = self.size
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" fill="none" stroke-linecap="round" '
            'stroke-linejoin="round" '
            f'font-family="system-ui,Segoe UI,Helvetica,Arial,sans-serif"{attributes}>{style_sheet}'
            f'<rect width="100%" height="100%" fill="{css(NIGHT)}"/>{"".join(self._marks)}</svg>'
        )

    def _repr_svg_(self) -> str:
        return self.svg()

    def _place(self, point: Point) -> tuple[float, float]:
        left, right, top, bottom = self.window
        return (
            (float(point[0]) - left) / (right - left) * self.size[0],
            (float(point[1]) - top) / (bottom - top) * self.size[1],
        )

    def _path(self, points: Iterable[Point]) -> str:
        places = " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in map(self._place, points))
        return f"M{places}" if places else ""


def inline_svg(drawing: Drawing, attributes: str) -> str:
    """`drawing` as part of a page, whose style sheet must paint the halo of text behind it."""
    return drawing._element(attributes)


def key_strip(entries: dict[str, Color], width: int) -> Drawing:
    """A row of colour swatches with their meanings, to stand under a picture."""
    places, x, y = [], 8.0, 12
    for label in entries:
        length = 30 + 6.8 * len(label)
        if x > 8 and x + length > width + 10:
            x, y = 8, y + 19
        places.append((x, y))
        x += length
    strip = Drawing((width, y + 12))
    for (x, y), (label, color) in zip(places, entries.items(), strict=True):
        strip.box((x, y - 6), (x + 12, y + 6), color, GREY, width=0.7)
        strip.text((x + 17, y), label, anchor="start", size=12, halo=False)
    return strip
