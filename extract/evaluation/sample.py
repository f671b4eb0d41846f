"""The records that `try` sends: the same ones each time, however the source is ordered."""

import heapq
from collections.abc import Collection

import sqlalchemy as sa

from extract.pipeline import Pipeline
from extract.records import Record
from extract.sources.read import read_records
from extract.store.session import NeverRun, open_store
from extract.store.tables import forgotten
from extract.text import digest


def stable_sample(pipeline: Pipeline, size: int) -> list[Record]:
    """The records whose ids hash lowest, so a larger sample holds every smaller one."""
    barred = _forgotten(pipeline)
    chosen: dict[int, Record] = {}
    # Negated, so that the top of the heap is the first to go.
    ranks: list[int] = []
    for record in read_records(pipeline.source):
        id_hash = digest(record.id)
        rank = -int(id_hash, 16)
        if not record.text.strip() or id_hash in barred:
            continue
        if rank not in chosen:
            heapq.heappush(ranks, rank)
        chosen[rank] = record
        if len(ranks) > size:
            del chosen[heapq.heappop(ranks)]
    return [chosen[rank] for rank in sorted(ranks, reverse=True)]


def _forgotten(pipeline: Pipeline) -> Collection[str]:
    """The hashes of the ids that must never reach a model again."""
    try:
        with open_store(pipeline, "read") as store:
            return set(store.db.execute(sa.select(forgotten.c.id_hash).where(store.ours(forgotten))).scalars())
    except NeverRun:
        return ()
