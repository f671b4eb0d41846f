"""The commands other than `run`, on a pipeline with `[kinds]`."""

import json

import pytest

from extract.store.rows import id_sha256
from tests.support.commands import decide, lines_of, picked, told
from tests.support.inbox import CREDIT_NOTE, INVOICE, JUNK, MORE, Inbox, credit, document_in, invoice, packet
from tests.support.project import IMPORTS

MIXED = packet(invoice(1), MORE, credit(1), JUNK, invoice(2, 20))


@pytest.fixture
def inbox(project, provider):
    project.records({"a": MIXED, "c": invoice(3, "lots")})
    return Inbox(project, provider)


def test_status_covers_every_table_and_tells_each_run_once(db_project, provider):
    Inbox(db_project, provider)
    db_project.records({"a": MIXED, "b": JUNK, "c": invoice(3, "lots"), "d": packet(invoice(4), invoice(5))})
    before = db_project.status()
    db_project.run("--limit", 3, exit_code=None)

    status = db_project.status()

    assert (before["rows"], list(before["tables"])) == (0, ["invoices", "credit_notes"])
    assert picked(status, "table", "records", "rows", "other", "pending") == ("orders", 4, 3, 2, 1)
    assert (status["rejects"], len(status["runs"]), status["models"]["scripted"]["rows"]) == ({"invalid": 1}, 1, 3)
    assert {name: picked(table, "rows", "rejects") for name, table in status["tables"].items()} == {
        "invoices": (2, {"invalid": 1}),
        "credit_notes": (1, {}),
    }
    assert picked(json.loads(told(db_project, "status", "--kind", "credit_notes", "--json")), "table", "rows") == (
        "credit_notes",
        1,
    )
    assert "2 documents of no kind" in told(db_project, "status")


@pytest.mark.exhaustive
def test_a_kind_that_is_new_or_has_left_breaks_no_command(inbox, project):
    project.run()
    project.write("invoices.py", IMPORTS + INVOICE.replace("total: int", "total: int = Field(gt=15)"))
    project.configure(kinds={"credit_notes": None, "refunds": {"schema": "credit_notes.py"}})

    status, text = project.status(), told(project, "status")
    told(project, "report", "-o", "report.html")

    assert picked(status, "rows", "stale", "failing", "no_longer_written") == (2, 2, 1, {"credit_notes": 1})
    assert status["tables"]["refunds"]["rows"] == 0
    assert "Rows of `invoices` that fail today's schema: 1" in text
    assert "`credit_notes` is no longer written" in text
    assert "is no longer written" in (project.folder / "report.html").read_text()
    assert "C-1" in told(project, "show", "a#2").partition("\nRow\n")[2]
    assert "Start with `extract run`" in told(project, "export", "--kind", "refunds", "-o", "new.csv", exit_code=2)
    assert "--kind invoices -o failing-1.csv --id 'a#1'" in told(project, "schema", "check")


def test_show_finds_a_record_a_document_and_one_of_no_kind(db_project, provider):
    Inbox(db_project, provider)
    db_project.records({"a": packet(MIXED, invoice(3, "lots"))})
    db_project.run(exit_code=None)

    record, document, other = (told(db_project, "show", id) for id in ("a", "a#4", "a#3"))

    assert [line.split() for line in record.splitlines() if line.startswith("    a#")] == [
        ["a#1", "invoices", "1-2", "accepted", "the", "model"],
        ["a#2", "credit_notes", "3", "accepted", "the", "model"],
        ["a#3", "other", "4", "kept", "the", "model"],
        ["a#4", "invoices", "5", "accepted", "the", "model"],
        ["a#5", "invoices", "6", "rejected", "the", "model"],
    ]
    assert '"first_page": 3' in record
    assert "You divide one record" in record
    assert document.startswith("Document a#4 of `invoices`: accepted\n\nOrigin\n  Record  a\n  Pages   5\n")
    assert "What to extract: An invoice" in document
    assert "I-1" not in document
    assert JUNK in other
    assert "--id 'a#3'" in other


@pytest.mark.exhaustive
def test_export_writes_one_kind_in_the_order_of_its_documents(db_project, provider):
    Inbox(db_project, provider)
    db_project.records({"a b": invoice(0), "a": packet(*map(invoice, range(1, 11)), JUNK, MORE)})
    db_project.run()

    told(db_project, "export", "--kind", "invoices", "-o", "invoices.csv")
    for _ in range(2):
        told(db_project, "export", "--kind", "other", "-o", "other.csv")

    assert [picked(line, "_id", "_record", "_pages") for line in lines_of(db_project, "invoices.csv")] == [
        *((f"a#{number}", "a", str(number)) for number in range(1, 11)),
        ("a b#1", "a b", "1"),
    ]
    (other,) = lines_of(db_project, "other.csv")
    assert picked(other, "_id", "_record", "_pages") == ("a#11", "a", "11-12")
    assert (JUNK in other["text"], MORE in other["text"], "Invoice" in other["text"]) == (True, True, False)


@pytest.mark.exhaustive
def test_the_only_kind_needs_no_flag(project, provider):
    Inbox(project, provider, kinds=["invoices"])
    project.records({"a": MIXED})
    project.run()

    assert "Wrote 2 rows of `invoices`" in told(project, "export", "--nested", "-o", "rows.jsonl")


@pytest.mark.exhaustive
def test_the_report_has_every_table_and_the_records_that_were_not_divided(inbox, project, provider):
    project.records({"a": MIXED, "c": invoice(3, "lots"), "u": "Not to be divided"})
    divide = provider.script
    provider.script = lambda seen: {"documents": []} if "Not to be" in seen.record else divide(seen)
    project.run(exit_code=None)

    assert "`orders` has 3 rows and 2 open rejects" in told(project, "report", "-o", "report.html")

    top, invoices, credit_notes, records = (project.folder / "report.html").read_text().split('<header class="kind"')
    assert ("Of no kind: 1 document" in top, top.count('id="runs"')) == (True, 1)
    assert ("I-2" in invoices, "lots" in invoices, "C-1" in invoices) == (True, True, False)
    assert "C-1" in credit_notes
    assert "Not to be divided" in records


@pytest.mark.exhaustive
def test_the_report_leaves_out_an_undivided_text_where_any_kind_masks_a_value(inbox, project, provider):
    mask = '\n    @field_validator("number")\n    def hide(cls, number):\n        return "****"\n'
    project.write("credit_notes.py", IMPORTS + CREDIT_NOTE + mask)
    project.records({"a": invoice(1), "u": credit(4711)})
    divide = provider.script
    provider.script = lambda seen: {"documents": []} if "4711" in seen.record else divide(seen)
    project.run(exit_code=None)

    told(project, "report", "-o", "report.html")

    assert list(project.rejects()) == ["u"]
    assert "C-4711" not in (project.folder / "report.html").read_text()


def test_forget_erases_a_record_from_every_store(db_project, provider):
    inbox = Inbox(db_project, provider)
    db_project.configure(evidence=True)
    secret = packet(invoice(1, vendor="Zebulon"), "Credit Zebulon-1 for 5", "Dear Zebulon", invoice(2, "Zebulon"))
    db_project.records({"zebulon": secret, "b": packet(invoice(3), JUNK)})
    db_project.run(exit_code=None)
    # One kind leaves, and the record changes and waits, so that its documents hold copies of their texts.
    db_project.configure(kinds={"credit_notes": None})
    db_project.records({"zebulon": packet(secret, MORE), "b": packet(invoice(3), JUNK)})
    db_project.run("--limit", 0, exit_code=None)
    mark = json.loads(told(db_project, "export", "-o", "all.csv", "--json"))["next_since"]

    assert "Erased 1 record" in told(db_project, "forget", "zebulon")

    assert "zebulon" not in db_project.dump().lower()
    assert not any(b"zebulon" in file.read_bytes().lower() for file in db_project.folder.glob("extract.db*"))
    assert picked(db_project.status(), "records", "rows", "other") == (1, 1, 1)
    assert picked(inbox.night(), "requests", "skipped") == (0, 1)
    assert "erased zebulon#1 for good" in told(db_project, "show", "zebulon#1", exit_code=2)
    told(db_project, "export", "-o", "new.csv", "--since", mark)
    assert lines_of(db_project, "new.csv.deleted.csv") == [{"_id": "", "_id_sha256": id_sha256("zebulon#1")}]


@pytest.mark.exhaustive
def test_forget_names_what_else_has_one_of_the_documents(inbox, project):
    project.records({"a": packet(invoice(1), credit(1)), "twin": packet(invoice(1), JUNK), "b": credit(2)})
    project.write("examples.jsonl", json.dumps({"text": invoice(1), "gold": None}))
    project.configure(kinds={"invoices": {"schema": "invoices.py", "examples": "examples.jsonl"}})
    project.run()
    project.sql("CREATE TABLE backup AS SELECT * FROM credit_notes")

    found = told(project, "forget", "a", exit_code=3)

    assert f"`orders` has the same text, in 1 record. To erase: extract forget {project.file} twin\n" in found
    assert "The text is an example in" in found
    assert "Your table `backup` has rows" in found


@pytest.mark.exhaustive
def test_rename_moves_a_field_of_one_kind(inbox, project):
    project.run()
    project.write("invoices.py", IMPORTS + INVOICE.replace("number:", "reference:"))

    told(project, "schema", "rename", "number", "reference", "--kind", "invoices")

    assert inbox.column("reference") == {"a#1": "I-1", "a#4": "I-2"}
    assert inbox.column("_pages") == {"a#1": "1-2", "a#4": "5"}
    assert inbox.column("number", "credit_notes") == {"a#2": "C-1"}
    assert picked(inbox.night(), "requests", "stale") == (0, 0)


@pytest.mark.exhaustive
def test_schema_check_shows_the_dividing_and_every_table(inbox, project):
    whole, one = told(project, "schema", "check"), told(project, "schema", "check", "--kind", "credit_notes")

    assert "- credit_notes: A credit note." in whole
    assert [text.count("_record, _pages") for text in (whole, one)] == [2, 1]
    assert "Table invoices" not in one


@pytest.mark.exhaustive
def test_each_refusal_names_its_cause(inbox, project):
    project.run()
    project.write("examples.jsonl", "")
    project.configure(kinds={"credit_notes": {"schema": "credit_notes.py", "examples": "examples.jsonl"}})
    refusals = {
        "export -o rows.csv": "Give --kind with one of: invoices, credit_notes",
        "export -o rows.csv --kind bills": "Its kinds are: invoices, credit_notes",
        "export -o rows.csv --kind invoices --table credit_notes": "The kind `invoices` has no table `credit_notes`",
        "export -o rows.csv --kind other --nested": "`other` has no table",
        "export -o examples.jsonl --kind invoices --gold": "is the examples of `credit_notes`",
        "report -o credit_notes.py --kind invoices": "is the schema of `credit_notes`",
        "schema rename number reference": "Give --kind with one of",
        "status --kind other": "`other` has no schema and no table",
        "learn -o inbox.model": "A learned model knows one schema",
        "forget a#1": "a#1 is one row of the record a",
        "forget a#3": "a#3 is one document of the record a",
    }

    for command, cause in refusals.items():
        assert cause in told(project, *command.split(), exit_code=2)


@pytest.mark.exhaustive
def test_a_document_that_a_person_moves_leaves_its_table_in_the_next_export(inbox, project):
    project.run()
    mark = json.loads(told(project, "export", "--kind", "invoices", "-o", "all.csv", "--json"))["next_since"]
    told(project, "rejects", "export", "--id", "a#4", "-o", "review.csv")
    decide(project, "review.csv", _kind="other", _action="accept")

    told(project, "export", "--kind", "invoices", "-o", "new.csv", "--since", mark)

    assert "a#4" not in [line["_id"] for line in lines_of(project, "new.csv")]
    assert [line["_id"] for line in lines_of(project, "new.csv.deleted.csv")] == ["a#4"]
    assert "Kind    other, chosen by a person" in told(project, "show", "a#4")
    assert "Document a#4 of `invoices`: gone" in told(project, "show", "a#4", "--kind", "invoices")


@pytest.mark.exhaustive
def test_a_kind_with_many_is_shown_and_forgotten_by_its_items(inbox, project):
    project.records({"a": packet(f"{invoice(1)}\n{invoice(2)}", JUNK)})
    project.configure(kinds={"invoices": {"schema": "invoices.py", "many": True}})
    project.run()

    assert told(project, "show", "a#3").startswith("Item a#3 of the document a#1 in `invoices`: accepted")
    assert "a#1  invoices  1      accepted" in told(project, "show", "a")
    assert "Items: 2 accepted" in told(project, "show", "a#1#0")
    assert "a#3 is one row of the record a," in told(project, "forget", "a#3", exit_code=2)
    told(project, "forget", "a")
    assert "Acme" not in project.dump()


@pytest.mark.exhaustive
def test_no_command_takes_a_kinds_table_for_a_plain_one(inbox, project):
    project.run()
    project.configure(kinds=None, schema="invoices.py", table="invoices")

    for command in ("status", "show a#1", "report -o report.html", "export --gold -o gold.jsonl", "forget a"):
        assert "was made with [kinds]" in told(project, *command.split(), exit_code=2)


@pytest.mark.exhaustive
def test_the_original_of_a_document_under_review_is_its_records_file(inbox, project):
    mail = project.write("mail/a.eml", f"From: a@example.com\nSubject: Due\n\n{invoice(1, 'lots')}\n")
    project.configure(source={"path": "mail"})
    project.run(exit_code=None)

    assert "\nOriginal\n  Kept" in told(project, "show", "a.eml#1")
    told(project, "show", "a.eml#1", "--original", project.folder / "copy.eml")

    assert (project.folder / "copy.eml").read_bytes() == mail.read_bytes()


@pytest.mark.exhaustive
def test_forget_reaches_what_was_stored_before_kinds_were_turned_on(db_project, provider):
    project, provider.script = db_project, document_in
    project.write("invoices.py", IMPORTS + INVOICE)
    project.configure(schema="invoices.py", table="invoices")
    for total in (1, 2):
        project.records({"zebulon": invoice(1, total, "Zebulon"), "zebulon 2": f"Zebulon {total}", "b": invoice(2)})
        mark = project.run(exit_code=None)["run_id"]
    inbox = Inbox(project, provider, kinds=["invoices"])
    project.sql("DROP TABLE invoices")
    project.run(exit_code=None)

    told(project, "forget", "zebulon", "zebulon 2")

    assert "zebulon" not in project.dump().lower()
    assert list(inbox.column("total")) == ["b#1"]
    told(project, "export", "-o", "new.csv", "--since", mark)
    assert id_sha256("zebulon") in [line["_id_sha256"] for line in lines_of(project, "new.csv.deleted.csv")]


@pytest.mark.exhaustive
def test_forgetting_a_record_spares_the_document_that_has_its_id(inbox, project):
    project.records({"a": invoice(1), "a#1": invoice(2)})
    project.run()

    told(project, "forget", "a#1")

    assert inbox.column("number") == {"a#1": "I-1"}


@pytest.mark.exhaustive
def test_each_kind_has_its_own_samples_and_gold_labels(inbox, project):
    project.run()
    for kind in ("credit_notes", "other"):
        told(project, "rejects", "export", "--kind", kind, "--sample", 5, "-o", f"{kind}.csv")
        decide(project, f"{kind}.csv", _action="accept")

    status = project.status()
    told(project, "report", "-o", "report.html")
    told(project, "export", "--kind", "credit_notes", "--gold", "-o", "gold.jsonl")

    assert (status["accuracy"], status["tables"]["invoices"]["accuracy"]) == (None, None)
    assert (status["tables"]["credit_notes"]["accuracy"]["right"], status["other_accuracy"]["right"]) == (1, 1)
    assert "Rows of `credit_notes` that were right" in told(project, "status")
    assert (project.folder / "report.html").read_text().count("1 of 1 checked row") == 2
    label = json.loads((project.folder / "gold.jsonl").read_text())
    assert (label["id"], label["gold"]["number"], "Invoice" in label["text"]) == ("a#2", "C-1", False)
