"""Every exercise in the course has to tell its known mistakes apart."""

import importlib
import pkgutil

import pytest

from lib3d import course
from lib3d.teaching import Exercise
from lib3d.teaching.judging import judge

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
