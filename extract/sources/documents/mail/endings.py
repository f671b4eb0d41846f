"""Whether a mail is cut off. Many senders end a mail carelessly, so each sign is weighed against what they do."""

import re
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage

from extract.records import Matters, Unread
from extract.sources.documents.mail.mime import base64_lines, content_of, encoding_of, has_a_stray_letter, parts_of

_CLOSED_PAGE = re.compile(rb"</(?:html|body)>\s*\Z", re.I)
# Quoted-printable lines have 76 characters, less what a whole escape would not fit in.
_FULL_LINE = 74
_MOST_END_TAGS_OF_A_SCRIPT = 2


def cut_off(sign: str) -> Unread:
    return Unread(f"The mail's end: it is cut off, as {sign}. Save or fetch the whole mail again.", Matters.ALWAYS)


def sign_of_a_cut(message: EmailMessage, content: bytes) -> str | None:
    """Return what shows that the mail with these bytes is cut off, as a clause."""
    if message.get_content_type() == "message/partial":
        return "it is one piece of a mail that was sent in several"
    if message.get_content_maintype() == "multipart":
        return None if _has_all_parts(message, content) else "the line that ends its parts is missing"
    if message.get_content_type() == "message/rfc822":
        return sign_of_a_cut(parts_of(message)[0], content) if encoding_of(message) != "base64" else None
    ends_a_line = content.endswith((b"\n", b"\r"))
    if message.keys() and not (ends_a_line or message.get_payload()):
        return "it ends among its headers"
    if _is_shorter_than_announced(message, content):
        return "it is shorter than its Content-Length"
    if _stops_in_base64(message, ends_a_line=ends_a_line) or _stops_in_quoted_printable(message, content):
        return f"its {encoding_of(message)} text stops short"
    if message.get_content_type() == "text/html" and _stops_in_html(content_of(message)):
        return "its HTML stops short"
    # A server ends each mail that it passes on with a line end.
    if "Received" in message and not (ends_a_line or encoding_of(message) == "base64" or _ends_a_sentence(message)):
        return "it ends in the middle of a line"
    return None


def lacks_its_closing_line(message: EmailMessage) -> bool:
    return any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)


def _has_all_parts(message: EmailMessage, content: bytes) -> bool:
    if not (parts := parts_of(message)):
        # Nothing of it can be read, and the reader says so.
        return True
    if not lacks_its_closing_line(message):
        return True
    boundary, end = f"--{message.get_boundary()}".encode(errors="replace"), content[-500:].rstrip()
    # Mail that a script writes may have its last line indented, or follow its last part with the line that starts one.
    has_empty_last_part = len(parts) > 2 and end.endswith(boundary) and content.endswith(b"\n")
    if has_empty_last_part or end.endswith(boundary + b"--"):
        return True
    kind, last = message.get_content_subtype(), parts[-1]
    if kind == "signed":
        # Only its signature is cut.
        return len(parts) > 1
    # Nothing that a reader needs can follow the richest version of a text.
    return kind == "alternative" and bool(_CLOSED_PAGE.search(content_of(last)))


def _is_shorter_than_announced(message: EmailMessage, content: bytes) -> bool:
    announced, body = str(message.get("Content-Length", "")).strip(), re.split(rb"\n\r?\n", content, maxsplit=1)[-1]
    # It may have been counted with two bytes to each line end, and with some blank lines that have gone since.
    return bool(re.fullmatch("[0-9]{1,12}", announced)) and len(body) + body.count(b"\n") + 8 < int(announced)


def _stops_in_base64(message: EmailMessage, *, ends_a_line: bool) -> bool:
    if not (lines := base64_lines(message)):
        return False
    if has_a_stray_letter(message) or (sum(map(len, lines)) % 4 and not ends_a_line):
        return True
    # Base64 that needs no padding may be whole. It is not, if it stops with its line and in the middle of a sentence.
    may_go_on = len(lines[-1]) == len(lines[0]) in (60, 64, 72, 76) or (len(lines) > 1 and not ends_a_line)
    return may_go_on and message.get_content_maintype() == "text" and not _ends_a_sentence(message)


def _ends_a_sentence(message: EmailMessage) -> bool:
    return content_of(message).endswith((b"\n", b".", b"!", b"?", b">", "。".encode()))


def _stops_in_quoted_printable(message: EmailMessage, content: bytes) -> bool:
    if encoding_of(message) != "quoted-printable":
        return False
    last_line = content.rstrip(b"\r\n").rpartition(b"\n")[2]
    # A short last line that ends in = is how many programs say that the text has no line end.
    is_continued = last_line.endswith(b"=") and (len(last_line) >= _FULL_LINE or content.endswith(b"="))
    if is_continued or re.search(rb"=[0-9A-F]\Z", content[-2:]):
        return not _CLOSED_PAGE.search(content_of(message))
    stops_in_a_paragraph = re.search(rb"=\r?\n[^\n]+\Z", content[-100:])
    return bool(stops_in_a_paragraph) and not _ends_a_sentence(message)


def _stops_in_html(page: bytes) -> bool:
    """Whether a page stops inside a tag, or leaves a table, a div or itself open though it closes its other tags."""
    page = page.lower()
    if b"</html" in page or b"</body" in page:
        return False
    has_open_block = any(page.count(b"<" + tag) > page.count(b"</" + tag) for tag in (b"table", b"div"))
    # A script may write a line or two, and never close the page.
    is_careless = page.endswith(b"\n") and page.count(b"</") <= _MOST_END_TAGS_OF_A_SCRIPT
    is_left_open = has_open_block or (b"<html" in page and not is_careless)
    return bool(re.search(rb"</?[a-z][^<>\n]*\Z", page[-1_000:])) or (is_left_open and b"</" in page)
