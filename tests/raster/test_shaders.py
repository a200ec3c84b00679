"""What a shader is given, and what it is told when it goes wrong."""

import numpy as np
import pytest

from lib3d import Camera, Mesh, Sun, Texture, render
from lib3d.geometry.shapes import box, checkerboard, sphere
from lib3d.raster.rays import interpolate
from lib3d.raster.shading import shade

SIZE = (60, 40)
CAMERA = Camera(70, 60, 200, (5, 9, 0), yaw=25, pitch=-30, roll=10)
NOISE = Texture(np.random.default_rng(0).integers(0, 256, (32, 32, 3)))
SCENE = sphere(50, 24).smoothed().textured(NOISE) + checkerboard(2, 2, 150).moved(y=-50)


def given(mesh=SCENE, **options):
    seen = []
    frame = render(mesh, CAMERA, SIZE, shader=lambda p: seen.append(p) or p.color, **options)
    (pixel,) = seen
    return pixel, frame


def test_each_array_has_a_row_for_each_pixel_that_shows_a_face():
    pixel, frame = given()
    assert np.array_equal([pixel.y, pixel.x], np.nonzero(frame.faces >= 0))
    at = pixel.y, pixel.x
    for values in pixel.point, pixel.normal, pixel.color, pixel.uv, pixel.lit():
        assert values.dtype == float and values.flags.c_contiguous
    assert np.array_equal(pixel.face, frame.faces[at])
    assert np.allclose(pixel.depth, 1 / frame.nearness[at])
    assert np.allclose(CAMERA.to_screen(pixel.point, SIZE), np.transpose([pixel.x, pixel.y]) + 0.5)
    assert np.allclose(pixel.uv, interpolate(SCENE, CAMERA, frame.faces, SCENE.uv)[at])
    assert np.allclose(pixel.interpolate(SCENE.uv), pixel.uv)
    assert np.allclose(pixel.color, render(SCENE, CAMERA, SIZE).pixels[at])
    gap = CAMERA.eye - pixel.point
    assert np.allclose(pixel.to_eye * np.linalg.norm(gap, axis=1, keepdims=True), gap)
    on_ball = pixel.point[:, 1] > -49.99
    assert abs(pixel.normal - pixel.point / 50)[on_ball].max() < 0.06


@pytest.mark.parametrize("flip", [(1, 1), (-1, 1), (1, -1)])
def test_the_tangents_point_the_way_that_u_and_v_grow(flip):
    floor = checkerboard(1, 1, 300)
    pixel, _ = given(floor.replaced(uv=floor.vertices[floor.faces][..., [2, 0]] * flip))
    assert np.allclose(pixel.tangent, (0, 0, flip[0])) and np.allclose(
        pixel.bitangent, (flip[1], 0, 0)
    )


@pytest.mark.parametrize("mesh", [SCENE, box().replaced(uv=None), box().replaced(uv=0 * box().uv)])
def test_the_three_directions_are_square_to_each_other_with_any_uv(mesh):
    pixel, _ = given(mesh)
    axes = np.stack([pixel.tangent, pixel.bitangent, pixel.normal], axis=1)
    assert np.allclose(axes @ axes.swapaxes(1, 2), np.eye(3))


@pytest.mark.parametrize("sampling", ["nearest", "bilinear", "trilinear"])
def test_it_reads_a_texture_at_its_own_uv_or_at_any(sampling):
    pixel, _ = given(SCENE.textured(NOISE), sampling=sampling)
    assert np.allclose(pixel.read(NOISE), pixel.color)
    assert np.allclose(pixel.read(NOISE, (1 / 64, 1 / 64)), NOISE.pixels[-1, 0])


def test_it_lights_a_normal_and_a_colour_of_its_own_with_shadows():
    pixel, _ = given(light=Sun((0, 1, 0), ambient=0.2), shadows=True)
    lit = pixel.lit(normal=(0, 3, 4), color=(100, 100, 100))[:, 0]
    assert set(lit.round(6)) == {20, 68}
    on_floor = pixel.point[:, 1] < -49.99
    away = np.hypot(*pixel.point[:, ::2].T)
    assert (lit[on_floor & (away < 45)] == 20).all() and (lit[on_floor & (away > 55)] > 20).all()


def test_its_arrays_are_its_own_and_its_colours_are_clipped():
    def vandal(pixel):
        for name in "x", "y", "face", "point", "uv", "color":
            getattr(pixel, name)[:] = 10**6
        return pixel.lit() * (-1, 1, 1000)

    frame, plain = render(SCENE, CAMERA, SIZE, shader=vandal), render(SCENE, CAMERA, SIZE)
    shown = plain.faces >= 0
    assert np.array_equal(frame.pixels[shown], (plain.pixels[shown] * (-1, 1, 1000)).clip(0, 255))
    assert np.array_equal(shade(SCENE, CAMERA, plain.faces, shader=vandal), frame.pixels)


def test_it_shades_glass_too_and_is_not_called_for_nothing():
    def white(pixel):
        return np.full((len(pixel), 3), 250)

    frame = render(box().replaced(opacity=0.2), shader=white, background=(0, 0, 0))
    assert frame.pixels.max() == 50
    assert render(Mesh([], []), shader=lambda pixel: 1 / 0).faces.max() == -1


def misspelt(pixel):
    return pixel.colour


def rooted(pixel):
    return np.where(pixel.x[:, None] == 30, np.nan, pixel.color)


@pytest.mark.parametrize(
    ("shader", "message"),
    [
        (misspelt, r"misspelt stopped at line \d+, `return pixel.colour`: AttributeError"),
        (rooted, r"rooted returned NaN or infinity for \d+ of \d+ pixels, first at \(30, "),
        (lambda p: p.depth, r"shape \((\d+), 3\), not \(\1,\)"),
        (lambda p: None, "returned nothing"),
        (lambda p: "red", "must hold only numbers"),
        (lambda p: p.lit(p.uv), "normal must have shape"),
        (lambda p: p.read(NOISE, p.point), r"uv must be \(u, v\) pairs"),
        (lambda p: p.read(NOISE.pixels), "texture must be a Texture"),
        (lambda: 0, "takes 0 positional arguments"),
        ("toon", "shader must be a function"),
    ],
)
def test_a_fault_gets_a_short_message(shader, message):
    with pytest.raises((TypeError, ValueError), match=message) as caught:
        render(SCENE, CAMERA, SIZE, shader=shader)
    assert len(str(caught.value)) < 220 and caught.value.__cause__ is None
