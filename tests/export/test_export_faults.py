"""What an export does when something is wrong."""

import contextlib
import errno
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from export_kit import export, invoke, lib3d, md, py, write
from needs import LINKS

from lib3d.export.files import write_whole
from lib3d.export.library import COURSE_FOLDER, find_notebooks

pytestmark = pytest.mark.xdist_group("export_faults")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    write(folder / "a_raises.ipynb", md("# A"), py("x = 1", "solution"), py("print(x)"))
    write(folder / "b_good.ipynb", md("# Good\n\nSee [the broken one](a_raises.ipynb)."))
    write(folder / "c_dies.ipynb", py("import os; os._exit(1)"))
    write(
        folder / "d_figure.ipynb", py("from lib3d.teaching import *\nexplore(alt='a')(lambda: q)")
    )
    write(folder / "e_interact.ipynb", py("from ipywidgets import *\ninteract(lambda n=0: 1 / n)"))
    (folder / "f_text.ipynb").write_text("hello")
    (folder / "g_list.ipynb").write_text("[1]")
    (folder / "h_binary.ipynb").write_bytes(bytes(range(128, 256)))
    (folder / "i_no_cells.ipynb").write_text('{"nbformat": 4}')
    write(folder / "j_odd.ipynb", md("![a](%00.png)"))
    (folder / "empty").mkdir()
    others = [folder / "missing.ipynb", folder / "empty", "99"]
    options = ["--edition", "student", "--timeout", 60, "-o", folder / "out"]
    result = lib3d("export", folder, *others, *options)
    return SimpleNamespace(result=result, out=folder / "out")


@pytest.mark.parametrize(
    "message",
    [
        r"a_raises.ipynb: cell 3 \(print\(x\)\) raised NameError: .*without its solution",
        r"c_dies.ipynb: cell 1 .* killed the kernel",
        r"d_figure.ipynb: cell 1 .* has a figure that fails: .*NameError",
        r"e_interact.ipynb: cell 1 .* raised ZeroDivisionError",
        r"f_text.ipynb: is not a Jupyter notebook",
        r"g_list.ipynb: is not a Jupyter notebook",
        r"h_binary.ipynb: is not a Jupyter notebook",
        r"i_no_cells.ipynb: is not a Jupyter notebook",
        r"j_odd.ipynb: could not be exported: ValueError",
        r"missing.ipynb: cannot be read: No such file",
        r"empty: this folder holds no notebooks",
        r"99: the course has no such lesson",
    ],
)
def test_each_fault_is_named(mixed, message):
    assert re.search(f"error: .*{message}", mixed.result.stderr), mixed.result.stderr


def test_the_other_lessons_still_export_and_do_not_link_to_the_broken(mixed):
    assert mixed.result.exit_code == 1
    assert sorted(file.name for file in mixed.out.iterdir()) == ["b_good.html", "index.html"]
    assert not [file for file in mixed.out.iterdir() if "a_raises" in file.read_text("utf-8")]


def test_a_cell_that_never_ends_is_stopped_at_the_limit(tmp_path):
    source = write(tmp_path / "a.ipynb", py("import time\nwhile True: time.sleep(0.1)"))
    result = lib3d("export", source, "--timeout", 1, "-o", tmp_path)
    assert result.exit_code == 1
    assert "cell 1 (import time) was still running after 1 s" in result.stderr


@pytest.mark.parametrize("name", ["in", pytest.param("alias", marks=LINKS)])
def test_it_refuses_to_overwrite_its_source(tmp_path, name):
    source = write(tmp_path / "in" / "a.ipynb", md("Mine.", "solution"))
    before = source.read_bytes()
    if not (folder := tmp_path / name).exists():
        folder.symlink_to(source.parent)
    result = lib3d("export", source, "--to", "notebook", "--edition", "student", "-o", folder)
    assert result.exit_code == 1 and "would overwrite the source" in result.stderr
    assert source.read_bytes() == before


def test_no_file_of_an_export_overwrites_another(tmp_path):
    first, second = (write(tmp_path / n / "index.ipynb", md(f"# Of {n}")) for n in ("x", "y"))
    result = lib3d("export", first, first, second, "-o", tmp_path / "out")
    assert result.exit_code == 1 and result.stderr.count("rename one of them") == 1
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "<title>Of x" in page and 'href="index-all.html"' in page
    assert 'href="index.html"' in (tmp_path / "out" / "index-all.html").read_text("utf-8")


def test_an_output_folder_that_is_a_file_is_refused(tmp_path):
    source = write(tmp_path / "a.ipynb", md("# A"))
    result = lib3d("export", source, "-o", source)
    assert result.exit_code == 1 and "is a file" in result.stderr


@pytest.mark.parametrize("form", ["html", "slides", "pdf", "notebook"])
def test_an_unwritable_folder_is_refused_before_anything_runs(tmp_path, monkeypatch, form):
    def denied(path, *others, **options):
        if path.parent == tmp_path / "out":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, *others, **options)

    # No permission bits would keep out a test that runs as root.
    real_open = Path.open
    monkeypatch.setattr(Path, "open", denied)
    monkeypatch.setattr("lib3d.export.paper.open_printer", contextlib.nullcontext)
    source = write(tmp_path / "a.ipynb", py("1"))
    result = invoke("export", source, "--to", form, "-o", tmp_path / "out")
    assert result.exit_code == 1 and "running" not in result.stderr
    assert f"cannot write in the folder {tmp_path / 'out'}: Permission denied" in result.stderr


def test_a_folder_in_a_files_place_is_refused_before_anything_runs(tmp_path):
    (tmp_path / "out" / "a.html").mkdir(parents=True)
    result = lib3d("export", write(tmp_path / "a.ipynb", py("1")), "-o", tmp_path / "out")
    assert result.exit_code == 1 and "running" not in result.stderr
    assert "a.html, which is a folder" in result.stderr


def test_a_link_to_a_lesson_exported_earlier_is_kept(tmp_path):
    export(write(tmp_path / "a.ipynb", md("# A")), "-o", tmp_path / "out")
    export(write(tmp_path / "b.ipynb", md("[A](a.ipynb)")), "-o", tmp_path / "out")
    assert '<a href="a.html">' in (tmp_path / "out" / "b.html").read_text("utf-8")


def test_lessons_are_found_by_number_and_in_reading_order(tmp_path):
    assert find_notebooks("1") == find_notebooks("01") == [COURSE_FOLDER / "01_perspective.ipynb"]
    for name in "week 10", "Week 2", ".hidden":
        write(tmp_path / f"{name}.ipynb")
    assert [path.stem for path in find_notebooks(str(tmp_path))] == ["Week 2", "week 10"]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def half(descriptor):
        os.ftruncate(descriptor, 1)
        raise KeyboardInterrupt

    (tmp_path / "a.html").write_text("old")
    monkeypatch.setattr(os, "fsync", half)
    with pytest.raises(KeyboardInterrupt):
        write_whole(tmp_path / "a.html", b"new")
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
def test_kernels_run_side_by_side_and_end_with_an_interrupted_export(tmp_path):
    for name in "abc":
        wait = f"import time; open('{name}.started', 'w').close(); time.sleep(600)"
        write(tmp_path / f"{name}.ipynb", py(wait))
    command = [sys.executable, "-c", "from lib3d.cli import app; app()", "export", ".", "--jobs=2"]
    with psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, encoding="utf-8") as process:
        deadline = time.monotonic() + 180
        while len(list(tmp_path.glob("*.started"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
        kernels = process.children()
        process.send_signal(signal.SIGTERM)
        said = process.communicate(timeout=120)[1]
    assert process.returncode != 0
    assert sorted(file.stem for file in tmp_path.glob("*.started")) == ["a", "b"]
    assert len(kernels) == 2 and not any(kernel.is_running() for kernel in kernels)
    assert sorted(line.split()[-2:] for line in said.strip().splitlines()) == [
        ["running", "a.ipynb"],
        ["running", "b.ipynb"],
    ]
    assert list((tmp_path / "lessons").iterdir()) == []
