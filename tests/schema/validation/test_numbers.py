"""A JSON number is a number to the validators and keeps every digit, on each way to a row."""

import json
from decimal import Decimal

import pytest

from tests.support.batch_api import batch_provider
from tests.support.sheets import Sheet
from tests.support.wire import Says, error

provider = pytest.fixture(batch_provider)
LONG = "12345678901234567890.10"
GERMAN = """
    from pydantic import BeforeValidator, PlainValidator, WrapValidator

    def german(value):
        return value.replace(".", "").replace(",", ".") if isinstance(value, str) else value

    class Order(BaseModel):
        total: Annotated[Decimal, BeforeValidator(german)]
        qty: int = Field(1, ge=1)
"""


def says(seen, arguments):
    return Says(calls=[(seen.tools[0]["name"], arguments)])


@pytest.fixture
def german(project, provider):
    """Each record's text is its total."""
    project.schema(GERMAN)
    project.records({"first": "1", "short": "19.99", "long": LONG, "text": '"1.250,50"'})
    provider.script = lambda seen: says(seen, f'{{"total": {seen.record}}}')
    return {"first": "1", "short": "19.99", "long": LONG, "text": "1250.50"}


def totals(project):
    return {id: str(total) for id, total in project.column("total").items()}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "validator",
    [
        "BeforeValidator(german)",
        "BeforeValidator(lambda value: Decimal(german(value)))",
        "WrapValidator(lambda value, handler: handler(german(value)))",
        "PlainValidator(lambda value: Decimal(str(german(value))))",
    ],
)
def test_a_validator_of_any_mode_gets_a_number(project, german, validator):
    project.schema(GERMAN.replace("BeforeValidator(german)", validator))
    project.run()
    assert totals(project) == german


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("body", "given", "total"),
    [
        ("int(Decimal(v) * 100)", "19.99", "1999"),
        ("Decimal(v).quantize(Decimal('0.01'), 'ROUND_HALF_UP')", "2.675", "2.68"),
        ("abs(Decimal(v)) if isinstance(v, float) else str(v).replace('.', '')", "-19.99", "19.99"),
        ("round(Decimal(v * 0.5), 2)", "20.5", "10.25"),
    ],
)
def test_a_decimal_that_a_validator_makes_of_the_number_is_exact(project, provider, body, given, total):
    project.schema(GERMAN.replace("BeforeValidator(german)", f"BeforeValidator(lambda v: {body})"))
    provider.script = lambda seen: says(seen, f'{{"total": {given}}}')
    project.run()
    assert totals(project) == {"a": total}


def test_a_model_validator_gets_a_number_with_its_digits(db_project, provider):
    db_project.schema("""
        class Line(BaseModel):
            price: Decimal
        class Order(BaseModel):
            lines: list[Line]

            @model_validator(mode="before")
            @classmethod
            def german(cls, data):
                for line in data["lines"]:
                    price = line["price"]
                    line["price"] = price.replace(".", "") if isinstance(price, str) else price
                return data
    """)
    prices = ["19.99", "1.5", "1.50", LONG, LONG.replace(".10", ".11")]
    lines = ", ".join(f'{{"price": {price}}}' for price in prices)
    provider.script = lambda seen: says(seen, f'{{"lines": [{lines}]}}')
    db_project.run()
    assert [str(row["price"]) for row in db_project.table("orders__lines")] == prices


@pytest.mark.exhaustive
def test_a_number_keeps_its_digits_in_a_batch(project, provider, german):
    project.run("--batch")
    provider.finish()
    project.run("--batch")
    assert totals(project) == german


def test_a_number_keeps_its_digits_in_a_rebuild_and_an_export(project, german):
    project.run()
    project.sql("DROP TABLE orders")
    assert project.run()["requests"] == 0
    assert totals(project) == german
    project.cli("export", project.file, "-o", "orders.csv")
    assert f"long,{LONG}," in (project.folder / "orders.csv").read_text()


def test_a_number_keeps_its_digits_in_a_reject_that_a_looser_schema_accepts(project, german):
    project.schema(GERMAN.replace("[Decimal,", "[Decimal, Field(lt=10),"))
    project.configure(run={"max_reject_rate": 1})
    assert project.run()["rejected"] == 3
    project.schema(GERMAN)
    assert project.run()["requests"] == 0
    assert totals(project) == german


def test_a_number_keeps_its_digits_in_a_reviewers_corrections(project, provider):
    project.schema(GERMAN)
    project.records({"kept": LONG, "typed": "5"})
    project.configure(run={"max_attempts": 1, "max_reject_rate": 1})
    provider.script = lambda seen: says(seen, f'{{"total": {seen.record}, "qty": 0}}')
    project.run()
    Sheet(project).accept("kept", qty="2").accept("typed", qty="2", total="19,99").back()
    assert totals(project) == {"kept": LONG, "typed": "19.99"}
    project.sql("DROP TABLE orders")
    project.run()
    assert totals(project) == {"kept": LONG, "typed": "19.99"}


def test_a_number_keeps_its_digits_in_a_part_that_an_earlier_run_stored(project, provider):
    project.schema(GERMAN)
    project.records({"a": f"Total {LONG}\n" + "Nothing to see on this line.\n" * 200 + "The end"})
    project.configure(model={"split": 2000}, run={"concurrency": 1})

    def script(seen):
        return says(seen, f'{{"total": {LONG if LONG in seen.record else "null"}}}')

    provider.script = lambda seen: script(seen) if LONG in seen.record else error(401, "Incorrect API key")
    project.run(exit_code=1)
    provider.sent()
    provider.script = script
    project.run()
    assert not any(LONG in text for text in provider.sent())
    assert totals(project) == {"a": LONG}


def test_a_number_keeps_its_digits_in_eval(project, german):
    project.write("gold.jsonl", '{"text": "19.99", "gold": {"total": "19,99"}}')
    assert json.loads(project.cli("eval", project.file, "--gold", "gold.jsonl", "--json").stdout)["f1"] == 1


def test_a_number_keeps_its_digits_in_a_look_ups_arguments(project, provider):
    project.schema("""
        @lookup
        def doubled(amount: Decimal, day: date | None = None) -> str:
            return str(amount * 2)
        class Order(BaseModel):
            total: Decimal
    """)
    calls = [("doubled", f'{{"amount": {LONG}}}'), ("doubled", {"amount": 1, "day": 86400})]
    provider.replies(Says(calls=calls), {"total": 1})
    project.run()
    right, wrong = provider.requests[-1].results.values()
    assert right["result"] == str(Decimal(LONG) * 2)
    assert wrong["message"] == "day: should be a date such as 2026-12-25, not bare digits"


def test_a_validator_that_tests_for_exactly_float_gets_one_and_the_digits_are_kept(project, provider):
    project.schema("""
        from pydantic import AfterValidator, BeforeValidator, WrapValidator

        def is_float(value):
            return type(value) is float

        def cents(value):
            return round(value * 100) if is_float(value) else value

        class Order(BaseModel):
            cents: Annotated[Decimal, BeforeValidator(cents)]
            by_class: Annotated[Decimal, BeforeValidator(lambda v: round(v * 100) if v.__class__ is float else 0)]
            untyped: Annotated[Any, AfterValidator(cents)]
            passed: Annotated[Decimal, WrapValidator(lambda v, handler: handler(v if is_float(v) else 0))]
            converted: Annotated[Decimal, BeforeValidator(lambda v: Decimal(v) if is_float(v) else 0)]
            as_text: Annotated[Decimal, BeforeValidator(lambda v: str(v) if is_float(v) else 0)]

            @model_validator(mode="before")
            @classmethod
            def copied(cls, values):
                return dict(values)
    """)
    fields = ("cents", "by_class", "untyped", "passed", "converted", "as_text")
    project.records({number: number for number in ("20.00", "19.99", "0.10", "1234567890123456.78")})
    provider.script = lambda seen: says(seen, "{" + ", ".join(f'"{name}": {seen.record}' for name in fields) + "}")
    project.run()
    assert {id: [str(row[name]) for name in fields] for id, row in project.rows().items()} == {
        id: [str(round(float(id) * 100))] * 3 + [id] * 3 for id in ("20.00", "19.99", "0.10", "1234567890123456.78")
    }
