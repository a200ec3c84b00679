"""One source, run two ways."""

import json
import os
import subprocess
import sys
import zlib
from itertools import product
from pathlib import Path

import numpy as np
from engine_oracles import tangle

from lib3d import Lamp, compiling, render
from lib3d.geometry.screen import project_faces
from lib3d.raster.lighting import SHADINGS
from lib3d.raster.sampling import SAMPLINGS
from lib3d.raster.triangles import scan_triangle, triangle_spans
from lib3d.visibility import METHODS


def fingerprints():
    """What every method draws and counts, on scenes that need clipping."""
    prints = {}
    for method in METHODS:
        for seed in range(8):
            frame = render(*tangle(seed, (37, 19)), (37, 19), method, seed < 3, light=(1, 2, 3))
            buffers = frame.pixels.tobytes() + frame.faces.tobytes() + frame.writes.tobytes()
            prints[f"{method} {seed}"] = f"{zlib.crc32(buffers)} {frame.stats}"
        mesh, camera = tangle(8, (23, 11))
        random = np.random.default_rng(8)
        dressed = mesh.replaced(
            uv=random.uniform(-2, 3, (12, 3, 2)),
            textures=[random.integers(0, 256, (5, 7, 3))],
            face_textures=np.arange(12) % 2 - 1,
            corner_normals=random.normal(size=(12, 3, 3)),
        )
        lamp = Lamp((9, 9, 9), 99, shine=1)
        for shading, sampling, scene in product(SHADINGS, SAMPLINGS, (mesh, dressed)):
            options = {"light": lamp, "shading": shading, "sampling": sampling}
            frame = render(scene, camera, (23, 11), method, False, **options)
            prints[f"{method} {shading} {sampling} {scene is mesh}"] = zlib.crc32(frame.pixels)
    return prints


def test_the_interpreter_draws_the_same_pixels_as_the_compiler():
    script = (
        "import json, test_compiling as t;"
        "assert t.compiling.compiled(t.scan_triangle) is t.scan_triangle;"
        "print(json.dumps(t.fingerprints()))"
    )
    here = Path(__file__).parent
    folders = [here, here.parent / "support", Path(compiling.__file__).parents[2]]
    settings = {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(map(str, folders))}
    command = [sys.executable, "-P", "-W", "error::RuntimeWarning", "-c", script]
    output = subprocess.check_output(command, env=os.environ | settings)
    assert json.loads(output) == fingerprints()


def test_the_stepper_can_ask_for_the_plain_function():
    assert compiling.compiled(scan_triangle).py_func is scan_triangle
    token = compiling.interpreting.set(True)
    try:
        assert compiling.compiled(scan_triangle) is scan_triangle
    finally:
        compiling.interpreting.reset(token)


def test_a_kernel_is_compiled_once_whatever_types_the_caller_has():
    triangle_spans([(0, 0), (4, 0), (0, 4)])
    triangle_spans([(0.5, 0, 1), (4, 0, 1), (0, 4, 1)])
    mesh, camera = tangle(0, (9, 9))
    render(mesh, camera, cull=0, order=[1.0])
    render(mesh)
    for function in scan_triangle, project_faces:
        assert len(compiling.compiled(function).signatures) == 1
