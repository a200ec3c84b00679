"""A real JupyterHub on this machine alone, from the configuration in docs/."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jupyterlab_driver import IDLE, PATIENCE, WINDOW
from playwright.sync_api import Browser, Page

CONFIG = Path(__file__).parent.parent / "docs" / "jupyterhub_config.py"
# Users are folders here, not accounts, and share a password.
FOR_A_TRIAL = """
c.JupyterHub.authenticator_class, c.DummyAuthenticator.password = "dummy", {password!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.JupyterHub.bind_url, c.JupyterHub.hub_bind_url, c.ConfigurableHTTPProxy.api_url = {urls}
c.Spawner.args += ["--allow-root", "--LabApp.expose_app_in_browser=True"]
c.Spawner.args += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
c.Spawner.args += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
"""


@dataclass
class Hub:
    """A running hub."""

    url: str
    password: str
    pid: int

    def sign_in(self, browser: Browser, user: str, notebook: str) -> Page:
        """A new profile's window, on its way to `notebook`."""
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(2 * PATIENCE)
        page.goto(f"{self.url}/hub/user-redirect/lab/tree/lib3d-course/{notebook}")
        page.get_by_label("Username").fill(user)
        page.get_by_label("Password").fill(self.password)
        page.evaluate("document.querySelector('form').submit()")
        return page


def wait_for_kernel(page: Page) -> None:
    page.wait_for_url("**/user/*/lab/**")
    page.wait_for_function(f"window.jupyterapp && {IDLE}")


@contextlib.contextmanager
def serve(folder: Path, users: list[str], lessons: str) -> Iterator[Hub]:
    """Set a hub up in `folder` as the manual says, and run it. Homes are in `folder`/home."""
    shared = folder / "shared"
    handout = ["lab", shared / "course", "--edition=student", f"--lessons={lessons}", "--copy-only"]
    for command in handout, ["warm"]:
        subprocess.run(["lib3d", *command], env=_variables(shared), check=True, capture_output=True)
    with running(folder, users) as hub:
        yield hub


@contextlib.contextmanager
def running(folder: Path, users: list[str]) -> Iterator[Hub]:
    """Run the hub in `folder` for `users`, with whatever it remembers of earlier runs."""
    shared, password = folder / "shared", secrets.token_hex(16)
    shared.mkdir(exist_ok=True)
    (shared / "students.txt").write_text("\n".join(users), "utf-8")
    with contextlib.ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        urls = [f"http://127.0.0.1:{it.getsockname()[1]}" for it in free]
    trial = FOR_A_TRIAL.format(password=password, homes=f"{folder}/home/{{username}}", urls=urls)
    (folder / "jupyterhub_config.py").write_text(CONFIG.read_text() + trial)
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "jupyterhub"]
        hub = subprocess.Popen(command, cwd=folder, env=_variables(shared), stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not _answers(f"{urls[0]}/hub/health"):
            if hub.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"JupyterHub did not start:\n{(folder / 'log').read_text()}")
            time.sleep(0.2)
        yield Hub(urls[0], password, hub.pid)
    finally:
        hub.terminate()
        hub.wait()


def _variables(shared: Path) -> dict[str, str]:
    variables = os.environ | {"LIB3D_SHARED": str(shared), "NUMBA_CACHE_DIR": str(shared / "cache")}
    variables.pop("NUMBA_BOUNDSCHECK", None)  # The students' kernels will not have it.
    return variables


def _answers(url: str) -> bool:
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5):
            return True
    except OSError:
        return False
