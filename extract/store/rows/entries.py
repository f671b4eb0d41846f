"""Reading the ledger's entries, and making rows of them, with their inputs and corrections."""

import json
from collections import namedtuple
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.records import Input, Place, Row, Span, load_spans, load_unread
from extract.store.db import (
    ITS_INPUT,
    LIVE,
    OUTDATED,
    Store,
    chunks,
    chunks_of_text,
    corrections,
    inputs,
    ledger,
    tables,
)
from extract.store.rows.corrections import by_path, stored_for
from extract.store.rows.documents import lengths_of, texts_of
from extract.store.rows.ledger import own_id
from extract.text import digest, printable

# An entry is a line of the ledger, with the columns of its input.
_SHORT = [*ledger.c, *(column for column in inputs.c if column.name not in ledger.c and column.name != "text")]
_WITHOUT_TEXT = sa.select(*_SHORT).select_from(ledger).join(inputs, ITS_INPUT)
_ENTRIES = _WITHOUT_TEXT.add_columns(inputs.c.text)
_COLUMNS = _ENTRIES.selected_columns.keys()
_Entry = namedtuple("_Entry", _COLUMNS)  # type: ignore[misc]


def entries_where(store: Store, *conditions: sa.ColumnElement[bool]) -> list[Any]:
    """Return the entries that meet the conditions, in order of arrival. The items of a record share one text."""
    has_own_texts = not (store.has_items or store.is_a_kind)
    query = (_ENTRIES if has_own_texts else _WITHOUT_TEXT).where(store.ours(ledger), *conditions)
    # With ORDER BY, SQLite would walk through all the entries by `seq`, and use no index for the conditions.
    found = sorted(store.db.execute(query).all(), key=itemgetter(_COLUMNS.index("seq")))
    if has_own_texts:
        return found
    texts = texts_of(store, list({entry.record_id for entry in found}))
    entries: list[Any] = [_Entry._make((*entry, texts[entry.record_id])) for entry in found]
    return [_with_its_own_hash(store, entry) if entry.text_hash == OUTDATED else entry for entry in entries]


def _with_its_own_hash(store: Store, entry: Any) -> Any:
    """Return the entry of a document that waits for its record's division, as the text that it still has."""
    return entry._replace(text_hash=store.values(inputs.c.text_hash, inputs.c.record_id == entry.record_id)[0])


def pages_of_a_record(store: Store, record_id: str, *conditions: sa.ColumnElement[bool]) -> Iterator[list[Any]]:
    """Yield those of one record's entries that meet the conditions, a page at a time."""
    return chunks(entries_where(store, ledger.c.record_id == record_id, *conditions))


def span_of(entry: Any) -> Span | None:
    """Return `Row.span` for an entry."""
    return place.span if entry.place and (place := Place.load(entry.place)).text_hash == entry.text_hash else None


def spans_of_items(store: Store, record_id: str, text_hash: str) -> list[Span]:
    """Return the lines of each item that a record has in this text, in the text's order."""
    its_items = ledger.c.record_id == record_id, ledger.c.place.is_not(None), ledger.c.state != tables.State.GONE
    places = map(Place.load, store.values(ledger.c.place, *its_items))
    return sorted({place.span for place in places if place.span and place.text_hash == text_hash})


def rows_in(store: Store, entries: Sequence[Any]) -> list[Row]:
    """Return the rows for one page of entries."""
    # They are made dicts, since a result's attributes are slow to read.
    entries = [dict(zip(_COLUMNS, entry, strict=True)) for entry in entries]
    # Only a row that some run has settled can have a reject or a correction.
    settled = [entry["row_id"] for entry in entries if entry["run_id"]]
    reject = tables.rejects.c
    under_review, made = set[str](), {}
    if settled:
        under_review.update(store.values(reject.row_id, reject.row_id.in_(settled), reject.status.in_(LIVE)))
        made = stored_for(store, settled, corrections.c.current)
    rows = []
    for entry in entries:
        keep = {} if entry["keep"] == "{}" else json.loads(entry["keep"])
        stored = Input(entry["record_id"], entry["text"], entry["text_hash"], keep, entry["page_bounds"])
        if entry["unread"]:
            stored.unread = load_unread(entry["unread"])
        if entry["cut_from"] is not None:
            stored.cut_from, stored.page_range = entry["cut_from"], entry["page_range"]
        row = Row(entry["row_id"], stored)
        row.is_stored, row.is_under_review = entry["row_hash"] is not None, row.id in under_review
        if entry["seen"]:
            row.seen = load_spans(entry["seen"])
        if (item := entry["item"]) is not None:
            row.item, row.place = item, entry["place"] and Place.load(entry["place"])
        if corrected := made.get(row.id):
            row.corrections = by_path(corrected)
            row.corrections_outdated = any(correction.text_hash != row.input.hash for correction in corrected)
        rows.append(row)
    return rows


def entry_pages(store: Store, *conditions: sa.ColumnElement[bool]) -> Iterator[list[Any]]:
    """Yield entries in order of arrival, a bounded amount of text at a time."""
    has_own_texts = not (store.has_items or store.is_a_kind)
    index = sa.select(ledger.c.seq, sa.func.length(inputs.c.text) if has_own_texts else ledger.c.record_id)
    index = index.select_from(ledger)
    for page in store.pages(index.join(inputs, ITS_INPUT).where(store.ours(ledger), *conditions), ledger.c.seq):
        if not has_own_texts:
            lengths, records = lengths_of(store, list({line[1] for line in page})), groupby(page, itemgetter(1))
            page = [(seq, 0 if at else lengths[id]) for id, items in records for at, (seq, *_) in enumerate(items)]
        for chunk in chunks_of_text(page, itemgetter(1)):
            yield entries_where(store, ledger.c.seq.in_([row[0] for row in chunk]))


def entries_by_id(store: Store, ids: Sequence[str]) -> dict[str, Any]:
    return {entry.row_id: entry for chunk in chunks(ids) for entry in entries_where(store, ledger.c.row_id.in_(chunk))}


def require_known(store: Store, ids: Sequence[str]) -> dict[str, Any]:
    """Return the entry of each id, which may be a row's or a record's. Raise if there is none."""
    found = entries_by_id(store, [*ids, *(own_id(store, id) for id in ids if store.has_items)])
    entries = {id: entry for id in ids if (entry := found.get(id) or found.get(own_id(store, id)))}
    if unknown := [id for id in ids if id not in entries]:
        if erased := sorted(forgotten_among(store, unknown)):
            names = printable(", ".join(erased[:10]))
            raise ConfigError(f"`extract forget` erased {names} for good. To extract such a text, give it a new id.")
        some = store.db.execute(sa.select(ledger.c.row_id).where(store.ours(ledger)).limit(3)).scalars().all()
        hint = f"Ids are text, and look like: {', '.join(some)}" if some else "It holds no records"
        raise ConfigError(printable(f"`{store.name}` has no record with the id {', '.join(unknown[:10])}. {hint}."))
    return entries


def forgotten_among(store: Store, ids: Iterable[str]) -> set[str]:
    """Return those of the ids that `forget` has erased. A document is erased with its record."""
    id_hash, found = tables.forgotten.c.id_hash, set[str]()
    for chunk in chunks(ids):
        hashes = {id: digest(store.holder_of(id)[1]) for id in chunk}
        barred = set(store.root.values(id_hash, id_hash.in_(hashes.values())))
        found.update(id for id in chunk if hashes[id] in barred)
    return found
