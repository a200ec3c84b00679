"""The compile cache may cost time, but never a picture."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lib3d

pytestmark = pytest.mark.xdist_group("compile_cache")

# Prints a span, and whether the machine code for it came from the disk.
ONE_SPAN = """
from lib3d.compiling import compiled
from lib3d.raster import triangles
{}
span = triangles.triangle_spans([(0, 0), (4, 0), (0, 4)])[0]
print(span, "loaded" if compiled(triangles.scan_triangle).stats.cache_hits else "compiled")
"""
# Root writes everywhere, unless it gives that up.
BOUND_BY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] * (
    os.name == "posix" and not os.getuid()
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it sets Linux's limits and folders")


@pytest.fixture
def home(tmp_path):
    """A folder with a copy of the package, which is also the home of whoever runs it."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(lib3d.__file__).parent, tmp_path / "lib3d", ignore=ignored)
    yield tmp_path
    allow(tmp_path, 0o755)


def allow(folder, mode):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(mode)


def start(home, first="", script=ONE_SPAN, **variables):
    settings = {"PYTHONPATH": home, "NUMBA_CACHE_DIR": home / "cache", "HOME": home}
    settings |= {"XDG_CACHE_HOME": home / "own"} | variables
    command = [*BOUND_BY_PERMISSIONS, sys.executable, "-BP", "-c", script.format(first)]
    variables = os.environ | {name: str(value) for name, value in settings.items()}
    return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, encoding="utf-8")


def answer(process):
    return process.communicate()[0].strip()


def span(home, first="", **variables):
    return answer(start(home, first, **variables))


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_two_processes_compile_at_once_and_a_third_reuses_it_despite_other_edits(home):
    racers = [start(home), start(home)]
    assert [answer(racer)[:9] for racer in racers] == ["[0, 0, 3]"] * 2
    edit(home / "lib3d/course/fast_arithmetic.py", ">> 16", ">> 15")
    edit(home / "lib3d/raster/bitmask.py", "0xFF", "0x7F")
    edit(home / "lib3d/raster/triangles.py", "@kernel", "# A remark.\n@kernel")
    assert span(home) == "[0, 0, 3] loaded"
    assert span(home, NUMBA_BOUNDSCHECK="0") == "[0, 0, 3] compiled"


@pytest.mark.parametrize(
    ("use", "helper"),
    [
        ("nudge()", "from lib3d.compiling import kernel\n@kernel\ndef nudge(): return {}"),
        ("nudge", "nudge = {}"),
        ("helper.nudge[0]", "import numpy\nnudge = numpy.array([{}])"),
    ],
    ids=["kernel", "constant", "array in a module"],
)
def test_an_edit_in_another_file_reaches_the_machine_code(home, use, helper):
    triangles = home / "lib3d/raster/triangles.py"
    edit(triangles, "edge - 0.5", f"edge - {use}")
    edit(
        triangles,
        "import numpy as np",
        "import numpy as np\nfrom . import helper\nfrom .helper import nudge",
    )
    for nudge, expected in (0.5, "[0, 0, 3] compiled"), (0.25, "[0, 0, 4] compiled"):
        triangles.with_name("helper.py").write_text(helper.format(nudge))
        assert span(home) == expected


def test_an_edit_after_the_import_is_not_taken_for_the_code_in_memory(home):
    meanwhile = """
import pathlib
file = pathlib.Path(triangles.__file__)
file.write_text(file.read_text("utf-8").replace("edge - 0.5", "edge - 0.25"), "utf-8")"""
    assert span(home, meanwhile) == "[0, 0, 3] compiled"
    assert span(home) == "[0, 0, 4] compiled"


def test_a_helper_that_is_patched_after_it_was_compiled_is_not_kept(home):
    # As %autoreload does it. The painter has already compiled the old helper.
    patched = """
import lib3d.geometry.shapes
lib3d.render(lib3d.geometry.shapes.box(), method="painter")
code = triangles.first_pixel.__code__
constants = tuple(0.25 if it == 0.5 else it for it in code.co_consts)
triangles.first_pixel.__code__ = code.replace(co_consts=constants)"""
    assert span(home, patched).endswith("compiled")
    edit(home / "lib3d/raster/triangles.py", "edge - 0.5", "edge - 0.25")
    assert span(home) == "[0, 0, 4] compiled"


def test_a_damaged_file_is_compiled_again_and_mended(home):
    span(home)
    (file,) = (home / "cache/lib3d").iterdir()
    whole = file.read_bytes()
    for damaged in b"", whole[:999], whole[:2000] + bytes(64) + whole[2064:-1] + b"?":
        file.write_bytes(damaged)
        assert span(home) == "[0, 0, 3] compiled"
    assert span(home) == "[0, 0, 3] loaded"


@on_linux
def test_a_full_disk_leaves_no_part_of_a_file(home):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert span(home, full) == "[0, 0, 3] compiled"
    assert list((home / "cache/lib3d").iterdir()) == []


@on_linux
def test_with_nowhere_to_write_it_draws_and_only_warm_complains(home, capfd):
    allow(home, 0o555)
    assert span(home) == span(home, NUMBA_CACHE_DIR="") == "[0, 0, 3] compiled"
    warm = """
from lib3d.cli import app
from lib3d.course.warming.workout import JOBS
JOBS["hidden surfaces"] = JOBS["water and tunnels"]  # A quicker one.
app(["warm"])"""
    assert start(home, script=warm).wait() == 1
    assert "could not be kept: [Errno 13] Permission denied" in capfd.readouterr().err


@on_linux
def test_an_administrators_folder_is_read_and_what_it_lacks_is_kept_at_home(home):
    span(home)
    allow(home / "cache", 0o555)
    assert span(home) == "[0, 0, 3] loaded" and not (home / "own").exists()
    edit(home / "lib3d/raster/triangles.py", "edge - 0.5", "edge - 0.25")
    assert [span(home), span(home)] == ["[0, 0, 4] compiled", "[0, 0, 4] loaded"]
    assert len(list((home / "own/lib3d").iterdir())) == 1


@pytest.mark.course
def test_warm_compiles_every_loop_that_the_package_asks_for(home):
    assert "cache" in answer(start(home, script="from lib3d.cli import app; app(['warm'])"))
    kept = {file.name.partition("-")[0] for file in (home / "cache/lib3d").iterdir()}
    sources = "".join(path.read_text("utf-8") for path in (home / "lib3d").rglob("*.py"))
    asked = set(re.findall(r"compiled\((\w+)\)\(", sources))
    assert len(asked) > 30 and asked <= kept
