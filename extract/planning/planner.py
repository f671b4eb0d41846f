"""From a job and the answers that it has so far: the next tasks, an answer to validate, or the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from extract.config.pipeline import LEARNED_PREFIX
from extract.planning.part_size import PartSize
from extract.planning.parts import InParts, WithOwnParts, kind_of_size, task_about
from extract.planning.showing import Showing, seen_in
from extract.records import Accepted, Input, Part, Problem, Reason, Rejected, Span, Verdict
from extract.schema.layout import has_lists
from extract.schema.validation import Schema
from extract.tasks import WHOLE, Answer, Job, Scope, Task

# Another model may do better on these. The other reasons are the text's, the schema's or the database's.
FOR_THE_NEXT_MODEL = (
    Reason.INVALID,
    Reason.TRUNCATED,
    Reason.TOO_LONG,
    Reason.REFUSED,
    Reason.PROVIDER_ERROR,
    Reason.INCOMPLETE,
)
_OF_THE_SCHEMA = (Reason.INVALID, Reason.VALIDATOR_ERROR)
# A text of one line up to this long has too few items for a model to give up on.
_SHORT_LINE = 100


@dataclass(slots=True)
class Conclusion:
    verdict: Verdict
    # The label of the model whose answer it is.
    model: str
    parts: tuple[Part, ...] = ()
    # Whether the verdict was reached in planning or merging, so that no single reply shows it.
    is_from_parts: bool = False
    # The conclusions of the models that were tried before this one.
    earlier: Sequence["Conclusion"] = ()
    # Whether it is the verdict on the same text under another id.
    is_reused: bool = False
    # Whether the job's goal knew it with no request.
    is_known: bool = False
    # The pages that went as images to its model.
    seen: tuple[Span, ...] = ()

    def saw_pages(self, input: Input) -> bool:
        """Return whether its model was shown images, and among them every page that may say more than its text."""
        pages = (page for page in input.pages if page.picture and page.picture.adds_to_text)
        return bool(self.seen) and all(page.is_within(self.seen) for page in pages if page.text)


# `InParts` stands for a merged answer that the user's schema has yet to validate.
Step = list[Task] | InParts | Conclusion


class Planner:
    """Plans in one schema. `sizes` has each model by its label, in the order that they are tried.

    `of_a_row` is the schema that a person's corrections are made in, if that is another.
    """

    def __init__(self, schema: Schema, sizes: Mapping[str, PartSize], of_a_row: Schema | None = None) -> None:
        self._schema, self._of_a_row = schema, of_a_row or schema
        self._sizes = sizes
        self._first, self._last = next(iter(sizes)), [*sizes][-1]
        self._has_lists = has_lists(schema.document)

    def plan(self, job: Job, answers: Sequence[Answer], *, all_at_once: bool = False) -> Step:
        """Return the job's next step. With `all_at_once`, no part goes ahead of the others to try its size."""
        # Nearly every record takes these two steps and no other.
        if not (answers or job.row.input.page_bounds or self._sizes[self._first].must_split(job.text)):
            return [self.task_for(job, self._first, WHOLE)]
        last, passed = answers[-1] if answers else None, ""
        if last and last.scope.is_whole and isinstance(last.verdict, Accepted):
            if len(answers) == 1 and last.model == self._first and not self._may_lack_items(job, last.model):
                return self.concluded(job, [Conclusion(last.verdict, last.model, seen=last.scope.images)])
            passed = last.model
        # A model that has left the pipeline is asked nothing more, but an answer that it finished is paid for.
        for model in dict.fromkeys(answer.model for answer in answers if answer.model not in self._sizes):
            step = self._plan_for(job, model, kind_of_size(self._schema)(), answers)
            if isinstance(step, InParts):
                return step
            if isinstance(step, Conclusion) and not _is_for_the_next_model(job, step.verdict):
                return self.concluded(job, [step])
        conclusions: list[Conclusion] = []
        for model, size in self._sizes.items():
            step = self._plan_for(job, model, replace(size, all_at_once=True) if all_at_once else size, answers)
            if not isinstance(step, Conclusion):
                # A model may have been put in front of the one that has just answered.
                if passed in self._sizes and passed != model and isinstance(step, list):
                    step = self._plan_for(job, passed, self._sizes[passed], answers)
                return self.concluded(job, [*conclusions, step]) if isinstance(step, Conclusion) else step
            conclusions.append(step)
            if not _is_for_the_next_model(job, step.verdict):
                break
        return self.concluded(job, conclusions)

    def task_for(self, job: Job, model: str, scope: Scope) -> Task:
        """Make the task for a scope. That for a choice lacks its text, which reading a reply does not need."""
        size = self._sizes.get(model) or PartSize()
        if scope.spans:
            return task_about(job, model, scope)
        if scope.choices:
            return Task(job, model, scope, "")
        return Task(job, model, scope, job.text, can_split=size.can_split(len(job.text)))

    def _plan_for(self, job: Job, model: str, size: PartSize, answers: Sequence[Answer]) -> Step:
        own = [answer for answer in answers if answer.model == model]
        if not job.row.input.page_bounds:
            return self._after(own, job, model, size, has_too_many_images=False)
        showing, can_split = Showing(job, model, size.sight), size.setting != "off"
        step = self._after(own, job, model, size, has_too_many_images=can_split and showing.needs_parts)
        if isinstance(step, Conclusion):
            step.seen = seen_in(own)
        elif isinstance(step, list):
            later = takewhile(model.__ne__, reversed([*self._sizes]))
            another_may_see = any(self._sizes[other].sight.may_see for other in later)
            if obstacle := showing.obstacle(can_split=can_split, another_may_see=another_may_see):
                return Conclusion(obstacle, model, is_from_parts=True)
        return step

    def _after(self, own: list[Answer], job: Job, model: str, size: PartSize, *, has_too_many_images: bool) -> Step:
        """Return what follows from one model's own answers."""
        if model == self._last:
            # If the last model has passed the record on, the next has left the pipeline, so this one is asked again.
            own = [answer for answer in own if not _is_passed_on(answer.verdict)]
        wholes = [answer for answer in own if answer.scope.is_whole]
        whole = wholes[-1].verdict if wholes else None
        has_parts = size.setting != "off" and any(answer.scope.part for answer in own)
        is_too_much = isinstance(whole, Rejected) and whole.wants_less_text and size.can_split(len(job.text))
        if whole is None and not (has_parts or has_too_many_images or size.must_split(job.text)):
            return [self.task_for(job, model, WHOLE)]
        if whole is not None and not (has_parts or is_too_much):
            # A second verdict on the whole is that on its completed answer.
            is_final = len(wholes) > 1 or not self._may_lack_items(job, model)
            return Conclusion(whole, model) if is_final else self._completed(job, model, size, own, whole)
        if isinstance(self._schema, WithOwnParts):
            found = self._schema.next_step(job, model, size, own)
            return found if isinstance(found, list) else Conclusion(found, model, is_from_parts=True)
        in_parts = InParts(job, model, size, own, self._schema.shape)
        # Beside parts, a verdict on the whole is either the refusal that led to them, or their merged answer's.
        step = in_parts.next_step() if whole is None or is_too_much else whole
        if step is None:
            return in_parts
        return step if isinstance(step, list) else Conclusion(step, model, in_parts.parts, is_from_parts=True)

    def _may_lack_items(self, job: Job, model: str) -> bool:
        """Whether the answer's lists are worth completing. A learned model can only be asked about a whole text."""
        is_short = len(job.text) <= _SHORT_LINE and "\n" not in job.text
        return self._has_lists and job.goal.completes_lists and not is_short and not model.startswith(LEARNED_PREFIX)

    def _completed(self, job: Job, model: str, size: PartSize, own: Sequence[Answer], whole: Verdict) -> Step:
        """Complete the lists of an answer to the whole text. One that failed may have failed for what it lacks."""
        if whole.answer is None or (isinstance(whole, Rejected) and whole.reason not in _OF_THE_SCHEMA):
            return Conclusion(whole, model)
        in_parts = InParts(job, model, size, own, self._schema.shape, job.goal.as_asked(whole.answer))
        if step := in_parts.next_step():
            return step if isinstance(step, list) else Conclusion(step, model, is_from_parts=True)
        # Of a stored answer, only what the model said is kept, and not what the validators made of it.
        is_stored = isinstance(whole, Accepted) and any(answer.verdict is whole for answer in job.answers)
        return in_parts if is_stored or any(answer.scope.stretches for answer in own) else Conclusion(whole, model)

    def concluded(self, job: Job, conclusions: list[Conclusion]) -> Conclusion:
        """Make the job's verdict of the models' conclusions, with a person's corrections laid over a reject."""
        last, corrections = conclusions[-1], job.row.corrections
        if isinstance(last.verdict, Rejected):
            last = _for_review(conclusions) if last.verdict.reason is not Reason.NO_MATCH else last
        verdict = last.verdict
        if isinstance(verdict, Rejected) and corrections:
            verdict = replace(verdict, answer=self._of_a_row.corrected(verdict.answer or {}, corrections))
        if job.row.corrections_outdated:
            told = "a person corrected this for an earlier text; check that it holds"
            others = verdict.problems if isinstance(verdict, Rejected) else []
            problems = [Problem(told, path) for path in corrections] + others
            verdict = Rejected(Reason.TEXT_CHANGED, problems, verdict.answer)
        return Conclusion(verdict, last.model, last.parts, earlier=conclusions[:-1], seen=last.seen)


def _is_passed_on(verdict: Verdict) -> bool:
    return isinstance(verdict, Rejected) and verdict.reason is Reason.PASSED_ON


def _is_for_the_next_model(job: Job, verdict: Verdict) -> bool:
    if not (isinstance(verdict, Rejected) and verdict.reason in FOR_THE_NEXT_MODEL):
        return _is_passed_on(verdict)
    return any(map(job.can_mend, verdict.problems))


def _for_review(conclusions: list[Conclusion]) -> Conclusion:
    """Return the last model's verdict. If it gave no values, a reviewer starts from those of an earlier model."""
    last = conclusions[-1]
    given = (found for found in reversed(conclusions) if not _is_passed_on(found.verdict))
    earlier = next((found for found in given if found.verdict.answer is not None), last)
    if earlier is last or not (isinstance(last.verdict, Rejected) and isinstance(earlier.verdict, Rejected)):
        return last
    problems = [*last.verdict.problems, *earlier.verdict.problems]
    verdict = Rejected(last.verdict.reason, problems, earlier.verdict.answer)
    return Conclusion(verdict, earlier.model, earlier.parts, seen=earlier.seen)
