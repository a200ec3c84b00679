"""How quickly the lessons answer in real JupyterLab. Run it on a quiet machine.

Usage: controls.py [LESSON ...], where a lesson is a number such as 01. The default is all.

A control is timed from a key press to the painted picture; sliders also jump to both ends.
The last slider of an animation is also timed while it plays.
The peer is a stock slider that shows only its number, in a cell added to the same lesson.
The first picture is timed from Run All in a fresh kernel, with an empty and a warm compile cache.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

import nbformat
import psutil
from playwright.sync_api import Browser, Locator, Page, sync_playwright

from lib3d.export.browser import launch_browser

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

import jupyterlab_driver as driver  # noqa: E402

ROUNDS = 2
KEY_PATIENCE, PLAY_TIME = 5000, 10_000  # milliseconds
CONTROLS = "div:has(> .widget-label):not(.l3-picture)"
PLAYERS = ".l3-player"
# The class, the tooltip and data-figure are how the stopwatches find a figure.
PEER = """
import ipywidgets

stock = ipywidgets.IntSlider(5, 0, 10)
reset_stock = ipywidgets.Button(description="Reset", tooltip="Put every control back")
shown = ipywidgets.HTML().add_class("l3-picture")
ipywidgets.dlink((stock, "value"), (shown, "value"), "<p data-figure>{}</p>".format)
ipywidgets.HBox([stock, reset_stock, shown]).add_class("l3-controls")
"""


@dataclass
class Result:
    """What one lesson measured. A time of None is a key press that brought no picture."""

    cold: float  # seconds to the first picture
    warm: float
    megabytes: float = 0
    keys: list[tuple[str, list[float | None]]] = field(default_factory=list)
    peer: list[float | None] = field(default_factory=list)
    plays: list[tuple[str, list[float]]] = field(default_factory=list)
    keys_in_play: list[tuple[float | None, int]] = field(default_factory=list)


def key_presses(area: Locator, control: Locator) -> Iterator[tuple[Locator, str]]:
    """Keys that each change `control`, with the element to press them on."""
    slider, menu = control.get_by_role("slider").first, control.locator("select")
    toggle, text = control.get_by_role("checkbox"), control.get_by_role("textbox")
    if slider.count():
        # The handle's own aria values are rounded to one decimal, so the rail is asked instead.
        at_end = slider.evaluate("it => it.parentElement.style.transform.includes('(0%')")
        keys = ["End", "ArrowLeft", "Home", "ArrowRight"] * ROUNDS
        yield from ((slider, key) for key in keys[at_end:])
    elif menu.count():
        last = menu.locator("option").count() - 1
        for key in (["ArrowDown"] * last + ["ArrowUp"] * last) * ROUNDS:
            if menu.evaluate("menu => menu.selectedIndex") != (last if key == "ArrowDown" else 0):
                yield menu, key
    elif toggle.count():
        yield from [(toggle, "Space")] * 2 * ROUNDS
    elif text.count():
        # A list of clicks. The pointer writes one point in the right form, to type it again.
        area.locator("img[data-gesture*=click]").first.click()
        settle(area.page)
        points = text.input_value()
        for typed in [points.rpartition(";")[0], points] * ROUNDS:
            text.fill(typed)
            yield text, "Enter"
    else:  # Radio buttons, or a row of buttons.
        for option in control.locator("input, button").all() * ROUNDS:
            if not option.evaluate("it => it.checked || it.classList.contains('mod-active')"):
                yield option, "Space"


def time_keys(area: Locator, control: Locator) -> list[float | None]:
    times = []
    for element, key in key_presses(area, control):
        element.focus()
        area.evaluate("(area, patience) => stopwatch.watchKey(area, patience)", KEY_PATIENCE)
        area.page.keyboard.press(key)
        times.append(area.page.evaluate("stopwatch.result"))
        settle(area.page)
    return times


def time_play(area: Locator, player: Locator) -> list[float]:
    """The milliseconds between one picture and the next, from the start of the timeline."""
    player.get_by_role("slider").press("Home")
    settle(area.page)
    player.locator(".l3-play").click()
    times = area.evaluate("(area, time) => stopwatch.frameTimes(area, time)", PLAY_TIME)
    return [later - earlier for earlier, later in pairwise(times)]


def time_keys_in_play(area: Locator, player: Locator) -> list[tuple[float | None, int]]:
    """The milliseconds, and the pictures, that the figure's last slider takes to act in a play."""
    *others, name = json.loads(area.locator("[data-figure]").get_attribute("data-sliders"))
    slider, results = area.get_by_role("slider").last, []
    if not others or not slider.evaluate("it => !it.closest('.l3-player')"):
        return []
    for press, key in enumerate(["Home", "End"] * ROUNDS * 2):
        player.get_by_role("slider").press("Home")
        settle(area.page)
        player.locator(".l3-play").click()
        slider.focus()
        area.page.wait_for_timeout(500 + 37 * press)  # At a different moment of each request.
        area.evaluate("(area, given) => stopwatch.watchPlay(area, ...given)", [name, KEY_PATIENCE])
        area.page.keyboard.press(key)
        results.append(area.page.evaluate("stopwatch.result"))
    return results[1:]  # The slider may have begun at Home.


def settle(page: Page) -> None:
    page.wait_for_timeout(100)
    page.wait_for_function(driver.IDLE)


def reset(area: Locator) -> None:
    area.get_by_role("button", name="Reset").first.click()
    area.evaluate("area => area.scrollIntoView({block: 'center'})")
    settle(area.page)


def start(browser: Browser, lab: driver.Lab, notebook: str) -> tuple[Page, float]:
    """Run a lesson in a fresh kernel, and give the seconds to its first picture."""
    page = lab.open(browser, notebook)
    page.add_script_tag(path=HERE / "controls.js")
    driver.command(page, "notebook:clear-all-cell-outputs")
    page.wait_for_function("!document.querySelector('.jp-OutputArea img')")
    first = page.evaluate("patience => stopwatch.firstPicture(patience)", driver.PATIENCE)
    if first is None:
        raise RuntimeError(f"{notebook} showed no picture")
    page.evaluate("stopwatch.finished.then(() => null)")
    driver.wait_for_figures(page)
    return page, first / 1000


def measure(browser: Browser, notebook: Path) -> Result:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        lesson = nbformat.read(notebook, 4)
        lesson.cells.append(nbformat.v4.new_code_cell(PEER))
        nbformat.write(lesson, Path(folder) / notebook.name)
        with driver.serve(Path(folder), {"NUMBA_CACHE_DIR": cache}) as lab:
            page, cold = start(browser, lab, notebook.name)
            driver.close(page)
            page, warm = start(browser, lab, notebook.name)
            result = Result(cold, warm)
            *figures, peer = driver.live_figures(page).all()
            for number, area in enumerate(figures, 1):
                for control in area.locator(CONTROLS).all():
                    reset(area)
                    name = f"figure {number}: {label(control)}"
                    result.keys.append((name, time_keys(area, control)))
                for player in area.locator(PLAYERS).all():
                    reset(area)
                    name = f"figure {number}: {label(player)}"
                    result.plays.append((name, time_play(area, player)))
                    reset(area)
                    result.keys_in_play += time_keys_in_play(area, player)
                reset(area)
            for _ in range(ROUNDS):
                reset(peer)
                result.peer += time_keys(peer, peer.locator(CONTROLS))
            children = psutil.Process(lab.pid).children()
            (kernel,) = [child for child in children if "ipykernel_launcher" in child.cmdline()]
            result.megabytes = kernel.memory_info().rss / 1e6
            driver.close(page)
    return result


def label(control: Locator) -> str:
    # A toggle's own label is empty, and its text stands beside the box.
    texts = control.locator(".widget-label, .widget-label-basic").all_text_contents()
    return "".join(texts).strip(" \N{ZERO WIDTH SPACE}")


def summary(times: list[float | None]) -> str:
    seen = [time for time in times if time is not None]
    lost = f", NO PICTURE after {times.count(None)}" if None in times else ""
    spread = f"median {median(seen):4.0f} ms, worst {max(seen):4.0f} ms, " if seen else ""
    return f"{spread}{len(times)} presses{lost}"


def report(name: str, result: Result) -> None:
    print(f"{name}\n  first picture: {result.warm:.1f} s warm, {result.cold:.1f} s with no cache")
    print(f"  kernel memory: {result.megabytes:.0f} MB")
    for control, times in result.keys:
        print(f"  {control:<40} {summary(times)}")
    for control, gaps in result.plays:
        rate, longest = 1000 / mean(gaps) if gaps else 0, max(gaps, default=PLAY_TIME)
        print(f"  {control:<40} {rate:.1f} pictures a second, longest wait {longest:.0f} ms")
    if result.keys_in_play:
        times, counts = zip(*result.keys_in_play, strict=True)
        print(f"  {'during a play':<40} {summary(list(times))}, within {max(counts)} pictures")
    compare([result])


def compare(results: list[Result]) -> None:
    ours = [time for result in results for _, times in result.keys for time in times]
    theirs = [time for result in results for time in result.peer]
    ratio = median(filter(None, ours)) / median(filter(None, theirs))
    print(f"  {'a stock slider':<40} {summary(theirs)}")
    print(f"  {'all controls':<40} {summary(ours)}, {ratio:.2f}× the stock slider", flush=True)


def main(numbers: list[str]) -> None:
    lessons = {path.name[:2]: path for path in sorted((HERE.parent / "notebooks").glob("*.ipynb"))}
    if unknown := [number for number in numbers if number.zfill(2) not in lessons]:
        sys.exit(f"There is no lesson {unknown[0]}. Choose from {', '.join(lessons)}.")
    results = []
    with sync_playwright() as playwright:
        browser = launch_browser(playwright)
        for notebook in (lessons[number.zfill(2)] for number in numbers or lessons):
            results.append(measure(browser, notebook))
            report(notebook.stem, results[-1])
    print("overall")
    compare(results)


if __name__ == "__main__":
    main(sys.argv[1:])
