"""The schema in which a record is asked under `many`: a list, of which each item is one row."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from extract.records import Accepted, Corrections, FieldPath, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.asking.derived import PartialSchema, as_list
from extract.schema.asking.subsets import with_root_defined
from extract.schema.layout import TableLayout, with_definitions
from extract.schema.validation import ITEMS, Labelled, Normaliser, Schema


class ListSchema(Schema):
    """Checks only that an answer is a list of objects. Each of those is validated later, by itself."""

    guidance = (
        f"The record may hold any number of these. Give every one of them in `{ITEMS}`, in the record's order, and "
        "once for each time that the record has it. Leave out totals and headings."
    )

    def __init__(self, row: Schema) -> None:
        whole = with_root_defined(row.document, row.name)
        item = {key: value for key, value in whole.items() if key not in ("$defs", "$schema", "$id", "description")}
        document = {"type": "object", "properties": {ITEMS: {"type": "array", "items": item}}, "required": [ITEMS]}
        document = with_definitions(document, whole.get("$defs", {}))
        super().__init__(row.path, row.name, document, TableLayout((), ()), list(row.lookups.values()))
        self.description, self.row = row.description, row

    def validate(
        self, given: JsonObject, text: str | None, corrections: Corrections | None = None, misreadable: str = ""
    ) -> Verdict:
        if (listed := as_list(given.get(ITEMS))) is None:
            return Rejected(Reason.INVALID, [Problem("must be a JSON array with an object for each item", (ITEMS,))])
        answer = {ITEMS: [self._by_name(item) for item in listed if item and isinstance(item, dict)]}
        strays = (position for position, item in enumerate(listed) if not (item is None or isinstance(item, dict)))
        if problems := [Problem(f"item {position + 1} must be a JSON object", (ITEMS,)) for position in strays]:
            return Rejected(Reason.INVALID, problems, answer)
        return Accepted(answer, answer)

    def _by_name(self, item: JsonObject) -> JsonObject:
        """Key an item by field name. One with a problem is left as it is, for its own validation to find."""
        normaliser = Normaliser(None)
        by_name = normaliser.normalise(item, self.row.shape)
        return item if normaliser.problems else by_name

    def examples_from(self, of_rows: Sequence[Labelled]) -> tuple[Labelled, ...]:
        """Return the examples that `as_rows` has taken apart."""
        lists = (list(rows) for _, rows in groupby(of_rows, attrgetter("origin")))
        return tuple(replace(rows[0], gold=rows[0].gold and {ITEMS: [row.gold for row in rows]}) for rows in lists)


class ListPartSchema(PartialSchema):
    """A part's schema under `many`. A wrong value in one item is no reason to ask for the part again."""

    def __init__(self, whole: ListSchema, choices: Sequence[FieldPath] = ()) -> None:
        super().__init__(whole, choices)
        self._whole = whole

    def validate(
        self, given: JsonObject, text: str | None, corrections: Corrections | None = None, misreadable: str = ""
    ) -> Verdict:
        says_nothing = given.get(ITEMS) is None and given.keys() <= {ITEMS}
        return self._whole.validate({ITEMS: []} if says_nothing else given, text)


def as_rows(example: Labelled) -> list[Labelled]:
    """Return a labelled list as one label for each item, or as the one that says that there is none."""
    return [replace(example, gold=item) for item in (example.gold or {}).get(ITEMS) or [None]]
