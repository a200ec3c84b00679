"""A live site on a plain file server, in a browser that can reach nothing else."""

import contextlib
import functools
import shutil
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from jupyterlab_driver import IDLE, PATIENCE, WINDOW
from playwright.sync_api import Browser, BrowserContext, Page

from lib3d.export.browser import PROGRAMS
from lib3d.export.lite.site import address_of

CHROMIUMS_OWN = "content-autofill.googleapis.com:443"  # Asked about any page with a text box.


@dataclass
class Host:
    """A running server. `sent` has each file that it has sent, and `strays` all other requests."""

    url: str
    sent: list[Path] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)

    def visitor(self, browser: Browser, **options) -> BrowserContext:
        """A new profile. Its proxy is this server, which notes any other host and refuses it."""
        proxy = {"server": self.url, "bypass": "localhost"}
        context = browser.new_context(**{"viewport": WINDOW, **options}, proxy=proxy)
        context.set_default_timeout(PATIENCE)
        return context

    def returning_visitor(self, browser: Browser, profile: Path) -> BrowserContext:
        """One whose cache and storage are on disk in `profile`, and so outlast the window."""
        context = browser.browser_type.launch_persistent_context(
            profile,
            executable_path=next(filter(None, map(shutil.which, PROGRAMS)), None),
            viewport=WINDOW,
            proxy={"server": self.url, "bypass": "localhost"},
        )
        context.set_default_timeout(PATIENCE)
        return context

    def open(self, visitor: BrowserContext, site: str, notebook: str) -> Page:
        """A window that shows `notebook`, whose Python may still be loading."""
        page = visitor.new_page()
        page.goto(f"{self.url}{site}/{address_of(notebook)}")
        wait_for_notebook(page)
        return page


def wait_for_notebook(page: Page) -> None:
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")


def wait_for_python(page: Page) -> None:
    page.wait_for_function(IDLE)


def show_cell(page: Page, name: str) -> Any:
    """Scroll to the cell with this id, which may be out of the page until then. Give its node."""
    script = """async (id) => {
        const { content } = jupyterapp.shell.currentWidget;
        const at = content.widgets.findIndex((cell) => cell.model.id === id);
        await content.scrollToItem(at, "start");
        return content.widgets[at].node;
    }"""
    return page.evaluate(script, name)


def run_python(page: Page, code: str) -> str:
    """What `code` prints and displays in the notebook's kernel."""
    script = """async (code) => {
        const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
        const [future, printed] = [kernel.requestExecute({ code }), []];
        future.onIOPub = ({ content: { text, data, traceback } }) =>
            printed.push(text ?? data?.["text/plain"] ?? traceback?.join("\\n") ?? "");
        await future.done;
        return printed.join("");
    }"""
    return page.evaluate(script, code)


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[Host]:
    """Serve `folder` on this machine alone."""

    class Handler(SimpleHTTPRequestHandler):
        def parse_request(self) -> bool:
            is_valid = super().parse_request()
            self.path = self.path.replace(host.url, "/", 1)
            if is_valid and not self.path.startswith("/"):
                host.strays += [self.path] * (self.path != CHROMIUMS_OWN)
                self.send_error(403)
                return False
            return is_valid

        def copyfile(self, source, target) -> None:
            host.sent.append(Path(getattr(source, "name", "listing")))
            super().copyfile(source, target)

        def log_message(self, *_) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as it:
        host = Host(f"http://localhost:{it.server_port}/")
        threading.Thread(target=it.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            it.shutdown()
