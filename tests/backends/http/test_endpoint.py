"""What an address decides, and how a connection is set up. No test here contacts a host that it names."""

import json
import socket

import pytest

from extract.backends.http.endpoint import Endpoint
from extract.backends.http.wire import Feature
from extract.config.pipeline import ModelSettings
from tests.support.batch_api import batch_provider
from tests.support.wire import Seen, error

KEY = "sk-for-the-test"
batches = pytest.fixture(batch_provider, name="batches")


@pytest.mark.parametrize("address", ["eu.api.openai.com/v1", "jp.api.openai.com", "mtls-us.api.openai.com/v1"])
def test_openais_regional_hosts_are_openai(address):
    endpoint = Endpoint.of(ModelSettings(name="gpt-6-luna", base_url=f"https://{address}"))
    assert endpoint.url == f"https://{endpoint.host}/v1/responses"
    assert Feature.CACHE_MARK in endpoint.features


@pytest.mark.parametrize(
    "address",
    [
        "notapi.openai.com/v1",
        "api.openai.com.example.test/v1",
        "aiplatform.googleapis.com/v1/projects/ours/locations/global/endpoints/openapi",
    ],
)
def test_hosts_that_are_not_openais_get_plain_chat_completions(address):
    endpoint = Endpoint.of(ModelSettings(name="claude-haiku-4-5", base_url=f"https://{address}"))
    assert endpoint.url == f"https://{address}/chat/completions"
    assert Feature.CACHE_MARK not in endpoint.features


def test_a_regional_host_is_asked_as_openai_itself(project, provider, monkeypatch):
    # The scripted provider stands in as the proxy, so the host's name is never looked up.
    monkeypatch.setenv("http_proxy", provider.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "localhost")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    project.configure(model={"base_url": "http://eu.api.openai.com/v1"})
    project.run()
    (seen,) = provider.requests
    assert (seen.api, "prompt_cache_options" in seen.body) == ("responses", True)


LOCATION = "/v1/projects/ours/locations/global"
MODEL_PATH = f"{LOCATION}/publishers/anthropic/models/claude-haiku-4-5@20251001:rawPredict"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("path", [LOCATION, f"{LOCATION}/publishers/anthropic/", MODEL_PATH])
def test_claude_on_vertex_has_the_model_in_its_path_and_the_version_in_its_body(project, provider, monkeypatch, path):
    def as_vertex(method, path, headers, content):
        body = json.loads(content)
        if path != MODEL_PATH or "model" in body or body["anthropic_version"] != "vertex-2023-10-16":
            return error(404, "Not found")
        return provider.complete(Seen("/v1/messages", headers, body))

    monkeypatch.setenv("VERTEX_TOKEN", KEY)
    provider.handle, provider.key = as_vertex, KEY
    address = provider.url.removesuffix("/v1") + path
    project.configure(model={"name": "claude-haiku-4-5@20251001", "base_url": address, "api_key_env": "VERTEX_TOKEN"})
    assert project.run()["accepted"] == 1
    assert "x-api-key" not in provider.requests[0].headers


def test_a_connection_sends_keep_alives_before_a_nat_would_drop_it(project, monkeypatch):
    connect, options = socket.socket.connect, []

    def noting_options(connection, address):
        delay = getattr(socket, "TCP_KEEPIDLE", None) or socket.TCP_KEEPALIVE
        is_on = bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
        options.append((is_on, connection.getsockopt(socket.IPPROTO_TCP, delay)))
        return connect(connection, address)

    monkeypatch.setattr(socket.socket, "connect", noting_options)
    project.run()
    assert options == [(True, 60)]


def test_a_batch_connection_sends_keep_alives(project, batches, monkeypatch):
    set_option, options = socket.socket.setsockopt, []

    def noting_options(connection, *option):
        options.append(option)
        return set_option(connection, *option)

    project.configure(model={"base_url": batches.url})
    project.records({"a": "2 from Acme", "b": "3 from Birch"})
    project.run("--batch")
    # The second run only asks after the batch, so it makes no ordinary connection.
    monkeypatch.setattr(socket.socket, "setsockopt", noting_options)
    project.run("--batch")
    assert (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1) in options
