"""A value as a cell and back: the `'` that keeps a spreadsheet from running or converting a CSV cell, and telling a
person's edit from what a spreadsheet did all the same. Such damage is never stored as a correction.
"""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any
from unicodedata import normalize

from extract.grounding import TRUTH_WORDS, Unreadable
from extract.text import dump_json, printable, with_one_line_end

# Excel holds 32,767 UTF-16 units in a cell, and spills the rest of a longer CSV cell into new rows.
LONGEST = 30_000
_CUT_MARK = " […too long for a cell]"

# The public patterns are plain text, since both `re` and polars run them.
FORMULA_START = r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]"
# Opened with the wrong separator, a cell is split at these characters, and each piece is a cell of its own.
_BREAK, _PIECE = r"[;\t\r\n]", r"""'*"*(?: *=|[-+@][^;\t\r\n]*[(|!])"""
INNER_FORMULA = _BREAK + _PIECE
_BEFORE_INNER_FORMULA = re.compile(f"(?<={_BREAK})(?={_PIECE})")
_INNER_GUARD = re.compile(f"(?<={_BREAK})'(?={_PIECE})")
# A spreadsheet also takes # for the start of an error value, and may drop a `'`.
_UNSAFE_START = re.compile(rf"{FORMULA_START}|\s*[#']")
_SAFE_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_DIGIT, _WORD = re.compile(r"\d"), re.compile(r"[^\W\d_]+")
_NUMBER_OR_MONTH = re.compile(r"[\W\d]*(?:[^\W\d_]{3,}[\W\d]*|[eET][\W\d]*Z?)?")
# As many as in "Friday, 25 December 2026 at 10:00 AM".
_WORDS_IN_A_DATE = 4
_ROUNDED = re.compile(r"-?[0-9](?:[.,][0-9]+)?E\+[0-9]{2,3}")
_ERROR_VALUE = re.compile(r"#{3,}|#[A-Z/0]{3,}[!?]|#N/?[AV]|(?:Err|Fehler):[0-9]{3}")
_DIGITS_KEPT = 15
_SAVE_AS_UNICODE = "type it again, and save the file as xlsx or as CSV UTF-8"


def cell_of(value: Any) -> str:
    """Return a value's cell. The type has no say, so an unedited cell is still recognised after the schema changes."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = str(value) if isinstance(value, str | Decimal) else dump_json(value)
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(with_one_line_end(text)))
    if len(text) > LONGEST // 2 and len(units := text.encode("utf-16-le")) > 2 * LONGEST:
        return units[: 2 * LONGEST].decode("utf-16-le", "ignore") + _CUT_MARK
    return text


def _needs_guard(text: str) -> bool:
    """Return whether a spreadsheet, in any language, could take this for something other than text."""
    if _UNSAFE_START.match(text) or text != text.strip() or text.casefold() in TRUTH_WORDS:
        return True
    if "@" in text or text.startswith(("[", "{")) or not _DIGIT.search(text) or _SAFE_NUMBER.fullmatch(text):
        return False
    return len(_WORD.findall(text)) <= _WORDS_IN_A_DATE


def with_guards(text: str, *, in_front: bool) -> str:
    """Return the text with a guard before each formula inside it, and one more in front if asked."""
    return "'" * in_front + _BEFORE_INNER_FORMULA.sub("'", text)


def without_inner_guards(cell: str) -> str:
    return _INNER_GUARD.sub("", cell)


def guarded(text: str) -> str:
    return with_guards(text, in_front=_needs_guard(text))


def guarded_for_reading(text: str) -> str:
    """Guard a cell that is never imported. Short sentences and ids such as A-1001 read better without a `'`."""
    if _UNSAFE_START.match(text) or _NUMBER_OR_MONTH.fullmatch(text):
        return guarded(text)
    return with_guards(text, in_front=False)


def unguarded(cell: str, exported: str) -> tuple[str, bool]:
    """Return an edited cell's text, and whether it had the guard. Spaces around a text count only behind one."""
    cell = without_inner_guards(cell)
    bare = cell.lstrip()
    # The `'` of "'t Hart" belongs to the name, unless it is left over from the export.
    is_left_over = _needs_guard(exported) and not exported.startswith("'")
    if bare.startswith("'") and (bare == "'" or is_left_over or _needs_guard(bare[1:])):
        return bare[1:], True
    return cell.strip(), False


@dataclass(frozen=True)
class SavedFormat:
    """The format that a file came back in, which tells what may have happened to its cells."""

    is_csv: bool
    encoding: str = "utf-8"

    @cached_property
    def is_code_page(self) -> bool:
        return not codecs.lookup(self.encoding).name.startswith("utf")

    def is_left_alone(self, cell: str, exported: str) -> bool:
        """Return whether a cell differs from what was exported by no more than saving it can explain."""
        if cell == exported or cell == guarded(exported):
            return True
        plain, bare = without_inner_guards(exported), without_inner_guards(cell)
        if plain.casefold() in TRUTH_WORDS and TRUTH_WORDS.get(bare.casefold()) is TRUTH_WORDS[plain.casefold()]:
            return True
        variants = {bare, bare.strip()}
        if _needs_guard(exported):
            variants |= {bare.removeprefix("'"), bare.strip().removeprefix("'")}
        # A cell of spaces looks empty.
        if plain in variants or not (plain.strip() or bare.strip()):
            return True
        return not plain.isascii() and any(self._lost_letters(variant, plain) for variant in variants)

    def _lost_letters(self, cell: str, exported: str) -> bool:
        # Some programs save an accent apart from its letter.
        if _repaired(cell) == exported or cell == normalize("NFD", exported):
            return True
        if len(cell) != len(exported):
            # Windows writes two marks for an emoji.
            exported = re.sub("[\U00010000-\U0010ffff]", "\ufffd\ufffd", exported)
        return len(cell) == len(exported) and all(map(self._stands_for, cell, exported))

    def _stands_for(self, saved: str, letter: str) -> bool:
        if saved == letter or letter.isascii():
            return saved == letter
        # Windows swaps in a look-alike where it has one: L for Ł.
        return saved in "?\ufffd" or not letter.encode(self.encoding, "ignore")

    def check_edit(self, text: str, exported: str, *, is_guarded: bool) -> None:
        """Raise `Unreadable` if an edited cell was damaged as well."""
        if exported.endswith(_CUT_MARK) and (_CUT_MARK[3:] in text or text[:100] == exported[:100]):
            raise Unreadable(text, "was too long for its cell, so its end is missing; undo the edit, or replace it all")
        self._check_letters(text, exported)
        if is_guarded:
            return
        if _ERROR_VALUE.fullmatch(text):
            raise Unreadable(text, "is a spreadsheet's error, not a value; type the value with ' in front")
        if _ROUNDED.fullmatch(text) or (self.is_csv and _lost_last_digits(text, exported)):
            raise Unreadable(text, "was rounded by the spreadsheet; type all its digits with ' in front")

    def _check_letters(self, text: str, exported: str) -> None:
        if "\ufffd" in text:
            raise Unreadable(text, "holds \ufffd, the mark of a lost character; replace or remove it")
        if _repaired(text) != text and _repaired(exported) == exported:
            cause = "has garbled letters, as the file was opened in another encoding"
            raise Unreadable(text, f"{cause}; {_SAVE_AS_UNICODE}")
        if not self.is_csv:
            return
        could_lose = self.is_code_page or (text.isascii() and not exported.isascii()) or re.search(r"\?\?", text)
        if could_lose and text.count("?") > exported.count("?"):
            raise Unreadable(text, f"may have lost letters to ? when the file was saved; {_SAVE_AS_UNICODE}")
        if self.is_code_page and exported.encode(self.encoding, "ignore").decode(self.encoding) != exported:
            raise Unreadable(text, f"had letters that {self.encoding} cannot hold; {_SAVE_AS_UNICODE}")
        if self.is_code_page and text == exported.encode("cp1252", "replace").decode(self.encoding, "replace"):
            raise Unreadable(text, f"is garbled, so the file is not in {self.encoding}; try --encoding cp1252")

    def check_zeros(self, text: str, exported: str) -> None:
        """Raise `Unreadable` if a text such as 007 has come back as the number 7."""
        if self.is_csv and exported.isdecimal() and text == (exported.lstrip("0") or "0"):
            raise Unreadable(text, f"has lost the leading zeros of {exported}; type the value with ' in front")


def _lost_last_digits(text: str, exported: str) -> bool:
    if not (text.isdecimal() and len(text) == len(exported) > _DIGITS_KEPT):
        return False
    return text[: _DIGITS_KEPT - 1] == exported[: _DIGITS_KEPT - 1] and not text[_DIGITS_KEPT:].strip("0")


def _repaired(text: str) -> str:
    """Undo UTF-8 that was read as a Western code page: Ã¼ for ü."""
    for misread_as in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            return text.encode(misread_as).decode("utf-8")
    return text
