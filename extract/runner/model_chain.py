"""A pipeline's models in the order that they are tried, and what they have spent and may spend."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from extract.backends import Backend, RunContext, backend_for
from extract.config.pipeline import ModelSettings, RunSettings
from extract.errors import ConfigError, ModelUnavailable, RunStopped, StopReason, UnusableModelError
from extract.page_images import Sight
from extract.runner.drawing import Drawer
from extract.runner.model_session import ModelSession
from extract.runner.steps import Steps
from extract.runner.user_code import UserCode
from extract.schema.asking import Brief
from extract.spending import Spending, Totals
from extract.stop_signal import StopSignal
from extract.wording import setting, worded

log = logging.getLogger("extract")


class Account:
    """What the model chains of one run have spent and found out together."""

    def __init__(self, max_cost: float | None) -> None:
        self.budget = Budget(max_cost)
        self.spending = Spending()
        # By label, so that no model is paid twice to show that it sees.
        self.sights: dict[str, Sight] = {}
        self.chains: list[ModelChain] = []
        # By store, the counts and the system prompts that the run's line in the history adds up.
        self.counts: dict[str, dict[str, int]] = {}
        self.prompts: dict[str, str] = {}

    @property
    def mode(self) -> str | None:
        """The mode of the first model that was asked anything."""
        if not self.spending.total.requests:
            return None
        backends = (backend for chain in self.chains if chain.has_run for backend in chain.backends)
        asked = [backend for backend in backends if self.spending.of(backend.settings.name).requests]
        prompted = (backend for backend in asked if backend.prompts)
        return next(prompted, asked[0] if asked else self.chains[0].main.backend).mode


class ModelChain:
    """A session for each model, by its label, and the `steps` that take a job through them. Making it sends nothing."""

    def __init__(
        self,
        brief: Brief,
        models: Sequence[ModelSettings],
        run: RunSettings,
        stop_signal: StopSignal,
        user_code: UserCode | None = None,
        account: Account | None = None,
    ) -> None:
        self.brief = brief
        self.stop_signal = stop_signal
        self.account = account = account or Account(run.max_cost)
        self.budget, self.spending, self.has_run = account.budget, account.spending, False
        account.chains.append(self)
        self._run = run
        shared = RunContext(brief, run.max_attempts, self.budget, user_code or UserCode(brief), stop_signal)
        self.sessions: dict[str, ModelSession] = {}
        self._drawer = Drawer()
        # The learned models whose files are there and cannot be used, each with the cause.
        self._unusable: list[tuple[ModelSettings, str | None]] = []
        seen: Counter[str] = Counter()
        for position, settings in enumerate(models, 1):
            seen[settings.name] += 1
            label = settings.name if seen[settings.name] == 1 else f"{settings.name} ({seen[settings.name]})"
            context = replace(shared, has_next_model=position < len(models))
            if not (backend := self._available(settings, context)):
                continue
            _check_price(backend, run)
            backend.sight = account.sights.setdefault(label, backend.sight)
            self.sessions[label] = ModelSession(label, backend, self._drawer)
            self.spending.models.setdefault(settings.name, Totals(cost=0.0 if backend.price else None))
        self.first = next(iter(self.sessions.values()))
        # The main model is the first that takes requests, if any does.
        paid = (session for session in self.sessions.values() if session.backend.takes_requests)
        self.main = next(paid, self.first)
        self.backends = [session.backend for session in self.sessions.values()]
        self.steps = Steps(shared, self.sessions)

    @property
    def concurrency(self) -> int:
        """How many tasks are worth having in progress."""
        return max(backend.concurrency or self._run.concurrency for backend in self.backends)

    @property
    def prompts(self) -> dict[str, str]:
        return {key: prompt for backend in self.backends for key, prompt in dict(backend.prompts).items()}

    @property
    def trouble(self) -> RunStopped | None:
        """The stop for a learned model that answers nothing. It needs a person, since every record is paid for."""
        unused = ((model.settings, model.monitor.findings.why_unused) for model in self.backends if model.monitor)
        for settings, cause in (*self._unusable, *unused):
            if cause:
                message = f"The fallback answers every record in place of {settings.name}, since {cause}."
                fix = f"Take it out of the pipeline, or learn it again: {settings.learn_command}"
                return RunStopped(StopReason.LEARNED_MODEL, f"{message}\n{fix}")
        return None

    def run_and_close(self, driver: Callable[[], Awaitable[RunStopped | None]]) -> RunStopped | None:
        """Run a driver to its end, close the sessions, and return the trouble that the driver returns."""
        # Only the first stage is followed, since a later one's refusals may be about its own schema.
        if earlier := next((chain for chain in self.account.chains if chain.has_run), None):
            for label in self.sessions.keys() & earlier.sessions.keys():
                self.sessions[label].backend.go_on_from(earlier.sessions[label].backend)
        self.has_run = True

        async def work() -> RunStopped | None:
            try:
                return await driver()
            finally:
                self._drawer.close()
                for session in self.sessions.values():
                    await session.close()

        # With a factory, the calling program's own event loop stays the thread's current one.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(work())

    def _available(self, settings: ModelSettings, context: RunContext) -> Backend | None:
        """Make the model's backend. Return None for a learned model that cannot answer, if another model follows it."""
        try:
            return backend_for(settings, context)
        except ModelUnavailable as error:
            cause, fix = f"{settings.name} cannot answer: {error}.", f"To learn it: {settings.learn_command}"
            if not context.has_next_model:
                other_fix = "Name another model, or add one after it under [[fallback]]."
                kind = UnusableModelError if settings.learned_file.exists() else ConfigError
                raise kind(f"{cause} {other_fix}\n{fix}") from None
            log.warning("%s Every record goes to the fallback.\n%s", cause, fix)
            if settings.learned_file.exists():
                self._unusable.append((settings, str(error)))
            return None


class Budget:
    """Holds all of a run's models to `run.max_cost`."""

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
            # An event belongs to one loop, and each stage of a run has its own.
            self._settled = asyncio.Event() if self._settled.is_set() else self._settled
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
        message = f"Stopped before {limit}: {cause} raise `max_cost`, or lower `max_output_tokens`."
        return RunStopped(StopReason.BUDGET, message)


def _check_price(backend: Backend, run: RunSettings) -> None:
    if run.max_cost is not None and not backend.price:
        price = worded("price = { input = ..., output = ... }", for_apply='price={"input": ..., "output": ...}')
        is_first = backend.settings.section == "model"
        where = worded(" under [model]", for_apply="") if is_first else " under its [[fallback]]"
        raise ConfigError(
            f"{setting('run.max_cost')} needs a price, and none is known for {backend.settings.name} at this endpoint. "
            f"Add {price}{where}, in US dollars per million tokens."
        )
