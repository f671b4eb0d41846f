"""Which rows count as checked by a person, through all that can happen to them afterwards."""

import pytest
import sqlalchemy as sa

from extract import Pipeline
from extract.schema.asking.brief import Brief
from extract.store.db.session import open_store
from extract.store.db.tables import ledger
from extract.store.review.checked import checked_labels, is_checked
from tests.store.make_release import RELEASED
from tests.store.migrations.test_released_format import restore
from tests.support.sheets import Sheet
from tests.support.tickets import correct, order_with, texts, with_rows

LABELS = {"r0002": {"vendor": "Acme2", "qty": 20}, "r0001": {"vendor": "Acme1", "qty": 1}}


@pytest.fixture
def reviewed(db_project, provider):
    """One row was accepted as it stood, then one with an edit. Nobody has seen the third."""
    with_rows(db_project, provider)
    correct(db_project, {"r0001": {}})
    correct(db_project, {"r0002": {"qty": "20"}})
    return db_project


def checked(project):
    with open_store(Pipeline.load(project.file), "read") as store:
        query = sa.select(ledger.c.row_id).where(store.ours(ledger), is_checked(store))
        return set(store.db.execute(query).scalars())


def labels(project):
    pipeline = Pipeline.load(project.file)
    with open_store(pipeline, "read") as store:
        return {label.id: label.gold for label in checked_labels(store, Brief.load(pipeline))}


def decide(project, id, action):
    sheet = Sheet(project, "decided.csv", "--id", id)
    sheet[id]["_action"] = action
    sheet.back()
    sheet.path.unlink()


def test_accepting_is_a_check_with_or_without_edits(reviewed):
    Sheet(reviewed, "out.csv", "--id", "r0003")
    reviewed.run()
    assert checked(reviewed) == {"r0001", "r0002"}
    assert list(labels(reviewed).items()) == list(LABELS.items())


@pytest.mark.exhaustive
def test_a_refresh_that_changes_a_value_ends_the_check_and_keeps_the_label(reviewed, provider):
    reviewed.run("--refresh", "--id", "r0001")
    assert "r0001" in checked(reviewed)
    provider.replies({"vendor": "Other", "qty": 7})
    reviewed.run("--refresh", "--id", "r0001", "--id", "r0002")
    assert (checked(reviewed), labels(reviewed)) == (set(), LABELS)


@pytest.mark.exhaustive
def test_a_new_field_is_not_checked_until_a_person_has_seen_it(reviewed):
    reviewed.schema(order_with("vendor: str", "qty: int", "city: str | None = None"))
    assert labels(reviewed) == {}
    reviewed.run("--fill")
    assert (checked(reviewed), labels(reviewed)) == (set(), {})
    correct(reviewed, {"r0001": {}})
    assert labels(reviewed) == {"r0001": LABELS["r0001"] | {"city": "Oslo1"}}


@pytest.mark.exhaustive
def test_an_empty_cell_of_a_new_field_was_seen_also_after_a_rename(reviewed):
    reviewed.schema(order_with("vendor: str", "qty: int", "city: str | None = None"))
    reviewed.run()
    correct(reviewed, {"r0001": {}})
    reviewed.schema(order_with("vendor: str", "qty: int", "town: str | None = None"))
    reviewed.cli("schema", "rename", reviewed.file, "city", "town")
    assert labels(reviewed) == {"r0001": LABELS["r0001"]}


@pytest.mark.exhaustive
def test_a_check_follows_a_rename(reviewed):
    reviewed.schema(order_with("vendor: str", "count: int"))
    reviewed.cli("schema", "rename", reviewed.file, "qty", "count")
    assert checked(reviewed) == {"r0001", "r0002"}
    assert labels(reviewed) == {"r0001": {"vendor": "Acme1", "count": 1}, "r0002": {"vendor": "Acme2", "count": 20}}


def test_labels_fit_todays_schema(reviewed):
    reviewed.schema(order_with("qty: int = Field(le=10)"))
    assert labels(reviewed) == {"r0001": {"qty": 1}}


@pytest.mark.exhaustive
def test_a_changed_text_or_forget_ends_a_check(reviewed):
    reviewed.records(texts(3) | {"r0001": "vendor=Acme1 qty=1 today"})
    reviewed.run()
    reviewed.cli("forget", reviewed.file, "r0002")
    assert (checked(reviewed), labels(reviewed)) == (set(), {})


@pytest.mark.exhaustive
@pytest.mark.parametrize("action", ["retry", "dismiss"])
def test_a_later_decision_takes_a_check_back(reviewed, action):
    decide(reviewed, "r0001", action)
    reviewed.run()
    assert checked(reviewed) == set(labels(reviewed)) == {"r0002"}


@pytest.mark.exhaustive
def test_a_file_that_lacks_a_column_is_no_check(reviewed):
    sheet = Sheet(reviewed, "out.csv", "--id", "r0003").accept("r0003")
    sheet.header.remove("qty")
    sheet.back()
    assert checked(reviewed) == set(labels(reviewed)) == {"r0001", "r0002"}


@pytest.mark.exhaustive
def test_only_a_dismissed_no_match_says_that_there_is_nothing_to_extract(db_project, provider):
    with_rows(db_project, provider, 1).records({"empty": "Hello", "bad": "vendor=Acme qty=many"})
    db_project.run()
    for id in ("empty", "bad", "empty"):
        decide(db_project, id, "dismiss")
    assert (checked(db_project), labels(db_project)) == (set(), {"empty": None})
    correct(db_project, {"empty": {"vendor": "Acme", "qty": "3"}})
    assert labels(db_project) == {"empty": {"vendor": "Acme", "qty": 3}}


@pytest.mark.parametrize("new_database", ["sqlite", "postgres"], indirect=True)
def test_the_checks_of_the_first_release_count(db_project):
    restore(db_project, RELEASED / "1.0")
    found = labels(db_project)
    assert checked(db_project) == {"corrected"}
    assert (found["corrected"]["qty"], found["corrected"]["ship_to"]["city"]) == (7, "Bodø")
