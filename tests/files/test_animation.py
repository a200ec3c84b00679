"""GIFs, WebPs and MP4s, read back from disk."""

import sys
import tracemalloc

import imageio_ffmpeg
import numpy as np
import pytest
from full_disk import contents, room_for
from PIL import Image, ImageSequence

from lib3d import Camera, render
from lib3d.files import reel
from lib3d.files.animation import save_gif, save_mp4, save_webp
from lib3d.geometry.shapes import box

FRAMES = [render(box(40, 30, 20), Camera(yaw=yaw), light=(1, 2, -3)) for yaw in range(0, 90, 15)]
NOISE = np.random.default_rng(0).integers(0, 256, (12, 48, 64, 3), np.uint8)
each_format = pytest.mark.parametrize(
    ("save", "name"), [(save_gif, "a.gif"), (save_webp, "a.webp"), (save_mp4, "a.mp4")]
)


def read(path):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(gif)]
    return np.array(frames), [frame.info["duration"] for frame in frames]


def test_few_colors_come_back_exactly_and_at_the_right_speed(tmp_path):
    pixels, durations = read(save_gif(iter(FRAMES), tmp_path / "box.gif"))
    assert np.array_equal(pixels, [frame.pixels for frame in FRAMES])
    assert durations == [30, 40, 30, 30, 40, 30]


def test_a_webp_keeps_every_color_and_loops(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (3, 21, 33, 3))
    pixels, durations = read(save_webp(frames, tmp_path / "noise.webp", 60))
    assert np.array_equal(pixels, frames) and durations == [17, 16, 17]


def test_an_mp4_of_odd_size_has_every_frame_in_its_colors(tmp_path):
    frames = np.array(FRAMES)[:, :199, :319]
    video = imageio_ffmpeg.read_frames(str(save_mp4(frames, tmp_path / "-it's mine.mp4", 12.5)))
    about = next(video)
    assert (about["size"], about["fps"], about["codec"]) == ((320, 200), 12.5, "h264")
    pixels = np.array([np.frombuffer(frame, np.uint8).reshape(200, 320, 3) for frame in video])
    gaps = abs(pixels[:, :199, :319] - 1.0 * frames)
    assert gaps.mean() < 2 and gaps[:, 92:108, 152:168].mean() < 3


def test_without_its_extra_an_mp4_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(ImportError, match=r"video extra.*pip install imageio-ffmpeg"):
        save_mp4(FRAMES, tmp_path / "a.mp4")


def test_what_stands_still_does_not_flicker(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (3, 20, 30, 3))
    frames[:, :10] = frames[0, :10]
    pixels, _ = read(save_gif(frames, tmp_path / "noise.gif"))
    assert len(pixels) == 3 and (pixels[:, :10] == pixels[0, :10]).all()
    assert abs(pixels - frames).mean() < 16


@pytest.mark.parametrize("count", [1, 3])
def test_a_picture_that_never_changes_keeps_its_time(tmp_path, count):
    assert sum(read(save_gif(FRAMES[:1] * count, tmp_path / "still.gif", 10))[1]) == 100 * count


def test_a_file_is_replaced_only_on_request(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = tmp_path / "mine.gif"
    mine.write_text("precious")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        save_gif(FRAMES, "mine.gif")
    assert mine.read_text("utf-8") == "precious"
    assert save_gif(FRAMES, "mine.gif", overwrite=True) == mine.resolve()
    assert mine.read_bytes().startswith(b"GIF89a")


@pytest.mark.parametrize(
    ("frames", "name", "per_second", "message"),
    [
        ([], "a.gif", 30, "list of pictures"),
        (FRAMES[0].pixels, "a.gif", 30, "list of pictures"),
        ([FRAMES[0], FRAMES[1].pixels[1:]], "a.gif", 30, "one shape"),
        ([np.full((4, 4, 3), 300)], "a.gif", 30, "from 0 to 255"),
        (FRAMES, "a.png", 30, r"end in \.gif"),
        (FRAMES, "a.gif", 60, "per_second"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, frames, name, per_second, message):
    with pytest.raises(ValueError, match=message):
        save_gif(frames, tmp_path / name, per_second)
    assert not list(tmp_path.iterdir())


def test_all_of_256_colors_come_back_exactly(tmp_path):
    colors = np.array(list(np.ndindex(8, 8, 4))) + 100
    frames = colors[np.random.default_rng(0).permuted(np.arange(1024) % 256)].reshape(4, 16, 16, 3)
    assert np.array_equal(read(save_gif(frames, tmp_path / "a.gif"))[0], frames)


def test_what_stands_still_between_two_moving_things_is_stored_once(tmp_path):
    frames = np.array([NOISE[0] // 64 * 64] * 10)
    for number, frame in enumerate(frames):
        frame[0, number] = frame[-1, -number] = 255
    film, still = save_gif(frames, tmp_path / "a.gif"), save_gif(frames[:1], tmp_path / "b.gif")
    assert np.array_equal(read(film)[0], frames) and film.stat().st_size < 2 * still.stat().st_size


def test_small_vivid_things_keep_their_colors_even_in_one_frame(tmp_path):
    y, x = np.indices((200, 320))
    frames = np.array([np.dstack([20 + x // 4, 40 + y // 2, 70 + (x + y) // 4])] * 20)
    for number, frame in enumerate(frames):
        frame[90:94, 4 * number : 4 * number + 4] = 0, 165, 0
    frames[13, 40:42, 200:202] = 255, 150, 180
    errors = abs(read(save_gif(frames, tmp_path / "a.gif"))[0] - frames)
    assert errors.max() <= 6 and errors.mean() < 1.5


@each_format
def test_a_long_film_is_never_in_memory_at_once(tmp_path, save, name):
    def peak(count):
        tracemalloc.start()
        try:
            frames = (np.roll(FRAMES[1].pixels, number, 1) for number in range(count))
            save(frames, tmp_path / name, overwrite=True)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) - peak(10) < 5 * FRAMES[1].pixels.nbytes


@pytest.mark.parametrize(("save", "name"), [(save_gif, "a.gif"), (save_webp, "a.webp")])
def test_a_generator_may_reuse_its_array_in_a_film_too_long_for_memory(
    tmp_path, monkeypatch, save, name
):
    monkeypatch.setattr(reel, "MOST_IN_MEMORY", 3000)
    canvas = FRAMES[0].pixels.copy()
    frames = (np.copyto(canvas, frame.pixels) or canvas for frame in FRAMES)
    assert np.array_equal(read(save(frames, tmp_path / name))[0], FRAMES)
    with pytest.raises(OSError, match="in the temporary folder"), room_for(4000):
        save(FRAMES * 3, tmp_path / f"long-{name}")


@each_format
@pytest.mark.parametrize("share", [0.1, 0.99])
def test_a_full_disk_is_an_error_and_keeps_the_old_film(tmp_path, save, name, share):
    old = save(NOISE, tmp_path / name).read_bytes()
    with pytest.raises(OSError, match=f"{name}|ffmpeg could not"), room_for(int(share * len(old))):
        save(NOISE, tmp_path / name, overwrite=True)
    assert contents(tmp_path) == {name: old}


def test_ffmpegs_own_reason_is_passed_on(tmp_path):
    with pytest.raises(OSError, match=r"(?s)ffmpeg could not.*invalid width"):
        save_mp4(np.zeros((30, 4, 40_000, 3), np.uint8), tmp_path / "a.mp4")
    assert not contents(tmp_path)


@each_format
@pytest.mark.parametrize("error", [KeyboardInterrupt(), FileNotFoundError(2, "Gone", "cow.obj")])
def test_a_generator_that_fails_keeps_the_old_film(tmp_path, save, name, error):
    def frames():
        yield from FRAMES
        raise error

    (tmp_path / name).write_text("old")
    with pytest.raises(type(error)) as caught:
        save(frames(), tmp_path / name, overwrite=True)
    assert caught.value is error and contents(tmp_path) == {name: b"old"}


@each_format
def test_a_missing_folder_is_named_before_a_frame_is_drawn(tmp_path, save, name):
    frames = iter(FRAMES)
    with pytest.raises(FileNotFoundError, match=r"there is no folder .*films"):
        save(frames, tmp_path / "films" / name)
    assert next(frames) is FRAMES[0]
