"""The kernel's side of the upload button. test_upload_in_jupyterlab.py has the browser's."""

import pytest
from full_disk import room_for

from lib3d.teaching import upload as uploading
from lib3d.teaching.upload import Upload


@pytest.fixture
def upload(screen, tmp_path, monkeypatch):
    monkeypatch.setattr(uploading, "PIECE", 4)
    return Upload(tmp_path / "uploads")


def choose(upload, files, pieces=1000, choice=1):
    """Act as the browser, which stops after so many `pieces`."""
    asked, contents = [], list(files.values())
    upload.status.send = asked.append
    sizes = [[name, len(content)] for name, content in files.items()]
    upload.chooser._handle_custom_msg({"choice": choice, "files": sizes}, [])
    while asked and (pieces := pieces - 1) >= 0:
        wanted = asked.pop()
        piece = contents[wanted["file"]][wanted["start"] : wanted["end"]]
        upload.chooser._handle_custom_msg({"choice": choice}, [memoryview(piece)])


def held(upload):
    return {path.name: path.read_bytes() for path in upload.path.parent.iterdir()}


def test_later_files_join_the_model_and_a_new_model_starts_afresh(upload):
    cow = {"cow.OBJ": b"0123456789", "cow.mtl": b"", "hide.png": b"1234"}
    choose(upload, cow)
    choose(upload, {"horn.JPG": b"abcde", "cow.mtl": b"mended"})
    assert held(upload) == cow | {"horn.JPG": b"abcde", "cow.mtl": b"mended"}
    first = upload.path
    for number in range(10):
        choose(upload, {"cow.OBJ": b"%d" % number})
    assert held(upload) == {"cow.OBJ": b"9"}
    assert first.read_bytes() == cow["cow.OBJ"]
    assert Upload(upload.folder).path == upload.path


@pytest.mark.parametrize("names", [["new.fbx"], ["a.obj", "b.stl"], ["model.zip", "a.png"]])
def test_a_refused_choice_keeps_the_model_and_names_it(upload, names):
    choose(upload, {"old.stl": b"old"})
    choose(upload, dict.fromkeys(names, b"new"))
    assert held(upload) == {"old.stl": b"old"}
    assert "exactly one model" in upload.status.value and "old.stl" in upload.status.value


def test_a_texture_needs_a_model_and_leaves_no_folder_without_one(upload):
    choose(upload, {"hide.png": b"1"})
    assert "exactly one model" in upload.status.value and not upload.folder.exists()


def test_half_a_file_is_never_a_model(upload):
    choose(upload, {"cut.obj": bytes(12)}, pieces=1)
    assert upload.path is None and "33%" in upload.status.value
    choose(upload, {"next.obj": b"whole file"}, pieces=1, choice=2)
    upload.chooser._handle_custom_msg({"choice": 1}, [b"late"])
    upload.chooser._handle_custom_msg({"choice": 2, "error": "It has moved."}, [])
    assert "It has moved." in upload.status.value
    assert list(upload.folder.iterdir()) == []


def test_a_full_disk_keeps_the_model_with_all_its_old_files(upload):
    choose(upload, cow := {"cow.obj": b"1", "cow.mtl": b"old", "hide.png": b"old"})
    for files in {"hide.png": bytes(99), "cow.mtl": b"new"}, {"pig.obj": bytes(99), "a.png": b"1"}:
        with room_for(50):
            choose(upload, files)
        assert "Nothing was uploaded" in upload.status.value and held(upload) == cow
    assert list(upload.folder.iterdir()) == [upload.path.parent]


def test_a_folder_that_cannot_be_made_is_reported(upload):
    upload.folder.write_text("a file")
    choose(upload, {"cow.obj": b"1"})
    assert "Nothing was uploaded" in upload.status.value and "uploads" in upload.status.value


def test_a_name_stays_a_name(upload):
    choose(upload, {"../../a&b.obj": b"1"})
    assert upload.path == upload.folder / "1" / "a&b.obj"
    assert upload.status.value.count("a&amp;b.obj") == 2


def test_a_typed_path_comes_first_and_says_what_it_hides(upload, tmp_path, capsys):
    assert upload.choose("", tmp_path) == tmp_path
    choose(upload, {"cow.obj": b"1"})
    assert upload.choose("", tmp_path) == upload.path and not capsys.readouterr().out
    assert upload.choose("pig.stl", tmp_path).name == "pig.stl"
    assert "cow.obj" in capsys.readouterr().out
