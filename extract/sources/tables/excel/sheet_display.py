"""A sheet's rows as a spreadsheet shows them, and the cells that cannot be shown so."""

from collections import Counter
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from extract.sources.tables.excel.number_formats import as_duration, formatted
from extract.sources.tables.excel.records import CellFault, SheetRow
from extract.sources.tables.excel.sheet_values import Sheet
from extract.sources.tables.excel.workbook_parts import Cell, Merged
from extract.text import counted, excerpt

_RECALCULATE = "Open the workbook in a spreadsheet, recalculate it, and save it."
# This error says that there is no value, so nothing is missing from a text that shows it.
_NOT_AVAILABLE = "#N/A"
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
        # By row and column, what is shown in place of the saved value.
        self._shown: dict[tuple[int, int], str] = {}
        # By row, the cells whose values are not known.
        self.faults: dict[int, list[CellFault]] = {}
        for each in sheet.parts.of_sheet(sheet.name):
            if each.column not in self._formats:
                continue
            if isinstance(each, Merged):
                self._merged[each.column][each.first_row] = each.last_row
            elif each.number_format:
                self._formats[each.column][each.row] = each.number_format
            elif each.days is not None:
                self._shown[each.row, each.column] = as_duration(each.days)
            elif each.error == _NOT_AVAILABLE:
                self._shown[each.row, each.column] = each.error
            elif each.row > after:
                self.faults.setdefault(each.row, []).append(CellFault(columns.index(each.column), self._cause(each)))

    def rows(self) -> Iterator[SheetRow]:
        """Those that are not blank, or that have a fault."""
        left = self.faults.copy()
        # By place in the row: the last row of the merged cell there, and its value as saved and as shown.
        reaching: dict[int, tuple[int, str, str]] = {}
        for number, saved, *_ in self._sheet.all_rows(self._columns, after=self._after):
            filled, shown = saved.copy(), saved.copy()
            for place, column in enumerate(self._columns):
                if saved[place] and (code := self._formats[column].get(number)):
                    shown[place] = self._formatted(saved[place], code, number, column)
                elif self._shown:
                    shown[place] = self._shown.get((number, column), saved[place])
                if last := self._merged[column].get(number):
                    reaching[place] = last, saved[place], shown[place]
                elif not saved[place] and place in reaching and number <= reaching[place][0]:
                    _, filled[place], shown[place] = reaching[place]
            if (faults := left.pop(number, ())) or any(map(str.strip, saved)):
                changed = (filled if filled != saved else None, shown if shown != filled else None)
                yield SheetRow(number, saved, *changed, faults)
        # The library leaves out the last rows if none of their cells has a value.
        yield from (SheetRow(number, [""] * len(self._columns), faults=faults) for number, faults in left.items())

    def _cause(self, cell: Cell) -> str:
        name = f"The cell {_letters(cell.column)}{cell.row} of the sheet `{self._sheet.name}`"
        if cell.error:
            return f"{name} has the error {excerpt(cell.error, 40)}. Mend its formula."
        what = "with no saved value" if cell.is_unsaved else "that was never worked out"
        return f"{name} has a formula {what}. {_RECALCULATE}"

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
