"""One store's share of a run: its tables, its queue, and the models that work through it."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

from extract.config.pipeline import Pipeline
from extract.errors import RunStopped
from extract.records import BEYOND_THE_TEXT
from extract.runner.intake import Intake
from extract.runner.model_chain import Account
from extract.runner.model_session import PartLoads
from extract.runner.options import Options
from extract.runner.outcome_recorder import OutcomeRecorder
from extract.runner.sending import Sender
from extract.schema.asking import Brief
from extract.stop_signal import StopSignal
from extract.store.db import Store, ledger, note_owner
from extract.store.rows import Watcher, Writer, count_replaced, require_known, tables_for
from extract.store.schemas import Versions, prepare_tables, revalidate_rejects
from extract.store.tasks import new_run_id
from extract.store.work import Queue, RecordCounts, Selection


@dataclass
class Shared:
    """What the stages of one run have in common."""

    options: Options
    stop_signal: StopSignal
    account: Account
    run_id: str = field(default_factory=new_run_id)
    # The master tables that have been read, which several kinds may have.
    masters: dict[str, Any] = field(default_factory=dict)
    # It is set before any stage is prepared.
    intake: Intake = field(init=False)


class Stage:
    """Turns one store's inputs into its rows. A run calls the methods in the order below.

    A stage that leads to further questions, about its documents or its matches, is a subclass with stages of its own.
    """

    writer_class = Writer

    def __init__(self, pipeline: Pipeline, brief: Brief, shared: Shared) -> None:
        self.pipeline, self.brief, self.shared = pipeline, brief, shared
        self.sender = Sender(pipeline, brief, shared.options, shared.stop_signal, shared.account)
        self.models = self.sender.models
        # How the run has to end, if a rebuild has turned rows into rejects.
        self.failed_rebuild: RunStopped | None = None

    @property
    def with_later_ones(self) -> Sequence["Stage"]:
        """This stage, and all those that it leads to."""
        return (self,)

    def prepare(self, store: Store, keep: Sequence[str], watcher: Watcher | None = None) -> None:
        """Make the tables fit the schema."""
        brief, self.store = self.brief, store
        self.versions = Versions(store, brief)
        if brief.many:
            from extract.items import turn_many_on

            turn_many_on(store, brief)
        self.writer = self.new_writer(keep, watcher)
        self.failed_rebuild = prepare_tables(self.writer, brief.schema, self.shared.stop_signal.check)
        note_owner(store.db, self.pipeline)

    def new_writer(self, keep: Sequence[str], watcher: Watcher | None) -> Writer:
        results = tables_for(self.store, self.brief.schema.layout, keep)
        return self.writer_class(self.store, results, self.shared.run_id, self.brief.fingerprint, watcher)

    def find_what_is_due(self, selection: Selection) -> None:
        """Settle what needs no request, take up what earlier runs found out about the models, and queue the rest."""
        store, versions, shared = self.store, self.versions, self.shared
        require_known(store, selection.ids)
        versions.save_todays()
        self._part_loads = PartLoads(store, self.models.sessions.values(), self.brief.fingerprint)
        revalidate_rejects(self.writer, versions, shared.stop_signal.check)
        self.recorder = OutcomeRecorder(
            self.writer, self.models, self.pipeline.run.max_reject_rate, shared.intake.bring_back_files
        )
        if not shared.options.dry_run:
            # An earlier run may have been killed just after it set a learned model aside.
            self.recorder.withdraw_untrusted()
        self.queue = self.queue_for(selection)

    def queue_for(self, selection: Selection) -> Queue:
        last_model = self.pipeline.models[-1].name
        return self._queue_class()(
            self.versions, selection, self.shared.run_id, last_model, collects=self.sender.collects
        )

    def _queue_class(self) -> Callable[..., Queue]:
        if not self.brief.many:
            return Queue
        from extract.items import ItemQueue

        return ItemQueue

    def counts(self, in_source: Callable[[Sequence[str]], int] | None) -> RecordCounts:
        """Count the records as they are stored. `in_source` is as for `Queue.counts`."""
        counts = self.queue.counts(in_source)
        return replace(counts, replaced=count_replaced(self.store, self.shared.run_id))

    def warn_of_gone_fields(self, counts: RecordCounts) -> None:
        self.versions.warn_of_gone_fields(has_stale_rows=counts.stale > 0)

    def estimate(self) -> dict[str, Any]:
        """Return what `send` would send, and what that would cost."""
        return self.sender.estimate(self.store, self.queue)

    def connected(self) -> AbstractContextManager[None]:
        return self.sender.connected(self.queue)

    def send(self) -> RunStopped | None:
        """Work through the queue. A stop is left in the stop signal, and trouble that stops nothing is returned."""
        if self.shared.intake.has_documents:
            self._bring_back_files()
        trouble = self.sender.send(self.queue, self.recorder)
        if not self.shared.stop_signal.is_urgent:
            self._part_loads.save()
        return trouble

    def _bring_back_files(self) -> None:
        """Get back the files of the rows whose pages a model may be shown."""
        shows_all = any(model.images == "always" for model in self.pipeline.models)
        has_pictures = ledger.c.text_hash.contains(BEYOND_THE_TEXT) | shows_all
        self.shared.intake.bring_back_files(self.store.records_where(self.queue.next_in_line(), has_pictures))

    def alarm(self) -> RunStopped | None:
        """Return the stop for too many rejects."""
        return self.recorder.alarm()

    def tallied(self, before: RecordCounts) -> dict[str, Any]:
        """Return the summary's counts from what was sent, for when the database can no longer be asked."""
        recorder, table = self.recorder, self.store.table
        made = {"accepted": recorder.accepted, "rejected": recorder.rejected}
        rows = {key: before.tables[table][key] + made[key] for key in made}
        # The recorder counts rows. Under `many`, only the database knows which records those have settled.
        records = {} if self.brief.many else rows | {"pending": before.pending - sum(made.values())}
        return {"tables": {table: rows}, "reused": recorder.reused, **records}


def stage_for(pipeline: Pipeline, shared: Shared, brief: Brief | None = None) -> Stage:
    """Return the first stage of a pipeline, or of one of its kinds. `brief` stands in for the one that it names."""
    if pipeline.kinds:
        from extract.runner.inbox import InboxStage

        return InboxStage(pipeline, shared)
    if pipeline.match:
        from extract.runner.matching import MatchingStage

        return MatchingStage(pipeline, brief or Brief.load(pipeline), shared)
    return Stage(pipeline, brief or Brief.load(pipeline), shared)
