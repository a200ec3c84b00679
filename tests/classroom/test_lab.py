"""`lib3d lab`."""

import os
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
from class_kit import SOLUTIONS, answer, edit, handed_out, lesson_in, place_of, rewrite
from export_kit import export, lib3d, md, py, write
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary

from lib3d.classroom.record import RECORD, VERSIONS
from lib3d.export.exercises import exercises_in
from lib3d.export.library import COURSE_FOLDER, notebooks_in
from lib3d.export.notebooks import read_notebook


def test_lab_copies_what_is_missing_and_keeps_a_learners_work(tmp_path, monkeypatch):
    launches = []
    monkeypatch.setattr(LabApp, "launch_instance", launches.append)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        os, "environ", {k: v for k, v in os.environ.items() if k != "PYTHONSTARTUP"}
    )
    first, *_ = course = notebooks_in(COURSE_FOLDER)
    folder = tmp_path / "lib3d-course"
    assert lib3d("lab", "--no-browser").exit_code == 0
    for source in course:
        assert read_notebook(folder / source.name).cells == read_notebook(source).cells
    assert NotebookNotary().check_signature(read_notebook(folder / first.name))
    assert f"--ServerApp.root_dir={folder}" in launches[0] and launches[0][-1] == "--no-browser"
    assert "lib3d.teaching" in Path(os.environ["PYTHONSTARTUP"]).read_text("utf-8")
    assert f"--LabApp.default_url=/lab/tree/{first.name}" in launches[0]

    (folder / first.name).write_text("my work")
    assert f"0 lessons copied, {len(course)} already" in lib3d("lab", folder, "--copy-only").stdout
    assert (folder / first.name).read_text("utf-8") == "my work" and len(launches) == 1


def test_lab_has_a_student_edition(tmp_path):
    assert lib3d("lab", tmp_path / "class", "--edition", "student", "--copy-only").exit_code == 0
    for source in notebooks_in(COURSE_FOLDER):
        cells = read_notebook(source).cells
        kept = [c for c in cells if not {"solution", "teacher"} & set(c.metadata.get("tags", []))]
        assert len(kept) < len(cells)
        assert read_notebook(tmp_path / "class" / source.name).cells == kept


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The names of a course of three short lessons, in place of the real one."""
    for number in "123":
        cells = py("...", "exercise"), md("SECRET", "solution"), md("NOTES", "teacher")
        path = write(tmp_path / "course" / f"0{number}_lesson.ipynb", *cells)
        edit(path, lambda notebook: notebook.metadata.update(lib3d={"outputs_of": "0"}))
    for module in "classroom.course", "export.stamps":
        monkeypatch.setattr(f"lib3d.{module}.COURSE_FOLDER", tmp_path / "course")
    return [path.name for path in notebooks_in(tmp_path / "course")]


def copied(folder, edition, is_stamped=True):
    """A folder that `lab` has filled. Version 0.1.0 left no sign of the edition."""
    assert lib3d("lab", folder, "--edition", edition, "--copy-only").exit_code == 0
    if not is_stamped:
        for name in RECORD, VERSIONS:
            (folder / name).unlink()
        for path in folder.iterdir():
            edit(path, lambda notebook: notebook.metadata.update(lib3d={"outputs_of": "0"}))
    return folder


@pytest.mark.parametrize("is_stamped", [True, False])
@pytest.mark.parametrize(("edition", "other"), [("student", "teacher"), ("teacher", "student")])
def test_a_folder_keeps_its_edition(tmp_path, course, edition, other, is_stamped):
    folder = copied(tmp_path / "mine", edition, is_stamped)
    own = md("<details><summary>Solution</summary>Mine.</details>", "solution")
    edit(folder / course[0], lambda notebook: notebook.cells.append(own))
    write(folder / "notes.ipynb", own)
    for name in course[1:]:
        (folder / name).unlink()

    refused = lib3d("lab", folder, "--edition", other, "--copy-only")
    assert refused.exit_code == 1 and f"holds the {edition} edition" in refused.stderr
    assert not (folder / course[1]).exists()
    result = lib3d("lab", folder, "--copy-only")
    assert f"the {edition} edition" in result.stdout and result.stderr == ""
    assert ("SECRET" in (folder / course[1]).read_text("utf-8")) == (edition == "teacher")


def test_an_emptied_students_folder_stays_one_until_it_is_given_the_other(tmp_path, course):
    folder = copied(tmp_path / "mine", "student")
    for options, edition in ([], "student"), (["--edition=teacher"], "teacher"), ([], "teacher"):
        for name in course:
            (folder / name).unlink()
        assert f"the {edition} edition" in lib3d("lab", folder, "--copy-only", *options).stdout


def test_lessons_copied_in_by_hand_decide_the_edition(tmp_path, course):
    folder = copied(tmp_path / "mine", "student")
    (folder / course[2]).unlink()
    shutil.copy(tmp_path / "course" / course[0], folder)
    result = lib3d("lab", folder, "--copy-only")
    assert f"there are solutions in {course[0]}" in result.stderr
    assert "SECRET" not in (folder / course[2]).read_text("utf-8")

    for name in course[1:]:
        (folder / name).unlink()
    assert "the teacher edition" in lib3d("lab", folder, "--copy-only").stdout


def test_lab_gives_students_no_lesson_that_was_saved_with_its_answer(tmp_path, course):
    html = '<p class="l3-check l3-passed">'
    path, options = tmp_path / "course" / course[1], ("--edition", "student", "--copy-only")
    passed = nbformat.v4.new_output("display_data", {"text/html": html})
    edit(path, lambda notebook: notebook.cells[0].outputs.append(passed))
    rewrite(path, "...", f"display({{'text/html': {html!r}}}, raw=True)")
    result = lib3d("lab", tmp_path / "class", *options)
    assert result.exit_code == 1 and course[1] in result.stderr and "passes" in result.stderr
    assert not (tmp_path / "class").exists()


def test_a_saved_correct_under_a_restored_stub_is_run_away(tmp_path):
    lib3d("lab", tmp_path / "mine", "--lessons", "0", "--copy-only")
    passed = nbformat.v4.new_output("display_data", {"text/html": '<p class="l3-check l3-passed">'})
    edit(
        lesson_in(tmp_path / "mine", "00"),
        lambda notebook: notebook.cells[place_of(notebook, "00-address")].update(outputs=[passed]),
    )
    text = lesson_in(handed_out(tmp_path / "class", "--from", tmp_path / "mine"), "00").read_text(
        "utf-8"
    )
    assert "l3-passed" not in text and "l3-unattempted" in text


def commands_in(message):
    return [shlex.split(it) for it in re.findall(r"run: lib3d (.*)", message)]


def test_joining_a_class_after_a_plain_lab_has_two_ways_out(tmp_path):
    handout, own = handed_out(tmp_path / "hand out", "--lessons", "1"), tmp_path / "own"
    rewrite(lesson_in(handout, "01"), "# 01", "Our class")
    lib3d("lab", own, "--lessons", "1,2", "--copy-only")
    answer(own, {"01-sx_for": "def sx_for(fov, width): return 'mine'"})
    refused = lib3d("lab", own, "--from", handout, "--copy-only")
    keep, afresh = commands_in(refused.stderr)
    assert refused.exit_code == 1 and lib3d(*afresh, "--copy-only").exit_code == 0
    assert "Our class" in lesson_in(tmp_path / "own-class", "01").read_text("utf-8")

    assert "still solutions in 02_triangle_fill.ipynb\n" in lib3d(*keep).stderr
    text = lesson_in(own, "01").read_text("utf-8")
    assert "Our class" in text and "'mine'" in text and "Solution" not in text
    assert "the student edition" in lib3d("lab", own, "--from", handout, "--copy-only").stdout


def test_lessons_from_another_course_are_not_passed_off_as_the_classes(tmp_path):
    handout, own = (handed_out(tmp_path / name, "--lessons", "1") for name in ("handout", "own"))
    rewrite(lesson_in(handout, "01"), "# 01", "Our class")
    (update,) = commands_in(lib3d("lab", own, "--from", handout, "--copy-only").stdout)
    assert lib3d(*update).exit_code == 0 and "Our class" in lesson_in(own, "01").read_text("utf-8")
    assert not commands_in(lib3d("lab", own, "--from", handout, "--copy-only").stdout)


def test_a_folder_keeps_its_choice_of_lessons(tmp_path):
    def numbers():
        return [path.name[:2] for path in notebooks_in(tmp_path / "mine")]

    folder = handed_out(tmp_path / "mine", "--lessons", "1-3, 9")
    lesson_in(folder, "02").unlink()
    handed_out(folder)
    assert numbers() == ["01", "02", "03", "09"]
    handed_out(folder, "--lessons", "21_maze")
    assert numbers() == ["01", "02", "03", "09", "21"]


@pytest.mark.parametrize("choice", ["", "1-", "6-1", "1-99", "two", "1,,2"])
def test_a_choice_that_fits_nothing_is_refused(tmp_path, choice):
    result = lib3d("lab", tmp_path / "mine", "--lessons", choice, "--copy-only")
    assert result.exit_code == 1 and "as in 1-6,9" in result.stderr
    assert not (tmp_path / "mine").exists()


def test_a_teachers_course_comes_with_its_files_and_without_its_secrets(tmp_path):
    cells = py("import mine"), md("SECRET", "solution")
    write(tmp_path / "course" / "own.ipynb", *cells)
    (tmp_path / "course" / "mine.py").write_text("open('data' + '.txt').close()")
    for name in "data.txt", "marks.csv":
        (tmp_path / "course" / name).write_text("1")
    first = handed_out(tmp_path / "first", "--from", tmp_path / "course")
    assert lib3d("lab", tmp_path / "second", "--from", first, "--copy-only").exit_code == 0
    for folder in first, tmp_path / "second":
        assert sorted(it.name for it in folder.iterdir()) == [
            RECORD,
            VERSIONS,
            "data.txt",
            "mine.py",
            "own.ipynb",
        ]
        text = (folder / "own.ipynb").read_text("utf-8")
        assert "SECRET" not in text and str(tmp_path) not in text and '"student"' in text
    refused = lib3d("lab", tmp_path / "third", "--from", first, "--edition", "teacher")
    assert refused.exit_code == 1 and "has no solutions" in refused.stderr


def test_an_answer_that_a_teacher_typed_in_and_never_ran_is_not_handed_out(tmp_path):
    lib3d("lab", tmp_path / "course", "--lessons", "0", "--copy-only")
    answer(tmp_path / "course", {"00-address": SOLUTIONS["00-address"]})
    options = "--from", tmp_path / "course", "--edition", "student", "--copy-only"
    result = lib3d("lab", tmp_path / "class", *options)
    assert result.exit_code == 1 and "already passes" in result.stderr


def test_each_cell_of_the_course_has_a_name_of_its_own():
    ids = []
    for path in notebooks_in(COURSE_FOLDER):
        notebook = read_notebook(path)
        ids += [cell.id for cell in notebook.cells]
        assert all(cell.id.startswith(f"{path.name[:2]}-") for cell in notebook.cells)
        named = [cell.id for cell in notebook.cells if "exercise" in cell.metadata.get("tags", [])]
        assert named == [task.name for task in exercises_in(notebook, path.stem)]
    assert len(ids) == len(set(ids))


def test_a_cell_has_one_id_however_it_is_handed_out(tmp_path):
    export(0, "--to", "notebook", "--edition", "student", "-o", tmp_path / "export")
    folders = tmp_path / "export", handed_out(tmp_path / "lab", "--lessons", "0"), COURSE_FOLDER
    exported, copied, teachers = (
        [cell.id for cell in read_notebook(lesson_in(folder, "00")).cells] for folder in folders
    )
    assert (
        exported == copied == [it for it in teachers if not it.endswith(("-solution", "-teacher"))]
    )
