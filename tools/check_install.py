"""Installs lib3d in a new environment, and tries its commands away from the checkout.

Usage: check_install.py WAY...
  wheel    a wheel built now, with the newest packages and no extras
  git      the same, from this repository's last commit
  lowest   the wheel and its extras, with the oldest packages that it allows
  conda    environment.yml, built by micromamba; this also runs the engine's tests
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from check_wheels import PYTHONS

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
PATIENCE = 180  # seconds
TESTED = ["compiling", "geometry", "raster", "visibility", "effects", "files", "teaching"]
TESTED += ["test_bad_input.py", "test_odd_input.py"]
# OpenGL's library may have no build for so new a Python, and a browser brings a Python of its own.
LEFT_OUT = ["opengl", "jupyterlab", "pyodide", "translator", "both_ways"]
LEFT_OUT += ["animation"]  # It needs the video extra.
TEST_TOOLS = ["hypothesis", "pytest", "pytest-xdist", "trimesh"]


def install(home: Path, way: str) -> Path:
    """The lib3d command of a new environment in `home`."""
    environment = home / "env"
    if way == "conda":
        create = ["micromamba", "create", "-qy", "-p", environment, "-f", "environment.yml"]
        # Left to itself, the solver prefers an older Python.
        newest = next(it for it in reversed(PYTHONS) if resolves([*create, f"python={it}"]))
        subprocess.run([*create, f"python={newest}"], cwd=ROOT, check=True)
    else:
        subprocess.run(["uv", "venv", "--quiet", "-p", sys.executable, environment], check=True)
        command = ["uv", "pip", "install", "-q", "-p", environment, *packages(home, way)]
        subprocess.run(command, cwd=home, check=True)
    return environment / ("Scripts" if os.name == "nt" else "bin") / "lib3d"


def resolves(command: list[object]) -> bool:
    trial = subprocess.run([*map(str, command), "--dry-run"], cwd=ROOT, capture_output=True)
    return trial.returncode == 0


def packages(home: Path, way: str) -> list[str]:
    if way == "git":
        return [f"lib3d @ git+{ROOT.as_uri()}"]
    # With neither --wheel nor --sdist, the wheel is built from the sdist, which tries both.
    subprocess.run(["uv", "build", "--quiet", ROOT, "-o", home / "dist"], check=True)
    wheel = str(next((home / "dist").glob("*.whl")))
    if way == "lowest":  # Only what is named here counts as direct.
        return [wheel, "--resolution=lowest-direct", "--all-extras", f"-r{ROOT / 'pyproject.toml'}"]
    return [wheel]


def try_pdf(command: Path, home: Path, variables: dict[str, str], has_extra: bool) -> None:
    export = [command, "export", "0", "--to", "pdf"]
    done = subprocess.run(export, cwd=home, env=variables, capture_output=True, text=True)
    if has_extra:
        assert done.returncode == 0 and list(home.glob("lessons/00_*.pdf")), done.stderr
    else:
        assert done.returncode == 1 and "pip install playwright pypdf" in done.stderr, done.stderr


def try_tests(command: Path, variables: dict[str, str]) -> None:
    python = command.with_name("python")
    subprocess.run([python, "-m", "pip", "install", "-q", *TEST_TOOLS], check=True)
    tests = [python, "-m", "pytest", "-q", *(f"tests/{name}" for name in TESTED)]
    tests += [f"--ignore-glob=*{name}*" for name in LEFT_OUT]
    subprocess.run(tests, cwd=ROOT, env=variables, check=True)


def try_export(command: Path, home: Path, variables: dict[str, str]) -> None:
    subprocess.run([command, "export", "3"], cwd=home, env=variables, check=True)
    (page,) = (home / "lessons").glob("03_*.html")
    assert 'type="range"' in page.read_text("utf-8"), "the page has no sliders"


def try_lab(command: Path, home: Path, variables: dict[str, str]) -> None:
    token = secrets.token_hex(16)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    with (home / "log").open("wb") as log:
        server = subprocess.Popen(
            [command, "lab", "mine", *options],
            cwd=home,
            env=variables | {"JUPYTER_TOKEN": token},
            stderr=log,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while not (found := [f for f in home.glob("jupyter/jpserver-*.json") if f.stat().st_size]):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(
                    f"JupyterLab did not start:\n{(home / 'log').read_text('utf-8', 'replace')}"
                )
            time.sleep(0.2)
        url = json.loads(found[0].read_bytes())["url"]
        with urllib.request.urlopen(f"{url}?token={token}", timeout=PATIENCE) as front:
            assert f"/lab/tree/{NOTEBOOKS[0]}" in front.url, front.url
        with urllib.request.urlopen(f"{url}api/contents?token={token}", timeout=PATIENCE) as files:
            served = sorted(file["name"] for file in json.load(files)["content"])
        assert served == NOTEBOOKS, served
    finally:
        server.terminate()
        server.wait()


def check(way: str, home: Path) -> None:
    variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    variables |= {f"JUPYTER_{k}_DIR": str(home / "jupyter") for k in ("CONFIG", "RUNTIME", "DATA")}
    lib3d = install(home, way)
    try_lab(lib3d, home, variables)
    try_export(lib3d, home, variables)
    try_pdf(lib3d, home, variables, has_extra=way in ("lowest", "conda"))
    if way == "conda":
        try_tests(lib3d, variables)
    version = subprocess.check_output([lib3d.with_name("python"), "-V"], text=True).strip()
    print(f"{way}: lib3d lab and lib3d export work outside the checkout, on {version}")


if __name__ == "__main__":
    if not sys.argv[1:] or {*sys.argv[1:]} - {"wheel", "git", "lowest", "conda"}:
        sys.exit(__doc__)
    for way in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            check(way, Path(scratch))
