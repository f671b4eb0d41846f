"""Outlook's .msg files."""

from email.utils import format_datetime
from io import BytesIO

from olefile import OleFileIO
from oxmsg import Message
from oxmsg.attachment import Attachment as OutlookAttachment
from oxmsg.domain import constants
from oxmsg.storage import Storage, Stream

from extract.pages import Content
from extract.sources.documents import html
from extract.sources.documents.mail import reader as mail
from extract.sources.reading import Attachment, Document, ReadOptions, Unreadable
from extract.sources.reading.office import OLE_START

_INNER_MAIL = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
_INNER_HEADER_BYTES = 24


def read(content: bytes, options: ReadOptions) -> Document:
    if not content.startswith(OLE_START):
        raise Unreadable("It is not an Outlook message. If it is a plain mail, give it the ending .eml.")
    with OleFileIO(BytesIO(content)) as container:
        return _document(Storage.from_ole(container), options)


def _document(storage: Storage, options: ReadOptions) -> Document:
    message = Message(storage)
    if message.message_class.lower() == "ipm.note.smime":
        raise Unreadable("It is encrypted. Open it in Outlook, and save its text.")
    value = message.properties.str_prop_value
    as_sent = mail.read_headers((value(constants.PID_TRANSPORT_MESSAGE_HEADERS) or "").encode(), options).headers
    own = {
        "From": message.sender,
        "To": value(constants.PID_DISPLAY_TO),
        "Date": message.sent_date and format_datetime(message.sent_date),
        "Subject": message.subject,
        "Message-ID": value(constants.PID_INTERNET_MESSAGE_ID),
    }
    headers = {name: text.strip("\0 ") for name, text in own.items() if text and text.strip("\0 ")} | as_sent
    plain = (message.body or "").replace("\r\n", "\n").rstrip("\0").strip()
    body = mail.preferred(plain, html.text_of(message.html_body or ""))
    if not body and message.properties.binary_prop_value(constants.PID_RTF_COMPRESSED) and message.body is None:
        raise Unreadable("Its body is only in RTF, which is not read. Save it from Outlook as .eml or .html.")
    attachments = [_attachment(attached, options) for attached in storage.iter_attachment_storages()]
    return Document(Content.plain(body), headers, attachments)


def _attachment(storage: Storage, options: ReadOptions) -> Attachment:
    attached = OutlookAttachment(storage)
    name = (attached.file_name or attached.properties.str_prop_value(constants.PID_DISPLAY_NAME) or "").rstrip("\0")
    inner = next((child for child in storage.storages if child.name == _INNER_MAIL), None)
    if inner and any(stream.name == _PROPERTIES for stream in inner.streams):
        return Attachment(name, "message/rfc822", _document(_as_a_file(inner), options) if options.attachments else b"")
    content = attached.file_bytes if options.attachments else None
    return Attachment(name, (attached.mime_type or "").rstrip("\0"), content or b"")


def _as_a_file(inner: Storage) -> Storage:
    """Make an attached mail look like a file's outermost, which alone the library reads. Its header is longer."""

    def padded(data: bytes) -> bytes:
        return data[:_INNER_HEADER_BYTES] + bytes(8) + data[_INNER_HEADER_BYTES:]

    streams = (
        Stream(stream.path, padded(stream.bytes_)) if stream.name == _PROPERTIES else stream for stream in inner.streams
    )
    return Storage(inner.path, tuple(streams), inner.storages)
