"""Where an update keeps the files as they were."""

import secrets
import shutil
import time
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

from lib3d.export.files import make_folder, write_whole

BACKUPS = "lib3d-backups"


class Backups:
    """One update's backups of `folder`. Those of a folder that `is_shared` are kept outside it,
    since they may hold a solution that has been withdrawn."""

    def __init__(self, folder: Path, is_shared: bool) -> None:
        self.folder = folder
        self.home = Path(jupyter_data_dir() if is_shared else folder, BACKUPS)
        self.place: Path | None = None  # It is made when it is first needed.

    def copy(self, path: Path) -> None:
        """Keep a copy of a file."""
        write_whole(self._target(path), path.read_bytes())

    def take(self, path: Path) -> None:
        """Move a file or a sub-folder out of the folder."""
        shutil.move(path, self._target(path))

    def _target(self, path: Path) -> Path:
        if not self.place:
            make_folder(self.home)
            place = self.home / (time.strftime("%Y-%m-%d_%H.%M.%S_") + secrets.token_hex(4))
            place.mkdir(0o700)
            self.place = place
        target = self.place / path.relative_to(self.folder)
        make_folder(target.parent)
        return target
