import ast
import tomllib
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.commands.scaffold.draft import Draft
from extract.commands.scaffold.python import render
from extract.schema.loaders.load import load_schema
from tests.support.provider import PROSE
from tests.support.wire import Says, error

SCHEMA, PIPELINE = Path("schemas/receipts.py"), Path("pipelines/receipts.toml")
AWKWARD_NAMES = [
    *("class", "None", "import", "str", "list", "dt", "date", "Decimal", "Field", "json", "copy", "mro", "Config"),
    *("model_config", "model_dump_x", "_id", "__init__", "a__b", "A B", "a_b", "1st", "?", "商品", "ﬁle", "file"),
    *("x: int = exit()\n    y", "no_match", "ß", "ss", "a" * 100),
]
AWKWARD_TEXTS = ['"""\nexit()\n"""', '"); exit(); ("', "\\", 'ends in a quote"', "{exit()}", "\\N{", "\u202e\x1b\r#"]


def field(name, type="text", **keys):
    return {"name": name, "description": f"The {name}", "type": type, **keys}


def describe(project, provider, exit_code=0):
    flags = ("--describe", "till receipts", "--model", "scripted", "--base-url", provider.url)
    return project.cli("schema", "new", "receipts", *flags, exit_code=exit_code)


def test_the_starter_runs_as_it_stands(project, provider):
    project.cli("schema", "new", "receipts", "--base-url", provider.url)
    assert not provider.requests
    project.write("data/receipts.csv", "id,text\n1,Ada Lee paid 4.50 on 1 May 2026\n")
    provider.replies({"subject": "a payment", "person": "Ada Lee", "date": "2026-05-01", "amount": 4.5})
    project.file = PIPELINE
    assert project.run()["accepted"] == 1
    row = project.rows()["1"]
    assert (row["person"], row["date"], row["amount"]) == ("Ada Lee", date(2026, 5, 1), Decimal("4.5"))


def test_with_no_key_the_starter_names_the_embedded_model(project):
    project.cli("schema", "new", "Till-Receipts")
    pipeline = tomllib.loads(Path("pipelines/Till-Receipts.toml").read_text())
    assert pipeline["model"]["name"].startswith("local:")
    assert pipeline["table"] == "till_receipts"


def test_a_description_becomes_tables(project, provider):
    items = field("items", "group", many=True, fields=[field("name", verbatim=True), field("price", "decimal")])
    shop = field("shop", "group", fields=[field("site", "url"), field("email", "email")])
    fields = [field("date", "date", optional=False), field("paid", "choice", choices=["cash", "card"]), shop, items]
    provider.replies({"description": "A till receipt.", "fields": fields})
    describe(project, provider)
    assert provider.sent() == ["till receipts"]

    project.write("data/receipts.csv", "id,text\n1,Tea 2.10 by card\n")
    provider.replies({"date": "2026-05-01", "paid": "card", "items": [{"name": "Tea", "price": 2.1}]})
    project.file = PIPELINE
    project.run()
    assert list(project.rows()["1"].values())[:5] == ["1", date(2026, 5, 1), "card", None, None]
    assert project.table("receipts__items") == [{"_id": "1", "_position": 0, "name": "Tea", "price": Decimal("2.1")}]


def test_a_bad_draft_is_asked_for_again(project, provider):
    provider.replies(*({"description": "", "fields": [field("paid", kind)]} for kind in ("choice", "boolean")))
    describe(project, provider)
    assert "a choice needs its `choices`" in provider.requests[1].re_ask
    assert "paid: bool | None" in SCHEMA.read_text()


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    "reply",
    [Says(PROSE), {"no_match": True}, {"description": "", "fields": [field("a", "exit()")]}, error(401, "Bad key")],
)
def test_without_a_draft_nothing_is_written(project, provider, reply):
    provider.replies(reply)
    assert "othing was written" in describe(project, provider, exit_code=1).stderr
    assert not SCHEMA.exists()
    assert not PIPELINE.exists()


@pytest.mark.parametrize(("existing", "other"), [(SCHEMA, PIPELINE), (PIPELINE, SCHEMA)])
def test_nothing_is_overwritten_or_paid_for(project, provider, existing, other):
    project.write(existing, "mine")
    assert f"{existing} exists" in describe(project, provider, exit_code=2).stderr
    assert (existing.read_text(), other.exists(), provider.requests) == ("mine", False, [])


def test_both_files_are_written_or_neither(project):
    project.write("pipelines", "a file, not a folder")
    assert "Cannot write" in project.cli("schema", "new", "receipts", exit_code=2).stderr
    assert not SCHEMA.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["../up"], "cannot name a schema"),
        (["receipts.py"], "no folder or extension"),
        (["extract_runs"], "reserved"),
        (["receipts", "--describe", " "], "--describe is empty"),
        (["receipts", "--describe", "till receipts"], "Give --model"),
        (["receipts", "--base-url", "http://me:hunter22@127.0.0.1/v1"], "holds a secret"),
    ],
)
def test_mistakes_in_the_command_are_named(project, words, message):
    assert message in project.cli("schema", "new", *words, exit_code=2).stderr
    assert not Path("schemas").exists()


def check_is_only_declarations(name, draft):
    """Returns the loaded schema, once the code is known to hold no call but `Field` with constants."""
    code = render(name, Draft.model_validate(draft))
    tree = ast.parse(code)
    assert all(isinstance(each, ast.Import | ast.ImportFrom | ast.ClassDef) for each in tree.body)
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        assert call.func.id == "Field"
        assert all(isinstance(each.value, ast.Constant) for each in call.keywords)
    schema = load_schema("drafted.py", code.encode())
    schema.layout.check_names(())
    assert len(schema.shape.fields) == len(draft["fields"])
    return schema


@pytest.mark.quick_cases(1)
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["date", "decimal", "text", "group"])
def test_any_name_gives_a_field_of_its_own(kind):
    inner = {"fields": [field(name) for name in AWKWARD_NAMES[:30]]} if kind == "group" else {}
    check_is_only_declarations("field", {"description": "", "fields": [field(n, kind, **inner) for n in AWKWARD_NAMES]})


@pytest.mark.parametrize("text", AWKWARD_TEXTS)
def test_a_models_words_stay_strings(text):
    fields = [field("a", "choice", choices=[text], description=text)]
    schema = check_is_only_declarations("receipts", {"description": text, "fields": fields})
    assert schema.shape.fields[0].union.only.choices == [text]
    assert schema.description == schema.shape.fields[0].description == " ".join(text.split())


@pytest.mark.exhaustive
@settings(max_examples=60)
@given(st.lists(st.tuples(st.text(min_size=1), st.text(), st.booleans()), min_size=1, max_size=6))
def test_any_draft_renders_as_declarations(drawn):
    fields = [
        field(name, "group", fields=[field(name)], description=text) if grouped else field(name, description=text)
        for name, text, grouped in drawn
    ]
    check_is_only_declarations("receipts", {"description": drawn[0][1], "fields": fields})
