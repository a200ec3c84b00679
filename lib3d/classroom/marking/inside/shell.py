"""IPython, with nobody at the screen or the keyboard."""

import ast
import builtins
import json
import re
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

import lib3d.teaching
from lib3d.teaching import feedback, showing, source, stepper

FOR_SHOW = {"Table", "course_map", "display", "show", "show_source", "step_through"}
DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom


class Shell(InteractiveShell):
    """Goes on past a statement that fails, so that a plot above an answer costs nothing."""

    faults: list[str]
    is_wanted: Callable[[ast.stmt], bool]

    def run(self, code: str, is_given: bool, only_times: bool) -> list[str]:
        """Run a cell, and say what went wrong. One that `is_given` was not edited."""

        def is_wanted(statement: ast.stmt) -> bool:
            if is_given and only_times:
                return isinstance(statement, DEFINITIONS)
            match statement:
                case ast.Expr(ast.Call(ast.Name(called))) if is_given:
                    return called not in FOR_SHOW
            return True

        self.faults, self.is_wanted = [], is_wanted
        self.run_cell(code, store_history=True)
        return self.faults

    def begin_again(self) -> dict[str, Any]:
        """Take a new namespace. Functions that were made in the old one keep that."""
        self.init_create_namespaces()
        self.init_sys_modules()
        self.init_user_ns()
        return self.user_ns

    async def run_ast_nodes(self, nodelist: list[ast.stmt], *rest: Any, **options: Any) -> Any:
        return await super().run_ast_nodes([*filter(self.is_wanted, nodelist)], *rest, **options)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        await super().run_code(code_obj, async_=async_)
        return False

    def showtraceback(self, *_: Any, **__: Any) -> None:
        error = sys.exception()
        words, line = str(error), ""
        for frame, number in traceback.walk_tb(getattr(error, "__traceback__", None)):
            if frame.f_globals is self.user_ns:
                line = traceback.FrameSummary(frame.f_code.co_filename, number, "").line or ""
        if isinstance(error, SyntaxError):
            words, line = error.msg, error.text or ""
        self.faults.append(f"{type(error).__name__}: {words:.300}\n{line.strip():.200}".strip())

    showsyntaxerror = showtraceback

    def system(self, cmd: str) -> None:
        """There are no programs for `!` to run."""

    def getoutput(self, *_: Any, **__: Any) -> SList:
        return SList()

    def enable_matplotlib(self, gui: Any = None) -> tuple[Any, str]:
        return gui, "inline"

    def safe_execfile_ipy(self, fname: Any, *rest: Any, **options: Any) -> None:
        """`%run` reads a notebook with nbformat, which is not here."""
        if Path(fname).suffix != ".ipynb":
            return super().safe_execfile_ipy(fname, *rest, **options)
        for cell in json.loads(Path(fname).read_bytes())["cells"]:
            self.run_cell(cell["source"])


def start(check: Callable[..., None]) -> Shell:
    """The shell, in a Python whose figures are switched off, and which has this `check`."""
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    vars(shell.display_formatter)["format"] = lambda *_, **__: ({}, {})
    timeit = shell.find_line_magic("timeit")

    def time_once(line: str = "", cell: str | None = None, local_ns: Any = None) -> Any:
        options = re.match(r"(\s*-([nrp]\s*\S+|[oqtc]+\b))*", line)
        assert options
        return timeit(
            f"-n1 -r1 {'-o' * ('o' in options[0])} {line[options.end() :]}", cell, local_ns
        )

    time_once.needs_local_scope = time_once._ipython_magic_no_var_expand = True  # type: ignore[attr-defined]
    shell.register_magic_function(time_once, "line_cell", "timeit")
    replacements = [
        (feedback, "check", check),
        (showing, "explore", lambda *_, **__: lambda function: function),
        (showing, "show", _nothing),
        (source, "show_source", _nothing),
        (stepper, "step_through", _nothing),
    ]
    for home, name, replacement in replacements:
        vars(home)[name] = vars(lib3d.teaching)[name] = replacement
    vars(time).update(sleep=_nothing)
    vars(builtins).update(input=_no_keyboard, breakpoint=_nothing, exit=sys.exit, quit=sys.exit)
    return shell


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _no_keyboard(*_: object) -> None:
    raise SystemExit("it called input(), and nobody is there to type")
