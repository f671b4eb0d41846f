"""The table `<table>_evidence`, and reading it. `evidence.py` keeps it up to date."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from extract.schema.layout import Kind, fitted_name
from extract.store.db import SQL_TYPES, Store, tables


class Evidence(NamedTuple):
    field: str
    starts_at: int
    ends_at: int
    page: int | None
    quote: str
    attachment: int | None = None


def evidence_name(store: Store) -> str:
    return fitted_name(f"{store.table}_evidence")


def evidence_table(store: Store, without: Collection[str] = ()) -> sa.Table:
    def column(name: str, kind: Kind, *, nullable: bool = False) -> sa.Column[object]:
        return sa.Column(name, SQL_TYPES[kind], nullable=nullable, info={"kind": kind})

    # So that an export has the same order from every database.
    by_bytes = sa.Text(collation=store.db.dialect.byte_order)
    columns: list[sa.Column[Any]] = [
        sa.Column("_id", sa.Text, primary_key=True, info={"kind": Kind.TEXT}),
        sa.Column("field", by_bytes, primary_key=True, info={"kind": Kind.TEXT}),
        column("starts_at", Kind.INTEGER),
        column("ends_at", Kind.INTEGER),
        column("page", Kind.INTEGER, nullable=True),
        column("quote", Kind.TEXT),
        column("attachment", Kind.INTEGER, nullable=True),
        column("boxes", Kind.JSON, nullable=True),
    ]
    return sa.Table(evidence_name(store), sa.MetaData(), *(one for one in columns if one.name not in without))


def stored_evidence_table(store: Store) -> sa.Table:
    """Return the table as it is. That of release 2.0 lacks the last columns until a run has added them."""
    present = store.db.column_names(evidence_name(store))
    return evidence_table(store, without={"attachment", "boxes"} - present)


def evidence_in(line: sa.Row[Any]) -> Evidence:
    return Evidence(**{name: value for name, value in line._asdict().items() if name in Evidence._fields})


def has_evidence_table(store: Store) -> bool:
    """Whether the table is there, and is ours and not another of that name."""
    name = evidence_name(store)
    if not (store.count(tables.owned, tables.owned.c.name == name) and store.db.has_table(name)):
        return False
    return store.db.column_names(name) >= {"_id", *Evidence._fields} - {"attachment"}
