"""What the three protocols' decoders share. Any member of a reply may be missing, of another type, or nonsense."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from secrets import token_hex
from typing import Any

from extract.backends.http.wire import Call, Finish
from extract.records import JsonObject

MAX_REPLY_BYTES = 10_000_000
# No model reads or writes this many, so a larger count is a fault in the reply.
_MOST_TOKENS = 100_000_000
_DEEPEST_REPLY = 100
# Gateways pass on each vendor's own reason for a stop, so these are matched by their stems. None is an interruption.
_FINISHES: dict[str, Finish | None] = {
    "malformed|function_call_filter|schema|unexpected|too_many_tool|pause": "discard",
    "length|max_\\w*tokens|context|limit|truncat|incomplete|compaction": "length",
    "filter|safety|refus|recitation|block|prohibited|guardrail|sensitive|spii|toxic": "refused",
    "error|fail|abort|cancel|time_?d?_?out|insufficient|interrupt": None,
}


def finish_of(*reasons: Any) -> Finish | None:
    """Return the first of a reply's reasons for stopping that is not a plain end. None if the provider broke off."""
    for reason in reasons:
        if isinstance(reason, str) and reason not in ("stop", "tool_calls", "tool_use", "end_turn"):
            for stems, finish in _FINISHES.items():
                if re.search(stems, reason[:100].lower()):
                    return finish
    return "stop"


def _number(digits: str) -> Decimal:
    try:
        return Decimal(digits)
    except ArithmeticError:
        return Decimal("Infinity")


def _integer(digits: str) -> int | Decimal:
    return int(digits) if len(digits) < 1000 else Decimal("Infinity")


_DECODER = json.JSONDecoder(parse_float=_number, parse_int=_integer, parse_constant=Decimal)


def parse_body(text: str) -> Any:
    """Parse a response, or return None. A number past all bounds is infinite, which spoils only one value."""
    try:
        body = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None
    return None if is_too_deep(body, text) else body


def is_too_deep(value: Any, text: str) -> bool:
    """Return whether `value`, which is `text` parsed, is nested so deeply that it could overflow the stack."""
    if text.count("[") + text.count("{") <= _DEEPEST_REPLY:
        return False
    level = [value]
    for _ in range(_DEEPEST_REPLY):
        groups = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        if not (level := [member for group in groups for member in group]):
            return False
    return True


def count(section: Any, *path: str) -> int:
    """Return a token count. Any level of a usage object may be missing, null or nonsense."""
    for key in path:
        if type(section) is not dict:
            return 0
        section = section.get(key)
    if type(section) in (Decimal, str) and re.fullmatch(r"[0-9]{1,9}(\.0)?", str(section)):
        section = int(Decimal(section))
    return section if type(section) is int and 0 < section <= _MOST_TOKENS else 0


def string(value: Any) -> str:
    """Return a member of a reply if it is a string, and otherwise ""."""
    return value if isinstance(value, str) else ""


def with_ids(calls: list[Call]) -> list[Call]:
    """Give each call its own id, since Gemini sends empty ones. Mistral wants exactly nine alphanumerics."""
    seen = set()
    for call in calls:
        if not call.id or call.id in seen:
            call.id = "c" + token_hex(4)
        seen.add(call.id)
    return calls


def parsed_arguments(call: Call) -> JsonObject | None:
    arguments = parse_body(call.arguments.strip() or "{}") if isinstance(call.arguments, str) else call.arguments
    return arguments if isinstance(arguments, dict) else None


def replayed(calls: list[Call]) -> Iterator[tuple[Call, Any]]:
    """Yield each call with arguments that parse, since some servers fail on a history whose arguments do not."""
    return ((call, parsed_arguments(call) or {}) for call in calls)
