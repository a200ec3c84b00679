"""One student's turn in the sandbox, and the limits on it."""

import hashlib
import json
import time
from typing import Any

from lib3d.classroom.marking.results import Result
from lib3d.classroom.marking.sandbox import Crashed, Sandbox, TooSlow
from lib3d.classroom.marking.submissions import Submission

SECONDS_TO_ANSWER, SECONDS_TO_JUDGE, MINUTES_FOR_A_STUDENT = 90, 120, 20


class OutOfTime(Exception):
    """The student's turn is over. Its words say so."""


class Sitting:
    """`limits` names each limit that the student's work has met."""

    def __init__(self, submission: Submission, sandbox: Sandbox) -> None:
        self.submission, self.sandbox = submission, sandbox
        self.limits: list[str] = []
        self._ends = time.monotonic() + 60 * MINUTES_FOR_A_STUDENT
        self._judged: dict[str, Result] = {}

    def ask(self, job: str, arguments: dict[str, Any], seconds: int = 60, **how: Any) -> str:
        """What the student's Python says, which may be anything."""
        if time.monotonic() > self._ends:
            raise OutOfTime(
                f"one student's marking is stopped after {MINUTES_FOR_A_STUDENT} minutes"
            )
        return self.sandbox.ask("student", job, arguments, seconds, **how)

    def answer(self, job: str, arguments: dict[str, Any], **how: Any) -> str:
        """What a function returned. If it would not return, that is a Crashed which says why."""
        try:
            return self.ask(job, arguments, SECONDS_TO_ANSWER, **how)
        except TooSlow:
            words = f"It was still running after {SECONDS_TO_ANSWER} s. Does every loop end?"
            raise TooSlow(words) from None
        except Crashed as error:
            raise Crashed(f"Your code brought Python down: {error}") from None

    def judge(self, job: str, **case: Any) -> Result:
        """The judge's result, which for the same case is always the same."""
        if (key := digest_of([job, case])) not in self._judged:
            try:
                reply = self.sandbox.ask("judge", job, case, SECONDS_TO_JUDGE, start_from="clean")
                self._judged[key] = Result(**json.loads(reply))
            except Crashed:
                self.limits.append("What a function returned was too large to judge.")
                self._judged[key] = Result.saying("failed", self.limits[-1])
        return self._judged[key]


def digest_of(code: Any) -> str:
    """A fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(code).encode()).hexdigest()


def seed_of(code: Any) -> int:
    """The code picks its own cases: they cannot be known beforehand, and are the same next time."""
    return int(digest_of(code), 16)
