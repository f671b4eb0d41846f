"""What a model made of each text, so that the same text under another id is not paid for again."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from extract.config.pipeline import LEARNED_PREFIX
from extract.records import WHOLE, Accepted, Answer, Job, Outcome, Reason, Rejected
from extract.store.db import Store, chunks, dump_problems, ledger, load_problems, texts
from extract.text import dump_json, parse_json

# Other rejects depend on the model and its settings, which can change between runs while the fingerprint does not.
_FOR_ANY_MODEL = (None, Reason.NO_MATCH, Reason.SEVERAL, Reason.VALIDATOR_ERROR)


def keep(store: Store, outcomes: Sequence[Outcome], run_id: str, fingerprint: str) -> None:
    """`fingerprint` is the run's, for the outcomes that have none of their own."""
    entries = {}
    for outcome in outcomes:
        if (verdict := outcome.reusable) is None:
            continue
        job, rejected = outcome.job, verdict if isinstance(verdict, Rejected) else None
        entry = {
            "table_name": store.table,
            "text_hash": job.text_hash,
            "fingerprint": outcome.fingerprint or fingerprint,
            "row_key": job.fill.row_key if job.fill else "",
            "record_id": job.record_id,
            "run_id": run_id,
            "model": outcome.model,
            "reason": rejected and rejected.reason.value,
            "problems": rejected and dump_problems(rejected.problems),
            "answer": verdict.stored if isinstance(verdict, Accepted) else dump_json(verdict.answer),
        }
        entries[job.twin_key] = entry
        if job.fill and job.fill.fingerprint == fingerprint and not rejected:
            # Its other values are from an earlier run.
            entries[job.text_hash] = entry | {"row_key": "", "run_id": None}
    store.db.write_many(store.db.upsert(texts), list(entries.values()))


def offer(store: Store, jobs: Sequence[Job], run_id: str, fingerprint: str, last_model: str) -> None:
    """Give each job the answer to its text, if there is one. One that is asked again gets only this run's."""
    query = texts.select().where(
        store.ours(texts), texts.c.text_hash.in_([job.text_hash for job in jobs]), texts.c.fingerprint == fingerprint
    )
    if not (found := {(each.text_hash, each.row_key): each for each in store.db.execute(query)}):
        return
    for job in jobs:
        if entry := found.get((job.text_hash, job.fill.row_key if job.fill else "")):
            still_holds = entry.reason in _FOR_ANY_MODEL or (entry.reason, entry.model) == (Reason.INVALID, last_model)
            # A learned model reads the text again for free, unless it has been set aside or replaced since.
            still_holds &= not (entry.model or "").startswith(LEARNED_PREFIX)
            if entry.run_id == run_id or (still_holds and not job.is_asked_again):
                job.reusable = _answer_in(entry)


def drop_those_of(store: Store, ids: Sequence[str]) -> None:
    """The answers to these records' texts, whichever record they were asked for."""
    # In two statements, since MariaDB would run a subquery once for every stored text.
    theirs = sa.select(ledger.c.text_hash, ledger.c.row_hash).where(store.ours(ledger))
    for chunk in chunks(ids):
        hashes = {each for row in store.db.execute(theirs.where(ledger.c.row_id.in_(chunk))) for each in row if each}
        store.db.execute(texts.delete().where(store.ours(texts), texts.c.text_hash.in_(hashes)))


def drop_outdated(store: Store, fingerprint: str) -> None:
    """Those under a fingerprint that rows still have are kept, since a rename or an undone edit makes it today's."""
    in_use = sa.select(ledger.c.fingerprint).where(store.ours(ledger), ledger.c.fingerprint.is_not(None)).distinct()
    kept = [fingerprint, *store.db.execute(in_use).scalars()]
    store.db.execute(texts.delete().where(store.ours(texts), texts.c.fingerprint.not_in(kept)))


def _answer_in(entry: Any) -> Answer:
    values = parse_json(entry.answer or "null")
    rejected = entry.reason and Rejected(Reason(entry.reason), load_problems(entry.problems), values)
    return Answer(entry.model or "", WHOLE, rejected or Accepted(values, values), entry.fingerprint)
