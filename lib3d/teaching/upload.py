"""A button that brings a model's files from the reader's computer to the kernel's."""

import contextlib
import os
from collections.abc import Generator
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import HTML, display

from lib3d.files.images import SUFFIXES
from lib3d.files.models import READERS
from lib3d.files.whole import PARTIAL, whole_file
from lib3d.teaching.control_bar import ControlBar, scripts
from lib3d.teaching.mode import current_mode

MOST_MEGABYTES = 250  # in one choice of files
PIECE = 2_000_000  # bytes. Jupyter's server drops the connection at a message of 10 MiB.

# Yields what to ask of the browser, and is sent the bytes.
Transfer = Generator[dict[str, int], bytes, None]


class Chooser(anywidget.AnyWidget):
    """Tells the kernel which files were chosen, and sends the pieces that `status` asks for."""

    _esm = scripts("upload.js")
    status = traitlets.Unicode().tag(sync=True)


class Upload:
    """A button that copies each chosen model, with its files, to a numbered folder in `folder`.

    Materials and textures that are chosen later join the latest model. All that it knows is on the
    disk, so a cell that is run again, or a new kernel, finds the same model.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser()
        self.status = ipywidgets.HTML()
        self.chooser = Chooser(status=self.status.model_id)
        self.chooser.on_msg(self._hear_page)
        self._choice: Any = None
        self._say(f"Choose a model with its materials and textures, up to {MOST_MEGABYTES} MB.")
        if current_mode() == "live":
            ControlBar([self.chooser, self.status]).show()
        else:
            display(HTML("<i>Run the notebook to get an upload button here.</i>"))

    @property
    def path(self) -> Path | None:
        """The model that was uploaded last, if any was."""
        files = (file for number in self._numbers() for file in self.folder.glob(f"{number}/*"))
        return next(filter(_is_model, files), None)

    def choose(self, typed: str | os.PathLike[str], otherwise: Path) -> Path:
        """The path that is `typed`, or else the upload. It says so if one hides the other."""
        if typed and self.path:
            print(f'Using the typed path. Set it to "" for your upload, {self.path.name}.')
        return Path(typed or self.path or otherwise)

    def _numbers(self) -> list[int]:
        names = (folder.name for folder in self.folder.glob("*"))
        return sorted((int(name) for name in names if name.isdecimal()), reverse=True)

    def _hear_page(self, _widget: Any, message: dict[str, Any], buffers: list[bytes]) -> None:
        try:
            if "files" in message:
                self._choice = message["choice"]
                self._transfer = self._receive([(Path(n).name, s) for n, s in message["files"]])
                wanted = next(self._transfer)
            elif message["choice"] != self._choice:
                return
            elif "error" in message:
                self._transfer.close()
                raise ValueError(f"The browser could not read the file: {message['error']}")
            else:
                wanted = self._transfer.send(buffers[0])
            # Through a stock widget, for the reason that player.py gives.
            self.status.send({"choice": self._choice, **wanted})
        except StopIteration:
            pass
        except (ValueError, OSError) as error:  # In a widget's callback, nobody would see it.
            self._say(f"Nothing was uploaded. {error}")

    def _receive(self, files: list[tuple[str, int]]) -> Transfer:
        total, done = sum(size for _, size in files), 0
        home = self._home_for([Path(name) for name, _ in files], total)
        home.mkdir(parents=True, exist_ok=True)
        try:
            with contextlib.ExitStack() as waiting:  # None gets its name until all have come.
                for number, (name, size) in enumerate(files):
                    file = waiting.enter_context(whole_file(home / name, overwrite=True))
                    for start in range(0, size, PIECE):
                        self.status.value = f"Receiving {escape(name)}: {done / total:.0%}"
                        wanted = {"file": number, "start": start, "end": start + PIECE}
                        done += file.write((yield wanted))
                    file.flush()
        finally:
            if not any(home.iterdir()):
                home.rmdir()
        self._say(f"Received {', '.join(name for name, _ in files)}. Now run the next cell.")

    def _home_for(self, names: list[Path], size: int) -> Path:
        """The folder that the chosen files belong in. A ValueError says why they are refused."""
        if size > MOST_MEGABYTES * 1_000_000:
            raise ValueError(
                f"That is {size / 1e6:,.1f} MB, and the button takes {MOST_MEGABYTES}. "
                "Type the model's path instead, or simplify it in a 3D editor."
            )
        models = [name for name in names if _is_model(name)]
        if len(models) == 1:
            return self.folder / str(max(self._numbers(), default=0) + 1)
        companions = {".mtl", ".bin", *SUFFIXES}
        if self.path and all(name.suffix.lower() in companions for name in names):
            return self.path.parent
        raise ValueError(f"Choose exactly one model ({', '.join(READERS)}), not {len(models)}.")

    def _say(self, message: str) -> None:
        held = f"<br>Your model is {escape(self.path.as_posix())}." if self.path else ""
        self.status.value = escape(message) + held


def _is_model(file: Path) -> bool:
    return file.suffix.lower() in READERS and not file.name.startswith(PARTIAL)
