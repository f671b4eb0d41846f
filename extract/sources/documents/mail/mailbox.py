"""The mails in an mbox file."""

import mailbox
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from extract.pages import file_hash
from extract.records import Span, Unread
from extract.sources.documents.mail.endings import cut_off
from extract.sources.reading import Openable, Unreadable, limits, on_disk
from extract.text import digest, storable

# The line above a mail has a sender, and then a date and a time in one order or another, and nothing more.
_DATE_WORD = rb"(?:(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec),?|[-+\d]+)"
_DATED = re.compile(
    rb"(?i)From .{0,200}?(?: +%b){1,4}[ T]+\d?\d:\d\d[:\d]*Z?(?: +(?:[-+\d]+|(?-i:\(?[A-Z]{2,5}\)?))){0,3}"
    rb"(?: remote from \S+)?\s*" % _DATE_WORD
)
_UNDATED = re.compile(rb"From +(?:\S+@\S+|-|MAILER-DAEMON)?\s*")
_HEADER_LINES = re.compile(rb"(?:[!-9;-~]+:.*\n?(?:[ \t].*\n?)*+)++")
_USUAL_HEADER = re.compile(rb"(?im)^(?:from|to|date|subject|content-[\w-]+|status|x-[\w-]+):")
# No person types these.
_TECHNICAL_HEADER = re.compile(
    rb"(?im)^(?:return-path: *<|received: *(?:from|by) |delivered-to:|message-id:|mime-version:)"
)
_CLOSING_LINE = re.compile(rb"\n--.+--\Z")
# Thunderbird leaves a deleted mail in the file, with the bit 8 set.
_DELETED = re.compile(rb"(?m)^X-Mozilla-Status: \w{3}[89a-f]$")
# Release 2.0 began a new mail at a "From " line with a time before any header, and at one with none before these.
_TIME, _ANY_HEADER = re.compile(rb"\d:\d\d"), re.compile(rb"[!-9;-~]+:")
_HEADER_OF_2_0 = re.compile(rb"(?i)(?:return-path|received|delivered-to|from|message-id|date|mime-version|x-[\w-]+):")
_ESCAPED_FROM = re.compile(rb"(?m)^>(?=>*From )")
_MESSAGE_ID = re.compile(rb"(?im)^message-id:[ \t]*(?:\n[ \t]+)?(<[^<>\n]{1,300}>|\S{1,300}$)")
_NAMING_HEADERS = re.compile(rb"(?im)^(?:from|to|date|subject):.*")


class Mail(NamedTuple):
    id: str
    content: bytes
    # What is missing, if the file ends in the middle of it.
    cut_off: Unread | None = None


def mails_in(path: Openable, is_stored: Callable[[str], bool] = lambda hashed: False) -> Iterator[Mail]:
    """Give each mail that is not deleted. One over the limit is cut just after it, so that it is never held whole.

    Release 2.0 took some mails for several. Such a mail is given in those pieces while the first `is_stored`, by its
    hash, since each piece may have a row.
    """
    with on_disk(path) as local:
        for written, false_starts, is_last in _all_mails(local.path):
            mail = _unescaped(written)
            if _DELETED.search(mail, 0, max(mail.find(b"\n\n"), 0)):
                continue
            edges = [0, *(edge for line in false_starts for edge in line), len(written)]
            pieces = (_unescaped(written[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True))
            first = next(pieces) if false_starts else mail
            if false_starts and is_stored(file_hash(first)):
                yield from (Mail(_id_of(piece), piece) for piece in (first, *pieces))
                continue
            is_cut = is_last and not written.endswith(b"\n") and not _CLOSING_LINE.search(written[-200:])
            yield Mail(_id_of(first), mail, cut_off("its mailbox ends in the middle of a line") if is_cut else None)


def _all_mails(path: Path) -> Iterator[tuple[bytearray, list[Span], bool]]:
    """Give each mail as it is written, its lines that release 2.0 took for a new start, and whether it is the last."""
    with path.open("rb") as file:
        start = file.read(100).lstrip(b"\r\n")
    if start and not start.startswith(b"From "):
        raise Unreadable('It is no mailbox, since it does not start with "From ". Export it again as mbox.')
    if re.match(rb"[^\n]*\r[^\n]", start):
        raise Unreadable("Its lines end in CR alone, as on old Macs. Export it again as mbox.")
    most, mail, false_starts = limits.DOCUMENT_BYTES + 1, bytearray(), list[Span]()
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            piece = box.get_file(key, from_=True)
            first_line, rest = piece.readline(most), piece.read(most)
            if mail and not _starts_a_mail(first_line, rest):
                # A line of the body starts with "From ", and the program that wrote the file did not escape it.
                if len(mail) < most and (_ANY_HEADER if _TIME.search(first_line) else _HEADER_OF_2_0).match(rest):
                    false_starts.append((len(mail), len(mail) + 1 + len(first_line)))
                mail += (b"\n" + first_line + rest)[: max(most - len(mail), 0)]
                continue
            if mail:
                yield mail, false_starts, False
            mail, false_starts = bytearray(rest), []
    if mail:
        yield mail, false_starts, True


def _starts_a_mail(first_line: bytes, rest: bytes) -> bool:
    headers = found[0] if (found := _HEADER_LINES.match(rest, 0, 100_000)) else b""
    has_its_form = _DATED.fullmatch(first_line[:400]) or _UNDATED.fullmatch(first_line[:400])
    return bool(_TECHNICAL_HEADER.search(headers) or (has_its_form and _USUAL_HEADER.search(headers)))


def _id_of(mail: bytes) -> str:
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
