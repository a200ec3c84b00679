"""Saving frames as an animation: a GIF, a WebP or an MP4."""

import contextlib
import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lib3d import valid
from lib3d.raster.frame import Frame

Frames = Iterable[Frame | ArrayLike]
Name = str | os.PathLike[str]


def save_gif(frames: Frames, path: Name, per_second: float = 30, overwrite: bool = False) -> Path:
    """Save Frames or (H, W, 3) RGB arrays as a GIF that loops, and return its full path.

    A file that is already there is kept, unless `overwrite` is True.
    """
    return _save(frames, path, per_second, overwrite, ".gif")


def save_webp(frames: Frames, path: Name, per_second: float = 30, overwrite: bool = False) -> Path:
    """Like `save_gif`, but a WebP, which keeps every colour exactly."""
    return _save(frames, path, per_second, overwrite, ".webp")


def save_mp4(frames: Frames, path: Name, per_second: float = 30, overwrite: bool = False) -> Path:
    """Like `save_gif`, but an H.264 video. An odd side gets its last row or column twice."""
    return _save(frames, path, per_second, overwrite, ".mp4")


def _save(frames: Frames, path: Name, per_second: float, overwrite: bool, suffix: str) -> Path:
    if sys.platform == "emscripten":
        raise ValueError("a film can be saved only in the installed course, and not in a browser")
    if suffix == ".mp4" and not find_spec("imageio_ffmpeg"):
        command = "pip install imageio-ffmpeg"
        raise ImportError(f"an MP4 needs lib3d's video extra. Install it with: {command}")
    target, (encode, fastest) = Path(path).expanduser().resolve(), FORMATS[suffix]
    if target.suffix.lower() != suffix:
        raise ValueError(f"the file's name must end in {suffix}, not {target.name!r}")
    if target.exists() and not overwrite:
        raise FileExistsError(f"{target} exists: choose another name, or pass overwrite=True")
    per_second = valid.between(per_second, 0.1, fastest, "per_second")
    pictures = [valid.colors(frame, "frames", keep=np.uint8).copy() for frame in frames]
    shapes = sorted({picture.shape for picture in pictures})
    if len(shapes) != 1 or len(shapes[0]) != 3 or 0 in shapes[0]:
        raise ValueError(f"frames must be a list of pictures of one shape (H, W, 3), not {shapes}")
    encoded = io.BytesIO()
    encode(pictures, per_second, encoded)
    target.write_bytes(encoded.getvalue())
    return target


def _durations(count: int, per_second: float, tick: int) -> list[int] | int:
    """In milliseconds, each a whole number of ticks. Rounding the moments keeps the mean speed."""
    moments = np.round(np.arange(count + 1) * 1000 / tick / per_second).astype(int) * tick
    return np.diff(moments).tolist() if count > 1 else int(moments[1])


def _gif(pictures: list[np.ndarray], per_second: float, file: io.BytesIO) -> None:
    from PIL import Image

    # One palette for the whole film, so that what stands still does not flicker.
    height, width, _ = pictures[0].shape
    film = Image.fromarray(np.concatenate(pictures)).quantize(256)
    first, *rest = (film.crop((0, y, width, y + height)) for y in range(0, film.height, height))
    durations = _durations(len(pictures), per_second, 10)
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _webp(pictures: list[np.ndarray], per_second: float, file: io.BytesIO) -> None:
    from PIL import Image

    first, *rest = map(Image.fromarray, pictures)
    durations = _durations(len(pictures), per_second, 1)
    first.save(file, "WEBP", save_all=True, append_images=rest, duration=durations, lossless=True)


def _mp4(pictures: list[np.ndarray], per_second: float, file: io.BytesIO) -> None:
    import imageio_ffmpeg

    # The kind that every player takes stores colour for 2×2 blocks, so its sides are even.
    height, width, _ = pictures[0].shape
    padding = (0, height % 2), (0, width % 2), (0, 0)
    size = width + width % 2, height + height % 2
    options = ["-crf", "18", "-colorspace", "smpte170m", "-movflags", "+faststart"]
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "film.mp4")
        writer = imageio_ffmpeg.write_frames(
            video, size, fps=per_second, quality=None, macro_block_size=2, output_params=options
        )
        with contextlib.closing(writer):
            writer.send(None)
            for picture in pictures:
                writer.send(np.pad(picture, padding, "edge").tobytes())
        file.write(video.read_bytes())


# Each one's encoder, and the most pictures a second. Browsers slow down a film that is faster.
FORMATS: dict[str, tuple[Callable[[list[np.ndarray], float, io.BytesIO], None], int]] = {
    ".gif": (_gif, 50),
    ".webp": (_webp, 60),
    ".mp4": (_mp4, 240),
}
