"""What a run can do, `apply` can."""

import random
import re
import runpy
import sys
from datetime import datetime
from decimal import Decimal
from importlib import import_module

import pytest
from pydantic import BaseModel, ValidationError, create_model

from tests.support import long_orders, tickets
from tests.support.frames import Order, reasons, texts
from tests.support.needs import ROOT
from tests.support.provider import order_in
from tests.support.wire import Says


@pytest.fixture
def imported(project, monkeypatch):
    """Gives the class `Order` of some code, from a module of its own."""

    def load(code):
        project.schema(code)
        monkeypatch.syspath_prepend(project.folder)
        return import_module("order").Order

    yield load
    sys.modules.pop("order", None)


def test_the_manual_shows_what_its_first_example_prints(project, provider, monkeypatch, capsys):
    code, printed = re.findall(r"(?s)```\w+\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"))[:2]
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    order = Says(calls=[("Order", '{"vendor": "Acme", "total": 12.50, "due": "2027-05-03"}')])
    provider.script = lambda seen: order if "Acme" in seen.record else {"no_match": True}
    runpy.run_path(str(project.write("example.py", code)))
    assert capsys.readouterr().out == printed


def test_apply_finds_the_mode_asks_again_and_uses_a_fallback(apply, provider):
    provider.modes = {"tool": "ignore"}
    provider.script = lambda seen: (
        order_in(seen) if (seen.record, seen.body["model"]) != ("2 from Acme", "scripted") else {"vendor": "Acme"}
    )
    alone = apply(texts(3), Order)
    assert (alone.summary.mode, reasons(alone)) == ("json_schema", ["invalid"])
    assert alone.rejects["_problem"][0].startswith("qty: ")
    result = apply(texts(3), Order, fallback=[{"name": "larger", "base_url": provider.url}])
    assert result.rows["qty"].to_list() == [1, 2, 3]
    assert {name: totals["accepted"] for name, totals in result.summary.models.items()} == {"scripted": 2, "larger": 1}


def test_a_class_with_its_own_init_is_left_as_it_was(apply, provider):
    class Bill(BaseModel):
        at: datetime
        total: Decimal

        def __init__(self, **data):
            super().__init__(**data)

    def own_use():
        with pytest.raises(ValidationError) as caught:
            Bill(at="soon", total="much")
        inside = create_model("Inside", bill=(Bill, ...))(bill={"at": "1700000000", "total": 1})
        return [error["loc"] for error in caught.value.errors()], Bill(at="1700000000", total=1), inside.bill

    before = own_use()
    provider.script = lambda seen: Says(calls=[("Bill", f'{{"at": "{seen.record}", "total": 1.2345678901234567890}}')])
    result = apply(["2026-01-02T00:00:00", "1700000000"], Bill)
    assert ([str(bill.total) for bill in result.objects], reasons(result)) == (["1.2345678901234567890"], ["invalid"])
    assert own_use() == before


def test_no_attribute_of_a_class_changes_during_a_call_or_after_it(apply, provider):
    class Part(BaseModel):
        price: Decimal
        parts: "list[Part]" = []

        def __init__(self, **data):
            during.append(dict(vars(Part)))
            super().__init__(**data)

    before, during = dict(vars(Part)), []
    answer = '{"price": 1.10, "parts": [{"price": 1.2345678901234567890}]}'
    provider.script = lambda seen: Says(calls=[("Part", answer)])
    [whole] = apply(["A kit"], Part).objects
    assert [*during, dict(vars(Part))] == [before] * 3
    assert (type(whole.parts[0]), str(whole.parts[0].price)) == (Part, "1.2345678901234567890")
    assert vars(whole).keys() == {"price", "parts"}


def test_apply_sends_several_records_in_one_request(apply, provider):
    provider.script = tickets.reads_what_is_asked
    result = apply(tickets.texts(30).values(), Order, records_per_request=10)
    assert ([order.qty for order in result.objects], result.summary.requests) == (list(range(1, 31)), 3)


def test_a_long_text_is_read_in_parts(apply, provider, imported):
    lines = long_orders.some_lines(chance := random.Random(1), 60)
    provider.script = long_orders.Reader()
    result = apply([long_orders.order_text(lines, chance, 100)], imported(long_orders.SCHEMA), split=2000)
    assert result.rows["lines"].to_list() == [[{"sku": sku, "qty": qty} for sku, qty in lines]]
    assert result.summary.requests > 2


def test_look_ups_in_the_module_of_the_class_are_offered_and_a_validators_crash_is_a_reject(apply, provider, imported):
    model = imported('''
        class Order(BaseModel):
            vendor: str

            @field_validator("vendor")
            def known(cls, name):
                return {"Acme": "Acme Ltd"}[name]

        @lookup
        def find(name: str) -> str:
            """Finds a vendor."""
            return name
    ''')
    provider.script = lambda seen: Says(calls=[("Order", {"vendor": seen.record})])
    result = apply(["Acme", "Bolt"], model)
    assert {tool["name"] for tool in provider.requests[0].tools} == {"Order", "find"}
    assert (result.rows["vendor"].to_list(), reasons(result)) == (["Acme Ltd"], ["validator_error"])
    assert re.search(r"order.py line \d+: KeyError", result.rejects["_problem"][0])
