"""Puts a module's exercises out of a student's sight.

`check` runs on the student's computer, so a site or a handout has to hold each reference. It holds
them compressed, where neither a search nor `??` shows them. That is not secrecy.
"""

import ast
import base64
import re
import zlib
from importlib.util import decode_source

from lib3d.export.notebooks import LessonError

# Their compilers read a function's source, or keep its code beside its file.
NEEDS_SOURCE = re.compile(r"kernel|.*\bcache=True.*")
CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


def with_exercises_hidden(module: bytes, name: str = "a module") -> bytes:
    """Packs each Exercise, its reference, and the private functions that they use.

    What is packed already stays as it is.
    """
    if b"Exercise" not in module:
        return module
    try:
        source = decode_source(module)
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        fault = f"{name} is not valid Python, so its exercises cannot be hidden: {error}"
        raise LessonError(fault) from None
    statements = tree.body
    aliases = (it for it in ast.walk(tree) if isinstance(it, ast.alias) and it.name == "Exercise")
    makers = {"Exercise", *(it.asname for it in aliases if it.asname)}
    functions = {function: it for it in statements for function in _functions_made_by(it)}
    hidden = [statement for statement in statements if _references(statement, makers) is not None]
    for statement in hidden:  # The list grows.
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        for function in sorted(used & functions.keys()):
            is_answer = function[0] == "_" or function in (_references(statement, makers) or ())
            if is_answer and functions[function] not in hidden:
                hidden.append(functions[function])
    if not hidden:
        return module
    futures = [it for it in statements if getattr(it, "module", "") == "__future__"]
    lines = CODING.sub(r"\1utf-8", source).split("\n")
    for first, last, together in reversed(_by_lines(statements)):
        if any(statement in hidden for statement in together):
            code = ast.unparse(ast.Module([*futures, *together], [])).encode()
            lines[first - 1 : last] = [out_of_sight(code).decode()]
    return "\n".join(lines).encode()


def out_of_sight(code: bytes) -> bytes:
    """One line that runs `code`."""
    packed = base64.b64encode(zlib.compress(code))
    unpacked = f"__import__('zlib').decompress(__import__('base64').b64decode({packed!r}))"
    return f"exec({unpacked})  # Part of an exercise.".encode()


def _by_lines(statements: list[ast.stmt]) -> list[tuple[int, int, list[ast.stmt]]]:
    """The first and last line of each statement, or of several that semicolons join."""
    runs: list[tuple[int, int, list[ast.stmt]]] = []
    for statement in statements:
        first = min(it.lineno for it in [statement, *getattr(statement, "decorator_list", [])])
        first, _, earlier = runs.pop() if runs and runs[-1][1] == first else (first, 0, [])
        runs.append((first, statement.end_lineno or first, [*earlier, statement]))
    return runs


def _functions_made_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name, decorator_list=decorators):
            return [] if any(map(NEEDS_SOURCE.fullmatch, map(ast.unparse, decorators))) else [name]
        case ast.Assign(targets=targets, value=ast.Lambda()):
            return [*map(ast.unparse, targets)]
    return []


def _references(statement: ast.stmt, makers: set[str]) -> set[str] | None:
    """The names in the reference of each Exercise that `statement` makes, if it makes any."""
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    made = [call for call in calls if ast.unparse(call.func).split(".")[-1] in makers]
    given = [it for call in made for it in call.args[:1]]
    given += [it.value for call in made for it in call.keywords if it.arg == "reference"]
    return {it.id for it in given if isinstance(it, ast.Name)} if made else None
