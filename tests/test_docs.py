"""The manual names only what exists, and its examples run."""

import importlib
import inspect
import re
from pathlib import Path

import pytest
from record_release import documented_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
API = (ROOT / "docs" / "api.md").read_text("utf-8")
PUBLIC = documented_names()


@pytest.mark.parametrize(("module", "name"), PUBLIC)
def test_each_public_name_exists_and_has_a_docstring(module, name):
    thing = getattr(importlib.import_module(module), name)
    members = vars(thing).items() if inspect.isclass(thing) else []
    methods = [it for key, it in members if key[0] != "_" and inspect.isfunction(it)]
    assert [it for it in [thing, *methods] if not inspect.getdoc(it)] == []


@pytest.mark.parametrize("module", ["lib3d", "lib3d.teaching"])
def test_everything_that_a_package_exports_is_listed(module):
    listed = {name for home, name in PUBLIC if home == module}
    assert listed == set(importlib.import_module(module).__all__)


def test_each_example_draws_a_picture():
    names = {}
    first, second = re.findall(r"```python\n(.*?)```", API, re.DOTALL)
    for example in first, second:
        exec(example, names)
        assert (names.pop("frame").faces >= 0).mean() > 0.3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reading_order_names_what_is_in_its_files():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    steps = re.findall(r"(?m)^\| \d+ \| `([\w/]+\.py)` \| (.*?) \|", page)
    assert steps
    for file, advice in steps:
        source = (ROOT / "lib3d" / file).read_text("utf-8")
        for name in re.findall(r"`(?:Fragments\.)?(\w+)`", advice):
            assert re.search(rf"def {name}\(|\n{name} = ", source), (file, name)
