"""OpenGL judges lights, corner colours, levels, blending and samples; 64 samples judge filters."""

import agreement
import numpy as np
import pytest
from opengl_peer import NoOpenGL


@pytest.fixture
def gaps(request, unavailable):
    try:
        return getattr(agreement, request.param)()
    except NoOpenGL as error:
        unavailable(str(error))


@pytest.mark.parametrize(
    "gaps", ["lights", "corner_colors", "blending", "four_samples"], indirect=True
)
def test_pixels_are_within_one_step_of_opengl(gaps):
    assert (gaps <= 1).mean() > 0.999


@pytest.mark.parametrize("gaps", ["shadows"], indirect=True)
def test_shadows_are_those_of_opengl_but_for_their_edges(gaps):
    assert (gaps <= 1).mean() > 0.995


@pytest.mark.parametrize("gaps", ["trilinear_at_its_levels"], indirect=True)
def test_trilinear_pixels_are_those_of_opengl(gaps):
    assert (gaps <= 3).mean() > 0.999  # It rounds to bytes after each of three blends.


@pytest.mark.parametrize("gaps", ["levels"], indirect=True)
def test_levels_are_those_of_opengl(gaps):
    assert np.median(gaps) < 0.03 and np.quantile(gaps, 0.99) < 0.3


def test_each_filter_comes_nearer_to_64_samples():
    errors = agreement.filter_errors()
    assert errors["floor trilinear 4"] < errors["floor trilinear"] < 0.6 * errors["floor bilinear"]
    assert errors["edges 16"] < errors["edges 9"] < errors["edges 4"] < 0.4 * errors["edges 1"]
