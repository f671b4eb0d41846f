"""Which reader an attachment gets, and which attachments hold nothing for a reader."""

import re
from importlib.util import find_spec

from extract.errors import missing_extra
from extract.sources.documents.plain import charset_by_mark
from extract.sources.reading import Attachment, Document, Unreadable, formats

PICTURE = "extract.sources.documents.attachments.picture:read"
ZIP = "extract.sources.documents.attachments.archive:read"
CARD = "extract.sources.documents.attachments.card:read"
CALENDAR = "extract.sources.documents.mail.calendars:read"
SIGNED = "extract.sources.documents.mail.signed:read"
WINMAIL = "extract.sources.documents.mail.outlook.tnef:read"
_WORKBOOK = "extract.sources.tables.excel.workbook:read"
_READERS = {
    **formats.DOCUMENTS,
    # A table is only more text here, and not a source of records.
    **dict.fromkeys((".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xml"), formats.PLAIN_TEXT),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".bmp", ".webp", ".avif"), PICTURE),
    **dict.fromkeys((".xlsx", ".xlsm"), _WORKBOOK),
    ".docm": formats.DOCUMENTS[".docx"],
    **{".zip": ZIP, ".vcf": CARD, ".ics": CALENDAR, ".p7m": SIGNED, ".tnef": WINMAIL},
}
_NEED_NO_EXTRA = (formats.PLAIN_TEXT, formats.HTML, _READERS[".eml"], ZIP, CARD, _WORKBOOK)
# What a glob looks inside, though the name does not fit it.
CONTAINERS = (ZIP, SIGNED, WINMAIL, _READERS[".eml"], _READERS[".msg"])
# Even a blank file of these kinds has some bytes.
NEVER_EMPTY = (*CONTAINERS, _READERS[".pdf"], _READERS[".docx"], _WORKBOOK)
# A program goes by how a file starts, whatever its name.
_STARTS = {
    ".pdf": rb"%PDF-",
    ".png": rb"\x89PNG\r\n",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".tiff": rb"II\*\0|MM\0\*",
    ".bmp": rb"(?s)BM....\0\0\0\0",
    ".webp": rb"(?s)RIFF....WEBP",
    ".tnef": re.escape(formats.TNEF_START),
}
# The media type decides where an attachment's name does not.
_ENDINGS = {
    "application/pdf": ".pdf",
    "application/vnd.ms-outlook": ".msg",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    **dict.fromkeys(("application/zip", "application/x-zip-compressed"), ".zip"),
    **dict.fromkeys(("application/ms-tnef", "application/vnd.ms-tnef"), ".tnef"),
    **dict.fromkeys(("application/xml", "text/xml"), ".xml"),
    **dict.fromkeys(("message/rfc822", "message/global"), ".eml"),
    **dict.fromkeys(("text/calendar", "application/ics"), ".ics"),
    **dict.fromkeys(("text/vcard", "text/x-vcard", "text/directory"), ".vcf"),
    "application/json": ".json",
    "image/jpeg": ".jpg",
    "image/png": ".png",
    "image/tiff": ".tiff",
    "text/csv": ".csv",
    "text/html": ".html",
    "text/plain": ".txt",
}
# These names say nothing of what a file is.
_VAGUE_ENDINGS = ("", ".dat", ".bin", ".tmp")
_XML_CHARSET = re.compile(rb"""<\?xml\s[^<>]{0,100}?encoding\s*=\s*["']((?!utf-?16)[\w.:-]+)""", re.I)
_OFFICE_PARTS = {b"word/document.xml": ".docx", b"xl/workbook.xml": ".xlsx"}

_LITTER_TYPES = re.compile(r"application/((x-)?pkcs7-signature|pgp-signature|pgp-keys|applefile)")
_LITTER_NAMES = re.compile(
    r"(?i)\.(p7s|sig|mso|joboptions)$|(^|/)(__MACOSX/|\._|~\$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)"
)
_LITTER_STARTS = (b"-----BEGIN PGP SIGNATURE", b"-----BEGIN PGP PUBLIC KEY")
_ENCRYPTED_ENDINGS = (".pgp", ".gpg", ".rpmsg")
_LOGO_NAMES = re.compile(r"(?i)(?<![a-z])(logo(?![a-z])|(sig|signature?|icon|banner)[-_ \d]*\.\w+$)")
_PICTURE_ENDINGS = (".svg", ".ico", ".emf", ".wmf", ".emz", ".wmz", ".heic")
_MOST_LOGO_BYTES, _MOST_ICON_BYTES = 100_000, 3_000


def ending_of(file: Attachment) -> str:
    """Return the ending that an attachment ought to have, or an empty one if its kind is not read."""
    if isinstance(file.content, Document):
        return ".msg"
    content, ending = file.content if isinstance(file.content, bytes) else b"", formats.ending_of(file.name)
    if by_start := next((ending for ending, start in _STARTS.items() if re.match(start, content)), None):
        return by_start
    if ending in _READERS and file.media_type != "message/rfc822":
        return ending
    if ending in _VAGUE_ENDINGS and formats.packing_of(content) == ".zip":
        return next((ending for part, ending in _OFFICE_PARTS.items() if part in content), ".zip")
    by_type = _ENDINGS.get(file.media_type, "")
    # Slides and many other formats are zip files too, and some programs label them so.
    return "" if by_type == ".zip" and ending not in _VAGUE_ENDINGS else by_type


def reader_of(file: Attachment) -> str | None:
    return _READERS.get(ending_of(file))


def charset_of(file: Attachment) -> str | None:
    """Return the charset that an attachment declares: by its first bytes, its label, its XML or its standard."""
    content = file.content if isinstance(file.content, bytes) else b""
    in_xml = found[1].decode() if (found := _XML_CHARSET.match(content)) else None
    by_standard = "utf-8" if reader_of(file) in (CALENDAR, CARD) else None
    return charset_by_mark(content) or file.charset or in_xml or by_standard


def installed(reader: str) -> str:
    """Return the reader, or one that will do without the `documents` extra. Raises Unreadable if there is none."""
    if reader == _WORKBOOK and not find_spec("fastexcel"):
        raise Unreadable(str(missing_extra("Reading it", "excel")))
    if reader in _NEED_NO_EXTRA or formats.has_documents_extra():
        return reader
    if reader == CALENDAR:
        return formats.PLAIN_TEXT
    raise Unreadable(str(missing_extra("Reading it", "documents")))


def is_litter(file: Attachment) -> bool:
    """Whether it is a cryptographic signature or key, or a file that a program keeps for itself."""
    is_a_key = isinstance(file.content, bytes) and file.content.startswith(_LITTER_STARTS)
    return is_a_key or bool(_LITTER_TYPES.fullmatch(file.media_type) or _LITTER_NAMES.search(file.name))


def is_encrypted(file: Attachment) -> bool:
    is_armoured = isinstance(file.content, bytes) and file.content.startswith(b"-----BEGIN PGP MESSAGE")
    return is_armoured or formats.ending_of(file.name) in _ENCRYPTED_ENDINGS


def is_a_picture(file: Attachment) -> bool:
    has_its_name = file.media_type.startswith("image/") or formats.ending_of(file.name) in _PICTURE_ENDINGS
    return reader == PICTURE if (reader := reader_of(file)) else has_its_name


def is_decoration(file: Attachment) -> bool:
    """Whether it is a vCard, or a picture whose name or size says that it is a logo, so that nobody would miss it."""
    reader, size = reader_of(file), len(file.content) if isinstance(file.content, bytes) else _MOST_ICON_BYTES
    if is_a_picture(file):
        is_unseen = reader != PICTURE or not formats.has_documents_extra()
        return size < (_MOST_LOGO_BYTES if _LOGO_NAMES.search(file.name) else _MOST_ICON_BYTES * is_unseen)
    return reader == CARD
