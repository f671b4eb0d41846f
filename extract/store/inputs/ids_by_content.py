"""The ids of the stored documents that are named by what they say, such as a mail by its sender and subject.

Another release may read those headers otherwise, or refuse the file, so the same bytes keep the id that they have.
"""

from functools import cache, cached_property

import sqlalchemy as sa

from extract.input_files import ReadWith
from extract.store.db import IS_A_DOCUMENT, Store, inputs


class IdsByContent:
    """Finds a stored document by the hash of its bytes. The inputs are looked through only when one is asked for."""

    def __init__(self, store: Store, read_with: ReadWith) -> None:
        self._store, self._columns = store, read_with.id

    def id_of(self, content: str) -> str | None:
        return self._ids.get(content)

    @cached_property
    def _ids(self) -> dict[str, str]:
        @cache
        def is_named_alike(read_with: str | None) -> bool:
            return read_with is None or ReadWith.load(read_with).id == self._columns

        store = self._store
        query = sa.select(inputs.c.raw_text, inputs.c.record_id, inputs.c.read_with).where(
            store.ours(inputs), IS_A_DOCUMENT, inputs.c.unreadable.is_(None), inputs.c.file.is_(None)
        )
        lines = (line for page in store.pages(query, inputs.c.seq) for line in page)
        return {raw.partition(":")[0]: id for raw, id, read_with, _ in lines if is_named_alike(read_with)}
