"""Keeps a surface from shadowing itself where the light only grazes it.

A bias moves a point towards the light. At a grazing angle that is along its face, and no help, so
such a point is lifted off the face as well.
"""

from typing import NamedTuple

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.effects.shadow_rays import HAIR, bounds
from lib3d.geometry.directions import units
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.vectors import (
    Triple,
    Vector,
    blend,
    column,
    cross,
    dot,
    minus,
    plus,
    times,
)

REACH = 0.75  # No point is this many texel widths from the centre of its texel.
SLANT = np.array([0.48, 0.6, 0.64])  # Points are sorted in this direction, which few walls face.

Tables = tuple[np.ndarray, np.ndarray, np.ndarray]  # corners, their normals, and the faces' own
Runs = tuple[np.ndarray, np.ndarray]  # of points on one face: where each starts, and that face


class Grazing(NamedTuple):
    """A light, and the bias of its maps."""

    place: Vector  # a lamp's position, or the direction towards a sun
    is_lamp: bool
    radius: float
    bias: float


@kernel
def to_light(point: Vector, light: Grazing) -> Vector:
    return minus(light.place, point) if light.is_lamp else light.place


@kernel
def lift_at(point: Vector, up: Vector, light: Grazing) -> float:
    """How far a point has to rise, beyond what the bias does for it, if the map's lens is 1."""
    way = to_light(point, light)
    return REACH * np.sqrt(dot(way, way)) - light.bias * max(dot(up, way) - light.radius, 0.0)


@kernel
def grazed_faces(tables: Tables, light: Grazing) -> np.ndarray:
    """Whether each face has points that need lifting."""
    corners, normals, ups = tables
    grazed = np.empty(ups.shape[1], np.bool_)
    for face in range(len(grazed)):
        up, can_be_lit, is_low = column(ups, face), False, False
        for n in range(3 * face, 3 * face + 3):
            way = to_light(column(corners, n), light)
            # A face that is turned away is still shaded as lit if its corners' normals are not.
            can_be_lit |= max(dot(up, way), dot(column(normals, n), way)) > 0
            is_low |= lift_at(column(corners, n), up, light) > 0
        grazed[face] = can_be_lit and is_low
    return grazed


@kernel
def lift_points(
    points: np.ndarray,
    runs: Runs,
    tables: Tables,
    grazed: np.ndarray,
    light: Grazing,
    maps: np.ndarray,
    lenses: np.ndarray,
) -> None:
    """Raise the columns of `points` that are on `grazed` faces.

    `maps` gives each point one of the `lenses`. If it is empty, the first serves them all.
    """
    (starts, faces), (corners, normals, ups) = runs, tables
    for run in range(len(faces)):
        if grazed[faces[run]]:
            at, up = 3 * faces[run], column(ups, faces[run])
            face = column(corners, at), column(corners, at + 1), column(corners, at + 2)
            curves = column(normals, at), column(normals, at + 1), column(normals, at + 2)
            # Faces that see the whole light stay flat, so shadows fall where rays put them.
            is_curved = dot(up, to_light(face[0], light)) <= light.radius
            for n in range(starts[run], starts[run + 1]):
                point, lens = column(points, n), lenses[maps[n] if len(maps) else 0]
                lift = times(up, max(lift_at(point, up, light), 0.0) / lens)
                if is_curved:
                    lift = plus(lift, bulge(point, face, curves))
                points[0, n], points[1, n], points[2, n] = plus(point, lift)


@kernel
def shares_of(point: Vector, corners: Triple) -> Vector:
    """The barycentric weights of a point that lies in a face's plane."""
    u, v, w = minus(corners[0], point), minus(corners[1], point), minus(corners[2], point)
    across = cross(minus(v, u), minus(w, u))
    areas = dot(cross(v, w), across), dot(cross(w, u), across), dot(cross(u, v), across)
    return times(areas, 1 / max(dot(across, across), 1e-300))


@kernel
def bulge(point: Vector, corners: Triple, normals: Triple) -> Vector:
    """From a point on a flat face, out past the curved surface that its corners' normals describe.

    Each corner offers the way up to its own tangent plane, and has its share in the answer.
    The idea is Johannes Hanika's.
    """
    (a, b, c), (u, v, w) = normals, shares_of(point, corners)
    if not min(u, v, w) > -1:  # The face is too thin to say where on it the point lies.
        u = v = w = 0.0
    return blend(
        (u, v, w),
        times(a, max(dot(minus(corners[0], point), a), 0.0)),
        times(b, max(dot(minus(corners[1], point), b), 0.0)),
        times(c, max(dot(minus(corners[2], point), c), 0.0)),
    )


def lift_bare_points(points: np.ndarray, casters: Mesh, light: Grazing, lens: float) -> None:
    """`lift_points` for `lit_by_maps`, which is not told the points' faces and has to find them."""
    corners, ups = casters.vertices[casters.faces], casters.normals()
    normals = 0 * corners if casters.corner_normals is None else units(casters.corner_normals)
    tables = (
        corners.reshape(-1, 3).T.copy(),
        normals.reshape(-1, 3).T.astype(np.float32, order="C"),
        ups.T.astype(np.float32, order="C"),
    )
    grazed, hair = compiled(grazed_faces)(tables, light), HAIR * bounds(casters)[1]
    if grazed.any():
        faces, chosen = np.full(points.shape[1], len(ups), np.uint32), np.flatnonzero(grazed)
        search = *_runs(points, corners[chosen], hair), chosen
        compiled(find_faces)(points, search, tables, hair, faces)
        runs = np.arange(len(faces) + 1, dtype=np.uint32), faces
        lenses = np.empty(0, np.int16), np.array([lens])
        compiled(lift_points)(points, runs, tables, np.append(grazed, False), light, *lenses)


def _runs(points: np.ndarray, corners: np.ndarray, hair: float) -> tuple[np.ndarray, np.ndarray]:
    """An order for `points`, and the start and stop in it of those that may lie on each face."""
    along = corners @ SLANT
    ends = np.array([along.min(axis=1) - hair, along.max(axis=1) + hair])
    # Keys of 16 bits get a radix sort. Points beyond all the faces take the first or the last.
    point_keys, (first, last) = (
        np.interp(values, (ends.min(), ends.max()), (1, 0xFFFE), 0, 0xFFFF).astype(np.uint16)
        for values in (SLANT @ points, ends)
    )
    order = np.argsort(point_keys, kind="stable")
    return order, np.searchsorted(point_keys[order], [first, last + 1])


@kernel
def find_faces(
    points: np.ndarray,
    search: tuple[np.ndarray, np.ndarray, np.ndarray],
    tables: Tables,
    hair: float,
    faces: np.ndarray,
) -> None:
    """Try each chosen face against its run of `points`, and note it for those that lie on it."""
    (order, runs, chosen), (corners, _, ups) = search, tables
    for n in range(len(chosen)):
        at, up = 3 * chosen[n], column(ups, chosen[n])
        face = column(corners, at), column(corners, at + 1), column(corners, at + 2)
        for index in order[runs[0, n] : runs[1, n]]:
            point = column(points, index)
            if abs(dot(minus(point, face[0]), up)) <= hair and min(shares_of(point, face)) > -HAIR:
                faces[index] = chosen[n]
