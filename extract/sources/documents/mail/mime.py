"""Parsing a mail into its headers and parts, as real senders write them."""

import re
from base64 import b64decode, b64encode
from binascii import a2b_uu
from contextlib import suppress
from email import message_from_bytes
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from email.policy import EmailPolicy
from functools import lru_cache
from typing import Any, cast

from extract.sources.documents.plain import codec_of, decoded
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable

HEADERS = ("From", "To", "Cc", "Reply-To", "Date", "Subject", "Message-ID")
ENCRYPTED = "It is encrypted. Open it in a mail program, and save it without the encryption."
ONLY_A_LINK = "The mail has only a link to it. Fetch it, and save it as a file."
_MAY_REPEAT = ("To", "Cc")
_UNQUOTED = re.compile(r'(;\s*(?:boundary|name|filename)=)([^"\s;][^";\r\n]*?)[ \t]*(?=;|\r|$)', re.I | re.M)
_WORD_CHARSET = re.compile(r"(?<==\?)[\w.:-]+(?=\?[bq]\?)", re.I)
_JAPANESE_WORD = re.compile(r"=\?(iso-2022-jp|euc-jp)\?b\?([\w+/=]+)\?=", re.I)
# A file's name, its encoded lines, and the line that ends them.
_UUENCODED = re.compile(
    r"(?m)^begin [0-7]{3,4} (.+)\n(?=M[ -`]{60}\n|.+\n[` ]?\nend\b)"
    r"((?:[ -M`][ -`]*(?:\n|\Z)|\n)++)(end\b)?"
)
_SIGNED_WITH_PGP = re.compile(
    r"(?m)^-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash: [^\n]*\n)*\n((?:(?!-----)[^\n]*\n)*+)"
    r"-----BEGIN PGP SIGNATURE-----\n(?:(?!-----)[^\n]*\n)*+-----END PGP SIGNATURE-----"
)


class _Policy(EmailPolicy):
    """Mends the headers that real senders write, which Python would hold to the standard."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        if name.lower() in ("content-type", "content-disposition"):
            value = _UNQUOTED.sub(r'\1"\2"', value)
        if name.lower() == "content-transfer-encoding":
            # With a space or a comment after it, the encoded lines would be taken for the text.
            value = value.partition("(")[0].strip(' \t\r\n;"')
        value = _JAPANESE_WORD.sub(_in_utf8, value)
        return name, _WORD_CHARSET.sub(lambda label: codec_of(label[0]) or label[0], value)

    def header_fetch_parse(self, name: str, value: str) -> Any:
        return _parsed_header(name, value)


def _in_utf8(word: re.Match[str]) -> str:
    """Encode a header's word anew, since Python leaves it encoded if it has a sign that only Windows has."""
    try:
        return f"=?utf-8?b?{b64encode(decoded(b64decode(word[2]), word[1], 'utf-8').encode()).decode()}?="
    except (Unreadable, ValueError):
        return word[0]


# These are only ever shown or compared, and the structured parsers drop or choke on what real senders write.
_REGISTRY = HeaderRegistry()
for _name in HEADERS:
    _REGISTRY.map_to_type(_name, UnstructuredHeader)  # type: ignore[arg-type]
_POLICY = _Policy(header_factory=_REGISTRY, refold_source="none")


@lru_cache(256)
def _parsed_header(name: str, value: str) -> Any:
    """Python parses a header anew for each question about a part, which would be most of the cost of a mail."""
    return EmailPolicy.header_fetch_parse(_POLICY, name, value)


def parsed(content: bytes) -> EmailMessage:
    try:
        return cast(EmailMessage, message_from_bytes(content, policy=_POLICY))
    except IndexError:
        raise Unreadable(
            "One of its Content- headers is broken. Open it in a mail program, and save it again."
        ) from None


def read_headers(content: bytes, options: ReadOptions) -> Document:
    """Parse only the headers that are shown, so that no other can fail."""
    head = re.split(rb"\n\r?\n", content[:100_000], maxsplit=1)[0]
    wanted = re.findall(rb"(?im)^(?:%b):.*(?:\n[ \t].*)*" % "|".join(HEADERS).encode(), head)
    return Document(headers=headers_of(parsed(b"\n".join(wanted))))


def headers_of(message: EmailMessage) -> dict[str, str]:
    headers = {}
    for name in HEADERS:
        written = [value for key, value in message.raw_items() if key.lower() == name.lower()]
        values = (_header(message, name, value) for value in (written if name in _MAY_REPEAT else written[:1]))
        if value := ", ".join(filter(None, values)):
            headers[name] = value
    return headers


def _header(message: EmailMessage, name: str, written: str) -> str:
    value = str(_POLICY.header_fetch_parse(name, written))
    if "\ufffd" in value:
        # Some programs write a header in the body's charset, with no label.
        label = next(filter(None, message.get_charsets()), None)
        with suppress(Unreadable, UnicodeError):
            text = decoded(written.encode("ascii", "surrogateescape"), label, "utf-8")
            value = str(_POLICY.header_fetch_parse(name, text))
    return value.strip()


def parts_of(part: EmailMessage) -> list[EmailMessage]:
    return cast(list[EmailMessage], part.get_payload()) if part.is_multipart() else []


def encoding_of(part: EmailMessage) -> str:
    return str(part.get("Content-Transfer-Encoding", "")).strip().lower()


def content_of(part: EmailMessage) -> bytes:
    if has_a_stray_letter(part):
        # Python would give the encoded lines.
        return b64decode("".join(str(part.get_payload()).split())[:-1])
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def base64_lines(part: EmailMessage) -> list[str]:
    """Return a part's lines if they are base64 with no padding, which alone would show where they end."""
    if encoding_of(part) != "base64" or part.is_multipart():
        return []
    written = str(part.get_payload())
    return [] if "=" in written or re.search(r"[^A-Za-z0-9+/\s]", written, re.A) else written.split()


def has_a_stray_letter(part: EmailMessage) -> bool:
    """Whether its base64 ends in a single letter, which stands for less than a byte."""
    return sum(map(len, base64_lines(part))) % 4 == 1


def charset_of(part: EmailMessage, content: bytes) -> str | None:
    """Return a part's charset. Programs write us-ascii when told nothing, and UTF-8 is never valid by chance."""
    label = part.get_content_charset()
    return "utf-8" if label == "us-ascii" and content.decode(errors="ignore").encode() == content else label


def inner_mail(part: EmailMessage) -> EmailMessage:
    inner = parts_of(part)[0]
    # The standard forbids this, and Python would take the encoded lines for the body.
    if encoding_of(part) == "base64" and not inner.keys():
        inner["Content-Transfer-Encoding"] = "base64"
        return parsed(content_of(inner))
    return inner


def without_pgp_signatures(text: str) -> str:
    """Leave of a text that is signed in its own lines what was signed, in which "- " stands before each first dash."""
    return _SIGNED_WITH_PGP.sub(lambda signed: re.sub("(?m)^- ", "", signed[1]), text)


def without_uuencoded_files(text: str) -> tuple[str, list[Attachment]]:
    """Take out of a text the files that uuencode has put in it, which a mail program lists as attached."""
    files = []

    def take(found: re.Match[str]) -> str:
        content: bytes | Unreadable = Unreadable("It is cut off or damaged. Ask for it again.")
        with suppress(ValueError):
            content = b"".join(map(a2b_uu, filter(None, found[2].split("\n")))) if found[3] else content
        files.append(Attachment(found[1].strip(), "", content))
        return ""

    return _UUENCODED.sub(take, text), files


def unfolded(text: str, *, drops_spaces: bool) -> str:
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
