"""The files in a Word file: those that are embedded as objects, and those that are inserted as a part of its text."""

import posixpath
import re
import struct
from collections.abc import Callable
from email import message_from_bytes, policy
from io import BytesIO
from urllib.parse import unquote

import olefile

from extract.sources.documents import html, plain
from extract.sources.documents.attachments import kinds
from extract.sources.documents.mail.outlook import rtf
from extract.sources.documents.word.package import Part
from extract.sources.reading import Attachment, Document, OtherFormat, ReadOptions, Unreadable, ending_of
from extract.sources.reading.office import OLE_START

# The ending of an older Office file, by a stream that only it has.
_OLDER_KINDS = {
    "Workbook": ".xls",
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "__properties_version1.0": ".msg",
}
_ANY_FILE = "\x01Ole10Native"
# A length, a kind, the file's name and path, two more numbers, a temporary path with its length, and then the file's.
_WRAPPING = re.compile(rb".{4}\x02\0([^\0]*)\0[^\0]*\0.{8}[^\0]*\0(.{4})", re.DOTALL)
_MIME_START = re.compile(rb"\s*(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version|Content-Type):", re.I)


def embedded_file(part: Part) -> Attachment:
    """Return the file that an object holds, out of the container that Word has put it in."""
    name, content = posixpath.basename(part.name.replace("\\", "/")), part.content
    if not part.is_there:
        return Attachment(name, "", OtherFormat("It is only linked to. Embed it, or put it in the source."))
    if not content.startswith(OLE_START):
        return Attachment(name, "", content)
    try:
        with olefile.OleFileIO(BytesIO(content)) as container:
            return _unwrapped(container, posixpath.splitext(name)[0], content)
    except (OSError, ValueError, IndexError, struct.error):
        return Attachment(name, "", Unreadable("It is damaged. Embed it again."))


def is_read(file: Attachment, options: ReadOptions) -> bool:
    """Tell whether an embedded file's text will follow the document's."""
    reader = kinds.reader_of(file)
    try:
        return bool(reader and kinds.installed(reader) and isinstance(file.content, bytes) and options.wants(file.name))
    except Unreadable:
        return False


def inserted_file(part: Part, options: ReadOptions, read_word: Callable[[bytes], Document]) -> Document:
    """Read a file that Word merges into the text when it opens the document. Raises Unreadable."""
    content, ending = part.content, ending_of(part.name)
    if not part.is_there:
        raise Unreadable("It is missing.")
    if content.startswith(b"PK"):
        return read_word(content)
    if content.startswith(b"{\\rtf"):
        return rtf.read(content, options)
    if ending in (".mht", ".mhtml") or _MIME_START.match(content[:2_000]):
        return _web_archive(content, options)
    if ending == ".txt" or (b"<" not in content and ending not in (".htm", ".html")):
        return plain.read(content, options)
    if ending == ".xml" and b"<html" not in content[:2_000].lower():
        raise Unreadable("Files of its kind are not read.")
    return html.read(content, options)


def _unwrapped(container: olefile.OleFileIO, stem: str, whole: bytes) -> Attachment:
    if container.exists(_ANY_FILE) and (found := _WRAPPING.match(wrapped := container.openstream(_ANY_FILE).read())):
        name = found[1].decode("cp1252", "replace").rpartition("\\")[2]
        return Attachment(name, "", wrapped[found.end() :][: int.from_bytes(found[2], "little")])
    for stream in filter(container.exists, ("CONTENTS", "Package")):
        if ending := kinds.ending_of(Attachment("", "", content := container.openstream(stream).read())):
            return Attachment(stem + ending, "", content)
    ending = next((ending for stream, ending in _OLDER_KINDS.items() if container.exists(stream)), ".bin")
    return Attachment(stem + ending, "", whole)


def _web_archive(content: bytes, options: ReadOptions) -> Document:
    """Read a page that is saved in one file with its pictures."""
    page, pictures = None, {}
    for part in message_from_bytes(content.lstrip(), policy=policy.compat32).walk():
        if not isinstance(payload := part.get_payload(decode=True), bytes):
            continue
        if part.get_content_type() == "text/html" and page is None:
            page = html.decoded_page(payload, part.get_content_charset(), options.encoding)
        for address in (str(part.get("Content-Location", "")), f"cid:{str(part.get('Content-ID', '')).strip('<>')}"):
            pictures[posixpath.basename(unquote(address))] = payload
    if page is None:
        raise Unreadable("It holds no page.")

    def find(address: str) -> tuple[str, bytes] | None:
        name = posixpath.basename(address)
        return (name, pictures[name]) if name and name in pictures else None

    return html.document_of(page, options, find)
