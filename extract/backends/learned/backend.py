"""A learned model as a backend. Before another model it answers only where it is sure; alone it answers everything."""

import asyncio
import logging
import time
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from extract.backends.base import AttemptLog, Backend, RunContext
from extract.backends.learned import LONGEST_TEXT, is_installed
from extract.config.pipeline import ModelSettings
from extract.errors import ModelUnavailable, RunStopped, StopReason, missing_extra
from extract.records import Accepted, Attempt, CheckResults, Problem, Reason, Rejected, Task, Verdict
from extract.schema.validation import agree
from extract.text import dump_json
from extract.wording import flag

if TYPE_CHECKING:
    from extract.backends.learned.model import Reading

log = logging.getLogger("extract")


class LearnedBackend(Backend):
    """Making one reads its file, and raises ModelUnavailable where that cannot serve."""

    def __init__(self, settings: ModelSettings, run: RunContext) -> None:
        # It always reads a text whole. The setting may be left over from a model that it has replaced.
        super().__init__(settings.model_copy(update={"split": "off"}), run)
        if not settings.learned_file.exists():
            raise ModelUnavailable(f"{settings.learned_file} is not there yet")
        if not is_installed():
            raise missing_extra(f"The model `{settings.name}`", "learn")
        from extract.backends.learned.answering import LoadedModel

        self._model = LoadedModel(settings.learned_file, run.brief)
        self._facts = self._model.facts
        if run.has_next_model and self._facts.threshold is None:
            raise ModelUnavailable(f"it is never sure enough for its target of {self._facts.target:g}")
        self._is_in_use = False
        self._why_no_encoder: str | None = None
        self._has_told_of_new_texts = False
        self._one_at_a_time = asyncio.Lock()
        self.resume_checks({})

    @property
    def free_share(self) -> float:
        if not self.run.has_next_model:
            return 1
        return 0 if self._checks.is_set_aside else self._facts.share * (1 - 1 / self._checks.interval)

    @property
    def check_results(self) -> dict[str, CheckResults]:
        is_checked = self.run.has_next_model and (self._is_in_use or self._checks.results)
        return {self._model.id: CheckResults(self._checks.results, self._checks.times)} if is_checked else {}

    @property
    def why_unused(self) -> str | None:
        return "it has failed its checks" if self._is_set_aside else self._why_no_encoder

    @property
    def untrusted_since(self) -> datetime | None:
        return datetime.fromtimestamp(self._checks.last_good_time, UTC) if self._is_set_aside else None

    @property
    def _is_set_aside(self) -> bool:
        return self.run.has_next_model and self._checks.is_set_aside

    def resume_checks(self, stored: dict[str, CheckResults]) -> None:
        from extract.backends.learned.checks import Checks

        self._checks = Checks(self._facts.target, self._facts.share, *stored.get(self._model.id, CheckResults()))
        self._tell_if_set_aside()

    def compare_with_final(self, own: Verdict, final: Verdict) -> None:
        check = own.answer if isinstance(own, Rejected) and own.is_check else None
        # The file may have been learned anew while the record waited in a batch.
        if not check or check.get("model") != self._model.id:
            return
        mine = None if check["answer"] is None else Accepted(check["answer"], check["values"])
        was_set_aside, read_at = self._checks.is_set_aside, float(check.get("read_at", 0))
        if isinstance(final, Accepted) or final.reason is Reason.NO_MATCH:
            theirs = final if isinstance(final, Accepted) else None
            self._checks.add(agreed=agree(theirs, mine, self.run.brief.schema.shape), read_at=read_at)
        elif final.reason in (Reason.INVALID, Reason.SEVERAL):
            self._checks.add(agreed=False, read_at=read_at)
        if not was_set_aside:
            self._tell_if_set_aside()

    async def open(self) -> None:
        self._is_in_use = True
        try:
            if not self._is_set_aside:
                await asyncio.to_thread(self._model.load_encoder)
        except ModelUnavailable as error:
            told = f"{self.settings.name} cannot answer: {error}. Check the network, or {self._learn_again}"
            if not self.run.has_next_model:
                raise RunStopped(StopReason.LEARNED_MODEL, told) from None
            log.warning("%s\nEvery record goes to the fallback.", told)
            self._why_no_encoder = str(error)

    async def answer(self, task: Task, log: AttemptLog) -> Verdict:
        # One at a time, and off the event loop, where the fallback's replies arrive.
        async with self._one_at_a_time:
            if unread := self._without_reading(task):
                return unread
            started = time.monotonic()
            reading = await asyncio.to_thread(self._model.read, task.text)
        attempt = Attempt("reading", self.settings.name, task.scope, self.mode, seconds=time.monotonic() - started)
        attempt.asked, attempt.answer = f"{reading.confidence:.3f}", dump_json(reading.answer)
        verdict = await (self._before_another(task, reading) if self.run.has_next_model else self._check(task, reading))
        attempt.error = verdict.message if isinstance(verdict, Rejected) else ""
        log.add(attempt)
        return verdict

    def _without_reading(self, task: Task) -> Rejected | None:
        job, is_too_long = task.job, len(task.text) > LONGEST_TEXT
        if self.run.has_next_model:
            # Asked again, it would only repeat itself. A check of another learned model has to go to the teacher.
            is_not_its_own = job.is_asked_again or job.fill or job.is_check or is_too_long
            return Rejected(Reason.PASSED_ON, []) if is_not_its_own or self.why_unused else None
        if job.fill:
            raise RunStopped(
                StopReason.BAD_INPUT,
                f"{self.settings.name} reads whole records, and cannot fill in fields. "
                f"Use {flag('--refresh')} in place of {flag('--fill')}, or name another model with --model.",
            )
        too_long = Problem(f"A learned model reads at most {LONGEST_TEXT:,} characters. Add a [[fallback]] for it.")
        return Rejected(Reason.TOO_LONG, [too_long]) if is_too_long else None

    async def _check(self, task: Task, reading: "Reading") -> Verdict:
        if reading.answer is None:
            return Rejected(Reason.NO_MATCH, [Problem("The model found nothing to extract.")])
        return await self.run.check(task, reading.answer)

    async def _before_another(self, task: Task, reading: "Reading") -> Verdict:
        least = self._facts.threshold or 1
        self._checks.see(is_sure=reading.confidence >= least)
        self._tell_if_seldom_sure()
        if reading.confidence < least:
            return Rejected(Reason.PASSED_ON, [Problem(f"It takes a record only from a confidence of {least:.3f}.")])
        verdict = await self._check(task, reading)
        if isinstance(verdict, Rejected) and verdict.reason is not Reason.NO_MATCH:
            return Rejected(Reason.PASSED_ON, verdict.problems)
        if not self._checks.picks(task.text):
            return verdict
        check = {"model": self._model.id, "answer": verdict.answer, "values": getattr(verdict, "values", None)}
        check["read_at"] = time.time()
        return Rejected(Reason.PASSED_ON, [Problem("It was sure, and this record was picked as a check.")], check)

    @property
    def _learn_again(self) -> str:
        return f"learn again: {self.settings.learn_command}"

    def _tell_if_set_aside(self) -> None:
        if self._is_set_aside:
            misses, checks = self._checks.worst
            log.warning(
                f"{self.settings.name} is set aside: the fallback disagreed with {misses:,} of its last {checks:,} "
                f"checks, and its target is {self._facts.target:g}. Every record now goes to the fallback.\n"
                f"Once the table has rows of the new kind, {self._learn_again}"
            )
        if self._is_set_aside and self._checks.began_to_fail_untimed:
            log.warning(
                f"The last rows that {self.settings.name} made before the upgrade may be wrong. They stay, since "
                "release 2.0 did not note when it was checked. They have its name in `_model`. Redo them with: "
                "extract run PIPELINE --refresh --id ID --id ID ..."
            )

    def _tell_if_seldom_sure(self) -> None:
        if self._checks.is_seldom_sure and not self._has_told_of_new_texts:
            self._has_told_of_new_texts = True
            log.warning(
                f"{self.settings.name} is sure of far fewer records than the {self._facts.share:.0%} that it took when "
                "it was learned, so the texts may have changed. While that lasts, the fallback checks them all.\n"
                f"After this run, {self._learn_again}"
            )
