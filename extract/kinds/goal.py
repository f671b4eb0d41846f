"""What a record is asked under `[kinds]`: which documents it holds, and of which kinds."""

from collections.abc import Mapping, Sequence
from typing import cast

from extract.planning.dividing import DividingSchema, Tagged, divisions_in, tagged
from extract.records import JsonObject, Row, Verdict
from extract.schema.asking import Brief
from extract.schema.validation import Schema
from extract.tasks import BySchema, Goal
from extract.text import dump_json

__all__ = ["Dividing", "dividing_brief", "divisions_in"]


def dividing_brief(schemas: Mapping[str, Schema], instructions: str) -> Brief:
    """Make the brief from each kind's schema, by the kind's name."""
    return Brief(DividingSchema(schemas), instructions.strip())


class Dividing(Goal):
    """The documents on a record's pages: on all of them, or on those in these ranges of numbers."""

    gives_a_row = completes_lists = False

    def __init__(self, brief: Brief, pages: Sequence[tuple[int, int]] | None = None) -> None:
        self._schema = cast(DividingSchema, brief.schema)
        self.pages = tuple((first, last) for first, last in pages) if pages else None
        self.variant = dump_json(self.pages) if pages else ""

    def tagged(self, row: Row) -> Tagged:
        return tagged(row.input.text, row.input.page_bounds, self.pages)

    def text(self, row: Row) -> str:
        return self.tagged(row).text

    def minds_unread(self) -> bool:
        # What was not read is held against each document, and against the record by `unread_of_the_record`.
        return False

    async def validate(self, answer: JsonObject, row: Row, by_schema: BySchema) -> Verdict:
        return self._schema.judged(answer, self.text(row), has_all_pages=self.pages is None)
