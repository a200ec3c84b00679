"""Showing a site on this computer, before it is uploaded."""

import contextlib
import mimetypes
import os
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from lib3d.export.notebooks import LessonError

HOST = "127.0.0.1"


class _Files(SimpleHTTPRequestHandler):
    # Python's own table. Windows' registry may call a script plain text, which no browser runs.
    extensions_map = mimetypes.MimeTypes().types_map[True]

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The tab was closed.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """A visit is hundreds of requests."""


class _Server(ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 128
    allow_reuse_address = os.name != "nt"  # There, it would take a port that is in use.


def server_of(folder: Path, port: int) -> ThreadingTCPServer:
    """A server of `folder`, which only this computer can reach."""
    if not os.path.isfile(folder / "index.html"):
        raise LessonError(f"{folder} has no index.html: name the folder that an export wrote")
    try:
        return _Server((HOST, port), partial(_Files, directory=str(folder)))
    except OSError as error:
        raise LessonError(f"port {port} is not free ({error.strerror}): give --port") from None
