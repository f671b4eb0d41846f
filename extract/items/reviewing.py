"""Items in a reviewer's hands: the text that is shown with each, and adding one that no model gave."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import sqlalchemy as sa

from extract.grounding import GAP
from extract.items.places import passage_of, places_of
from extract.planning import Excerpt, headings_above
from extract.records import LIST, JsonObject, Place, Row, Scope, Span
from extract.schema.layout import TypeNode
from extract.store.db import Store, ledger
from extract.store.rows import add_items, spans_of_items, update_entries

# With a list, a text up to this long is shown whole.
_READ_AT_A_GLANCE = 2000


def text_for_review(row: Row, spans: Sequence[Span]) -> str:
    """Return an item's own lines, or for a list the lines that no item has. `spans` are those of `spans_of_items`."""
    text = row.input.text
    if row.item == LIST and spans and len(text) > _READ_AT_A_GLANCE:
        unused = GAP.join(text[start:end].strip("\n") for start, end in _between(spans, text))
        return f"[The lines that gave no item]\n{unused}"
    if not row.span:
        return text
    at = bisect_left(spans, row.span)
    # A passage is bounded only by the items beside it, and by the first.
    scope = passage_of(row.span, [Place(span, "") for span in (*spans[:1], *spans[max(at - 1, 0) : at + 2])], text)
    *top, own = scope.spans
    # In a short list, another item's line can pass for a heading.
    above = (*top, *(line for line in headings_above(text, own, scope.headings) if not _has_an_item(line, spans)))
    further_up = f"\n\n[Further up]\n{Excerpt(text, Scope(stretches=above)).text}" if above else ""
    # The item goes first, since a spreadsheet shows only the top of a tall cell.
    return text[slice(*own)].strip("\n") + further_up


def _has_an_item(line: Span, spans: Sequence[Span]) -> bool:
    before_its_end = bisect_left(spans, (line[1], 0))
    return before_its_end > 0 and spans[before_its_end - 1][1] > line[0]


def add_item(store: Store, for_its_list: Row, answer: JsonObject, shape: TypeNode) -> Row:
    """Give a record one more item, under its next number and on lines that no other has. Return that item's row."""
    input = for_its_list.input
    highest = sa.select(sa.func.max(ledger.c.item)).where(store.ours(ledger), ledger.c.record_id == input.id)
    number = store.db.execute(highest).scalar_one() + 1
    free = _between(spans_of_items(store, input.id, input.hash), input.text)
    (place,) = places_of([answer], shape, input, Scope(stretches=tuple(free) or ((0, 0),)))
    (id,) = add_items(store, input, [number])
    update_entries(store, {id: {"place": place.dump()}})
    return replace(for_its_list, id=id, item=number, place=place)


def _between(spans: Sequence[Span], text: str) -> list[Span]:
    """Return the stretches of a text that are in none of these spans, and not blank."""
    starts, ends = accumulate((end for _, end in spans), max, initial=0), [*(start for start, _ in spans), len(text)]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if text[start:end].strip()]
