"""Every exercise in the course tells its known mistakes apart, and refuses the idlest answers."""

import importlib
import inspect
import pkgutil
import re

import pytest
from course_files import PATHS, tags
from notebook_cells import LABELS, exercise_of

from lib3d import course
from lib3d.export.notebooks import read_notebook
from lib3d.teaching import Exercise
from lib3d.teaching.judging import judge
from lib3d.teaching.shortcuts import SIGNATURE

EXERCISES = [
    pytest.param(value, id=f"{module.name}.{name}")
    for module in pkgutil.iter_modules(course.__path__)
    for name, value in vars(importlib.import_module(f"lib3d.course.{module.name}")).items()
    if isinstance(value, Exercise)
]


@pytest.mark.parametrize("exercise", EXERCISES)
def test_each_known_mistake_fails_with_its_own_hint(exercise):
    assert judge(exercise.reference, exercise).status == "passed"
    assert exercise.mistakes
    for hint, mistake in exercise.mistakes.items():
        verdict = judge(mistake, exercise)
        assert (verdict.status, verdict.hint) == ("failed", hint)


@pytest.mark.parametrize("name", LABELS)
def test_a_constant_an_input_or_the_reference_never_passes(name):
    task = exercise_of(name)
    arguments = inspect.signature(task.solution).parameters
    first = task.exercise.reference(*task.exercise.inputs()[0])
    assert judge(lambda *_: first, task.exercise).status != "passed"
    for argument in arguments:
        assert judge(task.answer(f"return {argument}"), task.exercise).status != "passed"
    verdict = judge(lambda *given: task.exercise.reference(*given), task.exercise)
    assert (verdict.status, "your own code" in verdict.hint) == ("failed", True)


@pytest.mark.parametrize("name", LABELS)
def test_the_solution_passes_and_each_forbidden_function_is_in_the_notebook(name):
    task = exercise_of(name)
    assert judge(task.solution, task.exercise).status == "passed"
    things = [thing for things in task.exercise.forbids.values() for thing in things]
    for written in (it for it in things if isinstance(it, str) and SIGNATURE.fullmatch(it)):
        called = written.split("(")[0]
        function = task.solution.__globals__[called]
        assert written == f"{called}({', '.join(inspect.signature(function).parameters)})"


@pytest.mark.parametrize("path", PATHS[1:7], ids=lambda path: path.stem)
def test_each_core_lesson_ends_with_an_empty_function(path):
    *_, last = (it.source for it in read_notebook(path).cells if "exercise" in tags(it))
    assert re.fullmatch(r"def \w+\(.*\):\n    \.\.\.\s+check\(.*\)", last)
