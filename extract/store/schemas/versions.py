"""The schemas that a pipeline's rows and rejects were made under, and how each differs from today's."""

import json
import logging
import shlex
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from extract.records import FieldPath, dotted, is_within, overlap
from extract.schema.asking import ITEMS, Brief
from extract.schema.layout import TableLayout
from extract.schema.versions import Rename, Renamer, SchemaVersion, recognised
from extract.store.db import LIVE, Store, corrections, ledger, pipelines, rejects, tables
from extract.tasks import WHOLE
from extract.text import counted, digest, parse_json
from extract.wording import command_line, command_note

log = logging.getLogger("extract")


class Versions:
    """Tells how what is stored differs from today's schema, and what follows from that.

    A row that changes in some fields without becoming fresh gets a fingerprint that stands for its mix of fields.
    """

    def __init__(self, store: Store, brief: Brief) -> None:
        self.store = store
        self.brief = brief
        take_baseline(store, brief)
        self.today = brief.definition.version
        stored = store.db.execute(tables.versions.select().where(store.ours(tables.versions)))
        self._known = {entry.fingerprint: SchemaVersion.load(entry.version) for entry in stored}
        self._held_back: dict[str, list[FieldPath]] = {}
        self._updated: dict[str, str] = {}

    def save_todays(self) -> None:
        self.fingerprint_of(self.today)
        if self.store.noted("baseline") is None:
            self.store.note(baseline=json.dumps(sorted(self.brief.definition.baseline.items())))

    def fingerprint_of(self, version: SchemaVersion) -> str:
        """Return a version's fingerprint, and store the version if it is new."""
        fingerprint = self.brief.fingerprint if version == self.today else digest(version.dump())
        if self._known.get(fingerprint) != version:
            self._save(fingerprint, version)
        return fingerprint

    def of(self, fingerprint: str) -> SchemaVersion:
        if fingerprint == self.brief.fingerprint:
            return self.today
        if fingerprint not in self._known:
            from extract.store.adoption import guessed_version

            self._known[fingerprint] = guessed_version(self.store, fingerprint, self.today)
        return self._known[fingerprint]

    @cached_property
    def earlier(self) -> set[str]:
        """The fingerprints of the rows and of the open rejects that hold values, other than today's."""
        return self._earlier_in(ledger, ledger.c.row_hash.is_not(None)) | self.earlier_of_rejects

    @property
    def earlier_of_rejects(self) -> set[str]:
        return self._earlier_in(rejects, rejects.c.status.in_(LIVE) & rejects.c.answer.is_not(None))

    @property
    def earlier_in_use(self) -> set[str]:
        """The fingerprints of `earlier`, without those of offered rows, which may have changed since."""
        is_open = (rejects.c.status == tables.RejectStatus.OPEN) & rejects.c.answer.is_not(None)
        return self._earlier_in(ledger, ledger.c.row_hash.is_not(None)) | self._earlier_in(rejects, is_open)

    def _earlier_in(self, table: sa.Table, counts: sa.ColumnElement[bool]) -> set[str]:
        query = sa.select(table.c.fingerprint).where(self.store.ours(table), counts).distinct()
        return set(self.store.db.execute(query).scalars()) - {self.brief.fingerprint}

    def gone_from(self, fingerprint: str) -> list[FieldPath]:
        return self.of(fingerprint).lacking_in(self.today)

    def new_since(self, fingerprint: str) -> list[FieldPath]:
        return self.today.lacking_in(self.of(fingerprint))

    def translation_since(self, moment: datetime) -> Renamer:
        """Return what brings an answer or a path from that time to today's names, with its `value` and `path`."""
        return Renamer(self.brief.schema.shape, renames_of(self.store, moment))

    def translation_of_replies(self, asked_at: datetime) -> Renamer:
        """Return the same for what a model was asked at that time, which under `many` is a list of rows."""
        renames = [rename.inside(ITEMS) if self.brief.many else rename for rename in renames_of(self.store, asked_at)]
        return Renamer(self.brief.asking(WHOLE).schema.shape, renames)

    def held_back(self, fingerprint: str) -> list[FieldPath]:
        """Return the fields of a version that are gone while another in the same model is new.

        They may have been renamed in the schema file alone, so nothing may drop their values until the user has said.
        """
        if fingerprint not in self._held_back:
            self._held_back[fingerprint] = [path for path, new in self._gone_beside_new(fingerprint).items() if new]
        return self._held_back[fingerprint]

    def is_removed(self, path: FieldPath, fingerprint: str) -> bool:
        """Return whether a field of this version has left the schema, and is not held back."""
        is_declared = path[-1] in self.brief.schema.shape.names_at(path[:-1])
        return not is_declared and not is_within(path, self.held_back(fingerprint))

    def warn_of_gone_fields(self, *, has_stale_rows: bool = True) -> None:
        """Name each field that may have been renamed, for as long as anything stored is from a schema with it."""
        store = self.store
        new_beside: dict[FieldPath, set[FieldPath]] = {}
        # Looking at the rows takes a pass over the whole ledger.
        earlier = self.earlier if has_stale_rows else self.earlier_of_rejects
        for fingerprint in earlier | fingerprints_of_batches(store):
            for path, new in self._gone_beside_new(fingerprint).items():
                new_beside.setdefault(path, set()).update(new)
        if not new_beside:
            return
        query = sa.select(corrections.c.path, sa.func.count()).where(store.ours(corrections), corrections.c.current)
        corrected = [
            (tuple(json.loads(row[0])), row[1]) for row in store.db.execute(query.group_by(corrections.c.path))
        ]
        command = command_line("schema", "rename")
        for gone, added in sorted(new_beside.items()):
            held = sum(count for path, count in corrected if overlap(path, gone))
            if held or added:
                facts = f", with {counted(held, 'correction')}" * bool(held)
                facts += f", and {dotted(*sorted(added))} {'are' if len(added) > 1 else 'is'} new" if added else ""
                names = shlex.join([dotted(gone), dotted(*added) if len(added) == 1 else "NEW_NAME"])
                log.warning(
                    f"The field {dotted(gone)} is gone from the schema{facts}. "
                    f"If it was renamed, this keeps its values, free: {command} {names}{command_note()}"
                )

    def _gone_beside_new(self, fingerprint: str) -> dict[FieldPath, list[FieldPath]]:
        """Return each field that is gone, with the new fields of the same model."""
        new = self.new_since(fingerprint)
        return {gone: [path for path in new if path[:-1] == gone[:-1]] for gone in self.gone_from(fingerprint)}

    def has_both(self, fingerprint: str, *paths: FieldPath) -> bool:
        """Return whether these were separate fields of one version."""
        version = self.of(fingerprint)
        if not all(path in version.fields for path in paths):
            return False
        if not version.only_fingerprint:
            return True
        from extract.store.adoption import are_held_together

        return are_held_together(self.store, fingerprint, paths)

    def recognised(self, version: SchemaVersion) -> SchemaVersion:
        """Return a version that has today's names, with today's hashes for all in which it can be shown to agree."""
        if not version.only_fingerprint:
            return recognised(version, self.brief.definition, renames_of(self.store))
        from extract.store.adoption import version_found_by_fingerprint

        return version_found_by_fingerprint(version, self.brief.definition, renames_of(self.store))

    def updated(self, fingerprint: str) -> str:
        """Return the fingerprint that a row of this one gets with today's fields, and store its version."""
        if fingerprint not in self._updated:
            if (version := self.of(fingerprint)).only_fingerprint:
                version = self.recognised(version)
                if not version.only_fingerprint:
                    self._save(fingerprint, version)
            updated = version.updated_to(self.today)
            is_the_same = updated == version != self.today
            self._updated[fingerprint] = fingerprint if is_the_same else self.fingerprint_of(updated)
        return self._updated[fingerprint]

    def _save(self, fingerprint: str, version: SchemaVersion) -> None:
        entry = {"table_name": self.store.table, "fingerprint": fingerprint, "version": version.dump()}
        self.store.db.execute(self.store.db.dialect.upsert(tables.versions), entry)
        self._known[fingerprint] = version


def take_baseline(store: Store, brief: Brief) -> None:
    """Give a brief the fingerprint that it has in this database. Call it before that fingerprint is used.

    Releases 1.0 and 2.0 did not note all rules, so their rows count as made under those of the upgrade's day.
    """
    if found := store.db.execute(sa.select(pipelines.c.baseline).where(store.ours(pipelines))).first():
        stored = found.baseline and {tuple(path): rule for path, rule in json.loads(found.baseline)}
        brief.count_from(brief.definition.rule_hashes if stored is None else stored)


def fingerprints_of_batches(store: Store) -> set[str]:
    snapshots = store.db.execute(sa.select(tables.batches.c.snapshot).where(store.ours(tables.batches))).scalars()
    return {parse_json(snapshot)["fingerprint"] for snapshot in snapshots}


def renames_of(store: Store, since: datetime | None = None) -> list[Rename]:
    """Return the renames that were made, oldest first."""
    made = store.db.execute(tables.renames.select().where(store.ours(tables.renames)).order_by(tables.renames.c.id))
    return [Rename(tuple(json.loads(row.parent)), row.old, row.new) for row in made if not since or row.made_at > since]


def field_paths(layout: TableLayout) -> list[FieldPath]:
    """Return the path of each column and child table."""
    paths: list[FieldPath] = [column.path for column in layout.columns]
    for child in layout.children:
        paths += [(child.field,), *((child.field, *column.path) for column in child.columns)]
    return paths


class Shape(NamedTuple):
    """The fields and `keep` columns that a schema and a pipeline write."""

    fields: frozenset[FieldPath]
    keep: frozenset[str]

    def save(self, store: Store) -> None:
        store.note(shape=json.dumps([sorted(self.fields), sorted(self.keep)]))


def shape_of(layout: TableLayout, keep: Sequence[str]) -> Shape:
    return Shape(frozenset(field_paths(layout)), frozenset(keep))


def stored_shape(store: Store) -> Shape | None:
    """Return the shape that the tables were last made to fit, or None if only an earlier release has written them."""
    if (stored := store.noted("shape")) is None:
        return None
    fields, keep = json.loads(stored)
    return Shape(frozenset(map(tuple, fields)), frozenset(keep))
