"""Opening and closing rejects. Each version of a reject has its own number, never used again."""

import json
import re
from collections.abc import Sequence

import sqlalchemy as sa

from extract.records import Outcome, Problem, Reason, Rejected
from extract.secrets import strike
from extract.store.session import Store
from extract.store.tables import LIVE, RejectStatus, ledger, pipelines, rejects
from extract.store.types import now
from extract.text import dump_json, storable


def open_rejects(
    store: Store,
    opened: Sequence[tuple[Outcome, Rejected]],
    run_id: str,
    fingerprint: str,
    status: RejectStatus = RejectStatus.OPEN,
) -> None:
    first = store.db.execute(sa.select(pipelines.c.next_reject).where(store.ours(pipelines))).scalar_one()
    store.db.execute(pipelines.update().where(store.ours(pipelines)).values(next_reject=first + len(opened)))
    shared = {"table_name": store.table, "status": status, "run_id": run_id, "opened_at": now()}
    store.db.execute(
        rejects.insert(),
        [
            {
                **shared,
                "number": number,
                "record_id": outcome.job.id,
                "reason": rejected.reason,
                "text_hash": outcome.job.text_hash,
                "fingerprint": outcome.fingerprint or fingerprint,
                "checked_under": fingerprint,
                "model": outcome.model,
                "problems": dump_problems(rejected.problems),
                "answer": None if rejected.answer is None else dump_json(rejected.answer),
            }
            for number, (outcome, rejected) in enumerate(opened, first)
        ],
    )


def close_rejects(store: Store, ids: Sequence[str], status: RejectStatus) -> None:
    if ids:
        live = (store.ours(rejects), rejects.c.record_id.in_(ids), rejects.c.status.in_(LIVE))
        store.db.execute(rejects.update().where(*live).values(status=status, closed_at=now()))


def duplicate_of_entry(store: Store) -> sa.ColumnElement[bool]:
    """Picks the rejects, open or closed, which say that a ledger entry's id has several texts.

    The entry holds only the first of them, so no model may be asked about it.
    """
    return sa.and_(
        store.ours(rejects),
        rejects.c.record_id == ledger.c.record_id,
        rejects.c.text_hash == ledger.c.text_hash,
        rejects.c.reason == Reason.DUPLICATE_ID,
    )


def review_key(number: int) -> str:
    """A form that no spreadsheet takes for a number or a date."""
    return f"r-{number:06d}"


def review_number(key: str) -> int | None:
    found = re.fullmatch(r"[rR]-([0-9]{6,18})", key)
    return int(found[1]) if found else None


def dump_problems(problems: Sequence[Problem]) -> str:
    def stored(problem: Problem) -> dict[str, object]:
        path = [storable(step) if isinstance(step, str) else step for step in problem.path]
        message = storable(strike(problem.message))
        return {"path": path, "message": message} | ({"span": problem.span} if problem.span else {})

    return dump_json(list(map(stored, problems)))


def load_problems(stored: str) -> list[Problem]:
    return [
        Problem(each["message"], tuple(each["path"]), tuple(each["span"]) if "span" in each else None)
        for each in json.loads(stored)
    ]
