"""Work that the tests do both here and in the browser's Python, which has no pytest."""

import linecache
import pickle
import warnings

from lib3d import load_model
from lib3d.compiling import compiled
from lib3d.files.images import read_image
from lib3d.teaching.together import compiled_together


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def replay(calls):
    """Each kernel's result, and its arguments as it left them."""
    calls = map(pickle.loads, calls)
    return [(outcome(compiled(kernel), *arguments), arguments) for kernel, arguments in calls]


def defined(source):
    """The function `f` of some source, as a notebook's cell would define it."""
    name, scope = f"<cell {hash(source)}>", {"__name__": "cell"}
    source = f"import math\nimport numpy as np\n{source}"
    linecache.cache[name] = len(source), None, (source + "\n").splitlines(True), name
    exec(compile(source, name, "exec"), scope)
    return scope["f"]


def run_programs(programs):
    """What each (source, arguments) gives when a reader compiles it."""
    return [outcome(compiled_together(defined(source)), *given) for source, given in programs]


def read_images(files):
    return [[outcome(lambda: read_image(it, opaque=o)) for o in (False, True)] for it in files]  # noqa: B023


def read_models(models):
    meshes = []
    for name, content in models.items():
        with open(name, "wb") as file:
            file.write(content)
        with warnings.catch_warnings(action="error"):
            mesh = outcome(load_model, name)
        meshes.append(mesh if isinstance(mesh, str) else (mesh.vertices[mesh.faces], mesh.colors))
    return meshes
