"""A scan or a photograph in a file of its own, and a picture inside another document."""

from extract.pages import Content, Page, Picture, file_hash
from extract.records import Matters, Unread
from extract.sources.documents import frames, layout, ocr
from extract.sources.reading import Document, Ocr, ReadOptions, Unreadable
from extract.text import PICTURE_MARK


def read(content: bytes, options: ReadOptions) -> Document:
    if not options.ocr:
        raise Unreadable("It is a picture. To read scans, take ocr = false out of [source].")
    document = Document(read_with=[options.ocr.languages], files={file_hash(content): content})
    try:
        picture = frames.open_picture(content)
        pages = [_page(document, picture, number, options.ocr) for number in range(frames.frame_count(picture))]
    except OSError:
        raise Unreadable("It is cut off, or is no PNG, JPEG or TIFF picture. Save or scan it again.") from None
    document.body = Content.printed(pages).trimmed()
    return document


def read_embedded(content: bytes, options: ReadOptions, name: str) -> Document:
    """Read a picture inside a Word file, an HTML page or a mail. Its pages have no numbers, and it never raises."""
    try:
        if not options.ocr or min(frames.open_picture(content).size) < 32:
            return Document()
        document = read(content, options)
    except (OSError, Unreadable):
        return Document(unread=[Unread(f"{name} cannot be read. Save it as PNG.", Matters.IF_LACKING)])
    document.body = document.body._replace(pages=tuple(page._replace(number=None) for page in document.body.pages))
    return document


def _page(document: Document, picture: frames.Image.Image, number: int, engine: Ocr) -> Page:
    found = ocr.read_page(frames.shown_frame(picture, number), engine)
    if not found.is_legible:
        document.unread.append(ocr.illegible(f"Page {number + 1}", engine))
    page = layout.laid_out(found.pieces, found.width, found.height, is_a_scan=True)
    drawn = Picture(next(iter(document.files)), number, found.turn, found.width, found.height, True)
    return page._replace(text=page.text or PICTURE_MARK, picture=drawn)
