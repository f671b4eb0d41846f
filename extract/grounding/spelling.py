"""Numbers, dates and times as people write them, in a reviewer's cell or in a record's text.

A cell whose spelling could mean two things is refused. A spelling in a text is listed under each of its meanings.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from itertools import chain

from extract.grounding.folding import CharacterTable
from extract.records import Span
from extract.text import excerpt


class Unreadable(Exception):
    """A cell that cannot be taken. The message tells the reviewer what to type."""

    def __init__(self, cell: str, why: str) -> None:
        super().__init__(f'"{excerpt(cell, 60)}" {why}')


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

_GROUPED_BY_GAPS = re.compile(r"[0-9]{1,3}(?:[\s'\u2019_][0-9]{3})+(?:[.,][0-9]+)?")
_TWO_WAYS = re.compile(r"([1-9][0-9]{0,2})[.,]([0-9]{3})")
_UNGROUPED = re.compile(r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
# Groups of two are India's.
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*,[0-9]{3}|(?:,[0-9]{3})+))(?:\.(?P<part>[0-9]+))?"
    r"|(?P<dotted>[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,(?P<comma>[0-9]+))?"
)
_LONGEST_NUMBER = 1000

_YEAR_FIRST = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4})")
_SHORT_YEAR = re.compile(r"[0-9]{1,2}([-/. ])(?:[0-9]{1,2}|[^\W\d]+)\1[0-9]{2}")
_DAY, _MONTH = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]{3,})\.?"
_WITH_NAMES = [
    re.compile(rf"{first}[- ]{second},?[- ](?P<year>[0-9]{{4}})") for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
)
_CLOCK = r"([0-9]{1,2})(?::([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,6})[0-9]*)?)?)? ?(?:([ap])\.?m\.?)?"
_MOMENT = re.compile(
    r"(?P<day>.{6,30}?),?[ t](?P<clock>[0-9]{1,2}:[0-9:.,]+(?: ?[ap]\.?m\.?)?|[0-9]{1,2} ?[ap]\.?m\.?)"
    r" ?(?P<zone>z|utc|[-+][0-9]{2}(?::?[0-9]{2})?)?"
)


_NUMBER_IN_TEXT = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_WITH_GAPS_IN_TEXT = re.compile(
    r"(?<![0-9.,])[1-9][0-9]{0,2}(?:[ '\u2019\u02bc\u00b4`\u00a0\u2007\u2009\u202f][0-9]{3}){1,6}"
    r"(?:[.,][0-9]{1,9})?(?![0-9])"
)
_LIST_ITEM = re.compile(r"[^,]+")
_DATE_IN_TEXT = re.compile(
    r"(?<![0-9])(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{4}"
    r"|[0-9]{1,2}(?:st|nd|rd|th|\.)?[- ][^\W\d]{3,9}\.?,?[- ][0-9]{4}"
    r"|\b[^\W\d]{3,9}\.?[- ][0-9]{1,2}(?:st|nd|rd|th|\.)?,?[- ][0-9]{4})(?![0-9])",
    re.IGNORECASE,
)
_CLOCK_IN_TEXT = re.compile(
    r"(?<![0-9:.+])(?P<digits>[0-9]{1,2}(?:[:h][0-9]{2}(?::[0-9]{2})?|(?:\.[0-9]{2})?(?= ?[ap]\.?m\b)))(?![0-9])"
    r"(?P<half> ?[ap](?:\.m\.|\.?m\b))?",
    re.IGNORECASE,
)
_BARE_FRACTION = re.compile(r"(?<![\w.,)])\.[0-9]{1,9}(?![.,]?[0-9])")
_OTHER_SEPARATORS = {"\u066b": ".", "\u066c": ",", "\uff0e": ".", "\uff0c": ",", "\u00b7": "."}
# One character for one, so that offsets carry over.
_PLAIN_DIGITS = CharacterTable(lambda each: str(unicodedata.decimal(each, _OTHER_SEPARATORS.get(each, each))))


def numbers_in(text: str) -> Iterator[tuple[Decimal, Span]]:
    """Each number of a text, without its sign, in the digits of any script."""
    text = _in_plain_digits(text)
    for found in _NUMBER_IN_TEXT.finditer(text):
        yield from ((each, found.span()) for each in _number_readings(found[0]))
        # It may be a list, such as 2,19.99. `word_edges` knows where a comma parts two numbers.
        for item in _LIST_ITEM.finditer(text, *found.span()) if "," in found[0] else ():
            yield from ((each, item.span()) for each in _number_readings(item[0]))
    for found in _WITH_GAPS_IN_TEXT.finditer(text):
        yield _without_gaps(found[0]), found.span()
        # The first group may be a column of its own, as in "2 125 000,00". `whole_numbers` knows where.
        head, _, rest = found[0].partition(" ")
        if head.isdecimal() and _WITH_GAPS_IN_TEXT.fullmatch(rest):
            yield _without_gaps(rest), (found.end() - len(rest), found.end())
    yield from ((Decimal(found[0]), found.span()) for found in _BARE_FRACTION.finditer(text))


def _without_gaps(written: str) -> Decimal:
    return Decimal(re.sub("[^0-9.]", "", written.replace(",", ".")))


def is_one_number(digits: str) -> bool:
    return bool(_UNGROUPED.fullmatch(digits) or _GROUPED.fullmatch(digits))


def days_in(text: str) -> Iterator[tuple[date, Span]]:
    for found in _DATE_IN_TEXT.finditer(text):
        yield from ((each, found.span()) for each in _calendar_days(_readings(found[0].lower())))


def numbers_written(text: str) -> Iterator[tuple[Decimal, Span]]:
    """What `numbers_in` gives, and then 5k and numbers in English words."""
    # Here, since its patterns are slow to compile and most runs never need them.
    from extract.grounding.number_words import numbers_in_words, scale_after

    text = _in_plain_digits(text)
    for value, (start, end) in numbers_in(text):
        yield value, (start, end)
        if scale := scale_after(text, start, end):
            yield value * scale[0], (start, scale[1])
    yield from numbers_in_words(text)


def days_written(text: str) -> Iterator[tuple[date, Span]]:
    """What `days_in` gives and the forms of `date_forms`, in the text's order, each reading once."""
    # Here, since its patterns are slow to compile and most runs never need them.
    from extract.grounding.date_forms import date_readings

    text = _in_plain_digits(text)
    wider = ((day, span) for reading, span in date_readings(text) for day in _calendar_days([reading]))
    return iter(sorted(dict.fromkeys(chain(wider, days_in(text))), key=lambda each: each[1]))


def clocks_written(text: str) -> Iterator[tuple[time, Span]]:
    """Times of day, such as 14:30, 2.30 pm and 14h30."""
    for found in _CLOCK_IN_TEXT.finditer(_in_plain_digits(text)):
        digits = re.sub("[.h]", ":", found["digits"].lower())
        with suppress(Unreadable):
            yield _clock(digits + (found["half"] or "").strip().lower(), found[0]), found.span()


def _in_plain_digits(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN_DIGITS)


def yes_or_no(cell: str) -> bool:
    if (meant := _YES_OR_NO.get(cell.casefold())) is None:
        raise Unreadable(cell, "is neither yes nor no; write one of those")
    return meant


def number(cell: str, *, whole: bool = False) -> Decimal:
    sign = "-" if cell.startswith(("-", "\u2212")) else ""
    digits = cell[1:].lstrip() if sign or cell.startswith("+") else cell
    if len(digits) > _LONGEST_NUMBER:
        raise Unreadable(cell, "is too long for a number")
    if _GROUPED_BY_GAPS.fullmatch(digits):
        digits = re.sub(r"[^0-9.,]", "", digits)
    if found := _TWO_WAYS.fullmatch(digits):
        large, small = sign + found[1] + found[2], f"{sign}{found[1]}.{found[2]}".rstrip("0").rstrip(".")
        # A fourth decimal is the one way to show that these three are no thousands.
        padded = small if found[2].endswith("0") else f"{small}0"
        either = large if whole and "." in small else f"{large} or {padded}"
        raise Unreadable(cell, f"could mean {large} or {small}, depending on the country; write {either}")
    if readings := _number_readings(digits):
        return readings.pop().copy_negate() if sign else readings.pop()
    example = "1250" if whole else "1250 or 12.5"
    raise Unreadable(cell, f"is not a number; write it in digits with no unit, such as {example}")


def _number_readings(digits: str) -> set[Decimal]:
    """A number has a decimal point or a decimal comma, and may have the other one between its thousands."""
    if len(digits) > _LONGEST_NUMBER:
        return set()
    readings = {Decimal(digits.replace(",", "."))} if _UNGROUPED.fullmatch(digits) else set()
    if found := _GROUPED.fullmatch(digits):
        units = re.sub("[.,]", "", found["whole"] or found["dotted"])
        readings.add(Decimal(f"{units}.{found['part'] or found['comma'] or ''}"))
    return readings


def day(cell: str) -> str:
    """As ISO 8601, like `clock` and `moment`."""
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
    days = _calendar_days(readings := _readings(text))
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


def _calendar_days(readings: Iterable[tuple[str | int, str | int, str | int]]) -> set[date]:
    days = set()
    for year, month, day_of_month in readings:
        with suppress(ValueError):
            days.add(date(int(year), int(month), int(day_of_month)))
    return days


def _readings(text: str) -> list[tuple[str, str | int, str]]:
    """Each year, month and day that the text could stand for."""
    if found := _YEAR_FIRST.fullmatch(text):
        return [(found[1], found[2], found[3])]
    if found := _YEAR_LAST.fullmatch(text):
        first, separator, second, year = found.groups()
        # Countries that write dots put the day first.
        is_day_first = separator == "." and int(second) <= 12
        return [(year, second, first)] if is_day_first else [(year, second, first), (year, first, second)]
    return [
        (found["year"], month, found["day"])
        for pattern in _WITH_NAMES
        if (found := pattern.fullmatch(text))
        for names in _MONTH_NAMES
        for month, name in enumerate(names.split(), 1)
        if name.startswith(found["month"])
    ]


def _clock(text: str, cell: str) -> time:
    if (found := re.fullmatch(_CLOCK, text)) and (found[2] or found[5]):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        if found[5] and 1 <= hour <= 12:
            hour = hour % 12 + 12 * (found[5] == "p")
        elif found[5]:
            hour = 24
        if hour < 24 and minute < 60 and second < 60:
            return time(hour, minute, second, int((found[4] or "").ljust(6, "0")))
    raise Unreadable(cell, "has no time of day that can be read; write the time like 14:30")
