"""A front end with nothing of JupyterLab's, which gives each output a document of its own.

It knows the kernel's messages and ipywidgets' classes, and it drops `update_display_data`.
"""

import contextlib
import shutil
import tempfile
from importlib.resources import files
from pathlib import Path

import site_driver
from jupyterlab_driver import WINDOW

HERE = Path(__file__).parent
PAGE = """<!doctype html><meta name="viewport" content="width=device-width">
<script src="page.js"></script><body>"""
SCRIPTS = {
    "page.js": HERE / "bare_page.js",
    "output.js": HERE / "bare_output.js",
    "ipywidgets.js": files("widgetsnbextension") / "static/extension.js",
    "anywidget.js": files("anywidget") / "nbextension/index.js",
}


@contextlib.contextmanager
def run(browser, server, cells, **options):
    """A page that has run `cells` in a new kernel of `server`."""
    with tempfile.TemporaryDirectory() as folder, site_driver.serve(Path(folder)) as host:
        Path(folder, "bare.html").write_text(PAGE)
        for name, script in SCRIPTS.items():
            shutil.copy(script, Path(folder, name))
        page = browser.new_page(**({"viewport": WINDOW} | options))
        page.set_default_timeout(60_000)
        page.goto(f"{host.url}bare.html")
        key = {"Authorization": f"token {server.token}"}
        kernels = f"{server.url}api/kernels"
        kernel = f"{kernels}/{page.request.post(kernels, headers=key).json()['id']}"
        channels = f"{kernel.replace('http', 'ws', 1)}/channels?token={server.token}"
        try:
            page.evaluate("(given) => runCells(...given)", [channels, cells])
            yield page
        finally:
            page.request.delete(kernel, headers=key)
            page.close()


def shows(page):
    return page.url.endswith("/bare.html")


def widget(page, number):
    """The document of a widget's output, counting through all the cells."""
    return page.locator(".widget").nth(number).content_frame
