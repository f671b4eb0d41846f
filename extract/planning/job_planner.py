"""Planning for any job: in the schema that its goal asks in, and with a request shared where the text is short."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from extract.page_images import Sight
from extract.planning.part_size import PartSize
from extract.planning.planner import Conclusion, Planner, Step
from extract.planning.sharing import RequestSize, can_share
from extract.planning.showing import Showing, refuses_images
from extract.records import Rejected
from extract.schema.asking import Brief
from extract.tasks import WHOLE, Answer, Job, Scope, Task


class JobPlanner:
    """Gives each job to a `Planner` for its goal. The sizes are by label, in the order that the models are tried."""

    def __init__(
        self, brief: Brief, part_sizes: Mapping[str, PartSize], request_sizes: Mapping[str, RequestSize]
    ) -> None:
        self._brief = brief
        self._part_sizes = part_sizes
        self._request_sizes = {label: size for label, size in request_sizes.items() if size.setting > 1}
        self._planner_for = lru_cache(maxsize=64)(self._new_planner)
        self._of_whole_rows = self._new_planner(WHOLE, None)

    def answers_of(self, job: Job, latest: Answer | None = None) -> list[Answer]:
        """Return the answers that a `Planner` can go on from, with scopes that say nothing of the goal."""
        answers = [answer for answer in self._current(job) if not answer.scope.shared] if job.answers else []
        answers += [latest] if latest else []
        if job.row.input.page_bounds:
            answers = [answer for answer in answers if not refuses_images(answer)]
        if job.goal.subject is WHOLE:
            return answers
        return [replace(answer, scope=answer.scope.about(WHOLE)) for answer in answers]

    def plan(self, job: Job, answers: Sequence[Answer], *, all_at_once: bool = False) -> Step:
        step = self._planner_of(job).plan(job, answers, all_at_once=all_at_once)
        return self.prepared(job, step) if isinstance(step, list) else step

    def task_for(self, job: Job, model: str, scope: Scope) -> Task:
        """Make a task again that was sent earlier, as far as reading its reply needs it."""
        task = replace(self._of_whole_rows.task_for(job, model, scope), scope=scope)
        if scope.images:
            task.images = Showing(job, model, Sight("always")).images_at(scope.images)
        return task

    def concluded(self, job: Job, conclusion: Conclusion) -> Conclusion:
        return self._planner_of(job).concluded(job, [conclusion])

    def prepared(self, job: Job, tasks: list[Task]) -> list[Task]:
        """Give each task its images, let the goal add to it, and set how many records may share its request."""
        if job.row.input.page_bounds:
            showing = Showing(job, tasks[0].model, self._part_sizes[tasks[0].model].sight)
            tasks = [task.with_images(showing.images_for(task.scope)) for task in tasks]
        is_spot_check = bool(job.answers) and any(
            isinstance(answer.verdict, Rejected) and answer.verdict.is_for_a_spot_check for answer in job.answers
        )
        for task in tasks:
            if job.goal.subject is not WHOLE:
                task.scope = task.scope.about(job.goal.subject)
            task.is_spot_check = is_spot_check
            job.goal.prepare(task)
            # A spot check does not wait to share a request, since the learned model stores rows meanwhile.
            if task.model in self._request_sizes and can_share(task) and not is_spot_check:
                task.most_together = min([self._request_sizes[task.model].most, *self._limits(job, task.model)])
        return tasks

    def _limits(self, job: Job, model: str) -> list[int]:
        """Return the limits that the job's failed shared requests have put on how many may share its next."""
        shared = (answer.verdict for answer in self._current(job) if answer.scope.shared and answer.model == model)
        return [verdict.most_together or 1 for verdict in shared if isinstance(verdict, Rejected)]

    def _current(self, job: Job) -> list[Answer]:
        """Return the answers that were given under today's schema and for this goal. No other can be merged."""
        asked = self._brief.fingerprint, job.goal.subject
        return [answer for answer in job.answers if (answer.fingerprint, answer.scope.subject) == asked]

    def _planner_of(self, job: Job) -> Planner:
        goal = job.goal
        if goal.subject is WHOLE and goal.first_model is None:
            return self._of_whole_rows
        return self._planner_for(goal.subject, goal.first_model)

    def _new_planner(self, subject: Scope, first_model: str | None) -> Planner:
        labels = list(self._part_sizes)
        tried = labels[labels.index(first_model) :] if first_model in labels else labels
        sizes = {label: self._part_sizes[label] for label in tried}
        return Planner(self._brief.asking(subject).schema, sizes, self._brief.schema)
