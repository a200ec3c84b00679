"""What stands in for Pillow and mapbox_earcut in a browser.

Pyodide's own build of Pillow is on its CDN, and a site is made from PyPI and npm alone.
"""

import functools
import struct
from importlib.resources import files
from typing import Any, BinaryIO

import numpy as np
import png

from lib3d.compiling import compiled

# A browser would alter the colour of a PNG's transparent pixels, so pypng reads those, sped up.
_FILTERS = [f"undo_filter_{name}" for name in ("sub", "up", "average", "paeth")]
# The site's service worker answers here, since the browser's decoders cannot be waited for.
ASK_THE_BROWSER = """(file) => {
  const request = new XMLHttpRequest();
  request.open("POST", "lib3d-decode", false);
  request.responseType = "arraybuffer";
  try { request.send(file); } catch {}
  return [request.getResponseHeader("lib3d-decoded") ?? "unavailable", request.response];
}"""


def count_pixels(file: BinaryIO) -> int:
    """The pixels in an image."""
    content = file.read()
    if not content.startswith(png.signature):
        return _by_browser(content)[..., 0].size
    width, height = struct.unpack_from(">2I", content, 16)
    return width * height


def decode(file: BinaryIO, upright: bool, opaque: bool) -> np.ndarray:
    """An image's RGB bytes, with alpha unless it is taken as `opaque`."""
    content = file.read()
    if content.startswith(png.signature):
        pixels = _by_pypng(content)
    else:  # A browser always obeys a JPEG's orientation, unless it cannot find it.
        pixels = _by_browser(content if upright else content.replace(b"Exif\0\0", b"None\0\0", 1))
    return pixels[..., : 3 if opaque else 4].copy()


def _by_pypng(content: bytes) -> np.ndarray:
    while _FILTERS:
        name = _FILTERS.pop()
        setattr(png, name, functools.partial(_on_arrays, compiled(getattr(png, name))))
    width, height, rows, about = png.Reader(bytes=content).read()
    values = np.array(list(map(np.asarray, rows))).reshape(height, width, -1)
    if "palette" in about and about["planes"] == 1:
        return np.array([(*color, 255)[:4] for color in about["palette"]], np.uint8)[values[..., 0]]
    levels = (np.arange(2 ** about["bitdepth"]) * 255 / (2 ** about["bitdepth"] - 1)).round()
    picks = [0, 0, 0, -1] if about["greyscale"] else [0, 1, 2, -1]
    pixels = levels.astype(np.uint8)[values[..., picks]]
    if not about["alpha"]:
        pixels[..., 3] = np.where((values == about.get("transparent", -1)).all(axis=2), 0, 255)
    return pixels


def _on_arrays(undo: Any, unit: int, *rows: Any) -> None:
    undo(unit, *(np.frombuffer(row, np.uint8) for row in rows))


@functools.lru_cache(1)  # It is asked once for the size, and then for the pixels.
def _by_browser(content: bytes) -> np.ndarray:
    from pyodide.code import run_js
    from pyodide.ffi import to_js

    answer, pixels = run_js(ASK_THE_BROWSER)(to_js(content))
    if answer == "unavailable":
        raise ValueError("only a PNG can be read in a private window, or on a site without https")
    if not answer.isdecimal():
        raise ValueError(answer)
    return np.frombuffer(pixels.to_bytes(), np.uint8).reshape(-1, int(answer), 4)


def triangulate_float64(corners: np.ndarray, _ends: np.ndarray) -> np.ndarray:
    """Ear clipping by the JavaScript original of mapbox_earcut, which the site carries."""
    from pyodide.ffi import to_js

    return np.array(_earcut()(to_js(corners.ravel().tolist())).to_py(), int)


@functools.cache
def _earcut() -> Any:
    from pyodide.code import run_js

    script = files("lib3d_site").joinpath("earcut.js").read_text("utf-8")
    return run_js(f"((exports, module) => {{\n{script}\nreturn exports.default;\n}})({{}}, {{}})")
