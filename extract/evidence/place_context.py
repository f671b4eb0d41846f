"""What the words around a place say of whether it is a field's source. "High Street" is none for the priority `high`.

The field's name and description give the words to look for, in any language. The lists here are English.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from extract.grounding import as_number
from extract.records import FieldPath, Span
from extract.schema.layout import Column

_REACH = 240
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{3,}(?![a-z])")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|ies|ity|ion|cy|es|s|e|y)\Z")
_FILLERS = frozenset(
    [
        "the",
        "and",
        "for",
        "that",
        "this",
        "with",
        "from",
        "which",
        "what",
        "who",
        "when",
        "where",
        "how",
        "are",
        "was",
        "were",
        "has",
        "have",
        "its",
        "not",
        "any",
        "all",
        "one",
        "only",
        "each",
        "else",
        "null",
        "none",
        "true",
        "false",
        "such",
        "text",
        "name",
        "value",
        "given",
        "written",
        "stated",
        "mentioned",
        "under",
        "into",
        "than",
        "then",
        "per",
        "use",
        "should",
        "must",
        "can",
        "may",
        "will",
        "there",
        "their",
        "them",
        "they",
        "if",
        "of",
        "or",
        "in",
        "to",
        "is",
        "as",
        "it",
        "be",
        "by",
        "on",
        "an",
        "at",
        "no",
    ]
)
# These describe so many things that a text has them by chance.
_VAGUE_WORDS = frozenset(
    [
        "high",
        "low",
        "medium",
        "normal",
        "other",
        "none",
        "new",
        "old",
        "open",
        "closed",
        "good",
        "bad",
        "poor",
        "small",
        "large",
        "big",
        "long",
        "short",
        "major",
        "minor",
        "general",
        "standard",
        "yes",
        "no",
        "positive",
        "negative",
        "neutral",
        "active",
        "full",
        "free",
        "first",
        "second",
        "last",
        "light",
        "right",
        "left",
    ]
)
_SENTENCE_END = re.compile(r"(?<=[a-z)\"]{4})[.!?]\s+(?=[A-Z(\d])|\n\s*\n")
# A heading such as "Governing Law." belongs to the sentence after it.
_LONGEST_HEADING = 40
_STREETS = "street|st|road|rd|avenue|ave|lane|drive|boulevard|blvd|square|plaza|highway|parkway|terrace"
_BEFORE_A_STREET = re.compile(rf" (?:(?=[A-Z])(?i:{_STREETS})|street|road|avenue)\b")
_NEXT_CAPITALISED = re.compile(r"[ -]([A-Z][a-z]+)")
_LAST_CAPITALISED = re.compile(r"\b([A-Z][a-z]+)[ -]\Z")
_NEGATION = re.compile(r"(?:\b(?:not|no|never)|n['\u2019]t) (?:(?:an?|very|so|that) )?\Z", re.IGNORECASE)
_IN_AN_ADDRESS = re.compile(r"(?:,? [A-Z][A-Za-z]+(?: [A-Z][a-z]+)?)?,?\s+\d{5}\b")
_ADDRESS_BEFORE = re.compile(rf"\d[^.;]{{0,40}}\b(?:{_STREETS}|suite|floor)\b\.?[^.;]{{0,30}}\Z", re.IGNORECASE)
_BEFORE_A_FIRM = re.compile(r"\s+(?:non-?profit\s+)?(?:corporation|company|limited|partnership|LLC)\b", re.IGNORECASE)
_FOUNDING = re.compile(
    r"\b(?:organi[sz]ed|incorporated|existing|formed|registered|established)\s+(?:\w+\s+){0,3}(?:under|in)\b",
    re.IGNORECASE,
)
_FOUNDED = re.compile(rf"{_FOUNDING.pattern}(?:(?!govern|constru)[^.;]){{0,50}}\Z", re.IGNORECASE)
_OF_THE_LAW = re.compile(
    r"\b(?:governed|governs?|governing\s+law|constru(?:ed|ction)|interpreted|jurisdiction|venue|courts?"
    r"|(?:applicable|choice\s+of)\s+law|(?:subject\s+to|under)\s[^.;]{0,40}\blaws?|laws?\b[^.;]{0,80}\bappl(?:y|ies)"
    r"|law:)(?!\w)",
    re.IGNORECASE,
)
_LAWS_OF = re.compile(r"\blaws?\s+of\b[^.;,]{0,80}\Z", re.IGNORECASE)
_OF_A_COURT = re.compile("court|venue|forum")
_NEXT_WORD = re.compile(r"[ -]([^\W\d_]+)")
_ALONE_BEFORE = re.compile(r"(?:\A|[\n\t:=|,;(\[]|  ) *\Z")


class _Role(NamedTuple):
    # Matches the name or the description of a field that has this role.
    field: re.Pattern[str]
    # The starts of the words that a text says it with.
    words: Sequence[str]


_LAW = _Role(
    re.compile(r"jurisdiction|govern\w* law|(?:applicable|choice of) law|\Alaw\b|\blaws? (?:\w+ ){0,2}(?:govern|appl)"),
    ("govern", "constru", "interpret", "law", "jurisdiction", "court"),
)
_OF_A_FIRM = re.compile(r"incorporat|organi[sz]ed|of organi[sz]ation|\bformation")
_ROLES = (
    _LAW,
    _Role(_OF_A_FIRM, ("corporation", "incorporat", "organi", "formed", "company")),
    _Role(re.compile("priority|urgency|severity"), ("priorit", "urgen", "sever", "importan")),
    _Role(re.compile("effective|commence"), ("effective", "commenc", "dated", "entered")),
    _Role(re.compile(r"\A(?:term|duration)\b"), ("term", "period", "expir", "continu", "remain")),
)
_OF_AN_ADDRESS = re.compile("address|street|road|location|place|site")


class FieldContext:
    """Judges places in one text for one field. `column` is the one that holds the field, where that is known."""

    def __init__(self, text: str, field: FieldPath, column: Column | None, *, is_in_a_list: bool) -> None:
        self._text = text
        self._is_in_a_list = is_in_a_list
        self._is_a_choice = bool(column and column.is_choice)
        self._name = " ".join(_WORD.findall(" ".join(map(str, reversed(field))))).lower()
        self._about = f"{self._name} {column.description.lower() if column else ''}"

    @property
    def has_words(self) -> bool:
        return self._cues is not None

    def fitting(self, value: Any, places: list[Span]) -> list[Span]:
        """The places where the text means this value by its words. It is the same list if all of them fit."""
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
        """How many of the field's words its sentence has, and how far the nearest of them is."""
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
        words = {_ENDING.sub("", word) for word in _WORD.findall(self._about) if word not in _FILLERS}
        words.update(word for role in _ROLES if role.field.search(self._about) for word in role.words)
        return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(words)))})", re.IGNORECASE) if words else None

    @cached_property
    def is_about_the_law(self) -> bool:
        return bool(_LAW.field.search(self._about)) and not _OF_A_FIRM.search(self._about)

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
        words = [word[1] for word in beside if word and word[1].lower() not in _FILLERS]
        return bool(words) and not (self._cues and any(map(self._cues.match, words)))

    def _is_meant(self, place: Span) -> bool:
        """Whether a vague word is near one of the field's, or else is an answer by itself."""
        text, (start, end) = self._text, place
        count, distance = self.support(place)
        is_attribute = _NEXT_WORD.match(text, end)
        if is_attribute and is_attribute[1].lower() not in _FILLERS:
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
