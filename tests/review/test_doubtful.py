"""`rejects export --doubtful`, and the count of failing rows in `status`."""

import openpyxl
import pytest

from extract import Pipeline
from extract.records import Problem
from extract.review import doubts
from extract.review.doubts import Doubt
from extract.store.db.session import open_store
from extract.store.review import rows_to_judge
from tests.store.make_release import RELEASED
from tests.store.migrations.test_released_format import restore
from tests.support.databases import in_both_formats, on_sqlite
from tests.support.sheets import Sheet
from tests.support.tickets import correct

SCHEMA = """
class Line(BaseModel):
    sku: str

class Order(BaseModel):
    vendor: str
    qty: int
    summary: str
    paid_by: Literal["card", "other"]
    lines: list[Line]
"""
STRICTER = SCHEMA.replace("qty: int", "qty: int = Field(ge=11)")
MISTAKES = {"r03": {"vendor": "=Birch"}, "r05": {"qty": 9000}, "r08": {"lines": [{"sku": "pen"}, {"sku": "cap"}]}}


@pytest.fixture(autouse=True)
def _without_the_learn_extra(monkeypatch):
    """The trained model's sign has its tests in tests/backends/learned."""
    monkeypatch.setattr("extract.backends.learned.find_spec", lambda name: None)


@pytest.fixture
def table(db_project, provider):
    """Three rows have a mistake. The quantity of r07 is far out, but it is in the text. Only r00 has under 11."""
    texts, answers = {}, {}
    for number in range(40):
        id, qty, paid_by = f"r{number:02d}", 800 if number == 7 else 10 + number, "card" if number % 10 else "other"
        texts[id] = f"Acme{number} sends {qty} of pen and ink{', by card' * (paid_by == 'card')}"
        right = {"vendor": f"Acme{number}", "qty": qty, "summary": "An order", "paid_by": paid_by}
        answers[texts[id]] = right | {"lines": [{"sku": "pen"}, {"sku": "ink"}]} | MISTAKES.get(id, {})
    provider.script = lambda seen: answers[seen.record]
    db_project.schema(SCHEMA)
    db_project.records(texts)
    db_project.run()
    provider.sent()
    return db_project


def doubtful(project, size=10, name="doubtful.csv"):
    return Sheet(project, name, "--doubtful", size)


def ids(sheet):
    return [row["_id"] for row in sheet.rows]


@pytest.mark.quick_cases(1)
@in_both_formats("doubtful")
def test_the_most_doubtful_rows_come_first_each_with_its_reasons(table, provider, name):
    sheet = doubtful(table, 10, name)
    assert ids(sheet) == ["r05", "r08", "r03", "r07"]
    assert {row["_reason"] for row in sheet.rows} == {"doubtful"}
    assert sheet["r05"]["_problem"].splitlines() == [
        'qty: "9000" is not in the text, though in other rows it usually is',
        "qty: 9000 is far higher than in other rows; half of them have 22 to 42",
    ]
    assert sheet["r08"]["_problem"].startswith('lines (item 2).sku: "cap" is not in the text')
    assert "fewer than 10, since no other unchecked row shows any sign" in sheet.output
    status = table.status()
    assert (status["rows"], status["rejects"], provider.sent(), Sheet(table).rows) == (40, {}, [], [])
    sheet.accept("r05", qty="15").accept("r07").back()
    assert [(table.rows()[id]["qty"], table.rows()[id]["_corrected"]) for id in ("r05", "r07")] == [
        (15, True),
        (800, False),
    ]
    assert table.status()["accuracy"] is None


@on_sqlite
def test_the_doubted_cell_is_marked(table):
    header, *rows = openpyxl.load_workbook(doubtful(table, 3, "doubtful.xlsx").path).active.rows
    marked = [[name.value for name, cell in zip(header, row, strict=True) if cell.font.b] for row in rows]
    assert marked == [["qty"], ["lines"], ["vendor"]]


@pytest.mark.exhaustive
def test_rows_that_are_out_keep_their_keys_and_decided_ones_are_left_out(table):
    named = Sheet(table, "named.csv", "--id", "r03")
    first = doubtful(table)
    assert (first["r03"]["_review"], first["r03"]["_reason"]) == (named["r03"]["_review"], "doubtful")
    assert doubtful(table).rows == first.rows
    first["r08"]["_action"] = "dismiss"
    first.accept("r05").save()
    refused = table.cli("rejects", "export", table.file, "-o", first.path, "--doubtful", 5, exit_code=2)
    assert "an action that was not imported" in refused.output
    first.send()
    assert doubtful(table).rows == [first["r03"], first["r07"]]
    correct(table, {"r03": {}, "r07": {}})
    assert "No unchecked row shows any sign" in doubtful(table).output


@pytest.mark.exhaustive
def test_a_value_that_a_person_set_raises_no_doubt_after_a_refresh(table):
    correct(table, {"r01": {"vendor": "Acme Limited"}})
    table.run("--refresh", "--id", "r01")
    assert "r01" not in ids(doubtful(table))


@pytest.mark.exhaustive
def test_rows_that_fail_todays_schema_come_first_and_status_counts_them(table, provider):
    correct(table, {"r00": {}})
    assert table.status()["failing"] == 0
    table.schema(STRICTER)
    assert [table.status()[key] for key in ("stale", "failing", "failing_is_estimate")] == [40, 1, False]
    assert "Rows that fail today's schema: 1\n" in table.cli("status", table.file).stdout
    assert ids(doubtful(table, 1)) == ["r00"]
    sheet = doubtful(table, 2)
    assert (ids(sheet), sheet["r00"]["_problem"]) == (["r00", "r05"], "qty: should be greater than or equal to 11")
    sheet.accept("r00").back(exit_code=3)
    sheet.accept("r00", qty="11").back()
    assert (table.status()["failing"], provider.sent()) == (0, [])


@pytest.mark.exhaustive
def test_of_many_stale_rows_status_validates_a_part(table, monkeypatch):
    monkeypatch.setattr(rows_to_judge, "MOST_VALIDATED", 10)
    table.schema(SCHEMA + "    city: str | None\n")
    assert "none in a part of the stale rows" in table.cli("status", table.file).stdout
    table.schema(SCHEMA + "    city: str\n")
    assert [table.status()[key] for key in ("failing", "failing_is_estimate")] == [40, True]
    assert "schema: about 40" in table.cli("status", table.file).stdout


def test_the_table_is_free_while_rows_are_ranked_and_a_row_that_changed_is_dropped(table, monkeypatch):
    def meddling(store, brief):
        def judge(row):
            if row.id == "r39":
                with open_store(Pipeline.load(table.file), "write"):
                    table.sql("UPDATE extract_rows SET run_id = 'later' WHERE row_id = 'r05'")
                yield Doubt(20, [Problem("reads oddly", ("summary",))])

        return judge

    monkeypatch.setattr(doubts, "SIGNALS", (*doubts.SIGNALS, meddling))
    assert ids(doubtful(table)) == ["r39", "r08", "r03", "r07"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("new_database", ["sqlite", "postgres"], indirect=True)
def test_doubtful_rows_are_found_in_a_database_of_the_first_release(db_project):
    restore(db_project, RELEASED / "1.0")
    schema = db_project.folder / "order.py"
    schema.write_text(schema.read_text().replace("vendor: ", "city: str\n    vendor: ", 1))
    assert db_project.status()["failing"] == 2
    assert sorted(ids(doubtful(db_project))) == ["corrected", "plain"]
    assert sorted(ids(Sheet(db_project, "sample.csv", "--sample", 5))) == ["corrected", "plain"]


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--doubtful 1 --sample 1", "--doubtful and --sample exclude each other"),
        ("--doubtful 1 --id a", "--doubtful and --id exclude each other"),
        ("--sample 1 --id a", "--sample and --id exclude each other"),
        ("--sample 0", "not in the range"),
    ],
)
def test_mistakes_in_the_flags_are_named(project, flags, told):
    assert told in project.cli("rejects", "export", project.file, "-o", "out.csv", *flags.split(), exit_code=2).output


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("alike", "expected"), [(1, ["r0"]), (4, [])])
def test_a_name_as_the_company_is_doubted_unless_that_is_usual(project, provider, alike, expected):
    project.schema("class Order(BaseModel):\n    name: str\n    company: str\n")
    project.records({f"r{n}": f"Mia{n} of {'MIA' if n < alike else 'Acme'}{n}" for n in range(10)})
    provider.script = lambda seen: dict(zip(("name", "company"), seen.record.split(" of "), strict=True))
    project.run()
    sheet = doubtful(project)
    assert ids(sheet) == expected
    assert all(row["_problem"].startswith("company: is the same as name, though") for row in sheet.rows)
