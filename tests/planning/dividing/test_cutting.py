"""Numbering a record's pages, cutting its documents out, and whose concern it is that something was not read."""

import json

import pytest

from extract.grounding.evidence import chosen_places
from extract.pages import Content, Page, Picture, dump_pages, joined, page_number_at, with_page_numbers
from extract.planning.dividing import Division, cut_out, page_count, tagged, unread_of_the_record
from extract.records import Input, Matters, Unread, load_unread
from extract.text import CONTEXT_END, CONTEXT_START, PAGE_BREAK, digest, dump_json
from tests.support.documents import mail, pdf, saved, word, written
from tests.support.mail import PLAIN, parts, records_in
from tests.support.pdfs import letter, picture
from tests.support.seeing import no_worker_process, tried
from tests.support.wire import Says

HEADERS = {"From": "ann@acme.test", "Subject": "March"}
ABOVE = "From: ann@acme.test\nSubject: March\n\n"


@pytest.fixture
def read(tmp_path):
    def record_of(name, content, **source):
        (folder := tmp_path / "inbox" / name).mkdir(parents=True)
        with no_worker_process():
            (record,) = records_in(folder, {name: content}, **{"ocr": False} | source).values()
        return record

    return record_of


def stack(*pages):
    return PAGE_BREAK.join(pages).encode()


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        ("note.txt", "One\n--- Attachment: a.pdf ---\nTwo", 1),
        ("stack.txt", stack("One", "", "Three"), 3),
        ("letter.docx", word("One", "Two"), 1),
        ("blank.pdf", pdf("", "Two", "", "Four"), 4),
        ("empty.eml", mail("", headers=HEADERS), 1),
        ("bare.eml", mail("", attached={"a.txt": stack("Two", "Three")}), 3),
        ("nested.eml", mail(attached={"f.eml": mail("", headers=HEADERS, attached={"a.txt": b"Three"})}), 3),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-5:] else "",
)
def test_pages_are_counted_through_the_record_and_all_of_them_are_the_record_itself(read, name, content, count):
    record = read(name, content)
    input = Input.of(record)
    assert page_count(input) == count
    whole = cut_out(input, 1, count).input
    assert (whole.text, whole.hash, whole.pages) == (record.text, record.text_hash, input.pages)


def test_a_cell_has_no_attachments_and_a_text_with_pictures_is_one_page():
    assert page_count(Input("a", "One\n--- Attachment: a.pdf ---\nTwo")) == 1
    assert page_count(Input("a", f"One{PAGE_BREAK}Two")) == 2
    body = Content.joined([Content.plain("Above"), "\n", Content.plain("[Picture]"), "\n", Content.plain("Below")])
    assert page_count(Input("a", body.text, page_bounds=dump_pages(body.pages))) == 1


def test_a_bare_form_feed_parts_pages_and_one_at_the_end_begins_none():
    input = Input("a", "One\n\fTwo\f\fFour\n\f")
    assert page_count(input) == 4
    cuts = [cut_out(input, first, last) for first, last in [(1, 1), (2, 3), (1, 4)]]
    assert [(cut.input.text, cut.positions) for cut in cuts] == [("One", [0]), ("Two\f", [0, 0]), (input.text, [0])]


def test_an_attachment_is_no_context_of_a_later_one_with_its_name(read):
    attached = (f"Content-Disposition: attachment; filename=scan.txt\n{PLAIN}{text}" for text in ("First", "Second"))
    input = Input.of(read("m.eml", "Subject: March\n" + parts("mixed", f"{PLAIN}Hello", *attached)))
    text = cut_out(input, 3, 3).input.text
    assert [word in text for word in ("Hello", "First", "Second")] == [True, False, True]


def test_a_document_has_its_mail_as_context_and_keeps_its_printed_pages(read):
    attached = {"a.txt": b"Two", "b.pdf": pdf("Three", "No. 4711", "Five")}
    input = Input.of(read("m.eml", mail("About 4711", headers=HEADERS, attached=attached)))
    cut = cut_out(input, 4, 5)
    text, pages = cut.input.text, cut.input.pages
    assert text == f"{CONTEXT_START}{ABOVE}About 4711\n{CONTEXT_END}--- Attachment: b.pdf ---\nNo. 4711{PAGE_BREAK}Five"
    assert joined(input.text, json.loads(json.dumps(cut.pieces))) == text
    assert "4711" not in json.dumps(cut.pieces)
    assert (
        [page[:2] for page in pages] == [input.pages[at][:2] for at in cut.positions] == [("No. 4711", 2), ("Five", 3)]
    )
    (place,) = chosen_places({("number",): "4711"}, text).values()
    assert page_number_at(pages, place[0]) == 2
    assert with_page_numbers(text, pages).endswith("--- Page 2 ---\nNo. 4711\n--- Page 3 ---\nFive")
    assert cut_out(input, 1, 1).input.text == f"{ABOVE}About 4711"
    assert cut_out(input, 1, 2).input.text == f"{ABOVE}About 4711\n\n--- Attachment: a.txt ---\nTwo"


def test_the_context_has_the_mails_around_a_document_and_no_others(read):
    def forwarded(name):
        return mail(f"Body of {name}", headers={"From": f"{name}@x.test"}, attached={"a.txt": name.encode()})

    input = Input.of(read("m.eml", mail("Outer", attached={"1.eml": forwarded("one"), "2.eml": forwarded("two")})))
    context = f"{CONTEXT_START}Outer\nFrom: two@x.test\n\nBody of two\n{CONTEXT_END}"
    assert cut_out(input, 5, 5).input.text == f"{context}--- Attachment: 2.eml > a.txt ---\ntwo"


def test_other_columns_go_with_each_document_and_a_long_body_is_shortened(read):
    content = mail("Quoted line\n" * 5000, headers=HEADERS, attached={"a.txt": stack("Two", "Three")})
    input = Input.of(read("m.eml", content, text=["sender", "body", "subject"]))
    text = cut_out(input, 2, 2).input.text
    assert text.startswith(f"{CONTEXT_START}sender: ann@acme.test\n\nbody: Quoted line\n")
    assert text.endswith(f"subject: March\n{CONTEXT_END}--- Attachment: a.txt ---\nTwo")
    assert len(text) < 9000
    assert "subject: March\n</page>\n--- Attachment: a.txt ---" in tagged(input.text, input.page_bounds, None)


def test_a_document_of_a_stack_is_the_twin_of_that_document_alone(read):
    document = cut_out(Input.of(read("stack.pdf", pdf("One", "Two", "Three"))), 2, 3).input
    assert document.hash == read("alone.pdf", pdf("Two", "Three")).text_hash == digest(document.text)
    assert with_page_numbers(document.text, document.pages) == "--- Page 2 ---\nTwo\n--- Page 3 ---\nThree"


def document_below(context, text):
    attached = Content.joined([Content.plain(context), "\n\n--- Attachment: a.txt ---\n", Content.plain(text)])
    return cut_out(Input("a", attached.text, page_bounds=dump_pages(attached.pages)), 2, 2).input


@pytest.mark.parametrize(("own", "vendor"), [("7 from Bolt", "Bolt"), ("7 from Bolt\n31 from Acme", None)])
def test_an_answer_about_the_context_is_no_second_document(project, provider, own, vendor):
    provider.replies(Says(calls=[("Order", {"vendor": "Acme", "qty": 31}), ("Order", {"vendor": "Bolt", "qty": 7})]))
    (found,), _ = tried(project, document_below("Please send 31 from Acme", own))
    assert found.result.values["vendor"] == vendor if vendor else found.result.reason == "several"


@pytest.mark.parametrize(("given", "requests"), [(6, 1), (5, 2)])
def test_a_list_is_completed_from_the_documents_lines_and_not_from_the_contexts(project, provider, given, requests):
    project.schema("class Line(BaseModel):\n  code: str\n  price: float\nclass Order(BaseModel):\n  lines: list[Line]")
    project.configure(schema="order.py:Order")
    lines = [{"code": f"AB-{number}", "price": number + 0.25} for number in range(100, 112)]
    context, own = ("\n".join(f"{one['code']}\t{one['price']}" for one in some) for some in (lines[6:], lines[:6]))
    provider.script = lambda seen: {"lines": lines[given:6] if provider.requests[1:] else lines[:given]}
    (found,), _ = tried(project, document_below(context, own))
    assert (found.result.answer, len(provider.requests)) == ({"lines": lines[:6]}, requests)


def with_a_stamp(canvas):
    letter(canvas)
    canvas.drawImage(picture("PAID 12.03.2024\nTotal 1,250.00"), 100, 200)


def divisions(*kinds):
    return [Division(kind, number, number) for number, kind in enumerate(kinds, 1)]


def test_an_unread_page_concerns_only_its_document_or_the_record_if_it_was_passed_over_unseen(read):
    record = read("m.eml", mail(attached={"a.pdf": pdf("Two", with_a_stamp, "Four")}))
    input = Input.of(record)
    assert load_unread(dump_json(input.unread)) == input.unread
    assert [len(cut_out(input, number, number).input.unread) for number in (1, 2, 3, 4)] == [0, 0, 1, 0]
    assert unread_of_the_record(input, divisions("other", "other", "orders", "other"), ()) == []
    passed_over, stamped = divisions("other", "orders", "other", "orders"), input.pages[2]
    (problem,) = unread_of_the_record(input, passed_over, ())
    assert problem.message.startswith("Not read: a.pdf: A picture, a stamp")
    assert unread_of_the_record(input, passed_over, [(stamped.start, stamped.end)]) == []


def test_a_damaged_attachment_rejects_the_record_and_not_the_other_attachments(read):
    input = Input.of(read("m.eml", mail(attached={"a.txt": b"Two", "b.pdf": b"%PDF-1.4"})))
    assert "b.pdf: It is cut off" in unread_of_the_record(input, divisions("other", "orders"), ())[0].message
    assert cut_out(input, 2, 2).input.unread == ()
    assert [unread.matters for unread in cut_out(input, 1, 1).input.unread] == [Matters.IF_LACKING]


def test_a_file_of_another_format_rejects_the_record_only_if_no_kind_was_found(read):
    input = Input.of(read("m.eml", mail("See attached", attached={"a.txt": b"Two", "b.pages": b"\0\1"})))
    assert "b.pages" in unread_of_the_record(input, divisions("other", "other"), ())[0].message
    assert unread_of_the_record(input, divisions("other", "orders"), ()) == []
    assert cut_out(input, 2, 2).input.unread == input.unread


@pytest.mark.exhaustive
def test_junk_with_a_logo_is_no_reject(read):
    input = Input.of(read("m.eml", mail("Sale!", attached={"logo.png": saved(written("ACME").save, "PNG")}), ocr=True))
    assert unread_of_the_record(input, [Division("other", 1, page_count(input))], ()) == []


@pytest.mark.parametrize(("text", "problems"), [("Sale of [illegible] shoes", 0), ("[Picture]", 1)])
def test_a_smudge_hides_no_document_and_an_unseen_photograph_may(text, problems):
    body = Content.printed([Page(text, 1, 0, Picture("f", 0, 0, 9, 9, True))])
    unread = Unread("Page 1", Matters.IF_LACKING_AND_UNSEEN, pictures=(("f", 0),))
    input = Input("a", body.text, page_bounds=dump_pages(body.pages), unread=(unread,))
    assert len(unread_of_the_record(input, divisions("other"), ())) == problems


def test_what_an_attachment_lost_at_an_unknown_place_concerns_all_its_pages(read):
    record = read("m.eml", mail(attached={"a.txt": stack("Two", "Three"), "b.txt": b"Four"}))
    record.unread = (Unread("a.txt: A picture is damaged.", Matters.ALWAYS, within="a.txt"),)
    input = Input.of(record)
    assert [len(cut_out(input, number, number).input.unread) for number in (1, 2, 3, 4)] == [0, 1, 1, 0]
    assert unread_of_the_record(input, divisions("other", "orders", "orders", "other"), ()) == []
    assert unread_of_the_record(input, divisions("other", "orders", "other", "orders"), ())
