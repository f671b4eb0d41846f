"""A picture that is attached, which may be a scan or only the sender's logo."""

from extract.records import Matters
from extract.sources.documents import frames, pictures
from extract.sources.reading import Document, OtherFormat, ReadOptions, Unreadable
from extract.text import PICTURE_MARK


def read(content: bytes, options: ReadOptions) -> Document:
    try:
        # A damaged picture may have been a scan, however little of it is left.
        frames.shown_frame(frames.open_picture(content), 0)
    except OtherFormat:
        raise Unreadable("It is damaged, or is not the picture that its name says. Save it again as PNG.") from None
    embedded = pictures.read_embedded(content, options, "The picture")
    matters = embedded.unread or any(page.picture and page.picture.adds_to_text for page in embedded.body.pages)
    if not (matters and options.ocr):
        return embedded
    # OCR remembers what it has just read, so reading it again as a scan costs little.
    scan = pictures.read(content, options)
    if scan.body.text == PICTURE_MARK:
        # A photograph with no writing mostly illustrates what the mail says.
        scan.unread = [unread._replace(matters=Matters.IF_LACKING_AND_UNSEEN) for unread in scan.unread]
    return scan
