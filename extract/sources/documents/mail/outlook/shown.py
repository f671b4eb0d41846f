"""An Outlook item as Outlook shows it: its headers, the fields of its kind, its body and its attachments."""

from email.utils import format_datetime

import compressed_rtf

from extract.sources.documents import html
from extract.sources.documents.mail import mime, reader
from extract.sources.documents.mail.body import Body, of_text, stacked
from extract.sources.documents.mail.events import lines_of
from extract.sources.documents.mail.outlook import fields, rtf
from extract.sources.documents.mail.outlook.item import BODY, CONTENT, HTML_BODY, RTF_BODY, SUBJECT, Item
from extract.sources.documents.mail.signed import signed_content
from extract.sources.documents.mail.versions import preferred
from extract.sources.reading import Attachment, Document, OtherFormat, ReadOptions, Unreadable

_SENT_AT, _DELIVERED_AT, _RECEIVED_BY, _HEADERS_AS_SENT, _MESSAGE_ID = 0x0039, 0x0E06, 0x0040, 0x007D, 0x1035
# An attachment's long name, its shown one and its short one.
_NAMES = (0x3707, 0x3001, 0x3704)
_METHOD, _MEDIA_TYPE, _CONTENT_ID, _CONTENT_LOCATION, _IS_A_PORTRAIT = 0x3705, 0x370E, 0x3712, 0x3713, 0x7FFF
_CHARSET = 0x371B
_LINKED, _OLE_OBJECT = (2, 3, 4, 7), 6


def document_of(item: Item, options: ReadOptions) -> Document:
    is_signed = item.is_a("ipm.note.smime", "ipm.note.secure") and len(item.attachments) == 1
    body = _signed_body(item.attachments[0], options) if is_signed else _body(item, options)
    document = stacked([of_text(lines_of(fields.fields_of(item))), body])
    document.headers = _headers(item, options)
    return document


def _headers(item: Item, options: ReadOptions) -> dict[str, str]:
    # Outlook keeps who made a contact or a note, and when, and does not show that.
    was_sent = not item.is_a("ipm.contact", "ipm.distlist", "ipm.stickynote", "ipm.task", "ipm.activity")
    sent_at = item.time(_SENT_AT) or (item.time(_DELIVERED_AT) if item.text(_RECEIVED_BY) else None)
    own = {
        "From": fields.sender_of(item) if was_sent else "",
        "To": fields.recipients_of(item, fields.TO),
        "Cc": fields.recipients_of(item, fields.CC),
        "Reply-To": fields.reply_to_of(item),
        "Date": format_datetime(sent_at) if sent_at and was_sent and not item.is_a("ipm.appointment") else "",
        "Subject": item.text(SUBJECT) or " ".join(filter(None, map(item.text, (0x003D, 0x0E1D)))),
        "Message-ID": item.text(_MESSAGE_ID),
    }
    as_sent = mime.read_headers(item.text(_HEADERS_AS_SENT).encode(), options).headers
    # Within one firm, Exchange may write these with its own kind of address, or with none.
    useless = [name for name in ("From", "To", "Cc") if "@" not in as_sent.get(name, "") and own[name]]
    headers = own | {name: value for name, value in as_sent.items() if name not in useless}
    return {name: value for name, value in headers.items() if value}


def _signed_body(attachment: Item, options: ReadOptions) -> Document:
    """Read the mail as it was sent, which Outlook keeps as the only attachment so that its signature still holds."""
    if not (content := attachment.binary(CONTENT)):
        raise Unreadable("It is signed, and what was signed is not in the file. Save it again from Outlook.")
    # Mail that is signed as a whole, or encrypted, starts as a sequence of ASN.1 does.
    document = reader.read(signed_content(content) if content.startswith(b"\x30") else content, options)
    document.headers = {}
    return document


def _body(item: Item, options: ReadOptions) -> Document:
    body, files = Body(options), []
    for number, attached in enumerate(one for one in item.attachments if not one.number(_IS_A_PORTRAIT)):
        files.append(file := _attachment(attached, options))
        name = attached.text(_CONTENT_ID).strip("<>")
        body.name(file, name and f"cid:{name}", attached.text(_CONTENT_LOCATION))
        if attached.number(_METHOD) == _OLE_OBJECT:
            body.name(file, f"{rtf.PLACED}{number}")
    plain = of_text(item.text(BODY))
    source = _html(item, options)
    document = preferred(plain, body.of_html(source), source) if source else plain
    document.attachments += body.not_shown(files)
    return document


def _html(item: Item, options: ReadOptions) -> str:
    if isinstance(page := item.values.get(HTML_BODY), bytes) and page.strip(b"\0"):
        try:
            return html.decoded_page(page.rstrip(b"\0"), item.internet_charset, options.encoding)
        except Unreadable:
            return item.decoded(page)
    if text := item.text(HTML_BODY):
        return text
    if not (packed := item.binary(RTF_BODY)):
        return ""
    try:
        # The library raises nothing narrower.
        content = compressed_rtf.decompress(packed)
        # RTF that was made from plain text says no more than that text.
        return "" if b"\\fromtext" in content[:200] and item.text(BODY) else rtf.html_of(content)
    except MemoryError:
        raise
    except Exception:
        if item.text(BODY):
            return ""
        raise Unreadable("Its body is cut off or damaged. Save it again from Outlook.") from None


def _attachment(attached: Item, options: ReadOptions) -> Attachment:
    content, method = attached.values.get(CONTENT), attached.number(_METHOD)
    file = Attachment(attached.text(*_NAMES), attached.text(_MEDIA_TYPE).lower(), attached.binary(CONTENT))
    file.charset = attached.text(_CHARSET) or None
    if isinstance(content, Item):
        file.name, file.media_type = file.name or content.text(SUBJECT), "message/rfc822"
        try:
            file.content = document_of(content, options) if options.attachments else Document()
        except Unreadable as failure:
            file.content = failure
    elif method in _LINKED and not content:
        file.content = OtherFormat(mime.ONLY_A_LINK)
    elif method == _OLE_OBJECT and not content:
        file.content = OtherFormat("It is an object of another program. Open it in Outlook, and save it as PDF.")
    elif content is None and method:
        file.content = Unreadable("Its content is not in the file. Let Outlook download it, and save the mail again.")
    return file
