"""Making a model's own tool calls safe to send back."""

from collections.abc import Iterator
from secrets import token_hex
from typing import Any

from extract.backends.protocols.wire import Call
from extract.records import JsonObject
from extract.text import parse_json


def with_ids(calls: list[Call]) -> list[Call]:
    """Gemini sends empty ids, and results need distinct ones. Mistral wants exactly nine alphanumerics."""
    seen = set()
    for call in calls:
        if not call.id or call.id in seen:
            call.id = "c" + token_hex(4)
        seen.add(call.id)
    return calls


def parsed_arguments(call: Call) -> JsonObject | None:
    try:
        arguments = parse_json(call.arguments.strip() or "{}") if isinstance(call.arguments, str) else call.arguments
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def replayed(calls: list[Call]) -> Iterator[tuple[Call, Any]]:
    """Each call with arguments that parse, since some servers fail on a history whose arguments do not."""
    return ((call, parsed_arguments(call) or {}) for call in calls)
