"""Giving a renamed field its new name in the product's own tables."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from extract.records import Reason, Scope
from extract.schema.layout import TypeNode
from extract.schema.versions import Rename, Renamer
from extract.store.db import (
    Store,
    TaskState,
    batches,
    corrections,
    dump_problems,
    load_problems,
    now,
    rejects,
    tables,
    tasks,
    texts,
)
from extract.store.rows import ledger, path_of
from extract.store.schemas.versions import fingerprints_of_batches
from extract.text import dump_json, parse_json

_OF_VALID_ANSWERS = (None, Reason.REQUESTED, Reason.DOUBTFUL, Reason.SAMPLED)


def fingerprints_in_use(store: Store) -> set[str]:
    columns = (table.c.fingerprint for table in (tables.ledger, rejects, tasks, texts))
    queries = (sa.select(each).where(store.ours(each.table), each.is_not(None)).distinct() for each in columns)
    return fingerprints_of_batches(store).union(*(store.db.execute(query).scalars() for query in queries))


def relabel(store: Store, old: str, new: str) -> None:
    """All that was made under one fingerprint counts as made under another."""
    ledger.relabel(store, old, new)
    for page in store.pages(sa.select().where(store.ours(texts), texts.c.fingerprint == new), texts.c.text_hash):
        is_there = texts.c.text_hash.in_([text_hash for (text_hash,) in page])
        store.db.execute(texts.delete().where(store.ours(texts), texts.c.fingerprint == old, is_there))
    for table in (rejects, tasks, texts):
        store.db.execute(table.update().where(store.ours(table), table.c.fingerprint == old).values(fingerprint=new))
    for batch in store.db.execute(batches.select().where(store.ours(batches))).all():
        if (snapshot := parse_json(batch.snapshot))["fingerprint"] == old:
            its_row = batches.update().where(store.ours(batches), batches.c.key == batch.key)
            store.db.execute(its_row.values(snapshot=dump_json(snapshot | {"fingerprint": new})))


class RenamedAnswers:
    """Use it inside a transaction. The audit trail keeps the names that the model was given.

    `with_new_name` are the fingerprints of the schemas that already had the new name.
    """

    def __init__(self, store: Store, root: TypeNode, rename: Rename, with_new_name: Collection[str]) -> None:
        self._store, self._renamer = store, Renamer(root, [rename])
        self._by_fingerprint = dict.fromkeys(with_new_name, Renamer(root, [rename], was_asked_for_new=True))
        # An answer that has passed may still hold a removed field's value under the new name.
        self._of_valid_answers = Renamer(root, [rename], drops_strays=True)

    def of_rows(self) -> int:
        """As each method here, it returns how many it has changed."""
        entry, changed = tables.ledger.c, 0
        query = sa.select(entry.row_id, entry.answer, entry.fingerprint).where(
            self._store.ours(tables.ledger), entry.answer.is_not(None)
        )
        for page in self._store.pages(query, entry.seq):
            renamed = {
                each.row_id: answer for each in page if (answer := self._answer(each, is_valid=True)) != each.answer
            }
            ledger.rewrite_answers(self._store, renamed)
            changed += len(renamed)
        return changed

    def of_corrections(self) -> int:
        """Those that no longer apply are renamed too, but not counted."""

        def renamed(correction: Any) -> dict[str, Any]:
            path = self._renamer.path(path_of(correction))
            return {
                "path": dump_json(path),
                "value": dump_json(self._renamer.value(parse_json(correction.value), path)),
            }

        self._rewrite(corrections.c.id, renamed, ~corrections.c.current)
        return self._rewrite(corrections.c.id, renamed, corrections.c.current)

    def of_rejects(self, fingerprint: str) -> int:
        """Closed ones tell whether a file was imported before, and are not counted."""
        store, is_live = self._store, sa.or_(*(rejects.c.status == each for each in tables.LIVE))
        # A run that came before the rename has validated them without this field's value.
        checked = rejects.update().where(store.ours(rejects), rejects.c.checked_under == fingerprint)
        store.db.execute(checked.values(checked_under=""))
        self._rewrite(rejects.c.number, self._verdict, ~is_live)
        return self._rewrite(rejects.c.number, self._verdict, is_live)

    def of_other_work(self, fingerprints: set[str]) -> None:
        """Answers that wait for their record's other parts or for the same text, and the questions in batches."""
        store = self._store
        self._rewrite(tasks.c.id, self._verdict, tasks.c.state == TaskState.ANSWERED)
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

    def note(self) -> None:
        for rename, _ in self._renamer.renames:
            names = rename._asdict() | {"parent": json.dumps(rename.parent)}
            self._store.db.execute(tables.renames.insert().values(table_name=self._store.table, **names, made_at=now()))

    def _answer(self, row: Any, *, is_valid: bool) -> str:
        with_old_name = self._of_valid_answers if is_valid else self._renamer
        answer, renamer = parse_json(row.answer), self._by_fingerprint.get(row.fingerprint, with_old_name)
        return str(row.answer) if (renamed := renamer.value(answer)) == answer else dump_json(renamed)

    def _verdict(self, row: Any) -> dict[str, Any]:
        problems = [replace(each, path=self._renamer.path(each.path)) for each in load_problems(row.problems or "[]")]
        answer = row.answer and self._answer(row, is_valid=row.reason in _OF_VALID_ANSWERS)
        return {"answer": answer, "problems": row.problems and dump_problems(problems)}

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
