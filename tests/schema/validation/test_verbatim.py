import json

import pytest

SCHEMA = """
class Order(BaseModel):
    vendor: Annotated[str, Verbatim]
    total: Annotated[Decimal | None, Verbatim] = None
    qty: Annotated[int | None, Verbatim] = None
"""


@pytest.fixture(autouse=True)
def _with_verbatim(project):
    project.schema(SCHEMA)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("text", "piece", "whole"),
    [
        ("a female patient", "male", "female"),
        ("we plan next", "Ann", "plan"),
        ("see INV-12345", "INV-123", "INV-12345"),
        ("pay 1,250.00", "250.00", "1,250.00"),
    ],
)
def test_a_piece_of_a_word_is_asked_again(project, provider, text, piece, whole):
    provider.script = lambda seen: {"vendor": whole if seen.re_ask else piece}
    project.records({"a": text})
    project.run()
    assert project.column("vendor") == {"a": whole}
    assert "inside a longer word or number" in provider.requests[-1].re_ask


def test_a_number_is_taken_whole_in_any_spelling(project, provider):
    provider.script = lambda seen: {"vendor": "Acme", "qty": 12, "total": "1250.5" if seen.re_ask else "250.50"}
    project.records({"a": "Acme: 12.00 units, RM1,250.50"})
    project.run()
    assert (project.column("total"), project.column("qty")) == ({"a": 1250.5}, {"a": 12})


def test_an_honest_copy_is_stored_as_the_model_gave_it(project, provider):
    copies = {
        "from O\u2019Neil": "O'Neil",
        "from Rolls\u2011Royce": "Rolls-Royce",
        "from Hand\u00adwerk": "Handwerk",
        "from Ac\u200bme": "Acme",
        "from \uff21\uff23\uff2d\uff25": "ACME",
        "from Inter-\nnational Paper": "International Paper",
    }
    provider.script = lambda seen: {"vendor": copies[seen.record]}
    project.records({copy: text for text, copy in copies.items()})
    assert project.run()["requests"] == len(copies)
    assert project.column("vendor") == {copy: copy for copy in copies.values()}


def test_an_example_with_a_piece_of_a_word_is_a_warning(project, provider):
    example = json.dumps({"text": "Acmes order", "gold": {"vendor": "Acme"}})
    project.configure(examples=project.write("examples.jsonl", example).name)
    summary = project.run()
    assert summary["accepted"] == 1
    assert "Correct the example" in summary["stderr"]
