"""The ray through each pixel, and the values that it finds on its face."""

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.compiling import compiled
from lib3d.geometry.camera import Camera
from lib3d.geometry.mesh import Mesh
from lib3d.geometry.vectors import as_triple, cross, unit
from lib3d.raster.bands import in_bands
from lib3d.raster.fragments import Fragments, View, fragments_of, interpolated
from lib3d.raster.spans import checked_faces, spans_in
from lib3d.raster.triangles import Point


def view_of(
    camera: Camera, size: tuple[int, int], offset: Point = (0, 0), spacing: float = 1.0
) -> View:
    """The rays that pass `offset`, (right, down), from the centre of each pixel."""
    (right, up, forward), (width, height) = camera.axes.T, size
    across, down = right / float(camera.sx), -up / float(camera.sy)
    first = forward + across * ((1 - width) / 2 + offset[0]) + down * ((1 - height) / 2 + offset[1])
    return View(tuple(camera.eye.tolist()), as_triple(np.array([across, down, first])), spacing)


def interpolate(mesh: Mesh, camera: Camera, faces: np.ndarray, values: ArrayLike) -> np.ndarray:
    """Spread (F, 3, N) `values`, given at the corners, over a frame's `faces`: (H, W, N).

    `mesh.uv` gives each pixel's (u, v), and `mesh.vertices[mesh.faces]` its place in the world.
    The background gets zeros.
    """
    mesh = valid.instance(mesh, Mesh, "mesh").checked(surface=False)
    valid.instance(camera, Camera, "camera")
    known = valid.numbers(values, "values", keep=np.float64)
    if known.ndim != 3 or known.shape[:2] != mesh.faces.shape:
        raise ValueError(f"values must have shape ({len(mesh.faces)}, 3, N), not {known.shape}")
    faces = checked_faces(faces, len(mesh.faces))
    view, result = view_of(camera, faces.shape[::-1]), np.zeros((*faces.shape, known.shape[2]))

    def fill(rows: range) -> None:
        band, part = faces[rows.start : rows.stop], result[rows.start : rows.stop]
        spans, shown = spans_in(band, rows.start), band >= 0
        fragments = compiled(fragments_of)(spans, mesh.vertices, mesh.faces, view)
        for n, found in enumerate(blended(fragments, known[fragments.faces])):
            part[..., n][shown] = found

    in_bands(fill, faces.shape[::-1])
    return result


def blended(fragments: Fragments, values: np.ndarray) -> np.ndarray:
    """(K, N): the blend of `values` at the corners of the fragments' own faces, shape (V, 3, K)."""
    table = values.reshape(3 * len(values), values.shape[2]).T.astype(float, order="C")
    return compiled(interpolated)(fragments, table, np.empty((len(table), fragments.starts[-1])))


def depths_of(fragments: Fragments, mesh: Mesh, view: View) -> np.ndarray:
    """(1, N): how far in front of the eye each fragment is."""
    forward = np.array(unit(cross(view.rays[1], view.rays[0])))
    corners = mesh.vertices[mesh.faces[fragments.faces]]
    return blended(fragments, (corners - view.eye) @ forward[:, None])
