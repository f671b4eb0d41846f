"""Writing rejects to a file that any spreadsheet opens."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path

from extract.config.pipeline import Pipeline
from extract.errors import ConfigError, InputError
from extract.files import written_whole
from extract.grounding import for_review
from extract.records import JsonObject
from extract.review.decisions import Status, prefilled, take_decisions
from extract.review.fields import ReviewField
from extract.review.selection import ReviewSelection
from extract.review.sheet.cells import LONGEST, cell_of, guarded, guarded_for_reading
from extract.review.sheet.columns import FIXED, Columns, heading_of, under_heading
from extract.review.sheet.lines import LineReader, mismatch
from extract.review.sheet.returned_file import Line, ReturnedFile
from extract.review.sheet.workbook import SheetRow, write_workbook
from extract.schema.asking import Brief
from extract.store.db import Store, chunks_of_text, open_store, readers_of
from extract.store.review import ReviewItem
from extract.store.review import items as review_items
from extract.store.schemas import Versions


def export_rejects(pipeline: Pipeline, path: Path, selection: ReviewSelection) -> Counter[str]:
    """Write the selected records to a rejects file, and return how many had each reason."""
    write = {".csv": _write_csv, ".xlsx": write_workbook}.get(path.suffix.lower())
    if write is None:
        raise ConfigError(f"A rejects file is a workbook or CSV. End the name {path.name} with .xlsx or .csv.")
    brief = Brief.load(pipeline)
    reasons: Counter[str] = Counter()

    def rows(store: Store, columns: Columns) -> Iterator[SheetRow]:
        for item in selection.items(store):
            reasons[item.reason] += 1
            yield _row(item, columns.stamped(item.key), prefilled(brief.schema, item), columns.fields)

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


def _row(item: ReviewItem, key: str, answer: JsonObject, columns: Sequence[ReviewField]) -> SheetRow:
    problems = "\n".join(map(str, item.problems))
    # Half a cell is left free, since a character can take two of a spreadsheet's units.
    text = (
        item.row.input.text
        if len(item.row.input.text) <= LONGEST
        else for_review(item.row.input.text, answer, item.problems, LONGEST // 2)
    )
    fixed = [key, "", item.row.id, item.reason.value, problems, text]
    failing = {
        place
        for place, column in enumerate(columns, len(FIXED))
        if any(column.is_touched_by(problem.path) for problem in item.problems)
    }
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
