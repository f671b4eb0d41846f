"""The words of a page or of a part of one, and whether it has writing that could not be read."""

from collections import OrderedDict
from hashlib import sha256
from importlib import import_module
from typing import NamedTuple

from PIL import Image

from extract.records import Matters, Unread
from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr.lines import Line
from extract.sources.reading import Ocr

_REMEMBERED = 64
_LOST_SHARE = 0.25
_remembered = OrderedDict[object, "Recognized"]()


class Recognized(NamedTuple):
    """What OCR makes of a picture. Boxes and sizes are in its pixels, once it is turned."""

    # The words that were read.
    pieces: list[Piece]
    # By how many degrees the picture has to be turned clockwise to be the right way up.
    turn: int
    width: int
    height: int
    # Where there is writing that could not be read. These have no text.
    lost: list[Piece]
    # Whether no more is lost than a scribble, a logo or a smudge would explain.
    is_legible: bool


def read_page(image: Image.Image, ocr: Ocr) -> Recognized:
    """Read a whole scan or photograph, which may lie sideways, upside down or askew."""
    return _recognized(image, ocr, may_turn=True)


def read_region(image: Image.Image, ocr: Ocr) -> Recognized:
    """Read a part of a page. It is never turned, so words that lie sideways have that angle."""
    return _recognized(image, ocr, may_turn=False)


def pieces_in(image: Image.Image, ocr: Ocr) -> list[Piece]:
    return read_region(image, ocr).pieces


def illegible(where: str, ocr: Ocr) -> Unread:
    """Report writing that OCR could not read. `where` starts the sentence, as "Page 2" does."""
    if ocr.languages:
        fix = "check that `source.ocr` names its language"
    else:
        fix = 'name its language, as in ocr = "rus" under [source]'
    return Unread(
        f"{where} has writing that OCR cannot read, such as handwriting, blurred print or another script. "
        f"Use a model that sees images, scan it again, or {fix}.",
        Matters.UNLESS_SEEN,
    )


def _recognized(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> Recognized:
    image = image if image.mode in ("L", "RGB") else image.convert("RGB")
    key = sha256(image.tobytes()).digest(), image.size, ocr, may_turn
    if key not in _remembered:
        engine = import_module(f"{__package__}.{'tesseract' if ocr.languages else 'rapid'}")
        lines, turn = engine.read(image, ocr, may_turn=may_turn)
        _remembered[key] = _judged(lines, turn, *(image.size[::-1] if turn % 180 else image.size))
        if len(_remembered) > _REMEMBERED:
            _remembered.popitem(last=False)
    _remembered.move_to_end(key)
    return _remembered[key]._replace(pieces=list(_remembered[key].pieces))


def _judged(lines: list[Line], turn: int, width: int, height: int) -> Recognized:
    lost = [line for line in lines if not line.is_legible]
    lost_length = sum(line.length for line in lost)
    is_legible = lost_length < 8 or lost_length <= _LOST_SHARE * sum(line.length for line in lines)
    pieces = [word for line in lines if line.is_legible for word in line.words]
    return Recognized(pieces, turn, width, height, [line.place for line in lost], is_legible)
