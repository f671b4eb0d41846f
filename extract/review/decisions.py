"""A reviewer's decision as plain data, and the one way from there into the store.

Nothing here knows how the decision was made, be it in a spreadsheet or on a page.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from functools import cache
from typing import Self

from extract import records
from extract.errors import RunStopped
from extract.grounding import Unreadable
from extract.items import add_item, confirm_list
from extract.records import Corrections, FieldPath, JsonObject, Problem, Rejected, Row, Settlement, Verdict
from extract.review.fields import ReviewField, review_fields
from extract.schema.validation import Schema, with_blanks
from extract.schema.versions import refitted_corrections
from extract.store.db import OF_A_REVIEW, RejectStatus, chunks, now
from extract.store.review import ReviewItem, samples
from extract.store.review import items as review_items
from extract.store.rows import Writer, corrections, laid_over, ledger, note_edit, review_number, tables_for
from extract.store.schemas import Versions, check_stored, keeping_removed_fields, prepare_tables
from extract.store.tasks import new_run_id
from extract.text import dump_json, parse_json


class Action(StrEnum):
    ACCEPT = "accept"
    RETRY = "retry"
    DISMISS = "dismiss"


@dataclass(frozen=True)
class Decision:
    """What a person decided about one reject. Each path is that of a `ReviewField`."""

    key: str
    action: Action
    # The fields that the person was shown. A row counts as checked, and in a sample, only if these are all of them.
    seen: tuple[FieldPath, ...]
    # The fields that the person changed, with the values that `ReviewField.read` made of what they typed.
    corrections: Corrections = dataclasses.field(default_factory=dict)
    # The changed fields that could not be read. They are refused along with whatever else is wrong.
    unreadable: tuple[Problem, ...] = ()

    @property
    def is_edited(self) -> bool:
        return bool(self.corrections or self.unreadable)

    def to_json(self) -> str:
        unreadable = [(problem.path, problem.message) for problem in self.unreadable]
        return dump_json(vars(self) | {"corrections": list(self.corrections.items()), "unreadable": unreadable})

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = parse_json(text)
        return cls(
            stored["key"],
            Action(stored["action"]),
            tuple(map(tuple, stored["seen"])),
            {tuple(path): value for path, value in stored["corrections"]},
            tuple(Problem(message, tuple(path)) for path, message in stored["unreadable"]),
        )


class Status(Enum):
    """What became of a decision, in words for the reviewer. All but the first two are refusals."""

    TAKEN = "The decision is taken."
    TAKEN_BEFORE = "The same decision was taken before."
    UNKNOWN_KEY = "This table has no reject with that key. Choose the record again."
    SUPERSEDED = "The record has changed since it was shown. Look at it again."
    DECIDED_OTHERWISE = "The record has been decided otherwise. To change that, review it again by its id."
    SEVERAL_TEXTS = "This id has several texts, and a retry would read only the first. Give each text its own id."
    EDITED_RETRY = "A retry asks the model again and would drop the corrections. Accept them, or undo them."
    NO_VALUES = "There are no values to accept. Enter them, or dismiss the record."
    INVALID = "Some values are not valid. Correct them."
    WITH_AN_INVALID_ONE = "Another item that is added to this list is not valid. Correct that one, and add both again."
    DATABASE_REFUSED = "The database refused the change. Mend the cause, and decide again."


@dataclass
class Result:
    decision: Decision
    # None if the key is unknown.
    item: ReviewItem | None
    status: Status
    # What the schema or the database found wrong.
    problems: Sequence[Problem] = ()
    # The fields that an accept corrects: those that were changed, and failed ones that were accepted as they stood.
    made: Corrections = dataclasses.field(default_factory=dict)
    # The fields that have a value in the record, and were not shown.
    unseen: Sequence[FieldPath] = ()
    # The decision about the same record that came before this one in the same call, and was taken in its place.
    rival: Decision | None = None
    # What an accept has the writer store. For a list, that is a new item or nothing.
    settlement: Settlement | None = None
    # How many rows of an earlier text left the table, since this settled their record's list.
    rows_removed: int = 0


def prefilled(schema: Schema, item: ReviewItem) -> JsonObject:
    """Return the answer that a reviewer is shown: the model's last attempt, under any earlier corrections."""
    return schema.corrected(item.answer or {}, item.row.corrections if item.is_live else {})


def writer_for_decisions(versions: Versions, keep: Sequence[str]) -> tuple[Writer, RunStopped | None]:
    """Fit the tables to the schema, which takes the table's lock. Return their writer, and any failed rebuild."""
    store, brief = versions.store, versions.brief
    results = tables_for(store, brief.schema.layout, keep)
    writer = Writer(store, results, f"{new_run_id()}{OF_A_REVIEW}", brief.fingerprint)
    return writer, prepare_tables(writer, brief.schema)


def take_decisions(
    versions: Versions, decisions: Sequence[Decision], writer: Writer | None, items: Sequence[ReviewItem] | None = None
) -> list[Result]:
    """Store the decisions that hold, and return what became of each. One that is refused changes nothing.

    With no `writer` they are only validated, which takes no lock.
    A caller that has just read one page of rejects may give each decision's, as `items`.
    """
    judge, results = _Judge(versions), []
    for page in _pages(versions, decisions) if items is None else [zip(decisions, items, strict=True)]:
        judged = judge.results(page)
        if writer:
            _store(writer, versions.brief.schema, judged)
        results += judged
    return results


def _pages(versions: Versions, decisions: Sequence[Decision]) -> Iterator[Iterable[tuple[Decision, ReviewItem | None]]]:
    """Yield the decisions with their rejects, as many at a time as one transaction takes."""
    for chunk in chunks(decisions):
        yield from review_items.with_items(versions.store, chunk, lambda decision: review_number(decision.key))


class _Judge:
    """Works out what each decision would do, and writes nothing."""

    def __init__(self, versions: Versions) -> None:
        self._schema = versions.brief.schema
        self._fields = {field.path: field for field in review_fields(self._schema.shape)}
        self._new_since = cache(versions.new_since)

    def results(self, page: Iterable[tuple[Decision, ReviewItem | None]]) -> list[Result]:
        results, taken = [], defaultdict[str, list[Decision]](list)
        for decision, item in page:
            if item is None or item.key != decision.key:
                results.append(Result(decision, None, Status.UNKNOWN_KEY))
                continue
            result = self._result(decision, item)
            # A record can have two keys, if its row changed while it was out.
            rivals = (other for other in taken[item.row.id] if not _add_different_items(item, other, decision))
            if result.status is Status.TAKEN and (first := next(rivals, None)):
                status = Status.TAKEN_BEFORE if first == decision else Status.DECIDED_OTHERWISE
                result = Result(decision, item, status, rival=first)
            elif result.status is Status.TAKEN:
                taken[item.row.id].append(decision)
                result.unseen = self._unseen(decision, item)
            results.append(result)
        # Taking the others would close the list's key, and the invalid item could not be added once it is mended.
        held = {result.decision.key for result in results if result.status is Status.INVALID}
        for result in results:
            if result.item and result.item.is_a_list and result.status is Status.TAKEN and result.decision.key in held:
                result.status = Status.WITH_AN_INVALID_ONE
        return results

    def _result(self, decision: Decision, item: ReviewItem) -> Result:
        status = self._status(decision, item)
        if status is not Status.TAKEN or decision.action is not Action.ACCEPT or self._adds_nothing(decision, item):
            return Result(decision, item, status)
        if strays := [path for path in decision.corrections if path not in self._fields]:
            problems = [Problem("is no field of the schema", path) for path in strays]
            return Result(decision, item, Status.INVALID, problems)
        row, made, verdict = self._accepted(decision, item)
        if isinstance(verdict, Rejected):
            return Result(decision, item, Status.INVALID, verdict.problems)
        settlement = Settlement(row, verdict, item.model, fingerprint=item.as_stored.fingerprint)
        return Result(decision, item, status, made=made, settlement=settlement)

    def _status(self, decision: Decision, item: ReviewItem) -> Status:
        """Return the status as far as it is known before any value is validated."""
        if item.status is RejectStatus.SUPERSEDED:
            return Status.SUPERSEDED
        if not item.is_live:
            return Status.TAKEN_BEFORE if self._was_taken(decision, item) else Status.DECIDED_OTHERWISE
        if decision.action is Action.RETRY and item.has_several_texts:
            return Status.SEVERAL_TEXTS
        if decision.action is Action.RETRY and decision.is_edited:
            return Status.EDITED_RETRY
        has_values = item.answer is not None or decision.is_edited or item.row.corrections
        is_acceptable = item.may_be_whole if self._adds_nothing(decision, item) else has_values
        if decision.action is Action.ACCEPT and not is_acceptable:
            return Status.NO_VALUES
        return Status.TAKEN

    def _adds_nothing(self, decision: Decision, item: ReviewItem) -> bool:
        """Return whether it is about a list, and has no values for a new item."""
        if not item.is_a_list or decision.unreadable:
            return False
        return not self._non_empty(self._schema.corrected(item.answer or {}, decision.corrections))

    def _non_empty(self, answer: JsonObject) -> list[FieldPath]:
        return [path for path, field in self._fields.items() if field.pick(answer) not in (None, field.blank)]

    def _was_taken(self, decision: Decision, item: ReviewItem) -> bool:
        """Return whether the decision that closed a reject did all that this one asks."""
        if item.action_taken != decision.action:
            return False
        if decision.action is not Action.ACCEPT or self._adds_nothing(decision, item):
            return True
        shown = prefilled(self._schema, item)

        def agrees(field: ReviewField, decided: JsonObject) -> bool:
            value, taken = decision.corrections.get(field.path, field.pick(shown)), field.pick(decided)
            if field.is_same(value, taken):
                return True
            with suppress(Unreadable):
                return field.path not in decision.corrections and field.is_same(field.as_if_typed(value), taken)
            return False

        asked = {*decision.seen, *decision.corrections}
        fields = [field for field in self._fields.values() if field.path in asked]
        accepted = (self._schema.corrected(item.answer or {}, made) for made in item.added or [item.made])
        return not decision.unreadable and any(all(agrees(field, decided) for field in fields) for decided in accepted)

    def _unseen(self, decision: Decision, item: ReviewItem) -> list[FieldPath]:
        """Return the fields that were not shown. One that was added after the answer was made had nothing to show."""
        seen = set(decision.seen)
        hidden = (path for path in self._fields if path not in seen)
        return [path for path in hidden if not records.is_within(path, self._new_since(item.fingerprint))]

    def _accepted(self, decision: Decision, item: ReviewItem) -> tuple[Row, Corrections, Verdict]:
        """Return the row with the corrections that apply after an accept, the new ones of those, and its verdict."""
        schema, item = self._schema, item.as_stored
        answer = with_blanks(schema.corrected(prefilled(schema, item), decision.corrections), schema.shape)
        # Corrections made for an earlier text last only by being confirmed, which this decision does.
        earlier = {} if item.row.corrections_outdated else refitted_corrections(item.row.corrections, schema.shape)
        # A value that was only doubted has not failed, so confirming it is no correction.
        problems = [] if item.reason is records.Reason.DOUBTFUL else item.problems
        failed = [*(problem.path for problem in problems), *(item.row.corrections.keys() - earlier.keys())]
        # No list has given an added item, so all its values are the reviewer's.
        failed += self._non_empty(answer) if item.is_a_list else []
        made, unreadable = dict(decision.corrections), list(decision.unreadable)

        def tried(paths: Sequence[FieldPath]) -> tuple[Row, Corrections, Verdict]:
            """Validate the answer, with the fields at these paths taken as if the person had typed what they hold."""
            settled = {*made, *(problem.path for problem in unreadable)}
            for field in self._fields.values():
                if field.path not in settled and any(map(field.is_touched_by, paths)):
                    try:
                        made[field.path] = field.as_if_typed(field.pick(answer))
                    except Unreadable as error:
                        unreadable.append(Problem(str(error), field.path))
            whole = self._with_emptied_models(made, answer)
            row = replace(item.row, corrections=laid_over(earlier, whole), corrections_outdated=False)
            verdict = check_stored(schema, dump_json(answer), row)
            return row, whole, keeping_removed_fields(verdict, schema, answer, failed)

        row, whole, verdict = tried(failed)
        # The schema can have changed since the reject's problems were found.
        if isinstance(verdict, Rejected):
            row, whole, verdict = tried([problem.path for problem in verdict.problems])
        if unreadable:
            explained = [problem.path for problem in unreadable]
            found = verdict.problems if isinstance(verdict, Rejected) else []
            others = [problem for problem in found if problem.path and not problem.within(explained)]
            verdict = Rejected(item.reason, unreadable + others)
        return row, whole, verdict

    def _with_emptied_models(self, made: Corrections, answer: JsonObject) -> Corrections:
        """Add a correction that removes each optional nested model in which every field has been emptied."""
        fields, emptied = self._fields.values(), []
        for path in dict.fromkeys(path for field in fields if field.path in made for path in field.optional_models):
            inside = (field for field in fields if field.is_touched_by(path))
            if all(made.get(field.path, field.pick(answer)) in (None, []) for field in inside):
                emptied.append(path)
        return laid_over(made, dict.fromkeys(sorted(emptied, key=len, reverse=True)))


def _add_different_items(item: ReviewItem, one: Decision, other: Decision) -> bool:
    """Return whether two decisions can both be taken, since one key of a list may add any number of items."""
    return item.is_a_list and one.action is other.action is Action.ACCEPT and one != other


def as_decided(schema: Schema, item: ReviewItem) -> JsonObject:
    """Return an accepted reject's answer, with what its reviewer corrected."""
    return schema.corrected(item.answer or {}, item.made)


class _Refused(Exception):
    """Undoes a page, so that the rejects whose rows the database refused keep their keys."""


def _store(writer: Writer, schema: Schema, results: Sequence[Result]) -> None:
    """Store a page of results in one transaction. Those that the database refuses get that as their status."""
    db = writer.store.db
    while taken := [(result, result.item) for result in results if result.item and result.status is Status.TAKEN]:
        deletes = any(result.decision.action is Action.DISMISS or item.is_a_list for result, item in taken)
        enforcing = db.dialect.enforcing_foreign_keys(db.connection) if deletes else nullcontext()
        with suppress(_Refused), enforcing, db.transaction():
            _write(writer, schema, taken)
            return


def _write(writer: Writer, schema: Schema, taken: Sequence[tuple[Result, ReviewItem]]) -> None:
    store, moment = writer.store, now()
    lists = {item.row.id: (result, item) for result, item in taken if item.is_a_list}
    added = [(result, item) for result, item in taken if item.is_a_list and result.settlement]
    # A list that only gains items is closed as not seen whole, since nobody has said that it lacks no more.
    review_items.close_items(store, [(item, prefilled(schema, item), ()) for _, item in added], Action.ACCEPT, moment)
    taken = [(result, _with_a_row_of_its_own(writer, schema, result, item)) for result, item in taken]
    by_id = {item.row.id: result for result, item in taken}

    def close(action: Action) -> list[ReviewItem]:
        shown = [
            (item, prefilled(schema, item), () if result.unseen else result.decision.seen)
            for result, item in taken
            if result.decision.action is action
        ]
        review_items.close_items(store, shown, action, moment)
        return [item for item, _, _ in shown]

    def refuse(problems_by_id: Mapping[str, Sequence[Problem]]) -> None:
        for id, problems in problems_by_id.items():
            by_id[id].status, by_id[id].problems = Status.DATABASE_REFUSED, problems
        if problems_by_id:
            raise _Refused

    note_edit(store)
    # Someone who did not see a field could only find a row wrong, and counting just those would bias the sample.
    judged = {id: result.decision for id, result in by_id.items() if not result.unseen}
    is_right = {id: said.action is Action.ACCEPT and not said.is_edited for id, said in judged.items()}
    samples.record_verdicts(store, is_right)

    dismissed = close(Action.DISMISS)
    ledger.mark_dismissed(store, [item.row.id for item in dismissed])
    if rows := [item for item in dismissed if item.is_the_row]:
        review_items.keep_dismissed_rows(store, rows)
        told = "The database would not delete the row: {}. Delete what refers to it."
        kept = store.db.write_unless_refused([item.row.id for item in rows], writer.delete_rows)
        refuse({id: [Problem(told.format(cause))] for id, cause in kept})

    retried = [item.row.id for item in close(Action.RETRY)]
    ledger.mark_pending(store, retried)
    corrections.retire(store, retried)

    close(Action.ACCEPT)
    accepted = [(result.settlement, result.made) for result, _ in taken if result.settlement]
    corrections.record(store, [(settlement.row, made) for settlement, made in accepted], moment)
    written = {settled.row.id: settled.result for settled in writer.write([settlement for settlement, _ in accepted])}
    refuse({id: verdict.problems for id, verdict in written.items() if isinstance(verdict, Rejected)})

    for id, (result, item) in lists.items():
        if result.decision.action is not Action.RETRY:
            # It stays dismissed only if the record has no item at all.
            ledger.mark_dismissed(store, [id])
            stored = review_items.count_rows_of(store, item.row.input.id)
            confirm_list(writer, item.row, schema.shape)
            result.rows_removed = stored - review_items.count_rows_of(store, item.row.input.id)


def _with_a_row_of_its_own(writer: Writer, schema: Schema, result: Result, item: ReviewItem) -> ReviewItem:
    """Return the reject that a decision closes. For values that were given for a list, that is a new item's."""
    if not (item.is_a_list and (settlement := result.settlement)):
        return item
    settlement.row = add_item(writer.store, settlement.row, settlement.result.answer or {}, schema.shape)
    return review_items.offer_added(writer.store, settlement.row, item, writer.run_id)
