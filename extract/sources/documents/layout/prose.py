"""Running text: columns of it are read one after the other, and its stretched spaces part no cells."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, pairwise
from operator import attrgetter

from extract.sources.documents.layout.lines import HEADING_STEP, PARAGRAPH_STEP, Cell, Line
from extract.sources.documents.layout.pieces import EAST_ASIAN, has_right_to_left, is_mostly_right_to_left

_LEAST_LINES, _LEAST_WORDS, _GUTTERS_TRIED, _MOST_COLUMNS = 3, 3, 6, 8
# As shares of the letters' size: the widest space of a justified line, the narrowest column, and a step that ends one.
_WIDEST_SPACE, _NARROWEST, _BREAK = 3, 8, 2.6
# Columns start anew below so long a step.
_SECTION_STEP = 3.3
# The share of its column's width that a line takes, unless it ends a paragraph.
_FULL = 0.75
# Up to this long, a cell may be a list's number or bullet.
_MARKER_LENGTH = 4
_LEFT = attrgetter("left")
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
    """Return places that may lie between two columns: just before where many lines start."""
    wordy = [
        cell
        for line in lines
        for cell in line.cells
        # A justified line may be in many cells, of a word each.
        if not cell.is_figure
        and (len(line.cells) > 5 or cell.text[0].islower() or _word_count(cell.text) >= _LEAST_WORDS)
    ]
    if len(wordy) <= _LEAST_LINES:
        return []
    size = wordy[len(wordy) // 2].size
    places = Counter(
        round(2 * cell.right / size) + 1 if has_right_to_left(cell.text) else round(2 * cell.left / size) - 1
        for cell in wordy
    )
    first, last = min(cell.left for cell in wordy) / size, max(cell.right for cell in wordy) / size
    likely = [place for place, _ in places.most_common() if first + _NARROWEST < place / 2 < last - _NARROWEST]
    return sorted(place * size / 2 for place in likely[:_GUTTERS_TRIED])


def _in_columns(lines: Sequence[Line], gutter: float, depth: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each run of lines that has prose on both sides of the gutter."""
    for run in _runs(lines, gutter):
        # A page's header or a table may follow with the same gap in it, but it stands further off.
        breaks = [number for number in run[1:] if _are_apart(lines[number - 1], lines[number])]
        parts = [(part, _sides(lines[slice(*part)], gutter)) for part in pairwise([run.start, *breaks, run.stop])]
        parts = [(part, sides) for part, sides in parts if any(map(_flowing_lines, sides)) and not _are_rows(*sides)]
        # A paragraph above the columns may be as narrow as one of them.
        if spans := [part for part, _ in dropwhile(lambda pair: not all(pair[1]), parts)]:
            start, stop = spans[0][0], spans[-1][1]
            if _are_columns(*_sides(lines[start:stop], gutter), depth):
                yield start, stop


def _runs(lines: Sequence[Line], gutter: float) -> Iterator[range]:
    """Yield the runs of lines that leave the gutter free."""
    for is_split, group in groupby(range(len(lines)), lambda number: _is_split_by(lines[number], gutter)):
        if is_split and (run := _without_loose_ends(lines, list(group))):
            starts = [number for number in run[1:] if lines[number].step_to(lines[number - 1]) > _SECTION_STEP]
            sections = (range(*section) for section in pairwise([run.start, *starts, run.stop]))
            yield from (section for section in sections if len(section) >= _LEAST_LINES)


def _are_apart(above: Line, line: Line) -> bool:
    is_in_other_print = abs(above.size - line.size) > 0.15 * line.size
    return above.step_to(line) > (HEADING_STEP if is_in_other_print else _BREAK)


def _without_loose_ends(lines: Sequence[Line], run: list[int]) -> range:
    """Leave out the lines at a run's ends that belong with a table's row beyond it. Columns have room around them."""
    first, last = run[0], run[-1]
    if first and len(lines[first - 1].cells) > 1:
        while first <= last and lines[first].step_to(lines[first - 1]) < HEADING_STEP:
            first += 1
    if last + 1 < len(lines) and len(lines[last + 1].cells) > 1:
        while first <= last and lines[last].step_to(lines[last + 1]) < HEADING_STEP:
            last -= 1
    return range(first, last + 1)


def _is_split_by(line: Line, gutter: float) -> bool:
    """Return whether a line lies in columns, unlike a title or a table's row that reaches across the gutter."""
    cells = line.cells
    count = bisect_left(cells, gutter, key=_LEFT)
    if count and cells[count - 1].right > gutter:
        return False
    if len(cells) <= 2 or count in (0, len(cells)):
        return True
    if 2 * sum(cell.text[0].islower() for cell in cells) >= len(cells):
        return True
    beside_it = cells[count - 1 : count + 1]
    return (
        any(_word_count(cell.text) > _LEAST_WORDS + 1 for cell in beside_it)
        or _is_text(cells[:count])
        or _is_text(cells[count:])
    )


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
    return is_at_the_top and _is_text(short[0].cells) and _width(short[:1]) > _FULL * _width(full)


def _are_rows(left: list[Line], right: list[Line]) -> bool:
    """Whether the paragraphs on both sides start level with each other, as a table's wordy cells do."""
    if not (left and right):
        return False
    ours, theirs = ({round(line.middle / left[0].size) for line in _paragraph_starts(side)} for side in (left, right))
    return len(ours & theirs) >= max(2, 0.7 * len(ours | theirs))


def _paragraph_starts(column: list[Line]) -> Iterator[Line]:
    usual, full = min(map(Line.step_to, column, column[1:]), default=1), _FULL * _width(column)
    for above, line in pairwise(column):
        if above.step_to(line) > 1.15 * usual or (_width([above]) < full and not _continues(line)):
            yield line


def _is_prose(column: list[Line]) -> bool:
    return _flowing_lines(column) >= max(_LEAST_LINES - 1, 0.3 * len(column))


def _flowing_lines(column: list[Line]) -> int:
    """Count the full lines whose sentence goes on in the next. In a table, each row starts anew."""
    texts = [line for line in column if _is_text(line.cells)]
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


def _is_text(cells: list[Cell]) -> bool:
    """Whether these are some words with no amount beside them, and no gap that is too wide for a space."""
    if len(cells) > 1 and not any(cell.is_figure for cell in cells) and _is_stretched(cells):
        return True
    marked, cells = cells, cells[len(cells) > 1 and len(cells[0].text) <= _MARKER_LENGTH :]
    if any(later.left - cell.right > _WIDEST_SPACE * cell.size for cell, later in pairwise(cells)):
        return False
    if sum(_word_count(cell.text) for cell in marked) < _LEAST_WORDS:
        return False
    return not (cells[0].is_figure or cells[-1].is_figure) or (len(cells) > 1 and _is_stretched(marked))


def _is_stretched(cells: list[Cell]) -> bool:
    """Whether a line's spaces are all widened alike. More of them may follow a sentence."""
    words, size = [word for cell in cells for word in cell.words], cells[0].size
    if 3 * sum(word.text[0].isalpha() and not word.text[0].isupper() for word in words) < len(words):
        return False
    gaps = [(later.left - word.right, word.text[-1] in ".?!:") for word, later in pairwise(words)]
    if not (gaps := [(gap, may_be_more) for gap, may_be_more in gaps if gap > 0.1 * size]):
        return False
    # OCR's boxes hug the ink, and so do those of letters that lean over their neighbours.
    space = min(gaps)[0] + (0.2 if words[0].piece.size else 0.5) * size
    is_mid_sentence = words[0].text[0].islower() and words[-1].text[0].islower()
    if any(gap > space * (3 if may_be_more else 1) for gap, may_be_more in gaps):
        return False
    return is_mid_sentence or space < _WIDEST_SPACE * size


def _unstretched(lines: Sequence[Line]) -> list[Line]:
    """Make one cell of each justified line, which is known by the lines around it."""
    result = list(lines)
    for number, line in enumerate(lines):
        cells = line.cells
        if len(cells) == 1 or 2 * sum(cell.is_figure for cell in cells) >= len(cells) or not _is_stretched(cells):
            continue
        around = [other for other in lines[max(number - 3, 0) : number + 4] if other is not line]
        edges = _inner_edges(line)
        is_in_a_table = any(2 * len(edges & _inner_edges(other)) >= len(edges) for other in around)
        if not is_in_a_table and any(_is_flush(line, other) for other in around):
            result[number] = Line(line.middle, line.size, [Cell([word for cell in cells for word in cell.words])])
    return result


def _inner_edges(line: Line) -> set[int]:
    return {round(edge) for cell, later in pairwise(line.cells) for edge in (cell.right, later.left)}


def _is_flush(line: Line, other: Line) -> bool:
    """Whether another line has the same two ends, or is the short last one of the paragraph."""
    start, end = other.cells[0].left - line.cells[0].left, other.cells[-1].right - line.cells[-1].right
    slack, step = 0.3 * line.size, line.step_to(other)
    if abs(end) < slack:
        return abs(start) < _WIDEST_SPACE * line.size and step < 3 * PARAGRAPH_STEP
    is_the_last = other.middle > line.middle and len(other.cells) == 1 and step < PARAGRAPH_STEP and _continues(other)
    return is_the_last and abs(start) < slack and end < 0
