"""Taking the source into the ledger: reading the files that have changed, and comparing their records."""

import logging
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, count, islice, takewhile
from typing import TYPE_CHECKING, Any

from extract.config.pipeline import OverriddenSource, Pipeline
from extract.errors import RunStopped
from extract.input_files import FileSkipped, InputFile, SameContent
from extract.records import Record
from extract.runner.options import Options
from extract.runner.progress import Progress
from extract.schema.validation import Schema
from extract.sources.read import Source
from extract.sources.reading import MAILBOX, ending_of, is_plain_text
from extract.stop_signal import StopSignal
from extract.store import inputs
from extract.store.db import PAGE, Store, Synced, last_synced, mark_out_of_sync, mark_synced, temporary_database
from extract.store.inputs import Document, DocumentIds, MissingRecords, StagedRecord, Uncompared
from extract.store.rows import Writer
from extract.text import counted

if TYPE_CHECKING:
    import sqlalchemy as sa

    from extract.store.adoption import Adoption

log = logging.getLogger("extract")

# A staged record with its text, if it was parsed tonight.
_Form = tuple[StagedRecord, str | None]


class Intake:
    """Stages the source, and then brings the ledger in line with it.

    `stack` keeps the staged input for as long as the run needs it. `frame` stands in for the pipeline's source.
    """

    def __init__(
        self, pipeline: Pipeline, options: Options, stop_signal: StopSignal, stack: ExitStack, frame: Source | None
    ) -> None:
        selection, self._is_dry_run = options.selection, options.dry_run
        self._settings = settings = pipeline.source
        self._pipeline_file, self._selection, self._stack = pipeline.file, selection, stack
        self._stop_signal, self._check_stop = stop_signal, stop_signal.check
        self.source = frame or Source(settings)
        self._is_in_memory = frame is not None
        self._is_own_source = not (frame or isinstance(settings, OverriddenSource))
        id_columns = [name.casefold() for name in settings.id or ["id"]]
        # Whether a document's id is its file's name alone, and whether it comes only from what the document says.
        self._names_are_ids, self._ids_are_read = id_columns == ["id"], "id" not in id_columns
        self._rules = f"{settings.on_duplicate} {settings.on_missing}"
        self._to_reread = inputs.ToReread(everything=selection.refresh and not selection.ids)
        # It is None when every id of the source is compared.
        self._uncompared: Uncompared | None = None
        self.read = self.ids = self.unread_attachments = self.missing = 0
        self.missing_trouble: RunStopped | None = None
        self.failed_rebuild: RunStopped | None = None

    def stage(self, store: Store | None) -> None:
        """Read and check the whole source. `store` is None before a pipeline's first run."""
        last = last_synced(store) if store and not (self._selection.refresh or self._selection.retry_rejected) else None
        if last and last.rules == self._rules:
            self._uncompared = Uncompared(last.files, last.in_ledger, last.unread_attachments)
        self._stage(store)

    def sync(self, writer: Writer, schema: Schema, *, allow_missing: bool) -> int:
        """Bring the ledger in line with the staged source. Return how many of the source's ids are in it."""
        self._store = store = writer.store
        inputs.note_inputs(store, self._addresses)
        if self._uncompared and self._is_in_sync:
            self._known.save(store, is_whole_source=self._is_own_source)
            in_ledger, self.unread_attachments = self._uncompared.in_ledger, self._uncompared.unread_attachments
        else:
            # A run that is killed from here on leaves the next one to compare everything.
            mark_out_of_sync(store)
            missing = MissingRecords(writer, schema, self._check_stop, is_own_source=self._is_own_source)
            in_ledger = self._compare(writer)
            is_finished = missing.have_no_bearing or self._act_on_missing(missing, in_ledger, allow_missing)
            self.failed_rebuild = missing.report()
            if self._is_all_files and is_finished:
                mark_synced(store, Synced(self._known.signature(), self._rules, in_ledger, self.unread_attachments))
        if self._adoption:
            self._adoption.end(in_ledger, has_read_every_file=not self._unread_file)
        return in_ledger

    def how_many_of(self, ids: Sequence[str]) -> int:
        """Return how many of these stored ids the source has."""
        return len(self._unchanged.in_the_source(self._store, ids))

    @property
    def has_documents(self) -> bool:
        """Whether tonight's source has any document that has an original."""
        return bool(self._document_files) or self._staged.files.has_any

    def bring_back_files(self, *to_be_asked: "sa.Select[Any]") -> None:
        """Give the unfinished documents their files, where they lack them and the source still has them.

        `to_be_asked` are queries for the ids of the settled records that need theirs too.
        """
        store, staged, wanted = self._store, self._staged.files, {}
        if self._is_dry_run or self._stop_signal.stop or not self.has_documents:
            return
        documents = inputs.documents_without_files(store, *to_be_asked)
        lacking = {stored.content: stored.drawn_from for stored in documents if not staged.ending_of(stored.content)}
        for file in self._document_files if lacking else ():
            if held := [content for content in self._known.contents_when_last_read(file) if content in lacking]:
                wanted[file] = {content: lacking.pop(content) for content in held}
        with closing(self.source.files_again(wanted)) as found:
            for document in takewhile(lambda _: not self._stop_signal.stop, found):
                staged.add_files(document)
        inputs.give_files(store, staged, documents)

    def _stage(self, store: Store | None) -> None:
        settings = self._settings
        db = self._stack.enter_context(temporary_database("the input", in_memory=self._is_in_memory))
        keep_last, drops_blanks = settings.on_duplicate == "last", settings.on_missing != "keep"
        self._staged = staged = inputs.StagedInput(db, keep_last=keep_last, drops_blanks=drops_blanks)
        self._adoption = adoption = self._adoption_of(store)
        was_read_alike = adoption.was_read_alike if adoption else None
        self._known = known = inputs.KnownFiles(db, store, self._to_reread, was_read_alike)
        self._unchanged = unchanged = inputs.UnchangedFiles(staged, known, self._check_stop)
        self._stored_ids = inputs.IdsByContent(store, self.source.read_with) if store else None
        skipped = self._read_files(keep_last=keep_last)
        self.read = staged.read + known.count_read(file.key for file in unchanged.positions)
        uncompared = self._uncompared if self._is_all_files else None
        # Whether the source has the files of the last sync, and no other, so that no record is compared.
        self._has_the_same_files = uncompared is not None and known.files_with(uncompared.files) == known.met
        self._is_in_sync = self._has_the_same_files and len(unchanged.positions) == len(known.met)
        if not self._is_in_sync:
            self._name_documents(store)
            if not (store and uncompared and unchanged.stage_changed_ids(store, uncompared)):
                self._uncompared = None
                unchanged.stage_all()
            staged.finish(without_files=skipped)
        self.ids = staged.size + (self._uncompared.in_ledger if self._uncompared else 0)

    def _read_files(self, *, keep_last: bool) -> list[str]:
        """Stage the records of each file that has changed. Return the keys of the skipped files that have a say."""
        # Tonight's documents that are named by their files, each with its position in the source.
        self._documents: dict[Document, int] = {}
        # Those of the files that were opened tonight, except for the source folder's own documents.
        self._addresses: list[str] = []
        # The name of a file that is in the source, and whose records are not known tonight.
        self._unread_file: str | None = None
        # The files that may hold a document with an original.
        self._document_files: list[InputFile] = []
        self._is_all_files, skipped = True, []
        files = self.source.files(self._known.is_unchanged, self._known_contents, self._stays_as_stored)
        with closing(Progress("Reading")) as self._progress, closing(files):
            for position, (file, records) in enumerate(files):
                if file is None:
                    self._is_all_files = False
                    self._staged.add(position, self._staged_forms(None, records or ()))
                    continue
                self._known.met.add(file.key)
                if not (file.is_table or is_plain_text(file.name)):
                    self._document_files.append(file)
                if records is None:
                    self._unchanged.positions[file] = position
                    continue
                if file.is_table or not file.home:
                    self._addresses.append(file.path)
                try:
                    self._stage_file(position, file, records)
                except FileSkipped:
                    self._is_all_files, self._unread_file = False, file.name
                    if keep_last:
                        # Otherwise an earlier file's text would replace the later one that this file gave.
                        self._staged.add(position, ((old, None) for old in self._known.records_if_read_alike(file)))
                        skipped.append(file.key)
                self._show_progress()
        if self._known.hold_on_to(self.source.left_out_keys()):
            self._unread_file = "a file that was read before and is now left out"
        return skipped

    def _stage_file(self, position: int, file: InputFile, records: Iterable[Record | SameContent]) -> None:
        staged = self._staged
        with staged.whole_or_not_at_all(FileSkipped):
            forms, before = self._staged_forms(file, records), staged.read
            for page in count():
                noted: list[StagedRecord] = []
                staged.add(position, _noting(islice(forms, PAGE), noted))
                self._known.note_page(file, page, noted, staged.read - before)
                if len(noted) < PAGE:
                    break
        if self._is_named_by(file):
            self._documents.update((Document.of(file, record), position) for record in noted)

    def _staged_forms(self, file: InputFile | None, records: Iterable[Record | SameContent]) -> Iterator[_Form]:
        by_content = None
        for record in records:
            self._staged.read += 1
            if isinstance(record, SameContent):
                assert file
                by_content = by_content or self._known.by_content(file)
                yield by_content.get(record.content) or self._known.moved_to(file, record.content), None
            elif staged := inputs.staged_form(self._with_its_stored_id(record) if record.raw else record, file):
                if self._adoption:
                    self._adoption.note(record, staged, file)
                if record.raw and not self._is_dry_run:
                    self._staged.files.add(record)
                yield staged, record.text
            if self._staged.read % PAGE == 0 or isinstance(record, SameContent) or record.raw:
                self._show_progress()

    def _known_contents(self, file: InputFile) -> Container[str]:
        """Return the contents that need no parsing. A scan that is moved to another folder should take no OCR again."""
        reads_its_name = "id" in map(str.casefold, (*self._settings.text, *self._settings.keep))
        may_have_moved = self._is_named_by(file) and not (reads_its_name or is_plain_text(file.name))
        return self._known.contents(file, may_have_moved=may_have_moved)

    def _stays_as_stored(self, content: str) -> bool:
        """Return whether a mail with these bytes is stored, and is not to be refreshed."""
        id, chosen = self._stored_ids and self._stored_ids.id_of(content), self._selection.ids
        return bool(id) and not (self._selection.refresh and (not chosen or id in chosen))

    def _with_its_stored_id(self, record: Record) -> Record:
        if self._stored_ids and self._ids_are_read and record.raw and record.raw.content:
            record.id = self._stored_ids.id_of(record.raw.content) or record.id
        return record

    def _is_named_by(self, file: InputFile) -> bool:
        """Return whether a file is one record, whose id comes from the file's name."""
        return self._names_are_ids and not file.is_table and ending_of(file.name) != MAILBOX

    def _name_documents(self, store: Store | None) -> None:
        """Give each document its id. That waits for all files, as one may move while a new one takes its name."""
        self._document_ids: DocumentIds | None = None
        known, unchanged, documents = self._known, self._unchanged.positions, self._documents
        for file in filter(self._is_named_by, unchanged):
            documents.update((Document.of(file, record), unchanged[file]) for record in known.records(file.key))
        # Looking for the ledger's documents passes over all inputs, which a night of the same tables is spared.
        has_only_tables = self._has_the_same_files and self.source.has_only_tables
        if has_only_tables or not (self._names_are_ids and (places := self.source.whereabouts())):
            return
        if self._adoption:
            self._adoption.link_documents(places)
        ids = {document: document.id for document in sorted(documents, key=documents.__getitem__)}
        self._document_ids = DocumentIds(store, list(ids), places, known, inputs.Home.of(places, self._pipeline_file))
        for document in (document for document, id in ids.items() if document.id != id):
            file, position = document.file, documents[document]
            if unchanged.pop(file, None) is not None:
                self._staged.add(position, ((record, None) for record in known.records(file.key, file.name)))
            self._staged.change_id(position, document.id)
            known.note_id(file, document.id)

    def _adoption_of(self, store: Store | None) -> "Adoption | None":
        if not (store and store.needs_adoption):
            return None
        from extract.store.adoption import Adoption

        return Adoption(store, self._staged, self._settings, self.source.read_with, is_own_source=self._is_own_source)

    def _compare(self, writer: Writer) -> int:
        """Store what differs from the ledger, and return how many of the source's ids are in it."""
        store, first_unread = writer.store, None
        while True:
            if self._document_ids:
                self._document_ids.save(store, is_whole_source=self._is_own_source)
            if self._adoption:
                self._adoption.keep_unchanged(self._selection)
            links = self._document_ids.new_links if self._document_ids else {}
            sync = inputs.Sync(writer, self._staged, self._selection, links, self.source.read_with)
            in_ledger = sync.run(self._check_stop)
            sync.drop_rejects_of_mended_files(
                lambda key, id: self._known.was_parsed(key) and not self.how_many_of([id])
            )
            self._known.save(store, is_whole_source=self._is_own_source)
            first_unread = first_unread or sync.first_unread
            if not self._to_reread.add(sync.lacking):
                break
            # The ledger lacks what an unchanged file holds, as when another input has replaced one of its records.
            if self._uncompared:
                self._uncompared.files = self._known.signature()
            self._stage(store)
        sync.reject_what_cannot_be_sent()
        others = self._uncompared or Uncompared("", 0, 0)
        self.unread_attachments = others.unread_attachments + sync.unread_attachments
        if first_unread:
            # Only the run that meets them warns, though the summary counts them every night.
            count = counted(self.unread_attachments, "attachment")
            log.warning(f"{count} not read; `extract show` names a mail's own. {first_unread}")
        return others.in_ledger + in_ledger

    def _act_on_missing(self, missing: MissingRecords, in_ledger: int, allow_missing: bool) -> bool:
        """Carry out `on_missing`. Return whether that is finished, so that the same files leave nothing to do."""
        # Only a run over the pipeline's own source, with no record singled out, can tell what has left it.
        if not self._is_own_source or self._selection.ids:
            missing.take_back(self._staged)
            return False
        vanished = missing.find(self._staged, in_ledger, self._uncompared.compared if self._uncompared else None)
        are_too_many = vanished.are_too_many and not allow_missing
        if unread := vanished.records and (self._unread_file or self._unreadable_file_with_other_ids()):
            log.warning(
                f"Did not meet {counted(vanished.records, 'stored record')}, but {unread} could not be read. "
                "So `on_missing` waits until that is mended or removed."
            )
        elif are_too_many:
            self.missing, self.missing_trouble = vanished.records, missing.too_many(vanished)
        else:
            missing.follow_the_setting(self._staged)
            self.missing, self.missing_trouble = vanished.records, missing.remove(self._staged, vanished)
        # This is last, so that a row that left has freed its place in a unique index. An old export brings none back.
        if unread or not are_too_many:
            missing.take_back(self._staged)
        return not (unread or self.missing_trouble)

    def _unreadable_file_with_other_ids(self) -> str | None:
        """Return the name of an unreadable file whose records have other ids than that name."""
        unchanged = (file for file in self._unchanged.positions if not file.is_table)
        remembered = (record for file in unchanged for record in self._known.records(file.key))
        ids = chain(self._staged.unreadable_ids(), (record.id for record in remembered if record.is_unreadable))
        return next((id for id in ids if not self._names_are_ids or ending_of(id) == MAILBOX), None)

    def _show_progress(self) -> None:
        self._check_stop()
        self._progress.show(self._staged.read)


def _noting(forms: Iterator[_Form], noted: list[StagedRecord]) -> Iterator[_Form]:
    """Pass the records on, and note each without its text, since a page of long texts would not fit in memory."""
    for form in forms:
        noted.append(form[0])
        yield form
