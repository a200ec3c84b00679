"""Mipmaps, and several samples in a pixel."""

import weakref
from itertools import pairwise

import numpy as np
import pytest
from engine_oracles import flat_scene

from lib3d import Camera, Mesh, Texture, render
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box, checkerboard
from lib3d.geometry.texture import WRAPS
from lib3d.raster.antialiasing import SAMPLES
from lib3d.raster.atlas import TextureMemory
from lib3d.raster.filtering import read_texture
from lib3d.raster.mipmaps import pyramid, quick_log2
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


def test_the_quick_logarithm_is_as_close_as_it_says():
    numbers = np.geomspace(1, 2**31.9, 999, dtype=np.float32)
    assert abs([*map(quick_log2, numbers)] - np.log2(numbers)).max() < 2e-5


@pytest.mark.parametrize("sampling", ["nearest", "bilinear", "trilinear"])
def test_many_textures_in_one_atlas_each_look_as_they_do_alone(sampling):
    random, camera = np.random.default_rng(0), Camera(60, 60, 200)
    textures = [
        Texture(random.integers(0, 256, (*random.integers(1, 40, 2), 3 + n % 2)), WRAPS[n % 3])
        for n in range(12)
    ]
    tile = checkerboard(1, 1, 40).turned(pitch=70)
    tiles = [tile.textured(it, 2).moved(45 * n - 250) for n, it in enumerate(textures)]
    options = {"size": (170, 20), "sampling": sampling, "background": BLACK}
    alone = sum(render(it, camera, **options).pixels for it in tiles)
    assert alone.any() and np.array_equal(render(join(*tiles), camera, **options).pixels, alone)


def test_an_atlas_follows_its_textures_and_keeps_none_alive():
    first = Texture([[BLACK]])
    for grey in 10, 20:
        second = Texture([[(grey,) * 3]])
        mesh, alive = (
            box().textured(first).moved(z=900) + box().textured(second),
            weakref.ref(second),
        )
        assert render(mesh).pixels[100, 160, 0] == grey
        del mesh, second
        assert alive() is None


def test_a_changing_texture_neither_copies_the_others_again_nor_piles_up():
    atlas_of, world = TextureMemory().atlas_of, Texture(np.zeros((900, 900, 3), np.uint8))
    sprites = [Texture([[(grey,) * 3]]) for grey in range(50)]
    first = atlas_of((world,), False)
    for grey, sprite in enumerate(sprites):
        atlas = atlas_of((sprite, world), False)
        assert atlas.texels is first.texels and atlas.images[1, 0, 0] == 0
        assert atlas.texels[atlas.images[0, 0, 0]] & 255 == grey
    del world
    assert len(atlas_of((sprites[0],), False).texels) < len(first.texels) / 5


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
