"""What goes on the wire: bodies, keys, addresses; and what it is counted to cost."""

import json
import shutil
import ssl
import subprocess
from functools import cache

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import ConfigDict, TypeAdapter

from extract import Pipeline
from extract.backends.http import endpoint
from extract.backends.http.endpoint import Endpoint
from extract.backends.prices import price_for
from extract.tasks import Usage
from tests.support.needs import need
from tests.support.project import ORDER, orders
from tests.support.provider import Provider, order_in
from tests.support.wire import Http, Says, consumed, error

KEY = "sk-very-secret-0123456789"
REQUEST_TYPES = {
    "chat": CompletionCreateParamsNonStreaming,
    "responses": ResponseCreateParamsNonStreaming,
    "messages": MessageCreateParamsNonStreaming,
}


@cache
def adapter(api):
    return TypeAdapter(list[REQUEST_TYPES[api]], config=ConfigDict(arbitrary_types_allowed=True))


@pytest.mark.quick_cases(1)
def test_bodies_fit_the_sdks_own_request_types(project, provider, api, monkeypatch):
    # As if this were OpenAI itself, which gets more fields than its imitators.
    monkeypatch.setattr(Endpoint, "is_openai", api != "messages")
    provider.modes = dict.fromkeys(("tool", "json_schema", "json_object"), "refuse")
    provider.replies(*[{"vendor": "Acme"}] * 2, {"vendor": "Acme", "qty": 2})
    project.run()
    provider.modes = {}
    project.schema(ORDER + "\n@lookup\ndef stock(vendor: str) -> int:\n    'Count them.'\n    return 1\n")
    asking = Says("Checking.", [("stock", {"vendor": "Acme"})], reasoning=None if api == "chat" else "hmm")
    provider.script = lambda seen: order_in(seen) if seen.results else asking
    project.run("--refresh", "--id", "a")
    assert {seen.mode for seen in provider.requests} >= {"tool", "json_schema", "text"}
    assert provider.requests[-1].results
    for seen in provider.requests:
        # Validation drops a key that the type does not have, so equality shows that there is none.
        assert consumed(adapter(api).validate_python([seen.body])) == [seen.body]
        assert ("cache_control" if api == "messages" else "prompt_cache_breakpoint") in json.dumps(seen.body)
    assert all(seen.body["store"] is False for seen in provider.requests if api == "responses")


def test_a_body_that_does_not_fit_the_sdks_types_is_noticed():
    body = {"model": "m", "messages": [{"role": "user", "content": "x", "extra": 1}]}
    assert consumed(adapter("chat").validate_python([body])) != [body]


@pytest.mark.quick_cases(1)
def test_a_wrong_key_stops_the_run_and_is_written_nowhere(project, provider, api, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY" if api == "messages" else "OPENAI_API_KEY", KEY)
    provider.key = "another"
    project.records(orders(100))
    summary = project.run(exit_code=1)
    assert (summary["stop_reason"], summary["pending"], len(provider.requests)) == ("auth", 100, 1)
    assert "Incorrect API key provided: ***" in summary["message"]
    assert "_API_KEY" in summary["message"]
    assert KEY not in json.dumps(summary) + project.dump()


def test_a_missing_key_stops_before_any_request(project, provider):
    project.configure(model={"api_key_env": "GATEWAY_KEY"})
    summary = project.run(exit_code=1)
    assert (summary["stop_reason"], summary["pending"], provider.requests) == ("auth", 1, [])
    assert "GATEWAY_KEY is not set" in summary["message"]


def test_no_key_is_sent_when_there_is_none_or_it_is_another_vendors(project, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.configure(model={"api": "messages"})
    project.run()
    assert not provider.requests[0].headers.keys() & {"authorization", "x-api-key"}


@pytest.mark.parametrize(("exempt", "proxied"), [("", 1), ("127.0.0.1", 0)])
def test_the_environments_proxy_is_used(project, provider, monkeypatch, exempt, proxied):
    proxy = Provider()
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1").removeprefix("http://"))
    monkeypatch.setenv("no_proxy", exempt)
    assert project.run()["accepted"] == 1
    proxy.close()
    assert (len(proxy.requests), len(provider.requests)) == (proxied, 1 - proxied)


def test_a_password_in_the_url_becomes_basic_authentication(project, provider):
    project.configure(model={"base_url": provider.url.replace("://", "://me:hunter%4022@")})
    project.run()
    assert provider.requests[0].headers["authorization"] == "Basic bWU6aHVudGVyQDIy"


@pytest.mark.program
@pytest.mark.parametrize("is_trusted", [False, True])
def test_a_server_is_sent_nothing_unless_its_certificate_is_trusted(project, provider, monkeypatch, is_trusted):
    made_out = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "own.pem", *made_out]
    subprocess.run([need(shutil.which("openssl"), "openssl"), *request], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("own.pem", "key.pem")
    accept = provider._server.get_request

    def accept_with_tls():
        connection, address = accept()
        return tls.wrap_socket(connection, server_side=True), address

    monkeypatch.setattr(provider._server, "get_request", accept_with_tls)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    if is_trusted:
        monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    project.configure(model={"base_url": provider.url.replace("http:", "https:")})
    summary = project.run(exit_code=0 if is_trusted else 1)
    assert summary["accepted"] == len(provider.requests) == is_trusted
    assert is_trusted or "CERTIFICATE_VERIFY_FAILED" in summary["message"]


def test_a_redirect_is_not_followed(project, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    elsewhere = Provider()
    provider.replies(Http(307, "", {"location": f"{elsewhere.url}/chat/completions"}))
    summary = project.run(exit_code=1)
    elsewhere.close()
    assert (elsewhere.requests, "model.base_url" in summary["message"]) == ([], True)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("suffix", ["", "/", "/v1", "/v1/messages"])
def test_a_messages_gateway_gets_the_headers_that_it_knows(project, provider, monkeypatch, suffix):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    project.configure(model={"api": "messages", "base_url": provider.url.removesuffix("/v1") + suffix})
    project.run()
    (seen,) = provider.requests
    assert (seen.path, seen.headers["x-api-key"], seen.headers["anthropic-version"]) == (
        "/v1/messages",
        KEY,
        "2023-06-01",
    )


def test_headers_query_and_extra_body_reach_the_endpoint(project, provider, monkeypatch):
    monkeypatch.setenv("TEAM_TOKEN", KEY)
    settings = {"api": "responses", "mode": "json_object", "base_url": f"{provider.url}?api-version=preview"}
    project.configure(
        model=settings | {"headers": {"Api-Key": "${TEAM_TOKEN}"}, "extra_body": {"text": {"verbosity": "low"}}}
    )
    provider.script = lambda seen: order_in(seen) if seen.nth else error(500, f"bad token {KEY}")
    project.run()
    seen = provider.requests[0]
    assert (seen.path, seen.headers["api-key"]) == ("/v1/responses?api-version=preview", KEY)
    assert seen.body["text"] == {"format": {"type": "json_object"}, "verbosity": "low"}
    assert "bad token ***" in project.dump()


@pytest.mark.parametrize(
    ("model", "url", "key"),
    [
        ({"name": "gpt-6-luna"}, f"https://{endpoint.OPENAI_HOST}/v1/responses", "OPENAI_API_KEY"),
        ({"name": "claude-haiku-5-5"}, f"https://{endpoint.ANTHROPIC_HOST}/v1/messages", "ANTHROPIC_API_KEY"),
        (
            {"name": "claude-x", "base_url": "http://gateway.test/v1/"},
            "http://gateway.test/v1/chat/completions",
            "OPENAI_API_KEY",
        ),
    ],
)
def test_the_default_endpoint_is_the_vendors_own(project, model, url, key):
    project.configure(model={"base_url": None} | model)
    resolved = Endpoint.of(Pipeline.load(project.file).model)
    assert (resolved.url, resolved.key_variable) == (url, key)


def test_the_base_url_can_come_from_the_environment(project, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    project.configure(model={"base_url": None})
    assert project.run()["accepted"] == 1


ANSWER = '{"vendor": "Acme", "qty": 2}'
CHOICES = [{"message": {"content": ANSWER}}]
USAGES = {
    "chat": {
        "choices": CHOICES,
        "usage": {
            "prompt_tokens": 1000,
            "completion_tokens": 300,
            "prompt_tokens_details": {"cached_tokens": 800},
            "completion_tokens_details": {"reasoning_tokens": 250},
        },
    },
    "chat, with thinking only in the total": {
        "choices": CHOICES,
        "usage": {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1300, "prompt_cache_hit_tokens": 800},
    },
    "responses": {
        "output": [{"type": "message", "content": [{"type": "output_text", "text": ANSWER}]}],
        "usage": {
            "input_tokens": 1000,
            "output_tokens": 300,
            "input_tokens_details": {"cached_tokens": 800},
            "output_tokens_details": {"reasoning_tokens": 250},
        },
    },
    "messages": {
        "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": ANSWER}],
        "usage": {
            "input_tokens": 200,
            "cache_read_input_tokens": 800,
            "output_tokens": 300,
            "output_tokens_details": {"thinking_tokens": 250},
        },
    },
}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("case", USAGES)
def test_cached_and_reasoning_tokens_are_counted_and_priced(project, provider, case):
    project.configure(model={"api": case.partition(",")[0], "price": {"input": 2, "output": 10, "cached_input": 0.5}})
    provider.replies(Http(200, USAGES[case]))
    summary = project.run()
    counts = [summary[f"{kind}_tokens"] for kind in ("input", "cached", "output", "reasoning")]
    assert counts == [1000, 800, 300, 250]
    assert summary["cost_usd"] == pytest.approx((200 * 2 + 800 * 0.5 + 300 * 10) / 1e6)


def test_an_unknown_price_is_unknown_and_not_zero(project):
    assert "cost unknown" in project.cli("run", project.file).stdout
    assert project.status()["runs"][0]["cost_usd"] is None
    project.configure(run={"max_cost": 1})
    assert "price = {" in project.run(exit_code=2)["message"]


@pytest.mark.parametrize("name", ["gpt-6-luna", "gpt-4o-mini", "claude-sonnet-4-5"])
@pytest.mark.parametrize("tokens", [3000, 400_000])
def test_listed_prices_agree_with_genai_prices(project, name, tokens):
    import genai_prices

    project.configure(model={"name": name, "base_url": None})
    settings = Pipeline.load(project.file).model
    price = price_for(settings, Endpoint.of(settings).base_url)
    used = genai_prices.Usage(input_tokens=tokens, output_tokens=500, cache_read_tokens=1000, cache_write_tokens=700)
    expected = float(genai_prices.calc_price(used, name).total_price)
    assert price.as_asked().of(Usage(tokens, 500, cached=1000, cache_written=700)) == pytest.approx(expected)
