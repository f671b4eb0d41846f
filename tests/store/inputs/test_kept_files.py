"""A document's files are kept while its record needs them, and its words for good."""

import random
from contextlib import contextmanager

import pytest
from PIL import Image

from extract import Pipeline
from extract.pages import Page, Picture, file_hash
from extract.records import Matters, Record, Unread, hash_of_the_text_alone
from extract.sources.documents.records import DocumentReader
from extract.sources.reading import limits
from extract.store.db import open_store
from extract.store.inputs import kept_file
from extract.store.rows import pages_with_words
from extract.text import digest
from tests.support.documents import mail, mailbox, pdf, saved
from tests.support.project import ORDER as ORDER_SCHEMA
from tests.support.seeing import seeing
from tests.support.sheets import Sheet

ORDER, NO_ORDER = pdf("2 from Acme"), pdf("Nothing to order")


def photograph(seed, size=(500, 400)):
    return saved(Image.frombytes("RGB", size, random.Random(seed).randbytes(3 * size[0] * size[1])).save, "PNG")


def with_inbox(project, files, **source):
    project.configure(source={"path": "in", "ocr": False, **source}, model={"images": "off"})
    for name, content in files.items():
        project.write(f"in/{name}", content)
    return project


@contextmanager
def store_of(project):
    with open_store(Pipeline.load(project.file), "read") as store:
        yield store


def kept(project, id, content):
    with store_of(project) as store:
        return kept_file(store, id, file_hash(content))


@pytest.fixture
def readings(monkeypatch):
    """The ending of each document that is parsed."""
    endings, read = [], DocumentReader.read

    def noting(self, ending, content, *, with_ocr=True):
        endings.append(ending if with_ocr else f"{ending} without OCR")
        return read(self, ending, content, with_ocr=with_ocr)

    monkeypatch.setattr(DocumentReader, "read", noting)
    return endings


def records_with_files(project):
    ids = {line["record_id"] for line in project.sql("SELECT record_id FROM extract_record_files")}
    assert bool(ids) == bool(project.sql("SELECT chunk FROM extract_kept_files"))
    return ids


def test_an_original_outlasts_its_inbox_until_its_record_is_settled(db_project):
    large = pdf("Nothing here") + b"%" + random.Random(0).randbytes(2_500_000)
    letter = bytes(mail("See the attachment", attached={"a.pdf": NO_ORDER}))
    files = {"good.pdf": ORDER, "large.pdf": large, "letter.eml": letter, "bad.pdf": b"No PDF", "note.txt": "Hello"}
    project = with_inbox(db_project, files)
    project.run("--limit", "0", exit_code=None)
    assert records_with_files(project) == {*files} - {"note.txt"}
    for name in files:
        (project.folder / "in" / name).unlink()
    project.run("--dry-run")
    project.run(exit_code=None)
    assert records_with_files(project) == {"large.pdf", "letter.eml", "bad.pdf"}
    assert [kept(project, id, NO_ORDER) for id in ("letter.eml", "large.pdf")] == [NO_ORDER, None]

    assert f"Kept, {len(large):,} bytes" in project.cli("show", project.file, "large.pdf").stdout
    project.cli("show", project.file, "large.pdf", "--original", copy := project.folder / "copy.pdf")
    assert copy.read_bytes() == large
    assert "exists" in project.cli("show", project.file, "letter.eml", "--original", copy, exit_code=2).stderr
    assert "not kept" in project.cli("show", project.file, "good.pdf").stdout
    assert "not kept" in project.cli("show", project.file, "good.pdf", "--original", "other.pdf", exit_code=2).stderr

    sheet = Sheet(project, "rejects.csv").accept("large.pdf", vendor="Acme", qty="1")
    sheet["bad.pdf"]["_action"], sheet["letter.eml"]["_action"] = "dismiss", "retry"
    sheet.back()
    assert records_with_files(project) == {"letter.eml"}


@pytest.mark.exhaustive
def test_a_file_is_stored_once_and_stays_until_its_last_record_is_settled(project):
    mails = (mail(body, attached={"a.pdf": NO_ORDER}) for body in ("2 from Acme", "No order"))
    with_inbox(project, {"a.pdf": NO_ORDER, "box.mbox": mailbox(*mails)}).run("--limit", "0", exit_code=None)
    assert len(project.sql("SELECT * FROM extract_kept_files")) == 3
    project.run(exit_code=None)
    project.cli("forget", project.file, "a.pdf", exit_code=3)
    (id,) = records_with_files(project)
    assert kept(project, id, NO_ORDER) == NO_ORDER


@pytest.mark.exhaustive
def test_a_large_original_is_kept_only_if_pages_are_drawn_from_it(project, monkeypatch):
    monkeypatch.setattr(limits, "ORIGINAL_BYTES", 100)
    letter = bytes(mail("No order", attached={"a.pdf": NO_ORDER}))
    with_inbox(project, {"a.eml": letter, "b.pdf": ORDER}).run("--limit", "0", exit_code=None)
    assert [kept(project, "a.eml", letter), kept(project, "a.eml", NO_ORDER)] == [None, NO_ORDER]
    assert kept(project, "b.pdf", ORDER) == ORDER
    assert "over 100 bytes" in project.cli("show", project.file, "a.eml").stdout


@pytest.mark.exhaustive
def test_the_database_shrinks_once_the_files_are_dropped(project):
    with_inbox(project, {"a.html": b"2 from Acme<!--" + b"x" * 5_000_000 + b"-->"}).run("--limit", "0", exit_code=None)
    assert (project.folder / "extract.db").stat().st_size > 5_000_000
    project.run()
    assert sum(file.stat().st_size for file in project.folder.glob("extract.db*")) < 1_000_000


@pytest.mark.exhaustive
def test_forget_leaves_nothing_of_an_original_or_its_words(project):
    with_inbox(project, {"a.pdf": NO_ORDER + b"%" + b"A-SECRET " * 50_000}).run(exit_code=None)
    (words,) = (line["words"] for line in project.sql("SELECT words FROM extract_words"))
    project.cli("forget", project.file, "a.pdf")
    left = b"".join(file.read_bytes() for file in project.folder.glob("extract.db*"))
    assert (b"A-SECRET" in left, words in left) == (False, False)


@pytest.mark.exhaustive
def test_each_photograph_is_asked_about_and_gets_its_file_back_without_ocr_when_it_is_asked_again(
    project, provider, readings
):
    """The photographs have no writing, and so one text."""
    picture = photograph(1)
    letter = mail(attached={"b.png": picture}, headers={"Message-ID": "<b>"})
    files = {"a.png": picture, "box.mbox": mailbox(letter), "c.png": photograph(2), "copy.png": photograph(2)}
    provider.script = seeing(lambda seen: {"vendor": "Acme", "qty": 1, "town": "Oslo"})
    with_inbox(project, files, ocr=True).configure(model={"images": "auto"})
    summary = project.run()
    assert (summary["accepted"], summary["reused"], records_with_files(project)) == (4, 1, set())
    # The other photographs have nothing of it but its text.
    project.cli("forget", project.file, "c.png", "copy.png")

    readings.clear()
    provider.sent()
    project.schema(f"{ORDER_SCHEMA}    town: str | None = None")
    for expected in ([], [".eml without OCR"]):
        project.run("--fill", "--limit", "1")
        assert (len(provider.requests[-1].images), readings) == (1, expected)
    assert (project.column("town"), records_with_files(project)) == ({"a.png": "Oslo", "<b>": "Oslo"}, set())


@pytest.mark.exhaustive
def test_a_row_that_is_offered_for_review_gets_its_original_back_at_the_next_run(project):
    with_inbox(project, {"a.eml": (letter := bytes(mail()))}).run()
    Sheet(project, "rejects.csv", "--id", "a.eml")
    project.run()
    assert kept(project, "a.eml", letter) == letter


@pytest.mark.exhaustive
def test_a_moved_document_is_not_parsed_again_and_a_copy_gets_its_own_record(project, readings):
    with_inbox(project, {"a.pdf": ORDER, "b.pdf": NO_ORDER}).run(exit_code=None)
    readings.clear()
    (project.folder / "in/b.pdf").rename(project.folder / "in/moved.pdf")
    project.write("in/copy.pdf", ORDER)
    summary = project.run()
    assert (readings, summary["requests"], list(project.rows())) == ([".pdf"], 0, ["a.pdf", "copy.pdf"])
    assert (list(project.rejects()), kept(project, "b.pdf", NO_ORDER)) == (["b.pdf"], NO_ORDER)


@pytest.mark.exhaustive
def test_with_many_the_files_stay_while_any_item_is_a_reject(project, provider):
    provider.script = lambda seen: {"items": [{"vendor": "Acme", "qty": 2}, {"vendor": "Birch", "qty": "many"}]}
    with_inbox(project, {"a.eml": bytes(mail("2 from Acme\nmany from Birch"))}).configure(many=True)
    project.run(exit_code=None)
    assert (list(project.rejects()), records_with_files(project)) == (["a.eml#2"], {"a.eml"})
    Sheet(project, "rejects.csv").accept("a.eml#2", qty="3").back()
    assert records_with_files(project) == set()


def test_only_pictures_that_add_to_a_text_and_unread_content_that_matters_tell_twins_apart():
    def hash_of(file=None, adds_to_text=True, matters=None):
        pages = (Page("Hello", 1, 0, file and Picture(file, 0, 0, 100, 100, adds_to_text)),)
        unread = (Unread("a.pdf: It is damaged.", matters),) if matters else ()
        return Record("a", "Hello", {}, "a", pages=pages, unread=unread).text_hash

    assert {hash_of(), hash_of("one", adds_to_text=False), hash_of(matters=Matters.NEVER)} == {digest("Hello")}
    others = {hash_of(), hash_of("one"), hash_of("two"), hash_of(matters=Matters.ALWAYS)}
    assert (len(others), set(map(hash_of_the_text_alone, others))) == (4, {digest("Hello")})


@pytest.mark.exhaustive
def test_a_mail_is_a_changed_record_once_its_damaged_attachment_is_gone(project):
    damaged = bytes(mail(attached={"a.zip": b"PK\x03\x04 and no more"}))
    summary = with_inbox(project, {"damaged.eml": damaged, "whole.eml": bytes(mail())}).run(exit_code=None)
    assert (summary["requests"], project.rejects()["damaged.eml"]["reason"]) == (2, "incomplete")
    project.write("in/damaged.eml", bytes(mail()))
    assert (project.run()["reused"], project.rejects()) == (1, {})


def test_evidence_has_a_box_for_each_line_of_a_value_and_the_number_of_its_attachment(db_project, provider):
    attached = {"terms.txt": b"Net 30", "order.pdf": pdf("Cover", "Count 2, sold by Alder\nWorks Limited, in May")}
    provider.script = lambda seen: {"vendor": "Alder Works Limited", "qty": 2, "note": "Hello"}
    project = with_inbox(db_project, {"a.eml": bytes(mail("Hello", attached=attached))})
    project.run()
    project.configure(evidence=True)
    project.run()
    found = {line["field"]: line for line in project.table("orders_evidence")}
    places = {field: (line["attachment"], line["page"], len(line["boxes"] or ())) for field, line in found.items()}
    assert places == {"note": (None, None, 0), "qty": (2, 2, 1), "vendor": (2, 2, 2)}
    # The lines stand on 790 and 774 points from the bottom of an A4 page, and start at 50 from its left.
    in_points = [
        [edge * side for edge, side in zip(box, (595, 842) * 2, strict=True)] for box in found["vendor"]["boxes"]
    ]
    assert in_points == [pytest.approx([141, 42, 169, 54], abs=3), pytest.approx([50, 58, 130, 70], abs=3)]
    assert 'attachment 2, page 2: "2"' in project.cli("show", project.file, "a.eml").stdout
    with store_of(project) as store:
        page = pages_with_words(store, "a.eml")[-1]
    assert [page.text[word.start : word.end] for word in page.words] == page.text.split()


@pytest.mark.exhaustive
def test_the_boxes_follow_a_document_that_is_saved_again_with_its_text_elsewhere(project, provider):
    def top_of_the_vendor():
        return next(line["boxes"][0][1] for line in project.table("orders_evidence") if line["field"] == "vendor")

    with_inbox(project, {"a.pdf": ORDER}).configure(evidence=True)
    project.run()
    assert top_of_the_vendor() < 0.1
    project.write("in/a.pdf", pdf(lambda canvas: canvas.drawString(50, 100, "2 from Acme")))
    assert (project.run()["requests"], top_of_the_vendor() > 0.8) == (0, True)


@pytest.mark.exhaustive
def test_only_the_first_run_that_sends_an_attachment_says_so(project):
    def is_told(name, **attached):
        project.write(f"in/{name}.eml", bytes(mail(f"2 from {name}", attached=attached)))
        return "`source.attachments` to false" in project.run()["stderr"]

    project.configure(source={"path": "in"})
    assert [is_told("a"), is_told("b", **{"b.txt": b"B"}), is_told("c", **{"c.txt": b"C"})] == [False, True, False]


@pytest.mark.exhaustive
def test_a_mail_keeps_its_id_when_another_reader_makes_other_headers_of_its_bytes(project, provider, monkeypatch):
    def otherwise(*given, **how):
        document = read(*given, **how)
        document.headers["Subject"] = "Another"
        return document

    read = DocumentReader.read
    with_inbox(project, {"a.eml": bytes(mail(headers={"Subject": "One"}))}, id="subject", keep=["subject"]).run()
    monkeypatch.setattr(DocumentReader, "read", otherwise)
    (project.folder / "in/a.eml").rename(project.folder / "in/b.eml")
    assert (project.run()["requests"], project.column("subject")) == (0, {"One": "One"})
