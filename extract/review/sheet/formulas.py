"""Keeping a spreadsheet from running a CSV cell as a formula. The guard is a `'` in front."""

import re

# Plain text, since both `re` and polars run it.
FORMULA_START = r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]"
# Opened with the wrong separator, a cell is split at these characters, and each piece is a cell of its own.
_BREAK, _PIECE = r"[;\t\r\n]", r"""'*"*(?: *=|[-+@][^;\t\r\n]*[(|!])"""
INNER_FORMULA = _BREAK + _PIECE
_BEFORE_INNER_FORMULA = re.compile(f"(?<={_BREAK})(?={_PIECE})")
_INNER_GUARD = re.compile(f"(?<={_BREAK})'(?={_PIECE})")


def with_guards(text: str, *, in_front: bool) -> str:
    """The text with a guard before each formula inside it, and one more in front if asked."""
    return "'" * in_front + _BEFORE_INNER_FORMULA.sub("'", text)


def without_inner_guards(cell: str) -> str:
    return _INNER_GUARD.sub("", cell)
