"""Where the user's own code runs: validators and look-ups. Here, in this process."""

import asyncio
import inspect
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from extract.backends.llm import lookups
from extract.backends.llm.conversation import Conversation
from extract.backends.llm.judge import Judgement, judge
from extract.backends.protocols.wire import Call, Reply, RequestTemplate
from extract.records import Attempt, Job
from extract.schema.base import Schema
from extract.threads import in_daemon_thread

_PAUSE_BEFORE_RETRY = 0.1


@dataclass(frozen=True, slots=True)
class Tried:
    """One try of one look-up. `result` is the JSON that goes back to the model."""

    result: str
    failed: bool = False


class Compute:
    """The Ray driver overrides `judge` and `call`, and keeps the limits that are enforced here."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._slots = {name: asyncio.Semaphore(each.limits.concurrency) for name, each in schema.lookups.items()}

    async def judge(self, job: Job, reply: Reply, template: RequestTemplate) -> Judgement:
        return judge(self.schema, job, reply, template.mode, template.max_output_tokens)

    async def call(self, call: Call, arguments: dict[str, Any]) -> Tried:
        lookup = self.schema.lookups[call.name]
        function = partial(lookup.function, **arguments)
        try:
            async with asyncio.timeout(lookup.limits.timeout):
                value = function() if inspect.iscoroutinefunction(function) else await in_daemon_thread(function)
                return Tried(lookups.success(await value if inspect.isawaitable(value) else value))
        except TimeoutError:
            return Tried(lookups.failure("timeout", f"No result within {lookup.limits.timeout:g} s."), failed=True)
        except (Exception, SystemExit) as error:
            return Tried(lookups.failure("exception", f"{type(error).__name__}: {error}"), failed=True)

    async def look_up(self, state: Conversation, calls: list[Call]) -> list[str]:
        """One result for each call, made at once. A call that this record has already made is not made again."""
        results = lookups.earlier_results(state)
        signatures = [lookups.signature(call) for call in calls]
        new = [(key, call) for key, call in dict(zip(signatures, calls, strict=True)).items() if key not in results]
        attempts = await asyncio.gather(*(self._attempt(key, call) for key, call in new[: lookups.MAX_CALLS_A_ROUND]))
        state.attempts += attempts
        results |= {attempt.asked: attempt.answer for attempt in attempts}
        too_many = lookups.failure("too_many_calls", f"At most {lookups.MAX_CALLS_A_ROUND} look-ups run at once.")
        return [results.get(key, too_many) for key in signatures]

    async def _attempt(self, signature: str, call: Call) -> Attempt:
        started = time.monotonic()
        arguments = lookups.arguments_or_failure(self.schema, call)
        result = arguments if isinstance(arguments, str) else await self._with_retries(call, arguments)
        return Attempt("lookup", asked=signature, answer=result, seconds=time.monotonic() - started)

    async def _with_retries(self, call: Call, arguments: dict[str, Any]) -> str:
        for retry in range(self.schema.lookups[call.name].limits.retries + 1):
            await asyncio.sleep(retry * _PAUSE_BEFORE_RETRY)
            async with self._slots[call.name]:
                tried = await self.call(call, arguments)
            if not tried.failed:
                break
        return tried.result
