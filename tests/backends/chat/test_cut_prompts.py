"""What follows once a server is seen to cut prompts: earlier answers are redone, and no honest server is accused."""

import json

import polars as pl
import pytest
from pydantic import BaseModel

import extract
from extract.backends.chat.prompt_cuts import fewest_tokens
from tests.backends.chat.test_context import FILLER, cutting_the_front, drawn
from tests.support.batch_api import batch_provider
from tests.support.project import ORDER
from tests.support.provider import order_in
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)
# The count of the first is no sign of its cut. The second has the same count, which is one.
UNNOTICED, NOTICED = (f"7 from Birch\n{drawn('abcdef ', length)}" for length in (3500, 4000))
SURELY_CUT = f"7 from Birch\n{drawn('abc ', 30_000)}"


@pytest.fixture
def cutting(provider):
    provider.script = cutting_the_front(1, keeps=3300)


@pytest.mark.usefixtures("cutting")
def test_a_row_from_an_earlier_nights_cut_prompt_is_redone_with_its_twin(db_project):
    db_project.records({"a": UNNOTICED, "twin": UNNOTICED, "short": "2 from Acme"})
    db_project.run()
    assert db_project.column("vendor")["twin"] == "Guessed"
    db_project.records({"a": UNNOTICED, "twin": UNNOTICED, "short": "2 from Acme", "b": SURELY_CUT})
    assert db_project.run()["unchanged"] == 1
    assert db_project.column("vendor") == {"a": "Birch", "twin": "Birch", "short": "Acme", "b": "Birch"}


@pytest.mark.usefixtures("cutting")
def test_a_row_from_a_cut_prompt_leaves_the_table_if_it_cannot_be_redone(db_project):
    db_project.configure(model={"split": "off"}, run={"concurrency": 1})
    db_project.records({"a": UNNOTICED, "b": NOTICED})
    db_project.run()
    assert (db_project.rows(), db_project.rejects()["a"]["reason"]) == ({}, "too_long")


@pytest.mark.usefixtures("cutting")
def test_a_row_that_a_stopped_run_could_not_redo_is_stale_until_the_next(project, provider):
    cuts = provider.script
    provider.script = lambda seen: error(401, "Incorrect API key") if len(seen.record) < 3400 else cuts(seen)
    project.configure(run={"concurrency": 1})
    project.records({"a": UNNOTICED, "b": NOTICED})
    assert (project.run(exit_code=1)["pending"], project.column("_stale")) == (2, {"a": True})
    provider.script = cuts
    project.run()
    assert project.column("vendor") == {"a": "Birch", "b": "Birch"}
    assert not any(project.column("_stale").values())


@pytest.mark.usefixtures("cutting")
def test_apply_gives_no_row_from_a_cut_prompt(provider):
    class Order(BaseModel):
        vendor: str
        qty: int

    frame = pl.DataFrame({"text": [UNNOTICED, NOTICED]})
    result = extract.apply(frame, Order, model="scripted", base_url=provider.url, concurrency=1)
    assert result.rows["vendor"].to_list() == ["Birch", "Birch"]


def dropping_messages(context):
    """As Ollama does, it keeps the system prompt and as many of the last messages as fit.

    Its look-up gives what would fill the context, so the messages around the result no longer fit.
    """

    def answer(seen):
        sizes = [len(json.dumps(turn)) // 4 for turn in seen.turns[1:]]
        fixed, first = seen.tokens - sum(sizes), 0
        while fixed + sum(sizes[first:]) > context and first < len(sizes) - 1:
            first += 1
        if seen.results:
            said = ("Order", {"vendor": "Guessed", "qty": 1} if first else order_in(seen))
        else:
            said = ("find", {"size": min(4 * (context - seen.tokens), 7500)})
        return Says(calls=[said], prompt_tokens=min(fixed + sum(sizes[first:]), context))

    return answer


def with_a_look_up(project, lines):
    project.schema(ORDER + "\n@lookup\ndef find(size: int) -> str:\n    return 'a row ' * (size // 6)\n")
    project.records({"a": f"7 from Birch. {FILLER * lines}"})


@pytest.mark.parametrize(
    ("context", "lines"),
    [(4096, 300), (2500, 80), (2048, 12)],
    ids=["the count falls", "it grows too little", "a short record"],
)
def test_an_answer_is_not_stored_if_a_look_ups_result_pushed_the_record_out(project, provider, context, lines):
    with_a_look_up(project, lines)
    project.configure(model={"split": "off"})
    provider.script = dropping_messages(context)
    project.run()
    assert (project.rows(), project.rejects()["a"]["reason"]) == ({}, "too_long")
    assert "have the look-ups return less" in project.rejects()["a"]["problems"]


def test_a_record_that_a_look_ups_result_pushed_out_is_read_in_parts(project, provider):
    with_a_look_up(project, 300)
    provider.script = dropping_messages(4096)
    project.run()
    assert project.column("vendor") == {"a": "Birch"}


def test_a_count_that_falls_between_two_batches_is_a_cut(project, provider):
    with_a_look_up(project, 300)
    project.configure(model={"split": "off", "mode": "tool"})
    provider.script = dropping_messages(4096)
    for _ in range(3):
        project.run("--batch")
        provider.finish()
    assert (project.rows(), project.rejects()["a"]["reason"]) == ({}, "too_long")


def test_look_ups_that_fit_cost_no_test(project, provider, api):
    with_a_look_up(project, 300)
    provider.script = lambda seen: order_in(seen) if seen.results else Says(calls=[("find", {"size": 7000})])
    assert (project.run()["requests"], project.column("vendor")) == (2, {"a": "Birch"})


# A sentence, and the count of XLM-R's tokenizer for 100 of it, with nothing between.
COUNTED = {
    "いつもありがとうございます。ご注文について確認させていただきます。よろしくお願いいたします。": 1001,
    "中华人民共和国国务院关于进一步加强知识产权保护工作的通知。": 901,
    "2018 2019 1000 10,000 0.5 100% ": 600,
    "International telecommunications infrastructure development. ": 700,
}


@pytest.mark.parametrize("sentence", COUNTED, ids=["Japanese", "Chinese", "numbers", "long words"])
def test_the_fewest_tokens_are_fewer_than_a_dense_tokenizer_makes(sentence):
    assert 0 < fewest_tokens(sentence * 100) < COUNTED[sentence]


@pytest.mark.parametrize("flags", [(), ("--batch",)], ids=["at once", "in a batch"])
def test_an_honest_server_with_a_dense_tokenizer_is_tested_once_and_believed(project, provider, flags):
    sentence = next(iter(COUNTED))

    def honest(seen):
        tokens = 150 + len("".join(seen.user_texts)) * COUNTED[sentence] // (100 * len(sentence))
        return Says(calls=[("Order", order_in(seen))], prompt_tokens=tokens)

    provider.script = honest
    project.configure(model={"split": "off", "mode": "tool"})
    project.records({str(size): f"7 from Birch {sentence * size}" for size in (100, 130, 160)})
    for _ in range(2):
        project.run(*flags)
        provider.finish()
    assert (len(project.rows()), len(provider.requests)) == (3, 4)


def test_a_dense_text_that_is_cut_in_a_batch_is_noticed(project, provider):
    provider.script = cutting_the_front(0.7, keeps=2050)
    project.configure(model={"split": "off", "mode": "tool"})
    project.records({"a": f"7 from Birch\n{drawn('订单客户数量价格。', 8000)}"})
    project.run("--batch")
    provider.finish()
    project.run("--batch")
    assert (project.rows(), project.rejects()["a"]["reason"]) == ({}, "too_long")
