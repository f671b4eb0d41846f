"""Which of a value's places may be shown as its source, and what the words around each say for it.

The 2 of a phone number is no source of a quantity, and "High Street" is none of the priority `high`. The field's name
and description give the words to look for, in any language. The lists here are English.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any, Protocol

from extract.grounding.dates import days_without_a_year, days_written
from extract.grounding.locate import TextIndex, as_number
from extract.records import FieldPath, Span
from extract.text import lazy_pattern


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


MINUS_SIGNS = ("-", "\u2212")
# A whole number below this stands in many texts by chance.
_SMALL = 100
_GROUP = r"\d{1,12}(?![.,]?\d)"
_PHONE = lazy_pattern(
    rf"(?:\+|\((?=\d)|(?<![\d.,])(?=0\d)|(?i:\b(?:tel|phone|telephone|telefon|mobile|fax|call)\b)[.: ]{{0,4}})"
    rf"{_GROUP}(?:[ ()/-]{{1,3}}{_GROUP}){{1,6}}"
    rf"|(?<![\d.,])\d{{3}}[ -]\d{{3}}[ -]\d{{4}}(?![.,]?\d)"
    # A range, such as 500-1000 or 2019-2021, is none.
    r"|(?<![\d.,])(?!(?:19|20)\d\d-(?:19|20))\d{3,4}-\d{3}[1-9](?![.,]?\d)"
)
_PHONE_DIGITS = 7
_CHAIN = lazy_pattern(
    r"(?<![\d.,])(?:\d{1,12}(?:[-/]\d{1,12}){2,}|\d\d?(?::\d\d){1,2}(?!\d)|\d\d?(?:\.\d\d)? ?(?i:[ap]m\b|[ap]\.m\.))"
    r"|\d\d?[月월] ?\d\d?[日일]"
)
_ONLY_SPACED = lazy_pattern(r"[\d ]+")
_YEAR = lazy_pattern(r"(?:19|20)\d\d")
# Before a small number: the start of a code, of a link or of an email address. RM9, USD5 and x2 are amounts.
_IN_A_CODE = lazy_pattern(r"(?:[A-Za-z][-_]|[A-Za-z](?<!\b[A-Z]{3})(?<!\bR[Ms])(?<![\W\d][xX])(?<!^[xX])|://\S*)\Z")
_GOES_ON_AS_A_CODE = lazy_pattern(r"[A-WYZa-wyz]{1,3}\d|[\w.]{0,30}@[A-Za-z]")
_BEFORE_A_PRONOUN = lazy_pattern(r"\b(?:no|any|every|some|this|that|the|which|each)[ -]\Z", re.IGNORECASE)
_BEFORE_A_DEDUCTION = lazy_pattern(
    r"\b(?:discount|refund|credit|rebate|loss|deduct|less|rounding)\w*(?: of)?[^\w\n]*(?:[A-Z]{2,3}[^\w\n]*)?\Z",
    re.IGNORECASE,
)
_COUNTS_THINGS = lazy_pattern(r"\d+ [a-z]")
_NUMBER_REACH = 80

_REACH = 240
_WORD = lazy_pattern(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{3,}(?![a-z])")
_ENDING = lazy_pattern(r"(?<=\w{4})(?:ing|ed|ies|ity|ion|cy|es|s|e|y)\Z")
_STOP_WORDS = _words(
    "the and for that this with from which what who when where how are was were has have its not any all one only "
    "each else null none true false such text name value given written stated mentioned under into than then per "
    "use should must can may will there their them they if of or in to is as it be by on an at no"
)
# These describe so many things that a text has them by chance.
_VAGUE_WORDS = _words(
    "high low medium normal other none new old open closed good bad poor small large big long short major minor "
    "general standard yes no positive negative neutral active full free first second last light right left"
)
_SENTENCE_END = lazy_pattern(r"(?<=[a-z)\"]{4})[.!?]\s+(?=[A-Z(\d])|\n\s*\n")
# A heading such as "Governing Law." belongs to the sentence after it.
_LONGEST_HEADING = 40
_STREETS = "street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|square|plaza|highway|parkway|terrace"
_BEFORE_A_STREET = lazy_pattern(rf" (?:(?=[A-Z])(?i:{_STREETS})|street|road|avenue)\b")
_NEXT_CAPITALISED = lazy_pattern(r"[ -]([A-Z][a-z]+)")
_LAST_CAPITALISED = lazy_pattern(r"\b([A-Z][a-z]+)[ -]\Z")
_NEGATION = lazy_pattern(r"(?:\b(?:not|no|never)|n['\u2019]t) (?:(?:an?|very|so|that) )?\Z", re.IGNORECASE)
_IN_AN_ADDRESS = lazy_pattern(r"(?:,? [A-Z][A-Za-z]+(?: [A-Z][a-z]+)?)?,?\s+\d{5}\b")
_ADDRESS_BEFORE = lazy_pattern(rf"\d[^.;]{{0,40}}\b(?:{_STREETS}|suite|floor)\b\.?[^.;]{{0,30}}\Z", re.IGNORECASE)
_BEFORE_A_FIRM = lazy_pattern(r"\s+(?:non-?profit\s+)?(?:corporation|company|limited|partnership|LLC)\b", re.IGNORECASE)
_FOUNDING = lazy_pattern(
    r"\b(?:organi[sz]ed|incorporated|existing|formed|registered|established)\s+(?:\w+\s+){0,3}(?:under|in)\b",
    re.IGNORECASE,
)
_FOUNDED = lazy_pattern(rf"{_FOUNDING.pattern}(?:(?!govern|constru)[^.;]){{0,50}}\Z", re.IGNORECASE)
_OF_THE_LAW = lazy_pattern(
    r"\b(?:governed|governs?|governing\s+law|constru(?:ed|ction)|interpreted|jurisdiction|venue|courts?"
    r"|(?:applicable|choice\s+of)\s+law|(?:subject\s+to|under)\s[^.;]{0,40}\blaws?|laws?\b[^.;]{0,80}\bappl(?:y|ies)"
    r"|law:)(?!\w)",
    re.IGNORECASE,
)
_LAWS_OF = lazy_pattern(r"\blaws?\s+of\b[^.;,]{0,80}\Z", re.IGNORECASE)
_OF_A_COURT = lazy_pattern("court|venue|forum")
_NEXT_WORD = lazy_pattern(r"[ -]([^\W\d_]+)")
_ALONE_BEFORE = lazy_pattern(r"(?:\A|[\n\t:=|,;(\[]|  ) *\Z")
_OF_AN_ADDRESS = lazy_pattern("address|street|road|location|place|site")


class Stretches:
    """Tells whether a place is a piece of any of many longer ones."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(set(spans), key=lambda span: (span[0], -span[1]))
        self._furthest = list(accumulate((end for _, end in self._spans), max))

    def surround(self, place: Span) -> bool:
        earlier = bisect_right(self._spans, (place[0], -place[1] - 1), key=lambda span: (span[0], -span[1]))
        return earlier > 0 and self._furthest[earlier - 1] >= place[1]


def is_small_number(value: Any) -> bool:
    number = as_number(value)
    return number is not None and number.copy_abs() < _SMALL and number == number.to_integral_value()


class Candidates:
    """The places in one text that may be shown for a value, whatever its field."""

    def __init__(self, text: str) -> None:
        self._text, self._index = text, TextIndex(text)
        self._known: dict[tuple[type, Any], list[Span]] = {}

    def of(self, value: Any) -> list[Span]:
        """Return a value's believable places, in the text's order. Equal values get the same list."""
        if (key := (type(value), value)) not in self._known:
            self._known[key] = list(self._believable(value))
        return self._known[key]

    def _believable(self, value: Any) -> Iterator[Span]:
        # Digits such as "02" are text, but they can be a piece of a date all the same.
        number = Decimal(value) if isinstance(value, str) and value.isdecimal() else as_number(value)
        for start, end in self._index.places(value):
            if number is None:
                if not self._is_another_word(str(value), start, end):
                    yield start, end
            elif not self._is_another_number(number, start, end):
                yield from self._with_its_sign(number, (start, end))

    def _with_its_sign(self, number: Decimal, place: Span) -> Iterator[Span]:
        """Yield the place with its sign, if that fits the number. A word such as "refund" can explain another."""
        text, (start, end) = self._text, place
        if text[start] in MINUS_SIGNS:
            # A negative number that is stored as a string is also found by its digits alone.
            return
        signs, reach = self._index.whole_numbers.signs(place), max(start - _NUMBER_REACH, 0)
        if signs.allow(number):
            yield signs.span if number < 0 else place
        elif _BEFORE_A_DEDUCTION.search(text, reach, start) and not _COUNTS_THINGS.match(text, start):
            yield start if number < 0 else signs.span[0], max(end, signs.span[1])

    def _is_another_word(self, value: str, start: int, end: int) -> bool:
        """Whether a short value only looks like this place: IT is not "it", nor is S the end of "Ann's"."""
        if len(value) > 2 or not value.isascii():
            return False
        is_an_ending = start > 1 and self._text[start - 1] in "'\u2019" and self._text[start - 2].isalpha()
        return is_an_ending or (value.isalpha() and value.isupper() and not self._text[start:end].isupper())

    def _is_another_number(self, number: Decimal, start: int, end: int) -> bool:
        text, reach = self._text, max(start - _NUMBER_REACH, 0)
        written = text[start:end]
        if self._index.is_far_fetched(number, (start, end)) or self._index.whole_numbers.spaced_around((start, end)):
            return True
        if written.lower() == "one":
            return bool(_BEFORE_A_PRONOUN.search(text, reach, start))
        is_short = written.isdecimal() and len(written) < 4
        if is_short and (_IN_A_CODE.search(text, reach, start) or _GOES_ON_AS_A_CODE.match(text, end)):
            return True
        if sum(map(str.isdecimal, written)) >= _PHONE_DIGITS:
            # So many digits are no chance match. They may be the phone number itself.
            return False
        # A field for the year is rightly read from a date.
        if self._dates.surround((start, end)):
            return not _YEAR.fullmatch(written)
        return self._phones_and_times.surround((start, end))

    @cached_property
    def _dates(self) -> Stretches:
        # 2 10 2000 is more often a line of a table.
        whole = (span for _, span in days_written(self._text) if not _ONLY_SPACED.fullmatch(self._text, *span))
        return Stretches([*whole, *days_without_a_year(self._text)])

    @cached_property
    def _phones_and_times(self) -> Stretches:
        phones = (found for found in _PHONE.finditer(self._text) if sum(map(str.isdecimal, found[0])) >= _PHONE_DIGITS)
        return Stretches(found.span() for found in (*phones, *_CHAIN.finditer(self._text)))


class Described(Protocol):
    """What the schema says of a field."""

    @property
    def description(self) -> str: ...
    @property
    def is_choice(self) -> bool: ...
    @property
    def is_verbatim(self) -> bool: ...


_LAW = lazy_pattern(
    r"jurisdiction|govern\w* law|(?:applicable|choice of) law|\Alaw\b|\blaws? (?:\w+ ){0,2}(?:govern|appl)"
)
_OF_A_FIRM = lazy_pattern(r"incorporat|organi[sz]ed|of organi[sz]ation|\bformation")
# By a pattern for a field's name or description, the starts of the words that a text says such a field with.
_ROLES = {
    _LAW: ("govern", "constru", "interpret", "law", "jurisdiction", "court"),
    _OF_A_FIRM: ("corporation", "incorporat", "organi", "formed", "company"),
    lazy_pattern("priority|urgency|severity"): ("priorit", "urgen", "sever", "importan"),
    lazy_pattern("effective|commence"): ("effective", "commenc", "dated", "entered"),
    lazy_pattern(r"\A(?:term|duration)\b"): ("term", "period", "expir", "continu", "remain"),
}


class FieldContext:
    """Judges places in one text for one field. `column` is None where the schema's words for it are unknown."""

    def __init__(self, text: str, field: FieldPath, column: Described | None, *, is_in_a_list: bool) -> None:
        self._text = text
        self._is_in_a_list = is_in_a_list
        self._is_a_choice = bool(column and column.is_choice)
        self._name = " ".join(_WORD.findall(" ".join(map(str, reversed(field))))).lower()
        self._about = f"{self._name} {column.description.lower() if column else ''}"

    @property
    def has_words(self) -> bool:
        return self._cues is not None

    def fitting(self, value: Any, places: list[Span]) -> list[Span]:
        """Return the places where the text means this value by its words: the same list, if all of them fit."""
        if not isinstance(value, str) or as_number(value) is not None:
            return places
        fitting = [place for place in places if self._fits(value, place)]
        return places if len(fitting) == len(places) else fitting

    def _fits(self, value: str, place: Span) -> bool:
        text, (start, end) = self._text, place
        if _BEFORE_A_STREET.match(text, end) and value.isalpha() and not _OF_AN_ADDRESS.search(self._about):
            return False
        if self.is_about_the_law:
            return self._names_the_law(place)
        if self._is_a_choice and _NEGATION.search(text, max(start - 20, 0), start):
            return False
        is_a_plain_word = value.isalpha() and value.islower() and not self._is_in_a_list
        if (is_a_plain_word or (self._is_a_choice and not value.isupper())) and self._is_in_a_name(place):
            return False
        return self._is_in_a_list or value.lower() not in _VAGUE_WORDS or self._is_meant(place)

    def support(self, place: Span) -> tuple[int, int]:
        """Return how many of the field's words the place's sentence has, and how far the nearest of them is."""
        if self._cues is None:
            return 0, 0
        start, end = place
        first, last = self._sentence_around(place)
        if self.is_about_the_law and not _OF_A_COURT.search(self._about):
            # The clause on the courts is only the second best.
            sentence, before = self._text[first:last], self._text[first:start]
            names_a_law = _LAWS_OF.search(before) or self._text[end : end + 4].lower() == " law"
            return 1 + bool(names_a_law) + bool(re.search("(?i)govern(?!m)|constru|interpret", sentence)), 0
        found = [cue for cue in self._cues.finditer(self._text, first, last) if not start <= cue.start() < end]
        # A word on a later line is more likely the label of the next value.
        distances = (
            max(start - cue.end(), cue.start() - end) + _LONGEST_HEADING * ("\n" in self._text[end : cue.start()])
            for cue in found
        )
        return len({cue[0].lower() for cue in found}), min(distances, default=0)

    @cached_property
    def _cues(self) -> re.Pattern[str] | None:
        words = {_ENDING.sub("", word) for word in _WORD.findall(self._about) if word not in _STOP_WORDS}
        words.update(word for role, starts in _ROLES.items() if role.search(self._about) for word in starts)
        return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(words)))})", re.IGNORECASE) if words else None

    @cached_property
    def is_about_the_law(self) -> bool:
        return bool(_LAW.search(self._about)) and not _OF_A_FIRM.search(self._about)

    @cached_property
    def _text_has_a_cue(self) -> bool:
        return bool(self._cues and self._cues.search(self._text))

    def _names_the_law(self, place: Span) -> bool:
        """Whether a state is named here for its law, and not in an address or as the home of a firm."""
        text, (start, end) = self._text, place
        before = text[max(start - _REACH // 2, 0) : start]
        is_an_address = _IN_AN_ADDRESS.match(text, end) or _ADDRESS_BEFORE.search(before)
        if is_an_address or _BEFORE_A_FIRM.match(text, end) or _FOUNDED.search(before):
            return False
        sentence = _FOUNDING.sub("", text[slice(*self._sentence_around(place))])
        return bool(_OF_THE_LAW.search(sentence)) or len(text) < _REACH

    def _is_in_a_name(self, place: Span) -> bool:
        """Whether the word is part of a name, as in "High Wycombe" or "Johnny Cash" but not "High Priority"."""
        text, (start, end) = self._text, place
        if not text[start:end].istitle():
            return False
        beside = (_NEXT_CAPITALISED.match(text, end), _LAST_CAPITALISED.search(text, max(start - 30, 0), start))
        words = [word[1] for word in beside if word and word[1].lower() not in _STOP_WORDS]
        return bool(words) and not (self._cues and any(map(self._cues.match, words)))

    def _is_meant(self, place: Span) -> bool:
        """Whether a vague word is near one of the field's, or else is an answer by itself."""
        text, (start, end) = self._text, place
        count, distance = self.support(place)
        is_attribute = _NEXT_WORD.match(text, end)
        if is_attribute and is_attribute[1].lower() not in _STOP_WORDS:
            return count > 0 and distance <= 2
        is_alone = _ALONE_BEFORE.search(text, max(start - 8, 0), start) and not is_attribute
        return (count > 0 and distance <= _LONGEST_HEADING) or (bool(is_alone) and not self._text_has_a_cue)

    def _sentence_around(self, place: Span) -> Span:
        text, (start, end) = self._text, place
        starts = [max(start - _REACH, 0)]
        starts += [found.end() for found in _SENTENCE_END.finditer(text, starts[0], start + 1) if found.end() <= start]
        has_a_heading = len(starts) > 2 and starts[-1] - starts[-2] <= _LONGEST_HEADING
        following = _SENTENCE_END.search(text, end, end + _REACH)
        return starts[-2 if has_a_heading else -1], following.start() if following else end + _REACH
