"""What tokens cost. The price is found once, since genai-prices is too slow for every request."""

import logging
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from extract.pipeline import ModelSettings, ReplacedModelsPrice
from extract.records import Usage

log = logging.getLogger("extract")

_BATCH_SHARE = 0.5
# As in eu.api.openai.com, api.eu.mistral.ai and us-east-1.api.x.ai.
_REGION = re.compile(r"(^|(?<=^api\.))[a-z]{2}(-[a-z]+-?[0-9])?\.")


@dataclass(frozen=True)
class Rates:
    """US dollars per million tokens."""

    input: float
    output: float
    cached: float
    cache_written: float


@dataclass(frozen=True)
class Price:
    # Some models cost more past a prompt size: (input tokens above which they apply, rates), ascending.
    tiers: tuple[tuple[int, Rates], ...]
    share: float = 1.0

    def of(self, usage: Usage) -> float:
        rates = next(rates for start, rates in reversed(self.tiers) if usage.input > start or not start)
        fresh = max(0, usage.input - usage.cached - usage.cache_written)
        cached = usage.cached * rates.cached + usage.cache_written * rates.cache_written
        return (fresh * rates.input + cached + usage.output * rates.output) * self.share / 1e6

    def in_batch(self) -> "Price":
        return Price(self.tiers, _BATCH_SHARE)

    def at_tier(self, service_tier: str) -> "Price":
        """Flex has the batch price, so inside a batch it takes nothing more off."""
        return self.in_batch() if service_tier == "flex" else self


FREE = Price(((0, Rates(0, 0, 0, 0)),))


def price_for(settings: ModelSettings, base_url: str) -> Price | None:
    """None if the price is unknown, as at a gateway or a private server, which need not charge the vendor's."""
    given = settings.price
    if given is None or isinstance(given, ReplacedModelsPrice):
        known = FREE if settings.is_local else _known_price(settings.name, base_url)
        if known or given is None:
            return known
        log.warning(
            "No price is known for %s at this endpoint, so costs use `model.price`, which was written for %s. "
            "For true costs, put its name and its price in the pipeline file.",
            settings.name,
            given.model,
        )
    cached = given.input if given.cached_input is None else given.cached_input
    return Price(((0, Rates(given.input, given.output, cached, given.input)),))


def _known_price(name: str, base_url: str) -> Price | None:
    """A vendor's regional host has the vendor's price."""
    url = urlsplit(base_url)
    host = url.hostname or ""
    hosts = dict.fromkeys([host, _REGION.sub("", host, count=1)])
    return next(filter(None, (_listed_price(name, f"{url.scheme}://{each}{url.path}") for each in hosts)), None)


def _listed_price(name: str, url: str) -> Price | None:
    import genai_prices

    try:
        listed = genai_prices.calc_price(genai_prices.Usage(), name, provider_api_url=url).model_price
    except LookupError:
        return None
    if listed.input_mtok is None or listed.output_mtok is None:
        return None
    cache = (listed.cache_read_mtok, listed.cache_write_mtok)
    prices = (listed.input_mtok, listed.output_mtok, *(listed.input_mtok if each is None else each for each in cache))
    starts = sorted({0, *(tier.start for price in prices for tier in getattr(price, "tiers", ()))})
    return Price(tuple((start, Rates(*(_rate_from(start, price) for price in prices))) for start in starts))


def _rate_from(start: int, price: Any) -> float:
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= start]
    return float(reached[-1] if reached else getattr(price, "base", price))
