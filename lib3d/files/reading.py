"""What the model readers share: errors, limits, text and numbers."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lib3d import valid
from lib3d.files.images import MOST_PIXELS
from lib3d.geometry.directions import units
from lib3d.geometry.mesh import Mesh

MOST_BYTES = 1_000_000_000
MOST_TRIANGLES = 5_000_000
MOST_TEXELS = 8 * MOST_PIXELS  # in all of a model's textures together

NOT_FINITE = f"x, y and z must be finite and within ±{valid.LARGEST_NUMBER:g}"
# Microsoft's C prints -nan(ind). Before 2015 it printed 1.#INF, 1.#IND, 1.#QNAN or 1.#SNAN,
# and rounded the letters like digits: to two places, infinity is 1.#J.
MICROSOFT_NAN = re.compile(
    r"(?<!\S)[-+]?(nan\(\w*\)|1\.(\$|#(IN[FD]|IO|[QS](NAN|NB|O)|[JRT]))0*(e[-+]\d+)?)(?!\S)",
    re.IGNORECASE,
)
# `text_lines` keeps a byte that is not UTF-8 as the character U+DC00 + byte.
WINDOWS_LETTERS = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "surrogateescape") for byte in range(128, 256)
}


class ModelError(ValueError):
    """A model file that cannot be read. The message names the file and the cause."""


def check_triangles(count: int) -> None:
    """Refuse a model with too many triangles. Call this before making room for them."""
    if count > MOST_TRIANGLES:
        raise ModelError(f"it has over {MOST_TRIANGLES:,} triangles; simplify it in a 3D editor")


def check_texels(count: int) -> None:
    """Refuse a model whose textures are too big together. Call this before decoding them."""
    if count > MOST_TEXELS:
        raise ModelError(f"its textures have over {MOST_TEXELS:,} pixels; scale them down")


def read_bytes(path: Path) -> bytes:
    """The whole of a file that is not too big."""
    if path.stat().st_size > MOST_BYTES:
        raise ModelError(f"{path.name} has over {MOST_BYTES:,} bytes; simplify it in a 3D editor")
    return path.read_bytes()


def text_lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Each line with its number. Bytes that are not UTF-8 pass through, as names may have them."""
    data = data.rstrip(b"\0\x1a")  # Padding, and the mark with which DOS ended a file.
    if b"\0" in data:
        raise ModelError("it is binary or UTF-16 where text should be; save it as UTF-8")
    return enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape"), 1)


def spelled(name: str) -> str:
    """A name from a text file, with any bytes that are not UTF-8 read as Windows-1252."""
    return name.translate(WINDOWS_LETTERS)


def words_before_comment(line: str) -> list[str]:
    """The words of a line, up to any # that is not part of a number such as 1.#IND."""
    if "#" in line:
        line = MICROSOFT_NAN.sub("nan", line).partition("#")[0]
    return line.split()


def floats(words: list[str]) -> list[float]:
    """The numbers that `words` spell."""
    try:
        if "_" not in "".join(words):  # Python alone takes 1_0 for 10.
            return list(map(float, words))
    except ValueError:
        if (plain := [MICROSOFT_NAN.sub("nan", word) for word in words]) != words:
            return floats(plain)
    text = " ".join(words)
    advice = "; write decimals with a point, and spaces between numbers" if "," in text else ""
    raise ModelError(f"expected numbers, not {text[:60]!r}{advice}")


def usable(rows: np.ndarray) -> np.ndarray:
    """Which rows hold only numbers that a Mesh takes."""
    fits = abs(rows) <= valid.LARGEST_NUMBER
    if fits.all():  # Asking of the whole array is far quicker than asking row by row.
        return np.ones(len(rows), bool)
    return np.asarray(fits.reshape(len(rows), -1).all(axis=1))


def used_mesh(
    vertices: np.ndarray, faces: np.ndarray, colors: Any = None, opacity: Any = 1, **parts: Any
) -> Mesh:
    """A mesh of only the vertices that `faces` use, so that strays do not add to its size.

    `colors` may be for each corner. What changes nothing is left out, so the mesh draws faster.
    """
    if np.ndim(colors) == 3:
        parts["corner_colors"] = colors if (colors != colors[:, :1]).any() else None
        colors = colors.mean(axis=1)
    parts["opacity"] = opacity if np.any(opacity < 1) else None
    used = np.zeros(len(vertices), bool)
    used[faces] = True
    if (normals := parts.get("corner_normals")) is not None:
        parts["corner_normals"] = units(normals)
    return Mesh(vertices[used], (used.cumsum() - 1)[faces], colors, **parts)
