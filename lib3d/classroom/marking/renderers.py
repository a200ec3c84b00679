"""Marking a student's own renderer, with a column for each milestone."""

from nbformat import NotebookNode

from lib3d.classroom.marking.differences import CAUSES, FOR_A_RENDERER, difference_in
from lib3d.classroom.marking.questions import Question
from lib3d.classroom.marking.results import BLANK, Result, best_of
from lib3d.classroom.marking.sandbox import Crashed
from lib3d.classroom.marking.sitting import OutOfTime, Sitting, seed_of
from lib3d.classroom.marking.submissions import USUAL_NAME
from lib3d.course.milestones.stages import MILESTONES

QUESTIONS = [
    Question(f"26-{it.name}", USUAL_NAME, f"Milestone {number}. {it.title}")
    for number, it in enumerate(MILESTONES, 1)
]


def sets_a_renderer(notebook: NotebookNode) -> bool:
    """Whether this is the lesson that asks for one."""
    return any("check_renderer(" in it.source for it in notebook.cells if it.cell_type == "code")


def mark_renderer(sitting: Sitting) -> dict[str, Result]:
    """For each milestone, the best result of any of the student's renderers."""
    return {it.name: _mark_milestone(number, sitting) for number, it in enumerate(QUESTIONS)}


def _mark_milestone(number: int, sitting: Sitting) -> Result:
    code = sorted(sitting.submission.modules.values())
    results, doubts = [Result.saying("missing", f"No {USUAL_NAME} was handed in.")], []
    case = {"number": number, "seed": seed_of(code)}
    for file in sitting.submission.renderers():
        try:
            for is_wide in False, True:
                work = case | {"file": file, "is_wide": is_wide}
                answer = sitting.answer("try_milestone", work, start_from="clean")
                results.append(result := sitting.judge("decide_milestone", **case, answer=answer))
                if result.status == "passed":
                    return result
                doubts += [difference_in(result.trouble, CAUSES | FOR_A_RENDERER)[0]] * (
                    not is_wide
                )
                if result.status != "failed":
                    break
        except Crashed as error:
            sitting.limits.append(f"{file}, milestone {number + 1}: {error}")
            results.append(Result.saying("failed", str(error)))
        except OutOfTime as limit:
            doubts.append(str(limit))
    best = best_of(results)
    if doubt := next(filter(None, doubts), ""):
        return best.left_to_the_teacher(doubt, "\n\n".join(code))
    return BLANK if best.status == "unattempted" else best
