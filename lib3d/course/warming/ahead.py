"""Compiling the engine ahead of need, in a process that uses only spare time and ends with ours."""

import contextlib
import functools
import hashlib
import os
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import psutil

import lib3d
from lib3d.compiling import cache

# On Windows an environment's Python starts the real one at once, which has to inherit these.
FLAGS = sum(getattr(subprocess, it, 0) for it in ("IDLE_PRIORITY_CLASS", "CREATE_NO_WINDOW"))


@functools.cache
def compile_ahead() -> subprocess.Popen | None:
    """Start on it, unless it has been done. A fault here costs nothing but time."""
    try:
        if any((folder / _stamp()).exists() for folder in cache.folders()):
            return None
        command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            command, stdin=quiet, stdout=quiet, stderr=quiet, creationflags=FLAGS
        )
        psutil.Process(child.pid).nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
        if sys.platform == "linux":
            os.sched_setscheduler(child.pid, os.SCHED_IDLE, os.sched_param(0))
    except (OSError, psutil.Error):
        return None
    return child


def compile_everything() -> Iterator[str]:
    """Do it now, naming each part as it begins. It stops if the results cannot be kept."""
    from lib3d.course.warming.workout import JOBS  # Late, since only the child needs it.

    for name, job in JOBS.items():
        yield name
        job()
        if cache.faults:
            return
    with contextlib.suppress(OSError):  # All of it may have come from a folder that is read-only.
        (cache.folders()[-1] / _stamp()).touch()


def _stamp() -> str:
    """A name that changes with the package, and with whatever compiles it."""
    sources = sorted(Path(lib3d.__file__).parent.rglob("*.py"))
    about = [(path.stat().st_mtime_ns, path.stat().st_size) for path in sources]
    tools = sys.version, version("numba"), version("numpy"), os.environ.get("NUMBA_BOUNDSCHECK")
    return f"complete-{hashlib.sha256(repr((about, tools)).encode()).hexdigest()[:24]}"


def _end_with(parent: psutil.Process) -> None:
    parent.wait()  # Not by reading a pipe: on Windows, that keeps SciPy from being imported.
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=[psutil.Process(int(sys.argv[1]))], daemon=True).start()
    cache.folders()[-1].mkdir(parents=True, exist_ok=True)
    # A lock that works on every system, and dies with its holder. If another has it, this raises.
    lock = sqlite3.connect(cache.folders()[-1] / "compiling.lock", timeout=0)
    lock.execute("BEGIN EXCLUSIVE")
    list(compile_everything())
