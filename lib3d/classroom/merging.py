"""Bringing a corrected lesson into a learner's copy, cell by cell."""

import copy
from collections import Counter

from lib3d.classroom.matching import pair_cells
from lib3d.export.cells import Node, digest, give_ids, given_in

NEW_TAG = "new-version"
NOTICE = "The course has changed this cell. Here is its new version; yours is the next cell."
CORRECTED, ADDED, REMOVED, BESIDE = "corrected", "added", "removed", "set beside your own"


def merged(own: Node, lesson: Node, given: list[str]) -> tuple[Node, Counter[str]]:
    """`own` with what has changed in `lesson` since it was `given`, and a count of the changes."""
    own, changes = copy.deepcopy(own), Counter[str]()
    pairs = pair_cells(own, lesson, given)
    current = given_in(lesson)
    # Each of the lesson's cells, by its place there, leads the cells that the learner put after it.
    groups: dict[int, list[Node]] = {-1: []}
    group, began_at = groups[-1], list[int]()
    for place, cell in enumerate(own["cells"]):
        is_untouched = digest(cell) in given
        if place not in pairs:
            if is_untouched and digest(cell) not in current and cell["source"].strip():
                changes[REMOVED] += 1
            else:
                group.append(cell)
            continue
        new = lesson["cells"][pairs[place]]
        cell["id"] = new["id"]
        began_at += [given.index(it) for it in (digest(cell), digest(new)) if it in given][:1]
        group = groups[pairs[place]] = [cell]
        if is_untouched and _differ(cell, new):
            group[0] = new
            changes[CORRECTED] += 1
        elif digest(new) not in (*given, digest(cell)):
            group.insert(0, _marked(new))  # First, so that after Run All the learner's holds.
            changes[BESIDE] += 1

    order = list(groups)
    if began_at == sorted(
        began_at
    ):  # Unless the learner has moved cells, the lesson's order holds.
        order.sort()
    for at, new in enumerate(lesson["cells"]):
        if at not in groups and digest(new) not in given:  # Or the learner has deleted it.
            order.insert(order.index(max(it for it in groups if it < at)) + 1, at)
            groups[at] = [new]
            changes[ADDED] += 1
    own["cells"] = [cell for at in order for cell in groups[at]]
    give_ids(own)
    own["metadata"] = {**own.get("metadata", {}), "lib3d": lesson["metadata"]["lib3d"]}
    return own, changes


def _differ(one: Node, other: Node) -> bool:
    return digest(one) != digest(other) or one.get("attachments") != other.get("attachments")


def _marked(new: Node) -> Node:
    cell, source = copy.deepcopy(new), new["source"]
    if new["cell_type"] == "code" and not source.startswith("%%"):
        cell.update(source=f"# {NOTICE}\n{source}", outputs=[], execution_count=None)
    else:
        text = source if new["cell_type"] == "markdown" else f"````\n{source}\n````"
        cell.update(cell_type="markdown", source=f"> **{NOTICE}**\n\n{text}")
        for key in "outputs", "execution_count":
            cell.pop(key, None)
    cell.update(id=f"{new['id'][:48]}-new-{digest(new)}", metadata={"tags": [NEW_TAG]})
    return cell
