"""Where else a database holds the records that are to be forgotten: under other ids, and in copies of the table."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from extract.pages import file_hash
from extract.records import hash_of_the_text_alone
from extract.store.db import IS_AN_ITEM, Owner, Store, chunks, forgotten, inputs, ledger, tables, texts
from extract.store.inputs.staging import BLANK
from extract.store.rows import entries_where
from extract.text import digest


@dataclass
class Traces:
    """What leads to a record's remains once it is erased. It is kept only for as long as it leads to something."""

    # The hashes of its texts, and of the learned models' files that have its words.
    texts: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)


class Copy(NamedTuple):
    """Another record with the same text."""

    table: str
    id: str
    text_hash: str


def kept_traces(store: Store, ids: Sequence[str]) -> defaultdict[str, Traces]:
    """Return the traces of those ids that were forgotten before."""
    traces = defaultdict[str, Traces](Traces)
    for chunk in chunks(ids):
        by_hash = {digest(id): id for id in chunk}
        query = sa.select(forgotten.c.id_hash, forgotten.c.traces).where(store.ours(forgotten))
        for id_hash, kept in store.db.execute(query.where(forgotten.c.id_hash.in_(by_hash))):
            if kept:
                traces[by_hash[id_hash]] = Traces(*map(set, json.loads(kept)))
    return traces


def keep_traces(store: Store, traces: Mapping[str, Traces]) -> None:
    """Store the traces. Call it once the ids are barred."""
    rows = [
        {"hash": digest(id), "kept": json.dumps([sorted(own.texts), sorted(own.models)]) if own != Traces() else None}
        for id, own in traces.items()
    ]
    if rows:
        chosen = forgotten.update().where(store.ours(forgotten), forgotten.c.id_hash == sa.bindparam("hash"))
        store.db.execute(chosen.values(traces=sa.bindparam("kept")), rows)


def inputs_of(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """Return a store's inputs that are these records or are cut from them, each with its record's id."""
    if not store.is_a_kind:
        return {id: id for id in ids}
    query = sa.select(inputs.c.record_id, inputs.c.cut_from).where(store.ours(inputs))
    return {
        id: record
        for chunk in chunks(ids)
        for id, record in store.db.execute(query.where(inputs.c.cut_from.in_(chunk)))
    }


def stored_texts(store: Store, ids: Sequence[str]) -> Iterator[tuple[str, str, str, set[str]]]:
    """Give each input's id, its text and its hash, and the hashes of the other texts that it has had."""
    for chunk in chunks(ids, 50):
        earlier, theirs = defaultdict[str, set[str]](set), (store.ours(ledger), ledger.c.record_id.in_(chunk))
        for table in (tables.rejects, tables.corrections):
            query = sa.select(ledger.c.record_id, ledger.c.row_hash, table.c.text_hash).where(*theirs)
            query = query.outerjoin(table, store.ours(table) & (table.c.row_id == ledger.c.row_id))
            for id, *hashes in store.db.execute(query):
                earlier[id].update(hashes)
        for entry in entries_where(store, ledger.c.record_id.in_(chunk), ~IS_AN_ITEM):
            yield (
                entry.record_id,
                entry.text,
                entry.text_hash,
                earlier[entry.record_id] - {None, BLANK, entry.text_hash},
            )


def answered_texts(store: Store, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Give each id with the hash of a text for which it was asked."""
    for chunk in chunks(ids):
        query = sa.select(texts.c.record_id, texts.c.text_hash).where(store.ours(texts), texts.c.record_id.in_(chunk))
        yield from store.db.execute(query).all()


def read_otherwise(store: Store, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Give each id that another pipeline has made another text of, as from more columns, with that text's hash."""
    pipelines = store.db.execute(sa.select(tables.pipelines.c.table_name)).scalars().all()
    others, other = [name for name in pipelines if name != store.table], inputs.alias()
    compared = inputs.c.text, other.c.text, inputs.c.raw_text, other.c.raw_text
    pairs = sa.select(inputs.c.record_id, other.c.text_hash, *compared)
    pairs = pairs.where(store.ours(inputs), other.c.table_name.in_(others), other.c.record_id == inputs.c.record_id)
    for chunk in chunks(ids if others else (), 50):
        for id, text_hash, ours, theirs, *raw in store.db.execute(pairs.where(inputs.c.record_id.in_(chunk))).all():
            has_the_same_bytes = all(raw) and raw[0].partition(":")[0] == raw[1].partition(":")[0]
            if ours and theirs and (has_the_same_bytes or ours in theirs or theirs in ours):
                yield id, text_hash


def with_their_files(store: Store, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Give each document's id with the text's hash of any record that keeps its bytes, as an original or attached."""
    kept, other = tables.record_files.c, inputs.alias()
    pairs = sa.select(inputs.c.record_id, other.c.text_hash).where(
        store.ours(inputs),
        kept.file_hash == sa.func.substr(inputs.c.raw_text, 1, len(BLANK)),
        (other.c.table_name == kept.table_name) & (other.c.record_id == kept.record_id),
        (kept.table_name != store.table) | (kept.record_id != inputs.c.record_id),
        kept.file_hash != file_hash(b""),
    )
    for chunk in chunks(ids):
        yield from store.db.execute(pairs.where(inputs.c.record_id.in_(chunk))).all()


def copies_of(store: Store, hashes: Collection[str], ids: Collection[str]) -> list[Copy]:
    """Return the records of any pipeline that have or had one of these texts, apart from our own `ids`."""
    found, lines = set[Copy](), tables.pipelines.c
    inboxes = {table: inbox for table, inbox in store.db.execute(sa.select(lines.table_name, lines.inbox)) if inbox}
    for chunk in chunks(hashes):
        for column in (ledger.c.text_hash, ledger.c.row_hash, texts.c.text_hash):
            query = sa.select(column.table.c.table_name, column.table.c.record_id, column)
            # The same text may stand beside other pictures.
            has_one = column.in_(chunk) | sa.func.substr(column, 1, len(BLANK)).in_(chunk)
            for table, id, held in store.db.execute(query.where(has_one)):
                # A document is erased with its record.
                holder = (inboxes[table], id.rpartition("#")[0]) if table in inboxes else (table, id)
                found.add(Copy(*holder, held if held in chunk else hash_of_the_text_alone(held)))
    return sorted(copy for copy in found if copy.table != store.table or copy.id not in ids)


def drop_prompts(store: Store, is_chosen: Callable[[str], bool]) -> None:
    """Erase the system prompts of this pipeline's runs that had one which is chosen."""
    runs = tables.runs
    for page in store.pages(sa.select(runs.c.run_id, runs.c.prompts).where(store.ours(runs)), runs.c.run_id, 50):
        if chosen := [run.run_id for run in page if any(map(is_chosen, json.loads(run.prompts).values()))]:
            store.db.execute(runs.update().where(runs.c.run_id.in_(chosen)).values(prompts="{}"))


def pipeline_file_of(store: Store, table: str) -> str | None:
    query = sa.select(tables.pipelines.c.owner).where(tables.pipelines.c.table_name == table)
    return Owner(**json.loads(owner)).file if (owner := store.db.execute(query).scalar()) else None


def other_tables_with(store: Store, ids: Sequence[str]) -> list[str]:
    """Return the tables that began as this pipeline's or as a copy of it, and have rows of these records."""
    db, found, ours = store.db, [], [store, *store.kinds()]
    known = {*tables.metadata.tables, *db.execute(sa.select(tables.owned.c.name)).scalars()}
    runs_of_others = sa.select(tables.runs.c.run_id).where(~store.ours(tables.runs))
    for name in sorted(set(sa.inspect(db.connection).get_table_names()) - known):
        # A table that we may not read, or whose `_id` is no text, is not one of those.
        with suppress(sa.exc.DBAPIError, sa.exc.NoSuchTableError):
            types = db.column_types(name)
            if not isinstance(types.get("_id"), sa.String) or not (
                "_run_id" in types or any(own.table in name for own in ours)
            ):
                continue
            table = sa.table(name, *map(sa.column, types))
            rows = sa.select(table.c._id).limit(1)
            if "_run_id" in types:
                rows = rows.where(table.c._run_id.not_in(runs_of_others))
            is_numbered = any(own.has_items or own.is_a_kind for own in ours)
            if any(db.execute(rows.where(_is_of(table.c._id, chunk, is_numbered))).first() for chunk in chunks(ids)):
                found.append(name)
    return found


def _is_of(row_id: sa.ColumnElement[str], records: Sequence[str], is_numbered: bool) -> sa.ColumnElement[bool]:
    """Return the condition that a row is of one of these records. A numbered row's id has `#` after its record's."""
    starts = [f"{id}#" for id in records if is_numbered]
    by_length = groupby(sorted(starts, key=len), len)
    return sa.or_(row_id.in_(records), *(sa.func.substr(row_id, 1, length).in_([*some]) for length, some in by_length))
