"""Reading a number, a date, a time or a yes from a reviewer's cell. One that could mean two things is refused."""

import re
from datetime import date, time
from decimal import Decimal

from extract.grounding.dates import calendar_days, clock_of, plain_readings
from extract.grounding.numbers import LONGEST_NUMBER, number_readings
from extract.text import excerpt, lazy_pattern

# With the words that spreadsheets in other languages save for TRUE and FALSE.
TRUTH_WORDS = {
    **dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda"), True),
    **dict.fromkeys(("false", "falsch", "faux", "falso", "onwaar", "fałsz"), False),
}
_YES_OR_NO = {
    **TRUTH_WORDS,
    **dict.fromkeys(("yes", "y", "1", "ja", "oui", "sí", "si"), True),
    **dict.fromkeys(("no", "n", "0", "nein", "non"), False),
}

_GROUPED_BY_GAPS = lazy_pattern(r"[0-9]{1,3}(?:[\s'\u2019_][0-9]{3})+(?:[.,][0-9]+)?")
_TWO_WAYS = lazy_pattern(r"([1-9][0-9]{0,2})[.,]([0-9]{3})")
_SHORT_YEAR = lazy_pattern(r"[0-9]{1,2}([-/. ])(?:[0-9]{1,2}|[^\W\d]+)\1[0-9]{2}")
_MOMENT = lazy_pattern(
    r"(?P<day>.{6,30}?),?[ t](?P<clock>[0-9]{1,2}:[0-9:.,]+(?: ?[ap]\.?m\.?)?|[0-9]{1,2} ?[ap]\.?m\.?)"
    r" ?(?P<zone>z|utc|[-+][0-9]{2}(?::?[0-9]{2})?)?"
)


class Unreadable(Exception):
    """A cell that cannot be taken. The message tells the reviewer what to type."""

    def __init__(self, cell: str, why: str) -> None:
        super().__init__(f'"{excerpt(cell, 60)}" {why}')


def yes_or_no(cell: str) -> bool:
    if (meant := _YES_OR_NO.get(cell.casefold())) is None:
        raise Unreadable(cell, "is neither yes nor no; write one of those")
    return meant


def number(cell: str, *, whole: bool = False) -> Decimal:
    sign = "-" if cell.startswith(("-", "\u2212")) else ""
    digits = cell[1:].lstrip() if sign or cell.startswith("+") else cell
    if len(digits) > LONGEST_NUMBER:
        raise Unreadable(cell, "is too long for a number")
    if _GROUPED_BY_GAPS.fullmatch(digits):
        digits = re.sub(r"[^0-9.,]", "", digits)
    if found := _TWO_WAYS.fullmatch(digits):
        large, small = sign + found[1] + found[2], f"{sign}{found[1]}.{found[2]}".rstrip("0").rstrip(".")
        # A fourth decimal is the one way to show that these three are no thousands.
        padded = small if found[2].endswith("0") else f"{small}0"
        either = large if whole and "." in small else f"{large} or {padded}"
        raise Unreadable(cell, f"could mean {large} or {small}, depending on the country; write {either}")
    if readings := number_readings(digits):
        return readings.pop().copy_negate() if sign else readings.pop()
    example = "1250" if whole else "1250 or 12.5"
    raise Unreadable(cell, f"is not a number; write it in digits with no unit, such as {example}")


def day(cell: str) -> str:
    """Return the cell's day in ISO 8601, as `clock` and `moment` do for theirs."""
    text = _tidy(cell)
    # A spreadsheet's date cell is a midnight.
    if (found := _MOMENT.fullmatch(text)) and not found["zone"] and _clock(found["clock"], cell) == time():
        text = found["day"]
    return _day(text, cell).isoformat()


def clock(cell: str) -> str:
    # A spreadsheet's time cell is a time of its day zero.
    return _clock(re.sub("^1899-12-3[01] ", "", _tidy(cell)), cell).isoformat()


def moment(cell: str) -> str:
    text = _tidy(cell)
    if not (found := _MOMENT.fullmatch(text)):
        return f"{_day(text, cell, '2026-12-25 14:30')}T00:00:00"
    zone = found["zone"] or ""
    if zone:
        zone = "Z" if zone.isalpha() else f"{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
    return f"{_day(found['day'], cell, '2026-12-25 14:30')}T{_clock(found['clock'], cell)}{zone}"


def _tidy(cell: str) -> str:
    return " ".join(cell.lower().split())


def _day(text: str, cell: str, example: str = "2026-12-25") -> date:
    days = calendar_days(readings := plain_readings(text))
    if len(days) == 1:
        return days.pop()
    if days:
        first, second = sorted(days)
        both = f"{first.day} {first:%B} or {second.day} {second:%B}"
        raise Unreadable(cell, f"could mean {both}; write {first} or {second}")
    if readings:
        raise Unreadable(cell, "is no day in the calendar")
    if _SHORT_YEAR.fullmatch(text):
        raise Unreadable(cell, f"does not say which part is the year, or the century; write it like {example}")
    raise Unreadable(cell, f"is not a date; write it like {example}")


def _clock(text: str, cell: str) -> time:
    if (found := clock_of(text)) is None:
        raise Unreadable(cell, "has no time of day that can be read; write the time like 14:30")
    return found
