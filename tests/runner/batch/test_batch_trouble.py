"""`extract run --batch`, when the API fails or the process dies."""

import json
from collections import Counter
from datetime import timedelta

import pytest

from extract.backends.batch.openai import OpenAiBatches
from tests.support.batch_api import BatchProvider, batch_provider
from tests.support.batch_trouble import hang_up, kill_among_the_results, kill_at_every_call, once
from tests.support.databases import on_databases
from tests.support.project import orders, wait_until
from tests.support.provider import order_in
from tests.support.wire import Http, Says, error

provider = pytest.fixture(batch_provider)


def submit(project, count=4, **options):
    project.records(orders(count))
    return project.run("--batch", **options)


def finish(project, provider):
    for _ in range(4):
        provider.finish()
        if project.run("--batch")["stop_reason"] == "finished":
            return
    pytest.fail("the batches never came to an end")


@pytest.mark.kills
@on_databases(["when"], [("never", "sqlite"), ("before", "sqlite"), ("after", "postgres")])
def test_300_records_end_on_their_own_rows_with_a_kill_at_every_call(db_project, provider, when):
    project, texts = db_project, orders(300)
    project.records(texts)
    project.configure(model={"price": {"input": 1.0, "output": 10.0}})
    provider.script = lambda seen: Says(calls=[("Order", order_in(seen))], prompt_tokens=1000, output_tokens=100)
    provider.page_size = 1
    unlucky = {text: error(500, "The server had an error") for text in list(texts.values())[5::10]}
    unlucky |= dict.fromkeys(list(texts.values())[8::10], "expired")
    fates = dict(unlucky)
    provider.fate = lambda seen: fates.pop(seen.record, None)
    killed = kill_at_every_call(project, provider, when, lambda: provider.finish("expired" if fates else "completed"))

    assert project.column("qty") == {id: int(text.split()[0]) for id, text in texts.items()}
    sent = Counter(provider.ordinary + [text for batch in provider.submitted for text in batch])
    assert sent == {text: 1 + (text in unlucky) for text in texts.values()}
    assert provider.files == {}
    (totals,) = project.sql("SELECT sum(cost_usd) AS cost, sum(accepted) AS accepted FROM extract_runs")
    assert totals == {"cost": pytest.approx(0.002 + 299 * 0.001), "accepted": 300}
    every_call = {"upload", "create", "list", "retrieve", "download", "delete"}
    assert killed == (set() if when == "never" else every_call)


@pytest.mark.kills
def test_a_kill_in_the_middle_of_a_result_file_counts_each_answer_once(project, provider):
    kill_among_the_results(project, provider)
    assert project.run("--batch")["requests"] == 100
    assert sum(run["requests"] for run in project.status()["runs"]) == len(project.rows()) == 601


@pytest.mark.kills
def test_a_signal_ends_a_call_that_hangs_and_the_batch_is_found_later(project, provider):
    project.records(orders(4))
    once(provider, "create", lambda act: (act(), provider.closing.wait(), hang_up)[-1])
    process = project.start("--batch")
    wait_until(lambda: provider.batches)
    process.terminate()
    summary = json.loads(process.communicate()[0])
    assert (process.returncode, summary["accepted"], summary["pending"]) == (143, 1, 3)
    assert project.status()["batches"][0]["status"] == "unconfirmed"
    assert project.run()["requests"] == 0
    finish(project, provider)
    assert (len(project.rows()), len(provider.submitted)) == (4, 1)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", ["upload", "create"])
@pytest.mark.parametrize("lost", [hang_up, error(502, "Bad gateway"), Http(200, "<html>Sign in</html>")])
def test_a_lost_response_is_never_paid_for_twice(project, provider, name, lost):
    once(provider, name, lambda act: (act(), lost)[1])
    assert "Batch API" in submit(project, exit_code=1)["message"]
    finish(project, provider)
    assert (len(project.rows()), len(provider.submitted), provider.files) == (4, 1, {})


def test_a_reply_that_is_no_list_does_not_prove_that_the_batch_was_never_made(project, provider):
    once(provider, "create", lambda act: (act(), hang_up)[1])
    submit(project, exit_code=1)
    once(provider, "list", lambda act: Http(200, {}))
    project.run("--batch", exit_code=1)
    assert len(provider.submitted) == 1


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "junk", [Http(200, "<html>Sign in</html>"), Http(200, "{", {"content-length": 99, "connection": "close"})]
)
def test_a_bad_download_loses_no_answer(project, provider, junk):
    submit(project)
    provider.finish()
    once(provider, "download", lambda act: junk)
    assert project.run("--batch", exit_code=1)["pending"] == 3
    assert (project.run("--batch")["accepted"], len(provider.submitted)) == (3, 1)


@pytest.mark.exhaustive
def test_records_that_a_result_file_garbles_or_lacks_are_sent_again(project, provider):
    submit(project, 6)
    provider.finish()
    (file,) = (stored for stored in provider.files.values() if stored["purpose"] == "batch_output")
    lines = file["content"].splitlines()
    stranger = json.dumps(json.loads(lines[0]) | {"custom_id": f"line-{10**30}"})
    file["content"] = "\n".join([lines[0][:50], "", "[]", stranger, *lines[2:]])
    assert project.run("--batch")["accepted"] == 3
    finish(project, provider)
    assert (len(project.rows()), len(provider.submitted[1])) == (6, 2)


def test_results_that_were_deleted_are_asked_for_again(project, provider):
    submit(project)
    provider.finish()
    provider.files.clear()
    assert "are gone" in project.run("--batch")["stderr"]
    assert provider.submitted[1] == provider.submitted[0]


@pytest.mark.exhaustive
def test_an_endpoint_without_batches_says_so_and_holds_no_record(project, provider):
    project.records(orders(4))
    project.run("--limit", "3")
    project.configure(instructions="Be exact.")
    once(provider, "create", lambda act: error(404, "Not found"))
    assert "run without --batch" in project.run("--batch", "--refresh", exit_code=1)["message"]
    assert (provider.files, project.status()["batches"]) == ({}, [])
    assert project.run()["requests"] == 1


def test_a_file_that_cannot_be_deleted_is_tried_again(project, provider):
    submit(project)
    provider.finish()
    once(provider, "delete", lambda act: error(403, "Forbidden"))
    assert "still at the provider" in project.run("--batch")["stderr"]
    assert project.run("--batch")["requests"] == 0
    assert provider.files == {}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("code", "reason"), [("invalid_request", "provider"), ("billing_hard_limit_reached", "quota")])
def test_a_batch_that_fails_whole_is_explained_and_frees_its_records(project, provider, code, reason):
    submit(project)
    provider.fail(code, "It cannot run.")
    summary = project.run("--batch", exit_code=1)
    assert (summary["stop_reason"], provider.files) == (reason, {})
    assert "It cannot run." in summary["message"]
    assert project.run()["accepted"] == 3


@pytest.mark.exhaustive
@pytest.mark.parametrize("limit", [" Limit: 5,000 enqueued tokens.", ""])
def test_a_full_queue_makes_later_batches_smaller(project, provider, limit):
    submit(project, 31)
    provider.fail("token_limit_exceeded", f"Enqueued token limit reached for scripted in organization org-1.{limit}")
    assert "Enqueued token limit" in project.run("--batch")["stderr"]
    assert "queue is full" in project.run("--batch")["stderr"]
    assert len(provider.submitted) == 2
    finish(project, provider)
    assert len(project.rows()) == 31
    assert max(map(len, provider.submitted[1:])) <= 20


@pytest.mark.exhaustive
def test_a_batch_out_of_reach_holds_its_records_until_no_result_can_be_left(project, provider, monkeypatch):
    submit(project)
    provider.batches.clear()
    assert "Use the key and project that submitted it" in submit(project, 5, exit_code=1)["message"]
    assert provider.submitted[1:] == [["5 from Acme"]]
    provider.finish()
    monkeypatch.setattr(OpenAiBatches, "gone_after", timedelta(0))
    assert "Gave up" in project.run("--batch")["stderr"]
    assert provider.submitted[2:] == [provider.submitted[0]]


def test_a_batch_is_not_looked_for_at_another_endpoint(project, provider):
    submit(project)
    other = BatchProvider()
    try:
        assert provider.url in project.run("--batch", "--base-url", other.url, exit_code=1)["message"]
        assert other.calls == other.requests == []
    finally:
        other.close()


def test_one_failing_record_does_not_hold_up_the_batch(project, provider):
    provider.script = lambda seen: error(500, "Broken") if seen.record == "1 from Acme" else order_in(seen)
    assert submit(project, exit_code=1)["accepted"] == 1
    assert provider.submitted == [["3 from Acme", "4 from Acme"]]


@pytest.mark.exhaustive
def test_calls_carry_the_pipelines_key_and_headers_and_no_other(project, provider, monkeypatch):
    submit(project, 2)
    assert not any("authorization" in call.headers for call in provider.calls)
    provider.calls.clear()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-something-else")
    monkeypatch.setenv("OUR_KEY", "sk-our-own-key")
    project.configure(model={"api_key_env": "OUR_KEY", "headers": {"X-Team": "data"}})
    provider.key = "sk-another"
    refused = project.run("--batch", exit_code=1)
    assert (refused["stop_reason"], "sk-our-own-key" in repr(refused)) == ("auth", False)
    provider.key = "sk-our-own-key"
    finish(project, provider)
    carried = {(call.headers["authorization"], call.headers["x-team"]) for call in provider.calls}
    assert carried == {("Bearer sk-our-own-key", "data")}


def test_a_redirect_is_not_followed(project, provider):
    once(provider, "upload", lambda act: Http(307, "", {"location": f"{provider.url}/files"}))
    assert "HTTP 307" in submit(project, exit_code=1)["message"]
    assert [call.name for call in provider.calls] == ["upload"]
