"""The driver's side: the engine's compute and its embedded model, as calls to the cluster."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError, RayError, RayTaskError, WorkerCrashedError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from extract.backends.llm import lookups
from extract.backends.llm.judge import Judgement
from extract.backends.protocols.failures import Adjust, Failure
from extract.backends.protocols.wire import Call, Reply, Request, RequestTemplate
from extract.errors import ExtractError, RunStopped, StopReason
from extract.pipeline import ModelSettings
from extract.records import Job, Problem, Reason, Rejected
from extract.runner.ray import worker
from extract.runner.user_code import Compute, Tried
from extract.schema.base import Schema
from extract.schema.task import Task
from extract.secrets import strike
from extract.text import excerpt

_RETRIES = 3
# Look-ups mostly wait, so several share a core.
_CPUS_PER_LOOKUP = 0.25
# After Ray's own retries, so the record is the likely cause.
_CRASHES = (WorkerCrashedError, OutOfMemoryError, RayActorError)
_CRASHED = f"its Ray worker died or ran out of memory {_RETRIES + 1} times"


class RayCompute(Compute):
    """Workers are not told the secrets, so what they return is struck here."""

    def __init__(self, schema: Schema, file: "ray.ObjectRef[worker.SchemaFile]") -> None:
        super().__init__(schema)
        self._file = file
        self._judge = ray.remote(max_retries=_RETRIES)(worker.judge_reply)
        self._call = ray.remote(max_retries=_RETRIES, num_cpus=_CPUS_PER_LOOKUP)(worker.call_lookup)

    async def judge(self, job: Job, reply: Reply, template: RequestTemplate) -> Judgement:
        with _cluster_trouble():
            try:
                judgement: Judgement = await self._judge.remote(
                    self._file, job, reply, template.mode, template.max_output_tokens
                )
            except _CRASHES:
                problem = Problem(f"The answer could not be validated: {_CRASHED}.")
                return Judgement(Rejected(Reason.VALIDATOR_ERROR, [problem]), None)
        if isinstance(verdict := judgement.verdict, Rejected):
            verdict.problems = [replace(each, message=strike(each.message)) for each in verdict.problems]
        return judgement

    async def call(self, call: Call, arguments: dict[str, Any]) -> Tried:
        with _cluster_trouble():
            try:
                tried: Tried = await self._call.remote(self._file, call)
            except _CRASHES:
                return Tried(lookups.failure("exception", f"The look-up failed: {_CRASHED}."), failed=True)
        return replace(tried, result=strike(tried.result))


class RayModel:
    """A copy of the embedded model on each node that has CPUs. It uses all of that node's cores by itself."""

    def __init__(self, settings: ModelSettings, task: Task, file: "ray.ObjectRef[worker.SchemaFile]") -> None:
        self._arguments = file, settings, task.instructions, task.examples
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        self.nodes = [node["NodeID"] for node in nodes if node["Alive"] and node["Resources"].get("CPU")]
        self._free: asyncio.Queue[Any] = asyncio.Queue()

    async def open(self) -> None:
        model: Any = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=_RETRIES)(worker.ModelActor)
        places = (NodeAffinitySchedulingStrategy(node, soft=True) for node in self.nodes)
        self._actors = [model.options(scheduling_strategy=place).remote(*self._arguments) for place in places]
        with _cluster_trouble():
            await asyncio.gather(*(actor.load.remote() for actor in self._actors))
        for actor in self._actors:
            self._free.put_nowait(actor)

    async def send(self, request: Request) -> Reply | Failure:
        actor = await self._free.get()
        with _cluster_trouble():
            try:
                result: Reply | Failure = await actor.generate.remote(request)
                return result
            except _CRASHES:
                return Failure(Adjust.UNEXPLAINED, _CRASHED)
            finally:
                self._free.put_nowait(actor)

    async def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)


def cause_of(error: Exception) -> str:
    """Ray's own text is a traceback, whose last line says the most."""
    cause = error.cause if isinstance(error, RayTaskError) else error
    text = str(cause) if isinstance(cause, ExtractError) else str(cause).strip().rpartition("\n")[2]
    return excerpt(strike(text or type(cause).__name__), 600)


@contextmanager
def _cluster_trouble() -> Iterator[None]:
    try:
        yield
    except RayError as error:
        message = f"The Ray cluster failed: {cause_of(error)}\nFinished work is kept. Check the nodes, and run again."
        raise RunStopped(StopReason.PROVIDER, message) from None
