"""Telling an exercise's untouched stub from an attempt that still has a `...` in it."""

import ast
import inspect
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lib3d.teaching.readers_code import plain


def looks_untouched(function: Any) -> bool:
    """Whether the source is only a frame: names set up, then gaps, then a return of those names.

    A gap is `...` or NotImplementedError. A body of nothing but `pass` counts too.
    """
    try:
        tree: Any = ast.parse(textwrap.dedent(inspect.getsource(plain(function)))).body[0]
    except (OSError, TypeError, SyntaxError):
        return False
    if not isinstance(tree, ast.FunctionDef):
        return _has_gap(tree)
    lines = [line for line in _statements(tree.body) if not _says_nothing(line)]
    first = next((n for n, line in enumerate(lines) if _has_gap(line)), None)
    if first is None:
        return not lines
    if not all(
        isinstance(line, ast.Assign | ast.Import | ast.ImportFrom) for line in lines[:first]
    ):
        return False
    blanks = {name for line in lines if _has_gap(line) for name in _names(line, ast.Store)}
    return all(_has_gap(line) or _hands_back(line, blanks) for line in lines[first:])


def is_blank(answer: Any, arguments: Sequence[Any] = ()) -> bool:
    """Whether `answer` shows no work: it is gaps, an empty buffer, or a buffer that was given."""
    if isinstance(answer, np.ndarray):
        given = (it for it in arguments if isinstance(it, np.ndarray))
        return not answer.any() or any(np.array_equal(answer, it) for it in given)
    if isinstance(answer, list | tuple):
        given_back = any(type(it) is type(answer) and repr(it) == repr(answer) for it in arguments)
        return given_back or all(map(is_blank, answer))
    return answer is None or answer is ...


def holds_gap(answer: Any) -> bool:
    """Whether a `...` has found its way into `answer`."""
    return answer is ... or (isinstance(answer, list | tuple) and any(it is ... for it in answer))


def _statements(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements in order, with those of each loop or branch that was left round a gap."""
    for line in block:
        if isinstance(line, ast.For | ast.While | ast.If) and any(map(_has_gap, line.body)):
            yield from _statements(line.body + line.orelse)
        else:
            yield line


def _has_gap(tree: ast.AST) -> bool:
    nodes = list(ast.walk(tree))
    indexes = {inner for n in nodes if isinstance(n, ast.Subscript) for inner in ast.walk(n.slice)}
    return any(
        (isinstance(node, ast.Constant) and node.value is ... and node not in indexes)
        or (isinstance(node, ast.Name) and node.id == "NotImplementedError")
        for node in nodes
    )


def _says_nothing(line: ast.stmt) -> bool:
    is_text = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return isinstance(line, ast.Pass) or (is_text and not _has_gap(line))


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}


def _hands_back(line: ast.stmt, blanks: set[str]) -> bool:
    """Whether `line` returns bare names, or something made from those that are still `blanks`."""
    if not isinstance(line, ast.Return) or not line.value:
        return False
    parts = line.value.elts if isinstance(line.value, ast.Tuple) else [line.value]
    return all(isinstance(it, ast.Name) for it in parts) or bool(_names(line, ast.Load) & blanks)
