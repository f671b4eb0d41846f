"""Mail in the forms that Outlook writes, zip files, and reading many such files at once."""

import struct
import zipfile
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

import compressed_rtf
from msgforge._builder import _OleWriter

from extract.config.pipeline import SourceSettings
from extract.sources.read import read_records

FILES = Path(__file__).parent.parent / "sources/documents/files"
PLAIN, HTML = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n"
CLASS, SUBJECT, BODY, RTF, HTML_BODY = 0x001A, 0x0037, 0x1000, 0x1009, 0x1013
NAME, CONTENT, METHOD = 0x3707, 0x3701, 0x3705
EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def parts(kind, *contents, boundary="b"):
    inner = "".join(f"--{boundary}\n{content}\n" for content in contents)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{inner}--{boundary}--\n"


def records_in(folder, files, **source):
    """Write these files, and return their records by id."""
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else bytes(content))
    return {record.id: record for record in read_records(SourceSettings(path=str(folder), **source))}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


class Ansi(bytes):
    """A text in a code page."""


def packed_rtf(text):
    return compressed_rtf.compress(text.encode("latin-1"), compressed=False)


def _typed(value):
    if isinstance(value, datetime):
        return 0x40, struct.pack("<Q", int((value - EPOCH).total_seconds()) * 10**7)
    if isinstance(value, int | float):
        return (0x05, struct.pack("<d", value)) if isinstance(value, float) else (0x03, struct.pack("<i", value))
    if isinstance(value, str):
        return 0x1F, value.encode("utf-16le")
    return 0x1E if isinstance(value, Ansi) else 0x102, value


def _guid(group):
    return struct.pack("<I", group) + bytes.fromhex("00000000c000000000000046")


def msg(item):
    """An item has its properties by number, or by set and number, and lists of items under "to" and "attached"."""
    writer, named = _OleWriter(), []

    def add(folder, item, header):
        table = bytes(header)
        for key, value in item.items():
            if key in ("to", "attached"):
                for place, part in enumerate(value):
                    name = f"__{'recip' if key == 'to' else 'attach'}_version1.0_#{place:08X}"
                    add(writer.add_storage(folder, name), part, 8)
                continue
            if isinstance(key, tuple):
                named.append(key)
                key = 0x7FFF + len(named)
            if isinstance(value, dict):
                add(writer.add_storage(folder, "__substg1.0_3701000D"), value, 24)
                continue
            kind, content = _typed(value)
            if kind in (0x1E, 0x1F, 0x102):
                writer.add_stream(folder, f"__substg1.0_{key:04X}{kind:04X}", content)
                content = struct.pack("<I", len(content))
            table += struct.pack("<HHI8s", kind, key, 6, content)
        writer.add_stream(folder, "__properties_version1.0", table)

    add(writer.root, item, 32)
    names = writer.add_storage(writer.root, "__nameid_version1.0")
    writer.add_stream(names, "__substg1.0_00020102", b"".join(_guid(group) for group, _ in named))
    entries = (struct.pack("<IHH", number, place + 3 << 1, place) for place, (_, number) in enumerate(named))
    writer.add_stream(names, "__substg1.0_00030102", b"".join(entries))
    return writer.build()


def winmail(item):
    """It takes the same as `msg`, without recipients."""

    def attribute(level, name, content):
        return struct.pack("<BII", level, name, len(content)) + content + struct.pack("<H", sum(content) % 2**16)

    def properties(item):
        listed = []
        for key, value in ((key, value) for key, value in item.items() if key != "attached"):
            kind, content = (0x0D, _guid(0x20307) + winmail(value)) if isinstance(value, dict) else _typed(value)
            if kind in (0x0D, 0x1E, 0x1F, 0x102):
                content = struct.pack("<II", 1, len(content)) + content + bytes(-len(content) % 4)
            name = _guid(key[0]) + struct.pack("<II", 0, key[1]) if isinstance(key, tuple) else b""
            listed.append(struct.pack("<HH", kind, 0x8000 if name else key) + name + content)
        return struct.pack("<I", len(listed)) + b"".join(listed)

    files = (attribute(2, 0x69002, bytes(14)) + attribute(2, 0x69005, properties(f)) for f in item.get("attached", ()))
    return b"\x78\x9f\x3e\x22\x01\x00" + attribute(1, 0x69003, properties(item)) + b"".join(files)
