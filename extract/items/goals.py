"""What is asked for under `many`: a record's list, one item of it, or the new fields of either."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from extract.items.matching import the_same_item
from extract.items.places import of_the_document, passage_of, places_of
from extract.items.storing import in_the_texts_order, items_in, store_list
from extract.planning import Excerpt
from extract.records import Accepted, JsonObject, Place, Problem, Reason, Rejected, Row, Span, Verdict, united
from extract.schema.asking import ITEM_NUMBER, ITEMS, Brief, as_list, example_values
from extract.schema.validation import Normaliser
from extract.store.rows import Writer, update_entries
from extract.store.schemas import Versions
from extract.store.tasks import keep_listed
from extract.store.work import Fill, Filling, SelfStoring, give_up
from extract.tasks import WHOLE, Answer, BySchema, Goal, Job, Outcome, Scope, Task
from extract.text import digest, dump_json

# If so many items from all over a list fail, the fault is the whole answer's, and is cheaper to mend in one request.
_SAMPLE = 10
_ALONE = "These are passages of a longer record. Give only the item that they hold; the other items have been read."
_NOT_GIVEN = Problem("that is not the item which was asked for; give that one again")


class ItemList(SelfStoring):
    """All the items of a record. Its verdict is no row: each item then becomes a job of its own."""

    gives_a_row = False

    def __init__(self, brief: Brief) -> None:
        self._brief = brief

    async def validate(self, answer: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        verdict = self._brief.asking(WHOLE).schema.validate(answer, None)
        if isinstance(verdict, Rejected):
            return verdict
        if not (items := of_the_document(verdict.answer[ITEMS], self._brief.schema.shape, row.input)):
            return Rejected(Reason.NO_MATCH, [Problem("The model found nothing to extract.")])
        verdict = Accepted({ITEMS: items}, {ITEMS: items})
        problems = []
        for position in (step * len(items) // _SAMPLE for step in range(_SAMPLE if len(items) >= _SAMPLE else 0)):
            found = await by_schema(items[position], row)
            if not (isinstance(found, Rejected) and found.reason is Reason.INVALID):
                return verdict
            problems += [replace(problem, path=(ITEMS, position, *problem.path)) for problem in found.problems]
        if not problems:
            return verdict
        problems[0] = replace(problems[0], message=f"{problems[0].message} (only some of the faulty items are listed)")
        return Rejected(Reason.INVALID, problems, verdict.answer)

    @classmethod
    def store(cls, writer: Writer, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            store_list(writer, outcome, cast(ItemList, outcome.job.goal)._brief.schema.shape)

    def follow_ups(self, outcome: Outcome) -> list[Job]:
        """Return a job for each item, where nothing is stored. `ItemQueue` makes them from the ledger instead."""
        listed, input = items_in(outcome, self._brief.fingerprint), outcome.row.input
        items = [cast(JsonObject, answer.verdict.answer) for answer in listed]
        places = places_of(items, self._brief.schema.shape, input, seen=outcome.seen)
        return [
            Job(Row(f"{input.id}#{number}", input, item=number), OneItem(self._brief, places[at], places, listed[at]))
            for number, at in enumerate(in_the_texts_order(places), 1)
        ]


class _AboutAnItem(Goal):
    """Shows a model only one item's passage. `places` are those of all the record's items, with this one's."""

    is_a_record = completes_lists = False
    _place: Place | None
    _places: Collection[Place]
    _passage: tuple[Scope, str] | None = None

    @cached_property
    def _others(self) -> list[Place]:
        return [place for place in self._places if place is not self._place]

    def text(self, row: Row) -> str:
        return self._passage_in(row)[1]

    def passage(self, row: Row) -> tuple[Span, ...]:
        return self._passage_in(row)[0].stretches

    def _passage_in(self, row: Row) -> tuple[Scope, str]:
        if self._passage is None:
            span, text = self._place.span if self._place else None, row.input.text
            scope = (
                passage_of(span, sorted(other.span for other in self._others if other.span), text) if span else WHOLE
            )
            self._passage = scope, Excerpt(text, scope).text
        return self._passage


class OneItem(_AboutAnItem):
    """One item as a row. `listed` is what its record's list gave for it, unless that has been used up.

    `held` is the answer that its row holds, if it has one.
    """

    name = "item"

    def __init__(
        self,
        brief: Brief,
        place: Place | None,
        places: Collection[Place],
        listed: Answer | None,
        held: JsonObject | None = None,
    ) -> None:
        self._brief, self._place, self._places, self._listed = brief, place, places, listed
        self._known = listed.verdict.answer if listed else held
        # Why the listed values have failed.
        self._failure: Verdict | None = None
        self.first_model = listed.model if listed else None
        self.takes_a_request, self.seen = listed is None, listed.scope.images if listed else ()
        self.variant = digest(dump_json([listed.verdict.answer, place and place.span])) if listed else None

    async def without_a_request(self, job: Job, by_schema: BySchema) -> tuple[Verdict, str] | None:
        if not (listed := self._listed):
            return None
        verdict = await _judged(listed, job, self._brief, by_schema)
        problems = verdict.problems if isinstance(verdict, Rejected) and verdict.reason is Reason.INVALID else []
        if isinstance(listed.verdict, Accepted) and any(map(job.can_mend, problems)):
            self._failure = verdict
            return None
        self.fingerprint = listed.fingerprint
        return verdict, listed.model

    def prepare(self, task: Task) -> None:
        failures = (answer.verdict for answer in reversed(task.job.answers) if answer.scope.is_whole)
        failure = next((verdict for verdict in failures if verdict.answer), self._failure)
        if task.scope.is_whole and self._place and self._place.span:
            task.note = _ALONE
        if task.scope.is_whole and isinstance(failure, Rejected):
            as_given = Normaliser(None, by_alias=True).normalise(failure.answer or {}, self._brief.schema.shape)
            task.to_correct = replace(failure, answer={ITEMS: [as_given]})

    async def judge(self, values: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        verdict = self._brief.asking(WHOLE).schema.validate(values, None)
        if isinstance(verdict, Rejected):
            return replace(verdict, answer=None)
        if not (items := verdict.answer[ITEMS]):
            return Rejected(Reason.NO_MATCH, [Problem("The model no longer finds this item.")])
        scope, _ = self._passage_in(row)
        given = places_of(items, self._brief.schema.shape, row.input, scope, row.seen)
        shown = scope.spans[-1] if scope.spans else (0, len(row.input.text))
        position = the_same_item(self._place, self._others, given, shown, is_corrected=bool(row.corrections))
        if position is None:
            return Rejected(Reason.INVALID, [_NOT_GIVEN])
        return await by_schema(items[position], row)

    async def after_rejection(self, rejected: Rejected, row: Row, by_schema: BySchema) -> Verdict:
        """Give a reviewer the item's known values and what is wrong with them, if no model gave others."""
        if rejected.answer and rejected.answer != self._brief.schema.corrected({}, row.corrections):
            return rejected
        first = rejected if self._known is None else await by_schema(self._known, row)
        if first is rejected or isinstance(first, Accepted):
            return replace(rejected, answer=first.answer)
        return Rejected(
            first.reason, [*first.problems, Problem(f"Asked again alone: {rejected.message}")], first.answer
        )


class ItemFill(_AboutAnItem, Fill):
    """The new fields of one stored item. `listed` is what the fill of its whole list gave for it, if there was one."""

    def __init__(
        self,
        versions: Versions,
        entry: Any,
        row: Row,
        place: Place | None,
        places: Collection[Place],
        listed: Answer | None,
    ) -> None:
        super().__init__(versions, entry, row)
        self._place, self._places = place, places
        self.known = {ITEMS: [self.answer]}
        if self.subject.fill:
            self.subject = Scope(fill=tuple((ITEMS, *path) for path in self.subject.fill))
            self.variant = digest(dump_json([self.variant, place and place.span]))
        is_for_these_fields = listed and (listed.scope, listed.fingerprint) == (self.subject, self.brief.fingerprint)
        self._listed = listed if is_for_these_fields else None
        self.seen = united(*self.seen, *(self._listed.scope.images if self._listed else ()))

    async def judge(self, values: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        joined, problems = self.schema.joined(self.known, values)
        item = joined[ITEMS][0]
        return Rejected(Reason.INVALID, problems, item) if problems else await by_schema(item, row)

    def can_mend(self, problem: Problem) -> bool:
        return super().can_mend(problem) or super().can_mend(replace(problem, path=(ITEMS, *problem.path)))

    async def without_a_request(self, job: Job, by_schema: BySchema) -> tuple[Verdict, str] | None:
        if self._listed and isinstance(verdict := await _judged(self._listed, job, self.brief, by_schema), Accepted):
            return verdict, self._listed.model
        return await super().without_a_request(job, by_schema)


class ListFill(Filling):
    """The same new fields of a record's items, in one request. Each item that is `due` then has a job of its own.

    A model knows each item of `together` by its number, which holds however long its answer takes.
    """

    gives_a_row = False

    def __init__(self, brief: Brief, due: Sequence[str], together: Sequence[tuple[Row, ItemFill]]) -> None:
        self._due = due
        self._ids = {cast(int, row.item): row.id for row, _ in together}
        answers = {row.item: fill.answer for row, fill in together}
        known = {ITEMS: [answers.get(number) for number in range(1, max(self._ids, default=0) + 1)]}
        super().__init__(brief, together[0][1].subject.fill if together else (), known)
        self.variant = digest(dump_json([known, self.subject.key])) if together else None

    async def judge(self, values: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        """Join the values with the known items. One that the model passed over or got wrong is left to its own job."""
        joined, problems = self.schema.joined(self.known, values)
        if of_the_list := [problem for problem in problems if len(problem.path) < 2]:
            room = self.schema.room_for_the_items(of_the_list, self.known, values, len(row.input.text))
            return Rejected(Reason.INVALID, of_the_list, joined, room)
        if values:
            given = {str(item.get(ITEM_NUMBER)) for item in as_list(values.get(ITEMS)) or () if isinstance(item, dict)}
            faulty = {problem.path[1] for problem in problems}
            joined[ITEMS] = [
                item if str(at + 1) in given and at not in faulty else None for at, item in enumerate(joined[ITEMS])
            ]
        return Accepted(joined, joined)

    async def validate(self, answer: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        return Accepted(answer, answer)

    async def without_a_request(self, job: Job, by_schema: BySchema) -> tuple[Verdict, str] | None:
        return None if self._ids else (Accepted(self.known, self.known), "")

    @classmethod
    def store(cls, writer: Writer, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            fill, result = cast(ListFill, outcome.job.goal), outcome.result
            failed = [] if isinstance(result, Accepted) else list(fill._ids.values())
            give_up(writer, failed)
            # An item with no values of its own only notes that it is due.
            listed = dict.fromkeys(set(fill._due) - set(failed), Answer("", WHOLE, Accepted({}, {}), ""))
            scope = replace(fill.subject, images=outcome.seen)
            for number, item in enumerate(result.answer[ITEMS] if isinstance(result, Accepted) else (), 1):
                if item:
                    given = Accepted(item, item)
                    listed[fill._ids[number]] = Answer(outcome.model or "", scope, given, writer.fingerprint)
            keep_listed(writer.store, listed)
            update_entries(writer.store, {outcome.row.id: {"run_id": writer.run_id}})


async def _judged(listed: Answer, job: Job, brief: Brief, by_schema: BySchema) -> Verdict:
    """Validate what a list gave for an item, as a model's answer for it alone would be."""
    row = job.row_after_seeing(listed.scope.images)
    verdict = await by_schema(listed.verdict.answer or {}, row)
    return example_values(brief).judged(verdict, row.input.text, job.can_mend, row.misreadable)
