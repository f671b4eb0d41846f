"""The ledger holds only the first text of an id that came with several, so no path may send it to a model."""

import pytest

from tests.support.sheets import Sheet


@pytest.fixture
def clashing(db_project):
    db_project.records([["a", "2 from Acme"], ["a", "9 from Birch"]])
    assert db_project.run()["rejected"] == 1
    return db_project


def decide(project, action, *flags, exit_code=0):
    sheet = Sheet(project, f"{action}.csv", *flags)
    sheet["a"]["_action"] = action
    return sheet.back(exit_code=exit_code)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dismissed", [False, True])
def test_a_retry_of_a_duplicate_id_is_refused_until_the_source_is_mended(clashing, provider, dismissed):
    if dismissed:
        decide(clashing, "dismiss")
    assert "several texts" in decide(clashing, "retry", "--id", "a", exit_code=3)
    clashing.run("--retry-rejected")
    assert (provider.sent(), clashing.rows()) == ([], {})
    clashing.configure(source={"on_duplicate": "last"})
    clashing.run()
    assert clashing.column("vendor") == {"a": "Birch"}


def test_a_row_that_a_person_filled_in_is_not_redone_from_the_first_text(clashing, provider):
    sheet = Sheet(clashing).accept("a", vendor="Both", qty="11").save()
    told = clashing.cli("rejects", "import", clashing.file, sheet.path).stderr
    clashing.run("--refresh", "--id", "a")
    assert (provider.sent(), clashing.column("qty")) == ([], {"a": 11})
    assert "Accepted 1 id that came with several texts" in told


def test_a_retry_that_release_1_0_imported_becomes_a_reject_again(clashing, provider):
    clashing.sql("UPDATE extract_rejects SET status = 'retried'")
    clashing.sql("UPDATE extract_rows SET state = 'pending'")
    clashing.sql("UPDATE extract_pipelines SET synced = NULL")
    assert clashing.run()["rejected"] == 1
    assert (provider.sent(), clashing.rejects()["a"]["reason"]) == ([], "duplicate_id")
