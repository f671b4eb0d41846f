"""Days and times as a text writes them. A spelling that could mean two things is listed under each of its meanings.

The plain forms of a day have a year of four digits, and English or German names. The loose forms are all the others,
which are too unsure for a reviewer's cell and for `Verbatim`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, time
from functools import cache
from itertools import chain

from extract.grounding.folding import folded
from extract.grounding.numbers import in_plain_digits
from extract.records import Span
from extract.text import lazy_pattern

_YEAR_FIRST = lazy_pattern(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
_YEAR_LAST = lazy_pattern(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4})")
_DAY_NUMBER, _MONTH = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?", r"(?P<month>[^\W\d]{3,})\.?"
_WITH_NAMES = [
    lazy_pattern(rf"{first}[- ]{second},?[- ](?P<year>[0-9]{{4}})")
    for first, second in ((_DAY_NUMBER, _MONTH), (_MONTH, _DAY_NUMBER))
]
_CLOCK = r"([0-9]{1,2})(?::([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,6})[0-9]*)?)?)? ?(?:([ap])\.?m\.?)?"
_DATE_IN_TEXT = lazy_pattern(
    r"(?<![0-9])(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{4}"
    r"|[0-9]{1,2}(?:st|nd|rd|th|\.)?[- ][^\W\d]{3,9}\.?,?[- ][0-9]{4}"
    r"|\b[^\W\d]{3,9}\.?[- ][0-9]{1,2}(?:st|nd|rd|th|\.)?,?[- ][0-9]{4})(?![0-9])",
    re.IGNORECASE,
)
_CLOCK_IN_TEXT = lazy_pattern(
    r"(?<![0-9:.+])(?P<digits>[0-9]{1,2}(?:[:h][0-9]{2}(?::[0-9]{2})?|(?:\.[0-9]{2})?(?= ?[ap]\.?m\b)))(?![0-9])"
    r"(?P<half> ?[ap](?:\.m\.|\.?m\b))?",
    re.IGNORECASE,
)

# A year, a month and a day, which need not be in the calendar.
Reading = tuple[int, int, int]

_MONTHS = (
    "january february march april may june july august september october november december",
    "januar/jänner februar märz/maerz/mrz april mai juni juli august september oktober november dezember",
    "janvier février/fevrier mars avril mai juin juillet août/aout septembre octobre novembre décembre/decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "januari februari mars/marts april maj juni juli augusti september oktober november desember",
    "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta "
    "marraskuuta joulukuuta",
    "stycznia/styczeń lutego/luty marca/marzec kwietnia/kwiecień maja czerwca/czerwiec lipca/lipiec sierpnia/sierpień "
    "września/wrzesień października listopada grudnia/grudzień",
    "ledna února března dubna května června července srpna září října listopadu prosince",
    "január február március április május június július augusztus szeptember október november december",
    "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie",
    "ocak şubat mart nisan may\u0131s haziran temmuz ağustos eylül ekim kas\u0131m aral\u0131k",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня",
    "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου "
    "δεκεμβρίου",
)
# The plain forms have the English and the German names, without their variants.
_MONTH_NAMES = [re.sub(r"/\S+", "", names) for names in _MONTHS[:2]]
_FULL_NAMES = {*" ".join(_MONTHS).replace("/", " ").split(), *(name[:3] for name in _MONTHS[0].split()), "sept"}
_ORDINAL_WORDS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ORDINALS = {word: day for day, word in enumerate(_ORDINAL_WORDS.split(), 1)}
_ORDINALS |= {f"twenty{word}": 20 + day for word, day in _ORDINALS.items() if day < 10}
_ORDINALS |= {"thirtieth": 30, "thirtyfirst": 31}

# No piece of a longer run of digits, such as a phone number, a version or an amount.
_STARTS = r"(?<![0-9])(?<![0-9][-/.,:])"
_ENDS = r"(?![0-9]|[-/.,:][0-9])"
_YEAR = "[12][0-9]{3}"
_IN_DIGITS = [
    lazy_pattern(pattern)
    for pattern in (
        rf"{_STARTS}(?P<a>[0-9]{{1,2}})(?P<gap>[-/.])(?P<b>[0-9]{{1,2}})(?P=gap)(?P<c>[0-9]{{2}})"
        r"(?![0-9]|(?P=gap)[0-9])",
        rf"{_STARTS}(?P<a>[0-9]{{1,2}})(?P<gap> ?[-/.] ?| )(?P<b>[0-9]{{1,2}})(?P=gap)(?P<c>{_YEAR}){_ENDS}",
        rf"{_STARTS}(?P<a>{_YEAR})(?P<gap> ?[-/.] ?| )(?P<b>[0-9]{{1,2}})(?P=gap)(?P<c>[0-9]{{1,2}}){_ENDS}",
        rf"{_STARTS}(?P<a>(?:19|20)[0-9]{{2}})(?P<b>[01][0-9])(?P<c>[0-3][0-9]){_ENDS}",
        rf"{_STARTS}(?P<a>[0-3][0-9])(?P<b>[0-3][0-9])(?P<c>(?:19|20)[0-9]{{2}}){_ENDS}",
        rf"(?<![0-9])(?P<a>{_YEAR}) ?[年년] ?(?P<b>[0-9]{{1,2}}) ?[月월] ?(?P<c>[0-9]{{1,2}})(?![0-9])(?: ?[日일号])?",
    )
]

_WORD = lazy_pattern(r"(?:[^\W\d_]|[\u0300-\u036f]){3,}")
_DAY = (
    rf"(?P<day>[0-9]{{1,2}}(?![0-9])|\b(?:(?:twenty|thirty)[- ])?(?:{'|'.join(_ORDINALS)})\b)"
    r"(?:st|nd|rd|th|er|º|°|\.º?)?"
)
_GAP = r"(?:\s{0,3}[-/.,]?\s{0,3})"
_THEN_YEAR = (
    rf"\.?{_GAP}(?:(?:of|del?)\s{{1,3}})?['\u2019]?(?P<year>{_YEAR}(?![0-9])|[0-9]{{2}}(?![0-9]|[.,:][0-9]|\s?[ap]m\b))"
)
_DAY_BEFORE = lazy_pattern(rf"(?<![0-9])(?<![0-9][.,:]){_DAY}{_GAP}(?:(?:day\s)?(?:of|de)\s{{1,3}})?\Z", re.IGNORECASE)
_RANGE_BEFORE = lazy_pattern(rf"{_STARTS}{_DAY} ?(?:[-\u2013]|to|and|bis|au|al) ?\Z", re.IGNORECASE)
_YEAR_BEFORE = lazy_pattern(rf"{_STARTS}(?P<year>{_YEAR}){_GAP}\Z")
_YEAR_AFTER = lazy_pattern(_THEN_YEAR, re.IGNORECASE)
_DAY_AFTER = lazy_pattern(rf"{_GAP}{_DAY}", re.IGNORECASE)
_DAY_AND_YEAR_AFTER = lazy_pattern(rf"{_GAP}(?:the\s)?{_DAY}{_THEN_YEAR}", re.IGNORECASE)
# How far before a month's name its day may start.
_REACH = 32


def days_in(text: str) -> Iterator[tuple[date, Span]]:
    """Yield each day that a text has in a plain form."""
    for found in _DATE_IN_TEXT.finditer(text):
        yield from ((day, found.span()) for day in calendar_days(plain_readings(found[0].lower())))


def days_written(text: str) -> Iterator[tuple[date, Span]]:
    """Yield each day that a text has in a plain or a loose form, in the text's order, each reading once."""
    text = in_plain_digits(text)
    wider = ((day, span) for reading, span in _loose_readings(text) for day in calendar_days([reading]))
    return iter(sorted(dict.fromkeys(chain(wider, days_in(text))), key=lambda pair: pair[1]))


def clocks_written(text: str) -> Iterator[tuple[time, Span]]:
    """Yield each time of day, such as 14:30, 2.30 pm and 14h30."""
    for found in _CLOCK_IN_TEXT.finditer(in_plain_digits(text)):
        digits = re.sub("[.h]", ":", found["digits"].lower())
        if (clock := clock_of(digits + (found["half"] or "").strip().lower())) is not None:
            yield clock, found.span()


def days_without_a_year(text: str) -> Iterator[Span]:
    """Yield places such as "2 May". Only English names count in short, since "2 set" is seldom September's."""
    for word in _WORD.finditer(text):
        if word[0].lower() in _FULL_NAMES:
            if day := _DAY_BEFORE.search(text, max(word.start() - _REACH, 0), word.start()):
                yield day.start(), word.end()
            elif day := _DAY_AFTER.match(text, word.end()):
                yield word.start(), day.end()


def calendar_days(readings: Iterable[tuple[str | int, str | int, str | int]]) -> set[date]:
    days = set()
    for year, month, day_of_month in readings:
        with suppress(ValueError):
            days.add(date(int(year), int(month), int(day_of_month)))
    return days


def plain_readings(text: str) -> list[tuple[str, str | int, str]]:
    """Return each year, month and day that the text could stand for."""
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


def clock_of(text: str) -> time | None:
    if (found := re.fullmatch(_CLOCK, text)) and (found[2] or found[5]):
        hour, minute, second = (int(part or 0) for part in found.groups()[:3])
        if found[5] and 1 <= hour <= 12:
            hour = hour % 12 + 12 * (found[5] == "p")
        elif found[5]:
            hour = 24
        if hour < 24 and minute < 60 and second < 60:
            return time(hour, minute, second, int((found[4] or "").ljust(6, "0")))
    return None


def _loose_readings(text: str) -> Iterator[tuple[Reading, Span]]:
    """Yield the readings of the loose forms. Of one spelling, day-first comes first, and this century."""
    for pattern in _IN_DIGITS:
        for found in pattern.finditer(text):
            yield from ((reading, found.span()) for reading in _orders(found["a"], found["b"], found["c"]))
    months = _months_by_name()
    for word in _WORD.finditer(text):
        if named := months.get(folded(word[0])):
            for year, day, span in _around_a_month(text, *word.span()):
                number = int(day) if day.isdigit() else _ORDINALS.get(folded(day).replace("-", ""), 0)
                yield from (((full_year, month, number), span) for full_year in _years(year) for month in named)


def _orders(first: str, second: str, third: str) -> Iterator[Reading]:
    if len(first) < 4:
        yield from ((year, int(second), int(first)) for year in _years(third))
        yield from ((year, int(first), int(second)) for year in _years(third))
    if len(first) > 1 and len(third) < 4:
        yield from ((year, int(second), int(third)) for year in _years(first))


def _years(digits: str) -> list[int]:
    year = int(digits)
    if len(digits) == 4:
        return [year]
    # 45 may be a year of birth, or the end of a lease.
    return [2000 + year] * (year < 70) + [1900 + year] * (year >= 30)


def _around_a_month(text: str, start: int, end: int) -> Iterator[tuple[str, str, Span]]:
    """Yield each year and day that stand with the month's name."""
    reach = max(start - _REACH, 0)
    if (year := _YEAR_AFTER.match(text, end)) and (day := _DAY_BEFORE.search(text, reach, start)):
        yield year["year"], day["day"], (day.start(), year.end())
        # The first day of "3-5 May 2026".
        if earlier := _RANGE_BEFORE.search(text, max(day.start() - _REACH, 0), day.start()):
            yield year["year"], earlier["day"], (earlier.start(), year.end())
    if both := _DAY_AND_YEAR_AFTER.match(text, end):
        yield both["year"], both["day"], (start, both.end())
    elif (day := _DAY_AFTER.match(text, end)) and (year := _YEAR_BEFORE.search(text, reach, start)):
        yield year["year"], day["day"], (year.start(), day.end("day"))


@cache
def _months_by_name() -> dict[str, list[int]]:
    """Return folded names, and their short forms of three to five letters."""
    months = defaultdict[str, set[int]](set)
    for language in _MONTHS:
        for month, names in enumerate(language.split(), 1):
            for name in names.split("/"):
                for form in (name, name.upper(), name[:3], name[:4], name[:5]):
                    months[folded(form)].add(month)
    # Finland's November starts as March does elsewhere, and Finns do not shorten it so.
    months["mar"] = {3}
    return {name: sorted(numbers) for name, numbers in months.items()}
