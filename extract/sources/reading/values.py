"""Typed values from Parquet, SQL and JSON, as the text that a CSV of them would hold."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from extract.text import dump_json

_LARGEST_EXACT_FLOAT = 2**53


class JsonNumber(str):
    """A number as it was written, so that 1.10 stays 1.10."""

    __slots__ = ()


class JsonPairs(tuple[tuple[str, Any], ...]):
    """An object as it was written, so that a repeated key can be noticed."""

    __slots__ = ()


def as_text(value: Any, encoding: str) -> str | None:
    """Raises UnicodeError for bytes that are not text in `encoding`."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict | JsonPairs):
        return _as_json(value, encoding)
    if isinstance(value, float):
        # pandas stores a column of whole numbers as floats once one is missing, and the missing one as NaN.
        if value.is_integer() and abs(value) <= _LARGEST_EXACT_FLOAT:
            return str(int(value))
        return str(value) if value == value else None
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime) and value.tzinfo:
        return str(value.astimezone(UTC))
    if isinstance(value, bytes | memoryview):
        return str(value, encoding)
    return str(value)


def _as_json(value: Any, encoding: str) -> str:
    if isinstance(value, dict | JsonPairs):
        pairs = value.items() if isinstance(value, dict) else value
        return "{" + ", ".join(f"{dump_json(str(key))}: {_as_json(each, encoding)}" for key, each in pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_as_json(each, encoding) for each in value) + "]"
    if isinstance(value, JsonNumber):
        return value
    return dump_json(value if isinstance(value, int | float) else as_text(value, encoding))
