"""The schemas that a pipeline's rows and rejects were made under, and how each differs from today's."""

import json
from datetime import datetime
from functools import cached_property

import sqlalchemy as sa

from extract.records import FieldPath
from extract.schema.asking import Brief
from extract.schema.versions import Rename, SchemaVersion
from extract.store.db import LIVE, Store, ledger, pipelines, rejects, tables
from extract.text import digest, parse_json


class Versions:
    """A row that is filled or renamed without becoming fresh gets a fingerprint that stands for its mix of fields."""

    def __init__(self, store: Store, brief: Brief) -> None:
        self.store = store
        self.brief = brief
        take_baseline(store, brief)
        self.today = brief.definition.version
        stored = store.db.execute(tables.versions.select().where(store.ours(tables.versions)))
        self._known = {each.fingerprint: SchemaVersion.load(each.version) for each in stored}
        self._after_filling: dict[str, str] = {}

    def save_todays(self) -> None:
        self.fingerprint_of(self.today)
        baseline = json.dumps(sorted(self.brief.definition.baseline.items()))
        lacks_one = (self.store.ours(pipelines), pipelines.c.baseline.is_(None))
        self.store.db.execute(pipelines.update().where(*lacks_one).values(baseline=baseline))

    def fingerprint_of(self, version: SchemaVersion) -> str:
        """It is stored, if it is new."""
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
        """As `earlier`, without the offers of rows, which may have been filled since."""
        is_open = (rejects.c.status == tables.RejectStatus.OPEN) & rejects.c.answer.is_not(None)
        return self._earlier_in(ledger, ledger.c.row_hash.is_not(None)) | self._earlier_in(rejects, is_open)

    def _earlier_in(self, table: sa.Table, counts: sa.ColumnElement[bool]) -> set[str]:
        query = sa.select(table.c.fingerprint).where(self.store.ours(table), counts).distinct()
        return set(self.store.db.execute(query).scalars()) - {self.brief.fingerprint}

    def gone_from(self, fingerprint: str) -> list[FieldPath]:
        return self.of(fingerprint).lacking_in(self.today)

    def new_since(self, fingerprint: str) -> list[FieldPath]:
        return self.today.lacking_in(self.of(fingerprint))

    def may_be_renamed(self, fingerprint: str) -> dict[FieldPath, list[FieldPath]]:
        """Each field that is gone, with the new fields of the same model."""
        new = self.new_since(fingerprint)
        return {path: [each for each in new if each[:-1] == path[:-1]] for path in self.gone_from(fingerprint)}

    def awaiting_a_rename(self, fingerprint: str) -> list[FieldPath]:
        """The fields that are gone while another in the same model is new."""
        return [path for path, new in self.may_be_renamed(fingerprint).items() if new]

    def has_both(self, fingerprint: str, *paths: FieldPath) -> bool:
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
            return self.brief.definition.recognised(version, renames_of(self.store))
        from extract.store.adoption import version_found_by_fingerprint

        return version_found_by_fingerprint(version, self.brief.definition, renames_of(self.store))

    def to_fill(self) -> list[str]:
        """The fingerprints that a fill would change. It stores those that they would become."""
        return [each for each in self.earlier if self.filled(each) != each]

    def worth_filling(self) -> list[str]:
        """Those that are worth advising a fill for: it would ask for a field, or make the rows fresh."""
        return [
            each
            for each in self.earlier
            if (version := self.of(each)) == self.today
            or (self.new_since(each) if version.only_fingerprint else version.filled(self.today) != version)
        ]

    def filled(self, fingerprint: str) -> str:
        """Return the fingerprint that a row of this one has after a fill."""
        if fingerprint not in self._after_filling:
            if (version := self.of(fingerprint)).only_fingerprint:
                version = self.recognised(version)
                if not version.only_fingerprint:
                    self._save(fingerprint, version)
            filled = version.filled(self.today)
            is_the_same = filled == version != self.today
            self._after_filling[fingerprint] = fingerprint if is_the_same else self.fingerprint_of(filled)
        return self._after_filling[fingerprint]

    def _save(self, fingerprint: str, version: SchemaVersion) -> None:
        entry = {"table_name": self.store.table, "fingerprint": fingerprint, "version": version.dump()}
        self.store.db.execute(self.store.db.dialect.upsert(tables.versions), entry)
        self._known[fingerprint] = version


def take_baseline(store: Store, brief: Brief) -> None:
    """Give a task the fingerprint that it has in this database. Call it before that fingerprint is used.

    Releases 1.0 and 2.0 did not note all rules, so their rows count as made under those of the upgrade's day.
    """
    if found := store.db.execute(sa.select(pipelines.c.baseline).where(store.ours(pipelines))).first():
        stored = found.baseline and {tuple(path): rule for path, rule in json.loads(found.baseline)}
        brief.count_from(brief.definition.rule_hashes if stored is None else stored)


def fingerprints_of_batches(store: Store) -> set[str]:
    snapshots = store.db.execute(sa.select(tables.batches.c.snapshot).where(store.ours(tables.batches))).scalars()
    return {parse_json(each)["fingerprint"] for each in snapshots}


def renames_of(store: Store, since: datetime | None = None) -> list[Rename]:
    """Oldest first."""
    made = store.db.execute(tables.renames.select().where(store.ours(tables.renames)).order_by(tables.renames.c.id))
    return [
        Rename(tuple(json.loads(each.parent)), each.old, each.new) for each in made if not since or each.made_at > since
    ]
