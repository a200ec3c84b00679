"""Separating planes: their order against the z-buffer, and what they refuse."""

import numpy as np
import pytest

from lib3d import Camera, Mesh, render
from lib3d.course.pseudo_polygons import dumbbell_tree, ship
from lib3d.geometry.shapes import box, cone, sphere, torus
from lib3d.geometry.transforms import rotation
from lib3d.visibility.plane_tree import Plane, Split

SIZE = (96, 64)
CUBE = box(2, 2, 2)


def across(x):
    return Plane((1, 0, 0), (x, 0, 0))


BOXES = Split(across(-1), CUBE.moved(-2), Split(across(1), box(2, 0.5, 0.5), CUBE.moved(2)))


def looking_from(eye, random):
    """A camera at `eye` that looks roughly at the origin."""
    x, y, z = -np.asarray(eye)
    aim = np.degrees([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z)), 0])
    return Camera(50, 50, 0, eye, *(aim + random.uniform(-20, 20, 3)), near=0.01)


def assert_matches_the_zbuffer(tree, camera):
    truth = render(tree.mesh, camera, SIZE)
    for method in "painter", "reverse_painter":
        frame = render(tree.mesh, camera, SIZE, method, order=tree.order(camera.eye))
        assert np.array_equal(frame.faces, truth.faces), camera
    return truth


@pytest.mark.parametrize(
    ("tree", "reach", "gap"), [(BOXES, 5, 1), (dumbbell_tree(8), 300, 80), (ship, 250, 20)]
)
def test_both_painters_match_the_zbuffer_from_hundreds_of_eyes(tree, reach, gap):
    random = np.random.default_rng(4)
    eyes = random.uniform(-reach, reach, (200, 3))
    eyes[::3, 0] *= gap / reach  # A third are between the outermost planes.
    order_mattered = 0
    for eye in eyes:
        camera = looking_from(eye, random)
        truth = assert_matches_the_zbuffer(tree, camera)
        order_mattered += truth.writes.max() > 1 or truth.stats.pixels_skipped > 0
    assert order_mattered > 150


def random_tree(random, low, high, depth, turn):
    """Solids in the cells of a box that is halved at random, all turned by the same angles."""
    if depth == 0:
        solid = (box(1, 1, 1), sphere(0.5, 6), cone(0.5, 1, 5))[random.integers(3)]
        return solid.scaled(high - low).moved(*(low + high) / 2).turned(*turn)
    normal = np.eye(3)[random.integers(3)]
    point = low + (high - low) * random.uniform(0.3, 0.7)
    lower = random_tree(random, low, np.where(normal, point, high), depth - 1, turn)
    upper = random_tree(random, np.where(normal, point, low), high, depth - 1, turn)
    normal, point = rotation(*turn) @ normal, rotation(*turn) @ point
    if random.integers(2):
        return Split(Plane(normal, point), lower, upper)
    return Split(Plane(-3 * normal, point), upper, lower)


@pytest.mark.parametrize("seed", range(5))
def test_random_slanted_trees_match_the_zbuffer(seed):
    random = np.random.default_rng(seed)
    tree = random_tree(random, -np.ones(3), np.ones(3), 4, random.uniform(-180, 180, 3))
    assert len(tree.parts) == 16
    for eye in random.uniform(-3, 3, (20, 3)):
        assert (assert_matches_the_zbuffer(tree, looking_from(eye, random)).faces >= 0).any()


@pytest.mark.parametrize("x", [-1, 1])
def test_an_eye_exactly_on_a_plane(x):
    assert_matches_the_zbuffer(BOXES, looking_from((x, 1.3, -4), np.random.default_rng(0)))


@pytest.mark.parametrize(("x", "parts"), [(3, [0, 1, 2]), (-3, [2, 1, 0]), (0, [0, 2, 1])])
def test_the_order_lists_each_face_once_part_by_part(x, parts):
    expected = [12 * part + face for part in parts for face in range(12)]
    assert BOXES.order((x, 0, -4)).tolist() == expected


def test_a_branch_still_works_alone_and_may_be_empty():
    assert BOXES.in_front.order((0, 0, -4)).tolist() == [*range(12, 24), *range(12)]
    assert Split(across(1), CUBE, Mesh([], [])).order((5, 0, 0)).tolist() == list(range(12))


def test_side_is_a_signed_distance():
    assert Plane((3, 0, 4), (1, 0, 0)).side([(7, 9, -1), (1, 0, -5)]) == pytest.approx([2.8, -4])


def test_the_plane_of_a_face_has_its_solid_behind_it():
    solid = cone(3, 4, 5).turned(10, 20, 30).moved(7, 8, 9)
    for face, corners in enumerate(solid.faces):
        distances = Plane.of_face(solid, face).side(solid.vertices)
        assert distances[corners] == pytest.approx([0, 0, 0], abs=1e-12)
        assert distances.min() < -1 and distances.max() < 1e-12


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_touching_is_allowed_and_a_shallow_cut_is_not_at_any_scale(scale):
    cube = CUBE.scaled(scale).turned(10, 20, 30)
    plane = Plane.of_face(cube, 0)
    assert len(Split(plane, cube, cube.moved(*2 * scale * plane.normal)).parts) == 2
    with pytest.raises(ValueError, match="cuts through the part given as in_front"):
        Split(plane, cube, cube.moved(*1.999 * scale * plane.normal))


def test_a_cut_deep_in_a_branch_is_named_and_measured():
    with pytest.raises(
        ValueError, match=r"behind\.parts\[2\], which reaches 1.5 behind it and 0.5"
    ):
        Split(across(2.5), BOXES, CUBE.moved(9))


def test_swapped_sides_are_refused():
    with pytest.raises(ValueError, match="given as behind is on the other side"):
        Split(across(0), CUBE.moved(2), CUBE.moved(-2))


@pytest.mark.parametrize(
    "part", [torus(2, 1, 8), CUBE + CUBE.moved(y=3), Mesh(CUBE.vertices, CUBE.faces[:, ::-1])]
)
def test_a_part_that_is_not_convex_or_is_inside_out_is_refused(part):
    with pytest.raises(ValueError, match="given as behind is not convex"):
        Split(across(5), part, CUBE.moved(9))


def test_unused_vertices_and_slivers_do_not_count():
    vertices = [*CUBE.vertices, (50, 0, 0), 0.3 * CUBE.vertices[0] + 0.7 * CUBE.vertices[1]]
    part = Mesh(vertices, [*CUBE.faces, (0, 9, 1), (0, 0, 0)]).turned(11, 23, 37)
    assert len(Split(across(2), part, CUBE.moved(9)).order((0, 0, 0))) == 26


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Plane((0, 0, 0), (0, 0, 0)), ValueError, "normal is a direction"),
        (lambda: Plane((1, 0, 0), (0, 0)), ValueError, "point must be three numbers"),
        (lambda: Plane.of_face(CUBE, 12), ValueError, "there are 12 faces"),
        (lambda: Plane.of_face(CUBE, -1), ValueError, "index -1"),
        (lambda: Plane.of_face(CUBE, 0.5), ValueError, "whole numbers"),
        (lambda: Plane.of_face(BOXES, 0), TypeError, "mesh must be a Mesh, not Split"),
        (lambda: Plane.of_face(CUBE.scaled(0), 0), ValueError, "no area"),
        (lambda: Split(((1, 0, 0), (0, 0, 0)), CUBE, CUBE), TypeError, "starts with a Plane"),
        (lambda: Split(across(1), CUBE, None), TypeError, "in_front must be a Mesh or a Split"),
        (lambda: BOXES.order(Camera()), TypeError, "eye must hold only numbers"),
        (lambda: BOXES.order((0, np.nan, 0)), ValueError, "eye must be finite"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
