"""The browser's Python, run under the Node that comes with Playwright."""

import json
import pickle
import subprocess
from pathlib import Path

import playwright

from lib3d.export.editions import Edition
from lib3d.export.lite.packages import write_python

NODE = Path(playwright.__file__).parent / "driver" / "node"
RUNNER = """
import { loadPyodide } from "./pyodide.js";
const [packages, work, tests] = JSON.parse(process.argv[2]);
const python = await loadPyodide({ indexURL: import.meta.dirname, packages });
python.mountNodeFS("/work", work);
python.mountNodeFS("/tests", tests);
try {
  python.runPython(`
import importlib, os, pickle, sys
sys.dont_write_bytecode = True
sys.path.append("/tests")
os.chdir("/work")
job, arguments = pickle.load(open("question", "rb"))
with open("answer", "wb") as file:
    pickle.dump(job(*arguments), file)
`);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
"""


def caller(packages, tmp_path_factory):
    """A function that calls one from browser_jobs.py there, with a student's packages."""
    home = tmp_path_factory.mktemp("pyodide") / "python"
    names = write_python(home, packages, Edition.STUDENT, {})
    (home / "package.json").write_text('{"type": "module"}')
    (home / "runner.js").write_text(RUNNER)

    def call(job, *arguments):
        work = tmp_path_factory.mktemp("work")
        (work / "question").write_bytes(pickle.dumps((job, arguments)))
        settings = json.dumps([names, str(work), str(Path(__file__).parent)])
        done = subprocess.run([NODE, home / "runner.js", settings], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-4000:]
        return pickle.loads((work / "answer").read_bytes())

    return call
