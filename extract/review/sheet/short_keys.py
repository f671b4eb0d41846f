"""Matching a line to its record in a file from release 1.0 or 2.0, whose keys are a number with no hash."""

import re

from extract.review.sheet.cells import LONGEST, SavedFormat, cell_of
from extract.review.sheet.columns import ID, TEXT
from extract.store.review import ReviewItem
from extract.text import excerpt

ELSEWHERE = (
    "The file is from another database, or from before a backup was restored, or the key was changed. "
    "Export again, and copy the values over."
)
# A gap between a long text's passages, or the mark of a cut cell.
_GAP = re.compile(r"\[(?:[^\x00-\x7f]+|\?)(?:too long for a cell)?\]")
_NOT_SURE_TO_SURVIVE = re.compile(r"[^!-~]|['?]")


def mismatch_by_cells(table: str, cells: tuple[str, str], item: ReviewItem, saved_format: SavedFormat) -> str | None:
    """Return why a line's id and text do not show that it is about the item's record, if they do not."""
    id, (id_cell, text_cell) = item.row.id, cells
    if not id_cell.strip():
        return f"A key of this short form needs the record's {ID} beside it. Copy that back from the exported file."
    # Turning `many` or `[kinds]` on has made the record's row its first.
    record_id = item.row.input.cut_from or item.row.input.id
    known_as = (id, record_id) if id == f"{record_id}#1" else (id,)
    if not any(saved_format.is_left_alone(id_cell, cell_of(name)) for name in known_as):
        return f"This key stands for {excerpt(id, 80)} in `{table}`, which is not this row's {ID}. {ELSEWHERE}"
    if item.is_live and text_cell.strip() and not _shows(text_cell, item.row.input.text, saved_format):
        return f"{TEXT} is not the record's text. If someone has edited that cell, empty it. If not: {ELSEWHERE}"
    return None


def _shows(cell: str, text: str, saved_format: SavedFormat) -> bool:
    """Return whether a cell holds this text, or passages of it if it is long, as a spreadsheet may save them."""
    if len(text) <= LONGEST // 2:
        spellings = [(cell, cell_of(text)), (" ".join(cell.split()), " ".join(cell_of(text).split()))]
        return any(saved_format.is_left_alone(saved, exported) for saved, exported in spellings)
    whole = _NOT_SURE_TO_SURVIVE.sub("", text)
    return all(_NOT_SURE_TO_SURVIVE.sub("", passage) in whole for passage in _GAP.split(cell))
