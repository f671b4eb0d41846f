"""An invitation or any other iCalendar file, as a calendar program shows it."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

from icalendar import Calendar, vBinary
from icalendar.timezone import tzp

from extract.pages import Content
from extract.sources.documents.mail.events import Fields, lines_of, moment, repetition, whole_days
from extract.sources.documents.mail.versions import says_no_more
from extract.sources.documents.plain import decoded
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable

_KINDS = {"VEVENT": "Appointment", "VTODO": "Task", "VJOURNAL": "Journal entry"}
_METHODS = {"REQUEST": "Meeting request", "CANCEL": "Meeting cancelled", "REPLY": "Meeting reply"}
_METHODS["COUNTER"] = "New time proposed"
_ROLES = {"OPT-PARTICIPANT": "Optional attendees", "NON-PARTICIPANT": "For information"}
_ANSWERS = ("ACCEPTED", "DECLINED", "TENTATIVE", "DELEGATED")
_TEXTS = {"Status": "STATUS", "Percent complete": "PERCENT-COMPLETE", "Link": "URL", "Contact": "CONTACT"}


def read(content: bytes, options: ReadOptions, said: str = "") -> Document:
    """`said` is the body of the mail that it came in, which a description usually repeats."""
    # A line may be folded in the middle of a character.
    text = decoded(content.replace(b"\r\n", b"\n").replace(b"\n ", b"").replace(b"\n\t", b""), None, options.encoding)
    if "BEGIN:VCALENDAR" in text.upper() and "END:VCALENDAR" not in text.upper():
        raise Unreadable("It is cut off. Ask for the invitation again.")
    document = Document()
    # The library remembers zones by name, and Outlook gives many different ones the name "Customized Time Zone".
    tzp.use_zoneinfo()
    try:
        entries = [
            _entry(entry, str(calendar.get("METHOD", "")).upper(), said, document)
            for calendar in Calendar.from_ical(text.encode(), multiple=True)
            for entry in calendar.walk()
            if entry.name in _KINDS
        ]
    except (ValueError, TypeError, AttributeError):
        # What breaks the standard can still be read as it is written.
        entries = []
    document.body = Content.plain("\n\n".join(entries) or text.strip())
    return document


def _entry(entry: Any, method: str, said: str, document: Document) -> str:
    if entry.errors:
        raise ValueError(entry.errors)
    kind = _KINDS[entry.name]
    fields = [
        ("Item", _METHODS.get(method, kind) if entry.name == "VEVENT" else kind),
        ("Title", _text(entry, "SUMMARY")),
        *_times(entry),
        ("Location", _text(entry, "LOCATION")),
        ("Organizer", ", ".join(map(_person, _all(entry, "ORGANIZER")))),
        *_attendees(entry),
        *((label, _text(entry, name)) for label, name in _TEXTS.items()),
        ("Categories", ", ".join(str(name) for names in _all(entry, "CATEGORIES") for name in names.cats)),
    ]
    for file in _all(entry, "ATTACH"):
        if isinstance(file, vBinary):
            name = next(filter(None, map(file.params.get, ("FILENAME", "X-FILENAME", "X-APPLE-FILENAME"))), "")
            document.attachments.append(Attachment(name, file.params.get("FMTTYPE", ""), file.bytes))
        elif not file.lower().startswith("cid:"):
            fields.append(("Attached link", str(file)))
    notes = (_text(entry, name) for name in ("DESCRIPTION", "COMMENT"))
    return "\n\n".join([lines_of(fields), *(note for note in notes if not says_no_more(note, said))])


def _all(entry: Any, name: str) -> list[Any]:
    values = entry.get(name, [])
    return values if isinstance(values, list) else [values]


def _text(entry: Any, name: str) -> str:
    return "\n".join(map(str, _all(entry, name))).strip()


def _times(entry: Any) -> Iterator[tuple[str, str]]:
    start: date | None = entry["DTSTART"].dt if "DTSTART" in entry else None
    end = entry["DTEND"].dt if "DTEND" in entry else start and "DURATION" in entry and start + entry["DURATION"].dt
    if start and not isinstance(start, datetime) and entry.name == "VEVENT":
        # Its end is the day after its last.
        yield from whole_days(start, end - timedelta(days=1) if end else start)
    elif start:
        yield "Start", _moment(entry["DTSTART"])
        yield "End", moment(end or None, entry.get("DTEND", entry["DTSTART"]).params.get("TZID", ""))
    for label, name in (("Due", "DUE"), ("Completed", "COMPLETED"), ("In place of", "RECURRENCE-ID")):
        yield label, "; ".join(map(_moment, _all(entry, name)))
    for rule in _all(entry, "RRULE"):
        zone = start.tzinfo if isinstance(start, datetime) else None
        ends = [
            last.astimezone(zone) if zone and getattr(last, "tzinfo", None) else last for last in rule.get("UNTIL", ())
        ]
        yield "Repeats", repetition({**rule, "UNTIL": ends})
    for label, name in (("Also on", "RDATE"), ("Not on", "EXDATE")):
        yield label, "; ".join(moment(day.dt) for days in _all(entry, name) for day in days.dts)


def _moment(value: Any) -> str:
    return moment(value.dt, value.params.get("TZID", ""))


def _attendees(entry: Any) -> Fields:
    groups: dict[str, list[str]] = {}
    for attendee in _all(entry, "ATTENDEE"):
        kind, role, answer = (str(attendee.params.get(name, "")).upper() for name in ("CUTYPE", "ROLE", "PARTSTAT"))
        label = "Resources" if kind in ("ROOM", "RESOURCE") else _ROLES.get(role, "Required attendees")
        groups.setdefault(label, []).append(_person(attendee) + f" ({answer.lower()})" * (answer in _ANSWERS))
    return [(label, ", ".join(people)) for label, people in groups.items()]


def _person(person: Any) -> str:
    name, address = person.params.get("CN", ""), person.params.get("EMAIL") or str(person).rpartition(":")[2]
    return f"{name} <{address}>" if name and name != address and "@" in address else name or address
