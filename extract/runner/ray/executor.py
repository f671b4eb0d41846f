"""The driver's side: user code and the embedded model, as calls to the cluster.

Ray is slow to import, and a run with nothing to send never joins, so each function imports it when it is called.
"""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from pickle import PicklingError
from typing import Any

from extract.backends.chat import lookups
from extract.backends.http.failures import Adjust, Failure
from extract.backends.http.wire import Call, Reply, Request, Transport
from extract.config.pipeline import ModelSettings
from extract.config.secrets import strike
from extract.errors import ExtractError, RunStopped, StopReason
from extract.records import JsonObject, Problem, Reason, Rejected, Row, Verdict
from extract.runner.ray import worker
from extract.runner.user_code import LookupResult
from extract.schema.asking import Brief
from extract.text import excerpt

_RETRIES = 3
# Look-ups mostly wait, so several share a core.
_CPUS_PER_LOOKUP = 0.25
_CRASHED = f"its Ray worker died, was stuck or ran out of memory {_RETRIES + 1} times"


class RayExecutor:
    """Runs the user's code inside `on_cluster`. Workers are not told the secrets, so their replies are struck here."""

    def __init__(self, brief: Brief, reference: str) -> None:
        self._source = worker.BriefSource(reference, brief.schema.path.read_bytes(), brief.instructions, brief.examples)

    @cached_property
    def brief(self) -> Any:
        """A reference to the brief's source in the cluster's object store."""
        import ray

        return ray.put(self._source)

    @cached_property
    def _functions(self) -> dict[str, Any]:
        import ray

        return {
            "load": ray.remote(worker.load),
            "validate": ray.remote(max_retries=_RETRIES)(worker.validate),
            "call": ray.remote(max_retries=_RETRIES, num_cpus=_CPUS_PER_LOOKUP)(worker.call_lookup),
        }

    def try_loading(self) -> Future[None]:
        loading: Future[None] = self._functions["load"].remote(self.brief).future()
        return loading

    async def validate(self, values: JsonObject, row: Row) -> Verdict:
        try:
            running = self._functions["validate"].remote(self.brief, values, row.input.text, row.corrections)
        except (RecursionError, PicklingError):
            return Rejected(Reason.INVALID, [Problem("the JSON is nested too deeply")])
        verdict: Verdict | None = await _unless_it_crashes(running)
        if verdict is None:
            return Rejected(Reason.VALIDATOR_ERROR, [Problem(f"The answer could not be validated: {_CRASHED}.")])
        if isinstance(verdict, Rejected):
            verdict.problems = [replace(problem, message=strike(problem.message)) for problem in verdict.problems]
        return verdict

    async def call(self, call: Call, arguments: dict[str, Any]) -> LookupResult:
        result: LookupResult | None = await _unless_it_crashes(self._functions["call"].remote(self.brief, call))
        if result is None:
            return LookupResult(lookups.failure("exception", f"The look-up failed: {_CRASHED}."), failed=True)
        return replace(result, json=strike(result.json)) if result.failed else result

    def embedded_model(self, settings: ModelSettings) -> Transport:
        return _ModelOnEachNode(self, settings)


class _ModelOnEachNode:
    """A copy of the embedded model on each node that has CPUs. It uses all of that node's cores by itself."""

    def __init__(self, executor: RayExecutor, settings: ModelSettings) -> None:
        self._executor = executor
        self._settings = settings
        self._free: asyncio.Queue[Any] = asyncio.Queue()

    @property
    def concurrency(self) -> int:
        return len(self._nodes)

    @cached_property
    def _nodes(self) -> list[str]:
        import ray

        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        return [node["NodeID"] for node in nodes if node["Alive"] and node["Resources"].get("CPU")]

    async def open(self) -> None:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        model: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=_RETRIES)(worker.ModelActor)
        places = (NodeAffinitySchedulingStrategy(node, soft=True) for node in self._nodes)
        self._actors = [
            model.options(scheduling_strategy=place).remote(self._executor.brief, self._settings) for place in places
        ]
        await _unless_the_cluster_fails(asyncio.gather(*(actor.load.remote() for actor in self._actors)))
        for actor in self._actors:
            self._free.put_nowait(actor)

    async def send(self, request: Request) -> Reply | Failure:
        actor = await self._free.get()
        try:
            result: Reply | Failure | None = await _unless_it_crashes(actor.generate.remote(request))
            return result or Failure(Adjust.UNEXPLAINED, _CRASHED)
        finally:
            self._free.put_nowait(actor)

    async def close(self) -> None:
        import ray

        for actor in self._actors:
            ray.kill(actor)


def cause_of(error: Exception) -> str:
    """Return an error's cause in a line. Ray's own text is a traceback, whose last line says the most."""
    from ray.exceptions import RayTaskError

    cause = error.cause if isinstance(error, RayTaskError) else error
    text = str(cause) if isinstance(cause, ExtractError) else str(cause).strip().rpartition("\n")[2]
    return excerpt(strike(text or type(cause).__name__), 600)


async def _unless_it_crashes(running: Awaitable[Any]) -> Any:
    """Await a call. Return None if workers died on it in all of Ray's retries, which points to the record."""
    from ray.exceptions import OutOfMemoryError, RayActorError, WorkerCrashedError

    return await _unless_the_cluster_fails(running, WorkerCrashedError, OutOfMemoryError, RayActorError)


async def _unless_the_cluster_fails(running: Awaitable[Any], *expected: type[Exception]) -> Any:
    from ray.exceptions import RayError

    try:
        return await running
    except expected:
        return None
    except RayError as error:
        message = f"The Ray cluster failed: {cause_of(error)}\nFinished work is kept. Check the nodes, and run again."
        raise RunStopped(StopReason.PROVIDER, message) from None
