"""A folder holds one edition. Its files say which, however they came to be there."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from nbformat import NotebookNode

from lib3d.export.editions import Edition, has_solutions
from lib3d.export.notebooks import LessonError
from lib3d.export.stamps import Finding, examine

NAMES_SHOWN = 4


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


def check_export_folder(
    folder: Path,
    edition: Edition,
    sources: Mapping[Path, NotebookNode],
    warn: Callable[[str], None],
) -> None:
    """Stop an export of `sources` that would leave two editions in `folder`."""
    findings = survey([*folder.glob("*"), *folder.glob("files/*.ipynb")])  # As in a live site.
    if any(source.parent.resolve() == folder.resolve() for source in sources):
        # An author's own notebooks are no edition, but what the editions are made from.
        originals = {
            path: findings.pop(path)
            for path, found in list(findings.items())
            if path.suffix == ".ipynb" and not (found.is_stamped or found.is_handout)
        }
        if edition == Edition.STUDENT and (revealing := files_of(Edition.TEACHER, originals)):
            warn(f"do not hand out this whole folder: there are solutions in {listed(revealing)}")
    # A lesson with no solutions was the same file in both editions, until files had stamps.
    alike = {source.stem for source, notebook in sources.items() if not has_solutions(notebook)}
    if len(alike) == len(sources) > 1:
        alike.add("book")
    for path, found in list(findings.items()):
        is_alike = path.stem.removesuffix(".slides") in alike
        if is_alike and found.edition == Edition.STUDENT and not found.is_stamped:
            del findings[path]
    refuse_to_mix(folder, edition, findings)


def listed(paths: list[Path]) -> str:
    """The first few names, and how many more there are."""
    more = len(paths) - NAMES_SHOWN
    names = ", ".join(path.name for path in paths[:NAMES_SHOWN])
    return f"{names} and {more} more" if more > 0 else names
