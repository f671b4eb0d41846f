"""Level words, gathered into phrases, lines and cells. Every distance here is a share of the letters' size."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from unicodedata import category

from extract.sources.documents.layout.pieces import BLANK, DESCENT, Piece

# The gap that ends a cell. OCR's boxes hug the ink, so its spaces are wider.
_CELL_GAP, _CELL_GAP_IN_A_SCAN = 0.65, 0.8
_LETTERS_IN_A_SPACE = 1.55
# Thousands are never parted by this much, unless every character has the same width.
_GAP_BETWEEN_NUMBERS = 0.42
# The longest step from one line to the next inside a heading, and inside a paragraph.
HEADING_STEP, PARAGRAPH_STEP = 1.6, 1.75
_IS_BLANK = re.compile(BLANK).fullmatch
# An amount, a count or a date, perhaps with a sign, a currency or a unit.
_IS_FIGURE = re.compile(r"\W{0,3}(?:[^\W\d]{1,3}\W{1,2})?\d[\d\W]*(?:[^\W\d]{1,3}\W?)?").fullmatch
# Signs that part the items of one line, often with two spaces on each side.
_DIVIDERS = ("|", "\u2022", "\u00b7")
_LEFT = attrgetter("left")


@dataclass(slots=True, eq=False)
class Word:
    """A piece, placed as if its line were level."""

    text: str
    left: float
    right: float
    middle: float
    size: float
    piece: Piece

    @property
    def baseline(self) -> float:
        return self.middle + (0.5 - DESCENT) * self.size

    def may_be_a_space_from(self, later: "Word") -> bool:
        """Whether the gap before a later word of a scan is at most a till's space, with OCR's error."""
        letter = (self.right - self.left + later.right - later.left) / len(self.text + later.text)
        return later.left - self.right < _LETTERS_IN_A_SPACE * letter

    def is_a_letter_wide(self, gap: float) -> bool:
        """Whether a gap is as wide as each of its letters, as a typewriter's space is."""
        return abs(gap - (self.right - self.left) / len(self.text)) < 0.03 * self.size


# Words that were written one after the other, on one line and close together.
Phrase = list[Word]


class Cell:
    """Words with no wide gap between them, from left to right."""

    __slots__ = ("is_figure", "left", "right", "size", "text", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words, self.left, self.size = words, words[0].left, words[0].size
        if len(words) == 1:
            self.right, self.text = words[0].right, words[0].text
        else:
            self.right, self.text = max([word.right for word in words]), " ".join([word.text for word in words])
        self.is_figure = bool(_IS_FIGURE(self.text))

    @property
    def is_a_currency(self) -> bool:
        return len(self.text) <= 3 and category(self.text[-1]) == "Sc" and not self.is_figure


@dataclass(slots=True, eq=False)
class Line:
    middle: float
    size: float
    cells: list[Cell]

    def step_to(self, other: "Line") -> float:
        """Return how far another line is above or below this one."""
        return 2 * abs(other.middle - self.middle) / (self.size + other.size)

    @property
    def is_wordy(self) -> bool:
        return not any(cell.is_figure for cell in self.cells)

    @property
    def may_be_headings(self) -> bool:
        """Whether it has no figures other than years."""
        return all(len(cell.text) == 4 and cell.text[:2] in ("19", "20") for cell in self.cells if cell.is_figure)


def phrases_of(words: Iterable[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    last = None
    for word in words:
        is_blank = _IS_BLANK(word.text)
        if last and not is_blank and _goes_on(last, word):
            phrases[-1].append(word)
        else:
            phrases.append([word])
        last = None if is_blank else word
    return phrases


def _goes_on(last: Word, word: Word) -> bool:
    gap = max(word.left - last.right, last.left - word.right)
    if word.size == last.size and word.middle == last.middle:
        return -0.3 * word.size < gap < _CELL_GAP * word.size
    small, large = sorted((last.size, word.size))
    reach = _CELL_GAP if large < 1.5 * small else 0.3
    return -0.3 * small < gap < reach * large and abs(word.middle - last.middle) < 0.5 * large


def main_word(phrase: Phrase) -> Word:
    """Return the word that says where a phrase's line is, unlike a raised digit or a large first letter."""
    middle = phrase[len(phrase) // 2]
    if phrase[0].size == middle.size == phrase[-1].size:
        return middle
    return max(phrase, key=lambda word: word.size * (len(word.text) > 1 or word.text.isdigit()))


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    """Return the lines from top to bottom."""
    rows: list[tuple[Word, list[Phrase]]] = []
    placed = [(main_word(phrase), phrase) for phrase in phrases]
    for word, phrase in sorted(placed, key=lambda pair: pair[0].middle + 0.15 * pair[0].size):
        if rows and _are_level(rows[-1][0], word):
            rows[-1][1].append(phrase)
        else:
            rows.append((word, [phrase]))
    for (upper, above), (lower, below) in pairwise(rows):
        if lower.middle - upper.middle < 0.85 * max(upper.size, lower.size):
            _move_strays(above, below)
            _move_strays(below, above)
    return [Line(word.middle, word.size, _cells(_in_order(row))) for word, row in rows if row]


def _are_level(first: Word, word: Word) -> bool:
    reach = min(first.size, word.size) / 2
    return abs(word.middle - first.middle) <= reach or abs(word.baseline - first.baseline) <= reach / 2


def _move_strays(row: list[Phrase], other: list[Phrase]) -> None:
    """Move to the other row what is typed on one of its blanks, and the small digits that touch one of its words."""
    hosts = sorted((word for phrase in other for word in phrase), key=_LEFT)
    staying: list[Phrase] = []
    for phrase in row:
        first, middle = phrase[0], (phrase[0].left + phrase[-1].right) / 2
        is_stray = False
        if before := bisect_right(hosts, middle, key=_LEFT):
            host = hosts[before - 1]
            is_on_a_blank = middle < host.right and first.middle < host.middle + 0.6 * host.size
            touches = (
                abs(first.left - host.right) < 0.2 * host.size and abs(first.middle - host.middle) < 0.7 * host.size
            )
            is_small = first.size < 0.85 * host.size and len(phrase) == 1 and first.text.isdigit()
            is_stray = is_on_a_blank if _IS_BLANK(host.text) else touches and is_small
        (other if is_stray and not _IS_BLANK(first.text) else staying).append(phrase)
    row[:] = staying


def _in_order(row: list[Phrase]) -> list[Word]:
    """Return a line's words from left to right, and sort out those that are printed over each other."""
    words = sorted([word for phrase in row for word in phrase], key=_LEFT)
    if not any(map(_collide, words, words[1:])):
        return words
    words = _without_copies(words)
    written = [word for word in words if not _IS_BLANK(word.text)]
    if any(map(_collide, written, written[1:])):
        kept = set(words)
        in_turn = sorted((sorted(phrase, key=_LEFT) for phrase in row), key=lambda phrase: phrase[0].left)
        words = [word for phrase in in_turn for word in phrase if word in kept]
    return list(_with_blanks_filled(words))


def _collide(word: Word, later: Word) -> bool:
    overlap = word.right - later.left
    return overlap > 0 and overlap > min(0.4 * word.size, 0.6 * (later.right - later.left))


def _without_copies(words: list[Word]) -> list[Word]:
    """Keep one of each word that is printed several times to look bold. pdfium leaves out some letters of a copy."""
    kept: list[Word] = []
    for word in words:
        for back, earlier in enumerate(reversed(kept[-4:]), 1):
            if _is_a_copy(word, earlier):
                break
            if _is_a_copy(earlier, word):
                kept[-back] = word
                break
        else:
            kept.append(word)
    return kept


def _is_a_copy(word: Word, whole: Word) -> bool:
    slack = min(0.25 * whole.size, 0.5 * (word.right - word.left))
    if word.left < whole.left - slack or word.right > whole.right + slack:
        return False
    letters = iter(whole.text)
    is_same_print = word.piece.size == whole.piece.size != 0 and abs(word.middle - whole.middle) < 0.2 * word.size
    return word.text == whole.text or (is_same_print and all(letter in letters for letter in word.text))


def _with_blanks_filled(words: list[Word]) -> Iterator[Word]:
    """Leave out each blank that is written on. Its words take its width, so that no gap cuts the sentence."""
    written = sorted((word for word in words if not _IS_BLANK(word.text)), key=_centre)
    for word in words:
        on_it: Sequence[Word] = ()
        if _IS_BLANK(word.text):
            on_it = written[
                bisect_right(written, word.left, key=_centre) : bisect_right(written, word.right, key=_centre)
            ]
        if on_it:
            on_it[0].left, on_it[-1].right = min(on_it[0].left, word.left), max(on_it[-1].right, word.right)
            on_it[0].piece = on_it[0].piece._replace(size=0) if len(word.text) > 4 else on_it[0].piece
            on_it[-1].piece = on_it[-1].piece._replace(size=0) if len(word.text) > 4 else on_it[-1].piece
        else:
            yield word


def _centre(word: Word) -> float:
    return (word.left + word.right) / 2


def _cells(words: list[Word]) -> list[Cell]:
    cells, start, last, right = [], 0, words[0], words[0].right
    for number, word in enumerate(words):
        gap = (word.left - right) / (word.size if word.size > last.size else last.size)
        if gap > _GAP_BETWEEN_NUMBERS and _ends_a_cell(last, word, gap):
            cells.append(Cell(words[start:number]))
            start = number
        last = word
        if word.right > right:
            right = word.right
    return [*cells, Cell(words[start:])]


def _ends_a_cell(last: Word, word: Word, gap: float) -> bool:
    if word.piece.is_scanned:
        return gap > _CELL_GAP_IN_A_SCAN and (gap > 2 * _CELL_GAP or not last.may_be_a_space_from(word))
    if gap > _CELL_GAP:
        return gap > 2 * _CELL_GAP or not (word.text in _DIVIDERS or last.text in _DIVIDERS)
    return last.text[-1].isdigit() and word.text[0].isdigit() and not word.is_a_letter_wide(gap * word.size)
