"""A folder holds one edition. Its files say which, however they came to be there."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from nbformat import NotebookNode

from lib3d.export.editions import Edition, has_solutions
from lib3d.export.library import COURSE_FOLDER, notebooks_in
from lib3d.export.notebooks import LessonError
from lib3d.export.stamps import Finding, examine

NAMES_SHOWN = 4
PRINTED = re.compile(r"(.*?)(?:\.slides)?\.(?:html?|pdf)")


def survey(paths: Iterable[Path]) -> dict[Path, Finding]:
    """The edition of each of `paths` that has one."""
    shown = sorted(path for path in paths if not path.name.startswith("."))
    return {path: finding for path in shown if (finding := examine(path))}


def files_of(edition: Edition, findings: Mapping[Path, Finding]) -> list[Path]:
    """The files of one edition. One that could be of either goes with any teacher's beside it."""
    has_teachers = any(found.edition == Edition.TEACHER for found in findings.values())
    return [
        path
        for path, found in findings.items()
        if found.edition == edition and not (found.is_guess and has_teachers)
    ]


def refuse_to_mix(folder: Path, edition: Edition, findings: Mapping[Path, Finding]) -> None:
    """Stop `edition` from joining files of the other."""
    (other,) = set(Edition) - {edition}
    if not (strangers := files_of(other, findings)):
        return
    if files_of(edition, findings):
        remedy = f"It holds {edition} files too: move the {other} ones out, or use another folder"
    else:
        remedy = f"Use another folder for the {edition} edition, or move those files out"
        remedy += f", or keep to --edition {other}"
    raise LessonError(
        f"{folder} holds the {other} edition ({listed(strangers)}), and a folder holds only one, "
        f"so nothing was written. {remedy}"
    )


def refuse_unstamped(folder: Path, homes: Iterable[Path], findings: Mapping[Path, Finding]) -> None:
    """Stop at a page or a PDF that may be of either edition, and is named after a lesson.

    The lessons are the installed ones, and the notebooks in the folders `homes`.
    """
    lessons = (path for home in {COURSE_FOLDER, *homes} for path in notebooks_in(home))
    names = {"book", "book-all", *(path.stem.lower() for path in lessons)}
    unknown = [
        path
        for path in sorted(folder.glob("*"))
        if (it := PRINTED.fullmatch(path.name.lower())) and it[1] in names
        if path.is_file() and path not in findings
    ]
    if unknown:
        raise LessonError(
            f"{folder} holds files that bear a lesson's name but do not say which edition they are "
            f"({listed(unknown)}), so nothing was written. Move them out, or use another folder"
        )


def check_export_folder(
    folder: Path,
    edition: Edition,
    sources: Mapping[Path, NotebookNode],
    warn: Callable[[str], None],
) -> None:
    """Stop an export of `sources` that would leave two editions in `folder`."""
    findings = survey([*folder.glob("*"), *folder.glob("files/*.ipynb")])  # As in a live site.
    refuse_unstamped(folder, (source.parent for source in sources), findings)
    if any(source.parent.resolve() == folder.resolve() for source in sources):
        # An author's own notebooks are no edition, but what the editions are made from.
        originals = {
            path: findings.pop(path)
            for path, found in list(findings.items())
            if path.suffix == ".ipynb" and not (found.is_stamped or found.is_handout)
        }
        if edition == Edition.STUDENT and (revealing := files_of(Edition.TEACHER, originals)):
            warn(f"do not hand out this whole folder: there are solutions in {listed(revealing)}")
    # A lesson with no solutions was the same notebook in both editions, until files had stamps.
    alike = {source.stem for source, notebook in sources.items() if not has_solutions(notebook)}
    for path, found in list(findings.items()):
        if path.stem in alike and found.edition == Edition.STUDENT and not found.is_stamped:
            del findings[path]
    refuse_to_mix(folder, edition, findings)


def listed(paths: list[Path]) -> str:
    """The first few names, and how many more there are."""
    more = len(paths) - NAMES_SHOWN
    names = ", ".join(path.name for path in paths[:NAMES_SHOWN])
    return f"{names} and {more} more" if more > 0 else names
