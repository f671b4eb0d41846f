"""Items in a reviewer's hands: the text that is shown with each, and adding one that no model gave."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import sqlalchemy as sa

from extract.grounding import GAP
from extract.items.places import passage_of, places_of
from extract.planning import Excerpt
from extract.records import LIST, JsonObject, Row, Span
from extract.schema.layout import TypeNode
from extract.store.db import Store, ledger
from extract.store.rows import add_items, spans_of_items, update_entries
from extract.tasks import Scope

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
    *above, own = passage_of(row.span, spans, text).spans
    further_up = f"\n\n[Further up]\n{Excerpt(text, Scope(stretches=tuple(above))).text}" if above else ""
    # The item goes first, since a spreadsheet shows only the top of a tall cell.
    return text[slice(*own)].strip("\n") + further_up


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
