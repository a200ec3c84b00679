"""Pixels and SVG as the bytes of an image file."""

import base64
import io
import sys
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import numpy as np

from lib3d.raster.png import as_png

SVG_TYPE = "image/svg+xml"
# By mode, and whether detail may be lost. JPEG is twice the size of WebP, in a ninth of the time.
ENCODINGS: dict[tuple[str, bool], tuple[str, dict[str, Any]]] = {
    ("live", False): ("png", {"compress_level": 1}),
    ("live", True): ("jpeg", {"quality": 85, "subsampling": "4:4:4"}),
    ("export", False): ("webp", {"lossless": True, "quality": 20, "method": 1}),
    ("export", True): ("webp", {"quality": 80, "method": 2}),
}


@dataclass(frozen=True)
class ImageFile:
    """An encoded picture."""

    mime_type: str
    content: bytes

    def as_output(self) -> str:
        """The picture as a notebook stores it."""
        if self.mime_type == SVG_TYPE:
            return self.content.decode()
        return base64.b64encode(self.content).decode()

    def as_url(self, compressible: bool = False) -> str:
        """A data URL. SVG that is left as text compresses far better than in base 64."""
        if compressible and self.mime_type == SVG_TYPE:
            return f"data:{SVG_TYPE},{quote(self.content, safe=' =:/,;()')}"
        return f"data:{self.mime_type};base64,{base64.b64encode(self.content).decode()}"


def as_rgb(picture: Any) -> np.ndarray:
    """RGB bytes from an array of booleans, floats from 0 to 1, or whole numbers from 0 to 255."""
    array = np.asarray(picture)
    is_color = array.ndim == 3 and array.shape[2] in (3, 4)
    if not (is_color or array.ndim == 2) or array.size == 0 or array.dtype.kind not in "biuf":
        raise ValueError(
            "a picture must be an array of numbers with shape (height, width) or "
            f"(height, width, 3), not {array.dtype} with shape {array.shape}"
        )
    if array.dtype != np.uint8:
        white = 1 if array.dtype.kind in "bf" else 255
        if not 0 <= array.min() <= array.max() <= white:
            raise ValueError(
                f"a picture of {array.dtype} must lie from 0 to {white}, not {array.min():g} to "
                f"{array.max():g}: scale it, or show it with heat_map"
            )
        array = (array * (255 / white)).round().astype(np.uint8)
    return array[..., :3] if is_color else np.stack([array] * 3, axis=-1)


def encode_pixels(pixels: np.ndarray, zoom: int, lossy: bool, mode: str) -> ImageFile:
    """The file that suits `mode`: quick when live, small in an export, plain PNG when still."""
    if sys.platform == "emscripten":
        return ImageFile("image/png", as_png(pixels))
    from PIL import Image

    image, file = Image.fromarray(np.ascontiguousarray(pixels)), io.BytesIO()
    if mode == "still":
        # A code host drops the style that keeps an enlarged picture crisp, so enlarge it here.
        large = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
        large.save(file, "PNG")
        return ImageFile("image/png", file.getvalue())
    kind, options = ENCODINGS[mode, bool(lossy)]
    image.save(file, kind, **options)
    return ImageFile(f"image/{kind}", file.getvalue())
