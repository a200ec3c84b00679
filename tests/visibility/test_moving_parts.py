"""Ordering convex parts that move, judged by the z-buffer."""

import numpy as np
import pytest

from lib3d import Camera, Mesh, render
from lib3d.geometry.shapes import box, cone, sphere, torus
from lib3d.visibility.moving_parts import PartSorter, separating_plane, topological_order

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SIZE = (97, 61)
CAMERA = Camera(70, 70, yaw=7, pitch=-9)


def wrong_pixels(plan, camera):
    frame = render(plan.mesh, camera, SIZE, plan.method, order=plan.order)
    return np.count_nonzero(frame.faces != render(plan.mesh, camera, SIZE).faces)


@pytest.mark.parametrize("distance", [256, 30])  # From outside, and from in among the parts.
def test_tumbling_parts_are_painted_exactly(distance):
    random, painted, arrows = np.random.default_rng(1), 0, 0
    shapes = [box(150, 9, 20), box(90, 70, 6), cone(20, 90, 5), sphere(22, 6), box(9, 130, 9)]
    for _ in range(8):
        sorter, start = PartSorter(), random.uniform(-80, 80, (5, 6))
        speed = random.uniform(-12, 12, (5, 6))
        for tick in range(5):
            poses = zip(shapes, start + tick * speed, strict=True)
            parts = [shape.turned(*pose[:3]).moved(*pose[3:]) for shape, pose in poses]
            camera = Camera(50, 50, distance, yaw=25 * tick)
            plan = sorter.plan(parts, camera, SIZE)
            if plan.method == "painter":
                painted, arrows = painted + 1, arrows + len(plan.arrows)
                assert wrong_pixels(plan, camera) == 0
    assert painted >= 10
    assert arrows >= 5


@pytest.mark.parametrize(("height", "apart"), [(28.3, True), (28.2, False)])
def test_beams_that_meet_edge_to_edge(height, apart):
    beam = box(200, 20, 20).turned(pitch=45)  # Its ridge is 10√2 = 14.14 high.
    first, second = (part.turned(20, 30, 40) for part in (beam, beam.turned(90).moved(y=height)))
    plane = separating_plane(first, second)
    assert (plane is not None) == apart
    if apart:
        assert (first.vertices @ plane[0]).max() < plane[1] < (second.vertices @ plane[0]).min()


@pytest.mark.parametrize(("z", "method"), [(100, "painter"), (99, "zbuffer"), (0, "zbuffer")])
def test_parts_may_touch_but_not_collide(z, method):
    parts = [part.turned(20, 10) for part in (box(), box(60, 60).moved(z=z))]
    plan = PartSorter().plan(parts, CAMERA, SIZE)
    assert plan.method == method
    assert (plan.reason == "parts 0 and 1 collide") == (method == "zbuffer")


def test_a_cycle_is_named_without_the_parts_before_and_after_it():
    blade = Mesh([(-115, -78, -20), (-115, -2, -20), (160, -40, 20)], [(0, 1, 2)])
    ring = [blade.turned(roll=120 * n) for n in range(3)]
    parts = [box(300, 300, 5).moved(z=90), *ring, box(60, 60, 5).moved(z=-90)]
    plan = PartSorter().plan(parts, CAMERA, SIZE)
    assert (plan.method, plan.order, plan.collisions) == ("zbuffer", None, [])
    assert plan.reason == "parts 1, 2, 3 hide each other in a cycle"


def test_parts_that_do_not_overlap_on_screen_get_no_arrow():
    slanted = box(200, 9, 9).turned(roll=45)  # The two have overlapping bounding boxes.
    unseen = [box().moved(x=2000), box().moved(x=2010), box().moved(z=-900), Mesh([], [])]
    plan = PartSorter().plan([slanted, slanted.moved(x=60), *unseen], CAMERA, SIZE)
    assert (plan.method, plan.arrows, plan.searches) == ("painter", [], 0)


def test_a_plane_is_reused_until_it_fails():
    sorter = PartSorter()
    places = [(0, 0, 150), (9, 0, 120), (0, 0, -120), (80, 0, 0)]
    plans = [sorter.plan([box(), box(50, 50, 50).moved(*at)], CAMERA, SIZE) for at in places]
    assert [plan.searches for plan in plans] == [1, 0, 0, 1]
    assert [plan.arrows for plan in plans] == [[(1, 0)], [(1, 0)], [(0, 1)], [(1, 0)]]


def test_a_vertex_that_no_face_uses_is_ignored():
    stray = Mesh([*box().vertices, (0, 0, 500)], box().faces)
    assert PartSorter().plan([stray, box().moved(z=150)], CAMERA, SIZE).arrows == [(1, 0)]


def test_no_parts():
    assert wrong_pixels(PartSorter().plan([], CAMERA, SIZE), CAMERA) == 0


def test_a_long_chain_of_arrows():
    assert topological_order(5000, [(n + 1, n) for n in range(4999)]) == list(range(5000))[::-1]


@pytest.mark.parametrize(
    ("error", "words", "parts"),
    [
        (ValueError, r"parts\[1\] is not convex", [box(), torus()]),
        (ValueError, "the limit is 1,000", [sphere(9, 40)]),
        (TypeError, "a list of meshes", box()),
        (TypeError, "a list of meshes", [box(), None]),
    ],
)
def test_bad_parts_are_named(error, words, parts):
    with pytest.raises(error, match=words):
        PartSorter().plan(parts, CAMERA)


def test_rounding_does_not_choose_between_equal_gaps():
    planes = [separating_plane(box(), box().moved(200, 200 + it, 0)) for it in (-1e-11, 1e-11)]
    assert planes[0][0].tolist() == planes[1][0].tolist()
