"""Reading the rows to export: all of them, or with `--since` those that have changed or left after a run.

They come from one statement, so a run that writes meanwhile is not half seen. Runs and all other commands that write
hold the table's lock, so they follow one another. Whatever another has written since a run began, it therefore wrote
after that run.
"""

import logging
import os
from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, chain, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from extract.commands.export.files import FileColumn, write_file
from extract.commands.overwriting import head_of
from extract.errors import ConfigError
from extract.files import Readers, written_whole
from extract.schema.layout import Kind
from extract.store.db import PAGE, Store, ledger, row_changes
from extract.store.rows import WITH_EVERY_ROW, has_every_row_changed, id_sha256, noted_since, run_for_since

Pages = Generator[Sequence[Sequence[Any]], None, None]

# PostgreSQL takes 1,664 in one statement, and SQLite 2,000.
_MOST_COLUMNS = 1600
log = logging.getLogger("extract")
_DELETED_COLUMNS = (FileColumn("_id", Kind.TEXT), FileColumn("_id_sha256", Kind.TEXT))


@dataclass(frozen=True)
class Changes:
    store: Store
    result_table: sa.Table
    # When the run began. None for a first load.
    since: datetime | None
    # None where every row counts as changed.
    is_changed: sa.ColumnElement[bool] | None

    def among(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """Return the condition for the changed rows, or for all that another table holds for them."""
        if self.is_changed is None:
            return sa.true()
        if table is self.result_table:
            return self.is_changed
        return table.c["_id"].in_(sa.select(self.result_table.c["_id"]).where(self.is_changed))

    def gone_from(self, table: sa.Table) -> list[sa.Select[Any]]:
        """Return queries for the ids that may have had lines in this table and now have none, with any stored hash."""
        rows, noted = self.result_table, row_changes.c
        has_a_row = sa.exists().where(rows.c["_id"] == noted.row_id)
        left = sa.select(noted.row_id, noted.id_sha256).where(noted_since(self.store, self.since), ~has_a_row)
        queries = [left.order_by(noted.id_sha256)]
        if table is not rows:
            has_lines = sa.exists().where(table.c["_id"] == rows.c["_id"])
            emptied = sa.select(rows.c["_id"], sa.null()).where(self.among(rows), ~has_lines)
            queries.append(emptied.order_by(rows.c["_id"]))
        return queries


def changes_since(store: Store, result_table: sa.Table, mark: str, *, has_other_columns: bool) -> Changes:
    """Return the changes since a mark, which is empty for a first load. With `has_other_columns`, all rows count."""
    if not mark:
        return Changes(store, result_table, None, None)
    run, row = run_for_since(store, mark), result_table.c
    if has_other_columns or mark.endswith(WITH_EVERY_ROW) or has_every_row_changed(store, run.started_at):
        log.info("The schema or the table's columns have changed since that run, so this is every row.")
        return Changes(store, result_table, run.started_at, None)
    is_later = row["_updated_at"] >= run.started_at
    if run.ended_at:
        is_written = is_later & (row["_run_id"] != run.run_id)
    else:
        log.warning("The run %s is going on or was killed, so its own rows are included.", run.run_id)
        is_written = is_later | (row["_run_id"] == run.run_id)
    is_noted = sa.exists().where(noted_since(store, run.started_at), row_changes.c.row_id == row["_id"])
    return Changes(store, result_table, run.started_at, is_written | is_noted.correlate(result_table))


def deleted_file(target: Path) -> Path:
    return target.with_name(f"{target.name}.deleted.csv")


def check_name_is_free(target: Path) -> None:
    """Raise if some other file has the name of the list of deleted rows, since a loader would take it for that."""
    if os.path.lexists(path := deleted_file(target)) and not _is_ours(path):
        raise ConfigError(
            f"--since lists the rows that have left in {path}, and another file has that name. "
            "Move it away, or give -o another name."
        )


def deleted_ids(store: Store, table: sa.Table, changes: Changes | None) -> Pages:
    for query in changes.gone_from(table) if changes else ():
        yield from _pages(store, query)


def write_deleted(target: Path, pages: Pages, readers: Readers) -> int:
    """Write the pages of `deleted_ids` to `FILE.deleted.csv`, and return how many ids there were.

    With none, the list of an earlier export is removed, since it could name a row that is back.
    """
    path, rest = deleted_file(target), filter(None, pages)
    if (first := next(rest, None)) is None:
        if _is_ours(path):
            path.unlink()
        return 0

    lines = ([(id, id_hash or id_sha256(id)) for id, id_hash in page] for page in chain([first], rest))
    # Whoever loads the one file needs the other.
    with written_whole(path, Readers.of_file(target) if target.exists() else readers) as draft:
        return write_file(lines, _DELETED_COLUMNS, draft, fixed_places=False)


def _is_ours(path: Path) -> bool:
    return head_of(path).startswith(b"_id,_id_sha256\n")


def flat_rows(store: Store, table: sa.Table, changes: Changes | None) -> Pages:
    order = (*_order_of_rows(store, table), *(key for key in table.primary_key if key.name != "_id"))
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
        *above, id = _order_of_rows(store, table)
        line = (id, position, sa.literal_column(str(number)), *cells, *above)
        select = sa.select(*(cell.label(f"cell{index}") for index, cell in enumerate(line)))
        selects.append(_only_changes(select, table, changes))
    first = (f"cell{index}" for index in range(len(line) - len(above), len(line)))
    return sa.union_all(*selects).order_by(*first, "cell0", "cell1")


def _null_for(column: sa.Column[Any], select_number: int) -> sa.ColumnElement[Any]:
    # The first SELECT of a union sets the types. A subquery is the only typed null that every database can write.
    return sa.null() if select_number else sa.select(column).where(sa.false()).scalar_subquery()


def _only_changes(select: Any, table: sa.Table, changes: Changes | None) -> Any:
    return select.where(changes.among(table)) if changes else select


def _order_of_rows(store: Store, table: sa.Table) -> list[sa.ColumnElement[Any]]:
    """Return what orders a table's ids, ending in the id. Numbered rows go by record, then #2 before #10."""
    id = table.c["_id"]
    if not (store.has_items or store.is_a_kind):
        return [_by_bytes(store, id)]
    record = store.records_where(ledger.c.row_id == id).correlate(table).scalar_subquery()
    return [_by_bytes(store, record), sa.func.length(id), _by_bytes(store, id)]


def _by_bytes(store: Store, id: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
    """Return an id in the order of its bytes, not of the server's language, so every database gives the same file."""
    collation = store.db.dialect.byte_order
    return id.collate(collation) if collation else id


def _pages(store: Store, query: Any) -> Pages:
    db = store.db
    # A transaction only where streaming needs one, since it could hold up a run.
    with (
        db.transaction(keep=False) if db.dialect.streams_only_in_a_transaction else nullcontext(),
        db.execute(query, execution_options={"yield_per": PAGE}) as result,
    ):
        yield from result.partitions(PAGE)
