"""Tries lib3d with Windows' own Python, under Wine: its commands, and then its tests.

Usage: check_windows.py [FOLDER [PYTEST'S ARGUMENTS...]]

Given a FOLDER, it keeps its Windows there for the next time. Given arguments, it runs only pytest.
It needs uv, micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from io import BufferedReader
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = "3.13"
LINKER = "x86_64-w64-mingw32-ld"
PROGRAMS = "wine", "wineserver", LINKER, "micromamba", "uv"
# The OpenBLAS in 2.5 crashes on a recent AMD processor if OPENBLAS_CORETYPE is set to Haswell.
NUMPY = "numpy<2.5"
USER = "Zoë Ł"  # With a space, a letter of the code page, and one from outside it.
# With CI set, a test that lacks OpenGL would fail.
NOT_PASSED_ON = re.compile("CI|PYTHON.*|TMPDIR|VIRTUAL_ENV")
# Wine 8 lacks these two, which Python can do without.
SITECUSTOMIZE = "import sys, _winapi\nsys.modules['_wmi'] = None\ndel _winapi.CopyFile2\n"
# It lacks this too, by which wheels that are written in Rust get random numbers.
EXPORTS = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"


class Windows:
    """A Windows in the folder `home`, with a checkout in its user's folder."""

    def __init__(self, home: Path) -> None:
        self.home, self.drive = home, home / "drive_c"
        self.checkout = self.drive / "users" / USER / "lib3d"
        self.environment = self.checkout / ".venv"
        self.python = self.drive / "python"
        folders = self.environment / "Scripts", self.python, self.python / "Library/bin"
        self.variables = {k: v for k, v in os.environ.items() if not NOT_PASSED_ON.fullmatch(k)}
        self.variables |= {
            "LC_ALL": "C.UTF-8",
            "USER": USER,
            "WINEPREFIX": str(home),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
            "WINEPATH": ";".join(map(self.name_of, folders)),
        }

    def name_of(self, path: Path) -> str:
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)

    def run(self, *command: str | Path) -> None:
        """Python cannot start on Wine's idea of a Linux file or terminal, so it gets pipes."""
        # Started apart, since it lists its open handles when it is ended.
        subprocess.run(["wineserver"], env=self.variables, stderr=subprocess.DEVNULL)
        with subprocess.Popen(
            ["wine", *command],
            cwd=self.checkout,
            env=self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            (relaying := threading.Thread(target=relay, args=[process.stdout])).start()
            try:
                process.wait()
            finally:  # End whatever is left in this Windows, which would hold the pipe open.
                for option in "--kill", "--wait":
                    subprocess.run(["wineserver", option], env=self.variables)
                relaying.join()
        if process.returncode:
            sys.exit(f"Under Wine, this failed: {command}")

    def copy_checkout(self) -> None:
        for folder in "lib3d", "notebooks", "tests", "tools":
            shutil.rmtree(self.checkout / folder, ignore_errors=True)
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in os.fsdecode(subprocess.check_output(listing, cwd=ROOT)).split("\0"):
            if (ROOT / name).is_file():
                (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(ROOT / name, self.checkout / name)

    def install(self) -> None:
        """What `uv sync --group dev` would leave there."""
        python, packages = self.python, self.environment / "Lib/site-packages"
        create = ["micromamba", "create", "-qy", "-p", python, "--platform=win-64"]
        subprocess.run([*create, "-c", "conda-forge", f"python={PYTHON}"], check=True)
        (python / "Lib/sitecustomize.py").write_text(SITECUSTOMIZE, "utf-8")
        (python / "exports.def").write_text(EXPORTS, "utf-8")
        link = [LINKER, "--shared", "--entry=0", "-o", "bcryptprimitives.dll"]
        subprocess.run([*link, "exports.def"], cwd=python, check=True)
        self.run("winecfg", "-v", "win10")
        self.run(python / "python.exe", "-m", "venv", "--without-pip", ".venv")
        export = ["uv", "export", "-q", "--frozen", "--no-hashes"]
        export += ["--group=dev", "--no-emit-project"]
        install = ["uv", "pip", "install", "-q", "--no-compile", "--target", packages, "-r", "-"]
        install += ["--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON}"]
        wanted = subprocess.check_output(export, cwd=ROOT) + b"hatchling\neditables\n"
        (overrides := self.home / "overrides.txt").write_text(NUMPY, "utf-8")
        install += ["--overrides", overrides]
        subprocess.run(install, input=wanted, check=True)
        for data in "etc", "share":
            shutil.copytree(packages / data, self.environment / data)
        self.run("python", "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "-e.")


def relay(pipe: BufferedReader) -> None:
    while chunk := pipe.read1():
        sys.stdout.buffer.write(chunk)
        sys.stdout.flush()


def check(home: Path, arguments: list[str]) -> None:
    windows = Windows(home)
    windows.copy_checkout()
    if not (windows.environment / "Scripts/lib3d.exe").exists():
        windows.install()
    if not arguments:
        windows.run("python", "tools/try_commands.py")
    windows.run("python", "-m", "pytest", "-q", "--hypothesis-profile=ci", *arguments)


if __name__ == "__main__":
    if missing := [it for it in PROGRAMS if not shutil.which(it)]:
        sys.exit(f"{missing[0]} is not installed.\n\n{__doc__}")
    if {"-h", "--help"} & {*sys.argv[1:2]}:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        check(Path([*sys.argv[1:], scratch][0]).resolve(), sys.argv[2:])
