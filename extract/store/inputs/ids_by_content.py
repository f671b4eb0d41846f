"""The ids of the stored documents that are named by what they say, such as a mail by its sender and subject.

Another release may read those headers otherwise, or refuse the file, so the same bytes keep the id that they have.
"""

from functools import cache, cached_property

import sqlalchemy as sa

from extract.input_files import ReadWith
from extract.records import Record
from extract.store.db import Store, inputs


class IdsByContent:
    """The inputs are looked through only once a document has been parsed."""

    def __init__(self, store: Store, read_with: ReadWith) -> None:
        self._store, self._columns = store, read_with.id
        self._are_read = "id" not in map(str.casefold, read_with.id)

    def id_of(self, record: Record) -> str:
        """Return the id that a document's bytes are stored under, or else its own."""
        raw = record.raw
        # Without a Message-ID, a mail's id is a hash of as much of it as was read.
        if not (raw and raw.content and (self._are_read or raw.cut_short)):
            return record.id
        return next(
            (self._ids[content] for content in (raw.content, *raw.cut_short) if content in self._ids), record.id
        )

    @cached_property
    def _ids(self) -> dict[str, str]:
        @cache
        def is_named_alike(read_with: str | None) -> bool:
            return read_with is None or ReadWith.load(read_with).id == self._columns

        store = self._store
        query = sa.select(inputs.c.raw_text, inputs.c.record_id, inputs.c.read_with).where(
            store.ours(inputs), inputs.c.raw_text.like("%:%"), inputs.c.unreadable.is_(None), inputs.c.file.is_(None)
        )
        lines = (line for page in store.pages(query, inputs.c.seq) for line in page)
        return {raw.partition(":")[0]: id for raw, id, read_with, _ in lines if is_named_alike(read_with)}
