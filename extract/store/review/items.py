"""Rejects as a reviewer meets them: each with its record, to be offered, read and decided."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar, cast

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.records import (
    LIST,
    Corrections,
    FieldPath,
    JsonObject,
    Problem,
    Reason,
    Rejected,
    Row,
    Settlement,
    hash_of_the_text_alone,
)
from extract.schema.asking import Brief
from extract.store import db
from extract.store.db import LIVE, RejectStatus, State, Store, chunks, ledger, load_problems, rejects
from extract.store.rows import (
    Tie,
    close_rejects,
    documents_of,
    entries_by_id,
    lengths_of,
    open_rejects,
    require_known,
    review_key,
    review_number,
    rows_in,
    ties_of,
)
from extract.store.rows.corrections import by_path, stored_for
from extract.store.schemas import check_row
from extract.text import digest, dump_json, parse_json

Subject = TypeVar("Subject")
# What a closed reject has as `shown` if its reviewer did not see every field.
NOT_ALL_COLUMNS = "[]"
MOVE = "move"
_CLOSES_AS = {
    "accept": RejectStatus.ACCEPTED,
    "retry": RejectStatus.RETRIED,
    "dismiss": RejectStatus.DISMISSED,
    MOVE: RejectStatus.MOVED,
}
_ASKED = Problem("Nothing failed. This record was sent to you to be checked.")
DRAWN = Problem("This record was drawn at random. Check all of its values.")
_ADDED = Problem("A reviewer added this item.")
_NO_ROW = {
    State.PENDING: "The record {id} is pending, so it has nothing to correct. Run the pipeline.",
    State.UNLISTED: "{id} is from an earlier text of {record}. Run the pipeline, or decide the reject of {record}.",
    State.GONE: "{id} is no longer an item of {record}. To add it again, export {record} with --id.",
}
_DISMISSED = Problem("A reviewer dismissed this row. Write accept to bring it back.")


@dataclass(frozen=True)
class ReviewItem:
    """A reject, or a row that is offered for review, with its record."""

    number: int
    key: str
    status: RejectStatus
    reason: Reason
    problems: list[Problem]
    answer: JsonObject | None
    # The model that gave the answer, and the fingerprint that it was made under.
    model: str | None
    fingerprint: str
    # The record as it is now.
    row: Row
    # What the reviewer who accepted it corrected.
    made: Corrections
    # If it is a list's and was accepted, the values of each item that this added.
    added: list[Corrections]
    # Whether it shows the stored row itself, and not an answer that failed to replace it.
    is_the_row: bool
    # The stored row's answer and fingerprint, if the row has gained fields while it was out with a reviewer.
    newer: tuple[JsonObject, str] | None
    # While it is live, the matches of the values that it shows, where those are known. A change to them closes it.
    ties: Sequence[Tie]
    # Once it is decided, each match as its reviewer left it, by the fields' names of that moment.
    matches_left: Mapping[FieldPath, str | None]
    closed_at: datetime | None

    @property
    def as_stored(self) -> "ReviewItem":
        """The item that a decision applies to. The row then ends as if it had gained its fields after the review."""
        return replace(self, answer=self.newer[0], fingerprint=self.newer[1], problems=[]) if self.newer else self

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def is_a_list(self) -> bool:
        """Whether it is about a record's list of items. Values that are accepted for it become a new item."""
        return self.row.item == LIST

    @property
    def may_be_whole(self) -> bool:
        """Whether it is a list that a reviewer may accept with no values, to say that it lacks no item."""
        return self.is_a_list and self.reason in (Reason.INCOMPLETE, Reason.REQUESTED)

    @property
    def has_several_texts(self) -> bool:
        """Whether the id came with several texts. Its record then has the first of them, and one hash for them all."""
        input = self.row.input
        return not self.row.item and bool(input.text) and hash_of_the_text_alone(input.hash) != digest(input.text)

    @property
    def action_taken(self) -> str | None:
        return next((action for action, status in _CLOSES_AS.items() if status is self.status), None)


def open_items(store: Store) -> Iterator[ReviewItem]:
    """Yield the open rejects, in the order that they opened."""
    query = sa.select(rejects.c.number).where(store.ours(rejects), db.AWAITS_REVIEW)
    for index in store.pages(query, rejects.c.number):
        yield from (item for item in numbered_items(store, [row.number for row in index]) if item.is_live)


def live_numbers(store: Store, ids: Sequence[str]) -> dict[str, int]:
    """Return the number of the latest reject of each record that is under review, in the order given."""
    latest = _latest_live(store, ids)
    return {id: latest[id].number for id in ids if id in latest}


def _latest_live(store: Store, ids: Sequence[str]) -> dict[str, Any]:
    query = sa.select(rejects.c.row_id, rejects.c.number, rejects.c.status, rejects.c.fingerprint)
    query = query.where(store.ours(rejects), rejects.c.status.in_(LIVE))
    found = (reject for chunk in chunks(ids) for reject in store.db.execute(query.where(rejects.c.row_id.in_(chunk))))
    return {reject.row_id: reject for reject in sorted(found, key=attrgetter("number"))}


def items_in_order(store: Store, ids: Sequence[str]) -> Iterator[ReviewItem]:
    return numbered_items(store, live_numbers(store, ids).values())


def numbered_items(store: Store, numbers: Iterable[int]) -> Iterator[ReviewItem]:
    for chunk in chunks(numbers):
        yield from (item for page in with_items(store, chunk, int) for _, item in page if item)


def with_items(
    store: Store, subjects: Sequence[Subject], number_of: Callable[[Subject], int | None]
) -> Iterator[list[tuple[Subject, ReviewItem | None]]]:
    """Pair one page of subjects with the rejects of their numbers, reading a bounded amount of text at a time."""
    its_record = store.ours(ledger) & (ledger.c.row_id == rejects.c.row_id)
    numbers = list(map(number_of, subjects))
    query = sa.select(rejects.c.number, ledger.c.record_id, sa.func.length(rejects.c.answer)).join(ledger, its_record)
    found = store.db.execute(query.where(store.ours(rejects), rejects.c.number.in_(numbers))).all()
    records, answers = {number: id for number, id, _ in found}, {number: size or 0 for number, _, size in found}
    texts = lengths_of(store, list(set(records.values())))
    # Items of one record that follow each other share its text.
    sizes = [
        answers.get(number, 0) + (0 if at or id is None else texts.get(id, 0))
        for id, run in groupby(numbers, records.get)
        for at, number in enumerate(run)
    ]
    for chunk in db.chunks_of_text(range(len(subjects)), sizes.__getitem__):
        items = _items(store, [numbers[at] for at in chunk])
        yield [(subjects[at], items.get(numbers[at])) for at in chunk]


def _items(store: Store, numbers: Sequence[int | None]) -> dict[int | None, ReviewItem]:
    found = store.db.execute(rejects.select().where(store.ours(rejects), rejects.c.number.in_(numbers))).all()
    entries = entries_by_id(store, [reject.row_id for reject in found])
    rows = {row.id: row for row in rows_in(store, list(entries.values()))}
    history = stored_for(store, [reject.row_id for reject in found if reject.status == RejectStatus.ACCEPTED])
    lost = _lost_documents(store, [rows[reject.row_id] for reject in found if reject.row_id in rows])
    ties = ties_of(store, [reject.row_id for reject in found]) if store.match else {}
    return {
        reject.number: ReviewItem(
            number=reject.number,
            key=review_key(reject),
            status=RejectStatus(reject.status),
            reason=Reason(reject.reason),
            problems=load_problems(reject.problems),
            answer=None if reject.answer is None else parse_json(reject.answer),
            model=reject.model,
            fingerprint=reject.fingerprint,
            row=rows[reject.row_id],
            made=by_path(made for made in history[reject.row_id] if made.made_at == reject.closed_at),
            added=_added_by(store, reject, entry),
            is_the_row=store.has_a_table and _is_the_row(reject, entry, rows[reject.row_id], lost),
            newer=(parse_json(entry.answer), entry.fingerprint) if _has_moved_on(entry, reject) else None,
            ties=ties.get(reject.row_id, ()) if _shows_its_ties(reject) else (),
            matches_left=load_matches(reject.matches),
            closed_at=reject.closed_at,
        )
        for reject in found
        if (entry := entries.get(reject.row_id))
    }


def _shows_its_ties(reject: Any) -> bool:
    """Return whether it shows the answer that its entry's ties are of, and not one that failed to replace that."""
    is_unmatched = reject.status == RejectStatus.OPEN and reject.reason == Reason.UNMATCHED
    return bool(is_unmatched or reject.status == RejectStatus.OFFERED)


def load_matches(stored: str | None) -> dict[FieldPath, str | None]:
    return {tuple(path): id for path, id in parse_json(stored)} if stored else {}


def keep_matches(store: Store, decided: Sequence[tuple[ReviewItem, Mapping[FieldPath, str | None]]]) -> None:
    """Give rejects the matches that were shown, under those that were changed, so that a decision is known again."""
    for item, changed in decided:
        if left := {**{tie.path: tie.entry_id for tie in item.ties}, **changed}:
            store.update(rejects, rejects.c.number == item.number, matches=dump_json(list(left.items())))


def _lost_documents(store: Store, rows: Sequence[Row]) -> set[str]:
    """Return the ids of those of these rows' documents that their records no longer have."""
    records = {row.input.cut_from for row in rows if row.input.cut_from and row.is_stored}
    is_lost = db.documents.c.record_id.in_(records), db.documents.c.kind.is_(None)
    return {filed.id for filed in documents_of(store.root, *is_lost, with_gone=True)} if records else set()


def _is_the_row(reject: Any, entry: Any, row: Row, lost_documents: set[str]) -> bool:
    is_offered = reject.status == RejectStatus.OFFERED and entry.state != State.DISMISSED
    # An item or a document that its record no longer has gets no new answer, so its reject is about the row.
    is_lost = (row.place is not None and not row.place.text_hash) or row.input.id in lost_documents
    return row.item != LIST and (is_offered or (is_lost and row.is_stored))


def _added_by(store: Store, reject: Any, entry: Any) -> list[Corrections]:
    if entry.item != LIST or reject.status != RejectStatus.ACCEPTED:
        return []
    its_items = sa.select(ledger.c.row_id).where(store.ours(ledger), ledger.c.record_id == entry.record_id)
    at_that_moment = rejects.c.row_id.in_(its_items), rejects.c.closed_at == reject.closed_at
    ids = store.values(rejects.c.row_id, *at_that_moment, rejects.c.problems == db.dump_problems([_ADDED]))
    return list(map(by_path, stored_for(store, ids, db.corrections.c.made_at == reject.closed_at).values()))


def _has_moved_on(entry: Any, reject: Any) -> bool:
    """Return whether an offered row has gained fields. Every other change to a row ends its offer."""
    is_an_offered_row = reject.status == RejectStatus.OFFERED and entry.state == State.ACCEPTED and entry.answer
    return bool(is_an_offered_row and entry.item != LIST and entry.fingerprint != reject.fingerprint)


def table_with(store: Store, number: int) -> str | None:
    """Return the table in this database that has a reject of this number."""
    return store.db.execute(sa.select(rejects.c.table_name).where(rejects.c.number == number).limit(1)).scalar()


def tables_of(store: Store, names: Sequence[str], keys: Sequence[str]) -> dict[str, str]:
    """Return which of these tables has each key's reject. Two may have its number, and then its hash tells."""
    query = sa.select(rejects.c.table_name, rejects.c.number, rejects.c.row_id, rejects.c.text_hash)
    query = query.where(rejects.c.table_name.in_(names), rejects.c.number.in_(set(map(review_number, keys))))
    by_number = defaultdict[int | None, list[Any]](list)
    for reject in store.db.execute(query):
        by_number[reject.number].append(reject)
    return {
        key: max(found, key=lambda reject: key.lower().startswith(review_key(reject))).table_name
        for key in keys
        if (found := by_number.get(review_number(key)))
    }


def is_reviewable(store: Store) -> sa.ColumnElement[bool]:
    """Pick the ledger entries that can be doubted or drawn: current rows, or documents of `other`, which have none."""
    return db.HAS_CURRENT_ROW if store.has_a_table else (ledger.c.state == State.ACCEPTED) & ~db.IS_DELETED


def reviewable_ids(store: Store) -> Sequence[str]:
    query = sa.select(ledger.c.row_id).where(store.ours(ledger), is_reviewable(store))
    return store.db.execute(query.order_by(ledger.c.seq)).scalars().all()


def reviewable_among(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """Return the ids that can be reviewed, each with the run or the import that last stored its row."""
    query = sa.select(ledger.c.row_id, ledger.c.run_id).where(store.ours(ledger), is_reviewable(store))
    pages = (store.db.execute(query.where(ledger.c.row_id.in_(chunk))) for chunk in chunks(ids))
    return {id: run_id for page in pages for id, run_id in page}


def named_by(store: Store, ids: Sequence[str]) -> list[str]:
    """Return the ids of the entries that these stand for. Under `many`, a record stands for its items and its list."""
    if not store.has_items:
        return list(ids)
    named, is_there = list[str](), ledger.c.state.in_((State.ACCEPTED, State.REJECTED, State.PENDING))
    items = sa.select(ledger.c.row_id).where(store.ours(ledger), db.IS_AN_ITEM, is_there).order_by(ledger.c.item)
    for entry in (entry for chunk in chunks(ids) for entry in require_known(store, chunk).values()):
        if entry.item == LIST:
            named += store.db.execute(items.where(ledger.c.record_id == entry.record_id)).scalars()
        named.append(entry.row_id)
    return named


def needing_a_key(store: Store, ids: Sequence[str]) -> Iterator[tuple[Any, Row]]:
    """Yield the records that have no key for their present values. A row that has gained fields needs a second."""
    for chunk in chunks(dict.fromkeys(ids)):
        entries, live = require_known(store, chunk), _latest_live(store, chunk)
        needing = [entry for id, entry in entries.items() if id not in live or _has_moved_on(entry, live[id])]
        yield from zip(needing, rows_in(store, needing), strict=True)


def offer(store: Store, ids: Sequence[str], brief: Brief, reason: Reason) -> None:
    """Give stored rows and dismissed records a key, so that a reviewer can correct them."""
    with store.db.transaction():
        for entry, row in needing_a_key(store, ids):
            if why := _NO_ROW.get(entry.state):
                raise ConfigError(why.format(id=row.input.id if row.item == LIST else row.id, record=row.input.id))
            if row.item == LIST:
                _open_offer(store, Settlement(row, Rejected(reason, [])), entry.run_id, brief.fingerprint)
                continue
            last, problems = entry, [DRAWN if reason is Reason.SAMPLED else _ASKED]
            if entry.state != State.ACCEPTED:
                its_own = rejects.select().where(store.ours(rejects), rejects.c.row_id == row.id)
                # A row that gained fields while it was out has two keys, and either may have dismissed it.
                dismissed = (rejects.c.status == RejectStatus.DISMISSED) & (rejects.c.text_hash == entry.text_hash)
                last = store.db.execute(its_own.order_by(dismissed.desc(), rejects.c.number.desc()).limit(1)).one()
                problems = [_DISMISSED] if last.removed_row else load_problems(last.problems)
            elif store.has_a_table and isinstance(verdict := check_row(brief.schema, entry, row), Rejected):
                problems = verdict.problems
            rejected = Rejected(reason, problems, None if last.answer is None else parse_json(last.answer))
            _open_offer(store, Settlement(row, rejected, last.model, last.fingerprint), entry.run_id, brief.fingerprint)


def offer_added(store: Store, row: Row, for_its_list: ReviewItem, run_id: str) -> ReviewItem:
    """Give an item that a reviewer is adding a reject of its own, by which it is accepted and counts as checked."""
    shown = Rejected(Reason.REQUESTED, [_ADDED], for_its_list.answer)
    _open_offer(store, Settlement(row, shown, for_its_list.model), run_id, for_its_list.fingerprint)
    return replace(for_its_list, number=live_numbers(store, [row.id])[row.id], row=row)


def _open_offer(store: Store, shown: Settlement, run_id: str, fingerprint: str) -> None:
    open_rejects(store, [(shown, cast(Rejected, shown.result))], run_id, fingerprint, RejectStatus.OFFERED)


def count_rows_of(store: Store, record_id: str) -> int:
    return store.count(ledger, ledger.c.record_id == record_id, db.HAS_ROW)


def keep_dismissed_rows(store: Store, items: Sequence[ReviewItem]) -> None:
    """Give each closed item its row as it was when it left the table, which is what a later offer shows."""
    rows = (item.as_stored for item in items)
    lines = [
        {"kept": row.number, "answer": dump_json(row.answer or {}), "fingerprint": row.fingerprint} for row in rows
    ]
    keeping = rejects.update().where(store.ours(rejects), rejects.c.number == sa.bindparam("kept"))
    store.db.execute(keeping.values(removed_row=True), lines)


def mark_doubtful(store: Store, doubts: Mapping[str, Sequence[Problem]]) -> None:
    """Give offered rows today's reasons for doubt, by id. They keep their keys, so an earlier file still imports."""
    if lines := [{"marked": id, "problems": db.dump_problems(problems)} for id, problems in doubts.items()]:
        its_offers = (rejects.c.row_id == sa.bindparam("marked"), rejects.c.status == RejectStatus.OFFERED)
        marking = rejects.update().where(store.ours(rejects), *its_offers)
        store.db.execute(marking.values(reason=Reason.DOUBTFUL), lines)


def close_items(
    store: Store, shown: Sequence[tuple[ReviewItem, JsonObject, Sequence[FieldPath]]], action: str, moment: datetime
) -> None:
    """Close rejects. Each keeps the answer that was shown, so that the same decision can be recognised later.

    With it come the paths of the fields that were shown, or none if any of the answer's was not.
    """
    if shown:
        closing = rejects.update().where(store.ours(rejects), rejects.c.number == sa.bindparam("decided"))
        lines = [
            {"decided": item.number, "answer": dump_json(answer) if answer else None, "shown": dump_json(columns)}
            for item, answer, columns in shown
        ]
        store.db.execute(closing.values(status=_CLOSES_AS[action], closed_at=moment), lines)
        close_rejects(store, [item.row.id for item, _, _ in shown], RejectStatus.SUPERSEDED)
