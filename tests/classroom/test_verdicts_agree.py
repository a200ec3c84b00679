"""The marker's verdicts are a native kernel's, for each model solution and each known mistake."""

import json

import pytest
from class_kit import handed_out, solve
from notebook_cells import LABELS, exercise_of

from lib3d.classroom.course import Course
from lib3d.classroom.marking.marker import mark_answer
from lib3d.classroom.marking.sandbox import open_sandbox, pack
from lib3d.classroom.marking.submissions import read_submission
from lib3d.classroom.marking.whole_class import Marking
from lib3d.teaching.judging import try_out, verdict_on


def natively(function, exercise, *seeds):
    inputs = exercise.inputs(*seeds)
    return verdict_on(try_out(function, exercise, inputs), exercise, inputs)


@pytest.mark.parametrize("label", LABELS)
def test_a_model_solution_passes_whatever_cases_it_gets(label):
    it = exercise_of(label)
    assert natively(it.solution, it.exercise, *range(20)).status == "passed"


@pytest.mark.course
def test_they_agree(packages, tmp_path):
    folder = solve(handed_out(tmp_path / "right"))
    marking = Marking([folder], Course(None, print), None)
    submission, theirs, ours = read_submission(folder, marking.recognizer), {}, {}
    (tmp_path / "sandbox").mkdir()
    with open_sandbox(pack(tmp_path / "sandbox", packages, {}), marking.tasks) as sandbox:
        for label, question in zip(LABELS, marking.questions, strict=True):
            assert mark_answer(question, submission, sandbox).status == "passed", label
            exercise, name = exercise_of(label).exercise, question.task.name
            for number, mistake in enumerate(exercise.mistakes.values()):
                verdict = natively(mistake, exercise, 7)
                ours[name, number] = verdict.status, verdict.hint
                there = f"__import__('lib3d_marking.statements').statements.EXERCISES[{name!r}]"
                function = f"[*{there}.mistakes.values()][{number}]"
                case = {"name": name, "seed": 7}
                sandbox.ask("student", "load", 60, **case, steps=[], function=function, modules={})
                answer = sandbox.ask("student", "answer", 120, afresh=False)
                said = json.loads(
                    sandbox.ask("judge", "decide", 120, **case, answer=answer, notes=[])
                )
                theirs[name, number] = said["status"], said["hint"]
    assert theirs == ours and len(ours) > 200
    assert "passed" not in {status for status, _ in ours.values()}
