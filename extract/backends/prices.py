"""What tokens cost, by the hour, the service tier and whether they go in a batch."""

import logging
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from extract.backends.http import OPENAI_HOST, is_openais_host
from extract.config.pipeline import ModelSettings, ReplacedModelsPrice
from extract.tasks import Usage

log = logging.getLogger("extract")

_STANDARD, _BATCH = "", "batch"
# What vendors usually charge, as a multiple of the standard price. It serves where no price is listed for the tier.
_USUAL_SHARES = {_BATCH: 0.5, "flex": 0.5, "priority": 2.0, "fast": 2.0}
# A request may wait for its turn and for its answer, and the price may rise meanwhile.
_LOOK_AHEAD = timedelta(hours=1)
# As in api.eu.mistral.ai and us-east-1.api.x.ai.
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
    """What a request costs at one time and service tier. An open batch stores its own."""

    # Some models cost more past a prompt size: (input tokens above which they apply, rates), ascending.
    tiers: tuple[tuple[int, Rates], ...]
    share: float = 1.0
    per_request: float = 0.0

    def of(self, usage: Usage) -> float:
        rates = next(rates for start, rates in reversed(self.tiers) if usage.input > start or not start)
        fresh = max(0, usage.input - usage.cached - usage.cache_written)
        cached = usage.cached * rates.cached + usage.cache_written * rates.cache_written
        return (fresh * rates.input + cached + usage.output * rates.output) * self.share / 1e6 + self.per_request

    def cost_of_reply(self, usage: Usage, tier: str, seconds: float) -> float:
        """Return the cost of a batch's result, which has the batch's price whatever tier it names."""
        return self.of(usage)


class PriceList(ABC):
    """All of one model's prices. `asked_tier` is the service tier that its requests ask for."""

    def __init__(self, asked_tier: str = _STANDARD) -> None:
        self._asked_tier = asked_tier
        # An account's own setting can choose a tier too, and only the replies show that.
        self._likely_tiers = {_STANDARD, asked_tier}

    @abstractmethod
    def at(self, time: datetime, tier: str) -> Price: ...

    def as_asked(self) -> Price:
        return self.at(datetime.now(UTC), self._asked_tier)

    def in_batch(self) -> Price:
        return self.at(datetime.now(UTC), _BATCH)

    def highest_cost(self, usage: Usage) -> float:
        """Return the most that a request which is about to be sent could cost."""
        now = datetime.now(UTC)
        return max(self.at(time, tier).of(usage) for time in (now, now + _LOOK_AHEAD) for tier in self._likely_tiers)

    def cost_of_reply(self, usage: Usage, tier: str, seconds: float) -> float:
        """Return the cost of a reply that has just come, after that long.

        What it does not show is taken at its dearest.
        """
        self._likely_tiers.add(tier)
        now, tiers = datetime.now(UTC), {tier} if tier else {_STANDARD, self._asked_tier}
        return max(self.at(time, tier).of(usage) for time in (now - timedelta(seconds=seconds), now) for tier in tiers)


class _GivenPrices(PriceList):
    def __init__(self, standard: Rates, asked_tier: str = _STANDARD) -> None:
        super().__init__(asked_tier)
        self._tiers = ((0, standard),)

    def at(self, time: datetime, tier: str) -> Price:
        return Price(self._tiers, _USUAL_SHARES.get(tier, 1.0))


class _ListedPrices(PriceList):
    """The prices in genai-prices. Making one raises LookupError for a model that it does not have."""

    def __init__(self, name: str, url: str, asked_tier: str) -> None:
        super().__init__(asked_tier)
        self._name, self._url = name, url
        # genai-prices is too slow to ask for every request, and its prices change only on the minute.
        self._in_minute = lru_cache(maxsize=32)(self._look_up)
        self.as_asked()

    def at(self, time: datetime, tier: str) -> Price:
        return self._in_minute(time.replace(second=0, microsecond=0), tier)

    def _look_up(self, time: datetime, tier: str) -> Price:
        standard = self._listed(time, {})
        # Anthropic calls its dearer tier a speed.
        listed = self._listed(time, {"processing": tier} if tier == _BATCH else {"service_tier": tier, "speed": tier})
        # Some providers, such as Groq, have a flex tier at the standard price.
        if listed != standard or tier == "flex" or tier not in _USUAL_SHARES:
            return listed
        share = _USUAL_SHARES[tier]
        # A batch's discount does not always come on top of the cache's.
        tiers = (
            (start, replace(rates, cached=min(rates.cached / min(share, 1), rates.input)))
            for start, rates in standard.tiers
        )
        return replace(standard, tiers=tuple(tiers), share=share)

    def _listed(self, time: datetime, context: dict[str, str]) -> Price:
        import genai_prices

        listed = genai_prices.calc_price(
            genai_prices.Usage(),
            self._name,
            provider_api_url=self._url,
            genai_request_timestamp=time,
            price_context=context,
        ).model_price
        if (fresh := listed.input_mtok) is None or listed.output_mtok is None:
            raise LookupError
        cache = (listed.cache_read_mtok, listed.cache_write_mtok)
        prices = (fresh, listed.output_mtok, *(fresh if rate is None else rate for rate in cache))
        starts = sorted({0, *(tier.start for price in prices for tier in getattr(price, "tiers", ()))})
        tiers = tuple((start, Rates(*(_rate_from(start, price) for price in prices))) for start in starts)
        return Price(tiers, per_request=_rate_from(0, listed.requests_kcount or 0) / 1000)


FREE = _GivenPrices(Rates(0, 0, 0, 0))


def price_for(settings: ModelSettings, base_url: str) -> PriceList | None:
    """Return a model's prices. None at a gateway or a private server, which need not charge the vendor's."""
    given = settings.price
    asked_tier = str(settings.extra_body.get("speed") or settings.extra_body.get("service_tier") or _STANDARD)
    if given is None or isinstance(given, ReplacedModelsPrice):
        known = FREE if settings.is_local else _listed_prices(settings.name, base_url, asked_tier)
        if known or given is None:
            return known
        log.warning(
            "No price is known for %s at this endpoint, so costs use `model.price`, which was written for %s. "
            "For true costs, put its name and its price in the pipeline file.",
            settings.name,
            given.model,
        )
    cached = given.input if given.cached_input is None else given.cached_input
    return _GivenPrices(Rates(given.input, given.output, cached, given.input), asked_tier)


def _listed_prices(name: str, base_url: str, asked_tier: str) -> PriceList | None:
    """Return the prices that genai-prices lists for this address. A vendor's regional host has the vendor's."""
    url = urlsplit(base_url)
    own = url.hostname or ""
    if not re.search(r"\.[a-z]", own):
        # The list is slow to load, and has no bare host name or IP address.
        return None
    for host in (own, OPENAI_HOST if is_openais_host(own) else _REGION.sub("", own, count=1)):
        with suppress(LookupError):
            return _ListedPrices(name, f"https://{host}{url.path}", asked_tier)
    return None


def _rate_from(start: int, price: Any) -> float:
    reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= start]
    return float(reached[-1] if reached else getattr(price, "base", price))
