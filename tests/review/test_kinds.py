"""An inbox in a reviewer's hands: one file for all its kinds, and changing a document's kind there."""

import openpyxl
import pytest

from extract import Pipeline
from extract.store.db import open_store
from extract.store.review import sampled_accuracy
from tests.support.dividing import divider, pages_shown
from tests.support.inbox import INVOICE, JUNK, MORE, Inbox, credit, document_in, invoice, packet
from tests.support.mail import PLAIN, parts
from tests.support.project import IMPORTS
from tests.support.sheets import Sheet

# The scripted model takes a page for the kind that its first word names, and finds values anywhere on it.
AS_AN_INVOICE = f"Invoice correction\n{credit(7)}"
AS_OTHER = f"Copy of {invoice(9)}"


def night_with(project, provider, *pages, script=None, **settings):
    inbox = Inbox(project, provider)
    provider.script = script or provider.script
    project.configure(run={"max_attempts": 1}, **settings)
    project.records({"a": packet(*pages)})
    inbox.night()
    return inbox


def shown(sheet, *columns):
    return [tuple(row[name].removeprefix("'") for name in ("_id", *columns)) for row in sheet.rows]


def accuracy(project, kind):
    with open_store(Pipeline.load(project.file, kind=kind), "read") as store:
        found = sampled_accuracy(store)
    return found and (found.right, found.checked, found.skipped)


def test_one_file_has_every_kind_and_each_line_goes_to_its_own_table(db_project, provider):
    pages = invoice(1, "ten"), MORE, credit(2, "five"), AS_AN_INVOICE, JUNK
    inbox = night_with(db_project, provider, *pages)
    sheet = Sheet(db_project)
    assert sheet.header[2:] == [
        "_id",
        "_kind",
        "_pages",
        "_reason",
        "_problem",
        "_text",
        "number",
        "vendor",
        "total",
        "amount",
    ]
    assert shown(sheet, "_kind", "_pages", "total", "amount") == [
        ("a#1", "invoices", "1-2", "ten", ""),
        ("a#3", "invoices", "4", "", ""),
        ("a#2", "credit_notes", "3", "", "five"),
    ]
    sheet.accept("a#1", total="10").accept("a#2", amount="5").accept("a#3", _kind=" Credit Notes")
    before = db_project.dump()
    assert "_kind = credit_notes" in sheet.back("--dry-run")
    assert db_project.dump() == before

    assert "2 accepted, 1 with a new kind." in sheet.send()
    after = db_project.dump()
    assert "3 already imported" in sheet.send("--kind", "invoices")
    assert db_project.dump() == after
    night = inbox.night()
    assert (night["divided"], night["asked"]) == ([], [AS_AN_INVOICE])
    assert (inbox.column("total"), inbox.column("amount", "credit_notes")) == ({"a#1": 10}, {"a#2": 5, "a#3": 5})
    assert Sheet(db_project).rows == []


@pytest.mark.exhaustive
def test_a_document_of_no_kind_is_listed_and_given_one_which_lasts(project, provider):
    inbox = night_with(project, provider, JUNK, invoice(1), AS_OTHER)
    sheet = Sheet(project, "other.xlsx", "--kind", "Other")
    assert shown(sheet, "_kind", "_text") == [("a#1", "other", JUNK), ("a#3", "other", AS_OTHER)]
    rules = openpyxl.load_workbook(sheet.path).active.data_validations.dataValidation
    assert '"invoices,credit_notes,other"' in [rule.formula1 for rule in rules]
    sheet["a#3"].update(_kind="invoices", _action="retry")
    assert "To read the documents as their new kinds" in sheet.accept("a#1").back()
    assert inbox.night()["asked"] == [AS_OTHER]
    inbox.night("--refresh", "--id", "a")
    assert inbox.column("number") == {"a#2": "I-1", "a#3": "I-9"}


@pytest.mark.exhaustive
def test_a_row_leaves_at_once_and_an_old_file_cannot_undo_a_newer_decision(project, provider):
    inbox = night_with(project, provider, invoice(1))
    old, copy = (Sheet(project, name, "--id", "a") for name in ("old.csv", "copy.csv"))
    old.accept("a#1", _kind="other", total="").back()
    assert (inbox.table("invoices"), inbox.night()["asked"]) == ([], [])
    assert "was already moved" in copy.accept("a#1").back(exit_code=3)
    Sheet(project, "new.csv", "--id", "a#1").accept("a#1", _kind="invoices").back()
    inbox.night()
    old.send(exit_code=3)
    assert inbox.column("number") == {"a#1": "I-1"}


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("cells", "told"),
    [
        ({"_kind": "credit note"}, "Did you mean `credit_notes`? Write one of invoices, credit_notes, other."),
        ({"_kind": ""}, '_kind: "" is not a kind'),
        ({"_kind": "other", "_action": ""}, "Edited (_kind), but _action is empty"),
        ({"_kind": "credit_notes", "_action": "dismiss"}, "dismiss would drop the document"),
        ({"_kind": "credit_notes", "total": "3"}, "Edited (total), but a new _kind has the document read again"),
        ({"amount": "3"}, "Edited (amount), which is a field of another kind"),
        ({"_pages": "1", "_action": ""}, "_pages cannot be changed here. Put '1-2 back"),
    ],
)
def test_a_line_that_would_lose_what_was_typed_is_refused(project, provider, cells, told):
    inbox = night_with(project, provider, invoice(1), MORE)
    sheet = Sheet(project, "fix.csv", "--id", "a")
    sheet["a#1"].update({"_action": "accept"} | cells)
    assert told in sheet.back(exit_code=3)
    assert inbox.column("total") == {"a#1": 10}
    assert "was not overwritten" in project.cli("rejects", "export", project.file, "-o", sheet.path, exit_code=2).stderr


@pytest.mark.exhaustive
def test_with_many_the_kind_is_the_documents_whichever_line_it_is_changed_on(project, provider):
    kinds = {"invoices": {"schema": "invoices.py", "many": True}}
    inbox = night_with(project, provider, f"{invoice(1)}\n{invoice(2)}\n{credit(3)}", invoice(4), kinds=kinds)
    assert shown(Sheet(project, "item.csv", "--id", "a#3"), "number") == [("a#3", "I-2")]
    sheet = Sheet(project, "fix.csv", "--id", "a#1")
    assert shown(sheet, "number") == [("a#1", "I-1"), ("a#3", "I-2"), ("a#1#0", "")]
    sheet.accept("a#1", _kind="other").accept("a#3", _kind="credit_notes")
    assert sheet.back(exit_code=3).count("different kinds") == 2
    assert "in another row of this document" in sheet.accept("a#1", _kind="invoices", total="1").back(exit_code=3)
    sheet.accept("a#1", total="10").back()
    assert "2 already imported" in sheet.send()
    inbox.night()
    assert (inbox.column("number"), inbox.column("number", "credit_notes")) == ({"a#2": "I-4"}, {"a#1": "C-3"})


@pytest.mark.exhaustive
def test_a_record_that_could_not_be_divided_is_given_a_kind_retried_or_dismissed(project, provider):
    inbox, usual = Inbox(project, provider), divider(document_in)
    provider.script = lambda seen: {"documents": []} if pages_shown(seen) else usual(seen)
    project.records([*((id, packet(invoice(id), MORE)) for id in "abcd"), ("d", "Another text")])
    inbox.night()
    sheet = Sheet(project)
    assert sorted(shown(sheet, "_kind", "_pages")) == [(id, "", "1-2") for id in "abcd"]
    told = sheet.accept("a").accept("d", _kind="invoices").back(exit_code=3)
    assert "Set _kind to one of" in told
    assert "This id has several texts" in told

    sheet.accept("a", _kind="INVOICES")
    for id, action in {"b": "retry", "c": "dismiss", "d": "dismiss"}.items():
        sheet[id].update(_action=action, _kind="")
    sheet.back()
    assert "4 already imported" in sheet.send()
    provider.script = usual
    assert inbox.night()["divided"] == [[1, 2]]
    assert inbox.column("_pages") == {"a#1": "1-2", "b#1": "1-2"}
    Sheet(project, "back.csv", "--id", "c").accept("c", _kind="invoices").back()
    assert inbox.night()["asked"] == [packet(invoice("c"), MORE)]


@pytest.mark.exhaustive
def test_an_unreadable_file_is_filled_in_by_hand_and_an_incomplete_mail_is_let_stand(project, provider):
    inbox, broken = Inbox(project, provider), "%PDF-1.4 and no more"
    attached = f"Content-Type: application/pdf\nContent-Disposition: attachment; filename=lost.pdf\n\n{broken}"
    project.write("in/mail.eml", "Subject: Two\n" + parts("mixed", PLAIN + invoice(1), attached))
    project.write("in/bad.pdf", broken)
    project.configure(source={"path": "in", "on_bad_file": "skip"})
    inbox.night()
    sheet = Sheet(project)
    assert sorted(shown(sheet, "_reason")) == [("bad.pdf", "unreadable"), ("mail.eml", "incomplete")]
    assert "divided into documents" in sheet.accept("mail.eml", _kind="other").back(exit_code=3)
    sheet.accept("mail.eml", _kind="").accept("bad.pdf", _kind="credit_notes").back()
    Sheet(project).accept("bad.pdf#1", number="C-1", amount="4").back()
    night = inbox.night()
    assert (night["requests"], project.rejects()) == (0, {})
    assert (list(inbox.column("number")), inbox.column("amount", "credit_notes")) == (["mail.eml#1"], {"bad.pdf#1": 4})


@pytest.mark.exhaustive
def test_ids_that_name_nothing_to_review_are_refused_with_the_fix(project, provider):
    night_with(project, provider, invoice(1), JUNK)
    assert shown(Sheet(project, "all.csv", "--id", "a", "--id", "a#1"), "_kind") == [
        ("a#1", "invoices"),
        ("a#2", "other"),
    ]
    refusals = {
        ("--id", "b"): "has no record with the id b",
        ("--id", "a#7"): "a has no document or row with the id a#7",
        ("--id", "a#2", "--kind", "invoices"): "Leave out --kind",
        ("--kind", "bills"): "Its kinds are: invoices, credit_notes",
    }
    for flags, told in refusals.items():
        assert (
            told
            in project.cli(
                "rejects", "export", project.file, "-o", project.folder / "x.csv", *flags, exit_code=2
            ).stderr
        )


@pytest.mark.exhaustive
def test_a_row_that_the_database_will_not_delete_keeps_its_kind(db_project, provider):
    inbox = night_with(db_project, provider, invoice(1), invoice(2))
    id_type = "VARCHAR(255) COLLATE utf8mb4_nopad_bin" if "mysql" in db_project.database else "TEXT"
    db_project.sql(f"CREATE TABLE paid (id {id_type}, FOREIGN KEY (id) REFERENCES invoices (_id))")
    db_project.sql("INSERT INTO paid VALUES ('a#1')")
    sheet = Sheet(db_project, "fix.csv", "--id", "a").accept("a#1", _kind="other").accept("a#2", _kind="other")
    assert "would not delete the row" in sheet.back(exit_code=3)
    assert list(inbox.column("number")) == ["a#1"]


@pytest.mark.exhaustive
def test_dismissing_a_corrected_document_that_its_record_has_lost_takes_its_row_out(project, provider):
    inbox = night_with(project, provider, invoice(1), credit(2))
    Sheet(project, "fix.csv", "--id", "a#2").accept("a#2", amount="6").back()
    project.records({"a": invoice(1)})
    inbox.night()
    sheet = Sheet(project)
    assert "not divided into this document" in sheet.accept("a#2", _kind="invoices").back(exit_code=3)
    sheet["a#2"].update(_kind="credit_notes", _action="dismiss")
    sheet.back()
    assert inbox.table("credit_notes") == []


@pytest.mark.exhaustive
def test_a_sample_draws_from_other_too_and_a_changed_kind_counts_as_wrong(project, provider):
    night_with(project, provider, invoice(1), AS_OTHER, invoice(2), JUNK, credit(3))
    sheet = Sheet(project, "sample.csv", "--sample", "9")
    assert shown(Sheet(project, "again.csv", "--sample", "9")) == shown(sheet)
    for id, kind in {
        "a#1": "invoices",
        "a#2": "invoices",
        "a#3": "other",
        "a#4": "other",
        "a#5": "credit_notes",
    }.items():
        sheet.accept(id, _kind=kind)
    sheet.back()
    assert [accuracy(project, kind) for kind in ("invoices", "credit_notes", "other")] == [
        (1, 2, 0),
        (1, 1, 0),
        (1, 2, 0),
    ]


@pytest.mark.exhaustive
def test_a_sampled_row_above_a_decision_of_another_kind_counts_as_skipped(project, provider):
    night_with(project, provider, invoice(1), invoice(2), credit(3), credit(4))
    sheet = Sheet(project, "sample.csv", "--sample", "4")
    other_kind = next(kind for kind in ("invoices", "credit_notes") if kind != sheet.rows[-1]["_kind"])
    first = next(row for row in sheet.rows if row["_kind"] == other_kind)
    first["_action"] = sheet.rows[-1]["_action"] = "accept"
    sheet.back()
    assert accuracy(project, other_kind) == (1, 1, 1)


def test_doubtful_offers_a_misfiled_invoice_above_a_cover_note_on_the_first_night(project, provider):
    inbox = Inbox(project, provider)
    note = "Dear all,\nplease find invoice number 12 attached. Its total is as agreed with the vendor.\nAnn"
    project.records({"note": note, "junk": JUNK, "lost": "INVOICE\nNumber: 12\nVendor: Acme\nTotal: 10"})
    inbox.night()
    sheet = Sheet(project, "doubts.csv", "--doubtful", "5")
    assert shown(sheet) == [("lost#1",), ("note#1",)]
    assert (
        'looks like one of `invoices`, by that kind\'s schema. It has: "invoice", "number"'
        in sheet["lost#1"]["_problem"]
    )
    sheet.accept("note#1").back()
    assert shown(Sheet(project, "invoices.csv", "--doubtful", "5", "--kind", "invoices")) == [("lost#1",)]


@pytest.mark.exhaustive
def test_a_mail_that_lists_the_invoice_which_came_with_it_is_less_doubtful_than_one_that_is_all_there_is(
    project, provider
):
    inbox, body = Inbox(project, provider), f"{PLAIN}INVOICE\nNumber: 12\nTotal: 10"
    attached = f"Content-Type: text/plain\nContent-Disposition: attachment; filename=a.txt\n\n{invoice(12)}"
    project.write("in/cover.eml", "Subject: Ours\n" + parts("mixed", body, attached))
    project.write("in/lost.eml", f"Subject: Ours\n{body}")
    project.configure(source={"path": "in"})
    inbox.night()
    assert shown(Sheet(project, "doubts.csv", "--doubtful", "1")) == [("lost.eml#1",)]


@pytest.mark.exhaustive
def test_doubtful_knows_a_kind_by_its_stored_documents_in_any_language(project, provider):
    inbox, body = (
        Inbox(project, provider),
        "Rechnungsnummer: 1\nLieferant: Acme\nMenge\tPreis\nGesamtbetrag: 10\nZahlbar sofort",
    )
    project.records({"a": f"{invoice(1)}\n{body}", "b": f"{invoice(2)}\n{body}", "lost": body, "junk": "Frohe Ostern"})
    inbox.night()
    (row,) = Sheet(project, "doubts.csv", "--doubtful", "5").rows
    assert (row["_id"], "2 stored documents" in row["_problem"]) == ("'lost#1", True)


@pytest.mark.exhaustive
def test_two_kinds_whose_keys_have_one_number_and_a_field_that_one_of_them_renames(project, provider):
    inbox = night_with(project, provider, invoice(1), credit(2))
    project.sql("UPDATE extract_pipelines SET next_reject = 7")
    sheet = Sheet(project, "fix.csv", "--id", "a")
    project.write("invoices.py", IMPORTS + INVOICE.replace("total", "amount"))
    project.cli("schema", "rename", project.file, "total", "amount", "--kind", "invoices")
    sheet.accept("a#1", total="11").accept("a#2", amount="6").back()
    assert (inbox.column("amount"), inbox.column("amount", "credit_notes")) == ({"a#1": 11}, {"a#2": 6})


@pytest.mark.exhaustive
def test_a_value_that_is_typed_for_a_document_of_no_kind_is_refused_with_the_way_to_give_it(project, provider):
    night_with(project, provider, AS_OTHER)

    assert "has no kind yet" in Sheet(project, "fix.csv", "--id", "a").accept("a#1", total="3").back(exit_code=3)


@pytest.mark.exhaustive
def test_a_file_from_release_2_is_taken_after_kinds_were_turned_on(project, provider):
    project.write("invoices.py", IMPORTS + INVOICE)
    project.configure(schema="invoices.py", table="invoices", run={"max_attempts": 1})
    project.records({"a": invoice(1, "lots"), "b": invoice(2, "lots")})
    provider.script = document_in
    project.run()
    sheet = Sheet(project).accept("a", total="7").accept("b", total="8", _id="a")
    for row in sheet.rows:
        row["_review"] = row["_review"].rpartition("-")[0]
    inbox = Inbox(project, provider)
    project.configure(table=None)
    inbox.night()

    assert "This key stands for b#1" in sheet.back(exit_code=3)
    assert inbox.column("total") == {"a#1": 7}
