"""The files that a PDF holds."""

import ctypes
from typing import Any

import pypdfium2
from pypdfium2 import raw

from extract.sources.reading import Attachment, Unreadable, formats, limits

# What is read of an ordinary PDF's files. Others are for programs, such as a printer's settings.
_DATA = (".xlsx", ".xls", ".ods", ".csv", ".tsv", ".json", ".xml", ".ics")
_WITH_CONTENT = (*formats.DOCUMENTS, *_DATA, ".zip", ".doc", ".rtf", ".odt", ".pptx")
# A file is the pages again, in another form, if it says so or has the name that a standard for e-invoices gives it.
_SAME_AS_THE_PAGES = ("Alternative", "Source")
_E_INVOICES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml", "order-x.xml")
# This standard gives it no name.
_UBL_INVOICE = b"urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"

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


def embedded_in(pdf: Any, *, is_a_portfolio: bool) -> list[Attachment]:
    files = map(pdf.get_attachment, range(pdf.count_attachments()))
    return [attachment_of(file) for file in files if is_a_portfolio or _adds_content(file)]


def attachment_of(file: Any) -> Attachment:
    return Attachment(_name(file), "", _content(file))


def _name(file: Any) -> str:
    name: str = file.get_name().replace("\\", "/").rpartition("/")[2]
    # A portfolio puts the number of a file's folder before its name.
    return name.partition(">")[2] if name.startswith("<") else name


def _adds_content(file: Any) -> bool:
    name = _name(file).lower()
    if not name.endswith(_WITH_CONTENT) or name in _E_INVOICES or _relationship(file) in _SAME_AS_THE_PAGES:
        return False
    return not (name.endswith(".xml") and isinstance(xml := _content(file), bytes) and _UBL_INVOICE in xml[:4096])


def _relationship(file: Any) -> str:
    buffer = ctypes.create_string_buffer(64)
    raw.FPDFAttachment_GetAFRelationship(file, ctypes.cast(buffer, raw.FPDF_WIDESTRING), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _content(file: Any) -> bytes | Unreadable:
    if not raw.FPDFAttachment_GetFile(file, None, 0, size := ctypes.c_ulong()):
        return Unreadable("The PDF names it, but does not hold it. Ask for the file itself.")
    if size.value > limits.DOCUMENT_BYTES:
        return Unreadable("It is too large to be taken out of the PDF. Save it as a file of its own.")
    return bytes(file.get_data()) if size.value else b""
