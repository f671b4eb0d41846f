"""`extract run --batch`, when the requests themselves are refused."""

import pytest

from tests.support.batch_api import batch_provider
from tests.support.project import orders
from tests.support.provider import order_in
from tests.support.wire import error

provider = pytest.fixture(batch_provider)


def only_in_batches(provider):
    """As an Azure batch deployment does."""
    refusal = error(400, "The chatCompletion operation does not work with this model.", code="OperationNotSupported")
    provider.script = lambda seen: refusal if "content-length" in seen.headers else order_in(seen)


def test_a_deployment_that_takes_only_batches_says_to_pin_a_mode(project, provider):
    only_in_batches(provider)
    project.records(orders(5))
    summary = project.run("--batch", exit_code=1)
    assert (summary["pending"], summary["requests"]) == (5, 1)
    assert 'Pin one, such as `model.mode = "tool"`' in summary["message"]


def test_a_pinned_mode_needs_no_ordinary_request(project, provider):
    only_in_batches(provider)
    project.configure(model={"mode": "tool"})
    project.records(orders(5))
    project.run("--batch")
    provider.finish()
    assert (project.run("--batch")["accepted"], provider.ordinary) == (5, [])


@pytest.mark.exhaustive
def test_an_unknown_error_for_a_whole_batch_rejects_no_record(project, provider):
    project.records(orders(6))
    project.run("--batch")
    provider.fate = lambda seen: error(422, "Ihr Konto ist gesperrt.")
    for _ in range(4):
        provider.finish()
        assert project.run("--batch", exit_code=None)["rejected"] == 0
    provider.fate = lambda seen: None
    project.run("--batch", exit_code=None)
    provider.finish()
    assert (project.run("--batch")["mode"], len(project.rows())) == ("tool", 6)


def test_a_records_words_in_a_batchs_error_affect_only_that_record(project, provider):
    project.records(orders(5) | {"ticket": "Incorrect API key, and it does not support tools"})
    project.run("--batch")
    provider.fate = lambda seen: error(422, f"Not allowed: {seen.record}") if "API" in seen.record else None
    provider.finish()
    summary = project.run("--batch", exit_code=None)
    assert (len(project.rows()), summary["mode"], summary["stop_reason"] != "auth") == (5, "tool", True)
