"""A job's steps from one answer to the next. Every answer is taken in here, however its request was sent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from extract.backends import RunContext, Share
from extract.planning import Conclusion, InParts, JobPlanner, in_view_of_unread
from extract.records import Accepted, Reason, Rejected, Verdict, united
from extract.runner.model_session import ModelSession
from extract.tasks import WHOLE, WHOLE_ROW, Answer, Attempt, Deferred, Job, Outcome, Task


class Steps:
    """Plans each job, and runs the user's validators between the planner's steps. `sessions` are by label."""

    def __init__(self, context: RunContext, sessions: Mapping[str, ModelSession]) -> None:
        self._context = context
        self._sessions = sessions
        self._by_schema = context.user_code.validate
        self.planner = JobPlanner(
            context.brief,
            {label: session.part_size for label, session in sessions.items()},
            {label: session.request_size for label, session in sessions.items()},
        )

    def take_up(self, job: Job) -> None:
        """Learn again what the job's stored answers showed of the part size."""
        for answer in job.answers:
            if answer.model in self._sessions and answer.fingerprint == self._context.brief.fingerprint:
                self._sessions[answer.model].learn(job, answer)

    async def next_step(self, job: Job, latest: Answer | None = None) -> list[Task] | Conclusion:
        """Return the job's next tasks, or its conclusion. `latest` is an answer that is not stored yet."""
        answers = self.planner.answers_of(job, latest)
        if not answers and (job.reusable or job.goal is not WHOLE_ROW) and (free := await self._unasked(job)):
            return free
        while isinstance(step := self.planner.plan(job, answers), InParts):
            verdict = await self._context.check_whole(step.merged.answer, job, step.seen)
            if isinstance(verdict, Rejected):
                tries = self._context.max_attempts if step.model in self._sessions else 0
                if isinstance(after := step.after_validation(verdict, tries), list):
                    return self.planner.prepared(job, after)
                verdict = after
            answers.append(Answer(step.model, WHOLE, verdict, self._context.brief.fingerprint))
        if isinstance(step, Conclusion) and isinstance(step.verdict, Rejected):
            row = job.row_after_seeing((*job.row.seen, *step.seen))
            step.verdict = await job.goal.after_rejection(step.verdict, row, self._by_schema)
        return step

    async def take_in(self, job: Job, answer: Answer, attempts: list[Attempt]) -> Outcome:
        """Return what to store for an answer: the job's verdict if that settles it, and else the answer itself.

        So the usual record takes one transaction, and no other answer is lost to a kill.
        """
        if answer.fingerprint != self._context.brief.fingerprint and not _outlasts_its_schema(job, answer):
            return Outcome(job, Deferred(), attempts=attempts)
        if answer.scope.is_whole and isinstance(step := await self.next_step(job, answer), Conclusion):
            return self.outcome(job, step, attempts, answer.fingerprint)
        return Outcome(job, Deferred(), attempts=attempts, answer=answer)

    def outcome(
        self, job: Job, conclusion: Conclusion, attempts: Sequence[Attempt] = (), fingerprint: str | None = None
    ) -> Outcome:
        """Return what to store for a conclusion, with the lines that it adds to the audit trail."""
        verdict, model, lines = conclusion.verdict, self._name(conclusion.model), []
        for earlier in conclusion.earlier:
            if monitor := self._sessions[earlier.model].backend.monitor:
                monitor.compare(earlier.verdict, verdict)
            if earlier.is_from_parts and isinstance(earlier.verdict, Rejected):
                # None of this model's replies shows why it was passed over.
                lines.append(Attempt("verdict", self._name(earlier.model), WHOLE, error=earlier.verdict.with_reason))
        if conclusion.is_reused and model:
            lines.append(Attempt("reuse", model, WHOLE))
        lines += [*attempts, *job.goal.audit(verdict, model)]
        is_about_the_text = getattr(verdict, "reason", None) is not Reason.PROVIDER_ERROR
        is_paid_for = not (conclusion.is_reused or conclusion.is_known)
        return Outcome(
            job,
            self._on_the_record(job, conclusion) if job.row.input.unread else verdict,
            model,
            lines,
            fingerprint,
            parts=conclusion.parts,
            reusable=verdict if job.twin_key and is_about_the_text and is_paid_for else None,
            is_reused=conclusion.is_reused,
            seen=united(*job.goal.seen, *conclusion.seen),
        )

    def _on_the_record(self, job: Job, conclusion: Conclusion) -> Verdict:
        """Return the verdict, given that something of the record was not read. With `many`, that is its list's."""
        if not job.goal.minds_unread():
            return conclusion.verdict
        shape = self._context.brief.asking(WHOLE).schema.shape
        saw_pages = conclusion.saw_pages(job.row.input)
        return in_view_of_unread(conclusion.verdict, job.row.input.unread, shape, saw_pages=saw_pages)

    async def _unasked(self, job: Job) -> Conclusion | None:
        """Return a conclusion that takes no request: from the answer to the same text, or from what the goal knows."""
        if job.reusable and (reused := await self._reused(job, job.reusable)):
            return reused
        known = await job.goal.without_a_request(job, self._by_schema)
        if known and job.goal.can_reject:
            return replace(self.planner.concluded(job, Conclusion(*known)), is_known=True)
        return Conclusion(*known) if known else None

    async def _reused(self, job: Job, earlier: Answer) -> Conclusion | None:
        verdict, seen = earlier.verdict, earlier.scope.images
        row = job.row_after_seeing(seen)
        if isinstance(verdict, Rejected) and job.row.corrections:
            return None
        if isinstance(verdict, Accepted):
            if isinstance(verdict := await job.goal.validate(verdict.answer, row, self._by_schema), Rejected):
                return None
        elif verdict.reason is Reason.VALIDATOR_ERROR and verdict.answer is not None:
            # What the validator lacked may be there by now.
            verdict = await job.goal.validate(verdict.answer, row, self._by_schema)
        return replace(self.planner.concluded(job, Conclusion(verdict, earlier.model, seen=seen)), is_reused=True)

    def _name(self, label: str) -> str:
        return self._sessions[label].backend.settings.name if label in self._sessions else label


def answer_in(share: Share, task: Task, records: int, fingerprint: str) -> Answer:
    """Return a task's answer from a request that so many records shared."""
    scope = task.scope if share.is_answered else replace(task.scope, shared=records)
    return Answer(task.model, scope, share.verdict, fingerprint)


def _outlasts_its_schema(job: Job, answer: Answer) -> bool:
    """Whether an answer to an earlier schema can be used. An invalid one has not had its chance with today's."""
    is_invalid = isinstance(answer.verdict, Rejected) and answer.verdict.reason is Reason.INVALID
    return answer.scope.is_whole and job.goal.takes_older_answers and not is_invalid
