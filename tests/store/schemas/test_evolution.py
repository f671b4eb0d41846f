"""Schema changes and rebuilds, on each database."""

from decimal import Decimal

import pytest

from tests.support.project import ORDER
from tests.support.sheets import Sheet

LINES = """
class Line(BaseModel, extra="forbid"):
    sku: str
    price: int
class Order(BaseModel, extra="forbid"):
    vendor: str
    lines: list[Line]
"""


@pytest.fixture
def filled(db_project, provider):
    db_project.records({"a": "2 from Acme", "b": "50 from Birch"})
    db_project.run()
    provider.sent()
    return db_project


@pytest.fixture
def with_lines(db_project, provider):
    db_project.schema(LINES)
    provider.replies({"vendor": "Acme", "lines": [{"sku": "x", "price": 3}]})
    db_project.run()
    provider.sent()
    return db_project


def test_a_new_field_costs_nothing_until_refresh(filled, provider):
    filled.schema(ORDER + "    city: str\n")
    summary = filled.run()
    assert (summary["requests"], summary["stale"]) == (0, 2)
    assert (filled.column("city"), filled.column("_stale")) == ({"a": None, "b": None}, {"a": True, "b": True})
    provider.replies({"vendor": "Acme", "qty": 1, "city": "Oslo"})
    summary = filled.run("--refresh")
    assert (summary["requests"], summary["stale"]) == (2, 0)
    assert (filled.column("city"), filled.column("_stale")) == ({"a": "Oslo", "b": "Oslo"}, {"a": False, "b": False})


def test_undoing_a_change_leaves_nothing_stale(filled):
    filled.schema(ORDER + "    city: str\n")
    filled.run()
    filled.schema(ORDER)
    assert filled.run("--refresh")["requests"] == 0
    assert filled.column("_stale") == {"a": False, "b": False}


def test_a_new_list_adds_a_table(filled):
    filled.schema("class Line(BaseModel):\n    sku: str\n" + ORDER + "    lines: list[Line]\n")
    assert filled.run()["requests"] == 0
    assert (filled.table("orders__lines"), filled.column("qty")) == ([], {"a": 2, "b": 50})


def test_a_removed_fields_column_keeps_its_values(filled):
    filled.schema(ORDER.replace("    qty: int\n", ""))
    filled.records({"c": "7 from Cedar"})
    filled.run("--refresh")
    assert filled.column("qty") == {"a": 2, "b": 50, "c": None}


def test_a_retype_changes_nothing_and_says_what_to_do(filled, provider):
    filled.schema(ORDER.replace("qty: int", "city: str\n    qty: Decimal"))
    filled.records({"c": "7 from Cedar"})
    before = filled.dump()
    stderr = filled.cli("run", filled.file, exit_code=2).stderr
    assert "`qty` of `orders` holds integer" in stderr
    assert "rename or drop the table `orders`" in stderr
    assert (filled.dump(), provider.requests) == (before, [])


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "way_through",
    ["DROP TABLE orders", "ALTER TABLE orders RENAME TO old_orders", "ALTER TABLE orders RENAME COLUMN qty TO old_qty"],
)
def test_the_way_through_a_retype_is_free(filled, way_through):
    filled.schema(ORDER.replace("qty: int", "qty: Decimal"))
    filled.sql(way_through)
    summary = filled.run()
    assert (summary["requests"], summary["stale"]) == (0, 2)
    assert repr(filled.column("qty")) == repr({"a": Decimal(2), "b": Decimal(50)})
    assert (filled.column("_model")["a"], filled.column("_stale")["a"]) == ("scripted", True)


@pytest.mark.exhaustive
def test_answers_that_no_longer_validate_become_rejects_and_come_back(filled):
    filled.schema(ORDER.replace("qty: int", "qty: int = Field(le=10)"))
    filled.sql("DROP TABLE orders")
    assert filled.run(exit_code=3)["requests"] == 0
    assert filled.column("qty") == {"a": 2}
    assert "less than or equal to 10" in filled.rejects()["b"]["problems"]
    filled.schema(ORDER)
    assert filled.run()["requests"] == 0
    assert (filled.column("qty"), filled.rejects()) == ({"a": 2, "b": 50}, {})


RENAMED = ORDER.replace("vendor", "supplier").replace("BaseModel", 'BaseModel, extra="forbid"')


def test_the_advice_to_rebuild_says_what_would_be_lost(filled):
    filled.schema(RENAMED.replace("qty: int", "qty: float"))
    message = filled.run(exit_code=2)["message"]
    assert "2 of 2 stored answers would fail" in message
    assert "a: supplier: a value is required" in message
    assert "removed or renamed: vendor." in message
    filled.schema(ORDER.replace("qty: int", "qty: float"))
    assert "\n0 of 2 stored answers would fail" in filled.run(exit_code=2)["message"]


def test_a_rebuild_that_makes_rejects_exits_3_and_can_be_undone(filled, provider):
    filled.schema(RENAMED)
    filled.sql("DROP TABLE orders")
    filled.records({"c": "7 from Cedar"})
    provider.replies({"supplier": "Cedar", "qty": 7})
    assert "2 of 2 stored answers would fail" in filled.cli("run", filled.file, "--dry-run").stdout
    summary = filled.run(exit_code=3)
    assert [summary[key] for key in ("stop_reason", "accepted", "rejected")] == ["rebuild_rejects", 1, 2]
    assert "2 of 2 stored answers failed" in summary["message"]
    assert filled.run()["stop_reason"] == "finished"
    filled.schema(ORDER)
    assert filled.run()["requests"] == 0
    assert filled.column("vendor") == {"a": "Acme", "b": "Birch", "c": None}


def test_an_import_that_rebuilds_exits_3_too(filled):
    sheet = Sheet(filled, "fix.csv", "--id", "a")
    filled.schema(ORDER.replace("qty: int", "qty: int = Field(le=10)"))
    filled.sql("DROP TABLE orders")
    sheet.accept("a", qty="3").save()
    result = filled.cli("rejects", "import", filled.file, sheet.path, exit_code=3)
    assert "1 of 2 stored answers failed" in result.stderr
    assert filled.column("qty") == {"a": 3}


def test_a_rebuild_keeps_source_columns_and_rows_of_an_older_text(db_project, provider):
    db_project.schema(ORDER.replace("vendor: str", "vendor: Annotated[str, Verbatim]"))
    db_project.configure(source={"keep": ["day"]})
    for text in ("2 from Acme", "nothing any more"):
        db_project.records([["a", text, "Monday"]], header=("id", "text", "day"))
        db_project.run()
    db_project.sql("DROP TABLE orders")
    assert db_project.run()["requests"] == 0
    assert db_project.rows()["a"].items() >= {"vendor": "Acme", "day": "Monday", "_stale": True}.items()


def test_a_rebuild_allows_for_fields_that_came_and_went(with_lines):
    with_lines.schema(LINES.replace("sku: str", "size: str | None").replace("vendor: str", "city: str | None"))
    with_lines.sql("DROP TABLE orders")
    assert with_lines.run()["requests"] == 0
    assert with_lines.column("city") == {"a": None}
    assert [(row["price"], row["size"]) for row in with_lines.table("orders__lines")] == [(3, None)]


def test_a_retype_in_a_child_table_is_refused_until_that_table_is_rebuilt(with_lines):
    with_lines.schema(LINES.replace("price: int", "price: float"))
    assert "drop the table `orders__lines`" in with_lines.cli("run", with_lines.file, exit_code=2).stderr
    with_lines.sql("DROP TABLE orders__lines")
    assert with_lines.run()["requests"] == 0
    assert repr(with_lines.table("orders__lines")[0]["price"]) == "3.0"


def test_rebuilding_a_child_table_drops_no_row_of_its_parent(with_lines):
    with_lines.schema(LINES + "    city: str\n")
    with_lines.sql("DROP TABLE orders__lines")
    assert with_lines.run(exit_code=3)["stale"] == 1
    assert with_lines.column("vendor") == {"a": "Acme"}
    assert "city" in with_lines.rejects()["a"]["problems"]


def test_a_looser_schema_mends_open_rejects_for_free(db_project, provider):
    db_project.schema("class Order(BaseModel):\n    qty: int = Field(le=10)\n    note: str | None")
    db_project.records({"large": "large", "partial": "partial"})
    provider.script = lambda seen: {"qty": 50, "note": None} if seen.record == "large" else {"qty": 1}
    assert db_project.run()["rejected"] == 2
    db_project.schema("class Order(BaseModel):\n    qty: int\n    note: str | None\n    city: str | None")
    assert db_project.run()["requests"] == 0
    assert (db_project.column("qty"), list(db_project.rejects())) == ({"large": 50}, ["partial"])


def test_a_table_of_someone_elses_is_refused(db_project, provider):
    db_project.sql("CREATE TABLE orders (vendor TEXT)")
    assert "extract did not create it" in db_project.cli("run", db_project.file, exit_code=2).stderr
    assert not provider.requests


def test_a_column_of_someone_elses_is_left_alone(filled):
    filled.sql("ALTER TABLE orders ADD COLUMN city TEXT")
    filled.sql("UPDATE orders SET city = 'Oslo'")
    filled.records({"a": "3 from Acme"})
    filled.run()
    assert filled.sql("SELECT qty, city FROM orders WHERE _id = 'a'") == [{"qty": 3, "city": "Oslo"}]
    filled.schema(ORDER + "    city: str\n")
    assert "added by someone else" in filled.cli("run", filled.file, exit_code=2).stderr


def test_a_child_table_cannot_be_another_pipelines_table(with_lines):
    with_lines.configure(table="orders__lines")
    assert "belongs to the pipeline `orders`" in with_lines.cli("run", with_lines.file, exit_code=2).stderr
