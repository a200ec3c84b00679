"""Writing a new renderer: the starter, with as many milestones solved as were asked for."""

import ast
import re
from importlib.resources import files
from pathlib import Path

from lib3d.files.whole import write_file

HEADING = re.compile(r"# (\d+)\. ")


def starter(solved: int = 0) -> str:
    """The file's text. A solved function gets its body, and before it the helpers that it needs."""
    text = _source("starter.py")
    if not solved:
        return text
    if not files(__package__).joinpath("solutions.py").is_file():
        raise ValueError("this edition of the course has no solved milestones")
    answers, lines = _source("solutions.py"), text.splitlines(keepends=True)
    gaps = {it.name: it for it in ast.parse(text).body if isinstance(it, ast.FunctionDef)}
    helpers = ""
    for function in (it for it in ast.parse(answers).body if isinstance(it, ast.FunctionDef)):
        if function.name not in gaps:
            helpers += f"{ast.get_source_segment(answers, function)}\n\n\n"
            continue
        gap = gaps[function.name]
        if int(HEADING.findall("".join(lines[: gap.lineno]))[-1]) > solved:
            break
        body = answers.splitlines(keepends=True)[function.body[0].lineno - 1 : function.end_lineno]
        lines[gap.body[-1].lineno - 1] = "".join(body)
        lines[gap.lineno - 1], helpers = helpers + lines[gap.lineno - 1], ""
    return "".join(lines)


def write_starter(path: Path, solved: int = 0) -> None:
    """Make the file. If there is one already, that is a FileExistsError."""
    write_file(path, starter(solved).encode())


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
