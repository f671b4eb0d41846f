"""Pages as images, through the commands: runs, batches, fills, lists, twins and reviews."""

import json
from contextlib import nullcontext
from io import BytesIO

import pytest
from PIL import Image

from extract.backends.batch.openai import OpenAiBatches
from extract.backends.pacer import Pacer
from extract.page_images import images_of
from extract.pages import Page, Picture
from extract.records import Matters, Reason, Unread
from extract.sources.documents.drawing import draw, draw_within
from tests.support.batch_api import BatchProvider
from tests.support.documents import mail, pdf, saved
from tests.support.message_batches import MessageBatchProvider
from tests.support.project import Project
from tests.support.provider import order_in
from tests.support.seeing import (
    has_base64,
    is_a_sight_test,
    no_worker_process,
    pages_in,
    scanned,
    searchable,
    seeing,
    sizes_in,
    tried,
)
from tests.support.sheets import Sheet
from tests.support.wire import Says, error

VERBATIM = "class Order(BaseModel):\n    vendor: Annotated[str, Verbatim]\n    qty: int\n"
MISREAD = "2 from Northwlnd\nThank you for your order, which we will send next week."
READ_RIGHTLY = {"vendor": "Northwind", "qty": 2}


@pytest.fixture(autouse=True)
def _workers_only_for_the_main_test(request):
    is_the_main_test = request.function is test_a_scan_goes_as_an_image_and_a_typed_page_as_text
    with nullcontext() if is_the_main_test else no_worker_process():
        yield


def with_documents(project, **files):
    project.configure(source={"path": "in", "ocr": False})
    for name, content in files.items():
        project.write(f"in/{name}.pdf", content)


def sizes_by_record(provider):
    return {seen.record[:6]: sizes_in(seen) for seen in provider.requests if not is_a_sight_test(seen)}


def test_a_scan_goes_as_an_image_and_a_typed_page_as_text(project, provider):
    project.schema(VERBATIM)
    project.configure(evidence=True)
    with_documents(project, scan=searchable(MISREAD), twin=searchable(MISREAD), typed=pdf("3 from Northwlnd"))
    provider.script = seeing(lambda seen: READ_RIGHTLY)

    dry = project.cli("run", project.file, "--dry-run").stdout
    assert "counts 1 image and a test image, and assumes that the model sees" in dry
    expected = json.loads(project.cli("run", project.file, "--dry-run", "--json").stdout)["estimate"]
    assert (expected["images"], expected["requests"]) == (1, 3)
    assert expected["input_tokens"] > 2600
    assert provider.requests == []

    first = project.run()
    assert sizes_by_record(provider) == {"2 from": [(1159, 1639)], "3 from": []}
    assert (first["requests"], first["reused"]) == (len(provider.requests), 1)
    assert 'set images = "off"' in first["stderr"]
    assert project.column("vendor") == {"scan.pdf": "Northwind", "twin.pdf": "Northwind"}
    assert list(project.rejects()) == ["typed.pdf"]
    assert not has_base64(repr(project.sql("SELECT * FROM extract_attempts")))

    with_documents(project, later=searchable(MISREAD))
    assert (project.run()["requests"], project.column("vendor")["later.pdf"]) == (0, "Northwind")

    shown = project.cli("show", project.file, "scan.pdf").stdout
    assert "with 1 image (page 1)" in shown
    assert '<- page 1: "Northwlnd"' in shown
    doubts = str(Sheet(project, "doubts.csv", "--doubtful", 3)["scan.pdf"])
    assert 'the model read "Northwind" on the page, where OCR read "Northwlnd"' in doubts


@pytest.mark.exhaustive
def test_a_value_from_an_image_stays_valid_through_a_review_and_a_fill(project, provider):
    project.schema(VERBATIM)
    with_documents(project, scan=searchable(MISREAD))
    provider.script = seeing(lambda seen: READ_RIGHTLY | {"qty": "two"})
    project.run()
    Sheet(project).accept("scan.pdf", qty="2").back()
    assert project.column("vendor") == {"scan.pdf": "Northwind"}
    assert project.sql("SELECT path FROM extract_corrections") == [{"path": '["qty"]'}]

    # A model that does not see gets no leeway from what the first one saw.
    project.schema(VERBATIM + "    note: Annotated[str, Verbatim] | None = None\n")
    project.configure(model={"images": "off"})
    provider.script = lambda seen: {"note": "next weak"}
    assert project.run("--fill", exit_code=None)["unfilled"] == 1

    project.configure(model={"images": "auto"})
    provider.script = seeing(lambda seen: {"note": "next weak"})
    second = project.run("--fill", "--retry-rejected")
    assert (project.rows()["scan.pdf"]["note"], project.rejects()) == ("next weak", {})
    assert "images = " not in second["stderr"]


@pytest.mark.exhaustive
def test_typed_words_on_a_scan_are_held_to_the_letter(project, provider):
    project.schema(VERBATIM)
    project.configure(model={"images": "always"})
    with_documents(project, form=searchable(MISREAD, typed="Contosso"), typed=pdf("3 from Contosso"))
    provider.script = seeing(lambda seen: {"vendor": "Contoso", "qty": 2})
    project.run(exit_code=None)
    assert [len(sizes) for sizes in sizes_by_record(provider).values()] == [1, 1]
    assert {reject["reason"] for reject in project.rejects().values()} == {"invalid"}
    assert len(project.rejects()) == 2


@pytest.mark.exhaustive
def test_try_eval_and_text_know_of_the_images(project, provider):
    with_documents(project, scan=searchable(MISREAD))
    provider.script = seeing(lambda seen: READ_RIGHTLY if seen.images else order_in(seen))
    told = project.cli("text", project.file, "--id", "scan.pdf")
    assert "1 image (page 1) of scan.pdf: 1159 x 1639 pixels" in told.stderr
    assert "scan.pdf: accepted, saw 1 image" in project.cli("try", project.file).stdout
    project.write("gold.jsonl", json.dumps({"id": "scan.pdf", "text": told.stdout[:-1], "gold": READ_RIGHTLY}))
    assert json.loads(project.cli("eval", project.file, "--gold", "gold.jsonl", "--json").stdout)["f1"] == 1


def test_an_image_of_an_attachment_is_named_by_its_attachment(project):
    with_documents(project)
    attached = {"typed.pdf": pdf("3 from Acme"), "scan.pdf": searchable(MISREAD)}
    project.write("in/a.eml", bytes(mail("Orders attached", attached=attached)))
    assert "1 image (page 1 in attachment 2) of a.eml" in project.cli("text", project.file).stderr


LINE = "class Order(BaseModel):\n    part: Annotated[str, Verbatim]\n    qty: int\n"
PARTS = ["Anchor bolt", "Brass hinge", "Cable gland", "Drill chuck", "Elbow joint", "Fibre washer"]


def test_a_list_that_was_read_better_than_by_ocr_is_whole_and_an_items_second_try_has_its_page(project, provider):
    project.schema(LINE)
    project.configure(many=True)
    items = [{"part": part, "qty": 1} for part in PARTS]
    lines = [f"{part.replace('l', 'I').replace('s', '5')}   1   4.50" for part in PARTS]

    def script(seen):
        return {"items": items[5:] if seen.re_ask else [*items[:5], items[5] | {"qty": "one"}]}

    provider.script = seeing(script)
    (outcome,), _ = tried(project, scanned("\n".join(lines[:3]), "\n".join(lines[3:])))
    assert [item.result.values for item in outcome.follow_ups] == items
    assert [pages_in(seen) for seen in provider.requests[1:]] == [[1, 2], [2]]


@pytest.mark.parametrize("split", ["auto", 150])
def test_a_model_that_gives_all_that_an_image_shows_gives_no_item_twice(project, provider, split):
    project.schema(LINE.replace("Annotated[str, Verbatim]", "str"))
    project.configure(many=True, model={"split": split})
    items = [{"part": f"Bolt AB-{4000 + 37 * number}", "qty": 10 + number} for number in range(12)]
    # OCR has misread every third line, and missed the second.
    lines = [f"{item['part'].replace('B', '8', at % 3 == 0)}\t{item['qty']}\t4.50" for at, item in enumerate(items)]
    del lines[1]
    provider.script = seeing(lambda seen: {"items": items if provider.requests[2:] else items[:6] + items[9:]})
    (outcome,), _ = tried(project, scanned("\n".join(lines)))
    assert provider.requests[2].images
    assert sorted(item.result.values["qty"] for item in outcome.follow_ups) == list(range(10, 22))


def test_the_images_stay_with_the_record_through_look_ups(project, provider):
    project.schema(VERBATIM + '\n@lookup\ndef stock(name: str) -> int:\n    "How many."\n    return 2\n')
    call = Says(calls=[("stock", {"name": "Northwind"})])
    provider.script = seeing(lambda seen: READ_RIGHTLY if seen.results else call)
    (outcome,), _ = tried(project, scanned(MISREAD))
    assert outcome.result.values == READ_RIGHTLY
    assert [pages_in(seen) for seen in provider.requests[1:]] == [[1], [1]]


def test_the_budget_counts_a_requests_images(project, provider):
    project.configure(model={"price": {"input": 1, "output": 0}}, run={"max_cost": 0.006})
    provider.script = seeing()
    _, models = tried(project, scanned("2 from Acme", "Terms", size=(1200, 1500)))
    assert (models.stop_signal.stop.stop_reason, len(provider.requests)) == ("budget", 1)


def test_tokens_per_minute_counts_a_requests_images(project, provider, monkeypatch):
    project.configure(model={"tokens_per_minute": 60_000_000})
    provider.script, counted, turn = seeing(), [], Pacer.turn
    monkeypatch.setattr(
        Pacer, "turn", lambda pacer, tokens, **how: counted.append(tokens) or turn(pacer, tokens, **how)
    )
    tried(project, scanned("2 from Acme", size=(28, 28), id="small"), scanned("3 from Acme", size=(280, 560)))
    _, small, large = sorted(counted)
    assert large - small == 10 * 20 - 1


@pytest.mark.parametrize(
    ("second_answer", "sign", "is_a_row"),
    [
        ({"qty": 2, "signed_by": None}, "unread", False),
        ({"qty": 2, "signed_by": "[illegible]"}, "a mark", False),
        ({"no_match": True}, "unread", False),
        ({"qty": 2, "signed_by": "Acme"}, "unread", True),
        ({"qty": 2, "signed_by": None}, "none", True),
    ],
)
def test_a_re_ask_loses_nothing_that_only_the_image_shows(project, provider, second_answer, sign, is_a_row):
    project.schema("class Order(BaseModel):\n    qty: int\n    signed_by: Annotated[str, Verbatim] | None\n")
    first_answer = {"qty": 2, "signed_by": "Ada Okafor"}
    provider.script = seeing(lambda seen: second_answer if seen.re_ask else first_answer)
    form = scanned("2 from Acme\nSigned:" + " [illegible]" * (sign == "a mark"))
    form.unread = (Unread("Page 1 has handwriting.", Matters.UNLESS_SEEN),) * (sign == "unread")
    (outcome,), _ = tried(project, form)
    if is_a_row:
        assert outcome.result.values == second_answer
    else:
        assert (outcome.result.reason, outcome.result.answer) == (Reason.INCOMPLETE, first_answer)


@pytest.fixture
def in_batches(request, tmp_path):
    scripted = MessageBatchProvider() if request.param == "messages" else BatchProvider()
    project = Project(tmp_path, scripted.url)
    project.schema(VERBATIM)
    project.configure(model={"api": request.param, "mode": "tool"})
    with_documents(project, scan=searchable(MISREAD, "These are the terms of the sale, which hold for a year."))
    yield project, scripted
    scripted.close()
    assert not scripted.broken_rules


@pytest.mark.exhaustive
@pytest.mark.parametrize("in_batches", ["chat"], indirect=True)
def test_a_batchs_file_has_no_more_bytes_of_images_than_it_may(in_batches, monkeypatch):
    project, provider = in_batches
    with_documents(project, other=searchable(f"1{MISREAD}", "These are other terms, which hold for two years."))
    _, page = draw(searchable(MISREAD), Picture("", 0, 0, 1159, 1639, True), 1159, 1639)
    # In base64, this is three pages, and each record has two.
    monkeypatch.setattr(OpenAiBatches, "max_bytes", 4 * len(page))
    provider.script = seeing(lambda seen: READ_RIGHTLY)
    project.run("--batch", exit_code=None)
    assert [2 * len(page) < file["bytes"] <= 4 * len(page) for file in provider.files.values()] == [True, True]


def until_collected(project, provider):
    calls = 1
    while project.run("--batch", exit_code=None)["stop_reason"] == "batch_open":
        provider.finish()
        calls += 1
        assert calls < 6
    return calls


@pytest.mark.parametrize("in_batches", ["responses", "messages"], indirect=True)
@pytest.mark.quick_cases(1)
def test_images_go_in_batches_and_what_is_learned_is_kept(in_batches):
    project, provider = in_batches
    too_many = error(400, "At most 1 image(s) may be provided in one prompt.")
    provider.script = seeing(
        lambda seen: too_many if seen.images[1:] else READ_RIGHTLY if "from" in seen.record else {"no_match": True}
    )
    assert until_collected(project, provider) == 3
    assert project.column("vendor") == {"scan.pdf": "Northwind"}
    assert [len(batch) for batch in provider.submitted] == [1, 2]
    assert sum(map(is_a_sight_test, provider.requests)) == 1


@pytest.mark.exhaustive
@pytest.mark.parametrize("in_batches", ["chat"], indirect=True)
@pytest.mark.parametrize("sees", [True, False])
def test_a_model_that_takes_only_batches_is_tested_in_one(in_batches, sees):
    project, provider = in_batches
    script = (
        seeing(lambda seen: READ_RIGHTLY) if sees else lambda seen: Says("None.") if seen.images else order_in(seen)
    )
    refusal = error(400, "The operation is not supported.", code="OperationNotSupported")
    provider.script = lambda seen: refusal if "host" in seen.headers else script(seen)
    project.run("--batch", exit_code=None)
    assert until_collected(project, provider) == 3
    assert project.column("vendor") == {"scan.pdf": "Northwind" if sees else "Northwlnd"}
    assert [len(batch) for batch in provider.submitted] == [1, 1]


def test_a_noisy_page_is_drawn_smaller_until_it_has_few_enough_bytes():
    noise = saved(Image.effect_noise((400, 400), 90).save, "PNG")
    (usual,) = images_of([Page("[Picture]", 1, 0, Picture("", 0, 0, 400, 400, True))], "auto")
    (drawn,) = draw_within(noise, [usual], most_bytes=40_000)
    assert len(drawn.content) <= 40_000
    assert Image.open(BytesIO(drawn.content)).size == (drawn.width, drawn.height) < (400, 400)
