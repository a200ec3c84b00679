"""How an answer fared, and how a student did."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from lib3d.classroom.marking.platforms import Student

FROM_WORST = "missing", "unattempted", "unmended", "failed", "undecided", "passed"


@dataclass(frozen=True)
class Result:
    """`hint` names a known mistake, and `code` is the cell that was run."""

    status: str
    html: str
    hint: str = ""
    code: str = ""
    has_only_fixed_cases: bool = False
    # What the judge saw of a failure.
    lacks: str = ""
    stopped_by: str = ""
    is_beyond_check: bool = False
    # For one that is left to the teacher: why, and a digest of the work that they will decide on.
    doubt: str = ""
    work: str = ""

    @classmethod
    def saying(cls, status: str, *lines: str) -> "Result":
        """One that has only words."""
        return cls(status, f'<div class="reason {status}">{escape(chr(10).join(lines))}</div>')

    @property
    def mark(self) -> int | None:
        """1 or 0, or None if the marker cannot tell."""
        return None if self.status == "undecided" else int(self.status == "passed")

    @property
    def difference(self) -> str:
        """How the marker's Python may have failed this answer where the student's did not."""
        if self.lacks:
            return f"it needs {self.lacks}, which the marker lacks and which was not handed in"
        return self.stopped_by and f"it is stopped by the marker's {self.stopped_by}"


BLANK = Result.saying("unattempted", "Not attempted.")


def best_of(results: Iterable[Result]) -> Result:
    """The first of the best, unless a later one has a hint."""
    return max(results, key=lambda it: (FROM_WORST.index(it.status), bool(it.hint)))


@dataclass(frozen=True)
class Marks:
    """One student's results, by the exercises' names."""

    student: Student
    results: dict[str, Result]
    remarks: list[str]

    @property
    def right(self) -> int:
        """How many are right."""
        return sum(result.mark == 1 for result in self.results.values())

    @property
    def undecided(self) -> int:
        """How many wait for the teacher."""
        return sum(result.mark is None for result in self.results.values())

    @property
    def total(self) -> int | None:
        """There is none until every answer is decided."""
        return None if self.undecided else self.right
