"""What a learner's folder remembers of how it was filled."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lib3d.export.files import write_whole
from lib3d.export.notebooks import LessonError

RECORD = ".lib3d-folder.json"


@dataclass
class Record:
    """A folder from version 0.1.0, or from an export, has none, and gets the defaults."""

    edition: str = ""  # It speaks only once every lesson in the folder has been deleted.
    course: str = ""  # A teacher's folder, or nothing for the installed course.
    is_whole: bool = True  # Or only some lessons were chosen.
    # Each lesson that was given, with the checksum of each file that came with it.
    files: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, folder: Path) -> "Record":
        """The record in `folder`."""
        try:
            return cls(**json.loads((folder / RECORD).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError, TypeError) as error:
            raise LessonError(f"{folder / RECORD} cannot be read ({error}): delete it") from None

    def save(self, folder: Path) -> None:
        """Keep it in `folder`, which may be read-only if nothing has changed."""
        if self != Record.of(folder):
            write_whole(folder / RECORD, json.dumps(asdict(self), indent=1).encode())


def checksum(path: Path) -> str:
    """A fingerprint of a file."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
