"""A disk with little room, for this process and those that it starts."""

import contextlib

import pytest


@contextlib.contextmanager
def room_for(size):
    """No file can grow past `size` bytes."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a file")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def contents(folder):
    """Every file in `folder`, hidden ones too."""
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
