"""The image files that a notebook refers to, fetched so that they can be built in."""

import base64
import mimetypes
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

from lib3d.export.links import is_remote

TYPES = mimetypes.MimeTypes()  # Python's own table, since Windows' registry may say anything.
TYPES.add_type("image/webp", ".webp")  # Python knows it only from 3.13.


def load_picture(
    address: str, folder: Path, attachments: Mapping[str, Mapping[str, str]]
) -> tuple[str, str]:
    """The type and base-64 content of an attached or local image. A LookupError says why not."""
    name = unquote(address)
    if name.startswith("attachment:"):
        bundle = attachments.get(name.removeprefix("attachment:"))
        bundle = bundle or attachments.get(address.removeprefix("attachment:"))
        if not bundle:
            raise LookupError(f"the picture {name} is not attached to its cell")
        return next(iter(bundle.items()))
    if is_remote(address):
        raise LookupError(f"the picture {name} needs the network: save it beside the notebook")
    path = folder / unquote(address.partition("?")[0])
    mime_type = TYPES.guess_type(path.name)[0] or ""
    if not mime_type.startswith("image/"):
        raise LookupError(f"{name} is shown as a picture, but is not an image file")
    try:
        return mime_type, base64.b64encode(path.read_bytes()).decode()
    except OSError as error:
        raise LookupError(f"the picture {name} cannot be read: {error.strerror}") from None
