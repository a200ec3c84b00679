"""Shadow maps and volumes against rays cast to the light, and penumbras against closed forms."""

import numpy as np
import pytest

from lib3d import Camera, Lamp, Mesh, Sun, render
from lib3d.compiling import interpreting
from lib3d.effects.shadow_maps import disc, light_cameras, lit_by_maps
from lib3d.effects.shadow_rays import lit_by_rays
from lib3d.effects.shadow_volumes import shadow_volume, volume_counts
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box, checkerboard, cone, cylinder, sphere, torus
from lib3d.raster.rays import interpolate
from lib3d.raster.shading import shade

SIZE = (90, 61)
CAMERA = Camera(110, 110, 330, (0, 20, 0), yaw=21, pitch=-33)
FLOOR = checkerboard(1, 1, 700)
THINGS = join(
    torus(40, 11, 10).turned(20, 25).moved(-12, 95, 3),
    box(45, 40, 35).turned(31).moved(17, 20, -6),
    sphere(24, 8).moved(-75, 30, 31),
    box(9, 70, 50).moved(95, 35, 22),
)
LIGHTS = {
    "lamp": Lamp((-83, 260, -51)),
    "low lamp": Lamp((-190, 47, -33)),
    "lamp in the midst": Lamp((-31, 52, 11)),
    "sun": Sun((-2, 3, -1.1)),
    "sun overhead": Sun((0, 1, 0)),
}
each_light = pytest.mark.parametrize("light", LIGHTS.values(), ids=LIGHTS)


def towards(light, points):
    return light.position - points if isinstance(light, Lamp) else np.multiply(light.direction, 1e4)


def blockers(mesh, light, points):
    """How many faces turned to the light each ray meets, by Möller and Trumbore's test."""
    rays, count = towards(light, points), np.zeros(points.shape[:-1], int)
    for a, b, c in mesh.vertices[mesh.faces]:
        across, back = np.cross(rays, c - a), np.cross(points - a, b - a)
        scale = across @ (b - a)
        with np.errstate(all="ignore"):
            u, v = ((points - a) * across).sum(-1) / scale, (rays * back).sum(-1) / scale
            t = back @ (c - a) / scale
            count += (scale < -1e-6) & (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 1e-7) & (t < 1)
    return count


def seen(mesh, light, camera=CAMERA):
    """A frame, its points, and the pixels whose faces are turned to the light."""
    frame = render(mesh, camera, SIZE)
    points = interpolate(mesh, camera, frame.faces, mesh.vertices[mesh.faces])
    facing = (mesh.normals()[frame.faces] * towards(light, points)).sum(-1) > 1e-6
    return frame, points, facing & (frame.faces >= 0)


@each_light
def test_rays_and_volumes_agree_with_independent_rays(light):
    frame, points, judged = seen(FLOOR + THINGS, light)
    expected = blockers(THINGS, light, points)[judged]
    assert expected.max() > 1 and (expected == 0).sum() > 500
    assert (lit_by_rays(THINGS, light, points)[judged] == (expected == 0)).all()
    assert (volume_counts(shadow_volume(THINGS, light), CAMERA, frame)[judged] == expected).all()


@each_light
def test_finer_maps_close_in_on_the_rays(light):
    frame, points, judged = seen(FLOOR + THINGS, light)
    # A bias of 4 covers slopes up to 80°. Steeper ones have acne at any resolution.
    rays = towards(light, points)
    facing = ((FLOOR + THINGS).normals()[frame.faces] * rays).sum(-1)
    judged &= (frame.faces < 2) | (facing > np.cos(np.radians(80)) * np.linalg.norm(rays, axis=-1))
    lit = blockers(THINGS, light, points) == 0
    coarse, fine = (
        (lit_by_maps(THINGS, light, points, resolution=side, bias=4) != lit)[judged].sum()
        for side in (32, 1024)
    )
    assert fine < coarse / 4
    assert fine < 0.04 * (~lit & judged).sum()


@pytest.mark.parametrize("seed", range(8))
def test_volumes_of_loose_triangles_are_right_from_anywhere(seed):
    random = np.random.default_rng(seed)
    # Faces share edges at random: some twice, and some the same way round.
    faces = [random.choice(9, 3, replace=False) for _ in range(24)]
    mesh = Mesh(random.uniform(-80, 80, (9, 3)), np.unique(np.sort(faces), axis=0))
    room, light = box(400, 400, 400), Lamp(random.uniform(-90, 90, 3))
    room = room.replaced(faces=room.faces[:, ::-1])
    camera = Camera(40, 40, 0, random.uniform(-150, 150, 3), *random.uniform(-180, 180, 3))
    frame, points, judged = seen(room + mesh, light, camera)
    assert judged.mean() > 0.2
    counts = volume_counts(shadow_volume(mesh, light), camera, frame)
    assert (counts == blockers(mesh, light, points))[judged].all()


def test_counting_in_front_is_short_by_the_shadows_round_the_eye():
    light, roof = Lamp((0, 300, 0)), box(60, 5, 60).moved(y=150)
    for eye, round_the_eye in ((3, 60, -20), 1), ((3, 60, -200), 0):
        camera = Camera(50, 50, 0, eye, pitch=-30)
        frame, volume = render(FLOOR, camera, SIZE), shadow_volume(roof, light)
        behind, in_front = (volume_counts(volume, camera, frame, way) for way in (True, False))
        assert set(behind[frame.faces >= 0]) == {0, 1}
        assert set((behind - in_front)[frame.faces >= 0]) == {round_the_eye}


def test_a_lamp_in_the_midst_gets_six_maps():
    counts = [len(light_cameras(THINGS, at, 64)) for at in ((-83, 260, -51), (-31, 52, 11))]
    assert counts == [1, 6]


def test_a_slope_needs_a_bias_of_half_its_tangent():
    points = np.random.default_rng(0).uniform(-300, 300, (2000, 3)) * (1, 0, 1)
    shares = [lit_by_maps(FLOOR, Sun((2, 1, 0)), points, bias=b).mean() for b in (0, 0.5, 1.01)]
    assert shares[:2] == pytest.approx([0.5, 0.75], abs=0.04)
    assert shares[2] == 1


CONVEX = {
    "ball": sphere(30, 24).smoothed(),
    "coarse ball": sphere(30, 10).smoothed(80),
    "fine ball": sphere(30, 64).smoothed(),
    "faceted ball": sphere(30, 24),
    "cylinder": cylinder(20, 50, 12).smoothed(),
    "cone": cone(25, 50, 12).smoothed(),
    "box": box(40, 40, 40).turned(53, 3),
}
# Each with a radius for soft shadows.
GRAZING = {
    "lamp": (Lamp((-200, 260, -120), ambient=0.15), 20),
    "lamp close by": (Lamp((-27, 19, -14), ambient=0.15), 2),
    "sun": (Sun((-3, 1, -0.4), ambient=0.15), 0.06),
}
CLOSE_UP = Camera(280, 280, 300, yaw=-25, pitch=-20)


def darkening(mesh, light, camera=CLOSE_UP, **options):
    """How much the shadows take from each pixel, out of 255."""
    frame, points, _ = seen(mesh, light, camera)
    lit = lit_by_maps(mesh, light, points, **options)
    bare, shadowed = (shade(mesh, camera, frame.faces, light, "pixel", lit=x) for x in (None, lit))
    return (bare.astype(int) - shadowed).max(axis=2)


@pytest.mark.parametrize(("light", "radius"), GRAZING.values(), ids=GRAZING)
@pytest.mark.parametrize("mesh", CONVEX.values(), ids=CONVEX)
def test_a_convex_thing_casts_no_shadow_on_itself(mesh, light, radius):
    assert darkening(mesh, light).max() <= 1
    # Part of a large light really does sink below the horizon, where there is little to lose.
    assert darkening(mesh, light, radius=radius, samples=5, resolution=128).max() <= 3


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_a_ring_under_a_high_lamp_has_no_stripes_at_any_scale(scale):
    ring = torus(45, 16).smoothed().scaled(scale)
    lamp = Lamp(np.multiply((-200, 260, -120), scale), ambient=0.15)
    camera = Camera(200, 200, 300 * scale, yaw=-25, pitch=-20, near=scale)
    assert darkening(ring, lamp, camera, bias=2).max() > 30
    assert darkening(ring, lamp, camera).max() <= 1


@each_light
def test_lifting_grazed_points_cures_acne_and_lets_in_little_light(light):
    scene = THINGS.smoothed() + checkerboard(1, 1, 260)
    _, points, judged = seen(scene, light)
    lit = blockers(scene, light, points) == 0
    plain, lifted = (lit_by_maps(scene, light, points, bias=bias) == 1 for bias in (2, None))
    assert (judged & lit & ~lifted).sum() <= 0.01 * judged.sum()
    assert (judged & ~lit & lifted).sum() <= (judged & ~lit & plain).sum() + 0.01 * judged.sum()


@pytest.mark.parametrize("mesh", CONVEX.values(), ids=CONVEX)
def test_no_light_reaches_the_terminator_of_a_thing_under_a_roof(mesh):
    lamp, roof = Lamp((0, 300, 0)), box(90, 2, 90).moved(y=40)
    frame, points, _ = seen(mesh, lamp, CLOSE_UP)
    assert not lit_by_maps(mesh + roof, lamp, points)[frame.faces >= 0].any()


@pytest.mark.parametrize("height", [0.02, 0.1, 0.2])
def test_a_low_sun_leaves_the_floor_clean_and_a_shadow_joined_to_its_wall(height):
    scene, sun = checkerboard(1, 1, 200) + box(2, 20, 60).moved(y=10), Sun((-1, height, 0.1))
    in_front, behind = (np.outer(np.linspace(1.01, 60, 400), (way, 0, 0)) for way in (-1, 1))
    assert lit_by_maps(scene, sun, in_front, bias=2).mean() < 1
    assert lit_by_maps(scene, sun, in_front).all()
    assert not lit_by_maps(scene, sun, behind).any()


def test_the_points_are_left_as_they_were():
    _, points, _ = seen(CONVEX["ball"], LIGHTS["sun"], CLOSE_UP)
    before = points.copy()
    lit_by_maps(CONVEX["ball"], LIGHTS["sun"], points, resolution=16)
    assert (points == before).all()


SHELF = checkerboard(1, 1, 3).moved(-1.5, 1)


def test_a_strip_of_lamps_gives_the_closed_form():
    points = np.outer([-1.2, -0.5, 0, 0.5, 1.2], (1, 0, 0))
    lamps = [Lamp((x, 2, 0)) for x in (np.arange(8) - 3.5) / 4]
    shares = np.mean([lit_by_maps(SHELF, lamp, points, resolution=256) for lamp in lamps], axis=0)
    assert shares.tolist() == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("light", "radius", "half_width"), [(Lamp((0, 5, 0)), 2, 0.5), (Sun((0, 1, 0)), 0.3, 0.3)]
)
def test_a_disc_gives_the_area_of_a_circular_segment(light, radius, half_width):
    # A speck on the other side puts the casters' middle under the light, so the disc lies level.
    casters = SHELF + checkerboard(1, 1, 0.02).moved(2.99, 1)
    t = np.linspace(-1.2, 1.2, 49)
    points = np.outer(t * half_width, (1, 0, 0))
    shares = lit_by_maps(casters, light, points, radius=radius, samples=128, resolution=256)
    t = t.clip(-1, 1)
    assert shares == pytest.approx(0.5 + (np.arcsin(t) + t * np.sqrt(1 - t * t)) / np.pi, abs=0.03)
    assert (shares[0], shares[-1]) == (0, 1)


def test_samples_are_centred_and_square_on():
    assert disc(1, (1, 2, 3)) == pytest.approx(np.zeros((1, 3)))
    assert disc(9, (1, 2, 3)) @ (1, 2, 3) == pytest.approx(np.zeros(9))
    assert disc(9, (1, 2, 3)).mean(axis=0) == pytest.approx(np.zeros(3))


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_the_units_do_not_matter(scale):
    light = LIGHTS["sun"]
    _, points, judged = seen(FLOOR + THINGS, light)
    for method in lit_by_maps, lit_by_rays:
        scaled = method(THINGS.scaled(scale), light, points * scale)
        assert (scaled == method(THINGS, light, points))[judged].all()


def test_the_loops_give_the_same_answers_uncompiled():
    light, ball = LIGHTS["lamp"], sphere(40, 6).smoothed(90).moved(y=50)
    frame, points, _ = seen(FLOOR + ball, light)

    def answers():
        counts = volume_counts(shadow_volume(ball, light), CAMERA, frame)
        maps = lit_by_maps(ball, light, points, resolution=32)
        return np.stack([counts, maps, lit_by_rays(ball, light, points)])

    fast, before = answers(), interpreting.set(True)
    try:
        assert (answers() == fast).all()
    finally:
        interpreting.reset(before)


@each_light
def test_nothing_casts_no_shadow(light):
    nothing, frame = Mesh([], []), render(FLOOR, CAMERA, SIZE)
    assert lit_by_maps(nothing, light, (1, 2, 3), resolution=8) == 1
    assert lit_by_rays(nothing, light, (1, 2, 3))
    assert not volume_counts(shadow_volume(nothing, light), CAMERA, frame).any()
    assert lit_by_maps(THINGS, light, np.empty((0, 3)), resolution=8).shape == (0,)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"light": (0, 9, 0)}, TypeError, r"Lamp\(position\) or Sun"),
        ({"casters": [(0, 0, 0)]}, TypeError, "casters must be a Mesh"),
        ({"points": (1, 2)}, ValueError, "points"),
        ({"points": (1, 2, np.nan)}, ValueError, "points must be finite"),
        ({"resolution": 0}, ValueError, "resolution must lie"),
        ({"resolution": 64.5}, TypeError, "resolution must be a whole"),
        ({"samples": 0}, ValueError, "samples must lie"),
        ({"bias": -1}, ValueError, "bias must lie"),
        ({"radius": -1}, ValueError, "radius must lie"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        lit_by_maps(**{"casters": THINGS, "light": LIGHTS["sun"], "points": (0, 0, 0)} | change)


def test_volumes_need_a_z_buffer():
    with pytest.raises(TypeError, match="zbuffer"):
        volume_counts(THINGS, CAMERA, render(FLOOR, CAMERA, SIZE, "painter"))
