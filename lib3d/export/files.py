"""Writing a file whole or not at all."""

import secrets
import tempfile
from pathlib import Path

from lib3d.export.notebooks import LessonError


def write_whole(path: Path, content: bytes) -> None:
    """Put `content` at `path`. If that is interrupted, whatever was there before remains."""
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise LessonError(f"cannot write {path}: {error.strerror}") from None


def check_writable(folder: Path) -> None:
    """Make sure that a file can be written in `folder`, by writing one."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
            trial.write(b"?")
    except OSError as error:
        raise LessonError(f"cannot write in the folder {folder}: {error.strerror}") from None


def make_folder(folder: Path) -> None:
    """Make sure that `folder` is there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise LessonError(f"{folder} is a file: name a folder instead") from None
    except OSError as error:
        raise LessonError(f"cannot make the folder {folder}: {error.strerror}") from None
