"""Checking that a returned line is about the record that its key leads to.

A key's number is a counter, which a restored backup or a copy of the database gives out again. So a key ends in a hash
of its record's id and text. The keys of releases 1.0 and 2.0 lack that, and the line's own cells have to show it.
"""

import re

from extract.review.sheet.cells import LONGEST, cell_of, unguarded
from extract.review.sheet.columns import ID, KEY, TEXT
from extract.review.sheet.returned_file import ReturnedRow
from extract.review.sheet.spreadsheet_changes import SavedFormat
from extract.store.db import Store
from extract.store.review import ReviewItem
from extract.store.rows import entries_by_id, has_a_hash, split_key
from extract.text import excerpt

_ELSEWHERE = (
    "The file is from another database, or from before a backup was restored, or the key was changed. "
    "Export again, and copy the values over."
)
# A gap between a long text's passages, or the mark of a cut cell.
_GAP = re.compile(r"\[(?:[^\x00-\x7f]+|\?)(?:too long for a cell)?\]")
_NOT_SURE_TO_SURVIVE = re.compile(r"[^!-~]|['?]")


def mismatch(store: Store, line: ReturnedRow, item: ReviewItem, saved_format: SavedFormat) -> str | None:
    """Why the line may be about another record or another text than the item's. None if it is not."""
    id = item.job.id
    has_its_id = bool(line.id.strip()) and saved_format.is_left_alone(line.id, cell_of(id))
    if has_a_hash(line.key):
        if split_key(line.key)[0].lower() != item.key:
            return f"This key stands for another record or another text in `{store.table}`. {_ELSEWHERE}"
        named = {line.id, unguarded(line.id, "")[0]} - {id}
        if not has_its_id and entries_by_id(store, [name for name in named if name.isprintable()]):
            return (
                f"The key is that of {excerpt(id, 80)}, but {ID} names another record. "
                f"Copy this row's {KEY} back from the exported file."
            )
        return None
    if not line.id.strip():
        return f"A key of this short form needs the record's {ID} beside it. Copy that back from the exported file."
    if not has_its_id:
        return f"This key stands for {excerpt(id, 80)} in `{store.table}`, which is not this row's {ID}. {_ELSEWHERE}"
    if item.is_live and line.text.strip() and not _shows(line.text, item.job.text, saved_format):
        return f"{TEXT} is not the record's text. If someone has edited that cell, empty it. If not: {_ELSEWHERE}"
    return None


def _shows(cell: str, text: str, saved_format: SavedFormat) -> bool:
    """Whether a cell holds this text, or passages of it if it is long, as a spreadsheet may have saved them."""
    if len(text) <= LONGEST // 2:
        spellings = [(cell, cell_of(text)), (" ".join(cell.split()), " ".join(cell_of(text).split()))]
        return any(saved_format.is_left_alone(saved, exported) for saved, exported in spellings)
    whole = _NOT_SURE_TO_SURVIVE.sub("", text)
    return all(_NOT_SURE_TO_SURVIVE.sub("", passage) in whole for passage in _GAP.split(cell))
