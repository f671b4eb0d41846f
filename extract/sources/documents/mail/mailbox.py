"""The mails in an mbox file."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from extract.sources.reading import Openable, Unreadable, limits, on_disk
from extract.text import digest, storable

_HEADER = re.compile(rb"[!-9;-~]+:")
_TIME = re.compile(rb"\d:\d\d")
_USUAL_HEADER = re.compile(rb"(?i)(?:return-path|received|delivered-to|from|message-id|date|mime-version|x-[\w-]+):")
# Thunderbird leaves a deleted mail in the file, with the bit 8 set.
_DELETED = re.compile(rb"(?m)^X-Mozilla-Status: \w{3}[89a-f]$")
_ESCAPED_FROM = re.compile(rb"(?m)^>(?=>*From )")
_MESSAGE_ID = re.compile(rb"(?im)^message-id:[ \t]*(?:\n[ \t]+)?(<[^<>\n]{1,300}>|\S{1,300}$)")
_NAMING_HEADERS = re.compile(rb"(?im)^(?:from|to|date|subject):.*")


def mails_in(path: Openable) -> Iterator[bytes]:
    """Give each mail that is not deleted. One over the limit is cut just after it, so that it is never held whole."""
    with on_disk(path) as local:
        yield from (mail for mail in _all_mails(local.path) if not _DELETED.search(mail, 0, max(mail.find(b"\n\n"), 0)))


def _all_mails(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        start = file.read(100).lstrip(b"\r\n")
    if start and not start.startswith(b"From "):
        raise Unreadable('It is no mailbox, since it does not start with "From ". Export it again as mbox.')
    if re.match(rb"[^\n]*\r[^\n]", start):
        raise Unreadable("Its lines end in CR alone, as on old Macs. Export it again as mbox.")
    most, mail = limits.DOCUMENT_BYTES + 1, bytearray()
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            piece = box.get_file(key, from_=True)
            first_line, rest = piece.readline(most), piece.read(most)
            if mail and not (_HEADER if _TIME.search(first_line) else _USUAL_HEADER).match(rest):
                # A line of the body starts with "From ", and the program that wrote the file did not escape it.
                mail += (b"\n" + first_line + rest)[: max(most - len(mail), 0)]
                continue
            if mail:
                yield _unescaped(mail)
            mail = bytearray(rest)
    if mail:
        yield _unescaped(mail)


def id_of(mail: bytes) -> str:
    """Return a mail's Message-ID, or else a hash that leaves out the headers in which a program notes what was read."""
    head, _, body = mail.partition(b"\n\n")
    if found := _MESSAGE_ID.search(head):
        return storable(found[1].decode(errors="replace"))
    return digest(b"\n".join([*_NAMING_HEADERS.findall(head), body.rstrip()]))


def _unescaped(mail: bytearray) -> bytes:
    if len(mail) > limits.DOCUMENT_BYTES:
        return bytes(mail)
    # The last mail lacks a blank line until another follows it.
    return _ESCAPED_FROM.sub(b"", bytes(mail).replace(b"\r\n", b"\n")).rstrip(b"\n") + b"\n"
