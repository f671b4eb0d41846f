"""The files that a PDF holds."""

import ctypes
from typing import Any

import pypdfium2
from pypdfium2 import raw

from extract.sources.reading import Attachment, Unreadable, formats, limits

# What is read of an ordinary PDF's files. Others are for programs: an e-invoice's XML, or a printer's settings.
_FOR_PEOPLE = (*formats.DOCUMENTS, ".xlsx", ".csv", ".tsv", ".zip", ".doc", ".xls", ".rtf", ".odt", ".ods", ".pptx")
# The ways in which a file can say that it is the pages again, in another form.
_SAME_AS_THE_PAGES = ("Alternative", "Source")

# pdfium tells of a portfolio only as something that it does not support, while it opens the file.
_unsupported: set[int] = set()
_HANDLER = raw.UNSUPPORT_INFO(version=1)
_HANDLER.FSDK_UnSupport_Handler = type(_HANDLER.FSDK_UnSupport_Handler)(lambda _, kind: _unsupported.add(kind))


def is_a_portfolio(content: bytes) -> bool:
    """Return whether a PDF's pages are only a cover, which a viewer shows if it cannot show the files."""
    _unsupported.clear()
    raw.FSDK_SetUnSpObjProcessHandler(_HANDLER)
    pypdfium2.PdfDocument(content).close()
    return raw.FPDF_UNSP_DOC_PORTABLECOLLECTION in _unsupported


def attachments_of(files: list[Any], *, is_a_portfolio: bool) -> list[Attachment]:
    attachments, room = [], limits.UNPACKED_DOCUMENT_BYTES // 2
    for file in files:
        name = file.get_name().replace("\\", "/").rpartition("/")[2]
        # A portfolio puts the number of a file's folder before its name.
        name = name.partition(">")[2] if name.startswith("<") else name
        is_for_people = formats.ending_of(name) in _FOR_PEOPLE and _relationship(file) not in _SAME_AS_THE_PAGES
        if is_a_portfolio or is_for_people:
            content = _content(file, room)
            room -= len(content) if isinstance(content, bytes) else 0
            attachments.append(Attachment(name, "", content))
    return attachments


def _relationship(file: Any) -> str:
    buffer = ctypes.create_string_buffer(64)
    raw.FPDFAttachment_GetAFRelationship(file, ctypes.cast(buffer, raw.FPDF_WIDESTRING), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _content(file: Any, room: int) -> bytes | Unreadable:
    if not raw.FPDFAttachment_GetFile(file, None, 0, size := ctypes.c_ulong()):
        return Unreadable("The PDF names it, but does not hold it. Ask for the file itself.")
    if size.value > min(room, limits.DOCUMENT_BYTES):
        return Unreadable("It is too large to be taken out of the PDF. Save it as a file of its own.")
    return bytes(file.get_data()) if size.value else b""
