"""Where each word of a stored input stands on its page. That is kept apart, as the inputs are often scanned."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from extract.pages import Page, pages_of
from extract.store.db import Store, chunks, inputs, words
from extract.store.rows.documents import StoredCut, texts_of

_INSERT = words.insert()
_PAGES_AT_ONCE = 20


def pages_with_words(store: Store, record_id: str) -> tuple[Page, ...]:
    """Return a stored record's pages, each with its words and with what it is drawn from. An unknown id has none."""
    found = store.values(inputs.c.page_bounds, inputs.c.record_id == record_id)
    pages = pages_of(texts_of(store, [record_id])[record_id], found[0]) if found else ()
    packed = packed_words_of(store, record_id, range(len(pages)))
    return tuple(page._replace(packed_words=packed.get(position, b"")) for position, page in enumerate(pages))


def packed_words_of(store: Store, record_id: str, positions: Collection[int]) -> dict[int, bytes]:
    """Return the words of some of a record's pages, by the page's position among them."""
    if store.is_a_kind:
        (cut,) = store.values(inputs.c.cut, inputs.c.record_id == record_id)
        own = {whole: at for at, whole in enumerate(StoredCut.load(cut).positions if cut else ()) if at in positions}
        return {own[whole]: packed for whole, packed in packed_words_of(*store.holder_of(record_id), own).items()}
    query = sa.select(words.c.page, words.c.words).where(store.ours(words), words.c.record_id == record_id)
    queries = (query.where(words.c.page.in_(some)) for some in chunks(positions))
    return {position: packed for query in queries for position, packed in store.db.execute(query)}


def add_words(store: Store, pages: Iterable[tuple[str, int, bytes]]) -> None:
    """Store the packed words of pages. Each comes after its record's id and its position."""
    most = 0
    for some in chunks(pages, _PAGES_AT_ONCE):
        most = most or store.db.dialect.longest_text(store.db.connection)
        lines = [
            {"table_name": store.table, "record_id": id, "page": position, "words": packed}
            for id, position, packed in some
            if len(packed) <= most
        ]
        store.db.write_many(_INSERT, lines)
