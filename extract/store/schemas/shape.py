"""Which fields and `keep` columns are written today, and which were when the tables were last made to fit."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from extract.records import FieldPath
from extract.schema.layout import TableLayout
from extract.store.db import Store, tables


def field_paths(layout: TableLayout) -> list[FieldPath]:
    """The path of each column and child table."""
    paths: list[FieldPath] = [column.path for column in layout.columns]
    for child in layout.children:
        paths += [(child.field,), *((child.field, *column.path) for column in child.columns)]
    return paths


class Shape(NamedTuple):
    """The fields and `keep` columns that a schema and a pipeline write."""

    fields: frozenset[FieldPath]
    keep: frozenset[str]

    def save(self, store: Store) -> None:
        stored = json.dumps([sorted(self.fields), sorted(self.keep)])
        store.db.execute(tables.pipelines.update().where(store.ours(tables.pipelines)).values(shape=stored))


def shape_of(layout: TableLayout, keep: Sequence[str]) -> Shape:
    return Shape(frozenset(field_paths(layout)), frozenset(keep))


def stored_shape(store: Store) -> Shape | None:
    """The shape that the tables were last made to fit. None if only an earlier release has written them."""
    stored = store.db.execute(sa.select(tables.pipelines.c.shape).where(store.ours(tables.pipelines))).scalar()
    if stored is None:
        return None
    fields, keep = json.loads(stored)
    return Shape(frozenset(map(tuple, fields)), frozenset(keep))
