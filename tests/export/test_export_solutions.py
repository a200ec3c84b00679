"""No solution reaches a student, however it is marked, and nothing else is taken for one."""

import base64

import pytest
from export_kit import lib3d, md, py, write
from nbformat.v4 import new_notebook, new_output, new_raw_cell

from lib3d.export.editions import Edition, make_edition, refuse_answers, without_gaps
from lib3d.export.library import COURSE_FOLDER, notebooks_in
from lib3d.export.notebooks import LessonError, read_notebook

pytestmark = pytest.mark.xdist_group("export_solutions")


def for_students(*cells):
    notebook = new_notebook()
    notebook.cells = list(cells)  # Unchecked, for Jupyter saves tags that its schema forbids.
    return [cell.source for cell in without_gaps(make_edition(notebook, Edition.STUDENT).cells)]


def described(cell, **metadata):
    cell.metadata.update(metadata)
    return cell


def fold(summary, body="SECRET"):
    return f"<details>\n<summary>{summary}</summary>\n\n{body}\n\n</details>"


@pytest.mark.parametrize(
    "tag",
    [
        *("solutions", "solution ", " SOLUTION", "solution, teacher", "timing,solution", "soln"),
        *("solution teacher", "hide-solution", "solution_2", "teacher-only", "Teacher's notes"),
        *("instructor", "model-answer", "otter_assign_solution_cell", "for-students; solution"),
    ],
)
def test_a_tagged_cell_goes(tag):
    assert for_students(md("Kept."), md("SECRET", tag), py("SECRET", tag)) == ["Kept."]


@pytest.mark.parametrize(
    "marked",
    [
        fold("<b>Solution</b>"),
        fold("**Solutions**"),
        fold('\n<font color="green">💡&nbsp;Click here to see the solution</font>\n'),
        fold("Solution to exercise 2b"),
        fold("Solution: SECRET"),
        fold("For the teacher"),
        fold("Solution", f"{fold('Why?')} SECRET"),
        fold("Solution", "```html\n</details>\n```\nSECRET"),
        '<DETAILS open><SUMMARY class="a">SOLUTION</SUMMARY>SECRET</DETAILS>',
        "=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===",
    ],
)
def test_a_marked_part_goes_and_the_rest_of_its_cell_stays(marked):
    before, after = "A stray ` tick.\n\n", f"\n\n{fold('Hint', 'Try `x`.')}"
    cells = md(marked), md(before + marked + after + "\n" + marked + "\nEnd.")
    (kept,) = for_students(*cells)
    assert kept.split() == (before + after + " End.").split()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (py("def f():\n  ### BEGIN SOLUTION\n  return 4\n  ### END SOLUTION"), "def f():\n  ..."),
        (py("#begin solution\n4\n#end solution\nf()"), "...\nf()"),
        (py("# SOLUTION START\n4\n# SOLUTION END"), "..."),
        (py("f()\n### BEGIN HIDDEN TESTS\nassert f() == 4\n### END HIDDEN TESTS"), "f()"),
        (py("f()\n# BEGIN SOLUTION NO PROMPT\n4\n# END SOLUTION"), "f()"),
        (py('""" # BEGIN PROMPT\nx = ...\n"""; # END PROMPT\nf()'), "x = ...\nf()"),
        (py("def f():\n 2 # SOLUTION NO PROMPT\n return 4 # SOLUTION"), "def f():\n return ..."),
        (py("%time 1\nx = max(4,\n  3)  # SOLUTION\nx"), "%time 1\nx = ...\nx"),
        (md("Q\n<!-- BEGIN SOLUTION -->\n4\n<!-- END SOLUTION -->"), "Q\n*Your answer here.*"),
        (described(py("x = 4"), nbgrader={"solution": True}), "..."),
        (described(md("Four."), nbgrader={"solution": True}), "*Your answer here.*"),
        (described(py("x = 4"), nbgrader={"solution": False}), "x = 4"),
    ],
)  # fmt: skip
def test_nbgraders_and_otters_answers_become_blanks(cell, expected):
    assert for_students(cell) == [expected]


def test_cells_that_other_tools_mark_go():
    cells = [
        *(new_raw_cell("# BEGIN SOLUTION"), md("SECRET"), py("SECRET"), py("x = 4 # SOLUTION")),
        *(new_raw_cell("# END SOLUTION"), new_raw_cell("# BEGIN TESTS"), py("# HIDDEN\nx == 4")),
        *(new_raw_cell("# END TESTS"), md("**SOLUTION:** SECRET"), py("# HIDDEN TEST\nx == 4")),
        described(md("Why?"), solution2="hidden", solution2_first=True),
        described(md("SECRET"), solution2="hidden"),
    ]
    assert for_students(*cells) == ["x = ...", "Why?"]


@pytest.mark.parametrize(
    "cell",
    [
        *map(md, ["## Solution", "Why?\n\n**Solution.** Four.", "Answer: 4", "### Answers"]),
        *map(md, [fold("Show answer"), fold("A solution with loops"), "<!-- solution: 4 -->"]),
        md("<details><summary>Solution</summary>\n\nIt is never closed."),
        *map(md, ["```{solution} one\n4\n```", '<div class="alert solution">4</div>']),
        *map(py, ["# Solution\nx = 4", "#@title Solution\nx = 4", "x = 4  # solution"]),
        *map(py, ["### BEGIN SOLUTION\nx = 4", "x = 4\n### END SOLUTION", "if x: # SOLUTION\n  y"]),
        *map(py, ["# %load solutions/one.py\nx = 4", f"%%html\n{fold('Solution')}"]),
        md("4", "answer"),
        py("4", "alternative-solution"),
    ],
    ids=lambda cell: cell.source[:30],
)
def test_a_cell_that_may_be_a_solution_is_named_until_it_is_tagged(cell):
    with pytest.raises(LessonError, match=r'cell 2 \(.* may be a solution.*"for-students"'):
        for_students(md("# A"), cell)
    assert for_students(described(cell, tags=[*cell.metadata.tags, "for-students"])) == [
        cell.source
    ]
    assert for_students(described(cell, tags=["solution"])) == []


def test_a_run_of_cells_that_never_ends_is_named():
    with pytest.raises(LessonError, match=r"cell 1 .* has no END"):
        for_students(new_raw_cell("# BEGIN SOLUTION"), md("The rest of the lesson."))


@pytest.mark.parametrize(
    "cell",
    [
        md("The solution is to sort. It has two\nsolutions.\n\n## Solutions of a quadratic"),
        md(f"Write `### BEGIN SOLUTION`, or:\n\n```html\n{fold('Solution')}\n```"),
        md(fold("Screen resolution"), "high-resolution"),
        md("Why?\n\n**Answer:**"),
        md("**Answer:** *Type your answer here.*"),
        md(fold("Solution", "Of a worked example."), "for-students"),
        py("# Your solution here\nsolution = answer = 4  # the answer\n# Solution goes here"),
    ],
    ids=lambda cell: cell.source[:30],
)
def test_other_cells_stay_as_they_are(cell):
    assert for_students(cell) == [cell.source]


def test_the_course_loses_its_tagged_cells_and_nothing_else():
    for path in notebooks_in(COURSE_FOLDER):
        notebook = read_notebook(path)
        student = make_edition(notebook, Edition.STUDENT)
        refuse_answers(student)
        tagged = ["solution"], ["teacher"]
        kept = [cell for cell in notebook.cells if cell.metadata.get("tags") not in tagged]
        assert without_gaps(student.cells) == kept


@pytest.mark.parametrize("form", ["html", "slides", "notebook"])
def test_nothing_of_a_solution_is_in_any_file(tmp_path, form):
    picture = base64.b64encode(b"a picture of the answer").decode()
    attached = {"SECRET.png": {"image/png": picture}}
    source = write(
        tmp_path / "course" / "a.ipynb",
        md("# SECRET\n\nSECRET ![](attachment:SECRET.png)", "Solutions", attachments=attached),
        md(fold("<b>Solution</b>", "![](attachment:SECRET.png)") + "Kept.", attachments=attached),
        described(md("Also kept."), nbgrader={"grade_id": "SECRET"}),
    )  # fmt: skip
    assert lib3d("export", source.parent, "--to", form, "-o", tmp_path / "out").exit_code == 0
    text = "".join(file.read_text("utf-8") for file in (tmp_path / "out").iterdir())
    assert "SECRET" not in text and picture not in text and "Kept." in text


def test_an_assignment_exports_though_its_blanks_fail_its_tests(tmp_path):
    answer = py("### BEGIN SOLUTION\nword = 'SECRET'\n### END SOLUTION\nprint(word)")
    answer.outputs = [new_output("stream", text="SECRET")]
    test = described(py("assert len(word) == 6"), nbgrader={"grade": True})
    source = write(tmp_path / "a.ipynb", answer, test, py("print(6 * 7)"))
    assert lib3d("export", source, "--to", "notebook", "-o", tmp_path / "out").exit_code == 0
    assert "SECRET" not in (tmp_path / "out" / "a.ipynb").read_text("utf-8")
    cells = read_notebook(tmp_path / "out" / "a.ipynb").cells
    assert [[output.text for output in cell.outputs] for cell in cells] == [[], [], ["42\n"]]


def test_an_exercise_that_already_passes_stops_the_student_edition_only(tmp_path):
    source = write(
        tmp_path / "a.ipynb",
        py("from lib3d.teaching import *\ndoubling = Exercise(lambda x: 2 * x, cases=[(3,)])"),
        py("check(lambda x: x + x, doubling)", "exercise"),
        py("check(lambda x: x * 2, doubling)"),
        py("check(lambda x: x << 1, doubling)", "for-students"),
        py("check(lambda x: x, doubling)", "exercise"),
        py("from IPython.display import HTML\nHTML('<details><sum' + 'mary>Solution</summary>4')"),
    )  # fmt: skip
    result = lib3d("export", source, "-o", tmp_path / "out")
    assert result.exit_code == 1 and list((tmp_path / "out").iterdir()) == []
    assert [n for n in range(1, 7) if f"cell {n} (" in result.stderr] == [2, 3, 6]
    assert result.stderr.count("already passes") == 2 and "Wrote" not in result.stderr
    assert lib3d("export", source, "--edition", "teacher", "-o", tmp_path / "out").exit_code == 0
