"""The schemas that a pipeline's rows and rejects were made under, and how each differs from today's."""

import json
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

import sqlalchemy as sa

from extract.records import FieldPath, JsonObject
from extract.schema.asking import Brief
from extract.schema.layout import column_name
from extract.schema.versions import UNKNOWN, Rename, SchemaVersion, paths_in
from extract.store.db import LIVE, PAGE, Store, ledger, pipelines, rejects, tables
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
            self._known[fingerprint] = self._from_its_answers(fingerprint)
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
        # A reviewer may have given a few of its rows a field that came later.
        held = [found for each in self._some_answers(fingerprint) if paths[0] in (found := {*paths_in([each])})]
        return 2 * sum(found.issuperset(paths) for found in held) > len(held)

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
                version = self.brief.definition.recognised(version, renames_of(self.store))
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

    def _from_its_answers(self, fingerprint: str) -> SchemaVersion:
        """Release 1.0 did not store what a fingerprint stands for. A key counts as a field if it has a column."""
        answers, names = self._some_answers(fingerprint), list(self._column_names())

        def is_a_field(path: FieldPath) -> bool:
            name = column_name(path)
            return path in self.today.fields or any(each == name or each.startswith(f"{name}__") for each in names)

        return SchemaVersion(dict.fromkeys(filter(is_a_field, paths_in(answers)), UNKNOWN), fingerprint, fingerprint)

    def _some_answers(self, fingerprint: str) -> list[JsonObject]:
        queries = (
            sa.select(table.c.answer).where(self.store.ours(table), table.c.fingerprint == fingerprint).limit(PAGE)
            for table in (ledger, rejects)
        )
        return [parse_json(each) for query in queries for each in self.store.db.execute(query).scalars() if each]

    def _column_names(self) -> Iterator[str]:
        """Those of a child table come after its field's name."""
        for entry in self.store.db.execute(tables.owned.select().where(self.store.ours(tables.owned))).all():
            field = entry.name.removeprefix(self.store.table).removeprefix("__")
            yield from (f"{field}__{name}" if field else name for name in json.loads(entry.kinds))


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
