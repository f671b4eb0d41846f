"""The text of one page that the PDF library has parsed: what is printed on it, and what was filled in."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from extract.sources.documents.pdf.layout import Piece, laid_out, straightened

# In degrees. Text that leans less is read with the lines around it.
_LEAN = 10
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def text_and_turn(page: Any, *, is_a_scan: bool = False) -> tuple[str, int]:
    """With the degrees by which most of its text is turned. The text is poor unless those are 0."""
    pieces: list[Piece] = []
    aside, turned = [], Counter[int]()
    for item in page.text_items:
        if not (text := item.text.strip()):
            continue
        if (angle := item.rotation) and _LEAN < angle % 360 < 360 - _LEAN:
            aside.append(text)
            turned[round(angle)] += len(text)
        else:
            height = item.height
            pieces.append((item.y + height / 2, item.x, item.width, height, text))
    turn = max((90, 180, 270), key=turned.__getitem__)
    is_turned = bool(aside) and turned[turn] > sum(len(piece[-1]) for piece in pieces)
    fields = page.form_fields or ()
    parts = [laid_out([*(straightened(pieces) if is_a_scan else pieces), *_ticks(fields)]), "\n".join(aside)]
    if not parts[0].isascii() and _RIGHT_TO_LEFT.search(parts[0]):
        # Our layout knows only one direction of writing.
        parts = [page.text.strip("\n")]
    typed = (each.contents for each in page.annotations or () if each.subtype == "freetext" and each.contents)
    parts.append("\n".join([*_values(fields), *typed]))
    return "\n\n".join(filter(None, parts)).replace("\f", " "), turn if is_turned else 0


def _ticks(fields: Any) -> Iterator[Piece]:
    """Beside their printed labels, since a field's name is often only "Check Box3"."""
    for field in fields:
        if field.field_type in ("checkbox", "radio") and (box := field.rect):
            yield box.y + box.height / 2, box.x, box.width, box.height, "[x]" if field.checked else "[ ]"


def _values(fields: Any) -> Iterator[str]:
    for field in fields:
        label = field.alternate_name or field.name
        if field.field_type == "checkbox":
            yield f"[{'x' if field.checked else ' '}] {label}"
        elif field.field_type == "radio":
            yield from [f"{label}: {field.export_value or field.value}"] if field.checked else []
        elif value := ", ".join(field.selected_options) or field.value:
            yield f"{label}: {value}"
