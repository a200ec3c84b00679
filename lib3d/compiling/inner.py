"""Compiling a kernel that only other kernels call.

Numba would optimise it and make machine code of it, and then do both again inside each caller,
and inside each caller's caller. Only the outermost is ever run, so this leaves the work to that.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class Unfinished(JITCodeLibrary):
    """Code that is good only for linking into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class InnerCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _library: Any, *others: Any) -> None:
        super().__init__(typing, target, Unfinished(target.codegen(), "inner"), *others)
        self.state.flags = self.state.flags.copy()
        self.state.flags.no_compile = True

    def compile_extra(self, function: Any) -> Any:
        result = super().compile_extra(function)
        name = bytearray().clear  # Numba finds code by a built-in function that is its own.
        result.target_context.insert_user_function(name, result.fndesc, [result.library])
        return result._replace(entry_point=name)
