"""Perspective-correct texture coordinates, with OpenGL as the judge."""

import numpy as np
import pytest
from engine_oracles import tangle
from opengl_peer import NoOpenGL, OpenGLPeer

from lib3d import render
from lib3d.raster.rays import interpolate

SIZE = (160, 100)
# Red counts the texels along u, and green along v.
RULER = np.dstack([*np.meshgrid(range(256), range(255, -1, -1)), np.zeros((256, 256), int)])


@pytest.mark.parametrize("seed", range(6))
def test_coordinates_and_texels_agree_on_faces_that_cross_the_near_plane(seed, unavailable):
    mesh, camera = tangle(seed, SIZE, 30)
    mesh = mesh.replaced(uv=np.random.default_rng(seed).random((30, 3, 2))).textured(RULER)
    try:
        with OpenGLPeer(mesh, SIZE, mesh.uv) as peer:
            faces, expected = peer.faces(camera, cull=False), peer.uvs(camera, cull=False)
    except NoOpenGL as error:
        unavailable(str(error))
    frame = render(mesh, camera, SIZE, cull=False)
    both = (frame.faces == faces) & (faces >= 0)
    assert both.sum() > 0.99 * (faces >= 0).sum() > 500
    # OpenGL snaps corners to 1/256 of a pixel, which shows most on faces seen nearly edge on.
    gaps = abs(interpolate(mesh, camera, frame.faces, mesh.uv) - expected)[both]
    assert np.median(gaps) < 1e-4 and gaps.max() < 1 / 256
    assert abs(frame.pixels[..., :2] - np.floor(256 * expected))[both].max() <= 1
