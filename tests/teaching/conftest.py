"""A stand-in for the notebook, which keeps whatever is displayed."""

import subprocess
from pathlib import Path

import ipywidgets
import pytest
from bs4 import BeautifulSoup

import lib3d
from lib3d.teaching import tracing
from lib3d.teaching.control_bar import VIEW_TYPE, ControlBar
from lib3d.teaching.live import Pointer
from lib3d.teaching.mode import MODE_VARIABLE


class Screen:
    def __init__(self):
        self.outputs, self.redraws = [], 0
        self.bars = {}

    def display(self, output, **_):
        if isinstance(output, dict) and VIEW_TYPE in output:
            output = self.bar = self.bars[output[VIEW_TYPE]["model_id"]]
            self.bar.children[-1].observe(self.count_redraw, "value")
        self.outputs.append(output)

    def count_redraw(self, _change):
        self.redraws += 1

    @property
    def page(self):
        html = self.outputs[-1]["text/html"]
        if "l3-saved" in html:  # It is hidden while the kernel lives.
            html = self.bar.children[-1].value
        return BeautifulSoup(html, "html.parser")

    def text(self, selector):
        return " ".join(part.get_text() for part in self.page.select(selector))

    @property
    def readout(self):
        return self.text(".l3-readout > div")

    @property
    def error(self):
        return self.text(".l3-error")

    def widgets(self, kind=ipywidgets.Widget):
        rows = self.bar.children
        widgets = [widget for row in rows for widget in getattr(row, "children", [row])]
        return [widget for widget in widgets if isinstance(widget, kind)]

    def widget(self, label):
        (found,) = [w for w in self.widgets() if getattr(w, "description", None) == label]
        return found

    @property
    def pointer(self):
        return self.widgets(Pointer)[0]


@pytest.fixture
def screen(monkeypatch):
    screen = Screen()
    monkeypatch.delenv(MODE_VARIABLE, raising=False)
    show = ControlBar.show

    def note_and_show(bar, *stand_in):
        screen.bars[bar.model_id] = bar
        show(bar, *stand_in)

    monkeypatch.setattr(ControlBar, "show", note_and_show)
    for module in "control_bar", "feedback", "showing", "source":
        monkeypatch.setattr(f"lib3d.teaching.{module}.display", screen.display)
    return screen


@pytest.fixture
def mode(screen, monkeypatch):
    return lambda name: monkeypatch.setenv(MODE_VARIABLE, name)


@pytest.fixture
def short_budget(monkeypatch):
    monkeypatch.setattr(tracing, "LINE_BUDGET", 5000)


@pytest.fixture(scope="session")
def colabs_server(tmp_path_factory):
    """Notebook 6.5 and a kernel, on Colab's versions."""
    import check_colab  # Late, since most tests here run where there are no browser tools.
    import jupyterlab_driver as driver

    folder = tmp_path_factory.mktemp("colab")
    python = check_colab.make_environment(folder / "env")
    subprocess.run(["uv", "pip", "install", "-q", "-p", python, "mapbox-earcut"], check=True)
    variables = {"PYTHONPATH": str(Path(lib3d.__file__).parents[1])}
    with driver.serve(folder, variables, [python, "-m", "notebook"]) as server:
        yield server
