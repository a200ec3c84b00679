"""Downloads and gradebooks, in the forms that Canvas, Moodle and Blackboard give them."""

import csv
import io
import zipfile

import pytest
from class_kit import handed_out, lesson_in, solve, table
from export_kit import lib3d

from lib3d.classroom.marking.gradebook import Gradebook
from lib3d.classroom.marking.platforms import Student, open_class
from lib3d.classroom.marking.results import Marks, Result
from lib3d.classroom.marking.tables import read_table
from lib3d.export.notebooks import LessonError

TIME = "2027-01-02-10-30-00"
# Each file of a download, with its student and its path among that student's files.
DOWNLOADS = {
    "Canvas": {
        "núñezzoë_11_901_01_perspective.ipynb": ("núñezzoë", "11", "01_perspective.ipynb"),
        "núñezzoë_11_902_my_2_3_lens.py": ("núñezzoë", "11", "my_2_3_lens.py"),
        "leesam_LATE_12_903_work.zip": ("leesam (12)", "12", "work.zip"),
        "leesam_13_text.html": ("leesam (13)", "13", None),
    },
    "Canvas, anonymous": {
        "anon_aB3de_901_a.ipynb": ("anon_aB3de", "anon_aB3de", "a.ipynb"),
        "LATE_anon_12345_902_7_8_a.ipynb": ("anon_12345", "anon_12345", "7_8_a.ipynb"),
    },
    "Moodle": {
        "Zoë Núñez_11_assignsubmission_file_/a.ipynb": ("Zoë Núñez", "11", "a.ipynb"),
        "Zoë Núñez_11_assignsubmission_onlinetext_/t.html": ("Zoë Núñez", "11", "t.html"),
        "Sam Lee_12_assignsubmission_file/week/a.ipynb": ("Sam Lee", "12", "week/a.ipynb"),
    },
    "Moodle, flat and anonymous": {
        "Participant_11_assignsubmission_file_1_2_a.py": ("Participant (11)", "11", "1_2_a.py"),
        "Participant_12_assignsubmission_file_a.ipynb": ("Participant (12)", "12", "a.ipynb"),
    },
    "Blackboard": {
        f"Week_1_2_z_n_attempt_{TIME}_a_b.ipynb": ("Zoë Núñez (z_n)", "z_n", f"{TIME}/a_b.ipynb"),
        f"Week_1_2_z_n_attempt_{TIME}.txt": ("Zoë Núñez (z_n)", "z_n", None),
        f"Week_1_2_012_poging_{TIME}_a.ipynb": ("012", "012", f"{TIME}/a.ipynb"),
    },
    "folders": {
        "cs_2027_01_zoë/a_1_2_b.ipynb": ("cs_2027_01_zoë", "", "a_1_2_b.ipynb"),
        "cs_2027_01_zoë/a_3_4_b.ipynb": ("cs_2027_01_zoë", "", "a_3_4_b.ipynb"),
        "cs_2027_02_sam/a.ipynb": ("cs_2027_02_sam", "", "a.ipynb"),
    },
}
RECEIPT = "Name: Zoë Núñez (z_n)\nAssignment: Week_1_2\n".encode()


def download(home, files, is_zip=True):
    if is_zip:
        with zipfile.ZipFile(home / "download.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return home / "download.zip"
    for name, content in files.items():
        (path := home / "download" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return home / "download"


def students_in(source):
    with open_class(source, lambda path: False) as (students, _):
        return students


@pytest.mark.parametrize("kind", DOWNLOADS)
@pytest.mark.parametrize(("is_zip", "wrapper"), [(True, ""), (False, ""), (True, "class/")])
def test_each_student_gets_their_own_files(tmp_path, kind, is_zip, wrapper):
    files = {wrapper + name: RECEIPT for name in DOWNLOADS[kind]} | {"__MACOSX/._a": b""}
    students, expected = students_in(download(tmp_path, files, is_zip)), DOWNLOADS[kind].values()
    assert sorted((it.name, it.id) for it in students) == sorted({it[:2] for it in expected})
    found = {(it.name, it.id, str(f.path)) for it in students for f in it.files if f.kind == "file"}
    assert found == {it for it in expected if it[2]}
    assert [it.is_late for it in students].count(True) == kind.startswith("Canvas")


def test_a_dated_file_beside_the_folders_is_nobody(tmp_path):
    names = "ann/lab_1_2_a.ipynb", "ann/hw_3_4_b.ipynb", "grades_2027_01_02.csv"
    assert [
        it.name for it in students_in(download(tmp_path, dict.fromkeys(names, b""), False))
    ] == ["ann"]


def test_names_are_read_from_a_zip_that_does_not_say_it_has_utf8(tmp_path):
    source = download(tmp_path, {"ZoXX/a.ipynb": b"", "Sam/a.ipynb": b"", "../up/a.ipynb": b""})
    source.write_bytes(source.read_bytes().replace(b"ZoXX", "Zoë".encode()))
    assert [it.name for it in students_in(source)] == ["Sam", "Zoë"]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (
            [*DOWNLOADS["Canvas"], *DOWNLOADS["Moodle"]],
            r"mixes files from Canvas \(.*\) and Moodle",
        ),
        (["01_perspective.ipynb"], "Nothing says whose 01_perspective.ipynb is"),
        (["submissions.zip"], "If that is the download, name it"),
        (
            ["sam/a.ipynb", *(f"week/{it}" for it in DOWNLOADS["Canvas"])],
            "week is a whole download",
        ),
    ],
)
def test_an_ambiguous_layout_is_named(tmp_path, names, words):
    with pytest.raises(LessonError, match=words):
        students_in(download(tmp_path, dict.fromkeys(names, b""), is_zip=False))


# Zoë's grade is at the #. Sam handed in nothing.
TABLES = {
    "Canvas": """Student,ID,SIS User ID,Section,Week 1 (41),Current Score,Final Score (2027)
,,,,Manual Posting,,
    Points Possible,,,,4.00,(read only),(read only)
"Núñez, Zoë",11,s1,A,#,1.5,
"Lee, Sam",12,s2,A,2.00,,""",
    "Moodle": """Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Online text
Participant 11,Zoë Núñez,Submitted,#,4.00,Yes,"=1; two,
lines"
Participant 12,Sam Lee,No submission,2.00,4.00,Yes,""",
    "Moodle, in German": """ID,Vollständiger Name,Matrikel,Status,Bewertung,Bestwertung,Änderbar
Teilnehmer/in11,Zoë Núñez,5,Abgegeben,#,"4,00",Ja
Teilnehmer/in12,Sam Lee,6,Keine Abgabe,"2,00","4,00",Ja""",
    "Blackboard": """Last Name,First Name,Username,Student ID,Week 1 [Total Pts: 4 Score] |77
Núñez,Zoë,11,s1,#
Lee,Sam,12,s2,Needs Grading""",
}


def rows(kind, grade):
    return list(csv.reader(io.StringIO(TABLES[kind].replace("#", grade))))


def saved(path, table_rows, encoding="utf-8", separator=",", start=""):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(start)
        csv.writer(file, delimiter=separator).writerows([*table_rows, ["", "", ""]])
    return path


def three_of_four(student):
    statuses = "passed", "passed", "passed", "failed"
    return Marks(student, {str(n): Result(it, "") for n, it in enumerate(statuses)}, [])


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(
    "way",
    [(), ("utf-8-sig",), ("cp1252",), ("cp1252", ";"), ("utf-16", "\t"), ("utf-8", ";", "sep=;\n")],
)
def test_only_the_totals_change_however_the_table_was_saved(tmp_path, kind, way):
    platform = kind.partition(",")[0]
    students = [Student("Zoë Núñez", platform, "11"), Student("Kim", platform, "99")]
    book = Gradebook(saved(tmp_path / "g.csv", rows(kind, ""), *way), None, students)
    everyone = [*map(three_of_four, students)]
    assert book.filled(everyone) == rows(kind, "3")
    stranger, absent = book.cautions(everyone)
    assert stranger.startswith("Kim fits no row") and "Sam" in absent and "Zoë" not in absent


@pytest.mark.parametrize("kind", TABLES)
def test_a_folder_is_found_by_its_students_name(tmp_path, kind):
    students = [Student("zoe\u0308_núñez"), Student("Sam")]
    book = Gradebook(saved(tmp_path / "g.csv", rows(kind, "")), None, students)
    assert book.filled([*map(three_of_four, students)]) == rows(kind, "3")


def test_a_column_is_picked_by_its_name(tmp_path):
    header = ["Student", "ID", "Section", "Week 1 (41)", "Week 10 (42)"]
    path = saved(tmp_path / "g.csv", [header, ["Points Possible", "", "", "9", "4"], ["Z", "11"]])
    zoe = Student("z", "Canvas", "11")
    for wanted, column in ("Week 1", 3), ("week 10", 4), ("Week 1 (41)", 3):
        book = Gradebook(path, wanted, [zoe])
        assert book.filled([three_of_four(zoe)])[2].index("3") == column
    assert book.cautions([three_of_four(zoe)]) == [
        "Totals are out of 4, but the assignment is out of 9."
    ]
    for wanted, words in (None, "--column"), ("Week", "--column"), ("Exam", "no assignment"):
        with pytest.raises(LessonError, match=rf"{words}.*Week 1 \(41\); Week 10 \(42\)"):
            Gradebook(path, wanted, [zoe])


def test_the_totals_never_go_to_an_assignment_that_was_not_meant(tmp_path):
    header = ["Student", "ID", "Section", "Week 10 (42)", "Final Grade Project (43)"]
    path, zoe = saved(tmp_path / "g.csv", [header, ["Z", "11"]]), Student("z", "Canvas", "11")
    for wanted, words in ("Week 1", "no assignment"), (None, "--column"):
        with pytest.raises(LessonError, match=words):
            Gradebook(path, wanted, [zoe])
    path, zoe = saved(path, rows("Moodle", "")), Student("Zoe Nunez", "Moodle", "11")
    assert {Gradebook(path, it, [zoe]).column for it in ("Week 1", "grade")} == {3}
    path.write_text(path.read_text("utf-8").replace("4.00", "Fail Pass"), "utf-8")
    with pytest.raises(LessonError, match="on a scale"):
        Gradebook(path, None, [zoe])


@pytest.mark.parametrize(
    ("kind", "student", "words"),
    [
        ("Canvas", Student("z", "Moodle", "11"), "is from Canvas, and the work from Moodle"),
        ("Canvas", Student("z", "Canvas", "anon_aB3de"), "the work is anonymous"),
        ("Moodle", Student("Group A", "Moodle", "11"), "none of the students, such as Group A"),
    ],
)
def test_a_table_that_cannot_fit_is_refused(tmp_path, kind, student, words):
    with pytest.raises(LessonError, match=words):
        Gradebook(saved(tmp_path / "g.csv", rows(kind, "")), None, [student])


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"", "is not Canvas's"), (b"student,total\na,1", "is not Canvas's"), (b"PK\3\4", "workbook")],
)
def test_another_file_is_refused(tmp_path, content, words):
    (tmp_path / "g.csv").write_bytes(content)
    with pytest.raises(LessonError, match=words):
        Gradebook(tmp_path / "g.csv", None, [Student("a")])


@pytest.mark.usefixtures("packages")
def test_a_download_becomes_a_gradebook(tmp_path):
    work = lesson_in(solve(handed_out(tmp_path / "own", "--lessons", "1")), "01")
    own_zip = download(tmp_path, {"week/01.ipynb": work.read_bytes()}).read_bytes()
    source = download(tmp_path, {"núñezzoë_LATE_11_901_work.zip": own_zip})
    grades = saved(tmp_path / "grades.csv", rows("Canvas", ""))
    result = lib3d("mark", source, "--gradebook", grades, "-o", tmp_path / "marks.csv")
    assert table(tmp_path / "marks.csv")["núñezzoë"]["total"] == "4"
    assert read_table(tmp_path / "marks-gradebook.csv") == rows("Canvas", "4")
    assert (
        "Lee, Sam" in result.stdout and "late, and marked like the rest: núñezzoë" in result.stdout
    )
    assert "is the gradebook" in lib3d("mark", source, "--gradebook", grades, "-o", grades).stderr
