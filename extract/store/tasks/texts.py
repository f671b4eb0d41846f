"""What a model made of each text, so that the same text under another id is not paid for again."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import LEARNED_PREFIX
from extract.records import Accepted, Reason, Rejected, dump_spans, load_spans
from extract.store.db import Store, chunks, dump_problems, ledger, load_problems, texts
from extract.tasks import Answer, Job, Outcome, Scope
from extract.text import dump_json, parse_json

# Other rejects depend on the model and its settings, which can change between runs while the fingerprint does not.
_FOR_ANY_MODEL = (None, Reason.NO_MATCH, Reason.SEVERAL, Reason.VALIDATOR_ERROR)


def line_for(outcome: Outcome, run_id: str | None, fingerprint: str) -> dict[str, Any]:
    """Return what `keep` stores for a reusable outcome. `fingerprint` stands in if it has none of its own."""
    job, verdict = outcome.job, outcome.reusable
    assert verdict
    rejected = verdict if isinstance(verdict, Rejected) else None
    return {
        "text_hash": job.row.input.hash,
        "fingerprint": outcome.fingerprint or fingerprint,
        "row_key": job.goal.variant,
        "record_id": job.row.input.id,
        "run_id": run_id,
        "model": outcome.model,
        "seen": dump_spans(outcome.seen),
        "reason": rejected and rejected.reason.value,
        "problems": rejected and dump_problems(rejected.problems),
        "answer": verdict.stored if isinstance(verdict, Accepted) else dump_json(verdict.answer),
    }


def keep(store: Store, lines: Sequence[dict[str, Any]]) -> None:
    latest = {(line["text_hash"], line["row_key"]): line | {"table_name": store.table} for line in lines}
    store.db.write_many(store.db.upsert(texts), list(latest.values()))


def offer(store: Store, jobs: Sequence[Job], run_id: str, fingerprint: str, last_model: str) -> None:
    """Give each job the answer to its text, if there is one. One that is asked again gets only this run's."""
    hashes = [job.row.input.hash for job in jobs]
    query = texts.select().where(store.ours(texts), texts.c.text_hash.in_(hashes), texts.c.fingerprint == fingerprint)
    if not (found := {(line.text_hash, line.row_key): line for line in store.db.execute(query)}):
        return
    for job in jobs:
        if line := found.get((job.row.input.hash, job.goal.variant)):
            still_holds = line.reason in _FOR_ANY_MODEL or (line.reason, line.model) == (Reason.INVALID, last_model)
            # A learned model reads the text again for free, unless it has been set aside or replaced since.
            still_holds &= not (line.model or "").startswith(LEARNED_PREFIX)
            if line.run_id == run_id or (still_holds and not job.is_asked_again):
                values = parse_json(line.answer or "null")
                rejected = line.reason and Rejected(Reason(line.reason), load_problems(line.problems), values)
                scope = Scope(images=load_spans(line.seen))
                job.reusable = Answer(line.model or "", scope, rejected or Accepted(values, values), fingerprint)


def drop_those_of(store: Store, ids: Sequence[str]) -> None:
    """Delete the answers to these rows' texts, whichever row they were asked for."""
    # This takes two statements, since MariaDB would run a subquery once for every stored text.
    theirs = sa.select(ledger.c.text_hash, ledger.c.row_hash).where(store.ours(ledger))
    for chunk in chunks(ids):
        hashes = {hash for pair in store.db.execute(theirs.where(ledger.c.row_id.in_(chunk))) for hash in pair if hash}
        store.delete(texts, texts.c.text_hash.in_(hashes))


def drop_outdated(store: Store, fingerprint: str) -> None:
    """Delete the answers under each fingerprint that no row has. One that a row has may become today's again."""
    in_use = sa.select(ledger.c.fingerprint).where(store.ours(ledger), ledger.c.fingerprint.is_not(None)).distinct()
    store.delete(texts, texts.c.fingerprint.not_in([fingerprint, *store.db.execute(in_use).scalars()]))
