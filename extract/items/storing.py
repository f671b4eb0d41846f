"""Storing a record's list: which of its items are the ones that the record had, which are new, and which have gone."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, cast

from extract.items.matching import Match, matched
from extract.items.places import places_of
from extract.records import Accepted, JsonObject, Place, Problem, Reason, Rejected, Row, Settlement, Span
from extract.schema.asking import ITEMS
from extract.schema.layout import TypeNode
from extract.store.db import IS_AN_ITEM, RejectStatus, State, chunks
from extract.store.rows import (
    Writer,
    add_items,
    close_rejects,
    corrections,
    pages_of_a_record,
    rows_in,
    update_entries,
)
from extract.store.tasks import cancel_tasks, keep_listed
from extract.tasks import Answer, Outcome, Scope
from extract.text import parse_json

_LOST = "A person corrected this item, and the model no longer gives it. Accept it to keep its row, or dismiss it."
_PASSED_OVER = (
    "The model no longer gives this item, though the text has not changed there. "
    "Accept it to keep its row, or dismiss it."
)


def items_in(outcome: Outcome, fingerprint: str) -> list[Answer]:
    """Return what a list's verdict gives each item. `fingerprint` stands in if the outcome has none of its own."""
    verdict = cast(Accepted | Rejected, outcome.result)
    items = (verdict.answer or {}).get(ITEMS) or ()
    # The model has then been asked again for all of them at once, so no item is asked for alone.
    has_had_its_tries = _is_about_its_items(verdict)
    return [
        Answer(
            outcome.model or "",
            Scope(images=outcome.seen),
            Rejected(Reason.INVALID, [], item) if has_had_its_tries else Accepted(item, item),
            outcome.fingerprint or fingerprint,
        )
        for item in items
        if isinstance(item, dict)
    ]


def verdict_on_the_list(verdict: Accepted | Rejected) -> Rejected | None:
    """Return what is wrong with a list as a whole, in the form of a reject that has no values. None if it is whole."""
    if isinstance(verdict, Accepted) or _is_about_its_items(verdict):
        return None
    problems = [
        Problem(f"The list {problem.message}", span=problem.span) if problem.path == (ITEMS,) else problem
        for problem in verdict.problems
    ]
    return Rejected(verdict.reason, problems)


def _is_about_its_items(verdict: Accepted | Rejected) -> bool:
    is_invalid = isinstance(verdict, Rejected) and verdict.reason is Reason.INVALID and verdict.answer is not None
    return is_invalid and all(len(problem.path) > 1 for problem in cast(Rejected, verdict).problems)


def store_list(writer: Writer, outcome: Outcome, shape: TypeNode) -> None:
    """Make each item of a list a pending row. Those of a list that is not whole count too, but none is then gone."""
    fault = verdict_on_the_list(cast(Accepted | Rejected, outcome.result))
    if listed := items_in(outcome, writer.fingerprint):
        _Items(writer, outcome.row, shape).take(listed, is_whole=fault is None)
    if fault:
        writer.put([outcome.settlement(fault)])
    else:
        writer.put_list(outcome.row, outcome.parts)


def confirm_list(writer: Writer, list_row: Row, shape: TypeNode) -> None:
    """Take a rejected list as a person has found it: the rows that only an earlier text had are gone."""
    items = _Items(writer, list_row, shape)
    items.lose([number for number, (entry, _) in items.stored.items() if entry.state == State.UNLISTED])
    corrected = corrections.corrected_among(writer.store, [row.id for _, row in items.stored.values()])
    if any(
        entry.state not in (State.GONE, State.DISMISSED, State.UNLISTED) or row.id in corrected
        for entry, row in items.stored.values()
    ):
        writer.put_list(list_row, ())


class _Items:
    """The items that one record has had so far."""

    def __init__(self, writer: Writer, list_row: Row, shape: TypeNode) -> None:
        self._writer, self._store, self._input, self._shape = writer, writer.store, list_row.input, shape
        pages = pages_of_a_record(self._store, self._input.id, IS_AN_ITEM)
        # By number, each one's entry and row.
        self.stored: dict[int, tuple[Any, Row]] = {
            entry.item: (entry, row)
            for page in pages
            for entry, row in zip(page, rows_in(self._store, page), strict=True)
        }

    def take(self, listed: Sequence[Answer], *, is_whole: bool) -> None:
        """Give each listed item its entry. If the list `is_whole`, the earlier items that it lacks are lost."""
        places = self._places_of([cast(JsonObject, answer.verdict.answer) for answer in listed], listed[0].scope.images)
        matches = self._matches(dict(enumerate(places)))
        ids = {at: self.stored[match.number][1].id for at, match in matches.items()}
        ids |= self._add([at for at in in_the_texts_order(places) if at not in matches])
        due = {ids[at]: answer for at, answer in enumerate(listed) if not self._stays_dismissed(matches.get(at))}
        states = {id: State.PENDING if id in due else State.DISMISSED for id in ids.values()}
        update_entries(
            self._store, {id: {"state": states[id].value, "place": places[at].dump()} for at, id in ids.items()}
        )
        self._carry_over([match.number for match in matches.values() if match.is_unchanged])
        cancel_tasks(self._store, [ids[at] for at in matches])
        keep_listed(self._store, due)
        if is_whole:
            lacking = [number for number in self._lacking(matches) if not self._stays_rejected(number, places)]
            self.lose(lacking, self._passed_over(lacking, places))

    def _places_of(self, answers: Sequence[JsonObject], seen: Sequence[Span]) -> list[Place]:
        return places_of(answers, self._shape, self._input, seen=seen)

    def _is_of_this_text(self, row: Row) -> bool:
        return row.place is None or row.place.text_hash == self._input.hash

    def _matches(self, new: Mapping[int, Place]) -> dict[int, Match]:
        """Match by what the last list gave, then by what each row holds now, and last with the items that had gone."""
        states = {number: entry.state for number, (entry, _) in self.stored.items()}
        places = {number: row.place for number, (_, row) in self.stored.items() if row.place}
        gone = {number: place for number, place in places.items() if states[number] == State.GONE}
        dismissed = {number for number, state in states.items() if state == State.DISMISSED}
        matches = matched({number: place for number, place in places.items() if number not in gone}, new, dismissed)

        def among_the_rest(old: Mapping[int, Place]) -> dict[int, Match]:
            return matched(old, {at: place for at, place in new.items() if at not in matches}, dismissed)

        # A row's values may be right where its list's were not. Where they stand says nothing if the text has changed.
        held = {
            number: place if self._is_of_this_text(self.stored[number][1]) else Place(None, "", unquoted=place.values)
            for number, place in self._placed_today(self._lacking(matches)).items()
        }
        matches |= {at: Match(match.number, is_unchanged=False) for at, match in among_the_rest(held).items()}
        return matches | {at: match for at, match in among_the_rest(gone).items() if match.is_unchanged}

    def _lacking(self, matches: Mapping[int, Match]) -> list[int]:
        return sorted(self.stored.keys() - {match.number for match in matches.values()})

    def _placed_today(self, numbers: Sequence[int]) -> dict[int, Place]:
        """Return the places that the stored answers of these items have in today's text."""
        answers = {number: parse_json(answer) for number in numbers if (answer := self.stored[number][0].answer)}
        seen = list({span for number in answers for span in self.stored[number][1].seen})
        return dict(zip(answers, self._places_of(list(answers.values()), seen), strict=True)) if answers else {}

    def _add(self, positions: Sequence[int]) -> dict[int, str]:
        """Give new items the next numbers, and return their ids by position."""
        first = max(self.stored, default=0) + 1
        ids = add_items(self._store, self._input, range(first, first + len(positions)))
        return dict(zip(positions, ids, strict=True))

    def _stays_dismissed(self, match: Match | None) -> bool:
        if match is None:
            return False
        entry, row = self.stored[match.number]
        return entry.state == State.DISMISSED and (match.is_unchanged or self._is_of_this_text(row))

    def _stays_rejected(self, number: int, listed: Sequence[Place]) -> bool:
        """Whether a reject that never had a row stands on lines of this text of which the list says nothing."""
        entry, row = self.stored[number]
        if entry.state != State.REJECTED or entry.answer or not (span := row.span):
            return False
        return not any(place.span and place.span[0] < span[1] and span[0] < place.span[1] for place in listed)

    def _carry_over(self, unchanged: Sequence[int]) -> None:
        """Have the rows and corrections of items whose own words are unchanged count as made for today's text."""
        today, items = self._input.hash, [self.stored[number] for number in unchanged]
        earlier = {
            row.id: row.place.text_hash for _, row in items if row.place and row.place.text_hash not in ("", today)
        }
        corrections.carry_over(self._store, earlier, today)
        for ids in chunks(row.id for entry, row in items if row.is_stored and entry.row_hash == earlier.get(row.id)):
            update_entries(self._store, {id: {"row_hash": today} for id in ids})
            self._writer.results.mark_stale(self._writer.fingerprint, ids)

    def lose(self, numbers: Sequence[int], passed_over: Collection[int] = ()) -> None:
        """Take out the items that the record no longer has.

        One that a person corrected, or that was only `passed_over`, goes to a reviewer. A dismissed one stays so.
        """
        lost = [self.stored[number] for number in numbers if self.stored[number][0].state != State.GONE]
        cancel_tasks(self._store, [row.id for _, row in lost])
        corrected = corrections.corrected_among(self._store, [row.id for _, row in lost])
        out, for_a_reviewer = [], []
        for entry, row in lost:
            if entry.state == State.DISMISSED or not (row.id in corrected or entry.item in passed_over):
                out.append((entry, row))
            elif not _waits_as_lost(entry, row):
                reason = Reason.TEXT_CHANGED if row.corrections_outdated else Reason.INCOMPLETE
                answer = parse_json(entry.answer) if entry.answer else {}
                problem = Problem(_LOST if row.id in corrected else _PASSED_OVER)
                for_a_reviewer.append(Settlement(row, Rejected(reason, [problem], answer), entry.model))
        refused = self._delete_rows([(entry, row) for entry, row in out if row.is_stored])
        self._reject_as_lost([*for_a_reviewer, *refused.values()])
        gone = [row for entry, row in out if entry.state != State.DISMISSED and row.id not in refused]
        for ids in chunks(row.id for row in gone):
            close_rejects(self._store, ids, RejectStatus.SUPERSEDED)
            update_entries(self._store, {id: {"state": State.GONE.value, "answer": None} for id in ids})

    def _delete_rows(self, items: Sequence[tuple[Any, Row]]) -> dict[str, Settlement]:
        """Delete these items' rows. Return, by id, a reject for each that the database would not delete."""
        by_id, refused = {row.id: (entry, row) for entry, row in items}, {}
        for ids in chunks(by_id):
            for id, cause in self._store.db.write_unless_refused(ids, self._writer.remove_rows):
                entry, row = by_id[id]
                problem = Problem(f"This item has left the text, and the database would not delete its row: {cause}.")
                refused[id] = Settlement(row, Rejected(Reason.DATABASE_ERROR, [problem]), entry.model)
        return refused

    def _reject_as_lost(self, settlements: Sequence[Settlement]) -> None:
        places = {settlement.row.id: settlement.row.place or Place(None, "") for settlement in settlements}
        update_entries(
            self._store, {id: {"place": place._replace(text_hash="").dump()} for id, place in places.items()}
        )
        self._writer.put(settlements)

    def _passed_over(self, lacking: Sequence[int], listed: Sequence[Place]) -> set[int]:
        """Return the rows that a list lacks though their words are still there, so a model may have overlooked them."""
        taken = {place.quoted for place in listed}

        def is_still_there(number: int, now: Place) -> bool:
            entry, row = self.stored[number]
            if self._is_of_this_text(row) or entry.row_hash == self._input.hash:
                return True
            return bool(row.place and now.span and row.place.quoted <= now.quoted and now.quoted not in taken)

        return {number for number, now in self._placed_today(lacking).items() if is_still_there(number, now)}


def _waits_as_lost(entry: Any, row: Row) -> bool:
    """Whether a reviewer has the item already, under a key that has to stay valid."""
    return entry.state == State.REJECTED and row.place is not None and not row.place.text_hash


def in_the_texts_order(places: Sequence[Place]) -> list[int]:
    """Return the positions of a list's items by where they start. One with no place follows the one before it."""
    starts = [0]
    for place in places:
        starts.append(place.span[0] if place.span else starts[-1])
    return sorted(range(len(places)), key=lambda at: starts[at + 1])
