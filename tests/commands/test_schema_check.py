import shlex

import pytest

from tests.support.needs import ROOT
from tests.support.project import IMPORTS, ORDER, orders
from tests.support.sheets import Sheet

FIRST_LINE = IMPORTS.count("\n") + 1


def check(project, file="order.py"):
    return " ".join(project.cli("schema", "check", file).stdout.split())


def test_schema_check_shows_tables_the_prompt_and_rules_beyond_strict_mode(project):
    shown = check(project, ROOT / "schemas/invoice.py")
    assert "vendor__name text never null vendor__email text issued date" in shown
    assert "Child table <table>__items column type description text" in shown
    assert "What to extract: An invoice that asks us to pay." in shown
    openai, anthropic = shown.partition("Strict mode")[2].split("Anthropic")
    assert "`total`: decimal_places" in openai
    assert "`items`: minItems" in anthropic
    assert "minItems" not in openai


def test_schema_check_of_a_pipeline_shows_its_table_and_instructions(project, provider):
    project.configure(instructions="Count boxes, not items.", source={"keep": ["day"]})
    shown = check(project, project.file)
    assert "Table orders" in shown
    assert "day text from the source" in shown
    assert "Count boxes, not items." in shown
    assert not provider.requests
    assert not (project.folder / "extract.db").exists()


def test_schema_check_shows_look_ups(project):
    assert "It may look up `shipping_quote`" in check(project, ROOT / "schemas/support.py")


def test_schema_check_names_what_rules_strict_mode_out(project):
    project.schema("class Order(BaseModel):\n    sizes: dict[str, int]")
    assert check(project).count("not possible, so the function is sent without it. `sizes` has free-form keys") == 2


@pytest.mark.parametrize(
    ("code", "line", "message"),
    [
        ("class Order(BaseModel):\n    qty int", 1, "SyntaxError"),
        ("class Order(BaseModel):\n    qty: Integer", 1, "Integer"),
        ("class Order(BaseModel):\n    a: int\n    qty: 'Integer'", 2, "Integer"),
        ("import no_such_module", 0, "No module named 'no_such_module'"),
        ("raise SystemExit(3)", 0, "SystemExit"),
        ("class Box: ...\nclass Order(BaseModel):\n    box: Box", 1, "Unable to generate"),
        ("class Order(BaseModel):\n    a: str = Field(pattern='(')", 0, "regex"),
        ("class Order(BaseModel):\n    date: date = Field(description='x')", 1, "hides the type"),
        ("class Order(BaseModel):\n    date: date | None = None", 1, "hides the type"),
        ("from typing import Callable\nclass Order(BaseModel):\n    f: Callable", None, "Callable"),
        ("x = 1", None, "defines no pydantic model"),
        ("class Order(BaseModel): ...", None, "has no named fields"),
        ("class A(BaseModel):\n    a: int\nclass B(BaseModel):\n    b: int", None, '"order.py:B"'),
        ("from pydantic import SecretStr\nclass Order(BaseModel):\n    a: SecretStr", None, "asterisks"),
    ],
)
def test_schema_check_names_the_file_and_line_of_a_broken_schema(project, provider, code, line, message):
    project.schema(code)
    for words in (("schema", "check", "order.py"), ("run", project.file)):
        stderr = project.cli(*words, exit_code=2).stderr
        assert message in stderr
        assert ("order.py" if line is None else f"order.py line {FIRST_LINE + line}:") in stderr
    assert not provider.requests


@pytest.mark.parametrize(
    ("file", "message"),
    [("absent.py", "No such file"), ("input.csv", "is not a schema"), ("order.py:Ordr", "Did you mean `Order`?")],
)
def test_schema_check_refuses_a_file_that_is_no_schema(project, file, message):
    assert message in project.cli("schema", "check", file, exit_code=2).stderr


QUOTED = "class Order(BaseModel):\n    vendor: Annotated[str, Verbatim]\n    qty: int"


def test_schema_check_lists_the_failing_rows_with_a_command_that_exports_them(db_project, provider):
    db_project.schema(QUOTED)
    db_project.records({"good": "2 from Acme", "it's bad": "3 from Birch"})
    db_project.run()
    provider.sent()
    # As if a looser rule had let it in.
    db_project.sql("UPDATE extract_rows SET answer = replace(answer, 'Birch', 'Cedar')")
    before = db_project.dump()
    count, row, command = db_project.cli("schema", "check", db_project.file).stdout.splitlines()[-3:]
    assert count == "Stored rows that fail validation today: 1 of 2"
    assert row.startswith("  it's bad: vendor:")
    assert (db_project.dump(), provider.sent()) == (before, [])
    sheet = Sheet(db_project, "failing-1.csv", *shlex.split(command)[-2:])
    assert sheet["it's bad"]["_problem"].startswith("vendor:")
    sheet.accept("it's bad").back()
    assert "today: 0 of 2" in check(db_project, db_project.file)


def test_schema_check_lists_only_the_first_stale_rows(project):
    project.records(orders(25))
    project.run()
    project.schema(ORDER + "    city: str\n")
    shown = check(project, project.file)
    assert (shown.count("city: a value is required"), "25 of 25" in shown) == (20, True)
    assert "And 5 more stale rows" in shown


def test_a_database_that_cannot_be_read_does_not_fail_the_check(project):
    project.run()
    project.sql("UPDATE extract_version SET version_num = '9999'")
    assert "The stored rows were not checked" in project.cli("schema", "check", project.file).stderr
