"""The way in from JavaScript."""

import json
from typing import Any

from . import judge, statements, student

JOBS: list[Any] = [statements.set_up, judge.plan, judge.decide, student.load, student.answer]
JOBS += [student.try_milestone, judge.decide_milestone]


def handle(request: str) -> str:
    """Do the job that `request` names."""
    name, arguments = json.loads(request)
    (job,) = (job for job in JOBS if job.__name__ == name)
    return json.dumps(job(**arguments))
