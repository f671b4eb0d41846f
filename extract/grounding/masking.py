"""Whether a row hides something that the model answered. Evidence and the report must not give that away.

A mask cannot be told from other changes, so a change counts as one unless it is known to lose nothing.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from importlib import resources
from typing import Any

from extract.grounding.folding import folded
from extract.grounding.locate import TextIndex, as_number, scalars_by_path, scalars_of
from extract.records import FieldPath, JsonObject, without_positions
from extract.text import lazy_pattern

_SAYS_NOTHING = ("", "na", "none", "null", "unknown")
SHORTEST_LIKENESS = 4
# As a phone number gains its country's code, or a link its https://www.
_MOST_ADDED = 8
_CODE = lazy_pattern(r"(?!(.)\1+\Z|(?:NA|NN|NIL|PII|PHI|N/A)\Z)[A-Z]{2,3}")
_NAME = lazy_pattern(r"[^\W\d_]+(?:[ -][^\W\d_]+){0,3}")
# A field such as ship_to_country, currency_code or unit_of_measure, but not country_manager.
_HOLDS_A_CODE = lazy_pattern(
    r"(?<![a-z])(?:countr(?:y|ies)|nationality|currenc(?:y|ies)|(?:state|province|lang|language|unit)s?)"
    r"(?:\Z|_?(?:code|iso|of_))",
    re.IGNORECASE,
)
_MASKED_CHARACTERS = lazy_pattern(r"[*•●]{3,}|x{4,}|\[redacted\]", re.IGNORECASE)
_MOST_COMPARED = 50


def is_shown_by(given: Any, stored: Any, field: str = "") -> bool:
    """Whether the stored value says all that the given one does, if in another form."""
    ours, theirs = _essence(given), _essence(stored)
    if ours == theirs or (len(ours) >= SHORTEST_LIKENESS and ours in theirs and len(theirs) - len(ours) <= _MOST_ADDED):
        return True
    if isinstance(stored, datetime):
        with suppress(ValueError):
            return _is_the_same_moment(datetime.fromisoformat(str(given)), stored)
    if isinstance(stored, float | Decimal) and as_number(given) is not None:
        return float(given) == float(stored)
    return _is_its_code(str(given), stored, field) or _is_its_spelling(str(given), stored)


def hides_any(answer: JsonObject, values: Mapping[FieldPath, Any], is_declared: Callable[[FieldPath], bool]) -> bool:
    """Whether a row's values mask or leave out any value of the answer that they were made from."""
    stored = {path: member for above, value in values.items() for path, member in scalars_by_path(value, above)}
    by_field = defaultdict[FieldPath, dict[str, Any]](dict)
    for path, value in stored.items():
        by_field[without_positions(path)][_essence(value)] = value
    for path, given in scalars_by_path(answer):
        # A validator may sort a list, so any item's value will do.
        in_field, essence = by_field[without_positions(path)], _essence(given)
        if essence in in_field or essence in _SAYS_NOTHING or isinstance(values.get(path), bool):
            continue
        likely = [stored[path]] if path in stored else []
        likely += in_field.values() if len(in_field) <= _MOST_COMPARED else ()
        name = str(without_positions(path)[-1])
        if not any(is_shown_by(given, value, name) for value in likely) and is_declared(path):
            return True
    return False


def is_masked_by_the_model(answer: JsonObject, text: str) -> bool:
    """Whether the answer has a value such as ****1111 that the text lacks, as instructions may ask for."""
    strings = (value for value in scalars_of(answer) if isinstance(value, str))
    return any(mask not in text for value in strings for mask in _MASKED_CHARACTERS.findall(value))


def _essence(value: Any) -> str:
    """Return a value's letters and digits, so that a number is the same in cents or in percent."""
    number = as_number(value)
    essence = "".join(filter(str.isalnum, folded(str(value) if number is None else f"{number:f}")))
    is_text = number is None or (isinstance(value, str) and "." not in value)
    return (essence.lstrip("0") if is_text else essence.strip("0")) or essence[:1]


def _is_the_same_moment(given: datetime, stored: datetime) -> bool:
    """Whether they are one moment, or differ only by the zone that a validator gave to a clock time."""
    shift = abs(given.replace(tzinfo=given.tzinfo or UTC) - stored.replace(tzinfo=stored.tzinfo or UTC))
    is_a_zone = not given.tzinfo and shift < timedelta(hours=15) and not shift % timedelta(minutes=15)
    return not shift or (is_a_zone and stored.time() != time())


def _is_its_code(given: str, stored: Any, field: str) -> bool:
    """Whether it is that country's code, or a code in a field for codes. Any other capitals may be a mask."""
    if not (isinstance(stored, str) and _CODE.fullmatch(stored) and _NAME.fullmatch(given)):
        return False
    return bool(_HOLDS_A_CODE.search(field)) or _essence(given) == _countries().get(stored)


@cache
def _countries() -> dict[str, str]:
    """Return the letters of each country's English name, by its ISO 3166 code."""
    lines = resources.files("tzdata.zoneinfo").joinpath("iso3166.tab").read_text(encoding="utf-8").splitlines()
    return {line[:2]: _essence(line[3:]) for line in lines if not line.startswith("#")}


def _is_its_spelling(given: str, stored: Any) -> bool:
    """Whether the given string only spells the stored value, as "3rd May 26" does a date."""
    for start, end in TextIndex(given).places(stored)[:1]:
        rest = _essence(given[:start] + " " + given[end:])
        is_a_unit = rest.isalpha() and len(rest) <= 3 and as_number(stored) is not None
        return is_a_unit or not any(map(str.isalnum, given[:start] + given[end:]))
    return False
