"""What and where each item of a list is, and the passage of the text in which one is asked about alone."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal

from extract.grounding import folded
from extract.planning import Entry, Given, Placement, Reading, units_of
from extract.records import WHOLE, Input, JsonObject, Place, Scope, Span
from extract.schema.layout import TypeNode, TypeUnion
from extract.text import digest

# A passage takes this many lines to either side that are no other item's, since an item can go on over several.
_LINES_AROUND = 3
# It takes no more characters than this to either side, which matters where a text has no line ends.
_CHARACTERS_AROUND = 400
_ROOM_FOR_HEADINGS = 1000
_ROOM_FOR_THE_TOP = 600


def places_of(items: Sequence[JsonObject], shape: TypeNode, input: Input, scope: Scope = WHOLE) -> list[Place]:
    """Return the place of each item that a model gave for this scope of a text."""
    reading, types = Reading(input.text, scope, {}), TypeUnion([shape])
    order = _sound_ones_first(items, reading)
    placement = Placement(input.text, [(Given([items[at] for at in order], reading, ()), None)], types)
    found = {order[int(entry.given.path[0])]: _place_of(entry, placement, input) for entry in placement.entries}
    nowhere = Place(None, input.hash)
    return [found.get(position, nowhere) for position in range(len(items))]


def _sound_ones_first(items: Sequence[JsonObject], reading: Reading) -> list[int]:
    """Order the items so that one with a wrong value is placed last, on a line that no better item has taken."""
    is_found = [
        {
            name: bool(reading.find(value))
            for name, value in item.items()
            if isinstance(value, str | int | float | Decimal)
        }
        for item in items
    ]
    times = Counter(name for fields in is_found for name in fields if fields[name])
    usual = {name for name, count in times.items() if 2 * count >= len(items)}
    return sorted(range(len(items)), key=lambda at: not all(is_found[at].get(name, True) for name in usual))


def _place_of(entry: Entry, placement: Placement, input: Input) -> Place:
    hashes = {path: _hash(fact) for path, fact in entry.facts}
    if not entry.place:
        return Place(None, input.hash, unquoted=frozenset(hashes.values()))
    units, spans = placement.units, list(_spans_of(entry, placement))
    first, last = units.at(min(spans)[0]), units.at(max(end for _, end in spans) - 1)
    start, end = units.spans[first][0], units.spans[last][1]
    quoted = frozenset(
        hashes[path]
        for path, value in entry.values.items()
        if any(start <= found[0] < end for found in entry.reading.find(value))
    )
    words = input.text[start:end], units[first - 1] if first else "", units[last + 1] if last + 1 < len(units) else ""
    own, before, after = (_hash(folded(text)) for text in words)
    return Place((start, end), input.hash, own, before, after, quoted, frozenset(hashes.values()) - quoted)


def _spans_of(entry: Entry, placement: Placement) -> Iterator[Span]:
    """Yield the places of an item's values, and of those in the lists inside it."""
    if entry.place:
        yield from placement.spans_of(entry)
    for path, members in entry.inner.items():
        for member in members:
            yield from _spans_of(member, placement.inner[path])


def _hash(value: Hashable) -> str:
    return digest(str(value.normalize() if isinstance(value, Decimal) else value))[:10]


def passage_of(span: Span, others: Sequence[Place], text: str) -> Scope:
    """Return the scope of an item's own lines, with the text's top and the headings that say what they mean."""
    units, taken = units_of(text), [other.span for other in others if other.span]
    first, last = units.at(span[0]), units.at(span[1] - 1)
    start, end = (
        units.spans[max(first - _LINES_AROUND, 0)][0],
        units.spans[min(last + _LINES_AROUND, len(units) - 1)][1],
    )
    # Another item on the very same lines is shown too, since a sentence cannot be cut in two.
    before = [to for _, to in taken if to <= units.spans[first][0]]
    after = [at for at, _ in taken if at >= units.spans[last][1]]
    start = max([start, span[0] - _CHARACTERS_AROUND, *(units.spans[units.at(to - 1)][1] for to in before)])
    end = min([end, span[1] + _CHARACTERS_AROUND, *(units.spans[units.at(at)][0] for at in after)])
    top = min([start, _ROOM_FOR_THE_TOP, *(units.spans[units.at(at)][0] for at, _ in taken)])
    top = text.rfind("\n", 0, top)
    return Scope(stretches=((0, top), (start, end)) if top > 0 else ((start, end),), headings=_ROOM_FOR_HEADINGS)
