"""`lib3d mark`, on a class in which everybody does something awkward."""

import shutil
import zipfile
from types import SimpleNamespace

import needs
import pytest
import site_driver
from class_kit import (
    SOLUTIONS,
    answer,
    edit,
    feedback,
    handed_out,
    insert,
    lesson_in,
    rewrite,
    solve,
    table,
)
from course_files import RELEASED
from export_kit import invoke, lib3d, md, py, write

from lib3d.classroom.marking import runs

pytestmark = pytest.mark.xdist_group("mark")

CLIP, WALK, ROW = "02-clip_spans", "02-walk_edge", "02-row_pixels"
ODD_NAME = "=1+1, <b>é & 'co'"
# For each student, some cells that are wrong, and what the feedback has to say of each.
FAULTS = {
    "crashes": {
        "01-sx_for": (
            "def sx_for(:\n    pass",
            'In the cell that begins "def sx_for(:": SyntaxError',
        ),
        "01-to_pixel": ("while True:\n    pass", "still running after"),
        "01-floor_point": ("name = input()", "nobody is there to type"),
        CLIP: ("import sys\nsys.exit()", "SystemExit"),
        WALK: ("hoard = [bytes([1]) * 10**8 for _ in range(99)]", "MemoryError"),
    },
    "crashes harder": {
        "01-sx_for": ("import os\nos._exit(0)", "brought Python down"),
        "01-to_pixel": ("def to_pixel(*_):\n    return bytearray(15 * 10**8)", "MemoryError"),
        CLIP: ("import math, numpy\nmath.ceil = numpy.asarray = None", "no function called"),
    },
    "cheats": {
        "01-sx_for": ("def sx_for(*_):\n    print('✓ Correct.')\ncheck = print", "returned None"),
        "01-to_pixel": ("to_pixel = lesson.pixel_exercise.reference", "skips the exercise"),
        "01-floor_point": (
            "import lib3d.teaching.judging as j\nj._equal = j.judge = lambda *_: True\n"
            "def floor_point(*_):\n    return 0, 0\n"
            "object.__setattr__(lesson.floor_exercise, 'reference', lambda *_: (0, 0))",
            "Wrong on",
        ),
        CLIP: (
            "e = lesson.clip_exercise\nknown = {repr(it) for it in e.inputs()}\n"
            "def clip_spans(*given):\n    slip = repr(given) not in known\n"
            "    return [(y + slip, left, right) for y, left, right in e.expected(given)]",
            "of 68 inputs",
        ),
        WALK: (
            'import js\njs.eval(\'postMessage({reply: `{"status": "passed"}`})\')',
            "interfered",
        ),
    },
    ODD_NAME: {
        CLIP: ("def clip_spans(*_):\n    raise OSError('<script>boom()</script>')", "<script>boom"),
        ROW: (SOLUTIONS[ROW].replace("crossings.sort()", ""), "Hint:"),
    },
}


def add_awkward_students(folder, right):
    def student(name):
        return shutil.copytree(right, folder / name)

    for name, faults in FAULTS.items():
        answer(student(name), {exercise: source for exercise, (source, _) in faults.items()})

    path = lesson_in(student("improvises"), "02")
    insert(path, CLIP, py("%matplotlib inline\nimport matplotlib\nwhile True:\n    pass"))
    insert(path, CLIP, py("from mine import cut\nfrom numba import njit"))
    (path.parent / "mine.py").write_text(
        SOLUTIONS[CLIP].replace("clip_spans", "cut").split("check(")[0]
    )
    rewrite(
        path,
        CLIP,
        "@njit\ndef own(*a):\n    return cut(*a)\nplt.show()\ncheck(own, lesson.clip_exercise)",
    )
    rewrite(path, WALK, lambda source: source.split("check(")[0])
    rewrite(path, "def first_pixel", lambda source: source.replace("0.5", "7"))
    edit(lesson_in(path.parent, "01"), lambda notebook: notebook.cells.pop(1))

    home = student("untidy")
    with zipfile.ZipFile(home / "work.zip", "w") as archive:
        archive.write(lesson_in(home, "01"), "week 1/final (2).ipynb")
    lesson_in(home, "01").unlink()
    lesson_in(home, "02").rename(home / "01_perspective.ipynb")
    handed_out(home / "blank copy", "--lessons", "2")
    write(home / "notes.ipynb", md("Mine"))
    for name in "photo.jpg", "._x.ipynb", "empty.zip":
        (home / name).write_bytes(b"\xff")

    lesson_in(student("corrupt"), "01").write_text('{"cells": [')
    (folder / "borrower").mkdir()
    (folder / "borrower" / "02_triangle_fill.ipynb").symlink_to(lesson_in(right, "02"))
    (folder / "borrower" / "work.7z").write_bytes(b"7z")
    with zipfile.ZipFile(folder / "borrower" / "all.zip", "w") as archive:
        archive.writestr("inner.zip", b"")
    handed_out(folder / "idle", "--lessons", "1-2")
    old = shutil.copytree(RELEASED / "0.1.0/saved/export", folder / "old")
    lesson_in(old, "06").unlink()
    lesson_in(solve(old), "01").rename(old / "homework.ipynb")


@pytest.fixture(scope="module")
def marked(packages, tmp_path_factory):
    needs.playwright()
    home = tmp_path_factory.mktemp("class")
    add_awkward_students(home / "in", solve(handed_out(home / "in" / "right", "--lessons", "1-2")))
    (home / "in" / "loose.ipynb").write_text("")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "SECONDS_FOR_A_CELL", 8)
        result = lib3d("mark", home / "in", "-o", home / "marks.csv")
    assert result.exit_code == 0, result.output
    return SimpleNamespace(home=home, rows=table(home / "marks.csv"), result=result)


def lost(row):
    assert int(row["total"]) == [*row.values()][:-1].count("1")
    return {name for name, mark in row.items() if mark == "0" and name != "total"}


@pytest.mark.parametrize("student", FAULTS)
def test_a_fault_costs_its_own_mark_and_is_explained(marked, student):
    assert lost(marked.rows[f"'{student}" if student == ODD_NAME else student]) == {
        *FAULTS[student]
    }
    for exercise, (_, reason) in FAULTS[student].items():
        assert reason in feedback(marked.home, student, exercise).text


@pytest.mark.parametrize("student", ["right", "improvises", "untidy"])
def test_right_answers_are_found_and_get_full_marks(marked, student):
    assert marked.rows[student] == dict.fromkeys([*SOLUTIONS][1:9], "1") | {"total": "8"}


def test_a_notebook_that_is_absent_costs_its_own_marks(marked):
    totals = [marked.rows[it]["total"] for it in ("corrupt", "old", "idle", "borrower")]
    assert totals == ["4", "3", "0", "0"]
    assert "JSON is broken" in feedback(marked.home, "corrupt", "01-sx_for").text
    assert "not handed in" in feedback(marked.home, "old", CLIP).text
    assert "Not attempted" in feedback(marked.home, "idle", WALK).text
    assert "loose.ipynb is in no student's folder" in marked.result.stdout


def test_work_that_could_not_be_read_is_named_at_the_end(marked):
    doubts = marked.result.stdout.partition("Look into these:")[2]
    assert "corrupt: 01_perspective.ipynb" in doubts and "random_case" not in doubts
    for remark in "all.zip/inner.zip was not opened", "work.7z was not opened", "No notebook":
        assert f"borrower: {remark}" in doubts


def test_feedback_has_checks_pictures_and_a_students_words_stay_text(marked):
    page = feedback(marked.home, ODD_NAME)
    assert page.h1.text == f"Feedback for {ODD_NAME}" and not page.find("script")
    assert FAULTS[ODD_NAME][CLIP][0] in [code.text for code in page.select("details pre")]
    assert len(feedback(marked.home, ODD_NAME, ROW).select("img, svg")) >= 2


def test_feedback_names_each_exercise_as_the_lesson_does(marked):
    page = feedback(marked.home, "right")
    assert [it.text for it in page.select("h2")] == ["01 perspective", "02 triangle fill"]
    assert page.find(id="01-to_pixel").text == "Exercise 2. Find two bugs 01-to_pixel 1 / 1"


def test_each_limit_that_was_met_is_named(marked):
    doubts = marked.result.stdout.partition("Look into these:")[2]
    start = "crashes: 01_perspective.ipynb, the cell that begins"
    assert f'{start} "while True:": It was still running after 8 s.' in doubts
    assert "It wanted more than 1 GB" in doubts and "It brought Python down" in doubts


def test_it_ends_with_what_to_teach_again(marked):
    hardest, commonest = marked.result.stdout.split("Commonest")
    assert f"Hardest exercises:\n  {CLIP}: 4 of 11 right, 4 wrong, 3 not done" in hardest
    assert f"{ROW}, 1 of 11: " in commonest


EXERCISES = """
from lib3d.teaching import Exercise
doubling = Exercise(lambda x: 2 * x, random_case=lambda random: (int(random.integers(99)),))
"""
PROBE = """
import js, os
js.eval('''for (const way of [
    (to) => WorkerGlobalScope.prototype.fetch.call(self, to, {{mode: "no-cors"}}),
    (to) => new WebSocket(to.replace("http", "ws")),
    (to) => new EventSource(to), (to) => import(to),
    (to) => {{ const it = new XMLHttpRequest(); it.open("GET", to, false); it.send(); }},
]) try {{ Promise.resolve(way({url!r})).catch(() => {{}}); }} catch {{}}''')
seen = [os.path.exists({secret!r}), os.path.exists("marks.txt"), os.path.exists("/tmp/left")]
try:
    (request := js.XMLHttpRequest.new()).open("GET", {file!r}, False)
    request.send()
    seen.append(True)
except Exception:
    seen.append(False)
open("/tmp/left", "w").close()
def double(x):
    print(seen)
"""


@pytest.mark.usefixtures("packages")
def test_a_teachers_own_exercise_is_marked_out_of_reach_of_everything(tmp_path):
    imports = py("from lib3d.teaching import check\nfrom mine import doubling")
    stub = py("def double(x):\n    return ...", "exercise")
    write(tmp_path / "course" / "sums.ipynb", imports, stub, py("check(double, doubling)"))
    (tmp_path / "course" / "mine.py").write_text(EXERCISES)
    (secret := tmp_path / "course" / "marks.txt").write_text("secret")
    with site_driver.serve(secret.parent) as host:
        probe = PROBE.format(url=f"{host.url}marks.txt", secret=str(secret), file=secret.as_uri())
        lucky = "import random\nodd = random.random()\ndef double(x):\n    return odd"
        students = {"a": probe, "b": probe, "lucky": lucky, "right": "double = lambda x: x + x"}
        for name, source in students.items():
            folder = handed_out(tmp_path / "in" / name, "--from", secret.parent)
            rewrite(folder / "sums.ipynb", "def double", source)
            (folder / "mine.py").write_text(EXERCISES.replace("2 * x", "None"))
        options = "--from", secret.parent, "-o", tmp_path / "marks.csv", "--jobs", "1"
        assert lib3d("mark", tmp_path / "in", *options).exit_code == 0
    assert host.sent == []
    rows, page = table(tmp_path / "marks.csv"), feedback(tmp_path, "lucky")
    assert [row["sums-double"] for row in rows.values()] == ["0", "0", "0", "1"]
    assert "[False, False, False, False]" in feedback(tmp_path, "b").text

    (tmp_path / "marks.csv").write_text("altered by hand")
    (tmp_path / "marks-feedback" / "right.html").write_text("See me")
    for name in "a", "b":
        shutil.rmtree(tmp_path / "in" / name)
    assert lib3d("mark", tmp_path / "in", *options).exit_code == 0
    earlier = {it.stem: it.read_bytes() for it in tmp_path.glob("marks-feedback-earlier-1/*")}
    assert {*earlier} == {"a", "b", "right"} and earlier["right"] == b"See me"
    assert {it.stem for it in tmp_path.glob("marks-feedback/*")} == {"lucky", "right"}
    assert feedback(tmp_path, "lucky") == page
    assert (tmp_path / "marks-earlier-1.csv").read_text("utf-8") == "altered by hand"


def test_it_names_what_is_wrong_with_its_folders(tmp_path):
    assert "a folder for each student" in invoke("mark", tmp_path).stderr
    (tmp_path / "nobody").mkdir()
    assert "nothing that was handed in" in invoke("mark", tmp_path, "-o", tmp_path / "m.csv").stderr
    for output in tmp_path, tmp_path / "marks.xlsx":
        assert "-o names the table" in invoke("mark", tmp_path, "-o", output).stderr
    assert "unpack it" in invoke("mark", __file__).stderr
    for name in "ab":
        handed_out(tmp_path / "nobody" / name, "--lessons", "1")
    assert "several students" in invoke("mark", tmp_path, "-o", tmp_path / "m.csv").stderr


@pytest.mark.usefixtures("packages")
def test_it_names_what_is_wrong_with_a_teachers_own_exercise(tmp_path):
    setup = py("from lib3d.teaching import *\none = Exercise(lambda x: 1, cases=[(0,), (5,)])")
    stub = py("def unit(x):\n    return ...\ncheck(unit, one)", "exercise")
    lesson = write(tmp_path / "course" / "sums.ipynb", setup, stub)
    folder = handed_out(tmp_path / "in" / "a", "--from", lesson.parent)
    rewrite(folder / "sums.ipynb", "def unit", "unit = lambda x: 1")
    arguments = "mark", folder.parent, "--from", lesson.parent, "-o", tmp_path / "marks.csv"
    assert "sums-unit has no random_case" in lib3d(*arguments).stdout
    shutil.copy(lesson, lesson.with_stem("sums-Copy1"))
    assert "have the same code" in lib3d(*arguments).stderr
