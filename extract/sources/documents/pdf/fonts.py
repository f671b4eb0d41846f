"""Whether a font's characters may be other than its glyphs show, so that OCR has to look.

A few glyphs of each font are compared with those of the standard fonts. That takes a hundredth of the time of OCR.
"""

import ctypes
import string
from functools import cache

import cv2
import numpy as np
import pypdfium2
from pypdfium2 import raw

from extract.sources.documents.pdf.characters import Characters, Numbers, characters_of
from extract.sources.documents.pdf.hidden import channels_of
from extract.sources.documents.pdf.rendering import Area, Renderer, View

_KNOWN = string.digits + string.ascii_letters
_STANDARD_FONTS = (
    "Helvetica",
    "Helvetica-Bold",
    "Times-Roman",
    "Times-Bold",
    "Times-Italic",
    "Helvetica-Oblique",
    "Courier",
)
# A glyph is drawn at this size in pixels, and compared at this width and height.
_DRAWN_SIZE, _SHAPE = 48, (10, 14)
_LETTERS_TRIED, _LEAST_ODD = 8, 3
# A glyph is odd if it is at least this like some character, and by this much less like its own.
_ALIKE, _ODD = 0.77, 0.18

# A character, and its glyph's width and height in thousandths of its size. That tells one font's from another's.
Glyph = tuple[int, int, int]


class Fonts:
    """Remembers the glyphs of one document that have been looked at."""

    def __init__(self) -> None:
        self._is_odd: dict[Glyph, bool] = {}

    def doubted(self, characters: Characters, seen: Numbers, renderer: Renderer) -> Numbers:
        """Return whether each character is in a text object that may not say what it shows."""
        word = np.cumsum(characters.follows_space) - 1
        is_unknown = seen & is_no_character(characters.codes)
        # One such character by itself, or in a font of its own, is a bullet or an icon.
        is_joined = ~characters.follows_space & (characters.font == np.roll(characters.font, 1))
        doubted = is_unknown & np.isin(
            characters.font, characters.font[is_unknown & (is_joined | np.roll(is_joined, -1))]
        )
        for font in np.unique(characters.font[seen]):
            if self._is_odd_font(characters, np.flatnonzero(own := seen & (characters.font == font)), renderer):
                doubted |= own
        if not doubted.any():
            return np.asarray(doubted)
        return seen & np.isin(characters.owner, characters.owner[np.isin(word, word[doubted])])

    def trust(self, characters: Characters) -> None:
        """Take these characters' glyphs as right from now on, since OCR has agreed with them."""
        self._is_odd |= dict.fromkeys(_glyphs(characters), False)

    def _is_odd_font(self, characters: Characters, places: Numbers, renderer: Renderer) -> bool:
        extent = (characters.ink[places, 2:] - characters.ink[places, :2]) / characters.size[places, None]
        # Points and dashes have no shape to speak of.
        places = places[
            (extent.min(axis=1) > 0.05) & (extent.max(axis=1) > 0.35) & (characters.angle[places] % (np.pi / 2) < 0.01)
        ]
        codes, firsts, counts = np.unique(characters.codes[places], return_index=True, return_counts=True)
        is_digit = (codes >= ord("0")) & (codes <= ord("9"))
        commonest = np.argsort(-counts, kind="stable")
        chosen = [*np.flatnonzero(is_digit), *commonest[~is_digit[commonest]][:_LETTERS_TRIED]]
        tried = characters.chosen(places[firsts[chosen]])
        odd = []
        for number, glyph in enumerate(_glyphs(tried)):
            if glyph not in self._is_odd:
                self._is_odd[glyph] = _is_odd(chr(min(glyph[0], 0x10FFFF)), _shape_of(tried, number, renderer))
            odd.append(self._is_odd[glyph])
        digits, others = odd[: is_digit.sum()], odd[is_digit.sum() :]
        # Half of the commonest letters of Russian or Greek look like Latin ones.
        has_lookalikes = ((tried.codes >= 0x370) & (tried.codes < 0x530)).any()
        return any(digits) or sum(others) >= max(_LEAST_ODD, len(others) * (0.85 if has_lookalikes else 0.5))


def is_no_character(codes: Numbers) -> Numbers:
    """Return which codes are what a font with no map gives: controls, and those for private use."""
    is_control = (codes < 0x20) | ((codes >= 0x7F) & (codes < 0xA0))
    return np.asarray(is_control | ((codes >= 0xE000) & (codes < 0xF900)) | (codes == 0xFFFD) | (codes >= 0xF0000))


def _glyphs(characters: Characters) -> list[Glyph]:
    extent = (1000 * (characters.ink[:, 2:] - characters.ink[:, :2]) / characters.size[:, None]).round().astype(int)
    return list(zip(characters.codes.tolist(), *extent.T.tolist(), strict=True))


def _shape_of(characters: Characters, number: int, renderer: Renderer) -> Numbers:
    box, closer = Area(*characters.ink[number].tolist()), _DRAWN_SIZE / characters.size[number] / renderer.scale
    drawn = renderer.draw([int(characters.owner[number])], box, closer).grey()
    is_light = channels_of(characters.colour[[number]])[0, :3].mean() > drawn.pixels.mean()
    ink = drawn if is_light else drawn._replace(pixels=255 - drawn.pixels)
    return _shape(ink, box, round(characters.angle[number] / (np.pi / 2)))


def _shape(ink: View, box: Area, quarter_turns: int = 0) -> Numbers:
    """Return a glyph's ink, stretched to one size, as a vector whose product with another is their likeness."""
    if not (pixels := np.rot90(ink.within(box), quarter_turns)).size:
        return np.zeros(_SHAPE[0] * _SHAPE[1])
    stretched = cv2.resize(pixels.astype(np.float32), _SHAPE, interpolation=cv2.INTER_AREA)
    shape = cv2.GaussianBlur(stretched, (3, 3), 0).ravel()
    shape -= shape.mean()
    return shape / max(float(np.linalg.norm(shape)), 1)


def _is_odd(character: str, shape: Numbers) -> bool:
    likeness = (_standard_shapes() @ shape).max(axis=0)
    if character not in _KNOWN:
        return bool(likeness.max() > (1 + _ALIKE) / 2)
    # Small capitals are a style, and a plain bar has no shape once it is stretched.
    best = likeness[: len(string.digits) if character.isdigit() else None].max()
    own = max(likeness[_KNOWN.index(spelled)] for spelled in (character, character.upper()))
    return character not in "Iil" and bool(best > max(_ALIKE, own + _ODD))


@cache
def _standard_shapes() -> Numbers:
    """Return the shape of each known character in each standard font, which pdfium has built in."""
    with pypdfium2.PdfDocument.new() as document:
        page = document.new_page(_DRAWN_SIZE * 2 * len(_KNOWN), _DRAWN_SIZE * 1.5 * len(_STANDARD_FONTS))
        spaced = ctypes.create_string_buffer(f"{' '.join(_KNOWN)}\0".encode("utf-16-le"))
        for row, font in enumerate(_STANDARD_FONTS):
            text = raw.FPDFPageObj_NewTextObj(document, font.encode(), _DRAWN_SIZE)
            raw.FPDFText_SetText(text, ctypes.cast(spaced, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, _DRAWN_SIZE, _DRAWN_SIZE * (1.5 * row + 0.4))
            raw.FPDFPage_InsertObject(page, text)
        renderer, characters = Renderer(page), characters_of(page)
        assert characters
        drawn = renderer.draw(renderer.texts).grey()
        ink = drawn._replace(pixels=255 - drawn.pixels)
        shapes = [_shape(ink, Area(*box)) for box in characters.ink.tolist()]
    return np.array(shapes).reshape(len(_STANDARD_FONTS), len(_KNOWN), -1)
