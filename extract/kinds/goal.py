"""What a record is asked under `[kinds]`: which documents it holds, and of which kinds."""

from collections.abc import Mapping, Sequence
from typing import cast

from extract.planning.dividing import DividingSchema, judged, numbering_of, tagged
from extract.records import JsonObject, Row, Span, Verdict
from extract.schema.asking import Brief
from extract.schema.validation import Schema
from extract.tasks import BySchema, Goal, Scope, Task
from extract.text import dump_json

_OF_SOME_PAGES = (
    "These are some pages of a longer record, so its first document may have begun before them, and its last may go "
    "on. Give every page that is shown, by the number in its tag."
)


def dividing_brief(schemas: Mapping[str, Schema], instructions: str) -> Brief:
    """Make the brief from each kind's schema, by the kind's name."""
    return Brief(DividingSchema(schemas), instructions.strip())


class Dividing(Goal):
    """The documents on a record's pages: on all of them, or on those in these ranges of numbers."""

    gives_a_row = completes_lists = False

    def __init__(self, brief: Brief, pages: Sequence[tuple[int, int]] | None = None) -> None:
        self._kinds = cast(DividingSchema, brief.schema).kinds
        self.pages = tuple((first, last) for first, last in pages) if pages else None
        self.variant = dump_json(self.pages) if pages else ""

    def text(self, row: Row) -> str:
        return tagged(row.input.text, row.input.page_bounds, self.pages)

    def asks_about(self, row: Row, scope: Scope) -> tuple[Span, ...]:
        pages = numbering_of(row.input).pages
        first, last = scope.pages or (1, len(pages))
        shown = ((max(start, first), min(end, last)) for start, end in self.pages or [(first, last)])
        return tuple((pages[start - 1].span[0], pages[end - 1].span[1]) for start, end in shown if start <= end)

    def prepare(self, task: Task) -> None:
        notes = [_OF_SOME_PAGES] if task.scope.pages else []
        if task.images:
            numbering = numbering_of(task.job.row.input)
            numbers = ", ".join(str(numbering.number_at(image.span[0])) for image in task.images)
            notes.append(f"The images, in their order, are of these pages: {numbers}.")
        task.note = "\n".join(notes)

    def minds_unread(self) -> bool:
        # What was not read is held against each document, and against the record by `unread_of_the_record`.
        return False

    async def validate(self, answer: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        return judged(answer, self._kinds, self.text(row), has_all_pages=self.pages is None)
