"""`extract schema rename`: all that is stored follows a field to its new name."""

from dataclasses import dataclass, replace

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, RunStopped, did_you_mean
from extract.records import dotted
from extract.schema.asking import Brief
from extract.schema.layout import TypeNode
from extract.schema.versions import Rename, Renamer, SchemaVersion, names_at
from extract.store.db import Store, Unfinished, is_stale, open_store, tables
from extract.store.rows import ResultTables, Writer, check_names
from extract.store.schemas import (
    RenamedAnswers,
    RenamedColumns,
    Versions,
    end_offers_of_namesakes,
    fingerprints_in_use,
    finish_changes,
    prepare_tables,
    relabel,
    renames_of,
    retire_namesakes,
    revalidate_rejects,
)
from extract.store.tasks import new_run_id


@dataclass(frozen=True)
class Renamed:
    # How many rows, corrections and rejects had the field. None if it only finished a rename that was cut short.
    counts: tuple[int, int, int] | None
    # The rows that are stale for another cause.
    stale: int
    # As `prepare_tables` returns it.
    failed_rebuild: RunStopped | None


def rename_field(pipeline: Pipeline, old: str, new: str) -> Renamed | None:
    """`old` and `new` are dotted names. None if that has been done before."""
    brief = Brief.load(pipeline)
    rename = _checked(brief.schema.shape, old, new)
    with open_store(pipeline, "write") as store, store.db.changing_tables():
        return _Renaming(store, brief, rename, ResultTables(store, brief.schema.layout, pipeline.source.keep)).run()


class _Renaming:
    def __init__(self, store: Store, brief: Brief, rename: Rename, results: ResultTables) -> None:
        self._store, self._brief, self._rename = store, brief, rename
        self._renamer = Renamer(brief.schema.shape, [rename])
        self._versions = Versions(store, brief)
        self._writer = Writer(store, results, f"{new_run_id()}-rename", brief.fingerprint)

    def run(self) -> Renamed | None:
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
        return Renamed(counts, store.count(tables.ledger, is_stale(brief.fingerprint)), failed_rebuild)

    def _rename_what_is_stored(self) -> tuple[int, int, int] | None:
        """All but the result tables, for which it leaves a note. Returns the rows, corrections and rejects."""
        store, brief, writer = self._store, self._brief, self._writer
        # First, since a fingerprint of release 1.0 is known only by its answers and columns.
        earlier = {each: self._versions.of(each) for each in fingerprints_in_use(store) - {brief.fingerprint}}
        self._check_that_no_row_has_both()
        with_old_name = {each for each, version in earlier.items() if self._moved(version) != version}
        with_new_name = {*earlier, brief.fingerprint} - with_old_name
        retire_namesakes(store, self._renamer, earlier | {brief.fingerprint: self._versions.today})
        # In a row from a schema with neither name, the new name's column can hold only a removed field's value.
        with_neither = {fingerprint for fingerprint, version in earlier.items() if self._lacks_new_name(version)}
        end_offers_of_namesakes(store, with_new_name - with_neither, with_old_name)
        columns = RenamedColumns(store, writer.results, self._renamer, with_new_name - with_neither)
        answers = RenamedAnswers(store, brief.schema.shape, self._rename, with_new_name)
        columns.plan()
        counts = answers.of_rows(), answers.of_corrections()
        if not (columns.moved or with_old_name or any(counts)):
            self._check_that_it_was_done_before(list(earlier))
            return None
        rejects = answers.of_rejects(brief.fingerprint)
        answers.of_other_work({*earlier, brief.fingerprint})
        answers.note()
        for fingerprint, version in earlier.items():
            recognised = self._versions.recognised(self._moved(version))
            if recognised != version and (new := self._versions.fingerprint_of(recognised)) != fingerprint:
                relabel(store, fingerprint, new)
        self._versions.save_todays()
        unfinished = Unfinished.load(store)
        unfinished.moves = [move._asdict() for move in columns.moves]
        unfinished.rename, unfinished.may_lack_values = list(self._rename), columns.may_lack_values
        unfinished.save(store)
        return *counts, rejects

    def _moved(self, version: SchemaVersion) -> SchemaVersion:
        # The renamed field comes last, so that it takes the place of a removed one that had its new name.
        paths = sorted(version.fields, key=lambda path: self._renamer.path(path) != path)
        return replace(version, fields={self._renamer.path(path): version.fields[path] for path in paths})

    def _lacks_new_name(self, version: SchemaVersion) -> bool:
        return not version.only_fingerprint and all(self._renamer.former_path(path) == path for path in version.fields)

    def _check_that_no_row_has_both(self) -> None:
        old, new = self._rename.paths
        if any(self._versions.has_both(each, old, new) for each in self._versions.earlier_in_use):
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
        gone = [dotted(path) for each in fingerprints for path in self._versions.gone_from(each)]
        hint = did_you_mean(old, gone) or (f" These have left the schema: {', '.join(gone)}." if gone else "")
        raise ConfigError(f"`{self._store.table}` has nothing stored under {old}.{hint or ' Check the old name.'}")


def _checked(root: TypeNode, old: str, new: str) -> Rename:
    old_path, new_path = (tuple(name.strip().split(".")) for name in (old, new))
    if new.strip() in names_at(root, ()):
        # A name in a JSON Schema can hold a dot.
        old_path, new_path = (old.strip(),), (new.strip(),)
    if len(new_path) == 1:
        new_path = (*old_path[:-1], *new_path)
    parent, names = new_path[:-1], names_at(root, new_path[:-1])
    if old_path[:-1] != parent:
        raise ConfigError(
            f"{old} and {new} are not in the same model, and a rename moves no field to another. "
            "If the model's own field was renamed too, rename that first."
        )
    if old_path[-1] in names:
        raise ConfigError(
            f"The schema still has {old}. Rename the field in the schema file, and then give this command. "
            "If another field is to take its name, do that afterwards."
        )
    if new_path[-1] not in names:
        hint = ("__" not in new and did_you_mean(new_path[-1], names)) or " Name a nested field with dots: address.zip."
        raise ConfigError(f"The schema has no field {dotted(new_path)}.{hint}")
    return Rename(parent, old_path[-1], new_path[-1])
