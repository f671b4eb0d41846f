"""Opening and closing rejects. Each version of a reject has its own number."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from extract.records import Reason, Rejected, Settlement
from extract.store.db import DECIDED, LIVE, RejectStatus, Store, dump_problems, ledger, now, rejects
from extract.text import digest, dump_json

# In a rejects file, a stamp of the file's age may follow the hash.
_KEY = re.compile(r"[rR]-(?P<number>[0-9]{6,18})(?:(?P<hash>-[0-9a-fA-F]{8})(?:-[0-9]{1,6})?)?")


def open_rejects(
    store: Store,
    opened: Sequence[tuple[Settlement, Rejected]],
    run_id: str,
    fingerprint: str,
    status: RejectStatus = RejectStatus.OPEN,
) -> None:
    first = store.noted("next_reject")
    store.note(next_reject=first + len(opened))
    shared = {"status": status, "run_id": run_id, "checked_under": fingerprint, "opened_at": now()}
    lines = [
        {
            **shared,
            "number": number,
            "row_id": settlement.row.id,
            "reason": rejected.reason,
            "text_hash": settlement.row.input.hash,
            "fingerprint": settlement.fingerprint or fingerprint,
            "model": settlement.model,
            "problems": dump_problems(rejected.problems),
            "answer": None if rejected.answer is None else dump_json(rejected.answer),
        }
        for number, (settlement, rejected) in enumerate(opened, first)
    ]
    store.add(rejects, lines)


def close_rejects(store: Store, ids: Sequence[str], status: RejectStatus) -> None:
    if ids:
        store.update(rejects, rejects.c.row_id.in_(ids), rejects.c.status.in_(LIVE), status=status, closed_at=now())


def with_dismissed_rows(store: Store, text_hashes: Mapping[str, str]) -> list[str]:
    """Return those of one page of records whose row for this text a person has dismissed, and not taken back."""
    query = sa.select(rejects.c.row_id, rejects.c.text_hash, rejects.c.status, rejects.c.removed_row).where(
        store.ours(rejects), rejects.c.row_id.in_(text_hashes), rejects.c.status.in_(DECIDED)
    )
    is_out: dict[str, bool] = {}
    for id, text_hash, status, removed_row in store.db.execute(query.order_by(rejects.c.number)) if text_hashes else ():
        if text_hash == text_hashes[id] and (removed_row or status != RejectStatus.DISMISSED):
            is_out[id] = bool(removed_row)
    return [id for id in is_out if is_out[id]]


def duplicate_of_entry(store: Store) -> sa.ColumnElement[bool]:
    """Return the condition that a reject, open or closed, says that a ledger entry's id has several texts.

    The entry holds only the first of them, so no model may be asked about it.
    """
    is_about_it = (rejects.c.row_id == ledger.c.row_id) & (rejects.c.text_hash == ledger.c.text_hash)
    return store.ours(rejects) & is_about_it & (rejects.c.reason == Reason.DUPLICATE_ID)


def review_key(reject: Any) -> str:
    """Return a reject's number and a hash of what it is about, which no spreadsheet takes for a number or a date."""
    about = digest(dump_json([reject.table_name, reject.row_id, reject.text_hash]))
    return f"r-{reject.number:06d}-{about[:8]}"


def review_number(key: str) -> int | None:
    found = _KEY.fullmatch(key)
    return int(found["number"]) if found else None


def has_a_hash(key: str) -> bool:
    """Whether a key has a hash. Those that releases 1.0 and 2.0 wrote have none."""
    return bool((found := _KEY.fullmatch(key)) and found["hash"])
