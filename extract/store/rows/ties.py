"""What each value of a matched field is tied to, and the store of the questions about those values."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from extract.config.pipeline import OF_MATCHES
from extract.records import FieldPath, Reason
from extract.store.db import IS_HELD, How, RejectStatus, State, Store, chunks, inputs, ledger, rejects, tables, ties
from extract.store.tasks import texts

_INSERT = ties.insert()
_ITS_REJECT = (rejects.c.table_name == ledger.c.table_name) & (rejects.c.row_id == ledger.c.row_id)
# The ledger has the answer of such a reject, as it has that of a row.
IS_REJECTED_AS_UNMATCHED = (ledger.c.state == State.REJECTED) & sa.exists().where(
    _ITS_REJECT, rejects.c.status == RejectStatus.OPEN, rejects.c.reason == Reason.UNMATCHED
).correlate(ledger)
# The ties of any other entry are only kept for a row that may come back.
IS_TIED = ledger.c.row_hash.is_not(None) | IS_HELD | IS_REJECTED_AS_UNMATCHED


class Tie(NamedTuple):
    """One value of a row, and its match. An empty value has no tie."""

    # With its position, if it is in a list.
    path: FieldPath
    value: str
    how: How
    # The id of its entry in the master table, and that entry's texts on one line.
    entry_id: str | None = None
    entry: str | None = None
    # The id of its question in the `question_store`, and what that says beside the value.
    question: str | None = None
    context: str = ""
    # Why it makes its row a reject.
    problem: str | None = None


def ties_of(store: Store, ids: Sequence[str], *, in_use: bool = True) -> dict[str, list[Tie]]:
    """Return the ties of one page of rows. Those `in_use` are a row's, a held answer's or an `unmatched` reject's."""
    query = sa.select(ties.c.row_id, *(ties.c[name] for name in Tie._fields)).where(store.ours(ties))
    if in_use:
        query = query.where(store.ours(ledger), ledger.c.row_id == ties.c.row_id, IS_TIED)
    found = defaultdict(list)
    for id, path, value, how, *rest in store.db.execute(query.where(ties.c.row_id.in_(ids)).order_by(ties.c.number)):
        found[id].append(Tie(tuple(json.loads(path)), value, How(how), *rest))
    return found


def replace_ties(store: Store, by_id: Mapping[str, Sequence[Tie]]) -> None:
    if by_id:
        store.delete(ties, ties.c.row_id.in_(by_id))
    lines = [
        tie._asdict()
        | {"table_name": store.table, "row_id": id, "number": number, "path": json.dumps(tie.path), "how": str(tie.how)}
        for id, own in by_id.items()
        for number, tie in enumerate(own)
    ]
    store.db.write_many(_INSERT, lines)


def question_store(store: Store) -> Store:
    """Return the store whose records are the questions about a table's matches."""
    root = store.root_table or store.table
    return Store(store.db, store.table + OF_MATCHES, store.is_dry_run, file=store.file, root_table=root)


def erase_unused_questions(store: Store) -> None:
    """Delete all that is stored about the questions which no tie has, since they hold values of records."""
    questions = question_store(store)
    in_use = set(store.values(ties.c.question, ties.c.question.is_not(None)))
    for ids in chunks(set(questions.values(inputs.c.record_id)) - in_use):
        texts.drop_those_of(questions, ids)
        for shared in tables.metadata.tables.values():
            if (key := shared.c.get("row_id", shared.c.get("record_id"))) is not None:
                questions.delete(shared, key.in_(ids))
