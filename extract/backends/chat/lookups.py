"""Checking a model's look-up calls, and the results that go back to it."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from extract.backends.http import Call, Round, parsed_arguments
from extract.config.secrets import strike, with_urls_masked
from extract.schema.validation import Schema, errors_of
from extract.text import dump_json, excerpt

MAX_CALLS_A_ROUND = 16
MAX_RESULT_CHARACTERS = 8000


def success(value: Any) -> str:
    result = dump_json({"ok": True, "result": to_jsonable_python(value, fallback=str, inf_nan_mode="null")})
    if len(result) > MAX_RESULT_CHARACTERS:
        return failure("result_too_large", f"The result is over {MAX_RESULT_CHARACTERS:,} characters. Ask for less.")
    return result


def failure(code: str, message: str) -> str:
    """Return an error as a result. URLs are masked, since they may hold a look-up's own key, unknown to us."""
    return dump_json({"ok": False, "error_code": code, "message": excerpt(with_urls_masked(strike(message)), 1000)})


def signature(call: Call) -> str:
    """Return a text that is the same for two calls that mean the same."""
    arguments = parsed_arguments(call)
    shown = (
        call.arguments if arguments is None else json.dumps(arguments, sort_keys=True, ensure_ascii=False, default=str)
    )
    return f"{call.name} {shown}"


def earlier_results(turns: Iterable[str | Round]) -> dict[str, str]:
    rounds = (turn for turn in turns if isinstance(turn, Round))
    return {signature(call): result for turn in rounds for call, result in zip(turn.calls, turn.results, strict=True)}


def arguments_or_failure(schema: Schema, call: Call) -> dict[str, Any] | str:
    """Return the keyword arguments to call the look-up with, or the result that says why not."""
    if call.name == schema.name:
        return failure("answer_too_early", f"Read the look-up results first, then call `{schema.name}` on its own.")
    if call.name not in schema.lookups:
        return failure("unknown_tool", f"There is no `{call.name}`. There are: {', '.join(schema.lookups)}.")
    if (arguments := parsed_arguments(call)) is None:
        return failure("invalid_json", f"The arguments are not a JSON object: {call.arguments}")
    try:
        return schema.lookups[call.name].arguments(dump_json(arguments))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" for detail in errors_of(error))
        return failure("invalid_arguments", "; ".join(problems))
    except Exception as error:
        return failure("exception", f"{type(error).__name__}: {error}")
