"""Random tables as the pieces of printed pages, and a check that a layout keeps each cell under its heading."""

import math
from typing import NamedTuple

from reportlab.pdfbase.pdfmetrics import stringWidth

from extract.sources.documents.layout import Piece, Tables, laid_out

WIDTH, HEIGHT = 1200, 842
_WORDS = [
    "steel",
    "bolt",
    "washer",
    "hinge",
    "bracket",
    "oak",
    "panel",
    "cable",
    "clamp",
    "valve",
    "filter",
    "gasket",
    "spring",
    "nozzle",
    "bearing",
]
_HEADINGS = {
    "text": ("Description", "Item", "Customer name", "Remarks"),
    "amount": ("Paid out", "Paid in", "Net", "Unit price", "Balance", "Amount due"),
    "count": ("Qty", "Ordered", "Returned"),
    "date": ("Date", "Due date"),
    "code": ("Reference", "No."),
    "tick": ("Rush", "Taxed"),
}


class Column(NamedTuple):
    kind: str
    heading: str
    left: float
    right: float
    # Where its heading and its values are set: 0 is the left, 0.5 the centre and 1 the right.
    heading_side: float
    side: float


def _value(chance, kind):
    return {
        "text": " ".join(chance.choices(_WORDS, k=chance.randint(1, 4))).capitalize(),
        "amount": f"{chance.randrange(10 ** chance.randint(3, 7)) / 100:,.2f}",
        "count": str(chance.randint(1, 400)),
        "date": f"{chance.randint(10, 28)}/0{chance.randint(1, 9)}/2027",
        "code": f"AB-{chance.randint(100, 99999)}",
        "tick": "X",
    }[kind]


class Printed:
    """One or two tables, with what invoices and statements have around them, on one page or two."""

    def __init__(self, chance):
        self._chance, self._size = chance, chance.choice((8, 9, 10, 11))
        self._font = chance.choice(("Helvetica", "Times-Roman", "Courier"))
        self.pages, self._y = [[]], 40
        # For each value: its page and its first piece there, and those of its heading.
        self._pairs = []
        self._surroundings()
        for _ in range(chance.choice((1, 1, 2))):
            self._table()
            self._y += self._size * chance.uniform(1.5, 4)
        self._footer()

    def _width(self, text):
        return stringWidth(text, self._font, self._size)

    def _write(self, text, left, right=0, side=0):
        x, size, first = left + side * (right - left - self._width(text)), self._size, len(self.pages[-1])
        for word in text.split():
            box = x, self._y - 0.8 * size, x + self._width(word), self._y + 0.2 * size
            self.pages[-1].append(Piece(word, *box, size=size, follows_space=True))
            x += self._width(f"{word} ")
        return len(self.pages) - 1, first

    def _surroundings(self):
        lefts = [40, *sorted(self._chance.sample(range(170, 560, 130), self._chance.randint(0, 3)))]
        for _ in range(self._chance.randint(0, 3)):
            for left in lefts:
                self._write(self._chance.choice(("Birch Supplies", "Invoice date", "14/03/2027", "Leeds")), left)
            self._y += 1.3 * self._size
        self._y += self._size * self._chance.uniform(1, 3)

    def _footer(self):
        self._y = HEIGHT - 20
        self._write("Birch Supplies Ltd", 40)
        self._write(f"Page {len(self.pages)} of 2", 480)

    def _columns(self, kinds, rows):
        chance, columns, left = self._chance, [], 40
        padding, style = self._size * chance.choice((0.9, 1.2, 2, 4)), chance.choice(("same", "same", 0, 0.5))
        for number, kind in enumerate(kinds):
            heading = chance.choice(_HEADINGS[kind])
            widest = max(self._width(text) for text in (heading, *(row[number] for row in rows)))
            right = left + widest * chance.choice((1, 1, 1.3, 2))
            side = {"amount": 1, "count": chance.choice((1, 0.5)), "tick": 0.5}.get(kind, 0)
            columns.append(Column(kind, heading, left, right, side if style == "same" else style, side))
            left = right + padding
        return columns

    def _table(self):
        chance = self._chance
        kinds = [
            chance.choice(("text", "date", "code")),
            *chance.choices(list(_HEADINGS), (2, 6, 2, 1, 1, 1), k=chance.randint(1, 6)),
        ]
        filled = [1, *(chance.choice((1, 1, 0.7, 0.4)) for _ in kinds[1:])]
        rows = [
            [_value(chance, kind) * (chance.random() < share) for kind, share in zip(kinds, filled, strict=True)]
            for _ in range(chance.choice((1, 2, 5, 12)))
        ]
        columns, step = self._columns(kinds, rows), self._size * chance.choice((1.2, 1.5, 2, 2.8))
        headings = self._headings(columns)
        for number, row in enumerate(rows):
            if number == 8 and len(self.pages) == 1 and chance.random() < 0.5:
                self._footer()
                self.pages.append([])
                self._y = 40
            self._y += step
            if chance.random() < 0.08:
                self._write(chance.choice(("Hardware", "These goods were delivered to the yard on the next day")), 40)
                self._y += step
            self._row(columns, headings, row)
        if kinds[-1] == "amount" and chance.random() < 0.5:
            self._y += step * chance.choice((1, 2))
            self._write("Total", *chance.choice(((40,), (40, columns[-2].right, 1))))
            self._row(columns[-1:], headings[-1:], [max((row[-1] for row in rows), key=len)])

    def _headings(self, columns):
        is_wrapped, places = self._chance.random() < 0.3, {}
        for line in (0, 1):
            for number, column in enumerate(columns):
                parts = ["", *column.heading.split()][-2:] if is_wrapped else ["", column.heading]
                if parts[line]:
                    places[number] = self._write(parts[line], column.left, column.right, column.heading_side)
            self._y += 1.2 * self._size * (not line)
        return [places[number] for number in range(len(columns))]

    def _row(self, columns, headings, row):
        for column, heading, text in zip(columns, headings, row, strict=True):
            if text:
                self._pairs.append((self._write(text, column.left, column.right, column.side), heading))
        wrapping = [pair for pair in zip(columns, headings, row, strict=True) if pair[0].kind == "text" and pair[2]]
        if wrapping and self._chance.random() < 0.2:
            self._y += 1.2 * self._size
            column, heading, text = self._chance.choice(wrapping)
            self._pairs.append((self._write(text.split()[0].lower(), column.left), heading))

    def scan(self):
        """Make the pieces what OCR gives for a page that lies askew."""
        chance = self._chance
        for page in self.pages:
            slope = math.radians(chance.uniform(-2.5, 2.5))
            for number, piece in enumerate(page):
                x, y = (piece.left + piece.right) / 2, (piece.top + piece.bottom) / 2
                x, y = x - slope * y + 40 + chance.gauss(0, 0.4), y + slope * x + chance.gauss(0, 0.4)
                half, high = (piece.right - piece.left) / 2, piece.size * chance.uniform(0.5, 0.6)
                page[number] = Piece(piece.text, x - half, y - high, x + half, y + high, confidence=0.9)

    def misplaced(self):
        """Return the values that have more or fewer tabs before them than their headings, and the pages' texts."""
        tables, is_a_scan = Tables(), self.pages[0][0].confidence is not None
        pages = [laid_out(page, WIDTH, 2 * HEIGHT, is_a_scan=is_a_scan, tables=tables) for page in self.pages]
        words = [page.words for page in pages]

        def tabs_before(page, number):
            piece, text = self.pages[page][number], pages[page].text
            off = lambda word: abs(word.box.left * WIDTH - piece.left) + abs(word.box.top * 2 * HEIGHT - piece.top)  # noqa: E731
            start = min(words[page], key=off).start
            return text.count("\t", text.rfind("\n", 0, start) + 1, start)

        wrong = [value for value, heading in self._pairs if tabs_before(*value) != tabs_before(*heading)]
        return [self.pages[page][number].text for page, number in wrong], [page.text for page in pages]
