"""A file is written whole or not at all, whoever writes it."""

import errno
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from full_disk import contents, room_for
from typer.testing import CliRunner

from lib3d.cli import app
from lib3d.course.own_renderer import start
from lib3d.course.your_own_model import write_for_printing
from lib3d.export.files import write_whole
from lib3d.export.notebooks import LessonError
from lib3d.files.whole import whole_file, write_file
from lib3d.teaching import keep

NOISE = np.random.default_rng(0).integers(0, 256, (60, 60, 3))


@pytest.fixture(params=["with links", "without links"])
def any_disk(request, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    if request.param == "without links":
        monkeypatch.setattr(os, "link", refuse)


def test_a_file_has_its_name_only_once_it_is_whole(tmp_path, any_disk):
    path = tmp_path / ("long" * 62 + ".txt")
    with whole_file(path) as file:
        file.write(b"new")
        assert not list(tmp_path.glob("*.txt"))
    assert contents(tmp_path) == {path.name: b"new"}


def test_a_file_that_comes_meanwhile_is_spared(tmp_path, any_disk):
    with pytest.raises(FileExistsError, match=r"a\.txt"), whole_file(tmp_path / "a.txt"):
        (tmp_path / "a.txt").write_text("mine")
    assert contents(tmp_path) == {"a.txt": b"mine"}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), FileNotFoundError(2, "Gone", "cow.obj")])
def test_the_writers_own_failure_keeps_the_old_file_and_its_own_words(tmp_path, error):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(type(error)) as caught, whole_file(path, overwrite=True) as file:
        file.write(b"half")
        raise error
    assert caught.value is error and contents(tmp_path) == {"a.txt": b"old"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_a_private_file_stays_private_and_a_new_one_is_ordinary(tmp_path):
    (tmp_path / "usual").touch()
    write_file(path := tmp_path / "marks.csv", b"old")
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode
    path.chmod(0o600)
    write_file(path, b"new", overwrite=True)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o600)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(LessonError, match=r"cannot write .*a\.txt: there is no folder .*gone$"):
        write_whole(tmp_path / "gone/a.txt", b"new")


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (lambda folder: write_whole(folder / "train.stl", bytes(5000)), "train.stl"),
        (write_for_printing, "train.stl"),
        (lambda folder: keep(NOISE, str(folder / "mine")), "mine.png"),
        (lambda folder: start(str(folder / "mine.py")), "mine.py"),
    ],
)
def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path, monkeypatch, write, name):
    monkeypatch.setenv("LIB3D_MODE", "live")
    (tmp_path / "train.stl").write_text("old")
    with pytest.raises((OSError, LessonError), match=name), room_for(4000):
        write(tmp_path)
    assert contents(tmp_path) == {"train.stl": b"old"}


def test_new_can_be_run_again_once_there_is_room(tmp_path):
    command = ["new", str(tmp_path / "mine.py")]
    with room_for(4000):
        result = CliRunner().invoke(app, command)
    assert result.exit_code == 1 and "cannot write" in result.stderr and not contents(tmp_path)
    assert CliRunner().invoke(app, command).exit_code == 0


def test_a_file_that_windows_will_not_replace_is_kept_and_the_cause_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", refuse)
    (path := tmp_path / "marks.csv").write_text("old")
    with path.open(), pytest.raises(LessonError, match=r"marks\.csv: .* has it open"):
        write_whole(path, b"new")
    assert contents(tmp_path) == {"marks.csv": b"old"}
