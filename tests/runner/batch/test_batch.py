"""`extract run --batch`, when the API itself behaves."""

import json
from datetime import timedelta

import pytest

import extract
from extract.backends.batch.openai import OpenAiBatches
from tests.support.batch_api import batch_provider
from tests.support.project import ORDER, orders
from tests.support.provider import order_in
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)
PRICE = {"input": 1.0, "output": 10.0}


def submit(project, count, *flags):
    """The first record goes as an ordinary request, and the others into a batch."""
    project.records(orders(count))
    return project.run("--batch", *flags)


def collect(project, provider, *flags, **options):
    provider.finish()
    return project.run("--batch", *flags, **options)


def picked(summary, *keys):
    return tuple(summary[key] for key in keys)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_call_submits_and_a_later_one_collects(db_project, provider, api):
    db_project.configure(model={"api": api})
    first = submit(db_project, 6)
    assert picked(first, "stop_reason", "accepted", "pending") == ("batch_open", 1, 5)
    assert "5 records in an open batch" in first["message"]
    assert picked(db_project.run("--batch"), "stop_reason", "pending", "requests") == ("batch_open", 5, 0)

    last = collect(db_project, provider)
    assert picked(last, "stop_reason", "accepted", "unchanged", "requests") == ("finished", 5, 1, 5)
    assert db_project.column("qty") == {f"r{n:04d}": n for n in range(1, 7)}
    assert (provider.ordinary, len(provider.submitted), provider.files) == (["1 from Acme"], 1, {})
    assert db_project.sql("SELECT * FROM extract_batches") == db_project.sql("SELECT * FROM extract_tasks") == []


def test_a_batch_run_with_nothing_to_do_needs_no_key_and_makes_no_call(project, provider):
    project.run()
    project.configure(model={"api_key_env": "NO_SUCH_KEY"})
    assert project.run("--batch")["stop_reason"] == "finished"
    assert not provider.calls


def test_an_answer_costs_half_at_the_price_that_it_was_asked_at(project, provider):
    project.configure(model={"price": PRICE})
    provider.script = lambda seen: Says(calls=[("Order", order_in(seen))], prompt_tokens=1000, output_tokens=100)
    assert submit(project, 5)["cost_usd"] == 0.002
    project.configure(model={"price": {"input": 7.0, "output": 7.0}})
    assert picked(collect(project, provider), "cost_usd", "input_tokens") == (0.004, 4000)
    assert project.run("--batch")["cost_usd"] == 0


def test_the_mode_is_settled_once_and_remembered(project, provider, monkeypatch):
    provider.modes = {"tool": "refuse"}
    submit(project, 3)
    assert collect(project, provider)["mode"] == "json_schema"
    provider.ordinary.clear()
    submit(project, 6)
    assert picked(collect(project, provider), "accepted", "requests") == (3, 3)
    assert provider.ordinary == []

    monkeypatch.setattr("extract.runner.batch.call._TRUSTED_FOR", timedelta(0))
    provider.modes = {}
    assert submit(project, 9)["mode"] == "tool"
    assert provider.ordinary == ["7 from Acme"]


@pytest.mark.exhaustive
def test_a_refusal_inside_a_batch_moves_the_next_one_down(project, provider):
    submit(project, 4)
    provider.modes = {"tool": "refuse"}
    while collect(project, provider)["pending"]:
        assert len(provider.submitted) < 5
    assert (len(project.rows()), provider.requests[-1].mode) == (4, "json_schema")


def test_re_asks_go_into_the_next_batch_until_attempts_run_out(db_project, provider):
    def script(seen):
        is_wrong = seen.record == "3 from Acme" or (seen.record == "2 from Acme" and not seen.re_ask)
        return {"vendor": "Acme", "qty": "many"} if is_wrong else order_in(seen)

    provider.script = script
    submit(db_project, 4)
    ends = [picked(collect(db_project, provider), "accepted", "rejected", "pending") for _ in range(3)]
    assert ends == [(1, 0, 2), (1, 0, 1), (0, 1, 0)]
    assert provider.submitted[1:] == [["2 from Acme", "3 from Acme"], ["3 from Acme"]]
    assert "many" in provider.requests[-1].re_ask
    assert json.loads(db_project.rejects()["r0003"]["answer"])["qty"] == "many"
    assert len(db_project.sql("SELECT id FROM extract_attempts WHERE row_id = 'r0003'")) == 3


@pytest.mark.exhaustive
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_look_up_round_goes_into_the_next_batch_and_survives_expiry(project, provider, api):
    project.configure(model={"api": api})
    project.schema(f"{ORDER}\n@lookup\ndef vendor_of(qty: int) -> str:\n    return f'V{{qty}}'")

    def script(seen):
        qty = int(seen.record.split()[0])
        if not seen.results:
            return Says(calls=[("vendor_of", {"qty": qty})], reasoning="thinking")
        return {"vendor": next(iter(seen.results.values()))["result"], "qty": qty}

    provider.script = script
    submit(project, 3)
    assert collect(project, provider)["pending"] == 2
    provider.fate = lambda seen: "expired"
    assert collect(project, provider)["pending"] == 2
    provider.fate = lambda seen: None
    assert collect(project, provider)["accepted"] == 2
    assert project.column("vendor") == {"r0001": "V1", "r0002": "V2", "r0003": "V3"}


@pytest.mark.exhaustive
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_batchs_lines_hold_the_bodies_of_ordinary_requests(project, provider, api):
    """tests/backends/http/test_requests.py holds those to the SDK's types."""
    project.configure(model={"api": api, "extra_body": {"user": "nightly"}})
    provider.replies({"vendor": "Acme", "qty": "many"}, {"vendor": "Acme", "qty": 2})
    submit(project, 2)
    while collect(project, provider)["pending"]:
        assert len(provider.submitted) < 3
    assert provider.submitted == [["2 from Acme"]] * 2
    bodies = [json.dumps(seen.body).replace(seen.record, "") for seen in provider.requests]
    assert bodies[:2] == bodies[2:]


@pytest.mark.exhaustive
def test_any_text_and_any_answer_survive_the_files_and_the_wait(db_project, provider):
    db_project.schema("class Order(BaseModel):\n    note: str\n    price: Decimal\n    qty: int")
    odd = 'a\u2028b\x85 "c" \\ 日本\n😀'
    answers = ['{"note": "\\ud800", "price": 0.12345678901234567890123, "qty": "x"}', "no JSON", "none again"]

    def script(seen):
        good = json.dumps({"note": seen.record, "price": "1.10", "qty": 1}, ensure_ascii=False)
        return Says(calls=[("Order", answers[seen.nth] if seen.record == "bad" else good)])

    provider.script = script
    db_project.records({"a": "first", "b": odd, "c": "bad"})
    db_project.run("--batch")
    while collect(db_project, provider)["pending"]:
        assert len(provider.submitted) < 4
    assert db_project.column("note")["b"] == odd
    assert "0.12345678901234567890123" in db_project.rejects()["c"]["answer"]


def test_a_plain_run_leaves_records_in_a_batch_alone_and_says_so(project, provider):
    submit(project, 4)
    project.records(orders(5))
    summary = project.run("--refresh", "--retry-rejected")
    assert picked(summary, "stop_reason", "accepted", "pending") == ("batch_open", 1, 3)
    assert provider.ordinary == ["1 from Acme", "5 from Acme"]
    printed = project.cli("run", "orders.toml").stdout
    assert "Waiting for 3 records in an open batch." in printed
    assert "extract run orders.toml --batch" in printed


@pytest.mark.exhaustive
def test_status_shows_open_batches(project, provider):
    submit(project, 4)
    (batch,) = project.status()["batches"]
    assert picked(batch, "id", "status", "requests", "done") == (*provider.batches, "in_progress", 3, 0)
    assert batch["id"] in project.cli("status", project.file).stdout
    collect(project, provider)
    assert project.status()["batches"] == []


@pytest.mark.exhaustive
def test_an_answer_for_an_older_text_is_counted_and_not_stored(db_project, provider):
    submit(db_project, 3)
    provider.finish()
    db_project.records(orders(3) | {"r0002": "20 from Bolt"})
    assert picked(db_project.run("--batch"), "accepted", "pending", "requests") == (1, 1, 2)
    assert "r0002" not in db_project.rows()
    collect(db_project, provider)
    assert db_project.column("qty")["r0002"] == 20


@pytest.mark.exhaustive
def test_an_older_batch_that_ends_last_does_not_overwrite_a_newer_answer(project, provider):
    submit(project, 2)
    (older,) = provider.batches.values()
    older["status"] = "validating"
    project.records(orders(2) | {"r0002": "20 from Bolt"})
    project.run("--batch")
    collect(project, provider)
    older["status"] = "in_progress"
    assert collect(project, provider)["stop_reason"] == "finished"
    assert project.column("qty")["r0002"] == 20


def test_a_forgotten_record_does_not_come_back(db_project, provider):
    db_project.records(orders(2) | {"private": "9 from Secretco"})
    db_project.run("--batch")
    assert "still has the text of 1 record" in db_project.cli("forget", db_project.file, "private").stderr
    assert picked(collect(db_project, provider), "accepted", "skipped", "requests") == (1, 1, 2)
    assert "Secretco" not in db_project.dump()
    assert "private" not in db_project.dump()
    assert provider.files == {}


def test_an_answer_keeps_the_instructions_model_and_protocol_that_it_was_asked_under(project, provider):
    submit(project, 3)
    project.configure(instructions="Be exact.", model={"name": "other", "api": "responses", "mode": "text"})
    assert picked(collect(project, provider), "accepted", "stale") == (2, 3)
    assert set(project.column("_model").values()) == {"scripted"}


@pytest.mark.exhaustive
def test_an_answer_that_a_changed_schema_refuses_is_asked_afresh(project, provider):
    project.configure(run={"max_attempts": 1})
    submit(project, 3)
    provider.finish()
    project.schema(ORDER + "    unit: str\n")
    provider.script = lambda seen: order_in(seen) | {"unit": "kg"}
    assert project.run("--batch")["rejected"] == 0
    collect(project, provider)
    assert project.column("unit") == {"r0001": None, "r0002": "kg", "r0003": "kg"}
    assert not any(seen.re_ask for seen in provider.requests)


def test_limit_counts_ordinary_requests_too_and_zero_only_collects(project, provider):
    assert picked(submit(project, 10, "--limit", "4"), "accepted", "pending") == (1, 9)
    assert picked(collect(project, provider, "--limit", "0"), "stop_reason", "accepted") == ("limit", 3)
    assert list(map(len, provider.submitted)) == [3]


@pytest.mark.exhaustive
def test_refresh_and_retry_are_finished_by_calls_without_those_flags(project, provider):
    project.records(orders(3) | {"x": "hello"})
    project.run()
    project.configure(instructions="Be exact.")
    provider.script = lambda seen: {"vendor": "New", "qty": 1}
    assert project.run("--batch", "--refresh", "--retry-rejected")["pending"] == 3
    provider.fate = lambda seen: "expired"
    assert collect(project, provider, "--limit", "0")["pending"] == 3
    assert project.run()["requests"] == 0
    provider.fate = lambda seen: None
    project.run("--batch")
    assert picked(collect(project, provider), "accepted", "stale") == (3, 0)
    assert (set(project.column("vendor").values()), project.rejects()) == ({"New"}, {})


@pytest.mark.exhaustive
def test_a_dry_run_halves_the_estimate_and_touches_nothing(project, provider):
    project.configure(model={"price": PRICE})
    submit(project, 3)
    provider.finish()
    project.records(orders(7))
    before, calls = project.dump(), len(provider.calls)
    half, full = project.run("--batch", "--dry-run")["estimate"], project.run("--dry-run")["estimate"]
    assert (half["records"], half["cost_usd"]) == (4, pytest.approx(full["cost_usd"] / 2))
    assert (project.dump(), len(provider.calls)) == (before, calls)


@pytest.mark.exhaustive
def test_work_is_split_at_the_limits_of_requests_and_bytes(project, provider, monkeypatch):
    monkeypatch.setattr(OpenAiBatches, "max_requests", 4)
    monkeypatch.setattr(OpenAiBatches, "max_bytes", 20_000)
    long = {f"long{n}": f"{n} from Bolt " + "é" * 4000 for n in range(3)}
    project.records(orders(9) | long | {"huge": "1 from Huge " + "x" * 20_000})
    assert "11 records in 4 open batches" in project.run("--batch")["message"]
    assert list(map(len, provider.submitted)) == [4, 4, 2, 1]
    assert max(file["bytes"] for file in provider.files.values()) <= 20_000
    assert collect(project, provider)["accepted"] == 11
    assert project.rejects()["huge"]["reason"] == "too_long"


def test_the_budget_holds_even_if_every_answer_is_as_long_as_allowed(project, provider):
    project.configure(model={"price": PRICE, "max_output_tokens": 1000}, run={"max_cost": 0.05})
    provider.script = lambda seen: Says(calls=[("Order", order_in(seen))], output_tokens=999)
    project.records(orders(30))
    first = project.run("--batch", exit_code=1)
    assert first["stop_reason"] == "budget"
    assert 0.04 < first["cost_usd"] + collect(project, provider, exit_code=1)["cost_usd"] <= 0.05
    assert len(provider.submitted[1]) > len(provider.submitted[0])


def test_a_budget_below_one_request_says_so(project, provider):
    submit(project, 1)
    project.configure(model={"price": PRICE}, run={"max_cost": 0.001})
    project.records(orders(2))
    assert "one request alone" in project.run("--batch", exit_code=1)["message"]
    assert not provider.calls


@pytest.mark.exhaustive
def test_each_kind_of_failed_request_gets_its_own_remedy(project, provider):
    fates = {
        "2 from Acme": error(400, "Too long", code="context_length_exceeded"),
        "3 from Acme": error(500, "The server had an error"),
    }
    provider.fate = lambda seen: fates.get(seen.record)
    submit(project, 4)
    for count in (5, 6, 6):
        project.records(orders(count))
        summary = collect(project, provider)
    assert "The server had an error" in summary["stderr"]
    assert {id: row["reason"] for id, row in project.rejects().items()} == {
        "r0002": "too_long",
        "r0003": "provider_error",
    }


def test_a_stop_among_the_results_keeps_the_paid_ones_and_submits_no_more(project, provider):
    provider.fate = lambda seen: error(429, "No credit", code="insufficient_quota") if "3" in seen.record else None
    submit(project, 6)
    assert picked(collect(project, provider, exit_code=1), "stop_reason", "accepted", "pending") == ("quota", 4, 1)
    assert (len(provider.submitted), provider.files) == (1, {})
    assert project.run("--batch")["accepted"] == 1


def test_too_many_rejects_raise_the_alarm_after_all_is_collected(project, provider):
    project.configure(run={"max_reject_rate": 0.2, "max_attempts": 1})
    submit(project, 31)
    provider.replies({"vendor": "Acme", "qty": "many"})
    assert picked(collect(project, provider, exit_code=3), "rejected", "pending") == (30, 0)


def test_the_python_api_takes_batch(project, provider):
    project.records(orders(3))
    assert extract.run(project.file, batch=True).stop_reason == "batch_open"
    provider.finish()
    assert extract.run(project.file, batch=True).accepted == 2


@pytest.mark.parametrize(
    ("model", "flags", "cause"),
    [
        ({"name": "local:some/model", "base_url": None}, (), "is embedded"),
        ({}, ("--ray", "local"), "do not go together"),
    ],
)
def test_what_cannot_go_in_a_batch_is_refused_at_once(project, provider, model, flags, cause):
    project.configure(model=model)
    assert cause in project.run("--batch", *flags, exit_code=2)["message"]
    assert not provider.requests
