"""One task's conversation with a chat model: the next request, and what each reply leads to.

It sends nothing itself, so that a request made at once and one in a batch follow the same rules.
"""

import asyncio
import time
from dataclasses import asdict, dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter

from extract.backends.base import AttemptLog, RunContext
from extract.backends.chat import lookups, output_limit, prompt, prompt_cuts, withdrawn_values
from extract.backends.chat.mode_ladder import RUNGS, TOP, ModeLadder, Rung
from extract.backends.chat.prompt import Form, RequestTemplates
from extract.backends.chat.reading import ParsedReply, is_cut_off, read_reply, transcript
from extract.backends.http import (
    CHARACTERS_PER_TOKEN,
    Adjust,
    Call,
    Failure,
    Feature,
    Mode,
    Reply,
    Request,
    RequestTemplate,
    Round,
)
from extract.backends.prices import Price, PriceList
from extract.config.pipeline import ModelSettings
from extract.records import Accepted, Problem, Reason, Rejected, Verdict
from extract.tasks import Attempt, Task, Usage
from extract.text import dump_json, parse_json

MAX_ROUNDS = 5
_WORTH_ASKING_AGAIN = (Reason.INVALID, Reason.TRUNCATED)


@dataclass(frozen=True)
class ChatModel:
    """What all conversations with one model share."""

    settings: ModelSettings
    run: RunContext
    ladder: ModeLadder
    templates: RequestTemplates

    def rungs_for(self, form: Form) -> list[Rung]:
        return self.ladder.rungs(self.templates.ruled_out(form.brief), for_lookups=form.for_lookups)


@dataclass(slots=True)
class _State:
    """A conversation as plain data, which can be stored until its reply comes. Rungs are held by name."""

    offers_lookups: bool
    version: int = 2
    # After the record's own message: look-up rounds and re-asks.
    turns: list[str | Round] = field(default_factory=list)
    # The highest rung that this conversation still tries, and the rung of the request in flight.
    floor: str = TOP.name
    rung: str = TOP.name
    # The output limit, where the prompt leaves less room than the run's.
    cap: int | None = None
    answers: int = 0
    last_answer: Rejected | None = None
    counted: prompt_cuts.Counted | None = None


def attempt_of(
    model: str, request: Request, result: Reply | Failure, seconds: float, price: Price | PriceList | None
) -> Attempt:
    """Return the audit entry of one request."""
    mode = request.template.mode.value
    if isinstance(result, Failure):
        return Attempt("failure", model, request.scope, mode, error=result.message, seconds=seconds)
    said = transcript(result, request.template.answer.name)
    # A reply that reports no usage was not free.
    usage = result.usage or Usage(request.estimated_tokens, len(said) // CHARACTERS_PER_TOKEN)
    cost = price.cost_of_reply(usage, result.service_tier, seconds) if price else None
    return Attempt("reply", model, request.scope, mode, answer=said, usage=usage, cost=cost, seconds=seconds)


class Conversation:
    # The form of the last request that it made.
    form: Form

    def __init__(self, model: ChatModel, task: Task, log: AttemptLog, stored: str | None = None) -> None:
        self.task = task
        self._model = model
        self.ladder = model.ladder
        self._log = log
        self._brief = model.run.brief.asking(task.scope)
        self._ruled_out = model.templates.ruled_out(self._brief)
        self._state = _state_adapter().validate_python(parse_json(stored)) if stored else self._first_state()
        # What the last request that was over the account's allowance was counted as.
        self._over_the_allowance: int | None = None

    def _first_state(self) -> _State:
        state = _State(offers_lookups=bool(self._brief.schema.lookups))
        if earlier := self.task.to_correct:
            state.turns.append(prompt.re_ask(dump_json(earlier.answer), earlier.problems))
        if earlier and self.task.scope.is_whole:
            # An item's first answer came with its list.
            state.answers = 1
        elif earlier or self.task.scope.shared:
            # The planner counts a part's tries, and asks each record of a shared request again by itself.
            state.answers = self._model.run.max_attempts - 1
        return state

    def dump(self) -> str:
        return dump_json(asdict(self._state))

    @property
    def position(self) -> object:
        """A value that changes when the conversation or the run steps down."""
        return self._state.floor, self._state.cap, self.ladder.position

    @property
    def counted(self) -> prompt_cuts.Counted | None:
        return self._state.counted

    def request(self) -> Request:
        state, ladder, rungs = self._state, self.ladder, self._rungs()
        floor = RUNGS[state.floor]
        rung = next((rung for rung in rungs if not rung.is_above(floor)), rungs[0])
        state.rung = rung.name
        self.form = Form(
            self._brief, rung, ladder.usable, min(ladder.cap, state.cap or ladder.cap), state.offers_lookups
        )
        request = self.request_from(self._model.templates.template(self.form))
        if (
            ladder.context
            and not state.cap
            and (cap := output_limit.likely_cap(ladder.context, request)) < self.form.cap
        ):
            self.form = self.form._replace(cap=cap)
            request.template = self._model.templates.template(self.form)
        return request

    def request_from(self, template: RequestTemplate) -> Request:
        task, later = self.task, self._state.turns
        if template.mode is not Mode.TOOL:
            later = [prompt.round_as_text(turn) if isinstance(turn, Round) else turn for turn in later]
        note = f"{task.note}\n{prompt.note_on_images(task)}".lstrip() if task.images else task.note
        first = prompt.record_message(task.text, note, template.mode, is_tagged=bool(task.scope.shared))
        return Request(template, task.text, [first, *later], task.scope, task.note, task.images)

    def as_asked(self, attempt: Attempt) -> Attempt:
        """Return the audit entry of the last request, with what that asked beside the record."""
        turns, task = self._state.turns, self.task
        attempt.asked = turns[-1] if turns and isinstance(turns[-1], str) else task.note if task.scope.choices else ""
        return attempt

    def adjust(self, request: Request, failure: Failure, *, for_the_run: bool) -> bool:
        """Make the next request differ in what was refused. False when there is nothing left to change."""
        state, ladder = self._state, self.ladder
        if isinstance(failure.remedy, Feature):
            ladder.refuse(failure.remedy, failure.message, for_lookups=state.offers_lookups)
        elif failure.remedy is Adjust.SMALLER_CAP and for_the_run:
            ladder.shrink_cap(request.template.max_output_tokens, failure.message)
        else:
            if failure.counts and (requested := failure.counts.requested):
                if requested == self._over_the_allowance:
                    # A lower limit has changed nothing, so this provider counts only the prompt.
                    return False
                self._over_the_allowance = requested
            ladder.context = output_limit.context_in(failure.counts) or ladder.context
            state.cap = output_limit.cap_after(failure.counts, request, self.task)
            return state.cap is not None
        return True

    def step_down(self) -> bool:
        """Go on in the next mode, without moving the run. False when there is none."""
        state, mode = self._state, RUNGS[self._state.rung].mode
        if state.offers_lookups and not any(isinstance(turn, Round) for turn in state.turns):
            return False
        # Other modes take the look-ups' results so far as text.
        if lower := self._below([rung for rung in self.ladder.rungs(self._ruled_out) if rung.mode is not mode]):
            state.floor, state.offers_lookups = lower.name, False
        return lower is not None

    def step_back_to(self, form: Form) -> None:
        """Undo `step_down`, since the refusals were not this record's own."""
        self._state.floor, self._state.offers_lookups = form.rung.name, form.for_lookups

    async def on_reply(
        self, request: Request, reply: Reply, attempt: Attempt, *, was_cut: bool = False
    ) -> Verdict | None:
        """Take in a reply, and log `attempt` with what was wrong in it. Returns the verdict, or None to ask again."""
        state = self._state
        if was_cut:
            self._log.add(replace(attempt, error=prompt_cuts.cause(request, reply)))
            return self.concluded(prompt_cuts.too_long(request, reply))
        state.counted = prompt_cuts.Counted.of(request, reply) or state.counted
        if state.offers_lookups and await self._goes_on_with_lookups(request, reply, attempt):
            return None
        settings = self._model.settings
        usual_cap = min(self.ladder.cap, settings.max_output_tokens)
        parsed = read_reply(self._brief, self.task, request, reply, settings.section, usual_cap)
        try:
            found = parsed.found
            verdict = found if isinstance(found, Rejected) else await self._model.run.check(self.task, found)
            if isinstance(verdict, Rejected):
                attempt = replace(attempt, error=verdict.message)
        finally:
            self._log.add(attempt)
        if isinstance(verdict, Rejected) and verdict.reason is Reason.TRUNCATED:
            return self._judge_cut_off(request, reply, parsed, verdict)
        return self._judge(parsed, verdict, attempt.answer)

    def concluded(self, verdict: Verdict) -> Verdict:
        """Return the verdict. A reject with no answer gets the last one that could be read."""
        last = self._state.last_answer
        if isinstance(verdict, Rejected) and verdict.answer is None and last and verdict.reason is not Reason.NO_MATCH:
            return replace(verdict, answer=last.answer)
        return verdict

    async def _goes_on_with_lookups(self, request: Request, reply: Reply, attempt: Attempt) -> bool:
        is_complete = reply.finish == "stop" and not is_cut_off(request, reply)
        if reply.calls:
            self.ladder.tools_called()
        elif not self.ladder.tools_proven and reply.finish != "refused" and (reply.text or is_complete):
            self._log.add(replace(attempt, error=prompt.CALL_A_FUNCTION))
            self.ladder.tools_ignored()
            self._ask(prompt.CALL_A_FUNCTION)
            return True
        if not (is_complete and any(call.name != self._brief.schema.name for call in reply.calls)):
            return False
        self._log.add(attempt)
        state = self._state
        state.turns.append(Round(reply.message, reply.calls, await self._look_up(reply.calls)))
        if sum(isinstance(turn, Round) for turn in state.turns) >= MAX_ROUNDS:
            state.offers_lookups, state.floor = False, TOP.name
            state.turns.append(prompt.LAST_ROUND)
        return True

    async def _look_up(self, calls: list[Call]) -> list[str]:
        """Make the calls side by side, and return a result for each. A call that was already made is not made again."""

        async def timed(signature: str, call: Call) -> Attempt:
            started = time.monotonic()
            result = await self._model.run.user_code.look_up(call)
            name, seconds = self._model.settings.name, time.monotonic() - started
            return Attempt("lookup", name, self.task.scope, asked=signature, answer=result, seconds=seconds)

        results = lookups.earlier_results(self._state.turns)
        signatures = [lookups.signature(call) for call in calls]
        new = [(key, call) for key, call in dict(zip(signatures, calls, strict=True)).items() if key not in results]
        for attempt in await asyncio.gather(*(timed(*named) for named in new[: lookups.MAX_CALLS_A_ROUND])):
            self._log.add(attempt)
            results[attempt.asked] = attempt.answer
        too_many = lookups.failure("too_many_calls", f"At most {lookups.MAX_CALLS_A_ROUND} look-ups run at once.")
        return [results.get(key, too_many) for key in signatures]

    def _judge_cut_off(self, request: Request, reply: Reply, parsed: ParsedReply, verdict: Rejected) -> Verdict | None:
        """Judge a reply that was cut off. One that needs more room is asked for again with a higher limit."""
        is_reasoning = output_limit.went_on_reasoning(request, reply, verdict)
        needs_room = is_reasoning or (parsed.honoured and output_limit.is_a_long_answer(request, reply, verdict))
        has_room = needs_room and self._raise_cap(request)
        if not (has_room or is_reasoning):
            return self._judge(parsed, verdict, "")
        # Reasoning that stands in the text is no sign that the mode is ignored.
        self._update_ladder(parsed.honoured or None)
        self._state.answers += 1
        if has_room and self._state.answers < self._model.run.max_attempts:
            return None
        section = self._model.settings.section
        advice = Problem(
            f"Reasoning used up the limit. Raise `{section}.max_output_tokens`, "
            f"or lower the reasoning effort in `{section}.extra_body`."
        )
        return self.concluded(replace(verdict, problems=[*verdict.problems, *[advice] * is_reasoning]))

    def _raise_cap(self, cut_off: Request) -> bool:
        """Return whether the next request will have a higher output limit than this one."""
        ladder, tried = self.ladder, cut_off.template.max_output_tokens
        room = self._state.cap or (ladder.context and output_limit.likely_cap(ladder.context, cut_off))
        if room and room <= tried:
            return False
        ladder.raise_cap(tried)
        return ladder.cap > tried

    def _judge(self, parsed: ParsedReply, verdict: Verdict, said: str) -> Verdict | None:
        state = self._state
        is_free = self._update_ladder(parsed.honoured)
        earlier = state.last_answer or self.task.to_correct
        if earlier and (incomplete := withdrawn_values.verdict_on(self.task, earlier, verdict)):
            return incomplete
        if isinstance(verdict, Accepted):
            return verdict
        if verdict.answer is not None:
            state.last_answer = verdict
        if verdict.reason not in _WORTH_ASKING_AGAIN or verdict.wants_less_text:
            return self.concluded(verdict)
        if is_free:
            return None
        state.answers += 1
        if state.answers >= self._model.run.max_attempts or not any(map(self.task.job.can_mend, verdict.problems)):
            return self.concluded(verdict)
        self._ask(prompt.re_ask("" if verdict.reason is Reason.TRUNCATED else said, verdict.problems))
        return None

    def _update_ladder(self, honoured: bool | None) -> bool:
        """Tell the ladder if the mode was honoured. True when a miss was the endpoint's, and so uses no attempt."""
        state = self._state
        if state.offers_lookups:
            if honoured is False:
                state.offers_lookups, state.floor = False, TOP.name
            return honoured is False
        rung = RUNGS[state.rung]
        # An endpoint that ignores one way of forcing is not tried with another.
        lower = None if honoured else self._below([other for other in self._rungs() if other.mode is not rung.mode])
        if lower is None:
            self.ladder.honoured(rung, self._ruled_out)
        elif honoured is False:
            was_settled = self.ladder.is_settled
            self.ladder.missed(rung, lower, self._ruled_out)
            state.floor = lower.name
            return rung.is_forced or not was_settled
        return False

    def _rungs(self) -> list[Rung]:
        return self.ladder.rungs(self._ruled_out, for_lookups=self._state.offers_lookups)

    def _below(self, rungs: list[Rung]) -> Rung | None:
        return next(filter(RUNGS[self._state.rung].is_above, rungs), None)

    def _ask(self, message: str) -> None:
        """Add a re-ask. It replaces the one before it, so the prompt does not grow."""
        turns = self._state.turns
        if turns and isinstance(turns[-1], str) and turns[-1] != prompt.LAST_ROUND:
            turns.pop()
        turns.append(message)


@cache
def _state_adapter() -> TypeAdapter[_State]:
    return TypeAdapter(_State)
