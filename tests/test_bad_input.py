"""Bad input is refused by name before compiled code sees it, and odd but good input works."""

from fractions import Fraction

import numpy as np
import pytest
from engine_oracles import soup

from lib3d import Camera, Mesh, project, render
from lib3d.geometry import shapes
from lib3d.geometry.mesh import join
from lib3d.raster.triangles import triangle_spans
from lib3d.visibility import METHODS
from lib3d.visibility.history import pixel_history

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

POINTS, FACE = [(0, 0, 0), (0, 9, 0), (9, 0, 0)], [(0, 1, 2)]
BOX = shapes.box()
VIEW = Camera(40, 40, yaw=30, pitch=-20), (27, 21)

WRONG_VALUES = [
    ("points.*shape", lambda: project([1, 2])),
    ("points.*finite.*nan", lambda: project([1, np.nan, 3])),
    ("level with the eye", lambda: project([1, 2, -256])),
    ("sz.*finite.*inf", lambda: project([1, 2, 3], sz=np.inf)),
    ("sx and sy.*above 0", lambda: Camera(sy=0)),
    ("near.*at least", lambda: Camera(near=0)),
    ("yaw.*finite", lambda: Camera(yaw=np.nan)),
    ("sx.*within", lambda: Camera(sx=10**400)),
    ("position.*three numbers", lambda: Camera(position=(1, 2))),
    ("position.*within", lambda: Camera(position=(1, 2, 10**30))),
    ("rows of vertices.*same length", lambda: Mesh([(0, 0, 0), (1, 1)], [])),
    ("vertices.*shape", lambda: Mesh([(0, 0), (1, 1), (2, 0)], FACE)),
    ("vertices.*within", lambda: Mesh([*POINTS, (0, -1e300, 0)], FACE)),
    ("faces.*shape", lambda: Mesh(POINTS, [(0, 1, 2, 0)])),
    ("faces.*index 3.*3 vertices", lambda: Mesh(POINTS, [(1, 2, 3)])),
    ("faces.*index -1", lambda: Mesh(POINTS, [(0, 1, -1)])),
    ("faces.*index 4294967296", lambda: Mesh(POINTS, [(2**32, 1, 2)])),
    ("faces.*within", lambda: Mesh(POINTS, np.array([(2**64 - 1, 1, 2)], np.uint64))),
    ("faces.*whole.*1.5", lambda: Mesh(POINTS, [(0, 1.5, 2)])),
    ("colors.*0 to 255", lambda: Mesh(POINTS, FACE, (0, 0, 256))),
    ("colors.*0 to 255", lambda: Mesh(POINTS, FACE, (0, 0, -1))),
    ("colors.*red, green, blue", lambda: Mesh(POINTS, FACE, (0, 0, 0, 255))),
    ("colors.*each of the 1 faces", lambda: Mesh(POINTS, FACE, POINTS)),
    ("factor.*three numbers", lambda: BOX.scaled((1, 2))),
    ("method.*'painter'.*not 'raytrace'", lambda: render(BOX, method="raytrace")),
    ("method", lambda: render(BOX, method=["painter"])),
    ("1 to 4096", lambda: render(BOX, size=(0, 10))),
    ("1 to 4096", lambda: render(BOX, size=(10, 4097))),
    ("light.*direction", lambda: render(BOX, light=(0, 0, 0))),
    ("background.*one", lambda: render(BOX, background=POINTS)),
    ("order.*index 12.*12 faces", lambda: render(BOX, order=[12])),
    ("order.*flat", lambda: render(BOX, order=FACE)),
    ("corners.*three", lambda: triangle_spans([(0, 0), (1, 1)])),
    ("corners.*finite", lambda: triangle_spans([(0, 0), (1, 1), (2, np.inf)])),
    ("pixel.*inside", lambda: pixel_history(BOX, Camera(), (320, 0))),
    ("pixel.*inside", lambda: pixel_history(BOX, Camera(), (0, -1))),
    ("pixel.*whole", lambda: pixel_history(BOX, Camera(), (0.5, 0))),
    ("pixel", lambda: pixel_history(BOX, Camera(), 7)),
    ("sides.*3 to", lambda: shapes.cone(sides=2)),
    ("sides.*3 to", lambda: shapes.sphere(sides=10**9)),
    ("height.*finite", lambda: shapes.cylinder(height=np.nan)),
    ("tube.*finite", lambda: shapes.torus(tube=np.inf)),
    ("rows.*1 to", lambda: shapes.checkerboard(rows=0)),
    ("colors.*two", lambda: shapes.checkerboard(colors=(255, 0, 0))),
    ("colors.*two", lambda: shapes.checkerboard(colors=[(255, 0, 0)])),
    ("profile.*two or more", lambda: shapes.lathe([(1, 0)])),
]
WRONG_TYPES = [
    ("sx must be a number", lambda: Camera(sx="256")),
    ("sx must be a number", lambda: Camera((0, 0, 0))),
    ("points.*only numbers", lambda: project(None)),
    ("points.*only numbers", lambda: project([1, 2, 3j])),
    ("points.*only numbers", lambda: project([1, 2, None])),
    ("vertices.*only numbers", lambda: Mesh([("0", "0", "0")], [])),
    ("colors.*only numbers", lambda: Mesh(POINTS, FACE, "red")),
    ("Mesh and then a Camera", lambda: render(Camera(), BOX)),
    ("Mesh and then a Camera", lambda: render([BOX])),
    ("Mesh and then a Camera", lambda: render(BOX, (320, 200))),
    ("size.*whole", lambda: render(BOX, size=(320.0, 200))),
    ("size.*two", lambda: render(BOX, size=320)),
    ("radius must be a number", lambda: shapes.cone("big")),
    ("radius must be a number", lambda: shapes.sphere(None)),
    ("sides.*whole", lambda: shapes.torus(sides=4.5)),
    ("join takes meshes", lambda: join([BOX, BOX])),
    ("unsupported operand", lambda: BOX + 1),
]


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [(ValueError, *row) for row in WRONG_VALUES] + [(TypeError, *row) for row in WRONG_TYPES],
)
def test_the_error_names_the_cause(error, words, call):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        ("faces", lambda faces: faces + 10**6, "faces has the index"),
        ("faces", lambda faces: faces - 1, "faces has the index -1"),
        ("faces", lambda faces: faces[:, :2], "faces must be rows of three"),
        ("vertices", lambda vertices: vertices[:4], "there are 4 vertices"),
        ("vertices", lambda vertices: vertices * np.nan, "vertices must be finite"),
        ("colors", lambda colors: colors[:5], "each of the 12 faces"),
    ],
)
def test_a_mesh_spoiled_after_it_was_made_is_refused(method, name, edit, words):
    mesh = shapes.box()
    setattr(mesh, name, edit(getattr(mesh, name)))
    with pytest.raises(ValueError, match=words):
        render(mesh, method=method)
    with pytest.raises(ValueError, match=words):
        pixel_history(mesh, Camera(), (0, 0), method=method)


@pytest.mark.parametrize("light", [None, (1, 2, -3)])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("colors", (255, 0, 0)),
        ("colors", None),
        ("faces", BOX.faces.tolist()),
        ("faces", BOX.faces.astype(float)),
        ("vertices", BOX.vertices.astype(np.int8)),
    ],
)
def test_a_mesh_edited_to_what_its_constructor_takes_draws_like_a_new_one(name, value, light):
    mesh = shapes.box()
    setattr(mesh, name, value)
    fresh = Mesh(mesh.vertices, mesh.faces, mesh.colors)
    edited, expected = (render(each, *VIEW, light=light).pixels for each in (mesh, fresh))
    assert np.array_equal(edited, expected)


@pytest.mark.parametrize(
    "recast",
    [
        *(lambda a, t=t: a.astype(t) for t in ("i1", "f2", "f4", ">f8", ">i4", "g", "O")),
        np.asfortranarray,
        lambda a: a.repeat(2, axis=1)[:, ::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.broadcast_to(a, a.shape),  # Read-only.
    ],
)
def test_any_number_type_and_memory_layout_draws_the_same(recast):
    mesh = Mesh(recast(BOX.vertices), recast(BOX.faces))
    assert np.array_equal(render(mesh, *VIEW).faces, render(BOX, *VIEW).faces)
    assert triangle_spans(recast(np.array(POINTS))) == triangle_spans(POINTS)


@pytest.mark.parametrize("kind", [np.uint8, np.float16, Fraction])
def test_a_camera_takes_any_kind_of_number(kind):
    camera = Camera(kind(40), kind(40), kind(200), yaw=kind(30), near=kind(1))
    expected = Camera(40, 40, 200, yaw=30)
    size = np.array([255, 9], np.uint8)
    assert np.array_equal(render(BOX, camera, size).faces, render(BOX, expected, (255, 9)).faces)
    assert camera.eye.tolist() == expected.eye.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_the_largest_and_smallest_numbers_allowed_stay_inside_the_buffers(method):
    random = np.random.default_rng(3)
    extremes = [0, 5e-324, 1e-160, 1e-9, 1, -1, 1e12, -1e12]
    drawn = 0
    for _ in range(40):
        mesh = soup(random.choice(extremes, (8, 3, 3)))
        sx, sy, near = random.choice([1e-9, 1, 1e12], 3)
        camera = Camera(sx, sy, random.choice(extremes), yaw=random.choice([0, 1e12]), near=near)
        frame = render(mesh, camera, (9, 5), method, cull=False, light=(1, 1, 1))
        assert -1 <= frame.faces.min() <= frame.faces.max() < 8
        drawn += frame.stats.pixel_writes
    assert drawn > 0
