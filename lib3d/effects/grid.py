"""A field's samples in one flat row, so that the same loops serve squares and cubes.

A point is known by its position in that row, and a cell by the position of its first corner.
These are the workings of `Field` and `ExtremaGraph`, which check every position that they pass in.
"""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled, kernel


class Grid:
    """Checked samples, with the steps that lead from a point to its neighbours."""

    def __init__(self, samples: ArrayLike) -> None:
        grid = valid.numbers(samples, "samples")
        if grid.ndim not in (2, 3) or min(grid.shape) < 2:
            raise ValueError(
                f"samples must be a 2D or 3D array at least 2 long each way, not shape {grid.shape}"
            )
        self.shape, self.values = grid.shape, grid.ravel()
        self.strides = np.array(grid.strides) // grid.itemsize
        self.corners = self.offsets((0, 1))
        self.cells = self.points(slice(0, -1)).ravel()

    def active(self, cells: np.ndarray, level: float) -> np.ndarray:
        """The active ones among `cells`."""
        found, level = np.empty_like(cells), valid.number(level, "level")
        return found[: compiled(keep_active)(self.values, self.corners, cells, level, found)]

    def places(self, points: np.ndarray) -> np.ndarray:
        """Positions in `values` as coordinates."""
        return points[..., None] // self.strides % self.shape

    def points(self, part: slice) -> np.ndarray:
        """The positions in `values` of the same `part` of every axis."""
        return np.arange(len(self.values)).reshape(self.shape)[(part,) * len(self.shape)]

    def offsets(self, steps: tuple[int, ...]) -> np.ndarray:
        """How far each way of taking one of `steps` along every axis moves in `values`."""
        return np.array([*itertools.product(steps, repeat=len(self.shape))]) @ self.strides


@kernel
def is_crossed(values: np.ndarray, cell: int, corners: np.ndarray, level: float) -> bool:
    """Whether some of these corners of a cell are inside, and some are not."""
    inside = 0
    for corner in corners:
        inside += values[cell + corner] >= level
    return 0 < inside < len(corners)


@kernel
def keep_active(
    values: np.ndarray, corners: np.ndarray, cells: np.ndarray, level: float, found: np.ndarray
) -> int:
    """Copy the active ones among `cells` to `found`, and count them."""
    count = 0
    for cell in cells:
        if is_crossed(values, cell, corners, level):
            found[count] = cell
            count += 1
    return count
