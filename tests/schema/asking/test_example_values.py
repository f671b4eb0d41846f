"""Values that a model copies from a worked example."""

import json

import pytest

from extract.records import Rejected
from extract.schema.asking.brief import Brief
from extract.schema.asking.copied_values import example_values
from extract.schema.loaders.load import load_schema
from extract.schema.validation.gold import Labelled
from extract.tasks import Job
from tests.support.project import IMPORTS

RECEIPT = """
class Line(BaseModel):
    item: str

class Receipt(BaseModel):
    shop: str | None = None
    number: str | None = None
    day: date | None = None
    printed: str | None = None
    total: Decimal | None = None
    guests: int | None = None
    currency: str | None = None
    paid: Literal["cash", "card"] | None = None
    town: str | None = None
    country: str | None = Field(None, description="Malaysia, unless another is stated")
    lines: list[Line] = []
"""
FIRST = {"shop": "Gin Kee", "number": "INV-1", "day": "2018-03-05", "printed": "05/03/2018", "total": 28.70}
FIRST |= {"guests": 2, "currency": "MYR", "paid": "cash", "town": "Setapak", "country": "Malaysia"}
FIRST |= {"lines": [{"item": "Blue stapler"}]}
SECOND = {"shop": "Sunfish", "day": "2017-07-15", "total": 9, "guests": 120, "town": "Kuala Lumpur"}
EXAMPLES = {
    "Gin Kee, Setapak, Malaysia. INV-1 of 05/03/2018, 2 guests. Blue stapler MYR 28.70 in cash": FIRST,
    "SUNFISH, KL, 15 Jul 17. 120 guests. Total 9.00": SECOND,
}


@pytest.fixture(scope="module")
def brief():
    examples = tuple(Labelled("", text, gold, "") for text, gold in EXAMPLES.items())
    return Brief(load_schema("receipt.py:Receipt", (IMPORTS + RECEIPT).encode()), "", examples)


def is_refused(brief, answer, text, corrections=None):
    verdict = brief.schema.validate(answer, text, corrections)
    assert not isinstance(verdict, Rejected)
    return isinstance(example_values(brief).judged(verdict, text, Job.of("a", text, corrections).can_mend), Rejected)


@pytest.mark.parametrize(
    "answer",
    [
        {"day": "2018-03-05"},
        {"printed": "05/03/2018"},
        {"shop": "GIN KEE"},
        {"number": "INV-1"},
        {"total": "28.7"},
        {"total": 9},
        {"guests": 120},
        {"lines": [{"item": "Tape"}, {"item": "Blue stapler"}]},
    ],
    ids=str,
)
def test_an_examples_value_that_the_text_lacks_is_refused(brief, answer):
    assert is_refused(brief, answer, "Aik Huat, INV-10 of 5 March 2019. 1 Tape, 3.05")


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        ({"day": "2018-03-05"}, "on 5 Mar 18"),
        ({"day": "2018-03-05"}, "on the 5th of March"),
        ({"day": "2018-03-05"}, "am 5.3. um acht"),
        ({"printed": "05/03/2018"}, "on March 5, 2018"),
        ({"shop": "Gin Kee"}, "KEE, GIN"),
        ({"number": "INV-1"}, "inv 1"),
        ({"total": 28.7}, "RM28,70"),
        ({"total": 28.7}, "28€70"),
        ({"day": "2018-03-05"}, "till 2 050318"),
        ({"total": 9}, "nine ringgit"),
        ({"guests": 2}, "my wife and I"),
        ({"currency": "MYR"}, "RM 4"),
        ({"paid": "cash"}, "in notes"),
        ({"town": "Setapak"}, "a field that one example does not take from its text"),
        ({"country": "Malaysia"}, "a value that the description gives"),
        ({"day": "2020-01-01"}, "a value that no example has"),
    ],
    ids=str,
)
def test_another_written_form_a_choice_a_code_or_a_small_count_is_not_taken_for_a_copy(brief, answer, text):
    assert not is_refused(brief, answer, text)


def test_a_person_may_give_an_examples_value(brief):
    assert not is_refused(brief, {}, "no day", {("day",): "2018-03-05"})


@pytest.fixture
def copying(project, provider):
    """A model that reads the shop, and gives the first example's day."""
    project.schema(RECEIPT)
    lines = (json.dumps({"text": text, "gold": gold}) for text, gold in EXAMPLES.items())
    project.configure(examples=project.write("examples.jsonl", "\n".join(lines)).name)
    project.records({"a": "Aik Huat, 12/09/2017"})
    provider.replies(copied := {"shop": "Aik Huat", "day": "2018-03-05"})
    return copied


def test_a_day_copied_from_an_example_is_asked_again(project, provider, copying):
    provider.replies(copying, copying | {"day": "2017-09-12"})
    project.run()
    assert str(project.column("day")["a"]) == "2017-09-12"
    assert 'day: "2018-03-05" is from an example' in provider.requests[1].re_ask


def test_a_day_copied_from_an_example_stays_a_reject_when_the_schema_changes(project, copying):
    project.run()
    project.schema(RECEIPT + "    note: str | None = None\n")
    project.run()
    assert (project.rows(), project.rejects()["a"]["reason"]) == ({}, "invalid")


def test_a_copied_day_in_the_parts_of_a_long_record_is_not_stored(project, copying):
    project.configure(model={"split": 2000})
    project.records({"a": "Aik Huat, 12/09/2017\n" + "Thank you, and please come again.\n" * 100})
    project.run()
    assert (project.rows(), project.rejects()["a"]["reason"]) == ({}, "invalid")
