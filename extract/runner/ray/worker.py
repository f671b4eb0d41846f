"""What runs on the cluster. Each worker process loads the schema once, from the source that the driver sent."""

import asyncio
from dataclasses import dataclass
from functools import cache

from extract.backends.embedded.provider import EmbeddedModel
from extract.backends.llm import lookups
from extract.backends.llm.judge import Judgement, judge
from extract.backends.protocols.failures import Failure
from extract.backends.protocols.wire import Call, Mode, Reply, Request
from extract.pipeline import ModelSettings
from extract.records import Job
from extract.runner.user_code import Compute, Tried
from extract.schema.base import Schema
from extract.schema.gold import Labelled
from extract.schema.load import load_schema
from extract.schema.task import Task


@dataclass(frozen=True)
class SchemaFile:
    reference: str
    source: bytes


@cache
def _schema(file: SchemaFile) -> Schema:
    return load_schema(file.reference, file.source)


@cache
def _runner() -> asyncio.Runner:
    """One loop for the life of the process, since an async look-up's client is bound to it."""
    return asyncio.Runner()


def check(file: SchemaFile) -> None:
    _schema(file)


def judge_reply(file: SchemaFile, job: Job, reply: Reply, mode: Mode, cap: int) -> Judgement:
    return judge(_schema(file), job, reply, mode, cap)


def call_lookup(file: SchemaFile, call: Call) -> Tried:
    """The time limit is kept here, so that waiting for a free worker uses none of it."""
    schema = _schema(file)
    # Made again, since they can be instances of the schema's own classes, which do not travel.
    arguments = lookups.arguments_or_failure(schema, call)
    if isinstance(arguments, str):
        return Tried(arguments, failed=True)
    return _runner().run(Compute(schema).call(call, arguments))


class ModelActor:
    """An actor, because a loaded model is too large to have in every worker."""

    def __init__(
        self, file: SchemaFile, settings: ModelSettings, instructions: str, examples: tuple[Labelled, ...]
    ) -> None:
        self._parts = file, settings, instructions, examples
        self._provider: EmbeddedModel | None = None

    def load(self) -> None:
        """Not in the constructor, whose errors Ray reports as a dead actor."""
        if self._provider is None:
            file, settings, instructions, examples = self._parts
            provider = EmbeddedModel(settings, Task(_schema(file), instructions, examples))
            provider.load()
            self._provider = provider

    def generate(self, request: Request) -> Reply | Failure:
        # Ray may have restarted this actor.
        self.load()
        assert self._provider
        return self._provider.generate(request)
