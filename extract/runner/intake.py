"""Taking the source into the ledger, without opening the files that are unchanged."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import count, islice
from typing import TYPE_CHECKING

from extract.config.pipeline import OverriddenSource, Pipeline
from extract.errors import RunStopped
from extract.input_files import FileSkipped, InputFile, SameContent
from extract.records import Record
from extract.runner.progress import Progress
from extract.schema.validation import Schema
from extract.sources.frames import FrameSource
from extract.sources.read import Source
from extract.sources.reading import MAILBOX, ending_of
from extract.stop_signal import StopSignal
from extract.store.db import PAGE, Store, Synced, chunks, last_synced, mark_out_of_sync, mark_synced, temporary_database
from extract.store.inputs import (
    Document,
    DocumentIds,
    Doubts,
    Home,
    KnownFiles,
    MissingRecords,
    StagedInput,
    StagedRecord,
    Sync,
    note_inputs,
    staged_form,
    too_many_vanished,
)
from extract.store.rows import Writer
from extract.store.work import Selection
from extract.text import counted

if TYPE_CHECKING:
    from extract.store.adoption import Adoption

log = logging.getLogger("extract")

# A staged record with its text, if it was parsed tonight.
_Form = tuple[StagedRecord, str | None]


class Intake:
    """`stack` keeps the staged input for as long as the run needs it. `frame` stands in for the pipeline's source."""

    def __init__(
        self,
        pipeline: Pipeline,
        selection: Selection,
        stop_signal: StopSignal,
        stack: ExitStack,
        frame: FrameSource | None = None,
    ) -> None:
        self._settings = settings = pipeline.source
        self._pipeline_file, self._selection, self._stop_signal, self._stack = (
            pipeline.file,
            selection,
            stop_signal,
            stack,
        )
        self._reads_all = selection.refresh and not selection.ids
        self.source = frame or Source(settings)
        self._is_in_memory = frame is not None
        self._is_own_source = not (frame or isinstance(settings, OverriddenSource))
        self._names_are_ids = [name.casefold() for name in settings.id or ["id"]] == ["id"]
        self.read = self.ids = self.unread_attachments = self.missing = 0
        self.missing_trouble: RunStopped | None = None
        self.failed_rebuild: RunStopped | None = None
        # Only a run over the pipeline's own source, with no record singled out, can tell what has left it.
        self._sees_all = self._is_own_source and not selection.ids

    def stage(self, store: Store | None, doubts: Doubts | None = None) -> None:
        """Read and check the whole source. `store` is None before a pipeline's first run."""
        keep_last = self._settings.on_duplicate == "last"
        db = self._stack.enter_context(temporary_database("the input", in_memory=self._is_in_memory))
        self._staged = StagedInput(db, keep_last=keep_last, drops_blanks=self._settings.on_missing != "keep")
        self._known = KnownFiles(self._staged.db, store, doubts or Doubts(everything=self._reads_all))
        self._adoption = self._adoption_of(store)
        # Unchanged files are staged only once something shows that the ledger may differ from them.
        self._unchanged_files: list[InputFile] = []
        # Tonight's documents that are named by their files. Each is staged under a stand-in until all are known.
        self._documents: dict[InputFile, Document] = {}
        # Those of the files that were opened tonight, except for the source folder's own documents.
        self._addresses: list[str] = []
        self._is_all_files, is_unchanged, skipped = True, True, []
        # A file that is in the source, and whose records are not known tonight.
        self._unread_file: str | None = None
        with closing(Progress("Reading")) as self._progress, closing(self.source.files(self._known)) as files:
            for file, records in files:
                if file:
                    self._known.note_met(file)
                if file and records is None:
                    self._unchanged_files.append(file)
                    continue
                is_unchanged = False
                if file and (file.is_table or not file.home):
                    self._addresses.append(file.path)
                self._is_all_files &= file is not None
                self._stage_unchanged_files()
                try:
                    self._stage_file(file, records or iter(()))
                except FileSkipped:
                    self._is_all_files, self._unread_file = False, file.name if file else None
                    if file:
                        self._documents.pop(file, None)
                    if file and keep_last:
                        # Otherwise an earlier file's text would replace the later one that this file gave.
                        self._staged.add(self._known.records(file))
                        skipped.append(file.key)
                self._show_progress()
        if self._known.hold_on_to(self.source.left_out_keys()):
            self._unread_file = "a file that was read before and is now left out"
        may_skip = is_unchanged and not (self._selection.refresh or self._selection.retry_rejected)
        last = last_synced(store) if store and may_skip else None
        self._in_sync = last if last and last.files == self._signature() else None
        if self._in_sync:
            self.read, self.ids = self._in_sync.read, self._in_sync.ids
            return
        self._stage_unchanged_files()
        self._name_documents(store)
        self._staged.finish(without_files=skipped)
        self.read, self.ids = self._staged.read, self._staged.size

    def how_many_of(self, ids: Sequence[str]) -> int:
        """Of these ids, how many the source has."""
        if self._unchanged_files:
            # The ledger is in line with them, so the ids that are remembered hold.
            for file in self._unchanged_files:
                self._staged.add(self._known.records(file))
            self._unchanged_files.clear()
            self._staged.finish()
        return len(self._staged.among(ids))

    def sync(self, writer: Writer, schema: Schema, *, allow_missing: bool) -> int:
        """Bring the ledger in line with the staged source. Return how many of the source's ids are in it."""
        in_ledger = self._sync(writer, schema, allow_missing=allow_missing)
        if self._adoption:
            self._adoption.end(in_ledger, has_read_every_file=not self._unread_file)
        return in_ledger

    def _sync(self, writer: Writer, schema: Schema, *, allow_missing: bool) -> int:
        note_inputs(writer.store, self._addresses)
        if self._in_sync:
            self._save_known_files(writer.store)
            self.unread_attachments = self._in_sync.unread_attachments
            return self._in_sync.in_ledger
        mark_out_of_sync(writer.store)
        missing = MissingRecords(writer, schema, self._stop_signal.check, is_own_source=self._is_own_source)
        doubts, first_unread = Doubts(everything=self._reads_all), None
        while True:
            if self._document_ids:
                self._document_ids.save(writer.store, is_whole_source=self._is_own_source)
            links = self._document_ids.new_links if self._document_ids else {}
            if self._adoption:
                self._adoption.keep_unchanged(self._selection)
            sync = Sync(writer, self._staged, self._selection, links)
            synced = sync.run(self._stop_signal.check)
            sync.drop_rejects_of_mended_files(self._known.was_parsed)
            self._save_known_files(writer.store)
            first_unread = first_unread or sync.first_unread
            if not doubts.add(sync.doubts):
                break
            # The ledger lacks what an unchanged file holds, as when another input has replaced one of its records.
            self.stage(writer.store, doubts)
        sync.reject_what_cannot_be_sent()
        self.unread_attachments = sync.unread_attachments
        is_finished = missing.have_no_bearing or self._act_on_missing(missing, synced, allow_missing=allow_missing)
        self.failed_rebuild = missing.report()
        if self._is_all_files and is_finished:
            mark_synced(writer.store, Synced(self._signature(), self.read, self.ids, synced, self.unread_attachments))
        if first_unread:
            # Only in the run that meets them, though the summary counts them every night.
            count = counted(self.unread_attachments, "attachment")
            log.warning(f"{count} not read; `extract show` names a mail's own. {first_unread}")
        return synced

    def _act_on_missing(self, missing: MissingRecords, synced: int, *, allow_missing: bool) -> bool:
        """Returns whether that is finished, so that a night with the same files has nothing to do."""
        if not self._sees_all:
            missing.take_back(self._staged)
            return False
        vanished = missing.find(self._staged, synced)
        are_too_many = vanished.are_too_many and not allow_missing
        if unread := vanished.records and (self._unread_file or self._unreadable_file_with_other_ids()):
            log.warning(
                f"Did not meet {counted(vanished.records, 'stored record')}, but {unread} could not be read. "
                "So `on_missing` waits until that is mended or removed."
            )
        elif are_too_many:
            self.missing, self.missing_trouble = (
                vanished.records,
                too_many_vanished(vanished, self._settings.on_missing),
            )
        else:
            missing.follow_the_setting(self._staged)
            self.missing, self.missing_trouble = vanished.records, missing.remove(self._staged, vanished)
        # Last, so that a row that left has freed its place in any unique index. An old export brings nothing back.
        if unread or not are_too_many:
            missing.take_back(self._staged)
        return not (unread or self.missing_trouble)

    def _unreadable_file_with_other_ids(self) -> str | None:
        """An unreadable file stands under its own name, which need not be the id of the records in it."""
        ids = self._staged.unreadable_ids()
        return next((id for id in ids if not self._names_are_ids or ending_of(id) == MAILBOX), None)

    def _name_documents(self, store: Store | None) -> None:
        self._document_ids: DocumentIds | None = None
        if not (self._names_are_ids and (places := self.source.whereabouts())):
            return
        if self._adoption:
            self._adoption.link_documents(places)
        documents = list(self._documents.values())
        remembered = [document.id for document in documents]
        self._document_ids = DocumentIds(store, documents, places, self._known, Home.of(places, self._pipeline_file))
        for document, id in zip(documents, remembered, strict=True):
            self._staged.rename(_stand_in(document.file), document.id)
            if document.id != id:
                self._known.note_id(document.file, document.id)

    def _held_back(self, file: InputFile, forms: Iterable[_Form]) -> Iterable[_Form]:
        """A file's records, with a stand-in for the id of one that is named by the file."""
        if file.is_table or ending_of(file.name) == MAILBOX or not self._names_are_ids:
            return forms
        forms = list(forms)
        for staged, _ in forms:
            self._documents[file] = Document.of(file, staged)
        return [(staged._replace(id=_stand_in(file)), text) for staged, text in forms]

    def _adoption_of(self, store: Store | None) -> "Adoption | None":
        if not (store and store.needs_adoption):
            return None
        from extract.store.adoption import Adoption

        return Adoption(store, self._staged, is_own_source=self._is_own_source)

    def _signature(self) -> str:
        return f"{self._known.signature()} {self._settings.on_duplicate} {self._settings.on_missing}"

    def _save_known_files(self, store: Store) -> None:
        self._known.save(store, is_whole_source=self._is_own_source)

    def _stage_unchanged_files(self) -> None:
        for file in self._unchanged_files:
            for page in chunks(self._known.records(file)):
                self._stop_signal.check()
                self._staged.add(self._held_back(file, page))
            self._staged.read += self._known.count_read(file)
        self._unchanged_files.clear()

    def _stage_file(self, file: InputFile | None, records: Iterator[Record | SameContent]) -> None:
        staged, known = self._staged, self._known
        if file is None:
            staged.add(self._staged_forms(None, records))
            return
        with staged.whole_or_not_at_all(FileSkipped):
            forms, before = self._staged_forms(file, records), staged.read
            for page in count():
                noted: list[StagedRecord] = []
                staged.add(self._held_back(file, _noting(islice(forms, PAGE), noted)))
                known.note_page(file, page, noted, staged.read - before)
                if len(noted) < PAGE:
                    return

    def _staged_forms(self, file: InputFile | None, records: Iterator[Record | SameContent]) -> Iterator[_Form]:
        by_content = None
        for record in records:
            self._staged.read += 1
            if isinstance(record, SameContent):
                assert file
                by_content = by_content or self._known.by_content(file)
                yield by_content[record.content], None
            elif staged := staged_form(record, file):
                if self._adoption:
                    self._adoption.note(record, staged, file)
                yield staged, record.text
            if self._staged.read % PAGE == 0 or isinstance(record, SameContent) or record.raw:
                self._show_progress()

    def _show_progress(self) -> None:
        self._stop_signal.check()
        self._progress.show(self._staged.read)


def _stand_in(document: InputFile) -> str:
    """No table's id starts with a space."""
    return f" {document.key}"


def _noting(forms: Iterator[_Form], noted: list[StagedRecord]) -> Iterator[_Form]:
    for form in forms:
        noted.append(form[0])
        yield form
