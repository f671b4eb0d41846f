"""Requests, tokens and cost, added up for each model and for all of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from threading import Lock

from extract.records import JsonObject
from extract.tasks import Attempt, Usage


@dataclass(slots=True)
class Totals:
    # None where a price is not known.
    cost: float | None = 0.0
    accepted: int = 0
    requests: int = 0
    usage: Usage = field(default_factory=Usage)

    @classmethod
    def from_dict(cls, stored: JsonObject) -> "Totals":
        usage = Usage(stored["input_tokens"], stored["output_tokens"])
        return cls(stored["cost_usd"], stored["accepted"], stored["requests"], usage)

    def as_dict(self) -> JsonObject:
        """Return the totals under the keys that a summary and the table of runs use."""
        return {
            "accepted": self.accepted,
            "requests": self.requests,
            "input_tokens": self.usage.input,
            "output_tokens": self.usage.output,
            "cost_usd": None if self.cost is None else round(self.cost, 8),
        }

    def add(self, other: "Totals") -> None:
        self.accepted += other.accepted
        self.requests += other.requests
        self.usage.add(other.usage)
        self.add_cost(other.cost)

    def add_cost(self, cost: float | None) -> None:
        self.cost = None if self.cost is None or cost is None else self.cost + cost


class Spending:
    """What a run has spent. `models` has the totals by model name."""

    def __init__(self, models: dict[str, Totals] | None = None) -> None:
        self.models = models or {}
        # Workers count requests while the writer's thread counts rows.
        self._lock = Lock()

    def count(self, attempt: Attempt) -> None:
        if attempt.kind in ("lookup", "reading"):
            return
        with self._lock:
            totals = self.of(attempt.model)
            totals.requests += 1
            if attempt.kind == "reply":
                totals.usage.add(attempt.usage)
                totals.add_cost(attempt.cost)

    def of(self, model: str) -> Totals:
        return self.models.get(model) or self.models.setdefault(model, Totals())

    def add(self, other: "Spending") -> None:
        with self._lock:
            for model, totals in list(other.models.items()):
                self.of(model).add(totals)

    @property
    def total(self) -> Totals:
        """The sum over the models. An unused fallback with no price does not make the cost unknown."""
        models = list(self.models.values())
        return summed([totals for totals in models if totals.requests] or models[:1])

    def as_dict(self) -> dict[str, JsonObject]:
        return {model: totals.as_dict() for model, totals in self.models.items()}


def summed(several: Iterable[Totals]) -> Totals:
    total = Totals()
    for totals in several:
        total.add(totals)
    return total
