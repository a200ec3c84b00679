"""Reading back what the teaching tools wrote."""

import base64
import gzip
import io
import json
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from lib3d.teaching.mode import RECORDING_TYPE

MARKUP = "<script>\"a\" & 'b'</script><b id=x>"


def content(image):
    return base64.b64decode(image["src"].partition("base64,")[2])


def pixels(image):
    return np.array(Image.open(io.BytesIO(content(image))).convert("RGB"))


def marks(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{*}}{tag}")


def labels(svg):
    return [mark.text for mark in marks(svg, "text")]


def places(path):
    points = path.get("d").replace("M", " ").replace("z", "").split()
    return [tuple(map(float, point.split(","))) for point in points]


def recorded_frames(output):
    """The HTML and the lit line of each frame of an exported figure."""
    frames = json.loads(gzip.decompress(base64.b64decode(output[RECORDING_TYPE]["frames"])))
    return [("".join(frames["parts"][n] for n in used), lit) for used, lit in frames["states"]]
