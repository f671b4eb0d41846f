"""Matches follow each change: to the master table, to the pipeline, and to a row."""

import pytest

from extract.config.pipeline import STARTER_MODEL
from tests.support.exports import exported
from tests.support.matching import INVOICE, VENDORS, as_written, chooser, invoices, master, questions_in, with_vendors
from tests.support.sheets import Sheet

BOTH = {"equal": "Acme GmbH", "near": "Globex Corp"}
MATCHED = {"equal": "V1", "near": "V2"}


def started(project, provider, **keys):
    with_vendors(project, provider, BOTH).configure(**keys)
    project.run()
    provider.sent()
    return project


def without(*ids):
    return {id: texts for id, texts in VENDORS.items() if id not in ids}


@pytest.mark.exhaustive
def test_an_unrelated_entry_or_another_order_changes_no_row(project, provider):
    rows = started(project, provider).rows()
    master(project, dict(reversed((VENDORS | {"V9": "Zyx,Rome"}).items())))
    assert (project.run()["requests"], project.rows()) == (0, rows)


@pytest.mark.parametrize(
    ("entries", "after"),
    [
        (without("V1", "V2") | {"V5": "Acme Gmbx,Bonn", "V6": "Globex Corpn,Lyon"}, {"equal": "V5", "near": "V6"}),
        (VENDORS | {"V1": "Acme Rocket Skates,Berlin", "V2": "Globex Travel and Tours,Paris"}, dict.fromkeys(BOTH)),
        (VENDORS | {"V5": "Acme GmbH,Bonn", "V6": "Globex Corporation,Lyon"}, dict.fromkeys(BOTH)),
    ],
    ids=["left", "renamed", "twin"],
)
@pytest.mark.quick_cases(1)
def test_no_stale_id_stays_though_nothing_may_be_asked(db_project, provider, entries, after):
    master(started(db_project, provider), entries)
    assert db_project.run("--limit", "0")["pending"] == 2
    assert [(row["vendor_match"], row["_stale"]) for row in db_project.rows().values()] == [(None, True)] * 2
    assert db_project.run()["requests"] == 2
    assert (db_project.column("vendor_match"), any(db_project.column("_stale").values())) == (after, False)
    master(db_project, VENDORS)
    assert (db_project.run()["requests"], db_project.column("vendor_match")) == (0, MATCHED)


@pytest.mark.exhaustive
def test_a_match_stays_while_a_new_candidate_is_asked_about(project, provider):
    rows = started(project, provider).rows()
    master(project, VENDORS | {"V9": "Globex Travel and Tours,Rome"})
    assert (project.run("--limit", "0")["pending"], project.rows()) == (1, rows)
    assert (project.run()["requests"], project.rows()) == (1, rows)


@pytest.mark.exhaustive
def test_a_changed_match_is_a_changed_row_to_an_export(project, provider):
    run_id = started(project, provider).run()["run_id"]
    master(project, without("V1") | {"V7": VENDORS["V1"]})
    assert "Updated the matches of 1 row in `orders`." in project.run()["stderr"]
    (row,) = exported(project, "new.jsonl", "--since", run_id)
    assert (row["_id"], row["vendor_match"]) == ("equal", "V7")


@pytest.mark.exhaustive
def test_adding_match_extracts_nothing_again_and_removing_it_leaves_no_id(db_project, provider):
    section = with_vendors(db_project, provider, BOTH).settings["match"]
    db_project.configure(match=None)
    db_project.run()
    db_project.settings["match"] = {}
    db_project.configure(match=section)
    assert db_project.run("--dry-run")["estimate"]["requests"] == 1
    summary = db_project.run()
    assert (summary["requests"], summary["stale"], db_project.column("vendor_match")) == (1, 0, MATCHED)
    assert not any(db_project.column("_stale").values())
    db_project.configure(match=None)
    db_project.run()
    assert db_project.column("vendor_match") == dict.fromkeys(BOTH)


@pytest.mark.exhaustive
def test_removing_match_gives_held_answers_and_unmatched_rejects_their_rows(project, provider):
    with_vendors(project, provider, {"none": "Zyx"}, required=True).run()
    invoices(project, {"none": "Zyx", "held": "Globex Corp"})
    provider.script = chooser(as_written, lambda asked: 1 / 0)
    project.configure(run={"max_attempts": 1})
    project.run("--limit", "0")
    project.configure(match=None)
    project.run()
    assert (list(project.rows()), project.rejects()) == (["held", "none"], {})


@pytest.mark.exhaustive
def test_a_changed_text_and_a_fill_get_their_matches(project, provider):
    started(project, provider)
    invoices(project, BOTH | {"equal": {"vendor": "Globex Corp", "number": "2"}})
    assert (project.run()["requests"], project.column("vendor_match")) == (1, {"equal": "V2", "near": "V2"})
    project.schema(INVOICE + "    payer: str | None = None")
    project.configure(match={"payer": project.settings["match"]["vendor"]})
    provider.script = chooser(lambda seen: {"payer": "Acme Gmbx"})
    project.run("--fill")
    assert [(row["vendor_match"], row["payer_match"], row["_stale"]) for row in project.rows().values()] == [
        ("V2", "V1", False)
    ] * 2


@pytest.mark.parametrize("statement", ["DROP TABLE orders", "ALTER TABLE orders DROP COLUMN vendor_match"])
@pytest.mark.exhaustive
def test_a_rebuild_brings_the_matches_back_free(project, provider, statement):
    started(project, provider).sql(statement)
    assert (project.run()["requests"], project.column("vendor_match")) == (0, MATCHED)


@pytest.mark.exhaustive
def test_a_deleted_row_comes_back_with_todays_match(project, provider):
    started(project, provider, source={"on_missing": "delete"})
    invoices(project, {"near": BOTH["near"]})
    master(project, without("V1") | {"V7": VENDORS["V1"]})
    assert (project.run()["pending"], list(project.rows())) == (0, ["near"])
    invoices(project, BOTH)
    assert (project.run()["requests"], project.column("vendor_match")) == (0, MATCHED | {"equal": "V7"})


@pytest.mark.parametrize("runs_first", [False, True])
@pytest.mark.exhaustive
def test_renaming_the_field_moves_its_matches_free(db_project, provider, runs_first):
    section = started(db_project, provider).settings["match"]["vendor"]
    db_project.schema(INVOICE.replace("vendor", "supplier"))
    db_project.configure(match={"vendor": None, "supplier": section})
    if runs_first:
        db_project.run()
    db_project.cli("schema", "rename", db_project.file, "vendor", "supplier")
    assert db_project.column("supplier_match") == MATCHED
    assert "vendor_match" not in db_project.rows()["near"]
    assert (db_project.run()["stale"], provider.sent()) == (0, [])


@pytest.mark.exhaustive
def test_turning_many_on_keeps_the_matches_and_the_unmatched_rejects(project, provider):
    with_vendors(project, provider, BOTH | {"none": "Zyx"}, required=True).run()
    project.sql("DROP TABLE orders")
    project.configure(many=True)
    master(project, VENDORS | {"V9": "Zyx,Rome"})
    assert project.run()["requests"] == 0
    assert project.column("vendor_match") == {"equal#1": "V1", "near#1": "V2", "none#1": "V9"}


@pytest.mark.exhaustive
def test_a_value_that_a_reviewer_corrects_is_matched_at_once_or_by_the_next_run(project, provider):
    sheet = Sheet(started(project, provider), "rows.csv", "--id", "equal", "--id", "near")
    sheet.accept("near", vendor="acme gmbh")
    sheet.accept("equal", vendor="Globex Corpn")
    sheet.back()
    assert [(row["vendor_match"], row["_stale"]) for row in project.rows().values()] == [(None, True), ("V1", False)]
    assert provider.sent() == []
    project.run()
    assert (project.column("vendor_match"), len(questions_in(provider.requests))) == ({"equal": "V2", "near": "V1"}, 1)


@pytest.mark.exhaustive
def test_an_id_that_the_users_index_refuses_makes_a_reject(project, provider):
    started(project, provider).sql("CREATE UNIQUE INDEX one_each ON orders (vendor_match)")
    master(project, {"V1": "Globex Corp,Paris", "V2": "Acme GmbH,Berlin"})
    project.run()
    assert project.column("vendor_match") == {"equal": "V2", "near": "V1"}
    invoices(project, BOTH | {"again": "Acme Gmbx"})
    project.run()
    assert (project.rejects()["again"]["reason"], len(project.rows())) == ("database_error", 2)


@pytest.mark.exhaustive
def test_the_starter_model_is_never_asked_to_choose(project, provider):
    master(started(project, provider), without("V2") | {"V5": "Globex Corpn,Lyon"})
    project.configure(model={"name": STARTER_MODEL, "base_url": None})
    assert (project.run()["requests"], project.column("vendor_match")) == (0, {"equal": "V1", "near": None})
    assert "add another model under [[fallback]]" in project.rejects()["near"]["problems"]
    project.configure(fallback=[{"name": "scripted", "base_url": provider.url}])
    assert (project.run("--retry-rejected")["requests"], project.column("vendor_match")["near"]) == (1, "V5")


@pytest.mark.exhaustive
def test_a_row_whose_entry_leaves_does_not_pass_to_its_namesake_unasked(project, provider):
    with_vendors(project, provider, {city: {"vendor": "Initech", "number": city} for city in ("Austin", "Hamburg")})
    project.run()
    assert project.column("vendor_match") == {"Austin": "V3", "Hamburg": "V4"}
    provider.sent()
    provider.script = chooser(as_written, lambda asked: None)

    for entries, questions in ((without("V4"), 1), (without("V4", "V2"), 0)):
        master(project, entries)
        assert project.run()["requests"] == questions
        assert project.column("vendor_match") == {"Austin": "V3", "Hamburg": None}
    master(project, VENDORS)
    assert (project.run()["requests"], project.column("vendor_match")["Hamburg"]) == (0, "V4")
