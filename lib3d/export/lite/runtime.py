"""Python for a browser and its packages: pinned, fetched once, and kept in the user's cache."""

import hashlib
import os
import re
import shutil
import ssl
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import PIPE, STDOUT

import certifi
import platformdirs

from lib3d.export.files import make_folder, write_whole
from lib3d.export.notebooks import LessonError

PYTHON, PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"
NPM = {
    "pyodide@314.0.8": "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "earcut@3.2.5": "7db8c4bd1e0995eb75db29149016046f907f2882d374a6eedeaf26896ffad262",
}
_PINS = Path(__file__).with_name("wheels.txt").read_text("utf-8")
WHEELS = dict(re.findall(r"(\S+) --hash=sha256:(\w+)", _PINS))
CACHE_VARIABLE = "LIB3D_RUNTIME_DIR"


def cache_folder() -> Path:
    """Where the files are kept."""
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("lib3d") / "runtime")


def fetch(progress: Callable[[str], None] = lambda line: None) -> dict[str, Path]:
    """The file of each package, by its name. Any that is missing or damaged is fetched."""
    folder, pins = cache_folder(), {**NPM, **WHEELS}
    files = {wanted: _found(wanted, pins[wanted], folder) for wanted in pins}
    for group, download in (NPM, _by_npm), (WHEELS, _by_pip):
        missing = [wanted for wanted in group if not files[wanted]]
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for name in download(missing, Path(scratch)) if missing else ():
                    progress(f"fetching {name}")
            except OSError as error:
                raise LessonError(
                    "a live site needs Python for the browser: 16 MB, fetched once with npm's and "
                    f"pip's settings. That failed ({error}). Connect to a network, or copy "
                    f"{folder} from a computer that has made a site"
                ) from None
            for wanted in missing:
                if not (file := _found(wanted, pins[wanted], Path(scratch))):
                    raise LessonError(f"what arrived for {wanted} has the wrong checksum")
                make_folder(folder)
                write_whole(folder / file.name, file.read_bytes())
                files[wanted] = folder / file.name
    return {name_of(wanted): file for wanted, file in files.items() if file}


def name_of(wanted: str) -> str:
    """A package's name, without its version."""
    return re.split("[@=]", wanted)[0]


def _found(wanted: str, checksum: str, folder: Path) -> Path | None:
    files = folder.glob(f"{name_of(wanted).replace('-', '_')}-*")
    return next((f for f in files if hashlib.sha256(f.read_bytes()).hexdigest() == checksum), None)


def _by_pip(missing: list[str], folder: Path) -> Iterator[str]:
    target = [f"--platform={PLATFORM}", f"--python-version={PYTHON}", "--only-binary=:all:"]
    command = [sys.executable, "-Xutf8", "-um", "pip", "download", "--no-deps", "--retries=1"]
    lines = _run([*command, *target, *missing], folder)
    return (line.split()[1] for line in lines if line.startswith("Collecting "))


def _by_npm(missing: list[str], folder: Path) -> Iterator[str]:
    registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
    for wanted in missing:
        yield wanted
        file = f"{wanted.replace('@', '-')}.tgz"
        if npm := shutil.which("npm"):
            list(_run([npm, "pack", "--fetch-retries=0", "--ignore-scripts", wanted], folder))
        else:  # Few teachers have npm, and a registry's addresses are plain.
            address = f"{registry}/{name_of(wanted)}/-/{file}"
            trust = ssl.create_default_context()
            trust.load_verify_locations(certifi.where())  # python.org's build for a Mac has none.
            with urllib.request.urlopen(address, timeout=60, context=trust) as answer:
                (folder / file).write_bytes(answer.read())


def _run(command: list[str], folder: Path) -> Iterator[str]:
    errors = []
    with subprocess.Popen(
        command, cwd=folder, stdout=PIPE, stderr=STDOUT, encoding="utf-8", errors="replace"
    ) as run:
        for line in run.stdout or ():
            errors += [line.strip()[:200]] * ("error" in line.lower())
            yield line
    if run.returncode:
        raise OSError(errors[0] if errors else "with no reason given")
