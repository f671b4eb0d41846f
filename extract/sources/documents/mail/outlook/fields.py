"""What Outlook shows above an item's body: its people, and the fields of a meeting, a task, a contact or a report."""

from contextlib import suppress
from datetime import datetime, timedelta

from extract.sources.documents.mail.events import Fields, moment
from extract.sources.documents.mail.outlook.item import (
    ADDRESS,
    APPOINTMENT,
    CLASS,
    COMMON,
    JOURNAL,
    MEETING,
    PUBLIC,
    TASK,
    Cursor,
    Item,
    Key,
)
from extract.sources.documents.mail.outlook.times import in_its_zone, repetition_of, times_of

TO, CC, _RESOURCE = 1, 2, 3
_RECIPIENT_KIND, _RECIPIENT_FLAGS, _IS_ORGANIZER = 0x0C15, 0x5FFD, 0x2
# A person's name, and then the properties that may have an address. Exchange's own start with "/O=".
_SENDER, _REPRESENTED = (0x0C1A, 0x0C1F, 0x5D01, 0x5D0A), (0x0042, 0x0065, 0x5D02)
_RECIPIENT = (0x3001, 0x3003, 0x39FE, 0x403E)
_ONE_OFF = bytes.fromhex("812b1fa4bea310199d6e00dd010f5402")

# By the start of its class. The first that fits counts.
_KINDS = {
    "ipm.schedule.meeting.request": "Meeting request",
    "ipm.schedule.meeting.canceled": "Meeting cancelled",
    "ipm.schedule.meeting.resp.pos": "Meeting accepted",
    "ipm.schedule.meeting.resp.neg": "Meeting declined",
    "ipm.schedule.meeting.resp.tent": "Meeting tentatively accepted",
    "ipm.microsoft schedule.mtgreq": "Meeting request",
    "ipm.microsoft schedule.mtgcncl": "Meeting cancelled",
    "ipm.microsoft schedule.mtgrespp": "Meeting accepted",
    "ipm.microsoft schedule.mtgrespn": "Meeting declined",
    "ipm.microsoft schedule.mtgrespa": "Meeting tentatively accepted",
    "ipm.appointment": "Appointment",
    "ipm.taskrequest.accept": "Task accepted",
    "ipm.taskrequest.decline": "Task declined",
    "ipm.taskrequest": "Task request",
    "ipm.task": "Task",
    "ipm.contact": "Contact",
    "ipm.distlist": "Contact group",
    "ipm.stickynote": "Note",
    "ipm.activity": "Journal entry",
}
# By the end of its class.
_REPORTS = {"ndr": "Not delivered", "dr": "Delivered", "ipnrn": "Read", "ipnnrn": "Deleted without being read"}
_IS_CANCELLED = 0x4
_TASK_STATES = ("Not started", "In progress", "Completed", "Waiting on someone else", "Deferred")
_CONTACT: dict[str, tuple[Key, ...]] = {
    "Full name": (0x3001,),
    "First name": (0x3A06,),
    "Middle name": (0x3A44,),
    "Last name": (0x3A11,),
    "Nickname": (0x3A4F,),
    "Job title": (0x3A17,),
    "Department": (0x3A18,),
    "Company": (0x3A16,),
    "Office": (0x3A19,),
    "Profession": (0x3A46,),
    "Manager": (0x3A4E,),
    "Assistant": (0x3A30,),
    "Spouse or partner": (0x3A48,),
    "Business phone": (0x3A08,),
    "Business phone 2": (0x3A1B,),
    "Company phone": (0x3A57,),
    "Assistant's phone": (0x3A2E,),
    "Primary phone": (0x3A1A,),
    "Mobile": (0x3A1C,),
    "Home phone": (0x3A09,),
    "Home phone 2": (0x3A2F,),
    "Other phone": (0x3A1F,),
    "Car phone": (0x3A1E,),
    "Pager": (0x3A21,),
    "Business fax": (0x3A24,),
    "Home fax": (0x3A25,),
    "Other fax": (0x3A23,),
    "Web page": (0x3A51, (ADDRESS, 0x802B)),
    "Personal web page": (0x3A50,),
    "IM address": ((ADDRESS, 0x8062),),
    "Customer ID": (0x3A4A,),
    "Account": (0x3A00,),
}
# An address as one text, and then its street, box, city, state, postal code and country.
_ADDRESSES: dict[str, tuple[Key, ...]] = {
    "Business address": tuple((ADDRESS, number) for number in (0x801B, 0x8045, 0x804A, 0x8046, 0x8047, 0x8048, 0x8049)),
    "Home address": ((ADDRESS, 0x801A), 0x3A5D, 0x3A5E, 0x3A59, 0x3A5C, 0x3A5B, 0x3A5A),
    "Other address": ((ADDRESS, 0x801C), 0x3A63, 0x3A64, 0x3A5F, 0x3A62, 0x3A61, 0x3A60),
    "Mailing address": (0x3A15, 0x3A29, 0x3A2B, 0x3A27, 0x3A28, 0x3A2A, 0x3A26),
}


def sender_of(item: Item) -> str:
    name, address = _person(item, _SENDER)
    other_name, other_address = _person(item, _REPRESENTED)
    # A meeting lists its organizer among its recipients too, and may have an address only there.
    same = (one for one in item.recipients if one.text(_RECIPIENT[1]).lower() == item.text(_SENDER[1]).lower() != "")
    address = address or next((_person(one, _RECIPIENT)[1] for one in same), "")
    if not (name or address) or other_name in ("", name) or (address and address == other_address):
        return _shown(name or other_name, address or other_address)
    return f"{_shown(name, address)} on behalf of {_shown(other_name, other_address)}"


def recipients_of(item: Item, kind: int) -> str:
    if not item.recipients:
        return item.text({TO: 0x0E04, CC: 0x0E03}.get(kind, 0))
    people = (_person(one, _RECIPIENT) for one in item.recipients if _is_listed(one, kind))
    return ", ".join(filter(None, (name if name == address else _shown(name, address) for name, address in people)))


def reply_to_of(item: Item) -> str:
    cursor, people = Cursor(item.binary(0x004F)), []
    with suppress(EOFError):
        # The list starts with its count and its size.
        cursor.take(8)
        while cursor.left:
            people.append(_one_off(item, cursor.take(size := cursor.number())))
            cursor.take(-size % 4)
    return ", ".join(people) if people and all(people) else item.text(0x0050)


def fields_of(item: Item) -> Fields:
    """Return the fields of its kind. A plain mail has none, unless it was marked or voted on."""
    kind = next((name for start, name in _KINDS.items() if item.is_a(start)), "")
    if item.number((APPOINTMENT, 0x8217)) & _IS_CANCELLED and kind == "Appointment":
        kind = "Meeting cancelled"
    fields = [("Item", kind)]
    if item.is_a("report"):
        fields = _report(item)
    elif item.is_a("ipm.task"):
        fields += _task(item)
    elif item.is_a("ipm.contact", "ipm.distlist"):
        fields += _contact(item)
    elif item.is_a("ipm.activity"):
        times = (moment(item.time((JOURNAL, number))) for number in (0x8706, 0x8708))
        fields += [("Type", item.text((JOURNAL, 0x8700))), *zip(("Start", "End"), times, strict=True)]
    elif kind or item.time((APPOINTMENT, 0x820D)):
        fields += _meeting(item)
    return [
        *fields,
        ("Companies", item.text((COMMON, 0x8539))),
        ("Vote", item.text((COMMON, 0x8524))),
        ("Importance", "High" if item.number(0x0017) == 2 else ""),
        ("Categories", item.text((PUBLIC, "Keywords"))),
    ]


def _person(item: Item, keys: tuple[int, ...]) -> tuple[str, str]:
    name, addresses = item.text(keys[0]).strip("'\""), (item.text(key) for key in keys[1:])
    address = next((one for one in addresses if "@" in one and not one.startswith("/")), "")
    # Outlook writes "Unknown" where an item has no sender.
    return "" if name == "Unknown" or name.upper().startswith("/O=") else name, address


def _shown(name: str, address: str) -> str:
    return f'"{name}" <{address}>' if name and address else name or (address and f"<{address}>")


def _is_listed(recipient: Item, kind: int) -> bool:
    return recipient.number(_RECIPIENT_KIND) & 0xF == kind and not recipient.number(_RECIPIENT_FLAGS) & _IS_ORGANIZER


def _one_off(item: Item, entry: bytes) -> str:
    """Return the person in an entry that holds a name, a kind of address and an address, and refers to no directory."""
    if entry[4:20] != _ONE_OFF or len(entry) < 24:
        return ""
    text = entry[24:].decode("utf-16le", "replace") if entry[23] & 0x80 else item.decoded(entry[24:])
    name, _, address, *_ = *text.split("\0"), "", ""
    return _shown(name, address if "@" in address else "")


def _meeting(item: Item) -> Fields:
    proposed = (item.time((APPOINTMENT, number)) for number in (0x8250, 0x8251) if item.number((APPOINTMENT, 0x8257)))
    # A request that came by mail lists its attendees apart from its recipients.
    required, optional = item.text((APPOINTMENT, 0x823B)), item.text((APPOINTMENT, 0x823C))
    return [
        *times_of(item),
        ("Proposed time", " to ".join(moment(*in_its_zone(item, time)) for time in proposed if time)),
        ("Location", item.text((APPOINTMENT, 0x8208), (MEETING, 0x0002))),
        ("Required attendees", required),
        ("Optional attendees", optional),
        ("Resources", recipients_of(item, _RESOURCE)),
    ]


def _task(item: Item) -> Fields:
    state, share = item.number((TASK, 0x8101)), item.values.get((TASK, 0x8102))
    days = {"Start": 0x8104, "Due": 0x8105, "Completed": 0x810F}
    minutes = {"Total work": 0x8111, "Actual work": 0x8110}
    return [
        *((label, _day(item.time((TASK, number)))) for label, number in days.items()),
        ("Status", dict(enumerate(_TASK_STATES)).get(state, "")),
        ("Complete", f"{share:.0%}" if isinstance(share, float) else ""),
        ("Owner", item.text((TASK, 0x811F))),
        ("Assigned by", item.text((TASK, 0x8121))),
        *((label, f"{n} minutes" if (n := item.number((TASK, number))) else "") for label, number in minutes.items()),
        ("Mileage", item.text((COMMON, 0x8534))),
        ("Billing information", item.text((COMMON, 0x8535))),
        *(repetition_of(item, pattern) if (pattern := item.binary((TASK, 0x8116))) else ()),
    ]


def _contact(item: Item) -> Fields:
    fields = [(label, item.text(*keys)) for label, keys in _CONTACT.items()]
    for first in (0x8083, 0x8093, 0x80A3):
        addresses = (item.text((ADDRESS, number)) for number in (first, first + 1))
        fields.append(("Email", next((address for address in addresses if "@" in address), "")))
    places: dict[str, str] = {}
    for label, (whole, *parts) in _ADDRESSES.items():
        text = item.text(whole)
        # The whole address leaves out its owner's own country.
        places.setdefault("\n".join([text, *(part for part in map(item.text, parts) if part not in text)]), label)
    members = (_one_off(item, entry) for entry in item.values.get((ADDRESS, 0x8054), ()))
    return [
        *fields,
        *((label, place) for place, label in places.items()),
        ("Birthday", _day(item.time((ADDRESS, 0x80DE), 0x3A42))),
        ("Anniversary", _day(item.time((ADDRESS, 0x80DF), 0x3A41))),
        ("Members", ", ".join(filter(None, members))),
    ]


def _report(item: Item) -> Fields:
    fields = [
        ("Report", _REPORTS.get(item.text(CLASS).lower().rpartition(".")[2], "")),
        ("Reported at", moment(item.time(0x0032))),
        ("Original subject", item.text(0x0049)),
        ("Originally sent", moment(item.time(0x004E))),
        ("Originally to", item.text(0x0074)),
        ("Details", item.text(0x1001)),
    ]
    for recipient in item.recipients:
        if details := "\n".join(filter(None, map(recipient.text, (0x1001, 0x0C1B)))):
            fields.append(("Recipient", f"{_shown(*_person(recipient, _RECIPIENT))}: {details}"))
    return fields


def _day(midnight: datetime | None) -> str:
    """Return the day that starts at this time, in UTC or in the zone of whoever saved it."""
    return moment(midnight and (midnight + timedelta(hours=12)).date())
