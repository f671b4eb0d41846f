"""Text in the form in which it is compared: what a reader would call the same words is the same string.

Each character is folded by itself, so that offsets carry over and time is linear. `unicodedata.normalize` on a whole
text takes quadratic time on a long run of accents.
"""

import re
import unicodedata
from array import array
from collections.abc import Callable
from itertools import accumulate

from extract.text import lazy_pattern

SOFT_HYPHEN = "\u00ad"
_PLAIN_PUNCTUATION = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u2039\u203a\u02bb\u02bc\u2032\u00b4`\uff40\u1fef\u1ffd", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
}
# These forms change a meaning: 10² is not 102, and 1½ is not 11/2.
_FORMS_THAT_MATTER = ("<super>", "<sub>", "<fraction>", "<circle>")
SMALL_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
# After a plain letter, a small digit changes no meaning: m² is m2.
_SMALL_DIGITS_OF_A_WORD = lazy_pattern(rf"(?<=[A-Za-z\N{{KELVIN SIGN}}])[{SMALL_DIGITS}]+")
_MOST_REMEMBERED = 50_000


class CharacterTable(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if len(self) < _MOST_REMEMBERED:
            self[code] = converted
        return converted


def is_invisible(character: str) -> bool:
    """Whether it is a soft hyphen, a zero-width space, a direction mark, a variation selector or the like."""
    return unicodedata.category(character) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, "")


def _fold(character: str) -> str:
    if character.isspace() or is_invisible(character):
        return ""
    if character in _PLAIN_PUNCTUATION:
        return _PLAIN_PUNCTUATION[character]
    if unicodedata.decomposition(character).startswith(_FORMS_THAT_MATTER):
        return character
    plain = unicodedata.normalize("NFKD", character).casefold()
    return character if plain == character else "".join(map(_fold, plain))


_FOLDED = CharacterTable(_fold)
_IS_ACCENT = CharacterTable(lambda character: "y" if unicodedata.combining(character) else "n")


def folded(text: str) -> str:
    """Return the text without case, whitespace and invisible characters, and with plain letters, quotes and dashes."""
    if text.isascii():
        return "".join(text.lower().split()).replace("`", "'")
    text = _SMALL_DIGITS_OF_A_WORD.sub(lambda found: unicodedata.normalize("NFKD", found[0]), text)
    if unicodedata.is_normalized("NFD", plain := text.translate(_FOLDED)):
        return plain
    # Word by word, since an accent after a space does not belong to the letter before it.
    return "".join(_with_accents_in_order(word.translate(_FOLDED)) for word in text.split())


def folded_offsets(text: str) -> "array[int]":
    """Return the offset in the folded text for each offset of a text, its end included."""
    return array("I", accumulate(map(len, map(_FOLDED.__getitem__, map(ord, text))), initial=0))


def _with_accents_in_order(text: str) -> str:
    pieces, done = [], 0
    for run in re.finditer("yy+", text.translate(_IS_ACCENT)):
        pieces += [text[done : run.start()], *sorted(text[run.start() : run.end()], key=unicodedata.combining)]
        done = run.end()
    return "".join(pieces) + text[done:]
