"""The queue of an inbox: which records are divided, on which of their pages, and how the answer is stored."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, cast

import sqlalchemy as sa

from extract.config.pipeline import OTHER
from extract.kinds.filing import InboxWriter, division_of
from extract.kinds.goal import Dividing
from extract.planning.dividing import Division, divisions_in, unread_of_the_record
from extract.records import Accepted, Reason, Rejected, Row, Verdict
from extract.schema.asking import Brief
from extract.store.db import RejectStatus, State, Store, chunks, documents, ledger, rejects
from extract.store.rows import Filed, Writer, documents_of
from extract.store.tasks import OpenTasks
from extract.store.work import Queue, SelfStoring
from extract.tasks import BySchema, Goal, Job, Outcome

_Ranges = Sequence[tuple[int, int]]


class StoredDividing(Dividing, SelfStoring):
    """Divides the `pages` of a stored record, or with None all of them. Its other documents stay as they are."""

    def __init__(self, brief: Brief, pages: _Ranges | None, row: Row) -> None:
        super().__init__(brief, pages)
        self.name, self.takes_a_request = json.dumps(pages), pages != []
        self.seen = () if pages is None else row.seen
        if not self.takes_a_request:
            self.variant = None

    async def without_a_request(self, job: Job, by_schema: BySchema) -> tuple[Verdict, str] | None:
        return None if self.takes_a_request else (Accepted({"documents": []}, {}), "")

    @classmethod
    def store(cls, writer: Writer, outcomes: Sequence[Outcome]) -> None:
        for outcome in outcomes:
            if isinstance(result := cast(Verdict, outcome.result), Accepted):
                _file(cast(InboxWriter, writer), outcome, divisions_in(result.answer))
            else:
                # With an answer, a later run would validate it again and take the record for divided.
                writer.put([outcome.settlement(replace(result, answer=None))])


def _file(writer: InboxWriter, outcome: Outcome, answered: Sequence[Division]) -> None:
    store, input, filing = writer.store, outcome.row.input, writer.filing
    pages = {number for division in answered for number in division.numbers}
    of_this_text = documents_of(store, documents.c.record_id == input.id, documents.c.text_hash == input.hash)
    # A person may have chosen a kind while the answer was on its way.
    theirs = {number for filed in of_this_text if filed.is_a_persons for number in division_of(filed).numbers}
    if pages & theirs:
        answered, pages = [], set()
    # An answer from before a kind was added does not count as a choice among today's.
    choices = filing.choices if outcome.fingerprint in (None, writer.fingerprint) else "[]"
    staying = {division_of(filed): filed.choices for filed in of_this_text if filed.first_page not in pages}
    disputes = filing.file(input, staying | dict.fromkeys(answered, choices), answered)
    filed = documents_of(store, documents.c.record_id == input.id) if input.unread else []
    problems = unread_of_the_record(input, list(map(division_of, filed)), outcome.seen) if filed else []
    if problems and not _was_accepted(store, outcome.row):
        writer.put([outcome.settlement(Rejected(Reason.INCOMPLETE, [*problems, *disputes]))])
    elif disputes:
        writer.put([outcome.settlement(Rejected(Reason.TEXT_CHANGED, disputes))])
    else:
        writer.put_list(outcome.row, ())


def _was_accepted(store: Store, row: Row) -> bool:
    """Whether a person has let a record stand, with what was not read of its text."""
    of_its_text = rejects.c.row_id == row.id, rejects.c.text_hash == row.input.hash
    return store.count(rejects, *of_its_text, rejects.c.status == RejectStatus.ACCEPTED) > 0


class InboxQueue(Queue):
    """A record that is divided already is asked only about the pages whose kind is open."""

    kinds: Collection[str]

    def goal_for(self, entry: Any, row: Row, own: OpenTasks) -> Goal:
        pages = json.loads(own.goal) if own.goal else self._open_pages(entry, row, own)
        return StoredDividing(self.versions.brief, pages, row)

    def _open_pages(self, entry: Any, row: Row, own: OpenTasks) -> _Ranges | None:
        filed = documents_of(self.store, documents.c.record_id == row.id, documents.c.text_hash == row.input.hash)
        is_named = self.selection.refresh and row.id in self.selection.ids
        is_retried = own.is_retried or entry.state == State.REJECTED

        def is_open(one: Filed) -> bool:
            has_no_kind = one.kind not in self.kinds
            return is_named or (has_no_kind and (is_retried or _lacks_a_kind(one.choices or "", self.kinds)))

        asked = [(one.first_page, one.last_page) for one in filed if not one.is_a_persons and is_open(one)]
        return None if len(asked) == len(filed) else asked


def reopen_for_new_kinds(store: Store, kinds: Collection[str]) -> None:
    """Make the records pending that have a document of no kind which was divided before one of these was added."""
    has_no_kind = store.ours(documents), documents.c.kind.not_in(kinds), documents.c.choices.is_not(None)
    offered = store.db.execute(sa.select(documents.c.choices).where(*has_no_kind).distinct()).scalars()
    if outdated := [choices for choices in offered if _lacks_a_kind(choices, kinds)]:
        theirs = sa.select(documents.c.record_id).where(*has_no_kind, documents.c.choices.in_(outdated))
        for ids in chunks(set(store.db.execute(theirs).scalars())):
            store.update(ledger, ledger.c.row_id.in_(ids), ledger.c.state == State.ACCEPTED, state=State.PENDING.value)


def _lacks_a_kind(choices: str, kinds: Collection[str]) -> bool:
    return not {*kinds} <= {OTHER, *json.loads(choices)}
