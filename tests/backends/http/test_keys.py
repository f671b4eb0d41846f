"""Which server gets which key, in which header, and what happens when a key expires."""

import json
import sys
import threading
from contextlib import closing

import polars as pl
import pytest
from pydantic import BaseModel

import extract
from tests.support.batch_api import BatchProvider
from tests.support.message_batches import MessageBatchProvider, refusal
from tests.support.project import Project, orders
from tests.support.provider import Provider
from tests.support.wire import error

KEY = "sk-very-secret-0123456789"
BOTH_HEADERS = "request must not include both 'authorization' and 'x-api-key' headers"
# Prints a new token at each run, and counts its runs in a file beside the pipeline.
NEXT_TOKEN = """\
import pathlib
runs = pathlib.Path("runs")
runs.write_text(runs.read_text() + "." if runs.exists() else ".")
print(f"secret-token-{len(runs.read_text())}")
"""


def python(code, *arguments):
    return [sys.executable, "-S", "-c", code, *arguments]


def command_runs(project):
    return len((project.folder / "runs").read_text())


def guard(provider, refusal_for):
    """Have `refusal_for(headers)` look at each call first. Returns the list of the calls' headers."""
    handle, calls, lock = provider.handle, [], threading.Lock()

    def guarded(method, path, headers, content):
        with lock:
            calls.append(headers)
            refused = refusal_for(headers)
        return refused or handle(method, path, headers, content)

    provider.handle = guarded
    return calls


def expire_tokens(provider, *, after, status=401):
    """Each token is good for that many calls."""
    uses = {}

    def refusal_for(headers):
        token = headers.get("authorization", "").removeprefix("Bearer ")
        uses[token] = uses.get(token, 0) + 1
        if not token.startswith("secret-token-") or uses[token] > after:
            return error(status, f"The token {token} has expired")
        return None

    return guard(provider, refusal_for)


@pytest.fixture
def second():
    with closing(Provider()) as scripted:
        yield scripted


@pytest.fixture(params=["chat", "messages"])
def batches(request, tmp_path):
    """A project with four records, and its provider, on each batch API in turn."""
    with closing(BatchProvider() if request.param == "chat" else MessageBatchProvider()) as scripted:
        project = Project(tmp_path, scripted.url)
        project.configure(model={"api": request.param})
        project.records(orders(4))
        yield project, scripted
        assert not scripted.broken_rules


@pytest.mark.quick_cases(1)
def test_a_fallback_on_another_server_is_not_sent_the_default_key(project, provider, second, api, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY" if api == "messages" else "OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"x-gateway-key: {KEY}")
    project.configure(fallback=[{"name": "other", "base_url": second.url, "api": api}])
    provider.key = KEY
    provider.replies({"vendor": "Acme"})
    assert project.run()["accepted"] == 1
    (seen,) = second.requests
    assert KEY not in json.dumps(seen.headers)
    assert "openai-organization" not in seen.headers
    assert api == "messages" or provider.requests[0].headers["openai-organization"] == "org-ours"


def test_a_request_has_the_headers_that_openais_sdk_takes_from_the_environment(project, provider, monkeypatch):
    import openai

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj-ours")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", " X-Team : a:b \nno colon\nAuthorization: Bearer other\nX-Own: theirs")
    project.configure(model={"headers": {"x-own": "the pipeline's"}})
    assert project.run()["accepted"] == 1
    sent, of_the_sdk = provider.requests[0].headers, openai.OpenAI().default_headers
    for name in ("OpenAI-Organization", "OpenAI-Project", "X-Team"):
        assert sent[name.lower()] == of_the_sdk[name]
    assert (sent["authorization"], sent["x-own"]) == (f"Bearer {KEY}", "the pipeline's")


def test_a_fallback_that_needs_the_withheld_key_says_what_to_set(project, provider, second, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.configure(fallback=[{"name": "other", "base_url": second.url}])
    provider.replies({"vendor": "Acme"})
    second.key = KEY
    message = project.run(exit_code=1)["message"]
    assert f"OPENAI_API_KEY goes only to {provider.url}" in message
    assert "`fallback.api_key_env`" in message


@pytest.mark.parametrize("flags", [(), ("--model", "another")])
def test_the_vendors_key_stays_with_the_vendor_when_that_is_only_the_fallback(project, provider, monkeypatch, flags):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    # The first model answers every record. Should it not, the proxy keeps the fallback's request on loopback.
    monkeypatch.setenv("https_proxy", provider.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    project.configure(fallback=[{"name": "gpt-6-luna"}])
    assert project.run(*flags)["accepted"] == 1
    assert "authorization" not in provider.requests[0].headers


A, B = {"base_url": "https://a.test/v1"}, {"base_url": "https://b.test/v1"}


@pytest.mark.parametrize(
    ("models", "may_have_it"),
    [
        ([A], [True]),
        ([A, B, A], [True, False, True]),
        ([A, {"base_url": "https://A.test:443/other"}, {"base_url": "https://a.test:8443"}], [True, True, False]),
        ([A, {"base_url": "http://a.test/v1"}], [True, False]),
        ([A, {}, {"base_url": "https://eu.api.openai.com/v1"}], [False, True, True]),
        ([A, {"base_url": "https://api.openai.com.b.test/v1"}], [True, False]),
        ([A, {"api_key_env": "ANOTHER_KEY"}], [False, True]),
        ([A, B | {"api_key_env": "OPENAI_API_KEY"}], [False, True]),
        ([A | {"key_command": ["token"]}, B], [False, True]),
        ([A, B | {"api": "messages"}], [True, True]),
        ([A | {"api": "messages"}, {"name": "claude-haiku-4-5"}], [False, True]),
    ],
)
def test_each_default_key_is_for_one_server(project, models, may_have_it):
    from extract.backends.http.endpoint import Endpoint
    from extract.backends.http.keys import Keys

    first, *fallbacks = ({"name": "gpt-6-luna"} | model for model in models)
    project.configure(model={"base_url": None} | first, fallback=fallbacks)
    endpoints = map(Endpoint.of, extract.Pipeline.load(project.file).models)
    assert [Keys(endpoint).default_is_for is None for endpoint in endpoints] == may_have_it


def test_the_default_key_follows_the_address_in_the_environment(project, provider, second, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", second.url)
    project.configure(fallback=[{"name": "other"}])
    provider.replies({"vendor": "Acme"})
    second.key = KEY
    assert project.run()["accepted"] == 1
    assert "authorization" not in provider.requests[0].headers


def takes_one_header(*accepted):
    def refusal_for(headers):
        given = headers.keys() & {"authorization", "x-api-key"}
        if len(given) > 1:
            return refusal(401, "authentication_error", BOTH_HEADERS)
        return None if given.intersection(accepted) else refusal(401, "authentication_error", "Missing token")

    return refusal_for


@pytest.mark.parametrize(("accepted", "refusals"), [(("authorization", "x-api-key"), 1), (("authorization",), 2)])
def test_a_server_that_refuses_two_key_headers_gets_one(project, provider, monkeypatch, accepted, refusals):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    project.configure(model={"api": "messages"})
    project.records(orders(3))
    calls = guard(provider, takes_one_header(*accepted))
    assert (project.run()["accepted"], len(calls)) == (3, 3 + refusals)


@pytest.mark.parametrize("batches", ["messages"], indirect=True)
def test_batch_calls_find_the_one_key_header_that_a_server_takes(batches, monkeypatch):
    project, provider = batches
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    guard(provider, takes_one_header("x-api-key"))
    project.run("--batch")
    provider.finish()
    project.run("--batch")
    assert len(project.rows()) == 4


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("status", [401, 403])
def test_a_token_is_renewed_each_time_that_it_expires(project, provider, api, status):
    project.configure(model={"key_command": python(NEXT_TOKEN)})
    project.records(orders(20))
    expire_tokens(provider, after=8, status=status)
    summary = project.run()
    assert (summary["accepted"], command_runs(project), len(provider.requests)) == (20, 3, 20)
    assert "secret-token" not in json.dumps(summary) + project.dump()


def test_requests_that_are_refused_together_share_one_run_of_the_command(project, provider):
    handle, together = provider.handle, threading.Barrier(4, timeout=60)

    def expiring(method, path, headers, content):
        if provider.requests and headers["authorization"] == "Bearer secret-token-1":
            together.wait()
            return error(401, "The token has expired")
        return handle(method, path, headers, content)

    provider.handle = expiring
    project.configure(model={"key_command": python(NEXT_TOKEN)})
    project.records(orders(5))
    assert (project.run()["accepted"], command_runs(project)) == (5, 2)


@pytest.mark.quick_cases(1)
def test_every_batch_call_survives_an_expired_token(batches):
    project, provider = batches
    project.configure(model={"key_command": python(NEXT_TOKEN)})
    expire_tokens(provider, after=1)
    project.run("--batch")
    provider.finish()
    project.run("--batch")
    assert (len(project.rows()), len(provider.submitted)) == (4, 1)
    assert "secret-token" not in project.dump()


@pytest.mark.quick_cases(1)
def test_a_command_that_fails_in_a_batch_call_is_named_and_run_once(batches):
    project, provider = batches
    project.run("--batch")
    provider.finish()
    project.configure(model={"key_command": python(NEXT_TOKEN + "raise SystemExit('Log in first')")})
    summary = project.run("--batch", exit_code=1)
    assert (summary["stop_reason"], command_runs(project)) == ("auth", 1)
    assert "Log in first" in summary["message"]


def test_a_new_token_that_is_refused_too_stops_the_run(project, provider):
    project.configure(model={"key_command": python(NEXT_TOKEN)})
    project.records(orders(20))
    expire_tokens(provider, after=0)
    summary = project.run(exit_code=1)
    assert (summary["stop_reason"], summary["pending"], command_runs(project)) == ("auth", 20, 2)
    assert "The token *** has expired\nCheck the key that `model.key_command` prints" in summary["message"]
    assert "secret-token" not in json.dumps(summary) + project.dump()


def test_a_commands_key_reaches_a_gateway_that_reads_only_x_api_key(project, provider):
    project.configure(model={"api": "messages", "key_command": python(f"print({KEY!r})")})
    calls = guard(provider, takes_one_header("x-api-key"))
    assert (project.run()["accepted"], calls[-1]["x-api-key"]) == (1, KEY)


def test_the_command_has_no_shell_and_runs_beside_the_pipeline_only_when_needed(project, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.write("token.sh", '#!/bin/sh\nprintf . >> runs\necho "$1"\n').chmod(0o700)
    project.configure(model={"key_command": ["./token.sh", "$HOME;*`id`"]})
    monkeypatch.chdir(project.write("elsewhere/.keep", "").parent)
    provider.key = "$HOME;*`id`"
    project.run("--dry-run")
    assert project.run()["accepted"] == 1
    project.run()
    assert command_runs(project) == 1


def test_apply_takes_a_key_command(provider):
    class Order(BaseModel):
        qty: int

    provider.key = KEY
    settings = {"model": "scripted", "base_url": provider.url, "key_command": python(f"print({KEY!r})")}
    extract.apply(pl.DataFrame({"text": ["2 from Acme"]}), Order, **settings)
    assert [seen.headers["authorization"] for seen in provider.requests] == [f"Bearer {KEY}"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program", KEY], "(no-such-program) was not found"),
        (python("", KEY), "printed nothing"),
        (python(f"print('Your key:\\n{KEY}')"), "printed more than a key"),
        (python(f"print({KEY!r}); raise SystemExit('Cannot save {KEY}')"), "exit code 1: Cannot save ***"),
        (python("input()"), "EOFError"),
    ],
)
def test_a_failing_command_stops_the_run_with_its_cause_and_no_secret(project, provider, command, cause):
    project.configure(model={"key_command": command})
    summary = project.run(exit_code=1)
    assert (summary["stop_reason"], summary["pending"], provider.requests) == ("auth", 1, [])
    assert "`model.key_command`" in summary["message"]
    assert cause in summary["message"]
    assert KEY not in json.dumps(summary) + project.dump()


def test_a_command_that_hangs_is_ended(project, monkeypatch):
    monkeypatch.setattr("extract.backends.http.keys._COMMAND_SECONDS", 0.1)
    project.configure(model={"key_command": python("import time; time.sleep(60)")})
    assert "did not end within" in project.run(exit_code=1)["message"]


def test_a_fallbacks_missing_command_is_reported_before_it_is_needed(project, second):
    project.configure(fallback=[{"name": "other", "base_url": second.url, "key_command": ["no-such-program"]}])
    assert "`fallback.key_command` (no-such-program) was not found" in project.run()["stderr"]


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"key_command": f"echo {KEY}"}, "each argument in a list"),
        ({"key_command": []}, "each argument in a list"),
        ({"key_command": ["token"], "api_key_env": "OUR_KEY"}, "either `api_key_env` or `key_command`"),
    ],
)
def test_a_malformed_key_command_is_refused(project, keys, advice):
    project.configure(model=keys)
    output = project.cli("run", project.file, exit_code=2).output
    assert advice in output
    assert KEY not in output
