"""winmail.dat, in which Outlook sends an item's formatted body, its properties and its attachments."""

import struct
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from extract.sources.documents.mail.outlook import item as mapi
from extract.sources.documents.mail.outlook.item import Ansi, Cursor, Item, Key
from extract.sources.documents.mail.outlook.msg import embedded_file, streams_of
from extract.sources.documents.mail.outlook.shown import document_of
from extract.sources.reading import Document, ReadOptions, Unreadable, formats
from extract.sources.reading.office import OLE_START

_OF_AN_ATTACHMENT = 2
_NEXT_ATTACHMENT, _PROPERTIES, _RECIPIENTS, _ATTACHMENT_PROPERTIES, _CODE_PAGE = 0x9002, 0x9003, 0x9004, 0x9005, 0x9007
_FILE = 0x800F
# The older attributes that stand for properties.
_TEXTS = {0x8004: mapi.SUBJECT, 0x8008: mapi.CLASS, 0x800C: mapi.BODY, 0x8010: 0x3704}
_TIMES = {0x0006: 0x0060, 0x0007: 0x0061}
# An attribute's level, name, length and checksum.
_SMALLEST_ATTRIBUTE = 11
_OF_ANY_LENGTH = (mapi.ANSI, mapi.UNICODE, mapi.BINARY, mapi.OBJECT)
_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, mapi.TIME: 8, 0x48: 16}


def read(content: bytes, options: ReadOptions) -> Document:
    try:
        if not content.startswith(formats.TNEF_START):
            raise EOFError
        item = _item(content, None)
    except EOFError:
        raise Unreadable("It is cut off or damaged. Ask for the mail again, in HTML or as plain text.") from None
    return document_of(item, options)


def _item(content: bytes, parent: Item | None) -> Item:
    item, cursor = Item(parent), Cursor(content)
    cursor.take(6)
    while cursor.left >= _SMALLEST_ATTRIBUTE:
        level, name = cursor.number(1), cursor.number() & 0xFFFF
        value = cursor.take(cursor.number())
        # Outlook passes over the checksum, which some senders get wrong or leave off the end.
        cursor.take(min(2, cursor.left))
        if level == _OF_AN_ATTACHMENT and (name == _NEXT_ATTACHMENT or not item.attachments):
            item.attachments.append(Item(item))
        _take_in(item.attachments[-1] if level == _OF_AN_ATTACHMENT else item, name, value)
    # Some servers add a line end.
    if cursor.take(cursor.left).strip(b"\0\r\n"):
        raise EOFError
    return item


def _take_in(item: Item, name: int, value: bytes) -> None:
    """Add an attribute. Where an older one and a property say the same, the property counts."""
    cursor = Cursor(value)
    if name in (_PROPERTIES, _ATTACHMENT_PROPERTIES):
        item.values |= _properties(cursor, item)
    elif name == _RECIPIENTS:
        item.recipients = [Item(item, _properties(cursor, item)) for _ in range(cursor.number())]
    elif name == _CODE_PAGE:
        item.values.setdefault(mapi.MESSAGE_CODE_PAGE, cursor.number())
    elif name == _FILE:
        item.values.setdefault(mapi.CONTENT, value)
    elif name in _TEXTS:
        item.values.setdefault(_TEXTS[name], Ansi(value))
    elif name in _TIMES:
        with suppress(ValueError):
            item.values.setdefault(_TIMES[name], datetime(*struct.unpack("<6H", cursor.take(12))).replace(tzinfo=UTC))


def _properties(cursor: Cursor, item: Item) -> dict[Key, Any]:
    def padded(size: int) -> bytes:
        content = cursor.take(size)
        cursor.take(min(-size % 4, cursor.left))
        return content

    values: dict[Key, Any] = {}
    for _ in range(cursor.number()):
        kind, number = cursor.number(2), cursor.number(2)
        key: Key = number
        if number >= mapi.FIRST_NAMED:
            group, is_a_text, name = cursor.number(16) & 0xFFFFFFFF, cursor.number(), cursor.number()
            key = group, padded(name).decode("utf-16le", "replace").rstrip("\0") if is_a_text else name
        is_a_list, kind = kind & mapi.SEVERAL, kind & ~mapi.SEVERAL
        count = cursor.number() if is_a_list or kind in _OF_ANY_LENGTH else 1
        found = [padded(cursor.number() if kind in _OF_ANY_LENGTH else _SIZES.get(kind, 4)) for _ in range(count)]
        # An object starts with the GUID of its kind.
        read = [_object(one[16:], item) if kind == mapi.OBJECT else mapi.value_of(kind, one) for one in found]
        if read:
            values[key] = read if is_a_list else read[0]
    return values


def _object(content: bytes, attachment: Item) -> Item | bytes | None:
    if content.startswith(formats.TNEF_START):
        return _item(content, attachment)
    return embedded_file(streams_of(content)) if content.startswith(OLE_START) else content
