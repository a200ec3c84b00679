"""Small model files written by the tests, and ways to measure what is loaded."""

import base64
import io
import json
import struct

import numpy as np
import pytest
from PIL import Image

from lib3d import Camera, render

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
QUARTERS = [RED, GREEN, BLUE, WHITE]  # in reading order
SQUARE = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]  # anticlockwise, from the bottom left
SQUARE_OBJ = "".join(f"v {x} {y} {z}\n" for x, y, z in SQUARE) + "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def png(pixels=((RED, GREEN), (BLUE, WHITE))):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def quarters(mesh):
    """The colours in the four quarters of SQUARE, from the front, with back faces culled."""
    pixels = render(mesh, Camera(80, 80, 10), (16, 16)).pixels
    return [tuple(pixels[y, x].tolist()) for y in (3, 11) for x in (3, 13)]


def ply(form, *elements, comment="none"):
    """An element is its name, its properties, and rows of (struct format, values)."""
    header, body = f"ply\nformat {form} 1.0\ncomment {comment}\n", b""
    for name, properties, rows in elements:
        header += f"element {name} {len(rows)}\n"
        header += "".join(f"property {each}\n" for each in properties.split(", "))
        for layout, values in rows:
            binary = struct.pack((">" if "big" in form else "<") + layout, *values)
            body += " ".join(map(str, values)).encode() + b"\n" if form == "ascii" else binary
    return f"{header}end_header\n".encode() + body


FORMS = pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
XYZ, INDICES = "float x, float y, float z", "list uchar int vertex_indices"
CORNERS = ("vertex", XYZ, [("3f", point) for point in SQUARE])


class Gltf:
    """A glTF document under construction. It starts as SQUARE."""

    def __init__(self):
        self.data = b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.attributes = {"POSITION": self.add(SQUARE)}
        self.primitive = {"attributes": self.attributes}
        self.primitive["indices"] = self.add([0, 1, 2, 0, 2, 3], "<u2")
        self.node = {"mesh": 0}
        self.json |= {"meshes": [{"primitives": [self.primitive]}], "nodes": [self.node]}
        self.json["scenes"] = [{"nodes": [0]}]

    def view(self, data, **more):
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.json["bufferViews"].append(view | more)
        self.data += data + b"\0" * (-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def add(self, values, dtype="<f4", **more):
        values = np.array(values, dtype).reshape(len(values), -1)
        accessor = {
            "bufferView": self.view(values.tobytes()),
            "componentType": {"<f4": 5126, "<u2": 5123, "<u1": 5121}[dtype],
            "count": len(values),
            "type": {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]],
        }
        self.json["accessors"].append(accessor | more)
        return len(self.json["accessors"]) - 1

    def wear(self, image, **use):
        self.attributes["TEXCOORD_0"] = self.add([(0, 1), (1, 1), (1, 0), (0, 0)])
        self.json |= {"images": [image], "textures": [{"source": 0}]}
        material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0} | use}}
        self.json["materials"], self.primitive["material"] = [material], 0

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.json | {"buffers": [{"uri": uri, "byteLength": len(self.data)}]})

    def glb(self):
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.data), b"BIN\0") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
