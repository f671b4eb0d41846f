"""A pipeline's models in the order that they are tried, with the plan for each record and what they have spent."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from extract.backends.base import Backend, RunContext, Share
from extract.backends.registry import backend_for
from extract.config.pipeline import ModelSettings, RunSettings
from extract.errors import ConfigError, ModelUnavailable, RunStopped, StopReason, UnusableModelError
from extract.planning.parts import InParts
from extract.planning.planner import Conclusion
from extract.planning.record_planner import RecordPlanner
from extract.records import WHOLE, Answer, Attempt, CheckResults, Job, Outcome, Reason, Rejected, Task
from extract.runner.budget import Budget
from extract.runner.free_verdicts import NO_MODEL, FreeVerdicts
from extract.runner.model_session import ModelSession
from extract.runner.user_code import Executor, InProcess, UserCode
from extract.schema.asking import Brief
from extract.spending import Spending, Totals
from extract.stop_signal import StopSignal
from extract.wording import setting, worded

log = logging.getLogger("extract")


class ModelChain:
    """Making one sends nothing."""

    def __init__(
        self,
        brief: Brief,
        models: Sequence[ModelSettings],
        run: RunSettings,
        stop_signal: StopSignal,
        executor: Executor | None = None,
    ) -> None:
        self.brief = brief
        self.stop_signal = stop_signal
        self.budget = Budget(run.max_cost)
        self._run = run
        self._context = RunContext(
            brief, run.max_attempts, self.budget, UserCode(brief, executor or InProcess(brief)), stop_signal
        )
        self.sessions: dict[str, ModelSession] = {}
        self.spending = Spending()
        # The learned models whose files are there and cannot be used, each with the cause.
        self._unusable: list[tuple[ModelSettings, str | None]] = []
        seen: Counter[str] = Counter()
        for position, settings in enumerate(models, 1):
            seen[settings.name] += 1
            label = settings.name if seen[settings.name] == 1 else f"{settings.name} ({seen[settings.name]})"
            context = replace(self._context, has_next_model=position < len(models))
            if not (backend := self._available(settings, context)):
                continue
            _check_price(backend, run)
            self.sessions[label] = ModelSession(label, backend)
            self.spending.models.setdefault(settings.name, Totals(cost=0.0 if backend.price else None))
        self.first = next(iter(self.sessions.values()))
        # The first that takes requests, if any does.
        self.main = next((each for each in self.sessions.values() if each.backend.free_share is None), self.first)
        sessions = self.sessions.items()
        self.planner = RecordPlanner(
            brief,
            {label: each.part_size for label, each in sessions},
            {label: each.request_size for label, each in sessions},
        )
        self._free = FreeVerdicts(brief, self.planner, self._context.user_code)

    @property
    def concurrency(self) -> int:
        """How many tasks are worth having in progress."""
        most = self._run.concurrency
        return max(each.backend.concurrency or most for each in self.sessions.values())

    @property
    def mode(self) -> str | None:
        """Of the first model that was asked anything."""
        asked = (each for each in self.sessions.values() if self.spending.of(each.backend.settings.name).requests)
        return next(asked, self.main).backend.mode if self.spending.total.requests else None

    @property
    def prompts(self) -> dict[str, str]:
        return {key: prompt for each in self.sessions.values() for key, prompt in dict(each.backend.prompts).items()}

    @property
    def trouble(self) -> RunStopped | None:
        """The stop for a learned model that answers nothing. It needs a person, since every record is paid for."""
        backends = (session.backend for session in self.sessions.values())
        for settings, cause in (*self._unusable, *((backend.settings, backend.why_unused) for backend in backends)):
            if cause:
                message = f"The fallback answers every record in place of {settings.name}, since {cause}."
                fix = f"Take it out of the pipeline, or learn it again: {settings.learn_command}"
                return RunStopped(StopReason.LEARNED_MODEL, f"{message}\n{fix}")
        return None

    @property
    def check_results(self) -> dict[str, CheckResults]:
        return {key: found for each in self.sessions.values() for key, found in each.backend.check_results.items()}

    def resume_checks(self, stored: dict[str, CheckResults]) -> None:
        for each in self.sessions.values():
            each.backend.resume_checks(stored)

    def suspect_cuts(self, counts: Iterable[tuple[str, int]]) -> None:
        """Each count of input tokens comes with the name of the model whose prompt it showed to be cut."""
        for (name, count), session in product(counts, self.sessions.values()):
            if session.backend.settings.name == name:
                session.backend.suspect_a_cut_at(count)

    def take_up(self, job: Job) -> None:
        """Learn again what the record's stored answers showed of the part size."""
        for answer in job.answers:
            if answer.model in self.sessions and answer.fingerprint == self.brief.fingerprint:
                self.sessions[answer.model].learn(job, answer)

    async def next_step(self, job: Job, latest: Answer | None = None) -> list[Task] | Conclusion:
        """Plan, and have the user's schema validate each merged answer on the way. `latest` is not stored yet."""
        answers = self.planner.answers_of(job, latest)
        if not answers and (job.reusable or job.fill) and (conclusion := await self._free.before_asking(job)):
            return conclusion
        while isinstance(step := self.planner.plan(job, answers), InParts):
            verdict = await self._context.check_whole(step.merged.answer, job)
            if isinstance(verdict, Rejected):
                tries = self._run.max_attempts if step.model in self.sessions else 0
                if isinstance(after := step.after_validation(verdict, tries), list):
                    return self.planner.completed(job, after)
                verdict = after
            answers.append(Answer(step.model, WHOLE, verdict, self.brief.fingerprint))
        if job.fill and isinstance(step, Conclusion) and getattr(step.verdict, "reason", None) is Reason.NO_MATCH:
            return await self._free.when_a_fill_finds_nothing(job, job.fill, step)
        return step

    def answer_in(self, share: Share, item: Task, records: int) -> Answer:
        """`item` was one of that many records in a request."""
        scope = item.scope if share.is_answered else replace(item.scope, shared=records)
        return Answer(item.model, scope, share.verdict, self.brief.fingerprint)

    def outcome(self, job: Job, conclusion: Conclusion, attempts: Sequence[Attempt] = ()) -> Outcome:
        # The audit trail tells why a model was passed over, where none of its replies does.
        notes = [
            Attempt("verdict", self._name(each.model), WHOLE, error=_told(each.verdict))
            for each in conclusion.earlier
            if each.is_from_parts and isinstance(each.verdict, Rejected)
        ]
        verdict, model = conclusion.verdict, self._name(conclusion.model)
        for each in conclusion.earlier:
            self.sessions[each.model].backend.compare_with_final(each.verdict, verdict)
        if conclusion.is_reused and model != NO_MODEL:
            notes.append(Attempt("reuse", model, WHOLE))
        if job.fill and isinstance(verdict, Rejected):
            attempts = [*attempts, Attempt("unfilled", model, WHOLE, error=_told(verdict))]
        is_about_the_text = getattr(verdict, "reason", None) is not Reason.PROVIDER_ERROR
        return Outcome(
            job,
            verdict,
            model,
            [*notes, *attempts],
            parts=conclusion.parts,
            reusable=verdict if job.twin_key and is_about_the_text and not conclusion.is_reused else None,
            is_reused=conclusion.is_reused,
        )

    def _name(self, label: str) -> str:
        return self.sessions[label].backend.settings.name if label in self.sessions else label

    async def close(self) -> None:
        for session in self.sessions.values():
            await session.close()

    def _available(self, settings: ModelSettings, context: RunContext) -> Backend | None:
        """The model's backend. None for a learned model that cannot answer, if another model follows it."""
        try:
            return backend_for(settings, context)
        except ModelUnavailable as error:
            cause, fix = f"{settings.name} cannot answer: {error}.", f"To learn it: {settings.learn_command}"
            if not context.has_next_model:
                other_fix = "Name another model, or add one after it under [[fallback]]."
                kind = UnusableModelError if settings.learned_file.exists() else ConfigError
                raise kind(f"{cause} {other_fix}\n{fix}") from None
            log.warning("%s Every record goes to the fallback.\n%s", cause, fix)
            if settings.learned_file.exists():
                self._unusable.append((settings, str(error)))
            return None


def _told(rejected: Rejected) -> str:
    return f"{rejected.reason}: {'; '.join(map(str, rejected.problems))}"


def _check_price(backend: Backend, run: RunSettings) -> None:
    if run.max_cost is not None and not backend.price:
        price = worded("price = { input = ..., output = ... }", for_apply='price={"input": ..., "output": ...}')
        is_first = backend.settings.section == "model"
        where = worded(" under [model]", for_apply="") if is_first else " under its [[fallback]]"
        raise ConfigError(
            f"{setting('run.max_cost')} needs a price, and none is known for {backend.settings.name} at this endpoint. "
            f"Add {price}{where}, in US dollars per million tokens."
        )
