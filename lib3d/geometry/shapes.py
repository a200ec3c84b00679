"""Meshes made by code. Each is centred on the origin, with y as its upright axis.

All have (u, v). A texture covers each side of a box, wraps once round a turned shape, and covers
a whole checkerboard.
"""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.color import Color
from lib3d.geometry.mesh import Mesh
from lib3d.palette import GREY, SKY, SLATE

MOST_DIVISIONS = 2048


def box(width: float = 100, height: float = 100, depth: float = 100, color: Color = SKY) -> Mesh:
    """A box of twelve triangles."""
    corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
    sides = [(0, 2, 6, 4), (5, 7, 3, 1), (1, 3, 2, 0), (4, 6, 7, 5), (2, 3, 7, 6), (1, 0, 4, 5)]
    uv = np.tile([[(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1), (1, 0)]], (6, 1, 1))
    cube = Mesh(corners, _halve(np.array(sides)), color, uv=uv)
    return cube.scaled(valid.vector((width, height, depth), "the box's size") / 2)


def lathe(profile: ArrayLike, sides: int = 16, color: Color = SKY) -> Mesh:
    """The surface swept by turning `profile`, (radius, y) points from bottom to top, about y."""
    outline = valid.numbers(profile, "profile")
    if outline.ndim != 2 or outline.shape[1] != 2 or len(outline) < 2:
        raise ValueError(f"profile must be two or more (radius, y) points, not {outline.shape}")
    sides = valid.whole(sides, 3, MOST_DIVISIONS, "sides")
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    radius, y = outline[:, :1], outline[:, 1:]
    rings = np.stack(np.broadcast_arrays(radius * np.cos(angles), y, radius * np.sin(angles)), -1)
    index = np.arange(len(outline) * sides).reshape(-1, sides)
    index = np.where(radius == 0, index[:, :1], index)  # A ring of no radius is one point.
    faces = _grid_faces(np.column_stack([index, index[:, 0]]))
    has_area = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    along = np.append(0, np.linalg.norm(np.diff(outline, axis=0), axis=1).cumsum())
    uv = _grid_uv(np.linspace(0, 1, sides + 1), along / (along[-1] or 1))
    return Mesh(rings.reshape(-1, 3), faces[has_area], color, uv=uv[has_area])


def sphere(radius: float = 50, sides: int = 16, color: Color = SKY) -> Mesh:
    """A ball with `sides` faces round its equator."""
    sides = valid.whole(sides, 3, MOST_DIVISIONS, "sides")
    angles = np.linspace(-np.pi / 2, np.pi / 2, (sides + 1) // 2 + 1)
    profile = np.column_stack([np.cos(angles), np.sin(angles)])
    profile[[0, -1], 0] = 0
    return lathe(profile, sides, color).scaled(valid.number(radius, "radius"))


def cylinder(radius: float = 50, height: float = 100, sides: int = 16, color: Color = SKY) -> Mesh:
    """A cylinder with both ends closed."""
    return _stretched(lathe([(0, -1), (1, -1), (1, 1), (0, 1)], sides, color), radius, height)


def cone(radius: float = 50, height: float = 100, sides: int = 16, color: Color = SKY) -> Mesh:
    """A cone on a closed base. With four sides it is a pyramid."""
    return _stretched(lathe([(0, -1), (1, -1), (0, 1)], sides, color), radius, height)


def torus(radius: float = 50, tube: float = 20, sides: int = 24, color: Color = SKY) -> Mesh:
    """A ring lying flat. `radius` reaches the middle of the tube, whose own radius is `tube`."""
    radius, tube = valid.number(radius, "radius"), valid.number(tube, "tube")
    steps = max(3, valid.whole(sides, 3, MOST_DIVISIONS, "sides") // 2)
    angles = np.arange(steps + 1) % steps * 2 * np.pi / steps
    profile = np.column_stack([radius + tube * np.cos(angles), tube * np.sin(angles)])
    return lathe(profile, sides, color)


def checkerboard(
    columns: int = 8, rows: int = 8, tile: float = 50, colors: tuple[Color, Color] = (SLATE, GREY)
) -> Mesh:
    """A floor at y = 0 that faces up, with `columns` tiles along x and `rows` along z."""
    if valid.colors(colors, "colors").shape != (2, 3):
        raise ValueError(f"colors must be two (red, green, blue) values, not {colors!r}")
    columns = valid.whole(columns, 1, MOST_DIVISIONS, "columns")
    rows = valid.whole(rows, 1, MOST_DIVISIONS, "rows")
    z, x = np.indices((rows + 1, columns + 1))
    corners = np.stack([x - columns / 2, np.zeros(x.shape), z - rows / 2], axis=-1)
    faces = _grid_faces(np.arange(x.size).reshape(x.shape))
    shades = np.array(colors)[(x + z)[:-1, :-1].ravel() % 2]
    uv = _grid_uv(x[0] / columns, z[:, 0] / rows)
    return Mesh(corners.reshape(-1, 3), faces, shades.repeat(2, axis=0), uv=uv).scaled(tile)


def _stretched(unit: Mesh, radius: float, height: float) -> Mesh:
    radius, height = valid.number(radius, "radius"), valid.number(height, "height")
    return unit.scaled((radius, height / 2, radius))


def _grid_faces(index: np.ndarray) -> np.ndarray:
    """Two triangles for each cell in a grid of vertex numbers."""
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return _halve(quads.reshape(-1, 4))


def _grid_uv(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    """The (u, v) of each corner in `_grid_faces`, from the u of each column and v of each row."""
    places = np.dstack(np.meshgrid(u, v)).reshape(-1, 2)
    return places[_grid_faces(np.arange(len(places)).reshape(len(v), len(u)))]


def _halve(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
