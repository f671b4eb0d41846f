"""The user's own code, validators and look-ups, and the executor that runs it in this process."""

import asyncio
import inspect
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from extract.backends.llm import lookups
from extract.backends.protocols.wire import Call, Transport
from extract.pipeline import ModelSettings
from extract.records import Job, JsonObject, Verdict
from extract.schema.task import Task
from extract.threads import in_daemon_thread

_PAUSE_BEFORE_RETRY = 0.1


@dataclass(frozen=True, slots=True)
class LookupResult:
    """Of one try. `json` goes back to the model."""

    json: str
    failed: bool = False


class Executor(Protocol):
    """Where the code runs."""

    async def validate(self, values: JsonObject, job: Job) -> Verdict: ...

    async def call(self, call: Call, arguments: dict[str, Any]) -> LookupResult: ...

    def embedded_model(self, settings: ModelSettings) -> Transport: ...


class InProcess:
    def __init__(self, task: Task) -> None:
        self._task = task

    async def validate(self, values: JsonObject, job: Job) -> Verdict:
        return self._task.schema.check(values, job.text, job.corrections)

    async def call(self, call: Call, arguments: dict[str, Any]) -> LookupResult:
        lookup = self._task.schema.lookups[call.name]
        function = partial(lookup.function, **arguments)
        try:
            async with asyncio.timeout(lookup.limits.timeout):
                value = function() if inspect.iscoroutinefunction(function) else await in_daemon_thread(function)
                return LookupResult(lookups.success(await value if inspect.isawaitable(value) else value))
        except TimeoutError:
            return LookupResult(
                lookups.failure("timeout", f"No result within {lookup.limits.timeout:g} s."), failed=True
            )
        except (Exception, SystemExit) as error:
            return LookupResult(lookups.failure("exception", f"{type(error).__name__}: {error}"), failed=True)

    def embedded_model(self, settings: ModelSettings) -> Transport:
        from extract.backends.embedded.transport import EmbeddedModel

        return EmbeddedModel(settings, self._task)


class UserCode:
    """Holds each look-up to its retries and its concurrency for the whole run, whichever executor runs it."""

    def __init__(self, task: Task, executor: Executor) -> None:
        self._schema = task.schema
        self._executor = executor
        self._running = {name: asyncio.Semaphore(each.limits.concurrency) for name, each in task.schema.lookups.items()}

    async def validate(self, values: JsonObject, job: Job) -> Verdict:
        return await self._executor.validate(values, job)

    async def look_up(self, call: Call) -> str:
        if isinstance(arguments := lookups.arguments_or_failure(self._schema, call), str):
            return arguments
        for retry in range(self._schema.lookups[call.name].limits.retries + 1):
            await asyncio.sleep(retry * _PAUSE_BEFORE_RETRY)
            async with self._running[call.name]:
                result = await self._executor.call(call, arguments)
            if not result.failed:
                break
        return result.json

    def embedded_model(self, settings: ModelSettings) -> Transport:
        return self._executor.embedded_model(settings)
