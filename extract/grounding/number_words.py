"""Numbers that a text gives in English words, wholly as in "twenty-five" or partly as in "1.5 million"."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

from extract.records import Span

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ADDED = {word: value for value, word in enumerate(_BELOW_TWENTY.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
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
_IN_WORDS = re.compile(
    rf"\b(?:zero\b|(?P<half_of>half{_GAP})?(?P<whole>{_WHOLE}|dozen\b)(?P<and_half>{_GAP}and{_GAP}a{_GAP}half\b)?)",
    # Only ASCII letters match in another case, since the words are looked up afterwards.
    re.IGNORECASE | re.ASCII,
)
_WORD = re.compile("[a-z]+")
_SHORT_SCALES = {"k": 10**3, "K": 10**3, "m": 10**6, "M": 10**6, "mn": 10**6, "bn": 10**9, "万": 10**4, "億": 10**8}
_SCALE = re.compile(rf"\s?(?ai:({'|'.join(_SCALES)})s?)\b|((?:k|K|M|mn|bn)\b|[万億])|(?P<of_money>m)\b")


def numbers_in_words(text: str) -> Iterator[tuple[Decimal, Span]]:
    for found in _IN_WORDS.finditer(text):
        start, end = found.span()
        if text[start - 1 : start].isalpha() or text[end : end + 1].isalpha():
            continue
        value = Decimal(_value_of(found["whole"] or "zero"))
        if found["half_of"]:
            value /= 2
        yield value + Decimal("0.5") if found["and_half"] else value, (start, end)


def scale_after(text: str, start: int, end: int) -> tuple[int, int] | None:
    """What multiplies the digits that stand here, such as the k of 40k, and where that ends."""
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
