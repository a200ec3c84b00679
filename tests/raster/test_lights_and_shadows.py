"""Several lights, and the shadows that `render` casts by itself."""

import numpy as np
import pytest

from lib3d import Camera, Lamp, Sun, render
from lib3d.effects.shadow_rays import lit_by_rays
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box, checkerboard, sphere, torus
from lib3d.raster.lighting import SHADINGS
from lib3d.raster.rays import interpolate
from lib3d.raster.shading import shade

SIZE = (150, 100)
CAMERA = Camera(170, 170, 330, yaw=25, pitch=-35)
FROM_ABOVE = Camera(300, 300, 600, pitch=-90)
GREY = (200, 200, 200)
SUN, LAMP = Sun((-1, 2, -1), shine=0.5), Lamp((150, 120, 40), 300, color=(255, 90, 0), shine=0.5)


def floor(side=400):
    return checkerboard(1, 1, side).colored(GREY)


def pixels(mesh, camera=CAMERA, **options):
    return render(mesh, camera, SIZE, **options).pixels.astype(int)


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("sampling", ["nearest", "bilinear", "trilinear"])
@pytest.mark.parametrize("light", [None, SUN, LAMP, [SUN, LAMP]])
def test_the_short_cuts_draw_what_the_plain_path_draws(shading, sampling, light):
    noise = np.random.default_rng(0).integers(0, 256, (45, 70, 3))
    options = {"light": light, "shading": shading, "sampling": sampling, "cull": False}
    ring = torus(70, 30, 12).smoothed(90)
    for mesh in ring + floor(), ring.textured(noise) + floor().textured(noise[::-1], 2) + box():
        gaps = abs(pixels(mesh, **options) - pixels(mesh, shader=lambda p: p.lit(), **options))
        assert gaps.max() <= 1 and gaps.mean() < 0.01


def test_ambient_is_counted_once_and_the_rest_adds_up():
    half = Sun((0, 1, 0), ambient=0.2, strength=0.25)
    middle = [pixels(floor(), light=[half] * count)[50, 75, 0] for count in (1, 2, 3, 9)]
    assert middle == [80, 120, 160, 255]
    assert pixels(floor(), light=[])[50, 75, 0] == 70


def test_a_list_may_be_one_direction_or_several_lights_in_any_order():
    ball = sphere(90).smoothed()
    assert (pixels(ball, light=[1, 2, -3]) == pixels(ball, light=[Sun((1, 2, -3))])).all()
    dim = Sun((0, 1, 0), ambient=0.1)
    assert (pixels(ball, light=[dim, (1, 0, 0)]) == pixels(ball, light=((1, 0, 0), dim))).all()


@pytest.mark.parametrize("side", [400, 40_000])
@pytest.mark.parametrize("light", [SUN, LAMP, Sun((3, 0.4, 1)), Lamp((0, 130, 0))])
def test_shadows_fall_where_rays_put_them_with_no_acne_and_no_gap(light, side):
    wall, sunk = box(120, 70, 0.5).moved(0, 35, 60), box(40, 90, 40).turned(20).moved(-90, 30, 0)
    mesh = join(floor(side), wall, sunk, sphere(30, 12).moved(60, 30, -50))
    frame = render(mesh, CAMERA, SIZE, light=light, shading="pixel", shadows=True)
    points = interpolate(mesh, CAMERA, frame.faces, mesh.vertices[mesh.faces])
    lit = lit_by_rays(mesh, light, points)
    wrong = abs(frame.pixels - 1.0 * shade(mesh, CAMERA, frame.faces, light, "pixel", lit=lit)) > 1
    shadowed = (frame.pixels != pixels(mesh, light=light, shading="pixel")).any(axis=2)
    assert shadowed.sum() > 300 and wrong.any(axis=2).sum() < 0.02 * shadowed.sum()


@pytest.mark.parametrize("light", [SUN, Sun((1, 0.1, 0)), LAMP])
@pytest.mark.parametrize("cull", [True, False])
def test_what_is_convex_does_not_shadow_itself(light, cull):
    ball = sphere(90, 20).smoothed()
    for mesh in ball, floor().turned(10, 15, 5), floor().turned(pitch=170):
        options = {"light": light, "shading": "pixel", "cull": cull}
        assert (abs(pixels(mesh, shadows=True, **options) - pixels(mesh, **options)) > 8).sum() < 9


def test_each_light_has_a_shadow_of_its_own():
    red, blue = Sun((1, 1, 0), color=(255, 0, 0)), Sun((-1, 1, 0), color=(0, 0, 255))
    mesh = floor() + box(40, 1, 40).moved(y=80)
    picture = pixels(mesh, FROM_ABOVE, light=[red, blue], shadows=True)
    assert picture[50, [35, 115, 55]].tolist() == [[70, 70, 162], [162, 70, 70], [162, 70, 162]]


@pytest.mark.parametrize("pitch", [0, 180])
def test_a_cut_out_casts_its_holes_whichever_way_it_faces(pitch):
    card = checkerboard(1, 1, 120).textured([[(9, 9, 9, 255), (9, 9, 9, 0)]] * 2)
    mesh = floor() + card.turned(pitch=pitch).moved(0, 150, 150)
    picture = pixels(mesh, FROM_ABOVE, light=Sun((0, 1, 1)), shadows=True)
    assert picture[50, [60, 90], 0].tolist() == [70, 162]


def test_shadows_with_no_light_say_so():
    with pytest.raises(ValueError, match="shadows need a light"):
        render(box(), shadows=True)
