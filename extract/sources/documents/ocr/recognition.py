"""The words of a page or of a part of one, and whether it has writing that could not be read."""

from collections import OrderedDict
from hashlib import sha256
from typing import NamedTuple

from PIL import Image

from extract.records import Matters, Unread
from extract.sources.documents.layout import Piece
from extract.sources.documents.ocr.strips import Stretch
from extract.sources.reading import Ocr
from extract.text import ILLEGIBLE_MARK

_REMEMBERED = 64
# In letters that are lost: the least that is no speck, and what is more than a scribble or a logo, in a row and in all.
_A_WORD, _A_PHRASE, _A_LINE = 3, 9, 24
# A picture is not legible either if over this share of its letters are lost, or are in words below this confidence.
_DOUBTFUL_SHARE, _DOUBTFUL = 0.25, 0.85
_remembered = OrderedDict[object, "Recognized"]()


class Recognized(NamedTuple):
    """What OCR makes of a picture. Boxes and sizes are in its pixels, once it is turned."""

    # The words that were read.
    pieces: list[Piece]
    # By how many degrees the picture has to be turned clockwise to be the right way up.
    turn: int
    width: int
    height: int
    # Where there is writing that could not be read, each with a mark as its text.
    lost: list[Piece]
    # Whether no more is lost than a scribble, a logo or a smudge would explain.
    is_legible: bool


def read_page(image: Image.Image, ocr: Ocr) -> Recognized:
    """Read a whole scan or photograph, which may lie sideways, upside down or askew."""
    return _recognized(image, ocr, may_turn=True)


def read_region(image: Image.Image, ocr: Ocr) -> Recognized:
    """Read a part of a page. It is never turned, so words that lie sideways have that angle."""
    return _recognized(image, ocr, may_turn=False)


def illegible(where: str, ocr: Ocr, *, is_little: bool = False) -> Unread:
    """Report writing that OCR could not read. `where` starts the sentence, as "Page 2" does.

    A word or two may be a smudge, so they matter only if the answer lacks something.
    """
    if ocr.languages:
        fix = "check that `source.ocr` names its language"
    else:
        fix = 'name its language, as in ocr = "rus" under [source]'
    return Unread(
        f"{where} has writing that OCR cannot read, such as handwriting, blurred print or another script. "
        f"Use a model that sees images, scan it again, or {fix}.",
        Matters.IF_LACKING_AND_UNSEEN if is_little else Matters.UNLESS_SEEN,
    )


def _recognized(image: Image.Image, ocr: Ocr, *, may_turn: bool) -> Recognized:
    image = image if image.mode in ("L", "RGB") else image.convert("RGB")
    key = sha256(image.tobytes()).digest(), image.size, ocr, may_turn
    if key not in _remembered:
        # The import is here since it loads NumPy and OpenCV.
        from extract.sources.documents.ocr.inspection import read_and_inspect

        stretches, turn = read_and_inspect(image, ocr, may_turn=may_turn)
        _remembered[key] = _judged(stretches, turn, *(image.size[::-1] if turn % 180 else image.size))
        if len(_remembered) > _REMEMBERED:
            _remembered.popitem(last=False)
    _remembered.move_to_end(key)
    known = _remembered[key]
    return known._replace(pieces=[*known.pieces], lost=[*known.lost])


def _judged(stretches: list[Stretch], turn: int, width: int, height: int) -> Recognized:
    read = [stretch for stretch in stretches if stretch.piece.text]
    lost = [stretch for stretch in stretches if not stretch.piece.text and stretch.letters >= _A_WORD]
    losses = [stretch.letters for stretch in lost]
    doubtful = sum(losses) + sum(letters for piece, letters in read if (piece.confidence or 0) < _DOUBTFUL)
    letters = sum(stretch.letters for stretch in (*read, *lost))
    is_legible = (
        max(losses, default=0) < _A_PHRASE
        and sum(losses) < _A_LINE
        and doubtful <= max(_A_WORD, _DOUBTFUL_SHARE * letters)
    )
    if not is_legible and doubtful > 2 * _DOUBTFUL_SHARE * letters:
        # It is mostly another script, of which a doubtful word is only what its letters look like in ours.
        lost += (stretch for stretch in read if (stretch.piece.confidence or 0) < _DOUBTFUL)
        read = [stretch for stretch in read if (stretch.piece.confidence or 0) >= _DOUBTFUL]
    marks = [piece._replace(text=ILLEGIBLE_MARK) for piece, _ in lost]
    return Recognized([stretch.piece for stretch in read], turn, width, height, marks, is_legible)
