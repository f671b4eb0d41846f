"""A cell's words as they are read: in order, with their spaces, and with marks for what is raised or struck out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from extract.sources.documents.layout.lines import Cell, Word
from extract.sources.documents.layout.pieces import BLANK, EAST_ASIAN, has_right_to_left

# As shares of the letters' size: the gap up to which two pieces are one word, and how far they may overlap then.
_TOUCHING, _OVERLAPPING = 0.12, 0.35
_BLANK = re.compile(BLANK)
_IS_EAST_ASIAN = re.compile(f"[{EAST_ASIAN}]{{2}}").fullmatch
_STARTS_WITH_A_NUMBER = re.compile("[-+\u2212\u2013]?\\d").match
# The signs at a word's two ends. A currency, a percent sign or a minus is a part of its number.
_SIGNS_APART = re.compile(
    r"""([.,:;!?"'()\[\]\u060c\u061b\u061f]*)(.*?)([-.,:;!?"'()\[\]\u060c\u061b\u061f]*)""", re.DOTALL
)
_OPENING, _CLOSING = str.maketrans(")]", "(["), str.maketrans("([", ")]")


def worded(cell: Cell, *, is_on_a_right_to_left_page: bool) -> Iterator[tuple[str, str, Word]]:
    """Yield for each word what goes before it, its text, and the word."""
    words = cell.words
    if has_right_to_left(cell.text):
        words = _in_reading_order(words, is_on_a_right_to_left_page)
    last = None
    for word in words:
        if last:
            before = _between(last, word)
        else:
            before = "^" if len(words) > 1 and word.size < words[1].size and _shift(words[1], word) == "^" else ""
        if word.piece.is_struck != (was_struck := bool(last and last.piece.is_struck)):
            before = f"~~{before}" if was_struck else f"{before}~~"
        text = word.text
        yield (
            before,
            _BLANK.sub(_shortened, text) if len(text) > 3 and text[-2] in "_.\u2026\u00b7\uff3f" else text,
            word,
        )
        last = word


def _shortened(blank: re.Match[str]) -> str:
    return blank[0][:4]


def _between(last: Word, word: Word) -> str:
    size = max(last.size, word.size)
    gap = max(word.left - last.right, last.left - word.right) / size
    if not (last.piece.size and word.piece.size):
        return " "
    if word.middle != last.middle and (mark := _shift(last, word)) and gap < 0.5:
        return mark if gap < 0.2 else f" {mark}"
    if gap > _TOUCHING or word.piece.follows_space:
        is_unspaced = not word.text.isascii() and _IS_EAST_ASIAN(last.text[-1] + word.text[0])
        return "" if is_unspaced and gap < 0.2 + 0.45 * word.piece.is_vertical else " "
    is_in_other_print = abs(last.size - word.size) > 0.1 * size or abs(last.baseline - word.baseline) > 0.2 * size
    if is_in_other_print and last.text[-1].isdigit() and word.text[0].isdigit():
        return " "
    return "" if gap > -_OVERLAPPING else " "


def _shift(host: Word, word: Word) -> str:
    """Return the mark for digits that are raised or lowered beside a word, or $19 with raised cents would be $1999."""
    if not (word.piece.size and _STARTS_WITH_A_NUMBER(word.text)) or word.piece.is_invisible or word.piece.is_vertical:
        return ""
    rise = (host.baseline - word.baseline) / host.size
    if word.size < 0.9 * host.size:
        return "^" if rise > 0.15 else "_" if rise < -0.07 else ""
    is_touching = abs(word.left - host.right) < _TOUCHING * host.size
    return "^" if rise > 0.25 and is_touching and word.size < 1.05 * host.size else ""


def _in_reading_order(words: Sequence[Word], is_on_a_right_to_left_page: bool) -> list[Word]:
    """Undo what a line with both directions of writing went through to be printed."""
    kinds = [kind for word in words if (kind := _kind(word)) in "RL"]
    if kinds[0] == kinds[-1] == "R" or is_on_a_right_to_left_page or 2 * kinds.count("R") > len(kinds):
        words = [part for word in words for part in _signs_apart(word)]
        runs = re.finditer("(?:[N.]*N|)[.]*L(?:[LN.]*[LN])?|.", "".join(map(_kind, words)))
        ordered = [word for run in reversed(list(runs)) for word in _run(words, run)]
        return _with_brackets_facing(ordered)
    ordered = []
    for run in re.finditer("R(?:[RN.]*R)?|.", "".join(map(_kind, words))):
        some = words[run.start() : run.end()]
        ordered += _in_reading_order(some, True) if len(some) > 1 else some
    return ordered


def _run(words: Sequence[Word], run: re.Match[str]) -> list[Word]:
    """Return a run of Latin words as it stands, after any signs that are at its left end and so come last."""
    signs = len(run[0]) - len(run[0].lstrip("."))
    return [*words[run.start() + signs : run.end()], *reversed(words[run.start() : run.start() + signs])]


def _kind(word: Word) -> str:
    """Return R or L for a word's direction, N for a number, and a dot for signs."""
    if has_right_to_left(word.text):
        return "R"
    return "L" if any(map(str.isalpha, word.text)) else "N" if any(map(str.isdigit, word.text)) else "."


def _signs_apart(word: Word) -> Iterator[Word]:
    """Cut the signs off a PDF's word, since in a line that runs from the right they stand at its other end."""
    if not word.piece.size or has_right_to_left(word.text) or not (found := _SIGNS_APART.fullmatch(word.text)):
        yield word
        return
    piece, done, letter = word.piece._replace(follows_space=False), 0, (word.right - word.left) / len(word.text)
    for text in filter(None, (*found[1], found[2], *found[3])):
        yield replace(
            word,
            text=text,
            left=word.left + done * letter,
            right=word.left + (done := done + len(text)) * letter,
            piece=piece,
        )


def _with_brackets_facing(words: list[Word]) -> list[Word]:
    """Turn each bracket to the word that it touches. Files differ in whether they name it by its look or its role."""
    is_open = False
    for number, word in enumerate(words):
        if word.text in ("(", ")", "[", "]"):
            is_first = number == 0 or _between(words[number - 1], word) == " "
            is_last = number + 1 == len(words) or _between(word, words[number + 1]) == " "
            is_open = is_first if is_first != is_last and not is_open else not is_open
            words[number] = replace(word, text=word.text.translate(_OPENING if is_open else _CLOSING))
    return words
