"""Test requests, which show whether a refusal is the record's, the mode's or the provider's.

A test request is the refused one with harmless sentences in place of the record. A refusal is not billed, so the
requests are ordered to make few of them succeed.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterator
from typing import NamedTuple

from extract.backends import failure_policy
from extract.backends.base import AttemptLog
from extract.backends.chat import prompt
from extract.backends.chat.conversation import ChatModel
from extract.backends.chat.mode_ladder import SMALLEST_CAP
from extract.backends.chat.prompt import Form
from extract.backends.failure_policy import Finding
from extract.backends.http import ABOUT_THE_CAP, Adjust, Basis, Failure, Feature, Reply, Request, Wait
from extract.errors import StopReason
from extract.records import Reason

TEST_TEXT = "There is nothing to report today."
_OPTIONAL = (Feature.SEVERAL_CALLS, Feature.CACHE_MARK, Feature.STORE)
_ROUNDS = 6
# A form that has worked is given up only after so many rounds in which a plainer one worked and it did not.
_ROUNDS_TO_GIVE_UP_A_FORM = 3
_WAITS_FOR_OTHER_REPLIES = 20
_REMEMBERED_ANSWERS = 256
_ABOUT_AS_LONG = 0.8
# A limit below this would cut answers off, so only an error that names the limit leads to one.
_SMALLEST_GUESSED_CAP = 1024

Send = Callable[[Request, AttemptLog], Awaitable[tuple[Reply | Failure, float]]]


class Probe(NamedTuple):
    """What has to be shown after a refusal: that a request in this form, this long and sent since, is answered."""

    form: Form
    length: int
    since: float
    log: AttemptLog


class Probes:
    """One model's test requests. `send` gives what came back, and when it was sent. Times are the event loop's."""

    def __init__(self, model: ChatModel, send: Send) -> None:
        self._model = model
        self._ladder = model.ladder
        self._send = send
        self._one_at_a_time = asyncio.Lock()
        # For each form that has worked, its latest answered requests: when each was sent, and its text's length.
        self._answered: defaultdict[Form, deque[tuple[float, int]]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED_ANSWERS)
        )
        self.in_flight = 0
        # When a test request was last refused. No record is blamed for a refusal that came before that.
        self.last_refused = 0.0

    def answered(self, form: Form, sent_at: float, length: int) -> None:
        self._answered[form].append((sent_at, length))

    def _was_answered(self, probe: Probe) -> bool:
        answers = self._answered.get(probe.form, ())
        return any(sent_at > probe.since and length >= _ABOUT_AS_LONG * probe.length for sent_at, length in answers)

    async def is_answering(self, probe: Probe) -> bool:
        """Return whether the provider answers such a request. Records that wait here share one test request."""
        async with self._one_at_a_time:
            if self._was_answered(probe):
                return True
            return self.last_refused < probe.since and await self.refusal(probe.form, probe) is None

    async def diagnose(self, probe: Probe) -> Finding | Failure | None:
        """Find the cause of a refusal.

        Returns None once the provider answers such a text, in this form or in one that the run has moved to.
        """
        known = self._ladder.position
        await self._wait_for_other_replies(probe)
        async with self._one_at_a_time:
            self._model.run.stop_signal.check()
            if known != self._ladder.position:
                self.last_refused = max(self.last_refused, probe.since)
                return None
            return await (self._rounds(probe) if _sentences(probe) == 1 else self._long_then_short(probe))

    async def _long_then_short(self, probe: Probe) -> Finding | Failure | None:
        """Test a long text, then a short one. Only that counts against a form, lest one record change the mode."""
        if self._was_answered(probe):
            return None
        if not (failure := await self.refusal(probe.form, probe)) or _is_providers_fault(failure):
            return failure
        short = probe._replace(length=0, since=self.last_refused)
        if await self.refusal(probe.form, short):
            return await self._rounds(short)
        # The trouble may have ended between those two requests.
        if not (failure := await self.refusal(probe.form, probe)) or _is_providers_fault(failure):
            return failure
        return Finding.BY_LENGTH

    async def _wait_for_other_replies(self, probe: Probe) -> None:
        """Wait for the requests in flight. In a busy run, the next record's answer is the same evidence for free."""
        for _ in range(_WAITS_FOR_OTHER_REPLIES):
            if not self.in_flight or self._was_answered(probe):
                return
            await asyncio.sleep(failure_policy.PATIENCE.first_wait)

    async def _rounds(self, probe: Probe) -> Failure | None:
        form, rounds_against_the_form = probe.form, 0
        for number in range(_ROUNDS):
            if number:
                await asyncio.sleep(failure_policy.wait_after(number - 1))
            if self._was_answered(probe) or not (failure := await self.refusal(form, probe)):
                return None
            if _is_providers_fault(failure):
                return failure
            if (plainest := self._plainest(form, failure)) == form or await self.refusal(plainest, probe):
                if isinstance(failure.remedy, StopReason | Reason):
                    return failure
                continue
            # The trouble may have ended between those two requests.
            if not (failure := await self.refusal(form, probe)) or _is_providers_fault(failure):
                return failure
            rounds_against_the_form += 1
            if rounds_against_the_form >= (_ROUNDS_TO_GIVE_UP_A_FORM if form in self._answered else 1):
                await self._move_the_run(probe, failure)
                return None
        return failure

    async def _move_the_run(self, probe: Probe, failure: Failure) -> None:
        form = probe.form
        if isinstance(failure.remedy, Feature):
            self._ladder.refuse(failure.remedy, failure.message, for_lookups=form.for_lookups)
            return
        if failure.remedy in ABOUT_THE_CAP:
            self._ladder.shrink_cap(form.cap, failure.message)
            return
        changed = list(self._with_one_change(form, failure))
        for other in changed:
            if await self.refusal(other, probe) is None:
                self._adopt(form, other, failure)
                return
        if await self.refusal(self._plainest(form, failure), probe) is None:
            # Several things are refused. Each later refusal takes one more away, and the mode goes last.
            self._adopt(form, min(changed, key=lambda other: other.rung is not form.rung), failure)

    def _with_one_change(self, form: Form, failure: Failure) -> Iterator[Form]:
        used = self._model.templates.template(form).features
        yield from (form._replace(usable=form.usable - {feature}) for feature in _OPTIONAL if feature in used)
        yield from (form._replace(rung=rung) for rung in self._model.rungs_for(form) if form.rung.is_above(rung))
        least = self._least_cap(form, failure)
        while form.cap > least:
            yield (form := form._replace(cap=form.cap // 2))

    def _plainest(self, form: Form, failure: Failure) -> Form:
        optional = self._model.templates.template(form).features.intersection(_OPTIONAL)
        rung = self._model.rungs_for(form)[-1]
        return form._replace(rung=rung, usable=form.usable - optional, cap=self._least_cap(form, failure))

    def _least_cap(self, form: Form, failure: Failure) -> int:
        """Return the lowest output limit to try. If one that has worked is refused, the credit is running out."""
        if failure.remedy in (*ABOUT_THE_CAP, Reason.TOO_LONG):
            return min(form.cap, SMALLEST_CAP)
        return form.cap if form in self._answered else min(form.cap, _SMALLEST_GUESSED_CAP)

    def _adopt(self, refused: Form, working: Form, failure: Failure) -> None:
        dropped = set(refused.usable - working.usable)
        if working.cap < refused.cap:
            self._ladder.shrink_cap(2 * working.cap, failure.message)
        elif refused.for_lookups or refused.rung is not self._model.rungs_for(refused)[0]:
            # The run's own mode was not the one that was refused.
            dropped |= {*refused.rung.needs} - {*working.rung.needs}
        elif not dropped:
            self._ladder.move_to(working.rung, failure.message)
        for feature in dropped:
            self._ladder.refuse(feature, failure.message, for_lookups=refused.for_lookups)

    async def refusal(self, form: Form, probe: Probe) -> Failure | None:
        """Send one test request. None if it is answered."""
        template = self._model.templates.template(form)
        text = " ".join([TEST_TEXT] * _sentences(probe))
        request = Request(template, text, [prompt.record_message(text, "", template.mode)])
        result, sent_at = await self._send(request, probe.log)
        if isinstance(result, Reply):
            self.answered(form, sent_at, max(len(text), probe.length))
            return None
        self.last_refused = asyncio.get_running_loop().time()
        return result


def _sentences(probe: Probe) -> int:
    return max(1, probe.length // (len(TEST_TEXT) + 1))


def _is_providers_fault(failure: Failure) -> bool:
    """Return whether the fault is so plainly the provider's that no other form is worth trying."""
    if isinstance(failure.remedy, StopReason):
        return failure.basis is not Basis.STATUS or failure.remedy is StopReason.QUOTA
    return isinstance(failure.remedy, Wait) or failure.remedy is Adjust.ONLY_IN_BATCHES
