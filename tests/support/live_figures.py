"""A figure of each kind, and the means to work them in a browser."""

import bare_front_end
import jupyterlab_driver as driver
from notebook_cells import write_notebook
from playwright.sync_api import expect

NOTEBOOK = "figures.ipynb"
SETUP = """
import time
import numpy as np
from lib3d import Camera
from lib3d.geometry import shapes
from lib3d.teaching import *
from lib3d.visibility.history import pixel_history

def patch(pointer=None, level=90):
    return Panel(np.full((10, 20), level), "Patch", pointer, zoom=15)
"""
FIGURES = {
    "slider": """
@explore(level=(0, 200, 10), alt="A patch and a diagram")
def figure(level=90):
    return patch(level=level), Drawing((100, 100)), {"level": level}
""",
    "choice": """
@explore(shape=["cube", "ball", "axe"], alt="A choice")
def figure(shape, lit=False):
    return patch(), f"{shape} {lit}"
""",
    "error": """
@explore(n=(0, 2), labels={"n": "<b id=x>n"}, alt="A share")
def figure(n=1):
    return patch(), f"<b id=x>${6 // n} or $0"
""",
    "play": """
@explore(t=play(0, 5, per_second=20), long=play(0, 9999, per_second=50), alt="Time")
def figure(t, long=3):
    time.sleep(0.1 if long > 3 else 0)  # Slower than the play, so that ticks queue up.
    return patch(), {"t": t, "long": long}
""",
    "loop": """
@explore(t=play(0, 2, per_second=3, loop=True), alt="A loop")
def figure(t=1, lit=False):
    return patch(), {"t": t, "lit": lit}
""",
    "diagram": """
@explore(t=play(0, 5, per_second=10, loop=True), x=(0, 10), alt='"><b id=x>A dial')
def figure(t, x=2):
    drawing = Drawing((300, 150), x=(0, 10), y=(0, 10))
    for n in range(t // 2):  # Some pictures have the same marks as the last, and some do not.
        drawing.dot((n, 1))
    drawing.text((5, 8), f"<b id=x>{t}")
    drawing.handle((x, 5), "x")
    return drawing, {"x": x, "t": t}
""",
    "film": """
@explore(t=play(0, 9999, per_second=2), n=(0, 9), alt="A slow film")
def figure(t=0, n=0):
    return patch(), {"t": t, "n": n}
""",
    "stepper": """
def total(count=3):
    result = 0
    for n in range(count):
        result += n
    return result
step_through(total, count=(0, 3), watch=["result"], start=1)
""",
    "drag": """
@explore(yaw=(-180, 180, 10), pitch=(-60, 60, 10), alt="An orbit")
def figure(yaw=120, pitch=0):
    return patch(Drag("yaw", "pitch")), {"yaw": yaw, "pitch": pitch}
""",
    "pick": """
boxes = shapes.box(400, 400, 2).moved(x=-200, z=100) + shapes.box(800, 800, 2)
@explore(x=(0, 19), y=(0, 9), alt="A pixel's history")
def figure(x=19, y=0):
    visits = pixel_history(boxes, Camera(8, 8), (x, y), (20, 10), "reverse_painter")
    return patch(Pick("x", "y")), f"{x} {y} {[visit.written for visit in visits]}"
""",
    "handles": """
@explore(ax=(0, 10), ay=(0, 10), bx=(0, 10), alt="Two handles")
def figure(ax=2, ay=2, bx=8):
    drawing = Drawing((300, 150), x=(0, 10), y=(0, 10))
    drawing.handle((ax, ay), "ax", "ay")
    drawing.handle((bx, 5), "bx")
    return drawing, f"{ax} {ay} {bx}"
""",
    "click": """
@explore(t=(0, 9), drops=clicks("t"), alt="A pond")
def figure(drops, t=4):
    return patch(Click("drops")), str(drops)
""",
}


class Figure:
    def __init__(self, page, name, within=None):
        self.page, number = page, list(FIGURES).index(name)
        if bare_front_end.shows(page):
            self.area = bare_front_end.widget(page, number).locator(".l3-controls")
        else:
            self.area = driver.live_figures(within or page).nth(number)
        self.sliders = self.area.get_by_role("slider")
        self.readout = self.area.locator(".l3-readout")

    def show(self):
        """A cell or a frame that is out of view is not laid out."""
        self.area.evaluate("area => area.scrollIntoView({block: 'center'})")

    def reads(self, text):
        self.show()
        expect(self.readout).to_have_text(text, use_inner_text=True)

    @property
    def document(self):
        return self.area.element_handle().owner_frame()

    def press(self, button):
        self.show()
        self.area.get_by_role("button", name=button, exact=True).first.click()

    def drag(self, *places):
        """Press, move and let go. Each place is (across, down), from 0 to 1 over the picture."""
        self.show()
        self.area.get_by_role("img").first.hover()  # Waits for the page to stand still.
        box = self.area.get_by_role("img").first.bounding_box()
        points = [(box["x"] + a * box["width"], box["y"] + d * box["height"]) for a, d in places]
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point, steps=6)
        self.page.mouse.up()


def open_in_jupyterlab(browser, lab, folder):
    write_notebook(folder / NOTEBOOK, [SETUP, *FIGURES.values()])
    page = lab.open(browser, NOTEBOOK)
    # As in a busy browser, every widget misses the two seconds that anywidget gives it to load.
    page.evaluate("{const wait = AbortSignal.timeout; AbortSignal.timeout = () => wait(0); null}")
    driver.run_all(page)
    expect(driver.live_figures(page)).to_have_count(len(FIGURES))
    return page


def at_its_start(page, name):
    figure = Figure(page, name)
    view = figure.area.locator(".l3-view")
    serial = view.get_attribute("data-serial")
    figure.press("Reset")
    expect(view).not_to_have_attribute("data-serial", serial)
    return figure


def assert_everything_works(page, within=None):
    patch, stepper, orbit, time = (
        Figure(page, name, within) for name in ("slider", "stepper", "drag", "play")
    )
    for each in patch, stepper, orbit, time:
        each.press("Reset")
    patch.reads("level: 90")
    patch.sliders.press("ArrowRight")
    patch.reads("level: 100")
    stepper.reads("result: 3 Finished. It returned 3.")
    stepper.press("−1")
    stepper.reads("result: 3")
    orbit.reads("yaw: 120 pitch: 0")
    orbit.drag((0.25, 0.5), (0.75, 0.25))
    orbit.reads("yaw: -120 pitch: 30")
    time.press("Play")
    time.reads("t: 5 long: 3")
    time.press("−1")
    time.reads("t: 4 long: 3")
