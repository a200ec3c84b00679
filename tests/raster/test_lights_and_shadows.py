"""Several lights, and the shadows that `render` casts by itself."""

from dataclasses import replace

import numpy as np
import pytest

from lib3d import Camera, Lamp, Mesh, Sun, render
from lib3d.effects import cast_shadows
from lib3d.effects.shadow_maps import lit_by_maps
from lib3d.effects.shadow_rays import lit_by_rays
from lib3d.effects.shadow_volumes import shadow_volume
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
def test_a_shader_that_only_lights_draws_what_no_shader_draws(shading, sampling, light):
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


POST = box(10, 80, 10).moved(y=40)
PLAIN = box(50_000, 10, 50_000).moved(y=-5)
AVENUE = join(*(POST.moved(x, 0, 160 * n) for x in (-70, 70) for n in range(40)))
ABOVE, LEVEL = (
    Camera(300, 300, 200, (0, 30, 0), 25, -25),
    Camera(250, 250, 0, (30, 40, -150), -5, -8),
)
LOW_SUN = Sun((-1, 1.2, 0.4))
WIDE_SCENES = {
    "a post on a plain": (PLAIN + POST, ABOVE, LOW_SUN),
    "the same, to the horizon": (PLAIN + POST, LEVEL, LOW_SUN),
    "the same, under a lamp": (PLAIN + POST, LEVEL, Lamp((-60, 140, 30))),
    "a box far off screen": (floor() + POST + box(9, 9, 9).moved(9000, 5, 9000), ABOVE, LOW_SUN),
    "a box off screen, in the way": (PLAIN + box(60, 60, 60).moved(-5e3, 6e3, 2e3), ABOVE, LOW_SUN),
    "an avenue": (PLAIN + AVENUE, LEVEL, LOW_SUN),
    "an avenue on a slope": ((PLAIN + AVENUE).turned(roll=8), LEVEL, LOW_SUN),
    "a lamp in an avenue": (PLAIN + AVENUE, LEVEL, Lamp((0, 120, 100))),
}


@pytest.mark.parametrize(("mesh", "camera", "light"), WIDE_SCENES.values(), ids=WIDE_SCENES)
def test_maps_are_fitted_to_what_is_seen(mesh, camera, light):
    options = {"light": light, "shading": "pixel"}
    frame, bare = (render(mesh, camera, shadows=it, **options) for it in (True, False))
    points = interpolate(mesh, camera, frame.faces, mesh.vertices[mesh.faces])
    right = 1.0 * shade(mesh, camera, frame.faces, lit=lit_by_rays(mesh, light, points), **options)
    shadowed, wrong = ((abs(it.pixels - right) > 1).any(axis=2).sum() for it in (bare, frame))
    assert shadowed > 300 and wrong < 0.03 * shadowed


@pytest.mark.parametrize("scale", [1e-6, 1e5, 1e9])
def test_a_sun_shines_on_a_world_of_any_size(scale):
    mesh = floor(200) + sphere(30, 12).smoothed().moved(y=50)
    camera = Camera(170, 170, 330 * scale, yaw=25, pitch=-35, near=scale)
    scaled = pixels(mesh.scaled(scale), camera, light=SUN, shadows=True)
    assert (abs(scaled - pixels(mesh, light=SUN, shadows=True)) > 1).any(axis=2).sum() < 9
    points = np.outer([-25, 25, 90], (scale, 0, scale))
    assert lit_by_maps(mesh.scaled(scale), SUN, points).tolist() == [1, 0, 1]
    assert len(shadow_volume(mesh.scaled(scale), SUN).faces)


@pytest.mark.parametrize("sampling", ["bilinear", "trilinear"])
@pytest.mark.parametrize("shading", SHADINGS)
def test_a_scene_a_billion_from_the_origin_looks_the_same(shading, sampling):
    noise = np.random.default_rng(0).integers(0, 256, (45, 70, 3))
    mesh = torus(70, 30, 12).smoothed().textured(noise) + floor().textured(noise, 3).moved(y=-40)

    def drawn(far):
        lights = [SUN, replace(LAMP, position=np.add(LAMP.position, far))]
        moved = mesh.moved(far, far, far).replaced(uv=mesh.uv + far)
        options = {"light": lights, "shading": shading, "sampling": sampling, "shadows": True}
        return pixels(moved, replace(CAMERA, position=(far, far, far)), **options)

    assert (abs(drawn(1e9) - drawn(0)) > 1).any(axis=2).sum() < 9  # Those are on a shadow's edge.


def test_a_frame_too_large_to_keep_its_points_has_the_same_shadows(monkeypatch):
    mesh, options = floor() + POST, {"light": [SUN, LAMP], "shadows": True}
    kept = pixels(mesh, **options)
    monkeypatch.setattr(cast_shadows, "MOST_KEPT", 0)
    assert (pixels(mesh, **options) == kept).all() and (
        kept != pixels(mesh, light=[SUN, LAMP])
    ).any()


@pytest.mark.parametrize("light", [SUN, LAMP, Lamp(CAMERA.eye), Lamp((0, 0, 0))])
def test_shadows_of_nothing_and_of_specks(light):
    for mesh in Mesh([], []), POST.moved(z=-9000), POST.scaled(0), floor():
        assert (pixels(mesh, light=light, shadows=True) == pixels(mesh, light=light)).all()


@pytest.mark.parametrize("kind", [Sun, Lamp])
def test_a_light_keeps_none_of_its_callers_arrays(kind):
    place, color = np.array([1.0, 2, 3]), [255, 200, 100]
    light = kind(place, color=color)
    place[0], color[0] = 9, 0
    assert {light} == {kind((1, 2, 3), color=(255, 200, 100))}


def test_shadows_with_no_light_say_so():
    with pytest.raises(ValueError, match="shadows need a light"):
        render(box(), shadows=True)
