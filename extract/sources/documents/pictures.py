"""A scan or a photograph in a file of its own, and a picture inside another document."""

import re

from PIL import Image, ImageOps, ImageStat

from extract.pages import Content, Page, Picture, file_hash
from extract.records import Matters, Unread
from extract.sources.documents import frames, layout, ocr
from extract.sources.documents.layout import Piece
from extract.sources.reading import Document, Ocr, OtherFormat, ReadOptions, Unreadable
from extract.text import PICTURE_MARK

# In pixels: the height of the smallest print, and the side of the largest icon.
_LEAST_SIDE, _ICON_SIDE = 10, 64
# A photograph with fewer pixels is a portrait or an ornament. A drawing with no words needs more, or it is an emblem.
_PHOTO_PIXELS, _DRAWING_PIXELS = 170_000, 700_000
# A picture that is this many times as wide as high is a banner.
_BANNER = 3
# The most words of a logo, and of a signature that says how to reach its sender.
_LOGO_WORDS, _SIGNATURE_WORDS = 10, 40
_ADDRESS = re.compile(r"\w@\w|www\.|https?:|\b(?:tel|phone|mobile|fax)\b|\+\d\d", re.I)
# A signature has numbers, but no amount. A logo may have a year or a "24/7", but no date or reference either.
_AMOUNT = re.compile(r"(?<![\d.+])\d[\d,]*[.,]\d\d(?![\d.])|[$€£¥]\s?\d|\d\s?[$€£¥]")
_REFERENCE = re.compile(r"\d[-/.]\d+[-/.]\d|(?<!\d)(?!(?:1[6-9]|20)\d\d(?!\d))\d{4}")
# In a format that is not read, a file of fewer bytes is an icon. So is an SVG of any size with only shapes.
_ICON_BYTES, _SVG, _MORE_THAN_SHAPES = 3_000, re.compile(rb"<svg\b"), re.compile(rb"<(?:text|image|foreignObject)\b")


def read(content: bytes, options: ReadOptions) -> Document:
    if not options.ocr:
        raise Unreadable("It is a picture. To read scans, take ocr = false out of [source].")
    return _scans(content, frames.open_picture(content), options.ocr)


def read_embedded(content: bytes, options: ReadOptions, name: str) -> Document:
    """Read a picture inside a Word file, an HTML page or a mail. Its pages have no numbers, and it never raises."""
    picture = None
    try:
        picture = frames.open_picture(content)
        document = _embedded(content, picture, options.ocr, name)
    except OtherFormat as failure:
        is_shapes = _SVG.search(content, 0, 2_000) and not _MORE_THAN_SHAPES.search(content)
        is_an_icon = is_shapes or (len(content) < _ICON_BYTES and not _MORE_THAN_SHAPES.search(content))
        return Document(unread=[] if is_an_icon else [Unread(_named(name, failure), Matters.IF_LACKING)])
    except Unreadable as failure:
        is_a_logo = picture is not None and _is_small(picture)
        return Document(unread=[Unread(_named(name, failure), Matters.NEVER if is_a_logo else Matters.ALWAYS)])
    document.body = document.body._replace(pages=tuple(page._replace(number=None) for page in document.body.pages))
    return document


def _scans(content: bytes, picture: Image.Image, engine: Ocr, name: str = "") -> Document:
    """Read each frame as a page that says something, unless it is blank."""
    hashed, count = file_hash(content), frames.frame_count(picture)
    pages, unread = [], []
    for number in range(count):
        frame = frames.shown_frame(picture, number)
        found = _writing_in(frame, engine)
        where = f"{name}, page {number + 1}," if name and count > 1 else name or f"Page {number + 1}"
        if found.pieces or found.lost:
            pages.append(_page(_with_ticks(frame, found), frame, found, hashed, number, adds_to_text=True))
            unread += _illegible(found, where, engine, (hashed, number))
        elif _is_blank(frame):
            pages.append(_page([], frame, found, hashed, number, adds_to_text=False))
        else:
            pages.append(_page([], frame, found, hashed, number, adds_to_text=True))
            message = f"{where} is a picture in which OCR finds no writing. Use a model that sees images."
            unread.append(Unread(message, Matters.UNLESS_SEEN, pictures=((hashed, number),)))
    return Document(Content.printed(pages).trimmed(), unread=unread, files={hashed: content})


def _embedded(content: bytes, picture: Image.Image, engine: Ocr | None, name: str) -> Document:
    shorter, longer = sorted(picture.size)
    if shorter < _LEAST_SIDE or (longer <= _ICON_SIDE and longer < 1.5 * shorter):
        return Document()
    if engine and frames.frame_count(picture) > 1:
        return _scans(content, picture, engine, name)
    if not engine and _is_small(picture):
        # A stored page may still have to be drawn from it.
        return Document(files={file_hash(content): content})
    frame, hashed = frames.shown_frame(picture, 0), file_hash(content)
    found = _writing_in(frame, engine) if engine else ocr.Recognized([], 0, *frame.size, [], True)
    if not (found.pieces or found.lost) and _is_blank(frame):
        return Document()
    unread = []
    if not engine:
        fix = "Take ocr = false out of [source], or use a model that sees images."
        page, unread = (
            _page([], frame, found, hashed, 0, adds_to_text=True),
            [Unread(_named(name, fix), Matters.UNLESS_SEEN, pictures=((hashed, 0),))],
        )
    elif _is_a_logo(picture, frame, found):
        page = _page(_words_of_logo(found), frame, found, hashed, 0, adds_to_text=False)
    else:
        page = _page(_with_ticks(frame, found), frame, found, hashed, 0, adds_to_text=True)
        unread = _illegible(found, name, engine, (hashed, 0))
    return Document(Content(page.text, (page,)), unread=unread, files={hashed: content}) if page.text else Document()


def _illegible(found: ocr.Recognized, where: str, engine: Ocr, picture: tuple[str, int]) -> list[Unread]:
    unread = ocr.illegible(where, engine, is_little=found.is_legible)._replace(pictures=(picture,))
    return [unread] if found.lost or not found.is_legible else []


def _writing_in(frame: Image.Image, engine: Ocr) -> ocr.Recognized:
    """Read a frame. In a photograph, a few stray letters are no writing, and nor is a row of coins or windows."""
    found = ocr.read_page(frame, engine)
    letters = sum(len(piece.text) for piece in found.pieces)
    if letters <= (2 if found.is_legible else 9) and _lost_words(found) <= 2 * _LOGO_WORDS and _is_a_photo(frame):
        return ocr.Recognized([], 0, *frame.size, [], True)
    return found


def _page(
    pieces: list[Piece], frame: Image.Image, found: ocr.Recognized, hashed: str, number: int, *, adds_to_text: bool
) -> Page:
    page = layout.laid_out(pieces, found.width, found.height, is_a_scan=True)
    turn = layout.turn_of(pieces)
    width, height = (found.height, found.width) if turn % 180 else (found.width, found.height)
    pixel_hash = file_hash(frame.tobytes()) if adds_to_text else ""
    picture = Picture(hashed, number, (found.turn + turn) % 360, width, height, adds_to_text, (), pixel_hash)
    return page._replace(text=page.text or PICTURE_MARK * adds_to_text, picture=picture)


def _with_ticks(frame: Image.Image, found: ocr.Recognized) -> list[Piece]:
    """Return the words, the marks of those that were lost, and the boxes and ticks beside them."""
    # The import is here since it loads the PDF library, which a logo has no need of.
    from extract.sources.documents.pdf.ticks import with_ticks_in

    return [*with_ticks_in(frame.rotate(-found.turn, expand=True), found.pieces), *found.lost]


def _is_a_logo(picture: Image.Image, frame: Image.Image, found: ocr.Recognized) -> bool:
    """Tell a logo, a signature or an ornament from a picture that is there for what it says or shows."""
    text = " ".join(piece.text for piece in found.pieces)
    words = len(found.pieces) + _lost_words(found)
    if _AMOUNT.search(text):
        return False
    if _ADDRESS.search(text) and words <= _SIGNATURE_WORDS and frame.width > 1.5 * frame.height:
        return True
    if words > _LOGO_WORDS or _REFERENCE.search(text):
        return False
    if _is_small(picture) or picture.has_transparency_data:
        return True
    return not _is_a_photo(frame) and (bool(_words_of_logo(found)) or frame.width * frame.height < _DRAWING_PIXELS)


def _lost_words(found: ocr.Recognized) -> float:
    """Estimate how many words could not be read. One is about twice as long as it is high."""
    return sum((piece.right - piece.left) / (piece.bottom - piece.top) / 2 for piece in found.lost)


def _words_of_logo(found: ocr.Recognized) -> list[Piece]:
    """Leave out what OCR makes of an emblem or a flourish."""
    sure = [piece for piece in found.pieces if (piece.confidence or 0) > 0.85]
    return sure if any(sum(map(str.isalnum, piece.text)) > 2 - piece.text[0].isdigit() for piece in sure) else []


def _is_small(picture: Image.Image) -> bool:
    return picture.width * picture.height < _PHOTO_PIXELS or picture.width > _BANNER * picture.height


def _is_a_photo(frame: Image.Image) -> bool:
    """Tell whether it has many tones, where a drawing has a few that cover most of it."""
    tones = ImageOps.posterize(frame.resize((64, 64), Image.Resampling.NEAREST).convert("L"), 6).histogram()
    return sum(sorted(tones)[-5:]) < 0.7 * sum(tones)


def _is_blank(frame: Image.Image) -> bool:
    """Tell whether it has no more than specks, inside the margin that a scanner's shadows and punched holes lie in."""
    grey = ImageOps.contain(frame.convert("L"), (400, 400), Image.Resampling.BOX) if min(frame.size) > 400 else frame
    inner = ImageOps.crop(grey.convert("L"), (grey.width // 12, grey.height // 20))
    tones, paper = inner.histogram(), ImageStat.Stat(inner).median[0]
    return sum(count for tone, count in enumerate(tones) if abs(tone - paper) > 32) < 0.0005 * sum(tones)


def _named(name: str, cause: object) -> str:
    return f"{name}: {cause}"
