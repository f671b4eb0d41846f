"""The goal of asking a stored row for only its new and changed fields. `FillSchema` is the schema that it asks in."""

from abc import ABC
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, cast

import sqlalchemy as sa

from extract.records import (
    Accepted,
    FieldPath,
    JsonObject,
    Problem,
    Reason,
    Rejected,
    Row,
    Verdict,
    dump_spans,
    overlap,
    without_positions,
)
from extract.schema.asking import Brief, FillSchema
from extract.schema.versions import outdated_fields, refitted
from extract.store.db import HAS_CURRENT_ROW, TaskState, ledger, now
from extract.store.rows import Writer, update_entries
from extract.store.schemas import Versions
from extract.store.tasks import add_tasks, texts, was_given_up
from extract.store.work.outcomes import SelfStoring
from extract.tasks import WHOLE, Attempt, BySchema, Job, Outcome, Scope, Task
from extract.text import digest, parse_json


class Filling(SelfStoring, ABC):
    """Asks for some fields, beside the `known` values. One that fails leaves the rows as they are."""

    name = "fill"
    can_reject = takes_older_answers = False

    def __init__(self, brief: Brief, fields: tuple[FieldPath, ...], known: JsonObject) -> None:
        self.brief, self.known = brief, known
        self.takes_a_request = bool(fields)
        self.subject = Scope(fill=fields) if fields else WHOLE

    @property
    def schema(self) -> FillSchema:
        return self.brief.filling(self.subject.fill)

    def prepare(self, task: Task) -> None:
        task.note = "\n".join(filter(None, [self.schema.known(self.known, task.text, task.job.text), task.note]))

    def as_asked(self, answer: JsonObject) -> JsonObject:
        return self.schema.asked_in(answer)

    def can_mend(self, problem: Problem) -> bool:
        return any(overlap(without_positions(problem.path), field) for field in self.subject.fill)

    async def after_rejection(self, rejected: Rejected, row: Row, by_schema: BySchema) -> Verdict:
        """Leave the new fields empty if the model finds nothing. A value is given up only for an explicit null."""
        if rejected.reason is not Reason.NO_MATCH or self.schema.would_replace_a_value(self.known):
            return rejected
        return await self.judge({}, row, by_schema)

    def audit(self, verdict: Verdict, model: str) -> Sequence[Attempt]:
        return [Attempt("unfilled", model, WHOLE, error=verdict.with_reason)] if isinstance(verdict, Rejected) else ()


class Fill(Filling):
    """What one stored row lacks. A fill that passes leaves the row's reject, if it has one."""

    def __init__(self, versions: Versions, entry: Any, row: Row) -> None:
        was, shape, answer = versions.of(entry.fingerprint), versions.brief.schema.shape, parse_json(entry.answer)
        fields = outdated_fields(was, versions.today, shape, answer, row.corrections)
        self.answer: JsonObject = refitted(answer, shape)
        super().__init__(versions.brief, fields, self.answer)
        self.fingerprint, self.seen = versions.updated(entry.fingerprint), row.seen
        # A new field that is not asked for is written too, since it may have a default.
        new = () if was.only_fingerprint else versions.today.lacking_in(was)
        self._written = tuple(dict.fromkeys([*fields, *new]))
        # Two rows can share an answer if they hold the same values and were made under the same fingerprint.
        self.variant = digest(entry.fingerprint + entry.answer) if fields else None

    async def judge(self, values: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        schema = self.schema
        whole, problems = schema.joined(self.answer, values)
        verdict = Rejected(Reason.INVALID, problems, whole) if problems else await by_schema(whole, row)
        if isinstance(verdict, Rejected):
            verdict.room = schema.room_for_the_items(problems, self.answer, values, len(row.input.text))
            verdict.problems = [schema.in_given_order(problem, values) for problem in verdict.problems]
        return verdict

    async def without_a_request(self, job: Job, by_schema: BySchema) -> tuple[Verdict, str] | None:
        """Judge the row as it is, if there is nothing to ask or it fails in a field that would not change."""
        if job.is_asked_again and self.takes_a_request:
            return None
        verdict = await by_schema(self.answer, job.row)
        is_hopeless = isinstance(verdict, Rejected) and not all(map(job.can_mend, verdict.problems))
        return (verdict, "") if is_hopeless or not self.takes_a_request else None

    @classmethod
    def store(cls, writer: Writer, outcomes: Sequence[Outcome]) -> None:
        alike = defaultdict[tuple[tuple[FieldPath, ...], bool], dict[str, JsonObject]](dict)
        filled, failed, for_new_rows = dict[str, dict[str, Any]](), [], []
        for outcome in outcomes:
            id, fill, result = outcome.job.id, cast(Fill, outcome.job.goal), outcome.result
            if not isinstance(result, Accepted):
                failed.append(id)
                continue
            is_stale = fill.fingerprint != writer.fingerprint
            alike[fill._written, is_stale][id] = result.values
            filled[id] = {"run_id": writer.run_id, "fingerprint": fill.fingerprint, "answer": result.stored}
            filled[id]["seen"] = dump_spans(outcome.seen)
            if outcome.reusable and fill.is_a_record and not is_stale:
                # The row is now an answer to its whole text, though not one that this run has asked for.
                for_new_rows.append(texts.line_for(outcome, None, writer.fingerprint) | {"row_key": ""})
        for (fields, is_stale), rows in alike.items():
            writer.results.update(rows, fields, {"_run_id": writer.run_id, "_updated_at": now(), "_stale": is_stale})
        update_entries(writer.store, filled)
        give_up(writer, failed)
        writer.after_storing(list(filled))
        writer.rematch(list(filled))
        texts.keep(writer.store, for_new_rows)


def give_up(writer: Writer, ids: Sequence[str]) -> None:
    """Note that filling these rows has failed under today's fingerprint."""
    update_entries(writer.store, {id: {"run_id": writer.run_id} for id in ids})
    add_tasks(writer.store, TaskState.GIVEN_UP, [{"row_id": id, "fingerprint": writer.fingerprint} for id in ids])


def due_for_a_fill(versions: Versions, run_id: str, *, insists: bool) -> sa.ColumnElement[bool]:
    """Return the condition that a fill would change a row. If it `insists`, one that failed before is tried again."""
    is_tried_again = (ledger.c.run_id != run_id) if insists else sa.false()
    return _made_under(changed_by_a_fill(versions)) & (~was_given_up(versions.brief.fingerprint) | is_tried_again)


def changed_by_a_fill(versions: Versions) -> list[str]:
    return [fingerprint for fingerprint in versions.earlier if versions.updated(fingerprint) != fingerprint]


def count_fillable(versions: Versions) -> tuple[int, int]:
    """Count the rows that are worth advising a fill for: those that it has not failed on, and those that it has."""
    worth_it = [fingerprint for fingerprint in versions.earlier if _is_worth_advising(versions, fingerprint)]
    changed, has_failed = _made_under(worth_it), was_given_up(versions.brief.fingerprint)
    return versions.store.count(ledger, changed, ~has_failed), versions.store.count(ledger, changed, has_failed)


def _is_worth_advising(versions: Versions, fingerprint: str) -> bool:
    """Return whether a fill would ask the rows of this fingerprint for a field, or make them fresh."""
    was, today = versions.of(fingerprint), versions.today
    return was == today or (
        bool(versions.new_since(fingerprint)) if was.only_fingerprint else was.updated_to(today) != was
    )


def _made_under(fingerprints: Collection[str]) -> sa.ColumnElement[bool]:
    return ledger.c.fingerprint.in_(fingerprints) & HAS_CURRENT_ROW
