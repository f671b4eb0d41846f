"""Rejects as a reviewer meets them: each with its record, to be offered, read and decided."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any, TypeVar

import sqlalchemy as sa

from extract.errors import ConfigError
from extract.records import Corrections, FieldPath, Job, JsonObject, Outcome, Problem, Reason, Rejected
from extract.schema.task import Task
from extract.store.corrections import by_path, stored_for
from extract.store.jobs import entries_by_id, jobs_of, require_known
from extract.store.recheck import check_row
from extract.store.rejects import dump_problems, load_problems, open_rejects
from extract.store.session import Store, chunks, chunks_of_text
from extract.store.tables import LIVE, RejectStatus, State, ledger, rejects
from extract.text import digest, dump_json, parse_json

Subject = TypeVar("Subject")
# What a closed reject has as `shown` if its file lacked a field's column, so that nobody saw that value.
NOT_ALL_COLUMNS = "[]"
_ACTIONS = {RejectStatus.ACCEPTED: "accept", RejectStatus.RETRIED: "retry", RejectStatus.DISMISSED: "dismiss"}
_ASKED = Problem("Nothing failed. This record was sent to you to be checked.")
DRAWN = Problem("This record was drawn at random. Check all of its values.")


@dataclass(frozen=True)
class ReviewItem:
    number: int
    status: RejectStatus
    reason: Reason
    problems: list[Problem]
    answer: JsonObject | None
    # The model that gave the answer, and the fingerprint that it was made under.
    model: str | None
    fingerprint: str
    # The record as it is now.
    job: Job
    # What the reviewer who accepted it corrected.
    made: Corrections

    @property
    def is_live(self) -> bool:
        return self.status in LIVE

    @property
    def has_several_texts(self) -> bool:
        """An id that came with several texts has the first of them, and one hash for them all."""
        return bool(self.job.text) and self.job.text_hash != digest(self.job.text)

    @property
    def action_taken(self) -> str | None:
        return _ACTIONS.get(self.status)


def live_items(store: Store, ids: Sequence[str]) -> Iterator[ReviewItem]:
    """Those of these records; with none named, the open rejects in the order that they opened."""
    query = sa.select(rejects.c.number).where(store.ours(rejects))
    named: list[Any] = [rejects.c.record_id.in_(chunk) for chunk in chunks(dict.fromkeys(ids))]
    for condition in named or [rejects.c.status == RejectStatus.OPEN]:
        for index in store.pages(query.where(condition), rejects.c.number):
            for page in with_items(store, index, attrgetter("number")):
                yield from (item for _, item in page if item and item.is_live)


def live_numbers(store: Store, ids: Sequence[str]) -> dict[str, int]:
    """Of those records that are under review, in the order given."""
    query = sa.select(rejects.c.record_id, rejects.c.number).where(store.ours(rejects), rejects.c.status.in_(LIVE))
    pages = (store.db.execute(query.where(rejects.c.record_id.in_(chunk))) for chunk in chunks(ids))
    numbers = {id: number for page in pages for id, number in page}
    return {id: numbers[id] for id in ids if id in numbers}


def items_in_order(store: Store, ids: Sequence[str]) -> Iterator[ReviewItem]:
    for numbers in chunks(live_numbers(store, ids).values()):
        for page in with_items(store, numbers, int):
            yield from (item for _, item in page if item)


def with_items(
    store: Store, subjects: Sequence[Subject], number_of: Callable[[Subject], int | None]
) -> Iterator[list[tuple[Subject, ReviewItem | None]]]:
    """One page of items with their cases, a bounded amount of text at a time. Each is read when it is asked for."""
    its_record = store.ours(ledger) & (ledger.c.record_id == rejects.c.record_id)
    size = sa.func.length(ledger.c.text) + sa.func.coalesce(sa.func.length(rejects.c.answer), 0)
    query = sa.select(rejects.c.number, size).join(ledger, its_record).where(store.ours(rejects))
    wanted = rejects.c.number.in_([number_of(subject) for subject in subjects])
    sizes = {row[0]: row[1] for row in store.db.execute(query.where(wanted))}
    for chunk in chunks_of_text(subjects, lambda subject: sizes.get(number_of(subject), 0)):
        found = _items(store, [number_of(subject) for subject in chunk])
        yield [(subject, found.get(number_of(subject))) for subject in chunk]


def _items(store: Store, numbers: Sequence[int | None]) -> dict[int | None, ReviewItem]:
    found = store.db.execute(rejects.select().where(store.ours(rejects), rejects.c.number.in_(numbers))).all()
    entries = entries_by_id(store, [reject.record_id for reject in found])
    jobs = {job.id: job for job in jobs_of(store, list(entries.values()))}
    history = stored_for(store, [reject.record_id for reject in found if reject.status == RejectStatus.ACCEPTED])
    return {
        reject.number: ReviewItem(
            number=reject.number,
            status=RejectStatus(reject.status),
            reason=Reason(reject.reason),
            problems=load_problems(reject.problems),
            answer=None if reject.answer is None else parse_json(reject.answer),
            model=reject.model,
            fingerprint=reject.fingerprint,
            job=jobs[reject.record_id],
            made=by_path(each for each in history[reject.record_id] if each.made_at == reject.closed_at),
        )
        for reject in found
        if reject.record_id in jobs
    }


def table_with(store: Store, number: int) -> str | None:
    """The pipeline in this database that has a reject of this number."""
    return store.db.execute(sa.select(rejects.c.table_name).where(rejects.c.number == number).limit(1)).scalar()


def not_under_review(store: Store, ids: Sequence[str]) -> Iterator[tuple[Any, Job]]:
    for chunk in chunks(dict.fromkeys(ids)):
        entries = list(require_known(store, chunk).values())
        yield from (pair for pair in zip(entries, jobs_of(store, entries), strict=True) if not pair[1].has_reject)


def offer(store: Store, ids: Sequence[str], task: Task, reason: Reason) -> None:
    """Give stored rows and dismissed records a key, so that a reviewer can correct them."""
    with store.db.transaction():
        for entry, job in not_under_review(store, ids):
            if entry.state == State.PENDING:
                raise ConfigError(f"The record {job.id} is pending, so it has nothing to correct. Run the pipeline.")
            last, problems = entry, [DRAWN if reason is Reason.SAMPLED else _ASKED]
            if entry.state != State.ACCEPTED:
                its_own = rejects.select().where(store.ours(rejects), rejects.c.record_id == job.id)
                last = store.db.execute(its_own.order_by(rejects.c.number.desc()).limit(1)).one()
                problems = load_problems(last.problems)
            elif isinstance(verdict := check_row(task.schema, entry, job), Rejected):
                problems = verdict.problems
            rejected = Rejected(reason, problems, None if last.answer is None else parse_json(last.answer))
            outcome = Outcome(job, rejected, last.model, fingerprint=last.fingerprint)
            open_rejects(store, [(outcome, rejected)], entry.run_id, task.fingerprint, RejectStatus.OFFERED)


def mark_doubtful(store: Store, doubts: Mapping[str, Sequence[Problem]]) -> None:
    """Give offered rows today's reasons for doubt, by id. They keep their keys, so an earlier file still imports."""
    lines = [
        {"marked": number, "problems": dump_problems(doubts[id])}
        for id, number in live_numbers(store, list(doubts)).items()
    ]
    if lines:
        marking = rejects.update().where(store.ours(rejects), rejects.c.number == sa.bindparam("marked"))
        store.db.execute(marking.values(reason=Reason.DOUBTFUL), lines)


def close_items(
    store: Store,
    shown: Sequence[tuple[ReviewItem, JsonObject]],
    columns: Sequence[FieldPath],
    status: RejectStatus,
    moment: datetime,
) -> None:
    """Each keeps the answer that its line showed, so that the same file can be recognised later.

    `columns` are those of the schema's fields, or none if the file lacked any of them.
    """
    if shown:
        closing = rejects.update().where(store.ours(rejects), rejects.c.number == sa.bindparam("decided"))
        lines = [{"decided": item.number, "answer": dump_json(answer) if answer else None} for item, answer in shown]
        store.db.execute(closing.values(status=status, closed_at=moment, shown=dump_json(columns)), lines)
