"""One run: take in the source, send what is due, and sum up."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from extract.config.pipeline import Pipeline
from extract.errors import InputError, RunStopped, StopReason
from extract.files import Readers
from extract.runner.intake import Intake
from extract.runner.model_chain import Account
from extract.runner.options import Options
from extract.runner.stage import Shared, stage_for
from extract.runner.summary import Summary
from extract.schema.asking import Brief
from extract.sources.read import Source
from extract.stop_signal import StopSignal
from extract.store import db
from extract.store.db import NeverRun, Store, note_readers, now, open_store, tables, tell_once, was_told
from extract.store.inputs import drop_needless_files
from extract.store.rows import Watcher
from extract.store.tasks import runs
from extract.store.work import RecordCounts
from extract.text import ATTACHMENT_START, counted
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
            store: Store | None = stack.enter_context(open_store(pipeline, "write", dry_run=dry_run))
        except NeverRun:
            store = None
        if store is None and pipeline.kinds:
            from extract.kinds import inbox_from_a_table

            store = inbox_from_a_table(pipeline, stack, dry_run=dry_run)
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
        self._shared = Shared(options, stop_signal, Account(pipeline.run.max_cost))
        self._run_id, self.spending = self._shared.run_id, self._shared.account.spending
        self.stage = stage_for(pipeline, self._shared, brief)
        # A sentence on the records whose answers are still on their way when the run ends.
        self.waiting: str | None = None
        # The summary's counts. They are kept up at each step, since a stop may come at any.
        self._counts: dict[str, Any] = {}

    def execute(self, ends: AbstractContextManager[Ends] | None = None) -> Summary:
        """Do the run, between these ends or else the pipeline's own."""
        stage = self.stage
        try:
            with ExitStack() as stack:
                opened = stack.enter_context(ends or ends_of(self.pipeline, dry_run=self.options.dry_run))
                self._take_in(opened, stack)
                stage.find_what_is_due(replace(self.options.selection, among=opened.among))
                stage.warn_of_gone_fields(counts := self._count())
                if self.options.dry_run:
                    return self._forecast()
                stack.enter_context(stage.connected())
                runs.start_run(self._store, self._run_id, self.pipeline.model.name)
                with self._first_cause_of_a_stop():
                    if counts.pending or stage.sender.collects:
                        counts = self._send(counts)
                    return self._finish(counts)
        except RunStopped as stop:
            return self._summary(stop.stop_reason, str(stop))

    def _take_in(self, ends: Ends, stack: ExitStack) -> None:
        """Read the whole source, make the tables fit the schema, and bring the stored inputs up to date."""
        pipeline, stage = self.pipeline, self.stage
        self.intake = self._shared.intake = Intake(pipeline, self.options, self._stop_signal, stack, ends.frame)
        self.intake.stage(ends.store)
        self._counts = self._read_counts(self.intake.ids) | {"pending": self.intake.ids}
        readers = self._readers_of_the_input()
        # It is made only now, so that bad input leaves no empty database behind. An input with no mode may be private.
        self._store = store = ends.store or stack.enter_context(
            open_store(pipeline, "create", dry_run=self.options.dry_run, readers=readers or Readers.OWNER)
        )
        stage.prepare(store, ends.keep, ends.watcher)
        if readers:
            note_readers(store, readers)
        self._synced = self.intake.sync(stage.writer, stage.brief.schema, allow_missing=self.options.allow_missing)

    @property
    def _failed_rebuild(self) -> RunStopped | None:
        return _first(stage.failed_rebuild for stage in self.stage.with_later_ones) or self.intake.failed_rebuild

    def _forecast(self) -> Summary:
        """Return the summary of a dry run."""
        troubles = (self._failed_rebuild, self._bad_files(), self.intake.missing_trouble)
        summary = self._summary(StopReason.DRY_RUN, "\n".join(map(str, filter(None, troubles))) or None)
        return replace(summary, run_id=None, estimate=self.stage.estimate())

    def _send(self, before: RecordCounts) -> RecordCounts:
        """Send what is due, and return the counts after that."""
        self._tell_of_attachments()
        try:
            if trouble := self.stage.send():
                self._stop_signal.request(trouble)
        finally:
            self._counts |= self.stage.tallied(before)
        return self._count()

    def _tell_of_attachments(self) -> None:
        store, due = self._store, self.stage.queue.next_in_line
        is_attached = tables.inputs.c.text.contains(ATTACHMENT_START) & tables.inputs.c.raw_text.is_not(None)
        may_have_any = not was_told(store, "attachments") and store.count(tables.record_files)
        if may_have_any and store.count(tables.ledger, due(), db.ITS_INPUT, is_attached):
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
        store, stop, stages = self._store, self._most_pressing_stop(), self.stage.with_later_ones
        reason = stop.stop_reason if stop else StopReason.LIMIT if counts.pending else StopReason.FINISHED
        settled = {"accepted": counts.accepted, "rejected": counts.rejected, "pending": counts.pending}
        for stage in stages:
            stage.recorder.warn_of_those_given_up()
        with store.db.transaction():
            ending = {"ended_at": now(), "stop_reason": reason}
            runs.update_run(store, self._run_id, self.stage.recorder.totals() | settled | ending)
            if self.pipeline.run.audit_days is not None and not self._stop_signal.is_urgent:
                for stage in stages:
                    runs.prune_audit(stage.store, self.pipeline.run.audit_days)
        if not self._stop_signal.is_urgent:
            drop_needless_files(store)
        return self._summary(reason, str(stop) if stop else None)

    def _most_pressing_stop(self) -> RunStopped | None:
        stop = self._stop_signal.stop
        if stop is None or stop.stop_reason.exit_code <= 1:
            # For these a person is needed, whether or not work is left.
            alarm = _first(stage.alarm() for stage in self.stage.with_later_ones)
            stop = alarm or self._bad_files() or self.intake.missing_trouble or self.stage.models.trouble or stop
        if self._failed_rebuild and not self._stop_signal.is_urgent:
            # The next run can meet any other cause again, but not this one.
            stop = RunStopped(StopReason.REBUILD_REJECTS, f"{self._failed_rebuild}\n{stop or ''}".rstrip())
        # It is asked in any case, since the summary tells of what is still on its way.
        left_open = self._left_open()
        return stop or left_open

    def _left_open(self) -> RunStopped | None:
        """Return the stop for a run that ends with a batch open, and set `waiting`."""
        if not (stages := [stage for stage in self.stage.with_later_ones if stage.store.count(tables.batches)]):
            return None
        from extract.store.batches import Batches

        if not (batches := sum(len(Batches(stage.store).open()) for stage in stages)):
            return None
        records = counted(len({id for stage in stages for id in stage.queue.on_their_way()}), "record")
        self.waiting = f"Waiting for {records} in {f'{batches:,} open batches' if batches > 1 else 'an open batch'}."
        return RunStopped(StopReason.BATCH_OPEN, f"{self.waiting} Run with --batch later to collect.")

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
        beside = db.dialect_of(self.pipeline.database).file or Path(self.pipeline.tables[0].schema_file)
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
        counts = self.stage.counts(None if all_are_in_the_source else self.intake.how_many_of)
        active = counts.accepted + counts.rejected + counts.pending
        self._counts |= vars(counts) | self._read_counts(self._synced)
        self._counts["unchanged"] = self._synced - (active - counts.carried)
        return counts

    def _summary(self, reason: StopReason, message: str | None = None) -> Summary:
        total = self.spending.total
        return Summary(
            run_id=self._run_id,
            stop_reason=reason.value,
            message=message,
            **self._counts,
            requests=total.requests,
            mode=self._shared.account.mode,
            input_tokens=total.usage.input,
            output_tokens=total.usage.output,
            cached_tokens=total.usage.cached,
            reasoning_tokens=total.usage.reasoning,
            cost_usd=total.as_dict()["cost_usd"],
            models=self.spending.as_dict(),
            seconds=round(time.monotonic() - self._started, 3),
        )


def _first(stops: Iterable[RunStopped | None]) -> RunStopped | None:
    return next(filter(None, stops), None)
