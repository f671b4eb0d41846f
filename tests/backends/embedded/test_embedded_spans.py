"""Values over several lines, from the real embedded model."""

import json
from importlib.util import find_spec

import pytest

from tests.support.needs import need


@pytest.mark.model
def test_a_span_goes_on_over_the_end_of_a_line_and_a_number_is_given_whole(project):
    need(find_spec("mistralrs"), "the `local` extra")
    project.configure(
        model={"name": "local:HuggingFaceTB/SmolLM2-135M-Instruct", "base_url": None}, run={"max_attempts": 1}
    )
    project.schema("""
        class Shop(BaseModel):
            address: Annotated[str, Verbatim]
            street_and_town: Annotated[str, Verbatim] = Field(pattern=r"^\\w+ Lane \\w+$")
            total: Annotated[int, Verbatim]
    """)
    examples = []
    for street, town, total in [("High Lane", "York", 2400), ("Park Lane", "Bath", 3100), ("Quay Lane", "Hull", 5600)]:
        gold = {"address": f"{street} {town}", "street_and_town": f"{street} {town}", "total": total}
        examples.append(json.dumps({"text": f"{street}\n{town}\nTotal {total}", "gold": gold}))
    project.configure(examples=project.write("examples.jsonl", "\n".join(examples)).name)
    project.records({"a": "Mill Lane\r\n  Leeds\nTotal 1,250.00"})
    project.run()
    rows = [(row["address"], row["street_and_town"], row["total"]) for row in project.rows().values()]
    assert rows == [("Mill Lane Leeds", "Mill Lane Leeds", 1250)]
