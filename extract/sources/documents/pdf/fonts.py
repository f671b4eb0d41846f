"""Whether a font's characters may be other than its glyphs show, so that OCR has to look."""

from collections.abc import Iterator

import numpy as np

from extract.sources.documents.pdf.characters import Characters, Numbers
from extract.sources.documents.pdf.hidden import channels_of
from extract.sources.documents.pdf.rendering import Area, Renderer
from extract.sources.documents.pdf.shapes import DRAWN_SIZE, KNOWN, likeness

# A glyph is odd if it is at least this like some character, and by this much less like its own.
_ALIKE, _ODD = 0.77, 0.18
# Every Latin letter and digit is tried, and of other characters the commonest few. Some of those may look Latin.
_OTHERS_TRIED, _LEAST_ODD = 8, 3
_KNOWN_CODES = list(map(ord, KNOWN))
# In thousandths of its size: a glyph that is narrower has no shape once it is stretched.
_BAR = 200
# As a share of its size.
_HIGHEST_LETTER = 1.15
_MOST_REMEMBERED = 20_000

# A character, its glyph's width and height, and how far that is set in, in thousandths of its size.
Glyph = tuple[int, int, int, int]
# The letters that were as they should be, in any document. Digits are too often of one size to be told apart so.
_right_letters: set[Glyph] = set()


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
        doubted |= seen & np.isin(
            characters.font, [*self._odd_fonts(characters, seen, renderer), *_mistyped(characters)]
        )
        if not doubted.any():
            return np.asarray(doubted)
        return seen & np.isin(characters.owner, characters.owner[np.isin(word, word[doubted])])

    def trust(self, characters: Characters) -> None:
        """Take these characters' glyphs as right from now on, since OCR has agreed with them."""
        self._is_odd |= dict.fromkeys(map(tuple, _glyphs(characters).tolist()), False)

    def _odd_fonts(self, characters: Characters, seen: Numbers, renderer: Renderer) -> list[int]:
        glyphs = _glyphs(characters)
        # The letters of a ligature share one glyph, and points and dashes have no shape to speak of.
        is_shared = np.append(False, (characters.ink[1:] == characters.ink[:-1]).all(axis=1))
        has_a_shape = (np.minimum(glyphs[:, 1], glyphs[:, 2]) > 50) & (np.maximum(glyphs[:, 1], glyphs[:, 2]) > 350)
        is_square = characters.angle % (np.pi / 2) < 0.01
        places = np.flatnonzero(seen & has_a_shape & is_square & ~is_shared & ~np.roll(is_shared, -1))
        keys = np.column_stack([characters.font, glyphs[:, :3]])[places] @ (2**50, 2**26, 2**13, 1)
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        commonest = places[firsts[np.argsort(-counts, kind="stable")]]

        def is_odd(place: int) -> bool:
            glyph: Glyph = tuple(glyphs[place].tolist())
            if glyph not in self._is_odd:
                self._is_odd[glyph] = glyph not in _right_letters and _is_odd(glyph, _ink(characters, place, renderer))
            return self._is_odd[glyph]

        odd_fonts = []
        for font in np.unique(characters.font[commonest]).tolist():
            own = commonest[characters.font[commonest] == font]
            codes = characters.codes[own]
            is_known = np.isin(codes, _KNOWN_CODES)
            tried = np.flatnonzero(~np.isin(codes, range(ord("0"), ord("9") + 1)))[:_OTHERS_TRIED]
            # Half of the commonest letters of Russian or Greek look like Latin ones.
            share = 0.85 if ((codes[tried] >= 0x370) & (codes[tried] < 0x530)).any() else 0.5
            if any(map(is_odd, own[is_known])) or sum(map(is_odd, own[tried])) >= max(_LEAST_ODD, share * len(tried)):
                odd_fonts.append(font)
        return odd_fonts


def is_no_character(codes: Numbers) -> Numbers:
    """Return which codes are what a font with no map gives: controls, and those for private use."""
    is_control = (codes < 0x20) | ((codes >= 0x7F) & (codes < 0xA0))
    return np.asarray(is_control | ((codes >= 0xE000) & (codes < 0xF900)) | (codes == 0xFFFD) | (codes >= 0xF0000))


def is_an_ornament(characters: Characters) -> Numbers:
    """Return which have no character and are too high for a letter, as a formula's large brackets are."""
    heights = characters.ink[:, 3] - characters.ink[:, 1]
    return np.asarray(
        is_no_character(characters.codes) & (characters.angle == 0) & (heights > _HIGHEST_LETTER * characters.size)
    )


def _mistyped(characters: Characters) -> Iterator[int]:
    """Yield the fonts that give an O or an l inside a number, and never the digit whose shape that has."""
    codes, fonts = characters.codes, characters.font
    is_of_a_number = np.isin(codes, list(b"0123456789.,")) & ~characters.follows_space
    is_digit = (codes >= ord("0")) & (codes <= ord("9"))
    is_inside = np.roll(is_digit, 1) & ~characters.follows_space & np.roll(is_of_a_number, -1)
    for letter, digit in (b"O0", b"l1"):
        yield from set(fonts[is_inside & (codes == letter)].tolist()) - set(fonts[codes == digit].tolist())


def _glyphs(characters: Characters) -> Numbers:
    """Return a row for each character, which is its `Glyph`."""
    left, top, right, bottom = characters.ink.T
    measures = np.array([right - left, bottom - top, np.where(characters.angle, 0, left - characters.start)])
    return np.column_stack([characters.codes, *np.clip(1000 * measures / characters.size, -8000, 8000).round()]).astype(
        np.int64
    )


def _ink(characters: Characters, place: int, renderer: Renderer) -> Numbers:
    """Return the pixels of one character's glyph, upright and bright on dark."""
    box, closer = Area(*characters.ink[place].tolist()), DRAWN_SIZE / characters.size[place] / renderer.scale
    drawn = renderer.draw([int(characters.owner[place])], box, closer).grey()
    is_light = channels_of(characters.colour[[place]])[0, :3].mean() > drawn.pixels.mean()
    pixels = drawn.within(box) if is_light else 255 - drawn.within(box)
    return np.rot90(pixels, round(characters.angle[place] / (np.pi / 2)))


def _is_odd(glyph: Glyph, ink: Numbers) -> bool:
    """Return whether a glyph looks like another character than the one that its font gives for it."""
    character, alike = chr(min(glyph[0], 0x10FFFF)), likeness(ink)
    if character not in KNOWN:
        return bool(alike.max() > (1 + _ALIKE) / 2)
    # Small capitals are a style, and these four are one shape in many fonts.
    spellings = character + character.swapcase() + "1Iil" * (character in "Iil")
    own = max(alike[KNOWN.index(spelling)] for spelling in spellings)
    is_a_bar = character in "Iil" and min(glyph[1:3]) < _BAR
    is_odd = not is_a_bar and bool(alike.max() > max(_ALIKE, own + _ODD))
    if not is_odd and character.isalpha() and len(_right_letters) < _MOST_REMEMBERED:
        _right_letters.add(glyph)
    return is_odd
