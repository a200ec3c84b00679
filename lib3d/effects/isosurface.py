"""Where a field equals a level: a curve by marching squares, a surface by marching tetrahedra.

mesh = Field(samples).surface(level=0.5)
"""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel
from lib3d.effects.grid import Grid
from lib3d.geometry.directions import units
from lib3d.geometry.mesh import Mesh

# Corner (x, y, z) of a cube has the number 4x + 2y + z. Each tetrahedron is one way to walk from
# corner 0 to corner 7 along three edges, listed so that none is a mirror image of another.
TETRAHEDRA = ((0, 4, 6, 7), (0, 2, 3, 7), (0, 1, 5, 7), (0, 5, 4, 7), (0, 6, 2, 7), (0, 3, 1, 7))


class Field:
    """A number at each point of a grid: `samples[x, y]` or `samples[x, y, z]`.

    A point is inside if its number is at least the level. A cell is a square or cube of
    neighbouring points, and is active if it has corners both inside and outside.
    """

    def __init__(self, samples: ArrayLike) -> None:
        self.grid = Grid(samples)

    @property
    def cell_count(self) -> int:
        """How many cells a full scan visits."""
        return len(self.grid.cells)

    def scan(self, level: float) -> np.ndarray:
        """The active cells, as rows of (x, y) or (x, y, z), found by visiting every cell."""
        grid = self.grid
        return grid.places(grid.active(grid.cells, level))

    def contour(self, level: float, cells: ArrayLike | None = None) -> np.ndarray:
        """The curve through a 2D field: (N, 2, 2) segments, each with the inside on its left.

        `cells` are those to draw. Without them, the whole field is scanned.
        """
        grid = self.grid
        active = self._chosen(cells, level, 2, "contour")
        edges = np.empty((2 * len(active), 2, 2), np.int64)
        square = grid.corners[[0, 2, 3, 1]]
        count = compiled(march_squares)(grid.values, square, active, float(level), edges)
        return self._crossings(edges[:count], level)[0]

    def surface(self, level: float, cells: ArrayLike | None = None) -> Mesh:
        """The surface in a 3D field, facing the lower values, with normals for smooth shading.

        `cells` are those to draw. Without them, the whole field is scanned.
        """
        grid = self.grid
        active = self._chosen(cells, level, 3, "surface")
        edges = np.empty((12 * len(active), 3, 2), np.int64)
        tetrahedra = grid.corners[np.array(TETRAHEDRA)]
        count = compiled(march_tetrahedra)(grid.values, tetrahedra, active, float(level), edges)
        # Triangles that meet on an edge of the grid share one vertex, so no crack can open.
        size = len(grid.values)
        names, faces = np.unique(edges[:count] @ (size, 1), return_inverse=True)
        ends, faces = np.column_stack(np.divmod(names, size)), faces.reshape(-1, 3)
        vertices, share = self._crossings(ends, level)
        normals = self._downhill(ends[:, 0]) * (1 - share) + self._downhill(ends[:, 1]) * share
        return Mesh(vertices, faces, corner_normals=units(normals).take(faces, axis=0))

    def _chosen(self, cells: ArrayLike | None, level: float, axes: int, what: str) -> np.ndarray:
        grid = self.grid
        if len(grid.shape) != axes:
            raise ValueError(f"a {what} needs a {axes}D field, not one of shape {grid.shape}")
        if cells is None:
            return grid.active(grid.cells, level)
        places = valid.numbers(cells, "cells")
        if places.shape != (0,) and (places.ndim != 2 or places.shape[1] != axes):
            raise ValueError(f"cells must have shape (N, {axes}), not {places.shape}")
        columns = zip(places.reshape(-1, axes).T, grid.shape, "xyz", strict=False)
        whole = [valid.indices(c, n - 1, "cells", f"cells along {x}") for c, n, x in columns]
        return grid.active(np.unique(grid.strides @ whole), level)

    def _crossings(self, edges: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        """Where the level lies on each (inside, outside) pair of points, and how far along."""
        grid = self.grid
        inside, outside = edges[..., 0], edges[..., 1]
        high, low = grid.values[inside], grid.values[outside]
        share = ((high - float(level)) / (high - low))[..., None]
        start = grid.places(inside)
        return start + share * (grid.places(outside) - start), share

    def _downhill(self, points: np.ndarray) -> np.ndarray:
        """The way that the field falls fastest, from the samples either side of each point."""
        grid = self.grid
        places, strides = grid.places(points), grid.strides
        back, on = 1 * (places > 0), 1 * (places < np.subtract(grid.shape, 1))
        before, after = points[:, None] - back * strides, points[:, None] + on * strides
        return (grid.values[before] - grid.values[after]) / (back + on)


@kernel
def march_squares(
    values: np.ndarray, square: np.ndarray, cells: np.ndarray, level: float, edges: np.ndarray
) -> int:
    """Note the two edges that each segment joins, as (inside, outside) points. Count segments."""
    count = 0
    for cell in cells:
        points = cell + square[0], cell + square[1], cell + square[2], cell + square[3]
        a, b, c, d = values[points[0]], values[points[1]], values[points[2]], values[points[3]]
        inside = a >= level, b >= level, c >= level, d >= level  # anticlockwise
        # On a saddle, an inside middle joins the two inside corners, and an outside one parts them.
        way = 1 if (a + b + c + d) / 4 >= level else -1
        for leave in range(4):
            if inside[leave] and not inside[(leave + 1) % 4]:
                enter = (leave + way) % 4
                while inside[enter] or not inside[(enter + 1) % 4]:
                    enter = (enter + way) % 4
                edges[count, 0, 0], edges[count, 0, 1] = points[leave], points[(leave + 1) % 4]
                edges[count, 1, 0], edges[count, 1, 1] = points[(enter + 1) % 4], points[enter]
                count += 1
    return count


@kernel
def march_tetrahedra(
    values: np.ndarray, tetrahedra: np.ndarray, cells: np.ndarray, level: float, edges: np.ndarray
) -> int:
    """Note the three edges that each triangle joins, as (inside, outside) points. Count them."""
    count, points = 0, np.empty(4, np.int64)
    for cell in cells:
        for tetrahedron in tetrahedra:
            inside, mirrored = 0, False
            for k in range(4):  # Bring the inside corners to the front. Each swap is a mirroring.
                points[k] = cell + tetrahedron[k]
                if values[points[k]] >= level:
                    points[inside], points[k] = points[k], points[inside]
                    mirrored ^= k != inside
                    inside += 1
            a, b, c, d = points[0], points[1], points[2], points[3]
            if inside == 1:
                count = add_triangle(edges, count, mirrored, (a, b), (a, c), (a, d))
            elif inside == 2:
                count = add_triangle(edges, count, mirrored, (a, c), (a, d), (b, d))
                count = add_triangle(edges, count, mirrored, (a, c), (b, d), (b, c))
            elif inside == 3:
                count = add_triangle(edges, count, mirrored, (a, d), (b, d), (c, d))
    return count


Edge = tuple[int, int]


@kernel
def add_triangle(edges: np.ndarray, count: int, mirrored: bool, a: Edge, b: Edge, c: Edge) -> int:
    """Store a triangle, clockwise as seen from outside, and return the new count."""
    for corner, edge in enumerate((a, c, b) if mirrored else (a, b, c)):
        edges[count, corner, 0], edges[count, corner, 1] = edge
    return count + 1
