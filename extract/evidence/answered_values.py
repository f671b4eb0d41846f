"""What the model answered for a stored value, which a validator may have changed since."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from extract.grounding import folded, scalars_by_path
from extract.records import FieldPath, JsonObject, without_positions
from extract.schema.loaders import is_shown_by

_SHORTEST_LIKENESS = 4


class AnsweredValues:
    def __init__(self, answer: JsonObject, stored: Mapping[FieldPath, Any]) -> None:
        self._answered, self._stored = dict(scalars_by_path(answer)), stored
        self._fields = set(map(without_positions, self._answered))

    def has_field(self, path: FieldPath) -> bool:
        """False for a default, and for what the schema works out."""
        return without_positions(path) in self._fields

    def behind(self, path: FieldPath) -> Any:
        """The model's answer behind a stored value. None where it is not known, or the stored value masks it.

        A validator may sort or filter a list, so an item's position proves nothing.
        """
        answered, field = self._answered.get(path), str(without_positions(path)[-1])
        if answered is None or not is_shown_by(answered, self._stored[path], field):
            return None
        is_known = all(item in self._items_in_place for item in _items_around(path))
        return answered if is_known or _are_alike(answered, self._stored[path]) else None

    @cached_property
    def _items_in_place(self) -> set[FieldPath]:
        """Those that are alone in their list, or that still have a value which no other item was given."""
        given = Counter(mark for path, value in self._answered.items() for _, mark in _marks(path, value))
        unchanged = ((path, each) for path, each in self._stored.items() if str(self._answered.get(path)) == str(each))
        recognised = {item for path, value in unchanged for item, mark in _marks(path, value) if given[mark] == 1}
        items = {item for path in (*self._answered, *self._stored) for item in _items_around(path)}
        lengths = Counter(item[:-1] for item in items)
        return recognised | {item for item in items if lengths[item[:-1]] == 1}


def _items_around(path: FieldPath) -> list[FieldPath]:
    return [path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, int)]


def _marks(path: FieldPath, value: Any) -> Iterator[tuple[FieldPath, tuple[FieldPath, FieldPath, str]]]:
    """Each item that holds the value, with its list, the field and the value."""
    return ((item, (item[:-1], path[len(item) :], str(value))) for item in _items_around(path))


def _are_alike(one: Any, other: Any) -> bool:
    """As a phone number is with and without its country's code."""
    short, long = sorted(
        ("".join(filter(str.isalnum, folded(str(each)))).lstrip("0") for each in (one, other)), key=len
    )
    return short in long and (short == long or len(short) >= _SHORTEST_LIKENESS)
