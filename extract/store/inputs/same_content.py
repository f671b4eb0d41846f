"""Whether a record that reads otherwise tonight has changed. Its raw content and the settings tell, not the reader."""

import json
import re
from typing import Any

from extract.input_files import EVERY_ATTACHMENT, ReadWith
from extract.pages import attachment_names, pages_of
from extract.records import Matters, load_unread
from extract.store.db import State
from extract.store.inputs.staging import StagedRecord
from extract.text import digest_of_keep

# After the hash of a document's bytes, release 2.0 put one of this length, of how its own reader had read them.
LENGTH_OF_2_0S_HASH = 8
# The ending of the file that a record's origin, or the cause of an unreadable one, starts by naming.
_ENDING = re.compile(r"\.(\w+)(?: mail \d+)?(?:: |\Z)")


def has_same_content(entry: Any, staged: StagedRecord) -> bool:
    """Tell whether a record whose text differs from the stored one was made from the same raw content."""
    has_same_bytes = _has_same_bytes(entry, staged)
    if entry.unreadable and staged.is_unreadable:
        # Another cause is news only while nobody has dealt with the first.
        return has_same_bytes and entry.state in (State.ACCEPTED, State.DISMISSED)
    if entry.unreadable:
        # A file that is given its right ending has been mended.
        return has_same_bytes and _ENDING.findall(entry.unreadable)[:1] == _ENDING.findall(staged.origin)[:1]
    if has_same_bytes and (staged.is_unreadable or _is_of_2_0(entry.raw_text) or _is_of_2_0(staged.raw_text)):
        # These bytes were read before: by another reader, with OCR or with more time.
        return True
    return bool((entry.raw_text or entry.text_hash) == (staged.raw_text or staged.text_hash))


def has_same_cells_kept(entry: Any, staged: StagedRecord) -> bool:
    """Tell whether a record whose `keep` values differ from the stored ones has the same cells behind them."""
    if staged.is_unreadable:
        return True
    if entry.unreadable:
        return has_same_content(entry, staged)
    if staged.keep and _is_of_2_0(entry.raw_text) and _has_same_bytes(entry, staged):
        return _names_and_id(entry.keep) == _names_and_id(staged.keep)
    stored = digest_of_keep(entry.keep) if entry.raw_keep is None else entry.raw_keep
    return bool(stored == (staged.keep_hash if staged.raw_keep is None else staged.raw_keep))


def is_changed_by_settings(entry: Any, stored_text: str, staged: StagedRecord, text: str, tonight: ReadWith) -> bool:
    """Tell whether a setting has changed that bears on a document, which reads otherwise tonight.

    That it reads otherwise is no proof, since an earlier release may have made the stored text.
    """
    before, pages = ReadWith.load(entry.read_with), pages_of(text, staged.page_bounds)
    if before.text != tonight.text or _has_other_attachments(before, stored_text, tonight, text):
        return True
    is_printed = bool(pages) and all(page.picture for page in pages)
    is_decoded_otherwise = entry.unreadable or _beyond_ascii(stored_text) != _beyond_ascii(text)
    if before.encoding != tonight.encoding and is_decoded_otherwise and not is_printed:
        return True
    # What OCR has read stays when it is turned off.
    if tonight.ocr in ("", before.ocr):
        return False
    has_pictures = any(page.picture and page.picture.adds_to_text for page in pages)
    return has_pictures or lacks_something(entry)


def lacks_something(entry: Any) -> bool:
    """Whether a stored input has no text, or lacks something that another try may read."""
    return bool(entry.unreadable) or any(unread.matters is not Matters.NEVER for unread in load_unread(entry.unread))


def _has_other_attachments(before: ReadWith, stored_text: str, tonight: ReadWith, text: str) -> bool:
    """Tell whether other globs or a new extra account for an attachment that only one of the two texts has."""
    had, has = ({name.lower() for name in attachment_names(one)} for one in (stored_text, text))
    # An earlier release's text may lack some though all count as read. Choosing fewer must not send those.
    may_add = before.attachments != EVERY_ATTACHMENT
    if before.attachments != tonight.attachments and (had - has or (may_add and has - had)):
        return True
    new_extras = {*tonight.extras} - {*before.extras}
    return any(("excel" if name.endswith(".xlsx") else "documents") in new_extras for name in has - had)


def _has_same_bytes(entry: Any, staged: StagedRecord) -> bool:
    # An id with several texts has one hash for them all in place of that of its bytes.
    return all((raw_text or "").startswith(f"{staged.content}:") for raw_text in (entry.raw_text, staged.raw_text))


def _is_of_2_0(raw_text: str | None) -> bool:
    return len((raw_text or "").partition(":")[2]) == LENGTH_OF_2_0S_HASH


def _names_and_id(keep: str) -> dict[str, str | None]:
    """Return a document's `keep` values without those that come from its bytes."""
    return {name: value if name.casefold() == "id" else None for name, value in json.loads(keep).items()}


def _beyond_ascii(text: str) -> set[str]:
    return {character for character in set(text) if not character.isascii()}
