"""Finding a field's active cells without visiting them all, after Itoh and Koyamada.

graph = ExtremaGraph(field)  # once
mesh = field.surface(level, graph.search(level).cells)  # for each level
"""

from typing import NamedTuple

import numpy as np

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.effects.grid import is_crossed
from lib3d.effects.isosurface import Field


class Search(NamedTuple):
    """The cells that one search met, each as a row of (x, y) or (x, y, z)."""

    cells: np.ndarray  # the active cells, in the order that propagation reached them
    seeds: np.ndarray  # those that it started from
    on_arcs: np.ndarray  # tested on the arcs whose range holds the level
    on_boundary: np.ndarray  # tested from a boundary list

    @property
    def visits(self) -> int:
        """How many cells it looked at. One that was looked at twice counts twice."""
        return len(self.on_arcs) + len(self.on_boundary) + len(self.cells)


class ExtremaGraph:
    """What can be known about a field before the level is chosen.

    A closed surface surrounds a peak or a pit. Arcs link all of those to the boundary, so one of
    them passes through it. An open surface reaches the boundary, whose cells are kept sorted.
    `peaks` and `pits` are rows of coordinates, and `arcs` are pairs of such rows.
    """

    def __init__(self, field: Field) -> None:
        if not isinstance(field, Field):
            raise TypeError("an ExtremaGraph needs a Field: write ExtremaGraph(Field(samples))")
        grid = self._grid = field.grid
        inner = grid.points(slice(1, -1)).ravel()
        kinds = np.zeros(len(inner), np.int8)
        compiled(find_extrema)(grid.values, grid.offsets((-1, 0, 1)), inner, kinds)
        self.peaks, self.pits = grid.places(inner[kinds > 0]), grid.places(inner[kinds < 0])

        nodes = grid.places(inner[kinds != 0])
        anchor = nodes[:1] * (np.arange(len(grid.shape)) > 0)  # The first one, moved to x = 0.
        nodes = np.vstack([anchor, nodes])
        partners = np.zeros(len(nodes), np.int64)
        compiled(nearest_earlier)(nodes, partners)
        self.arcs = np.stack([nodes[partners], nodes], axis=1)[1:]
        places, self._lengths = _chains(self.arcs)
        self._chains, starts = places @ grid.strides, self._lengths.cumsum() - self._lengths
        low, high = self._ranges(self._chains)
        self._arc_ranges = np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)

        on_rim = np.ones(np.subtract(grid.shape, 1), bool)
        on_rim[(slice(1, -1),) * on_rim.ndim] = False
        rim = grid.cells[on_rim.ravel()]
        low, high = self._ranges(rim)
        self._by_low, self._lows = rim[low.argsort(kind="stable")], np.sort(low)
        self._by_high, self._highs = rim[high.argsort(kind="stable")], np.sort(high)

    def search(self, level: float, arcs: bool = True, boundary: bool = True) -> Search:
        """The active cells. Switch off `arcs` or `boundary` to see what each of them finds."""
        grid, level = self._grid, valid.number(level, "level")
        low, high = self._arc_ranges
        on_arcs = self._chains[((low < level) & (level <= high) & bool(arcs)).repeat(self._lengths)]
        # An active cell is in both of these parts, so the shorter one will do.
        low_enough = self._by_low[: self._lows.searchsorted(level)]
        high_enough = self._by_high[self._highs.searchsorted(level) :]
        on_boundary = min(low_enough, high_enough, key=len)[: None if boundary else 0]
        seeds = np.unique(grid.active(np.concatenate([on_arcs, on_boundary]), level))

        cube = grid.corners.reshape((2,) * len(grid.shape))
        walls = np.array([np.moveaxis(cube, axis, 0).reshape(2, -1) for axis in range(cube.ndim)])
        queue, layout = np.empty_like(grid.cells), (np.array(grid.shape), grid.strides, walls)
        count = compiled(propagate)(grid.values, layout, seeds, level, queue)
        return Search(*map(grid.places, (queue[:count], seeds, on_arcs, on_boundary)))

    def _ranges(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        corners = self._grid.values[self._grid.corners[:, None] + cells]
        return corners.min(axis=0), corners.max(axis=0)


def _chains(arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells along each arc in turn, each touching the last, and how many each arc has."""
    start, gap = arcs[:, 0], arcs[:, 1] - arcs[:, 0]
    lengths = abs(gap).max(axis=1) + 1
    arc = np.arange(len(arcs)).repeat(lengths)
    step = np.arange(len(arc)) - (lengths.cumsum() - lengths)[arc]
    steps = lengths[arc, None] - 1
    return start[arc] + (gap[arc] * step[:, None] + steps // 2) // steps, lengths


@kernel
def find_extrema(
    values: np.ndarray, around: np.ndarray, points: np.ndarray, kinds: np.ndarray
) -> None:
    """Mark each point that is above all those `around` it with 1, and each below them with -1."""
    for index, point in enumerate(points):
        peak = pit = True
        for step in around:
            # Of two equal values the later counts as higher, or a plateau would have no peak.
            rise = values[point + step] - values[point] or float(step)
            peak, pit = peak and rise <= 0, pit and rise >= 0
            if not (peak or pit):
                break
        kinds[index] = int(peak) - int(pit)


@kernel
def nearest_earlier(nodes: np.ndarray, partners: np.ndarray) -> None:
    """Link each node to the nearest before it, which joins them all. They come in order of x."""
    for node in range(1, len(nodes)):
        least = np.inf
        for other in range(node - 1, -1, -1):
            if (nodes[node, 0] - nodes[other, 0]) ** 2 >= least:
                break
            squared = 0
            for axis in range(nodes.shape[1]):
                squared += (nodes[node, axis] - nodes[other, axis]) ** 2
            if squared < least:
                least, partners[node] = squared, other


@kernel
def propagate(
    values: np.ndarray,
    layout: tuple[np.ndarray, np.ndarray, np.ndarray],
    seeds: np.ndarray,
    level: float,
    queue: np.ndarray,
) -> int:
    """Spread from `seeds` through every wall that the surface crosses. Count the cells queued."""
    shape, strides, walls = layout
    seen = np.zeros(len(values), np.bool_)
    for index, seed in enumerate(seeds):
        queue[index], seen[seed] = seed, True
    done, count = 0, len(seeds)
    while done < count:
        cell = queue[done]
        done += 1
        for axis in range(len(shape)):
            place = cell // strides[axis] % shape[axis]
            for side, step in enumerate((-1, 1)):
                neighbor = cell + step * strides[axis]
                is_new = 0 <= place + step < shape[axis] - 1 and not seen[neighbor]
                if is_new and is_crossed(values, cell, walls[axis, side], level):
                    queue[count], seen[neighbor] = neighbor, True
                    count += 1
    return count
