"""The Python that decides. It reads a student's code and its results, and never runs it."""

import ast
import json
from dataclasses import replace
from typing import Any

from lib3d.course.milestones.judging import Finding, judge
from lib3d.course.milestones.report import finding_html
from lib3d.course.milestones.stages import MILESTONES
from lib3d.teaching.feedback import HEADINGS, report
from lib3d.teaching.judging import Outcome, Trial, Verdict, verdict_on
from lib3d.teaching.shortcuts import Shortcut

from .slicing import Cell, with_whole_cell
from .statements import EXERCISES
from .wire import packed, unpacked

Cells = list[tuple[str, str]]  # a name and a source for each


def plan(function: str, exercise: str, teachers: Cells, students: Cells, home: str) -> Any:
    """Each way to run an answer from the `students` cells, starting with the cell called `home`.

    The `teachers` cells supply what the student has deleted. If that gives another program,
    they are also tried in place of the student's, so that an experiment there costs nothing.
    """
    lesson = [Cell(f"the lesson's {name}", source) for name, source in teachers]
    cells = [Cell(name, source) for name, source in students]
    programs: dict[str, Any] = {}
    for cell in sorted(reversed(cells), key=lambda cell: cell.name != home):
        name = _checked_in(cell, exercise) or function
        is_set = any(name in it.sets for it in cell.statements)
        if cell.fault and (cell.name == home or f"def {name}(" in cell.source):
            programs[cell.fault] = {"stopped": cell.fault, "code": cell.source}
        elif is_set or cell.name == home:
            others = [it for it in cells if it is not cell]
            for order in [*lesson, *cells], [*others, *lesson, cell]:
                steps = with_whole_cell(name, order, cell)
                text = "\n".join(sorted(step["source"] for step in steps))
                programs.setdefault(text, {"steps": steps, "function": name, "code": cell.source})
    return {"programs": list(programs.values()), "faults": [it.fault for it in cells if it.fault]}


def decide(name: str, seed: int, answer: str, notes: list[str]) -> Any:
    """The verdict on an `answer`, which is what the other Python said."""
    exercise = EXERCISES[name]
    inputs = exercise.inputs(seed)
    classes: dict[str, type] = {it.__name__: it for it in (Trial, Outcome, Shortcut)}
    packed([exercise.expected(arguments) for arguments in inputs], classes)
    try:
        verdict = verdict_on(unpacked(json.loads(answer), classes), exercise, inputs)
        if verdict.status != "passed":
            verdict = replace(verdict, message="\n".join([verdict.message, *notes]))
        shown = report(verdict, exercise)
    except Exception as error:
        verdict = Verdict("failed", f"What your function returned is unreadable: {error!r:.200}")
        shown = report(verdict, exercise)
    mistake = verdict.hint if verdict.hint in list(exercise.mistakes) else ""
    result = {"status": verdict.status, "hint": mistake, "html": shown["text/html"]}
    return result | {"has_only_fixed_cases": exercise.random_case is None}


def decide_milestone(number: int, seed: int, answer: str) -> Any:
    """The finding on the first function of a milestone that does not pass, or else on its last."""
    for place, stage in enumerate(MILESTONES[number].stages):
        try:
            finding = judge(stage, unpacked(json.loads(answer), {"Outcome": Outcome})[place], seed)
        except Exception as error:
            finding = Finding(
                "failed", f"What your function returned is unreadable: {error!r:.200}"
            )
        if finding.status != "passed":
            break
    html = finding_html(finding, HEADINGS[finding.status][0])
    mistake = finding.hint if finding.hint in stage.mistakes else ""
    return {"status": finding.status, "hint": mistake, "html": html}


def _checked_in(cell: Cell, exercise: str) -> str | None:
    """The student's own name for the function, if the cell checks one against `exercise`."""
    for call in (it.call for it in cell.statements if it.call and it.called == "check"):
        if len(call.args) > 1 and ast.unparse(call.args[1]) == exercise:
            return getattr(call.args[0], "id", None)
    return None
