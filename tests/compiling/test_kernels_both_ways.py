"""Every kernel, translated to JavaScript, leaves the same bytes as it does under Numba."""

import importlib
import pickle
import pkgutil
from collections import defaultdict

import browser_jobs
import numpy as np
import pytest

import lib3d
from lib3d import compiling
from lib3d.compiling.javascript.kinds import kind_of
from lib3d.compiling.javascript.program import Program
from lib3d.course.warming.workout import JOBS

pytestmark = pytest.mark.xdist_group("pyodide")

# Each library rounds the last bit of a sine, an arc tangent or a hypotenuse its own way.
LAST_BIT_MAY_DIFFER = {"_float_sine", "tunnel.cast_rays", "draw_each"}


@pytest.fixture(scope="module")
def calls():
    """The distinct calls that the workout makes, each pickled as it was about to be made."""
    made, real = defaultdict(dict), compiling._compile

    def recording(kernel):
        def run(*arguments):
            if len(made[kernel]) < 40:
                made[kernel][pickle.dumps((kernel, arguments))] = None
            return real(kernel)(*arguments)

        return run

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiling, "_compile", recording)
        for job in JOBS.values():
            job()
    return [call for each in made.values() for call in each]


def leaves(value):
    if isinstance(value, tuple | list):
        return [leaf for item in value for leaf in leaves(item)]
    return [np.asarray(value)]


def test_the_workout_reaches_every_kernel(calls):
    program = Program(is_checked=False)
    for kernel, arguments in map(pickle.loads, calls):
        program.text(kernel, kind_of(arguments, []))
    names = (module.name for module in pkgutil.walk_packages(lib3d.__path__, "lib3d."))
    modules = [importlib.import_module(name) for name in names if "in_browser" not in name]
    things = (thing for module in modules for thing in vars(module).values())
    kernels = {it for it in things if "kernel_options" in getattr(it, "__dict__", ())}
    assert len(kernels) > 100
    assert kernels - {function for function, _ in program.versions} == set()


def test_each_call_leaves_the_same_bytes(calls, in_pyodide):
    theirs, faults = in_pyodide(browser_jobs.replay, calls), set()
    for call, ours, other in zip(calls, browser_jobs.replay(calls), theirs, strict=True):
        kernel = pickle.loads(call)[0]
        name = f"{kernel.__module__}.{kernel.__name__}"
        assert not isinstance(other[0], str), f"{name}: {other[0]}"
        for a, b in zip(leaves(ours), leaves(other), strict=True):
            is_same = (a.dtype, a.shape, a.tobytes()) == (b.dtype, b.shape, b.tobytes())
            if not is_same and name.endswith(tuple(LAST_BIT_MAY_DIFFER)):
                is_same = np.allclose(a, b, rtol=0, atol=1e-13)
            faults |= set() if is_same or a.dtype == b.dtype == object else {name}
    assert faults == set()
