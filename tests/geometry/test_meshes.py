"""Meshes, generated shapes, light and the finished frame."""

import io
import math
from collections import Counter

import numpy as np
import pytest
from engine_oracles import soup
from PIL import Image
from pytest import approx

from lib3d import Camera, Mesh, palette, render
from lib3d.geometry import shapes
from lib3d.geometry.mesh import join
from lib3d.raster.lighting import AMBIENT

FACING_THE_EYE = [(0, 0, 0), (0, 60, 0), (30, 0, 0)]


def volume(mesh):
    """Positive when the faces point outward."""
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


def is_closed(mesh):
    """Whether each edge is walked once in each direction. Corners in one place count as one."""
    corners = [list(map(tuple, face)) for face in mesh.vertices[mesh.faces].tolist()]
    edges = Counter((face[i - 1], face[i]) for face in corners for i in range(3))
    return all(count == edges[end, start] == 1 for (start, end), count in edges.items())


def picture(thing):
    return np.array(Image.open(io.BytesIO(thing._repr_png_())))


@pytest.mark.parametrize("sides", [3, 4, 7, 16, np.uint8(24)])
@pytest.mark.parametrize("shape", [shapes.sphere, shapes.cylinder, shapes.cone, shapes.torus])
def test_round_shapes_are_closed_and_face_outward(shape, sides):
    mesh = shape(sides=sides)
    assert is_closed(mesh)
    assert volume(mesh) > 0
    assert np.allclose(np.linalg.norm(mesh.normals(), axis=1), 1)


@pytest.mark.parametrize(
    ("mesh", "extent", "expected"),
    [
        (shapes.box(2, 4, 6), (1, 2, 3), 48),
        (shapes.sphere(2, 64), (2, 2, 2), 4 / 3 * math.pi * 8),
        (shapes.cylinder(2, 6, 64), (2, 3, 2), math.pi * 4 * 6),
        (shapes.cone(2, 6, 64), (2, 3, 2), math.pi * 4 * 2),
        (shapes.torus(5, 2, 64), (7, 2, 7), 2 * math.pi**2 * 5 * 4),
    ],
)
def test_shapes_are_centred_and_have_their_textbook_volume(mesh, extent, expected):
    assert mesh.vertices.max(axis=0) == approx(extent)
    assert -mesh.vertices.min(axis=0) == approx(extent)
    assert volume(mesh) == approx(expected, rel=0.01)


@pytest.mark.parametrize("factor", [1, -1, (-1, 1, 1), (-1, -2, 1), (3, 1, 0.5)])
def test_a_box_stays_closed_and_outward_when_stretched_or_mirrored(factor):
    mesh = shapes.box().scaled(factor)
    assert is_closed(mesh)
    assert ((mesh.normals() * mesh.centers()).sum(axis=1) > 0).all()


@pytest.mark.parametrize("shape", [shapes.cylinder, shapes.cone])
def test_a_negative_height_turns_a_shape_over_and_not_inside_out(shape):
    assert volume(shape(height=-40)) == approx(volume(shape(height=40)))


def test_a_checkerboard_faces_up_and_alternates():
    board = shapes.checkerboard(4, 2, 10, (palette.RED, palette.BLUE))
    assert board.normals().tolist() == [[0, 1, 0]] * 16
    assert board.vertices.max(axis=0).tolist() == [20, 0, 10]
    odd = (board.centers() // 10).sum(axis=1) % 2 == 1
    assert np.array_equal(board.colors, np.where(odd[:, None], palette.RED, palette.BLUE))


def test_methods_return_a_new_mesh():
    mesh = soup(FACING_THE_EYE)
    assert mesh.moved(1, 2, 3).centers().tolist() == [[11, 22, 3]]
    assert mesh.turned(yaw=90).centers()[0] == approx([0, 20, -10])
    assert mesh.scaled((2, 3, 4)).centers().tolist() == [[20, 60, 0]]
    assert mesh.colored((1, 2, 2.6)).colors.tolist() == [[1, 2, 3]]
    assert mesh.centers().tolist() == [[10, 20, 0]]


def test_a_mesh_shares_no_memory_with_its_arguments():
    given = np.eye(3), np.array([[0, 1, 2]]), np.zeros((1, 3), np.uint8)
    mesh = Mesh(*given)
    assert not any(map(np.shares_memory, given, (mesh.vertices, mesh.faces, mesh.colors)))


def test_joining_keeps_the_faces_in_order():
    parts = shapes.box(color=palette.RED), Mesh([], []), shapes.cone().moved(x=9)
    for whole in join(*parts), parts[0] + parts[1] + parts[2]:
        assert np.array_equal(whole.centers(), np.vstack([part.centers() for part in parts]))
        assert np.array_equal(whole.colors, np.vstack([part.colors for part in parts]))
    assert len(join().faces) == 0


def test_a_face_with_no_area_has_a_zero_normal():
    assert Mesh([(1, 2, 3)], [(0, 0, 0)]).normals().tolist() == [[0, 0, 0]]


@pytest.mark.parametrize(
    ("light", "facing"),
    [(None, 1), ((0, 0, -7), 1), ((0, 3, -4), 0.8), ((1, 0, 0), 0), ((0, 0, 1), 0)],
)
def test_light_follows_the_cosine_and_leaves_the_silhouette(light, facing):
    mesh = soup(FACING_THE_EYE).colored((200, 100, 0))
    frame = render(mesh, light=light, background=(1, 2, 3))
    brightness = AMBIENT + (1 - AMBIENT) * facing
    assert (frame.faces == 0).sum() == 30 * 60 / 2
    assert (frame.pixels[frame.faces == 0] == np.round(mesh.colors * brightness)).all()
    assert (frame.pixels[frame.faces < 0] == (1, 2, 3)).all()


def test_faces_keep_their_numbers_and_colours_through_culling_and_clipping():
    board = shapes.checkerboard(tile=200).moved(y=-60)
    mesh = shapes.box(color=palette.RED) + board
    frame = render(mesh, Camera(yaw=20))
    assert (frame.pixels.shape, frame.pixels.dtype) == ((200, 320, 3), np.uint8)
    assert frame.faces[100, 160] < 12 <= frame.faces[199, 160]
    drawn = frame.faces >= 0
    assert np.array_equal(frame.pixels[drawn], mesh.colors[frame.faces[drawn]])


def test_a_frame_shows_itself_with_whole_crisp_pixels():
    frame = render(shapes.box(), Camera(yaw=30))
    assert np.array_equal(picture(frame), frame.pixels.repeat(2, axis=0).repeat(2, axis=1))


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1e6, 1e9)])
def test_a_mesh_shows_all_of_itself_whatever_its_size_and_place(scale, shift):
    drawn = (picture(shapes.sphere().scaled(scale).moved(x=shift)) != palette.NIGHT).any(axis=-1)
    assert drawn.any(axis=1).mean() > 0.8
    assert not drawn[[0, -1]].any()


@pytest.mark.parametrize("mesh", [Mesh([], []), Mesh([(5, 5, 5)], [(0, 0, 0)])])
def test_a_mesh_with_nothing_to_see_shows_the_background(mesh):
    assert (picture(mesh) == palette.NIGHT).all()
