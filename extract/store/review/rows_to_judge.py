"""The stored rows with their texts, for judging them without a request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any

import sqlalchemy as sa

from extract.pages import read_by_ocr
from extract.records import Corrections, JsonObject, Problem, Rejected, load_spans
from extract.schema.asking import Brief
from extract.store.db import HAS_CURRENT_ROW, Store, chunks, corrections, ledger
from extract.store.review.items import is_reviewable
from extract.store.rows import by_path, entry_pages, rows_in, span_of, stored_for
from extract.store.schemas import check_row
from extract.text import parse_json

# Counting the rows that fail stops at either of these, and then gives an estimate.
MOST_VALIDATED = 50_000
_SECONDS_TO_VALIDATE = 5
# An order that has nothing to do with the input's, and is the same each time.
_SCATTERED = ledger.c.seq * 2_654_435_761 % sa.literal(2**32, sa.BigInteger)


@dataclass(slots=True)
class StoredRow:
    id: str
    # Of an item, this is only its own lines, where those are known.
    text: str
    # By field name, as a reviewer sees it: with the corrections, and before the schema's validators.
    answer: JsonObject
    corrections: Corrections
    # The run or the import that last stored it.
    run_id: str
    # Its record's whole text, and `Row.misreadable`. Both are empty unless its model saw a page that OCR read.
    record_text: str = ""
    misreadable: str = ""


def stored_rows(store: Store, *conditions: sa.ColumnElement[bool]) -> Iterator[StoredRow]:
    """Yield the rows in order of arrival, a bounded amount of text at a time."""
    for entries in entry_pages(store, HAS_CURRENT_ROW, *conditions):
        made = stored_for(store, [entry.row_id for entry in entries], corrections.c.current)
        for entry in entries:
            id, span = entry.row_id, span_of(entry)
            text = entry.text[slice(*span)] if span else entry.text
            misreadable = read_by_ocr(entry.text, entry.page_bounds, load_spans(entry.seen)) if entry.seen else ""
            answer, corrected = parse_json(entry.answer), by_path(made.get(id, ()))
            yield StoredRow(id, text, answer, corrected, entry.run_id, misreadable and entry.text, misreadable)


def typical_rows(store: Store, size: int) -> Iterator[StoredRow]:
    """Yield at most so many rows, from all over the table. They are the same for as long as the table is."""
    for chunk in chunks(scattered(store, size)):
        yield from stored_rows(store, ledger.c.seq.in_(chunk))


def count_failing(store: Store, brief: Brief) -> tuple[int, bool]:
    """Return how many rows fail today's schema, and whether that is an estimate from a part of them."""
    is_older = ledger.c.fingerprint != brief.fingerprint
    chosen = scattered(store, MOST_VALIDATED, is_older)
    total = len(chosen) if len(chosen) < MOST_VALIDATED else store.count(ledger, HAS_CURRENT_ROW, is_older)
    deadline, validated, failed = monotonic() + _SECONDS_TO_VALIDATE, 0, 0
    for chunk in chunks(chosen, 100):
        for _, problems in validated_rows(store, brief, ledger.c.seq.in_(chunk)):
            validated, failed = validated + 1, failed + bool(problems)
        if monotonic() > deadline:
            break
    return round(failed * total / max(validated, 1)), validated < total


def validated_rows(
    store: Store, brief: Brief, *conditions: sa.ColumnElement[bool]
) -> Iterator[tuple[Any, list[Problem]]]:
    """Yield the ledger entries of earlier fingerprints, each with what today's schema finds wrong in its row."""
    for entries in entry_pages(store, HAS_CURRENT_ROW, ledger.c.fingerprint != brief.fingerprint, *conditions):
        for entry, row in zip(entries, rows_in(store, entries), strict=True):
            verdict = check_row(brief.schema, entry, row)
            yield entry, verdict.problems if isinstance(verdict, Rejected) else []


def scattered(store: Store, size: int, *conditions: sa.ColumnElement[bool]) -> Sequence[int]:
    """Return the `seq` of at most so many entries that can be reviewed, from all over the table."""
    query = sa.select(ledger.c.seq).where(store.ours(ledger), is_reviewable(store), *conditions)
    return store.db.execute(query.order_by(_SCATTERED).limit(size)).scalars().all()
