"""Imports run one way, and the engine stands without Jupyter."""

import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import lib3d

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
