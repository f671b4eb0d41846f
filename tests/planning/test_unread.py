"""What could not be read of a record keeps it from being a row."""

import pytest
from pydantic import BaseModel

from extract.planning import in_view_of_unread
from extract.records import Accepted, Matters, Problem, Reason, Rejected, Unread
from extract.schema.loaders import schema_of_class
from tests.support.documents import mail, pdf
from tests.support.provider import order_in
from tests.support.sheets import Sheet


class Line(BaseModel):
    qty: int
    unit: str | None = None


class Order(BaseModel):
    paid: bool
    lines: list[Line]


WHOLE = {"paid": False, "lines": [{"qty": 0, "unit": "kg"}]}
DAMAGED = {"terms.pdf": pdf("Net 30")[:400]}


def judged(verdict, matters, saw_pages=False):
    unread = [Unread("a.doc: Why.", matters)]
    return in_view_of_unread(verdict, unread, schema_of_class(Order).shape, saw_pages=saw_pages)


@pytest.mark.parametrize(
    ("matters", "saw_pages", "answer", "is_a_row"),
    [
        (Matters.ALWAYS, True, WHOLE, False),
        (Matters.UNLESS_SEEN, False, WHOLE, False),
        (Matters.UNLESS_SEEN, True, WHOLE, True),
        (Matters.IF_LACKING, False, WHOLE, True),
        (Matters.IF_LACKING, False, WHOLE | {"lines": []}, False),
        (Matters.IF_LACKING, False, WHOLE | {"lines": [{"qty": 1, "unit": None}]}, False),
        (Matters.IF_LACKING, False, WHOLE | {"lines": [{"qty": 1}]}, False),
        (Matters.IF_LACKING_AND_UNSEEN, False, WHOLE, True),
        (Matters.IF_LACKING_AND_UNSEEN, False, WHOLE | {"lines": []}, False),
        (Matters.IF_LACKING_AND_UNSEEN, True, WHOLE | {"lines": []}, True),
        (Matters.NEVER, False, WHOLE | {"lines": []}, True),
    ],
)
def test_whether_a_valid_answer_is_a_row(matters, saw_pages, answer, is_a_row):
    verdict = Accepted(answer, answer)
    incomplete = Rejected(Reason.INCOMPLETE, [Problem("Not read: a.doc: Why.")], answer)
    assert judged(verdict, matters, saw_pages) == (verdict if is_a_row else incomplete)


@pytest.mark.parametrize(
    ("reason", "ends_as"),
    [(Reason.NO_MATCH, Reason.INCOMPLETE), (Reason.INVALID, Reason.INCOMPLETE), (Reason.SEVERAL, Reason.SEVERAL)],
)
def test_a_reject_names_what_was_not_read_before_its_own_problems(reason, ends_as):
    verdict = judged(Rejected(reason, [Problem("own")]), Matters.IF_LACKING)
    assert (verdict.reason, verdict.message) == (ends_as, "Not read: a.doc: Why.; own")


@pytest.fixture
def inbox(project):
    project.write("in/a.eml", bytes(mail("2 from Acme", attached=DAMAGED)))
    project.configure(source={"path": "in"})


def test_a_reviewer_accepts_the_answer_for_the_rest_in_one_step(project, provider, inbox):
    assert project.run()["rejected"] == 1
    sheet = Sheet(project)
    assert (sheet["a.eml"]["_reason"], sheet["a.eml"]["vendor"]) == ("incomplete", "Acme")
    assert "Not read: terms.pdf: It is cut off" in sheet["a.eml"]["_problem"]
    sheet.accept("a.eml").back()
    project.run()
    assert (project.column("qty"), project.rejects(), len(provider.requests)) == ({"a.eml": 2}, {}, 1)


@pytest.mark.exhaustive
def test_a_looser_schema_does_not_turn_it_into_a_row(project, inbox):
    project.schema("class Order(BaseModel):\n    vendor: str\n    qty: int = Field(gt=5)")
    project.run()
    project.schema("class Order(BaseModel):\n    vendor: str\n    qty: int")
    project.run()
    assert (project.rows(), project.rejects()["a.eml"]["reason"]) == ({}, "incomplete")


@pytest.mark.exhaustive
def test_a_pipeline_that_reads_only_the_subject_misses_no_attachment(project):
    project.write("in/a.eml", bytes(mail("See the file", attached=DAMAGED, headers={"Subject": "2 from Acme"})))
    project.configure(source={"path": "in", "text": "subject"})
    project.run()
    assert project.column("qty") == {"a.eml": 2}


@pytest.mark.exhaustive
def test_a_twin_that_is_whole_is_a_row(project, inbox):
    project.write("in/b.eml", bytes(mail("2 from Acme")))
    project.run()
    assert (list(project.rows()), list(project.rejects())) == (["b.eml"], ["a.eml"])


@pytest.mark.exhaustive
def test_with_many_the_items_are_rows_and_their_list_is_the_reject(project, provider, inbox):
    project.configure(many=True)
    provider.script = lambda seen: {"items": [order_in(seen)]}
    project.run()
    assert project.column("qty") == {"a.eml#1": 2}
    assert [reject["reason"] for reject in project.rejects().values()] == ["incomplete"]
