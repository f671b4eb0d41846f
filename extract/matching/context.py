"""What a model is told beside a value: that which can tell its candidates apart, and nothing else.

A number, a date or a total would make each row a question of its own. So apart from a field that is named like one of
the master table's columns, and the other texts of a list's item, the context has only words of the candidates, and the
few lines that show whose they are.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice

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
# A quote has this many lines with a candidate's word. Each has the lines of an address above it, and a phrase of each.
_QUOTED_LINES, _LINES_ABOVE, _WORDS_OF_A_LINE = 8, 4, 8
_THE_VALUE = "\0"
# That is an empty line, or one with an amount or a date.
_NO_PART_OF_AN_ADDRESS = re.compile(r"^\s*$|\d[.,]\d\d\b|\d[-/]\d\d[-/]\d")
_COLONS = re.compile("[:\uff1a] *")
_BETWEEN_COLUMNS = re.compile(r"(?<=\S)(?: *\t| {3})\s*")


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
    mentioned: list[str] = []
    for where, text, among in _passages(mention, candidates):
        # The rest of the text has the words of the other items.
        if where == "elsewhere" and mention.is_in_a_list and (context or mentioned):
            break
        cells = (cell for entry in among for column, cell in enumerate(entry.texts) if column not in known_columns)
        if shared := [word for word in _found(_words_in(cells), text, told) if not _is_a_short_number(word)]:
            if mention.of_the_item:
                context.append((f"The text mentions, {where}", " ".join(shared)))
            mentioned += shared
            told.update(words_of(" ".join(shared)))
    if mentioned and not mention.of_the_item:
        context.append(("The text, shortened", _quote(mention, mentioned)))
    return context


def _quote(mention: Mention, words: Sequence[str]) -> str:
    """Return the lines that have these words, each with those that lead up to it, and where the value stands.

    Nearness does not tell whose a city is: the buyer's address often follows the seller's name.
    """
    lines = _COLONS.sub(": ", mention.text_with(f" {_THE_VALUE} ")).splitlines()
    with_words = list(islice((at for at, line in enumerate(lines) if _found(words, line, set())), _QUOTED_LINES))
    with_the_value = [at for at, line in enumerate(lines) if _THE_VALUE in line]
    kept = {*with_words, *with_the_value[:1], *(at for at in with_the_value if at - 1 in with_words)}
    for own in with_words:
        for at in range(own, max(0, own - _LINES_ABOVE), -1):
            has_the_first_label = ":" in lines[at] and ":" not in lines[at - 1]
            if has_the_first_label or _THE_VALUE in lines[at] or _NO_PART_OF_AN_ADDRESS.search(lines[at - 1]):
                break
            kept.add(at - 1)
    blocks = groupby(enumerate(sorted(kept)), key=lambda pair: pair[1] - pair[0])
    quotes = (" / ".join(filter(None, (_shortened(lines[at], words, mention) for _, at in own))) for _, own in blocks)
    quote = " … ".join(dict.fromkeys(quotes)).replace(_THE_VALUE, excerpt(mention.value, _LONGEST_VALUE))
    return " … ".join([quote, *(word for word in words if not _found([word], quote, set()))])


def _shortened(line: str, words: Sequence[str], mention: Mention) -> str:
    """Return a line without what differs from row to row: numbers, what a label is for, and all but a few words."""
    pieces, marked = list[str](), list[int]()
    for piece in _BETWEEN_COLUMNS.sub(" | ", line).split():
        if (found := _found(words, piece, set())) or piece == _THE_VALUE:
            marked.append(len(pieces))
            pieces.append(" ".join(found) or piece)
        elif not any(map(str.isdigit, piece)) and mention.hidden.isdisjoint(words_of(piece)):
            pieces.append(excerpt(piece, 40))
    if not marked:
        return "".join(" ".join(pieces[:_WORDS_OF_A_LINE]).partition(":")[:2])
    # The start of the value's line matters only as a column, which the lines below have too.
    start = marked[0] if pieces[marked[0]] == _THE_VALUE and "|" not in pieces[: marked[0]] else 0
    near = {at for own in marked[:_MOST_WORDS] for at in range(max(start, own - _WORDS_OF_A_LINE), own + 1)}
    return " ".join(pieces[at] for at in sorted(near))


def _passages(mention: Mention, candidates: Sequence[Entry]) -> Iterator[tuple[str, str, Sequence[Entry]]]:
    """Yield the passages to look in, each with the candidates to look for. All the text is only for namesakes."""
    if any(entry.texts[1:] for entry in candidates):
        before, after = mention.around
        yield "just after the value", after, candidates
        yield "just before the value", before, candidates
        if twins := namesakes_among(candidates):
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
