"""The values of a row that are to be matched, each with what stands around it in the row and in the text."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from extract.grounding import TextIndex, scalars_of
from extract.records import FieldPath, JsonObject, Row, Span, without_positions
from extract.schema.layout import TableLayout
from extract.similar import words_of

ValuesByPath = dict[FieldPath, Any]
# An address follows its name, and a line's or a paragraph's other words stand on both sides.
_LINES_BEFORE, _LINES_AFTER = 1, 5
_MOST_CHARACTERS = 300
_MOST_PLACES = 3


@dataclass
class Mention:
    path: FieldPath
    value: str
    row: Row
    # What the row holds outside its lists, and what the value's own item holds. Neither has an empty value.
    of_the_row: ValuesByPath
    of_the_item: ValuesByPath
    # The words of the model's answer that the row lacks, as it does where a validator masks a value.
    hidden: frozenset[str]
    # Its place among the row's mentions of the same value in the same field, and how many those are.
    turn: tuple[int, int] = (0, 1)

    @property
    def field(self) -> FieldPath:
        return without_positions(self.path)

    @property
    def is_in_a_list(self) -> bool:
        return bool(self.of_the_item) or self.row.item is not None

    @property
    def _text(self) -> str:
        start, end = self.row.span or (0, len(self.row.input.text))
        return self.row.input.text[start:end]

    def text_with(self, mark: str) -> str:
        """Return the row's text, with the mark wherever it has the value."""
        text = self._text
        edges = [0, *(edge for place in _places(text, self.value) for edge in place), len(text)]
        return mark.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    @cached_property
    def around(self) -> tuple[str, str]:
        """The text just before the value, and that just after it. An item has only its own line."""
        text = self._text
        places, (turn, turns) = _places(text, self.value), self.turn
        places = places[turn : turn + 1] if len(places) == turns else places[:_MOST_PLACES]
        lines_before, lines_after = (0, 0) if self.of_the_item else (_LINES_BEFORE, _LINES_AFTER)
        before = (text[max(0, at - _MOST_CHARACTERS) : at].split("\n")[-1 - lines_before :] for at, _ in places)
        after = (text[at : at + _MOST_CHARACTERS].split("\n")[: 1 + lines_after] for _, at in places)
        return "\n".join(map("\n".join, before)), "\n".join(map("\n".join, after))


def values_by_path(layout: TableLayout, values: JsonObject) -> ValuesByPath:
    """Return a valid answer's values as `ResultTables.values_of` would, once they are stored."""
    found: ValuesByPath = {column.path: column.typed(values) for column in layout.columns}
    for child in layout.children:
        for position, item in enumerate(values.get(child.field) or ()):
            found |= {(child.field, position, *column.path): column.typed(item) for column in child.columns}
    return found


def mentions_in(layout: TableLayout, row: Row, values: ValuesByPath, answer: JsonObject) -> list[Mention]:
    """Return the values of the matched fields that are not empty. `answer` is what the `values` were made from."""
    by_holder = defaultdict[FieldPath, ValuesByPath](dict)
    for path, value in values.items():
        if value is not None and str(value).strip() and path[0] not in layout.hidden:
            by_holder[_item_of(path)][path] = value
    hidden = _hidden_words(answer, values)
    mentions, alike = [], defaultdict[tuple[FieldPath, str], list[Mention]](list)
    for path, value in values.items():
        if without_positions(path) in layout.matched and value is not None and (said := " ".join(str(value).split())):
            item = by_holder[holder] if (holder := _item_of(path)) else {}
            mentions.append(mention := Mention(path, said, row, by_holder[()], item, hidden))
            alike[mention.field, said].append(mention)
    for same in alike.values():
        for turn, mention in enumerate(same):
            mention.turn = turn, len(same)
    return mentions


def _item_of(path: FieldPath) -> FieldPath:
    return path[:2] if isinstance(path[1:] and path[1], int) else ()


def _hidden_words(answer: JsonObject, values: ValuesByPath) -> frozenset[str]:
    stored = set(map(str, scalars_of(list(values.values()))))
    changed = " ".join(set(map(str, scalars_of(answer))) - stored)
    return frozenset(words_of(changed)).difference(words_of(" ".join(stored))) if changed else frozenset()


# The values of one row, and the rows of one record, come one after another.
_index_of = lru_cache(maxsize=2)(TextIndex)


@lru_cache(maxsize=64)
def _places(text: str, value: str) -> list[Span]:
    return list(_index_of(text).find(value))
