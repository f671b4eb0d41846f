"""Whether a staged record differs from the stored input. Its raw content counts, not what a reader made of it."""

from typing import Any

from extract.store.db import State
from extract.store.inputs.staging import StagedRecord
from extract.text import digest_of_keep


def has_same_content(entry: Any, staged: StagedRecord) -> bool:
    """Tell whether a record whose text differs from the stored one was made from the same raw content."""
    has_same_bytes = bool(staged.content) and (entry.raw_text or "").startswith(staged.content or "")
    if entry.unreadable:
        # Another cause is news only while nobody has dealt with the first.
        return staged.is_unreadable and has_same_bytes and entry.state in (State.ACCEPTED, State.DISMISSED)
    if staged.is_unreadable and has_same_bytes:
        # These bytes were read before, with OCR or with more time.
        return True
    return bool((entry.raw_text or entry.text_hash) == (staged.raw_text or staged.text_hash))


def has_same_cells_kept(entry: Any, staged: StagedRecord) -> bool:
    """Tell whether a record whose `keep` values differ from the stored ones has the same cells behind them."""
    if staged.is_unreadable:
        return True
    stored = digest_of_keep(entry.keep) if entry.raw_keep is None else entry.raw_keep
    return not entry.unreadable and stored == (staged.keep_hash if staged.raw_keep is None else staged.raw_keep)
