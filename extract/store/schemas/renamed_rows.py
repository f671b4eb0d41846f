"""The last step of a rename: what changes in the rows, once their columns have the new names."""

from collections.abc import Sequence

import sqlalchemy as sa

from extract.records import Accepted
from extract.schema.layout import Kind, TypeNode
from extract.schema.validation import Schema
from extract.schema.versions import Rename, Renamer, models_at
from extract.store.db import Unfinished
from extract.store.rows import Writer
from extract.store.schemas.recheck import rechecked_rows
from extract.store.schemas.shape import field_paths
from extract.text import parse_json


def follow_rename(writer: Writer, schema: Schema, unfinished: Unfinished) -> None:
    """Call it inside a transaction."""
    assert unfinished.rename
    parent, old, new = unfinished.rename
    renamer = Renamer(schema.shape, [Rename(tuple(parent), old, new)])
    for ids in writer.results.pages_of_ids():
        _rename_inside_json(writer, schema.shape, renamer, ids)
    if unfinished.may_lack_values:
        _store_the_field_again(writer, schema, renamer)


def _rename_inside_json(writer: Writer, root: TypeNode, renamer: Renamer, ids: Sequence[str]) -> None:
    """A column of JSON has the names of nested fields as its keys."""
    execute = writer.store.db.execute
    for table, columns, parent in writer.results.with_columns():
        for column in (each for each in columns if each.kind is Kind.JSON and models_at(root, parent + each.path)):
            (stored,) = (each for each in table.c if each.name == column.name)
            # As text, which keeps every digit.
            query = sa.select(sa.cast(stored, sa.Text), *table.primary_key).where(table.c._id.in_(ids))
            for text, *key in execute(query).all():
                value = parse_json(text or "null")
                if (renamed := renamer.value(value, parent + column.path)) != value:
                    its_row = (each == part for each, part in zip(table.primary_key, key, strict=True))
                    execute(table.update().where(*its_row).values({stored: renamed}))


def _store_the_field_again(writer: Writer, schema: Schema, renamer: Renamer) -> None:
    """A row that was written after the edit and before the rename lacks the field's value or its correction."""
    fields = [path for path in field_paths(schema.layout) if renamer.former_path(path) != path]
    for page in rechecked_rows(writer.store, schema):
        rows = {row.id: verdict.values for _, row, verdict in page if isinstance(verdict, Accepted)}
        writer.results.update(rows, fields, {})
