"""Keeping what a figure shows, in files beside the notebook."""

import base64
import functools
import itertools
import tempfile
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from IPython.display import HTML

from lib3d.files.animation import save_gif
from lib3d.files.whole import write_file
from lib3d.raster.frame import Frame
from lib3d.raster.png import as_png
from lib3d.teaching.images import as_rgb
from lib3d.teaching.mode import current_mode


def keep(picture: Any, name: str, per_second: float = 30) -> Path:
    """Save a picture as a PNG, or a list or generator of them as a GIF, and return its path.

    No file is replaced. If `name` is taken by another picture, it becomes name-2, name-3 and so on.
    A folder in `name` is made if it is missing.
    """
    wanted = Path(name).expanduser()
    suffix = ".gif" if isinstance(picture, Sequence | Iterator) else ".png"
    if not wanted.name.strip():
        raise ValueError(f'the file needs a name, such as "mine{suffix}", and not {name!r}')
    if wanted.suffix.lower() != suffix:
        wanted = wanted.with_name(wanted.name + suffix)
    if suffix == ".gif":
        with tempfile.TemporaryDirectory() as folder:
            content = save_gif(picture, Path(folder, "film.gif"), per_second).read_bytes()
    else:
        content = as_png(picture.pixels if isinstance(picture, Frame) else as_rgb(picture))
    wanted = real_place(wanted)
    later = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    for path in itertools.chain([wanted], later):
        try:
            write_file(path, content)
            break
        except FileExistsError:
            if path.is_file() and path.read_bytes() == content:
                break
    return path


def real_place(wanted: Path) -> Path:
    """Where a lesson's file can be written. An export leaves its author's folder as it was."""
    if current_mode() != "live":
        return Path(_scratch().name, wanted.name)
    try:
        wanted.parent.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise NotADirectoryError(f"{error.filename} is a file, and not a folder") from None
    return wanted


def saved_files(*paths: Path) -> HTML:
    """Picture files side by side, each under its name and a link that downloads it."""
    return HTML("".join(map(_shown, paths)))


def _shown(path: Path) -> str:
    name, content = escape(path.name), base64.b64encode(path.read_bytes()).decode()
    url = f"data:image/{escape(path.suffix[1:])};base64,{content}"
    words = f"<b>{name}</b>"
    if current_mode() == "live":  # The link carries the file, since not every front end serves it.
        words = f'Saved as <b>{escape(str(path))}</b>. <a download="{name}" href="{url}">'
        words += "<u>Download</u></a>"
    return (
        f'<div style="display:inline-block;margin-right:12px">{words}<br>'
        f'<img alt="The picture saved in {name}" style="height:240px;margin:0" src="{url}"></div>'
    )


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
