"""Writing rejects to a file that any spreadsheet opens."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from io import BytesIO
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, InputError, missing_extra
from extract.files import written_whole
from extract.grounding import for_review
from extract.items import text_for_review
from extract.records import JsonObject, Problem, Span
from extract.review.decisions import Action, Status, prefilled, take_decisions
from extract.review.fields import ReviewField
from extract.review.selection import ReviewSelection
from extract.review.sheet.cells import LONGEST, cell_of, guarded, guarded_for_reading
from extract.review.sheet.columns import ACTION, FIXED, Columns, heading_of, under_heading
from extract.review.sheet.lines import Line, LineReader, ReturnedFile, mismatch
from extract.schema.asking import Brief
from extract.schema.layout import KINDS, Kind
from extract.store.db import Store, chunks_of_text, open_store, readers_of
from extract.store.review import ReviewItem
from extract.store.review import items as review_items
from extract.store.rows import spans_of_items
from extract.store.schemas import Versions
from extract.text import excerpt

# A row's cells, and the places of those that failed.
SheetRow = tuple[list[str], set[int]]

_LAST_ROW = 1_048_575
_FIXED_WIDTHS = (11, 11, 12, 14, 34, 56)
_TALLEST_LINES, _LINE_POINTS = 16, 15
# Excel's limit for a drop-down's choices together, and for a hint.
_LONGEST_HINT = 255
_TO_ADD = "To add an item that has no row, fill in this line and accept it. Copy the line for each further item."
_IF_WHOLE = "If no item is missing, accept this line with no values."
# An item whose lines are not known is shown with so many characters from around its values.
_ROOM_FOR_AN_ITEM = 3000
_ACTIONS = "accept: store the values in this row.\nretry: ask the model again.\ndismiss: there is nothing to store."


def export_rejects(pipeline: Pipeline, path: Path, selection: ReviewSelection) -> Counter[str]:
    """Write the selected records to a rejects file, and return how many had each reason."""
    write = {".csv": _write_csv, ".xlsx": _write_workbook}.get(path.suffix.lower())
    if write is None:
        raise ConfigError(f"A rejects file is a workbook or CSV. End the name {path.name} with .xlsx or .csv.")
    brief = Brief.load(pipeline)
    reasons: Counter[str] = Counter()

    def rows(store: Store, columns: Columns) -> Iterator[SheetRow]:
        spans_in = lru_cache(maxsize=16)(partial(spans_of_items, store))
        for item in selection.items(store):
            reasons[item.reason] += 1
            answer, input = prefilled(brief.schema, item), item.row.input
            text = _text_of(item, answer, () if item.row.item is None else spans_in(input.id, input.hash))
            yield _row(item, columns.stamped(item.key), text, answer, columns.fields)

    with ExitStack() as stack:
        store = stack.enter_context(open_store(pipeline, "read"))
        versions = Versions(store, brief)
        versions.warn_of_gone_fields()
        draft = stack.enter_context(written_whole(path, readers_of(store)))
        saved = _saved_at(path)
        _check_nothing_is_lost(path, versions)
        has_offers = selection.choose(store, brief)
        # Choosing can take minutes, in which someone may save the file.
        if _saved_at(path) != saved:
            _check_nothing_is_lost(path, versions)
        if has_offers:
            with open_store(pipeline, "write") as locked, locked.db.transaction():
                selection.offer(locked, brief)
            # It is opened again, since an older database was read from a copy, which lacks what was just offered.
            store = stack.enter_context(open_store(pipeline, "read"))
        columns = Columns(Versions(store, brief))
        write(draft, columns.fields, rows(store, columns))
    return reasons


def _text_of(item: ReviewItem, answer: JsonObject, spans: Sequence[Span]) -> str:
    """Return what a reviewer has to read. `spans` are the lines of the record's items."""
    row, text = item.row, item.row.input.text
    if row.item and not row.span:
        return for_review(text, answer, item.problems, _ROOM_FOR_AN_ITEM)
    if len(shown := text_for_review(row, spans)) <= LONGEST:
        return shown
    problems = [Problem("", problem.path, row.span) for problem in item.problems] if row.span else item.problems
    # Half a cell is left free, since a character can take two of a spreadsheet's units.
    return for_review(text, answer, problems, LONGEST // 2)


def _row(item: ReviewItem, key: str, text: str, answer: JsonObject, columns: Sequence[ReviewField]) -> SheetRow:
    problems = "\n".join([*map(str, item.problems), *[_TO_ADD] * item.is_a_list, *[_IF_WHOLE] * item.may_be_whole])
    fixed = [key, "", item.row.id, item.reason.value, problems, text]
    faulty = [problem.path for problem in item.problems]
    failing = {place for place, column in enumerate(columns, len(FIXED)) if any(map(column.is_touched_by, faulty))}
    return [cell_of(value) for value in (*fixed, *(column.pick(answer) for column in columns))], failing


def _write_csv(path: Path, columns: Sequence[ReviewField], rows: Iterable[SheetRow]) -> None:
    # Without the byte order mark, Excel reads the file in the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(guarded_for_reading, [*FIXED, *(column.name for column in columns)]))
        # Quoted, or a spreadsheet that also splits at ; and tabs would split these cells.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for cells, _ in rows:
            writer.writerow([*map(guarded_for_reading, cells[: len(FIXED)]), *map(guarded, cells[len(FIXED) :])])


def _write_workbook(path: Path, columns: Sequence[ReviewField], rows: Iterable[SheetRow]) -> None:
    """Write a workbook in which every cell is text, so that nothing is run or converted."""
    try:
        import xlsxwriter
    except ImportError:
        raise missing_extra("Writing .xlsx", "excel") from None
    # Zipped in memory, since a ZipFile that meets a full disk prints a traceback when it is collected.
    zipped = BytesIO()
    with TemporaryDirectory(prefix=path.name, dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(zipped, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            _Worksheet(book, columns).write(rows)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                # Frees the unfinished ZipFile while it can still close.
                clear_frames(error.args[0].__traceback__)
                raise error.args[0] from None
    path.write_bytes(zipped.getbuffer())


class _Worksheet:
    def __init__(self, book: Any, columns: Sequence[ReviewField]) -> None:
        self._sheet = book.add_worksheet("Rejects")
        self._columns = columns
        text = {"num_format": "@", "text_wrap": True, "valign": "top", "border": 1, "border_color": "#D9D9D9"}
        self._plain = book.add_format(text)
        self._read_only = book.add_format(text | {"bg_color": "#F3F4F6"})
        self._failing = book.add_format(text | {"bg_color": "#FFE699", "bold": True})
        self._header = book.add_format(text | {"bg_color": "#1F3A5F", "font_color": "#FFFFFF", "bold": True})
        widths = (max(44 if column.kind is Kind.JSON else 22, min(len(column.name) + 4, 44)) for column in columns)
        self._widths = [*_FIXED_WIDTHS, *widths]

    def write(self, rows: Iterable[SheetRow]) -> None:
        sheet, names = self._sheet, [*FIXED, *(column.name for column in self._columns)]
        for place, (name, width) in enumerate(zip(names, self._widths, strict=True)):
            sheet.set_column(place, place, width, self._plain)
            self._write(0, place, name, self._header)
        usual = [self._read_only if name in FIXED and name != ACTION else self._plain for name in names]
        last = 0
        for last, (cells, failing) in enumerate(rows, 1):
            if last > _LAST_ROW:
                raise ConfigError(f"A workbook holds {_LAST_ROW:,} rejects at most. Export to .csv.")
            heights = (cell.count("\n") + len(cell) // width for cell, width in zip(cells, self._widths, strict=True))
            # A row that fitted its text would be taller than the screen.
            if max(heights) >= _TALLEST_LINES:
                sheet.set_row(last, _TALLEST_LINES * _LINE_POINTS)
            for place, cell in enumerate(cells):
                self._write(last, place, cell, self._failing if place in failing else usual[place])
        sheet.freeze_panes(1, FIXED.index(ACTION) + 1)
        sheet.autofilter(0, 0, last, len(names) - 1)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{last + 1}"})
        if last:
            self._add_hints(last)

    def _write(self, row: int, place: int, cell: str, style: Any) -> None:
        if not cell:
            self._sheet.write_blank(row, place, None, style)
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would take such a text for its own markup, and write it unescaped.
            self._sheet.write_rich_string(row, place, cell[:1], cell[1:2], cell[2:], style)
        else:
            self._sheet.write_string(row, place, cell, style)

    def _add_hints(self, last: int) -> None:
        place = FIXED.index(ACTION)
        actions = {"validate": "list", "source": list(map(str, Action)), "input_message": _ACTIONS}
        self._sheet.data_validation(1, place, last, place, actions)
        for place, column in enumerate(self._columns, len(FIXED)):
            hint = excerpt(f"{KINDS[column.kind].hint} {column.field.description}", _LONGEST_HINT)
            rule = {"validate": "list", "source": choices} if (choices := _choices(column)) else {"validate": "any"}
            if hint or choices:
                self._sheet.data_validation(1, place, last, place, rule | {"input_message": hint, "show_error": False})


def _choices(column: ReviewField) -> list[str]:
    """Return the choices for a drop-down, or none if it could not hold them."""
    only = column.field.union.only
    values = [True, False] if column.kind is Kind.BOOLEAN else (only and only.choices) or []
    choices = [cell_of(value) for value in values if value is not None]
    listed = "".join(choices)
    fits = len(listed) + len(choices) <= _LONGEST_HINT and not set(listed) & set(',"\n=')
    return choices if fits else []


def _saved_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _check_nothing_is_lost(path: Path, versions: Versions) -> None:
    """Refuse to overwrite a file that holds a person's work which the database does not have."""
    if not (path.is_file() and path.stat().st_size):
        return
    try:
        columns = Columns(versions)
        file = ReturnedFile(path, columns)
        reader = LineReader(columns, file.saved_format)
        for lines in chunks_of_text(file.lines(), attrgetter("size")):
            for page in review_items.with_items(versions.store, lines, attrgetter("number")):
                for line, item in page:
                    if work := _work_in(versions, line, item, reader):
                        raise ConfigError(
                            f"{path} was not overwritten: row {line.row} has {work}. "
                            "Give -o another name, or import the file and move it away."
                        )
    except InputError as error:
        raise ConfigError(
            f"{path} was not overwritten, as it cannot be checked for edits. Move it away, or give -o another name.\n"
            f"{error}"
        ) from None


def _work_in(versions: Versions, line: Line, item: ReviewItem | None, reader: LineReader) -> str | None:
    """Return what a person put into a line that the database does not have."""
    if item is None or mismatch(versions.store, line, item, reader.saved_format):
        return "a key that this table does not know"
    answer = prefilled(versions.brief.schema, item)
    imported = {heading_of(path): value for path, value in item.made.items()}
    for name, cell in line.others.items():
        # It may be the column of a field that has since been removed.
        if not reader.saved_format.is_left_alone(cell, cell_of(imported.get(name, under_heading(answer, name)))):
            return f"a note in `{name}`, which no import stores"
    edits = reader.edits(line, answer)
    if line.action == item.action_taken:
        (result,) = take_decisions(versions, [reader.decision(line, item, edits)], None, [item])
        if result.status is Status.TAKEN_BEFORE:
            return None
    if edits:
        return f"an edit that was not imported ({edits.names})"
    return "an action that was not imported" if line.action else None
