"""Several records as one task, and each record's own share of what comes back.

A record's audit trail gets only its own accepted answer. Any other words of the model or the provider may quote a
neighbour, whom `forget` could not erase from there.
"""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from random import Random
from typing import Any, Self

from extract.backends.base import RunContext, Share
from extract.backends.chat.reading import values_in
from extract.backends.chat.several import are_all_from, one_of
from extract.records import Accepted, Problem, Reason, Rejected, Verdict
from extract.tasks import Attempt, Deferred, Job, Task, Usage
from extract.text import digest

# Keys are never in a sequence, so that neither a text nor a model can guess one from another.
_LETTERS, _DIGITS = "abcdefghjkmnpqrstuvwxyz", "23456789"
_KEYS = [first + digit + last for first in _LETTERS for digit in _DIGITS for last in _LETTERS]
# These are worth halving the request for, since they come from its size or from one record in it.
_HALVED = {
    Reason.TOO_LONG: "the request was too long",
    Reason.TRUNCATED: "the answer was cut off",
    Reason.REFUSED: "the request was refused",
    Reason.PROVIDER_ERROR: "the provider refused the request",
}


@dataclass(frozen=True)
class SharedRequest:
    # The tasks by key. In a batch, a record that no longer needs its answer is left out.
    members: dict[str, Task]
    records: int

    @classmethod
    def of(cls, tasks: Sequence[Task]) -> Self:
        keys = Random(digest("".join(task.text for task in tasks))).sample(_KEYS, len(tasks))
        return cls(dict(zip(keys, tasks, strict=True)), len(tasks))

    @property
    def task(self) -> Task:
        first = next(iter(self.members.values()))
        text = "\n".join(f'<record key="{key}">{task.text}</record>{task.note}' for key, task in self.members.items())
        job = replace(Job.of(first.job.id, text), failed_before=first.job.failed_before)
        return Task(job, first.model, replace(first.scope, shared=self.records), text, can_split=True)

    async def shares(self, run: RunContext, result: Verdict | Deferred, attempts: Sequence[Attempt]) -> list[Share]:
        """Return each member's share, in order. `result` and `attempts` are those of the request as a whole."""
        if isinstance(result, Accepted):
            given = _by_key(result.answer["records"])
            verdicts = await asyncio.gather(*(_verdict(run, task, given[key]) for key, task in self.members.items()))
        elif isinstance(result, Rejected) and result.reason in _HALVED:
            # The record is not to blame yet, so it keeps any count of failures that it has.
            reason = Reason.REFUSED if result.reason is Reason.PROVIDER_ERROR else result.reason
            halved = Rejected(reason, [Problem(_HALVED[result.reason])], most_together=(self.records + 1) // 2)
            verdicts = [halved] * len(self.members)
        else:
            cause = "the provider failed on the request" if isinstance(result, Deferred) else "the reply was unusable"
            verdicts = [_alone(cause)] * len(self.members)
        return [self._share(place, verdict, attempts) for place, verdict in enumerate(verdicts)]

    def _share(self, place: int, verdict: Verdict, attempts: Sequence[Attempt]) -> Share:
        own = [self._share_of(attempt, place) for attempt in attempts]
        if own and isinstance(verdict, Accepted):
            own[-1].answer, own[-1].error = verdict.stored, ""
        elif own and isinstance(verdict, Rejected):
            own[-1].error = str(verdict.problems[0])
        return Share(verdict, _is_answer(verdict), own)

    def _share_of(self, attempt: Attempt, place: int) -> Attempt:
        """Return one member's share of an attempt. The shares of the tokens add up to the request's."""
        count = len(self.members)
        usage = Usage(*((tokens + place) // count for tokens in astuple(attempt.usage)))
        error = attempt.error and ("the request failed" if attempt.kind == "failure" else "the reply was unusable")
        return replace(
            attempt, asked="", answer="", error=error, usage=usage, cost=attempt.cost and attempt.cost / count
        )


def _by_key(entries: list[Any]) -> defaultdict[str, list[Any]]:
    given = defaultdict[str, list[Any]](list)
    for entry in entries:
        if isinstance(entry, dict) and isinstance(key := entry.get("key"), str):
            answer = entry.get("answer")
            given[key.strip().lower()] += answer if isinstance(answer, list) and answer else [answer]
    return given


async def _verdict(run: RunContext, task: Task, answers: list[Any]) -> Verdict:
    if not answers:
        return _alone("no answer came back under its key")
    if not all(isinstance(answer, dict) for answer in answers):
        return _alone("its answer was no JSON object")
    brief = run.brief.asking(task.scope)
    if any(answer != answers[0] for answer in answers[1:]):
        # The second answer may be a neighbour's, under the wrong key.
        if not are_all_from(task.text, answers, brief.schema):
            return _alone("its key came back more than once")
        found = one_of(answers, brief.schema, task.text)
    else:
        found = answers[0]
    found = found if isinstance(found, Rejected) else values_in(found, brief, task.text)
    verdict = found if isinstance(found, Rejected) else await run.check(task, found)
    if _is_answer(verdict):
        return verdict
    paths = [problem.path for problem in verdict.problems] if isinstance(verdict, Rejected) else []
    fields = {str(path[0]): None for path in paths if path and path[0] in brief.schema.shape.by_key}
    return _alone("its answer was not valid" + (f" in {', '.join(fields)}" if fields else ""))


def _is_answer(verdict: Verdict) -> bool:
    return isinstance(verdict, Accepted) or verdict.reason in (Reason.NO_MATCH, Reason.SEVERAL)


def _alone(cause: str) -> Rejected:
    return Rejected(Reason.INVALID, [Problem(cause)], most_together=1)
