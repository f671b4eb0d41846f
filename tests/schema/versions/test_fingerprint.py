"""Which edits make stored rows stale."""

import json

import pytest

from extract import Pipeline
from extract.schema.asking.brief import Brief

SCHEMA = '''
from pydantic import AfterValidator
LIMIT = 100
def tidy(name):
    return name.strip()
class Line(BaseModel):
    sku: str = Field(description="The code")
class Order(BaseModel):
    """An order."""
    vendor: Annotated[str, AfterValidator(tidy)]
    qty: int = Field(description="How many", ge=0)
    unit: Literal["box", "kg"] = "box"
    lines: list[Line] = []
    @field_validator("qty")
    @classmethod
    def not_too_many(cls, qty):
        assert qty < LIMIT
        return qty
@lookup
def stock(sku: str) -> int:
    return 1
'''
EXAMPLE = '{"id": 1, "text": "1 from Birch", "gold": {"vendor": "Birch", "qty": 1}}'


def fingerprint(project, old="", new=""):
    assert old in SCHEMA
    project.schema(SCHEMA.replace(old, new))
    return Brief.load(Pipeline.load(project.file)).fingerprint


def test_a_fingerprint_is_the_same_in_every_release(project):
    """If this fails after an upgrade, every user's rows would go stale. Mend the code, not the value."""
    assert fingerprint(project) == "3c124a2ccb419335afe9ffd13956fb52"


def test_no_release_changes_the_fingerprint_of_enums_tags_hidden_fields_or_numbers_in_examples(project):
    project.schema("""
        from pydantic.json_schema import SkipJsonSchema
        class Size(int, Enum):
            SMALL = 1
            LARGE = 2
        class Cash(BaseModel):
            kind: Literal["cash"] = "cash"
        class Card(BaseModel):
            kind: Literal["card"] = "card"
        class Order(BaseModel):
            size: Size
            paid: Cash | Card = Field(discriminator="kind")
            total: Decimal
            other: Any
            slug: SkipJsonSchema[str] = ""
    """)
    gold = '{"size": 1, "paid": {"kind": "cash"}, "total": 1.50, "other": [1.50, 1e3]}'
    project.configure(examples=project.write("examples.jsonl", f'{{"text": "Paid", "gold": {gold}}}').name)
    assert Brief.load(Pipeline.load(project.file)).fingerprint == "13de483d029dc1281aa102c41b98a9c5"


def test_no_release_changes_the_fingerprint_of_a_json_schemas_named_choices(project):
    named = {"oneOf": [{"const": 1, "title": "Low"}, {"const": 2, "title": "High"}]}
    schema = {"properties": {"size": named}, "if": {"properties": {"size": named}}, "then": {"required": ["size"]}}
    project.configure(schema=project.write("order.json", json.dumps(schema)).name)
    assert Brief.load(Pipeline.load(project.file)).fingerprint == "48c3ca6b8820011ac802d06c641fff41"


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 100", "# A comment.\n\nLIMIT = (\n    100\n)  # Another."),
        ('description="How many", ge=0', "ge=0,\n description='How  many'"),
        ("        assert qty", '        """Why."""\n        assert qty'),
        ("    return 1", "    return 2"),
        ("@lookup\n", "@lookup(timeout=3)\n"),
        ("LIMIT = 100", "LIMIT = 100\nUNUSED = 1"),
        ('"box", "kg"', '"kg", "box"'),
        ("Line", "Item"),
    ],
)
def test_an_edit_that_means_nothing_keeps_the_fingerprint(project, old, new):
    assert fingerprint(project) == fingerprint(project, old, new)


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("How many", "How many boxes"),
        ("The code", "The bar code"),
        ("An order.", "A purchase."),
        ("ge=0", "ge=1"),
        ("ge=0", "ge=0, alias='n'"),
        ("ge=0", "ge=0, examples=[12]"),
        ("qty: int", "qty: int | None"),
        ('= "box"', '= "kg"'),
        ('"box", "kg"', '"box", "kg", "m"'),
        ("qty < LIMIT", "qty <= LIMIT"),
        ("LIMIT = 100", "LIMIT = 200"),
        ("name.strip()", "name.title()"),
        ("AfterValidator(tidy)", "AfterValidator(tidy), Verbatim"),
        ("class Line(BaseModel)", "class Line(BaseModel, str_to_upper=True)"),
        ("    lines:", "    note: str | None = None\n    lines:"),
    ],
)
def test_an_edit_that_matters_changes_the_fingerprint(project, old, new):
    assert fingerprint(project) != fingerprint(project, old, new)


def test_the_fingerprint_counts_instructions_and_examples_and_not_the_model(project):
    plain = fingerprint(project)
    project.configure(model={"name": "other", "max_output_tokens": 9}, run={"max_attempts": 1})
    assert fingerprint(project) == plain
    project.configure(instructions="Count boxes.")
    instructed = fingerprint(project)
    project.configure(examples=project.write("examples.jsonl", EXAMPLE).name)
    shown = fingerprint(project)
    project.write("examples.jsonl", EXAMPLE.replace("Birch", "Cedar"))
    assert len({plain, instructed, shown, fingerprint(project)}) == 4
