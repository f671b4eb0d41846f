"""Outlook's .msg files, in which each long value is a stream and each recipient and attachment a folder of streams."""

import re
import struct
from io import BytesIO
from typing import Any

import olefile

from extract.sources.documents.mail.outlook.item import CONTENT, FIRST_NAMED, PUBLIC, SEVERAL, Item, Key, value_of
from extract.sources.documents.mail.outlook.shown import document_of
from extract.sources.reading import Document, ReadOptions, Unreadable, limits
from extract.sources.reading.office import OLE_START

# Streams and folders, by their names in lower case.
Folder = dict[str, Any]

_CUT_OFF = "It is cut off or damaged. Save it again from Outlook."
_PROPERTIES = "__properties_version1.0"
# A value's stream is named for its property and type, and for its place if it is one of a list.
_STREAM = re.compile(r"__substg1\.0_([0-9a-f]{4})([0-9a-f]{4})(-[0-9a-f]{8})?")
_INNER_FOLDER = "__substg1.0_3701000d"
# How many bytes stand before the short values: of the file's item, of an attached one, and of any other folder.
_OUTER_HEADER, _INNER_HEADER, _PART_HEADER = 32, 24, 8


def read(content: bytes, options: ReadOptions) -> Document:
    if not content.startswith(OLE_START):
        raise Unreadable("It is not an Outlook message. If it is a plain mail, give it the ending .eml.")
    root = streams_of(content)
    if _PROPERTIES not in root:
        raise Unreadable("It is damaged, or is not an Outlook message. Save it again from Outlook.")
    return document_of(_item(root, _names(root.get("__nameid_version1.0", {})), _OUTER_HEADER, None), options)


def streams_of(content: bytes) -> Folder:
    """Return all that is in an OLE container. The library would give what is left of one that is cut off."""
    try:
        with olefile.OleFileIO(BytesIO(content)) as container:
            sizes = (entry.size for entry in container.direntries[1:] if entry)
            if sum(sizes) > limits.UNPACKED_DOCUMENT_BYTES:
                raise Unreadable(_CUT_OFF)
            root = _folder(container, container.root, [])
            if any(re.search("incomplete|out of range", str(issue)) for _, issue in container.parsing_issues):
                raise Unreadable(_CUT_OFF)
            return root
    except (OSError, ValueError, struct.error):
        raise Unreadable(_CUT_OFF) from None


def embedded_file(streams: Folder) -> bytes | None:
    """Return the picture, PDF or Office file that an OLE object holds, if it is such a one."""
    return next((streams[name] for name in ("contents", "package") if isinstance(streams.get(name), bytes)), None)


def _folder(container: Any, entry: Any, path: list[str]) -> Folder:
    folder: Folder = {}
    for child in entry.kids:
        if child.entry_type != olefile.STGTY_STREAM:
            folder[child.name.lower()] = _folder(container, child, [*path, child.name])
            continue
        content = folder[child.name.lower()] = container.openstream([*path, child.name]).read() if child.size else b""
        if len(content) < child.size:
            raise Unreadable(_CUT_OFF)
    return folder


def _names(folder: Folder) -> dict[int, Key]:
    """Return which named property each of this file's numbers from 0x8000 stands for."""
    guids, entries, strings = (folder.get(f"__substg1.0_000{number}0102", b"") for number in (2, 3, 4))
    names: dict[int, Key] = {}
    for name, flags, number in struct.iter_unpack("<IHH", entries[: len(entries) // 8 * 8]):
        # The first sets are not listed, and only the public one has anything that is shown.
        place = ((flags >> 1) - 3) * 16
        group = int.from_bytes(guids[place : place + 4], "little") if place >= 0 else PUBLIC
        if flags & 1:
            size = int.from_bytes(strings[name : name + 4], "little")
            name = strings[name + 4 : name + 4 + size].decode("utf-16le", "replace")
        names[FIRST_NAMED + number] = group, name
    return names


def _item(folder: Folder, names: dict[int, Key], header: int, parent: Item | None) -> Item:
    item = Item(parent)
    table = folder.get(_PROPERTIES, b"")[header:]
    for kind, number, short in struct.iter_unpack("<HH4x8s", table[: len(table) // 16 * 16]):
        # The table has only the size of a text or of bytes.
        if not isinstance(value := value_of(kind, short), str | bytes | None):
            item.values[names.get(number, number)] = value
    for name, content in sorted(folder.items()):
        if name.startswith(("__recip_", "__attach_")):
            parts = item.recipients if name.startswith("__recip_") else item.attachments
            parts.append(_item(content, names, _PART_HEADER, item))
        elif name == _INNER_FOLDER and isinstance(content, dict):
            is_an_item = _PROPERTIES in content
            item.values[CONTENT] = _item(content, names, _INNER_HEADER, item) if is_an_item else embedded_file(content)
        elif (found := _STREAM.fullmatch(name)) and isinstance(content, bytes):
            number, kind = int(found[1], 16), int(found[2], 16)
            key = names.get(number, number)
            if found[3]:
                item.values.setdefault(key, []).append(value_of(kind & ~SEVERAL, content))
            elif not kind & SEVERAL:
                item.values[key] = value_of(kind, content)
    return item
