"""How the times of a meeting or a task are worded, be it Outlook's or an invitation's."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

# A label, and its value. One with no value is not shown.
Fields = list[tuple[str, str]]
# The parts of an iCalendar RRULE, such as {"FREQ": ["WEEKLY"], "BYDAY": ["MO"]}.
Rule = Mapping[str, Sequence[Any]]

# The names are spelled out here, since `strftime` would follow the machine's language.
WEEKDAYS = {"MO": "Monday", "TU": "Tuesday", "WE": "Wednesday", "TH": "Thursday", "FR": "Friday", "SA": "Saturday"}
WEEKDAYS["SU"] = "Sunday"
_MONTHS = ("January", "February", "March", "April", "May", "June", "July", "August", "September", "October")
_MONTHS_BY_NUMBER = dict(enumerate((*_MONTHS, "November", "December"), 1))
_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last", -2: "second last"}
_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_WORDED = ("FREQ", "INTERVAL", "BYDAY", "BYSETPOS", "BYMONTHDAY", "BYMONTH", "COUNT", "UNTIL", "WKST")


def lines_of(fields: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{label}: {', '.join(filter(None, value.splitlines()))}" for label, value in fields if value)


def moment(when: date | None, zone: str = "") -> str:
    """Return a day or a time, as in "Monday 2027-03-01 09:00 UTC+01:00 (Europe/Berlin)"."""
    if when is None:
        return ""
    day = f"{list(WEEKDAYS.values())[when.weekday()]} {when.isoformat()[:10]}"
    if not isinstance(when, datetime):
        return day
    offset = f"UTC{when.isoformat(timespec='seconds')[19:]}".removesuffix("+00:00") if when.tzinfo else ""
    return " ".join(filter(None, (day, f"{when:%H:%M}", offset, f"({zone})" if zone not in ("", "UTC") else "")))


def whole_days(first: date, last: date) -> Fields:
    return [("Start", f"{moment(first)}, all day"), ("End", f"{moment(max(first, last))}, all day")]


def repetition(rule: Rule) -> str:
    """Return a rule in words, as in "every 2 weeks on Monday, Friday, 10 times"."""
    frequency, interval = str(rule.get("FREQ", [""])[0]), int(rule.get("INTERVAL", [1])[0])
    unit = _UNITS.get(frequency, frequency.lower())
    words = [f"every {unit}" if interval == 1 else f"every {interval} {unit}s"]
    days = ", ".join(map(_weekday, map(str, rule.get("BYDAY", ()))))
    if places := " and ".join(map(_ordinal, rule.get("BYSETPOS", ()))):
        days = f"the {places} of {days}" if "," in days else f"the {places} {days}"
    dates = ", ".join(f"day {day}" if day > 0 else f"the {_ordinal(day)} day" for day in rule.get("BYMONTHDAY", ()))
    months = ", ".join(_MONTHS_BY_NUMBER.get(month, str(month)) for month in rule.get("BYMONTH", ()))
    words += [f"{word} {value}" for word, value in (("on", days), ("on", dates), ("in", months)) if value]
    ends = [f"{count} time{'s' * (count != 1)}" for count in rule.get("COUNT", ())]
    ends += [f"until {moment(last)}" for last in rule.get("UNTIL", ())]
    others = [f"{name}={','.join(map(str, values))}" for name, values in rule.items() if name not in _WORDED]
    return ", ".join([" ".join(words), *ends, *others])


def _weekday(code: str) -> str:
    name = WEEKDAYS.get(code[-2:].upper(), code)
    return f"the {_ordinal(int(code[:-2]))} {name}" if code[:-2] else name


def _ordinal(number: int) -> str:
    return _ORDINALS.get(number, f"no. {number}")
