"""The stored questions. Each is a record of the `question_store`, and has its candidates as what it keeps."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from extract.matching.master import Entry
from extract.matching.question import Question, key_in
from extract.records import Reason, Rejected
from extract.store.db import ITS_INPUT, RejectStatus, State, Store, chunks, inputs, load_problems, rejects, tables
from extract.store.rows import NewText, Tie, ledger, question_store
from extract.text import digest, dump_json, parse_json, storable


def answers_to(
    store: Store, ids: Collection[str], new: Mapping[str, Question], ask_again: Collection[str]
) -> dict[str, Entry | Rejected | None]:
    """Return the answers that have come to these questions, and store those of the `new` ones that are not there yet.

    One of `ask_again` that has failed is made pending again.
    """
    questions, entry = question_store(store), tables.ledger.c
    stored = _stored(questions, ids, entry.state, entry.answer)
    for kind in store.root.kinds() if store.is_a_kind and new.keys() - stored.keys() else ():
        stored |= _take_over(questions, question_store(kind), new.keys() - stored.keys())
    ledger.add(questions, [_as_a_record(question) for id, question in new.items() if id not in stored])
    answers: dict[str, Entry | Rejected | None] = {
        id: _question(line).entry_with(key_in(parse_json(line.answer)))
        for id, line in stored.items()
        if line.state == State.ACCEPTED
    }
    for failed in chunks(id for id, line in stored.items() if line.state == State.REJECTED):
        ledger.mark_pending(questions, [id for id in failed if id in ask_again])
        theirs = rejects.c.row_id.in_(set(failed).difference(ask_again)), rejects.c.status == RejectStatus.OPEN
        for reject in store.db.execute(rejects.select().where(questions.ours(rejects), *theirs)):
            answers[reject.row_id] = Rejected(Reason(reject.reason), load_problems(reject.problems))
    return answers


def candidates_of(store: Store, ties: Iterable[Tie]) -> dict[str, list[Entry]]:
    """Return the candidates that the questions of these ties offered, by `Tie.question`."""
    stored = _stored(question_store(store), {tie.question for tie in ties if tie.question})
    return {id: list(_question(line).candidates) for id, line in stored.items()}


def _take_over(questions: Store, others: Store, ids: Collection[str]) -> dict[str, Any]:
    """Copy those of these questions that were answered for another kind's rows, and return them."""
    entry = tables.ledger.c
    found = _stored(others, ids, entry.state, entry.answer, entry.model, inputs.c.text)
    found = {id: line for id, line in found.items() if line.state == State.ACCEPTED}
    ledger.add(questions, [_as_a_record(_question(line)._replace(text=line.text)) for line in found.values()])
    answered = {id: {"state": line.state, "answer": line.answer, "model": line.model} for id, line in found.items()}
    ledger.update_entries(questions, answered)
    return found


def _stored(questions: Store, ids: Collection[str], *columns: sa.ColumnElement[Any]) -> dict[str, Any]:
    query = sa.select(inputs.c.record_id, inputs.c.keep, *columns).where(questions.ours(tables.ledger), ITS_INPUT)
    pages = (questions.db.execute(query.where(tables.ledger.c.row_id.in_(chunk))) for chunk in chunks(ids))
    return {line.record_id: line for page in pages for line in page}


def _as_a_record(question: Question) -> tuple[NewText, dict[str, str]]:
    text = storable(question.text)
    return NewText(question.id, text, digest(text), None, None), {"keep": dump_json({"offered": question.candidates})}


def _question(line: Any) -> Question:
    return Question(line.record_id, "", [Entry(id, tuple(texts)) for id, texts in parse_json(line.keep)["offered"]])
