"""Pythons in a headless browser, which have no disk and no network."""

import contextlib
import io
import json
import tarfile
import zipfile
from base64 import b64encode
from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Event
from typing import Any

from playwright.sync_api import Browser, Error, Page, sync_playwright

from lib3d.export.browser import launch_browser
from lib3d.export.editions import Edition
from lib3d.export.lite.packages import FRONT_END_ONLY, own_files
from lib3d.export.notebooks import LessonError

HERE = Path(__file__).parent
POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob: data:"
PAGE = f"""<meta http-equiv="Content-Security-Policy" content="{POLICY}"><input type=file multiple>
<script>{(HERE / "sandbox.js").read_text("utf-8")}</script>"""
NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
RUNTIME = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"
SECONDS_TO_START = 300


class Crashed(Exception):
    """A Python died, and has been thrown away."""


class TooSlow(Crashed):
    """A Python was ended at its time limit."""


def pack(folder: Path, runtime: Mapping[str, Path], course: Mapping[str, bytes]) -> list[Path]:
    """Write all that a sandbox holds into `folder`. `course` is the teacher's modules and data."""
    with tarfile.open(runtime["pyodide"]) as archive:
        for name in *RUNTIME, "pyodide-lock.json":
            member = archive.extractfile(f"package/{name}")
            (folder / name).write_bytes(member.read() if member else b"")
    files = own_files(Edition.STUDENT)
    files |= {f"lib3d_marking/{it.name}": it.read_bytes() for it in HERE.glob("inside/*.py")}
    # Python keeps no bytecode for what it imports from a zip.
    zips = [
        folder / "python_stdlib.zip",
        *(it for name, it in runtime.items() if name not in FRONT_END_ONLY),
    ]
    for wheel in zips:
        with zipfile.ZipFile(wheel) as source:
            names = (it for it in source.namelist() if "/tests/" not in it and it[-1] != "/")
            files |= {name: source.read(name) for name in names if not name.endswith(".pyi")}
    with zipfile.ZipFile(folder / "packages.zip", "w") as target:
        target.mkdir("course")
        for name, content in files.items():
            target.writestr(f"packages/{name}", content)
        for name, content in course.items():
            target.writestr(f"course/{name}", content)
    return list(folder.iterdir())


class Sandbox:
    """The Pythons called "judge" and "student". Each starts when it is first asked something."""

    def __init__(
        self, browser: Browser, files: list[Path], tasks: dict[str, Any], stop: Event
    ) -> None:
        self.browser, self.files, self.stop = browser, files, stop
        self.set_up = json.dumps(["set_up", {"tasks": tasks}])
        self.page: Page | None = None
        self.running: set[str] = set()
        self.handed_in: dict[str, Any] = {}

    def ask(self, who: str, job: str, arguments: dict[str, Any], seconds: int, **how: Any) -> str:
        """The JSON that a job gives. Its Python is ended if that takes more than `seconds`.

        `how` may name a snapshot to `start_from`, of which "clean" is always there, and one to
        `save_as`. A job that `is_undone` leaves no trace. `stop_after` some seconds interrupts it.
        """
        if self.stop.is_set():
            raise LessonError("the marking was stopped")
        page = self._start(who)
        try:
            answer = page.evaluate(
                "ask", [who, {"request": json.dumps([job, arguments]), **how}, seconds]
            )
        except Error:
            answer = {"fault": "it crashed the browser's page"}
            self.page, self.running = None, set()
            with contextlib.suppress(Error):
                page.context.close()
        if "reply" in answer:
            return str(answer["reply"])
        self.running.discard(who)
        raise TooSlow if "is_late" in answer else Crashed(answer["fault"].strip().split("\n")[-1])

    def admit(self, files: Mapping[str, bytes], withheld: list[str]) -> None:
        """Take the next student's files. The course's that are `withheld` will not be there."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, file in files.items():
                archive.writestr(name, file)
        self.handed_in = {"files": b64encode(content.getvalue()).decode(), "withheld": withheld}
        self.forget_the_student()

    def forget_the_student(self) -> None:
        """Have the next job done by a new Python, which nothing of the last one's can reach."""
        self.running.discard("student")

    def _start(self, who: str) -> Page:
        try:
            if not self.page:
                self.page = self.browser.new_page(offline=True, service_workers="block")
                self.page.set_content(PAGE)
                self.page.set_input_files("input", self.files)
            # The judge comes first, since the others start from its files.
            for name in sorted({"judge", who} - self.running):
                answer = self.page.evaluate("start", [name, self.set_up, SECONDS_TO_START])
                if "reply" not in answer:
                    raise LessonError(f"Python would not start in the browser: {answer}")
                if fault := json.loads(answer["reply"]):
                    raise LessonError(fault)
                self.running.add(name)
                if name == "student":
                    self.ask(name, "hand_in", self.handed_in, SECONDS_TO_START)
        except Error as error:
            raise LessonError(f"the browser stopped: {error.message.splitlines()[0]}") from None
        return self.page


@contextlib.contextmanager
def open_sandbox(files: list[Path], tasks: dict[str, Any], stop: Event) -> Iterator[Sandbox]:
    """A browser of its own, for the thread that calls this. Another can set `stop`."""
    with sync_playwright() as playwright:
        try:
            browser = launch_browser(playwright, args=NO_NETWORK, chromium_sandbox=True)
        except LessonError:  # The system's own sandbox is a second wall, which root cannot have.
            browser = launch_browser(playwright, args=NO_NETWORK)
        yield Sandbox(browser, files, tasks, stop)
