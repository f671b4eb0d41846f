"""An error's own fields, out of any provider's envelope, and the counts of tokens that it states.

The rest of a body can hold the record's text, the model's words or a link, and says nothing about the cause.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from extract.text import lazy_pattern

_CODE_KEYS = ("code", "type", "status", "error_code", "reason")
_PLACE_KEYS = ("param", "loc")
_MESSAGE_KEYS = ("message", "msg", "detail", "raw", "title")
_INNER_KEYS = ("error", "errors", "innererror", "details", "metadata")
_DEEPEST = 8
_MOST_ITEMS = 10
_MOST_VALUES = 200
_LONGEST_MESSAGE = 4000
_CODE = re.compile(r"[\w.-]{1,80}")
_LINK = re.compile(r"https?://\S+")
# Some servers print a whole error object as its message.
_ECHO_START = re.compile(r"""["'](?:input|failed_generation)\\?["']\s*:|\binput_value=""")
# An error may repeat the request. Each kind of image starts in its own way, and any long run may be a piece of one.
_IMAGE = lazy_pattern(r"(?:iVBORw0KGgo|\\*/9j\\*/)(?:[\w+/=.]|\\+/)*+")
_PIECE_OF_AN_IMAGE = lazy_pattern(r"(?<![\\A-Za-z0-9+])(?:[A-Za-z0-9+=]|\\*/){60,}+")
_DECODER = json.JSONDecoder()
_NUMBER = r"(?<![0-9])([0-9]{1,9})(?![0-9])"
_CONTEXT = (
    rf"(?:context (?:length|window|size)|max_model_len|max_total_tokens|model length)[a-z =(]{{1,12}}{_NUMBER}",
    rf"{_NUMBER} maximum context",
    rf"(?:must be <=|\+ [0-9]{{1,9}} >) {_NUMBER}",
)
_PROMPT = (
    rf"{_NUMBER} .?(?:input|prompt)s?.? tokens(?!\))",
    rf"{_NUMBER} \+ [0-9]{{1,9}} >",
)
_TOTAL = rf"requested (?:about |a total of )?{_NUMBER} tokens"
_ALLOWANCE = rf"(?<!input )tokens per [a-z]+ \([a-z]+\): limit {_NUMBER}, requested ~?{_NUMBER}"
_CAP = r"max_(?:completion_|output_|new_)?tokens|output tokens|completion"


@dataclass(slots=True)
class ErrorFields:
    codes: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    # The parts of the request that it names.
    places: list[str] = field(default_factory=list)
    # What the model wrote, where the provider refused its own model's output.
    generation: str = ""
    _values_left: int = _MOST_VALUES

    @property
    def words(self) -> str:
        """What may be matched, in lower case."""
        return " ".join(_LINK.sub("", " ".join(self.places + self.messages)).lower().split())

    @property
    def shown(self) -> str:
        said = ": ".join(dict.fromkeys(self.messages)) or ", ".join(self.codes)
        return " ".join([said, *(f"({place})" for place in self.places if place not in said)]).strip()

    def read(self, value: Any, depth: int = 0) -> None:
        self._values_left -= 1
        if depth > _DEEPEST or self._values_left < 0:
            return
        if isinstance(value, str):
            self._read_message(value, depth)
        elif isinstance(value, list):
            for item in value[:_MOST_ITEMS]:
                self.read(item, depth + 1)
        elif isinstance(value, dict):
            self._read_object(value, depth)

    def _read_object(self, error: dict[str, Any], depth: int) -> None:
        self.codes += [code.lower() for key in _CODE_KEYS if _CODE.fullmatch(code := _plain(error.get(key)))]
        for key in _PLACE_KEYS:
            steps = error[key][:_MOST_ITEMS] if isinstance(error.get(key), list) else [error.get(key)]
            if place := ".".join(filter(None, map(_plain, steps))):
                self.places.append(place[:_LONGEST_MESSAGE])
        if isinstance(generation := error.get("failed_generation"), str):
            self.generation = generation
        for key in (*_MESSAGE_KEYS, *_INNER_KEYS):
            if key in error:
                self.read(error[key], depth + 1)

    def _read_message(self, message: str, depth: int) -> None:
        """Add a message. A gateway puts the JSON of the provider behind it into its own message."""
        start = message.find('{"') if '{"' in message else message.find("{\n")
        try:
            inner = _DECODER.raw_decode(message, start)[0] if start >= 0 else None
        except (ValueError, RecursionError):
            inner = None
        is_wrapped = isinstance(inner, dict) and not inner.keys().isdisjoint((*_MESSAGE_KEYS, *_INNER_KEYS))
        own = _ECHO_START.split(message[: start if is_wrapped else None][:_LONGEST_MESSAGE], maxsplit=1)[0]
        if own := own.strip().rstrip(" :-,["):
            self.messages.append(own)
        if is_wrapped:
            # It may be a record that is quoted, so its codes count only as words.
            known = len(self.codes)
            self.read(inner, depth + 1)
            self.places += [code for code in self.codes[known:] if "_" in code]
            del self.codes[known:]


def error_fields(status: int, text: str, body: Any) -> ErrorFields:
    """Return an error's fields. `body` is `text` parsed, or None when it is not JSON."""
    fields = ErrorFields()
    if status == 200:
        fields.read(_error_in_a_reply(body))
    elif not is_page(text):
        fields.read(text if body is None else body)
    return fields


def without_images(text: str, *, were_sent: bool = False) -> str:
    """Return an error without the base64 of any image that it repeats."""
    text = _IMAGE.sub("[image]", text)
    return _PIECE_OF_AN_IMAGE.sub("[image]", text) if were_sent else text


def is_page(text: str) -> bool:
    return text[:100].lstrip().startswith("<")


def _error_in_a_reply(body: Any) -> Any:
    """Return the error alone out of a 200 reply, which may also hold a model's message."""
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    is_flat = isinstance(body.get("message"), str) or "detail" in body
    return choice.get("error") or body.get("error") or (body if is_flat else None)


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else str(value) if type(value) is int and abs(value) < 10**9 else ""


class TokenCounts(NamedTuple):
    """The numbers in an error that says that a request does not fit. Each is None where the error does not state it."""

    context: int | None
    prompt: int | None
    # Whether a lower output limit could make the request fit.
    includes_cap: bool
    # What the request was counted as, where `context` is an account's allowance of tokens for a minute or a day.
    requested: int | None = None


def token_counts(words: str, cap: int) -> TokenCounts:
    """Return the counts that an error states. `words` are in lower case, and `cap` is the request's output limit."""
    words = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", words)
    if found := re.search(_ALLOWANCE, words):
        # Groq counts the output limit against the allowance before it answers, as others do against the context.
        allowed, requested = int(found[1]), int(found[2])
        return TokenCounts(allowed, max(0, requested - cap), requested - cap < allowed, requested)
    context, prompt = _first(_CONTEXT, words), _first(_PROMPT, words)
    names_cap = bool(re.search(rf"{_CAP}|\b{cap}\b(?! tokens)", words))
    if prompt is None and names_cap and (total := _first((_TOTAL,), words)) and total > cap:
        prompt = total - cap
    if context is not None and prompt is not None and prompt + cap <= context + 1:
        # vLLM stops counting at the first token that does not fit.
        prompt = None
    if context == 0:
        # One version of vLLM states the context less the output limit.
        return TokenCounts(context, None, includes_cap=True)
    includes_cap = names_cap or (context is not None and prompt is not None and prompt < context)
    return TokenCounts(context, prompt, includes_cap)


def _first(patterns: tuple[str, ...], words: str) -> int | None:
    return next((int(found[1]) for pattern in patterns if (found := re.search(pattern, words))), None)
