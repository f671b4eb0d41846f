"""Retiring the corrections and the offered rows of a removed field whose name a rename gives to another field."""

import json
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from extract.records import FieldPath, is_within
from extract.schema.versions import Renamer, SchemaVersion
from extract.store.db import RejectStatus, State, Store, corrections, ledger, now, rejects
from extract.store.rows import path_of


def retire_namesakes(store: Store, renamer: Renamer, versions: Mapping[str, SchemaVersion]) -> None:
    """Call it before anything is renamed. `versions` are by fingerprint.

    A correction under the new name stays if a person made it for the renamed field, after the schema was edited.
    """
    current = (store.ours(corrections), corrections.c.current)
    paths = store.db.execute(sa.select(corrections.c.path).where(*current).distinct())
    with_new_name = [row.path for row in paths if renamer.former_path(path_of(row)) != path_of(row)]
    its_record = store.ours(ledger) & (ledger.c.row_id == corrections.c.row_id)
    its_line = sa.and_(
        store.ours(rejects),
        rejects.c.row_id == corrections.c.row_id,
        rejects.c.closed_at == corrections.c.made_at,
    )
    query = sa.select(
        corrections.c.row_id,
        corrections.c.path,
        ledger.c.fingerprint,
        rejects.c.fingerprint.label("reviewed_under"),
        rejects.c.shown,
    ).select_from(corrections.join(ledger, its_record).outerjoin(rejects, its_line))
    for page in store.pages(query.where(*current, corrections.c.path.in_(with_new_name)), corrections.c.id):
        if dead := [row for row in page if _is_for_another_field(row, renamer, versions)]:
            retiring = corrections.update().where(corrections.c.id.in_([row.page_key for row in dead]))
            store.db.execute(retiring.values(current=False))
            _unmark(store, [row.row_id for row in dead])


def end_offers_of_namesakes(store: Store, with_new_name: Collection[str], with_old_name: Collection[str]) -> None:
    """End each offer that shows a field of the new name, where the row has been filled with the old one since.

    The column in the reviewer's file would pass for the renamed field's. The arguments are fingerprints.
    """
    its_row = (ledger.c.row_id == rejects.c.row_id, ledger.c.state == State.ACCEPTED)
    was_filled = sa.exists().where(store.ours(ledger), *its_row, ledger.c.fingerprint.in_(with_old_name))
    offers = (rejects.c.status == RejectStatus.OFFERED, rejects.c.fingerprint.in_(with_new_name), was_filled)
    ending = rejects.update().where(store.ours(rejects), *offers)
    store.db.execute(ending.values(status=RejectStatus.SUPERSEDED, closed_at=now()))


def _is_for_another_field(correction: Any, renamer: Renamer, versions: Mapping[str, SchemaVersion]) -> bool:
    new, old = _up_to_the_name(path_of(correction), renamer)
    row, reviewed = versions.get(correction.fingerprint), versions.get(correction.reviewed_under)
    if row is None or old not in row.fields:
        return False
    saw_both = any(is_within(tuple(column), [old]) for column in json.loads(correction.shown or "[]"))
    # A version from release 1.0 is guessed from its answers, and a reviewer may have put the new name into those.
    return saw_both or any(
        new in version.fields for version in (row, reviewed) if version and not version.only_fingerprint
    )


def _up_to_the_name(path: FieldPath, renamer: Renamer) -> tuple[FieldPath, FieldPath]:
    """The new path and the old one of the renamed field, at or inside which this path lies."""
    former = renamer.former_path(path)
    depth = next(depth for depth, step in enumerate(path, 1) if step != former[depth - 1])
    return path[:depth], former[:depth]


def _unmark(store: Store, ids: list[str]) -> None:
    if store.db.has_table(store.table):
        rows = sa.table(store.table, sa.column("_id"), sa.column("_corrected", sa.Boolean))
        has_some = sa.exists().where(store.ours(corrections), corrections.c.current, corrections.c.row_id == rows.c._id)
        store.db.execute(rows.update().where(rows.c._id.in_(ids), ~has_some).values(_corrected=False))
