"""The schema of a request that several records share. Each one's answer is validated afterwards, by itself."""

from contextlib import suppress

from extract.records import Accepted, Corrections, JsonObject, Problem, Reason, Rejected, Verdict
from extract.schema.asking.dialects import in_a_list_of_records, with_root_defined
from extract.schema.layout import TableLayout
from extract.schema.validation import Schema
from extract.text import parse_json


class SharedSchema(Schema):
    def __init__(self, single: Schema) -> None:
        document = in_a_list_of_records(with_root_defined(single.document, single.name), is_closed=False)
        super().__init__(single.path, single.name, document, TableLayout((), ()))
        self.of_each_record, self.description, self.guidance = single, single.description, single.guidance

    def validate(self, answer: JsonObject) -> JsonObject | Rejected:
        records = answer.get("records")
        if isinstance(records, str):
            # Some models encode a list twice.
            with suppress(ValueError, RecursionError):
                records = parse_json(records)
        if not isinstance(records, list):
            return Rejected(Reason.INVALID, [Problem("must be a JSON array", ("records",))])
        return {"records": records}

    def check(self, given: JsonObject, text: str | None, corrections: Corrections | None = None) -> Verdict:
        values = self.validate(given)
        return values if isinstance(values, Rejected) else Accepted(values, values)
