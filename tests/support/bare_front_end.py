"""A front end with nothing of JupyterLab's, which gives each output a document of its own.

It knows the kernel's messages and ipywidgets' classes, and it drops `update_display_data`.
"""

import contextlib
from importlib.resources import files
from pathlib import Path

from jupyterlab_driver import PATIENCE, WINDOW

HERE = Path(__file__).parent
SCRIPTS = {
    "page.js": HERE / "bare_page.js",
    "output.js": HERE / "bare_output.js",
    "ipywidgets.js": files("widgetsnbextension") / "static/extension.js",
    "anywidget.js": files("anywidget") / "nbextension/index.js",
}


@contextlib.contextmanager
def run(browser, server, cells, **options):
    """A page that has run `cells` in a new kernel of `server`."""
    page = browser.new_page(**({"viewport": WINDOW} | options))
    page.set_default_timeout(PATIENCE)

    def serve(route):
        route.fulfill(path=SCRIPTS[route.request.url.rpartition("/")[2]])

    page.route(f"{server.url}bare/*", serve)
    page.goto(f"{server.url}api?token={server.token}")  # Any page of the server's own will do.
    page.set_content(f'<!doctype html><script src="{server.url}bare/page.js"></script><body>')
    page.evaluate("(given) => runCells(...given)", [server.url, server.token, cells])
    try:
        yield page
    finally:
        page.evaluate("endKernel()")
        page.close()


def shows(page):
    return page.url.partition("?")[0].endswith("/api")


def output(page, number):
    """The document of an output, counting through all the cells."""
    return page.frame_locator(f"#output{number}")
