"""The z-buffer judges the other methods, and here OpenGL judges the z-buffer."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from engine_oracles import flat_scene, soup, tangle
from opengl_peer import NoOpenGL, OpenGLPeer

from lib3d import Camera, Mesh, render
from lib3d.geometry.shapes import box, checkerboard, cone, sphere, torus

SIZE = (640, 400)
LEAST_AGREEMENT = 0.999

STILL_LIFE = (
    checkerboard(6, 6, 70).moved(y=-45)
    + torus(80, 22).turned(20, 55)
    + box(70, 130, 70).turned(30, 10, 20).moved(60)
    + sphere(55).moved(-70, -10, 10)
    + cone(45, 170).moved(-20, 10, 40)
)
OUTSIDE = Camera(560, 560, 380, yaw=25, pitch=-20)
INSIDE = Camera(300, 300, 0, (80, 3, -2), yaw=-17, pitch=6, roll=11)  # In the tube of a torus.
SCENES = {
    "crossing solids": (STILL_LIFE, OUTSIDE),
    "from below, rolled": (STILL_LIFE, Camera(500, 500, 350, (9, 5, 0), 200, 35, 70)),
    "straight down": (STILL_LIFE, Camera(560, 560, 380, yaw=10, pitch=-90)),
    "pixels not square": (STILL_LIFE, replace(OUTSIDE, sx=800, sy=400)),
    "cut by the near plane": (STILL_LIFE, replace(OUTSIDE, near=350)),
    "among the solids": (STILL_LIFE, Camera(260, 260, 0, (5, 5, -35), yaw=-20, pitch=-10)),
    "inside a torus": (torus(80, 30) + sphere(12).moved(66, 0, 40), INSIDE),
    "inside a box": (box(300, 200, 300) + cone().moved(40, -70, 110), INSIDE),
}


@pytest.fixture
def opengl(unavailable):
    with contextlib.ExitStack() as peers:

        def upload(mesh, size=SIZE, uvs=None):
            try:
                return peers.enter_context(OpenGLPeer(mesh, size, uvs))
            except NoOpenGL as error:
                unavailable(str(error))

        yield upload


def agreement(ours, theirs):
    """The share of the pixels that either one covers in which both show the same face."""
    covered = (ours >= 0) | (theirs >= 0)
    assert covered.sum() > 2000, "too empty a scene to judge by"
    return (ours == theirs)[covered].mean()


@pytest.mark.parametrize("cull", [True, False])
@pytest.mark.parametrize("name", SCENES)
def test_the_zbuffer_shows_the_faces_that_opengl_shows(opengl, name, cull):
    mesh, camera = SCENES[name]
    ours = render(mesh, camera, SIZE, cull=cull).faces
    assert agreement(ours, opengl(mesh).faces(camera, cull)) >= LEAST_AGREEMENT


@pytest.mark.parametrize("seed", range(12))
def test_they_agree_on_triangles_that_cross_each_other_and_the_near_plane(opengl, seed):
    size = (333, 211)
    mesh, camera = tangle(seed, size, 40)
    peer = opengl(mesh, size)
    for cull in True, False:
        ours = render(mesh, camera, size, cull=cull).faces
        assert agreement(ours, peer.faces(camera, cull)) >= LEAST_AGREEMENT


def test_they_agree_on_how_deep_each_pixel_is(opengl):
    camera = replace(OUTSIDE, near=50)
    frame, peer = render(STILL_LIFE, camera, SIZE), opengl(STILL_LIFE)
    same = frame.faces == peer.faces(camera)
    assert np.allclose(frame.nearness[same], 1 / peer.depths(camera)[same], rtol=1e-3, atol=0)


def test_the_first_of_two_equal_faces_wins_in_both(opengl):
    corners = [(20.25, 10.25), (150.25, 30.25), (60.25, 90.25)]
    mesh, camera = flat_scene([corners, corners], (160, 100))
    theirs = opengl(mesh, (160, 100)).faces(camera)
    assert set(theirs.flat) == {-1, 0}
    assert agreement(render(mesh, camera, (160, 100)).faces, theirs) >= LEAST_AGREEMENT


def test_the_judge_notices_a_wrong_order_and_a_shift_of_one_pixel(opengl):
    theirs = opengl(STILL_LIFE).faces(OUTSIDE)
    assert agreement(render(STILL_LIFE, OUTSIDE, SIZE, "painter").faces, theirs) < 0.99
    assert agreement(np.roll(render(STILL_LIFE, OUTSIDE, SIZE).faces, 1, 1), theirs) < 0.99


def test_peers_keep_their_own_buffers_from_one_frame_to_the_next(opengl):
    peer = opengl(STILL_LIFE)
    first = peer.faces(OUTSIDE)
    assert opengl(box(), (40, 30)).faces(Camera()).max() < 12
    assert not np.array_equal(peer.faces(INSIDE, cull=False), first)
    assert np.array_equal(peer.faces(OUTSIDE), first)


def test_the_peer_blends_texture_coordinates_in_perspective(opengl):
    # With u = x and v = z, each pixel's coordinate is the point where its ray meets the floor.
    floor, camera = soup([(-90, -9, -20), (0, -9, 200), (90, -9, -20)]), Camera(64, 64, 0)
    peer = opengl(floor, (64, 48), floor.vertices[floor.faces][..., [0, 2]])
    y, x = np.nonzero(peer.faces(camera) == 0)
    z = 9 * 64 / (y + 0.5 - 24)
    assert len(z) > 1000
    expected = np.column_stack([(x + 0.5 - 32) * z / 64, z])
    assert np.allclose(peer.uvs(camera)[y, x], expected, rtol=0.005, atol=0.02)


def test_the_peer_says_what_it_lacks(opengl):
    with pytest.raises(ValueError, match="no faces"):
        OpenGLPeer(Mesh([], []), SIZE)
    with pytest.raises(ValueError, match=r"shape \(12, 3, 2\)"):
        OpenGLPeer(box(), SIZE, np.zeros((8, 2)))
    with pytest.raises(ValueError, match="uvs first"):
        opengl(box()).uvs(Camera())
