"""A page's text from the places of its pieces, with one scale for the whole page.

The library squeezes each block of lines by itself, which moves an amount under another column's heading.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from statistics import median_low
from typing import Any, NamedTuple

# Text that leans by fewer degrees is read with the lines around it.
_LEAN = 10
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# A piece's middle from the top, its left, width and height, and its text. A plain tuple, as a page has hundreds.
Piece = tuple[float, float, float, float, str]
# As shares of the letters' height: the gaps that are a space, and that end a cell; and a step that ends a paragraph.
_SPACE, _CELL_GAP, _PARAGRAPH = 0.1, 0.65, 1.75
# A scan may slope by up to five degrees either way. The least slope comes first.
_SLOPES = sorted((step / 300 for step in range(-26, 27)), key=abs)
# This is far more than any paper holds.
_MOST_COLUMNS = 1_000
# A cell with this many spaces is a line of prose, and not an amount or an address.
_PROSE_SPACES = 4
_LEAST_LINES, _LEAST_SHARE, _FULL_LINE = 3, 0.3, 0.8
# Up to this long, a cell may be a list's number or bullet.
_MARKER_LENGTH = 4


def text_and_turn(page: Any, *, is_a_scan: bool = False) -> tuple[str, int]:
    """Return a page's text and form values, and the degrees by which it is turned. The text is poor unless 0."""
    pieces: list[Piece] = []
    aside, turned = [], Counter[int]()
    for piece in page.text_items:
        if not (text := piece.text.strip()):
            continue
        if (angle := piece.rotation) and _LEAN < angle % 360 < 360 - _LEAN:
            aside.append(text)
            turned[round(angle)] += len(text)
        else:
            height = piece.height
            pieces.append((piece.y + height / 2, piece.x, piece.width, height, text))
    turn = max((90, 180, 270), key=turned.__getitem__)
    is_turned = bool(aside) and turned[turn] > sum(len(piece[-1]) for piece in pieces)
    fields = page.form_fields or ()
    parts = [_laid_out([*(_straightened(pieces) if is_a_scan else pieces), *_ticks(fields)]), "\n".join(aside)]
    if not parts[0].isascii() and _RIGHT_TO_LEFT.search(parts[0]):
        # Our layout knows only one direction of writing.
        parts = [page.text.strip("\n")]
    typed = (note.contents for note in page.annotations or () if note.subtype == "freetext" and note.contents)
    parts.append("\n".join([*_values(fields), *typed]))
    return "\n\n".join(filter(None, parts)).replace("\f", " "), turn if is_turned else 0


def _ticks(fields: Any) -> Iterator[Piece]:
    """Place the ticks beside their printed labels, since a field's name is often only "Check Box3"."""
    for field in fields:
        if field.field_type in ("checkbox", "radio") and (box := field.rect):
            yield box.y + box.height / 2, box.x, box.width, box.height, "[x]" if field.checked else "[ ]"


def _values(fields: Any) -> Iterator[str]:
    for field in fields:
        label = field.alternate_name or field.name
        if field.field_type == "checkbox":
            yield f"[{'x' if field.checked else ' '}] {label}"
        elif field.field_type == "radio":
            yield from [f"{label}: {field.export_value or field.value}"] if field.checked else []
        elif value := ", ".join(field.selected_options) or field.value:
            yield f"{label}: {value}"


class _Cell(NamedTuple):
    left: float
    right: float
    text: str

    @property
    def is_prose(self) -> bool:
        return self.text.count(" ") >= _PROSE_SPACES


class _Line(NamedTuple):
    middle: float
    height: float
    cells: list[_Cell]


def _laid_out(pieces: Iterable[Piece]) -> str:
    lines = list(_lines(sorted(pieces)))
    return "\n\n".join(map(_printed, filter(None, _in_reading_order(lines))))


def _straightened(pieces: list[Piece]) -> list[Piece]:
    """Level a scan, by taking it at the slope that gives the fewest lines."""

    def at(slope: float) -> list[Piece]:
        return sorted((piece[0] - slope * (piece[1] + piece[2] / 2), *piece[1:]) for piece in pieces)

    return min(map(at, _SLOPES), key=lambda leveled: sum(1 for _ in _lines(leveled)))


def _lines(pieces: list[Piece]) -> Iterator[_Line]:
    row: list[Piece] = []
    for piece in pieces:
        if row and piece[0] - row[0][0] > min(piece[3], row[0][3]) / 2:
            yield _line(row)
            row = []
        row.append(piece)
    if row:
        yield _line(row)


def _line(row: list[Piece]) -> _Line:
    cells: list[_Cell] = []
    for _, left, width, height, text in sorted(row, key=itemgetter(1)):
        if not cells or (gap := left - cells[-1].right) > _CELL_GAP * height:
            cells.append(_Cell(left, left + width, text))
            continue
        last = cells[-1]
        # Bold is sometimes made by printing twice.
        if text != last.text or left - last.left > _SPACE * height:
            is_one_word = abs(gap) < _SPACE * height and not (last.text[-1].isdigit() and text[0].isdigit())
            joined = last.text + text if is_one_word else f"{last.text} {text}"
            cells[-1] = _Cell(last.left, max(last.right, left + width), joined)
    return _Line(row[0][0], row[0][3], cells)


def _printed(lines: list[_Line]) -> str:
    cells = [cell for line in lines for cell in line.cells]
    margin = min(cells)[0]
    letter = median_low([(right - left) / len(text) for left, right, text in cells])
    letter = max(letter, (max(cells)[0] - margin) / _MOST_COLUMNS, 0.1)
    texts, above = [], lines[0].middle
    for middle, height, cells in lines:
        if middle - above > _PARAGRAPH * height:
            texts.append("")
        printed = ""
        for left, _, words in cells:
            printed = (printed and f"{printed}  ").ljust(round((left - margin) / letter)) + words
        texts.append(printed)
        above = middle
    return "\n".join(texts)


def _in_reading_order(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Give the blocks to read one by one: columns of prose apart, and the rest as printed, each label by its value."""
    gutter = _gutter(lines)
    if gutter is None:
        yield lines
        return
    as_printed: list[_Line] = []
    for is_split, group in groupby(lines, lambda line: _is_split_by(line, gutter)):
        block = list(group)
        left, right = _on_side(block, gutter, is_left=True), _on_side(block, gutter, is_left=False)
        if is_split and _is_prose(left) and _is_prose(right):
            yield as_printed
            as_printed = []
            yield from _in_reading_order(left)
            yield from _in_reading_order(right)
        else:
            as_printed += block
    yield as_printed


def _gutter(lines: list[_Line]) -> float | None:
    """Return a place just left of where the second column's lines start, if the page has such a column."""
    prose = [cell for line in lines for cell in line.cells if cell.is_prose]
    if len(prose) < max(2 * _LEAST_LINES, _LEAST_SHARE * len(lines)):
        return None
    first_end = sorted(cell.right for cell in prose)[_LEAST_LINES - 1]
    starts = Counter(round(cell.left) for cell in prose if cell.left > first_end)
    start = min((left for left, count in starts.items() if count >= _LEAST_LINES), default=None)
    return start and start - 1


def _on_side(lines: list[_Line], gutter: float, *, is_left: bool) -> list[_Line]:
    halves = (line._replace(cells=[cell for cell in line.cells if (cell.left < gutter) == is_left]) for line in lines)
    return [half for half in halves if half.cells]


def _is_split_by(line: _Line, gutter: float) -> bool:
    """Return whether a line lies in columns, unlike a heading or a table's row that reaches across the gutter."""
    cells = line.cells
    if len(cells) > 2 and not any(cell.is_prose for cell in cells):
        return not cells[0].left < gutter < cells[-1].right
    return not any(cell.left < gutter < cell.right for cell in cells)


def _is_prose(column: list[_Line]) -> bool:
    """Tell prose from a table's wordy column: its lines are full, and have no amounts beside them."""
    widths, with_a_value = [], 0
    for line in column:
        if prose := [cell for cell in line.cells if cell.is_prose]:
            widths.append(prose[0].right - prose[0].left)
            others = [cell for cell in line.cells if not cell.is_prose]
            with_a_value += any(cell.left > prose[-1].left or len(cell.text) > _MARKER_LENGTH for cell in others)
    if len(widths) < _LEAST_LINES or with_a_value > len(widths) / 5:
        return False
    return median_low(widths) >= _FULL_LINE * max(widths)
