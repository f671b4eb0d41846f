"""A document's files are kept while its record needs them, and its words for good."""

import os
import random
from contextlib import contextmanager

import pytest
from PIL import Image

from extract import Pipeline
from extract.pages import file_hash
from extract.sources.documents.records import DocumentReader
from extract.sources.reading import limits
from extract.store.db import open_store
from extract.store.inputs import kept_file
from extract.store.rows import pages_with_words
from tests.support.documents import mail, mailbox, pdf, saved
from tests.support.sheets import Sheet

ORDER, NO_ORDER = pdf("2 from Acme"), pdf("Nothing to order")


def photograph(seed, size=(400, 300)):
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


def records_with_files(project):
    ids = {line["record_id"] for line in project.sql("SELECT record_id FROM extract_record_files")}
    assert bool(ids) == bool(project.sql("SELECT chunk FROM extract_kept_files"))
    return ids


def test_an_original_outlasts_its_inbox_until_its_record_is_settled(db_project):
    large = pdf("Nothing here") + b"%" + random.Random(0).randbytes(2_500_000)
    letter = bytes(mail("See the attachment", attached={"a.pdf": NO_ORDER}))
    files = {"good.pdf": ORDER, "large.pdf": large, "letter.eml": letter, "bad.docx": b"No zip", "note.txt": "Hello"}
    project = with_inbox(db_project, files)
    project.run("--dry-run")
    project.run("--limit", "0", exit_code=None)
    assert records_with_files(project) == {*files} - {"note.txt"}
    for name in files:
        (project.folder / "in" / name).unlink()
    project.run("--dry-run")
    project.run(exit_code=None)
    assert records_with_files(project) == {"large.pdf", "letter.eml", "bad.docx"}
    assert [kept(project, id, NO_ORDER) for id in ("letter.eml", "large.pdf")] == [NO_ORDER, None]

    assert f"Kept, {len(large):,} bytes" in project.cli("show", project.file, "large.pdf").stdout
    project.cli("show", project.file, "large.pdf", "--original", copy := project.folder / "copy.pdf")
    assert copy.read_bytes() == large
    assert "exists" in project.cli("show", project.file, "letter.eml", "--original", copy, exit_code=2).stderr
    assert "not kept" in project.cli("show", project.file, "good.pdf").stdout
    assert "not kept" in project.cli("show", project.file, "good.pdf", "--original", "other.pdf", exit_code=2).stderr

    sheet = Sheet(project, "rejects.csv").accept("large.pdf", vendor="Acme", qty="1")
    sheet["bad.docx"]["_action"], sheet["letter.eml"]["_action"] = "dismiss", "retry"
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
    with_inbox(project, {"a.pdf": ORDER + b"%" + os.urandom(5_000_000)}).run("--limit", "0", exit_code=None)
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
def test_a_settled_record_that_is_asked_again_gets_its_files_back_without_ocr(project, provider, monkeypatch):
    picture = photograph(1)
    files = {"a.png": picture, "box.mbox": mailbox(mail(attached={"b.png": picture}, headers={"Message-ID": "<b>"}))}
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    with_inbox(project, files, ocr=True).run()
    assert records_with_files(project) == set()

    readings, read, found = [], DocumentReader.read, []
    monkeypatch.setattr(DocumentReader, "read", lambda *given, **how: readings.append(how) or read(*given, **how))

    def look(seen):
        found.append([kept(project, id, picture) == picture for id in ("a.png", "<b>")])
        return {"town": "Oslo"}

    provider.script = look
    project.schema(
        "class Order(BaseModel):\n    vendor: str\n    qty: int\n    note: str | None = None\n"
        "    tags: list[str] = []\n    town: str | None = None"
    )
    project.run("--fill", "--limit", "1")
    assert (found, readings) == ([[True, False]], [])
    project.run("--fill")
    assert (found[1:], readings) == ([[False, True]], [{"with_ocr": False}])
    assert records_with_files(project) == set()


@pytest.mark.exhaustive
def test_a_row_that_is_offered_for_review_gets_its_original_back_at_the_next_run(project):
    with_inbox(project, {"a.pdf": ORDER}).run()
    Sheet(project, "rejects.csv", "--id", "a.pdf")
    project.run()
    assert kept(project, "a.pdf", ORDER) == ORDER


@pytest.mark.exhaustive
def test_a_moved_document_is_not_parsed_again_and_a_copy_gets_its_own_record(project, monkeypatch):
    with_inbox(project, {"a.pdf": ORDER, "b.pdf": NO_ORDER}).run(exit_code=None)
    parsed, read = [], DocumentReader.read
    monkeypatch.setattr(DocumentReader, "read", lambda *given: parsed.append(given[-1]) or read(*given))
    (project.folder / "in/b.pdf").rename(project.folder / "in/moved.pdf")
    project.write("in/copy.pdf", ORDER)
    summary = project.run()
    assert (parsed, summary["requests"], list(project.rows())) == ([ORDER], 0, ["a.pdf", "copy.pdf"])
    assert (list(project.rejects()), kept(project, "b.pdf", NO_ORDER)) == (["b.pdf"], NO_ORDER)


@pytest.mark.exhaustive
def test_with_many_the_files_stay_while_any_item_is_a_reject(project, provider):
    provider.script = lambda seen: {"items": [{"vendor": "Acme", "qty": 2}, {"vendor": "Birch", "qty": "many"}]}
    with_inbox(project, {"a.pdf": pdf("2 from Acme\nmany from Birch")}).configure(many=True)
    project.run(exit_code=None)
    assert (list(project.rejects()), records_with_files(project)) == (["a.pdf#2"], {"a.pdf"})
    Sheet(project, "rejects.csv").accept("a.pdf#2", qty="3").back()
    assert records_with_files(project) == set()


@pytest.mark.exhaustive
def test_pictures_and_unread_content_tell_records_with_the_same_text_apart(project, provider):
    def letter(attached):
        return bytes(mail("See the attachment", attached={"a.pdf": attached}))

    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    files = {"a.png": photograph(1), "b.png": photograph(2), "copy.png": photograph(2)}
    files |= {"damaged.eml": letter(b"%PDF-1.7 and no more"), "whole.eml": bytes(mail("See the attachment"))}
    summary = with_inbox(project, files, ocr=True).run(exit_code=None)
    assert (summary["requests"], summary["reused"]) == (4, 1)
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"damaged.eml": "incomplete"}

    with_inbox(project, {"a.png": photograph(3), "damaged.eml": letter(ORDER)}, ocr=True)
    assert (project.run()["requests"], project.rejects()) == (2, {})
    # The other photographs have its text, and nothing else of it.
    project.cli("forget", project.file, "a.png")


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
