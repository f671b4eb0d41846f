"""A record carries the pages that its reader gave."""

import pytest

from extract.pages import Page, dump_pages, page_number_at, pages_of
from extract.text import ATTACHMENT_START, PAGE_BREAK
from tests.support.documents import mail, pdf


def numbered(record):
    """Each page's number and words, once it is seen to stand at its place and to come back from the store."""
    assert [record.text[page.start : page.end] for page in record.pages] == [page.text for page in record.pages]
    back = pages_of(record.text, stored := dump_pages(record.pages))
    assert ([page[:3] for page in back], dump_pages(back)) == ([page[:3] for page in record.pages], stored)
    return [(page.number, page.text.strip()) for page in record.pages]


def test_a_pdfs_blank_pages_count_unless_they_are_at_its_end(records_of):
    (record,) = records_of("a.pdf", pdf("", "Two", "", "Four", ""))
    assert numbered(record) == [(1, ""), (2, "Two"), (3, ""), (4, "Four")]


def test_a_mails_body_is_its_first_page_and_each_attachment_counts_its_own(records_of):
    attached = {"a.pdf": pdf("One", "Two"), "b.txt": b"Note", "c.pdf": pdf("Only")}
    (record,) = records_of("a.eml", bytes(mail("Body", attached=attached)), attachments=True)
    assert numbered(record) == [(None, "Body"), (1, "One"), (2, "Two"), (None, "Note"), (1, "Only")]
    assert [page_number_at(record.pages, record.text.index(word)) for word in ("Two", "b.txt", "Only")] == [2, None, 1]


def test_a_line_that_only_looks_like_an_attachments_name_starts_no_page(records_of):
    text = f"One{PAGE_BREAK}Two\n{ATTACHMENT_START}a.pdf ---\nStill two"
    (record,) = records_of("a.txt", text)
    assert page_number_at(record.pages, text.index("Still")) == 2


@pytest.mark.parametrize("columns", [["text"], ["subject", "body"]])
def test_pages_keep_their_places_among_other_columns_and_other_line_ends(records_of, columns):
    head = b"Subject: Order\nContent-Transfer-Encoding: quoted-printable\n\n"
    (record,) = records_of("a.eml", head + b"a=0D=0D=0Ab=0D=0D=0Ac=0A=0C=0ATwo", text=columns)
    assert numbered(record) == [(1, "a\nb\nc"), (2, "Two")]


def test_a_tables_row_stores_no_pages_and_is_one_page(records_of):
    (record,) = records_of("a.csv", "id,text\na,2 from Acme\n")
    assert dump_pages(record.pages) is None
    assert pages_of(record.text, None) == (Page("2 from Acme", None, 0),)


def test_evidence_and_show_take_the_pages_that_were_stored_with_a_text(project, provider):
    project.configure(evidence=True, source={"path": "a.txt"})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 0}
    looks_attached = f"\n{ATTACHMENT_START}a.pdf ---\n"
    for breaks in (1, 2):
        project.write("a.txt", f"Cover{PAGE_BREAK * breaks}Order{looks_attached}{PAGE_BREAK}Acme")
        project.run()
        assert project.sql("SELECT page FROM orders_evidence") == [{"page": breaks + 2}]
    assert "--- Page 4 ---\n  Acme" in project.cli("show", project.file, "a.txt").stdout
