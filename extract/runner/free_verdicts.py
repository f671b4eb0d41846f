"""Verdicts that take no request: from the answer to the same text, or from the row that is to be filled."""

from dataclasses import replace

from extract.backends.base import UserCode
from extract.planning.planner import Conclusion
from extract.planning.record_planner import RecordPlanner
from extract.records import Accepted, Answer, Fill, Job, JsonObject, Reason, Rejected, Verdict
from extract.schema.asking import Brief

# In place of a label, where no model was asked.
NO_MODEL = ""


class FreeVerdicts:
    def __init__(self, brief: Brief, planner: RecordPlanner, user_code: UserCode) -> None:
        self._brief = brief
        self._planner = planner
        self._user_code = user_code

    async def before_asking(self, job: Job) -> Conclusion | None:
        reused = await self._reused(job, job.reusable) if job.reusable else None
        return reused or (await self._of_the_stored_row(job, job.fill) if job.fill else None)

    async def when_a_fill_finds_nothing(self, job: Job, fill: Fill, no_match: Conclusion) -> Conclusion:
        """New fields are then empty. A value that the row has is given up only for an explicit null."""
        if self._brief.filling(fill.fields).would_replace_a_value(fill.answer):
            return no_match
        return replace(no_match, verdict=await self._user_code.validate({}, job))

    async def _reused(self, job: Job, earlier: Answer) -> Conclusion | None:
        verdict = earlier.verdict
        if isinstance(verdict, Rejected) and job.corrections:
            return None
        if isinstance(verdict, Accepted):
            if isinstance(verdict := await self._validate_whole(verdict.answer, job), Rejected):
                return None
        elif verdict.reason is Reason.VALIDATOR_ERROR and verdict.answer is not None:
            # What the validator lacked may be there by now.
            verdict = await self._validate_whole(verdict.answer, job)
        return replace(self._planner.concluded(job, Conclusion(verdict, earlier.model)), is_reused=True)

    async def _of_the_stored_row(self, job: Job, fill: Fill) -> Conclusion | None:
        """For a fill that has nothing to ask, or whose row fails in a field that it would not change."""
        if job.is_asked_again and fill.fields:
            return None
        verdict = await self._validate_whole(fill.answer, job)
        is_hopeless = isinstance(verdict, Rejected) and not all(map(job.can_mend, verdict.problems))
        return Conclusion(verdict, NO_MODEL) if is_hopeless or not fill.fields else None

    async def _validate_whole(self, answer: JsonObject, job: Job) -> Verdict:
        return await self._user_code.validate(answer, replace(job, fill=None))
