"""Contours, surfaces and the search for active cells, against plain NumPy and geometry."""

import itertools
from collections import Counter

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from lib3d import render
from lib3d.compiling import interpreting
from lib3d.effects.isosurface import Field
from lib3d.effects.propagation import ExtremaGraph

X, Y, Z = np.indices((17, 17, 17)) - 8


def active(samples, level):
    windows = sliding_window_view(samples, (2,) * samples.ndim)
    corners = windows.reshape(*windows.shape[: samples.ndim], -1)
    return np.argwhere((corners.min(-1) < level) & (level <= corners.max(-1))).tolist()


def blobs(random, shape):
    points = np.moveaxis(np.indices(shape), 0, -1)
    centers = random.uniform(-1, shape, (12, len(shape)))
    return sum(
        random.choice([-1, 1]) * np.exp(-((points - c) ** 2).sum(-1) / random.uniform(1, 9))
        for c in centers
    )


def walled(samples):
    return np.pad(samples, 2, constant_values=samples.min())


FIELDS = {
    "blobs": blobs,
    "closed blobs": lambda random, shape: walled(blobs(random, shape)),
    "terraces": lambda random, shape: np.round(3 * blobs(random, shape)),
    "specks": lambda random, shape: 1.0 * (random.random(shape) < 0.03),
    "holes": lambda random, shape: 1.0 * (random.random(shape) > 0.03),
    "noise": lambda random, shape: random.random(shape),
    "three values": lambda random, shape: random.integers(0, 3, shape),
}


def directed_edges(mesh):
    return Counter((face[k - 1], face[k]) for face in mesh.faces.tolist() for k in range(3))


def is_watertight(mesh):
    edges = directed_edges(mesh)
    return all(count == 1 and edges[end, start] == 1 for (start, end), count in edges.items())


def volume(mesh):
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


def test_the_sphere_activates_224_of_4096_cells():
    field = Field(X**2 + Y**2 + Z**2)
    assert (len(field.scan(10.5)), field.cell_count) == (224, 4096)
    assert len(ExtremaGraph(field).search(10.5).cells) == 224


def test_two_spheres_activate_80_cells_each():
    field = Field(np.minimum((X - 4) ** 2, (X + 4) ** 2) + Y**2 + Z**2)
    for cells in field.scan(4.5), ExtremaGraph(field).search(4.5).cells:
        assert Counter((cells[:, 0] < 8).tolist()) == {True: 80, False: 80}


@pytest.mark.parametrize("shape", [(14, 11, 9), (23, 17), (2, 7, 5), (3, 3, 12), (2, 2)])
@pytest.mark.parametrize("kind", FIELDS)
def test_propagation_finds_exactly_the_cells_of_a_full_scan(kind, shape):
    for seed in range(8):
        random = np.random.default_rng(seed)
        samples = FIELDS[kind](random, shape)
        field = Field(samples)
        graph = ExtremaGraph(field)
        low, high = samples.min(), samples.max()
        for level in [low, high, *random.choice(samples.ravel(), 2), *random.uniform(low, high, 3)]:
            expected = active(samples, level)
            assert field.scan(level).tolist() == expected
            assert sorted(graph.search(level).cells.tolist()) == expected


def test_arcs_find_nested_shells_and_boundary_lists_find_a_sheet():
    shells = np.cos(np.sqrt(X**2 + Y**2 + Z**2).clip(0, 6.3) * 1.5)
    for samples, needed, spare in (shells, "arcs", "boundary"), (Y + 0.5, "boundary", "arcs"):
        graph, expected = ExtremaGraph(Field(samples)), active(samples, 0)
        assert expected
        assert sorted(graph.search(0, **{spare: False}).cells.tolist()) == expected
        assert len(graph.search(0, **{needed: False}).cells) == 0


def test_a_flat_top_has_one_peak_and_flat_space_has_none():
    graph = ExtremaGraph(Field(np.pad(np.ones((3, 3, 3)), 3)))
    assert graph.peaks.tolist() == [[5, 5, 5]]
    assert ExtremaGraph(Field(np.zeros((6, 6, 6)))).arcs.size == 0


def test_each_extremum_is_joined_to_the_nearest_earlier_one():
    graph = ExtremaGraph(Field(np.random.default_rng(0).random((12, 12, 12))))
    nodes = np.vstack([graph.arcs[0, 0], graph.arcs[:, 1]])
    assert nodes[0, 0] == 0
    assert nodes[1:].tolist() == sorted(graph.peaks.tolist() + graph.pits.tolist())
    for index, (start, end) in enumerate(graph.arcs, 1):
        assert start.tolist() in nodes[:index].tolist()
        assert ((start - end) ** 2).sum() == ((nodes[:index] - end) ** 2).sum(1).min()


def test_visits_grow_with_the_surface_and_not_the_volume():
    visits = []
    for cells in 16, 32, 64:
        x, y, z = np.indices([cells + 1] * 3) / cells - 0.5
        visits.append(ExtremaGraph(Field(-(x**2) - y**2 - z**2)).search(-0.1).visits)
    assert np.divide(visits[1:], visits[:-1]) == pytest.approx(4, abs=0.4)


def test_every_pattern_of_one_cell_is_watertight_and_faces_outward():
    for bits in itertools.product((0, 1), repeat=8):
        mesh = Field(np.pad(np.reshape(bits, (2, 2, 2)), 1)).surface(0.5)
        assert is_watertight(mesh)
        assert (volume(mesh) > 0) == any(bits)


@pytest.mark.parametrize("kind", FIELDS)
def test_a_closed_surface_is_watertight_even_through_samples(kind):
    samples = walled(FIELDS[kind](np.random.default_rng(3), (8, 7, 6)))
    field, levels = Field(samples), np.unique(samples)
    for level in levels[len(levels) // 2], levels[-1], (levels[0] + levels[-1]) / 2:
        mesh = field.surface(level)
        assert len(mesh.faces) and is_watertight(mesh)
        assert volume(mesh) > -1e-9


def test_a_sphere_faces_outward_and_its_area_converges():
    errors = []
    for cells in 8, 16, 32:
        x, y, z = np.indices([cells + 1] * 3) * 2.6 / cells - 1.3
        mesh = Field(1 - x**2 - y**2 - z**2).surface(0).scaled(2.6 / cells).moved(-1.3, -1.3, -1.3)
        corners = mesh.vertices[mesh.faces]
        assert ((mesh.normals() * mesh.centers()).sum(1) > 0.8).all()
        assert (mesh.corner_normals * corners).sum(2).min() > 0.95
        assert len(mesh.vertices) - len(mesh.faces) / 2 == 2  # Euler's formula
        sides = corners[:, 1:] - corners[:, :1]
        area = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2
        errors.append(abs(area / (4 * np.pi) - 1))
    assert np.divide(errors[:-1], errors[1:]) == pytest.approx(4, abs=0.5)
    assert errors[-1] < 0.003


def test_a_sloping_field_gives_its_exact_plane():
    mesh = Field(np.tensordot([1, 2, -2], np.indices((5, 6, 7)), 1)).surface(1.3)
    assert mesh.vertices @ (1, 2, -2) == pytest.approx(1.3)
    assert np.allclose(mesh.normals(), np.divide((-1, -2, 2), 3))
    assert np.allclose(mesh.corner_normals, np.divide((-1, -2, 2), 3))


def test_searched_cells_give_the_same_mesh_and_repeats_do_no_harm():
    field = Field(blobs(np.random.default_rng(1), (12, 10, 9)))
    cells = ExtremaGraph(field).search(0.2).cells
    scanned, searched = field.surface(0.2), field.surface(0.2, [*cells, *cells, (0, 0, 0)])
    assert len(scanned.faces) > 100
    assert np.array_equal(scanned.vertices, searched.vertices)
    assert np.array_equal(scanned.faces, searched.faces)


@pytest.mark.parametrize("size", [1e-300, 1e12])
def test_the_scale_of_the_samples_does_not_move_the_surface(size):
    signs = np.random.default_rng(5).choice([-1, 1], (4, 4, 4))
    assert np.array_equal(Field(signs * size).surface(0).vertices, Field(signs).surface(0).vertices)


def test_a_contour_closes_and_runs_anticlockwise_round_the_inside():
    segments = Field(-(X**2 + Y**2)[..., 0]).contour(-36.5)
    assert sorted(segments[:, 0].tolist()) == sorted(segments[:, 1].tolist())
    assert np.linalg.det(segments).sum() / 2 == pytest.approx(36.5 * np.pi, rel=0.015)


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        (1, [[[0.75, 0], [1, 0.25]], [[0.25, 1], [0, 0.75]]]),
        (3, [[[0.25, 0], [0, 0.25]], [[0.75, 1], [1, 0.75]]]),
    ],
)
def test_a_saddle_follows_its_average(level, expected):
    assert Field([[4, 0], [0, 4]]).contour(level).tolist() == expected


@pytest.mark.parametrize("level", [-1, 0, 192.5, 1e12])
def test_a_level_outside_the_field_gives_an_empty_picture(level):
    field = Field(X**2 + Y**2 + Z**2)
    found = ExtremaGraph(field).search(level)
    assert (found.visits, found.cells.shape, field.scan(level).shape) == (0, (0, 3), (0, 3))
    for mesh in field.surface(level), field.surface(level, found.cells), field.surface(9, []):
        assert (render(mesh, light=(1, 1, 1), shading="pixel").faces == -1).all()
    assert Field(X[..., 0] ** 2).contour(level).shape == (0, 2, 2)


def test_the_memory_order_and_later_edits_of_the_samples_do_not_matter():
    samples = np.random.default_rng(2).random((4, 5, 6)).T
    field, expected = Field(samples), active(samples, 0.9)
    samples[:] = 0
    assert field.scan(0.9).tolist() == expected


def test_the_interpreter_agrees_with_the_compiler():
    def results():
        samples = np.random.default_rng(4).integers(0, 4, (5, 6, 4))
        field, mesh = Field(samples), Field(samples).surface(2)
        found = ExtremaGraph(field).search(2)
        arrays = *found, mesh.vertices, mesh.faces, Field(samples[0]).contour(2)
        return [array.tolist() for array in arrays]

    fast, token = results(), interpreting.set(True)
    try:
        assert results() == fast
    finally:
        interpreting.reset(token)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: Field([1, 2, 3]), ValueError, "2D or 3D"),
        (lambda: Field(np.zeros((4, 1, 4))), ValueError, "at least 2"),
        (lambda: Field([[0, 1], [np.nan, 1]]), ValueError, "finite"),
        (lambda: Field("balls"), TypeError, "only numbers"),
        (lambda: Field(X).surface(np.nan), ValueError, "level must be finite"),
        (lambda: Field(X).scan("1"), TypeError, "level must be a number"),
        (lambda: Field(X).contour(0), ValueError, "needs a 2D field"),
        (lambda: Field(X[0]).surface(0), ValueError, "needs a 3D field"),
        (lambda: Field(X).surface(0, [(0, 16, 0)]), ValueError, "16 cells along y"),
        (lambda: Field(X).surface(0, [(-1, 0, 0)]), ValueError, "index -1"),
        (lambda: Field(X).surface(0, [(0.5, 0, 0)]), ValueError, "whole numbers"),
        (lambda: Field(X).surface(0, [(0, 0)]), ValueError, r"shape \(N, 3\)"),
        (lambda: ExtremaGraph(X), TypeError, "needs a Field"),
        (lambda: ExtremaGraph(Field(X)).search(np.inf), ValueError, "level must be finite"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
