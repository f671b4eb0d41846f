"""The records that `try` sends: the same ones each time, however the source is ordered."""

import heapq
from collections.abc import Collection

import sqlalchemy as sa

from extract.input_files import InputFile
from extract.pipeline import Pipeline
from extract.records import Record
from extract.sources.formats import DOCUMENTS, ending_of
from extract.sources.read import read_records
from extract.store.older_ids import forgotten_as, forgotten_with_no_file
from extract.store.session import NeverRun, open_store
from extract.store.tables import forgotten
from extract.text import digest


def stable_sample(pipeline: Pipeline, size: int) -> list[Record]:
    """The records whose ids hash lowest, so a larger sample holds every smaller one."""
    barred, barred_at = _forgotten(pipeline)
    chosen: dict[int, Record] = {}
    # Negated, so that the top of the heap is the first to go.
    ranks: list[int] = []

    def is_wanted(file: InputFile) -> bool:
        """A document's id is known before it is parsed, so most of a folder need not be."""
        if pipeline.source.id not in (None, ("id",)) or ending_of(file.name) not in DOCUMENTS:
            return True
        return not forgotten_as(file, barred_at) and (len(ranks) < size or -int(digest(file.name), 16) >= ranks[0])

    for record in read_records(pipeline.source, is_wanted):
        id_hash = digest(record.id)
        rank = -int(id_hash, 16)
        if not (record.text.strip() or record.unreadable) or id_hash in barred:
            continue
        if rank not in chosen:
            heapq.heappush(ranks, rank)
        chosen[rank] = record
        if len(ranks) > size:
            del chosen[heapq.heappop(ranks)]
    return [chosen[rank] for rank in sorted(ranks, reverse=True)]


def _forgotten(pipeline: Pipeline) -> tuple[Collection[str], dict[str, float]]:
    """The hashes of the ids that must never reach a model again, and those as `forgotten_as` takes them."""
    try:
        with open_store(pipeline, "read") as store:
            hashes = store.db.execute(sa.select(forgotten.c.id_hash).where(store.ours(forgotten))).scalars()
            return set(hashes), forgotten_with_no_file(store)
    except NeverRun:
        return (), {}
