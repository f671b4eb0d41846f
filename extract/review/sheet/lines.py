"""What a returned line says: which record it is about, and what a person changed in it."""

from dataclasses import dataclass, field
from typing import Any

from extract.grounding import Unreadable
from extract.records import Corrections, FieldPath, JsonObject, Problem
from extract.review.decisions import Action, Decision, as_decided
from extract.review.fields import ReviewField
from extract.review.sheet.cells import SavedFormat, cell_of, unguarded
from extract.review.sheet.columns import ELSEWHERE, ID, KEY, Columns, heading_of, without_stamp
from extract.review.sheet.returned_file import Line
from extract.review.sheet.short_keys import mismatch_by_cells
from extract.schema.layout import Kind
from extract.store.db import RejectStatus, Store
from extract.store.review import ReviewItem
from extract.store.rows import entries_by_id, has_a_hash
from extract.text import excerpt


def mismatch(store: Store, line: Line, item: ReviewItem, saved_format: SavedFormat) -> str | None:
    """Return why the line may be about another record or another text than the item's, if it may.

    A key's number is a counter, which a restored backup or a copy of the database gives out again. So a key has a hash
    of its record's id and text.
    """
    if not has_a_hash(line.key):
        return mismatch_by_cells(store.table, line, item, saved_format)
    if without_stamp(line.key).lower() != item.key:
        return f"This key stands for another record or another text in `{store.table}`. {ELSEWHERE}"
    id = item.row.id
    has_its_id = bool(line.id.strip()) and saved_format.is_left_alone(line.id, cell_of(id))
    named = {line.id, unguarded(line.id, "")[0]} - {id}
    if not has_its_id and entries_by_id(store, [name for name in named if name.isprintable()]):
        return (
            f"The key is that of {excerpt(id, 80)}, but {ID} names another record. "
            f"Copy this row's {KEY} back from the exported file."
        )
    return None


@dataclass
class Edits:
    values: Corrections = field(default_factory=dict)
    # The cells that were changed and cannot be read.
    problems: list[Problem] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.values or self.problems)

    @property
    def paths(self) -> list[FieldPath]:
        return [*self.values, *(problem.path for problem in self.problems)]

    @property
    def names(self) -> str:
        return ", ".join(map(heading_of, self.paths))


@dataclass(frozen=True)
class LineReader:
    columns: Columns
    saved_format: SavedFormat

    def edits(self, line: Line, answer: JsonObject) -> Edits:
        """Return how a line differs from an answer."""
        edits = Edits()
        for column in self.columns.fields:
            before, cell = column.pick(answer), line.cells.get(column.name)
            exported = (before, self.columns.in_an_older_file(before, column.path))
            if cell is None or any(self.saved_format.is_left_alone(cell, cell_of(value)) for value in exported):
                continue
            try:
                if not column.is_same(value := self._value(cell, column, before), before):
                    edits.values[column.path] = value
            except Unreadable as error:
                edits.problems.append(Problem(str(error), column.path))
        return edits

    def decision(self, line: Line, item: ReviewItem, edits: Edits) -> Decision:
        """Return the decision of a line that has a valid action, and these edits."""
        seen = [column for column in self.columns.fields if column.name in line.cells]
        values, problems = edits.values, edits.problems
        if item.status is RejectStatus.ACCEPTED:
            # A cell that was imported may since have been damaged by saving, and still stands for the stored value.
            decided = as_decided(self.columns.schema, item)
            differing = self.edits(line, decided).paths
            values = values | {column.path: column.pick(decided) for column in seen if column.path not in differing}
            problems = [problem for problem in problems if problem.path in differing]
        return Decision(item.key, Action(line.action), tuple(column.path for column in seen), values, tuple(problems))

    def _value(self, cell: str, column: ReviewField, before: Any) -> Any:
        if not cell.strip():
            return column.blank
        exported = cell_of(before)
        text, is_guarded = unguarded(cell, exported)
        self.saved_format.check_edit(text, exported, is_guarded=is_guarded)
        if column.kind is Kind.TEXT and not is_guarded:
            self.saved_format.check_zeros(text, exported)
        return self.columns.with_todays_keys(column.read(text, before), column.path)
