"""Decisions that come from no file, as a review page would make them."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest

from extract import Pipeline
from extract.grounding import Unreadable
from extract.records import Problem
from extract.review.decisions import Action, Decision, Status, take_decisions
from extract.review.fields import review_fields
from extract.review.tables import Writers, briefs_for, open_tables
from extract.schema.asking import Brief
from extract.store.db import open_store
from extract.store.review.items import open_items
from tests.store.review.test_checked import checked
from tests.support.sheets import answering

BAD = {"vendor": "Acme", "qty": "many"}
ALL = (("vendor",), ("qty",), ("note",), ("tags",))


class Reviewer:
    """Has seen the open rejects `a`, `b` and `c`, whose quantity is no number."""

    def __init__(self, project, provider):
        answering(project, provider, dict.fromkeys("abc", BAD))
        self.project, self.pipeline = project, Pipeline.load(project.file)
        with open_store(self.pipeline, "read") as store:
            self.keys = {item.row.id: item.key for item in open_items(store)}

    def decision(self, id, action="accept", **values):
        return Decision(self.keys[id], Action(action), ALL, {(name,): value for name, value in values.items()})

    def take(self, *decisions, access="write"):
        with open_tables(self.pipeline, briefs_for(self.pipeline), access) as tables:
            return take_decisions(tables, decisions, Writers(tables) if access == "write" else None)

    def statuses(self, *decisions):
        return [result.status for result in self.take(*decisions)]


@pytest.fixture
def reviewer(project, provider):
    return Reviewer(project, provider)


def test_each_action_is_stored_and_taking_it_again_changes_nothing(db_project, provider):
    reviewer = Reviewer(db_project, provider)
    made = [reviewer.decision("a", qty=3), reviewer.decision("b", "retry"), reviewer.decision("c", "dismiss")]
    decisions = [Decision.from_json(decision.to_json()) for decision in made]
    assert reviewer.statuses(*decisions) == [Status.TAKEN] * 3
    assert (db_project.column("qty"), db_project.column("_corrected"), checked(db_project)) == (
        {"a": 3},
        {"a": True},
        {"a"},
    )
    assert [db_project.status()[key] for key in ("pending", "dismissed", "rejects")] == [1, 1, {}]
    before = db_project.dump()
    assert reviewer.statuses(*decisions) == [Status.TAKEN_BEFORE] * 3
    assert db_project.dump() == before


def test_a_decision_comes_back_from_json_with_every_digit():
    values = {("total",): Decimal("0.1000000000000000000001"), ("ship_to", "city"): None, ("lines",): [{"sku": "ø"}]}
    decision = Decision("r-000001-5f1c9a2e", Action.ACCEPT, ALL, values, (Problem("is no date", ("due",)),))
    assert Decision.from_json(decision.to_json()) == decision


def test_validating_stores_nothing_and_works_while_another_holds_the_table(reviewer, project):
    before = project.dump()
    with open_store(reviewer.pipeline, "write"):
        good, bad = reviewer.take(
            reviewer.decision("a", qty=3), reviewer.decision("b", qty=2, vendor=None), access="read"
        )
    assert (good.status, good.made) == (Status.TAKEN, {("qty",): 3})
    assert (bad.status, bad.problems) == (Status.INVALID, [Problem("a value is required", ("vendor",))])
    assert project.dump() == before


def test_a_typed_number_with_two_meanings_is_refused_along_with_the_other_faults(reviewer):
    qty = review_fields(Brief.load(reviewer.pipeline).schema.shape)[1]
    assert qty.read("1 250", "many") == 1250
    with pytest.raises(Unreadable, match="could mean 1000 or 1") as unreadable:
        qty.read("1.000", "many")
    problem = Problem(str(unreadable.value), qty.path)
    (result,) = reviewer.take(replace(reviewer.decision("a", vendor=None), unreadable=(problem,)))
    assert result.problems == [problem, Problem("a value is required", ("vendor",))]


def test_a_refused_decision_leaves_its_reject_open_while_the_others_go_in(reviewer, project):
    good = reviewer.decision("c", qty=3)
    refused = {
        Status.UNKNOWN_KEY: replace(good, key=f"{good.key[:-8]}00000000"),
        Status.EDITED_RETRY: reviewer.decision("a", "retry", qty=1),
        Status.INVALID: reviewer.decision("b", qty=2, colour="red"),
    }
    assert reviewer.statuses(*refused.values(), good) == [*refused, Status.TAKEN]
    assert (project.column("qty"), sorted(project.rejects())) == ({"c": 3}, ["a", "b"])


def test_the_second_of_two_reviewers_is_told_and_overwrites_nothing(reviewer, project):
    first, second = reviewer.decision("a", qty=1), reviewer.decision("a", qty=2)
    assert reviewer.statuses(first, second, first) == [Status.TAKEN, Status.DECIDED_OTHERWISE, Status.TAKEN_BEFORE]
    others = [second, reviewer.decision("a"), reviewer.decision("a", "dismiss")]
    assert reviewer.statuses(*others) == [Status.DECIDED_OTHERWISE] * 3
    assert project.column("qty") == {"a": 1}


def test_a_value_that_was_accepted_as_it_stood_counts_as_taken_the_next_time(project, provider):
    project.schema("class Order(BaseModel):\n    vendor: str\n    qty: bool")
    reviewer = Reviewer(project, provider)
    project.sql("""UPDATE extract_rejects SET answer = '{"vendor": "Acme", "qty": "ja"}'""")
    assert [reviewer.statuses(reviewer.decision("a")) for _ in range(2)] == [[Status.TAKEN], [Status.TAKEN_BEFORE]]
    assert project.column("qty") == {"a": True}


def test_a_decision_about_an_earlier_text_is_refused(reviewer, project, provider):
    project.records({"a": "A new text"})
    provider.script = lambda seen: BAD
    project.run()
    assert reviewer.statuses(reviewer.decision("a", qty=1)) == [Status.SUPERSEDED]


def test_a_row_counts_as_checked_only_if_every_field_was_seen(reviewer, project):
    partly, wholly = reviewer.take(replace(reviewer.decision("a", qty=1), seen=ALL[1:]), reviewer.decision("b", qty=2))
    assert (partly.unseen, wholly.unseen) == ([("vendor",)], [])
    assert (project.column("qty"), checked(project)) == ({"a": 1, "b": 2}, {"b"})


def test_a_decision_that_the_database_refuses_can_be_made_again(reviewer, project):
    project.sql("CREATE UNIQUE INDEX one_each ON orders (qty)")
    decisions = [reviewer.decision(id, qty=1) for id in "ab"]
    assert reviewer.statuses(*decisions) == [Status.TAKEN, Status.DATABASE_REFUSED]
    assert reviewer.statuses(reviewer.decision("b", qty=2)) == [Status.TAKEN]


def test_no_status_speaks_of_a_spreadsheet():
    assert not [status for status in Status if re.search("file|line|cell|column|port", status.value)]
