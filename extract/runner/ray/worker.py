"""What runs on the cluster. Each worker process loads the schema once, from the source that the driver sent."""

import asyncio
import faulthandler
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from uuid import UUID, uuid4

from extract.backends.embedded.transport import EmbeddedModel
from extract.backends.http import Call, Failure, Reply, Request
from extract.config.pipeline import ModelSettings
from extract.records import Corrections, JsonObject, Verdict
from extract.runner.user_code import LookupResult, UserCode, checked_arguments
from extract.schema.asking import Brief
from extract.schema.loaders import load_schema
from extract.schema.validation import Labelled, Schema
from extract.usercode import seconds_allowed

_SPARE_SECONDS = 5


@dataclass(frozen=True)
class BriefSource:
    reference: str
    schema: bytes
    instructions: str
    examples: tuple[Labelled, ...]
    many: bool
    # A worker can outlast a run, and the modules beside the schema can change before the next.
    run: UUID = field(default_factory=uuid4)

    def load(self) -> Brief:
        return Brief(_schema(self.reference, self.schema, self.run), self.instructions, self.examples, self.many)


@lru_cache(maxsize=16)
def _schema(reference: str, source: bytes, _run: UUID) -> Schema:
    with _dying_if_stuck(seconds_allowed(to_load=True)):
        return load_schema(reference, source)


@contextmanager
def _dying_if_stuck(seconds: float) -> Iterator[None]:
    """End the process if the block is stuck in code that the time limit cannot interrupt. Ray replaces the worker."""
    faulthandler.dump_traceback_later(min(seconds, 1e6) + _SPARE_SECONDS, file=2, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


@cache
def _runner() -> asyncio.Runner:
    """Return the one loop of the process, since an async look-up's client is bound to it."""
    return asyncio.Runner()


def load(source: BriefSource) -> None:
    source.load()


def validate(source: BriefSource, values: JsonObject, text: str, corrections: Corrections, misreadable: str) -> Verdict:
    schema = source.load().schema
    with _dying_if_stuck(seconds_allowed()):
        return schema.validate(values, text, corrections, misreadable)


def call_lookup(source: BriefSource, call: Call) -> LookupResult:
    """Run a look-up. The time limit is kept here, so that waiting for a free worker uses none of it."""
    brief = source.load()
    # The arguments are made again, since they can be instances of the schema's own classes, which do not travel.
    arguments = checked_arguments(brief.schema, call)
    if isinstance(arguments, str):
        return LookupResult(arguments, failed=True)
    with _dying_if_stuck(brief.schema.lookups[call.name].limits.timeout + seconds_allowed()):
        return _runner().run(UserCode(brief).call(call, arguments))


class ModelActor:
    """Holds the embedded model. It is an actor, because a loaded model is too large to have in every worker."""

    def __init__(self, source: BriefSource, settings: ModelSettings) -> None:
        self._source = source
        self._settings = settings
        self._model: EmbeddedModel | None = None

    def load(self) -> None:
        """Load the model. The constructor does not, since Ray reports its errors as a dead actor."""
        if self._model is None:
            model = EmbeddedModel(self._settings, self._source.load())
            model.load()
            self._model = model

    def generate(self, request: Request) -> Reply | Failure:
        # Ray may have restarted this actor.
        self.load()
        assert self._model
        return self._model.generate(request)
