"""With an empty cache, a lesson says why it waits, and the rest is compiled in spare time."""

import time

import jupyterlab_driver as driver
import psutil
import pytest
from notebook_cells import write_notebook
from playwright.sync_api import expect

from lib3d.compiling import cache
from lib3d.course.warming import ahead, workout
from lib3d.teaching.waiting import NOTICE

LESSON = """
import lib3d.course
from lib3d import render
from lib3d.geometry.shapes import box
from lib3d.teaching import explore

@explore(alt="A box")
def figure(spans=False):
    return render(box(), method="sbuffer" if spans else "painter", light=(1, 2, -3))
"""


def test_a_wait_is_explained_and_the_compiler_is_idle_and_ends_with_its_kernel(browser, tmp_path):
    write_notebook(tmp_path / "cold.ipynb", [LESSON])
    with driver.serve(tmp_path, {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}) as lab:
        page = lab.open(browser, "cold.ipynb")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.get_by_text(NOTICE)).to_be_visible(timeout=driver.PATIENCE)
        family = psutil.Process(lab.pid).children(recursive=True)
        (compiler,) = (it for it in family if ahead.__name__ in it.cmdline())
        compiler.suspend()  # Or it might get there first.
        try:
            assert compiler.nice() == getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
            page.get_by_role("checkbox", name="spans").click()
            expect(page.locator(".l3-compiling")).to_be_attached(timeout=driver.PATIENCE)
            expect(page.get_by_text(NOTICE)).to_have_count(0)
            expect(page.locator(".l3-compiling")).to_have_count(0, timeout=driver.PATIENCE)
        finally:
            compiler.resume()
        compiler.parent().kill()
        deadline = time.monotonic() + driver.PATIENCE / 1000
        while compiler.is_running() and compiler.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        assert not list(tmp_path.glob("cache/lib3d/complete-*"))
        page.close()


def test_nothing_is_started_once_everything_has_been_compiled(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "folders", lambda: [tmp_path])
    monkeypatch.setattr(cache, "faults", [])
    monkeypatch.setattr(workout, "JOBS", {"little": lambda: None})
    monkeypatch.setattr(ahead.subprocess, "Popen", lambda *_, **__: pytest.fail("it was started"))
    with pytest.raises(pytest.fail.Exception):
        ahead.compile_ahead.__wrapped__()
    assert list(ahead.compile_everything()) == ["little"]
    assert ahead.compile_ahead.__wrapped__() is None
