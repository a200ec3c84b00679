"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

PARTIAL = ".partial-"  # How a file's name starts until it is whole.


@contextlib.contextmanager
def whole_file(path: Path, overwrite: bool = False) -> Iterator[BinaryIO]:
    """A hidden file to write, which becomes `path` only if the block ends well.

    Until then, whatever was at `path` remains. Without `overwrite`, it is a FileExistsError.
    """
    if not overwrite:
        _refuse_if_taken(path)
    if not path.parent.exists():
        raise FileNotFoundError(errno.ENOENT, f"there is no folder {path.parent}", str(path))
    # JupyterLite takes a file's type from the ending that it is made with.
    ending = path.suffix if sys.platform == "emscripten" else ""
    partial = path.with_name(PARTIAL + secrets.token_hex(8) + ending)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave the name on an empty file.
        if overwrite:
            with contextlib.suppress(OSError):  # There may be no old file, or no permissions.
                shutil.copymode(path, partial)
            partial.replace(path)
        else:
            _name_anew(partial, path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_file(path: Path, content: bytes, overwrite: bool = False) -> None:
    """Put `content` in a `whole_file`."""
    with whole_file(path, overwrite) as file:
        file.write(content)


def _name_anew(partial: Path, path: Path) -> None:
    try:
        os.link(partial, path)  # Unlike a rename, this spares a file that has come meanwhile.
    except (OSError, AttributeError):  # A memory stick or a browser has no links.
        _refuse_if_taken(path)
        partial.replace(path)


def _refuse_if_taken(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
