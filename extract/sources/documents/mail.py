"""A mail, as its sender, date, subject and body."""

import codecs
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import cast

from extract.errors import InputError
from extract.records import Record
from extract.sources import limits
from extract.sources.opening import unreadable
from extract.sources.source_file import SourceFile

log = logging.getLogger("extract")

# These are only ever shown, and the structured parsers drop or choke on what real senders write.
_HEADERS = HeaderRegistry()
for _name in ("from", "to", "date", "message-id"):
    _HEADERS.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = policy.default.clone(header_factory=_HEADERS)


def records(file: SourceFile) -> Iterator[Record]:
    return file.from_document(read_email(file.path, file.encoding))


def read_email(path: Path, encoding: str) -> dict[str, str | None]:
    """`encoding` is for a body that declares none."""
    try:
        if path.stat().st_size > limits.EMAIL_BYTES:
            raise InputError(f"{path} is over {limits.EMAIL_BYTES:,} bytes, the limit. Remove its attachments.")
        message = message_from_bytes(path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip(), policy=_POLICY)
        body = _body(message, encoding, path)
    except OSError as error:
        raise unreadable(path, error) from None
    except RecursionError:
        raise limits.too_deep(str(path)) from None
    headers = {name: str(message.get(name, "")).strip() or None for name in ("From", "To", "Date", "Subject")}
    shown = "\n".join(f"{name}: {headers[name]}" for name in ("From", "Date", "Subject") if headers[name])
    date = headers["Date"]
    with suppress(ValueError, OverflowError):
        date = date and str(parsedate_to_datetime(date))
    return {
        "text": f"{shown}\n\n{body}".strip(),
        "body": body,
        "sender": headers["From"],
        "to": headers["To"],
        "date": date,
        "subject": headers["Subject"],
        "message_id": str(message.get("Message-ID", "")).strip() or None,
    }


def _body(message: EmailMessage, encoding: str, path: Path) -> str:
    for kind in ("plain", "html"):
        if (part := message.get_body((kind,))) is None:
            continue
        content = cast(bytes, part.get_payload(decode=True))
        charset = part.get_content_charset(encoding)
        try:
            text = content.decode(charset)
        except (LookupError, ValueError):
            # A stranger wrote this mail, so it must not stop the night's run.
            log.warning(
                f"{path} is not {charset} text, so it was read as {encoding}; \ufffd marks what did not decode."
            )
            text = content.decode(encoding, "replace")
        if text := (text if kind == "plain" else _Visible.text_of(text)).strip():
            return text.replace("\r\n", "\n")
    return ""


class _Visible(HTMLParser):
    """The words that a reader of the HTML sees, a line for each block."""

    _HIDDEN = frozenset(("script", "style", "title"))
    _BLOCKS = re.compile(r"p|div|br|hr|li|tr|d[td]|h[1-6]|table|blockquote|pre|section|article|address")

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._tag = ""

    @classmethod
    def text_of(cls, html: str) -> str:
        parser = cls()
        # Outlook's conditionals, such as <![if !vml]>, can crash the parser. As comments they are skipped.
        parser.feed(html.replace("<![", "<! ["))
        parser.close()
        lines = (" ".join(line.split()) for line in "".join(parser._pieces).split("\n"))
        return "\n".join(filter(None, lines))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        self._tag = tag

    def handle_endtag(self, tag: str) -> None:
        self._tag = ""
        self._pieces.append("\n" if self._BLOCKS.fullmatch(tag) else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if self._tag not in self._HIDDEN:
            self._pieces.append(data if self._tag == "pre" else data.replace("\n", " "))
