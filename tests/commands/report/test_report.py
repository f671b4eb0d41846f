import html
import re

import pytest

from extract.records import Reason
from tests.support.project import orders

SCHEMA = """
class Line(BaseModel):
    sku: str
    price: Decimal | None = None

class Order(BaseModel):
    vendor: str
    qty: int = Field(gt=0)
    due: date | None = None
    lines: list[Line] = []
"""


def page_of(project):
    project.cli("report", project.file, "-o", "report.html")
    return (project.folder / "report.html").read_text()


def words_in(page, id):
    part = re.search(rf'<(section|div)[^>]* id="{id}">.*?</(section|ul)>', page, re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())


def test_the_report_counts_runs_rejects_and_non_empty_fields(db_project, provider):
    db_project.schema(SCHEMA)
    db_project.configure(model={"price": {"input": 0, "output": 1000}}, run={"max_attempts": 1})
    answers = {
        "full": {"vendor": "Acme", "qty": 2, "due": "2026-03-01", "lines": [{"sku": "a", "price": 1}, {"sku": "b"}]},
        "bare": {"vendor": "Acme", "qty": 2},
        "zero": {"vendor": "Acme", "qty": 0},
        "no sku": {"vendor": "Acme", "qty": 0, "lines": [{"sku": "a"}, {}]},
        "spam": {"no_match": True},
    }
    provider.script = lambda seen: answers[seen.record]
    db_project.records({text: text for text in answers})
    db_project.run("--limit", 2)
    db_project.run()
    page = page_of(db_project)
    assert "2 runs" in words_in(page, "runs")
    assert "$0.1000" in page
    assert "invalid No answer fitted the schema 2 no_match Nothing to extract 1" in words_in(page, "reasons")
    assert re.search(r"qty 2 .*lines.sku 1", words_in(page, "faulty-fields"))
    assert re.search(r"vendor 100% .*due 50.0% .*lines.price of 2 items 50.0%", words_in(page, "fields"))
    assert "qty: should be greater than 0" in words_in(page, "sample-rejects")


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("Acmes: ACME sent 12 of 2, due 1 March 2026", ["ACME", "2", "1 March 2026"]),
        ("Rechnung über 1.250,50 am 01.03.2026", ["1.250,50", "01.03.2026"]),
        ("word " * 5000 + "Acme" + " word" * 5000, ["Acme"]),
    ],
    ids=["words", "german", "long"],
)
def test_values_are_highlighted_where_the_text_has_them(project, provider, text, marked):
    project.schema(SCHEMA)
    provider.replies({"vendor": "Acme", "qty": 2, "due": "2026-03-01", "lines": [{"sku": "z", "price": "1250.5"}]})
    project.records({"a": text})
    project.run()
    page = page_of(project)
    assert re.findall("<mark[^>]*>(.*?)</mark>", page) == marked
    assert len(page) < 25_000


@pytest.mark.exhaustive
def test_the_report_does_not_grow_with_the_table(project):
    project.records(orders(300))
    project.run("--limit", 10)
    small = len(page_of(project))
    project.run()
    assert len(page_of(project)) < small + 2_000


def test_a_report_is_written_before_any_run_but_only_under_a_web_pages_name(project):
    assert "No run yet" in page_of(project)
    assert not (project.folder / "extract.db").exists()
    assert "End its name with .html" in project.cli("report", project.file, "-o", "extract.db", exit_code=2).stderr


def test_a_reject_of_any_reason_is_shown_with_its_meaning(project, provider):
    reasons = [reason for reason in Reason if reason not in (Reason.PASSED_ON, Reason.IMAGES_REFUSED)]
    provider.script = lambda seen: {"no_match": True}
    project.records({reason.value: f"A text that is {reason}" for reason in reasons})
    project.run()
    project.sql("UPDATE extract_rejects SET reason = row_id")
    shown = words_in(page_of(project), "reasons")
    assert "incomplete A part of it could not be read or answered" in shown
    assert all(reason in shown for reason in reasons)
