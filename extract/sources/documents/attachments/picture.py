"""A picture that is attached, which may be a scan or only the sender's logo."""

from extract.sources.documents import pictures
from extract.sources.reading import Document, ReadOptions


def read(content: bytes, options: ReadOptions) -> Document:
    embedded = pictures.read_embedded(content, options, "It")
    is_a_logo = not embedded.unread and not any(
        page.picture and page.picture.adds_to_text for page in embedded.body.pages
    )
    # OCR remembers what it has just read, so this costs little.
    return embedded if is_a_logo or not options.ocr else pictures.read(content, options)
