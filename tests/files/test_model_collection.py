"""A collection of real files with their right answers, which is kept outside the project."""

import json
import os
import warnings
from pathlib import Path

import numpy as np
import pytest
from model_files import area, colors_shown

from lib3d import ModelError, load_model

BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[3] / "shared" / "models"
FOLDER = Path(os.environ.get("LIB3D_MODELS") or BESIDE_THE_CHECKOUT)
ANSWERS = FOLDER / "expected.json"
ROWS = [pytest.param(None, marks=pytest.mark.skip(f"no {ANSWERS}; set LIB3D_MODELS to its folder"))]
if ANSWERS.is_file():
    ROWS = [pytest.param(row, id=row["path"]) for row in json.loads(ANSWERS.read_bytes())]


@pytest.mark.parametrize("row", ROWS)
def test_a_file_is_read_right_or_refused(row):
    path = FOLDER / row["path"]
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            mesh = load_model(path)
    except ModelError as error:
        assert row["expect"] in ("error", "load or error"), error
        assert path.name in str(error)
        return
    assert row["expect"] != "error"
    # The answers do not count a material that its library lacks as worth a warning. We do.
    notes = [str(each.message) for each in caught if "its materials file" not in str(each.message)]
    assert bool(notes) == (row["expect"] == "load with warning"), notes
    assert len(mesh.faces) == row["triangles"]
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx(row["extent"], rel=1e-5, abs=1e-6)
    low, high = row["area"]
    assert low * (1 - 1e-6) <= area(mesh) <= high * (1 + 1e-6)
    for color in row.get("colors", []):
        assert abs(colors_shown(mesh) - color).max(axis=1).min() <= 3
