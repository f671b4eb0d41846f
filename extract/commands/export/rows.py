"""Reading the rows to export. They come from one statement, so a run that writes meanwhile is not half seen."""

from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from extract.commands.export.since import Changes
from extract.errors import ConfigError
from extract.store.db import PAGE, Store

Pages = Generator[Sequence[Sequence[Any]], None, None]

# PostgreSQL takes 1,664 in one statement, and SQLite 2,000.
_MOST_COLUMNS = 1600


def flat_rows(store: Store, table: sa.Table, changes: Changes | None) -> Pages:
    order = (_by_bytes(store, table), *(key for key in table.primary_key if key.name != "_id"))
    return _pages(store, _only_changes(table.select(), table, changes).order_by(*order))


def nested_rows(store: Store, parent: sa.Table, children: Sequence[sa.Table], changes: Changes | None) -> Pages:
    """Yield pages that have each row's cells, and after them a list of items for each child table."""
    columns = [list(parent.c), *map(item_columns, children)]
    if sum(map(len, columns)) > _MOST_COLUMNS:
        raise ConfigError(
            f"--nested takes {_MOST_COLUMNS:,} columns, and `{parent.name}` has more with its child tables. "
            "Export each by itself, with --table."
        )
    # A line starts with the id, the position and its table's number.
    places = [slice(*ends) for ends in pairwise(accumulate(map(len, columns), initial=3))]
    page, lines_in_page = [], 0
    with closing(_pages(store, _interleaved(store, [parent, *children], columns, changes))) as pages:
        for _, lines in groupby((line for read in pages for line in read), itemgetter(0)):
            by_table: list[list[Any]] = [[] for _ in places]
            for line in lines:
                by_table[line[2]].append(line[places[line[2]]])
                lines_in_page += 1
            # Items have no row if someone has deleted it by hand.
            page += [(*row, *by_table[1:]) for row in by_table[0]]
            if lines_in_page >= PAGE:
                yield page
                page, lines_in_page = [], 0
    yield page


def deleted_ids(store: Store, table: sa.Table, changes: Changes | None) -> Pages:
    for query in changes.gone_from(table) if changes else ():
        yield from _pages(store, query)


def item_columns(child: sa.Table) -> list[sa.Column[Any]]:
    return [column for column in child.c if not column.primary_key]


def _interleaved(
    store: Store, tables: list[sa.Table], columns: list[list[sa.Column[Any]]], changes: Changes | None
) -> Any:
    """Return a query for each row and then its items. A line has every table's columns, and nulls in the others'."""
    selects = []
    for number, table in enumerate(tables):
        cells = [column if column.table is table else _null_for(column, number) for own in columns for column in own]
        position = table.c["_position"] if number else sa.literal_column("-1")
        line = (_by_bytes(store, table), position, sa.literal_column(str(number)), *cells)
        select = sa.select(*(cell.label(f"cell{index}") for index, cell in enumerate(line)))
        selects.append(_only_changes(select, table, changes))
    return sa.union_all(*selects).order_by("cell0", "cell1")


def _null_for(column: sa.Column[Any], select_number: int) -> sa.ColumnElement[Any]:
    # The first SELECT of a union sets the types. A subquery is the only typed null that every database can write.
    return sa.null() if select_number else sa.select(column).where(sa.false()).scalar_subquery()


def _only_changes(select: Any, table: sa.Table, changes: Changes | None) -> Any:
    return select.where(changes.among(table)) if changes else select


def _by_bytes(store: Store, table: sa.Table) -> sa.ColumnElement[Any]:
    """Return the id in the order of its bytes, not of the server's language, so every database gives the same file."""
    collation = store.db.dialect.byte_order
    return table.c["_id"].collate(collation) if collation else table.c["_id"]


def _pages(store: Store, query: Any) -> Pages:
    db = store.db
    # A transaction only where streaming needs one, since it could hold up a run.
    with (
        db.transaction(keep=False) if db.dialect.streams_only_in_a_transaction else nullcontext(),
        db.execute(query, execution_options={"yield_per": PAGE}) as result,
    ):
        yield from result.partitions(PAGE)
