"""Comparing only the ids that a changed, new or removed file has or had.

The last sync left the ledger in line with its files, so an id that none of those touches is as it was. Each of the
others is staged from every file that has it, in their order, and so fares as it would if all were compared.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

import sqlalchemy as sa

from extract.input_files import InputFile
from extract.store.db import PAGE, Store, chunks, inputs
from extract.store.inputs.known_files import KnownFiles, SoughtIds
from extract.store.inputs.missing import IS_MISSING
from extract.store.inputs.staging import StagedInput, StagedRecord

# The ids of the files that have changed are held in memory, from before and after.
_MOST_CHANGED = 400_000
# Each search passes over every id's hash, so in the end it costs less to stage them all.
_MOST_SEARCHES = 20


@dataclass
class Uncompared:
    """What the last sync counted, less the ids that are compared tonight."""

    # `KnownFiles.signature` of the files that the ledger is in line with.
    files: str
    in_ledger: int
    unread_attachments: int
    compared: set[str] = field(default_factory=set)


class UnchangedFiles:
    """Tonight's files that were not opened. What is remembered of them is staged only as far as it is needed."""

    def __init__(self, staged: StagedInput, known: KnownFiles, check_stop: Callable[[], None]) -> None:
        self._staged, self._known, self._check_stop = staged, known, check_stop
        # Each file's position in the source, until all of it is staged.
        self.positions: dict[InputFile, int] = {}
        self._staged_ids: set[str] = set()
        self._searches = 0

    def stage_changed_ids(self, store: Store, uncompared: Uncompared) -> bool:
        """Stage the records that share an id with a changed file, and take those ids out of `uncompared`.

        Return False if all ids have to be compared after all, or if that costs less.
        """
        known, unchanged = self._known, {file.key for file in self.positions}
        if not unchanged or (former := known.files_with(uncompared.files)) is None:
            return False
        outdated, unchanged_size = former - unchanged, known.count_read(unchanged)
        outdated_size = known.count_read(outdated)
        if outdated_size > 2 * unchanged_size + PAGE or outdated_size + self._staged.read > _MOST_CHANGED:
            return False
        # By id, how many attachments its records had left unread at the last sync. It is None where they disagree.
        unread: dict[str, int | None] = {}

        def noted(records: Iterable[StagedRecord]) -> Iterable[StagedRecord]:
            for record in records:
                if unread.setdefault(record.id, record.unread_count) != record.unread_count:
                    unread[record.id] = None
                yield record

        ids = {record.id for key in outdated for record in noted(known.records(key))}
        self._staged_ids = ids.union(uncompared.compared, self._staged.ids())
        sought = SoughtIds(self._staged_ids)
        for file, position in self.positions.items() if sought.ids else ():
            self._stage(position, noted(known.records(file.key, file.name, sought)))
        counted = [unread[id] for id in _in_the_source(store, unread.keys() - uncompared.compared)]
        if None in counted:
            return False
        uncompared.compared = self._staged_ids
        uncompared.in_ledger -= len(counted)
        uncompared.unread_attachments -= sum(filter(None, counted))
        return True

    def stage_all(self) -> None:
        """Stage every record that is not staged yet. The staged input then has to be finished."""
        for file, position in self.positions.items():
            records = self._known.records(file.key, file.name)
            self._stage(position, (record for record in records if record.id not in self._staged_ids))
        self.positions = {}

    def in_the_source(self, store: Store, ids: Collection[str]) -> set[str]:
        """Return those of a chunk of the ledger's ids that tonight's source has, be they staged or not."""
        sought = SoughtIds(set(ids) - self._staged_ids if self.positions else set())
        self._searches += bool(sought.ids)
        if sought.ids and self._searches > _MOST_SEARCHES:
            self.stage_all()
            self._staged.finish()
        files = self.positions if sought.ids else ()
        held = {record.id for file in files for record in self._known.records(file.key, sought=sought)}
        return {*self._staged.among(ids), *_in_the_source(store, held)}

    def _stage(self, position: int, records: Iterable[StagedRecord]) -> None:
        for chunk in chunks(records):
            self._check_stop()
            self._staged.add(position, ((record, None) for record in chunk))


def _in_the_source(store: Store, ids: Iterable[str]) -> list[str]:
    """Return those ids of the last sync's files that it counted: not the forgotten, nor the blank that it left out."""
    query = sa.select(inputs.c.record_id).where(store.ours(inputs), ~IS_MISSING)
    query = query.where(inputs.c.record_id.in_(sa.bindparam("ids")))
    return [id for chunk in chunks(sorted(ids)) for id in store.db.execute(query, {"ids": chunk}).scalars()]
