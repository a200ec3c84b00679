"""Images give the colours that a viewer shows, or an error that names the file."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from lib3d.files.images import read_image

PICTURE = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "PCX", "TGA", "BMP", "GIF", "TIFF"])
def test_a_path_and_bytes_give_the_saved_pixels(kind, tmp_path):
    path = tmp_path / "no suffix"
    path.write_bytes(saved(Image.fromarray(PICTURE), kind))
    for source in path, str(path), path.read_bytes():
        assert np.array_equal(read_image(source), PICTURE)


@pytest.mark.parametrize("kind", ["PNG", "PCX", "TGA"])
def test_palette_and_grey(kind):
    grey = Image.fromarray(np.array([[0, 1]], np.uint8))
    assert read_image(saved(grey, kind)).tolist() == [[[0, 0, 0], [1, 1, 1]]]
    grey.putpalette([10, 20, 30, 200, 100, 0] + [0] * 762)
    assert read_image(saved(grey, kind)).tolist() == [[[10, 20, 30], [200, 100, 0]]]


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled(kind):
    image = Image.fromarray(np.array([[0, 257, 32896, 65535]], np.uint16))
    assert read_image(saved(image, kind))[0, :, 1].tolist() == [0, 1, 128, 255]


def test_white_shows_through_transparency():
    image = Image.fromarray(np.array([[(9, 9, 9, 0), (0, 0, 255, 51), (1, 2, 3, 255)]], np.uint8))
    assert read_image(saved(image)).tolist() == [[[255, 255, 255], [204, 204, 255], [1, 2, 3]]]
    for keyed in np.array([[1, 0]], np.uint8), np.array([[1, 0]], np.uint16):
        file = saved(Image.fromarray(keyed), transparency=1)
        assert read_image(file)[0, :, 0].tolist() == [255, 0]


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_photograph_taken_sideways_comes_out_upright(mode):
    image = Image.new("RGB", (64, 32), "blue")
    image.paste("red", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6  # The stored left edge is the top.
    pixels = read_image(saved(image.convert(mode), "JPEG", exif=exif))
    assert pixels.shape == (64, 32, 3)
    assert np.allclose(pixels[[4, 60], 16], [(255, 0, 0), (0, 0, 255)], atol=4)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("turn", range(1, 9))
def test_the_orientation_can_be_ignored(kind, turn):
    exif = Image.Exif()
    exif[0x0112] = turn
    file = saved(Image.fromarray(PICTURE), kind, exif=exif, lossless=True)
    assert np.array_equal(read_image(file, upright=False), PICTURE)
    assert np.array_equal(read_image(file), PICTURE) == (turn == 1)


@pytest.mark.filterwarnings("error")
def test_transparency_can_be_ignored():
    indexed = Image.fromarray(np.array([[0]], np.uint8))
    indexed.putpalette([9, 9, 9])
    for file in (
        saved(Image.new("RGBA", (1, 1), (9, 9, 9, 0))),
        saved(Image.new("LA", (1, 1), (9, 0))),
        saved(indexed, transparency=b"\x40"),
        saved(indexed, "GIF", transparency=0),
        saved(Image.fromarray(np.array([[9 * 257]], np.uint16)), transparency=9 * 257),
    ):
        assert read_image(file, opaque=True).tolist() == [[[9, 9, 9]]]


def pcx(planes, bits, width, padding, colors=b""):
    """A PCX of `planes`, which are bytes of shape (rows, planes, bytes in a row)."""
    rows = np.pad(planes, ((0, 0), (0, 0), (0, padding)), constant_values=77)
    header = struct.pack("<4B4H4x", 10, 5, 1, bits, 2, 3, width + 1, len(rows) + 2)
    header += colors.ljust(49, b"\0") + struct.pack("<BH", *rows.shape[1:])
    return header.ljust(128, b"\0") + b"".join(bytes([0xC1, byte]) for byte in rows.ravel())


@pytest.mark.parametrize("padding", [0, 1, 2, 3, 9])
@pytest.mark.parametrize("width", [1, 3, 4, 7])
def test_pcx_rows_may_be_padded_by_any_amount(padding, width, tmp_path):
    picture = PICTURE[:, :width]
    (path := tmp_path / "a.pcx").write_bytes(pcx(picture.transpose(0, 2, 1), 8, width, padding))
    assert np.array_equal(read_image(path), picture)
    colors = np.random.default_rng(1).integers(0, 256, (256, 3), np.uint8)
    indices = picture[:, None, :, 0]
    file = pcx(indices, 8, width, padding) + b"\x0c" + colors.tobytes()
    assert np.array_equal(read_image(file), colors[indices[:, 0]])
    bits = np.packbits(indices >> np.arange(4)[:, None] & 1, axis=2)
    file = pcx(bits, 1, width, padding, colors[:16].tobytes())
    assert np.array_equal(read_image(file), colors[indices[:, 0] & 15])


def claiming(width, height):
    file = saved(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", width, height) + file[24:29]
    return file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not an image"),
        (b"some text", "not an image"),
        (saved(Image.fromarray(PICTURE))[:80], "truncated"),
        (saved(Image.new("F", (2, 2)), "TIFF"), "8 or 16 bits"),
        *((claiming(side, side), "scale it down") for side in (8193, 10_000, 60_000)),
    ],
    ids=range(7),
)
def test_an_unreadable_file_is_named(content, words, tmp_path):
    (tmp_path / "wall.png").write_bytes(content)
    with pytest.raises(ValueError, match=rf"wall\.png.*{words}"):
        read_image(tmp_path / "wall.png")
    with pytest.raises(ValueError, match=f"the upload.*{words}"):
        read_image(content, "the upload")


def test_what_is_no_file_is_named(tmp_path):
    for path in tmp_path / "gone.png", tmp_path:
        with pytest.raises(ValueError, match=f"{path.name}: there is no such file"):
            read_image(path)
    with pytest.raises(TypeError, match="path or the bytes"):
        read_image(PICTURE)
