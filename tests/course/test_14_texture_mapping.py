"""The numbers that lesson 14 states, and how its exercises answer."""

from dataclasses import replace

import numpy as np
import pytest
from course_files import notebook_functions

from lib3d import Texture, render
from lib3d.course import texture_mapping as lesson
from lib3d.files.images import MOST_PIXELS, read_image
from lib3d.raster.filtering import read_texture
from lib3d.raster.rays import interpolate
from lib3d.teaching.judging import judge

ours = notebook_functions("14_texture_mapping")


@pytest.mark.parametrize("tilt", [0, 45, 75])
@pytest.mark.parametrize("turn", [0, 30, 90])
def test_dividing_gives_the_packages_coordinates_and_affine_does_only_face_on(tilt, turn):
    floor = lesson.tile(tilt, turn)
    faces = render(floor, lesson.CAMERA, lesson.SIZE).faces
    expected = interpolate(floor, lesson.CAMERA, faces, floor.uv)[faces >= 0]
    assert np.allclose(np.dstack(ours.correct(floor))[faces >= 0], expected)
    assert np.allclose(np.dstack(ours.affine(floor))[faces >= 0], expected) == (tilt == 0)


def test_the_middle_ray_hits_a_quarter_of_the_way_along():
    assert ours.uneven(3.0)[-1] == {"u at the yellow ray": "0.250"}


def test_the_magic_numbers_find_a_point_of_the_plane_from_its_ray():
    origin, along, up = np.array([(-1, -1, 2), (2, 0, 2), (0, 2, 0)])
    numbers = ours.magic_numbers(origin, along, up)
    assert numbers.tolist() == [[4, 0, 2], [-2, 6, 2], [-4, 0, 4]]
    assert along @ numbers[0] == up @ numbers[1] == origin @ numbers[2]
    a, b, c = numbers @ (7 * (origin + 0.3 * along + 1.6 * up))
    assert (a / c, b / c) == pytest.approx((0.3, 1.6))


def test_halving_the_gap_more_than_halves_the_error_and_at_last_nearly_quarters_it():
    row = ours.over_z(lesson.wall())[:, 70]
    assert np.isfinite(row).all()
    error = {
        n: 64 * abs(ours.divide_every(n, row)[0] - row[0] / row[2]).max() for n in range(4, 81)
    }
    assert all(error[n] < error[2 * n] / 2 for n in range(4, 41))
    assert 0.25 < error[4] / error[8] < 0.28
    assert error[16] < 1 and error[80] < 12  # The top of the chart.


def test_the_walls_and_the_floor_are_two_triangles_each():
    vault = lesson.vault()
    assert np.bincount(vault.face_textures + 1)[1:3].tolist() == [2, 4 * 2]


def test_the_postcard_is_a_png_file_and_the_size_limit_is_as_stated():
    assert lesson.postcard()[1:4] == b"PNG"
    assert read_image(lesson.postcard()).shape == (150, 200, 3)
    assert MOST_PIXELS == 8192**2


def test_the_packages_bilinear_sampling_passes_the_exercise():
    def by_package(texture, u, v):
        return read_texture(Texture(np.dstack([texture] * 3)), (u, v))[0]

    assert judge(by_package, replace(lesson.bilinear_exercise, forbids={})).status == "passed"


def sampled_at_the_edge(count, u0, z0, u1, z1):
    t = np.arange(count) / count
    return np.interp(t, (0, 1), (u0 / z0, u1 / z1)) / np.interp(t, (0, 1), (1 / z0, 1 / z1))


def even_depth(count, u0, z0, u1, z1):
    t = (np.arange(count) + 0.5) / count
    return np.interp(t, (0, 1), (u0 / z0, u1 / z1)) * np.interp(t, (0, 1), (z0, z1))


def by_rows(texture, x, y, wrap=True):
    height, width = texture.shape
    rows = [np.interp(x, range(width), row, period=width if wrap else None) for row in texture]
    return np.interp(y, range(height), rows, period=height if wrap else None)


def from_corners(texture, u, v):
    return by_rows(texture, u * texture.shape[1], (1 - v) * len(texture))


def clamped(texture, u, v):
    return by_rows(texture, u * texture.shape[1] - 0.5, (1 - v) * len(texture) - 0.5, False)


@pytest.mark.parametrize(
    ("answer", "exercise", "hint"),
    [
        (lambda u: u - np.floor(u), lesson.mirror_exercise, "repeats"),
        (lambda u: abs(u % 2 - 1), lesson.mirror_exercise, "wrong copies"),
        (lambda u: [u % 1, 1 - u % 1][int(u) % 2], lesson.mirror_exercise, "towards zero"),
        (sampled_at_the_edge, lesson.span_exercise, "first pixel"),
        (even_depth, lesson.span_exercise, "evenly"),
        (from_corners, lesson.bilinear_exercise, "centre"),
        (clamped, lesson.bilinear_exercise, "far side"),
    ],
)
def test_a_typical_mistake_gets_its_hint(answer, exercise, hint):
    verdict = judge(answer, exercise)
    assert verdict.status == "failed"
    assert hint in verdict.hint
