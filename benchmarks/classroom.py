"""Marking a class, and serving one from JupyterHub.

Usage: classroom.py mark [STUDENTS ...]   or   classroom.py hub [USERS]

A made-up student hands in lessons 00 to 06, with code that differs from everybody else's. Of the
answers, 70% are right, 15% wrong, 10% untouched, 4.5% a syntax error and 0.5% an endless loop.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from lib3d.export.browser import launch_browser

sys.path.insert(0, str(Path(__file__).parent.parent / "tools"))
sys.path.insert(0, str(Path(__file__).parent.parent / "tests/support"))

import class_kit
import hub_driver
import jupyterlab_driver as driver

KINDS = {
    lambda right, name: right: 70,
    lambda right, name: right.replace("return ", "return 1, "): 15,
    lambda right, name: None: 10,
    lambda right, name: right.replace(":", "", 1): 4.5,
    lambda right, name: f"def {name}(*given):\n    while True:\n        pass": 0.5,
}


def time_marking(folder: Path, students: int) -> None:
    blank, luck = class_kit.handed_out(folder / "blank", "--lessons", "0-6"), random.Random(1)
    for number in range(students):
        answers = {}
        for name, right in (it for it in class_kit.SOLUTIONS.items() if it[0] < "07"):
            (kind,) = luck.choices(list(KINDS), list(KINDS.values()))
            own = re.sub(r":\n", f":\n    student = {number}\n", right, count=1)
            answers |= {name: source} if (source := kind(own, name[3:])) else {}
        class_kit.answer(shutil.copytree(blank, folder / "in" / f"student {number}"), answers)
    start = time.perf_counter()
    subprocess.run(["lib3d", "mark", "in"], cwd=folder, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    right = sum(int(row["total"]) for row in class_kit.table(folder / "marks.csv").values())
    print(f"{students} students: {seconds:.0f} s, {seconds / students:.1f} s each; {right} right")


def time_hub(folder: Path, count: int) -> None:
    users = [f"user{number}" for number in range(count)]
    with sync_playwright() as playwright, hub_driver.serve(folder, users, "0-6") as hub:
        browser, start = launch_browser(playwright), time.perf_counter()
        pages = [hub.sign_in(browser, user, "01_perspective.ipynb") for user in users]
        for page in pages:
            hub_driver.wait_for_kernel(page)
        print(f"{count} users sign in and have a kernel: {time.perf_counter() - start:.0f} s")
        start = time.perf_counter()
        for page in pages:
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        for page in pages:
            driver.live_figures(page).first.wait_for()
            driver.wait_for_figures(page)
        print(f"all run lesson 01 at once: {time.perf_counter() - start:.0f} s")
        figures, rounds = [driver.live_figures(page).first for page in pages], []
        for _ in range(10):
            views = [figure.locator(".l3-view") for figure in figures]
            before, start = [it.get_attribute("data-sliders") for it in views], time.perf_counter()
            for figure in figures:
                driver.nudge(figure.get_by_role("slider").first)
            for view, old in zip(views, before, strict=True):
                while view.get_attribute("data-sliders") == old:
                    time.sleep(0.005)
            rounds.append(time.perf_counter() - start)
        print(f"all move a slider, until the last has a picture: {1000 * median(rounds):.0f} ms")
        everything = psutil.Process(hub.pid).children(recursive=True)
        for name, sign in ("server", "singleuser"), ("kernel", "ipykernel"):
            memory = [it.memory_full_info() for it in everything if sign in " ".join(it.cmdline())]
            own, whole = (median(getattr(it, kind) for it in memory) for kind in ("pss", "rss"))
            print(
                f"{len(memory)} {name}s: {own / 1e6:.0f} MB each (PSS), {whole / 1e6:.0f} resident"
            )


if __name__ == "__main__":
    job, *sizes = sys.argv[1:] or sys.exit(__doc__)
    measure, usual = {"mark": (time_marking, [30, 300]), "hub": (time_hub, [10])}[job]
    for size in map(int, sizes or usual):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), size)
