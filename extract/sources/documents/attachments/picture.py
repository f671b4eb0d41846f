"""A picture that is attached, which may be a scan or only the sender's logo."""

from extract.sources.documents import pictures
from extract.sources.reading import Document, ReadOptions


def read(content: bytes, options: ReadOptions) -> Document:
    embedded = pictures.read_embedded(content, options, "It")
    matters = embedded.unread or any(page.picture and page.picture.adds_to_text for page in embedded.body.pages)
    # OCR remembers what it has just read, so reading it again as a scan costs little.
    return pictures.read(content, options) if matters and options.ocr else embedded
