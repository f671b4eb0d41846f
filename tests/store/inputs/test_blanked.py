"""A row is not current once its text has become blank."""

import pytest


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blanked_text_makes_its_row_stale_and_opens_a_reject_until_it_is_back(db_project, provider, blank):
    project = db_project
    project.run()
    project.records({"a": blank, "never had one": ""})
    first, second = project.run(), project.run()
    assert project.column("_stale") == {"a": True}
    assert (first["rejected"], first["skipped"], first["stale"], second["unchanged"]) == (1, 1, 1, 1)
    assert "input.csv line 2: Its text has become blank" in project.rejects()["a"]["problems"]
    project.records({"a": "2 from Acme"})
    project.run()
    assert (project.column("_stale"), project.rejects(), len(provider.requests)) == ({"a": False}, {}, 1)


def test_a_pending_text_that_is_blanked_is_not_sent(project, provider):
    project.run("--limit", "0")
    project.records({"a": ""})
    project.run()
    assert (provider.sent(), project.rows()) == ([], {})


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("on_duplicate", "texts", "is_stale"),
    [
        ("reject", ["", "2 from Acme"], False),
        ("reject", ["2 from Acme", ""], False),
        ("last", ["", "2 from Acme"], False),
        ("last", ["2 from Acme", ""], True),
    ],
)
def test_a_blank_repeat_of_an_id_counts_only_where_the_last_text_wins(project, on_duplicate, texts, is_stale):
    project.configure(source={"on_duplicate": on_duplicate})
    project.run()
    project.records([("a", text) for text in texts])
    project.run()
    assert project.column("_stale") == {"a": is_stale}


def test_in_a_mirror_a_blanked_record_has_left(project):
    project.configure(source={"on_missing": "delete"})
    project.records({"a": "2 from Acme", "b": "3 from Acme"})
    project.run()
    project.records({"a": "", "b": "3 from Acme"})
    assert (project.run()["missing"], list(project.rows()), project.rejects()) == (1, ["b"], {})
