"""A value as a cell, and the `'` that keeps a spreadsheet from running or converting a CSV cell."""

import re
from decimal import Decimal
from typing import Any

from extract.formulas import FORMULA_START, with_guards, without_inner_guards
from extract.grounding import TRUTH_WORDS
from extract.text import dump_json, printable, with_one_line_end

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest of a longer CSV cell into new rows.
LONGEST = 30_000
CUT_MARK = " […too long for a cell]"

# A spreadsheet also takes # for the start of an error value, and may drop a `'`.
_UNSAFE_START = re.compile(rf"{FORMULA_START}|\s*[#']")
_SAFE_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_DIGIT, _WORD = re.compile(r"\d"), re.compile(r"[^\W\d_]+")
_NUMBER_OR_MONTH = re.compile(r"[\W\d]*(?:[^\W\d_]{3,}[\W\d]*|[eET][\W\d]*Z?)?")
# As many as in "Friday, 25 December 2026 at 10:00 AM".
_WORDS_IN_A_DATE = 4


def cell_of(value: Any) -> str:
    """A cell depends on its value alone, so that an unedited one is still recognised after the schema changes."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = str(value) if isinstance(value, str | Decimal) else dump_json(value)
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(with_one_line_end(text)))
    if len(text) > LONGEST // 2 and len(units := text.encode("utf-16-le")) > 2 * LONGEST:
        return units[: 2 * LONGEST].decode("utf-16-le", "ignore") + CUT_MARK
    return text


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet, in any language, could take this for something other than text."""
    if _UNSAFE_START.match(text) or text != text.strip() or text.casefold() in TRUTH_WORDS:
        return True
    if "@" in text or text.startswith(("[", "{")) or not _DIGIT.search(text) or _SAFE_NUMBER.fullmatch(text):
        return False
    return len(_WORD.findall(text)) <= _WORDS_IN_A_DATE


def guarded(text: str) -> str:
    return with_guards(text, in_front=needs_guard(text))


def guarded_for_reading(text: str) -> str:
    """For cells that are never imported. Ids such as A-1001, and short sentences, are easier to read without a `'`."""
    if _UNSAFE_START.match(text) or _NUMBER_OR_MONTH.fullmatch(text):
        return guarded(text)
    return with_guards(text, in_front=False)


def unguarded(cell: str, exported: str) -> tuple[str, bool]:
    """An edited cell's text, and whether it had the guard. Spaces around a text count only behind one."""
    cell = without_inner_guards(cell)
    bare = cell.lstrip()
    # The `'` of "'t Hart" belongs to the name, unless it is left over from the export.
    is_left_over = needs_guard(exported) and not exported.startswith("'")
    if bare.startswith("'") and (bare == "'" or is_left_over or needs_guard(bare[1:])):
        return bare[1:], True
    return cell.strip(), False
