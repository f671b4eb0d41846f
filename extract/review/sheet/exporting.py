"""Exporting what a reviewer is shown: the columns, each line's cells, and keeping off a file that holds edits."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from pathlib import Path

from extract.config.pipeline import OTHER, Pipeline
from extract.errors import ConfigError, InputError
from extract.files import written_whole
from extract.grounding import for_review
from extract.items import text_for_review
from extract.records import FieldPath, JsonObject, Problem, Span, without_positions
from extract.review.decisions import Action, Status, prefilled, take_page
from extract.review.fields import ReviewField
from extract.review.matches import matches_shown
from extract.review.selection import ReviewSelection
from extract.review.sheet.cells import LONGEST, cell_of
from extract.review.sheet.columns import (
    ACTION,
    ID,
    KEY,
    KIND,
    PAGES,
    PROBLEM,
    REASON,
    TEXT,
    Columns,
    heading_of,
    under_heading,
)
from extract.review.sheet.lines import Line, LineReader, ReturnedFile, mismatch
from extract.review.sheet.writing import LONGEST_HINT, Heading, SheetRow, writer_of
from extract.review.tables import Table, Tables, briefs_for, open_tables
from extract.schema.layout import KINDS, Kind
from extract.store.db import chunks_of_text, readers_of
from extract.store.review import ReviewItem
from extract.store.rows import spans_of_items
from extract.text import excerpt

_TO_ADD = "To add an item that has no row, fill in this line and accept it. Copy the line for each further item."
_IF_WHOLE = "If no item is missing, accept this line with no values."
_OF_NO_KIND = f"It is of no kind. If it should have one, write that in {KIND}."
_OF_A_RECORD = f"This line is about the whole record. If all of it is one document, write its kind in {KIND}."
# An item whose lines are not known is shown with so many characters from around its values.
_ROOM_FOR_AN_ITEM = 3000
_ACTIONS = "accept: store the values in this row.\nretry: ask the model again.\ndismiss: there is nothing to store."
_MATCH = "The id or the exact name of the entry in the master table. Empty the cell for no match."
_MATCH_IN_A_LIST = " Each item has a line that starts with its number, as in 2: A-17."
_KINDS = "If the document is of another kind, change only this cell and write accept."


def export_rejects(pipeline: Pipeline, path: Path, selection: ReviewSelection) -> Counter[str]:
    """Write the selected records to a rejects file, and return how many had each reason."""
    write, briefs = writer_of(path), briefs_for(pipeline)
    reasons: Counter[str] = Counter()

    def rows(tables: Tables, columns: dict[Table, Columns]) -> Iterator[SheetRow]:
        spans_in = lru_cache(maxsize=16)(lambda table, *input: spans_of_items(table.store, *input))
        for table, item in selection.items(tables):
            reasons[item.reason] += 1
            answer, input = prefilled(table.brief.schema, item), item.row.input
            text = _text_of(item, answer, () if item.row.item is None else spans_in(table, input.id, input.hash))
            yield _row(table, columns[table], item, text, answer)

    with ExitStack() as stack:
        tables = stack.enter_context(open_tables(pipeline, briefs, "read"))
        tables.warn_of_gone_fields()
        draft = stack.enter_context(written_whole(path, readers_of(tables.store)))
        saved = _saved_at(path)
        _check_nothing_is_lost(path, tables)
        has_offers = selection.choose(tables)
        # Choosing can take minutes, in which someone may save the file.
        if _saved_at(path) != saved:
            _check_nothing_is_lost(path, tables)
        if has_offers:
            with open_tables(pipeline, briefs, "write") as locked, locked.store.db.transaction():
                selection.offer(locked)
            # It is opened again, since an older database was read from a copy, which lacks what was just offered.
            tables = stack.enter_context(open_tables(pipeline, briefs, "read"))
        columns = {table: Columns(tables, table) for table in tables}
        write(draft, _headings(tables.kinds, [columns[table] for table in tables.wanted]), rows(tables, columns))
    return reasons


def _headings(kinds: Sequence[str], columns: Sequence[Columns]) -> list[Heading]:
    """Return a file's columns. Kinds share that of a field which they all have by one name."""
    of_fields: dict[str, Heading] = {}
    for heading in (heading for own in columns for heading in _of_a_table(own)):
        is_alike = of_fields.get(heading.name, heading) == heading
        of_fields[heading.name] = heading if is_alike else Heading(heading.name, heading.width)
    of_kinds = [Heading(KIND, 14, hint=_KINDS, choices=tuple(kinds)), Heading(PAGES, 8, is_for_reading=True)]
    return [
        Heading(KEY, 11, is_for_reading=True),
        Heading(ACTION, 11, hint=_ACTIONS, choices=tuple(map(str, Action))),
        Heading(ID, 12, is_for_reading=True),
        *(of_kinds if kinds else ()),
        *(Heading(name, width, is_for_reading=True) for name, width in ((REASON, 14), (PROBLEM, 34), (TEXT, 56))),
        *of_fields.values(),
    ]


def _of_a_table(columns: Columns) -> Iterator[Heading]:
    """Yield the headings of the fields, each followed by those of its matches, and last those of a computed one's."""
    matches = defaultdict[FieldPath, list[Heading]](list)
    for cells in columns.matches:
        hint = _MATCH + _MATCH_IN_A_LIST * cells.is_in_a_list
        matches[cells.field[:1] if cells.is_in_a_list else cells.field] += [
            Heading(cells.id, 22, hint=hint),
            *(Heading(name, 40, is_for_reading=True) for name in (cells.name, cells.candidates)),
        ]
    for field in columns.fields:
        yield from (_heading_of(field), *matches.pop(field.path, ()))
    yield from chain.from_iterable(matches.values())


def _heading_of(column: ReviewField) -> Heading:
    only = column.field.union.only
    values = [True, False] if column.kind is Kind.BOOLEAN else (only and only.choices) or []
    return Heading(
        column.name,
        width=max(44 if column.kind is Kind.JSON else 22, min(len(column.name) + 4, 44)),
        hint=excerpt(f"{KINDS[column.kind].hint} {column.field.description}", LONGEST_HINT),
        choices=tuple(cell_of(value) for value in values if value is not None),
    )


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


def _row(table: Table, columns: Columns, item: ReviewItem, text: str, answer: JsonObject) -> SheetRow:
    hints = {_TO_ADD: item.is_a_list, _IF_WHOLE: item.may_be_whole}
    hints |= {_OF_NO_KIND: table.kind == OTHER, _OF_A_RECORD: table.is_an_inbox}
    problems = "\n".join([*map(str, item.problems), *filter(hints.get, hints)])
    values = {KEY: columns.stamped(item.key), ACTION: "", ID: item.row.id, REASON: item.reason.value}
    values |= {PROBLEM: problems, TEXT: text, **{column.name: column.pick(answer) for column in columns.fields}}
    if KIND in columns.names:
        values |= {KIND: table.kind or "", PAGES: table.pages_of(item)}
    faulty = [problem.path for problem in item.problems]
    failing = {column.name for column in columns.fields if any(map(column.is_touched_by, faulty))}
    if columns.matches:
        values |= _matches_in(table, columns, item)
        lacking = {without_positions(tie.path) for tie in item.ties if tie.path in faulty and not tie.entry_id}
        failing |= {cells.id for cells in columns.matches if cells.field in lacking}
    return {name: cell_of(value) for name, value in values.items()}, failing


def _matches_in(table: Table, columns: Columns, item: ReviewItem) -> dict[str, str]:
    from extract.matching import candidates_of

    shown, candidates, values = matches_shown(table, item), candidates_of(table.store, item.ties), {}
    for cells in columns.matches:
        values[cells.id], values[cells.name] = cells.ids_in(shown), cells.names_in(item.ties)
        values[cells.candidates] = cells.candidates_in(item.ties, candidates)
    return values


def _saved_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _check_nothing_is_lost(path: Path, tables: Tables) -> None:
    """Refuse to overwrite a file that holds a person's work which the database does not have."""
    if not (path.is_file() and path.stat().st_size):
        return
    try:
        file = ReturnedFile(path, tables)
        for lines in chunks_of_text(file.lines(), attrgetter("size")):
            for table, page in tables.with_items(lines, attrgetter("key")):
                reader = LineReader(tables, table, file.columns[table], file.saved_format)
                for line, item in page:
                    if work := _work_in(line, item, reader):
                        raise ConfigError(
                            f"{path} was not overwritten: row {line.row} has {work}. "
                            "Give -o another name, or import the file and move it away."
                        )
    except InputError as error:
        raise ConfigError(
            f"{path} was not overwritten, as it cannot be checked for edits. Move it away, or give -o another name.\n"
            f"{error}"
        ) from None


def _work_in(line: Line, item: ReviewItem | None, reader: LineReader) -> str | None:
    """Return what a person put into a line that the database does not have."""
    if item is None or mismatch(reader.table.store, line, item, reader.saved_format):
        return "a key that this table does not know"
    answer = prefilled(reader.columns.schema, item)
    imported = {heading_of(path): value for path, value in item.made.items()}
    for name, cell in line.others.items():
        # It may be the column of a field that has since been removed.
        if not reader.saved_format.is_left_alone(cell, cell_of(imported.get(name, under_heading(answer, name)))):
            return f"a note in `{name}`, which no import stores"
    edits = reader.edits(line, item)
    if line.action in list(Action) and not item.is_live:
        (result,) = take_page(reader.tables, reader.table, [(reader.decision(line, item, edits), item)], None)
        if result.status is Status.TAKEN_BEFORE:
            return None
    if edits:
        return f"an edit that was not imported ({edits.names})"
    if reader.misplaced(line, item):
        return f"an edit that no import stores ({PAGES})"
    return "an action that was not imported" if line.action else None
