"""The commands other than `run`, on a pipeline with `[match]`."""

import pytest

from tests.support.batch_api import batch_provider
from tests.support.commands import decide, lines_of, picked, told
from tests.support.dividing import divider
from tests.support.inbox import JUNK, Inbox, document_in, invoice, packet
from tests.support.matching import INVOICE, VENDORS, chooser, master, question_in, with_vendors
from tests.support.wire import error

VALUES = {"free": "acme gmbh", "asked": "Globex Corp.", "none": "Acme Zebulon Holdings Unlimited"}
provider = pytest.fixture(batch_provider)


def inbox_with_vendors(project, provider):
    inbox = Inbox(project, provider, kinds=["invoices"])
    vendors = {"path": "vendors.csv", "id": "id", "text": "name"}
    project.configure(kinds={"invoices": {"schema": "invoices.py", "match": {"vendor": vendors}}})
    master(project, VENDORS)
    provider.script = divider(chooser(document_in))
    return inbox


def test_status_show_and_the_report_tell_how_each_value_was_matched(db_project, provider):
    project = with_vendors(db_project, provider, VALUES)
    project.run()

    free, asked, none = (told(project, "show", id).partition("\nMatches\n")[2] for id in VALUES)
    told(project, "report", "-o", "report.html")

    assert picked(project.status(), "rows", "unmatched", "pending") == (3, 1, 0)
    assert free.startswith('  vendor "acme gmbh" -> V1 (Acme GmbH | Berlin): its name is equal')
    assert asked.startswith('  vendor "Globex Corp." -> V2 (Globex Corporation | Paris): chosen by the model')
    assert "a    V2  Globex Corporation | Paris" in asked
    assert 'Answer: {"key": "a"}' in asked
    assert "has no match: the model chose no candidate" in none
    page = (project.folder / "report.html").read_text()
    assert ("1 unmatched" in page, "→ V2: Globex Corporation" in page) == (True, True)


@pytest.mark.exhaustive
def test_a_row_that_waits_for_its_match_is_pending(project, provider):
    with_vendors(project, provider, VALUES)
    answer = provider.script
    provider.script = lambda seen: error(402, "Pay up") if question_in(seen) else answer(seen)
    project.run(exit_code=None)

    assert picked(project.status(), "rows", "unmatched", "pending") == (1, 0, 2)
    assert "accepted, and waits for a match" in told(project, "show", "asked")


@pytest.mark.exhaustive
def test_an_unmatched_reject_is_in_the_report(project, provider):
    with_vendors(project, provider, VALUES, required=True)
    project.run(exit_code=None)

    told(project, "report", "-o", "report.html")

    assert project.status()["rejects"] == {"unmatched": 1}
    assert "A value has no entry in its master table" in (project.folder / "report.html").read_text()


@pytest.mark.exhaustive
def test_status_lists_the_open_batch_of_each_stage(project, provider):
    inbox_with_vendors(project, provider)
    project.configure(model={"mode": "tool"})
    project.records({"a": packet(invoice(1, vendor="Globex Corp."), invoice(2, vendor="Acme GmbH"))})
    seen = []
    for _ in ("dividing", "documents", "matches"):
        provider.finish()
        project.run("--batch", exit_code=None)
        status = project.status()
        seen.append(([batch["requests"] for batch in status["batches"]], status["pending"], status["rows"]))

    assert seen == [([1], 1, 0), ([2], 1, 0), ([1], 1, 1)]
    assert "The provider still has the text of 1 record" in told(project, "forget", "a")
    provider.finish()
    project.run("--batch")
    assert "Globex" not in project.dump()


@pytest.mark.exhaustive
def test_forget_erases_the_questions_that_no_other_row_has(db_project, provider):
    inbox = inbox_with_vendors(db_project, provider)
    shared = invoice(1, vendor="Globex Corp.")
    for vendor in ("Acme Zebulon I", "Acme Zebulon II"):
        db_project.records({"a": packet(shared, invoice(2, vendor=vendor)), "b": f"{shared}\n{JUNK}"})
        db_project.run()
    assert sum(bool(question_in(seen)) for seen in provider.requests) == 3

    told(db_project, "forget", "a")

    assert "zebulon" not in db_project.dump().lower()
    assert not any(b"zebulon" in file.read_bytes().lower() for file in db_project.folder.glob("extract.db*"))
    assert (inbox.night()["requests"], inbox.column("vendor_match")) == (0, {"b#1": "V2"})
    assert 'Answer: {"key": "a"}' in told(db_project, "show", "b#1")


@pytest.mark.exhaustive
def test_schema_check_names_the_columns_and_no_output_replaces_a_master_table(project, provider):
    with_vendors(project, provider, VALUES)
    project.configure(match={"lines.product": {"path": "products/*.csv", "id": "id", "text": "name"}})
    master(project, {"P1": "Bolt"}, "products/all.csv", "id,name")

    parent, child = told(project, "schema", "check").split("Child table")

    assert ("vendor_match" in parent, "product_match" in parent, "product_match" in child) == (True, False, True)
    for file, field in {"vendors.csv": "vendor", "products/new.csv": "lines.product"}.items():
        assert f"the master table of [match.{field}]" in told(project, "export", "-o", file, exit_code=2)


@pytest.mark.exhaustive
def test_a_renamed_field_keeps_its_matches(project, provider):
    with_vendors(project, provider, VALUES)
    project.run()
    project.schema(INVOICE.replace("vendor:", "supplier:"))
    project.configure(match={"vendor": None, "supplier": project.settings["match"]["vendor"]})

    told(project, "schema", "rename", "vendor", "supplier")
    told(project, "export", "-o", "rows.csv")

    assert [line["supplier_match"] for line in lines_of(project, "rows.csv")] == ["V2", "V1", ""]
    assert 'supplier "Globex Corp." -> V2' in told(project, "show", "asked")
    assert project.run()["requests"] == 0


@pytest.mark.exhaustive
def test_show_tells_of_a_persons_match(project, provider):
    with_vendors(project, provider, VALUES).run()
    told(project, "rejects", "export", "--id", "none", "-o", "review.csv")
    decide(project, "review.csv", vendor_match="V3", _action="accept")

    shown = told(project, "show", "none")

    assert "-> V3 (Initech | Austin): chosen by a person" in shown
    assert f'a person matched vendor "{VALUES["none"]}" with V3' in shown
    assert "set by a person" not in shown
