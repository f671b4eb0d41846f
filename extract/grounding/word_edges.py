"""Where in a text a value may start and end: not inside a word, a number, a code or an email address."""

import re
import unicodedata

from extract.grounding.folding import CharacterTable, folded, is_invisible
from extract.grounding.numbers import is_one_number
from extract.text import lazy_pattern

# How far to look on each side of an edge. It is bounded, so that time stays linear.
_REACH = 32
# A word may start anywhere in these. Korean has spaces, but joins its particles to the word.
_UNSPACED_SCRIPTS = (
    *("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "BOPOMOFO", "HANGUL", "YI "),
    *("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "TAI ", "NEW TAI", "JAVANESE", "BALINESE"),
)
# Hebrew and Arabic write "and", "in", "to" and "the" as the first letters of the next word.
_PREFIX_LETTERS = "בהוכלמשوفبكلا"


def _kind(character: str) -> str:
    """Return one character that stands for all that behave as this one does at an edge."""
    category, plain = unicodedata.category(character), folded(character)
    if is_invisible(character):
        return ""
    if character.isspace():
        return "\n" if character in "\r\n" else "~" if character in "\u00a0\u2007\u2009\u202f" else " "
    if category == "Nd":
        return "2" if "\uff10" <= character <= "\uff19" else "1"
    if category[0] == "M" or "\u1160" <= plain[:1] <= "\u11ff" or (plain and unicodedata.combining(plain[0])):
        return "m"
    if category[0] == "L" and plain[:1].isalpha():
        if unicodedata.name(plain[0], "CJK").startswith(_UNSPACED_SCRIPTS):
            return "u"
        return "p" if character in _PREFIX_LETTERS else "A" if character.isupper() else "a"
    special = {"\uff0c": ";", "\u066b": ".", "\u066c": ",", "\u00b7": ".", "\u2013": "?", "\u2014": "?"}
    return special.get(character) or (plain if plain in (*".,'-_+@/",) else "?")


# In kinds: a and A are letters, p may be a prefix, u is of an unspaced script, m is an accent, 1 is a digit, 2 and ;
# are a full-width digit and comma, and ~ is a space that does not break. The patterns have | at the edge.
_KINDS = CharacterTable(_kind)
_INSIDE = lazy_pattern(
    r"[aAp]\|[aAp]|[12]\|[12]"
    # A decimal point, or one in a version or a date.
    r"|[12](?:\|\.|\.\|)[12]|(?<!\.)[ \n]\.\|[12]"
    # Thousands, as in 1'250.
    r"|(?<![12.,])[12]{1,3}(?:['~][12]{3})*(?:\|['~]|['~]\|)[12]{3}(?![12])"
    # A word that is hyphenated over the end of a line.
    r"|a\|- *\n[ \n]*a|a- *\n[ \n]*\|a"
)
_AT_A_COMMA = lazy_pattern(r"[12](?:\|,|,\|)[12]|2(?:\|;|;\|)2")
_AFTER_A_PREFIX = lazy_pattern(r"(?<![aAp])p{1,3}\|[ap]{2}")
# The usual edges, in the text itself, which need no closer look.
_PLAIN_START = lazy_pattern(r"\A|(?<=[\w,.:][ \n])(?=\w)")
_PLAIN_END = lazy_pattern(r"[.,?!]?(?:[ \n]|\Z)")
_PLAIN_EDGE = lazy_pattern(f"{_PLAIN_START.pattern}|{_PLAIN_END.pattern}")
# Edges that only the characters themselves show: after a line end that is written out, as in JSON, and before a year.
_WRITTEN_EDGE = lazy_pattern(r"(?<=\\[nrt])|(?:(?<=[a-z.] \d)|(?<=[a-z.] [0-3]\d)),(?:19|20)\d\d\b")
# Without these beginnings, a word is another name or its own opposite.
_AFTER_A_BEGINNING = lazy_pattern(r"(?<=\bO['\u2019])[A-Z]|(?<=\b[Nn]on-)[^\W\d]")
_BEFORE_A_COUNTRYS_DOMAIN = lazy_pattern(r"(?:(?<=\w\.[a-z]{2})|(?<=\w\.[a-z]{3}))\.[a-z]{2}\b")
_PIECE = lazy_pattern(r"[^\W\d_]+|\d+|.", re.DOTALL)


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether this stretch of the text is no mere piece of something longer."""
    if _PLAIN_START.match(text, start) and _PLAIN_END.match(text, end):
        return True
    before = "" if _WRITTEN_EDGE.match(text, start) else text[max(start - 2, 0) : start]
    return (
        _is_edge(text, start, may_follow_a_prefix=True)
        and _is_edge(text, end)
        and not (_AFTER_A_BEGINNING.match(text, start) or _BEFORE_A_COUNTRYS_DOMAIN.match(text, end))
        and not _goes_on(text[start : min(end, start + 2 * _REACH)], before[::-1])
        and not _goes_on(text[max(start, end - 2 * _REACH) : end][::-1], text[end : end + 2])
    )


def words_of(text: str) -> list[str]:
    """Split a text into whole words, whole numbers and single other characters. A value lies between two cuts."""
    starts = [0] if text else []
    for piece in _PIECE.finditer(text):
        is_plain = piece[0].isascii() or piece[0].isdecimal()
        offsets = [piece.start()] if is_plain else range(*piece.span())
        starts += (at for at in offsets if at and _is_edge(text, at, may_follow_a_prefix=True))
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=False)]


def is_accent(character: str) -> bool:
    """Whether it belongs to the character before it, as an accent or a Korean syllable's later letter does."""
    return _KINDS[ord(character)] == "m"


def _is_edge(text: str, offset: int, *, may_follow_a_prefix: bool = False) -> bool:
    if _PLAIN_EDGE.match(text, offset) or _WRITTEN_EDGE.match(text, offset):
        return True
    before = text[max(offset - _REACH, 0) : offset].translate(_KINDS)
    after = text[offset : offset + _REACH].translate(_KINDS)
    if after[:1] == "m" and before[-1:] not in (" ", "\n"):
        return False
    # Where only accents or invisible characters are in reach, they are taken to be in a word.
    before = " " * (offset <= _REACH) + before.replace("m", "") or "a"
    after = after.replace("m", "") or ("a" if offset + _REACH < len(text) else "")
    around = f"{before}|{after}"
    if _INSIDE.search(around):
        return may_follow_a_prefix and bool(_AFTER_A_PREFIX.search(around))
    if _AT_A_COMMA.search(around):
        # The commas of 1,2,3 part a list, since that is no number. So do those of a row, as in Pen,2,250.00.
        run = before[len(before.rstrip("12.,;")) :] + after[: len(after) - len(after.lstrip("12.,;"))]
        return run.startswith(",") or not is_one_number(run.replace(";", ",").strip(".,"))
    return True


def _goes_on(inward: str, outward: str) -> bool:
    """Whether a code or an email address goes on past an edge. Both sides are read away from that edge.

    A letter beside a digit is otherwise an edge, as in RM9.00 and 5kg.
    """
    beyond = outward.translate(_KINDS).lower().replace("2", "1")
    if beyond[:1] not in (*"a1._+-/",):
        return False
    word = re.split("[ \n~u]", inward.translate(_KINDS).lower().replace("2", "1"), maxsplit=1)[0]
    if word[:1] not in ("a", "1"):
        return False
    if "@" in word:
        return bool(re.match("[._+-]?[a1]", beyond))
    if re.fullmatch("[-_/]1", beyond) and word[0] == "1" and beyond[0] in word:
        return True
    is_code = "a" in word and "1" in word
    return is_code and bool(re.match("[a1]", beyond) or (re.match("[-_/][a1]", beyond) and beyond[0] in word))
