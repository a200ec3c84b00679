"""The files in a folder or a zip, listed alike. Nothing is unpacked onto the teacher's disk."""

import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from bs4 import UnicodeDammit

from lib3d.classroom.backups import BACKUPS

CHECKPOINTS = ".ipynb_checkpoints"
LITTER = {BACKUPS, "__MACOSX", "__pycache__", "site-packages", "node_modules"}
ARCHIVES = ".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz"
DAMAGE = OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error
LARGEST_ZIP = 500_000_000  # bytes, for one that a student has made
NAMED_IN_UTF8 = 0x800  # A zip's flag, which macOS and some platforms leave off.


@dataclass(frozen=True)
class File:
    """One entry. A link is not followed, since it could lead to somebody else's work."""

    path: PurePosixPath
    kind: Literal["file", "folder", "link"]
    size: int = 0
    read: Callable[[], bytes] = bytes


def files_under(folder: Path, is_ours: Callable[[Path], bool]) -> Iterator[File]:
    """All that is in `folder`, apart from what `is_ours`. Its own folders may be links."""
    for top in sorted(it for it in folder.iterdir() if not _is_litter(it.name) and not is_ours(it)):
        yield _on_disk(top, folder)
        for root, folders, names in os.walk(top):
            folders[:] = sorted(name for name in folders if not _is_litter(name))
            names = [*folders, *sorted(name for name in names if not _is_litter(name))]
            yield from (_on_disk(Path(root, name), folder) for name in names)


def files_in(archive: zipfile.ZipFile) -> Iterator[File]:
    """All that is in a zip."""
    for it in archive.infolist():
        name = it.filename
        if not it.flag_bits & NAMED_IN_UTF8:
            name = str(
                UnicodeDammit(name.encode("cp437", "replace"), ["utf-8", "cp437"]).unicode_markup
            )
        path = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        if path.parts and not any(map(_is_litter, path.parts)):
            kind: Literal["file", "folder"] = "folder" if name[-1] in "/\\" else "file"
            yield File(path, kind, it.file_size, partial(archive.read, it))


def _on_disk(path: Path, top: Path) -> File:
    name = PurePosixPath(os.fsencode(path.relative_to(top).as_posix()).decode(errors="replace"))
    if path.is_dir() and (path.parent == top or not path.is_symlink()):
        return File(name, "folder")
    if path.is_symlink() or not path.is_file():
        return File(name, "link")
    return File(name, "file", path.stat().st_size, path.read_bytes)


def _is_litter(name: str) -> bool:
    return (name.startswith(".") and name != CHECKPOINTS) or name in LITTER
