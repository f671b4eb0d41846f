"""Numbers as a text writes them: in the digits of any script, with any separators, or in English words.

A spelling that could mean two things, such as 1,250, is listed under each of its meanings.
"""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from extract.grounding.folding import CharacterTable
from extract.records import Span
from extract.text import lazy_pattern

_UNGROUPED = lazy_pattern(r"(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
# Groups of two are India's.
_GROUPED = lazy_pattern(
    r"(?P<whole>[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*,[0-9]{3}|(?:,[0-9]{3})+))(?:\.(?P<part>[0-9]+))?"
    r"|(?P<dotted>[1-9][0-9]{0,2}(?:\.[0-9]{3})+)(?:,(?P<comma>[0-9]+))?"
)
LONGEST_NUMBER = 1000


_NUMBER_IN_TEXT = lazy_pattern(r"[0-9]+(?:[.,][0-9]+)*")
_WITH_GAPS_IN_TEXT = lazy_pattern(
    r"(?<![0-9.,])[1-9][0-9]{0,2}(?:[ '\u2019\u02bc\u00b4`\u00a0\u2007\u2009\u202f][0-9]{3}){1,6}"
    r"(?:[.,][0-9]{1,9})?(?![0-9])"
)
_LIST_ITEM = lazy_pattern(r"[^,]+")
_BARE_FRACTION = lazy_pattern(r"(?<![\w.,)])\.[0-9]{1,9}(?![.,]?[0-9])")
_OTHER_SEPARATORS = {"\u066b": ".", "\u066c": ",", "\uff0e": ".", "\uff0c": ",", "\u00b7": "."}
# One character for one, so that offsets carry over.
_PLAIN_DIGITS = CharacterTable(
    lambda character: str(unicodedata.decimal(character, _OTHER_SEPARATORS.get(character, character)))
)

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ADDED = {word: value for value, word in enumerate(_BELOW_TWENTY.split())}
_ADDED |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {
    **{"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5},
    **{"million": 10**6, "crore": 10**7, "billion": 10**9, "trillion": 10**12},
}


def _any_of(words: list[str]) -> str:
    return rf"(?:{'|'.join(words)})\b"


_GAP = r"(?:\s{1,3}|-)"
_LARGE = _any_of([word for word, scale in _SCALES.items() if scale >= 1000])
_DIGIT = _any_of(_BELOW_TWENTY.split()[1:10])
_TO_99 = rf"(?:{_any_of(_TENS.split())}(?:{_GAP}{_DIGIT})?|{_any_of(_BELOW_TWENTY.split()[1:])})"
_AND = rf"{_GAP}(?:and{_GAP})?"
_ONE = rf"a(?={_GAP}{_any_of(list(_SCALES))})"
# In "one hundred and two hundred", the two starts a number of its own.
_TO_999 = rf"(?:{_TO_99}|{_ONE})(?:{_GAP}hundred\b(?:{_AND}(?>{_TO_99})(?!{_GAP}hundred))?)?"
_WHOLE = rf"{_TO_999}(?:{_GAP}{_LARGE},?{_AND}{_TO_999}){{0,4}}(?:{_GAP}(?:{_LARGE}|dozen\b))?"
_IN_WORDS = lazy_pattern(
    rf"\b(?:zero\b|(?P<half_of>half{_GAP})?(?P<whole>{_WHOLE}|dozen\b)(?P<and_half>{_GAP}and{_GAP}a{_GAP}half\b)?)",
    # Only ASCII letters match in another case, since the words are looked up afterwards.
    re.IGNORECASE | re.ASCII,
)
_WORD = lazy_pattern("[a-z]+")
_SHORT_SCALES = {"k": 10**3, "K": 10**3, "m": 10**6, "M": 10**6, "mn": 10**6, "bn": 10**9, "万": 10**4, "億": 10**8}
_SCALE = lazy_pattern(rf"[^\S\t]?(?ai:({'|'.join(_SCALES)})s?)\b|((?:k|K|M|mn|bn)\b|[万億])|(?P<of_money>m)\b")


def numbers_in(text: str) -> Iterator[tuple[Decimal, Span]]:
    """Yield each number of a text, without its sign, in the digits of any script."""
    text = in_plain_digits(text)
    for found in _NUMBER_IN_TEXT.finditer(text):
        yield from ((value, found.span()) for value in number_readings(found[0]))
        # It may be a list, such as 2,19.99. `word_edges` knows where a comma parts two numbers.
        for item in _LIST_ITEM.finditer(text, *found.span()) if "," in found[0] else ():
            yield from ((value, item.span()) for value in number_readings(item[0]))
    for found in _WITH_GAPS_IN_TEXT.finditer(text):
        yield _without_gaps(found[0]), found.span()
        # The first group may be a column of its own, as in "2 125 000,00". `whole_numbers` knows where.
        head, _, rest = found[0].partition(" ")
        if head.isdecimal() and _WITH_GAPS_IN_TEXT.fullmatch(rest):
            yield _without_gaps(rest), (found.end() - len(rest), found.end())
    yield from ((Decimal(found[0]), found.span()) for found in _BARE_FRACTION.finditer(text))


def numbers_written(text: str) -> Iterator[tuple[Decimal, Span]]:
    """Yield what `numbers_in` does, and also numbers such as 5k, "1.5 million" and "twenty-five"."""
    text = in_plain_digits(text)
    for value, (start, end) in numbers_in(text):
        yield value, (start, end)
        if scale := _scale_after(text, start, end):
            yield value * scale[0], (start, scale[1])
    yield from _numbers_in_words(text)


def number_readings(digits: str) -> set[Decimal]:
    """Return what digits can mean. They have a decimal point or comma, and may have the other between thousands."""
    if len(digits) > LONGEST_NUMBER:
        return set()
    readings = {Decimal(digits.replace(",", "."))} if _UNGROUPED.fullmatch(digits) else set()
    if found := _GROUPED.fullmatch(digits):
        units = re.sub("[.,]", "", found["whole"] or found["dotted"])
        readings.add(Decimal(f"{units}.{found['part'] or found['comma'] or ''}"))
    return readings


def is_one_number(digits: str) -> bool:
    return bool(_UNGROUPED.fullmatch(digits) or _GROUPED.fullmatch(digits))


def in_plain_digits(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN_DIGITS)


def _without_gaps(written: str) -> Decimal:
    return Decimal(re.sub("[^0-9.]", "", written.replace(",", ".")))


def _numbers_in_words(text: str) -> Iterator[tuple[Decimal, Span]]:
    for found in _IN_WORDS.finditer(text):
        start, end = found.span()
        if text[start - 1 : start].isalpha() or text[end : end + 1].isalpha():
            continue
        value = Decimal(_value_of(found["whole"] or "zero"))
        if found["half_of"]:
            value /= 2
        yield value + Decimal("0.5") if found["and_half"] else value, (start, end)


def _scale_after(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Return what multiplies the digits that stand here, such as the k of 40k, and where that ends."""
    if not (found := _SCALE.match(text, end)):
        return None
    # 5m is more often a length, unless it follows a currency's sign.
    if found["of_money"] and not (start and unicodedata.category(text[start - 1]) == "Sc"):
        return None
    return _SCALES[found[1].lower()] if found[1] else _SHORT_SCALES[found[0]], found.end()


def _value_of(words: str) -> int:
    total = group = 0
    for word in _WORD.findall(words.lower()):
        if word not in _SCALES:
            group += _ADDED.get(word, 0)
        elif _SCALES[word] < 1000:
            group = (group or 1) * _SCALES[word]
        else:
            total, group = total + (group or 1) * _SCALES[word], 0
    return total + group
