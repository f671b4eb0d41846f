"""Choosing records straight from the source, for the commands that store nothing. None is one that was forgotten."""

import heapq
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sa

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, RunStopped
from extract.input_files import InputFile
from extract.pages import files_drawn_from
from extract.records import Record
from extract.sources.read import read_records
from extract.sources.reading import DOCUMENTS, ending_of, formats
from extract.store.db import NeverRun, chunks, forgotten, inputs, open_store
from extract.text import digest, excerpt

_IDS_SHOWN = 3


class UnknownIds(ConfigError):
    """The source has no record with these ids."""

    def __init__(self, ids: Sequence[str], hint: str) -> None:
        super().__init__(f"The source has no record with the id {_listed(ids)}. {hint}.")
        self.ids = ids


def all_records(pipeline: Pipeline, may_be_wanted: Callable[[str], bool] = lambda id: True) -> Iterator[Record]:
    """Give the records that a run would not skip. A document whose id cannot be wanted is not even parsed."""
    barred, is_barred = _forgotten(pipeline)

    def is_wanted(file: InputFile) -> bool:
        return not _is_named_by_its_file(pipeline, file) or (not is_barred(file) and may_be_wanted(file.name))

    for record in read_records(pipeline.source, is_wanted):
        if (record.text.strip() or record.unreadable) and not (
            digest(record.id) in barred or _content(record) in barred
        ):
            yield record


def ids_of_documents(pipeline: Pipeline, ids: Collection[str]) -> set[str]:
    """Return those of these ids whose records may have pictures, going by their names and by what is stored."""
    found = {id for id in ids if DOCUMENTS.get(ending_of(id), formats.PLAIN_TEXT) != formats.PLAIN_TEXT}
    with suppress(NeverRun, RunStopped), open_store(pipeline, "read") as store:
        with_pages = sa.select(inputs.c.record_id, inputs.c.page_bounds).where(store.ours(inputs))
        for chunk in chunks(set(ids) - found):
            stored = store.db.execute(with_pages.where(inputs.c.record_id.in_(chunk)))
            found.update(id for id, bounds in stored if files_drawn_from(bounds))
    return found


def stable_sample(pipeline: Pipeline, size: int) -> list[Record]:
    """Return the records whose ids hash lowest, so a larger sample holds every smaller one."""
    chosen: dict[int, Record] = {}
    # Negated, so that the top of the heap is the first to go.
    ranks: list[int] = []

    def rank_of(id: str) -> int:
        return -int(digest(id), 16)

    for record in all_records(pipeline, lambda id: len(ranks) < size or rank_of(id) >= ranks[0]):
        if (rank := rank_of(record.id)) not in chosen:
            heapq.heappush(ranks, rank)
        if rank not in chosen or pipeline.source.on_duplicate == "last":
            chosen[rank] = record
        if len(ranks) > size:
            del chosen[heapq.heappop(ranks)]
    return [chosen[rank] for rank in sorted(ranks, reverse=True)]


def named_records(pipeline: Pipeline, ids: Sequence[str]) -> list[Record]:
    """Return these records in order, each once. A stored document is found by its id, whatever its file's name."""
    names = dict(zip(ids, ids, strict=True))
    with suppress(NeverRun), open_store(pipeline, "read") as store:
        documents = (store.ours(inputs), inputs.c.record_id.in_(ids), inputs.c.file_name.is_not(None))
        query = sa.select(inputs.c.record_id, inputs.c.file_name).where(*documents, ~inputs.c.file_has_left)
        names |= {entry.record_id: entry.file_name for entry in store.db.execute(query)}
    found = _by_name(pipeline, list(names.values()), ids)
    return [replace(found[name], id=id) for id, name in names.items()]


def record_of(document_id: str) -> str:
    return re.sub(r"#\d+$", "", document_id)


def _by_name(pipeline: Pipeline, names: Sequence[str], ids: Sequence[str]) -> dict[str, Record]:
    """Return the records that the source gives under these `names`, which the user has asked for as `ids`."""
    barred, is_barred = _forgotten(pipeline)
    wanted, found, some = dict.fromkeys(names), dict[str, Record](), dict[str, None]()
    _refuse_forgotten([id for id in dict.fromkeys(ids) if digest(id) in barred])

    def note(id: str) -> None:
        if len(some) < _IDS_SHOWN and digest(id) not in barred:
            some[id] = None

    def is_wanted(file: InputFile) -> bool:
        if not _is_named_by_its_file(pipeline, file):
            return True
        note(file.name)
        _refuse_forgotten([file.name] if file.name in wanted and is_barred(file) else [])
        return file.name in wanted

    for record in read_records(pipeline.source, is_wanted):
        note(record.id)
        if record.id in wanted and (record.id not in found or pipeline.source.on_duplicate == "last"):
            found[record.id] = record
    if unknown := [id for id in wanted if id not in found]:
        hint = f"Ids are text, and look like: {_listed(list(some))}" if some else "It holds no records"
        raise UnknownIds(unknown, hint)
    _refuse_forgotten([id for id in wanted if _content(found[id]) in barred])
    if blank := [id for id in wanted if not (found[id].text.strip() or found[id].unreadable)]:
        raise ConfigError(f"There is no text for {_listed(blank)}, so a run skips it. Give another --id.")
    return found


def _content(record: Record) -> str | None:
    return record.raw.content if record.raw else None


def _is_named_by_its_file(pipeline: Pipeline, file: InputFile) -> bool:
    """Return whether a document's id is known before it is parsed, in which case most of a folder need not be."""
    return pipeline.source.id in (None, ("id",)) and ending_of(file.name) in DOCUMENTS


def _refuse_forgotten(ids: Sequence[str]) -> None:
    if ids:
        raise ConfigError(f"`extract forget` erased {_listed(ids)} for good. To use such a text, give it a new id.")


def _listed(ids: Sequence[str]) -> str:
    return excerpt(", ".join(ids), 300)


def _forgotten(pipeline: Pipeline) -> tuple[Collection[str], Callable[[InputFile], object]]:
    """Return the hashes of the ids and bytes that must never reach a model again, and a test for other such files."""
    barred = set[str]()
    with suppress(NeverRun), open_store(pipeline, "read") as store:
        # The key of a file that was moved is the hash of its new name.
        hashes = sa.select(forgotten.c.id_hash, forgotten.c.file, forgotten.c.content).where(store.ours(forgotten))
        barred.update(held for row in store.db.execute(hashes) for held in row if held)
        if store.needs_adoption:
            from extract.store.adoption import ForgottenFiles

            return barred, ForgottenFiles(store).id_of
    return barred, lambda file: False
