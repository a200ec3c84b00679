"""The pictures in a notebook's prose reach every format."""

import base64
import io
import re

import pytest
from export_kit import lib3d, md, png, write
from PIL import Image
from pypdf import PdfReader


@pytest.mark.parametrize("form", ["html", "slides", "pdf", "notebook"])
def test_a_picture_may_have_spaces_in_its_name(tmp_path, form):
    names = "Screen Shot.png", "Capture d'écran (2) at 9.41\u202fAM.png", "by label"
    attached = {
        name: {"image/png": base64.b64encode(png(width)).decode()}
        for width, name in enumerate(names, 21)
    }
    (tmp_path / "my file.png").write_bytes(png(24))
    source = f"""
        ![a](attachment:{names[0]}) ![b](attachment:{names[1]} "A title") ![c][1] ![d](my file.png)
        Type `![e](as typed.png)`.

        [1]: attachment:{names[2]}
        """
    notebook = write(tmp_path / "a.ipynb", md(source, attachments=attached))
    result = lib3d("export", notebook, "--to", form, "-o", tmp_path / "out")
    assert result.exit_code == 0 and "warning" not in result.stderr
    (file,) = (tmp_path / "out").iterdir()
    if form == "pdf":
        (page,) = PdfReader(file).pages
        text, widths = page.extract_text(), [shown.image.width for shown in page.images]
    else:
        text = file.read_text("utf-8")
        found = re.findall(r"iVBOR[\w+/=]+", text)
        widths = [Image.open(io.BytesIO(base64.b64decode(data))).width for data in found]
    assert sorted(widths) == [21, 22, 23, 24]
    assert "![e](as typed.png)" in text and "Screen" not in text
