"""What becomes of an inbox's documents over several nights."""

import pytest

from extract.config.pipeline import STARTER_MODEL, Pipeline
from extract.sources.folders import read_with
from tests.support.dividing import divider, pages_shown
from tests.support.documents import mail
from tests.support.inbox import CREDIT_NOTE, INVOICE, JUNK, MORE, Inbox, credit, document_in, invoice, packet
from tests.support.project import IMPORTS
from tests.support.sheets import Sheet
from tests.support.wire import error

MIXED = packet(invoice(1), MORE, credit(1), JUNK, invoice(2, 20))


@pytest.fixture
def inbox(project, provider):
    project.records({"a": MIXED})
    return Inbox(project, provider)


def counts(summary, *names):
    return tuple(summary[name] for name in names)


def test_each_document_is_a_row_of_its_kinds_table_and_a_second_night_sends_nothing(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.records({"a": MIXED, "b": JUNK, "c": invoice(3, "lots")})

    first, second = inbox.night(), inbox.night()

    assert [(row["_id"], row["_record"], row["_pages"], row["total"]) for row in inbox.table("invoices")] == [
        ("a#1", "a", "1-2", 10),
        ("a#4", "a", "5", 20),
    ]
    assert inbox.column("_pages", "credit_notes") == {"a#2": "3"}
    assert set(db_project.rejects()) == {"c#1"}
    assert counts(first, "accepted", "rejected", "other") == (2, 1, 2)
    assert first["tables"] == {
        "invoices": {"accepted": 2, "rejected": 1},
        "credit_notes": {"accepted": 1, "rejected": 0},
    }
    assert set(inbox.column("_run_id").values()) == {first["run_id"]}
    assert counts(second, "requests", "unchanged", "other") == (0, 3, 0)
    assert db_project.dump().count(MORE) == 1


def test_the_run_says_what_went_to_each_table(inbox, project):
    told = project.cli("run", project.file).output

    assert "invoices: 2 rows" in told
    assert "credit_notes: 1 row" in told
    assert "other: 1 document" in told


def test_a_document_in_which_its_schema_finds_nothing_is_a_reject(inbox, project):
    project.records({"a": packet("Invoice to follow", invoice(1))})

    assert inbox.night()["rejected"] == 1
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"a#1": "no_match"}


def test_a_changed_record_pays_only_for_the_documents_that_changed(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.records({"a": packet(invoice(1), invoice(2, 20), invoice(3, 30))})
    inbox.night()
    db_project.records({"a": packet(invoice(2, 20), invoice(3, 33), invoice(4, 40))})

    waiting = inbox.night("--limit", "0")
    assert counts(waiting, "pending", "stale") == (1, 3)
    assert all(inbox.column("_stale").values())
    night = inbox.night()

    assert night["asked"] == [invoice(3, 33), invoice(4, 40)]
    assert [(row["_id"], row["_pages"], row["total"], row["_stale"]) for row in inbox.table("invoices")] == [
        ("a#2", "1", 20, False),
        ("a#3", "2", 33, False),
        ("a#4", "3", 40, False),
    ]


@pytest.mark.exhaustive
def test_a_record_that_changes_back_gets_its_ids_back_for_nothing(inbox, project):
    inbox.night()
    before = inbox.column("total")
    project.records({"a": invoice(9, 90)})
    inbox.night()
    project.records({"a": MIXED})

    assert inbox.night()["requests"] == 0
    assert inbox.column("total") == before


@pytest.mark.exhaustive
def test_a_new_division_does_not_take_a_corrected_row_out_of_its_table(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.records({"a": packet(invoice(1), invoice(2))})
    inbox.night()
    Sheet(db_project, "rows.csv", "--id", "a#1").accept("a#1", total="11").back()
    provider.script = divider(document_in, lambda page: "other")

    assert inbox.night("--refresh", "--id", "a")["other"] == 1
    assert inbox.column("total") == {"a#1": 11}


def test_changing_one_schema_makes_only_its_table_stale(inbox, project):
    inbox.night()
    project.write(
        "credit_notes.py", IMPORTS + CREDIT_NOTE.replace("A credit", "A vendor's credit") + "    why: str = ''"
    )

    assert counts(inbox.night(), "requests", "stale") == (0, 1)
    assert not any(inbox.column("_stale").values())
    assert counts(inbox.night("--refresh"), "divided", "asked", "stale") == ([], [credit(1)], 0)


def test_adding_a_kind_asks_only_about_other_and_only_once(db_project, provider):
    inbox = Inbox(db_project, provider, ["invoices"])
    db_project.records({"a": MIXED, "b": invoice(3)})
    inbox.night()
    db_project.configure(kinds={"credit_notes": {"schema": "credit_notes.py"}})

    assert counts(inbox.night(), "divided", "asked", "unchanged") == ([[3, 4]], [credit(1)], 1)
    assert inbox.column("_pages", "credit_notes") == {"a#2": "3"}
    assert not db_project.sql("SELECT * FROM extract_row_changes WHERE row_id IS NOT NULL")
    assert inbox.night()["requests"] == 0


@pytest.mark.exhaustive
def test_a_kind_that_is_taken_out_and_put_back_costs_nothing(inbox, project):
    inbox.night()
    project.configure(kinds={"credit_notes": None})
    assert inbox.night()["requests"] == 0
    project.configure(kinds={"credit_notes": {"schema": "credit_notes.py"}})

    assert inbox.night()["requests"] == 0
    assert inbox.column("amount", "credit_notes") == {"a#2": 5}


@pytest.mark.exhaustive
def test_a_document_that_a_person_gave_a_kind_is_read_when_that_kind_is_back(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.records({"a": f"See {credit(1)}"})
    inbox.night()
    Sheet(db_project, "rows.csv", "--id", "a").accept("a#1", _kind="credit_notes").back()
    db_project.configure(kinds={"credit_notes": None})
    db_project.records({"a": f"See {credit(1, 6)}"})
    inbox.night()
    db_project.configure(kinds={"credit_notes": {"schema": "credit_notes.py"}})

    assert inbox.night()["accepted"] == 1
    assert inbox.column("amount", "credit_notes") == {"a#1": 6}


@pytest.mark.exhaustive
def test_a_persons_kind_does_not_pass_unseen_to_a_document_that_takes_its_place(inbox, project):
    project.records({"a": invoice(1)})
    inbox.night()
    Sheet(project, "rows.csv", "--id", "a").accept("a#1", _kind="other").back()
    project.records({"a": invoice(2, 20)})

    assert inbox.night()["rejected"] == 1
    sheet = Sheet(project)
    assert "A person gave a#1 the kind `other`" in sheet["a"]["_problem"]
    sheet.accept("a").back()
    Sheet(project, "again.csv", "--id", "a#1").accept("a#1", _kind="invoices").back()
    assert counts(inbox.night(), "accepted", "divided") == (1, [])
    assert (inbox.column("total"), project.rejects()) == ({"a#1": 20}, {})


@pytest.mark.exhaustive
def test_a_renamed_kind_gets_the_documents_of_its_old_name(inbox, project, provider):
    inbox.night()
    project.configure(kinds={"credit_notes": None, "refunds": {"schema": "credit_notes.py"}})
    provider.script = divider(document_in, lambda page: "refunds" if "Credit" in page else "other")
    inbox.night()

    assert inbox.column("amount", "refunds") == {"a#2": 5}


def test_twins_share_their_division_and_their_documents(inbox, project):
    project.records({"a": MIXED, "b": MIXED})

    assert counts(inbox.night(), "requests", "accepted", "reused") == (4, 2, 1)
    assert set(inbox.column("total")) == {"a#1", "a#4", "b#1", "b#4"}


def test_a_limit_counts_records_and_finishes_each(inbox, project):
    project.records({id: packet(invoice(id), credit(id)) for id in "abc"})

    assert counts(inbox.night("--limit", "2"), "accepted", "pending", "requests") == (2, 1, 6)
    assert counts(inbox.night("--limit", "2"), "accepted", "pending", "requests") == (1, 0, 3)


@pytest.mark.exhaustive
def test_an_id_may_name_a_record_or_a_document(inbox, project):
    project.records({"a": MIXED, "b": invoice(3)})

    assert counts(inbox.night("--id", "a"), "accepted", "pending", "requests") == (1, 1, 4)
    assert counts(inbox.night("--id", "a#4", "--refresh"), "divided", "asked") == ([], [invoice(2, 20)])
    assert len(inbox.night("--id", "a", "--refresh")["divided"]) == 1
    assert set(inbox.column("total")) == {"a#1", "a#4"}
    assert "no record with the id a#9" in project.cli("run", project.file, "--id", "a#9", exit_code=2).output


@pytest.mark.exhaustive
def test_one_budget_covers_all_the_tables(inbox, project):
    project.records({f"r{number}": packet(invoice(number), credit(number)) for number in range(4)})
    project.configure(model={"price": {"input": 1000, "output": 0}, "max_output_tokens": 100})
    whole = project.run("--dry-run")["estimate"]
    project.configure(run={"max_cost": whole["cost_usd"] / 2, "concurrency": 1})

    nights = [inbox.night(exit_code=None) for _ in range(6)]

    assert whole["records"] == 4
    assert nights[0]["stop_reason"] == "budget"
    assert all(night["cost_usd"] <= whole["cost_usd"] / 2 for night in nights)
    assert (sum(night["requests"] for night in nights), nights[-1]["pending"]) == (12, 0)


@pytest.mark.exhaustive
def test_a_budget_goes_on_the_documents_that_wait_before_any_new_record(inbox, project):
    records = {f"r{number}": invoice(number) for number in range(8)}
    project.records(records)
    project.configure(model={"price": {"input": 1000, "output": 0}, "max_output_tokens": 100})
    project.configure(run={"max_cost": project.run("--dry-run")["estimate"]["cost_usd"] / 5, "concurrency": 1})

    first, second = inbox.night(exit_code=1), inbox.night(exit_code=1)
    assert (first["accepted"], 0 < len(first["divided"]) < 4, second["accepted"] > 0) == (0, True, True)
    project.configure(run={"max_cost": 1000})
    assert counts(inbox.night(), "accepted", "pending") == (8 - second["accepted"], 0)
    assert len(inbox.provider.requests) == 16


@pytest.mark.exhaustive
def test_a_record_that_the_provider_fails_on_holds_no_other_up(inbox, project, provider):
    project.records({"a": MIXED, "b": "Invoice poison"})
    script = provider.script
    provider.script = lambda seen: error(500, "boom") if "poison" in seen.record else script(seen)

    assert counts(inbox.night(exit_code=1), "accepted", "pending") == (1, 1)


@pytest.mark.exhaustive
def test_a_division_that_never_fits_is_a_reject_of_its_record(inbox, project, provider):
    script = provider.script
    gap = {"documents": [{"kind": "invoices", "first_page": 1, "last_page": 1}]}
    provider.script = lambda seen: gap if pages_shown(seen) else script(seen)

    assert inbox.night()["rejected"] == 1
    assert (set(project.rejects()), inbox.night()["requests"]) == ({"a"}, 0)
    provider.script = script
    assert inbox.night("--retry-rejected")["accepted"] == 1
    assert not project.rejects()


@pytest.mark.exhaustive
def test_a_dry_run_stores_nothing(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.records({"a": MIXED})
    inbox.night()
    db_project.records({"a": MIXED, "b": invoice(3)})
    before = db_project.dump()

    night = inbox.night("--dry-run")

    assert (night["unchanged"], night["estimate"]["records"], night["estimate"]["requests"]) == (1, 1, 2)
    assert db_project.dump() == before


@pytest.mark.exhaustive
@pytest.mark.parametrize("on_missing", ["mark", "delete"])
def test_documents_leave_and_come_back_with_their_record(db_project, provider, on_missing):
    inbox, others = Inbox(db_project, provider), {"b": invoice(3), "c": invoice(4)}
    db_project.configure(source={"on_missing": on_missing})
    db_project.records({"a": MIXED} | others)
    inbox.night()
    db_project.records(others)

    assert inbox.night()["missing"] == 1
    assert [row.get("_missing") for row in inbox.table("credit_notes")] == [True] * (on_missing == "mark")
    db_project.records({"a": MIXED} | others)
    assert inbox.night()["requests"] == 0
    assert [bool(row.get("_missing")) for row in inbox.table("credit_notes")] == [False]


@pytest.mark.exhaustive
def test_kept_columns_reach_every_table_and_follow_the_source(inbox, project):
    project.configure(source={"keep": ["desk"]})
    project.records([("a", MIXED, "north")], header=("id", "text", "desk"))
    inbox.night()
    project.records([("a", MIXED, "south")], header=("id", "text", "desk"))

    assert counts(inbox.night(), "requests", "unchanged") == (0, 1)
    assert {*inbox.column("desk").values(), *inbox.column("desk", "credit_notes").values()} == {"south"}


@pytest.mark.exhaustive
def test_the_items_of_a_kind_with_many_are_numbered_through_their_record(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.configure(kinds={"invoices": {"schema": "invoices.py", "many": True}})
    db_project.records({"a": packet(f"{invoice(1)}\n{invoice(2, 20)}", credit(1))})

    assert inbox.night()["tables"]["invoices"] == {"accepted": 2, "rejected": 0}
    assert [(row["_id"], row["_record"], row["_pages"]) for row in inbox.table("invoices")] == [
        ("a#1", "a", "1"),
        ("a#3", "a", "1"),
    ]
    db_project.records({"a": credit(1)})
    inbox.night()
    assert (inbox.table("invoices"), inbox.column("_pages", "credit_notes")) == ([], {"a#2": "1"})


@pytest.mark.exhaustive
@pytest.mark.parametrize("many", [False, True])
def test_turning_kinds_on_keeps_the_stored_answers(db_project, provider, many):
    project, provider.script = db_project, document_in
    project.write("invoices.py", IMPORTS + INVOICE)
    project.configure(schema="invoices.py", table="invoices", many=many)
    project.records({"a": packet(invoice(1), MORE), "a#1": invoice(2, 20), "b": JUNK, "c": invoice(3, "lots")})
    project.run()
    inbox = Inbox(project, provider)
    project.configure(many=None, kinds={"invoices": {"schema": "invoices.py", "many": many}})

    assert "Rename or drop that table" in project.cli("run", project.file, exit_code=2).output
    project.sql("DROP TABLE invoices")
    assert counts(inbox.night(), "requests", "unchanged") == (0, 4)
    assert [(row["_id"], row["_record"], row["_pages"], row["total"]) for row in inbox.table("invoices")] == [
        ("a#1", "a", "1-2", 10),
        ("a#1#1", "a#1", "1", 20),
    ]
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"b": "no_match", "c#1": "invalid"}


@pytest.mark.exhaustive
def test_a_kinds_table_is_not_written_by_another_pipeline(inbox, project):
    inbox.night()
    project.configure(table="post")
    assert 'table = "orders"' in project.cli("run", project.file, exit_code=2).output
    project.configure(kinds=None, schema="invoices.py", table="invoices")
    assert "[kinds]" in project.cli("run", project.file, exit_code=2).output


@pytest.mark.exhaustive
def test_one_failed_division_among_many_sets_off_no_alarm(inbox, project, provider):
    project.records({f"r{number}": invoice(number) for number in range(4)} | {"odd": packet(JUNK, JUNK)})
    project.configure(run={"max_reject_rate": 0.5})
    script, gap = provider.script, {"documents": [{"kind": "other", "first_page": 1, "last_page": 1}]}
    provider.script = lambda seen: gap if JUNK in seen.record else script(seen)

    assert counts(inbox.night(), "accepted", "rejected") == (4, 1)


def test_a_warning_about_a_model_is_given_once_for_all_the_tables(inbox, project):
    project.configure(model={"split": 20})

    assert project.run("--limit", "0")["stderr"].count("is very few for a part") == 1


@pytest.mark.exhaustive
def test_a_step_down_to_another_mode_is_made_and_told_once_for_all_the_tables(inbox, project, provider):
    script = provider.script
    provider.script = lambda seen: error(400, "tools is not supported", param="tools") if seen.tools else script(seen)

    assert inbox.night()["stderr"].count("refuses tools") == 1
    assert sum(bool(seen.tools) for seen in provider.requests) == 1


@pytest.mark.exhaustive
def test_a_retried_mail_is_divided_with_the_attachment_that_an_earlier_release_left_out(project, provider):
    project.write("invoices.py", IMPORTS + INVOICE)
    project.write("in/a.eml", bytes(mail("See the file.", attached={"a.txt": invoice(1).encode()})))
    project.configure(schema="invoices.py", table="invoices", source={"path": "in", "attachments": False})
    provider.script = document_in
    assert project.run()["rejected"] == 1
    project.configure(source={"attachments": None})
    # An upgrade has the stored documents count as read with today's settings.
    project.sql("UPDATE extract_records SET read_with = :now", now=read_with(Pipeline.load(project.file).source).dump())
    inbox = Inbox(project, provider)

    assert inbox.night()["requests"] == 0
    inbox.night("--retry-rejected")
    assert inbox.column("number") == {"a.eml#2": "I-1"}


@pytest.mark.exhaustive
def test_the_starter_model_is_said_to_be_too_small_to_divide(inbox, project):
    project.configure(model={"name": STARTER_MODEL, "base_url": None})

    assert "too small to divide" in project.run("--dry-run")["stderr"]
