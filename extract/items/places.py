"""What and where each item of a list is, and the passage of the text in which one is asked about alone."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from decimal import Decimal

from extract.grounding import folded
from extract.planning import Entry, Given, Placement, Reading, headings_above, units_of
from extract.records import Input, JsonObject, Place, Span
from extract.schema.layout import TypeNode, TypeUnion
from extract.tasks import WHOLE, Scope
from extract.text import context_length, digest, dump_json

# A passage takes this many lines to either side that are no other item's, since an item can go on over several.
_LINES_AROUND = 3
# It takes no more characters than this to either side, which matters where a text has no line ends.
_CHARACTERS_AROUND = 400
_ROOM_FOR_HEADINGS = 1000
_ROOM_FOR_THE_TOP = 600
_SENTENCE_END = re.compile(r"[.!?](?=\s|\Z)|[\n\u3002]")


def places_of(
    items: Sequence[JsonObject], shape: TypeNode, input: Input, scope: Scope = WHOLE, seen: Sequence[Span] = ()
) -> list[Place]:
    """Return the place of each item that a model gave for this scope of a text, having `seen` those pages."""
    reading, types = Reading(input.text, scope, {}, seen), TypeUnion([shape])
    order = _sound_ones_first(items, reading)
    placement = Placement(input.text, [(Given([items[at] for at in order], reading, ()), None)], types)
    anchors = sorted(entry.place[0] for entry in placement.entries if entry.place)
    found = {
        order[int(entry.given.path[0])]: _place_of(entry, placement, input, anchors) for entry in placement.entries
    }
    nowhere = Place(None, input.hash)
    return [found.get(position, nowhere) for position in range(len(items))]


def of_the_document(items: Sequence[JsonObject], shape: TypeNode, input: Input) -> list[JsonObject]:
    """Leave out the items that a model took from a document's context, such as a payment that its mail mentions.

    All that sets such an item apart stands in the context, and the document lacks it or has it fewer times.
    """
    if not (start := context_length(input.text)):
        return list(items)
    context, own = (Reading(text, WHOLE, {}) for text in (input.text[:start], input.text[start:]))
    values = [_plain_values(item) for item in items]
    times = Counter(fact for fields in values for fact in fields.items())
    in_context, in_own = ({fact for fact in times if reading.find(fact[1])} for reading in (context, own))
    quoted_fields, own_fields = ({name for name, _ in facts} for facts in (in_context | in_own, in_own))
    places, kept, earlier = None, [], defaultdict[str, list[Place]](list)
    for at, (item, fields) in enumerate(zip(items, values, strict=True)):
        facts = {fact for fact in fields.items() if fact[0] in quoted_fields}
        telling = {fact for fact in facts if times[fact] < len(items)} or facts
        if telling and telling <= in_context:
            # A field that no item has from the document may be meant to come from the mail.
            if not facts & in_own or any(name in own_fields for name, _ in telling - in_own):
                continue
            places = places or places_of(items, shape, input)
            place, equal = places[at], earlier[dump_json(item)]
            if any(place.span == other.span or place.quoted < other.quoted for other in equal):
                continue
            equal.append(place)
        kept.append(item)
    return kept


def _plain_values(item: JsonObject) -> JsonObject:
    return {name: value for name, value in item.items() if isinstance(value, str | int | float | Decimal)}


def _sound_ones_first(items: Sequence[JsonObject], reading: Reading) -> list[int]:
    """Order the items so that one with a wrong value is placed last, on a line that no better item has taken."""
    is_found = [{name: bool(reading.find(value)) for name, value in _plain_values(item).items()} for item in items]
    times = Counter(name for fields in is_found for name in fields if fields[name])
    usual = {name for name, count in times.items() if 2 * count >= len(items)}
    return sorted(range(len(items)), key=lambda at: not all(is_found[at].get(name, True) for name in usual))


def _place_of(entry: Entry, placement: Placement, input: Input, anchors: Sequence[int]) -> Place:
    hashes = {path: _hash(fact) for path, fact in entry.facts}
    if not entry.place:
        return Place(None, input.hash, unquoted=frozenset(hashes.values()))
    units, spans = placement.units, list(_spans_of(entry, placement))
    span = min(spans)[0], max(end for _, end in spans)
    lines = units.under(_in_whole_sentences(span, input.text, anchors) if units.by_words else span)
    first, last = lines[0], lines[-1]
    start, end = units.spans[first][0], units.spans[last][1]
    quoted = frozenset(
        hashes[path]
        for path, value in entry.values.items()
        if any(start <= found[0] < end for found in entry.reading.find(value))
    )
    words = input.text[start:end], units[first - 1] if first else "", units[last + 1] if last + 1 < len(units) else ""
    own, before, after = (_hash(folded(text)) for text in words)
    return Place((start, end), input.hash, own, before, after, quoted, frozenset(hashes.values()) - quoted)


def _in_whole_sentences(span: Span, text: str, anchors: Sequence[int]) -> Span:
    """Widen an item's words to its sentences, unless another item is in those. `anchors` has an offset for each item.

    Its words are then the same whichever of its values a model gets right.
    """
    reach = max(span[0] - _CHARACTERS_AROUND, 0)
    ends_before = [0] * (reach == 0) + [found.end() for found in _SENTENCE_END.finditer(text, reach, span[0])]
    end_after = _SENTENCE_END.search(text, span[1] - 1, span[1] + _CHARACTERS_AROUND)
    if not (ends_before and end_after):
        return span
    start, end = ends_before[-1], end_after.end()
    return (start, end) if bisect_left(anchors, end) - bisect_left(anchors, start) == 1 else span


def _spans_of(entry: Entry, placement: Placement) -> Iterator[Span]:
    """Yield the places of an item's values, and of those in the lists inside it."""
    if entry.place:
        yield from placement.spans_of(entry)
    for path, members in entry.inner.items():
        for member in members:
            yield from _spans_of(member, placement.inner[path])


def _hash(value: Hashable) -> str:
    return digest(str(value.normalize() if isinstance(value, Decimal) else value))[:10]


def passage_of(span: Span, taken: Sequence[Span], text: str) -> Scope:
    """Return the scope of an item's own lines, which come last, after the text's top and their headings.

    `taken` are the spans of the record's items, in order. No other's line is shown, unless this item is on it too.
    """
    units = units_of(text)

    def lines_of(stretch: Span, around: int = 0) -> Span:
        first, last = max(units.at(stretch[0]) - around, 0), min(units.at(stretch[1] - 1) + around, len(units) - 1)
        return units.spans[first][0], units.spans[last][1]

    def has_an_item(line: Span) -> bool:
        return (before := bisect_left(taken, (line[1], 0))) > 0 and taken[before - 1][1] > line[0]

    own, (start, end) = lines_of(span), lines_of(span, _LINES_AROUND)
    above, below = bisect_left(taken, (own[0], 0)), bisect_left(taken, (own[1], 0))
    start = max(start, span[0] - _CHARACTERS_AROUND, min(lines_of(taken[above - 1])[1], own[0]) if above else 0)
    end = min(end, span[1] + _CHARACTERS_AROUND, lines_of(taken[below])[0] if below < len(taken) else end)
    top = max(text.rfind("\n", 0, min(start, _ROOM_FOR_THE_TOP, lines_of(taken[0])[0] if taken else start)), 0)
    # In a short list, another item's line can pass for a heading.
    headings = (
        line
        for line in headings_above(text, (start, end), _ROOM_FOR_HEADINGS)
        if line[0] >= top and not has_an_item(line)
    )
    return Scope(stretches=(*([(0, top)] if top else []), *sorted(headings), (start, end)))
