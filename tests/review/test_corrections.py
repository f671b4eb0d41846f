"""A person's decision through the rest of a record's life."""

import re

import pytest

from tests.support.project import ORDER
from tests.support.sheets import Sheet

SCHEMA = ORDER.replace("vendor: str", "vendor: Annotated[str, Verbatim]")


@pytest.fixture
def corrected(db_project, provider):
    """The model's vendor failed Verbatim and was accepted as it stood. The quantity was changed."""
    db_project.schema(SCHEMA)
    provider.replies({"vendor": "Acme Ltd", "qty": 2, "note": "first"})
    db_project.run()
    Sheet(db_project).accept("a", qty="20").back()
    provider.replies({"vendor": "Acme", "qty": 3, "note": "second", "country": "NO"})
    provider.sent()
    return db_project


def values(project, *more):
    return [project.rows()["a"][name] for name in ("vendor", "qty", "note", "_corrected", *more)]


def test_a_correction_survives_reruns_and_a_schema_change_with_refresh(corrected, provider):
    assert corrected.run()["requests"] == 0
    corrected.schema(SCHEMA + "    country: str | None = None\n")
    assert corrected.run()["requests"] == 0
    assert values(corrected, "_stale") == ["Acme Ltd", 20, "first", True, True]
    corrected.run("--refresh")
    assert values(corrected, "country", "_stale") == ["Acme Ltd", 20, "second", True, "NO", False]


def test_a_correction_survives_a_rebuilt_table(corrected):
    corrected.sql("DROP TABLE orders")
    assert corrected.run()["requests"] == 0
    assert values(corrected) == ["Acme Ltd", 20, "first", True]


def test_a_correction_that_the_new_schema_refuses_goes_back_to_review(corrected, provider):
    corrected.schema(SCHEMA.replace("qty: int", "qty: int = Field(le=10)"))
    assert corrected.run("--refresh")["requests"] == 1
    sheet = Sheet(corrected)
    assert (sheet["a"]["qty"], sheet["a"]["_problem"]) == ("20", "qty: should be less than or equal to 10")
    sheet.accept("a", qty="10").back()
    assert values(corrected, "_stale") == ["Acme Ltd", 10, "second", True, False]


def test_a_changed_text_sends_a_corrected_row_back_to_review_prefilled(corrected, provider):
    corrected.records({"a": "3 from Acme, today"})
    assert corrected.run()["rejected"] == 1
    assert values(corrected, "_stale") == ["Acme Ltd", 20, "first", True, True]
    assert "a person has to confirm it" in corrected.cli("show", corrected.file, "a").stdout
    sheet = Sheet(corrected)
    shown = [sheet["a"][name] for name in ("_reason", "_text", "vendor", "qty", "note")]
    assert shown == ["text_changed", "3 from Acme, today", "Acme Ltd", "20", "second"]
    sheet.accept("a", qty="30").back()
    assert values(corrected, "_stale") == ["Acme Ltd", 30, "second", True, False]
    assert corrected.run("--refresh", "--id", "a")["accepted"] == 1
    assert values(corrected) == ["Acme Ltd", 30, "second", True]


@pytest.mark.exhaustive
def test_a_removed_fields_correction_does_not_keep_a_record_in_review(corrected):
    corrected.schema(SCHEMA.replace("qty: int", ""))
    corrected.records({"a": "From Acme"})
    corrected.run()
    Sheet(corrected).accept("a").back()
    assert corrected.run("--refresh", "--id", "a")["accepted"] == 1


@pytest.mark.exhaustive
def test_retry_hands_the_record_back_to_the_model(corrected, provider):
    sheet = Sheet(corrected, "rejects.csv", "--id", "a")
    sheet["a"]["_action"] = "retry"
    sheet.back()
    corrected.run()
    assert values(corrected) == ["Acme", 3, "second", False]
    assert corrected.cli("show", corrected.file, "a").stdout.count("(no longer applies)") == 2


@pytest.mark.exhaustive
def test_show_tells_which_values_a_person_set_and_when(corrected):
    Sheet(corrected, "rejects.csv", "--id", "a").accept("a", qty="21").back()
    told = corrected.cli("show", corrected.file, "a").stdout
    when = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC"
    assert re.findall(rf"(\w+) .*\(set by a person, {when}\)", told) == ["vendor", "qty"]
    history = re.findall(rf"{when}  a person set (.*)", told)
    assert history == ["qty = 20 (no longer applies)", 'vendor = "Acme Ltd"', "qty = 21"]


def test_a_validator_that_changes_a_value_runs_on_it_once(project, provider):
    project.schema(ORDER + "    @field_validator('qty')\n    def dozens(cls, qty):\n        return qty * 12\n")
    project.run()
    Sheet(project, "rejects.csv", "--id", "a").accept("a", note="rush").back()
    assert project.column("qty") == {"a": 24}


@pytest.mark.exhaustive
def test_a_record_stays_dismissed_until_the_text_changes(db_project, provider):
    db_project.records({"a": "Hello"})
    db_project.run()
    sheet = Sheet(db_project)
    sheet["a"]["_action"] = "dismiss"
    sheet.back()
    db_project.schema(SCHEMA)
    assert db_project.run("--refresh", "--retry-rejected")["requests"] == 0
    assert Sheet(db_project).rows == []
    db_project.records({"a": "2 from Acme"})
    assert db_project.run()["accepted"] == 1


@pytest.mark.exhaustive
def test_a_dismissal_is_undone_by_naming_the_record(project, provider):
    provider.replies({"vendor": "Acme", "qty": "many"})
    project.run()
    sheet = Sheet(project)
    sheet["a"]["_action"] = "dismiss"
    sheet.back()
    Sheet(project, "rejects.csv", "--id", "a").accept("a", qty="2").back()
    assert (project.column("vendor"), project.status()["dismissed"]) == ({"a": "Acme"}, 0)
