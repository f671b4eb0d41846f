"""Prices that depend on the service tier, the hour or a batch. The scripted provider serves every request."""

from datetime import UTC, datetime

import genai_prices
import pytest

from extract.backends import prices
from extract.backends.chat import endpoint_backend
from extract.config.pipeline import ModelSettings
from extract.tasks import Usage
from tests.support.batch_api import batch_provider
from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.wire import Http, Says, render

provider = pytest.fixture(batch_provider)
OPENAI, ANTHROPIC = "https://api.openai.com/v1", "https://api.anthropic.com"
USED = Usage(3000, 500, cached=2000)


@pytest.fixture
def priced_as(project, monkeypatch):
    """Gives the scripted model the prices of a model at another address."""

    def set_up(name, address):
        monkeypatch.setattr(endpoint_backend, "price_for", lambda settings, _: prices.price_for(settings, address))
        project.configure(model={"name": name})

    return set_up


def listed_cost(name, address, **context):
    used = genai_prices.Usage(input_tokens=3000, output_tokens=500, cache_read_tokens=2000)
    return float(genai_prices.calc_price(used, name, provider_api_url=address, price_context=context).total_price)


def served(seen, tier=None, output_tokens=500):
    body = render(seen, Says(calls=[("Order", order_in(seen))], prompt_tokens=3000, output_tokens=output_tokens))
    body["usage"]["prompt_tokens_details"] = {"cached_tokens": 2000}
    return Http(200, body | {"service_tier": tier})


def test_a_reply_at_the_priority_tier_has_its_listed_price(project, provider, priced_as):
    priced_as("gpt-4.1", OPENAI)
    provider.script = lambda seen: served(seen, "priority")
    expected = listed_cost("gpt-4.1", OPENAI, service_tier="priority")
    assert project.run()["cost_usd"] == pytest.approx(expected)
    assert expected > 1.5 * listed_cost("gpt-4.1", OPENAI)


@pytest.mark.parametrize("extra_body", [{}, {"service_tier": "priority"}])
def test_max_cost_holds_at_the_priority_tier_even_if_only_the_account_asks_for_it(
    project, provider, priced_as, extra_body
):
    priced_as("gpt-4.1", OPENAI)
    project.configure(model={"extra_body": extra_body, "max_output_tokens": 501}, run={"max_cost": 0.1})
    project.records(orders(30))
    provider.script = lambda seen: served(seen, "priority")
    assert project.run(exit_code=1)["stop_reason"] == "budget"
    assert 0.05 < len(provider.requests) * listed_cost("gpt-4.1", OPENAI, service_tier="priority") <= 0.1


def test_claudes_fast_speed_has_its_listed_price(project, provider, priced_as):
    def script(seen):
        usage = {"input_tokens": 1000, "cache_read_input_tokens": 2000, "output_tokens": 500, "speed": "fast"}
        return Http(200, served(seen).body | {"usage": usage})

    priced_as("claude-opus-4-8", ANTHROPIC)
    project.configure(model={"api": "messages"})
    provider.script = script
    assert project.run()["cost_usd"] == pytest.approx(listed_cost("claude-opus-4-8", ANTHROPIC, speed="fast"))


def test_cached_tokens_in_a_batch_have_their_listed_price(project, provider, priced_as):
    priced_as("gpt-4o", OPENAI)
    project.configure(model={"mode": "tool"})
    provider.script = served
    project.run("--batch")
    provider.finish()
    assert project.run("--batch")["cost_usd"] == pytest.approx(listed_cost("gpt-4o", OPENAI, processing="batch"))


@pytest.fixture
def clock(monkeypatch):
    """The time of day for prices, as a list of one hour and minute in UTC."""
    shown = [(0, 0)]

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2026, 12, 30, *shown[0], tzinfo=UTC)

    monkeypatch.setattr(prices, "datetime", Clock, raising=False)
    monkeypatch.setattr("genai_prices.data_snapshot.datetime", Clock)
    return shown


def test_a_price_that_rises_during_the_run_is_followed(project, provider, priced_as, clock):
    def script(seen):
        clock[0] = (0, 10) if seen.record == "1 from Acme" else (1, 10)
        return served(seen)

    priced_as("deepseek-v4-pro", "https://api.deepseek.com")
    project.configure(run={"concurrency": 1})
    project.records(orders(2))
    provider.script = script
    off_peak = listed_cost("deepseek-v4-pro", "https://api.deepseek.com")
    assert project.run()["cost_usd"] == pytest.approx(off_peak + 2 * off_peak)


def test_a_request_just_before_the_peak_is_reserved_at_the_peak_price(clock):
    listed = prices.price_for(ModelSettings(name="deepseek-v4-pro"), "https://api.deepseek.com")
    clock[0] = (0, 59)
    assert listed.highest_cost(USED) == pytest.approx(2 * listed.as_asked().of(USED))


@pytest.mark.parametrize(
    ("name", "address", "asked", "named", "context"),
    [
        ("gpt-6-luna", OPENAI, {"service_tier": "flex"}, "flex", {"service_tier": "flex"}),
        ("gpt-6-luna", OPENAI, {"service_tier": "flex"}, "", {}),
        ("gpt-6-luna", OPENAI, {"service_tier": "priority"}, "default", {}),
        ("gpt-6-luna", OPENAI, {"service_tier": "fast"}, "", {"service_tier": "fast"}),
        ("claude-opus-4-8", ANTHROPIC, {"speed": "fast"}, "", {"speed": "fast"}),
        ("openai/gpt-oss-120b", "https://api.groq.com/openai/v1", {"service_tier": "flex"}, "flex", {}),
        ("sonar", "https://api.perplexity.ai", {}, "", {}),
    ],
)
def test_a_replys_cost_agrees_with_genai_prices(name, address, asked, named, context):
    listed = prices.price_for(ModelSettings(name=name, extra_body=asked), address)
    assert listed.cost_of_reply(USED, named, 1) == pytest.approx(listed_cost(name, address, **context))


def test_a_tier_with_no_listed_price_has_the_usual_one():
    own = prices.price_for(ModelSettings(name="ours", price={"input": 1, "output": 10}), "")
    assert own.cost_of_reply(USED, "priority", 1) == pytest.approx(2 * (3000 + 5000) / 1e6)
    azure = prices.price_for(ModelSettings(name="gpt-4o"), "https://ours.openai.azure.com/openai/v1")
    assert azure.in_batch().of(USED) == pytest.approx(listed_cost("gpt-4o", OPENAI, processing="batch"))
