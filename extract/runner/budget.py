"""`run.max_cost`: one budget for all of a run's models."""

import asyncio
from collections.abc import Callable

from extract.errors import RunStopped, StopReason
from extract.wording import setting

_ADVICE = "raise `max_cost`, or lower `max_output_tokens`."


class Budget:
    def __init__(self, max_cost: float | None) -> None:
        self._max_cost = max_cost
        self._spent = 0.0
        # What the requests in flight could cost, and what those that a later run gets the bill for could.
        self._reserved = self._unbilled = 0.0
        self._in_flight = 0
        self._settled = asyncio.Event()

    async def reserve(self, worst_cost: Callable[[], float]) -> float:
        """Wait until the budget covers one more request at its worst, beside all that are in flight."""
        amount = 0.0
        while self._max_cost is not None and not self._covers(amount := worst_cost()):
            if not self._in_flight:
                raise self._stop(
                    f"${self._spent + self._unbilled:.4g} is spent, and one more request could cost ${amount:.4g}. "
                    "Run again to go on,"
                )
            self._settled.clear()
            await self._settled.wait()
        self._reserved += amount
        self._in_flight += 1
        return amount

    def settle(self, reserved: float, cost: float) -> None:
        self._spent += cost
        self._reserved -= reserved
        self._in_flight -= 1
        self._settled.set()

    def reserve_for_good(self, worst_cost: float) -> None:
        """Hold an amount for the rest of the run, since its bill comes in a later one. Raises RunStopped."""
        if not self._covers(worst_cost):
            if not (sent := self._spent + self._unbilled):
                raise self._stop(f"one request alone could cost ${worst_cost:.4g}. To send it,")
            raise self._stop(
                f"what this call sent could cost ${sent:.4g}, and one more request ${worst_cost:.4g}. "
                "Run again to go on,"
            )
        self._unbilled += worst_cost

    def _covers(self, amount: float) -> bool:
        return self._max_cost is None or self._spent + self._unbilled + self._reserved + amount <= self._max_cost

    def _stop(self, cause: str) -> RunStopped:
        limit = f"{setting('run.max_cost')} (${self._max_cost:g})"
        return RunStopped(StopReason.BUDGET, f"Stopped before {limit}: {cause} {_ADVICE}")
