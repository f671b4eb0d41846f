"""Finding out whether a model sees images.

A server may drop an image and still answer, so only a model that reads a test image back is taken to see.
"""

import asyncio
import logging
import re
import unicodedata
from dataclasses import replace
from io import BytesIO
from secrets import SystemRandom

from extract.backends.base import AttemptLog, Backend
from extract.backends.chat.chat_backend import ChatBackend, ChatRetryState
from extract.backends.chat.conversation import Conversation
from extract.backends.chat.mode_ladder import SMALLEST_CAP
from extract.backends.chat.reading import is_cut_off
from extract.backends.failure_policy import Decision, Retry, wait_after
from extract.backends.http import (
    ABOUT_THE_CAP,
    Adjust,
    Failure,
    Feature,
    Mode,
    Reply,
    Request,
    RequestTemplate,
    Tool,
    Wait,
    estimated_tokens,
    without_images,
)
from extract.config.secrets import strike_from_error
from extract.errors import RunStopped, StopReason, missing_extra
from extract.page_images import PageImage
from extract.pages import Picture
from extract.records import Reason, Rejected
from extract.tasks import Deferred, Task, Usage
from extract.text import dump_json, excerpt, lazy_pattern

log = logging.getLogger("extract")

_SYSTEM = "You read images."
_QUESTION = "What number is written in the image? Answer with its digits."
_DIGITS = 5
_WIDTH, _HEIGHT, _FONT_SIZE = 512, 256, 130
_TEST_IMAGE = PageImage((0, 0), Picture("", 0, 0, _WIDTH, _HEIGHT, adds_to_text=True), _WIDTH, _HEIGHT, "image/png")
# About what a test takes, for a dry run.
USAGE_OF_A_SIGHT_TEST = Usage(_TEST_IMAGE.tokens + estimated_tokens("", len(_SYSTEM + _QUESTION)), _DIGITS)
# Where its error does not name images, the test has to fail this often while requests with no image are answered.
_REFUSALS, _FAULTS = 2, 5
_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NAME = lazy_pattern(rf"\b(?:{'|'.join(_NAMES)})\b")
_NUMBER_OF_A_LINE = lazy_pattern(r"^\s*\d[.):]\s+(?=\D*\d)", re.MULTILINE)


class OnlyInBatches(RunStopped):
    """The endpoint takes no ordinary request, so the test image has to go in a batch."""


class SightTest:
    """Tests one model, and notes the result in its `sight`. `digits` are given for a test that an earlier run sent."""

    def __init__(self, backend: ChatBackend, digits: str = "") -> None:
        self._backend = backend
        self.digits = digits or _random_digits()
        # The output limit is the records' own, which leaves room for reasoning.
        self._cap, self._highest_cap = backend.model.ladder.cap, backend.settings.highest_output_limit
        self._is_last_try = bool(digits)
        self._times_failed_alone = 0

    def request(self) -> Request:
        """Return the plainest request that there is, so that nothing but the image is likely to be refused."""
        model = self._backend.model
        features = model.templates.cap_spelling(model.ladder.usable)
        template = RequestTemplate(Mode.TEXT, _SYSTEM, Tool("", "", {}, False), (), features, self._cap, len(_SYSTEM))
        return Request(template, _QUESTION, [_QUESTION], images=[_TEST_IMAGE._replace(content=_drawn(self.digits))])

    async def run(self, task: Task, attempts: AttemptLog) -> Rejected | Deferred | None:
        """Test the model, and wait out an outage or a 429. Return the task's result if that does not end."""
        backend = self._backend
        state, has_waited = ChatRetryState(Conversation(backend.model, task, attempts), backend.probes, attempts), False
        # This sets the form that the failure policy's own test requests take.
        state.conversation.request()
        while backend.sight.sees is None:
            # An answer ends an outage, but does not show that the endpoint takes the records' mode.
            result, state.sent_at = await backend.send_a_test(
                request := self.request(), attempts, is_evidence=has_waited
            )
            if isinstance(result, Reply):
                self.take_reply(request, result)
            elif isinstance(step := await self._after_a_failure(request, result, state), Retry):
                has_waited |= isinstance(result.remedy, Wait)
                await asyncio.sleep(step.after_seconds)
            else:
                return step
        return None

    def take_reply(self, request: Request, reply: Reply) -> None:
        """Note what a reply shows. If it leaves that open, the next request differs."""
        if has_digits(reply, self.digits):
            self._backend.sight.sees = True
            return
        needs_room = is_cut_off(request, reply) and self._cap < self._highest_cap
        if self._is_last_try or not (needs_room or _is_one_digit_off(reply.text, self.digits)):
            said = excerpt(strike_from_error(without_images(reply.text, were_sent=True)), 60).rstrip(".")
            _note_blindness(self._backend, "it did not read a test image" + f', and said "{said}"' * bool(said))
        self.digits, self._is_last_try = _random_digits(), True
        self._cap = self._highest_cap if needs_room else self._cap

    def take_result_of_a_batch(self, request: Request, result: Reply | Failure) -> None:
        """Note what a result shows. After a failure that may pass, the test goes into the next batch again."""
        if isinstance(result, Reply):
            self.take_reply(request, result)
        elif result.is_unexplained or not (isinstance(result.remedy, Wait) or self._adjust(result)):
            note_refusal(self._backend, result)

    async def _after_a_failure(self, request: Request, failure: Failure, state: ChatRetryState) -> Decision:
        backend = self._backend
        if failure.remedy is Adjust.NO_IMAGES:
            note_refusal(backend, failure)
            return Retry()
        if not failure.is_unexplained and self._adjust(failure):
            return Retry()
        # Some servers answer an image with a 5xx, so only other requests can tell a refusal from an outage.
        if failure.remedy not in (Wait.RATE_LIMITED, Wait.UNREACHABLE):
            without, _ = await backend.send_a_test(replace(request, images=()), state.log)
            if isinstance(without, Reply) or await state.others_are_answered():
                self._times_failed_alone += 1
                if self._times_failed_alone < (_FAULTS if failure.remedy is Wait.FAULT else _REFUSALS):
                    return Retry(wait_after(self._times_failed_alone - 1))
                note_refusal(backend, failure)
                return Retry()
            failure = without
        self._times_failed_alone = 0
        if isinstance(failure.remedy, Wait):
            return await backend.policy.online(failure, state)
        if not self._adjust(failure):
            raise backend.stops.of(failure)
        return Retry(wait_after(0) if failure.is_unexplained else 0)

    def _adjust(self, failure: Failure) -> bool:
        """Make the next request differ in what was refused, and return whether it does. Raises RunStopped."""
        remedy, ladder = failure.remedy, self._backend.model.ladder
        if remedy is Adjust.ONLY_IN_BATCHES:
            raise OnlyInBatches(StopReason.PROVIDER, str(self._backend.stops.of(failure)))
        if isinstance(remedy, StopReason):
            raise self._backend.stops.of(failure)
        if isinstance(remedy, Feature) and remedy in ladder.usable:
            ladder.refuse(remedy, failure.message, for_lookups=False)
            return True
        if remedy in (*ABOUT_THE_CAP, Adjust.UNEXPLAINED, Reason.TOO_LONG) and self._cap > SMALLEST_CAP:
            self._cap = self._highest_cap = self._cap // 2
            return True
        return False


def note_refusal(backend: Backend, failure: Failure) -> None:
    _note_blindness(backend, f"it failed on an image ({failure.message.rstrip('.')})")


def _note_blindness(backend: Backend, cause: str) -> None:
    """Note that a model does not see. Under "always", the next task that has an image stops the run with the cause."""
    sight, name = backend.sight, backend.settings.name
    if sight.may_see and sight.setting == "auto":
        log.warning("%s does not see images, so it gets only the text of scans and pictures: %s.", name, cause)
    sight.sees, sight.cause = False, cause


def has_digits(reply: Reply, digits: str) -> bool:
    """Return whether a reply holds these digits, in any form: apart, in a list, in words, or in its reasoning."""
    said = "\n".join([reply.text, *(call.arguments_as_text for call in reply.calls)])
    if any(digits in _digits_in(text) for text in (said, _NUMBER_OF_A_LINE.sub("", said))):
        return True
    return bool(re.search(rf"\b{digits}\b", dump_json(reply.message)))


def _is_one_digit_off(text: str, digits: str) -> bool:
    """Return whether a model has misread the image rather than guessed, and so deserves another."""
    from rapidfuzz.distance import OSA

    return any(OSA.distance(digits, number) <= 1 for number in (_digits_in(text), *re.findall(r"\d+", text)))


def _digits_in(text: str) -> str:
    spelled = _NAME.sub(lambda name: str(_NAMES.index(name[0])), text.lower())
    return "".join(str(unicodedata.decimal(character)) for character in spelled if character.isdecimal())


def _random_digits() -> str:
    # A leading zero is easily dropped, and a digit that repeats is easily miscounted.
    return "".join(SystemRandom().sample("123456789", _DIGITS))


def _drawn(digits: str) -> bytes:
    try:
        from PIL import Image, ImageDraw, ImageFont
    except ImportError:
        raise missing_extra("Showing pages to a model", "documents") from None
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    font = ImageFont.load_default(_FONT_SIZE)
    ImageDraw.Draw(image).text((_WIDTH / 2, _HEIGHT / 2), digits, "black", font, anchor="mm")
    image.save(saved := BytesIO(), "PNG")
    return saved.getvalue()
