"""Adopting the stored inputs while a run reads the source.

A run may see only a part of it, so each input is adopted when it is first met. That ends once one run has met them all.
It goes on while a stored record is away, since that may come back, so a night with nothing to adopt has to cost little.
"""

import json

from extract.config.pipeline import SourceSettings
from extract.input_files import InputFile, ReadWith, Whereabouts
from extract.records import Record
from extract.store.adoption.documents import EarlierDocuments
from extract.store.adoption.settings import EarlierSettings
from extract.store.adoption.texts import EarlierTexts, Upgrade
from extract.store.db import Store, inputs
from extract.store.inputs import StagedInput, StagedRecord
from extract.store.work import Selection


class Adoption:
    """Serves one reading of the source. Call its methods in their order."""

    def __init__(
        self,
        store: Store,
        staged_input: StagedInput,
        settings: SourceSettings,
        read_with: ReadWith,
        *,
        is_own_source: bool,
    ) -> None:
        self._store, self._is_own_source = store, is_own_source
        self._upgrade = upgrade = Upgrade(**json.loads(store.noted("upgrade")))
        is_first_reading = not (upgrade.has_read_own_source if is_own_source else upgrade.has_read_any_source)
        self._documents = EarlierDocuments(store, may_be_any=upgrade.may_have_documents)
        self._texts = EarlierTexts(store, staged_input, upgrade, is_first_reading=is_first_reading)
        self._settings = EarlierSettings(store, settings, read_with, upgrade.read_with)
        self.was_read_alike = self._settings.was_read_alike

    def note(self, record: Record, staged: StagedRecord, file: InputFile | None) -> None:
        """Take note of a record that was parsed tonight, before it is staged."""
        if file and not file.is_table and record.id in (file.name, file.name.strip()):
            self._documents.note(record, staged, file)
        self._texts.note(record, staged, file)

    def link_documents(self, places: Whereabouts) -> None:
        """Tie the stored documents to their files, before tonight's documents get their ids."""
        self._documents.link(places)

    def keep_unchanged(self, selection: Selection) -> None:
        """Keep the records that only read differently today from counting as changed, before they are compared."""
        store, settings = self._store, self._settings
        if settings.noted is None:
            with store.db.transaction():
                settings.note()
                self._upgrade = self._upgrade._replace(read_with=settings.noted)
                store.note(upgrade=json.dumps(self._upgrade._asdict()))
        if not self._upgrade.has_read_own_source:
            settings.mark_those_never_sent()
        self._texts.keep_unchanged(selection)

    def end(self, met: int, *, has_read_every_file: bool) -> None:
        """Store how far the adoption has come. `met` counts the stored inputs that are in tonight's source."""
        store, is_whole = self._store, self._is_own_source and has_read_every_file
        if not self._upgrade.has_read_own_source:
            self._settings.unmark()
        if not self._upgrade.has_read_any_source:
            self._settings.tell_of_unreadable(self._upgrade.last_run)
        upgrade = self._upgrade._replace(
            has_read_any_source=True,
            has_read_own_source=self._upgrade.has_read_own_source or is_whole,
            may_have_documents=self._documents.may_be_any,
        )
        is_over = is_whole and met >= store.count(inputs) and self._documents.are_all_adopted()
        if is_over or upgrade != self._upgrade:
            store.note(upgrade=None if is_over else json.dumps(upgrade._asdict()))
