"""Uses the `lib3d` on the PATH as a class would, on any system, and types what it prints."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.request
import zlib
from pathlib import Path
from urllib.parse import quote

import psutil
from check_install import try_export, try_lab


def shell(line: str, status: int = 0) -> str:
    """What a line prints into a pipe. On Windows, cmd.exe runs it."""
    done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8")
    said = done.stdout + done.stderr
    assert done.returncode == status and not re.search("Traceback|Warning", said), (line, said)
    return said


def advised(said: str) -> str:
    return re.findall(r"run: (lib3d .*)", said)[-1]


def try_update() -> None:
    shell('lib3d lab "my course" --lessons 1 --copy-only')
    (lesson,) = Path("my course").glob("*.ipynb")
    notebook = json.loads(lesson.read_bytes())
    reading = {"cell_type": "code", "source": "print(open('data/łąka.txt').read())", "outputs": []}
    notebook["cells"][1:] = [reading | {"id": "reading", "metadata": {}, "execution_count": None}]
    Path("my course/światło.ipynb").write_text(json.dumps(notebook), "utf-8")
    (data := Path("my course/data/łąka.txt")).parent.mkdir()
    data.write_bytes(b"first")
    shell('lib3d lab "Ada & Zoë" --from "my course" --edition student --copy-only')
    data.write_bytes(b"second")
    Path("Ada & Zoë", lesson.name).unlink()
    said = shell('lib3d update "Ada & Zoë"')
    assert "data/łąka.txt: corrected" in said, said
    assert "1 lesson copied" in shell(f"{advised(said)} --copy-only")


def try_renderer() -> None:
    said = shell(advised(shell('lib3d new "mój renderer.py" --solved 2')), status=1)
    assert said.count("✓") == 2 and Path("mój renderer-progress.html").exists(), said


def try_site() -> None:
    line = advised(shell('lib3d export "my course/światło.ipynb" --to lite -o "my site"'))
    with subprocess.Popen(f"{line} --port 0", shell=True, stdout=subprocess.PIPE) as server:
        try:
            url = re.search(r"http\S+", server.stdout.readline().decode())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            files = json.load(opener.open(f"{url}lab/site.json"))["files"]
            assert {"files/światło.ipynb", "files/data/łąka.txt"} <= {*files}, files
            for name, checksum in files.items():
                assert zlib.crc32(opener.open(url + quote(name)).read()) == checksum, name
            listed = json.load(opener.open(f"{url}api/contents/data/all.json"))["content"]
            assert [it["path"] for it in listed] == ["data/łąka.txt"], listed
            settings = json.load(opener.open(f"{url}jupyter-lite.json"))
            assert "\\" not in json.dumps(settings, ensure_ascii=False), settings
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        contextlib.chdir(scratch),
    ):
        home, lib3d = Path(scratch), Path(shutil.which("lib3d"))
        for kind in "CONFIG", "RUNTIME", "DATA":
            os.environ[f"JUPYTER_{kind}_DIR"] = str(home / "jupyter")
        try_lab(lib3d, home, dict(os.environ))
        try_export(lib3d, home, dict(os.environ))
        try_update()
        try_renderer()
        try_site()
    print("lab, update, new, check, export and serve all work")
