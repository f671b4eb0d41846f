"""One model's work on a record that takes more than one answer: cover the text, complete its lists, and correct."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from extract import records
from extract.planning import choices, part_size
from extract.planning.excerpts import Excerpt
from extract.planning.leftovers import MOST_TIMES_ASKED, Leftovers, problem_of_a_repeat, question_about_repeats
from extract.planning.merge import Merged, merge
from extract.planning.part_size import MAX_PARTS, NEARLY, SHORTEST_WITH_SEVERAL_ITEMS, PartSize, load_of
from extract.planning.placing import Reading, is_empty
from extract.planning.showing import Showing, seen_in
from extract.records import Accepted, Part, Problem, Reason, Rejected, Span, Verdict
from extract.schema.asking import value_at
from extract.schema.layout import TypeNode
from extract.schema.validation import Schema
from extract.tasks import WHOLE, Answer, Job, Scope, Task
from extract.text import counted, excerpt

PART_NOTE = (
    "This is one part of a longer record, and the other parts are read separately. "
    "Give only what this part states, with every list item in it, and null for the rest."
)
HEADINGS_NOTE = "The lines before a […] mark may be earlier headings, which say what the lines below them mean."
STRETCHES_NOTE = (
    "These are passages of a longer record, whose other lines have been read. Give every list item that they hold, "
    "and null for the rest. They may hold none: leave out totals, and all else that the lists are not meant to have."
)
REPEATS_NOTE = (
    "These are passages of one record. Give its lists as far as these passages show them, and null for the rest. "
    "Give an item once if they only mention it again, and once for each place if each is an item of its own."
)
# The passages and the candidates are denser in tokens than the text, and a re-ask needs room too.
_SHARE_FOR_CHOICES = 0.6
_LEAST_ROOM_FOR_CHOICES = 600
_ROOM_FOR_SOME_ITEMS = 3000
# The most questions that one model is asked about one record, whatever their kind.
MAX_QUESTIONS = 3 * MAX_PARTS


class WithOwnParts(Schema, ABC):
    """A schema whose answers are not values to be merged, and which has its own way with a long text."""

    size: type[PartSize]

    @abstractmethod
    def next_step(self, job: Job, model: str, size: PartSize, answers: Sequence[Answer]) -> list[Task] | Verdict:
        """Return the parts that one model's answers leave to ask about, or the verdict that they add up to."""


def kind_of_size(schema: Schema) -> type[PartSize]:
    return schema.size if isinstance(schema, WithOwnParts) else PartSize


class InParts:
    """One model's answers to a job, oldest first, and what they leave to ask.

    `whole` has the values of its answer to the whole text, if it gave one.
    """

    def __init__(
        self,
        job: Job,
        model: str,
        size: PartSize,
        answers: Sequence[Answer],
        root: TypeNode,
        whole: records.JsonObject | None = None,
    ) -> None:
        self._job = job
        self.model = model
        self._size = size
        self._root = root
        self._answers = answers
        self._tries = Counter(answer.scope for answer in answers)
        # The values that each question gave. A correction that gave none leaves the earlier ones standing.
        self._read: dict[Scope, records.JsonObject] = {} if whole is None else {WHOLE: whole}
        self._choices: dict[Scope, records.JsonObject] = {}
        self._failed: dict[Scope, Rejected] = {}
        for answer in answers:
            self._take(answer)

    def _take(self, answer: Answer) -> None:
        scope, verdict = answer.scope, answer.verdict
        if isinstance(verdict, Accepted) and scope.choices:
            self._choices[scope] = verdict.answer
        elif scope.spans and verdict.answer is not None and _is_worth_merging(verdict):
            self._read[scope] = verdict.answer
        elif isinstance(verdict, Rejected) and scope.stretches and verdict.reason is Reason.NO_MATCH:
            self._read[scope] = {}
        elif isinstance(verdict, Rejected) and scope not in self._read and scope not in self._choices:
            if scope.part and verdict.reason is Reason.NO_MATCH:
                self._read[scope] = {}
            else:
                self._failed[scope] = verdict

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(sorted(scope.part for scope in self._read if scope.part))

    @cached_property
    def seen(self) -> tuple[Span, ...]:
        return seen_in(self._answers)

    @cached_property
    def _showing(self) -> Showing:
        return Showing(self._job, self.model, self._size.sight)

    def next_step(self) -> list[Task] | Rejected | None:
        """Return the next tasks or a reject, or None when the merged answer is ready to be validated."""
        if WHOLE not in self._read and (step := self._to_cover_the_text()):
            return step
        return self._to_complete_the_lists() or self._to_choose()

    @cached_property
    def merged(self) -> Merged:
        chosen = {path: value_at(answer, path) for scope, answer in self._choices.items() for path in scope.choices}
        merged = merge(self._job.text, self._root, self._readings, chosen)
        # A person's value overrides whatever the model would choose.
        merged.leave_as_they_are(self._job.row.corrections)
        return merged

    @cached_property
    def _readings(self) -> list[Reading]:
        def order(scope: Scope) -> tuple[bool, int]:
            return bool(scope.stretches), scope.part.new_from if scope.part else 0

        return [Reading(self._job.text, scope, self._read[scope], self.seen) for scope in sorted(self._read, key=order)]

    def _may_ask(self, scopes: Sequence[Scope]) -> bool:
        """Whether these are new and within the limit, so that no mistake in planning can run up a bill."""
        return len(self._answers) + len(scopes) <= MAX_QUESTIONS and not any(map(self._tries.get, scopes))

    def _to_cover_the_text(self) -> list[Task] | Rejected | None:
        for scope, verdict in self._failed.items():
            if scope.part and not self._is_worth_dividing(scope, verdict):
                start, end = scope.part.span
                where = f"In characters {start + 1:,} to {end:,} of {len(self._job.text):,}"
                problems = [Problem(f"{where}: {problem}", span=(start, end)) for problem in verdict.problems]
                # No answer is kept, so that neither a looser schema nor a reviewer accepts a record that lacks a part.
                return Rejected(verdict.reason, problems)
        if gaps := list(self._gaps()):
            return self._cover(gaps)
        if all(map(is_empty, self._read.values())):
            return Rejected(Reason.NO_MATCH, [Problem("The model found nothing to extract in any part.")])
        return None

    def _is_worth_dividing(self, scope: Scope, verdict: Rejected) -> bool:
        was_cut_off = verdict.reason is Reason.TRUNCATED
        return verdict.wants_less_text and (was_cut_off or self._size.can_split(_length(scope)))

    def _to_complete_the_lists(self) -> list[Task] | Rejected | None:
        """Ask about the lines that gave no item. Whether a list has repeats comes first, since it decides which."""
        text, size = self._job.text, self._size_for_stretches()
        failures = [verdict for scope, verdict in self._failed.items() if scope.stretches]
        may_go_on = all(verdict.wants_less_text for verdict in failures)
        if unsure := {path: found for path, found in self.merged.lists.items() if found.unsure}:
            scopes = list(dict.fromkeys(question_about_repeats(found, size) for found in unsure.values()))
            if may_go_on and self._may_ask(scopes):
                return [task_about(self._job, self.model, scope) for scope in scopes]
            return self._incomplete([problem_of_a_repeat(path, found) for path, found in unsure.items()], failures)
        if not (leftovers := Leftovers(self.merged)).pieces:
            return None
        scopes = leftovers.questions(size, all_at_once=self._size.all_at_once)
        if may_go_on and not leftovers.is_hopeless() and self._may_ask(scopes):
            return [task_about(self._job, self.model, scope) for scope in scopes]
        problems = []
        for path, count in Counter(piece.path for piece in leftovers.pieces).items():
            first = next(piece for piece in leftovers.pieces if piece.path == path)
            shown = excerpt(" ".join(text[first.unit : first.span[1]].split()), 80)
            left = f'may lack items from {counted(count, "place")} in the text, the first at "{shown}"'
            problems.append(Problem(f"{left}. Add them, or accept the list as it is", path, first.span))
        return self._incomplete(problems, failures)

    def _incomplete(self, problems: list[Problem], failures: Sequence[Rejected]) -> Rejected:
        causes = [Problem(f"Asking about that failed: {verdict.message}") for verdict in failures[-1:]]
        gave_up = Problem(f"The model did not settle that, and is asked about no line over {MOST_TIMES_ASKED} times.")
        conflicts = choices.unsettled(self.merged.conflicts)
        return Rejected(Reason.INCOMPLETE, [*problems, *(causes or [gave_up]), *conflicts], self.merged.answer)

    def _size_for_stretches(self) -> int:
        """Return as many characters as the model has answered about, and fewer than any that were too much."""
        text = self._job.text
        answered = (_length(scope) + scope.headings or len(text) for scope in self._read if not scope.stretches)
        sizes = [max(*answered, _ROOM_FOR_SOME_ITEMS), *filter(None, [self._size.size])]
        for scope, verdict in self._failed.items():
            if scope.stretches and verdict.wants_less_text:
                sizes.append(part_size.refused_length(len(Excerpt(text, scope).text), verdict) // 2)
        return max(min(sizes), SHORTEST_WITH_SEVERAL_ITEMS)

    def _to_choose(self) -> list[Task] | Rejected | None:
        if not self.merged.conflicts:
            return None
        scope = Scope(choices=tuple(self.merged.conflicts))
        if self._may_ask([scope]):
            return [self._choice_task(scope, self.merged)]
        problems, failure = choices.unsettled(self.merged.conflicts), self._failed.get(scope)
        if not failure or failure.reason is Reason.NO_MATCH:
            return Rejected(Reason.INVALID, problems, self.merged.answer)
        problems += [Problem(f"No choice was made: {cause}") for cause in failure.problems]
        return Rejected(failure.reason, problems, self.merged.answer)

    def after_validation(self, verdict: Rejected, max_attempts: int) -> list[Task] | Rejected:
        """Send each problem back to the questions that may have caused it. If one cannot go back, reject."""
        traced = [(problem, self._origins(problem)) for problem in verdict.problems]
        has_failed = {answer.scope for answer in self._answers if isinstance(answer.verdict, Rejected)}
        faults: dict[Scope, list[Problem]] = {}
        can_be_mended = verdict.reason is Reason.INVALID
        for problem, origins in traced:
            asked = [
                (scope, told)
                for scope, told in origins or self._suspects(problem)
                if self._tries[scope] < max_attempts and scope not in has_failed and not scope.is_whole
            ]
            can_be_mended &= bool(asked) and len(asked) >= len(origins)
            for scope, told in asked:
                faults.setdefault(scope, []).append(told)
        if can_be_mended and len(self._answers) + len(faults) <= MAX_QUESTIONS:
            return [self._correction(scope, problems) for scope, problems in faults.items()]
        placed = [
            replace(problem, span=origins[0][0].spans[0]) if origins and origins[0][0].spans else problem
            for problem, origins in traced
        ]
        return Rejected(verdict.reason, placed, verdict.answer)

    def _origins(self, problem: Problem) -> list[tuple[Scope, Problem]]:
        """Return the questions that gave the value which is wrong."""
        if not self._job.can_mend(problem):
            return []
        for scope in self._choices:
            if problem.within(scope.choices):
                return [(scope, problem)]
        sources = self.merged.sources_of(problem.path)
        return [(given.reading.scope, Problem(problem.message, given.path)) for given in sources]

    def _suspects(self, problem: Problem) -> list[tuple[Scope, Problem]]:
        """Return the questions that may have broken a rule of the whole, such as a sum, or missed a value."""
        if not self._job.can_mend(problem):
            return []
        told = Problem(
            f"together with the other parts, the record breaks this rule: {problem}. Look for a value that you left "
            "out, misread or should not have given. If there is none, give the same answer"
        )
        is_missing = bool(problem.path) and value_at(self.merged.answer, problem.path) is None
        readings = [reading for reading in self.merged.readings if reading.scope.spans]
        gave = [reading.scope for reading in readings if not is_empty(value_at(reading.answer, problem.path))]
        scopes = [reading.scope for reading in readings if reading.scope.part] if is_missing else gave
        return [(scope, told) for scope in [*scopes, *(() if problem.path else self._choices)]]

    def _correction(self, scope: Scope, problems: list[Problem]) -> Task:
        if scope.spans:
            task, answer = task_about(self._job, self.model, scope), self._read[scope]
        else:
            unchosen = merge(self._job.text, self._root, self._readings, {})
            task, answer = self._choice_task(scope, unchosen), self._choices[scope]
        return replace(task, to_correct=Rejected(Reason.INVALID, problems, answer), can_split=False)

    def _choice_task(self, scope: Scope, merged: Merged) -> Task:
        longest = max(part.end - part.start for part in self.parts)
        room = max(int(longest * _SHARE_FOR_CHOICES), _LEAST_ROOM_FOR_CHOICES)
        conflicts = {path: merged.conflicts.get(path) or merged.sources_of(path) for path in scope.choices}
        return Task(self._job, self.model, scope, *choices.question(self._job.text, conflicts, room))

    def _gaps(self) -> Iterator[Span]:
        position = 0
        for part in self.parts:
            if part.new_from > position:
                yield position, part.new_from
            position = max(position, part.end)
        if position < len(self._job.text):
            yield position, len(self._job.text)

    def _cover(self, gaps: list[Span]) -> list[Task] | Rejected:
        text, allowed = self._job.text, MAX_PARTS - len(self.parts)
        sizes = {gap: self._size_for(gap) for gap in gaps}
        scopes: list[Scope] = []
        # The estimate comes first, so that a text far past the limit is not split at all.
        if sum((end - start) / size for (start, end), size in sizes.items()) <= allowed:
            shorten = self._showing.in_whole_pages
            parts = (part_size.split(text, gap, size, self._load_for(gap), shorten) for gap, size in sizes.items())
            scopes = list(islice(chain.from_iterable(parts), allowed + 1))
        if not (0 < len(scopes) <= allowed and self._may_ask(scopes)):
            length = _length(scopes[0]) if scopes else min(sizes.values())
            message = (
                f"At {length:,} characters a part, its {len(text):,} characters need more than {MAX_PARTS:,} parts or "
                f"{MAX_QUESTIONS:,} questions, the limits. Use a model that takes more at once, or divide the text."
            )
            causes = [problem for verdict in list(self._failed.values())[-1:] for problem in verdict.problems]
            return Rejected(Reason.TOO_LONG, [Problem(message), *causes])
        tasks = [task_about(self._job, self.model, scope) for scope in scopes]
        return tasks[:1] if self._is_trying_a_size(tasks[0]) else tasks

    def _is_trying_a_size(self, first: Task) -> bool:
        """Whether one part goes ahead alone, so that a wrong size costs one request and not one for each part."""
        if self._size.all_at_once:
            return False
        was_just_refused = bool(self._answers) and self._answers[-1].scope in self._failed
        return was_just_refused or (not self._size.is_settled and self._size.is_trial(first.text))

    def _size_for(self, gap: Span) -> int:
        """Return the run's size, unless this stretch of this record was itself refused at about that size."""
        # Where only the images are too many, any text fits, also with its headings.
        size = self._size.size or len(self._job.text) * (1 + self._showing.needs_parts)
        for (start, end), verdict in self._too_much_in(gap):
            too_much = part_size.refused_length(end - start, verdict)
            if verdict.reason is not Reason.TRUNCATED and (verdict.room is not None or size >= NEARLY * too_much):
                size = min(size, too_much // 2)
        return size

    def _load_for(self, gap: Span) -> int | None:
        """Return the run's load, or less if an answer about this stretch of this record was cut off."""
        text = self._job.text
        # What one answer showed is a guess, which must not put the text past the limit of parts.
        least = 3 * load_of(text) // MAX_PARTS
        loads = [max(self._size.most_load, least)] if self._size.most_load else []
        for (start, end), verdict in self._too_much_in(gap):
            if verdict.reason is Reason.TRUNCATED and verdict.room:
                half = load_of(text[start:end]) // 2
                loads.append(max(part_size.load_that_fits(text[start:end], verdict.room), min(least, half)))
        return min(loads, default=None)

    def _too_much_in(self, gap: Span) -> Iterator[tuple[Span, Rejected]]:
        for scope, verdict in self._failed.items():
            start, end = scope.part.span if scope.part else (0, len(self._job.text))
            if verdict.wants_less_text and (scope.part or scope.is_whole) and start < gap[1] and gap[0] < end:
                yield (start, end), verdict


def task_about(job: Job, model: str, scope: Scope) -> Task:
    """Make the task about a part, or about some stretches."""
    text = Excerpt(job.text, scope).text
    note = PART_NOTE if scope.part else REPEATS_NOTE if scope.is_about_repeats else STRETCHES_NOTE
    note += f" {HEADINGS_NOTE}" * bool(scope.headings)
    return Task(job, model, scope, text, note, can_split=_length(scope) > SHORTEST_WITH_SEVERAL_ITEMS)


def cancels_other_parts(verdict: Verdict) -> bool:
    """Whether a record's other parts are not worth sending now: it will be split anew, or rejected."""
    return isinstance(verdict, Rejected) and verdict.reason is not Reason.NO_MATCH and not _is_worth_merging(verdict)


def _is_worth_merging(verdict: Verdict) -> bool:
    """Whether an answer has at most wrong values, which validating the whole finds again. A missing one it may not."""
    if isinstance(verdict, Accepted):
        return True
    given = verdict.answer
    return verdict.reason is Reason.INVALID and all(
        problem.path and value_at(given, problem.path) is not None for problem in verdict.problems
    )


def _length(scope: Scope) -> int:
    return sum(end - start for start, end in scope.spans)
