"""An inbox's documents as a reviewer meets them: what an id stands for, and which documents a record has today."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.pages import pages_of
from extract.records import Input
from extract.store.db import IS_AN_ITEM, State, Store, chunks, documents, inputs, ledger
from extract.store.review import items
from extract.store.review.checked import is_confirmed
from extract.store.review.rows_to_judge import scattered
from extract.store.rows import Filed, documents_of, entry_pages, own_id, require_known
from extract.text import printable

_IS_SETTLED = ledger.c.state.in_((State.ACCEPTED, State.REJECTED, State.DISMISSED))


def present_in(root: Store, given: Sequence[Input]) -> dict[str, list[Filed]]:
    """Return, by id, the documents of each of one page of records, or each of one page of documents itself.

    Those that were cut from an earlier text are left out.
    """
    ids = {input.cut_from or input.id for input in given}
    of_todays_text = sa.exists().where(
        root.ours(inputs), inputs.c.record_id == documents.c.record_id, inputs.c.text_hash == documents.c.text_hash
    )
    found = defaultdict[str, list[Filed]](list)
    for filed in documents_of(root, documents.c.record_id.in_(ids), of_todays_text):
        found[filed.id if given[0].cut_from else filed.record_id].append(filed)
    return found


def typical(store: Store, size: int) -> Iterator[str]:
    """Yield the texts of at most so many of a kind's documents, from all over its store."""
    seen = set[str]()
    for chunk in chunks(scattered(store, size)):
        for entry in (entry for entries in entry_pages(store, ledger.c.seq.in_(chunk)) for entry in entries):
            if entry.record_id not in seen:
                seen.add(entry.record_id)
                yield entry.text


def unconfirmed(other: Store) -> Iterator[tuple[Any, list[str | None]]]:
    """Yield the entries of `other` that no person has put or left there.

    A mail's body comes with the kinds of its record's documents.
    """
    for entries in entry_pages(other, items.is_reviewable(other), ~is_confirmed(other)):
        by_record = defaultdict[str, dict[str, Filed]](dict)
        for filed in documents_of(other.root, documents.c.record_id.in_({entry.cut_from for entry in entries})):
            by_record[filed.record_id][filed.id] = filed
        for entry in entries:
            beside = by_record[entry.cut_from]
            if (own := beside.get(entry.row_id)) and not own.is_a_persons:
                is_a_body = own.last_page == 1 and not any(
                    page.number for page in pages_of(entry.text, entry.page_bounds)
                )
                yield entry, [filed.kind for filed in beside.values()] if is_a_body else []


def named_by(stores: Sequence[Store], ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield the entries in these stores that the ids of records, documents or rows stand for, each after its table."""
    root = stores[0].root
    for id in ids:
        found = list(
            _of_a_record(stores, id) if root.count(inputs, inputs.c.record_id == id) else _of_a_part(stores, id)
        )
        if not found:
            raise ConfigError(printable(_why_none(stores, id)))
        yield from found


def _of_a_record(stores: Sequence[Store], id: str) -> Iterator[tuple[str, str]]:
    pages = {filed.id: filed.first_page for filed in documents_of(stores[0].root, documents.c.record_id == id)}
    found = []
    for store in stores:
        if store.is_a_kind:
            its_own = sa.select(inputs.c.record_id).where(store.ours(inputs), inputs.c.cut_from == id)
            is_whole = ledger.c.record_id.in_(its_own) & ~IS_AN_ITEM
            found += [(store, document) for document in store.values(ledger.c.record_id, is_whole, _IS_SETTLED)]
        elif store.count(ledger, ledger.c.row_id == id, _IS_SETTLED, ledger.c.state != State.ACCEPTED):
            yield store.table, id
    if found and (waiting := pages.keys() - {document for _, document in found}) and len(stores) > 1:
        logging.getLogger("extract").warning("Left out until a run has read them: %s.", ", ".join(sorted(waiting)))
    for store, document in sorted(found, key=lambda pair: pages.get(pair[1], 0)):
        yield from ((store.table, entry) for entry in items.named_by(store, [own_id(store, document)]))


def _of_a_part(stores: Sequence[Store], id: str) -> Iterator[tuple[str, str]]:
    """Yield the entries of a document, or that of one of its further items."""
    for store in (store for store in stores if store.is_a_kind):
        is_there = ledger.c.row_id.in_((id, own_id(store, id))) & (ledger.c.state != State.GONE)
        # A document's first item has its id, so its list goes before that.
        if found := store.values(ledger.c.row_id, is_there):
            yield from ((store.table, entry) for entry in items.named_by(store, [max(found, key=len)]))


def _why_none(stores: Sequence[Store], id: str) -> str:
    root = stores[0].root
    if len(stores) == 1 and (documents_of(root, documents.c.record_id == id) or any(_of_a_part(root.kinds(), id))):
        return f"{id} has no settled document of this kind. Leave out --kind, or run the pipeline."
    record_id = id if root.count(inputs, inputs.c.record_id == id) else id.rpartition("#")[0] or id
    require_known(root, [record_id])
    if record_id == id:
        return f"The record {id} is pending, so it has nothing to correct. Run the pipeline."
    return f"{record_id} has no document or row with the id {id}. Give the record's own id for all that it has."
