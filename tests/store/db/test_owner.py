"""One pipeline file writes a table."""

import shutil

import pytest

from tests.support.project import Project


def two_teams(tmp_path, provider, database):
    """Make two pipelines with the same file name and database, each with a record `1`."""
    teams = []
    for qty, name in enumerate(("ap", "ar"), 1):
        (tmp_path / name).mkdir()
        teams.append(team := Project(tmp_path / name, provider.url, database or f"sqlite:///{tmp_path}/shared.db"))
        team.records({"1": f"{qty} from Acme"})
    teams[0].run()
    return teams


def test_a_second_pipeline_is_refused_the_table_until_it_names_its_own(tmp_path, provider, new_database):
    ap, ar = two_teams(tmp_path, provider, new_database())
    before = ap.dump()
    for flags in ((), ("--dry-run",)):
        message = ar.run(*flags, exit_code=2)["message"]
        assert f"belongs to the pipeline {ap.file}" in message
        assert "Set `table`" in message
    ar.cli("forget", ar.file, "1", exit_code=2)
    assert ap.dump() == before
    ar.configure(table="receivables")
    ar.run()
    assert (ap.column("qty"), ar.column("qty")) == ({"1": 1}, {"1": 2})


def test_a_table_is_also_guarded_where_a_flag_names_the_database(tmp_path, provider):
    for name in ("ap", "ar"):
        (tmp_path / name).mkdir()
    Project(tmp_path / "ap", provider.url).run("--database", "shared.db")
    Project(tmp_path / "ar", provider.url).run("--database", "shared.db", exit_code=2)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("leave", [lambda ap: ap.file.unlink(), lambda ap: ap.configure(table="payables")])
def test_a_table_passes_to_another_file_once_the_first_has_left_it(tmp_path, provider, leave):
    ap, ar = two_teams(tmp_path, provider, None)
    leave(ap)
    ar.run()
    ap.configure(table=None)
    assert str(ar.file) in ap.run(exit_code=2)["message"]


def test_a_project_that_is_copied_with_its_database_runs(tmp_path, provider):
    (tmp_path / "first").mkdir()
    first = Project(tmp_path / "first", provider.url)
    first.configure(database="extract.db")
    first.run()
    shutil.copytree(first.folder, "copy")
    assert "1 unchanged" in first.cli("run", "copy/orders.toml").stdout
    assert first.run()["unchanged"] == 1


def test_a_link_and_a_file_for_the_same_records_are_the_same_pipeline(project):
    project.run()
    (project.folder / "current").symlink_to(".")
    project.write("other.toml", f'table = "orders"\n{project.file.read_text().replace("scripted", "other")}')
    for file in ("current/orders.toml", "other.toml", "orders.toml"):
        assert "1 unchanged" in project.cli("run", file).stdout
