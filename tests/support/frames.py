"""For the tests of `extract.apply`."""

from pydantic import BaseModel

from tests.support.provider import order_in
from tests.support.wire import error

NO_CREDIT = error(429, "You exceeded your current quota", code="insufficient_quota")


class Order(BaseModel):
    vendor: str
    qty: int


def texts(count):
    return [f"{number} from Acme" for number in range(1, count + 1)]


def reasons(result):
    return result.rejects["_reason"].to_list()


def answers_only(provider, count, then):
    """After so many more answers, each request gets what `then` returns."""
    last = len(provider.requests) + count
    provider.script = lambda seen: order_in(seen) if len(provider.requests) <= last else then()
