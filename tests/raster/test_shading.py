"""Light and textures, against closed forms and rays solved one at a time."""

import numpy as np
import pytest
from engine_oracles import camera_axes, soup, tangle

from lib3d import Camera, Lamp, Mesh, Sun, Texture, compiling, render
from lib3d.geometry import shapes
from lib3d.geometry.mesh import join
from lib3d.raster.lighting import SHADINGS
from lib3d.raster.rays import interpolate
from lib3d.raster.shading import shade
from lib3d.visibility import METHODS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SIZE = (41, 29)
NOISE = np.random.default_rng(1).integers(0, 256, (5, 7, 3))
BOX = shapes.box()
VIEW = Camera(60, 60, yaw=30, pitch=-20), SIZE


def solved_weights(mesh, camera, faces):
    """The face of each drawn pixel, and its corners' weights there."""
    y, x = np.nonzero(faces >= 0)
    height, width = faces.shape
    rays = [(x + 0.5 - width / 2) / camera.sx, (height / 2 - y - 0.5) / camera.sy, x * 0 + 1]
    rays = np.transpose(rays) @ camera_axes(camera)
    corners = mesh.vertices[mesh.faces[faces[y, x]]] - camera.eye
    shares = np.linalg.solve(corners.transpose(0, 2, 1), rays[..., None])
    return faces[y, x], shares / shares.sum(axis=1, keepdims=True)


def dressed(seed):
    mesh, camera = tangle(seed, SIZE)
    random = np.random.default_rng(seed)
    return camera, mesh.replaced(
        uv=random.uniform(-2, 3, (12, 3, 2)),
        textures=[NOISE, NOISE[::-1, :3]],
        face_textures=np.arange(12) % 3 - 1,
        corner_normals=random.normal(size=(12, 3, 3)),
    )


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_each_pixel_gets_the_texel_that_its_ray_meets_clipped_or_not(method, seed):
    camera, mesh = dressed(seed)
    frame = render(mesh, camera, SIZE, method, cull=False, background=(1, 2, 3))
    faces, weights = solved_weights(mesh, camera, frame.faces)
    u, v = (weights * mesh.uv[faces]).sum(axis=1).T
    expected = mesh.colors[faces].astype(float)
    for index, picture in enumerate([NOISE, NOISE[::-1, :3]]):
        texels = picture[(-v % 1 * 5).astype(int), (u % 1 * picture.shape[1]).astype(int)]
        expected *= np.where(faces[:, None] % 3 - 1 == index, texels / 255, 1)
    assert np.abs(frame.pixels[frame.faces >= 0] - expected).max() < 0.501
    assert (frame.pixels[frame.faces < 0] == (1, 2, 3)).all()
    spread = interpolate(mesh, camera, frame.faces, mesh.uv)
    assert np.allclose(spread[frame.faces >= 0], np.transpose([u, v]))


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("seed", range(3))
def test_a_lamp_is_worked_out_for_each_face_corner_or_pixel(shading, seed):
    camera, mesh = dressed(seed)
    mesh = mesh.replaced(textures=[], face_textures=None)
    lamp = Lamp((20, 30, -10), 150, ambient=0.2, color=(255, 204, 102), strength=1.5, shine=0.8)

    def light(points, normals):
        gap = lamp.position - points
        arriving = 1 / (1 + (gap**2).sum(-1) / 150**2)
        facing = (unit(gap) * normals).sum(-1)
        halfway = unit(unit(gap) + unit(camera.eye - points))
        highlight = 0.8 * (halfway * normals).sum(-1).clip(0) ** 64
        return np.stack([facing, highlight], -1) * (arriving * (facing > 0))[..., None]

    frame = render(mesh, camera, SIZE, cull=False, light=lamp, shading=shading)
    faces, weights = solved_weights(mesh, camera, frame.faces)
    corners, normals = mesh.vertices[mesh.faces[faces]], unit(mesh.corner_normals[faces])
    flat = mesh.normals()[faces]
    is_back = ((camera.eye - corners[:, 0]) * flat).sum(1) < 0
    normals[is_back & ((normals.sum(1) * flat).sum(1) > 0)] *= -1
    flat[is_back] *= -1
    found = {
        "flat": light(corners.mean(1), flat),
        "gouraud": (weights * light(corners, normals)).sum(1),
        "pixel": light((weights * corners).sum(1), unit((weights * normals).sum(1))),
    }[shading]
    tint = np.array([1.5, 1.2, 0.6])
    expected = mesh.colors[faces] * (0.2 + 0.8 * found[:, :1] * tint) + 255 * found[:, 1:] * tint
    assert np.abs(frame.pixels[frame.faces >= 0] - expected.clip(0, 255)).max() < 0.501


@pytest.mark.parametrize("shading", SHADINGS)
def test_without_corner_normals_a_sun_gives_the_table_of_flat_colours(shading):
    mesh, camera = tangle(2, SIZE)
    table = render(mesh, camera, SIZE, cull=False, light=(1, 2, -3))
    passed = render(mesh, camera, SIZE, cull=False, light=Sun((1, 2, -3)), shading=shading)
    assert np.array_equal(table.pixels, passed.pixels)


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("normal", [None, (0, 0, -1), (0, 0, 1)])
@pytest.mark.parametrize(("sun", "expected"), [((0, 0, -1), 200), ((0, 0, 1), 70)])
def test_a_back_face_is_lit_as_the_front_would_be(shading, normal, sun, expected):
    back = Mesh([(-50, -50, 0), (50, -50, 0), (0, 50, 0)], [(0, 1, 2)], (200, 200, 200))
    back = back.replaced(corner_normals=normal and [[normal] * 3])
    assert render(back).stats.triangles == 0
    frame = render(back, cull=False, light=sun, shading=shading)
    assert frame.pixels[100, 160].tolist() == [expected] * 3


def test_shadowed_pixels_keep_only_the_ambient_light():
    sun = Sun((-1, 1, -2), ambient=0.2, shine=1)
    frame = render(BOX.colored((100, 200, 50)), *VIEW, light=sun)
    lit = np.indices(frame.faces.shape)[1] < 20
    pixels = shade(BOX.colored((100, 200, 50)), VIEW[0], frame.faces, sun, lit=lit)
    assert np.array_equal(pixels[lit], frame.pixels[lit])
    assert np.unique(pixels[~lit & (frame.faces >= 0)], axis=0).tolist() == [[20, 40, 10]]


@pytest.mark.parametrize("sampling", ["nearest", "bilinear"])
@pytest.mark.parametrize("wrap", [("repeat", "mirror"), ("mirror", "clamp"), ("clamp", "repeat")])
def test_wrapping_and_sampling_match_a_padded_picture(wrap, sampling):
    modes = {"repeat": "wrap", "mirror": "symmetric", "clamp": "edge"}
    padded = np.pad(NOISE, [(0, 0), (8, 8), (0, 0)], modes[wrap[0]])
    padded = np.pad(padded, [(6, 6), (0, 0), (0, 0)], modes[wrap[1]]).astype(float)
    for axis in 0, 1:  # Three pixels to a texel, so every third lies on a texel's centre.
        padded = padded.repeat(3, axis)
        if sampling == "bilinear":
            padded = (np.roll(padded, 1, axis) + padded + np.roll(padded, -1, axis)) / 3
    wall = shapes.box(63, 45, 2).moved(z=1)
    wall = wall.replaced(uv=wall.uv * 3 - 1).textured(Texture(NOISE, wrap))
    pixels = render(wall, size=(63, 45), sampling=sampling).pixels
    assert np.abs(pixels - padded[3:-3, 3:-3]).max() < 0.501


@pytest.mark.parametrize(
    "mesh", [BOX, shapes.sphere(), shapes.torus(), shapes.cone(), shapes.checkerboard()]
)
def test_no_shape_wears_its_texture_mirrored(mesh):
    (du, dv), (eu, ev) = (mesh.uv[:, 1] - mesh.uv[:, 0]).T, (mesh.uv[:, 2] - mesh.uv[:, 0]).T
    assert (du * ev - dv * eu < 0).all()  # Clockwise on the texture, as on the screen.
    assert (mesh.uv.min(), mesh.uv.max()) == (0, 1)


def test_a_join_keeps_each_part_as_it_looked_and_shares_textures():
    shared = Texture(NOISE)
    parts = [
        shapes.box(40, 40, 40).textured(NOISE[::-1]).moved(-60),
        soup([(0, 30, 0), (0, 60, 0), (40, 30, 0)]),
        shapes.sphere(20).smoothed().textured(shared),
        shapes.cone(20, 40).textured(shared, (2, 1)).moved(60),
    ]
    options = {"light": (1, 2, -3), "shading": "pixel", "background": (0, 0, 0)}
    alone = [render(part, Camera(60, 60), SIZE, **options).pixels for part in parts]
    assert all(picture.any() for picture in alone)
    assert np.array_equal(render(join(*parts), Camera(60, 60), SIZE, **options).pixels, sum(alone))
    assert len(join(*parts).textures) == 2


@pytest.mark.parametrize("factors", [(1, 3, 0.5), (-1, 2, 1), (-2, -1, 3), (-1, -1, -1)])
def test_normals_and_uv_stay_with_their_corners(factors):
    mesh = shapes.cone(sides=5).smoothed(0)
    mesh = mesh.replaced(uv=mesh.vertices[mesh.faces][..., :2])
    changed = mesh.scaled(factors).turned(20, 30, 40).moved(1, 2, 3)
    assert np.allclose(changed.corner_normals, changed.normals()[:, None])
    assert np.array_equal(changed.uv, mesh.vertices[changed.faces][..., :2])


def test_smoothing_rounds_a_cylinders_side_and_keeps_its_rim_even_from_loose_triangles():
    drum = shapes.cylinder()
    corners = drum.vertices[drum.faces]
    normals = soup(corners).smoothed().corner_normals
    side = np.abs(drum.normals()[:, 1]) < 0.5
    assert np.allclose(normals[side], corners[side] * (1, 0, 1) / 50)
    assert np.allclose(normals[~side], drum.normals()[~side, None])
    assert np.allclose(BOX.smoothed(90).corner_normals, unit(BOX.vertices[BOX.faces]))


def test_an_empty_mesh_can_be_smoothed_and_lit():
    frame = render(Mesh([], []).smoothed(), light=Lamp((0, 0, 0)), background=(1, 2, 3))
    assert (frame.pixels == (1, 2, 3)).all()


@pytest.mark.parametrize(("shading", "sampling"), [("gouraud", "nearest"), ("pixel", "bilinear")])
def test_the_interpreter_shades_as_the_compiler_does(shading, sampling):
    camera, mesh = dressed(0)
    options = {"light": Lamp((9, 9, 9), 99, shine=1), "shading": shading, "sampling": sampling}
    fast = render(mesh.smoothed(), camera, SIZE, cull=False, **options)
    token = compiling.interpreting.set(True)
    try:
        slow = render(mesh.smoothed(), camera, SIZE, cull=False, **options)
    finally:
        compiling.interpreting.reset(token)
    assert np.array_equal(fast.pixels, slow.pixels)


def test_extreme_numbers_read_only_real_texels():
    random = np.random.default_rng(3)
    extremes = [0, 5e-324, -1e-160, 1e-9, 1, -1, 1e12, -1e12]
    drawn = 0
    for _ in range(60):
        mesh = soup(random.choice(extremes, (8, 3, 3))).replaced(
            uv=random.choice(extremes, (8, 3, 2)), corner_normals=random.choice(extremes, (8, 3, 3))
        )
        wrap = random.choice(["repeat", "mirror", "clamp"])
        mesh = mesh.textured(Texture(np.full((2, 3, 3), 77), wrap))
        camera = Camera(*random.choice([1e-9, 1, 1e12], 2), random.choice(extremes))
        lamp = Lamp(random.choice(extremes, 3), 1e-9, ambient=1)
        shading, sampling = random.choice(SHADINGS), random.choice(["nearest", "bilinear"])
        frame = render(
            mesh, camera, (9, 5), cull=False, light=lamp, shading=shading, sampling=sampling
        )
        assert (frame.pixels[frame.faces >= 0] == 77).all()
        drawn += frame.stats.pixel_writes
    assert drawn > 0


def spoiled(name, value):
    mesh = BOX.textured(NOISE)
    setattr(mesh, name, value)
    return render(mesh)


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("shading.*'gouraud'.*not 'phong'", lambda: render(BOX, shading="phong")),
        ("sampling.*'bilinear'", lambda: render(BOX, sampling=None)),
        ("wrap.*'mirror'", lambda: Texture(NOISE, "tile")),
        ("texture.*height, width, 3", lambda: Texture(np.zeros((4, 4, 2), np.uint8))),
        ("texture.*height, width, 3", lambda: Texture(np.zeros((0, 4, 3)))),
        ("texture.*0 to 255", lambda: Texture(NOISE - 256)),
        ("read-only", lambda: Texture(NOISE).pixels.fill(0)),
        ("needs uv", lambda: soup(np.eye(3)).textured(NOISE)),
        ("write textures=", lambda: BOX.replaced(textures=NOISE)),
        ("repeat.*one number or two", lambda: BOX.textured(NOISE, (1, 2, 3))),
        ("crease.*0 to 180", lambda: BOX.smoothed(-1)),
        ("ambient.*0 to 1", lambda: Sun((0, 1, 0), ambient=20)),
        ("direction", lambda: Sun((0, 0, 0))),
        ("reach", lambda: Lamp((0, 0, 0), 0)),
        ("position.*three", lambda: Lamp((0, 0))),
        ("uv.*finite", lambda: spoiled("uv", BOX.uv * np.nan)),
        (r"uv.*\(12, 3, 2\)", lambda: spoiled("uv", BOX.uv[:5])),
        ("corner_normals.*shape", lambda: spoiled("corner_normals", BOX.normals())),
        ("index 1.*1 textures", lambda: spoiled("face_textures", [1] * 12)),
        ("face_textures.*shape", lambda: spoiled("face_textures", [0])),
        ("12 faces", lambda: interpolate(BOX, Camera(), np.full((2, 2), 12), BOX.uv)),
        ("values.*shape", lambda: interpolate(BOX, Camera(), np.full((2, 2), 1), BOX.uv[:3])),
        ("lit.*each pixel", lambda: shade(BOX, Camera(), np.full((2, 2), 1), lit=[1])),
    ],
)
def test_the_error_names_the_cause(words, call):
    with pytest.raises((ValueError, TypeError), match=words):
        call()
