"""Lesson 00 on a file server, as a live site and as a page."""

import pytest
import site_driver
from course_files import PATHS
from export_kit import export, md, write


@pytest.fixture(scope="session")
def host(packages, tmp_path_factory):
    www, other = tmp_path_factory.mktemp("www"), tmp_path_factory.mktemp("lessons") / "other.ipynb"
    write(other, md("# Another lesson"))
    export(PATHS[0], other, "--edition", "student", "--to", "lite", "-o", www / "site")
    export(PATHS[0], "-o", www)
    with site_driver.serve(www) as server:
        yield server
    assert server.strays == []
