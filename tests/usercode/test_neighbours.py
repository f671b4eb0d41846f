"""Modules beside a schema file, with several pipelines in one process."""

import asyncio
import importlib
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import extract
from extract.usercode import neighbours
from tests.support.project import Project, orders, wait_until

SCHEMA = """
import importlib, pickle
{top}

class Order(BaseModel):
    vendor: str

    @field_validator("vendor")
    @classmethod
    def named(cls, _):
        {inside}
"""
WAYS = {
    "at the top": ("import helpers", "return helpers.NAME"),
    "in a validator": ("", "from helpers import NAME; return NAME"),
    "a package": ("import rules.names", "return rules.names.name()"),
}
# These look a module up by its plain name.
BY_NAME = {
    "by name": ("", "return importlib.import_module('rules.names').name()"),
    "by its members": ("", "return vars(importlib.import_module('helpers'))['NAME']"),
    "by pickle": ("", "return pickle.loads(b'chelpers\\nNAME\\n.')"),
}


@pytest.fixture(autouse=True)
def _clean_imports(monkeypatch):
    """Each test starts as a process that has loaded no schema."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    neighbours._unload(lambda name, folder: name != folder.package)
    monkeypatch.setattr(neighbours, "_folders", {})
    monkeypatch.setattr(neighbours, "_owners", {})
    yield
    for name in [loaded for loaded in sys.modules if loaded.partition(".")[0] in ("helpers", "rules")]:
        del sys.modules[name]


@pytest.fixture
def new_project(tmp_path, provider):
    def new(name, way="at the top"):
        (tmp_path / name).mkdir()
        project = Project(tmp_path / name, provider.url)
        top, inside = (WAYS | BY_NAME)[way]
        project.schema(SCHEMA.format(top=top, inside=inside))
        project.write("helpers.py", f"NAME = {name!r}")
        project.write("rules/__init__.py", "from . import names")
        project.write("rules/names.py", "def name():\n    import helpers\n    return helpers.NAME")
        project.records(orders(20))
        return project

    return new


def vendors(*projects):
    return [set(project.column("vendor").values()) for project in projects]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("way", WAYS)
def test_each_pipeline_runs_its_own_helpers(new_project, way):
    north, south = new_project("north", way), new_project("south", way)
    north.run("--limit", "10"), south.run(), north.run()
    assert vendors(north, south) == [{"north"}, {"south"}]


@pytest.mark.exhaustive
def test_pipelines_that_run_at_the_same_time_each_run_their_own_helpers(new_project):
    projects = [new_project(f"p{number}", way) for number, way in enumerate([*WAYS, *WAYS])]

    async def all_at_once():
        await asyncio.gather(*(extract.run_async(project.file) for project in projects))

    asyncio.run(all_at_once())
    assert vendors(*projects) == [{project.folder.name} for project in projects]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("way", BY_NAME)
def test_a_module_is_found_by_its_name_until_another_folder_has_one_of_that_name(new_project, project, way):
    north = new_project("north", way)
    project.run(), north.run("--limit", "1")
    new_project("south").run()
    north.configure(run={"max_reject_rate": 1})
    north.run("--limit", "1")
    assert vendors(north) == [{"north"}]
    assert "only an `import` statement finds it" in north.rejects()["r0002"]["problems"]


def test_a_second_pipeline_can_start_while_the_first_imports_its_helper(new_project):
    north, south = new_project("north"), new_project("south")
    north.write("helpers.py", "import pathlib, time\npathlib.Path('started').touch()\ntime.sleep(0.3)\nNAME = 'north'")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(extract.run, north.file)
        wait_until(Path("started").exists)
        extract.run(south.file), first.result()
    assert vendors(north, south) == [{"north"}, {"south"}]


def test_an_edit_of_a_helper_counts_from_the_next_run(new_project):
    project = new_project("north", "a package")
    project.run("--limit", "1")
    project.write("helpers.py", "NAME = 'NORTH'")
    project.run()
    assert vendors(project) == [{"north", "NORTH"}]


def test_a_missing_helper_is_not_taken_from_another_folder(new_project):
    new_project("north", "by pickle").run()
    south = new_project("south")
    (south.folder / "helpers.py").unlink()
    assert "No module named 'helpers'" in south.run(exit_code=2)["message"]


def test_the_calling_program_shares_its_own_module_only_with_the_schema_beside_it(new_project):
    north, south = new_project("north"), new_project("south")
    sys.path.insert(0, str(north.folder))
    importlib.import_module("helpers").NAME = "set by the caller"
    extract.run(north.file), extract.run(south.file)
    assert vendors(north, south) == [{"set by the caller"}, {"south"}]


def test_a_neighbour_hides_no_library(project):
    for name in ("email", "mailbox", "tqdm"):
        project.write(f"{name}.py", "raise SystemExit")
    project.schema("import email, mailbox, tqdm\nclass Order(BaseModel):\n    qty: int")
    assert project.run()["accepted"] == 1


@pytest.mark.exhaustive
def test_the_only_pipeline_of_a_process_has_ordinary_modules(new_project):
    project = new_project("north")
    project.write("helpers.py", "def name():\n    return __name__")
    project.write("rules/word.txt", "data")
    project.records(orders(1))
    top = "import helpers, multiprocessing\nfrom importlib.resources import files"
    inside = (
        "with multiprocessing.get_context('spawn').Pool(1) as pool: "
        "return pool.apply(helpers.name) + ' ' + (files('rules') / 'word.txt').read_text()"
    )
    project.schema(SCHEMA.format(top=top, inside=inside))
    project.start().communicate()
    assert vendors(project) == [{"helpers data"}]
