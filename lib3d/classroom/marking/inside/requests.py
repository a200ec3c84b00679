"""The way in from JavaScript."""

import json
from typing import Any

from . import exercises, judge, stand_ins, student

JOBS: list[Any] = [exercises.set_up, judge.decide, judge.decide_milestone]
JOBS += [student.hand_in, student.begin, student.run_cell, student.answer, student.try_milestone]
JOBS += [student.keep_lessons_names, student.restore_lessons_names, stand_ins.for_wide_integers]


def handle(request: str) -> str:
    """Do the job that `request` names."""
    name, arguments = json.loads(request)
    (job,) = (job for job in JOBS if job.__name__ == name)
    return json.dumps(job(**arguments))
