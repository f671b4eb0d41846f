"""Choosing the documents of a pipeline with `[kinds]`, for the commands that store nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from extract.commands.chosen_records import UnknownIds, named_records, record_of
from extract.config.pipeline import OTHER, Pipeline
from extract.kinds import division_of
from extract.planning.dividing import Division, cut_out
from extract.records import Input, Record
from extract.store.db import NeverRun, chunks, documents, ledger, open_store
from extract.store.rows import Filed, documents_of, entries_where, rows_in


def kind_named(inbox: Pipeline, typed: str) -> str:
    """Return a kind as the pipeline spells it. Raises ConfigError if it has no such kind."""
    own = inbox.kind(typed)
    return own.table if own.schema_file else OTHER


def records_by_id(inbox: Pipeline, ids: Sequence[str]) -> dict[str, Record]:
    """Return the source's record for each id. One that is no record's is taken for a document's."""
    record_ids = dict(zip(ids, ids, strict=True))
    try:
        records = named_records(inbox, ids)
    except UnknownIds as unknown:
        record_ids |= {id: record_of(id) for id in unknown.ids}
        records = named_records(inbox, list(record_ids.values()))
    found = {record.id: record for record in records}
    return {id: found[record_id] for id, record_id in record_ids.items()}


def as_divided(inbox: Pipeline, records: Mapping[str, Record]) -> dict[str, tuple[Division, Input]]:
    """Cut each stored document out of its record, by the document's id. One that has changed since is left out."""
    found = {}
    for filed in filed_documents(inbox, [record.id for id, record in records.items() if id != record.id]):
        if (record := records.get(filed.id)) and record.text_hash == filed.text_hash:
            own = cut_out(Input.of(record), filed.first_page, filed.last_page).input
            found[filed.id] = division_of(filed), replace(own, id=filed.id)
    return found


def filed_documents(inbox: Pipeline, record_ids: Sequence[str] | None = None) -> list[Filed]:
    """Return the stored documents of these records, or of all. Those of a kind that was taken out are left out."""
    found: list[Filed] = []
    with suppress(NeverRun), open_store(inbox, "read") as store:
        of_a_kind = documents.c.kind.in_([*inbox.kinds, OTHER])
        if record_ids is None:
            return documents_of(store, of_a_kind)
        for chunk in chunks(dict.fromkeys(record_ids)):
            found += documents_of(store, of_a_kind, documents.c.record_id.in_(chunk))
    return found


def stored_inputs(inbox: Pipeline, filed: Sequence[Filed]) -> Iterator[Input]:
    """Yield these documents as they are stored."""
    with open_store(inbox, "read") as root:
        stores = {kind: root.of(inbox.kind(kind), as_stored=True) for kind in {str(one.kind) for one in filed}}
        for document in filed:
            store = stores[str(document.kind)]
            entries = entries_where(store, ledger.c.record_id == document.id)
            yield from (row.input for row in rows_in(store, entries[:1]))
