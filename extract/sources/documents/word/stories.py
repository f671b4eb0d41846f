"""A run of paragraphs and tables, which Word calls a story: the body, a header, a note or a text box."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extract.records import Matters
from extract.sources.documents.word.context import Progress, Surroundings, WordFile
from extract.sources.documents.word.embedded import inserted_file
from extract.sources.documents.word.numbering import Counter
from extract.sources.documents.word.package import Element, Part, child, children, is_on, link_id, name_of, value, whole
from extract.sources.documents.word.paints import CLEAR
from extract.sources.documents.word.paragraphs import Paragraph
from extract.sources.documents.word.styles import CellPlace, merged, properties_of
from extract.sources.reading import Unreadable

# Word has the same limit.
_MOST_COLUMNS = 63
_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo", "smartTag")
_ROW = re.compile(r"^\| .* \|$", re.MULTILINE)


class Block(NamedTuple):
    text: str
    is_an_item: bool = False


class Story:
    def __init__(self, file: WordFile, counter: Counter | None = None) -> None:
        self._file, self._progress = file, Progress(counter or Counter(file.numbering, file.styles))

    def text(self, parent: Element, around: Surroundings) -> str:
        return self._whole(self._blocks([(block, around) for block in self._blocks_in(parent)]))

    def text_of_body(self, body: Element, part: Part) -> str:
        blocks = self._blocks_in(body)
        backdrops = self._file.backdrops
        places = (Surroundings(part, backdrops.page, floating) for floating in backdrops.of_blocks(blocks))
        return self._whole(self._blocks(list(zip(blocks, places, strict=True))))

    def _text_of_box(self, box: Element, around: Surroundings) -> str:
        return Story(self._file, self._file.counter_of_boxes).text(box, around)

    def _whole(self, blocks: list[Block]) -> str:
        if not all(field.is_past_code for field in self._progress.fields):
            message = "The text after a field that never ends. Open it in Word, and save it again."
            self._file.inserts.not_read(message, Matters.ALWAYS)
        return _joined(blocks)

    def _blocks_in(self, parent: Element) -> list[Element]:
        return list(self._inside(parent, "p", "tbl", "altChunk", "oMathPara", "oMath"))

    def _inside(self, parent: Element, *names: str) -> Iterator[Element]:
        """Give the children with these names, also from inside content controls and tracked insertions."""
        for element in children(parent):
            if (name := name_of(element)) in names:
                yield element
            elif name in _WRAPPERS:
                if name == "sdt":
                    self._file.bound.fill(element)
                yield from self._inside(element, *names)

    def _blocks(self, elements: list[tuple[Element, Surroundings]]) -> list[Block]:
        blocks: list[Block] = []
        # The text of the paragraphs before that have no end of their own.
        begun = ""
        for element, around in elements:
            if (name := name_of(element)) in ("tbl", "altChunk"):
                blocks += [
                    _block(begun),
                    self._table(element, around) if name == "tbl" else self._inserted(element, around),
                ]
                begun = ""
                continue
            paragraph = Paragraph(element, self._file, self._progress, around, self._text_of_box)
            line, label = paragraph.line, paragraph.label()
            begun = label + (begun + line.text).lstrip(" ")
            if not paragraph.runs_on:
                blocks.append(_block(begun, label))
                begun = ""
            blocks += (Block(text) for _, text in sorted(line.floating, key=lambda floating: floating[0]))
            if paragraph.ends_section:
                self._file.notes.end_section()
        return [block for block in (*blocks, _block(begun)) if block.text]

    def _inserted(self, element: Element, around: Surroundings) -> Block:
        part, inserts = around.part.linked(link_id(element)), self._file.inserts
        try:
            return Block(inserts.add(inserted_file(part, inserts.options, self._file.read_word)))
        except Unreadable as failure:
            fix = "Open the document in Word and save it, to merge the two."
            inserts.not_read(f"The inserted file {part.name}: {failure} {fix}", Matters.ALWAYS)
            return Block("")

    def _table(self, table: Element, around: Surroundings) -> Block:
        """Make each row one line, `| Bolt |  | 40 |`, or plain paragraphs if the table only frames them."""
        own = child(table, "tblPr")
        if child(own, "tblpPr") is not None:
            around = around._replace(floating=around.floating | self._file.backdrops.of_margins)
        rows = [
            row
            for row in self._inside(table, "tr")
            if child(row, "trPr", "del") is None and not is_on(row, "trPr", "hidden")
        ]
        grid = [self._cells(row, own, (number, len(rows)), around) for number, row in enumerate(rows)]
        filled = [{column: cell for column, cell in enumerate(cells) if cell} for cells in grid]
        width = max(map(len, grid), default=0)
        has_a_header = len(rows) > 1 and width > 1 and is_on(rows[0], "trPr", "tblHeader")
        if len({column for cells in filled for column in cells}) < 2 and not has_a_header:
            return Block("\n\n".join(cell for cells in filled for cell in cells.values()))
        lines = []
        for cells in filter(None, filled):
            tables = {column for column, cell in cells.items() if _ROW.search(cell)}
            if tables == set(cells):
                lines.append("\n\n".join(cells.values()))
            else:
                lines.append(self._file.inserts.row([cells.get(column, "") for column in range(width)], tables))
        return Block("\n".join(lines))

    def _cells(self, row: Element, table: Element | None, place: tuple[int, int], around: Surroundings) -> list[str]:
        """Return what a row has in each column. A merged cell has its text in the first of its own."""
        file, cells = self._file, [cell for cell in self._inside(row, "tc") if child(cell, "tcPr", "cellDel") is None]
        found = [""] * min(whole(value(row, "trPr", "gridBefore")), _MOST_COLUMNS)
        shared = merged(properties_of(table), properties_of(child(row, "tblPrEx")))
        for number, cell in enumerate(cells):
            own = properties_of(child(cell, "tcPr"))
            style = file.styles.of_cell(table, CellPlace(*place, number, len(cells)))
            # Programs differ on whether a cell that says it has no fill hides that of its table, so either may show.
            of_table = file.palette.shaded(style.cell, CLEAR) | file.palette.shaded(shared, CLEAR)
            unfilled = of_table | around.fill if "shd" in own or not of_table else of_table
            inner = around._replace(fill=file.palette.shaded(own, unfilled), table=style)
            is_covered = bool(place[0]) and own.get("vMerge", {"val": "restart"}).get("val") != "restart"
            blocks = [] if is_covered else self._blocks([(block, inner) for block in self._blocks_in(cell)])
            span = min(whole(own.get("gridSpan", {}).get("val"), 1), _MOST_COLUMNS)
            found += [_joined(blocks), *[""] * (span - 1)]
        return found


def _block(text: str, label: str = "") -> Block:
    lines = "\n".join(line.rstrip() for line in text.split("\n"))
    return Block(re.sub(r"\n{3,}", "\n\n", lines).strip("\n"), is_an_item=bool(label))


def _joined(blocks: list[Block]) -> str:
    """Put a blank line between each two blocks, but for a list's items."""
    pieces, follows_item = [], False
    for block in blocks:
        pieces += ["\n" if follows_item and block.is_an_item else "\n\n", block.text]
        follows_item = block.is_an_item
    return "".join(pieces[1:])
