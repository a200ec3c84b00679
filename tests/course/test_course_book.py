"""The whole course as a student's book."""

import subprocess

import numpy as np
import pytest
from course_files import PATHS
from export_kit import export
from PIL import Image

from lib3d.export.notebooks import read_notebook


@pytest.mark.course
@pytest.mark.xdist_group("course_site")
def test_the_course_prints_with_no_warning_no_solution_and_clear_margins(shared_runs, tmp_path):
    with shared_runs():
        result = export(*PATHS, "--to", "pdf", "--edition", "student", "-o", tmp_path)
    assert "warning" not in result.stderr
    book = tmp_path / "book.pdf"
    text = subprocess.check_output(["pdftotext", book, "-"], encoding="utf-8")
    assert not {"Solution", "For the teacher"} & {line.strip() for line in text.splitlines()}
    for path in PATHS:
        title = read_notebook(path).cells[0].source.splitlines()[0].removeprefix("# ")
        assert title in text

    subprocess.run(["pdftoppm", "-r", "30", "-gray", book, tmp_path / "page"], check=True)
    pages, margin = sorted(tmp_path.glob("page*")), round(18 / 25.4 * 30)
    assert len(pages) > len(PATHS)
    for file in pages:
        page = np.asarray(Image.open(file))
        assert page[:, :margin].min() == page[:, -margin:].min() == 255, file.name
