"""`extract run --fill`: only new and changed fields are asked for."""

import json
import random
import re

import pytest

from tests.support import long_orders
from tests.support.batch_api import batch_provider
from tests.support.sheets import Sheet
from tests.support.tickets import (
    asked_for,
    correct,
    fields_of,
    order_with,
    reads_what_is_asked,
    texts,
    values,
    with_rows,
)
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)
VENDOR, QTY, CITY = "vendor: str", "qty: int", "city: str | None"
LINES = """
class Line(BaseModel):
    sku: str
    {line}

class Place(BaseModel):
    street: str
    {place}

class Order(BaseModel):
    lines: list[Line]
    place: Place | None
"""


@pytest.fixture
def stored(project, provider):
    return with_rows(project, provider)


def asked(provider):
    return sorted(" ".join(fields_of(seen)) for seen in provider.requests)


def test_a_new_field_is_all_that_is_asked_for_and_all_that_changes(db_project, provider):
    project = with_rows(db_project, provider)
    correct(project, {"r0002": {"qty": "99"}})
    before = values(project, "vendor", "qty", "_corrected", "_model")
    project.schema(order_with(VENDOR, QTY, CITY))
    offered = [line for line in project.cli("run", project.file).stdout.splitlines() if "extract run" in line]
    assert [line.split()[-1] for line in offered] == ["--fill", "--refresh"]
    assert project.run("--fill", "--dry-run")["estimate"]["requests"] == 3

    provider.script = lambda seen: reads_what_is_asked(seen) | {"vendor": "Other", "qty": 0}
    first, second = project.run("--fill", "--limit", "1"), project.run("--fill", "--model", "other")
    assert [(run["accepted"], run["pending"], run["stale"]) for run in (first, second)] == [(1, 2, 2), (2, 0, 0)]
    assert asked(provider) == ["city"] * 3
    assert {"vendor": "Acme2", "qty": 99} in [seen.known[0] for seen in provider.requests]
    assert values(project, "vendor", "qty", "_corrected", "_model") == before
    assert values(project, "city", "_stale") == {f"r000{n}": (f"Oslo{n}", False) for n in (1, 2, 3)}
    assert (project.run("--fill")["requests"], project.rejects()) == (0, {})
    assert "to fill city" in project.cli("show", project.file, "r0001").stdout

    project.sql("DROP TABLE orders")
    project.run()
    assert values(project, "qty", "city")["r0002"] == (99, "Oslo2")


def test_a_changed_field_is_asked_for_unless_a_person_has_set_it(stored, provider):
    correct(stored, {"r0002": {"qty": "99"}})
    stored.schema(order_with(VENDOR, 'qty: int = Field(description="In boxes")'))
    provider.script = lambda seen: {"qty": 7}
    summary = stored.run("--fill")
    assert (summary["accepted"], summary["stale"], asked(provider)) == (3, 0, ["qty", "qty"])
    assert stored.column("qty") == {"r0001": 7, "r0002": 99, "r0003": 7}


def test_a_new_fields_own_enum_validator_and_examples_leave_no_row_stale(stored, provider):
    def example(**gold):
        stored.write("examples.jsonl", json.dumps({"text": "Two from Zed", "gold": {"vendor": "Zed", "qty": 2} | gold}))

    example()
    stored.configure(examples="examples.jsonl")
    stored.run("--refresh")
    provider.sent()
    example(size="big")
    stored.schema("""
        class Size(Enum):
            BIG = "big"

        class Order(BaseModel):
            vendor: str
            qty: int
            size: Size

            @field_validator("size", mode="before")
            @classmethod
            def lowered(cls, size):
                return size.lower()
    """)
    provider.script = lambda seen: {"size": "BIG"}
    assert (stored.run("--fill")["stale"], asked(provider)) == (0, ["size"] * 3)
    assert 'Its answer: {"size": "big"}' in provider.requests[0].system


def test_a_row_that_is_stale_for_another_cause_is_filled_once_and_stays_stale(stored, provider):
    stored.schema(order_with(VENDOR, QTY, CITY))
    stored.configure(instructions="Count boxes.")
    assert [(run["requests"], run["stale"]) for run in (stored.run("--fill"), stored.run("--fill"))] == [
        (3, 3),
        (0, 3),
    ]
    assert "--fill" not in stored.cli("run", stored.file).stdout
    assert set(stored.column("_stale").values()) == {True}
    stored.configure(instructions=None)
    summary = stored.run("--fill")
    assert (summary["requests"], summary["stale"]) == (0, 0)


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("flags", [(), ("--batch",)])
def test_a_removed_field_takes_no_request(stored, flags):
    stored.records(texts(3) | dict.fromkeys("abc", texts(1)["r0001"]))
    stored.run()
    stored.configure(run={"concurrency": 1})
    stored.schema(order_with(VENDOR))
    summary = stored.run("--fill", *flags)
    assert (summary["accepted"], summary["requests"], summary["stale"]) == (6, 0, 0)
    assert stored.column("qty")["r0002"] == 2


def test_a_fill_that_finds_nothing_leaves_an_optional_field_empty(stored):
    stored.schema(order_with(VENDOR, QTY, "colour: str | None"))
    assert stored.run("--fill")["stale"] == 0
    assert values(stored, "qty", "colour")["r0002"] == (2, None)


@pytest.mark.exhaustive
@pytest.mark.parametrize("reply", [{"no_match": True}, {"weight": "heavy"}, Says("No.", finish="refusal")])
def test_a_fill_that_fails_leaves_the_row_and_is_not_paid_for_again(stored, provider, reply):
    stored.schema(order_with(VENDOR, QTY, "weight: int"))
    stored.run()
    before = stored.rows()
    provider.script = lambda seen: reply
    summary = stored.run("--fill")
    assert (summary["unfilled"], summary["unchanged"], summary["stale"]) == (3, 3, 3)
    assert "3 rows could not be filled" in summary["stderr"]
    assert (stored.rows(), stored.rejects(), stored.run("--fill")["requests"]) == (before, {}, 0)
    assert "Try again on 3 unfilled rows" in stored.cli("run", stored.file).stdout
    assert "was not filled" in stored.cli("show", stored.file, "r0001").stdout
    assert stored.run("--fill", "--retry-rejected")["unfilled"] == 3

    provider.script = lambda seen: {"weight": 5}
    assert stored.run("--fill", "--retry-rejected")["stale"] == 0
    assert values(stored, "qty", "weight")["r0002"] == (2, 5)


def test_an_outage_leaves_the_row_for_the_next_fill(stored, provider):
    stored.schema(order_with(VENDOR, QTY, CITY))
    provider.script = lambda seen: error(500, "Oops") if "qty=2" in seen.record else reads_what_is_asked(seen)
    assert stored.run("--fill", exit_code=1)["pending"] == 1
    provider.script = reads_what_is_asked
    assert [stored.run(*flags)["requests"] for flags in ((), ("--fill",))] == [0, 1]


def test_the_users_schema_validates_the_whole_and_derived_columns_follow(project, provider):
    schema = """
        from uuid import uuid4
        from pydantic import computed_field
        from pydantic.json_schema import SkipJsonSchema

        class Order(BaseModel):
            qty: int
            price: int = Field(description="{}")
            key: SkipJsonSchema[UUID] = Field(default_factory=uuid4)

            @computed_field
            def total(self) -> int:
                return self.qty * self.price

            @model_validator(mode="after")
            def is_small(self):
                if self.total > 100:
                    raise ValueError("the total is over 100")
                return self
    """
    project.schema(schema.format("Net"))
    provider.script = lambda seen: {"qty": 2, "price": 500 if seen.nth == 1 else 5 + seen.nth}
    project.run()
    key = project.column("key")["a"]
    project.schema(schema.format("Gross"))
    project.run("--fill")
    assert "the total is over 100" in provider.requests[-1].re_ask
    assert values(project, "price", "total", "key") == {"a": (7, 14, key)}


def test_nested_fields_and_list_items_keep_their_other_values(db_project, provider):
    project = db_project
    project.schema(LINES.format(line="", place=""))
    project.records({"a": "first", "b": "second"})
    whole = {"lines": [{"sku": "A"}, {"sku": "B"}, {"sku": "C"}], "place": {"street": "High"}}
    provider.script = lambda seen: whole if seen.record == "first" else {"lines": [], "place": None}
    project.run()
    provider.sent()
    project.schema(LINES.format(line="qty: int | None", place="zip: str"))
    good = {"lines": [{"_item": 3, "qty": 30, "sku": "X"}, {"_item": 1, "qty": 10}], "place": {"zip": "0150"}}
    provider.script = lambda seen: good if seen.re_ask else good | {"lines": [{"_item": 4, "qty": 1}]}
    assert project.run("--fill")["stale"] == 0
    first, again = provider.requests
    assert "known item" in first.system
    assert first.known[0]["lines"][1] == {"_item": 2, "sku": "B"}
    assert "from 1 to 3" in again.re_ask
    assert list(asked_for(first)["properties"]["place"]["properties"]) == ["zip"]
    assert long_orders.stored_lines(project) == [("A", 10), ("B", None), ("C", 30)]
    assert values(project, "place__street", "place__zip") == {"a": ("High", "0150"), "b": (None, None)}


def test_a_long_record_is_filled_in_parts(project, provider):
    lines = [(f"SKU{n}", n % 4 + 1) for n in range(120)]
    project.records({"a": long_orders.order_text(lines, random.Random(1), width=60)})
    project.configure(model={"split": 2000})
    schema = "class Line(BaseModel):\n    sku: str\n    {}\n" + order_with("lines: list[Line]", "{}")
    project.schema(schema.format("", ""))
    provider.script = lambda seen: {"lines": [{"sku": line["sku"]} for line in long_orders.read_order(seen)["lines"]]}
    project.run()

    def script(seen):
        qty = {sku: int(qty) for sku, qty in re.findall(r"Item (\S+) x (\d+)", seen.record)}
        assert len(seen.known[0]["lines"]) < 50
        items = [{"_item": line["_item"], "qty": qty.get(line["sku"])} for line in seen.known[0]["lines"]]
        return {"lines": items, "total": long_orders.read_order(seen)["total"]}

    provider.script = script
    project.schema(schema.format("qty: int", "total: int"))
    summary = project.run("--fill")
    assert (summary["stale"], summary["requests"] > 3) == (0, True)
    assert (long_orders.stored_lines(project), project.column("total")) == (lines, {"a": 300})


@pytest.mark.exhaustive
@pytest.mark.parametrize("together", [1, 20])
def test_a_fill_in_a_batch_is_finished_by_a_call_without_the_flag(stored, provider, together):
    stored.schema(order_with(VENDOR, QTY, CITY))
    stored.configure(model={"mode": "tool", "records_per_request": together})
    provider.fate = lambda seen: "expired"
    assert stored.run("--fill", "--batch")["pending"] == 3
    provider.finish()
    provider.fate = lambda seen: None
    stored.run("--batch")
    provider.finish()
    summary = stored.run("--batch")
    assert (summary["accepted"], summary["stale"]) == (3, 0)
    assert set(asked(provider)) == {"city"}
    assert len(provider.requests) == (3 if together == 1 else 1)
    assert values(stored, "qty", "city")["r0003"] == (3, "Oslo3")


@pytest.mark.exhaustive
def test_twins_share_a_fill_and_a_new_record_reuses_the_filled_answer(stored, provider):
    same = texts(1)["r0001"]
    stored.records(texts(3) | {"twin": same})
    stored.run()
    stored.schema(order_with(VENDOR, QTY, CITY))
    assert stored.run("--fill")["requests"] == 3
    stored.records(texts(3) | {"twin": same, "late": same})
    assert (stored.run()["requests"], stored.column("city")["late"]) == (0, "Oslo1")


@pytest.mark.exhaustive
def test_a_row_that_is_out_with_a_reviewer_still_imports(stored):
    sheet = Sheet(stored, "out.csv", "--id", "r0001")
    stored.schema(order_with(VENDOR, QTY, CITY))
    stored.run("--fill")
    sheet.accept("r0001", qty="5").back()
    stored.run("--fill")
    assert values(stored, "qty", "city", "_stale")["r0001"] == (5, "Oslo1", False)


def test_fill_and_refresh_together_are_refused(project):
    assert "Leave one of them out" in project.run("--fill", "--refresh", exit_code=2)["message"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("flags", [(), ("--batch",)])
def test_a_row_that_fails_in_another_field_takes_no_request(project, provider, flags):
    schema = (
        "import os\n"
        + order_with(VENDOR, "qty: int = Field(gt=0)", "{}")
        + """
    @field_validator("qty")
    @classmethod
    def is_known(cls, qty):
        assert not os.path.exists("strict")
        return qty
"""
    )
    project.schema(schema.format(""))
    project.configure(run={"concurrency": 1})
    project.records(dict.fromkeys("abc", "2 from Acme"))
    project.run()
    project.write("strict", "")
    project.schema(schema.format(CITY))
    summary = project.run("--fill", *flags)
    assert (summary["unfilled"], summary["requests"], summary["pending"]) == (3, 0, 0)


def test_a_fill_that_gets_no_match_erases_no_value(stored, provider):
    stored.schema(order_with(VENDOR, "qty: int | None"))
    provider.script = lambda seen: {"qty": None} if "qty=1" in seen.record else {"no_match": True}
    assert stored.run("--fill")["unfilled"] == 2
    assert stored.column("qty") == {"r0001": None, "r0002": 2, "r0003": 3}


def test_a_fill_reaches_a_list_that_a_validator_sorts_and_a_default_inside_a_default(project, provider):
    schema = """
        class Line(BaseModel):
            sku: str
            qty: int = Field(description="{}")

        class Place(BaseModel):
            street: str = "High"
            {}

        class Order(BaseModel):
            lines: list[Line]
            place: Place = Place()

            @field_validator("lines")
            @classmethod
            def in_order(cls, lines):
                return sorted(lines, key=lambda line: line.qty)
    """
    project.schema(schema.format("Boxes", ""))
    provider.script = lambda seen: {"lines": [{"sku": "A", "qty": 1}, {"sku": "B", "qty": 2}]}
    project.run()
    project.schema(schema.format("Pieces", 'country: str = "NO"'))
    provider.script = lambda seen: {"lines": [{"_item": 1, "qty": 30}, {"_item": 2, "qty": 20}]}
    project.run("--fill")
    assert (long_orders.stored_lines(project), project.column("place__country")) == (
        [("B", 20), ("A", 30)],
        {"a": "NO"},
    )


@pytest.mark.exhaustive
def test_a_reviewers_retry_does_not_take_the_filled_row_of_a_twin(stored, provider):
    stored.records(texts(1) | {"twin": texts(1)["r0001"]})
    stored.run()
    sheet = Sheet(stored, "again.csv", "--id", "twin")
    sheet["twin"]["_action"] = "retry"
    sheet.back()
    stored.schema(order_with(VENDOR, QTY, CITY))
    stored.run("--fill", "--id", "r0001")
    stored.run()
    assert asked(provider) == ["city", "vendor qty city"]


@pytest.mark.exhaustive
def test_a_corrected_list_is_no_obstacle_when_its_items_get_a_new_field(project, provider):
    project.schema(LINES.format(line="", place=""))
    provider.script = lambda seen: {"lines": [{"sku": "A", "qty": 1}], "place": None, "city": "Oslo"}
    project.run()
    correct(project, {"a": {"lines": '[{"sku": "Mine"}]'}})
    project.schema(LINES.format(line="qty: int | None", place="") + "    city: str")
    for flags in (["--fill"], ["--refresh", "--id", "a"]):
        assert project.run(*flags)["accepted"] == 1
        assert (long_orders.stored_lines(project), project.column("city")) == ([("Mine", None)], {"a": "Oslo"})


def test_only_a_fill_inside_a_list_speaks_of_item_numbers(stored, provider):
    stored.schema(order_with(VENDOR, QTY, "line_items: int | None"))
    stored.run("--fill")
    assert "known item" not in provider.requests[0].system


def with_a_corrected_list(project, provider):
    """Returns the schema, with room for another field of a line and for a rule on `city`."""
    schema = "class Line(BaseModel):\n    sku: str\n{}\n" + order_with("lines: list[Line]", "city: str{}")
    provider.replies({"lines": [{"sku": "A"}], "city": "Oslo"})
    project.schema(schema.format("", ""))
    project.run()
    correct(project, {"a": {"lines": '[{"sku": "Mine"}]'}})
    return schema


def test_a_corrected_list_whose_items_gained_a_field_does_not_block_another_correction(project, provider):
    schema = with_a_corrected_list(project, provider)
    project.schema(schema.format("    qty: int | None", ""))
    correct(project, {"a": {"city": "Bergen"}})
    assert project.column("city") == {"a": "Bergen"}
    assert [(row["sku"], row["qty"]) for row in project.table("orders__lines")] == [("Mine", None)]


@pytest.mark.exhaustive
def test_a_corrected_list_whose_items_gained_a_field_does_not_keep_a_reject_open(project, provider):
    schema = with_a_corrected_list(project, provider)
    project.schema(schema.format("", " = Field(min_length=5)"))
    assert project.run("--refresh")["rejected"] == 1
    project.schema(schema.format("    qty: int | None", ""))
    assert (project.run()["requests"], project.rejects()) == (0, {})
