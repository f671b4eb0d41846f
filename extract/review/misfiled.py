"""Finding the documents of `other` that look like one of the kinds, with no request.

A kind is known by signs: its name, its fields, and the words that its stored documents have. A sign counts for less
the more documents of `other` have it, and a word that stands in a sentence for less than a heading or a label.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from extract.records import Problem
from extract.review.doubts import DoubtfulRow, with_progress
from extract.review.tables import Table
from extract.schema.layout import Field, Kind, TypeNode, kind_of
from extract.similar import words_of
from extract.store.review import documents
from extract.text import ATTACHMENT_START, context_length, counted

# How many documents show what is usual, and how much of each is read.
_TYPICAL_OF_A_KIND, _TYPICAL_OF_OTHER, _CHARACTERS_READ = 200, 500, 5000
_WORDS_IN_A_SENTENCE, _IN_A_SENTENCE = 3, 0.3
# The likeness of a mail's body is cut to this share if a document of that kind came with it.
_IF_A_COVER_NOTE = 0.4
_LEAST_LIKENESS = 0.12
_MOST_SIGNS, _SIGNS_NAMED = 40, 6

_VALUES = {
    "an amount": re.compile(r"[0-9][.,][0-9]{2}(?![.,]?[0-9])|[$€£¥₹] ?[0-9]|[0-9] ?[$€£¥₹]"),
    "a date": re.compile(r"[0-9][-./][0-9]{1,2}[-./][0-9]{2}|[^\W\d]{3}\.? (?:[0-9]{1,2}, ?)?(?:19|20)[0-9]{2}\b"),
}
_VALUE_OF = {Kind.DECIMAL: "an amount", Kind.FLOAT: "an amount", Kind.DATE: "a date", Kind.DATETIME: "a date"}
_PHRASE_END = re.compile(r"[\n\t|]|(?<=:) | {3,}")
_HEADERS = r"(?:(?:From|To|Cc|Date): .*\n)*"
_MAIL_HEADER = re.compile(rf"^(?:{_HEADERS}Subject: .*\n{_HEADERS}|{re.escape(ATTACHMENT_START)}.*\n)", re.MULTILINE)
_INNER_CAPITAL = re.compile("(?<=[a-z])(?=[A-Z])")
# A schema's descriptions are most often in English.
_FILLERS = re.compile(
    "an[dy]|are|but|can|each|for|from|has|have|its|not|one|only|our|th(?:at|e|eir|is)|was|wh(?:at|en|ere|ich|o)|with|your?"
)

# How strongly a document has each word, pair of words and sort of value, from 0 to 1.
_Found = Mapping[str, float]


class _Sign(NamedTuple):
    weight: float
    # Any one of these shows it, each to this degree.
    words: Mapping[str, float]


def most_like_a_kind(other: Table, kinds: Sequence[Table], size: int) -> list[DoubtfulRow]:
    """Return the documents of `other` that are most like one of these kinds, and that no person has seen."""
    usual = _Usual(documents.typical(other.store, _TYPICAL_OF_OTHER))
    looks = [_Look(table, usual) for table in kinds] if usual.size else []
    unconfirmed = with_progress("Judging documents of no kind", documents.unconfirmed(other.store))
    doubts = (doubt for entry, beside in unconfirmed for doubt in _doubt(entry, beside, looks))
    return heapq.nlargest(size, doubts, key=attrgetter("score"))


def _doubt(entry: Any, kinds_beside_a_body: Sequence[str | None], looks: Sequence["_Look"]) -> Iterator[DoubtfulRow]:
    found = _found_in(entry.text)
    weights = (_IF_A_COVER_NOTE if look.kind in kinds_beside_a_body else 1 for look in looks)
    scored = ((weight * look.likeness(found), look) for weight, look in zip(weights, looks, strict=True))
    likeness, look = max(scored, key=itemgetter(0), default=(0, None))
    if look and likeness >= _LEAST_LIKENESS:
        # On the scale of the doubts about rows, half of a kind's signs make the odds better than even.
        yield DoubtfulRow(entry.row_id, entry.run_id, [Problem(look.why(found))], 8 * likeness - 3)


class _Usual:
    """How many of some documents have each word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.counts, self.size = Counter[str](), 0
        for text in texts:
            self.counts.update(word for word, strength in _found_in(text).items() if strength == 1)
            self.size += 1

    def rarity(self, word: str) -> float:
        # One of them may be the document that is judged, and a few may all be misfiled.
        return 1 - max(self.counts[word] - 1, 0) / (self.size + 10)


class _Look:
    """The signs of one kind."""

    def __init__(self, table: Table, among_others: _Usual) -> None:
        schema, self.kind, self._rarity = table.brief.schema, table.store.table, among_others.rarity
        fields, described = list(islice(_fields_in(schema.shape), _MOST_SIGNS)), _words(schema.description)
        name = _words(self.kind) or _words(schema.name)
        values = dict.fromkeys(value for field in fields if (value := _VALUE_OF.get(kind_of(field.union))))
        groups = (
            (0.35, [_Sign(1, dict.fromkeys(name, 0.4) | {" ".join(name[-2:]): 1})]),
            (0.25, [_Sign(1, {value: 1}) for value in values]),
            (0.4, [*map(_sign_of, fields), _Sign(1, dict.fromkeys(described, 0.5))]),
        )
        self._of_its_schema = [
            _Sign(share * sign.weight / sum(one.weight for one in signs), sign.words)
            for share, signs in groups
            for sign in signs
        ]
        own = _Usual(documents.typical(table.store, _TYPICAL_OF_A_KIND))
        self._stored = own.size
        common = ((word, count) for word, count in own.counts.most_common(_MOST_SIGNS) if count >= min(2, own.size))
        self._of_its_documents = [_Sign(count / own.size / _MOST_SIGNS, {word: 1}) for word, count in common]

    def likeness(self, found: _Found) -> float:
        """Return about the share of the kind's signs that a document has."""
        shares = self._share(self._of_its_schema, found), self._share(self._of_its_documents, found)
        return max(shares) + min(shares) / 3

    def why(self, found: _Found) -> str:
        shown = (
            (sign.weight * degree * self._strength(word, found), word)
            for sign in (*self._of_its_schema, *self._of_its_documents)
            for word, degree in sign.words.items()
        )
        words = dict.fromkeys(word for weight, word in sorted(shown, key=itemgetter(0), reverse=True) if weight)
        listed = ", ".join(word if word in _VALUES else f'"{word}"' for word in islice(words, _SIGNS_NAMED))
        known_by = f"schema and {counted(self._stored, 'stored document')}" if self._stored else "schema"
        return f"This looks like one of `{self.kind}`, by that kind's {known_by}. It has: {listed}."

    def _share(self, signs: Sequence[_Sign], found: _Found) -> float:
        shown = (
            sign.weight * max((degree * self._strength(word, found) for word, degree in sign.words.items()), default=0)
            for sign in signs
        )
        return sum(shown) / sum(sign.weight for sign in signs) if signs else 0

    def _strength(self, word: str, found: _Found) -> float:
        return found[word] * self._rarity(word) if word in found else 0


def _fields_in(model: TypeNode, depth: int = 0) -> Iterator[Field]:
    for field in model.fields:
        yield from _fields_in(field.model, depth + 1) if field.model and depth < 2 else [field]


def _sign_of(field: Field) -> _Sign:
    words = dict.fromkeys(_words(field.description), 0.5) | dict.fromkeys(_words(field.name), 1.0)
    return _Sign(1 if field.required else 0.5, words)


def _found_in(text: str) -> _Found:
    # The mail that it came with speaks of other documents too.
    text = text[context_length(text) :][:_CHARACTERS_READ]
    found = dict.fromkeys(_words(" ".join(_MAIL_HEADER.findall(text))), _IN_A_SENTENCE)
    for phrase in _PHRASE_END.split(_MAIL_HEADER.sub("", text)):
        strength = _IN_A_SENTENCE if _is_a_sentence(phrase) else 1
        words, values = _words(phrase), (value for value, pattern in _VALUES.items() if pattern.search(phrase))
        for word in (*words, *map(" ".join, pairwise(words)), *values):
            found[word] = max(found.get(word, 0), strength)
    return found


def _is_a_sentence(phrase: str) -> bool:
    """Return whether it has several words in lower case, or a few and the stop that ends a sentence."""
    small = sum(word.strip(",.!?").isalpha() and word.islower() for word in phrase.split())
    return small + phrase.rstrip().endswith((".", "!", "?")) >= _WORDS_IN_A_SENTENCE


def _words(text: str) -> list[str]:
    """Return the words that say something, each in the singular as far as a last s tells."""
    words = words_of(_INNER_CAPITAL.sub(" ", text))
    telling = (word for word in words if word.isalpha() and (len(word) > 2 or not word.isascii()))
    return [word if word.endswith("ss") else word.removesuffix("s") for word in telling if not _FILLERS.fullmatch(word)]
