"""Errors that the marker's Python may raise where a student's own does not."""

import re

LACKING = "it needs {}, which the marker lacks and which was not handed in"
NARROW = r"out of bounds for int32|to C long|dtype\('int64'\) to dtype\('int32'\)"
CAUSES = {
    r"(?:No module named '|the marker has no )([\w.]+)": LACKING,
    r"(?:No such file or directory: |File `)'(.{1,80}?)'|(\S{1,80}) not found\.": (
        "it opens {}, which is not among their files under that name"
    ),
    "can't start new thread|does not support processes": "the marker has no threads or processes",
    NARROW: "it is stopped by the marker's 32-bit integers",
}
# A lesson's `check` refuses these itself, but `lib3d check` does not.
FOR_A_RENDERER = {
    "only 0-dimensional arrays can|no attribute '(?:in1d|trapz)'": (
        "it is stopped by the marker's newer numpy"
    )
}


def difference_in(errors: str, causes: dict[str, str] = CAUSES) -> tuple[str, str]:
    """The first cause that `errors` show, if any, and the package or file that it concerns."""
    for sign, cause in causes.items():
        if found := re.search(sign, errors):
            thing = "".join(filter(None, found.groups()))
            return cause.format(thing), thing
    return "", ""
