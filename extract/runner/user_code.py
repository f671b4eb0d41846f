"""Running the user's own code: validators and look-ups."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any

from extract import usercode
from extract.backends.chat import lookups
from extract.backends.http import Call, Transport
from extract.config.pipeline import ModelSettings
from extract.records import JsonObject, Row, Verdict
from extract.schema.asking import Brief
from extract.schema.validation import Schema
from extract.usercode import TimedOut, guarded, message_of, seconds_allowed, with_plain_names

_SLOW_SECONDS = 1
_PAUSE_AFTER_SLOW = 0.05
_PAUSE_BEFORE_RETRY = 0.1


@dataclass(frozen=True, slots=True)
class LookupResult:
    """The result of one try of a look-up. `json` goes back to the model."""

    json: str
    failed: bool = False


class UserCode:
    """Runs it in this process. To run it elsewhere, a subclass replaces `validate`, `call` and `embedded_model`."""

    def __init__(self, brief: Brief) -> None:
        self._brief, self._lookups = brief, brief.schema.lookups
        self._running = {name: asyncio.Semaphore(lookup.limits.concurrency) for name, lookup in self._lookups.items()}
        self._paused_until = 0.0

    async def validate(self, values: JsonObject, row: Row) -> Verdict:
        # Validators block the event loop. Slow ones in a row would let other records' requests time out.
        while (started := monotonic()) < self._paused_until:
            await asyncio.sleep(self._paused_until - started)
        verdict = self._brief.schema.validate(values, row.input.text, row.corrections, row.misreadable)
        if monotonic() > started + _SLOW_SECONDS:
            self._paused_until = monotonic() + _PAUSE_AFTER_SLOW
        return verdict

    async def call(self, call: Call, arguments: dict[str, Any]) -> LookupResult:
        lookup = self._lookups[call.name]
        timeout = lookup.limits.timeout
        running = asyncio.create_task(_result_of(partial(lookup.function, **arguments), timeout))
        try:
            return running.result() if await usercode.is_done_within(running, timeout) else _timed_out(timeout)
        finally:
            running.cancel()

    def embedded_model(self, settings: ModelSettings) -> Transport:
        from extract.backends.embedded.transport import EmbeddedModel

        return EmbeddedModel(settings, self._brief)

    async def look_up(self, call: Call) -> str:
        """Return the JSON for the model, holding the look-up to its retries and to its concurrency for the run."""
        if isinstance(arguments := checked_arguments(self._brief.schema, call), str):
            return arguments
        for retry in range(self._lookups[call.name].limits.retries + 1):
            await asyncio.sleep(retry * _PAUSE_BEFORE_RETRY)
            async with self._running[call.name]:
                result = await self.call(call, arguments)
            if not result.failed:
                break
        return result.json


def checked_arguments(schema: Schema, call: Call) -> dict[str, Any] | str:
    """Return a call's arguments, or a failure for the model. The validators of their types are the user's code."""
    validate = partial(lookups.arguments_or_failure, schema, call)
    return guarded(validate, lambda error: _failed(error).json, seconds_allowed())


async def _result_of(function: Callable[[], Any], timeout: float) -> LookupResult:
    try:
        value = function() if inspect.iscoroutinefunction(function) else await usercode.in_daemon_thread(function)
        if inspect.isawaitable(value):
            value = await usercode.awaited_within_limit(value, timeout)
    except (TimeoutError, TimedOut):
        return _timed_out(timeout)
    except Exception as error:
        # An exception's `__str__` and a result's serializers are the user's code too.
        return guarded(partial(_failed, error), _failed, seconds_allowed())
    return guarded(lambda: LookupResult(lookups.success(value)), _failed, seconds_allowed())


def _failed(error: BaseException) -> LookupResult:
    if isinstance(error, TimedOut):
        return _timed_out(error.seconds)
    message = f"{type(error).__name__}: {with_plain_names(message_of(error))}"
    return LookupResult(lookups.failure("exception", message), failed=True)


def _timed_out(seconds: float) -> LookupResult:
    return LookupResult(lookups.failure("timeout", f"No result within {seconds:g} s."), failed=True)
