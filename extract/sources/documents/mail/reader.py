"""A mail, as a mail program shows it."""

import codecs
import re
from base64 import b64decode
from contextlib import suppress
from email import message_from_bytes
from email.errors import CloseBoundaryNotFoundDefect
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from email.policy import EmailPolicy
from typing import cast

from extract.pages import Content
from extract.sources.documents import html
from extract.sources.documents.plain import codec_of, decoded
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable

HEADERS = ("From", "To", "Date", "Subject", "Message-ID")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_UNQUOTED = re.compile(r'(;\s*(?:boundary|name|filename)=)([^"\s;][^";\r\n]*?)[ \t]*(?=;|\r|$)', re.I | re.M)
_WORD_CHARSET = re.compile(r"(?<==\?)[\w.:-]+(?=\?[bq]\?)", re.I)
_WORD = re.compile(r"\w+")
_POINTS_ELSEWHERE = re.compile(r"html|browser|https?://", re.I)
_SHARE_OF_WORDS = 0.95


class _Policy(EmailPolicy):
    """Mends the headers that real senders write, which Python would hold to the standard."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if name.lower() in ("content-type", "content-disposition"):
            value = _UNQUOTED.sub(r'\1"\2"', value)
        if name.lower() == "content-transfer-encoding":
            # With a space or a comment after it, the encoded lines would be taken for the text.
            value = value.partition("(")[0].strip(' \t\r\n;"')
        return name, _WORD_CHARSET.sub(lambda label: codec_of(label[0]) or label[0], value)


# These are only ever shown, and the structured parsers drop or choke on what real senders write.
_REGISTRY = HeaderRegistry()
for _name in HEADERS:
    _REGISTRY.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = _Policy(header_factory=_REGISTRY, refold_source="none")


def read(content: bytes, options: ReadOptions) -> Document:
    if b"\0" in content[:8]:
        raise Unreadable("It is not a mail as it was sent: it may have been saved as UTF-16. Save it again as .eml.")
    try:
        message = _parsed(content.removeprefix(codecs.BOM_UTF8).lstrip())
    except IndexError:
        raise Unreadable(
            "One of its Content- headers is broken. Open it in a mail program, and save it again."
        ) from None
    document = Document(headers=headers_of(message), read_with=[options.encoding])
    document.body = Content.plain(_Body(document, options).of(message))
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        document.warnings.append("It lacks the line that ends a mail, so it may be cut off.")
    return document


def read_headers(content: bytes, options: ReadOptions) -> Document:
    """Parse only the headers that are shown, so that no other can fail."""
    head = re.split(rb"\n\r?\n", content[:100_000], maxsplit=1)[0]
    wanted = re.findall(rb"(?im)^(?:%b):.*(?:\n[ \t].*)*" % "|".join(HEADERS).encode(), head)
    return Document(headers=headers_of(_parsed(b"\n".join(wanted))))


def headers_of(message: EmailMessage) -> dict[str, str]:
    headers = {name: value for name in HEADERS if (value := str(message.get(name, "")).strip())}
    for name in (name for name, value in headers.items() if "\ufffd" in value):
        # Some programs write a header in the body's charset, with no label.
        label = next(filter(None, message.get_charsets()), None)
        raw = next(value for key, value in message.raw_items() if key.lower() == name.lower())
        with suppress(Unreadable, UnicodeError):
            text = decoded(raw.encode("ascii", "surrogateescape"), label, "utf-8")
            headers[name] = str(_POLICY.header_fetch_parse(name, text)).strip()
    return headers


def preferred(plain: str, rich: str) -> str:
    """Choose the HTML, as a mail program does, or the plain part if that says the same: it costs fewer tokens."""
    said, shown = set(_WORD.findall(plain.casefold())), set(_WORD.findall(html.without_links(rich).casefold()))
    lacking = shown - said
    # Plain text has no way to show an empty cell, or a price that is struck out.
    if not said or any(map(str.isdigit, "".join(lacking))) or "|  |" in rich or "~~" in rich:
        return rich or plain
    # HTML that is mostly pictures says less than its plain part.
    is_fuller = len(plain) > len(rich) and not _POINTS_ELSEWHERE.search(plain)
    return plain if is_fuller or len(lacking) <= (1 - _SHARE_OF_WORDS) * len(shown) else rich


def _parsed(content: bytes) -> EmailMessage:
    return cast(EmailMessage, message_from_bytes(content, policy=_POLICY))


class _Body:
    """Gives a part's text, and adds the attachments that it meets to the document."""

    def __init__(self, document: Document, options: ReadOptions) -> None:
        self._document, self._options = document, options

    def of(self, part: EmailMessage) -> str:
        kind = part.get_content_type()
        if kind in _SIGNATURES:
            return ""
        if kind in _ENCRYPTED:
            raise Unreadable("It is encrypted, or signed as a whole. Open it in a mail program, and save its text.")
        if kind.startswith("multipart/"):
            return self._of_several(part)
        if not part.is_attachment():
            if kind in ("text/plain", "text/html"):
                return self._text(part)
            if kind == "message/rfc822":
                inner = _inner_mail(part)
                return Document(Content(self.of(inner)), headers_of(inner)).whole.text
        self._attach(part)
        return ""

    def _of_several(self, part: EmailMessage) -> str:
        if not part.is_multipart():
            raise Unreadable("It is damaged: the parts that its header announces are not there. Save it again.")
        parts = cast(list[EmailMessage], part.get_payload())
        if part.get_content_subtype() != "alternative":
            return "\n\n".join(filter(None, map(self.of, parts)))
        plain, rich, failures = list[str](), list[str](), []
        for alternative in parts:
            try:
                (plain if alternative.get_content_type() == "text/plain" else rich).append(self.of(alternative))
            except Unreadable as failure:
                failures.append(failure)
        if failures and not any(rich):
            raise failures[0]
        return preferred("\n\n".join(filter(None, plain)), next(filter(None, reversed(rich)), ""))

    def _text(self, part: EmailMessage) -> str:
        content = cast(bytes, part.get_payload(decode=True))
        if part.get_content_subtype() == "html":
            return html.text_of_bytes(content, _charset(part, content), self._options.encoding)
        text = decoded(content, _charset(part, content), self._options.encoding).replace("\r\n", "\n")
        if str(part.get_param("format")).lower() == "flowed":
            text = _unfolded(text, drops_spaces=str(part.get_param("delsp")).lower() == "yes")
        return text.strip()

    def _attach(self, part: EmailMessage) -> None:
        kind, content = part.get_content_type(), b""
        if self._options.attachments and kind == "message/rfc822":
            content = _inner_mail(part).as_bytes()
        elif self._options.attachments:
            content = cast(bytes | None, part.get_payload(decode=True)) or b""
        self._document.attachments.append(Attachment(part.get_filename() or "", kind, content, _charset(part, content)))


def _charset(part: EmailMessage, content: bytes) -> str | None:
    """Return a part's charset. Programs write us-ascii when told nothing, and UTF-8 is never valid by chance."""
    label = part.get_content_charset()
    return "utf-8" if label == "us-ascii" and content.decode(errors="ignore").encode() == content else label


def _inner_mail(part: EmailMessage) -> EmailMessage:
    inner = cast(EmailMessage, part.get_payload(0))
    # The standard forbids this, and Python would take the encoded lines for the body.
    if str(part.get("Content-Transfer-Encoding", "")).strip().lower() == "base64" and not inner.keys():
        return _parsed(b64decode(str(inner.get_payload())))
    return inner


def _unfolded(text: str, *, drops_spaces: bool) -> str:
    """Join flowed text (RFC 3676), where a line that ends in a space goes on in the next that is quoted as deeply."""
    lines: list[list[str]] = []
    open_quotes = None
    for line in text.split("\n"):
        rest = line.lstrip(">")
        quotes, rest = line[: len(line) - len(rest)], rest.removeprefix(" ")
        goes_on = rest.endswith(" ") and rest != "-- "
        if quotes != open_quotes or rest == "-- ":
            lines.append([f"{quotes} " if quotes else ""])
        lines[-1].append(rest[:-1] if goes_on and drops_spaces else rest)
        open_quotes = quotes if goes_on else None
    return "\n".join(map("".join, lines))
