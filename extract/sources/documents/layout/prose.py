"""Running text: columns of it are read one after the other, and its stretched spaces part no cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from extract.sources.documents.layout.lines import PARAGRAPH_STEP, Cell, Line
from extract.sources.documents.layout.pieces import EAST_ASIAN, is_mostly_right_to_left

_LEAST_LINES, _LEAST_WORDS, _GUTTERS_TRIED, _MOST_COLUMNS = 3, 3, 6, 8
# As shares of the letters' size: the widest space of a justified line, the narrowest column, and a step that ends one.
_WIDEST_SPACE, _NARROWEST, _BREAK = 3, 8, 2.6
# The share of its column's width that a line takes, unless it ends a paragraph.
_FULL = 0.75
# Up to this long, a cell may be a list's number or bullet.
_MARKER_LENGTH = 4
_UNSPACED = re.compile(f"[{EAST_ASIAN}\u0e00-\u0eff]")


def in_reading_order(lines: Sequence[Line], depth: int = 0) -> Iterator[list[Line]]:
    """Give the stretches to read one by one: each column of prose, and the rest as it is printed."""
    if found := depth < _MOST_COLUMNS and _side_by_side(lines, depth):
        for stretch in found:
            yield from in_reading_order(stretch, depth + 1)
    elif lines:
        yield _unstretched(lines)


def _side_by_side(lines: Sequence[Line], depth: int) -> list[Sequence[Line]]:
    """Cut the lines at the first gutter that has prose on both sides. Return nothing if there is none."""
    for gutter in _gutters(lines):
        stretches: list[Sequence[Line]] = []
        done = 0
        for start, stop in _in_columns(lines, gutter, depth):
            sides = _sides(lines[start:stop], gutter)
            is_backwards = is_mostly_right_to_left(cell.text for line in lines[start:stop] for cell in line.cells)
            stretches += [lines[done:start], *(reversed(sides) if is_backwards else sides)]
            done = stop
        if stretches:
            return [*stretches, lines[done:]]
    return []


def _gutters(lines: Sequence[Line]) -> list[float]:
    """Return places that may lie between two columns: just before where many lines start or, from the right, end."""
    wordy = [
        (cell, line)
        for line in lines
        for cell in line.cells
        if _word_count(cell.text) >= _LEAST_WORDS or len(line.cells) > 5
    ]
    wordy = [(cell, line) for cell, line in wordy if not cell.is_figure]
    if len(wordy) < _LEAST_LINES + 1:
        return []
    size = wordy[len(wordy) // 2][0].size
    first, last = min(cell.left for cell, _ in wordy), max(cell.right for cell, _ in wordy)
    places = Counter(round(2 * cell.left / size) - 1 for cell, _ in wordy)
    places.update(round(2 * cell.right / size) + 1 for cell, _ in wordy)
    inner = ((place * size / 2, count) for place, count in places.most_common())
    likely = [
        place for place, count in inner if count > 1 and first + _NARROWEST * size < place < last - _NARROWEST * size
    ]
    return sorted(likely[:_GUTTERS_TRIED])


def _in_columns(lines: Sequence[Line], gutter: float, depth: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each run of lines that has prose on both sides of the gutter."""
    for is_split, group in groupby(range(len(lines)), lambda number: _is_split_by(lines[number], gutter)):
        if not is_split or len(run := list(group)) < _LEAST_LINES:
            continue
        # A page's header or a table may follow with the same gap in it, but it stands further off.
        breaks = [number for number in run[1:] if lines[number].step_to(lines[number - 1]) > _BREAK]
        parts = pairwise([run[0], *breaks, run[-1] + 1])
        with_prose = [part for part in parts if any(map(_flowing_lines, _sides(lines[slice(*part)], gutter)))]
        while with_prose and not _sides(lines[slice(*with_prose[0])], gutter)[1]:
            del with_prose[0]
        if with_prose and _are_columns(*_sides(lines[with_prose[0][0] : with_prose[-1][1]], gutter), depth):
            yield with_prose[0][0], with_prose[-1][1]


def _is_split_by(line: Line, gutter: float) -> bool:
    """Return whether a line lies in columns, unlike a title or a table's row that reaches across the gutter."""
    cells = line.cells
    if any(cell.left < gutter < cell.right for cell in cells):
        return False
    if len(cells) > 2 and cells[0].left < gutter < cells[-1].right:
        return any(side and _is_text(side[0]) for side in _sides([line], gutter)) or any(
            _word_count(cell.text) > 4 for cell in cells
        )
    return True


def _sides(lines: Sequence[Line], gutter: float) -> tuple[list[Line], list[Line]]:
    sides: tuple[list[Line], list[Line]] = [], []
    for line in lines:
        count = sum(cell.left < gutter for cell in line.cells)
        for side, cells in zip(sides, (line.cells[:count], line.cells[count:]), strict=True):
            if cells:
                word = cells[0].words[len(cells[0].words) // 2]
                side.append(Line(word.middle, word.size, cells))
    return sides


def _are_columns(left: list[Line], right: list[Line], depth: int) -> bool:
    if not (left and right) or _are_rows(left, right):
        return False
    if not _is_prose(left):
        return _is_prose(right) and _is_the_end(left, right) and is_mostly_right_to_left([left[0].cells[0].text])
    return (
        _is_prose(right)
        or _is_the_end(right, left)
        or (depth < _MOST_COLUMNS and bool(_side_by_side(right, depth + 1)))
    )


def _is_the_end(short: list[Line], full: list[Line]) -> bool:
    """Whether a few lines at the top are the end of the text in the column beside them."""
    is_at_the_top = short[0].step_to(full[0]) < 1 and len(short) <= _LEAST_LINES and len(full) >= 2 * _LEAST_LINES
    return is_at_the_top and _is_text(short[0]) and _width(short[:1]) > _FULL * _width(full)


def _are_rows(left: list[Line], right: list[Line]) -> bool:
    """Whether the paragraphs on both sides start level with each other, as a table's wordy cells do."""
    starts = [
        {round(line.middle / left[0].size) for above, line in pairwise(side) if above.step_to(line) > 1.25 * usual}
        for side in (left, right)
        for usual in [min(map(Line.step_to, side, side[1:]), default=1)]
    ]
    return len(starts[0] & starts[1]) >= max(2, 0.8 * len(starts[0] | starts[1]))


def _is_prose(column: list[Line]) -> bool:
    return _flowing_lines(column) >= max(_LEAST_LINES - 1, 0.3 * len(column))


def _flowing_lines(column: list[Line]) -> int:
    """Count the full lines whose sentence goes on in the next. In a table, each row starts anew."""
    texts = [line for line in column if _is_text(line)]
    if len(texts) < 2:
        return 0
    least = max(_FULL * _width(texts), _NARROWEST * texts[0].size)
    full = {line for line in texts if _width([line]) >= least}
    return sum(line in full and line.step_to(below) < _BREAK and _continues(below) for line, below in pairwise(column))


def _continues(line: Line) -> bool:
    text = line.cells[0].text
    return (
        not line.cells[0].is_figure
        and text[0].isalpha()
        and (not text[0].isupper() or (text.isupper() and _word_count(text) > 5))
    )


def _width(lines: Sequence[Line]) -> float:
    return max(line.cells[-1].right for line in lines) - min(line.cells[0].left for line in lines)


def _word_count(text: str) -> int:
    return text.count(" ") + 1 + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 3)


def _is_text(line: Line) -> bool:
    """Whether a line is some words with no amount beside them, and no gap that is too wide for a space."""
    cells = line.cells[len(line.cells) > 1 and len(line.cells[0].text) <= _MARKER_LENGTH :]
    if sum(_word_count(cell.text) for cell in line.cells) < _LEAST_WORDS:
        return False
    if len(cells) == 1:
        return not cells[0].is_figure
    if any(later.left - cell.right > _WIDEST_SPACE * line.size for cell, later in pairwise(cells)):
        return False
    return not (cells[0].is_figure or cells[-1].is_figure) or _is_stretched(line)


def _is_stretched(line: Line) -> bool:
    """Whether a line's spaces are all widened alike. Two of them may follow a sentence."""
    words = [word for cell in line.cells for word in cell.words]
    gaps = [(later.left - word.right) / (1 + (word.text[-1] in ".?!:")) for word, later in pairwise(words)]
    spaces = [gap for gap in gaps if gap > 0.1 * line.size]
    is_alike = bool(spaces) and max(spaces) < min(2.2 * min(spaces), _WIDEST_SPACE * line.size)
    return is_alike and 3 * sum(word.text[0].isalpha() and not word.text[0].isupper() for word in words) >= len(words)


def _unstretched(lines: Sequence[Line]) -> list[Line]:
    """Make one cell of each justified line, which is known by the lines around it that have the same two ends."""
    result = list(lines)
    for number, line in enumerate(lines):
        if (
            len(line.cells) == 1
            or 2 * sum(cell.is_figure for cell in line.cells) >= len(line.cells)
            or not _is_stretched(line)
        ):
            continue
        around = [other for other in lines[max(number - 3, 0) : number + 4] if other is not line]
        starts = {round(cell.left) for cell in line.cells[1:]}
        in_line = sum(round(cell.left) in starts for other in around for cell in other.cells[1:])
        is_flush = any(_is_flush(line, other) and line.step_to(other) < 3 * PARAGRAPH_STEP for other in around)
        if is_flush and in_line < len(starts):
            result[number] = Line(line.middle, line.size, [Cell([word for cell in line.cells for word in cell.words])])
    return result


def _is_flush(line: Line, other: Line) -> bool:
    ends = other.cells[-1].right - line.cells[-1].right, other.cells[0].left - line.cells[0].left
    return abs(ends[0]) < 0.3 * line.size or (
        abs(ends[1]) < 0.3 * line.size
        and len(other.cells) == 1
        and ends[0] < 0
        and other.middle > line.middle
        and _continues(other)
    )
