"""A page's text, from its pieces.

A printed line is a line of the text. A table has a tab between each two columns, so the cells with as many tabs before
them stand under one another. Tabs take fewer tokens than padding or bars, and a search for a value passes over them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from extract.pages import Page, pack_words
from extract.sources.documents.layout.cell_text import worded
from extract.sources.documents.layout.directions import layers_of, turn_of, turned
from extract.sources.documents.layout.lines import PARAGRAPH_STEP, Cell, Line
from extract.sources.documents.layout.pieces import Piece, has_right_to_left, is_mostly_right_to_left
from extract.sources.documents.layout.prose import in_reading_order
from extract.sources.documents.layout.tables import Block, Tables

_Box = tuple[float, float, float, float]
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f]")
_WORD = re.compile(r"\S+")
# As shares of the letters' size: the least and the most by which a line is indented under another.
_LEAST_INDENT, _MOST_INDENT = 0.6, 6


def laid_out(
    pieces: Sequence[Piece], width: float, height: float, *, is_a_scan: bool = False, tables: Tables | None = None
) -> Page:
    """Return a page's text and words. Their boxes are on the page as it is once turned by `turn_of(pieces)`.

    Give the same `tables` for each of a document's pages in turn, so that a table which goes on keeps its columns.
    """
    pieces = [tidy for piece in pieces if (tidy := _tidied(piece)).text]
    if turn := turn_of(pieces):
        pieces = [turned(piece, turn, width, height) for piece in pieces]
        width, height = (height, width) if turn % 180 else (width, height)
    body, asides = layers_of(pieces, is_a_scan=is_a_scan)
    tables = tables or Tables()
    tables.turn_the_page()
    writer = _Writer(width or 1, height or 1, is_mostly_right_to_left(piece.text for piece in pieces))
    waiting = sorted(((_middle(aside), aside) for aside in asides), key=lambda pair: -pair[0])
    for stretch in in_reading_order(body):
        for block in tables.blocks(stretch):
            # A stamp or a sideways text waits for the end of the table or the paragraph that it lies on.
            while waiting and waiting[-1][0] < block.lines[0].middle and writer.is_apart(block.lines[0]):
                writer.write_apart(waiting.pop()[1])
            writer.write(block)
        writer.end_paragraph()
    for _, aside in reversed(waiting):
        writer.write_apart(aside)
    return writer.page()


def _tidied(piece: Piece) -> Piece:
    if piece.text.isprintable() and " " not in piece.text:
        return piece
    return piece._replace(text=_CONTROLS.sub("\ufffd", " ".join(piece.text.split())))


def _middle(lines: list[Line]) -> float:
    pieces = [word.piece for line in lines for cell in line.cells for word in cell.words]
    return (min(piece.top for piece in pieces) + max(piece.bottom for piece in pieces)) / 2


def _indents(block: Block) -> dict[Cell, int]:
    """Return how deep the lines are that start further in than others, as the parts of a sum or of a clause do."""
    by_start = defaultdict(list)
    for row in block.rows:
        if (cell := row.get(0)) and not cell.is_figure:
            by_start[round(cell.left)].append(cell)
    # Cells that are centred or set to the right share their start only if they are as long as each other.
    starts = sorted(start for start, cells in by_start.items() if len({round(cell.right) for cell in cells}) > 1)
    indents: dict[Cell, int] = {}
    depth, last = 0, starts[0] if starts else 0
    for start in starts:
        size = by_start[start][0].size
        if start - starts[0] > _MOST_INDENT * size:
            break
        if start - last > _LEAST_INDENT * size:
            depth, last = depth + 1, start
        indents |= dict.fromkeys(by_start[start], depth)
    return indents


class _Writer:
    def __init__(self, width: float, height: float, is_right_to_left: bool) -> None:
        self._width, self._height, self._is_right_to_left = width, height, is_right_to_left
        self._texts: list[str] = []
        self._length = 0
        self._words: list[tuple[int, int, _Box]] = []
        self._last: Line | None = None

    def page(self) -> Page:
        return Page("".join(self._texts), None, 0, packed_words=pack_words(self._words))

    def is_apart(self, line: Line) -> bool:
        return self._last is None or line.step_to(self._last) > PARAGRAPH_STEP

    def end_paragraph(self) -> None:
        self._last = None

    def write_apart(self, lines: list[Line]) -> None:
        for stretch in in_reading_order(lines):
            self.end_paragraph()
            for block in Tables().blocks(stretch):
                self.write(block)
        self.end_paragraph()

    def write(self, block: Block) -> None:
        indents = _indents(block)
        is_backwards = is_mostly_right_to_left(cell.text for row in block.rows for cell in row.values())
        last_column = block.width - 1
        for line, row, is_apart in zip(block.lines, block.rows, self._breaks(block.lines), strict=True):
            before, done = ("\n\n" if is_apart else "\n") if self._texts else "", 0
            cells = [(last_column - at, cell) for at, cell in reversed(row.items())] if is_backwards else row.items()
            for column, cell in cells:
                indent = 0 if is_backwards or not self._texts else indents.get(cell, 0)
                self._write_cell(before + "\t" * (column - done) + " " * indent, cell)
                before, done = "", column
            self._last = line

    def _breaks(self, lines: Sequence[Line]) -> Iterator[bool]:
        """Yield for each line whether an empty one goes before it. A table's rows may all stand far apart."""
        yield self.is_apart(lines[0])
        steps = list(map(Line.step_to, lines, lines[1:]))
        usual = sorted(steps)[len(steps) // 4] if len(steps) > 2 else 0
        yield from (step > max(PARAGRAPH_STEP, 1.3 * usual) for step in steps)

    def _write_cell(self, opening: str, cell: Cell) -> None:
        width, height = self._width, self._height
        for before, text, word in worded(cell, is_on_a_right_to_left_page=self._is_right_to_left):
            self._texts.append(written := opening + before + text)
            self._length += len(written)
            start, piece, opening = self._length - len(text), word.piece, ""
            box = piece.left / width, piece.top / height, piece.right / width, piece.bottom / height
            if " " in text:
                self._words += _each_word(text, start, box, is_level=not piece.angle)
            else:
                self._words.append((start, self._length, box))
        if word.piece.is_struck:
            self._texts.append("~~")
            self._length += 2


def _each_word(text: str, start: int, box: _Box, *, is_level: bool) -> Iterator[tuple[int, int, _Box]]:
    """Share a level piece's box among its words, by their lengths. Those of a turned piece each have all of it."""
    left, top, right, bottom = box
    origin, length = (right, left - right) if has_right_to_left(text) else (left, right - left)
    for word in _WORD.finditer(text):
        first, last = sorted(origin + length * place / len(text) for place in word.span())
        yield start + word.start(), start + word.end(), (first, top, last, bottom) if is_level else box
