"""The online driver: one record's conversation, with its requests, waits and look-ups."""

import asyncio
import logging
import random
import time
from dataclasses import dataclass

from extract.backends.llm.conversation import Conversation, Next
from extract.backends.protocols.base import Provider
from extract.backends.protocols.failures import Adjust, Failure, Wait
from extract.backends.protocols.wire import Reply, Request
from extract.errors import RunStopped, StopReason
from extract.records import Job, Verdict
from extract.runner.budget import estimated_tokens
from extract.runner.model_session import Engine
from extract.stop_signal import StopSignal

log = logging.getLogger("extract")

_ADVICE = {
    StopReason.AUTH: "Check the API key in {key}, and that it may use this model.",
    StopReason.QUOTA: "Add credit or raise the spending limit, then run again.",
    StopReason.PROVIDER: "Check `model.name`, `model.api` and `model.base_url` (most end in /v1).",
}


@dataclass(slots=True)
class Effort:
    """One record in one run."""

    job: Job
    state: Conversation
    tries: int = 0
    # The last failure, while no reply has followed it.
    failure: Failure | None = None
    has_failed: bool = False
    pause: float = 0.0


class Online:
    def __init__(self, engine: Engine, provider: Provider, stop_signal: StopSignal) -> None:
        self._engine = engine
        self._provider = provider
        self._stop_signal = stop_signal
        self._one_at_a_time = asyncio.Lock()
        # The workers whose request is on the wire, and so is paid for whether or not it is awaited.
        self.busy: set[asyncio.Task[object] | None] = set()

    async def converse(self, effort: Effort) -> Verdict | Failure:
        """A failure means that the provider gave this record no answer. Raises RunStopped."""
        while True:
            result = await self._guarded_step(effort)
            if not isinstance(result, Next):
                return result
            if effort.pause:
                await asyncio.sleep(effort.pause)
                effort.pause = 0

    async def _guarded_step(self, effort: Effort) -> Verdict | Failure | Next:
        # Before the mode is settled, and in an outage, each reply decides what the next request should be.
        if self._is_probing():
            async with self._one_at_a_time:
                if self._is_probing():
                    return await self._probe(effort)
        return await self._step(effort)

    async def _probe(self, effort: Effort) -> Verdict | Failure | Next:
        """A record that is feeling its way down the ladder keeps its turn, or all would make the same descent."""
        ladder = self._engine.extractor.ladder
        while True:
            before = (effort.state.floor, ladder.usable, ladder.cap)
            result = await self._step(effort)
            if result is not Next.ASK or before == (effort.state.floor, ladder.usable, ladder.cap):
                return result

    def _is_probing(self) -> bool:
        engine = self._engine
        return engine.endpoint is not None and (engine.health.outage or not engine.extractor.ladder.settled)

    async def _step(self, effort: Effort) -> Verdict | Failure | Next:
        engine, job, state = self._engine, effort.job, effort.state
        self._stop_signal.check()
        request = engine.extractor.request(job, state)
        tokens = estimated_tokens(request)
        worker = asyncio.current_task()
        try:
            reserved = await engine.meter.reserve(request)
            try:
                sent_at = await engine.pacer.turn(tokens)
                self._stop_signal.check()
                self.busy.add(worker)
                started = time.monotonic()
                result = await self._provider.send(request)
                seconds = time.monotonic() - started
                usage = engine.meter.record(state, request, result, seconds, engine.meter.price)
            finally:
                engine.meter.release(reserved)
            if isinstance(result, Failure):
                return self._after_failure(effort, request, result, sent_at, seconds)
            effort.failure = None
            engine.health.succeeded()
            engine.pacer.succeeded(usage.input + usage.output - tokens)
            return await advance(engine, job, state, request, result)
        except RunStopped as stop:
            # At once, so that the next worker in line sends nothing.
            self._stop_signal.request(stop)
            raise
        finally:
            self.busy.discard(worker)

    def _after_failure(
        self, effort: Effort, request: Request, failure: Failure, sent_at: float, seconds: float
    ) -> Verdict | Failure | Next:
        engine, health = self._engine, self._engine.health
        if isinstance(failure.remedy, StopReason):
            raise explained_stop(engine, failure.remedy, failure.message)
        if (result := engine.extractor.on_failure(effort.job, effort.state, request, failure)) is not None:
            return result
        if failure.remedy is Wait.RATE_LIMITED:
            engine.pacer.rate_limited(sent_at, failure.retry_after)
            health.failed(failure, first_for_record=False, seconds=seconds)
            return Next.ASK
        effort.failure = failure
        if failure.remedy is Adjust.UNEXPLAINED:
            return failure
        was_outage = health.outage
        is_first, effort.has_failed = not (effort.has_failed or effort.job.failed_before), True
        health.failed(failure, first_for_record=is_first, seconds=seconds)
        if health.outage:
            if not was_outage:
                log.warning("The provider is failing (%s). Waiting for it.", failure.message)
            engine.pacer.pause(max(health.wait_after(0), failure.retry_after or 0))
            return Next.ASK
        effort.tries += 1
        if health.enough(effort.tries, failure):
            return failure
        engine.pacer.pause(failure.retry_after or 0)
        effort.pause = health.wait_after(effort.tries) * random.uniform(0.75, 1)
        return Next.ASK


async def advance(engine: Engine, job: Job, state: Conversation, request: Request, reply: Reply) -> Verdict | Next:
    """Take a conversation from a reply to its verdict or its next request."""
    extractor = engine.extractor
    step = extractor.read(job, state, request, reply)
    if step is Next.LOOK_UP:
        extractor.on_results(state, reply, await engine.compute.look_up(state, reply.calls))
        return Next.ASK
    if step is Next.JUDGE:
        return extractor.on_judgement(job, state, await engine.compute.judge(job, reply, request.template))
    return step


def explained_stop(engine: Engine, reason: StopReason, message: str) -> RunStopped:
    where, key = (engine.endpoint.shown, engine.endpoint.key_variable) if engine.endpoint else (engine.model, "")
    return RunStopped(reason, f"{where} answered {message}\n{_ADVICE[reason].format(key=key)}")
