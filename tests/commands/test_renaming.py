"""`extract schema rename`."""

import json
from itertools import count

import pytest

from tests.support.batch_api import batch_provider
from tests.support.databases import on_sqlite
from tests.support.kills import killer
from tests.support.sheets import Sheet
from tests.support.tickets import correct, fields_of, order_with, reads_what_is_asked, texts, values, with_rows

provider = pytest.fixture(batch_provider)
BEFORE, AFTER = order_with("vendor: str", "qty: int"), order_with("seller: str", "qty: int")
NESTED = """
class Place(BaseModel):
    {zip}: str

class Line(BaseModel):
    {qty}: int = Field(gt=0)
    stops: list[Place] = []

    @field_validator("{qty}")
    @classmethod
    def check_{qty}(cls, value):
        return value

class Order(BaseModel):
    {home}: Place
    work: Place | None
    {lines}: list[Line]

    @model_validator(mode="after")
    def has_lines(self):
        assert self.{lines}[0].{qty}
        return self
"""
NAMES = {"zip": "zip", "qty": "qty", "home": "home", "lines": "lines"}


@pytest.fixture
def stored(db_project, provider):
    return with_rows(db_project, provider)


def rename(project, old, new, exit_code=0):
    return project.cli("schema", "rename", project.file, old, new, exit_code=exit_code).output


def test_a_rename_moves_the_values_and_corrections_and_nothing_goes_stale(stored, provider):
    correct(stored, {"r0002": {"vendor": "Mine"}})
    stored.sql("CREATE VIEW vendors AS SELECT vendor FROM orders")
    before = stored.rows()
    stored.schema(AFTER)
    assert "in 3 rows, 1 correction and 0 rejects" in rename(stored, "vendor", "seller")
    assert stored.rows() == {id: {"seller": row.pop("vendor"), **row} for id, row in before.items()}
    if not stored.database.startswith("mysql"):
        assert len(stored.sql("SELECT * FROM vendors")) == 3
    assert "already" in rename(stored, "vendor", "seller")

    stored.records(texts(3) | {"twin": texts(1)["r0001"]})
    summary = stored.run("--refresh")
    assert (summary["stale"], summary["reused"], summary["stderr"].count("gone"), provider.sent()) == (0, 1, 0, [])
    stored.run("--refresh", "--id", "r0002")
    assert values(stored, "seller", "_corrected")["r0002"] == ("Mine", True)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("flags", [(), ("--refresh",), ("--fill",)])
def test_a_rename_keeps_the_values_after_a_run_that_has_added_the_new_column(stored, provider, flags):
    correct(stored, {"r0002": {"vendor": "Mine"}})
    stored.schema(AFTER)
    stored.records(texts(4))
    warning = stored.run(*flags)["stderr"]
    assert "The field vendor is gone from the schema, with 1 correction, and seller is new" in warning
    assert f"extract schema rename {stored.file} vendor seller" in warning
    rename(stored, "vendor", "seller")
    assert stored.column("seller") == {"r0001": "Acme1", "r0002": "Mine", "r0003": "Acme3", "r0004": "Acme4"}
    assert "vendor" not in stored.rows()["r0001"]
    assert not any(stored.column("_stale").values())


def test_the_warning_of_a_gone_field_comes_before_any_request_and_only_with_a_cause(project, provider):
    with_rows(project, provider)
    project.schema(order_with("qty: int"))
    assert "gone" not in project.run()["stderr"]
    project.schema(AFTER)
    assert "schema rename" in project.run("--refresh", "--dry-run")["stderr"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("runs_between", [False, True])
@pytest.mark.parametrize("name", ["rejects.csv", "rejects.xlsx"])
def test_a_rejects_file_from_before_a_rename_still_imports(project, provider, name, runs_between):
    project.schema(order_with("vendor: str", "qty: int | None = Field(None, gt=0)"))
    project.records({"a": "vendor=Acme qty=0", "b": "vendor=Bolt qty=0"})
    provider.script = reads_what_is_asked
    project.run()
    sheet = Sheet(project, name)
    project.schema(order_with("seller: str", "count: int | None = Field(None, gt=0)"))
    if runs_between:
        project.run()
    rename(project, "vendor", "seller")
    rename(project, "qty", "count")
    assert Sheet(project, "now.csv")["b"]["_problem"].startswith("count: should be greater")
    assert "ignored" not in sheet.accept("a", qty="4").back().lower()
    assert values(project, "seller", "count", "_stale") == {"a": ("Acme", 4, False)}
    assert project.sql("SELECT path FROM extract_corrections") == [{"path": '["count"]'}]


@pytest.mark.exhaustive
@pytest.mark.parametrize("runs_between", [False, True])
def test_a_rename_reaches_nested_fields_child_tables_and_json_columns(db_project, provider, runs_between):
    project, line = db_project, {"qty": 2, "stops": [{"zip": "3"}]}
    project.schema(NESTED.format(**NAMES))
    project.records({"a": "first", "b": "second", "c": "third"})
    provider.script = lambda seen: {"home": {"zip": "1"}, "work": {"zip": "2"}, "lines": [line]}
    project.run()
    correct(project, {"b": {"lines": json.dumps([line | {"qty": 9}]), "home__zip": "mine"}})
    sheet = Sheet(project, "out.csv", "--id", "c")
    project.schema(NESTED.format(zip="postcode", qty="count", home="address", lines="items"))
    if runs_between:
        project.run()
    for old, new in (("lines", "items"), ("home", "address"), ("items.qty", "items.count"), ("work.zip", "postcode")):
        rename(project, old, new)
    assert "already" in rename(project, "address.zip", "address.postcode")
    sheet.accept("c", work__zip="edited").back()
    assert values(project, "address__postcode", "work__postcode", "_stale") == {
        "a": ("1", "2", False),
        "b": ("mine", "2", False),
        "c": ("1", "edited", False),
    }
    items = [(row["count"], row["stops"]) for row in project.table("orders__items")]
    assert items == [(number, [{"postcode": "3"}]) for number in (2, 9, 2)]
    assert "orders__lines" not in project.dump()
    assert "zip" not in str(project.rows())
    assert "fail validation today: 0 of 3" in project.cli("schema", "check", project.file).stdout


@on_sqlite
def test_repeating_a_rename_says_that_it_is_done_though_the_old_name_was_another_fields_before(stored):
    steps = [("vendor", "seller", "seller: str", "qty: int"), ("qty", "vendor", "seller: str", "vendor: int")]
    for old, new, *fields in [*steps, ("vendor", "count", "seller: str", "count: int")]:
        stored.schema(order_with(*fields))
        rename(stored, old, new)
    assert "already" in rename(stored, "vendor", "count")


@pytest.mark.exhaustive
def test_a_correction_outlasts_a_fill_that_came_before_two_renames(stored):
    correct(stored, {"r0002": {"vendor": "Mine"}})
    stored.schema(AFTER)
    stored.run("--fill")
    stored.schema(order_with("seller: str", "count: int"))
    rename(stored, "vendor", "seller")
    rename(stored, "qty", "count")
    assert values(stored, "seller", "count", "_stale")["r0002"] == ("Mine", 2, False)


@pytest.mark.exhaustive
def test_a_stray_key_or_an_earlier_field_of_the_new_name_does_not_replace_the_value(project, provider):
    project.schema(order_with("vendor: str", "seller: str", "qty: int"))
    provider.script = lambda seen: {"vendor": "Right", "seller": "Junk", "qty": 1}
    project.run()
    project.schema(BEFORE)
    project.run("--refresh")
    project.schema(AFTER)
    rename(project, "vendor", "seller")
    project.records({"a": "2 from Acme", "twin": "2 from Acme"})
    assert (project.run()["requests"], project.column("seller")) == (0, {"a": "Right", "twin": "Right"})


def test_a_reject_does_not_pass_by_losing_the_value_that_a_model_validator_refused(project, provider):
    schema = (
        order_with("vendor: str", "{0}: int | None = None")
        + """
    @model_validator(mode="after")
    def is_odd(self):
        assert self.{0} != 2
        return self
"""
    )
    project.schema(schema.format("qty"))
    project.run()
    project.schema(schema.format("count"))
    project.run()
    rename(project, "qty", "count")
    assert (project.rows(), list(project.rejects())) == ({}, ["a"])


@pytest.mark.exhaustive
def test_a_fill_that_failed_is_not_paid_for_again_after_a_rename(project, provider):
    with_rows(project, provider).schema(BEFORE + "    weight: int\n")
    assert project.run("--fill")["unfilled"] == 3
    project.schema(AFTER + "    weight: int\n")
    rename(project, "vendor", "seller")
    assert project.run("--fill")["requests"] == 0


@pytest.mark.exhaustive
@pytest.mark.parametrize("typed", ["Mine", ""])
def test_an_edit_of_the_old_field_is_refused_until_the_rename(project, provider, typed):
    project.schema(order_with("vendor: str | None", "qty: int"))
    project.run()
    sheet = Sheet(project, "out.csv", "--id", "a").accept("a", vendor=typed)
    project.schema(order_with("seller: str | None", "qty: int"))
    assert "give `extract schema rename` first" in sheet.back(exit_code=3)
    rename(project, "vendor", "seller")
    sheet.send()
    assert project.column("seller") == {"a": typed or None}


@on_sqlite
def test_an_edit_of_the_old_field_with_no_action_is_not_passed_over(stored):
    sheet = Sheet(stored, "out.csv", "--id", "r0001")
    sheet["r0001"]["vendor"] = "Mine"
    stored.schema(AFTER)
    assert "Edited (vendor)" in sheet.back(exit_code=3)


@pytest.mark.exhaustive
@pytest.mark.parametrize("default", ["", " = None"])
def test_an_edited_list_that_holds_the_old_field_is_refused_until_the_rename(project, provider, default):
    schema = "class Line(BaseModel):\n    sku: str\n    {}: int | None{}\n" + order_with("lines: list[Line]")
    provider.replies({"lines": [{"sku": "A", "qty": 1}]})
    project.schema(schema.format("qty", default))
    project.run()
    sheet = Sheet(project, "out.csv", "--id", "a").accept("a", lines='[{"sku": "A", "qty": 7}]')
    project.schema(schema.format("count", default))
    assert "Edited (lines.qty), and that field has left the schema" in sheet.back(exit_code=3)
    rename(project, "lines.qty", "lines.count")
    sheet.send()
    assert [row["count"] for row in project.table("orders__lines")] == [7]


@pytest.mark.parametrize("new_database", ["sqlite", "postgres"], indirect=True)
def test_an_index_or_a_view_on_the_new_column_is_named(stored):
    stored.schema(AFTER)
    stored.run()
    stored.sql("CREATE VIEW sellers AS SELECT seller FROM orders")
    assert "Drop any view or index" in rename(stored, "vendor", "seller", exit_code=2)
    stored.sql("DROP VIEW sellers")
    rename(stored, "vendor", "seller")


def test_a_recursive_json_schema_is_renamed_at_every_depth_and_then_filled(db_project, provider):
    def schema(*names):
        properties = {name: {"type": "string"} for name in names} | {"parts": {"type": "array", "items": {"$ref": "#"}}}
        project.write("part.json", json.dumps({"title": "Part", "properties": properties, "required": [names[0]]}))

    def script(seen):
        given = tree("name") | {"name": "other", "size": "big"} if seen.known else tree("label")
        return {"records": [{"key": key, "answer": given} for key in seen.shared]}

    def tree(name):
        return {name: "car", "parts": [{name: "door", "parts": [{name: "lock"}]}]}

    project, provider.script = db_project, script
    schema("label")
    project.configure(schema="part.json", model={"records_per_request": 2})
    project.records({"a": "first", "b": "second"})
    project.run()
    schema("name", "size")
    rename(project, "label", "name")
    assert [(row["name"], row["parts"][0]["name"]) for row in project.table("orders__parts")] == [("door", "lock")] * 2
    summary = project.run("--fill")
    assert (summary["requests"], summary["stale"], values(project, "name", "size")["b"]) == (1, 0, ("car", "big"))


def test_a_reject_waits_for_a_rename_only_until_a_fill_says_that_there_is_none(project, provider):
    project.schema(order_with("vendor: str", "qty: int = Field(gt=5)"))
    project.run()
    project.schema(order_with("vendor: str", "colour: str | None"))
    provider.script = lambda seen: {"vendor": "Acme", "colour": "red"}
    assert [project.run(*flags)["accepted"] for flags in ((), ("--fill",))] == [0, 1]
    assert values(project, "colour", "_stale") == {"a": ("red", False)}


@pytest.fixture
def held(project, provider):
    """A reject's faulty field has another name in the schema file, and a reviewer has mended it under the old one."""
    provider.script = reads_what_is_asked
    project.schema(order_with("vendor: str", "qty: int | None = Field(None, lt=10)"))
    project.records({"good": "vendor=A qty=1 count=1", "bad": "vendor=B qty=50 count=50"})
    project.run()
    sheet = Sheet(project, "out.csv").accept("bad", qty="5")
    project.schema(order_with("vendor: str", "count: int | None = Field(None, lt=10)"))
    return sheet


@pytest.mark.exhaustive
@pytest.mark.parametrize("flags", [("--refresh", "--id", "good"), ("--fill", "--limit", "1")])
def test_a_run_on_other_records_leaves_a_reject_to_the_rename(project, held, flags):
    assert project.run(*flags)["requests"] == 1
    assert (list(project.rows()), list(project.rejects())) == (["good"], ["bad"])
    rename(project, "qty", "count")
    held.back()
    assert project.column("count") == {"good": 1, "bad": 5}


@pytest.mark.exhaustive
@pytest.mark.parametrize("flag", ["--fill", "--refresh"])
def test_a_reject_that_waited_is_asked_again_once_and_stays_one_if_it_is_still_wrong(project, held, flag):
    project.run(flag)
    assert (list(project.rows()), list(project.rejects())) == (["good"], ["bad"])
    again = project.run(flag)
    assert again["requests"] == 0
    assert "is gone" not in again["stderr"]


@pytest.mark.exhaustive
def test_a_reject_that_waited_is_counted_by_a_dry_run_and_asked_again_in_a_batch(project, provider, held):
    assert project.run("--fill", "--dry-run")["pending"] == 2
    project.schema(order_with("vendor: str", "count: int | None"))
    project.configure(model={"mode": "tool"})
    project.run("--fill", "--batch")
    provider.finish()
    project.run("--batch")
    assert (project.column("count"), project.rejects()) == ({"good": 1, "bad": 50}, {})


def test_after_a_rename_beside_a_new_field_only_the_new_one_is_left_to_fill(stored, provider):
    stored.schema(order_with("seller: str", "qty: int", "city: str"))
    assert "--fill" in rename(stored, "vendor", "seller")
    assert stored.run("--fill")["stale"] == 0
    assert [fields_of(seen) for seen in provider.requests] == [["city"]] * 3


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("field", ["Vendor: str", 'seller: str = Field(alias="vendor")'])
def test_a_rename_may_change_only_the_case_or_keep_the_old_name_as_an_alias(stored, field):
    stored.schema(order_with(field, "qty: int"))
    rename(stored, "vendor", new := field.partition(":")[0])
    assert (stored.column(new)["r0001"], stored.run()["stale"]) == ("Acme1", 0)


@pytest.mark.exhaustive
@pytest.mark.parametrize("together", [1, 20])
def test_an_open_batch_is_collected_under_the_new_name(project, provider, together):
    with_rows(project, provider, 1)
    project.configure(model={"mode": "tool", "records_per_request": together})
    project.records(texts(4))
    project.run("--batch")
    provider.finish()
    project.schema(AFTER)
    for flags in ((), ("--refresh", "--id", "r0002"), ("--fill", "--limit", "0")):
        assert "is left until that rename" in project.run("--batch", *flags)["stderr"]
    rename(project, "vendor", "seller")
    summary = project.run("--batch")
    assert (summary["stop_reason"], summary["stale"], len(provider.submitted)) == ("finished", 0, 1)
    assert project.column("seller")["r0004"] == "Acme4"


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("schema", "old", "new", "told"),
    [
        (BEFORE, "vendor", "seller", "Rename the field in the schema file"),
        (AFTER, "vendor", "seler", "Did you mean `seller`?"),
        (AFTER, "vendr", "seller", "Did you mean `vendor`?"),
        (AFTER, "vendor", "qty", "were two fields"),
        (AFTER, "vendor", "place.seller", "moves no field to another"),
        (order_with("seller: int", "qty: int"), "vendor", "seller", "its old type"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(project, provider, schema, old, new, told):
    before = with_rows(project, provider).dump()
    project.schema(schema)
    assert told in rename(project, old, new, exit_code=2)
    assert project.dump() == before


@pytest.mark.kills
def test_3000_rows_with_100_corrections_outlast_kills_in_a_rename_and_a_fill(db_project, provider):
    project = db_project
    project.configure(model={"records_per_request": 100}, run={"concurrency": 2})
    with_rows(project, provider, 3000)
    corrected = list(texts(3000))[::30]
    correct(project, {id: {"vendor": f"Mine {id}"} for id in corrected})
    before = values(project, "vendor", "qty", "_corrected")
    project.schema(order_with("seller: str", "qty: int", "city: str"))
    with killer() as kill_at:
        for statement in count(20, 17):
            if not kill_at(statement, "schema", "rename", project.file, "vendor", "seller"):
                break
        assert statement > 100
        assert provider.sent() == []
        kills = next(number for number in count() if not kill_at(50 + 7 * number, "run", project.file, "--fill"))
    assert kills > 3
    assert len(provider.requests) <= 30 + 2 * kills
    assert {tuple(fields_of(seen)) for seen in provider.requests} == {("city",)}
    assert (values(project, "seller", "qty", "_corrected"), project.rejects()) == (before, {})
    assert values(project, "city", "_stale") == {id: (f"Oslo{int(id[1:])}", False) for id in before}

    project.configure(instructions="Read closely.")
    assert project.run("--refresh")["accepted"] == 3000
    assert values(project, "seller", "qty", "_corrected") == before


def test_a_removed_fields_value_does_not_pass_for_that_of_a_field_which_its_row_never_had(project, provider):
    plain = "class Order(BaseModel):\n    vendor: str\n"
    provider.replies({"vendor": "Acme", "city": "Oslo"})
    project.schema(f"{plain}    city: str | None = None\n")
    project.run()
    project.schema(plain)
    project.run("--fill")
    provider.replies({"vendor": "Birch", "town": "Rome"})
    project.schema(f"{plain}    town: str | None = None\n")
    project.records({"a": "2 from Acme", "b": "3 from Birch"})
    project.run()
    project.schema(f"{plain}    city: str | None = None\n")
    project.cli("schema", "rename", project.file, "town", "city")
    project.run()
    assert project.column("city") == {"a": None, "b": "Rome"}
