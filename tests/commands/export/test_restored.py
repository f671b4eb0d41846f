"""`--since` after a backup is restored."""

import json
import shutil

import pytest

from tests.support.tickets import correct

CHANGES = {
    "import": lambda project: correct(project, {"a": {"qty": "9"}}),
    "forget": lambda project: project.cli("forget", project.file, "a"),
    "run": lambda project: project.run(),
}


def export(project, since, exit_code=0):
    return project.cli("export", project.file, "-o", "out.csv", "--json", "--since", since, exit_code=exit_code)


@pytest.mark.parametrize("change", CHANGES)
def test_since_is_refused_once_a_restore_has_undone_what_the_last_file_held(project, change):
    project.run()
    database, backup = project.folder / "extract.db", project.folder / "backup"
    shutil.copy(database, backup)
    CHANGES[change](project)
    since = json.loads(export(project, "").stdout)["next_since"]
    export(project, since)
    shutil.copy(backup, database)
    project.run()
    assert "If a backup was restored, replace all that you have loaded" in export(project, since, exit_code=2).stderr
