"""Commands for a user to copy into a terminal, whatever is in their files' names."""

import re
import shlex
import sys
from pathlib import PurePath


def typed(*words: str | PurePath) -> str:
    """The line that gives a program these words, in this system's shells."""
    quote = _for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(quote(it if isinstance(it, str) else it.as_posix()) for it in words)


def _for_windows(word: str) -> str:
    """cmd.exe, PowerShell and Git Bash all take double quotes, and no file's name has one."""
    if re.search(r"[`“”„]|\$(?!/|$)", word):  # No form suits them all. This is PowerShell's.
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"'
