"""A value that a form has in a row of boxes, one character in each."""

from dataclasses import replace
from itertools import groupby, pairwise

from extract.sources.documents.layout.lines import Cell, Line, Word

_FEWEST_BOXES = 5
# As shares of the letters' size: the least gap between two boxes' characters, and the widest box.
_LEAST_GAP, _WIDEST_BOX = 0.4, 2.2
# A scale to choose from looks the same.
_SCALES = "012345678910 987654321 ABCDEFGHIJ"


def with_boxes_joined(lines: list[Line]) -> list[Line]:
    """Make one word of each such value. Characters that have others above or below them may be a table's cells."""
    joined = list(lines)
    for number, line in enumerate(lines):
        if (
            sum(len(cell.text) < 2 * len(cell.words) for cell in line.cells)
            and sum(len(cell.words) for cell in line.cells) >= _FEWEST_BOXES
        ):
            around = [other for other in lines[max(number - 2, 0) : number + 3] if other is not line]
            cells: list[Cell] = []
            for are_letters, run in groupby(line.cells, lambda cell: len(cell.text) < 2 * len(cell.words)):
                some = list(run)
                words = [word for cell in some for word in cell.words]
                cells += [_one_word(words)] if are_letters and _are_in_boxes(words, around) else some
            joined[number] = Line(line.middle, line.size, cells)
    return joined


def _are_in_boxes(words: list[Word], around: list[Line]) -> bool:
    text, size = "".join(word.text for word in words), words[0].size
    if (
        len(words) < _FEWEST_BOXES
        or not (text.isascii() and words[0].piece.size)
        or text in _SCALES
        or len(set(text)) == 1
    ):
        return False
    steps = [(later.left + later.right - word.left - word.right) / 2 for word, later in pairwise(words)]
    gap = min(later.left - word.right for word, later in pairwise(words))
    if (
        max(steps) > min(1.4 * min(steps), _WIDEST_BOX * size)
        or gap < _LEAST_GAP * size
        or words[0].is_a_letter_wide(gap)
    ):
        return False
    left, right = words[0].left - size, words[-1].right + size
    return all(
        2 * sum(left < cell.left and cell.right < right for cell in line.cells) < len(words) - 1 for line in around
    )


def _one_word(words: list[Word]) -> Cell:
    ends = [*(word.left for word in words[1:]), words[-1].right]
    return Cell(
        [
            replace(word, right=end, piece=word.piece._replace(follows_space=False))
            for word, end in zip(words, ends, strict=True)
        ]
    )
