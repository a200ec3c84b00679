"""Sutherland–Hodgman against any boundaries, judged point by point."""

import numpy as np
import pytest
from pytest import approx

from lib3d import Camera
from lib3d.geometry.clipping import clip_near, clip_polygon, view_boundaries

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


def holds(polygon, points):
    """Which points a ray to the right leaves through an odd number of edges."""
    odd, (x, y) = np.zeros(len(points), bool), points.T
    for (ax, ay), (bx, by) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
        if ay != by:
            odd ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return odd


@pytest.mark.parametrize("seed", range(30))
def test_a_point_is_kept_when_it_is_in_the_polygon_and_inside_every_boundary(seed):
    random = np.random.default_rng(seed)
    polygon, points = random.uniform(-9, 9, (3 + seed % 7, 2)), random.uniform(-9, 9, (2000, 2))
    boundaries = random.uniform((-1, -1, -1), (1, 1, 5), (1 + seed % 4, 3))
    inside = (points @ boundaries[:, :2].T + boundaries[:, 2] >= 0).all(axis=1)
    kept = clip_polygon(polygon, boundaries)
    assert np.array_equal(holds(kept, points), holds(polygon, points) & inside)


def test_attributes_are_cut_with_the_same_t():
    triangle = [(0, 0, -1, 0, 10), (4, 0, 3, 1, 20), (0, 8, 7, 2, 50)]
    kept = [[2, 0, 1, 0.5, 15], [4, 0, 3, 1, 20], [0, 8, 7, 2, 50], [0, 2, 1, 0.5, 20]]
    assert clip_polygon(triangle, [(0, 0, 1, -1)]).tolist() == kept
    near = np.empty((4, 5))
    assert clip_near(np.array(triangle, float), 1.0, near) == 4
    assert near.tolist() == kept


def test_all_or_nothing():
    assert np.array_equal(clip_polygon(SQUARE, [(1, 0, 0)]), SQUARE)
    assert np.array_equal(clip_polygon(SQUARE, np.empty((0, 3))), SQUARE)
    nothing = clip_polygon(SQUARE, [(1, 0, -5), (0, 1, 0)])
    assert nothing.shape == clip_polygon(nothing, [(1, 0, 0)]).shape == (0, 2)


def test_a_zigzag_gains_half_as_many_corners_again():
    assert len(clip_polygon([(x, (-1) ** x) for x in range(100)], [(0, 1, 0)])) == 150


def test_neighbors_cut_a_shared_edge_at_the_very_same_point():
    boundary = [(0.3, 0.7, 1.1, -0.9)]
    for a, b, c in np.random.default_rng(1).uniform(2, 99, (50, 3, 3)):
        one, other = clip_polygon([a, -b, -c], boundary), clip_polygon([-b, a, -c], boundary)
        assert one[1].tolist() == other[0].tolist()


def test_a_wall_that_fills_the_view_is_cut_to_the_frame():
    camera, size = Camera(200, 150, sz=0), (123, 77)
    kept = clip_polygon(
        [(-900, -900, -9), (0, 900, 90), (900, -900, 9)], view_boundaries(camera, size)
    )
    corners = sorted(camera.to_screen(kept, size).round(6).tolist())
    assert corners == [[0, 0], [0, 77], [123, 0], [123, 77]]


def test_the_view_starts_at_near():
    kept = clip_polygon([(0, 0, -9), (1, 0, 90), (0, 1, 90)], view_boundaries(Camera(near=7)))
    assert kept[:, 2].min() == approx(7)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: clip_polygon([1, 2, 3], [(1, 0)]), ValueError, "corners must be rows"),
        (lambda: clip_polygon(SQUARE, (1, 0, 0)), ValueError, "a list of rows"),
        (lambda: clip_polygon(SQUARE, [(1, 0, 0, 0)]), ValueError, "one number more"),
        (lambda: clip_polygon(SQUARE, [()]), ValueError, "boundaries must"),
        (lambda: clip_polygon(SQUARE, [(np.nan, 0, 0)]), ValueError, "finite"),
        (lambda: view_boundaries((320, 200)), TypeError, "camera must be a Camera, not tuple"),
    ],
)
def test_bad_input_is_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
