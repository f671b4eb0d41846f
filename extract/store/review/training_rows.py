"""A bounded sample of a pipeline's records with their answers, for a model to learn from or to read again."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.config.pipeline import LEARNED_PREFIX
from extract.records import Accepted, Reason, Row
from extract.schema.asking import Brief
from extract.schema.validation import Labelled
from extract.schema.versions import outdated_fields
from extract.store.db import HAS_CURRENT_ROW, LIVE, State, Store, chunks, ledger, rejects
from extract.store.review.checked import is_dismissed_row
from extract.store.rows import entries_where, rows_in
from extract.store.schemas import Versions, check_row
from extract.text import parse_json

_SCANNED_AT_ONCE = 20_000
# Few, since each may have a long text.
_FETCHED_AT_ONCE = 50
IS_LEARNED = sa.func.coalesce(ledger.c.model, "").startswith(LEARNED_PREFIX)


class Unfit(Enum):
    """Why a record is not learned from."""

    LEARNED = "that a learned model made"
    INVALID = "that today's schema refuses"
    OUTDATED = "from before a field was added or changed (`extract run --fill` mends those)"
    STALE = "from before the instructions, the examples or a validator changed (`extract run --refresh` mends those)"
    TOO_LONG = "with a very long text"


class TrainingRow(NamedTuple):
    label: Labelled
    is_a_persons: bool


def teachers_rows(store: Store, brief: Brief, most: int, unfit: Counter[Unfit]) -> Iterator[TrainingRow]:
    """Yield the rows, and the texts with nothing to extract, that no learned model made. Each text comes once."""
    versions = Versions(store, brief)
    found_nothing = sa.select(rejects.c.row_id).where(
        store.ours(rejects),
        rejects.c.reason == Reason.NO_MATCH,
        rejects.c.status.in_(LIVE),
        ~rejects.c.model.startswith(LEARNED_PREFIX),
    )
    is_a_row = HAS_CURRENT_ROW & ~IS_LEARNED & ~is_dismissed_row(store)
    is_no_match = (ledger.c.state == State.REJECTED) & ledger.c.row_id.in_(found_nothing)
    for entry, row in sampled(store, is_a_row | is_no_match, most):
        if entry.state == State.REJECTED:
            yield TrainingRow(Labelled(row.id, row.input.text, None, row.id), False)
        elif _is_outdated(entry, row, versions):
            unfit[Unfit.OUTDATED] += 1
        elif _was_told_otherwise(entry, versions):
            unfit[Unfit.STALE] += 1
        elif isinstance(verdict := check_row(brief.schema, entry, row), Accepted):
            yield TrainingRow(Labelled(row.id, row.input.text, verdict.answer, row.id), bool(row.corrections))
        else:
            unfit[Unfit.INVALID] += 1


def sampled(store: Store, condition: sa.ColumnElement[bool], most: int) -> Iterator[tuple[Any, Row]]:
    """Yield the newest records in turns with a random sample of all, so that any beginning has both.

    The newest show what tonight's texts are like, and the others what a sorted input has not shown lately.
    """
    newest, lowest = dict[str, int](), dict[str, int]()
    query = sa.select(ledger.c.text_hash).where(store.ours(ledger), condition)
    for page in store.pages(query, ledger.c.seq, _SCANNED_AT_ONCE):
        seqs = dict(page)
        newest = dict(sorted((newest | seqs).items(), key=itemgetter(1), reverse=True)[:most])
        # The texts that hash lowest are a random sample, and the same one each time.
        lowest = dict(sorted((lowest | seqs).items())[:most])
    in_turns = (seq for pair in zip(newest.values(), lowest.values(), strict=True) for seq in pair)
    for chunk in chunks(list(dict.fromkeys(in_turns))[:most], _FETCHED_AT_ONCE):
        entries = entries_where(store, ledger.c.seq.in_(chunk))
        yield from zip(entries, rows_in(store, entries), strict=True)


def _was_told_otherwise(entry: Any, versions: Versions) -> bool:
    """Return whether the row would teach the answers from before an edit that no fill mends."""
    was, today = versions.of(entry.fingerprint), versions.today
    in_both = was.fields.keys() & today.fields.keys()
    return was.rest != today.rest or any(was.fields[path].examples != today.fields[path].examples for path in in_both)


def _is_outdated(entry: Any, row: Row, versions: Versions) -> bool:
    if entry.fingerprint == versions.brief.fingerprint:
        return False
    was, root = versions.of(entry.fingerprint), versions.brief.schema.shape
    return bool(outdated_fields(was, versions.today, root, parse_json(entry.answer), row.corrections))
