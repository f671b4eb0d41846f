"""Validating stored rows and open rejects again, from their stored answers and with no request."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from extract.records import (
    LIST,
    Accepted,
    FieldPath,
    Reason,
    Rejected,
    Row,
    Settlement,
    Verdict,
    overlap,
    without_positions,
)
from extract.schema.asking import Brief, example_values
from extract.schema.validation import Schema
from extract.schema.versions import refitted, refitted_corrections, with_removed_fields
from extract.store.db import AWAITS_REVIEW, HAS_ROW, Store, dump_problems, ledger, load_problems, rejects
from extract.store.rows import Writer, entry_pages, rows_in
from extract.store.schemas.versions import Versions
from extract.text import excerpt, parse_json, printable

_OF_THE_SCHEMA = (Reason.INVALID, Reason.VALIDATOR_ERROR, Reason.DATABASE_ERROR)


def describe_failure(id: str, rejected: Rejected) -> str:
    return f"{printable(id)}: {excerpt('; '.join(map(str, rejected.problems)), 200)}"


def rechecked_rows(
    store: Store, schema: Schema, *conditions: sa.ColumnElement[bool]
) -> Iterator[list[tuple[Any, Row, Verdict]]]:
    """Yield pages of the stored rows: each one's ledger entry, its row, and its verdict by today's schema."""
    for entries in entry_pages(store, HAS_ROW, *conditions):
        rows = rows_in(store, entries)
        yield [(entry, row, check_row(schema, entry, row)) for entry, row in zip(entries, rows, strict=True)]


def check_row(schema: Schema, entry: Any, row: Row) -> Verdict:
    """Validate a stored row's answer by today's schema."""
    row = replace(row, corrections=refitted_corrections(row.corrections, schema.shape))
    # A row from an older text cannot be held to today's.
    return check_stored(schema, entry.answer, row, same_text=entry.row_hash == entry.text_hash)


def not_revalidated(store: Store, fingerprint: str) -> sa.ColumnElement[bool]:
    """Pick the open rejects that today's schema may judge otherwise. Those that are held back stay among them."""
    return sa.and_(
        store.ours(rejects),
        AWAITS_REVIEW,
        rejects.c.checked_under != fingerprint,
        rejects.c.reason.in_(_OF_THE_SCHEMA),
        rejects.c.answer.is_not(None),
        # A reject from before `many` can leave values with a list, which must never become a row.
        ~sa.exists().where(store.ours(ledger), ledger.c.row_id == rejects.c.row_id, ledger.c.item == LIST),
    )


def revalidate_rejects(writer: Writer, versions: Versions, check_stop: Callable[[], None]) -> None:
    """Validate open rejects by today's schema. One that fails again keeps its key, which a reviewer may have."""
    store = writer.store
    for page in store.pages(rejects.select().where(not_revalidated(store, writer.fingerprint)), rejects.c.number):
        check_stop()
        by_id = {reject.row_id: reject for reject in page if not _is_held_back(reject, versions)}
        for entries in entry_pages(store, ledger.c.row_id.in_(by_id)):
            with store.db.transaction():
                mended = [_revalidated(writer, versions.brief, row, by_id[row.id]) for row in rows_in(store, entries)]
                writer.write([settlement for settlement in mended if settlement])


def _is_held_back(reject: Any, versions: Versions) -> bool:
    """Return whether a reject's fault is in a field that is held back, so that it would pass by losing that value."""
    gone = versions.held_back(reject.fingerprint)
    faulty = (without_positions(problem.path) for problem in load_problems(reject.problems))
    return any(overlap(path, field) for path in faulty for field in gone)


def _revalidated(writer: Writer, brief: Brief, row: Row, reject: Any) -> Settlement | None:
    faulty = [problem.path for problem in load_problems(reject.problems)]
    row = replace(row, corrections=refitted_corrections(row.corrections, brief.schema.shape))
    verdict = check_stored(brief.schema, reject.answer, row, faulty=faulty)
    verdict = example_values(brief).judged(verdict, row.input.text, row.can_mend, row.misreadable)
    if not isinstance(verdict, Rejected):
        verdict = keeping_removed_fields(verdict, brief.schema, parse_json(reject.answer), faulty)
        return Settlement(row, verdict, reject.model, fingerprint=reject.fingerprint)
    writer.store.db.execute(
        rejects.update()
        .where(writer.store.ours(rejects), rejects.c.number == reject.number)
        .values(reason=verdict.reason, problems=dump_problems(verdict.problems), checked_under=writer.fingerprint)
    )
    return None


def check_stored(
    schema: Schema, stored: str, row: Row, *, same_text: bool = True, faulty: Collection[FieldPath] = ()
) -> Verdict:
    """Validate a stored answer. `faulty` is where it was wrong under the schema that it was made for."""
    answer = refitted(parse_json(stored), schema.shape, faulty)
    return schema.validate(answer, row.input.text if same_text else None, row.corrections, row.misreadable)


def keeping_removed_fields(verdict: Verdict, schema: Schema, answer: Any, faulty: Collection[FieldPath]) -> Verdict:
    """Make a verdict of `check_stored` fit to store. A field that is out of the schema may be put back."""
    if isinstance(verdict, Rejected):
        return verdict
    return Accepted(with_removed_fields(verdict.answer, answer, schema.shape, faulty), verdict.values)
