"""What people have checked. It follows from the closed rejects and the corrections, so it holds for every release.

A check is a record's latest decision, and is about one text. A later `retry` or `dismiss` takes an `accept` back.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import Enum
from operator import attrgetter
from typing import Any

import sqlalchemy as sa

from extract.records import LIST, Accepted, FieldPath, Input, JsonObject, Reason
from extract.schema.asking import ITEMS, Brief
from extract.schema.validation import Labelled, with_blanks
from extract.schema.versions import objects_in
from extract.store.db import DECIDED, IS_AN_ITEM, OF_A_REVIEW, How, RejectStatus, State, Store, chunks, ledger, rejects
from extract.store.review.items import NOT_ALL_COLUMNS, ReviewItem, load_matches, with_items
from extract.store.rows import ties_of
from extract.store.schemas import Versions, check_stored
from extract.text import dump_json

_IS_ACCEPTED_WHOLE = (rejects.c.status == RejectStatus.ACCEPTED) & rejects.c.shown.is_distinct_from(NOT_ALL_COLUMNS)
_IS_DECIDED = rejects.c.status.in_(DECIDED)
# A list that still has items is not left dismissed, and its text does hold something.
_FOUND_NOTHING = sa.and_(
    rejects.c.status == RejectStatus.DISMISSED,
    rejects.c.reason == Reason.NO_MATCH,
    ledger.c.item.is_(None) | (~IS_AN_ITEM & (ledger.c.state == State.DISMISSED)),
)


class LeftOut(Enum):
    """Why a check gives no label today."""

    NEW_FIELD = "checked before a field was added"
    INVALID = "with values that today's schema refuses"
    IN_PART = "checked only in part, since a label needs each item accepted, and the list too, as lacking none"


# A text's values, None if it has nothing to extract, or why it has no label.
_Gold = JsonObject | LeftOut | None


def is_checked(store: Store) -> sa.ColumnElement[bool]:
    """Pick the ledger entries whose present row a person has checked for its present text.

    Any later answer ends that, unless it is the very answer that the person accepted with no edit.
    """
    entry = ledger.c
    is_from_the_import = sa.and_(
        entry.state == State.ACCEPTED,
        entry.run_id.endswith(OF_A_REVIEW),
        # They differ if the row gained fields while it was out.
        entry.fingerprint == rejects.c.fingerprint,
    )
    is_that_row = (entry.row_hash == entry.text_hash, is_from_the_import | (rejects.c.answer == entry.answer))
    return sa.exists().where(_is_latest_decision(store), _IS_ACCEPTED_WHOLE, *is_that_row)


def is_dismissed_row(store: Store) -> sa.ColumnElement[bool]:
    """Pick the ledger entries that keep a row, though a person has found nothing to store in their present text.

    Releases 1.0 and 2.0 left every dismissed row in the table.
    """
    is_dismissed = rejects.c.status == RejectStatus.DISMISSED
    return sa.exists().where(_is_latest_decision(store), is_dismissed, ledger.c.row_hash.is_not(None))


def has_lost_a_match(store: Store, id: str) -> bool:
    """Return whether a checked row has a value with no match, where its reviewer had left it one or saw none at all."""
    query = sa.select(rejects.c.matches).where(store.ours(ledger), ledger.c.row_id == id, _is_latest_decision(store))
    latest = store.db.execute(query.where(_IS_DECIDED).order_by(rejects.c.number.desc()).limit(1)).scalar()
    unmatched = sum(tie.how is How.NONE for tie in ties_of(store, [id])[id])
    return unmatched > list(load_matches(latest).values()).count(None)


def is_confirmed(store: Store) -> sa.ColumnElement[bool]:
    """Pick the documents of `other` that a person has seen with their present text, and has left there."""
    return sa.exists().where(_is_latest_decision(store), rejects.c.status != RejectStatus.MOVED, _IS_DECIDED)


def reviewed_among(store: Store, ids: Sequence[str]) -> set[str]:
    """Return those of one page of records that a person has ever decided."""
    is_decided = sa.exists().where(store.ours(rejects), rejects.c.row_id == ledger.c.row_id, _IS_DECIDED)
    return set(store.values(ledger.c.record_id, ledger.c.record_id.in_(ids), is_decided))


def checked_labels(
    store: Store, brief: Brief, left_out: Counter[LeftOut] | None = None, since: datetime | None = None
) -> Iterator[Labelled]:
    """Yield each text with the values that a person saw or set, by today's field names, the newest check first.

    A label outlasts a refresh of its row, since it is about the text. `left_out` counts the checks that give none.
    """
    versions, conditions = Versions(store, brief), [rejects.c.closed_at >= since] if since else []
    if store.is_a_kind:
        # A document that has left this kind is no example of it.
        conditions.append(ledger.c.state != State.GONE)
    for input, gold in (_checked_lists if store.has_items else _checked_rows)(versions, *conditions):
        if not isinstance(gold, LeftOut):
            yield Labelled(input.id, input.text, gold, f"the checked record {input.id}")
        elif left_out is not None:
            left_out[gold] += 1


def _checked_rows(versions: Versions, *conditions: sa.ColumnElement[bool]) -> Iterator[tuple[Input, _Gold]]:
    for check, item in _checks(versions.store, *conditions):
        yield item.row.input, _gold(check, item, versions) if item.status is RejectStatus.ACCEPTED else None


def _checked_lists(versions: Versions, *conditions: sa.ColumnElement[bool]) -> Iterator[tuple[Input, _Gold]]:
    """Yield each record of which anything was decided. A label needs every item checked, and the list as whole."""
    store = versions.store
    decided = sa.select(ledger.c.record_id).where(store.ours(ledger), _is_latest_decision(store), *conditions)
    newest_first = decided.group_by(ledger.c.record_id).order_by(sa.func.max(rejects.c.closed_at).desc())
    for id in store.db.execute(newest_first).scalars().all():
        its_own = ledger.c.record_id == id
        if checks := {item.row.item: (check, item) for check, item in _checks(store, its_own)}:
            is_out = ledger.c.state.in_((State.GONE, State.DISMISSED)) & ledger.c.row_hash.is_(None)
            items = store.values(ledger.c.item, its_own, IS_AN_ITEM, ~is_out)
            # A list that was asked for again may have lost an item since.
            is_as_decided = (ledger.c.state == State.DISMISSED) | ledger.c.run_id.endswith(OF_A_REVIEW)
            is_whole = checks.keys() >= {LIST, *items} and store.count(ledger, its_own, ~IS_AN_ITEM, is_as_decided)
            gold = _gold_of_a_list([checks[item] for item in items], versions) if is_whole else LeftOut.IN_PART
            yield next(iter(checks.values()))[1].row.input, gold


def _gold_of_a_list(checks: Sequence[tuple[Any, ReviewItem]], versions: Versions) -> _Gold:
    in_order = sorted(checks, key=lambda pair: (pair[1].row.span or (0, 0), pair[1].row.item))
    golds = [_gold(check, item, versions) for check, item in in_order]
    return next((gold for gold in golds if isinstance(gold, LeftOut)), {ITEMS: golds} if golds else None)


def _checks(store: Store, *conditions: sa.ColumnElement[bool]) -> Iterator[tuple[Any, ReviewItem]]:
    """Yield the closed rejects that are checks of their records' present texts, the newest first."""
    query = sa.select(rejects.c.number).where(_is_latest_decision(store), _IS_ACCEPTED_WHOLE | _FOUND_NOTHING)
    query = query.where(store.ours(ledger), *conditions).order_by(rejects.c.closed_at.desc(), rejects.c.number.desc())
    for numbers in chunks(store.db.execute(query).scalars().all()):
        details = sa.select(rejects.c.number, rejects.c.shown, rejects.c.closed_at, rejects.c.text_hash)
        details = details.where(store.ours(rejects), rejects.c.number.in_(numbers))
        checks = {check.number: check for check in store.db.execute(details)}
        for page in with_items(store, [checks[key] for key in numbers if key in checks], attrgetter("number")):
            for check, item in page:
                # A run may have changed the text meanwhile, and an unreadable file has none.
                if item and item.row.input.hash == check.text_hash and item.row.input.text.strip():
                    yield check, item


def _is_latest_decision(store: Store) -> sa.ColumnElement[bool]:
    """Pick the reject that a person last decided of a ledger entry, if that was for its present text."""
    later = rejects.alias("later")
    # Dismissing a dismissed record again says nothing new.
    repeats = (later.c.status == RejectStatus.DISMISSED) & (rejects.c.status == RejectStatus.DISMISSED)
    is_overruled = sa.exists().where(
        store.ours(later),
        later.c.row_id == rejects.c.row_id,
        # As a plain comparison, SQLite would walk through all later rejects and not look up the record's.
        later.c.number - rejects.c.number > 0,
        later.c.status.in_(DECIDED),
        ~(repeats & (later.c.reason == Reason.REQUESTED) & (later.c.text_hash == rejects.c.text_hash)),
    )
    its_own = (rejects.c.row_id == ledger.c.row_id) & (rejects.c.text_hash == ledger.c.text_hash)
    return sa.and_(store.ours(rejects), its_own, ~is_overruled)


def _gold(check: Any, item: ReviewItem, versions: Versions) -> JsonObject | LeftOut:
    schema = versions.brief.schema
    answer = schema.corrected(item.answer or {}, item.row.corrections)
    if new := [path for path in versions.new_since(item.fingerprint) if _lacks(answer, path)]:
        # In the gold format, a field that is left out is null. So the person must have seen that it was empty.
        translation = versions.translation_since(check.closed_at)
        shown = [translation.path(tuple(path)) for path in json.loads(check.shown or "[]")]
        if not all(any(column[: len(path)] == path for column in shown) for path in new):
            return LeftOut.NEW_FIELD
    verdict = check_stored(schema, dump_json(with_blanks(answer, schema.shape)), item.row, same_text=False)
    if not isinstance(verdict, Accepted):
        return LeftOut.INVALID
    return {field.name: verdict.answer[field.name] for field in schema.shape.fields if field.name in verdict.answer}


def _lacks(answer: JsonObject, path: FieldPath) -> bool:
    """Return whether the answer has a model to which this field belongs, and says nothing of the field."""
    objects = [answer]
    for step in path[:-1]:
        objects = objects_in(model.get(str(step)) for model in objects)
    return any(path[-1] not in model for model in objects)
