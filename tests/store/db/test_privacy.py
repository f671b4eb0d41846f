"""What is written from a private input is private too, and a file that is written over keeps its mode."""

import os
import sqlite3
import stat
from contextlib import closing

import pytest

from tests.support.deliveries import deliveries
from tests.support.provider import order_in
from tests.support.sheets import Sheet
from tests.support.teaching import Taught

OUTPUTS = {
    "rows.csv": ["export"],
    "rows.parquet": ["export"],
    "rejects.csv": ["rejects", "export"],
    "rejects.xlsx": ["rejects", "export"],
    "report.html": ["report"],
}
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give a file to another group")


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def write_every_file(project):
    for name, command in OUTPUTS.items():
        project.cli(*command, project.file, "-o", name)
    return {name: mode_of(name) for name in OUTPUTS}


def with_a_reject(project, provider):
    project.records({"a": "2 from Acme", "b": "3 from Acme"})
    provider.script = lambda seen: order_in(seen) | ({"qty": "many"} if seen.record[0] == "3" else {})


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644], ids=oct)
def test_a_new_database_and_the_files_beside_it_are_as_private_as_the_input(project, provider, mode):
    os.chmod("input.csv", mode)
    during = {}

    def script(seen):
        during.update({file.name[-4:]: mode_of(file) for file in project.folder.glob("extract.db*")})
        return order_in(seen)

    provider.script = script
    summary = project.run()
    assert during == dict.fromkeys(["t.db", "-wal", "-shm", "lock"], mode)
    assert summary["warnings"] == []


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("closed", "mode"), [("in/old/b.txt", 0o600), ("in/old", 0o700), ("in", 0o700)])
def test_one_private_file_or_folder_makes_the_database_private(project, closed, mode):
    project.write("in/a.txt", "1 from Acme")
    project.write("in/old/b.txt", "2 from Acme")
    os.chmod(closed, mode)
    project.configure(source={"path": "in"})
    project.run()
    assert mode_of("extract.db") == 0o600


@pytest.mark.parametrize("mode", [0o600, 0o644], ids=oct)
def test_the_database_is_as_private_as_a_sqlite_source(project, mode):
    with closing(sqlite3.connect("source.db")) as source:
        source.execute("CREATE TABLE notes AS SELECT '2 from Acme' AS text")
    os.chmod("source.db", mode)
    project.configure(source={"path": None, "url": "source.db", "query": "SELECT * FROM notes"})
    project.run()
    assert mode_of("extract.db") == mode


def test_a_database_that_is_made_before_any_input_has_come_is_private(project):
    os.mkdir("in")
    project.configure(source={"path": "in"})
    project.run()
    assert mode_of("extract.db") == 0o600


@as_root
def test_another_groups_input_is_not_opened_to_ours(project):
    os.chown("input.csv", -1, 4321)
    os.chmod("input.csv", 0o640)
    project.run()
    assert mode_of("extract.db") == 0o600


@pytest.mark.exhaustive
def test_new_files_are_as_private_as_the_input_even_after_it_has_gone(db_project, provider):
    with_a_reject(db_project, provider)
    os.chmod("input.csv", 0o600)
    db_project.run()
    os.chmod("input.csv", 0o644)
    db_project.run()
    assert write_every_file(db_project) == dict.fromkeys(OUTPUTS, 0o600)


def test_new_files_are_as_private_as_the_database(project):
    project.run()
    assert set(write_every_file(project).values()) == {0o644}
    os.chmod("extract.db", 0o600)
    Sheet(project, "fix.csv", "--id", "a").accept("a", qty="3").back()
    project.cli("export", project.file, "-o", "gold.jsonl", "--gold")
    assert [mode_of(name) for name in ("fix.csv", "gold.jsonl")] == [0o600, 0o600]


def test_the_list_of_deleted_rows_is_private_too(project):
    project.records({"a": "2 from Acme", "b": "3 from Acme"})
    os.chmod("input.csv", 0o600)
    since = project.run()["run_id"]
    project.cli("forget", project.file, "a")
    project.cli("export", project.file, "-o", "rows.csv", "--since", since)
    assert mode_of("rows.csv.deleted.csv") == 0o600


@pytest.mark.exhaustive
def test_a_learned_model_is_as_private_as_the_records(tmp_path, provider):
    project = Taught(tmp_path, provider)
    os.chmod("input.csv", 0o600)
    project.add(deliveries(60))
    project.learn()
    assert mode_of("own.model") == 0o600


@pytest.mark.exhaustive
@pytest.mark.parametrize(("of_input", "of_files"), [(0o644, 0o600), (0o600, 0o664)], ids=oct)
def test_a_file_that_is_written_over_keeps_its_mode(project, provider, of_input, of_files):
    with_a_reject(project, provider)
    os.chmod("input.csv", of_input)
    project.run()
    for name in write_every_file(project):
        os.chmod(name, of_files)
    assert write_every_file(project) == dict.fromkeys(OUTPUTS, of_files)


@as_root
def test_a_file_that_is_written_over_keeps_its_owner_and_group(project):
    project.run()
    project.cli("export", project.file, "-o", "rows.csv")
    os.chown("rows.csv", 1234, 4321)
    project.cli("export", project.file, "-o", "rows.csv")
    assert os.stat("rows.csv")[4:6] == (1234, 4321)


def test_the_draft_of_a_private_file_is_private_from_the_start(project):
    from extract.files import Readers, written_whole

    project.write("rows.csv", "").chmod(0o600)
    with written_whole(project.folder / "rows.csv", Readers.EVERYONE) as draft:
        assert mode_of(draft) == 0o600


def test_a_database_keeps_its_mode_and_the_first_private_input_gives_a_warning(project):
    project.run()
    os.chmod("input.csv", 0o600)
    (warning,) = project.run()["warnings"]
    assert "chmod go=" in warning
    assert (mode_of("extract.db"), project.run()["warnings"]) == (0o644, [])
