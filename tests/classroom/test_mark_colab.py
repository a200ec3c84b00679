"""What Colab saves gets the marks that the same work would get from JupyterLab."""

import json
import shutil

import pytest
from class_kit import SOLUTIONS, feedback, rewrite, table
from course_files import tags
from export_kit import lib3d, md, py, write

from lib3d.classroom.course import Course
from lib3d.classroom.marking.copies import Copy
from lib3d.classroom.marking.listing import files_under
from lib3d.classroom.marking.questions import Model
from lib3d.classroom.marking.submissions import read_submission
from lib3d.classroom.matching import Recognizer
from lib3d.export.editions import Edition
from lib3d.export.library import COURSE_FOLDER
from lib3d.export.notebooks import read_notebook

pytestmark = pytest.mark.xdist_group("mark colab")

LENS, PIXEL, NAME = "01-sx_for", "01-to_pixel", "01_perspective.ipynb"
WIDGET = "application/vnd.jupyter.widget-view+json"
LOSSES = "nothing", "ids", "tags and ids", "everything"


def for_colab(source, folder):
    url = "https://github.com/ada/3d"
    result = lib3d("export", source, "--to", "colab", "--url", url, "-o", folder)
    assert result.exit_code == 0, result.output
    return folder


def save_as_colab_does(path, target, loses="ids"):
    """Colab keeps a notebook's format, but its own is 4.0, where ids are only in the metadata."""
    notebook, level = json.loads(path.read_bytes()), LOSSES.index(loses)
    badge = {"cell_type": "markdown", "metadata": {"id": "view-in-github"}, "source": ["<a></a>"]}
    for number, cell in enumerate(notebook["cells"]):
        if level >= 1:
            del cell["id"]
        if level >= 2:
            cell["metadata"].pop("tags", None)
        if level >= 3:
            cell["metadata"] = {"id": f"Xq_{number:09}"}
        if cell["cell_type"] == "code":
            cell["metadata"] |= {"colab": {"height": 17}, "outputId": "0f", "executionInfo": {}}
            about = {WIDGET: {"colab": {"custom_widget_manager": {}}}}
            data = {WIDGET: {"model_id": "a"}, "text/plain": ["VBox()"]}
            cell["outputs"] += [{"output_type": "display_data", "data": data, "metadata": about}]
    notebook["cells"].insert(0, badge)
    notebook["metadata"] = {} if level >= 3 else notebook["metadata"]
    notebook["metadata"] |= {"colab": {"provenance": []}, "widgets": {"state": {"a": {}}}}
    notebook["nbformat_minor"] = 0 if level else 5
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(notebook))


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    return for_colab(1, tmp_path_factory.mktemp("colab"))


@pytest.mark.parametrize("loses", LOSSES)
def test_the_marker_sees_the_lessons_own_cells_and_no_other(handout, tmp_path, loses):
    save_as_colab_does(handout / NAME, tmp_path / "Copy of it.ipynb", loses)
    recognizer = Recognizer({NAME: read_notebook(COURSE_FOLDER / NAME)})
    files = [*files_under(tmp_path, lambda _: False)]
    (notebook,) = read_submission(files, recognizer).notebooks[NAME].values()
    model = Model(NAME, Course(None, print).lesson(NAME, Edition.STUDENT).notebook)
    copy = Copy("it", notebook, model)
    code = [it for it in model.notebook.cells if it.cell_type == "code"]
    assert [it.code for it in copy.cells] == [it.source for it in code]
    edited = [it.code for it in copy.cells if not it.is_given]
    if loses == "everything":  # With no record of the stubs, each may be an answer.
        assert edited == [it.source for it in code if "exercise" in tags(it)]
    else:
        assert edited == []
        assert [it.id for it in notebook.cells[1:]] == [it.id for it in model.notebook.cells]
    pairs = zip(notebook.cells[1:], model.notebook.cells, strict=True)
    assert all(tags(own) == tags(theirs) for own, theirs in pairs if own.source not in edited)


@pytest.mark.usefixtures("packages")
def test_a_class_that_worked_in_colab_is_marked(handout, tmp_path):
    work = shutil.copy(handout / NAME, tmp_path / NAME)
    save_as_colab_does(work, tmp_path / "in/blank/Copy of 01_perspective.ipynb", "everything")
    rewrite(work, "lib3d-colab", lambda it: f"{it}\nfrom google.colab import drive\nhalf = 0.5")
    rewrite(work, LENS, SOLUTIONS[LENS].replace("width / 2", "width * half"))
    rewrite(work, PIXEL, "def to_pixel(*_):\n    return 0, 0")
    names = "Copy_of_01_perspective.ipynb", "Kopie von x.ipynb", f"{NAME} のコピー", f"{NAME}.txt"
    for loses, name in zip(LOSSES, names, strict=True):
        save_as_colab_does(work, tmp_path / "in" / loses / name, loses)
    result = lib3d("mark", tmp_path / "in", "-o", tmp_path / "marks.csv")
    assert result.exit_code == 0, result.output
    marks = {name: (it[LENS], it[PIXEL]) for name, it in table(tmp_path / "marks.csv").items()}
    assert marks == dict.fromkeys(LOSSES, ("1", "0")) | {"blank": ("0", "0")}
    assert "Look into" not in result.stdout, result.stdout
    assert "_fetch_the_course" not in feedback(tmp_path, "everything").text


@pytest.mark.usefixtures("packages")
def test_a_teachers_own_lesson_can_be_marked_from_its_export(tmp_path):
    stub = "def f(x):\n    return ...\n\n\ncheck(f, aid.doubling)"
    imports = py("import aid\nfrom lib3d.teaching import check")
    source = write(tmp_path / "mine/own.ipynb", md("# Own"), imports, py(stub, "exercise"))
    source.with_name("aid.py").write_text(
        "from lib3d.teaching import Exercise\ndoubling = Exercise(lambda x: 2 * x, cases=[(3,)])"
    )
    work = shutil.copy(for_colab(source, tmp_path / "colab") / source.name, tmp_path / "w.ipynb")
    rewrite(work, "def f(", stub.replace("...", "x + x"))
    save_as_colab_does(work, tmp_path / "in/ada/Copy of own.ipynb")
    result = lib3d("mark", tmp_path / "in", "--from", tmp_path / "colab", "-o", tmp_path / "m.csv")
    assert result.exit_code == 0, result.output
    assert table(tmp_path / "m.csv")["ada"]["own-f"] == "1"
