"""Finding the rows and rejects whose answers have turned out not to be trustworthy, so that they are redone."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from extract.store.db import OF_A_REVIEW, RejectStatus, State, Store, attempts, chunks, ledger, rejects, runs
from extract.store.tasks import ON_THEIR_WAY, has_task
from extract.tasks import CUT_PROMPT, Scope

_RECENT_ATTEMPTS = 10_000
_ITS_ATTEMPT = (attempts.c.table_name == ledger.c.table_name) & (attempts.c.row_id == ledger.c.row_id)
# What a person has accepted or dismissed stays as it is.
_IS_A_MODELS = ledger.c.state.in_((State.ACCEPTED, State.REJECTED)) & ~ledger.c.run_id.endswith(OF_A_REVIEW)


class Suspect(NamedTuple):
    id: str
    # The run that settled it.
    run_id: str | None
    # The model that made its row. None for a reject.
    model: str | None


def answered_since(store: Store, model: str, since: datetime) -> list[Suspect]:
    """Return the rows that stand as this model left them, at that moment or later."""
    started = runs.c.started_at
    first = store.db.execute(sa.select(sa.func.max(started)).where(store.root.ours(runs), started <= since)).scalar()
    in_those_runs = ledger.c.run_id.in_(
        sa.select(runs.c.run_id).where(store.root.ours(runs), started >= (first or since))
    )
    # A record whose audit trail is gone may have been answered at any time in its run.
    answered = sa.select(sa.func.max(attempts.c.at)).where(_ITS_ATTEMPT, attempts.c.model == model).scalar_subquery()
    is_late = sa.func.coalesce(answered >= since, sa.true())
    is_its_reject = (rejects.c.status == RejectStatus.OPEN) & (rejects.c.model == model)
    its_rejects = sa.select(rejects.c.row_id).where(store.ours(rejects), is_its_reject)
    is_its_row = (ledger.c.state == State.ACCEPTED) & (ledger.c.model == model)
    return _suspects(store, is_its_row | ledger.c.row_id.in_(its_rejects), in_those_runs, is_late)


def answered_from_cut_prompts(store: Store, model: str, counts: Collection[int]) -> list[Suspect]:
    """Return the rows that rest on a reply with one of these counts of input tokens, and those with the same texts.

    The audit trail then says that those prompts were cut, so each is found only once. Call it inside a transaction.
    """
    # A long record's parts may have been read over several runs.
    is_a_part = attempts.c.scope.is_not(None) & (ledger.c.parts.is_not(None) | (ledger.c.state == State.PENDING))
    # A share that gave its record nothing was followed by another request.
    was_taken = (attempts.c.answer != "") | (ledger.c.state == State.REJECTED)
    is_a_share = attempts.c.scope.contains('"shared"') & was_taken
    query = sa.select(attempts.c.id.label("number"), attempts.c.input_tokens, attempts.c.scope, ledger.c.text_hash)
    query = query.where(
        store.ours(attempts),
        _ITS_ATTEMPT,
        (attempts.c.kind == "reply") & (attempts.c.model == model) & ~attempts.c.error.startswith(CUT_PROMPT),
        attempts.c.input_tokens.in_(counts) | is_a_share,
        (attempts.c.run_id == ledger.c.run_id) | is_a_part,
    )
    texts = set()
    for page in store.pages(query, attempts.c.id):
        cut = [reply for reply in page if _has_one_of(counts, reply.input_tokens, Scope.from_key(reply.scope))]
        texts |= {reply.text_hash for reply in cut}
        noted = attempts.update().where(attempts.c.id.in_([reply.number for reply in cut]))
        store.db.execute(noted.values(error=f"{CUT_PROMPT} a part of the prompt, as a later reply showed."))
    found = (_suspects(store, ledger.c.text_hash.in_(chunk), or_pending=True) for chunk in chunks(sorted(texts)))
    return [suspect for chunk in found for suspect in chunk]


def recent_cut_counts(store: Store) -> list[tuple[str, int]]:
    """Return each model and count of input tokens that the audit trail's latest entries have for a cut prompt."""
    latest = store.db.execute(sa.select(sa.func.max(attempts.c.id))).scalar() or 0
    query = sa.select(attempts.c.model, attempts.c.input_tokens).distinct()
    # With a condition on the table's name, SQLite would walk through its whole audit trail.
    query = query.where(attempts.c.id > latest - _RECENT_ATTEMPTS, attempts.c.error.startswith(CUT_PROMPT))
    return [(model, count) for model, count in store.db.execute(query)]


def _has_one_of(counts: Collection[int], tokens: int, scope: Scope) -> bool:
    """Whether a reply had one of these counts. Each record of a shared request has its share, rounded up or down."""
    records = scope.shared or 1
    return any(abs(tokens * records - count) < records for count in counts)


def _suspects(store: Store, *conditions: sa.ColumnElement[bool], or_pending: bool = False) -> list[Suspect]:
    has_parts_waiting = (ledger.c.state == State.PENDING) & ~has_task(*ON_THEIR_WAY) if or_pending else sa.false()
    maker = sa.case((ledger.c.state == State.ACCEPTED, ledger.c.model))
    query = sa.select(ledger.c.row_id, ledger.c.run_id, maker).where(store.ours(ledger)).order_by(ledger.c.seq)
    return [Suspect(*entry) for entry in store.db.execute(query.where(_IS_A_MODELS | has_parts_waiting, *conditions))]
