"""A learned model as the last model of a pipeline, where it answers every record."""

import asyncio
import time

from extract.backends.base import AttemptLog, Backend, RunContext
from extract.backends.learned import LONGEST_TEXT
from extract.backends.learned.encoder import NAME, Encoder
from extract.backends.learned.fields import plain_fields
from extract.backends.learned.model import Reader, Reading, read_model
from extract.backends.learned.prepared import Words, with_vectors
from extract.config.pipeline import ModelSettings
from extract.errors import ModelUnavailable, RunStopped, StopReason
from extract.records import Problem, Reason, Rejected, Verdict
from extract.tasks import Attempt, Task
from extract.text import dump_json
from extract.wording import flag


class LearnedBackend(Backend):
    """Answers with a learned model. Making one reads its file, and raises ModelUnavailable where that cannot serve."""

    takes_requests = False

    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        # It always reads a text whole. The setting may be left over from a model that it has replaced.
        super().__init__(settings.model_copy(update={"split": "off"}), run)
        self._model, self._facts, self._id = read_model(settings.learned_file)
        self._fields = list(plain_fields(run.brief.schema.shape))
        self._facts.require_fit(run.brief, self._fields)
        self._encoder: Encoder | None = None
        self._one_at_a_time = asyncio.Lock()

    async def open(self) -> None:
        try:
            if self._facts.encoder:
                self._encoder = await asyncio.to_thread(Encoder)
                if self._encoder.checksum != self._facts.encoder:
                    raise ModelUnavailable(f"the encoder {NAME} is not the one that it was learned with")
        except ModelUnavailable as error:
            fix = f"Check the network, or learn again: {self.settings.learn_command}"
            self._lacks_its_encoder(str(error), f"{self.settings.name} cannot answer: {error}. {fix}")

    def _lacks_its_encoder(self, cause: str, message: str) -> None:
        raise RunStopped(StopReason.LEARNED_MODEL, message) from None

    async def answer(self, task: Task, log: AttemptLog) -> Verdict:
        # One at a time, and off the event loop, where the fallback's replies arrive.
        async with self._one_at_a_time:
            if unread := self._without_reading(task):
                return unread
            started = time.monotonic()
            reading = await asyncio.to_thread(self._read, task.text)
        attempt = Attempt("reading", self.settings.name, task.scope, self.mode, seconds=time.monotonic() - started)
        attempt.asked, attempt.answer = f"{reading.confidence:.3f}", dump_json(reading.answer)
        verdict = await self._verdict(task, reading)
        attempt.error = verdict.message if isinstance(verdict, Rejected) else ""
        log.add(attempt)
        return verdict

    def _without_reading(self, task: Task) -> Rejected | None:
        """Return the verdict on a task that the model does not read, or None if it does."""
        if task.scope.fill:
            raise RunStopped(
                StopReason.BAD_INPUT,
                f"{self.settings.name} reads whole records, and cannot fill in fields. "
                f"Use {flag('--refresh')} in place of {flag('--fill')}, or name another model with --model.",
            )
        too_long = Problem(f"A learned model reads at most {LONGEST_TEXT:,} characters. Add a [[fallback]] for it.")
        return Rejected(Reason.TOO_LONG, [too_long]) if len(task.text) > LONGEST_TEXT else None

    def _read(self, text: str) -> Reading:
        if not (words := Words(text)):
            return Reading(None, 0)
        each_word = any(len(tagger.weights.vectors) for tagger in self._model.taggers)
        prepared = with_vectors(self._model.vocabulary.prepare(words), self._encoder, each_word=each_word)
        return Reader(self._model, prepared).reading(self.run.brief.schema.shape, self._fields)

    async def _verdict(self, task: Task, reading: Reading) -> Verdict:
        if reading.answer is None:
            return Rejected(Reason.NO_MATCH, [Problem("The model found nothing to extract.")])
        return await self.run.check(task, reading.answer)
