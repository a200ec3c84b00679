"""The lines between an array's rows and columns, which ziamath leaves out."""

import re
from typing import Any

from ziamath.drawable import HLine, VLine
from ziamath.nodes.mtable import Mtable

# The parser loses or misplaces both kinds, so they go through it as text in the cell that follows.
ACROSS, DOWN = r"\hline", r"\columns"
GAP, THICKNESS = 0.8, 0.05  # in ems, between cells and of a line


class Undrawable(Exception):
    """A formula that ziamath would draw wrongly. The message says why."""


def with_lines_as_text(tex: str) -> str:
    """`tex`, ready for RuledTable. Raises if it has a line or a column that cannot be drawn."""

    def plain_columns(array: re.Match[str]) -> str:
        columns = "".join(array[1].split())
        if not re.fullmatch(r"[lcr|]+", columns):
            raise Undrawable("an array's columns can have only l, c, r and |")
        lines = rf"\text{{{DOWN} {columns.replace('|', '!')}}}" * ("|" in columns)
        return rf"\begin{{array}}{{{columns.replace('|', '')}}}{lines}"

    if r"\hdashline" in tex:
        raise Undrawable("a line cannot be dashed")
    tex = re.sub(r"\\hline(?![A-Za-z])", lambda _: rf"\text{{{ACROSS}}}", tex)
    return re.sub(r"\\begin\{array\}\s*\{([^}]*)\}", plain_columns, tex)


class RuledTable(Mtable, tag="mtable"):  # type: ignore[call-arg]
    """Takes the place of ziamath's own table, by its tag."""

    def _setup(self, **options: Any) -> None:
        across, down = self._take_lines()
        if not across and not down:
            return super()._setup(**options)
        self.element.attrib |= {"rowspacing": f"{GAP * 0.7}em", "columnspacing": f"{GAP}em"}
        super()._setup(**options)
        gap, thickness = GAP * self.glyphsize, THICKNESS * self.glyphsize
        self.nodexy: list[tuple[float, float]] = [(x + gap / 2, y) for x, y in self.nodexy]
        places = [(r, c) for r, row in enumerate(self.element) for c in range(len(row))]
        # Where each row and column begins, and then where the last one ends.
        ys: dict[int, float] = {-1: -self.bbox.ymin + gap * 0.35}
        xs: dict[int, float] = {-1: self.bbox.xmax + gap}
        for (r, c), cell, (x, y) in zip(places, self.nodes, self.nodexy, strict=True):
            ys[r] = min(ys.get(r, ys[-1]), y - cell.bbox.ymax - gap * 0.35)
            xs[c] = min(xs.get(c, xs[-1]), x - gap / 2)
        for line, places_of, wanted in (HLine, ys, across), (VLine, xs, down):
            for n, place in enumerate(wanted):
                doubling = wanted[:n].count(place) - (wanted.count(place) - 1) / 2
                at = places_of.get(place, places_of[-1]) + doubling * 3 * thickness
                length = xs[-1] if line is HLine else ys[-1] - ys[0]
                self.nodes.append(line(length, thickness, self.style, **options))
                self.nodexy.append((0, at - thickness / 2) if line is HLine else (at, ys[0]))
        self.bbox: Any = self.bbox._replace(xmax=xs[-1], ymin=-ys[-1], ymax=-ys[0])

    def _take_lines(self) -> tuple[list[int], list[int]]:
        """Remove their text, and give the rows and the columns that they come before."""
        across, down = [], []
        for number, row in enumerate(list(self.element)):
            for mark in row[0].findall("mtext"):
                name, *columns = (mark.text or "").split() or [""]
                if name == ACROSS:
                    across.append(number)
                elif name == DOWN:
                    bars = (n for n, letter in enumerate(columns[0]) if letter == "!")
                    down = [at - before for before, at in enumerate(bars)]
                else:
                    continue
                row[0].remove(mark)
            if number in across and row is self.element[-1] and len(row) == 1 and not len(row[0]):
                self.element.remove(row)  # It held only the line below the table.
        return across, down
