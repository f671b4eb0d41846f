"""Telling a person's edit from what a spreadsheet did to a cell. Damage is never stored as a correction."""

import codecs
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from extract.formulas import without_inner_guards
from extract.grounding import TRUTH_WORDS, Unreadable
from extract.review.sheet.cells import CUT_MARK, guarded, needs_guard

_ROUNDED = re.compile(r"-?[0-9](?:[.,][0-9]+)?E\+[0-9]{2,3}")
_ERROR_VALUE = re.compile(r"#{3,}|#[A-Z/0]{3,}[!?]|#N/?[AV]|(?:Err|Fehler):[0-9]{3}")
_DIGITS_KEPT = 15
_SAVE_AS_UNICODE = "type it again, and save the file as xlsx or as CSV UTF-8"


@dataclass(frozen=True)
class SavedFormat:
    """How the file came back."""

    is_csv: bool
    encoding: str = "utf-8"

    @cached_property
    def is_code_page(self) -> bool:
        return not codecs.lookup(self.encoding).name.startswith("utf")

    def is_left_alone(self, cell: str, exported: str) -> bool:
        if cell == exported or cell == guarded(exported):
            return True
        plain, bare = without_inner_guards(exported), without_inner_guards(cell)
        if plain.casefold() in TRUTH_WORDS and TRUTH_WORDS.get(bare.casefold()) is TRUTH_WORDS[plain.casefold()]:
            return True
        variants = {bare, bare.strip()}
        if needs_guard(exported):
            variants |= {bare.removeprefix("'"), bare.strip().removeprefix("'")}
        # A cell of spaces looks empty.
        if plain in variants or not (plain.strip() or bare.strip()):
            return True
        return not plain.isascii() and any(self._lost_letters(each, plain) for each in variants)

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
        """Raises if an edited cell was damaged as well."""
        if exported.endswith(CUT_MARK) and (CUT_MARK[3:] in text or text[:100] == exported[:100]):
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
            raise Unreadable(
                text, f"has garbled letters, as the file was opened in another encoding; {_SAVE_AS_UNICODE}"
            )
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
        """Raises if a text such as 007 has come back as the number 7."""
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
