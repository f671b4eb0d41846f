"""Storing a record's list: which of its items are the ones that the record had, which are new, and which have gone."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, cast

from extract.items.matching import Match, matched
from extract.items.places import places_of
from extract.records import (
    WHOLE,
    Accepted,
    Answer,
    JsonObject,
    Outcome,
    Place,
    Problem,
    Reason,
    Rejected,
    Row,
    Settlement,
)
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
from extract.text import counted, parse_json, printable

log = logging.getLogger("extract")
_LOST = "A person corrected this item, and the model no longer gives it. Accept it to keep its row, or dismiss it."


def items_in(outcome: Outcome, fingerprint: str) -> list[Answer]:
    """Return what a list's verdict gives each item. `fingerprint` stands in if the outcome has none of its own."""
    verdict = cast(Accepted | Rejected, outcome.result)
    items = (verdict.answer or {}).get(ITEMS) or ()
    # The model has then been asked again for all of them at once, so no item is asked for alone.
    has_had_its_tries = _is_about_its_items(verdict)
    return [
        Answer(
            outcome.model or "",
            WHOLE,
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
        items = _Items(writer, outcome.row, shape)
        unmatched = items.take(listed)
        if fault is None:
            items.lose(unmatched)
    if fault:
        writer.put([outcome.settlement(fault)])
    else:
        writer.put_list(outcome.row, outcome.parts)


def confirm_list(writer: Writer, list_row: Row, shape: TypeNode) -> None:
    """Take a rejected list as a person has found it: the rows that only an earlier text had are gone."""
    items = _Items(writer, list_row, shape)
    items.lose([number for number, (entry, _) in items.stored.items() if entry.state == State.UNLISTED])
    if any(
        entry.state not in (State.GONE, State.DISMISSED, State.UNLISTED) or row.corrections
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

    def take(self, listed: Sequence[Answer]) -> list[int]:
        """Give each listed item its entry, and return the numbers of the earlier items that are not among them."""
        places = places_of([cast(JsonObject, answer.verdict.answer) for answer in listed], self._shape, self._input)
        matches = self._matches(dict(enumerate(places)))
        new = sorted(set(range(len(listed))) - matches.keys(), key=lambda at: (_start_of(places, at), at))
        first = max(self.stored, default=0) + 1
        ids = dict(zip(new, add_items(self._store, self._input, range(first, first + len(new))), strict=True))
        changes = {id: {"state": State.PENDING.value, "place": places[at].dump()} for at, id in ids.items()}
        due, carried = dict(ids), {}
        for at, match in matches.items():
            entry, row = self.stored[match.number]
            holds = match.is_unchanged or self._is_of_this_text(row)
            stays_out = entry.state == State.DISMISSED and holds
            changes[row.id] = {"state": entry.state if stays_out else State.PENDING.value, "place": places[at].dump()}
            due |= {} if stays_out else {at: row.id}
            if match.is_unchanged and row.place and row.place.text_hash not in ("", self._input.hash):
                carried[row.id] = row.place.text_hash
        update_entries(self._store, changes)
        self._carry_over(carried)
        cancel_tasks(self._store, [id for at, id in due.items() if at in matches])
        keep_listed(self._store, {id: listed[at] for at, id in due.items()})
        return sorted(self.stored.keys() - {match.number for match in matches.values()})

    def _is_of_this_text(self, row: Row) -> bool:
        return row.place is None or row.place.text_hash == self._input.hash

    def _matches(self, new: Mapping[int, Place]) -> dict[int, Match]:
        """Match by what the last list gave, then by what each row holds now, and last with the items that had gone."""
        here = {number: row for number, (entry, row) in self.stored.items() if entry.state != State.GONE}
        matches = matched({number: row.place for number, row in here.items() if row.place}, new)

        def left(places: Mapping[int, Place]) -> dict[int, Match]:
            return matched(places, {at: place for at, place in new.items() if at not in matches})

        taken = {match.number for match in matches.values()}
        if held := {number: answer for number in here.keys() - taken if (answer := self.stored[number][0].answer)}:
            described = places_of(list(map(parse_json, held.values())), self._shape, self._input)
            # These are placed in today's text, so their words say nothing of whether it has changed.
            unplaced = (
                Place(None, "", unquoted=place.values) if not self._is_of_this_text(here[number]) else place
                for number, place in zip(held, described, strict=True)
            )
            matches |= {
                at: Match(match.number, False) for at, match in left(dict(zip(held, unplaced, strict=True))).items()
            }
        gone = {number: row.place for number, (_, row) in self.stored.items() if number not in here and row.place}
        return matches | {at: match for at, match in left(gone).items() if match.is_unchanged}

    def _carry_over(self, earlier_texts: Mapping[str, str]) -> None:
        """Have the rows and corrections of items whose own words are unchanged count as made for today's text."""
        corrections.carry_over(self._store, earlier_texts, self._input.hash)
        rows = (entry for entry, row in self.stored.values() if entry.row_hash == earlier_texts.get(row.id, ""))
        update_entries(self._store, {entry.row_id: {"row_hash": self._input.hash} for entry in rows})

    def lose(self, numbers: Sequence[int]) -> None:
        """Take out the rows of items that the record no longer has. One that a person corrected goes to a reviewer."""
        lost = [self.stored[number] for number in numbers if self.stored[number][0].state != State.GONE]
        kept = [(entry, row) for entry, row in lost if row.corrections and entry.state != State.DISMISSED]
        out = {row.id: (entry, row) for entry, row in lost if not row.corrections or entry.state == State.DISMISSED}
        cancel_tasks(self._store, [row.id for _, row in lost])
        settlements = [self._for_a_reviewer(entry, row) for entry, row in kept if not _waits_as_lost(entry, row)]
        stored = [id for id, (_, row) in out.items() if row.is_stored]
        for page in chunks(stored):
            for id, cause in self._store.db.write_unless_refused(page, self._writer.remove_rows):
                entry, row = out.pop(id)
                problem = Problem(f"This item has left the text, and the database would not delete its row: {cause}.")
                settlements.append(Settlement(row, Rejected(Reason.DATABASE_ERROR, [problem]), entry.model))
        for page in chunks(id for id, (entry, _) in out.items() if entry.state != State.DISMISSED):
            close_rejects(self._store, page, RejectStatus.SUPERSEDED)
            update_entries(self._store, {id: {"state": State.GONE.value, "answer": None} for id in page})
        nowhere = ((row.id, row.place or Place(None, "")) for row in (settlement.row for settlement in settlements))
        update_entries(self._store, {id: {"place": place._replace(text_hash="").dump()} for id, place in nowhere})
        self._writer.put(settlements)
        if dropped := [id for id in stored if id in out and self._is_of_this_text(out[id][1])]:
            log.warning(
                printable(
                    f"Asked again, the model no longer gives {counted(len(dropped), 'item')} of {self._input.id}, "
                    f"such as {dropped[0]}, so the table has lost those rows. See their values with `extract show`."
                )
            )

    def _for_a_reviewer(self, entry: Any, row: Row) -> Settlement:
        reason = Reason.TEXT_CHANGED if row.corrections_outdated else Reason.INCOMPLETE
        answer = parse_json(entry.answer) if entry.answer else {}
        return Settlement(row, Rejected(reason, [Problem(_LOST)], answer), entry.model)


def _waits_as_lost(entry: Any, row: Row) -> bool:
    """Whether a reviewer has the item already, under a key that has to stay valid."""
    return entry.state == State.REJECTED and row.place is not None and not row.place.text_hash


def _start_of(places: Sequence[Place], position: int) -> int:
    """Return where an item starts in the text. One with no place goes by the item that the model gave before it."""
    return next((place.span[0] for place in reversed(places[: position + 1]) if place.span), 0)
