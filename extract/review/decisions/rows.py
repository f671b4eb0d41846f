"""Decisions about a row's values: what each would do, and storing it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache

from extract import records
from extract.grounding import Unreadable
from extract.items import add_item, confirm_list
from extract.records import Corrections, FieldPath, JsonObject, Problem, Rejected, Row, Settlement, Verdict
from extract.review import matches
from extract.review.decisions.plain import KIND, Action, Decision, Result, Status, prefilled
from extract.review.fields import ReviewField
from extract.review.tables import Table
from extract.schema.validation import Schema, with_blanks
from extract.schema.versions import refitted_corrections
from extract.store.db import RejectStatus, now
from extract.store.review import ReviewItem, samples
from extract.store.review import items as review_items
from extract.store.rows import Writer, corrections, laid_over, ledger, note_edit
from extract.store.schemas import check_stored, keeping_removed_fields
from extract.text import dump_json


class Judge:
    """Works out what each decision would do, and writes nothing."""

    def __init__(self, table: Table) -> None:
        self._table, self._schema = table, table.brief.schema
        self._fields = {field.path: field for field in table.fields}
        self._new_since = cache(table.versions.new_since)

    def results(self, page: Iterable[tuple[Decision, ReviewItem]]) -> list[Result]:
        results, taken = [], defaultdict[str, list[Decision]](list)
        for decision, item in page:
            result = self._result(decision, item)
            # A record can have two keys, if its row changed while it was out.
            rivals = (other for other in taken[item.row.id] if not _add_different_items(item, other, decision))
            if result.status is Status.TAKEN and (first := next(rivals, None)):
                status = Status.TAKEN_BEFORE if first == decision else Status.DECIDED_OTHERWISE
                result = Result(decision, item, status, rival=first)
            elif result.status is Status.TAKEN:
                taken[item.row.id].append(decision)
                result.unseen = self.unseen(decision, item)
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
        if self._schema.layout.matched:
            shown = prefilled(self._schema, item)
            if problems := matches.faults_in_matches(self._table, item, decision.matches, shown, verdict):
                return Result(decision, item, Status.INVALID, problems)
            confirmed = matches.confirmed(self._table, item, decision.seen_matches, shown, verdict)
            row = replace(row, new_matches={**confirmed, **decision.matches})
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
        if not item.is_a_list or decision.unreadable or decision.matches:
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
        shown, left = prefilled(self._schema, item), matches.matches_shown(self._table, item)
        # A list's one key may add several items, each with matches of its own.
        if not item.is_a_list and any(left.get(path) != id for path, id in decision.matches.items()):
            return False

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

    def unseen(self, decision: Decision, item: ReviewItem) -> list[FieldPath]:
        """Return the fields that were not shown. One that was added after the answer was made had nothing to show."""
        seen = set(decision.seen)
        hidden = (path for path in self._fields if path not in seen)
        fields: list[FieldPath] = [
            path for path in hidden if not records.is_within(path, self._new_since(item.fingerprint))
        ]
        return [KIND, *fields] if self._table.kind and decision.kind is None else fields

    def _accepted(self, decision: Decision, item: ReviewItem) -> tuple[Row, Corrections, Verdict]:
        """Return the row with the corrections that apply after an accept, the new ones of those, and its verdict."""
        schema, item = self._schema, item.as_stored
        answer = with_blanks(schema.corrected(prefilled(schema, item), decision.corrections), schema.shape)
        # Corrections made for an earlier text last only by being confirmed, which this decision does.
        earlier = {} if item.row.corrections_outdated else refitted_corrections(item.row.corrections, schema.shape)
        # A value that was only doubted or has no match has not failed, so confirming it is no correction.
        problems = [] if item.reason in (records.Reason.DOUBTFUL, records.Reason.UNMATCHED) else item.problems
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


class _Refused(Exception):
    """Undoes a page, so that the rejects whose rows were refused keep their keys."""


def store_rows(writer: Writer, schema: Schema, results: Sequence[Result]) -> None:
    """Store a page of results in one transaction. Those that the writer refuses get that as their status."""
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

    def refuse(problems_by_id: Mapping[str, Sequence[Problem]], status: Status = Status.DATABASE_REFUSED) -> None:
        for id, problems in problems_by_id.items():
            by_id[id].status, by_id[id].problems = status, problems
        if problems_by_id:
            raise _Refused

    note_edit(store)
    review_items.keep_matches(store, [(item, result.decision.matches) for result, item in taken])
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
    failed = {id: verdict for id, verdict in written.items() if isinstance(verdict, Rejected)}
    refuse({id: one.problems for id, one in failed.items() if one.reason is records.Reason.UNMATCHED}, Status.UNMATCHED)
    refuse({id: verdict.problems for id, verdict in failed.items()})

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
