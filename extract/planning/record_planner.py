"""Planning for any job. A fill is planned as a record with a smaller schema, and a short record may share a request."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from extract.planning.part_size import PartSize
from extract.planning.planner import Conclusion, Planner, Step
from extract.planning.sharing import RequestSize, can_share
from extract.records import Answer, FieldPath, Job, Rejected, Scope, Task
from extract.schema.asking import Brief


class RecordPlanner:
    """The sizes are each model's, by its label, in the order that they are tried."""

    def __init__(
        self, brief: Brief, part_sizes: Mapping[str, PartSize], request_sizes: Mapping[str, RequestSize]
    ) -> None:
        self._brief = brief
        self._request_sizes = request_sizes
        self._shares = any(each.setting > 1 for each in request_sizes.values())
        self._of_all_fields = Planner(brief.schema, part_sizes)

        @lru_cache(maxsize=64)
        def of_a_fill(fields: tuple[FieldPath, ...]) -> Planner:
            return Planner(brief.filling(fields), part_sizes)

        self._of_a_fill = of_a_fill

    def answers_of(self, job: Job, latest: Answer | None = None) -> list[Answer]:
        """The job's answers that still apply. One for another schema or for other fields cannot be merged."""
        answers = [each for each in self._current(job) if not each.scope.shared] if job.answers else []
        answers += [latest] if latest else []
        return [replace(each, scope=replace(each.scope, fill=())) for each in answers] if job.fill else answers

    def plan(self, job: Job, answers: Sequence[Answer], *, all_at_once: bool = False) -> Step:
        step = self._planner_of(job).plan(job, answers, all_at_once=all_at_once)
        return self.completed(job, step) if isinstance(step, list) else step

    def item_for(self, job: Job, model: str, scope: Scope) -> Task:
        """A task that was sent earlier, as far as reading its reply needs it."""
        return replace(self._of_all_fields.item_for(job, model, scope), scope=scope)

    def concluded(self, job: Job, conclusion: Conclusion) -> Conclusion:
        return self._planner_of(job).concluded(job, [conclusion])

    def completed(self, job: Job, items: list[Task]) -> list[Task]:
        """Add a fill's fields and note to each item, and set how many records may share its request."""
        for item in items:
            if job.fill:
                item.scope = replace(item.scope, fill=job.fill.fields)
                known = self._brief.filling(job.fill.fields).known(job.fill.answer, item.text, job.text)
                item.note = "\n".join(filter(None, [known, item.note]))
            # A check of a learned model does not wait to share a request, since that model stores rows meanwhile.
            if self._shares and item.model in self._request_sizes and can_share(item) and not job.is_check:
                item.most_together = min([self._request_sizes[item.model].most, *self._limits(job, item.model)])
        return items

    def _limits(self, job: Job, model: str) -> list[int]:
        """The limits that the record's failed shared requests have put on how many may share its next."""
        shared = (each.verdict for each in self._current(job) if each.scope.shared and each.model == model)
        return [each.room or 1 for each in shared if isinstance(each, Rejected)]

    def _current(self, job: Job) -> list[Answer]:
        asked = self._brief.fingerprint, job.fill.fields if job.fill else ()
        return [each for each in job.answers if (each.fingerprint, each.scope.fill) == asked]

    def _planner_of(self, job: Job) -> Planner:
        return self._of_a_fill(job.fill.fields) if job.fill else self._of_all_fields
