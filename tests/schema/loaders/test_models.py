"""Pydantic schemas, from the file to the row."""

from datetime import date, time
from decimal import Decimal
from uuid import UUID

import pytest

from tests.support.needs import ROOT
from tests.support.project import IMPORTS, ORDER

FIRST_LINE = IMPORTS.count("\n") + 1


def fields_of(row):
    return {name: value for name, value in row.items() if not name.startswith("_")}


def stored(project, provider, answer):
    provider.replies(answer)
    project.run()
    assert not project.rejects()
    return fields_of(project.rows()["a"])


def test_nested_models_are_columns_and_lists_of_them_are_tables(db_project, provider):
    db_project.schema("""
        class Place(BaseModel):
            lat: float
        class Address(BaseModel):
            city: str
            place: Place | None = None
        class Line(BaseModel):
            sku: str
            to: Address
            stops: list[Place] = []
        class Order(BaseModel):
            ship: Address
            bill: Address | None
            lines: list[Line]
            returns: list[Line] | None = None
    """)
    lines = [{"sku": "b", "to": {"city": "Oslo"}, "stops": [{"lat": 1}]}, {"sku": "a", "to": {"city": "Rome"}}]
    answer = {"ship": {"city": "Bern", "place": {"lat": 46.9}}, "bill": None, "lines": lines}
    assert stored(db_project, provider, answer) == {
        **{"ship__city": "Bern", "ship__place__lat": 46.9},
        **{"bill__city": None, "bill__place__lat": None},
    }
    assert [list(row.values()) for row in db_project.table("orders__lines")] == [
        ["a", 0, "b", "Oslo", None, [{"lat": 1.0}]],
        ["a", 1, "a", "Rome", None, []],
    ]
    assert db_project.table("orders__returns") == []

    db_project.records({"a": "only one line now"})
    stored(db_project, provider, answer | {"lines": lines[1:]})
    assert [(row["_position"], row["sku"]) for row in db_project.table("orders__lines")] == [(0, "a")]


TYPES = [
    ("EmailStr", "Ada@Mail.example", "Ada@mail.example"),
    ("HttpUrl", "https://shop.example/a?b=1", "https://shop.example/a?b=1"),
    ("IPvAnyAddress", "192.0.2.1", "192.0.2.1"),
    ("UUID", "00000000-0000-0000-0000-00000000002A", UUID(int=42)),
    ("Color", "red", "red"),
    ("Literal[1, 2]", 2, 2),
    ("Literal['a', 1]", 1, 1),
    ("PositiveInt", "7", 7),
    ("time", "09:30:00", time(9, 30)),
    ("timedelta", "PT90M", "PT1H30M"),
    ("PastDate", "2001-02-03", date(2001, 2, 3)),
    ("int | str", "007", "007"),
    ("int | str", 7, 7),
    ("int | float", 2, 2.0),
    ("int | Decimal", 0.1, Decimal("0.1")),
    ("date | Literal['open']", "open", "open"),
    ("set[int]", [3, 3], [3]),
    ("tuple[int, date]", [1, "2026-01-02"], [1, "2026-01-02"]),
    ("list[Decimal]", [0.1], ["0.1"]),
    ("dict[int, bool]", {"1": True}, {"1": True}),
    ("Any", {"b": [1, 1.0, None], "a": "x"}, {"b": [1, 1.0, None], "a": "x"}),
    ("Tags", ["a"], ["a"]),
    ("bytes", "abc", "abc"),
    ("Json[list[int]]", "[1]", [1]),
]


def test_pydantics_own_types_are_stored(db_project, provider):
    fields = "".join(f"    f{index}: {annotation}\n" for index, (annotation, _, _) in enumerate(TYPES))
    db_project.schema(
        "from datetime import timedelta\n"
        "from pydantic import EmailStr, HttpUrl, IPvAnyAddress, Json, PastDate, PositiveInt, RootModel\n"
        "class Color(Enum):\n    RED = 'red'\n"
        "class Tags(RootModel[list[str]]): ...\n"
        f"class Order(BaseModel):\n{fields}"
    )
    row = stored(db_project, provider, {f"f{index}": given for index, (_, given, _) in enumerate(TYPES)})
    assert list(map(repr, row.values())) == [repr(expected) for _, _, expected in TYPES]


def test_dataclasses_typed_dicts_and_generics_nest_as_models_do(project, provider):
    project.schema("""
        from dataclasses import dataclass
        from typing import Generic, TypeVar
        from typing_extensions import TypedDict
        T = TypeVar("T")
        class Range(BaseModel, Generic[T]):
            low: T
        class Unit(BaseModel):
            name: str
        @dataclass
        class Size:
            unit: Unit
        class Shop(TypedDict):
            city: str
        class Order(BaseModel):
            days: Range[date]
            size: Size
            shop: Shop
    """)
    answer = {"days": {"low": "2026-01-02"}, "size": {"unit": {"name": "cm"}}, "shop": {"city": "Oslo"}}
    expected = {"days__low": date(2026, 1, 2), "size__unit__name": "cm", "shop__city": "Oslo"}
    assert stored(project, provider, answer) == expected


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("declaration", "key"),
    [
        ("unit_price: int = Field(alias='Unit Price')", "Unit Price"),
        ("unit_price: int = Field(validation_alias='in', serialization_alias='out')", "in"),
        ("unit_price: int = Field(serialization_alias='out')", "unit_price"),
        ("unit_price: int = Field(validation_alias=AliasChoices('price', 'cost'))", "price"),
        ("unit_price: int = Field(validation_alias=AliasPath('prices', 0))", "unit_price"),
        ("unit_price: int; model_config = ConfigDict(alias_generator=to_camel, serialize_by_alias=True)", "unitPrice"),
        ("unit_price: int = Field(alias='p'); model_config = ConfigDict(extra='forbid')", "p"),
    ],
)
def test_the_model_sees_the_alias_and_the_column_has_the_name(project, provider, declaration, key):
    project.schema(f"""
        from pydantic import AliasChoices, AliasPath
        from pydantic.alias_generators import to_camel
        class Line(BaseModel):
            {declaration}
        class Order(Line):
            lines: list[Line]
    """)
    provider.replies({key: 1, "lines": [{key: "x"}]}, {key: 1, "lines": [{key: 2}]})
    project.run()
    first, second = provider.requests
    assert list(first.schema["properties"]) == ["no_match", key, "lines"]
    assert "lines (item 1).unit_price: should be a valid integer" in second.re_ask
    assert (project.rows()["a"]["unit_price"], project.table("orders__lines")[0]["unit_price"]) == (1, 2)


def test_an_alias_that_is_another_fields_name_is_refused(project):
    project.schema("""
        class Order(BaseModel):
            title: str = Field(alias="name")
            name: str = Field(alias="author")
    """)
    assert "`name` is both a field and the alias of `title`" in project.cli("run", project.file, exit_code=2).stderr


def test_a_strict_model_takes_json_and_coerces_nothing(project, provider):
    project.schema("""
        class Order(BaseModel, strict=True, frozen=True):
            qty: int
            day: date
            total: Decimal
            weight: float
    """)
    answer = {"qty": 2, "day": "2026-01-02", "total": 9.99, "weight": 3}
    provider.replies(answer | {"qty": "2"}, answer)
    assert project.run()["requests"] == 2
    assert fields_of(project.rows()["a"]) == answer | {"day": date(2026, 1, 2), "total": Decimal("9.99")}


def test_computed_fields_are_stored_and_not_asked_for(db_project, provider):
    db_project.schema("""
        from pydantic import computed_field
        class Order(BaseModel, extra="forbid"):
            reasoning: str = Field(exclude=True)
            price: Decimal
            @computed_field
            @property
            def doubled(self) -> Decimal:
                return self.price * 2
    """)
    row = stored(db_project, provider, {"reasoning": "because", "price": 1.25})
    assert row == {"price": Decimal("1.25"), "doubled": Decimal("2.50")}
    assert list(provider.requests[0].schema["properties"]) == ["no_match", "reasoning", "price"]


def test_a_file_may_have_postponed_annotations_and_models_in_any_order(project, provider):
    body = """
class Order(BaseModel):
    vendor: Annotated[str, Verbatim]
    lines: list[Line]
class Line(BaseModel):
    day: date | None
class Account(BaseModel):
    id: int
@lookup
def accounts(name: str) -> list[Account]:
    return []
"""
    project.write("order.py", f"from __future__ import annotations\n{IMPORTS}{body}")
    assert stored(project, provider, {"vendor": "Acme", "lines": [{"day": "2026-01-02"}]}) == {"vendor": "Acme"}
    assert project.table("orders__lines")[0]["day"] == date(2026, 1, 2)


def test_the_root_is_the_model_that_no_other_uses_or_extends(project, provider):
    project.write("shared_parts.py", "from pydantic import BaseModel\nclass Unused(BaseModel):\n    x: int\n")
    project.schema("""
        from pydantic import computed_field
        from shared_parts import Unused
        class Base(BaseModel):
            vendor: str
        class Size(BaseModel):
            letters: int
        class Order(Base):
            @computed_field
            def size(self) -> Size:
                return Size(letters=len(self.vendor))
    """)
    assert stored(project, provider, {"vendor": "Acme"}) == {"vendor": "Acme", "size__letters": 4}


def test_the_root_class_can_be_named(project):
    project.schema(f"{ORDER}\nclass Other(BaseModel):\n    x: int")
    project.configure(schema="order.py:Order")
    assert project.run()["accepted"] == 1


def test_what_a_validator_returns_is_stored_and_it_runs_once(project, provider):
    project.schema("""
        class Order(BaseModel):
            cents: int
            @field_validator("cents")
            @classmethod
            def from_dollars(cls, value):
                return value * 100
    """)
    assert stored(project, provider, {"cents": 2}) == {"cents": 200}
    project.sql("DROP TABLE orders")
    project.run()
    assert project.column("cents") == {"a": 200}


def test_a_crashing_validator_rejects_its_record_with_the_file_and_line(project, provider):
    project.schema("""
        class Order(BaseModel):
            qty: int
            @model_validator(mode="after")
            def per_item(self):
                10 / self.qty
                return self
    """)
    project.records({"a": "0 from Acme", "b": "2 from Acme"})
    assert project.run()["requests"] == 2
    reject = project.rejects()["a"]
    assert reject["reason"] == "validator_error"
    assert f"order.py line {FIRST_LINE + 5}: ZeroDivisionError" in reject["problems"]
    assert project.column("qty") == {"b": 2}


def test_a_union_reports_only_the_member_that_was_meant(project, provider):
    project.schema("""
        class Card(BaseModel):
            kind: Literal["card"]
            digits: int
        class Cash(BaseModel):
            kind: Literal["cash"]
        class Order(BaseModel):
            pay: Annotated[Card | Cash, Field(discriminator="kind")]
    """)
    provider.replies({"pay": {"kind": "card"}}, {"pay": {"kind": "card", "digits": "42"}})
    project.run()
    assert "It cannot be used:\n- pay.digits: a value is required\nAnswer" in provider.requests[1].re_ask
    assert project.column("pay") == {"a": {"kind": "card", "digits": 42}}


def test_the_invoice_sample_stores_its_invoices_and_their_items(db_project, provider):
    items = [
        {"description": "Same-day delivery", "quantity": 4, "amount": 112},
        {"description": "Pallet to Cork", "quantity": 1, "amount": 85},
    ]
    quayside = {"number": "QC-5521", "vendor": {"name": "Quayside Couriers", "email": None}, "issued": "2026-11-24"}
    quayside |= {"due": None, "currency": "EUR", "items": items, "tax": None, "total": 179}
    items = [
        {"description": "Tischplatte Eiche 160x80", "quantity": 12, "amount": 1776},
        {"description": "Kantenöl, 1 Liter", "quantity": 3, "amount": 59.7},
    ]
    kessler = quayside | {"number": "2026-1188", "vendor": {"name": "Kessler Holzwerk GmbH", "email": None}}
    kessler |= {"issued": "2026-11-17", "items": items, "tax": 348.78, "total": 2184.48}
    answers = {"Quayside": quayside, "Kessler": kessler}
    provider.script = lambda seen: answers.get(seen.record.split()[0], {"no_match": True})
    db_project.configure(schema=str(ROOT / "schemas/invoice.py"), source={"path": str(ROOT / "data/samples/invoices")})
    assert db_project.run()["read"] == 8
    assert db_project.column("total") == {"kessler-holz.txt": Decimal("2184.48")}
    assert [row["amount"] for row in db_project.table("orders__items")] == [1776, Decimal("59.7")]
    message = "the items and tax add up to 197, but the total is 179"
    assert message in db_project.rejects()["quayside-couriers.txt"]["problems"]
    assert sum(message in (seen.re_ask or "") for seen in provider.requests) == 2
