"""What a person changed in a line, and the corrections that follow from accepting it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from extract.grounding import Unreadable
from extract.records import Corrections, FieldPath, Job, JsonObject, Problem, Reason, Rejected, Verdict
from extract.review.sheet.cells import cell_of, unguarded
from extract.review.sheet.columns import Action, FieldColumn, field_columns, heading_of
from extract.review.sheet.returned_file import ReturnedRow
from extract.review.sheet.spreadsheet_changes import SavedFormat
from extract.review.sheet.values import is_same, is_standard, value_of
from extract.schema.layout import Kind
from extract.schema.validation import Schema, blank_of, with_blanks
from extract.schema.versions import Rename, Renamer, names_at, refitted_corrections
from extract.store.review import ReviewItem
from extract.store.rows import laid_over
from extract.store.schemas import check_stored, keeping_removed_fields
from extract.text import dump_json


@dataclass
class Edits:
    values: Corrections = field(default_factory=dict)
    # Cells that were changed and cannot be read.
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
class Acceptance:
    # The job, with all the corrections that apply once the line is accepted.
    job: Job
    # Those of them that this line makes.
    made: Corrections
    verdict: Verdict


def prefilled(schema: Schema, item: ReviewItem) -> JsonObject:
    """The answer that a reject's line shows: the model's last attempt, under any earlier corrections."""
    return schema.corrected(item.answer or {}, item.job.corrections if item.is_live else {})


class Editor:
    def __init__(self, schema: Schema, saved_format: SavedFormat, renames: Sequence[Rename]) -> None:
        self.schema = schema
        # This renames the keys in a cell of JSON. An old name that a field has taken since means that field.
        self._renamer = Renamer(
            schema.shape, [each for each in renames if each.old not in names_at(schema.shape, each.parent)]
        )
        self.columns = field_columns(schema.shape)
        self.saved_format = saved_format

    def edits(self, line: ReturnedRow, answer: JsonObject) -> Edits:
        """How a line differs from an answer."""
        edits = Edits()
        for column in self.columns:
            before, cell = column.pick(answer), line.cells.get(column.name)
            as_exported = (before, self._renamer.former_value(before, column.path))
            if cell is None or any(self.saved_format.is_left_alone(cell, cell_of(each)) for each in as_exported):
                continue
            try:
                if not is_same(value := self._value(cell, column, before), before, column.kind):
                    edits.values[column.path] = value
            except Unreadable as error:
                edits.problems.append(Problem(str(error), column.path))
        return edits

    def is_imported(self, line: ReturnedRow, item: ReviewItem) -> bool:
        """Whether an earlier import did all that this line asks."""
        if line.action != item.action_taken:
            return False
        if line.action != Action.ACCEPT:
            return True
        decided = self.schema.corrected(item.answer or {}, item.made)
        differing, asked = self.edits(line, decided).paths, self.edits(line, item.answer or {}).values
        return all(
            column.path in asked and is_same(asked[column.path], column.pick(decided), column.kind)
            for column in self.columns
            if column.path in differing
        )

    def _value(self, cell: str, column: FieldColumn, before: Any) -> Any:
        if not cell.strip():
            return blank_of(column.field.union)
        exported = cell_of(before)
        text, is_guarded = unguarded(cell, exported)
        self.saved_format.check_edit(text, exported, is_guarded=is_guarded)
        if column.kind is Kind.TEXT and not is_guarded:
            self.saved_format.check_zeros(text, exported)
        return self._renamer.value(value_of(text, column.field.union, before), column.path)

    def accept(self, item: ReviewItem, edits: Edits) -> Acceptance:
        """The corrected fields are the cells that were changed, plus failed fields accepted as they stood."""
        if item.filled:
            # The row ends as it would if the fill had come after the review.
            item = replace(item, answer=item.filled.answer, problems=[])
        answer = with_blanks(self.schema.corrected(prefilled(self.schema, item), edits.values), self.schema.shape)
        # Corrections made for an earlier text last only by being confirmed, which this line does.
        earlier = {} if item.job.corrections_outdated else refitted_corrections(item.job.corrections, self.schema.shape)
        # A value that was only doubted has not failed, so confirming it is no correction.
        problems = [] if item.reason is Reason.DOUBTFUL else item.problems
        failed = [*(problem.path for problem in problems), *(item.job.corrections.keys() - earlier.keys())]
        made, unreadable = dict(edits.values), list(edits.problems)

        def tried() -> Acceptance:
            whole = self._with_emptied_models(made, answer)
            job = replace(item.job, corrections=laid_over(earlier, whole), corrections_outdated=False)
            verdict = check_stored(self.schema, dump_json(answer), job)
            return Acceptance(job, whole, keeping_removed_fields(verdict, self.schema, answer, failed))

        self._take_as_they_stand(failed, answer, made, unreadable)
        acceptance = tried()
        # The schema can have changed since the reject's problems were found.
        if isinstance(acceptance.verdict, Rejected):
            self._take_as_they_stand([each.path for each in acceptance.verdict.problems], answer, made, unreadable)
            acceptance = tried()
        if not unreadable:
            return acceptance
        others = acceptance.verdict.problems if isinstance(acceptance.verdict, Rejected) else []
        explained = [problem.path for problem in unreadable]
        problems = unreadable + [problem for problem in others if problem.path and not problem.within(explained)]
        return replace(acceptance, verdict=Rejected(item.reason, problems))

    def _take_as_they_stand(
        self, failed: Sequence[FieldPath], answer: JsonObject, made: Corrections, unreadable: list[Problem]
    ) -> None:
        settled = {*made, *(problem.path for problem in unreadable)}
        for column in self.columns:
            if column.path in settled or not any(map(column.is_touched_by, failed)):
                continue
            value = column.pick(answer)
            try:
                made[column.path] = _as_if_typed(value, column)
            except Unreadable as error:
                unreadable.append(Problem(str(error), column.path))

    def _with_emptied_models(self, made: Corrections, answer: JsonObject) -> Corrections:
        """Emptying every cell of an optional nested model removes the model."""
        emptied: Corrections = {}
        for path in dict.fromkeys(self._optional_models_around(made)):
            inside = (column for column in self.columns if column.is_touched_by(path))
            if all(made.get(column.path, column.pick(answer)) in (None, []) for column in inside):
                emptied[path] = None
        return laid_over(made, dict(sorted(emptied.items(), key=lambda each: -len(each[0]))))

    def _optional_models_around(self, made: Corrections) -> Iterator[FieldPath]:
        for column in self.columns:
            if column.path in made:
                models = enumerate(column.trail[:-1], 1)
                yield from (column.path[:depth] for depth, model in models if model.union.nullable)


def _as_if_typed(value: Any, column: FieldColumn) -> Any:
    """A model's "25.12.2026" is what a reviewer would type too, so accepting it has to work."""
    if value is None or (column.kind is not Kind.TEXT and not cell_of(value).strip()):
        return blank_of(column.field.union)
    union = column.field.union
    takes_any_text = column.kind is Kind.JSON and (not union.nodes or union.of_type("string"))
    if not isinstance(value, str) or takes_any_text or is_standard(value, column.kind):
        return value
    return value_of(value, union, None)
