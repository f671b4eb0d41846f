"""One run: take in the source, send what is due, and sum up."""

import time
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from extract.config.pipeline import Pipeline
from extract.errors import InputError, RunStopped, StopReason
from extract.files import Readers
from extract.records import BEYOND_THE_TEXT
from extract.runner.intake import Intake
from extract.runner.model_session import PartLoads
from extract.runner.options import Options
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.sending import Sender
from extract.runner.summary import Summary
from extract.schema.asking import Brief
from extract.sources.read import Source
from extract.stop_signal import StopSignal
from extract.store import db
from extract.store.db import NeverRun, Store, note_owner, note_readers, now, open_store, tables, tell_once, was_told
from extract.store.inputs import drop_needless_files
from extract.store.rows import ResultTables, Watcher, Writer, count_replaced, require_known
from extract.store.schemas import Versions, prepare_tables, revalidate_rejects
from extract.store.tasks import runs
from extract.store.work import Queue, RecordCounts
from extract.text import ATTACHMENT_START
from extract.wording import setting


class Ends(NamedTuple):
    """What a run reads from and writes to."""

    # None before a pipeline's first run, which creates the database once the input has proved to be good.
    store: Store | None
    # The input's columns that the rows keep.
    keep: tuple[str, ...]
    # Records that stand in for the pipeline's own source.
    frame: Source | None = None
    # The only ids to work on, where the store may hold more pending records than the source has.
    among: Collection[str] | None = None
    # It gets each row as it is made.
    watcher: Watcher | None = None


@contextmanager
def ends_of(pipeline: Pipeline, *, dry_run: bool) -> Iterator[Ends]:
    """Open the ends that a pipeline names."""
    with ExitStack() as stack:
        try:
            store = stack.enter_context(open_store(pipeline, "write", dry_run=dry_run))
        except NeverRun:
            store = None
        yield Ends(store, pipeline.source.keep)


class Run:
    """One run of a pipeline. It raises for bad usage and for a held lock. Every other stop is in the summary.

    `brief` stands in for the one that the pipeline names.
    """

    def __init__(
        self, pipeline: Pipeline, options: Options, stop_signal: StopSignal, brief: Brief | None = None
    ) -> None:
        self._started = time.monotonic()
        self.pipeline, self.options, self._stop_signal = pipeline, options, stop_signal
        self.brief = brief or Brief.load(pipeline)
        self.sender = Sender(pipeline, self.brief, options, stop_signal)
        self._models = self.sender.models
        self._run_id = runs.new_run_id()
        # The summary's counts. They are kept up at each step, since a stop may come at any.
        self._counts: dict[str, Any] = {}

    def execute(self, ends: AbstractContextManager[Ends] | None = None) -> Summary:
        """Do the run, between these ends or else the pipeline's own."""
        try:
            with ExitStack() as stack:
                opened = stack.enter_context(ends or ends_of(self.pipeline, dry_run=self.options.dry_run))
                self._take_in(opened, stack)
                counts = self._find_what_is_due(opened.among)
                if self.options.dry_run:
                    return self._forecast()
                stack.enter_context(self.sender.connected(self._queue))
                runs.start_run(self._store, self._run_id, self.pipeline.model.name)
                with self._first_cause_of_a_stop():
                    if counts.pending or self.sender.collects:
                        counts = self._send(counts)
                    return self._finish(counts)
        except RunStopped as stop:
            return self._summary(stop.stop_reason, str(stop))

    def _take_in(self, ends: Ends, stack: ExitStack) -> None:
        """Read the whole source, make the tables fit the schema, and bring the stored inputs up to date."""
        pipeline, schema = self.pipeline, self.brief.schema
        self.intake = intake = Intake(pipeline, self.options, self._stop_signal, stack, ends.frame)
        intake.stage(ends.store)
        self._counts = self._read_counts(intake.ids) | {"pending": intake.ids}
        readers = self._readers_of_the_input()
        # It is made only now, so that bad input leaves no empty database behind. An input with no mode may be private.
        self._store = store = ends.store or stack.enter_context(
            open_store(pipeline, "create", dry_run=self.options.dry_run, readers=readers or Readers.OWNER)
        )
        self._versions = Versions(store, self.brief)
        if self.brief.many:
            from extract.items import turn_many_on

            turn_many_on(store, self.brief)
        results = ResultTables(store, schema.layout, ends.keep)
        self._writer = Writer(store, results, self._run_id, self.brief.fingerprint, ends.watcher)
        failed_rebuild = prepare_tables(self._writer, schema, self._stop_signal.check)
        note_owner(store.db, pipeline)
        if readers:
            note_readers(store, readers)
        self._synced = intake.sync(self._writer, schema, allow_missing=self.options.allow_missing)
        self._failed_rebuild = failed_rebuild or intake.failed_rebuild

    def _find_what_is_due(self, among: Collection[str] | None) -> RecordCounts:
        """Settle what needs no request, take up what earlier runs found out about the models, and queue the rest."""
        store, versions, models = self._store, self._versions, self._models
        require_known(store, self.options.selection.ids)
        versions.save_todays()
        self._part_loads = PartLoads(store, models.sessions.values(), self.brief.fingerprint)
        revalidate_rejects(self._writer, versions, self._stop_signal.check)
        self._recorder = OutcomeRecorder(
            self._writer, models, self.pipeline.run.max_reject_rate, self.intake.bring_back_files
        )
        if not self.options.dry_run:
            # An earlier run may have been killed just after it set a learned model aside.
            self._recorder.withdraw_untrusted()
        kind = Queue
        if self.brief.many:
            from extract.items import ItemQueue

            kind = ItemQueue
        selection, last_model = replace(self.options.selection, among=among), self.pipeline.models[-1].name
        self._queue = kind(versions, selection, self._run_id, last_model, collects=self.sender.collects)
        counts = self._count()
        versions.warn_of_gone_fields(has_stale_rows=counts.stale > 0)
        return counts

    def _forecast(self) -> Summary:
        """Return the summary of a dry run."""
        troubles = (self._failed_rebuild, self._bad_files(), self.intake.missing_trouble)
        summary = self._summary(StopReason.DRY_RUN, "\n".join(map(str, filter(None, troubles))) or None)
        return replace(summary, run_id=None, estimate=self.sender.estimate(self._store, self._queue))

    def _send(self, before: RecordCounts) -> RecordCounts:
        """Send what is due, and return the counts after that."""
        recorder = self._recorder
        self._prepare_documents()
        self.sender.send(self._queue, recorder)
        # The summary says this if the database can no longer be asked.
        made, rows = {"accepted": recorder.accepted, "rejected": recorder.rejected}, before.tables[self._store.table]
        self._counts["tables"] = {self._store.table: {key: rows[key] + made[key] for key in made}}
        self._counts["reused"] = recorder.reused
        # The recorder counts rows. Under `many`, only the database knows which records those have settled.
        if not self.brief.many:
            self._counts |= self._counts["tables"][self._store.table]
            self._counts["pending"] = before.pending - sum(made.values())
        self._part_loads.save()
        return self._count()

    def _prepare_documents(self) -> None:
        """Get back the files of the rows whose pages a model may be shown, and tell once that attachments are sent."""
        store, images = self._store, {model.images for model in self.pipeline.models}
        if self.intake.has_documents:
            has_pictures = tables.ledger.c.text_hash.contains(BEYOND_THE_TEXT) | ("always" in images)
            self.intake.bring_back_files(self._queue.next_in_line() & has_pictures)
        is_attached = tables.inputs.c.text.contains(ATTACHMENT_START) & tables.inputs.c.raw_text.is_not(None)
        may_have_any = not was_told(store, "attachments") and store.count(tables.record_files)
        if may_have_any and store.count(tables.ledger, self._queue.next_in_line(), db.ITS_INPUT, is_attached):
            tell_once(
                store,
                "attachments",
                "Attachments are read, and are sent to the model with their mail or document. "
                f"To send none, set {setting('source.attachments')} to false. This is said only once.",
            )

    def _finish(self, counts: RecordCounts) -> Summary:
        """Close the run's line in the history, and return its summary."""
        # A row that was settled before may have been offered for review, or have become a reject tonight.
        # If its file is out of reach, the next run tries again.
        with suppress(InputError, RunStopped):
            self.intake.bring_back_files()
        store, stop = self._store, self._most_pressing_stop()
        reason = stop.stop_reason if stop else StopReason.LIMIT if counts.pending else StopReason.FINISHED
        settled = {"accepted": counts.accepted, "rejected": counts.rejected, "pending": counts.pending}
        self._recorder.warn_of_those_given_up()
        with store.db.transaction():
            ending = {"ended_at": now(), "stop_reason": reason}
            runs.update_run(store, self._run_id, self._recorder.totals() | settled | ending)
            if self.pipeline.run.audit_days is not None and not self._stop_signal.is_urgent:
                runs.prune_audit(store, self.pipeline.run.audit_days)
        if not self._stop_signal.is_urgent:
            drop_needless_files(store)
        return self._summary(reason, str(stop) if stop else None)

    def _most_pressing_stop(self) -> RunStopped | None:
        stop = self._stop_signal.stop
        if stop is None or stop.stop_reason.exit_code <= 1:
            # For these a person is needed, whether or not work is left.
            trouble = self._recorder.alarm() or self._bad_files() or self.intake.missing_trouble or self._models.trouble
            stop = trouble or stop
        if self._failed_rebuild and not self._stop_signal.is_urgent:
            # The next run can meet any other cause again, but not this one.
            stop = RunStopped(StopReason.REBUILD_REJECTS, f"{self._failed_rebuild}\n{stop or ''}".rstrip())
        # It is asked in any case, since the summary tells of what is still on its way.
        left_open = self.sender.left_open(self._store, self._queue)
        return stop or left_open

    @contextmanager
    def _first_cause_of_a_stop(self) -> Iterator[None]:
        """Raise the first of several errors of one kind, since later ones only say that the connection is gone."""
        try:
            with db.database_trouble(self.pipeline.database):
                yield
        except RunStopped as stop:
            first = self._stop_signal.stop
            raise first if first and first.stop_reason is stop.stop_reason else stop from None

    def _readers_of_the_input(self) -> Readers | None:
        beside = db.dialect_of(self.pipeline.database).file or Path(self.pipeline.schema_file)
        return self.intake.source.readers(beside)

    def _bad_files(self) -> RunStopped | None:
        trouble = self.intake.source.trouble(found_records=self.intake.read > 0)
        return RunStopped(StopReason.BAD_FILES, trouble) if trouble else None

    def _read_counts(self, taken: int) -> dict[str, int]:
        return {
            "read": self.intake.read,
            "skipped": self.intake.read - taken,
            "ignored_files": self.intake.source.ignored_files,
            "ignored_attachments": self.intake.unread_attachments,
            "missing": self.intake.missing,
        }

    def _count(self) -> RecordCounts:
        """Count the records as they are stored, and note that for the summary."""
        all_are_in_the_source = self._store.count(tables.inputs) == self._synced
        counts = self._queue.counts(None if all_are_in_the_source else self.intake.how_many_of)
        active = counts.accepted + counts.rejected + counts.pending
        self._counts |= vars(counts) | self._read_counts(self._synced)
        self._counts["unchanged"] = self._synced - (active - counts.carried)
        self._counts["replaced"] = count_replaced(self._store, self._run_id)
        return counts

    def _summary(self, reason: StopReason, message: str | None = None) -> Summary:
        total = self._models.spending.total
        return Summary(
            run_id=self._run_id,
            stop_reason=reason.value,
            message=message,
            **self._counts,
            requests=total.requests,
            mode=self._models.mode,
            input_tokens=total.usage.input,
            output_tokens=total.usage.output,
            cached_tokens=total.usage.cached,
            reasoning_tokens=total.usage.reasoning,
            cost_usd=total.as_dict()["cost_usd"],
            models=self._models.spending.as_dict(),
            seconds=round(time.monotonic() - self._started, 3),
        )
