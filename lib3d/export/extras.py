"""The parts of lib3d that few people need, and so are installed only on request."""

from importlib.util import find_spec

from lib3d.export.notebooks import LessonError

# For each extra, its modules and what to ask pip for.
MODULES = {
    "pdf": {"playwright": "playwright", "pypdf": "pypdf"},
    "mark": {"playwright": "playwright", "pip": "pip"},
    "lite": {
        "jupyterlite_core": "jupyterlite-core==0.8.8",
        "jupyterlite_pyodide_kernel": "jupyterlite-pyodide-kernel==0.8.8",
        "pip": "pip",
    },
}


class MissingExtra(LessonError):
    """An extra is needed, and is not installed."""


def require(extra: str, purpose: str) -> None:
    """Stop, with the command that installs `extra`, unless it is there."""
    if missing := [wanted for module, wanted in MODULES[extra].items() if not find_spec(module)]:
        command = f"pip install {' '.join(missing)}"
        raise MissingExtra(f"{purpose} needs lib3d's {extra} extra. Install it with: {command}")
