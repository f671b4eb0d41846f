"""A cell's words as they are read: in order, with their spaces, and with marks for what is raised or struck out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from extract.sources.documents.layout.lines import Cell, Word
from extract.sources.documents.layout.pieces import BLANK, EAST_ASIAN, has_right_to_left

# As shares of the letters' size: the gap up to which two pieces are one word, and how far they may overlap then.
_TOUCHING, _OVERLAPPING = 0.12, 0.35
_LONGEST_BLANK = 4
_BLANK = re.compile(BLANK)
_IS_EAST_ASIAN = re.compile(f"[{EAST_ASIAN}]{{2}}").fullmatch
_STARTS_WITH_A_NUMBER = re.compile("[-+\u2212\u2013]?\\d").match
# The signs at a word's two ends. A currency, a percent sign or a minus is a part of its number.
_SIGNS = ".,:;!?\"'()[]\u060c\u061b\u061f"
_OPENING, _CLOSING = str.maketrans(")]", "(["), str.maketrans("([", ")]")


# A word, after the space or the mark that goes before it.
_Spaced = tuple[str, Word]


def worded(cell: Cell, *, is_on_a_right_to_left_page: bool) -> Iterator[tuple[str, str, Word]]:
    """Yield for each word what goes before it, its text, and the word."""
    if has_right_to_left(cell.text):
        parts = [part for word in cell.words for part in _signs_apart(word)]
        words = _with_brackets_facing(_in_reading_order(parts, is_on_a_right_to_left_page))
    else:
        words = _spaced(cell.words)
    is_struck = False
    for before, word in words:
        if word.piece.is_struck != is_struck:
            before, is_struck = f"~~{before}" if is_struck else f"{before}~~", not is_struck
        text = word.text
        is_long_blank = len(text) > _LONGEST_BLANK and text[-2] in "_.\u2026\u00b7\uff3f"
        yield before, _BLANK.sub(lambda blank: blank[0][:_LONGEST_BLANK], text) if is_long_blank else text, word


def _spaced(words: Sequence[Word]) -> list[_Spaced]:
    first = words[0]
    if len(words) == 1:
        return [("", first)]
    starts_raised = first.size < words[1].size and _shift(words[1], first) == "^"
    return [("^" * starts_raised, first), *zip(map(_between, words, words[1:]), words[1:], strict=True)]


def _between(last: Word, word: Word) -> str:
    """Return the space or the mark that goes between two words, or nothing if they are one."""
    if not (last.piece.size and word.piece.size):
        return " "
    size = max(last.size, word.size)
    gap = max(word.left - last.right, last.left - word.right) / size
    if word.middle != last.middle and gap < 0.5 and (mark := _shift(last, word)):
        return mark if gap < 0.2 else f" {mark}"
    is_in_other_print = abs(last.size - word.size) > 0.1 * size or abs(last.baseline - word.baseline) > 0.2 * size
    # pdfium sees a new line, and so a space, wherever letters are raised.
    has_space = (word if word.left > last.left else last).piece.follows_space and not (
        is_in_other_print and abs(gap) < 0.03
    )
    if gap > _TOUCHING or has_space:
        is_unspaced = not word.text.isascii() and _IS_EAST_ASIAN(last.text[-1] + word.text[0])
        return "" if is_unspaced and gap < 0.2 + 0.45 * word.piece.is_vertical else " "
    are_two_numbers = is_in_other_print and last.text[-1].isdigit() and word.text[0].isdigit()
    return " " if are_two_numbers or gap < -_OVERLAPPING else ""


def _shift(host: Word, word: Word) -> str:
    """Return the mark for digits that are raised or lowered beside a word, or $19 with raised cents would be $1999."""
    if not (word.piece.size and _STARTS_WITH_A_NUMBER(word.text)) or word.piece.is_scanned or word.piece.is_vertical:
        return ""
    rise = (host.baseline - word.baseline) / host.size
    if word.size < 0.9 * host.size:
        return "^" if rise > 0.15 else "_" if rise < -0.07 else ""
    is_touching = abs(word.left - host.right) < _TOUCHING * host.size
    return "^" if rise > 0.25 and is_touching and word.size < 1.05 * host.size else ""


def _in_reading_order(words: Sequence[Word], is_on_a_right_to_left_page: bool) -> list[_Spaced]:
    """Undo what a line with both directions of writing went through to be printed."""
    kinds = "".join(map(_kind, words))
    strong = re.sub("[^RL]", "", kinds)
    is_mostly_right_to_left = 2 * strong.count("R") > len(strong)
    ends = {strong[0], strong[-1]}
    if ends == {"R"} or is_mostly_right_to_left or (is_on_a_right_to_left_page and "R" in ends):
        return _from_the_right(words)
    ordered: list[_Spaced] = []
    for run in re.finditer("R(?:[RN.]*R)?|.", kinds):
        start, end = run.span()
        (_, first), *rest = _from_the_right(words[start:end])
        ordered += [(_between(words[start - 1], words[start]) if start else "", first), *rest]
    return ordered


def _from_the_right(words: Sequence[Word]) -> list[_Spaced]:
    """Read a line from its right end. Latin words, and the numbers among them, are read from their left."""
    starts: list[int] = []
    for run in re.finditer("[LN](?:[LN.]*[LN])?|.", "".join(map(_kind, words))):
        starts += [run.start()] if "L" in run[0] else range(*run.span())
    ordered: list[_Spaced] = []
    for end, start in pairwise([len(words), *reversed(starts)]):
        before = _between(words[end], words[end - 1]) if end < len(words) else ""
        # A prefix may be joined to a Latin word, but no word follows one with no space.
        if not before and ordered and _kind(ordered[-1][1]) + _kind(words[start]) == "LR":
            before = " "
        ordered.append((before, words[start]))
        ordered += _spaced(words[start:end])[1:]
    return ordered


def _kind(word: Word) -> str:
    """Return R or L for a word's direction, N for a number, and a dot for signs."""
    if has_right_to_left(word.text):
        return "R"
    return "L" if any(map(str.isalpha, word.text)) else "N" if any(map(str.isdigit, word.text)) else "."


def _signs_apart(word: Word) -> Iterator[Word]:
    """Cut the signs off a PDF's word, since in a line that runs from the right they stand at its other end."""
    if not word.piece.size or has_right_to_left(word.text):
        yield word
        return
    piece, left, letter = word.piece, word.left, (word.right - word.left) / len(word.text)
    start = len(word.text) - len(word.text.lstrip(_SIGNS))
    end = max(len(word.text.rstrip(_SIGNS + "-")), start)
    for text in filter(None, (*word.text[:start], word.text[start:end], *word.text[end:])):
        yield replace(word, text=text, left=left, right=left + len(text) * letter, piece=piece)
        piece, left = piece._replace(follows_space=False), left + len(text) * letter


def _with_brackets_facing(words: list[_Spaced]) -> list[_Spaced]:
    """Turn each bracket to the word that it touches. Files differ in whether they name it by its look or its role."""
    is_open = False
    for number, (before, word) in enumerate(words):
        if word.text in ("(", ")", "[", "]"):
            is_first, is_last = before == " " or not number, number + 1 == len(words) or words[number + 1][0] == " "
            is_open = is_first if is_first != is_last and not is_open else not is_open
            words[number] = before, replace(word, text=word.text.translate(_OPENING if is_open else _CLOSING))
    return words
