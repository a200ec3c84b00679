"""What becomes of a test that needs something that the machine lacks."""

import os
import sys

import pytest

unavailable = pytest.fail if os.environ.get("CI") else pytest.skip
LINKS = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows needs a privilege to make a link"
)


def playwright():
    """Wine cannot run Playwright's Node, so no test of it has been tried on Windows."""
    if sys.platform == "win32":
        pytest.skip("tests that need a browser, or its Python, are not run on Windows")
