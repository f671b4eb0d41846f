"""The answers that are paid for and have not settled their record yet."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from extract.records import Accepted, Answer, Reason, Rejected, Scope, Verdict
from extract.store.db import Store, answers, dump_problems, load_problems
from extract.text import dump_json, parse_json


def add(store: Store, added: Sequence[tuple[str, Answer]]) -> None:
    """Each comes with its record's id."""
    if added:
        store.db.execute(
            answers.insert(), [{"table_name": store.table, "row_id": id, **_columns(each)} for id, each in added]
        )


def stored_for(store: Store, ids: Sequence[str]) -> dict[str, list[Answer]]:
    """Each record's, oldest first."""
    query = answers.select().where(store.ours(answers), answers.c.row_id.in_(ids)).order_by(answers.c.id)
    found = defaultdict(list)
    for row in store.db.execute(query):
        found[row.row_id].append(Answer(row.model, Scope.from_key(row.scope), _verdict(row), row.fingerprint))
    return found


def delete(store: Store, ids: Sequence[str]) -> None:
    if ids:
        store.db.execute(answers.delete().where(store.ours(answers), answers.c.row_id.in_(ids)))


def _columns(answer: Answer) -> dict[str, Any]:
    verdict = answer.verdict
    rejected = verdict if isinstance(verdict, Rejected) else None
    return {
        "model": answer.model,
        "scope": answer.scope.key,
        "fingerprint": answer.fingerprint,
        "reason": rejected and rejected.reason,
        "problems": dump_problems(rejected.problems if rejected else ()),
        "room": rejected and rejected.room,
        "answer": None if verdict.answer is None else dump_json(verdict.answer),
    }


def _verdict(row: Any) -> Verdict:
    values = parse_json(row.answer or "null")
    # Only a part or a choice is stored as passed, and no validator has changed those.
    return (
        Rejected(Reason(row.reason), load_problems(row.problems), values, row.room)
        if row.reason
        else Accepted(values, values)
    )
