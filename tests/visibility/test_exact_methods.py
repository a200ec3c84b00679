"""The S-buffer and the BSP tree, judged by the z-buffer."""

from itertools import pairwise

import numpy as np
import pytest
from engine_oracles import seeded, soup, tangle
from hypothesis import given
from hypothesis import strategies as st

from lib3d import Camera, Mesh, render
from lib3d.geometry import shapes
from lib3d.geometry.screen import screen_triangles
from lib3d.visibility import bsp
from lib3d.visibility.bsp import BspTree
from lib3d.visibility.history import pixel_history
from lib3d.visibility.sbuffer import Span, count_spans, insert_span

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

both = pytest.mark.parametrize("method", ["sbuffer", "bsp"])
SIZE = (97, 61)
CAMERA = Camera(70, 70, yaw=17, pitch=-23, roll=5)


def differences(mesh, camera, method, cull=False):
    truth = render(mesh, camera, SIZE, "zbuffer", cull).faces
    assert (truth >= 0).any()
    return np.count_nonzero(render(mesh, camera, SIZE, method, cull).faces != truth)


def wall(z):
    return [(-900, -900, z), (0, 900, z), (900, -900, z)]


def areas(mesh):
    a, b, c = mesh.vertices[mesh.faces.T]
    return np.cross(b - a, c - a) / 2


@both
@pytest.mark.parametrize("cull", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_soups_of_crossing_triangles_match_the_zbuffer(method, seed, cull):
    mesh, camera = tangle(seed, SIZE, count=40)
    assert differences(mesh, camera, "painter", cull) > 50
    assert differences(mesh, camera, method, cull) <= 2


@both
@pytest.mark.parametrize("seed", range(10))
def test_faces_that_share_planes_edges_and_corners_differ_only_where_depths_tie(method, seed):
    mesh = soup(np.random.default_rng(seed).integers(-1, 2, (30, 3, 3)) * 90)
    truth, frame = (render(mesh, CAMERA, SIZE, name, False) for name in ("zbuffer", method))
    assert np.array_equal(frame.faces < 0, truth.faces < 0)
    for face in np.unique(frame.faces[frame.faces >= 0]):
        alone, shown = render(mesh, CAMERA, SIZE, cull=False, order=[face]), frame.faces == face
        np.testing.assert_allclose(alone.nearness[shown], truth.nearness[shown], rtol=1e-9)


@both
def test_duplicate_faces_show_their_first_copy(method):
    mesh, camera = tangle(3, SIZE, count=20)
    once = render(mesh, camera, SIZE, cull=False).faces
    assert np.array_equal(render(mesh + mesh + mesh, camera, SIZE, method, False).faces, once)


@both
def test_faces_with_no_area_change_nothing(method):
    mesh, camera = tangle(4, SIZE, count=20)
    flat = soup([[(5, 6, 7)] * 3, [(0, 0, 0), (30, 60, 90), (10, 20, 30)], [(1, 2, 3)] * 3])
    assert differences(flat + mesh + flat, camera, method) == 0
    assert (render(flat, camera, SIZE, method, False).faces == -1).all()


@both
def test_a_thousand_faces_in_one_tilted_plane_cover_the_same_pixels(method):
    mesh = soup(np.random.default_rng(5).uniform(-99, 99, (1000, 3, 3)) * (1, 1, 0)).turned(31, 17)
    truth, frame = (render(mesh, CAMERA, SIZE, name, False) for name in ("zbuffer", method))
    assert np.array_equal(frame.faces < 0, truth.faces < 0)
    assert len(BspTree(mesh).sources) == 1000


@both
def test_a_tree_thousands_of_levels_deep(method):
    ball = shapes.sphere(100, 70)
    assert BspTree(ball).depth > 2000
    for camera in CAMERA, Camera(70, 70, 20, yaw=17, pitch=-23):  # Outside, and inside.
        assert differences(ball, camera, method) == 0


@both
@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_the_units_do_not_matter(method, scale):
    mesh = (shapes.torus(80, 30, 12) + shapes.box(40, 200, 150)).scaled(scale)
    camera = Camera(70, 70, 256 * scale, yaw=17, pitch=-23, near=scale)
    assert differences(mesh, camera, method) == 0


@both
def test_cuts_leave_no_cracks_where_edges_run_through_pixel_centres(method):
    mesh = shapes.box(128, 128, 128).moved(z=64)
    for blade in (
        shapes.box(7, 300, 9),
        shapes.box(300, 11, 9),
        shapes.box(300, 5, 9).turned(0, 0, 45),
    ):
        mesh += blade.moved(13, 3, 90)
    frame = render(mesh, Camera(), (128, 128), method)
    assert np.isin(frame.faces, (0, 1)).all()


spans = st.tuples(st.integers(0, 29), st.integers(1, 30), st.integers(1, 99), st.integers(-3, 3))


@seeded(150)
@given(st.lists(spans, max_size=8))
def test_a_row_stays_tidy_and_shows_the_nearest_span_at_each_pixel(arrivals):
    row, nearest, owners = [Span(0, 30, -1, 0, 0)], [0] * 30, [-1] * 30
    for number, (left, length, base, slope) in enumerate(arrivals):
        new = Span(left, min(left + length, 30), number, base + number / 16 + 1 / 32, slope)
        insert_span(row, new)
        for x in range(new.left, new.right):
            if new.base + slope * x > nearest[x]:
                nearest[x], owners[x] = new.base + slope * x, number
    assert [span.triangle for span in row for _ in range(span.left, span.right)] == owners
    assert all(span.left < span.right for span in row)
    assert all(a.right == b.left and a.triangle != b.triangle for a, b in pairwise(row))


def test_the_sbuffer_writes_each_pixel_once_and_keeps_one_span_for_each_run():
    mesh = soup(np.random.default_rng(6).uniform(-120, 120, (30, 3, 3)))
    frame, painted = (render(mesh, CAMERA, SIZE, name) for name in ("sbuffer", "painter"))
    assert np.array_equal(frame.writes, frame.faces >= 0)
    assert frame.stats.pixel_writes + frame.stats.pixels_skipped == painted.stats.pixel_writes
    runs = SIZE[1] + np.count_nonzero(np.diff(frame.faces))
    assert count_spans(screen_triangles(mesh, CAMERA, SIZE), SIZE) == runs


@pytest.mark.parametrize(
    ("method", "story"),
    [
        ("sbuffer", [(0, False), (1, False), (2, True), (3, False)]),
        ("bsp", [(1, True), (0, True), (3, True), (2, True)]),
    ],
)
def test_pixel_history(method, story):
    mesh = soup([wall(50), wall(99), wall(0), wall(0)])
    visits = pixel_history(mesh, Camera(), (9, 1), (10, 2), method)
    assert [(visit.face, visit.written) for visit in visits] == story


@pytest.mark.parametrize("tries", [1, 8, 1000])
def test_the_pieces_of_a_face_add_up_to_it_and_face_the_same_way(tries):
    mesh = soup(np.random.default_rng(7).integers(-2, 3, (25, 3, 3)))
    tree, total = BspTree(mesh, tries), np.zeros((25, 3))
    np.add.at(total, tree.sources, areas(tree.mesh))
    np.testing.assert_allclose(total, areas(mesh), atol=1e-9)
    assert ((areas(tree.mesh) * areas(mesh)[tree.sources]).sum(axis=1) > -1e-12).all()
    assert sorted(tree.order((9, 2, 1))) == list(range(len(tree.sources)))
    assert np.array_equal(tree.mesh.colors, mesh.colors[tree.sources])


def test_a_tree_is_built_once_and_again_after_an_edit():
    mesh = soup([wall(51), wall(98)])
    assert (render(mesh, size=(4, 4), method="bsp").faces == 0).all()
    built = bsp._tree_of.cache_info().misses
    render(mesh, CAMERA, SIZE, "bsp")
    assert bsp._tree_of.cache_info().misses == built
    mesh.vertices[3:, 2] = 0
    assert (render(mesh, size=(4, 4), method="bsp").faces == 1).all()


BOX = shapes.box()


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "at most 10,000 faces", lambda: render(shapes.sphere(9, 102), method="bsp")),
        (ValueError, "more than 100,000 pieces", lambda: BspTree(tangle(0, SIZE, 2000)[0])),
        (ValueError, "finds its own order", lambda: render(BOX, method="bsp", order=[0])),
        (ValueError, "tries must lie from 1", lambda: BspTree(BOX, 0)),
        (ValueError, "eye must be", lambda: BspTree(BOX).order((1, 2))),
        (TypeError, "expected a Mesh", lambda: render([1], method="bsp")),
        (TypeError, "then a Camera", lambda: render(BOX, (320, 200), method="bsp")),
    ],
)
def test_the_tree_says_what_it_cannot_take(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_an_empty_tree():
    tree = BspTree(Mesh([], []))
    assert (tree.depth, tree.order((0, 0, 0)).tolist()) == (0, [])


@both
def test_cut_faces_are_textured_and_lit_as_whole_ones(method):
    picture = np.random.default_rng(8).integers(0, 256, (8, 8, 3))
    mesh = (shapes.torus(80, 30, 12).smoothed() + shapes.box(40, 200, 150)).textured(picture)
    look = {"light": (1, 2, -3), "shading": "pixel"}
    expected = render(mesh, CAMERA, SIZE, **look).pixels
    assert np.array_equal(render(mesh, CAMERA, SIZE, method, **look).pixels, expected)
