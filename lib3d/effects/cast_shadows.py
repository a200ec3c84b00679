"""The shadow stage of `render`: shadow maps for each light, fitted to what is seen.

The fragments are put in groups, by their distance from the eye and by their side of a lamp. Each
group gets a map that just holds the casters in its way. So what is close has small texels, however
far the view reaches. Such maps are called cascades.
"""

import copy
import math
from collections.abc import Iterator

import numpy as np

from lib3d.compiling import compiled, kernel
from lib3d.effects.grazing import Grazing, grazed_faces, lift_points
from lib3d.effects.shadow_maps import BIAS, CUBE, LightView, add_blocked, draw_map, on_map
from lib3d.geometry.camera import SMALLEST_NEAR, Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.screen import ScreenTriangles, projected
from lib3d.geometry.transforms import rotation, yaw_and_pitch
from lib3d.geometry.vectors import Vector, as_triple, column, dot, face_corners, minus, row
from lib3d.raster.bands import in_bands
from lib3d.raster.corners import face_centers, face_normal, face_vertices
from lib3d.raster.fragments import View, fragments_of, interpolate_table
from lib3d.raster.spans import Layers
from lib3d.raster.stages import Shadows
from lib3d.valid import LARGEST_SIDE

# Each cascade reaches √8 times as far as the one before, and this one starts at a distance of 1.
CASCADES, FIRST_BEYOND_1 = 50, 20
TEXELS_PER_PIXEL, FEWEST_TEXELS, MOST_TEXELS = 4, 1_000_000, 8_000_000  # in all of a light's maps
MARGIN = 3  # texels, for points that are lifted
SIDES = np.vstack([rotation(yaw, pitch).T for yaw, pitch in CUBE])

Shape = tuple[np.ndarray, np.ndarray, np.ndarray]  # vertices, faces, and any normals in rows
Window = tuple[float, float, float, float]  # left, top, right and bottom, at a lens of 1


def cast_shadows(
    mesh: Mesh, view: View, lights: np.ndarray, layers: dict[range, Layers], size: tuple[int, int]
) -> Shadows:
    """Which fragments each light reaches. Only a bit for each is kept, and not the maps."""
    reached = [_reached(mesh, view, light, layers, size) for light in lights]
    return lambda rows: np.array([np.unpackbits(it[rows]) for it in reached], np.float32)


def _reached(
    mesh: Mesh, view: View, light: np.ndarray, layers: dict[range, Layers], size: tuple[int, int]
) -> dict[range, np.ndarray]:
    place, is_lamp = tuple(light[:3].tolist()), bool(light[3])
    origin, sides = (
        (place, SIDES) if is_lamp else (view.eye, rotation(*yaw_and_pitch(-light[:3])).T)
    )
    smooth = np.empty(0) if mesh.corner_normals is None else mesh.corner_normals
    shape, sides = (mesh.vertices, mesh.faces, smooth.reshape(-1, 3)), sides.copy()
    grazing, lenses = Grazing(place, is_lamp, 0.0, float(BIAS)), np.full(6 * CASCADES, np.inf)

    def points_in(rows: range, groups: np.ndarray, casts: np.ndarray) -> np.ndarray:
        return compiled(seen_points)(
            layers[rows].spans, shape, view, grazing, casts, groups, lenses
        )

    def survey_band(rows: range) -> tuple[np.ndarray, ...]:
        points = points_in(rows, np.empty(0, np.int16), everything)
        box = np.array([points.min(axis=1, initial=np.inf), -points.max(axis=1, initial=-np.inf)])
        return *compiled(survey)(points, view.eye, origin, is_lamp, sides), box

    everything = np.ones(len(mesh.faces), bool)
    surveys = in_bands(survey_band, size)
    _, all_counts, all_bounds, boxes = zip(*surveys.values(), strict=True)
    counts, bounds, (low, high) = (
        np.sum(all_counts, 0),
        np.min(all_bounds, axis=0),
        np.min(boxes, axis=0),
    )
    casts = compiled(can_cast)(shape, (tuple(low), tuple(-high)), place, is_lamp)
    if mesh.opacity is not None:
        casts &= mesh.opacity >= 0.5
    maps = dict(_maps(mesh, np.flatnonzero(casts), (origin, is_lamp, sides), counts, bounds))
    for group, (light_view, _) in maps.items():
        lenses[group] = light_view.lens

    def test_band(rows: range) -> np.ndarray:
        groups, found, *_ = surveys[rows]
        blocked = np.zeros(len(groups), np.int32)
        if needed := [group for group in maps if found[group] or not rows]:
            points = points_in(rows, groups, casts)
            for group in needed:
                compiled(add_blocked)(points, groups == group, *maps[group], float(BIAS), blocked)
        return np.packbits(blocked == 0)

    return in_bands(test_band, size)


def _maps(
    mesh: Mesh,
    casters: np.ndarray,
    light: tuple[Vector, bool, np.ndarray],
    counts: np.ndarray,
    bounds: np.ndarray,
) -> Iterator[tuple[int, tuple[LightView, np.ndarray]]]:
    """Each group that has casters in its way, with its map."""
    (origin, is_lamp, sides), plans = light, []
    for side in np.unique(np.flatnonzero(counts) % 6).tolist():
        axes = sides[3 * side : 3 * side + 3]
        flat, triangles = _from_light(
            mesh, casters, origin, is_lamp, axes, -bounds[side::6, 5].min()
        )
        for group in (side + 6 * np.flatnonzero(counts[side::6])).tolist():
            chosen, window = compiled(in_the_way)(triangles.corners, bounds[group])
            if len(chosen):
                plans.append((group, axes, flat, triangles.take(chosen), window))
    texels = np.clip(TEXELS_PER_PIXEL * counts.sum(), FEWEST_TEXELS, MOST_TEXELS)
    texels /= sum(math.sqrt(counts[group]) for group, *_ in plans) or 1
    for group, axes, flat, triangles, (left, top, right, bottom) in plans:
        width, height = right - left, bottom - top
        longest = max(width, height, 1e-9 * max(map(abs, (left, top, right, bottom))), 1e-12)
        area = max(width * height, longest * longest / LARGEST_SIDE)
        lens = min(math.sqrt(texels * math.sqrt(counts[group]) / area), LARGEST_SIDE / longest)
        size = math.ceil(width * lens) + 2 * MARGIN, math.ceil(height * lens) + 2 * MARGIN
        x, y = MARGIN - left * lens, MARGIN - top * lens
        back = 0.0 if is_lamp else MARGIN / lens - bounds[group, 2]  # to keep nearness above 0
        corners = triangles.corners.reshape(-1, 9)
        corners *= (lens, lens, 1) * 3
        corners += (x, y, back) * 3
        rays = (
            (1 / lens, 0.0, 0.0),
            (0.0, -1 / lens, 0.0),
            ((0.5 - x) / lens, (y - 0.5) / lens, 1.0),
        )
        nearness = draw_map(flat, View((0.0, 0.0, 0.0), rays, 1.0), triangles, size)
        start = tuple((origin + back * axes[2]).tolist())
        yield (
            group,
            (LightView(start, as_triple(axes), is_lamp, lens, x, y), nearness),
        )


def _from_light(
    mesh: Mesh, casters: np.ndarray, origin: Vector, is_lamp: bool, axes: np.ndarray, nearest: float
) -> tuple[Mesh, ScreenTriangles]:
    """The mesh as measured from the light, and both sides of its casters through a lens of 1."""
    flat, near = copy.copy(mesh), max(1e-4 / nearest, SMALLEST_NEAR) if is_lamp else 0.5
    flat.vertices = (mesh.vertices - origin) @ axes.T
    if not is_lamp:  # With every depth made 1, perspective changes nothing.
        heights, flat.vertices[:, 2] = -flat.vertices[:, 2], 1
    triangles = projected(flat, Camera(1, 1, 0, near=near), (0, 0), False, casters)
    if not is_lamp:
        triangles.corners[..., 2] = heights.take(mesh.faces.take(casters, 0))
    return flat, triangles


@kernel
def seen_points(
    spans: np.ndarray,
    shape: Shape,
    view: View,
    light: Grazing,
    casts: np.ndarray,
    groups: np.ndarray,
    lenses: np.ndarray,
) -> np.ndarray:
    """(3, N): each fragment's point, lifted off its face if that might shadow itself."""
    vertices, faces, smooth = shape
    fragments = fragments_of(spans, vertices, faces, view)
    corners, normals = face_vertices(vertices, faces, smooth, fragments.faces, view.eye)
    points = np.empty((3, fragments.weights.shape[1]))
    interpolate_table(fragments, corners, points)
    tables = corners, normals, face_centers(vertices, faces, fragments.faces, view.eye, True)[1]
    grazed = grazed_faces(tables, light)
    for slot in range(len(grazed)):
        grazed[slot] &= casts[fragments.faces[slot]]
    lift_points(points, (fragments.starts, fragments.slots), tables, grazed, light, groups, lenses)
    return points


@kernel
def survey(
    points: np.ndarray, eye: Vector, origin: Vector, is_lamp: bool, sides: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point's group, and each group's count and bounds as the light sees it.

    Bounds are the least x, y and nearness, and then the least of their negatives.
    """
    groups, counts = np.empty(points.shape[1], np.int16), np.zeros(6 * CASCADES, np.int64)
    bounds = np.full((6 * CASCADES, 6), np.inf)
    cascade, start, side = FIRST_BEYOND_1, 1.0, 0
    for n in range(len(groups)):
        point = column(points, n)
        distance = dot(minus(point, eye), minus(point, eye))  # It and `start` are squared.
        while distance >= 8 * start:
            cascade, start = cascade + 1, 8 * start
        while distance < start and cascade > 0:
            cascade, start = cascade - 1, start / 8
        if is_lamp:
            side = side_of(minus(point, origin))
        axes = row(sides, 3 * side), row(sides, 3 * side + 1), row(sides, 3 * side + 2)
        x, y, nearness = on_map(point, LightView(origin, axes, is_lamp, 1.0, 0.0, 0.0))
        groups[n] = group = np.uint32(6 * cascade + side)
        counts[group] += 1
        for axis, value in enumerate((x, y, nearness, -x, -y, -nearness)):
            bounds[group, axis] = min(bounds[group, axis], value)
    return groups, counts, bounds


@kernel
def side_of(ray: Vector) -> int:
    """The side of CUBE that a ray from its middle goes through."""
    x, y, z = ray
    if abs(y) > max(abs(x), abs(z)):
        return 4 if y > 0 else 5
    if abs(x) > abs(z):
        return 1 if x > 0 else 3
    return 0 if z > 0 else 2


@kernel
def can_cast(shape: Shape, box: tuple[Vector, Vector], light: Vector, is_lamp: bool) -> np.ndarray:
    """Whether each face has some of the `box` round what is seen on its far side from the light.

    A floor with nothing under it has not, however wide, so the texels stay small.
    """
    (vertices, faces, _), (low, high) = shape, box
    casts = np.empty(len(faces), np.bool_)
    for face in range(len(faces)):
        corners = face_corners(vertices, faces, face)
        normal, first = face_normal(corners, light)[0], corners[0]
        side = 1.0 if dot(normal, minus(light, first) if is_lamp else light) > 0 else -1.0
        deepest = hair = 0.0
        for axis in range(3):
            way = side * normal[axis]
            deepest += way * ((low[axis] if way > 0 else high[axis]) - first[axis])
            hair += 1e-12 * (abs(first[axis]) + abs(low[axis]) + abs(high[axis]))
        casts[face] = deepest < -hair
    return casts


@kernel
def in_the_way(corners: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, Window]:
    """The triangles that may hide something within `bounds`, and the part that they cover."""
    chosen, count = np.empty(len(corners), np.int32), 0
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for n in range(len(corners)):
        a, b, c = row(corners[n], 0), row(corners[n], 1), row(corners[n], 2)
        x0, x1 = max(min(a[0], b[0], c[0]), bounds[0]), min(max(a[0], b[0], c[0]), -bounds[3])
        y0, y1 = max(min(a[1], b[1], c[1]), bounds[1]), min(max(a[1], b[1], c[1]), -bounds[4])
        if x0 <= x1 and y0 <= y1 and max(a[2], b[2], c[2]) > bounds[2]:
            left, top, right, bottom = min(left, x0), min(top, y0), max(right, x1), max(bottom, y1)
            chosen[count] = n
            count += 1
    return chosen[:count], (left, top, right, bottom)
