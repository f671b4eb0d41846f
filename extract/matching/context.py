"""What a model is told beside a value: that which can tell its candidates apart, and nothing else.

A number, a date or a total would make each row a question of its own. So apart from a field that is named like one of
the master table's columns, and the other texts of a list's item, the context has only words of the candidates.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from extract.matching.master import Entry
from extract.matching.mentions import Mention
from extract.matching.names import key_of
from extract.records import FieldPath, dotted, without_positions
from extract.similar import words_of
from extract.text import excerpt

# What is said of each, and its words.
Context = list[tuple[str, str]]

_BETWEEN_WORDS = re.compile(r"[\s,;:/|()\[\]\"、・-]+")
_LONGEST_VALUE = 300
_MOST_WORDS = 30
# A shorter number is too often there by chance. A postal code is not.
_SHORTEST_NUMBER = 4
_CHARACTERS_OF_CLUES = 20_000


def context_of(mention: Mention, columns: Sequence[str], candidates: Sequence[Entry]) -> Context:
    """Return the context of a value among these candidates. `columns` are those of their texts."""
    candidates = sorted(candidates)
    context, told, known_columns = Context(), {*words_of(mention.value), *mention.hidden}, {0}
    of_candidates = _words_in(text for entry in candidates for text in entry.texts)
    for path, value in (mention.of_the_item | mention.of_the_row).items():
        if path == mention.path or isinstance(value, dict | list | bool):
            continue
        name, text = dotted(without_positions(path)), excerpt(str(value), _LONGEST_VALUE)
        if column := _column_named_like(path, mention.field, columns):
            known_columns.add(column)
        else:
            shared = _found(of_candidates, text, told) if isinstance(value, str | int) else []
            is_of_the_item = path in mention.of_the_item and isinstance(value, str)
            if not (shared and (is_of_the_item or not all(map(_is_a_short_number, shared)))):
                continue
            if not is_of_the_item and words_of(" ".join(shared)) != words_of(text):
                name, text = f"{name} mentions", " ".join(shared)
        context.append((name, text))
        told.update(words_of(text))
    for where, text, among in _passages(mention, candidates, context):
        cells = (cell for entry in among for column, cell in enumerate(entry.texts) if column not in known_columns)
        if shared := [word for word in _found(_words_in(cells), text, told) if not _is_a_short_number(word)]:
            context.append((f"The text mentions, {where}", " ".join(shared)))
            told.update(words_of(" ".join(shared)))
    return context


def _passages(
    mention: Mention, candidates: Sequence[Entry], so_far: Context
) -> Iterator[tuple[str, str, Sequence[Entry]]]:
    """Yield the passages to look in, each with the candidates to look for. All the text is only for namesakes."""
    if any(entry.texts[1:] for entry in candidates):
        before, after = mention.around
        yield "just after the value", after, candidates
        yield "just before the value", before, candidates
        if (twins := namesakes_among(candidates)) and not (mention.is_in_a_list and so_far):
            yield "elsewhere", mention.row.input.text, twins


def namesakes_among(candidates: Sequence[Entry]) -> list[Entry]:
    """Return the entries whose name another has too."""
    keys = [key_of(entry.name) for entry in candidates]
    times = Counter(keys)
    return [entry for entry, key in zip(candidates, keys, strict=True) if times[key] > 1]


def clues_for(mention: Mention) -> str:
    """Return the words by which to pick among more namesakes than a question has room for."""
    values = (mention.of_the_item | mention.of_the_row).values()
    passages = mention.around if mention.is_in_a_list else [mention.row.input.text[:_CHARACTERS_OF_CLUES]]
    words = set(words_of(" ".join([*(value for value in values if isinstance(value, str)), *passages])))
    return " ".join(sorted(word for word in words - mention.hidden if not _is_a_short_number(word)))


def _column_named_like(path: FieldPath, matched: FieldPath, columns: Sequence[str]) -> int:
    """Return the position of the column that a field is named like, or 0. For `vendor`, `vendor_zip` is like `zip`."""
    own, of_the_field = set(words_of(dotted(matched))), set(words_of(dotted(without_positions(path))))
    alike = (at for at, column in enumerate(columns) if at and set(words_of(column)) - own == of_the_field - own)
    return next(alike, 0)


def _words_in(texts: Iterable[str]) -> list[str]:
    """Return the words as the master table spells them."""
    pieces = (piece.strip(".") for text in texts for piece in _BETWEEN_WORDS.split(text[:_LONGEST_VALUE]))
    return [piece for piece in dict.fromkeys(pieces) if any(map(str.isalnum, piece))]


def _found(words: Sequence[str], text: str, told: set[str]) -> list[str]:
    """Return those of the words that a text has, in its order, without the ones that are `told` already."""
    places: dict[int, str] = {}
    for word in words:
        at = _folded_text(text).find(folded := _folded_word(word))
        # The state IN is not the word "in".
        is_there = at >= 0 and (len(word) > 3 or not word.isalpha() or not word.isascii() or word in text)
        if is_there and not told.issuperset(folded.split()):
            places.setdefault(at, word)
    return [places[at] for at in sorted(places)][:_MOST_WORDS]


def _folded(text: str) -> str:
    # In a script with no spaces, the pairs of characters follow the text's order, and single ones would break it.
    return f" {' '.join(word for word in words_of(text) if len(word) > 1 or word.isascii())} "


_folded_word = lru_cache(maxsize=10_000)(_folded)
_folded_text = lru_cache(maxsize=32)(_folded)


def _is_a_short_number(word: str) -> bool:
    return not any(map(str.isalpha, word)) and max(map(len, words_of(word))) < _SHORTEST_NUMBER
