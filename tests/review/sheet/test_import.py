import csv

import pytest

from tests.support.project import ORDER
from tests.support.sheets import Sheet, answering

BAD = {"vendor": "Acme", "qty": "many"}


@pytest.fixture
def sheet(project, provider):
    answering(project, provider, dict.fromkeys("abc", BAD))
    sheet = Sheet(project)
    sheet.rows.sort(key=lambda row: row["_id"])
    return sheet


def test_each_action_is_stored_and_a_second_import_changes_nothing(db_project, provider):
    answering(db_project, provider, dict.fromkeys("abcd", BAD))
    sheet = Sheet(db_project).accept("a", qty="3", tags="red; green")
    sheet["b"]["_action"], sheet["c"]["_action"] = "retry", "dismiss"
    assert sheet.back().startswith("1 accepted, 1 to retry, 1 dismissed, 1 with no action.\nTo send the retries")
    row = db_project.rows()["a"]
    assert [row[name] for name in ("qty", "tags", "_corrected", "_stale")] == [3, ["red", "green"], True, False]
    assert row["_model"] == "scripted"
    status = db_project.status()
    assert [status[key] for key in ("rows", "pending", "dismissed", "rejects")] == [1, 1, 1, {"invalid": 1}]
    before = db_project.dump()
    assert sheet.send() == "3 already imported, 1 with no action.\n"
    assert db_project.dump() == before
    provider.sent()
    db_project.run()
    assert provider.sent() == ["The order b"]
    assert sheet.send() == "3 already imported, 1 with no action.\n"


def test_a_dry_run_shows_the_effect_and_stores_nothing(db_project, provider):
    answering(db_project, provider, dict.fromkeys("ab", BAD))
    sheet = Sheet(db_project).accept("a", qty="3", note="rush").accept("b")
    before = db_project.dump()
    told = sheet.back("--dry-run", exit_code=3)
    assert 'id a): accepted\n  qty = 3\n  note = "rush"\n' in told
    assert "Dry run, nothing stored: 1 accepted, 1 refused." in told
    assert db_project.dump() == before


def test_a_line_that_fails_is_named_and_stays_open_while_the_others_go_in(project, sheet):
    sheet.accept("a", qty="1", note="two\nlines").accept("b", qty="1.000", vendor="")
    sheet["c"]["qty"] = "3"
    assert sheet.back(exit_code=3).splitlines()[:6] == [
        f"Row 3 ({sheet['b']['_review']}, id b): refused",
        '  qty: "1.000" could mean 1000 or 1, depending on the country; write 1000 or 1',
        "  vendor: a value is required",
        f"Row 4 ({sheet['c']['_review']}, id c): refused",
        "  Edited (qty), but _action is empty. Write accept to store the edit.",
        "1 accepted, 2 refused.",
    ]
    assert sorted(project.rejects()) == ["b", "c"]
    assert sheet.accept("b", qty="1000", vendor="Bolt").accept("c").back() == "2 accepted, 1 already imported.\n"
    assert project.column("qty") == {"a": 1, "b": 1000, "c": 3}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [
        ("utf-8", {"delimiter": ";"}),
        ("utf-8-sig", {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"}),
        ("utf-16", {"delimiter": "\t"}),
        ("cp1252", {"delimiter": ";"}),
    ],
)
def test_the_file_is_taken_as_it_comes_back(project, sheet, encoding, dialect):
    sheet.accept("a", qty="1", vendor="Müller").accept("c", qty="3")
    sheet["a"].update(_action=" Accept ", _id="mangled", _text="", mine="ask Bo", Qty="1")
    sheet["c"]["Qty"] = "3"
    sheet.header = ["mine", "Qty", "_action", "vendor", "_id", "_review"]
    sheet.rows = [sheet.rows[2], {}, sheet.rows[0], {"mine": "Checked on Friday"}]
    sheet.save(encoding, **dialect)
    result = project.cli("rejects", "import", project.file, sheet.path, "--encoding", encoding)
    assert result.stdout == "2 accepted.\n"
    assert result.stderr.startswith(
        "Not read, as the schema has no such field: mine.\nThe file has no column for note,"
    )
    assert [(row["vendor"], row["qty"]) for row in project.rows().values()] == [("Müller", 1), ("Acme", 3)]


def test_a_file_that_cannot_be_read_stores_nothing(project, sheet):
    def refusal(*flags):
        return project.cli("rejects", "import", project.file, sheet.path, *flags, exit_code=2).stderr

    sheet.accept("a", qty="1", vendor="Müller").save("cp1252")
    assert "--encoding" in refusal()
    assert "not a text encoding" in refusal("--encoding", "klingon")
    sheet.path.write_bytes(sheet.save().path.read_bytes() + b'r-000001,"open')
    assert "never closed" in refusal()
    sheet.header.append("qty")
    sheet.save()
    assert "`qty` more than once" in refusal()
    sheet.header.remove("_action")
    sheet.save()
    assert "no column `_action`" in refusal()
    sheet.path.write_text("")
    assert "is empty" in refusal()
    sheet.path.unlink()
    assert "Cannot read" in refusal()
    assert project.rows() == {}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"_action": "acept"}, "Did you mean `accept`?"),
        ({"_action": "retry", "qty": "3"}, "would drop the edit"),
        ({"_action": "accept", "_review": ""}, "should hold a key"),
        ({"_action": "accept", "_review": "r-999999999"}, "has no such key"),
    ],
)
def test_an_unclear_line_is_refused(project, sheet, change, told):
    sheet["a"].update(change)
    assert told in sheet.back(exit_code=3)
    assert len(project.rejects()) == 3


def test_one_key_on_two_lines_counts_only_when_they_agree(project, sheet):
    sheet.accept("a", qty="1").accept("b", qty="2")
    sheet.rows += [dict(sheet["a"]), sheet["b"] | {"qty": "20"}]
    told = sheet.back(exit_code=3)
    assert "The same key is on row 6" in told
    assert "The same key is on row 3" in told
    assert project.column("qty") == {"a": 1}
    assert len(project.sql("SELECT * FROM extract_corrections")) == 1


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("change", "told"), [({"qty": "2"}, "with other values"), ({"_action": "dismiss"}, "already accepted")]
)
def test_a_second_import_with_other_edits_is_refused(project, sheet, change, told):
    sheet.accept("a", qty="1").back()
    sheet["a"].update(change)
    assert told in sheet.back(exit_code=3)
    assert project.column("qty") == {"a": 1}


@pytest.mark.exhaustive
def test_an_old_file_does_not_undo_a_later_correction(project, sheet):
    sheet.accept("a", qty="1").back()
    Sheet(project, "again.csv", "--id", "a").accept("a", qty="2").back()
    assert "1 already imported" in sheet.send()
    assert project.column("qty") == {"a": 2}


def test_a_line_for_a_record_that_has_changed_is_refused(project, provider, sheet):
    project.records({"a": "New text", "b": "New too", "c": "The order c"})
    provider.script = lambda seen: BAD
    project.run()
    told = sheet.accept("a", qty="1").accept("c", qty="3").back(exit_code=3)
    assert "The record has changed since" in told
    assert "1 accepted, 1 refused, 1 with no action." in told


def test_a_key_of_another_pipeline_is_refused(project, sheet):
    project.configure(table="others")
    project.run()
    project.sql("DELETE FROM extract_rejects WHERE table_name = 'others'")
    assert "belongs to `orders`, not `others`" in sheet.accept("a", qty="1").back(exit_code=3)
    assert project.rows() == {}


@pytest.mark.exhaustive
def test_a_row_that_the_database_refuses_keeps_its_key(db_project, provider):
    answering(db_project, provider, dict.fromkeys("abc", BAD))
    db_project.sql("CREATE UNIQUE INDEX one_each ON orders (qty)")
    sheet = Sheet(db_project).accept("a", qty="1").accept("b", qty="1").accept("c", qty="3")
    sheet.rows.sort(key=lambda row: row["_id"])
    assert "id b): refused\n  The database refused the row" in sheet.back(exit_code=3)
    assert len(db_project.sql("SELECT * FROM extract_corrections")) == 2
    sheet.accept("b", qty="2").back()
    assert db_project.column("qty") == {"a": 1, "b": 2, "c": 3}


def test_a_record_with_no_answer_is_filled_in_by_hand(project, provider):
    project.schema(
        "class Order(BaseModel):\n    vendor: Annotated[str, Verbatim]\n    note: str | None\n    tags: list[str]"
    )
    answering(project, provider, {"a": {"no_match": True}})
    sheet = Sheet(project)
    assert "no values to accept" in sheet.accept("a").back(exit_code=3)
    sheet.accept("a", vendor="Not in the text").back()
    assert [project.rows()["a"][name] for name in ("vendor", "note", "tags")] == ["Not in the text", None, []]
    assert sheet.send() == "1 already imported.\n"


@pytest.mark.exhaustive
def test_a_file_from_before_a_schema_change_imports_once_it_has_the_new_column(project, provider, sheet):
    project.schema(ORDER.replace("note: str | None = None", "country: str"))
    sheet.accept("a", qty="1")
    assert "country: a value is required (the file has no column `country`; add it)" in sheet.back(exit_code=3)
    assert project.run()["requests"] == 0
    sheet.header.append("country")
    sheet.accept("a", country="NO").back()
    assert [project.rows()["a"][name] for name in ("qty", "country", "_stale")] == [1, "NO", True]


NESTED = """
class Address(BaseModel):
    city: str
    zip: str | None

class Item(BaseModel):
    sku: str
    price: Decimal
    due: date | None = None

class Order(BaseModel):
    items: list[Item]
    ship_to: Address | None = Field(alias="shipTo")
"""


@pytest.mark.exhaustive
def test_nested_and_list_fields_are_corrected(db_project, provider):
    db_project.schema(NESTED)
    items = [{"sku": "007", "price": "1.250"}, {"sku": "B", "price": "free"}]
    answer = {"items": items, "shipTo": {"city": "Oslo", "zip": "0150"}}
    answering(db_project, provider, {"a": answer, "b": answer, "c": answer | {"shipTo": None}})
    sheet = Sheet(db_project)
    assert sheet.header[6:] == ["items", "ship_to__city", "ship_to__zip"]
    cell = sheet["a"]["items"]
    assert "items (item 2).price" in sheet.accept("a").back(exit_code=3)
    assert "could mean 2500 or 2.5" in sheet.accept("a", items=cell.replace('"free"', "2.500")).back(exit_code=3)
    assert "before `" in sheet.accept("a", items=cell.replace('"free"', "free")).back(exit_code=3)
    sheet.accept("a", items=cell.replace('"free"', "“2,5”, “due”: “25.12.2026”"), ship_to__city="Bergen")
    sheet.accept("b", items="", ship_to__city="", ship_to__zip="").accept("c", items="[]", ship_to__city="Bodø").back()
    stored = [(row["_id"], row["sku"], str(row["price"]), str(row["due"])) for row in db_project.table("orders__items")]
    assert stored == [("a", "007", "1.250", "None"), ("a", "B", "2.5", "2026-12-25")]
    addresses = [(row["ship_to__city"], row["ship_to__zip"]) for row in db_project.rows().values()]
    assert addresses == [("Bergen", "0150"), (None, None), ("Bodø", None)]
    assert sheet.send() == "3 already imported.\n"
    before = db_project.table("orders__items")
    assert db_project.run("--refresh", "--id", "a", "--id", "b", "--id", "c")["accepted"] == 3
    assert [(row["ship_to__city"], row["ship_to__zip"]) for row in db_project.rows().values()] == addresses
    assert db_project.table("orders__items") == before
