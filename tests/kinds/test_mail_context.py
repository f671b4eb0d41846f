"""A mail's documents: what they take from its body, and where in it their values are said to stand."""

import pytest

from tests.support.inbox import JUNK, Inbox, invoice
from tests.support.mail import PLAIN, parts


def with_a_mail(project, provider, body, *attached, **settings):
    inbox = Inbox(project, provider)
    files = (f"Content-Disposition: attachment; filename={at}.txt\n{PLAIN}{text}" for at, text in enumerate(attached))
    project.write("in/m.eml", "Subject: March\n" + parts("mixed", PLAIN + body, *files))
    project.configure(source={"path": "in"}, kinds={"invoices": {"schema": "invoices.py", **settings}})
    return inbox


def test_with_many_no_row_comes_from_the_mails_body_or_is_doubled_by_it(project, provider):
    body = f"We have paid {invoice(1, 150)}\nand also {invoice(9, 990)}"
    inbox = with_a_mail(project, provider, body, f"{invoice(1, 150)}\n{invoice(2, 250)}", invoice(3, 350), many=True)

    assert inbox.night()["requests"] == 3
    assert sorted((row["_pages"], row["number"]) for row in inbox.table("invoices")) == [
        ("2", "I-1"),
        ("2", "I-2"),
        ("3", "I-3"),
    ]


@pytest.mark.exhaustive
def test_evidence_numbers_the_attachments_through_the_record(project, provider):
    inbox = with_a_mail(project, provider, "Hello", invoice(1), JUNK, invoice(2), evidence=True)
    inbox.night()

    lines = inbox.table("invoices", "invoices_evidence")
    assert {line["quote"]: line["attachment"] for line in lines if line["field"] == "number"} == {"I-1": 1, "I-2": 3}


@pytest.mark.exhaustive
def test_an_invoice_in_the_body_keeps_its_id_when_it_changes_beside_an_attached_one(project, provider):
    for total in (150, 160):
        inbox = with_a_mail(project, provider, invoice(1, total), invoice(2, 250, "Zenith"))
        inbox.night()

    assert (list(inbox.column("total")), inbox.column("total")["m.eml#1"]) == (["m.eml#1", "m.eml#2"], 160)
