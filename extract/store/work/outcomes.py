"""Storing what has become of a run's jobs: each one's row, its tasks and its audit trail commit together."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from extract.config.secrets import strike
from extract.records import Accepted, Settlement
from extract.store.db import attempts, now
from extract.store.rows import Writer
from extract.store.tasks import end_tasks, keep_progress, texts
from extract.tasks import WHOLE_ROW, Attempt, Deferred, Goal, Outcome
from extract.text import storable

_INSERT_ATTEMPT = attempts.insert()
# No server cuts a prompt to fewer.
_FEWEST_TOKENS_CUT = 500


class SelfStoring(Goal, ABC):
    """A goal whose verdict is not simply stored as its row's values or reject."""

    @classmethod
    @abstractmethod
    def store(cls, writer: Writer, outcomes: Sequence[Outcome]) -> None:
        """Store the verdicts of jobs with this kind of goal. It runs in a transaction, which may be tried again."""


def write_outcomes(writer: Writer, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Store outcomes, of which at most one settles each row, and return them as stored."""
    if writer.watcher:
        of_rows = (outcome for outcome in outcomes if outcome.job.goal.gives_a_row)
        writer.watcher.take([done.settlement(done.result) for done in of_rows if isinstance(done.result, Accepted)])
    return writer.unless_refused(outcomes, partial(_write, writer))


def _write(writer: Writer, outcomes: Sequence[Outcome]) -> None:
    store, plain, going_on = writer.store, list[Settlement](), list[Outcome]()
    by_kind = defaultdict[type[SelfStoring], list[Outcome]](list)
    for outcome in outcomes:
        job, result = outcome.job, outcome.result
        if isinstance(result, Deferred):
            going_on.append(outcome)
        elif job.goal is not WHOLE_ROW and isinstance(job.goal, SelfStoring):
            by_kind[type(job.goal)].append(outcome)
        else:
            plain.append(outcome.settlement(result))
    keep_progress(store, going_on)
    end_tasks(store, [(outcome.job.id, outcome.result) for outcome in outcomes if outcome.job.has_tasks])
    writer.put(plain)
    for kind, alike in by_kind.items():
        kind.store(writer, alike)
    reusable = (outcome for outcome in outcomes if outcome.reusable)
    texts.keep(store, [texts.line_for(outcome, writer.run_id, writer.fingerprint) for outcome in reusable])
    _audit(writer, outcomes)


def _audit(writer: Writer, outcomes: Sequence[Outcome]) -> None:
    moment = now()
    lines = [
        {
            "table_name": writer.store.table,
            "row_id": outcome.job.row.id,
            "run_id": writer.run_id,
            "at": moment,
            "kind": attempt.kind,
            "mode": attempt.mode,
            "model": attempt.model,
            "scope": attempt.scope.key or None,
            "input_tokens": attempt.usage.input,
            "output_tokens": attempt.usage.output,
            "cached_tokens": attempt.usage.cached,
            "reasoning_tokens": attempt.usage.reasoning,
            "cost_usd": attempt.cost,
            "seconds": attempt.seconds,
            "error": _safe(attempt.error),
            "asked": _safe(attempt.asked),
            "answer": _safe(attempt.answer),
        }
        for outcome in outcomes
        for attempt in (_for_redoing(outcome.attempts) if writer.store.is_in_memory else outcome.attempts)
    ]
    writer.store.db.write_many(_INSERT_ATTEMPT, lines)


def _for_redoing(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Return only as much of the attempts as finds an answer that has to be redone."""
    return [
        replace(attempt, asked="", answer="")
        for attempt in attempts
        if attempt.kind == "reading" or attempt.usage.input * (attempt.scope.shared or 1) >= _FEWEST_TOKENS_CUT
    ]


def _safe(text: str) -> str:
    return text and storable(strike(text))
