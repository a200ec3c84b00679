"""Wavefront OBJ: a line of text for each vertex, and a line for each face."""

import re
from array import array
from collections.abc import Iterator
from functools import cached_property
from math import nan
from typing import Any

import numpy as np

from lib3d import checks, palette
from lib3d.files.mtl import Material, name_after_keyword, read_materials
from lib3d.files.polygons import check_corners, triangulate
from lib3d.files.reading import (
    Folder,
    ModelError,
    check_triangles,
    floats,
    text_lines,
    to_bytes_scale,
    used_mesh,
)
from lib3d.geometry.mesh import UNTINTED, Mesh
from lib3d.geometry.texture import Texture

# For each kind of row: how many numbers it may have, and what fills it up to its full width.
ROWS: dict[str, dict[int, list[float]]] = {
    "v": {3: [nan] * 3, 4: [nan] * 3, 6: [], 7: []},
    "vt": {1: [0], 2: [], 3: []},
    "vn": {3: []},
}
WIDTHS = {"v": 6, "vt": 2, "vn": 3}
# Groups, lines, points, curves and settings. None of them adds a surface.
IGNORED = re.compile(
    "[goslpt]|mg|v[pw]|curv2?|cstype|deg|bmat|step|parm|end|lod|bevel|[cd]_interp|[cs]tech"
    "|usemap|maplib|shadow_obj|trace_obj"
)
CORNERS = re.compile(r"(?:[-+]?\d{1,18}(?:/(?:[-+]?\d{1,18})?){0,2} )*+", re.ASCII)
ABSENT = 2**62  # stands for an index that a corner does not give


class Statements:
    """The numbers in an OBJ file, each with the line that it came from."""

    def __init__(self) -> None:
        self.rows = {kind: array("d") for kind in ROWS}
        self.lines = {kind: array("q") for kind in (*ROWS, "f")}
        self.corners = bytearray()  # every corner as written, with a space after each
        self.counts = array("q")  # corners in each face
        self.libraries: list[str] = []
        self.material_from = {0: ""}  # the name that applies from each face on
        self.triangles = 0

    def add(self, number: int, line: str, words: list[str]) -> None:
        """Take in one line."""
        keyword = words.pop(0).lower()
        if keyword == "f":
            self._add_face(words)
        elif keyword in ROWS:
            row, filling = floats(words), ROWS[keyword].get(len(words))
            if filling is None:
                needs = "u and v" if keyword == "vt" else "x, y and z"
                raise ModelError(f"{keyword} needs {needs}, but has {len(row)} numbers")
            self.rows[keyword].extend((row[:3] + filling if filling else row)[: WIDTHS[keyword]])
        elif keyword == "usemtl":
            self.material_from[len(self.counts)] = name_after_keyword(line)
        elif keyword == "mtllib":
            self.libraries.append(name_after_keyword(line))
        elif keyword == "surf":
            raise ModelError("it has a curved (NURBS) surface; export the model as polygons")
        elif not IGNORED.fullmatch(keyword):
            raise ModelError(f"{line.strip()[:40]!r} is not OBJ; put a # before it if it is a note")
        if keyword in self.lines:
            self.lines[keyword].append(number)

    def _add_face(self, words: list[str]) -> None:
        if not CORNERS.fullmatch(text := " ".join([*words, ""])):
            raise ModelError(f"corners look like 1, 1/2, 1//3 or 1/2/3, not {text[:-1][:60]!r}")
        check_corners(len(words))
        self.triangles += len(words) - 2
        check_triangles(self.triangles)
        self.corners += text.encode()
        self.counts.append(len(words))

    @cached_property
    def indices(self) -> np.ndarray:
        """The v, vt and vn of each corner. Converting them all at once is far quicker."""
        text = bytes(self.corners).replace(b"//", b"/%d/" % ABSENT).replace(b"/ ", b" ")
        # Each number is followed by one mark: a slash, or a space if it ends its corner.
        marks = np.frombuffer(text.translate(None, b"+-0123456789"), np.uint8)
        lengths = np.diff(np.flatnonzero(marks == ord(" ")), prepend=-1)
        numbers = np.fromstring(text.replace(b"/", b" "), np.int64, sep=" ")
        indices = np.full((len(lengths), 3), ABSENT)
        indices[np.arange(3) < lengths[:, None]] = numbers
        return indices

    def table(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows of one kind, and the row that each corner picks, from 0, or -1 for none."""
        rows, lines = np.array(self.rows[kind]).reshape(-1, WIDTHS[kind]), self.lines[kind]
        unusable = ~(abs(rows[:, :3]) <= checks.LARGEST_NUMBER).all(axis=1)
        if kind != "vn" and unusable.any():
            cause = f"numbers must be finite and within ±{checks.LARGEST_NUMBER:g}"
            raise ModelError(f"line {lines[unusable.argmax()]}: {cause}")
        written = self.indices[:, list(ROWS).index(kind)]
        at = np.repeat(self.lines["f"], self.counts)
        # A negative index counts back from the last row before its own line.
        picks = np.where(written < 0, np.searchsorted(lines, at) + written, written - 1)
        given = written != ABSENT
        if (wrong := given & ((picks < 0) | (picks >= len(rows)))).any():
            raise ModelError(
                f"line {at[wrong][0]}: there is no {kind} number {written[wrong][0]}; "
                f"the file has {len(rows)}, counted from 1"
            )
        return rows, np.where(given, picks, -1)


def read_obj(data: bytes, folder: Folder) -> Mesh:
    """The model in an OBJ file, on the file's own axes."""
    # Counting is many times quicker than reading, so count first: faces, and then their corners.
    check_triangles(data.count(b"\nf "))
    check_triangles(sum(len(face[0].split()) - 3 for face in re.finditer(rb"\nf [-/\d ]*", data)))
    found = Statements()
    for number, line, words in _statements(data):
        try:
            found.add(number, line, words)
        except ModelError as error:
            raise ModelError(f"line {number}: {error}") from None
    rows, picks = found.table("v")
    triangles, origins = triangulate(rows[:, :3], picks, np.asarray(found.counts))
    faces = picks[triangles]
    uv, has_uv = _per_corner(*found.table("vt"), triangles)
    normals, has_normals = _per_corner(*found.table("vn"), triangles)
    colors, textures, worn = _dress(found, origins, uv, has_uv, folder)
    if not np.isnan(rows[:, 3:]).all():
        painted = to_bytes_scale(rows[:, 3:])[faces]
        painted = np.where(np.isnan(painted), colors[:, None], painted).mean(axis=1)
        colors = np.where(worn[:, None] < 0, painted, colors)
    parts = {"uv": uv if has_uv.any() else None, "textures": textures, "face_textures": worn}
    smooth = normals if has_normals.any() else None
    return used_mesh(rows[:, :3], faces, colors, corner_normals=smooth, **parts)


def _statements(data: bytes) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that says something, with its number and its words."""
    lines = text_lines(data)
    for number, line in lines:
        words = _words(line)
        # A group's name may end in a backslash, but a row of numbers goes on after one.
        while words and words[-1][-1] == "\\" and (words[-1] == "\\" or words[0] in (*ROWS, "f")):
            words += words.pop()[:-1].split() + _words(next(lines, (0, ""))[1])
        if words:
            yield number, line, words


def _words(line: str) -> list[str]:
    if "#" in line:  # It starts a comment, except in "1.#IND", which is how Windows wrote NaN.
        line = re.sub(r"-?1\.#[IQS]N\w+", "nan", line).partition("#")[0]
    return line.split()


def _per_corner(rows: np.ndarray, picks: np.ndarray, triangles: np.ndarray) -> Any:
    """The row of each corner, zeros if it has none, and which triangles have all three."""
    picks = picks[triangles]
    return np.vstack([rows, np.zeros(rows.shape[1])])[picks], (picks >= 0).all(axis=1)


def _dress(
    found: Statements, origins: np.ndarray, uv: np.ndarray, has_uv: np.ndarray, folder: Folder
) -> tuple[np.ndarray, list[Texture], np.ndarray]:
    """Each triangle's colour, the textures, and which each wears. It moves `uv` in place."""
    libraries = [read_materials(names, folder) for names in dict.fromkeys(found.libraries)]
    materials = {name: it for library in libraries for name, it in (library or {}).items()}
    colors, worn = np.full((len(origins), 3), palette.SKY, float), np.full(len(origins), -1)
    textures: dict[Texture, int] = {}
    starts = np.searchsorted(origins, [*found.material_from, len(found.counts)]).tolist()
    for name, start, stop in zip(found.material_from.values(), starts, starts[1:], strict=False):
        if name and name not in materials and libraries and None not in libraries:
            folder.warnings.append(f"the material {name!r} is not in its materials file")
        material, run = materials.get(name, Material()), slice(start, stop)
        if material.color is not None:
            colors[run] = material.color
        if material.picture and not has_uv[run].all():
            folder.warnings.append(f"faces of {name!r} have no vt, so they go without its texture")
        wanted = material.picture and has_uv[run].any()
        if wanted and (texture := folder.texture(material.picture, material.wrap)):
            worn[run][has_uv[run]] = textures.setdefault(texture, len(textures))
            uv[run] = uv[run] * material.scale + material.offset
            # Some exporters write a black Kd beside a texture, which would put it out.
            if material.color is None or not material.color.any():
                colors[run][has_uv[run]] = UNTINTED
    return colors, list(textures), worn
