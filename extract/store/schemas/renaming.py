"""Renaming a field in all that is stored, with no request and without making a row stale.

Our own tables change here, in one transaction. The result tables follow by the moves of `renamed_tables.py`.
"""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from extract.errors import ConfigError, RunStopped, did_you_mean
from extract.records import LIST, FieldPath, Reason, dotted, is_within
from extract.schema.asking import ITEMS, Brief
from extract.schema.layout import TypeNode
from extract.schema.versions import Rename, Renamer, SchemaVersion
from extract.store import db
from extract.store.db import Store, TaskState, Unfinished, corrections, ledger, now, rejects, tables, tasks, texts
from extract.store.rows import ResultTables, Writer, check_names, note_every_row, path_of
from extract.store.rows.ledger import relabel, rewrite_answers
from extract.store.schemas.rebuild import finish_changes, prepare_tables
from extract.store.schemas.recheck import revalidate_rejects
from extract.store.schemas.renamed_tables import ColumnMoves
from extract.store.schemas.versions import Versions, fingerprints_of_batches, renames_of
from extract.store.tasks import new_run_id
from extract.tasks import WHOLE, Scope
from extract.text import dump_json, parse_json

_OF_VALID_ANSWERS = (None, Reason.REQUESTED, Reason.DOUBTFUL, Reason.SAMPLED)


@dataclass(frozen=True)
class Renamed:
    # How many rows, corrections and rejects had the field. None if it only finished a rename that was cut short.
    counts: tuple[int, int, int] | None
    # The rows that are stale for another cause.
    stale: int
    # How the command has to end, if a rebuild turned rows into rejects.
    failed_rebuild: RunStopped | None


class Renaming:
    """One rename, in a store that is locked for writing."""

    def __init__(self, store: Store, brief: Brief, rename: Rename, keep: Sequence[str]) -> None:
        self._store, self._brief, self._rename = store, brief, rename
        self._renamer = Renamer(brief.schema.shape, [rename])
        self._versions = Versions(store, brief)
        results = ResultTables(store, brief.schema.layout, keep)
        self._writer = Writer(store, results, f"{new_run_id()}-rename", brief.fingerprint)

    def run(self) -> Renamed | None:
        """Return None if it has been done before. Call it inside `changing_tables`."""
        store, brief, writer = self._store, self._brief, self._writer
        for table in writer.results.all:
            check_names(store, table)
        cut_short = finish_changes(store).rename
        failed_rebuild = prepare_tables(writer, brief.schema) if cut_short else None
        with store.db.step():
            counts = self._rename_what_is_stored()
        # Also if it was done before, since on MySQL a kill can have left the evidence half made.
        failed_rebuild = prepare_tables(writer, brief.schema) or failed_rebuild
        if not (counts or cut_short or failed_rebuild):
            return None
        revalidate_rejects(writer, Versions(store, brief), lambda: None)
        return Renamed(counts, store.count(ledger, db.is_stale(brief.fingerprint)), failed_rebuild)

    def _rename_what_is_stored(self) -> tuple[int, int, int] | None:
        """Rename all but the result tables, and note their moves. Return how many rows, corrections and rejects."""
        store, brief, writer = self._store, self._brief, self._writer
        in_use = _fingerprints_in_use(store) - {brief.fingerprint}
        # First, since a fingerprint of release 1.0 is known only by its answers and columns.
        earlier = {fingerprint: self._versions.of(fingerprint) for fingerprint in in_use}
        self._check_that_no_row_has_both()
        with_old_name = {fingerprint for fingerprint, version in earlier.items() if self._moved(version) != version}
        _retire_namesakes(store, self._renamer, earlier | {brief.fingerprint: self._versions.today})
        # In a row from a schema with neither name, all that stands under the new one is a removed field's value.
        with_neither = {fingerprint for fingerprint, version in earlier.items() if self._lacks_new_name(version)}
        with_new_name = {*earlier, brief.fingerprint} - with_old_name - with_neither
        _end_offers_of_namesakes(store, with_new_name, with_old_name)
        columns = ColumnMoves(store, writer.results, self._renamer, with_new_name)
        answers = _StoredAnswers(store, brief.schema.shape, self._rename, with_new_name)
        columns.plan()
        counts = answers.of_rows(), answers.of_corrections()
        if not (columns.moved or with_old_name or any(counts)):
            self._check_that_it_was_done_before(list(earlier))
            return None
        live_rejects = answers.of_rejects(brief.fingerprint)
        answers.of_tasks(of_lists=False)
        if store.has_items:
            answers = _StoredAnswers(store, brief.asking(WHOLE).schema.shape, self._rename.inside(ITEMS), with_new_name)
            answers.of_tasks(of_lists=True)
        answers.of_other_work({*earlier, brief.fingerprint})
        names = self._rename._asdict() | {"parent": json.dumps(self._rename.parent)}
        store.db.execute(tables.renames.insert().values(table_name=store.table, **names, made_at=now()))
        note_every_row(store)
        for fingerprint, version in earlier.items():
            recognised = self._versions.recognised(self._moved(version))
            if recognised != version and (new := self._versions.fingerprint_of(recognised)) != fingerprint:
                _relabel(store, fingerprint, new)
        self._versions.save_todays()
        unfinished = Unfinished.load(store)
        unfinished.moves = [move._asdict() for move in columns.moves]
        unfinished.rename, unfinished.may_lack_values = list(self._rename), columns.may_lack_values
        unfinished.save(store)
        return *counts, live_rejects

    def _moved(self, version: SchemaVersion) -> SchemaVersion:
        # The renamed field comes last, so that it takes the place of a removed one that had its new name.
        paths = sorted(version.fields, key=lambda path: self._renamer.path(path) != path)
        return replace(version, fields={self._renamer.path(path): version.fields[path] for path in paths})

    def _lacks_new_name(self, version: SchemaVersion) -> bool:
        return not version.only_fingerprint and all(self._renamer.former_path(path) == path for path in version.fields)

    def _check_that_no_row_has_both(self) -> None:
        old, new = self._rename.paths
        if any(self._versions.has_both(stored, old, new) for stored in self._versions.earlier_in_use):
            raise ConfigError(
                f"{dotted(old)} and {dotted(new)} were two fields, and stored rows have a value for each. "
                "A rename would lose one of them. Check the new name."
            )

    def _check_that_it_was_done_before(self, fingerprints: list[str]) -> None:
        path, new = self._rename.paths
        renames = renames_of(self._store)
        # The old name may have been another field's before, so the renames are followed from each one on.
        if any(Renamer(self._brief.schema.shape, renames[first:]).path(path) == new for first in range(len(renames))):
            return
        old = dotted(path)
        gone = [dotted(path) for stored in fingerprints for path in self._versions.gone_from(stored)]
        hint = did_you_mean(old, gone) or (f" These have left the schema: {', '.join(gone)}." if gone else "")
        raise ConfigError(f"`{self._store.table}` has nothing stored under {old}.{hint or ' Check the old name.'}")


class _StoredAnswers:
    """Renames the field in answers, corrections and problems. The audit trail keeps what the model was given.

    `with_new_name` are the fingerprints of the schemas that already had the new name.
    """

    def __init__(self, store: Store, root: TypeNode, rename: Rename, with_new_name: Collection[str]) -> None:
        self._store, self._renamer = store, Renamer(root, [rename])
        self._by_fingerprint = dict.fromkeys(with_new_name, Renamer(root, [rename], was_asked_for_new=True))
        # An answer that has passed may still hold a removed field's value under the new name.
        self._of_valid_answers = Renamer(root, [rename], drops_strays=True)

    def of_rows(self) -> int:
        """Rename it in the rows' answers, and return how many changed."""
        entry, changed = ledger.c, 0
        query = sa.select(entry.row_id, entry.answer, entry.fingerprint).where(
            self._store.ours(ledger), entry.answer.is_not(None)
        )
        for page in self._store.pages(query, entry.seq):
            renamed = {row.row_id: answer for row in page if (answer := self._answer(row, is_valid=True)) != row.answer}
            rewrite_answers(self._store, renamed)
            changed += len(renamed)
        return changed

    def of_corrections(self) -> int:
        """Rename it in all corrections, and return how many changed of those that still apply."""

        def renamed(correction: Any) -> dict[str, Any]:
            path = self._renamer.path(path_of(correction))
            value = self._renamer.value(parse_json(correction.value), path)
            return {"path": dump_json(path), "value": dump_json(value)}

        self._rewrite(corrections.c.id, renamed, ~corrections.c.current)
        return self._rewrite(corrections.c.id, renamed, corrections.c.current)

    def of_rejects(self, fingerprint: str) -> int:
        """Return how many live rejects changed. Closed ones change too, as they tell what was decided before."""
        store, is_live = self._store, sa.or_(*(rejects.c.status == status for status in tables.LIVE))
        # A run that came before the rename has validated them without this field's value.
        checked = rejects.update().where(store.ours(rejects), rejects.c.checked_under == fingerprint)
        store.db.execute(checked.values(checked_under=""))
        self._rewrite(rejects.c.number, self._verdict, ~is_live)
        return self._rewrite(rejects.c.number, self._verdict, is_live)

    def of_tasks(self, *, of_lists: bool) -> None:
        """Rename it in the answers that have not settled their rows, or their records' lists, yet."""
        lists = sa.select(ledger.c.row_id).where(self._store.ours(ledger), ledger.c.item == LIST)
        is_theirs = tasks.c.row_id.in_(lists) if of_lists else tasks.c.row_id.not_in(lists)
        for state in (TaskState.ANSWERED, TaskState.LISTED):
            self._rewrite(tasks.c.id, self._verdict, tasks.c.state == state, is_theirs)

    def of_other_work(self, fingerprints: set[str]) -> None:
        """Rename it in the answers that wait for the same text, and in the open questions."""
        store = self._store
        # These are known by a hash of the row that they filled.
        store.db.execute(texts.delete().where(store.ours(texts), texts.c.row_key != ""))
        for fingerprint in fingerprints:
            self._rewrite(texts.c.text_hash, self._verdict, texts.c.fingerprint == fingerprint)
        for key in store.db.execute(sa.select(tasks.c.scope).where(store.ours(tasks)).distinct()).scalars().all():
            scope, path = Scope.from_key(key), self._renamer.path
            renamed = replace(scope, choices=tuple(map(path, scope.choices)), fill=tuple(map(path, scope.fill)))
            if renamed != scope:
                store.db.execute(
                    tasks.update().where(store.ours(tasks), tasks.c.scope == key).values(scope=renamed.key)
                )

    def _answer(self, row: Any, *, is_valid: bool) -> str:
        with_old_name = self._of_valid_answers if is_valid else self._renamer
        answer, renamer = parse_json(row.answer), self._by_fingerprint.get(row.fingerprint, with_old_name)
        return str(row.answer) if (renamed := renamer.value(answer)) == answer else dump_json(renamed)

    def _verdict(self, row: Any) -> dict[str, Any]:
        found = db.load_problems(row.problems or "[]")
        problems = [replace(problem, path=self._renamer.path(problem.path)) for problem in found]
        answer = row.answer and self._answer(row, is_valid=row.reason in _OF_VALID_ANSWERS)
        return {"answer": answer, "problems": row.problems and db.dump_problems(problems)}

    def _rewrite(
        self, key: sa.Column[Any], renamed: Callable[[Any], Mapping[str, Any]], *conditions: sa.ColumnElement[bool]
    ) -> int:
        table, changed = key.table, 0
        chosen = (self._store.ours(table), *conditions)
        for page in self._store.pages(table.select().where(*chosen), key):
            changes = [
                {"changed": row.page_key, **values}
                for row, values in zip(page, map(renamed, page), strict=True)
                if any(getattr(row, name) != value for name, value in values.items())
            ]
            if changes:
                self._store.db.execute(table.update().where(*chosen, key == sa.bindparam("changed")), changes)
            changed += len(changes)
        return changed


def _fingerprints_in_use(store: Store) -> set[str]:
    columns = (table.c.fingerprint for table in (ledger, rejects, tasks, texts))
    queries = (sa.select(column).where(store.ours(column.table), column.is_not(None)).distinct() for column in columns)
    return fingerprints_of_batches(store).union(*(store.db.execute(query).scalars() for query in queries))


def _relabel(store: Store, old: str, new: str) -> None:
    """Have all that was made under one fingerprint count as made under another."""
    relabel(store, old, new)
    for page in store.pages(sa.select().where(store.ours(texts), texts.c.fingerprint == new), texts.c.text_hash):
        is_there = texts.c.text_hash.in_([text_hash for (text_hash,) in page])
        store.db.execute(texts.delete().where(store.ours(texts), texts.c.fingerprint == old, is_there))
    for table in (rejects, tasks, texts):
        store.db.execute(table.update().where(store.ours(table), table.c.fingerprint == old).values(fingerprint=new))
    batches = tables.batches
    for batch in store.db.execute(batches.select().where(store.ours(batches))).all():
        if (snapshot := parse_json(batch.snapshot))["fingerprint"] == old:
            its_row = batches.update().where(store.ours(batches), batches.c.key == batch.key)
            store.db.execute(its_row.values(snapshot=dump_json(snapshot | {"fingerprint": new})))


def _retire_namesakes(store: Store, renamer: Renamer, versions: Mapping[str, SchemaVersion]) -> None:
    """Retire the corrections of a removed field that had the new name. `versions` are by fingerprint.

    A correction under the new name stays if a person made it for the renamed field, after the schema was edited.
    """
    current = (store.ours(corrections), corrections.c.current)
    paths = store.db.execute(sa.select(corrections.c.path).where(*current).distinct())
    with_new_name = [row.path for row in paths if renamer.former_path(path_of(row)) != path_of(row)]
    its_record = store.ours(ledger) & (ledger.c.row_id == corrections.c.row_id)
    made, closed = corrections.c, rejects.c
    its_reject = store.ours(rejects) & (closed.row_id == made.row_id) & (closed.closed_at == made.made_at)
    columns = (made.row_id, made.path, ledger.c.fingerprint, closed.fingerprint.label("reviewed_under"), closed.shown)
    query = sa.select(*columns).select_from(corrections.join(ledger, its_record).outerjoin(rejects, its_reject))
    for page in store.pages(query.where(*current, corrections.c.path.in_(with_new_name)), corrections.c.id):
        if dead := [row for row in page if _is_for_another_field(row, renamer, versions)]:
            retiring = corrections.update().where(corrections.c.id.in_([row.page_key for row in dead]))
            store.db.execute(retiring.values(current=False))
            _unmark(store, [row.row_id for row in dead])


def _end_offers_of_namesakes(store: Store, with_new_name: Collection[str], with_old_name: Collection[str]) -> None:
    """End each offer that shows a field of the new name, where the row has been given the old one since.

    What the reviewer was shown would pass for the renamed field's. The arguments are fingerprints.
    """
    its_row = (ledger.c.row_id == rejects.c.row_id, ledger.c.state == tables.State.ACCEPTED)
    has_the_old_name = sa.exists().where(store.ours(ledger), *its_row, ledger.c.fingerprint.in_(with_old_name))
    offers = (
        rejects.c.status == tables.RejectStatus.OFFERED,
        rejects.c.fingerprint.in_(with_new_name),
        has_the_old_name,
    )
    ending = rejects.update().where(store.ours(rejects), *offers)
    store.db.execute(ending.values(status=tables.RejectStatus.SUPERSEDED, closed_at=now()))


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
    """Return the new path and the old one of the renamed field, at or inside which this path lies."""
    former = renamer.former_path(path)
    depth = next(depth for depth, step in enumerate(path, 1) if step != former[depth - 1])
    return path[:depth], former[:depth]


def _unmark(store: Store, ids: list[str]) -> None:
    """Clear `_corrected` in those of these rows that have no correction left."""
    if store.db.has_table(store.table):
        rows = sa.table(store.table, sa.column("_id"), sa.column("_corrected", sa.Boolean))
        has_some = sa.exists().where(store.ours(corrections), corrections.c.current, corrections.c.row_id == rows.c._id)
        store.db.execute(rows.update().where(rows.c._id.in_(ids), ~has_some).values(_corrected=False))
