"""What runs on the cluster. Each worker process loads the schema once, from the source that the driver sent."""

import asyncio
from dataclasses import dataclass
from functools import cache

from extract.backends.embedded.transport import EmbeddedModel
from extract.backends.llm import lookups
from extract.backends.protocols.failures import Failure
from extract.backends.protocols.wire import Call, Reply, Request
from extract.pipeline import ModelSettings
from extract.records import Corrections, JsonObject, Verdict
from extract.runner.user_code import InProcess, LookupResult
from extract.schema.base import Schema
from extract.schema.gold import Labelled
from extract.schema.load import load_schema
from extract.schema.task import Task


@dataclass(frozen=True)
class TaskSource:
    reference: str
    schema: bytes
    instructions: str
    examples: tuple[Labelled, ...]

    def load(self) -> Task:
        return Task(_schema(self.reference, self.schema), self.instructions, self.examples)


@cache
def _schema(reference: str, source: bytes) -> Schema:
    return load_schema(reference, source)


@cache
def _runner() -> asyncio.Runner:
    """One loop for the life of the process, since an async look-up's client is bound to it."""
    return asyncio.Runner()


def load(source: TaskSource) -> None:
    source.load()


def validate(source: TaskSource, values: JsonObject, text: str, corrections: Corrections) -> Verdict:
    return source.load().schema.check(values, text, corrections)


def call_lookup(source: TaskSource, call: Call) -> LookupResult:
    """The time limit is kept here, so that waiting for a free worker uses none of it."""
    task = source.load()
    # Made again, since they can be instances of the schema's own classes, which do not travel.
    arguments = lookups.arguments_or_failure(task.schema, call)
    if isinstance(arguments, str):
        return LookupResult(arguments, failed=True)
    return _runner().run(InProcess(task).call(call, arguments))


class ModelActor:
    """An actor, because a loaded model is too large to have in every worker."""

    def __init__(self, source: TaskSource, settings: ModelSettings) -> None:
        self._source = source
        self._settings = settings
        self._model: EmbeddedModel | None = None

    def load(self) -> None:
        """Not in the constructor, whose errors Ray reports as a dead actor."""
        if self._model is None:
            model = EmbeddedModel(self._settings, self._source.load())
            model.load()
            self._model = model

    def generate(self, request: Request) -> Reply | Failure:
        # Ray may have restarted this actor.
        self.load()
        assert self._model
        return self._model.generate(request)
