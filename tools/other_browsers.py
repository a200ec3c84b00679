"""Safari's engine and Firefox, as Debian builds them. Playwright drives only builds of its own."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator
from typing import Any

from jupyterlab_driver import PATIENCE
from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.support.wait import WebDriverWait

os.environ["SE_OFFLINE"] = "true"  # Or Selenium would fetch a program that it cannot find.

PROGRAMS = {"webkit": ["WebKitWebDriver", "Xvfb"], "firefox": ["geckodriver", "firefox"]}
# Firefox's telemetry, updates and other calls to its makers.
QUIET = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}


class Window:
    """Selenium's `browser`, with the two methods of a Playwright page that our drivers need."""

    def __init__(self, browser: WebDriver) -> None:
        self.browser = browser
        browser.set_window_size(1366, 900)
        browser.set_script_timeout(PATIENCE / 1000)

    def evaluate(self, script: str, arg: Any = None) -> Any:
        # WebKit passes an element on only if it is an argument by itself.
        given, parts = ("[...arguments]", arg) if isinstance(arg, list) else ("arguments[0]", [arg])
        call = f"const it = ({script}); return it instanceof Function ? it({given}) : it"
        return self.browser.execute_script(call, *parts)

    def wait_for_function(self, script: str, arg: Any = None, polling: int = 100) -> Any:
        wait = WebDriverWait(self.browser, PATIENCE / 1000, polling / 1000)
        return wait.until(lambda _: self.evaluate(script, arg), script)


@contextlib.contextmanager
def firefox(proxy: str) -> Iterator[Window]:
    """A new profile, which can reach other hosts only through the server at `proxy`."""
    options = webdriver.FirefoxOptions()
    options.proxy = _through(proxy)
    options.add_argument("-headless")
    for name, value in QUIET.items():
        options.set_preference(name, value)
    # Without this, a release of Firefox ignores services.settings.server.
    variables = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    service = webdriver.FirefoxService(shutil.which("geckodriver"), env=variables)
    with webdriver.Firefox(options, service) as browser:
        yield Window(browser)


@contextlib.contextmanager
def webkit(proxy: str) -> Iterator[Window]:
    """The same in WebKitGTK, which needs a screen."""
    options = webdriver.WebKitGTKOptions()
    options.proxy = _through(proxy)
    with _screen() as display:
        variables = os.environ | {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=variables)
        with webdriver.WebKitGTK(options, service) as browser:
            yield Window(browser)


def _through(proxy: str) -> webdriver.Proxy:
    # It has no noProxy, since WebKit reads past the end of that list and may crash.
    return webdriver.Proxy(dict.fromkeys(["httpProxy", "sslProxy"], proxy.split("/")[2]))


@contextlib.contextmanager
def _screen() -> Iterator[str]:
    command = ["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
