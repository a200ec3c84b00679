"""Marking a whole class, a student to a core."""

import itertools
import queue
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from lib3d.classroom.course import Course
from lib3d.classroom.marking.marker import Question, code_of, mark_answer
from lib3d.classroom.marking.marks import Marks, cautions, summary, write_feedback, write_table
from lib3d.classroom.marking.renderers import mark_milestone, milestone_questions, sets_a_renderer
from lib3d.classroom.marking.sandbox import open_sandbox, pack
from lib3d.classroom.marking.submissions import read_submission, students_in
from lib3d.classroom.matching import Recognizer
from lib3d.export.console import ConsoleReport
from lib3d.export.editions import Edition
from lib3d.export.exercises import exercises_in
from lib3d.export.files import check_writable, make_folder
from lib3d.export.lite import runtime
from lib3d.export.lite.hiding import with_exercises_hidden
from lib3d.export.notebooks import LessonError, read_notebook


def mark_class(
    folder: Path, course: Course, choice: str | None, table: Path, jobs: int, report: ConsoleReport
) -> list[str]:
    """Mark the submissions in `folder`, and write the `table`. Gives the lines to end with."""
    if table.is_dir() or table.suffix.lower() != ".csv":
        raise LessonError("-o names the table of marks, which is a CSV file, as in marks.csv")
    feedback = table.with_name(f"{table.stem}-feedback")
    ours = feedback.resolve(), course.folder.resolve()
    found, strays = students_in(folder)
    loose = [f"  {path.name} is in no student's folder, so it was not marked." for path in strays]
    students = [it for it in found if it.resolve() not in ours and not _is_earlier(it, feedback)]
    if not students:
        raise LessonError(f"{folder} has to be a folder that holds a folder for each student")
    marking = Marking(students, course, choice)
    if len(students) == 1:
        only = read_submission(students[0], marking.recognizer)
        if only.folders_with_one_lesson():
            raise LessonError(f"{students[0]} seems to hold several students: mark that folder")
    make_folder(feedback)
    check_writable(table.parent)
    lessons = ", ".join(dict.fromkeys(Path(it.lesson).stem for it in marking.questions))
    report.note(f"marking the exercises of {lessons}")
    bar, count = report.bars.add_task("marking", total=len(students)), itertools.count(1)

    def done(marks: Marks) -> None:
        report.bars.advance(bar)
        score = f"{marks.total} of {len(marks.results)}"
        report.note(f"[{next(count)}/{len(students)}] {marks.student}: {score}")

    everyone = marking.run(jobs, report.note, done)
    lines = [f"Wrote {table}, and a page for each student in {feedback}"]
    for kept in write_table(everyone, table), write_feedback(everyone, marking.questions, feedback):
        lines += [f"What was there, with any changes of yours, is now {kept}"] if kept else []
    if doubts := [*loose, *cautions(everyone)]:
        lines += ["Look into these:", *doubts]
    return [*lines, *summary(everyone)]


def _is_earlier(folder: Path, feedback: Path) -> bool:
    return str(folder.resolve()).startswith(f"{feedback.resolve()}-earlier-")


class Marking:
    """The marking of the `students`' folders against the lessons of `course` that are chosen.

    With no `choice`, that is all of a teacher's course, or what was handed in of the installed one.
    """

    def __init__(self, students: list[Path], course: Course, choice: str | None) -> None:
        self.students, self.course = students, course
        notebooks = {}
        for name in course.names:
            try:
                notebooks[name] = read_notebook(course.folder / name)
            except LessonError as error:
                raise LessonError(f"{course.folder / name}: {error}") from None
        self.recognizer = Recognizer(notebooks)
        names = course.names if choice is None else course.choose(choice)
        has_renderers = any(sets_a_renderer(notebooks[name]) for name in names)
        if choice is None and course.is_installed:
            names, has_renderers = self._handed_in()
        self.questions: list[Question] = []
        self.files: dict[str, bytes] = {}
        first_with: dict[str, str] = {}
        for name in (name for name in names if exercises_in(notebooks[name], name)):
            twin = first_with.setdefault(repr(code_of(notebooks[name])), name)
            if twin != name:
                raise LessonError(f"{twin} and {name} in {course} have the same code: remove one")
            lesson = course.lesson(name, Edition.STUDENT, is_for_marking=True)
            tasks = exercises_in(lesson.notebook, Path(name).stem)
            self.questions += [Question(task, name, lesson.notebook) for task in tasks]
            for file, path in lesson.files.items():
                content = path.read_bytes()
                self.files[file] = with_exercises_hidden(content) if file[-3:] == ".py" else content
        if not self.questions and not has_renderers:
            raise LessonError(f"nothing that was handed in has an exercise of {course}")
        self.tasks = {it.task.name: it.for_the_sandbox() for it in self.questions}
        if len(self.tasks) < len(self.questions):
            raise LessonError(f"two lessons in {course} share a number and an exercise: rename one")
        self.questions += milestone_questions() if has_renderers else []

    def _handed_in(self) -> tuple[list[str], bool]:
        """The lessons that anybody handed in, and whether anybody has a renderer."""
        names, has_renderers = set[str](), False
        for submission in (read_submission(folder, self.recognizer) for folder in self.students):
            names |= {*submission.notebooks, *submission.unreadable}
            has_renderers |= bool(submission.renderers())
        return sorted(names), has_renderers

    def run(
        self, jobs: int, note: Callable[[str], None], done: Callable[[Marks], None]
    ) -> list[Marks]:
        """Everyone's marks. `done` hears of each student's as they are finished."""
        waiting, stop = queue.SimpleQueue[Path | None](), threading.Event()
        jobs = min(jobs, len(self.students))
        for folder in [*self.students, *[None] * jobs]:
            waiting.put(folder)
        everyone: dict[Path, Marks] = {}

        def work(files: list[Path]) -> None:
            with open_sandbox(files, self.tasks) as sandbox:
                while folder := waiting.get():
                    submission, results = read_submission(folder, self.recognizer), {}
                    sandbox.forget_the_student()
                    for question in self.questions:
                        if stop.is_set():
                            return
                        mark = mark_answer if question.task.name in self.tasks else mark_milestone
                        results[question.task.name] = mark(question, submission, sandbox)
                    everyone[folder] = Marks(folder.name, results, submission.remarks)
                    done(everyone[folder])

        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
            files = pack(Path(scratch), runtime.fetch(note), self.files)
            running = {pool.submit(work, files) for _ in range(jobs)}
            try:
                while running:  # On Windows, Ctrl-C is heard only between waits.
                    finished, running = wait(running, timeout=0.2)
                    for lane in finished:
                        lane.result()
            finally:
                stop.set()
        return [everyone[folder] for folder in self.students]
