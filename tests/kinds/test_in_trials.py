"""`try`, `text` and `eval` under `[kinds]`."""

import json

import pytest

from extract import Pipeline
from extract.commands.evaluate.inbox_labels import read_inbox_labels
from extract.commands.evaluate.labels import read_labels
from extract.errors import InputError
from extract.schema.asking import Brief
from tests.support.dividing import by_its_first_word, divider, pages_shown
from tests.support.documents import pdf
from tests.support.frames import NO_CREDIT
from tests.support.inbox import JUNK, MORE, Inbox, credit, document_in, invoice, packet

PACKET = packet(invoice(1), MORE, JUNK, credit(2), invoice(3, "lots"))


@pytest.fixture
def inbox(project, provider):
    project.records({"a": PACKET, "b": JUNK})
    return Inbox(project, provider)


def tried(project, *flags, exit_code=0):
    return json.loads(project.cli("try", project.file, "--json", *flags, exit_code=exit_code).stdout)


def documents_in(trial):
    return {one["id"]: one for record in trial["records"] for one in record["documents"]}


def gold(project, *lines):
    return project.write("gold.jsonl", "\n".join(map(json.dumps, lines)))


def evaluate(project, lines, *flags, exit_code=0):
    return project.cli("eval", project.file, "--gold", gold(project, *lines), *flags, exit_code=exit_code)


def counts(score):
    return score["expected"], score["given"], score["right"]


def an_invoice(number, pages):
    return {"kind": "invoices", "pages": pages, "values": {"number": f"I-{number}", "vendor": "Acme", "total": 10}}


def test_try_gives_the_documents_and_rows_that_a_run_makes(project, inbox):
    trial = tried(project)
    assert not (project.folder / "extract.db").exists()
    assert {id: (one["kind"], one["_pages"], one["state"]) for id, one in documents_in(trial).items()} == {
        "a#1": ("invoices", "1-2", "accepted"),
        "a#2": ("other", "3", "other"),
        "a#3": ("credit_notes", "4", "accepted"),
        "a#4": ("invoices", "5", "rejected"),
        "b#1": ("other", "1", "other"),
    }
    night = inbox.night()
    same = ("accepted", "rejected", "tables", "other", "requests", "input_tokens")
    assert [trial[key] for key in same] == [night[key] for key in same]
    assert inbox.column("number") == {"a#1": documents_in(trial)["a#1"]["values"]["number"]}


@pytest.mark.exhaustive
def test_try_prints_each_document_under_its_record(project, inbox):
    shown = project.cli("try", project.file, "--id", "a").stdout
    for line in ("a: 4 documents, 1 request", "a#1: invoices, pages 1-2, accepted", f"a#2: other, page 3\n  | {JUNK}"):
        assert line in shown.replace("  | --- Page 3 ---\n", "")
    assert "a#4: invoices, page 5, rejected as invalid" in shown
    assert "  invoices: 1 accepted, 1 rejected\n  credit_notes: 1 accepted, 0 rejected\n  other: 1 document" in shown


@pytest.mark.parametrize(("flags", "requests"), [(("--kind", "Credit_Notes"), 3), (("--id", "a#3"), 2)])
def test_a_kind_or_a_documents_id_narrows_what_is_asked(project, inbox, flags, requests):
    trial = tried(project, *flags)
    assert (list(documents_in(trial)), trial["requests"]) == (["a#3"], requests)


@pytest.mark.exhaustive
def test_a_stored_document_is_tried_as_it_was_divided_until_its_record_changes(project, inbox):
    inbox.night()
    assert tried(project, "--id", "a#3")["requests"] == 1
    project.records({"a": packet(JUNK, JUNK, credit(7))})
    assert documents_in(tried(project, "--id", "a#3"))["a#3"]["values"]["number"] == "C-7"
    assert "has no document a#4" in project.cli("try", project.file, "--id", "a#4").stderr


@pytest.mark.exhaustive
def test_the_items_of_a_kind_are_tried_under_the_ids_of_a_run(project, inbox):
    project.configure(kinds={"credit_notes": {"schema": "credit_notes.py", "many": True}})
    project.records({"a": packet(f"{credit(1)}\n{credit(2)}", invoice(3))})
    items = documents_in(tried(project))["a#1"]["items"]
    inbox.night()
    assert {item["id"]: item["values"]["number"] for item in items} == inbox.column("number", "credit_notes")


@pytest.mark.exhaustive
def test_a_stop_after_the_dividing_leaves_the_record_pending_and_gives_no_score(project, provider, inbox):
    provider.script = divider(lambda seen: NO_CREDIT)
    assert tried(project, "--id", "a", exit_code=1)["pending"] == 1
    lines = [{"id": "a", "gold": [an_invoice(1, "1-2")]}]
    assert "No score, since 1 of 1 record got no answer" in evaluate(project, lines, exit_code=1).output


def test_text_prints_what_a_run_sends_for_a_record_and_for_a_document(project, provider, inbox):
    def printed(*flags):
        return project.cli("text", project.file, *flags).stdout.strip()

    assert "once a run has divided it" in project.cli("text", project.file, "--id", "a#3", exit_code=2).output
    inbox.night()
    sent = [seen.record.strip() for seen in provider.requests]
    assert printed("--id", "a") in sent
    assert credit(2) in sent
    assert printed("--id", "a#3").endswith(credit(2))
    assert printed("--kind", "other", "--id", "b") == f"=== b#1 ===\n{JUNK}"
    assert [line for line in printed("--kind", "invoices").splitlines() if "===" in line] == [
        "=== a#1 ===",
        "=== a#4 ===",
    ]


def test_a_missed_a_misfiled_and_an_extra_document_get_the_scores_worked_out_for_them(project, provider, inbox):
    mistakes = {invoice(2): "other", credit(3): "invoices", MORE: "other", invoice(9): "invoices"}
    provider.script = divider(document_in, lambda page: mistakes.get(page) or by_its_first_word(page))
    note = {"kind": "credit_notes", "pages": "4", "values": {"number": "C-3", "amount": 5}}
    pages = invoice(1), MORE, invoice(2), credit(3), invoice(9)
    lines = [
        {"text": packet(*pages), "gold": [an_invoice(1, "1-2"), an_invoice(2, 3), note]},
        {"text": invoice(5), "gold": [an_invoice(5, "1")]},
        {"id": "b", "gold": None},
    ]
    scores = json.loads(evaluate(project, lines, "--json").stdout)
    dividing, tables = scores["dividing"], scores["tables"]
    assert (counts(dividing), dividing["pages_right"], dividing["pages"], dividing["records_right"]) == (
        (4, 4, 1),
        3,
        7,
        2,
    )
    assert {"expected": "credit_notes", "given": "invoices", "pages": 1} in dividing["mistaken"]
    assert (counts(tables["invoices"]), counts(tables["credit_notes"])) == ((9, 9, 6), (2, 0, 0))
    assert (counts(scores), scores["rejects"]) == ((15, 13, 7), {"no_match": 1})
    shown = evaluate(project, lines, "--min-f1", "0.51", exit_code=3).output
    assert "1: divided wrongly\n  expected  invoices 1-2, invoices 3, credit_notes 4\n" in shown
    assert "Taken for other: 2 pages of invoices." in shown
    assert "F1 is 0.5," in shown


def test_labels_with_no_values_score_the_dividing_and_pay_for_nothing_else(project, provider, inbox):
    documents = [{"kind": "invoices", "pages": "1-2"}, {"kind": "credit_notes", "pages": 4}]
    scores = json.loads(evaluate(project, [{"id": "a", "gold": documents}], "--json").stdout)
    assert (counts(scores), scores["requests"]) == ((2, 3, 2), 1)


@pytest.mark.exhaustive
def test_a_record_that_could_not_be_divided_is_wrong_even_if_it_is_junk(project, provider, inbox):
    provider.script = lambda seen: {"documents": []}
    scores = json.loads(evaluate(project, [{"id": "b", "gold": []}], "--json").stdout)
    assert (scores["dividing"]["records_right"], scores["reject_rate"]) == (0, 1)


@pytest.mark.exhaustive
def test_one_kind_is_scored_on_one_document_labels_with_no_dividing(project, provider, inbox):
    inbox.night()
    provider.requests.clear()
    lines = [
        {"text": credit(8), "gold": {"number": "C-8", "amount": 6}},
        {"id": "a#3", "gold": {"number": "C-2", "amount": 5}},
    ]
    assert counts(json.loads(evaluate(project, lines, "--kind", "credit_notes", "--json").stdout)) == (4, 4, 3)
    assert not any(map(pages_shown, provider.requests))


@pytest.mark.exhaustive
def test_a_gold_text_that_is_a_stored_documents_gets_its_pictures(project, inbox):
    project.write("in/a.pdf", pdf(JUNK, credit(2)))
    project.configure(source={"path": "in"})
    (text,) = inbox.night()["asked"]
    kind = Pipeline.load(project.file, kind="credit_notes")
    (label,) = read_labels(gold(project, {"id": "a.pdf#2", "text": text, "gold": None}), kind, Brief.load(kind))
    assert [(page.picture.frame, page.picture.file in label.input.files) for page in label.input.pages] == [(1, True)]


def labelled(project, line):
    pipeline = Pipeline.load(project.file)
    briefs = {kind.table: Brief.load(kind) for kind in pipeline.tables}
    (label,) = read_inbox_labels(gold(project, {"text": "one\ftwo\n\fthree\n\f"} | line), pipeline, briefs)
    return {one: values and [row.accepted.values for row in values.rows] for one, values in label.documents.items()}


NOTE = {"number": "C-1", "amount": 5}


@pytest.mark.parametrize(
    "line",
    [
        {"gold": [{"kind": "credit_notes", "first_page": 2, "last_page": 3, "gold": NOTE}]},
        {"gold": [{"Kind": "Credit_Notes ", "Pages": "2 - 3", **NOTE}, {"kind": "other", "page": 1}]},
        {"gold": {"documents": [{"kind": "credit_notes", "pages": [2, 3], "values": NOTE}]}},
        {"documents": [{"kind": "credit_notes", "_pages": "2-3", "fields": NOTE}]},
        {"gold": {"kind": "credit_notes", "pages": "2, 3", "values": NOTE}},
    ],
)
def test_each_spelling_of_a_label_means_the_same(project, inbox, line):
    assert labelled(project, line) == {("credit_notes", 2, 3): [NOTE]}


@pytest.mark.parametrize(
    "text",
    ["Hi\n\n--- Attachment: a.pdf ---\none\ftwo", "--- Attachment: a.pdf ---\none\n\n--- Attachment: b.txt ---\ntwo"],
)
def test_a_mails_body_is_the_first_page_of_a_gold_text(project, inbox, text):
    assert list(labelled(project, {"text": text, "gold": [{"kind": "invoices"}]})) == [("invoices", 1, 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"gold": NOTE}, r'document 1 has no `kind`. With \[kinds\], each line is {"id".* give --kind'),
        ({"gold": "invoices"}, "has no list of documents"),
        ({"gold": [{"kind": "invoice"}]}, '"invoice" is no kind. The kinds are: invoices, credit_notes, other'),
        ({"gold": [{"kind": "invoices"}, {"kind": "invoices"}]}, "document 1 needs its pages"),
        *(({"gold": [an_invoice(1, pages)]}, "needs its pages") for pages in ("3-1", 0, "1, 3", "1-x", [], 1.5)),
        ({"gold": [an_invoice(1, "3-4")]}, "has page 4, but its record has only 3 pages"),
        ({"gold": [an_invoice(1, "1-2"), an_invoice(2, "2")]}, "document 2 shares page 2"),
        ({"gold": [{"kind": "invoices", "totl": 1}]}, "`totl` is not a field of Invoice. Did you mean `total`"),
        ({"id": "c", "text": None, "gold": []}, "The source has no record with the id c"),
    ],
)
def test_a_label_that_cannot_be_meant_is_refused_with_its_cause(project, inbox, line, message):
    with pytest.raises(InputError, match=message):
        labelled(project, line)
