"""A sheet's rows as a spreadsheet shows them, with a warning for each kind of cell that cannot be shown so."""

from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from extract.sources.tables.excel import SheetRow
from extract.sources.tables.number_formats import as_duration, formatted
from extract.sources.tables.sheet_values import Sheet
from extract.sources.tables.workbook_parts import Merged
from extract.text import counted, excerpt

_EMPTY = "read as empty. Open the workbook in a spreadsheet, check them, and save it"
_ZERO = "read as 0, which may not be their value. Open the workbook in a spreadsheet, recalculate it, and save it"
_PLAIN = "read as plain numbers, since their format is not understood. Format them as numbers or as text"


class SheetDisplay:
    """Of these columns, in the rows below the header."""

    def __init__(self, sheet: Sheet, columns: Sequence[int], *, after: int) -> None:
        self._sheet, self._columns, self._after = sheet, columns, after
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        # For each column: by row, its number format; and by its first row, a merged cell's last row.
        self._formats: dict[int, dict[int, str]] = {column: {} for column in columns}
        self._merged: dict[int, dict[int, int]] = {column: {} for column in columns}
        self._durations: dict[tuple[int, int], str] = {}
        for each in sheet.parts.of_sheet(sheet.name):
            if each.column not in self._formats:
                continue
            if isinstance(each, Merged):
                self._merged[each.column][each.first_row] = each.last_row
            elif each.number_format:
                self._formats[each.column][each.row] = each.number_format
            elif each.days is not None:
                self._durations[each.row, each.column] = as_duration(each.days)
            elif each.is_doubted:
                self._note(_ZERO, each.row, each.column, "a formula that was never worked out")
            elif each.row > after:
                self._note(_EMPTY, each.row, each.column, each.fault or "")

    def rows(self) -> Iterator[SheetRow]:
        """Those that are not blank."""
        # By place in the row: the last row of the merged cell there, and its value as saved and as shown.
        reaching: dict[int, tuple[int, str, str]] = {}
        for number, saved, _, _ in self._sheet.all_rows(self._columns, after=self._after):
            filled, shown = saved.copy(), saved.copy()
            for place, column in enumerate(self._columns):
                if saved[place] and (code := self._formats[column].get(number)):
                    shown[place] = self._formatted(saved[place], code, number, column)
                elif self._durations:
                    shown[place] = self._durations.get((number, column), saved[place])
                if last := self._merged[column].get(number):
                    reaching[place] = last, saved[place], shown[place]
                elif not saved[place] and place in reaching and number <= reaching[place][0]:
                    _, filled[place], shown[place] = reaching[place]
            if any(map(str.strip, saved)):
                yield SheetRow(number, saved, filled if filled != saved else None, shown if shown != filled else None)

    def warnings(self) -> Iterator[str]:
        for outcome, count in self._counts.items():
            yield f"{counted(count, 'cell')} of the sheet `{self._sheet.name}` {outcome}. {self._examples[outcome]}"

    def _formatted(self, value: str, code: str, row: int, column: int) -> str:
        if (shown := formatted(value, code)) is None:
            self._note(_PLAIN, row, column, f"the format {excerpt(code, 40)}")
        return value if shown is None else shown

    def _note(self, outcome: str, row: int, column: int, what: str) -> None:
        self._counts[outcome] += 1
        self._examples.setdefault(outcome, f"The first is {_letters(column)}{row}, which has {what}.")


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column > 25 else "") + ascii_uppercase[column % 26]
