"""What a live site's page asks of its Python, to correct a notebook that is open there."""

import json

from lib3d.classroom.matching import as_given
from lib3d.classroom.merging import described, merged
from lib3d.export.cells import digest


def merge(request: str) -> None:
    """Print a student's notebook with its lesson's corrections, and what those are."""
    own, lesson, name = json.loads(request)
    notebook, changes = merged(own, lesson, as_given(own, name))
    # A digest is blind to links, and a lesson that the site has gained is now linked to.
    linked = {digest(it): it["source"] for it in lesson["cells"] if it["cell_type"] == "markdown"}
    for cell in notebook["cells"]:
        cell["source"] = linked.get(digest(cell), cell["source"])
    print(json.dumps([notebook, described(changes)]))
