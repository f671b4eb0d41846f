"""An appointment's times in its own zone, and how it repeats. The structures are those of MS-OXOCAL."""

import calendar
import struct
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from extract.sources.documents.mail.events import WEEKDAYS, Fields, moment, repetition, whole_days
from extract.sources.documents.mail.outlook.item import APPOINTMENT, EPOCH, Cursor, Item
from extract.sources.reading import Unreadable

_START, _END, _ALL_DAY, _PATTERN, _PATTERN_IN_WORDS = (
    (APPOINTMENT, n) for n in (0x820D, 0x820E, 0x8215, 0x8216, 0x8232)
)
_ZONE, _ZONE_NAME, _START_ZONE, _END_ZONE = ((APPOINTMENT, number) for number in (0x8233, 0x8234, 0x825E, 0x825F))
# A zone's minutes behind UTC, what winter and summer add to those, and when each of the two begins.
_RULE, _OLD_RULE = struct.Struct("<6xH14x3i16s16s"), struct.Struct("<3i2x16s2x16s")

_YEARLY = 0x200D
_BY_DAYS, _BY_WEEKDAYS, _BY_NTH_WEEKDAY, _BY_LAST_DAY = 0, 1, (0x3, 0xB), (0x4, 0xC)
_ENDS_ON_A_DAY, _ENDS_BY_COUNT = 0x2021, 0x2022
# The calendars whose months are the Gregorian ones.
_GREGORIAN = (0, 1, 2, 3, 4, 5, 7, 9, 10, 11, 12)
_MINUTES_IN_A_DAY = 1_440
# The bits that say what a changed occurrence has of its own. Two are texts, and the others four bytes each.
_OWN_VALUES, _OWN_TEXTS = (0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x100), (0x01, 0x10)


def times_of(item: Item) -> Fields:
    start, end = item.time(_START, 0x0060), item.time(_END, 0x0061)
    if not start:
        return []
    first = in_its_zone(item, start)
    last = end and _in_zone(item, end, item.binary(_END_ZONE) or item.binary(_START_ZONE))
    if item.number(_ALL_DAY):
        # Its times are midnights in a zone that the file may not name.
        noon = timedelta(hours=12)
        fields = whole_days((first[0] + noon).date(), ((last or first)[0] - noon).date())
    else:
        fields = [("Start", moment(*first)), ("End", moment(*last) if last else "")]
    if pattern := item.binary(_PATTERN):
        return fields + repetition_of(item, pattern)
    return [*fields, ("Repeats", item.text(_PATTERN_IN_WORDS))]


def in_its_zone(item: Item, time: datetime) -> tuple[datetime, str]:
    """Return a time in the zone that the item starts in, and that zone's name."""
    return _in_zone(item, time, item.binary(_START_ZONE))


def _in_zone(item: Item, time: datetime, definition: bytes) -> tuple[datetime, str]:
    size = 2 * int.from_bytes(definition[6:8], "little")
    name, listed = definition[8 : 8 + size].decode("utf-16le", "replace"), definition[10 + size :]
    # Each rule holds from its year on.
    if rules := list(_RULE.iter_unpack(listed[: len(listed) // _RULE.size * _RULE.size])):
        rule = next((rule for rule in reversed(rules) if rule[0] <= time.year), rules[0])[1:]
    elif len(item.binary(_ZONE)) >= _OLD_RULE.size:
        name, rule = item.text(_ZONE_NAME), _OLD_RULE.unpack_from(item.binary(_ZONE))
    else:
        return time, ""
    bias, winter_bias, summer_bias, winter, summer = rule
    in_winter, in_summer = (timezone(timedelta(minutes=-bias - more)) for more in (winter_bias, summer_bias))
    ends, begins = _change(winter, time.year, in_summer), _change(summer, time.year, in_winter)
    # South of the equator, summer begins later in the year than it ends.
    is_summer = begins and ends and (begins <= time < ends if begins < ends else not ends <= time < begins)
    return time.astimezone(in_summer if is_summer else in_winter), name


def _change(rule: bytes, year: int, zone_before: timezone) -> datetime | None:
    """Return when the clocks change in a year: on a month's nth weekday, of which the fifth is the last."""
    fixed_year, month, weekday, nth, hour, minute = struct.unpack_from("<6H", rule)
    if not month:
        return None
    days = [day for day, own in calendar.Calendar().itermonthdays2(year, month) if day and (own + 1) % 7 == weekday]
    day = nth if fixed_year else days[min(nth, len(days)) - 1]
    return datetime(year, month, day, hour, minute, tzinfo=zone_before).astimezone(UTC)


def repetition_of(item: Item, pattern: bytes) -> Fields:
    """Return how an appointment or a task repeats, and which occurrences were cancelled or changed."""
    try:
        return _repetition(item, Cursor(pattern))
    except (EOFError, OverflowError):
        if not (in_words := item.text(_PATTERN_IN_WORDS)):
            raise Unreadable("Its recurrence is damaged. Open it in Outlook, and save it again.") from None
        return [("Repeats", in_words)]


def _repetition(item: Item, cursor: Cursor) -> Fields:
    _, frequency, kind, calendar_kind, _, period, _ = map(cursor.number, (4, 2, 2, 2, 4, 4, 4))
    rule = _days(cursor, kind, period)
    end, count, _ = map(cursor.number, (4, 4, 4))
    removed = [_local(cursor).date() for _ in range(cursor.number())]
    cursor.take(4 * cursor.number())
    first, last = _local(cursor).date(), _local(cursor).date()
    if frequency == _YEARLY:
        rule |= {"FREQ": ["YEARLY"], "INTERVAL": [max(period // 12, 1)], "BYMONTH": [first.month]}
    if end in (_ENDS_ON_A_DAY, _ENDS_BY_COUNT):
        rule |= {"UNTIL": [last], "COUNT": [count] if end == _ENDS_BY_COUNT else []}
    changes = _changes(cursor) if cursor.left else []
    cancelled = sorted(set(removed) - {planned.date() for planned, _, _ in changes})
    in_words = "" if calendar_kind in _GREGORIAN else item.text(_PATTERN_IN_WORDS) or "by another calendar"
    return [
        ("Repeats", in_words or repetition(rule)),
        ("Not on", "; ".join(map(moment, cancelled))),
        *(("Changed", f"{moment(old)} is now {moment(new)} to {moment(to)}") for old, new, to in changes),
    ]


def _days(cursor: Cursor, kind: int, period: int) -> dict[str, list[Any]]:
    if kind == _BY_DAYS:
        return {"FREQ": ["DAILY"], "INTERVAL": [max(period // _MINUTES_IN_A_DAY, 1)]}
    which = cursor.number()
    weekdays = [code for number, code in enumerate(WEEKDAYS, 1) if which & 1 << number % 7]
    if kind == _BY_WEEKDAYS:
        # "Every weekday" may have its period in minutes, as other daily patterns do.
        return {"FREQ": ["WEEKLY"], "INTERVAL": [period if period < _MINUTES_IN_A_DAY else 1], "BYDAY": weekdays}
    monthly: dict[str, list[Any]] = {"FREQ": ["MONTHLY"], "INTERVAL": [period]}
    if kind in _BY_NTH_WEEKDAY:
        return monthly | {"BYDAY": weekdays, "BYSETPOS": [-1 if (nth := cursor.number()) == 5 else nth]}
    return monthly | {"BYMONTHDAY": [-1 if kind in _BY_LAST_DAY else which]}


def _changes(cursor: Cursor) -> list[tuple[datetime, datetime, datetime]]:
    """Return each changed occurrence's planned start, and its new start and end. The rest of it is an attached item."""
    changes = []
    cursor.take(16)
    for _ in range(cursor.number(2)):
        start, end, planned, own = _local(cursor), _local(cursor), _local(cursor), cursor.number(2)
        changes.append((planned, start, end))
        for bit in (bit for bit in _OWN_VALUES if own & bit):
            value = cursor.number()
            cursor.take(value >> 16 if bit in _OWN_TEXTS else 0)
    return changes


def _local(cursor: Cursor) -> datetime:
    return EPOCH + timedelta(minutes=cursor.number())
