"""The documents that an inbox's records are divided into, and their texts, which are cut out of those records'."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from extract.pages import joined, page_range
from extract.records import Span
from extract.store.db import Store, documents, inputs


class Filed(NamedTuple):
    """A document as `extract_documents` has it."""

    record_id: str
    number: int
    kind: str | None
    first_page: int
    last_page: int
    text_hash: str
    choices: str | None
    run_id: str
    last_kind: str | None = None

    @property
    def id(self) -> str:
        return f"{self.record_id}#{self.number}"

    @property
    def pages(self) -> str:
        return page_range(self.first_page, self.last_page)

    @property
    def is_a_persons(self) -> bool:
        """Whether a person has chosen its kind."""
        return self.choices is None


class StoredCut(NamedTuple):
    """What a document's input has in place of a text: its pieces, and where its pages are among the record's."""

    pieces: Sequence[Span | str]
    positions: Sequence[int]
    attachments_before: int = 0

    @property
    def length(self) -> int:
        return sum(len(piece) if isinstance(piece, str) else piece[1] - piece[0] for piece in self.pieces)

    def dump(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @classmethod
    def load(cls, stored: str) -> Self:
        return cls(*json.loads(stored))


def documents_of(root: Store, *conditions: sa.ColumnElement[bool], with_gone: bool = False) -> list[Filed]:
    """Return the documents that meet the conditions, by record and in the order of their pages."""
    query = sa.select(*(documents.c[name] for name in Filed._fields)).where(root.ours(documents), *conditions)
    found = map(Filed._make, root.db.execute(query if with_gone else query.where(documents.c.kind.is_not(None))))
    return sorted(found, key=lambda filed: (filed.record_id, filed.first_page, filed.number))


def save_documents(root: Store, filed: Sequence[Filed]) -> None:
    root.db.write_many(root.db.upsert(documents), [{"table_name": root.table, **one._asdict()} for one in filed])


def take_numbers(root: Store, record_id: str, count: int) -> range:
    """Return numbers that no document or row of this record has had, and keep them from being given again."""
    highest = sa.select(sa.func.max(documents.c.number)).where(root.ours(documents), documents.c.record_id == record_id)
    first = (root.db.execute(highest).scalar() or 0) + 1
    if count:
        save_documents(root, [Filed(record_id, first + count - 1, None, 0, 0, "", "", "")])
    return range(first, first + count)


def texts_of(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """Return the texts of one page of inputs, by id."""
    root = store.root

    @lru_cache(maxsize=1)
    def text_of(record_id: str) -> Any:
        return root.values(inputs.c.text, inputs.c.record_id == record_id)[0]

    query = sa.select(inputs.c.record_id, inputs.c.cut_from, inputs.c.cut, inputs.c.text)
    found = sorted(map(tuple, store.db.execute(query.where(store.ours(inputs), inputs.c.record_id.in_(ids)))))
    return {
        id: joined(text_of(record_id), StoredCut.load(cut).pieces) if cut else text
        for id, record_id, cut, text in found
    }


def lengths_of(store: Store, ids: Sequence[str]) -> dict[str, int]:
    """Return the lengths of those texts."""
    query = sa.select(inputs.c.record_id, inputs.c.cut, sa.func.length(inputs.c.text))
    found = store.db.execute(query.where(store.ours(inputs), inputs.c.record_id.in_(ids)))
    return {id: StoredCut.load(cut).length if cut else length for id, cut, length in found}
