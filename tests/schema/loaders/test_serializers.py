"""Serializers, hidden fields and secrets: what gets a column, and what it holds."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

IMPORTS = """
from pydantic import PlainSerializer, Secret, SecretStr, field_serializer, model_serializer
from pydantic.json_schema import SkipJsonSchema
"""
SLUG = """
class Order(BaseModel):
    vendor: str
    slug: SkipJsonSchema[str] = ""

    @model_validator(mode="after")
    def fill(self):
        self.slug = self.vendor.lower()
        return self
"""


def stored(project, provider, schema, answer):
    project.schema(IMPORTS + schema)
    provider.replies(answer)
    project.run()
    assert not project.rejects()
    return {name: value for name, value in project.rows()["a"].items() if not name.startswith("_")}


def with_serializers(cases):
    fields = (f"    f{n}: Annotated[{case[0]}, PlainSerializer({case[1]})]\n" for n, case in enumerate(cases))
    return "class Order(BaseModel):\n" + "".join(fields), {f"f{n}": case[2] for n, case in enumerate(cases)}


def test_a_column_holds_the_validated_value_and_not_a_way_to_show_it(db_project, provider):
    cases = [
        ("bool", "lambda v: 'yes' if v else 'no'", False, False),
        ("int", "lambda v: v / 100", 1999, 1999),
        ("int", "lambda v: v / 100", 2000, 2000),
        ("Decimal", "lambda v: float(v)", "12345678901234567.89", Decimal("12345678901234567.89")),
        ("Decimal", "lambda v: f'{v / 100:,.2f}'", 99900, 99900),
        ("Decimal", "lambda v: f'{v / 100:,.2f}'", 125000, 125000),
        ("float", "lambda v: f'{v:,.0f}'.replace(',', '.')", 12500, 12500),
        ("datetime", "lambda v: v.strftime('%FT%TZ')", "2024-01-15T10:00+02:00", datetime(2024, 1, 15, 8, tzinfo=UTC)),
        ("datetime", "lambda v: v.strftime('%F')", "2024-01-15T14:30Z", datetime(2024, 1, 15, 14, 30, tzinfo=UTC)),
    ]
    assert list(stored(db_project, provider, *with_serializers(cases)).values()) == [case[3] for case in cases]


def test_a_serializers_value_is_stored_where_it_suits_the_column(db_project, provider):
    cases = [
        ("str", "lambda v: v.upper()", "acme", "ACME"),
        ("bool", "lambda v: 'yes' if v else 'no', return_type=str", False, "no"),
        ("int", "lambda v: v / 100, return_type=float", 1999, 19.99),
        ("float", "lambda v: v * 100, return_type=int", 20, 2000),
        ("Decimal", "lambda v: round(v, 1)", 1.26, Decimal("1.3")),
        ("Decimal", "lambda v: f'{v:.1f}'", 1.26, Decimal("1.3")),
        ("Decimal", "lambda v: v / 100", 1999, Decimal("19.99")),
        ("datetime", "lambda v: v.date(), return_type=date", "2024-01-15T14:30Z", date(2024, 1, 15)),
        ("list[str]", "lambda v: ','.join(v), return_type=str", ["a", "b"], "a,b"),
    ]
    assert list(stored(db_project, provider, *with_serializers(cases)).values()) == [case[3] for case in cases]


def test_a_model_that_is_serialized_as_text_still_gives_its_columns_their_values(project, provider):
    schema = """
class Money(BaseModel):
    cents: int
    currency: str

    @model_serializer
    def shown(self):
        return f"{self.cents / 100} {self.currency}"

class Order(BaseModel):
    total: Money
    fees: list[Money]
"""
    answer = {"total": {"cents": 1999, "currency": "EUR"}, "fees": [{"cents": 5, "currency": "USD"}]}
    assert stored(project, provider, schema, answer) == {"total__cents": 1999, "total__currency": "EUR"}
    assert [list(row.values()) for row in project.table("orders__fees")] == [["a", 0, 5, "USD"]]


@pytest.mark.parametrize(
    "schema",
    [
        SLUG,
        SLUG.replace(
            'slug: SkipJsonSchema[str] = ""',
            'slug: str = ""\n    model_config = ConfigDict(json_schema_extra=lambda s: s["properties"].pop("slug"))',
        ),
    ],
    ids=["SkipJsonSchema", "json_schema_extra"],
)
def test_a_hidden_field_is_stored_and_not_asked_for(project, provider, schema):
    assert stored(project, provider, schema, {"vendor": "Acme"}) == {"vendor": "Acme", "slug": "acme"}
    assert "slug" not in json.dumps(provider.requests[0].body)


def test_a_table_from_before_hidden_fields_had_columns_gains_one_for_free(db_project, provider):
    stored(db_project, provider, SLUG, {"vendor": "Acme"})
    db_project.sql("ALTER TABLE orders DROP COLUMN slug")
    db_project.sql("UPDATE extract_tables SET kinds = :kinds", kinds='{"vendor": "text"}')
    db_project.records({"a": "2 from Acme", "b": "3 from Acme"})
    assert db_project.run()["requests"] == 1
    assert db_project.column("slug") == {"a": None, "b": "acme"}
    assert db_project.column("_stale") == {"a": False, "b": False}

    db_project.sql("ALTER TABLE orders DROP COLUMN slug")
    assert db_project.run()["requests"] == 0
    assert db_project.column("slug") == {"a": "acme", "b": "acme"}


def test_a_hidden_field_gives_way_to_a_kept_column_of_its_name(project, provider):
    project.configure(source={"keep": ["slug"]})
    project.records([("a", "2 from Acme", "from-the-file")], header=("id", "text", "slug"))
    assert stored(project, provider, SLUG, {"vendor": "Acme"}) == {"vendor": "Acme", "slug": "from-the-file"}


def test_a_hidden_value_that_no_column_holds_costs_no_row(project, provider):
    project.schema(IMPORTS + "class Order(BaseModel):\n    vendor: str\n    key: SkipJsonSchema[int] = 2**100")
    assert "A hidden field is stored as null where key" in project.run()["stderr"]
    assert (project.column("vendor"), project.column("key")) == ({"a": "Acme"}, {"a": None})


def test_a_hidden_secret_or_function_gets_no_column(project, provider):
    schema = """
from collections.abc import Callable

class Login(BaseModel):
    key: SecretStr = SecretStr("k")

class Order(BaseModel):
    vendor: str
    token: SkipJsonSchema[SecretStr] = SecretStr("t")
    login: SkipJsonSchema[Login] = Login()
    hook: SkipJsonSchema[Callable | None] = None
"""
    assert stored(project, provider, schema, {"vendor": "Acme"}) == {"vendor": "Acme"}


@pytest.mark.parametrize("secret", ["Secret[str]", "Secret[int] | None", "list[Secret[date]]"])
def test_a_secret_type_is_refused(project, provider, secret):
    project.schema(f"{IMPORTS}class Order(BaseModel):\n    vendor: {secret}")
    assert "stored as asterisks" in project.run(exit_code=2)["message"]
    assert not provider.requests


BY_VALUE = "lambda v: v // 100 if v % 100 == 0 else v / 100"


def test_a_serializer_whose_type_depends_on_the_value_gives_its_column_one_unit(project, provider):
    cases = [
        ("int", BY_VALUE, 1999, 1999),
        ("int", BY_VALUE, 2000, 2000),
        ("int", "lambda v: v // 1000 if v % 1000 == 0 else f'{v / 1000}k'", 2000, 2000),
        ("int", "lambda v: v // 100", 2000, 20),
        ("int", "lambda v: {2000: 7}[v]", 2000, 7),
        ("int", f"{BY_VALUE}, return_type=int | float", 2000, 20.0),
    ]
    assert list(stored(project, provider, *with_serializers(cases)).values()) == [case[3] for case in cases]


def test_a_models_serializer_whose_type_depends_on_the_value_gives_its_items_one_unit(project, provider):
    schema = f"""
class Fee(BaseModel, frozen=True):
    cents: int

    @model_serializer
    def shown(self):
        return {{"cents": ({BY_VALUE})(self.cents)}}

class Order(BaseModel):
    total: Fee
    fees: list[Fee]
"""
    answer = {"total": {"cents": 2000}, "fees": [{"cents": 1999}, {"cents": 2000}]}
    assert stored(project, provider, schema, answer) == {"total__cents": 2000}
    assert [row["cents"] for row in project.table("orders__fees")] == [1999, 2000]


def with_validator(annotation):
    return f"{IMPORTS}from pydantic import AfterValidator\nclass Order(BaseModel):\n    vendor: {annotation}"


def test_a_secret_type_as_a_validator_is_refused(project, provider):
    project.schema(with_validator("Annotated[str, AfterValidator(SecretStr)]"))
    assert "stored as asterisks" in project.run(exit_code=2)["message"]
    assert not provider.requests


def test_a_secret_that_a_validator_makes_is_a_reject_and_no_asterisks(project):
    project.schema(with_validator("Annotated[str, AfterValidator(lambda v: SecretStr(v))]"))
    project.run(exit_code=None)
    assert project.rejects()["a"]["reason"] == "validator_error"
    assert "stored as asterisks" in project.rejects()["a"]["problems"]


@pytest.mark.parametrize(
    ("marks", "value"),
    [
        ("AfterValidator(SecretStr), PlainSerializer(lambda v: v.get_secret_value(), return_type=str)", "Acme"),
        ("AfterValidator(lambda v: '*' * 10)", "**********"),
    ],
)
def test_a_revealed_secret_and_a_mask_of_the_users_own_are_stored(project, provider, marks, value):
    schema = with_validator(f"Annotated[str, {marks}]")
    assert stored(project, provider, schema, {"vendor": "Acme"}) == {"vendor": value}
