"""The columns of `export --nested`: a list for each child table, and real types for what the tables hold as JSON."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from extract.commands.export.files import FileColumn, plain_columns
from extract.commands.export.rows import item_columns
from extract.schema.layout import (
    BOOKKEEPING,
    KINDS,
    PAGES_COLUMN,
    RECORD_COLUMN,
    Column,
    Kind,
    TableLayout,
    TypeUnion,
    fitted_name,
    kind_of,
)
from extract.schema.validation import Schema

log = logging.getLogger("extract")

_MOST_NESTED_TYPES = 200
_OF_SOME_TABLES = ("_missing", RECORD_COLUMN, PAGES_COLUMN)
# What JSON holds a value of each kind as, where that is not text.
_JSON_TYPES = {
    Kind.INTEGER: (int,),
    Kind.FLOAT: (int, float),
    Kind.BOOLEAN: (bool,),
    Kind.DECIMAL: (str, int, float),
}


class DoesNotFit(Exception):
    """A stored JSON value lacks the type that today's schema gives its column. The argument is the column's key."""


def todays_tables(
    layout: TableLayout, keep: Sequence[str], parent: sa.Table, stored: Mapping[str, sa.Table]
) -> tuple[sa.Table, list[sa.Table]]:
    """Return the result table and its children without the columns that are no longer written, and so outdated."""
    own = [*BOOKKEEPING, *_OF_SOME_TABLES, *map(fitted_name, keep), *(column.name for column in layout.columns)]
    own += layout.match_columns().values()
    columns_of = {
        child.table(parent.name): [*(column.name for column in child.columns), *layout.match_columns(child).values()]
        for child in layout.children
    }
    if absent := columns_of.keys() - stored.keys():
        _warn_of_absent(min(absent))
    children = [
        _with_only(table, ["_id", "_position", *columns_of[name]])
        for name, table in stored.items()
        if name in columns_of
    ]
    return _with_only(parent, own), [child for child in children if item_columns(child)]


def _with_only(table: sa.Table, names: Sequence[str]) -> sa.Table:
    wanted = set(names)
    if absent := wanted - {*_OF_SOME_TABLES, *table.c.keys()}:
        _warn_of_absent(f"{table.name}.{min(absent)}")
    kept = (column for column in table.c if column.name in wanted)
    columns = (sa.Column(column.name, column.type, primary_key=column.primary_key, info=column.info) for column in kept)
    return sa.Table(table.name, sa.MetaData(), *columns)


def _warn_of_absent(name: str) -> None:
    log.warning(
        f"The file lacks `{name}`, which the database does not have yet. If that is new, run the pipeline first. "
        "If you renamed it, give `extract schema rename` first, or export without --nested."
    )


class Nesting:
    """The columns of a nested file. With `types_json`, JSON that has one type becomes a list or a struct."""

    def __init__(self, schema: Schema, parent: sa.Table, children: Sequence[sa.Table], *, types_json: bool) -> None:
        self._parent, self._children = parent, children
        self._field_of = {child.table(parent.name): child.field for child in schema.layout.children}
        # By the names of table and column.
        self.typed: dict[tuple[str, str], FileColumn] = {}
        if types_json:
            self._find_types(schema, parent.name, schema.layout.columns, ())
            for child in schema.layout.children:
                self._find_types(schema, child.table(parent.name), child.columns, (child.field, 0))

    def columns(self) -> list[FileColumn]:
        columns = list(self._columns_of(self._parent.name, self._parent.c))
        for child in self._children:
            name = self._field_of[child.name]
            # A `keep` column may have the name already.
            is_taken = any(column.name.casefold() == name.casefold() for column in columns)
            item = FileColumn("", fields=self._columns_of(child.name, item_columns(child)))
            columns.append(FileColumn(child.name if is_taken else name, item=item))
        return columns

    def converted(self, pages: Iterable[Sequence[Sequence[Any]]]) -> Iterator[Sequence[Sequence[Any]]]:
        """Yield the pages of `nested_rows`, with the values that `columns` describe. Raises DoesNotFit."""
        width = len(self._parent.c)
        own = self._typed_among(self._parent.name, self._parent.c)
        of_lists = [self._typed_among(child.name, item_columns(child)) for child in self._children]

        def convert(row: Sequence[Any]) -> list[Any]:
            per_child = zip(row[width:], of_lists, strict=True)
            lists = ([self._cells(item, typed) for item in items] for items, typed in per_child)
            return [*self._cells(row[:width], own), *lists]

        return (list(map(convert, page)) if self.typed else page for page in pages)

    def _find_types(self, schema: Schema, table: str, columns: Sequence[Column], path: tuple[str | int, ...]) -> None:
        for column in (column for column in columns if column.kind is Kind.JSON):
            union = schema.shape.union_at(path + column.path)
            if _is_small(union) and ((described := _described(column.name, union)).item or described.fields):
                self.typed[table, column.name] = described

    def _columns_of(self, table: str, stored: Iterable[sa.Column[Any]]) -> tuple[FileColumn, ...]:
        return tuple(self.typed.get((table, column.name), column) for column in plain_columns(stored))

    def _typed_among(self, table: str, stored: Iterable[sa.Column[Any]]) -> dict[int, tuple[str, str]]:
        keys = ((table, column.name) for column in stored)
        return {index: key for index, key in enumerate(keys) if key in self.typed}

    def _cells(self, stored: Sequence[Any], typed: dict[int, tuple[str, str]]) -> list[Any]:
        cells = list(stored)
        for index, key in typed.items():
            try:
                cells[index] = _value(cells[index], self.typed[key])
            except (ValueError, ArithmeticError):
                raise DoesNotFit(key) from None
        return cells


def _is_small(union: TypeUnion) -> bool:
    """Return whether a type is small enough to spell out. That of a model which holds itself has no end."""
    unions = [union]
    for inner in unions:
        if len(unions) > _MOST_NESTED_TYPES:
            return False
        if node := inner.only:
            unions += [node.members] if node.members else []
            unions += [field.union for field in node.fields]
    return True


def _described(name: str, union: TypeUnion) -> FileColumn:
    """Return the column for a type. A dict, a tuple and a union of types stay JSON."""
    node = union.only
    if node and node.type == "array" and node.members and not node.positions:
        return FileColumn(name, item=_described(name, node.members))
    fields = tuple(_described(field.name, field.union) for field in node.fields) if node else ()
    return FileColumn(name, kind_of(union), fields=fields)


def _value(stored: Any, column: FileColumn) -> Any:
    if stored is None or (column.kind is Kind.JSON and not (column.item or column.fields)):
        return stored
    if column.item and isinstance(stored, list):
        return [_value(item, column.item) for item in stored]
    if column.fields and isinstance(stored, dict) and stored.keys() <= {field.name for field in column.fields}:
        return [_value(stored.get(field.name), field) for field in column.fields]
    if column.kind is not Kind.JSON and type(stored) in _JSON_TYPES.get(column.kind, (str,)):
        return KINDS[column.kind].from_json(stored)
    raise ValueError
