"""`[[fallback]]`: a second model, at an endpoint of its own, for the records that the first one fails."""

import json
import random
import re

import pytest

from tests.support.batch_api import BatchProvider, batch_provider
from tests.support.long_orders import SCHEMA, Reader, order_text, read_order, some_lines, stored_lines
from tests.support.message_batches import MessageBatchProvider
from tests.support.project import ORDER, orders
from tests.support.provider import Provider, order_in
from tests.support.sheets import Sheet
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)
strong = pytest.fixture(batch_provider)
WRONG = {"vendor": "Acme", "qty": "many"}


def billed(answer):
    return Says(calls=[("Order", answer)], prompt_tokens=1000, output_tokens=100)


def fails_one_in_ten(seen):
    return billed(WRONG if order_in(seen)["qty"] % 10 == 0 else order_in(seen))


def chain(project, provider, strong, **fallback):
    """The first model costs $0.002 a request, and the fallback $0.02."""
    keys = {"name": "strong", "base_url": strong.url, "price": {"input": 10, "output": 100}} | fallback
    project.configure(model={"name": "cheap", "price": {"input": 1, "output": 10}}, fallback=[keys])
    provider.script, strong.script = fails_one_in_ten, lambda seen: billed(order_in(seen))


def totals(accepted, requests, cost):
    tokens = {"input_tokens": 1000 * requests, "output_tokens": 100 * requests}
    return {"accepted": accepted, "requests": requests, **tokens, "cost_usd": pytest.approx(cost)}


def test_only_the_records_that_fail_reach_the_fallback_and_each_model_has_its_cost(
    db_project, provider, strong, monkeypatch
):
    project = db_project
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-first")
    monkeypatch.setenv("STRONG_KEY", "sk-for-the-second")
    provider.key, strong.key = "sk-for-the-first", "sk-for-the-second"
    chain(project, provider, strong, api="messages", api_key_env="STRONG_KEY")
    project.records(orders(100))
    summary = project.run()
    assert sorted(strong.sent()) == sorted(f"{number} from Acme" for number in range(10, 101, 10))
    assert summary["models"] == {"cheap": totals(90, 120, 0.24), "strong": totals(10, 10, 0.2)}
    assert (summary["accepted"], summary["requests"], summary["cost_usd"]) == (100, 130, pytest.approx(0.44))
    assert project.column("_model") == {id: "strong" if id.endswith("0") else "cheap" for id in orders(100)}
    assert project.status()["runs"][0]["models"] == summary["models"]
    assert (project.run()["requests"], project.sql("SELECT * FROM extract_tasks")) == (0, [])


def test_every_command_tells_which_model_did_what(project, provider, strong):
    chain(project, provider, strong)
    project.records(orders(10))
    line = r"strong +1 +1 +1,000 +100 +\$0.0200"
    assert re.search(line, project.cli("run", project.file).stdout)
    assert re.search(line, project.cli("status", project.file).stdout)
    shown = project.cli("show", project.file, "r0010").stdout
    assert re.findall(r"UTC: (\w+) in tool mode.*cost (\S+)", shown) == [("cheap", "$0.0020")] * 3 + [
        ("strong", "$0.0200")
    ]
    project.cli("report", project.file, "-o", "report.html")
    assert re.search(line, re.sub(r"\s*<[^>]*>", " ", (project.folder / "report.html").read_text()))
    tried = project.cli("try", project.file, "-n", "10").stdout
    assert "r0010: accepted, answered by strong, 4 requests" in tried
    assert re.search(line, tried)
    gold = project.write("gold.jsonl", '{"text": "10 from Acme", "gold": {"vendor": "Acme", "qty": 10}}')
    scores = json.loads(project.cli("eval", project.file, "--gold", gold, "--json").stdout)
    assert (scores["f1"], scores["models"]["strong"]) == (1, totals(1, 1, 0.02))


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "reply",
    [
        Says(calls=[("Order", '{"vendor')], finish="length"),
        error(400, "Too long", code="context_length_exceeded"),
        Says("I cannot.", finish="refusal"),
        error(400, "Unprocessable for reasons of our own"),
    ],
    ids=["truncated", "too_long", "refused", "provider_error"],
)
@pytest.mark.parametrize("odd", [1, 3])
def test_each_failure_that_another_model_may_mend_goes_to_the_fallback(project, provider, strong, reply, odd):
    chain(project, provider, strong)
    provider.script = lambda seen: reply if order_in(seen).get("qty") == odd else order_in(seen)
    project.records(orders(3))
    project.configure(run={"concurrency": 1})
    assert (project.run()["accepted"], strong.sent()) == (3, [f"{odd} from Acme"])


def test_a_record_that_keeps_failing_goes_to_the_fallback_in_its_third_run(project, provider, strong):
    chain(project, provider, strong)
    provider.script = lambda seen: error(500, "Oops") if seen.record == "1 from Acme" else order_in(seen)
    for count in (2, 3):
        project.records(orders(count))
        project.configure(run={"concurrency": 2})
        assert (project.run(exit_code=1)["pending"], strong.requests) == (1, [])
    project.records(orders(4))
    project.run()
    assert project.column("_model")["r0001"] == "strong"


def test_no_match_and_a_crashing_validator_do_not_reach_the_fallback(project, provider, strong):
    chain(project, provider, strong, api_key_env="NOT_SET_AND_NOT_NEEDED")
    project.schema(ORDER + "    @model_validator(mode='after')\n    def crash(self):\n        return 1 / 0\n")
    provider.script = order_in
    project.records({"a": "Hello", "b": "2 from Acme"})
    summary = project.run()
    assert (summary["rejected"], strong.requests) == (2, [])
    assert "first record that needs strong. NOT_SET_AND_NOT_NEEDED is not set" in summary["stderr"]


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("reason", "failure"),
    [("auth", error(401, "No")), ("quota", error(402, "No credit")), ("provider", error(503, "Down"))],
)
def test_trouble_with_the_first_model_stops_the_run_and_moves_no_record(project, provider, strong, reason, failure):
    chain(project, provider, strong)
    provider.replies(failure)
    project.records(orders(3))
    for _ in range(4):
        assert project.run(exit_code=1)["stop_reason"] == reason
    assert (strong.requests, project.status()["pending"]) == ([], 3)


@pytest.mark.exhaustive
@pytest.mark.parametrize("is_outage", [True, False])
def test_refusals_in_unknown_words_move_records_only_if_the_model_still_works(project, provider, strong, is_outage):
    chain(project, provider, strong)
    project.configure(run={"concurrency": 1})
    project.records(orders(30))

    def script(seen):
        is_refused = order_in(seen).get("qty", 99 * is_outage) > 3
        return error(400, "Upstream service unavailable") if is_refused else order_in(seen)

    provider.script = script
    summary = project.run(exit_code=int(is_outage))
    assert (summary["pending"], len(strong.requests)) == ((27, 0) if is_outage else (0, 27))


def test_trouble_with_the_fallback_stops_the_run_and_the_first_model_is_not_paid_again(
    project, provider, strong, monkeypatch
):
    monkeypatch.setenv("STRONG_KEY", "sk-a-wrong-one")
    chain(project, provider, strong, api_key_env="STRONG_KEY")
    strong.key = "sk-the-right-one"
    project.records({"a": "10 from Acme"})
    assert "Check the API key in STRONG_KEY" in project.run(exit_code=1)["message"]
    monkeypatch.setenv("STRONG_KEY", strong.key)
    assert project.run()["models"] == {"cheap": totals(0, 0, 0), "strong": totals(1, 1, 0.02)}


def test_fallbacks_go_in_turn_each_in_its_own_mode_and_inherit_nothing(project, provider, strong):
    second = {"name": "cheap", "base_url": strong.url, "max_output_tokens": 500}
    project.configure(model={"name": "cheap", "extra_body": {"seed": 1}}, fallback=[second, second | {"name": "last"}])
    provider.replies(WRONG)
    strong.modes = {"tool": "refuse"}
    strong.script = lambda seen: order_in(seen) if seen.body["model"] == "last" else WRONG
    summary = project.run()
    assert (summary["mode"], project.column("_model")) == ("tool", {"a": "last"})
    answered = [(seen.body["model"], seen.cap) for seen in strong.requests if seen.mode == "json_schema"]
    assert answered == [("cheap", 500)] * 3 + [("last", 500)]
    assert not any("seed" in seen.body for seen in strong.requests)


def test_when_all_fail_the_reviewer_gets_the_last_values_that_any_gave(project, provider, strong):
    chain(project, provider, strong)
    strong.replies(Says("I cannot.", finish="refusal"))
    project.records({"a": "10 from Acme"})
    project.run()
    row = Sheet(project)["a"]
    assert (row["_reason"], row["qty"], "I cannot" in row["_problem"]) == ("refused", "many", True)
    provider.sent()
    project.run("--retry-rejected")
    assert len(provider.sent()) == 3


def test_the_model_flag_drops_the_fallbacks(project, provider, strong):
    chain(project, provider, strong)
    project.records({"a": "10 from Acme"})
    summary = project.run("--model", "other")
    assert (summary["rejected"], list(summary["models"]), strong.requests) == (1, ["other"], [])


def test_one_budget_holds_for_all_models(project, provider, strong):
    chain(project, provider, strong, max_output_tokens=101)
    project.configure(model={"max_output_tokens": 101}, run={"max_cost": 0.1})
    project.records(orders(100))
    summary = project.run(exit_code=1)
    assert summary["stop_reason"] == "budget"
    assert 0.06 < summary["cost_usd"] <= 0.1


def test_a_fallback_with_no_price_is_named_only_where_it_matters(project, provider, strong):
    chain(project, provider, strong)
    project.configure(fallback=[{"name": "strong", "base_url": strong.url}])
    assert project.run()["cost_usd"] == 0.002
    project.records(orders(10))
    assert "cost unknown (set `fallback.price`)" in project.cli("run", project.file).stdout
    project.configure(run={"max_cost": 1})
    assert "none is known for strong" in project.run(exit_code=2)["message"]


def test_a_long_record_that_fails_in_parts_goes_whole_to_a_larger_model(project, provider, strong):
    chain(project, provider, strong)
    chance = random.Random(0)
    text = order_text(lines := some_lines(chance, 50), chance, 100)
    project.schema(SCHEMA)
    project.records({"a": text})
    provider.script = Reader(2000, lambda seen: read_order(seen) | {"total": 1})
    strong.script = read_order
    project.run()
    assert (strong.sent(), stored_lines(project), project.column("_model")) == ([text], lines, {"a": "strong"})
    assert re.search("from cheap to the next model\n.*do not add up", project.cli("show", project.file, "a").stdout)


@pytest.mark.exhaustive
@pytest.mark.parametrize("kind", ["batches", "message batches", "no Batch API", "no Message Batches"])
def test_with_batch_a_fallback_gets_batches_of_its_own_or_is_asked_at_once(project, provider, kind):
    strong = {"batches": BatchProvider, "message batches": MessageBatchProvider}.get(kind, Provider)()
    in_batches = hasattr(strong, "batches")
    try:
        chain(project, provider, strong, api="messages" if "message" in kind.lower() else "chat")
        project.configure(run={"max_attempts": 1})
        project.records(orders(40))
        for _ in range(3):
            summary = project.run("--batch")
            provider.finish()
            if in_batches:
                strong.finish()
        assert (summary["stop_reason"], len(project.rows()), len(strong.requests)) == ("finished", 40, 4)
        # The first record of each model is an ordinary request, at full price.
        costs = {"cheap": 0.002 + 39 * 0.001, "strong": 0.02 + 3 * (0.01 if in_batches else 0.02)}
        assert {name: totals["cost_usd"] for name, totals in project.status()["models"].items()} == pytest.approx(costs)
        assert (
            sorted(id for id, model in project.column("_model").items() if model == "strong") == list(orders(40))[9::10]
        )
        assert provider.files == getattr(strong, "files", {}) == {}
    finally:
        strong.close()
