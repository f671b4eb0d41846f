"""`extract run --batch` with Anthropic's Message Batches."""

import json
import logging
from collections import Counter
from datetime import timedelta

import pytest

from extract.backends.batch import anthropic
from extract.backends.batch.anthropic import MessageBatches
from extract.runner.batch import follow
from extract.store.db.types import now
from tests.support.batch_trouble import hang_up, kill_among_the_results, kill_at_every_call, once
from tests.support.databases import on_databases
from tests.support.message_batches import message_batch_provider, refusal
from tests.support.project import ORDER, Project, orders
from tests.support.provider import order_in
from tests.support.wire import Http, Says

provider = pytest.fixture(message_batch_provider)
OVERLOADED = refusal(529, "overloaded_error", "Overloaded")
SIGN_IN = Http(200, "<html>Sign in</html>")
QUANTITIES = {f"r{n:04d}": n for n in range(1, 5)}


@pytest.fixture
def project(project):
    project.configure(model={"api": "messages"})
    project.records(orders(4))
    return project


def call(project, **options):
    """In a project's first call, one record goes as an ordinary request, and the others into a batch."""
    return project.run("--batch", **options)


def collect(project, provider, **options):
    provider.finish()
    return call(project, **options)


def lose_the_create(project, provider, *, is_made, response=hang_up):
    once(provider, "create", lambda act: (is_made and act(), response)[1])
    assert "nothing will be sent twice" in call(project, exit_code=1)["message"]


def always(provider, name, response):
    provider.intercept = lambda called, act: response if called == name else act()


@pytest.mark.kills
@on_databases(["when"], [("before", "postgres"), ("after", "sqlite")])
def test_300_records_end_on_their_own_rows_with_a_kill_at_every_call(tmp_path, new_database, provider, when):
    project, texts = Project(tmp_path, provider.url, new_database()), orders(300)
    project.records(texts)
    project.configure(model={"api": "messages", "price": {"input": 1.0, "output": 10.0}})
    provider.script = lambda seen: Says(calls=[("Order", order_in(seen))], prompt_tokens=1000, output_tokens=100)
    unlucky = dict(zip(list(texts.values())[5::10], [OVERLOADED, "expired", "canceled"] * 10, strict=True))
    fates = dict(unlucky)
    provider.fate = lambda seen: fates.pop(seen.record, None)
    # It has the time and the size of our first batch.
    stranger = provider.add_another_jobs(299)

    def a_while_later():
        provider.finish()
        provider.let_pass(minutes=10)

    killed = kill_at_every_call(project, provider, when, a_while_later)

    assert project.column("qty") == {id: int(text.split()[0]) for id, text in texts.items()}
    sent = Counter(provider.ordinary + [text for batch in provider.submitted for text in batch])
    assert sent == {text: 1 + (text in unlucky) for text in texts.values()}
    assert list(provider.batches) == [stranger]
    (totals,) = project.sql("SELECT sum(cost_usd) AS cost, sum(accepted) AS accepted FROM extract_runs")
    assert totals == {"cost": pytest.approx(0.002 + 299 * 0.001), "accepted": 300}
    assert killed == {"create", "list", "retrieve", "download", "delete"}


@pytest.mark.kills
def test_results_in_another_order_after_a_kill_count_each_answer_once(project, provider):
    kill_among_the_results(project, provider)
    assert call(project)["requests"] == 100
    assert (len(project.rows()), len(provider.submitted)) == (601, 1)


def test_a_call_submits_and_a_later_one_collects_and_deletes(project, provider):
    assert call(project)["stop_reason"] == call(project)["stop_reason"] == "batch_open"
    (batch,) = project.status()["batches"]
    assert (batch["id"], batch["status"], batch["requests"]) == (*provider.batches, "in_progress", 3)
    assert collect(project, provider)["stop_reason"] == "finished"
    assert (project.column("qty"), provider.batches) == (QUANTITIES, {})
    assert project.sql("SELECT * FROM extract_batches") == []


def test_look_ups_and_re_asks_go_on_in_later_batches_with_any_text(project, provider, monkeypatch):
    monkeypatch.setattr(anthropic, "_CHUNK_BYTES", 7)
    project.schema(f"{ORDER}\n@lookup\ndef vendor_of(qty: int) -> str:\n    return f'V{{qty}}'")
    odd = 'a\u2028b\x85 "c" \\ 日本\n😀'
    project.records({"a": "first", "b": odd})

    def script(seen):
        if not seen.results:
            return Says(calls=[("vendor_of", {"qty": 2})], reasoning="thinking")
        vendor = next(iter(seen.results.values()))["result"]
        return {"vendor": vendor, "qty": 2 if seen.re_ask else "many", "note": seen.record}

    provider.script = script
    call(project)
    assert [collect(project, provider)["pending"] for _ in range(3)] == [1, 1, 0]
    assert (project.column("vendor")["b"], project.column("note")["b"]) == ("V2", odd)


def test_work_is_split_at_the_limits_of_requests_and_bytes(project, provider, monkeypatch):
    monkeypatch.setattr(MessageBatches, "max_requests", 4)
    monkeypatch.setattr(MessageBatches, "max_bytes", 20_000)
    long = {f"long{n}": f"{n} from Bolt " + "é" * 4000 for n in range(3)}
    project.records(orders(9) | long | {"huge": "1 from Huge " + "x" * 20_000})
    call(project)
    assert list(map(len, provider.submitted)) == [4, 4, 2, 1]
    assert max(provider.sizes) <= 20_000
    assert collect(project, provider)["accepted"] == 11
    assert project.rejects()["huge"]["reason"] == "too_long"


@pytest.mark.exhaustive
def test_each_kind_of_result_gets_its_own_remedy(project, provider):
    project.configure(run={"max_attempts": 1})
    fates = {
        "2 from Acme": refusal(400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum"),
        "3 from Acme": refusal(429, "rate_limit_error", "Too many"),
        "4 from Acme": "canceled",
        "5 from Acme": "expired",
    }
    provider.fate = lambda seen: fates.pop(seen.record, None)
    project.records(orders(6))
    call(project)
    assert "HTTP 429: Too many" in collect(project, provider)["stderr"]
    assert sorted(provider.submitted[1]) == ["3 from Acme", "4 from Acme", "5 from Acme"]
    assert collect(project, provider)["accepted"] == 3
    assert {id: row["reason"] for id, row in project.rejects().items()} == {"r0002": "too_long"}


@pytest.mark.exhaustive
def test_spent_credit_among_the_results_keeps_the_paid_ones_and_submits_no_more(project, provider):
    provider.fate = lambda seen: refusal(402, "billing_error", "No credit") if "3" in seen.record else None
    call(project)
    summary = collect(project, provider, exit_code=1)
    assert (summary["stop_reason"], summary["accepted"], len(provider.submitted)) == ("quota", 2, 1)


@pytest.mark.exhaustive
def test_a_refusal_inside_a_batch_moves_the_next_one_down(project, provider):
    call(project)
    provider.modes = {"tool": "refuse"}
    while collect(project, provider)["pending"]:
        assert len(provider.submitted) < 5
    assert (project.column("qty"), provider.requests[-1].mode) == (QUANTITIES, "json_schema")


@pytest.mark.exhaustive
@pytest.mark.parametrize(("response", "hours"), [(hang_up, -72), (OVERLOADED, 72), (SIGN_IN, 0)])
def test_a_lost_batch_is_found_among_others_whatever_the_providers_clock_says(project, provider, response, hours):
    provider.let_pass(hours=hours)
    provider.page_size = 1
    before = provider.add_another_jobs(3)
    lose_the_create(project, provider, is_made=True, response=response)
    after = provider.add_another_jobs(3)
    provider.finish(before, after)
    provider.let_pass(hours=5)
    waiting = call(project)
    assert (waiting["stop_reason"], waiting["pending"], "not confirmed" in waiting["stderr"]) == ("batch_open", 3, True)
    assert project.run()["requests"] == 0
    assert collect(project, provider)["requests"] == 3
    assert (project.column("qty"), len(provider.submitted), list(provider.batches)) == (QUANTITIES, 1, [before, after])


def test_a_lost_batch_is_found_behind_a_gateway_whose_clock_is_wrong(project, provider):
    def create_by_the_right_clock(act):
        provider.let_pass(hours=-72)
        act()
        provider.let_pass(hours=73)
        return hang_up

    provider.let_pass(hours=72)
    once(provider, "create", create_by_the_right_clock)
    call(project, exit_code=1)
    assert (collect(project, provider)["accepted"], len(provider.submitted)) == (3, 1)


@pytest.mark.exhaustive
def test_a_batch_that_was_never_made_is_sent_once_its_look_alike_shows_to_be_another_jobs(project, provider):
    lose_the_create(project, provider, is_made=False)
    stranger = provider.add_another_jobs(3)
    provider.let_pass(hours=5)
    assert stranger in call(project)["stderr"]
    provider.finish()
    once(provider, "download", lambda act: SIGN_IN)
    assert (call(project)["pending"], provider.submitted) == (3, [])
    assert (call(project)["requests"], len(provider.submitted)) == (0, 1)
    collect(project, provider)
    assert (project.column("qty"), list(provider.batches)) == (QUANTITIES, [stranger])


@pytest.mark.exhaustive
def test_batches_of_another_time_or_size_and_our_own_hold_nothing_up(project, provider):
    call(project)
    project.records(orders(7))
    lose_the_create(project, provider, is_made=False)
    provider.add_another_jobs(3, age=timedelta(hours=2))
    provider.add_another_jobs(4)
    provider.let_pass(hours=26)
    provider.add_another_jobs(3)
    call(project)
    assert provider.submitted[1:] == [["5 from Acme", "6 from Acme", "7 from Acme"]]


@pytest.mark.exhaustive
def test_a_batch_that_is_listed_late_is_not_sent_again(project, provider):
    held = []
    once(provider, "create", lambda act: (held.append(act), hang_up)[1])
    call(project, exit_code=1)
    assert "may take 5 minutes" in call(project)["stderr"]
    held[0]()
    assert (collect(project, provider)["accepted"], len(provider.submitted)) == (3, 1)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("junk", [{}, {"data": [], "has_more": True}])
def test_a_reply_that_is_no_list_does_not_prove_that_the_batch_was_never_made(project, provider, junk):
    lose_the_create(project, provider, is_made=True)
    provider.let_pass(hours=1)
    always(provider, "list", Http(200, junk))
    assert "not the Batch API's" in call(project, exit_code=1)["message"]
    assert len(provider.submitted) == 1


@pytest.mark.exhaustive
def test_a_refused_batch_frees_its_records_at_once(project, provider):
    once(provider, "create", lambda act: refusal(400, "invalid_request_error", "Your credit balance is too low"))
    assert call(project, exit_code=1)["stop_reason"] == "quota"
    assert (project.status()["batches"], project.run()["accepted"]) == ([], 3)


def test_an_endpoint_without_batches_says_so_before_any_is_sent(project, provider):
    always(provider, "list", refusal(404, "not_found_error", "Not found"))
    assert "run without --batch" in call(project, exit_code=1)["message"]
    assert ([call.name for call in provider.calls], project.run()["accepted"]) == (["list"], 3)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: SIGN_IN,
        lambda whole: Http(200, whole.body.partition("\n")[0]),
        lambda whole: Http(200, whole.body[:50], {"content-length": 999, "connection": "close"}),
        lambda whole: refusal(404, "not_found_error", "Not found"),
    ],
    ids=["a page", "one line", "cut off", "not found"],
)
def test_a_bad_download_loses_no_answer(project, provider, spoil):
    call(project)
    once(provider, "download", lambda act: spoil(act()))
    assert collect(project, provider, exit_code=1)["pending"] == 3
    assert (call(project)["accepted"], len(provider.submitted)) == (3, 1)


@pytest.mark.exhaustive
def test_a_result_with_another_key_is_ignored_and_a_garbled_one_is_sent_again(project, provider):
    call(project)
    provider.finish()
    (results,) = provider.results.values()
    results.append(results[0] | {"custom_id": f"{'0' * 24}-1"})
    results[2]["result"] = {"type": "errored", "error": None}
    assert call(project)["accepted"] == 2
    collect(project, provider)
    assert (project.column("qty"), provider.submitted[1]) == (QUANTITIES, ["4 from Acme"])


@pytest.mark.exhaustive
def test_a_passing_fault_is_tried_again_in_the_call_and_a_refused_deletion_in_the_next(project, provider):
    call(project)
    faults = {"retrieve": OVERLOADED, "download": hang_up, "delete": refusal(403, "permission_error", "No")}
    provider.intercept = lambda name, act: faults.pop(name, None) or act()
    assert "still at the provider" in collect(project, provider)["stderr"]
    assert (len(project.rows()), len(provider.batches)) == (4, 1)
    assert (call(project)["requests"], provider.batches) == (0, {})


def test_the_records_of_an_archived_batch_are_sent_again(project, provider):
    call(project)
    provider.finish()
    (batch,) = provider.batches.values()
    batch["archived_at"] = batch["expires_at"]
    assert "for want of a result: 3 records" in call(project)["stderr"]
    assert provider.submitted[1] == provider.submitted[0]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("is_confirmed", [True, False])
def test_records_wait_for_as_long_as_results_are_kept(project, provider, monkeypatch, is_confirmed):
    if is_confirmed:
        call(project)
        provider.batches.clear()
    else:
        lose_the_create(project, provider, is_made=True)
    monkeypatch.setattr(follow, "now", lambda: now() + timedelta(days=29))
    assert (call(project, exit_code=int(is_confirmed))["pending"], len(provider.submitted)) == (3, 1)
    monkeypatch.setattr(follow, "now", lambda: now() + timedelta(days=30))
    assert "Gave up" in call(project)["stderr"]
    assert provider.submitted[1] == provider.submitted[0]


def test_a_batch_is_not_looked_for_in_the_other_api_at_its_address(project, provider):
    project.configure(model={"base_url": provider.url.removesuffix("/v1")})
    call(project)
    project.configure(model={"api": "chat"})
    assert "in the messages protocol" in call(project, exit_code=1)["message"]


def test_calls_carry_the_pipelines_key_headers_and_query_and_write_none(project, provider, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-our-own-key")
    project.configure(model={"base_url": f"{provider.url}?token=hunter2pass", "headers": {"X-Team": "data"}})
    provider.key = "sk-our-own-key"
    call(project)
    provider.key = "sk-another"
    refused = call(project, exit_code=1)
    written = json.dumps(refused) + project.dump() + caplog.text
    assert (refused["stop_reason"], "sk-our-own-key" in written, "hunter2pass" in written) == ("auth", False, False)
    provider.key = "sk-our-own-key"
    assert collect(project, provider)["accepted"] == 3
    assert {(call.headers["x-team"], "token=hunter2pass" in call.path) for call in provider.calls} == {("data", True)}


def test_a_redirect_is_not_followed(project, provider):
    call(project)
    once(provider, "download", lambda act: Http(307, "", {"location": provider.calls[-1].path}))
    assert "HTTP 307" in collect(project, provider, exit_code=1)["message"]
    assert [call.name for call in provider.calls].count("download") == 1
