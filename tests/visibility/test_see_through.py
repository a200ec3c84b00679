"""Transparency, double-sided faces and corner colours, judged by casting a ray for each pixel."""

import numpy as np
import pytest
from engine_oracles import ray_depths, tangle

from lib3d import Camera, Mesh, Texture, render
from lib3d.geometry.mesh import join
from lib3d.geometry.shapes import box, checkerboard
from lib3d.palette import NIGHT
from lib3d.visibility import METHODS, depth_buffer, see_through
from lib3d.visibility.history import pixel_history

SIZE = (48, 32)
CAMERA = Camera(40, 40, 100)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
EVERY_METHOD = pytest.mark.parametrize("method", METHODS)


def card(color=RED, z=0, **parts):
    square = checkerboard(1, 1, 60).turned(pitch=90).moved(z=z)
    return square.replaced(colors=color, **parts)


def middle(mesh, **options):
    return tuple(render(mesh, CAMERA, SIZE, **options).pixels[16, 22].tolist())


@pytest.mark.parametrize("method", ["zbuffer", "sbuffer", "bsp"])
@pytest.mark.parametrize("seed", range(5))
def test_faces_that_cross_are_blended_in_each_pixels_own_order(seed, method):
    mesh, camera = tangle(seed, SIZE, 14)
    opacity = np.random.default_rng(seed).choice([0, 0.3, 0.6, 0.6, 1], 14)
    depths, close = ray_depths(mesh, camera, SIZE, cull=False)
    expected, nearest = np.full((*SIZE[::-1], 3), NIGHT, float), np.full(SIZE[::-1], -1)
    for faces in np.moveaxis(np.argsort(-depths, axis=2), 2, 0):
        alpha = opacity[faces][..., None] * np.isfinite(
            np.take_along_axis(depths, faces[..., None], 2)
        )
        expected += alpha * (mesh.colors[faces] - expected)
        nearest = np.where(alpha[..., 0] > 0, faces, nearest)
    frame = render(mesh.replaced(opacity=opacity, double_sided=True), camera, SIZE, method)
    assert abs(frame.pixels - expected)[~close].max() <= 0.51
    assert np.array_equal(frame.faces[~close], nearest[~close])


@EVERY_METHOD
def test_glass_shows_in_front_of_a_solid_face_and_not_behind(method):
    mesh = card(BLUE, -9, opacity=0.2) + card(GREEN, 9, opacity=0.5) + card(RED)
    assert middle(mesh, method=method) == (204, 0, 51)


@EVERY_METHOD
def test_a_sticker_on_a_wall_is_whole_and_has_no_seam(method):
    mesh = (card(BLUE, opacity=0.2) + card(RED)).turned(33, 21, 9)
    frame = render(mesh, CAMERA, SIZE, method)
    assert np.unique(frame.pixels[frame.faces >= 0], axis=0).tolist() == [[204, 0, 51]]


@EVERY_METHOD
def test_a_cut_out_is_solid_but_for_its_holes(method):
    leaf = card().textured([[(*GREEN, 255), (*GREEN, 0)]])
    frame = render(leaf + card(RED, 9), CAMERA, SIZE, method)
    assert frame.pixels[16, [18, 30]].tolist() == [[*GREEN], [*RED]]
    assert (frame.faces[16, [18, 30]] // 2).tolist() == [0, 1]


@pytest.mark.parametrize("sampling", ["bilinear", "trilinear"])
@pytest.mark.parametrize("repeat", [1, 40])
def test_unseen_texels_leave_no_fringe(sampling, repeat):
    leaf = card().textured([[(*GREEN, 255), (*RED, 0)]], repeat)
    pixels = render(leaf, CAMERA, SIZE, sampling=sampling, background=(0, 0, 0)).pixels
    assert pixels[..., 0].max() == 0 and ((pixels[..., 1] > 60) & (pixels[..., 1] < 190)).any()


def test_a_cutoff_makes_the_edge_hard():
    leaf = card().textured(Texture([[(*GREEN, 255), (*GREEN, 0)]], "clamp", cutoff=0.75))
    row = render(leaf, CAMERA, SIZE, sampling="bilinear", background=(0, 0, 0)).pixels[16, :, 1]
    assert set(row) == {0, 255} and (row == 255).sum() == 24 * 3 // 8


@pytest.mark.parametrize("sampling", ["nearest", "bilinear", "trilinear"])
@pytest.mark.parametrize("repeat", [1, 40])
def test_a_cutoff_of_0_shows_every_texel_in_its_own_colour(sampling, repeat):
    leaf = card().textured(Texture([[(*GREEN, 255), (*GREEN, 0)]], cutoff=0), repeat)
    frame = render(leaf, CAMERA, SIZE, sampling=sampling)
    assert (frame.faces >= 0).sum() == 24 * 24 and (frame.pixels[frame.faces >= 0] == GREEN).all()


def test_the_history_of_a_pixel_behind_glass():
    hole = card(z=-20).textured([[(*GREEN, 0)]])
    mesh = hole + card(BLUE, -9, opacity=0.2) + card(GREEN, 9, opacity=0.5) + card(RED)
    told = [
        (it.face // 2, it.written, it.reason) for it in pixel_history(mesh, CAMERA, (22, 16), SIZE)
    ]
    assert told == [
        (3, True, "the nearest so far"),
        (0, False, "a hole: its alpha is 0 here"),
        (2, False, "behind a solid face"),
        (1, True, "blended, with an alpha of 0.2"),
    ]


@EVERY_METHOD
@pytest.mark.parametrize("sampling", ["nearest", "bilinear"])
def test_each_history_ends_with_the_frames_face_and_count(method, sampling):
    (mesh, camera), random = tangle(1, SIZE, 60), np.random.default_rng(1)
    holes = Texture(random.integers(0, 256, (4, 4, 4)), cutoff=0.5)
    parts = {"uv": random.random((60, 3, 2)), "opacity": random.choice([0.5, 1], 60)}
    mesh = mesh.replaced(textures=[holes], face_textures=np.arange(60) % 2 - 1, **parts)
    frame = render(mesh, camera, SIZE, method, False, sampling=sampling)
    assert frame.writes.max() > 2
    for x, y in random.integers(0, SIZE, (25, 2)):
        visits = pixel_history(mesh, camera, (x, y), SIZE, method, False, sampling=sampling)
        written = [it.face for it in visits if it.written]
        assert (len(written), [-1, *written][-1]) == (frame.writes[y, x], frame.faces[y, x])


def test_a_cut_out_that_comes_in_a_later_batch_hides_glass():
    size, camera = (300, 300), Camera(700, 700, 100)
    glass = card(BLUE, opacity=0.5).scaled(3).turned(yaw=20)
    leaf = card(z=-4).textured([[(*GREEN, 255)] * 15 + [(*GREEN, 0)]], 0.5).scaled((12, 9, 1))
    mesh = glass + leaf.turned(yaw=20)
    frame = render(mesh.moved(x=60, z=-20), camera, size)
    assert (frame.pixels == GREEN).all() and frame.writes.max() == 1


@pytest.mark.parametrize("count", [2, 3, 5, 40])
def test_of_many_panes_at_one_depth_the_later_lie_on_top(count):
    random = np.random.default_rng(count)
    colors, expected = random.integers(0, 256, (count, 3)), np.zeros(3)
    panes = [card(it, opacity=0.3).moved(*random.uniform(-9, 9, 2)) for it in colors]
    for color in colors:
        expected += 0.3 * (color - expected)
    assert middle(join(*panes).turned(20, 10), background=(0, 0, 0)) == tuple(expected.round())


def test_opacity_and_alpha_multiply():
    mesh = card().textured([[(*GREEN, 102)]]).replaced(opacity=0.5)
    assert middle(mesh, background=(0, 0, 0)) == (0, 51, 0)


def test_batches_change_nothing_and_too_much_glass_is_refused(monkeypatch):
    size, camera = (640, 400), Camera(700, 700, 100)
    stack = sum((card(RED, z, opacity=0.5) for z in range(1, 6)), card(RED, opacity=0.5))
    frame = render(stack, camera, size, background=(0, 0, 0))
    assert frame.stats.pixel_writes > 3 * depth_buffer.MOST_FRAGMENTS
    assert (frame.pixels[50:350, 150:490] == (251, 0, 0)).all()
    monkeypatch.setattr(see_through, "MOST_BLENDED", 300_000)
    with pytest.raises(ValueError, match="more than 300,000 pixels"):
        render(stack, camera, size)


@EVERY_METHOD
def test_only_double_sided_faces_show_their_backs(method):
    mesh = card(double_sided=[True, False]).turned(yaw=180)
    assert set(render(mesh, CAMERA, SIZE, method).faces.ravel()) == {-1, 0}
    assert set(render(mesh, CAMERA, SIZE, "painter", order=[1, 0]).faces.ravel()) == {-1, 0}


def test_the_new_parts_survive_every_change_to_a_mesh():
    corners = np.tile([RED, GREEN, BLUE], (2, 1, 1))
    mesh = card(None, corner_colors=corners, opacity=0.5, double_sided=True)
    before = render(mesh, CAMERA, SIZE).pixels
    mirrored = (mesh.scaled((-1, 1, 1)) + box().moved(z=-900)).smoothed().turned(360)
    assert abs(render(mirrored, CAMERA, SIZE).pixels[:, ::-1] - 1.0 * before).mean() < 1
    assert mirrored.opacity.tolist() == [0.5] * 2 + [1] * 12 and mirrored.double_sided.sum() == 2
    assert (mirrored.corner_colors[2:] == box().colors[:, None]).all()
    assert (mesh.colors == 85).all()
    half = mesh.replaced(faces=mesh.faces[:1], colors=RED, uv=None)
    assert (half.corner_colors, half.opacity.tolist()) == (None, [0.5])


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"opacity": 50}, "opacity must lie from 0 to 1, not 50"),
        ({"opacity": np.nan}, "opacity must be finite"),
        ({"opacity": [1, 1]}, "one for each of the 1 faces"),
        ({"double_sided": "yes"}, "double_sided must hold only numbers"),
        ({"corner_colors": [RED, GREEN, BLUE]}, r"write colors\[faces\]"),
    ],
)
def test_the_error_names_the_cause(parts, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Mesh(np.eye(3), [(0, 1, 2)], **parts)


def test_an_edit_of_the_wrong_size_is_caught_before_compiled_code_sees_it():
    for name in "opacity", "double_sided", "corner_colors":
        setattr(mesh := box(), name, np.ones(3))
        with pytest.raises(ValueError, match=name):
            render(mesh)
