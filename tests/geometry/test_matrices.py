"""The 4×4 matrices agree with Mesh, with Camera and with the renderer's own projection."""

import numpy as np
import pytest
from pytest import approx

from lib3d import Camera, project
from lib3d.geometry.screen import screen_triangles
from lib3d.geometry.shapes import box
from lib3d.geometry.transforms import (
    projection_matrix,
    scaling,
    screen_matrix,
    transform,
    translation,
    turning,
    view_matrix,
)


def test_the_right_hand_matrix_acts_first():
    assert transform(translation(z=5) @ turning(yaw=90), (0, 0, 1)) == approx([1, 0, 5])
    assert transform(turning(yaw=90) @ translation(z=5), (0, 0, 1)) == approx([6, 0, 0])


def test_a_chain_of_matrices_is_a_chain_of_mesh_methods():
    matrix = translation(4, 5, 6) @ turning(10, 20, 30) @ scaling(1, 2, -3)
    placed = box().scaled((1, 2, -3)).turned(10, 20, 30).moved(4, 5, 6)
    assert transform(matrix, box().vertices) == approx(placed.vertices)


@pytest.mark.parametrize("seed", range(10))
def test_the_matrices_agree_with_the_camera(seed):
    random, size, mesh = np.random.default_rng(seed), (123, 77), box()
    lens, angles = random.uniform(200, 600, 3), random.uniform(-180, 180, 3)
    position = random.uniform(-50, 50, 3)
    camera, view = Camera(*lens, position, *angles), view_matrix(position, *angles)
    assert transform(view, camera.eye) == approx([0, 0, -camera.sz], abs=1e-9)
    flat = transform(screen_matrix(size) @ projection_matrix(*lens) @ view, mesh.vertices)
    assert flat[:, :2] == approx(camera.to_screen(mesh.vertices, size))
    assert flat[mesh.faces] == approx(screen_triangles(mesh, camera, size, cull=False).corners)


def test_the_projection_is_the_bare_formula_even_behind_the_eye():
    points = [(100, 50, 0), (100, 50, 256), (100, 50, -512)]
    flat = transform(projection_matrix(), points)
    assert flat[:, :2].tolist() == project(points).tolist()
    assert flat[:, 2].tolist() == [1 / 256, 1 / 512, -1 / 256]


@pytest.mark.parametrize("shape", [(3,), (0, 3), (2, 5, 3)])
def test_points_keep_their_shape(shape):
    points = np.random.default_rng(0).normal(size=shape)
    assert np.array_equal(transform(translation(1, 2, 3), points), np.add(points, (1, 2, 3)))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: transform(np.eye(3), (1, 2, 3)), ValueError, "4 rows of 4"),
        (lambda: transform(np.eye(4), (1, 2, 3, 1)), ValueError, "points must be"),
        (lambda: transform(projection_matrix(), (1, 2, -256)), ValueError, "level with the eye"),
        (lambda: translation("far"), TypeError, "the move"),
        (lambda: scaling(np.nan), ValueError, "finite"),
        (lambda: view_matrix((1, 2)), ValueError, "position"),
        (lambda: screen_matrix((0, 5)), ValueError, "width and height"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
