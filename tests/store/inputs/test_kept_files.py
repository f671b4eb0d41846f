"""A document's files are kept while its record needs them, and its words for good."""

import random
from contextlib import contextmanager

import pypdfium2
import pytest
from PIL import Image

from extract import Pipeline
from extract.pages import Page, Picture, file_hash
from extract.records import Matters, Record, Unread, hash_of_the_text_alone
from extract.sources.documents.records import DocumentReader
from extract.sources.reading import limits
from extract.store.db import open_store
from extract.store.db.dialects.mysql import MySql
from extract.store.inputs import kept_file
from extract.store.rows import pages_with_words
from extract.text import digest
from tests.backends.chat.test_context import cutting_the_front, drawn
from tests.support import parsing
from tests.support.documents import mail, mailbox, pdf, saved, written
from tests.support.project import ORDER as ORDER_SCHEMA
from tests.support.project import Project
from tests.support.seeing import searchable, seeing
from tests.support.sheets import Sheet

no_workers, readings = parsing.no_workers, parsing.readings
pytestmark = pytest.mark.usefixtures("no_workers")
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
def test_forget_leaves_nothing_of_an_original_its_words_or_an_attachment_that_no_other_mail_has(project):
    secret = NO_ORDER + b"%" + b"A-SECRET " * 50_000
    mails = {f"{name}.eml": bytes(mail(name, attached={"a.pdf": secret})) for name in "ab"}
    with_inbox(project, mails | {"c.pdf": pdf("Nothing") + b"%" + b"A-SECRET " * 50_000}).run(exit_code=None)
    words = [line["words"] for line in project.sql("SELECT words FROM extract_words")]
    project.cli("forget", project.file, "a.eml", "c.pdf")
    assert (len(words), kept(project, "b.eml", secret)) == (3, secret)
    project.cli("forget", project.file, "b.eml")
    left = b"".join(file.read_bytes() for file in project.folder.glob("extract.db*"))
    assert [trace for trace in (b"A-SECRET", mails["a.eml"][-300:-200], *words) if trace in left] == []


@pytest.mark.exhaustive
def test_a_scan_is_asked_about_again_when_its_pixels_change_and_not_when_it_is_saved_again(project, provider):
    def scans(page, **options):
        document = pypdfium2.PdfDocument(searchable("2 from Acme"))
        return {"a.pdf": saved(document.save), "b.png": saved(page.save, "PNG", **options)}

    page = written("3 from Birch")
    with_inbox(project, scans(page) | {"a.pdf": searchable("2 from Acme")}, ocr=True).run()
    again = scans(page, compress_level=1)
    assert with_inbox(project, again, ocr=True).run()["unchanged"] == 2
    page.putpixel((0, 0), 200)
    document = pypdfium2.PdfDocument(again["a.pdf"])
    document[0].set_cropbox(0, 10, 595, 842)
    texts = sorted(provider.sent())
    with_inbox(project, scans(page) | {"a.pdf": saved(document.save)}, ocr=True).run()
    assert sorted(provider.sent()) == texts == ["2 from Acme", "3 from Birch"]


@pytest.mark.exhaustive
def test_a_row_that_is_withdrawn_during_a_run_has_its_original_when_it_is_asked_again(project, provider):
    def noting(seen):
        had_it.append(kept(project, "a.eml", first) == first)
        return cutting_the_front(1, keeps=3300)(seen)

    first, *later = (bytes(mail(f"7 from Birch\n{drawn('abcdef ', length)}")) for length in (3500, 4000, 4500))
    provider.script, had_it = cutting_the_front(1, keeps=3300), []
    with_inbox(project, {"a.eml": first}).run()
    provider.script = noting
    project.configure(run={"concurrency": 1})
    assert "Redoing 2 records" in with_inbox(project, {"b.eml": later[0], "c.eml": later[1]}).run()["stderr"]
    assert (had_it[0], had_it[-1], records_with_files(project)) == (False, True, set())


@pytest.mark.exhaustive
def test_an_original_is_kept_whole_on_a_server_that_takes_little_at_once(tmp_path, provider, new_mysql, monkeypatch):
    """The server's own limit is shared by all tests, so only what is learned of it is made small."""
    monkeypatch.setattr(MySql, "longest_text", lambda self, connection: 30_000)
    large = NO_ORDER + b"%" + random.Random(0).randbytes(200_000)
    project = with_inbox(Project(tmp_path, provider.url, new_mysql()), {"a.pdf": large})
    project.run(exit_code=None)
    assert max(len(line["content"]) for line in project.sql("SELECT content FROM extract_kept_files")) == 30_000
    assert kept(project, "a.pdf", large) == large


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
        pages = (Page("Hello", 1, 0, file and Picture("a", 0, 0, 100, 100, adds_to_text, (), file)),)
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
