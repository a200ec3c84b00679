"""A folder that is made to be shared holds nothing that students should not see."""

import runpy
import shutil
from pathlib import Path

import pytest
from class_kit import edit, handed_out, insert, lesson_in, place_of, rewrite, table
from export_kit import lib3d, md, py, write
from nbformat.v4 import new_output

from lib3d.export.editions import Edition
from lib3d.export.lite.companions import companions_of
from lib3d.export.lite.hiding import with_exercises_hidden
from lib3d.export.notebooks import LessonError, read_notebook

MODULE = """from lib3d.teaching import Exercise

inside_exercise = Exercise(
    lambda x, y, radius: x * x + y * y <= radius * radius,
    cases=[(3, 4, 5), (4, 4, 5)],
    random_case=lambda random: tuple(random.integers(1, 10, 3).tolist()),
)
"""


def holding(text, folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


@pytest.mark.parametrize("is_edited", [True, False])
def test_what_is_withdrawn_leaves_the_handout_and_is_kept_outside_it(tmp_path, is_edited):
    path = write(tmp_path / "mine" / "a.ipynb", md("# A"), md("It is SECRET: see [it](key.txt)."))
    (path.parent / "key.txt").write_text("SECRET")
    handout = handed_out(tmp_path / "handout", "--from", path.parent)
    for litter in ".ipynb_checkpoints", "lib3d-backups/earlier":
        (handout / litter).mkdir(parents=True)
        shutil.copy(handout / "a.ipynb", handout / litter)
    if is_edited:
        insert(handout / "a.ipynb", "# A", md("For Tuesday."))
    edit(path, lambda it: it.cells[place_of(it, "SECRET")].metadata.tags.append("solution"))
    result = lib3d("update", handout)
    assert result.exit_code == 0 and holding("SECRET", handout) == []
    assert bool(holding("Tuesday", handout)) == is_edited
    backups = Path(result.stdout.partition("as they were are in ")[2].splitlines()[0])
    assert sorted(holding("SECRET", backups)) == [*["a.ipynb"] * 3, "key.txt"]


def test_a_withdrawn_lesson_is_named(tmp_path):
    for name in "ab":
        write(tmp_path / "mine" / f"{name}.ipynb", md("Shared."), md(name))
    handout = handed_out(tmp_path / "handout", "--from", tmp_path / "mine")
    (tmp_path / "mine" / "b.ipynb").unlink()
    assert "b.ipynb: " in lib3d("update", handout).stderr
    assert read_notebook(handout / "b.ipynb").cells[1].source == "b"


def test_a_handout_hides_its_references_and_can_be_marked_from(tmp_path):
    imports = py("from circle_exercises import inside_exercise\nfrom lib3d.teaching import check")
    stub = py("def is_inside(x, y, radius):\n    return ...\ncheck(is_inside, inside_exercise)")
    mine = write(tmp_path / "mine" / "circles.ipynb", imports, stub).parent
    (mine / "circle_exercises.py").write_text(MODULE)
    handout = handed_out(tmp_path / "handout", "--from", mine)
    for name, body in ("ada", "x**2 + y**2 <= radius**2"), ("bob", "x + y <= radius"):
        own = handed_out(tmp_path / "class" / name, "--from", handout)
        rewrite(own / "circles.ipynb", "def is", lambda it, body=body: it.replace("...", body))
    for folder in handout, own:
        assert holding("x * x", folder) == []
        assert "already has everything" in lib3d("update", folder).stdout
    lib3d("lab", tmp_path / "colleague", "--from", mine, "--copy-only")
    assert holding("x * x", tmp_path / "colleague") == ["circle_exercises.py"]

    lib3d("mark", tmp_path / "class", "--from", handout, "-o", tmp_path / "marks.csv")
    marks = table(tmp_path / "marks.csv")
    assert [marks[name]["circles-is_inside"] for name in ("ada", "bob")] == ["1", "0"]


@pytest.mark.parametrize(
    "source",
    [
        "from lib3d.teaching import Exercise as E\nkept = 'é'\nit = E(lambda x: x * 7, [(1,)])",
        "import lib3d.teaching as t\nf = lambda x: x * 7\nkept = 'é'; it = t.Exercise(f, [(1,)])",
    ],
)
def test_a_reference_is_hidden_however_it_is_written(tmp_path, source):
    hidden = with_exercises_hidden(f"# coding: latin-1\n{source}".encode("latin-1"))
    assert b"x * 7" not in hidden and with_exercises_hidden(hidden) == hidden
    (tmp_path / "hidden.py").write_bytes(hidden)
    names = runpy.run_path(str(tmp_path / "hidden.py"))
    assert names["it"].reference(2) == 14 and names["kept"] == "é"


def test_a_module_that_does_not_parse_is_named_only_if_it_may_hold_a_reference():
    assert with_exercises_hidden(b"def gap(:") == b"def gap(:"
    with pytest.raises(LessonError, match=r"mine\.py is not valid Python"):
        with_exercises_hidden(b"it = Exercise(", "mine.py")


def test_a_teachers_renderer_stays_out_of_a_handout_of_lesson_26(tmp_path):
    mine = tmp_path / "mine"
    lib3d("lab", mine, "--lessons", "26", "--copy-only")
    lib3d("new", mine / "my_renderer.py", "--solved", "all")
    solved = (mine / "my_renderer.py").read_bytes()
    shown = new_output("stream", text="What the teacher's renderer printed")
    edit(lesson_in(mine, "26"), lambda it: it.cells[place_of(it, "r(file)")].outputs.append(shown))
    handout = handed_out(tmp_path / "handout", "--from", mine)
    assert [*handout.glob("*.py")] == [] and (mine / "my_renderer.py").read_bytes() == solved
    assert holding(shown.text, handout) == []


@pytest.mark.parametrize("edition", Edition)
def test_a_site_gets_no_teachers_renderer_under_any_name(tmp_path, edition):
    code = "from lib3d.course import own_renderer\nimport tools\nown_renderer.start('ours.py')"
    renderers = "ours.py", "my_renderer.py"
    for name in "tools.py", *renderers:
        (tmp_path / name).touch()
    notebook = read_notebook(write(tmp_path / "a.ipynb", py(code), md("Or `my_renderer.py`.")))
    found = companions_of(notebook, tmp_path, [], edition, pytest.fail)
    assert {*found} == {"tools.py", *(renderers if edition == Edition.TEACHER else ())}
