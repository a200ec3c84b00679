"""Mipmaps, and several samples in a pixel."""

from itertools import pairwise

import numpy as np
import pytest
from engine_oracles import flat_scene

from lib3d import Camera, Mesh, Texture, render
from lib3d.geometry.shapes import box, checkerboard
from lib3d.raster.antialiasing import SAMPLES
from lib3d.raster.filtering import read_texture
from lib3d.raster.mipmaps import pyramid
from lib3d.visibility import METHODS

BLACK = (0, 0, 0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 5), (16, 4), (33, 100)])
def test_each_level_is_the_area_average_of_the_one_before(shape):
    texture = Texture(np.random.default_rng(0).integers(0, 256, (*shape, 3)))
    levels = pyramid(texture)
    assert len(levels) == max(shape).bit_length() and levels[-1].shape == (1, 1, 3)
    for big, small in pairwise(levels):
        (tall, wide, _), (height, width, _) = big.shape, small.shape
        fine = big.repeat(height, 0).repeat(width, 1).reshape(height, tall, width, wide, 3)
        assert abs(small - fine.mean(axis=(1, 3))).max() <= 0.5 + 1e-9
    assert all(a is b for a, b in zip(levels, pyramid(texture), strict=True))


def test_a_level_between_two_blends_them_and_the_ends_hold():
    texture = Texture([[BLACK, (200, 200, 200)]])
    found = read_texture(texture, [(0.25, 0.5)] * 5, "trilinear", [-3, 0, 0.25, 1, 9])
    assert found[:, 0].tolist() == [0, 0, 25, 100, 100]


def test_a_distant_chequer_turns_grey_and_a_near_one_is_bilinear():
    squares = 255 * (np.indices((8, 8, 3))[:2].sum(axis=0) % 2)
    wall, camera = checkerboard(1, 1, 900).turned(pitch=90), Camera(100, 100, 100)
    far = render(wall.textured(squares, 333), camera, (40, 30), sampling="trilinear")
    assert (far.pixels == 128).all()
    near = [render(wall.textured(squares, 9), camera, sampling=f"{n}linear") for n in ("bi", "tri")]
    assert abs(near[0].pixels - 1.0 * near[1].pixels).max() <= 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("samples", SAMPLES[1:])
def test_a_nearly_level_edge_gets_a_shade_for_each_sample(method, samples):
    mesh, camera = flat_scene([[(0, 2), (64, 3), (0, 40)]], (64, 8))
    frame = render(
        mesh.colored((144,) * 3), camera, (64, 8), method, False, samples=samples, background=BLACK
    )
    assert frame.pixels.shape == (8, 64, 3) and frame.faces.shape == frame.writes.shape == (8, 64)
    row = frame.pixels[2, :, 0]
    assert set(row) == set(range(0, 145, 144 // samples)) and abs(row.mean() - 72) < 3
    assert frame.stats.pixel_writes == frame.writes.sum() and frame.writes.max() == samples


def test_samples_leave_no_seam_between_faces():
    pixels = render(box(900, 900, 9).turned(roll=20), size=(40, 30), samples=9).pixels
    assert (pixels == box().colors[0]).all()


def test_the_largest_frame_can_have_samples():
    assert render(Mesh([], []), size=(4096, 1), samples=16).pixels.shape == (1, 4096, 3)


@pytest.mark.parametrize("samples", [0, 2, 4.0, True, "4", 64])
def test_other_numbers_of_samples_are_refused(samples):
    with pytest.raises(ValueError, match="samples must be 1, 4, 9 or 16"):
        render(box(), samples=samples)


def test_a_frame_is_an_array():
    from matplotlib.figure import Figure

    frame = render(box())
    assert np.asarray(frame) is frame.pixels and np.array(frame, float).dtype == float
    assert not np.shares_memory(np.array(frame), frame.pixels)
    assert np.array_equal(Figure().subplots().imshow(frame).get_array(), frame.pixels)
