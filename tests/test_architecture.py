"""Imports run one way, and the engine stands without Jupyter."""

import ast
import graphlib
import importlib.util
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import lib3d
from lib3d import valid
from lib3d.geometry.screen import projected
from lib3d.geometry.shapes import box

PACKAGE = Path(lib3d.__file__).parent

# A part may import itself and the layers above it here. "" is the front door.
LAYERS = [
    {"color", "compiling", "palette", "valid"},
    {"geometry"},
    {"raster"},
    {"visibility"},
    {"pipeline", "effects", "files"},
    {""},
    {"teaching"},
    {"course", "export"},
    {"classroom"},
    {"cli", "__main__"},
]
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer}
# A Mesh shows itself as a picture.
LATE_IMPORT = ("lib3d.geometry.mesh", "lib3d.pipeline.portrait")
NOT_FOR_THE_ENGINE = {
    *("IPython", "ipykernel", "ipywidgets", "anywidget", "traitlets", "jupyterlab"),
    *("jupyter_client", "jupyter_core", "nbformat", "nbclient", "nbconvert", "matplotlib"),
}


def all_imports():
    """Each (module, dotted name that it imports), inside functions too."""
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                written = "." * node.level + (node.module or "")
                source = importlib.util.resolve_name(written, module.rpartition(".")[0])
                yield from ((module, f"{source}.{alias.name}") for alias in node.names)


def part_of(name):
    part = [*name.split("."), ""][1]
    return "" if part in ("__init__", *lib3d.__all__) else part


def may_import(part, other):
    if LEVEL[part] == LEVEL[other]:
        return part == other or LEVEL[part] < LEVEL["teaching"]
    return LEVEL[other] < LEVEL[part]


IMPORTS = list(all_imports())


def test_every_part_has_a_layer():
    assert {part_of(module) for module, _ in IMPORTS} - set(LEVEL) == set()


def test_imports_run_one_way():
    backwards = [
        (module, name)
        for module, name in IMPORTS
        if name.split(".")[0] == "lib3d" and not may_import(part_of(module), part_of(name))
    ]
    assert backwards == [LATE_IMPORT]


def module_of(name):
    """The module that a dotted name is, or else the one that it comes from."""
    path = PACKAGE.parent.joinpath(*name.split("."))
    if path.is_dir():
        return f"{name}.__init__"
    # Listed, since a disk that ignores case would take the class Mesh for mesh.py.
    is_file = path.parent.is_dir() and f"{path.name}.py" in os.listdir(path.parent)
    return name if is_file else module_of(name.rpartition(".")[0])


def own_imports():
    graph = defaultdict(set)
    for module, name in IMPORTS:
        if name.split(".")[0] == "lib3d" and (module, name) != LATE_IMPORT:
            graph[module].add(module_of(name))
    return graph


def test_no_modules_import_each_other():
    graph = own_imports()
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 200  # A cycle raises.


def test_no_part_of_a_lesson_imports_another_lessons_module():
    sources = PACKAGE.glob("course/*.py")
    lessons = {f"lib3d.course.{it.stem}" for it in sources if b"\nLESSON = " in it.read_bytes()}
    importers = {module for module, imported in own_imports().items() if imported & lessons}
    assert len(lessons) > 20 and importers == {"lib3d.course.warming.workout"}


@pytest.mark.parametrize("method", ["zbuffer", "sbuffer", "painter", "reverse_painter"])
def test_render_checks_nothing_once_it_is_through_the_door(method):
    mesh, calls = box().textured([[(9, 9, 9)]]), []
    options = {"method": method, "light": (1, 1, -1), "samples": 4, "order": range(12)}
    lib3d.render(mesh, **options)
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame.f_code))
    try:
        assert lib3d.render(mesh, **options).stats.pixel_writes
    finally:
        sys.setprofile(None)
    door = calls.index(projected.__code__)
    is_check = [code.co_filename == valid.__file__ for code in calls]
    assert any(is_check[:door]) and not any(is_check[door:])


def test_numba_is_imported_in_one_part():
    importers = {part_of(module) for module, name in IMPORTS if name.split(".")[0] == "numba"}
    assert importers == {"compiling"}


def test_the_engine_imports_no_jupyter_and_no_matplotlib():
    engine = [pair for pair in IMPORTS if LEVEL[part_of(pair[0])] < LEVEL["teaching"]]
    assert [pair for pair in engine if pair[1].split(".")[0] in NOT_FOR_THE_ENGINE] == []


def test_importing_lib3d_loads_no_jupyter_and_no_matplotlib():
    command = [sys.executable, "-c", "import sys, lib3d; print(*sys.modules)"]
    loaded = set(subprocess.check_output(command, cwd=PACKAGE.parent, text=True).split())
    assert "lib3d.pipeline" in loaded
    assert loaded & NOT_FOR_THE_ENGINE == set()
