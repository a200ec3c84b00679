"""The storage of a glTF or GLB file: a JSON document, and the arrays that it points into."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from lib3d import valid
from lib3d.files.extras import warn_dropped
from lib3d.files.folder import Folder
from lib3d.files.reading import ModelError, check_triangles, read_bytes

COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Document:
    """A glTF file's JSON, with checked ways to follow its references."""

    def __init__(self, data: bytes, folder: Folder) -> None:
        self.folder = folder
        self._buffers: dict[int, bytes] = {}
        self._arrays: dict[int, np.ndarray] = {}
        self._images: dict[int, tuple[str, Path | bytes | None]] = {}
        text, self._packed = _unpack(data) if data.startswith(b"glTF") else (data, b"")
        try:
            self.json = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ModelError(f"it is neither GLB nor the JSON of glTF: {error}") from None
        if not str(self.json["asset"]["version"]).startswith("2"):
            raise ModelError("it is not glTF 2; export it again as version 2")

    def item(self, kind: str, index: Any) -> Any:
        """One entry from one of the document's lists."""
        items = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise ModelError(f"it refers to {kind}[{index!r}], but has {len(items)} {kind}")
        return items[index]

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view."""
        view = self.item("bufferViews", index)
        start, length = view.get("byteOffset", 0), view["byteLength"]
        buffer = self._buffer(view["buffer"])
        if not 0 <= start <= start + length <= len(buffer):
            raise ModelError(f"bufferViews[{index}] runs past its data; a file is cut short")
        return memoryview(buffer)[start : start + length]

    def array(self, index: int) -> np.ndarray:
        """An accessor's values as floats, with a row for each."""
        if index not in self._arrays:
            accessor = self.item("accessors", index)
            kind = accessor["componentType"]
            shape = accessor["count"], WIDTHS[accessor["type"]]
            check_triangles(shape[0] // 3)
            stored = "bufferView" in accessor
            values = self._stored(accessor, kind, shape) if stored else np.zeros(shape)
            if sparse := accessor.get("sparse"):  # Some rows are replaced.
                where, count = sparse["indices"], sparse["count"]
                rows = self._stored(where, where["componentType"], (count, 1))[:, 0]
                rows = valid.indices(rows, len(values), "a sparse accessor", "rows")
                values[rows] = self._stored(sparse["values"], kind, (count, shape[1]))
            if accessor.get("normalized"):
                values = np.maximum(values / np.iinfo(COMPONENTS[kind]).max, -1)
            self._arrays[index] = values
        return self._arrays[index]

    def image(self, index: int) -> tuple[str, Path | bytes | None]:
        """An image's name, and its bytes or its file. None means that the file is missing."""
        if index not in self._images:
            image, find = self.item("images", index), self.folder.find_image
            stored = "bufferView" in image
            data = bytes(self.view(image["bufferView"])) if stored else _embedded(image["uri"])
            if data is None:
                name = unquote(image["uri"], errors="surrogateescape")
                self._images[index] = name, find(name) or find(image["uri"])
            else:
                self._images[index] = f"images[{index}]", data
        return self._images[index]

    @contextmanager
    def extra(self, kind: str, name: str) -> Iterator[None]:
        """Read something that the model can do without. A fault ends only the `with` block."""
        try:
            with faults_explained():
                yield
        except ValueError as error:
            warn_dropped(self.folder, kind, f"{name} cannot be used: {error}")

    def _stored(self, place: dict, kind: int, shape: tuple[int, int]) -> np.ndarray:
        dtype, view = np.dtype(COMPONENTS[kind]), self.view(place["bufferView"])
        start, size = place.get("byteOffset", 0), dtype.itemsize * shape[1]
        stride = self.item("bufferViews", place["bufferView"]).get("byteStride") or size
        if start < 0 or stride < size or start + stride * (shape[0] - 1) + size > len(view):
            raise ModelError(f"an accessor does not fit in bufferViews[{place['bufferView']}]")
        return np.ndarray(shape, dtype, view, start, (stride, dtype.itemsize)).astype(float)

    def _buffer(self, index: int) -> bytes:
        if index not in self._buffers:
            uri = self.item("buffers", index).get("uri")
            data = self._packed if uri is None else _embedded(uri)
            if data is None:
                path = self.folder.find(unquote(uri)) or self.folder.find(uri)
                if path is None:
                    raise ModelError(f"its data file {uri!r} is not in its folder; put it there")
                data = read_bytes(path)
            self._buffers[index] = data
        return self._buffers[index]


@contextmanager
def faults_explained() -> Iterator[None]:
    """Turn what Python raises for JSON of the wrong shape into a ModelError."""
    try:
        yield
    except KeyError as error:
        raise ModelError(f"it is not valid glTF: {error} is missing or unknown") from None
    except (TypeError, IndexError, AttributeError, OverflowError) as error:
        raise ModelError(f"it is not valid glTF: a value has the wrong form ({error})") from None


def _embedded(uri: str) -> bytes | None:
    """The bytes that are written out in a data: address, or None for any other address."""
    return base64.b64decode(unquote(uri.partition(",")[2])) if uri.startswith("data:") else None


def _unpack(data: bytes) -> tuple[bytes, bytes]:
    """The JSON and the binary chunk of a GLB file."""
    version, size = struct.unpack_from("<II", data.ljust(12), 4)
    if size > len(data):
        raise ModelError("it is shorter than its header says; it is cut short")
    if version != 2:
        raise ModelError("it is not glTF 2; export it again as version 2")
    end = 20 + int.from_bytes(data[12:16], "little")  # Each chunk starts with its length and kind.
    return data[20:end].rstrip(b"\0"), data[end + 8 : size]
