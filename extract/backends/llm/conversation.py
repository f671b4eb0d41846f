"""One record's conversation: given its state and an event, the next step. Drivers do the I/O.

request ─▶ reply ─▶ `read` ─▶ look-ups ─▶ `on_results` ─▶ request
                       └────▶ `judge`  ─▶ `on_judgement` ─▶ request, or a verdict
        └▶ failure ─▶ `on_failure` ─▶ request, or a verdict
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from extract.backends.llm import prompt
from extract.backends.llm.judge import Judgement
from extract.backends.llm.mode_ladder import RUNGS, ModeLadder
from extract.backends.llm.request_templates import RequestTemplates
from extract.backends.protocols.failures import Adjust, Failure
from extract.backends.protocols.wire import Call, Feature, Mode, Reply, Request, Round
from extract.errors import RunStopped, StopReason
from extract.records import Accepted, Attempt, Job, Problem, Reason, Rejected, Verdict
from extract.schema.base import Schema
from extract.text import dump_json

MAX_ROUNDS = 5
_WORTH_ASKING_AGAIN = (Reason.INVALID, Reason.TRUNCATED)


@dataclass(slots=True)
class Conversation:
    """Plain data, so that a batch can store it between calls."""

    # Whether look-ups are still on offer.
    gathering: bool
    # After the record's own message: look-up rounds and re-asks.
    turns: list[str | Round] = field(default_factory=list)
    floor: int = 0
    # The rung of the request in flight.
    rung: int = 0
    # A rung that was refused with no reason given. It counts as a miss once a lower one works.
    doubted: int | None = None
    answers: int = 0
    last_answer: Rejected | None = None
    attempts: list[Attempt] = field(default_factory=list)


class Next(Enum):
    ASK = auto()
    LOOK_UP = auto()
    JUDGE = auto()


class Extractor:
    """The rules of the conversation, shared by every record of a run."""

    def __init__(self, schema: Schema, ladder: ModeLadder, frames: RequestTemplates, max_attempts: int) -> None:
        self.schema = schema
        self.ladder = ladder
        self._frames = frames
        self._max_attempts = max_attempts

    def begin(self) -> Conversation:
        return Conversation(gathering=bool(self.schema.lookups))

    def request(self, job: Job, state: Conversation) -> Request:
        rung = self.ladder.rung(state.floor, gathering=state.gathering)
        if rung is None:
            rung = self.ladder.rung(0, gathering=state.gathering)
        state.rung = rung or 0
        template = self._frames.template(self.ladder, state.rung, gathering=state.gathering)
        turns = [prompt.record_message(job.text, template.mode), *state.turns]
        if template.mode is not Mode.TOOL and state.turns:
            turns = [prompt.round_as_text(turn) if isinstance(turn, Round) else turn for turn in turns]
        return Request(template, job.text, turns)

    def on_failure(self, job: Job, state: Conversation, request: Request, failure: Failure) -> Verdict | Next | None:
        """None when the conversation has no remedy: the driver waits and retries, or puts the record off."""
        remedy = failure.remedy
        if isinstance(remedy, StopReason):
            raise RunStopped(remedy, failure.message)
        if isinstance(remedy, Reason):
            advice = " Shorten the text, or use a model with a larger context." if remedy is Reason.TOO_LONG else ""
            problem = Problem(f"The provider refused this record: {failure.message.rstrip('.')}.{advice}")
            return self._final(job, state, Rejected(remedy, [problem]))
        if isinstance(remedy, Feature):
            self.ladder.refuse(remedy, failure.message, gathering=state.gathering)
        elif remedy is Adjust.SMALLER_CAP:
            self.ladder.shrink_cap(request.template.max_output_tokens, failure.message)
        elif remedy is Adjust.UNEXPLAINED and (lower := self.ladder.rung(state.rung + 1, gathering=state.gathering)):
            state.doubted = state.rung if state.doubted is None else state.doubted
            state.floor = lower
        else:
            return None
        return Next.ASK

    def read(self, job: Job, state: Conversation, request: Request, reply: Reply) -> Verdict | Next:
        """What a reply calls for, before any of the user's code runs."""
        if state.doubted is not None:
            self.ladder.missed(state.doubted, state.rung)
            state.doubted = None
        if reply.usage and _was_cut(request, reply.usage.input):
            problem = Problem(
                f"The server read only {reply.usage.input:,} tokens of a {len(job.text):,}-character record. "
                "Raise its context size (for Ollama, OLLAMA_CONTEXT_LENGTH), or shorten the text."
            )
            return self._final(job, state, Rejected(Reason.TOO_LONG, [problem]))
        if reply.usage and reply.finish == "stop":
            # llama.cpp's Responses endpoint calls a cut-off reply complete.
            reply.finish = "length" if reply.usage.output == request.template.max_output_tokens else "stop"
        if not state.gathering:
            return Next.JUDGE
        if reply.calls:
            self.ladder.tools_called()
        elif not self.ladder.tools_proven and reply.finish != "refused" and (reply.text or reply.finish == "stop"):
            self.ladder.tools_ignored()
            state.attempts[-1].error = prompt.CALL_A_FUNCTION
            self._ask(state, prompt.CALL_A_FUNCTION)
            return Next.ASK
        looks_up = reply.finish == "stop" and any(call.name != self.schema.name for call in reply.calls)
        return Next.LOOK_UP if looks_up else Next.JUDGE

    def on_results(self, state: Conversation, reply: Reply, results: list[str]) -> None:
        state.turns.append(Round(reply.message, reply.calls, results))
        if sum(isinstance(turn, Round) for turn in state.turns) >= MAX_ROUNDS:
            state.gathering, state.floor = False, 0
            state.turns.append(prompt.LAST_ROUND)

    def on_judgement(self, job: Job, state: Conversation, judgement: Judgement) -> Verdict | Next:
        verdict = judgement.verdict
        for_free = self._learn(state, judgement)
        if isinstance(verdict, Accepted):
            return self._final(job, state, verdict)
        attempt = state.attempts[-1]
        attempt.error = "; ".join(map(str, verdict.problems))
        if verdict.answer is not None:
            state.last_answer = verdict
        if verdict.reason not in _WORTH_ASKING_AGAIN:
            return self._final(job, state, verdict)
        if for_free:
            return Next.ASK
        state.answers += 1
        # The model cannot mend a value that a person's correction overrides.
        if state.answers >= self._max_attempts or all(each.within(job.corrections) for each in verdict.problems):
            return self._final(job, state, verdict)
        self._ask(state, prompt.re_ask("" if verdict.reason is Reason.TRUNCATED else attempt.answer, verdict.problems))
        return Next.ASK

    def _learn(self, state: Conversation, judgement: Judgement) -> bool:
        """Tell the ladder how the mode fared. True when a miss was the endpoint's, and uses no attempt."""
        if state.gathering:
            if judgement.honoured is False:
                state.gathering, state.floor = False, 0
            return judgement.honoured is False
        lower = self.ladder.below(state.rung)
        if judgement.honoured or lower is None:
            self.ladder.honoured(state.rung)
        elif judgement.honoured is False:
            was_settled = self.ladder.settled
            self.ladder.missed(state.rung, lower)
            state.floor = lower
            return RUNGS[state.rung].is_forced or not was_settled
        return False

    def _ask(self, state: Conversation, message: str) -> None:
        """A re-ask replaces the one before it, so the prompt does not grow."""
        if state.turns and isinstance(state.turns[-1], str) and state.turns[-1] != prompt.LAST_ROUND:
            state.turns.pop()
        state.turns.append(message)

    def _final(self, job: Job, state: Conversation, verdict: Verdict) -> Verdict:
        if isinstance(verdict, Rejected):
            if state.attempts and not state.attempts[-1].error:
                state.attempts[-1].error = "; ".join(map(str, verdict.problems))
            if verdict.answer is None and state.last_answer and verdict.reason is not Reason.NO_MATCH:
                verdict.answer = state.last_answer.answer
            if job.corrections:
                verdict.answer = self.schema.corrected(verdict.answer or {}, job.corrections)
        if not job.corrections_outdated:
            return verdict
        changed = [
            Problem("a person corrected this for an earlier text; check that it holds", path)
            for path in job.corrections
        ]
        return Rejected(
            Reason.TEXT_CHANGED, changed + (verdict.problems if isinstance(verdict, Rejected) else []), verdict.answer
        )


def transcript(reply: Reply, answer_name: str) -> str:
    """A reply as the audit trail and a re-ask quote it, without the blanks of a runaway generation."""

    def shown(call: Call) -> str:
        arguments = call.arguments if isinstance(call.arguments, str) else dump_json(call.arguments)
        return arguments if call.name == answer_name else f"{call.name} {arguments}"

    text = "\n".join(map(shown, reply.calls)) if reply.calls else reply.text
    return re.sub(r"\s{80,}", " ", text).strip()


def _was_cut(request: Request, prompt_tokens: int) -> bool:
    """Whether a server dropped input in silence: it counted fewer tokens than any tokenizer could make."""
    if len(request.text) <= 6 * prompt_tokens or prompt_tokens < 500:
        return False
    words = re.findall(r"\w+", request.text)
    return prompt_tokens < max(0.8 * len(words), sum(map(len, words)) / 12)
