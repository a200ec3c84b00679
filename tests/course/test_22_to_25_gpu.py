"""What lessons 22 to 25 state, and their own code against the package's and OpenGL's."""

import re
from itertools import pairwise

import moderngl
import nbformat
import numpy as np
import pytest
from course_files import PATHS, notebook_functions, tags
from engine_oracles import exact_pixels, pixels_where
from notebook_cells import exercise_of, run_cell
from opengl_peer import NoOpenGL, Stage

from lib3d import Texture, render
from lib3d.course import edge_functions, mipmaps, shaders, transparency
from lib3d.raster.antialiasing import sample_offsets
from lib3d.raster.filtering import read_texture
from lib3d.raster.mipmaps import pyramid


def cells_of(number):
    return nbformat.read(PATHS[number], 4).cells


def figures_of(number):
    """A lesson's names, with each figure as a plain function."""
    names = {}
    for cell in cells_of(number):
        if cell.cell_type == "code" and not tags(cell):
            run_cell(cell.source, names)
            names |= dict.fromkeys(["show", "step_through"], lambda *_, **__: None)
            names["explore"] = lambda **_: lambda function: function
    return names


@pytest.fixture(scope="module", autouse=True)
def still_mode():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIB3D_MODE", "still")
        yield


def test_22_the_top_left_rule_is_exact_and_the_others_are_not():
    ours = figures_of(22)
    for corners in edge_functions.FAN:
        covered = ours["inside"](corners, ours["centers"](25, 14))
        assert pixels_where(covered) == exact_pixels(corners.tolist(), (25, 14))
    rules = ours["top_left"], lambda a, b: True, lambda a, b: False
    assert [any(ours["fan"](rule)[1].values()) for rule in rules] == [False, True, True]
    assert len(edge_functions.FAN) == 9


def test_22_tiles_quads_and_samples():
    ours = figures_of(22)
    tests = {side: ours["tiles"](side)[1]["points tested"] for side in (4, 8, 16, 32)}
    assert min(tests, key=tests.get) == 8
    wasted = [int(ours["quads"](size)[1]["wasted"][:-1]) for size in (1, 13)]
    assert wasted[0] == 75 > 2 * wasted[1]
    patterns = edge_functions.SAMPLE_PATTERNS
    assert [ours["coverage"](it)[1]["shades"] for it in patterns.values()] == [3, 5]
    assert {(x + 0.5, y + 0.5) for x, y in sample_offsets(4)} == {*patterns["skewed"]}


def test_22_the_polygon_exercise_agrees_with_exact_arithmetic():
    exercise = edge_functions.polygon_exercise
    for polygon, *size in exercise.inputs():
        fan = [(polygon[0], b, c) for b, c in pairwise(polygon[1:])]
        expected = set().union(*(exact_pixels(list(corners), tuple(size)) for corners in fan))
        assert pixels_where(exercise.reference(polygon, *size)) == expected


def test_23_its_pyramid_and_floor_are_the_packages():
    ours = figures_of(23)
    for mine, theirs in zip(ours["pyramid"], pyramid(mipmaps.TILES), strict=True):
        assert abs(mine - theirs).max() <= 1.5
    theirs = render(mipmaps.FLOOR, mipmaps.CAMERA, mipmaps.SIZE, sampling="trilinear")
    assert theirs.faces.min() == 0 and abs(ours["ours"] - 1.0 * theirs.pixels).mean() < 1
    assert (ours["wide"] * ours["long"])[5].min() > 200


def test_23_the_errors_rank_as_the_prose_says():
    ours = figures_of(23)
    nearest, bilinear, sixteen, trilinear = (float(row[-1]) for row in ours["rows"])
    assert sixteen < trilinear < bilinear < nearest
    assert float(ours["error"](ours["ours"])) == pytest.approx(trilinear, abs=0.3)
    errors = [float(ours["anisotropic"](taps)[2]["error"]) for taps in (1, 2, 4, 8)]
    assert errors == sorted(errors, reverse=True)
    lengths = np.linalg.norm([ours["across"], ours["down"]], axis=3)
    assert (lengths[1] > lengths[0]).all()


def test_23_the_walk_loops_and_the_row_exercise_is_the_packages_sampler():
    first, last = (render(mipmaps.FLOOR, mipmaps.walker(n), sampling="trilinear") for n in (0, 16))
    assert abs(first.pixels - 1.0 * last.pixels).mean() < 0.1
    for row, u, footprint in mipmaps.read_exercise.inputs():
        texture = Texture(np.dstack([[row]] * 3))
        theirs = read_texture(texture, (u, 0.5), "trilinear", np.log2(footprint))[0]
        assert mipmaps.read_exercise.reference(row, u, footprint) == pytest.approx(theirs, abs=1.5)


def test_24_each_attempt_fails_or_works_as_the_prose_says():
    attempts = figures_of(24)["attempts"]

    def wrong(*settings):
        return attempts(*settings)[2]["wrong pixels"]

    assert wrong(40, True, False, False) > 1000 and wrong(40, False, False, False) > 1000
    assert wrong(160, True, False, False) == 0
    for yaw in range(-160, 161, 40):
        assert wrong(yaw, False, True, False) == 0
        assert wrong(yaw, False, True, True) > 300


def test_24_leaves_and_their_fringe():
    ours = figures_of(24)
    writes = [ours["foliage"](name)[2]["writes"] for name in ("cut-out", "blended", "mist")]
    assert writes == sorted(set(writes))
    black, pink = (ours["fringe"](hidden) for hidden in ((0, 0, 0), (255, 0, 255)))
    assert (black[0].picture != pink[0].picture).any()
    assert (black[1].picture == pink[1].picture).all()


def test_24_a_flattened_pixel_looks_like_its_layers_on_any_background():
    over, exercise = notebook_functions("24_transparency").over, transparency.flatten_exercise
    for (layers,) in exercise.inputs():
        behind = backgrounds = np.array([0, 255])
        for _, gray, alpha in sorted(layers, reverse=True):
            behind = over(gray, alpha, behind)
        assert over(*exercise.reference(layers), backgrounds) == pytest.approx(behind)


@pytest.mark.parametrize(
    ("number", "name"), [*enumerate(["toon", "bumps", "chrome", "occlusion"], 1)]
)
def test_25_each_solution_draws_its_goal(number, name, monkeypatch):
    stub = [cell.source for cell in cells_of(25) if "exercise" in tags(cell)][number - 1]
    names, shown, solution = figures_of(25), [], exercise_of(f"25.{number}").solution
    monkeypatch.setattr(shaders, "show", lambda *panels, alt: shown.extend(panels))
    run_cell(stub[stub.index("lesson.try_on") :], names | {solution.__name__: solution})
    assert shown[0].title == "Yours"
    assert (shown[0].picture != shaders.finished(name)).any(axis=2).sum() <= 2


def test_25_a_shader_that_never_ends_is_stopped(monkeypatch):
    shown, names = [], run_cell("def endless(pixel):\n    while True:\n        pass")
    monkeypatch.setattr(shaders, "show", lambda *panels, alt: shown.extend(panels))
    shaders.try_on("toon", names["endless"])
    assert "too long" in shown[2][0]


def test_25_occlusion_leaves_any_flat_slope_alone():
    y, x = np.indices((30, 40))
    assert (
        shaders.occlusion_exercise.reference((3 + x + 2 * y) / 9000, shaders.OFFSETS) == 1
    ).all()


def test_25_its_glsl_compiles_and_gives_the_same_colors(unavailable):
    (table,) = (cell.source for cell in cells_of(25) if "GLSL, for one pixel" in cell.source)
    glsl = "\n".join(re.findall(r"\| `([^`]*)` \|\n", table))
    seen = []
    shaders.picture(lambda pixel: seen.append(pixel) or pixel.color)
    pixel, count = seen[0], 2000
    corners = """#version 330
        in float x; in vec3 n, c; out vec3 normal, color;
        void main() { gl_Position = vec4(x, 0, 0, 1); normal = n; color = c / 255; }"""
    try:
        stage = Stage(shaders.TEAPOT, (count, 1))
    except NoOpenGL as error:
        unavailable(str(error))
    with stage:
        context = stage._context
        program = context.program(corners, f"#version 330\n{glsl}")
        program["to_sun"], program["steps"] = tuple(shaders.TO_SUN), 3
        x = (np.arange(count) + 0.5) * 2 / count - 1
        points = np.column_stack([x, pixel.normal[:count], pixel.color[:count]])
        (target := context.simple_framebuffer(stage.size)).use()
        content = [(stage._buffer(points), "f 3f 3f", "x", "n", "c")]
        context.vertex_array(program, content).render(moderngl.POINTS)
        theirs = np.frombuffer(target.read(), np.uint8).reshape(-1, 3)
    ours = figures_of(25)["banded"](3).picture[pixel.y[:count], pixel.x[:count]]
    assert (abs(ours - 1.0 * theirs) <= 1).mean() > 0.999
