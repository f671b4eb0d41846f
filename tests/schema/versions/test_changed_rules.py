"""Edits outside the schema file's own validators: other modules, classes in functions, and unseen constraints."""

import json
import shutil
import subprocess
import sys
from datetime import date
from typing import Annotated, ClassVar

import pytest
from pydantic import AfterValidator, BaseModel, create_model, field_validator

import extract
from extract import Pipeline
from extract.schema.asking.brief import Brief
from extract.schema.loaders.load import schema_of_class
from tests.support.project import IMPORTS

FILES = {
    "order.py": IMPORTS
    + """
import datetime as dt
from pydantic import AfterValidator, PlainSerializer, StringConstraints
import money
from checks.names import tidy
from parts import *

SHORT = {"a": 1}
SHORT["b"] = 2
if True:
    MOST = 100

class Order(Base):
    LEAST: ClassVar[int] = 0
    vendor: Annotated[str, AfterValidator(tidy), StringConstraints(pattern="^[A-Z]")]
    qty: Annotated[int, AfterValidator(money.in_cents), Field(lt=10**9)]
    code: Annotated[str, StringConstraints(to_upper=True), PlainSerializer(lambda v: v[:3])] = ""
    day: date | None = Field(None, ge=dt.date(2020, 1, 1), le=dt.date.today())
    lines: list[Line] = []

    @field_validator("qty")
    @classmethod
    def in_range(cls, qty):
        from late import ODD
        assert cls.LEAST <= qty < MOST**3 and qty not in (*SHORT.values(), ODD)
        return qty

@lookup
def stock(sku: str) -> int:
    return money.unused()
""",
    "money.py": '''
from math import floor as rounded
RATE = 1
SEEN = []
def in_cents(amount: int) -> int:
    """Convert."""
    SEEN.append(amount)
    return rounded(amount * RATE)
def unused():
    return 7
''',
    "late.py": "ODD = 13",
    "checks/__init__.py": "",
    "checks/words.py": "BANNED = {'test', 'none'}",
    "checks/names.py": """
from . import words
STEPS = []
def step(function):
    STEPS.append(function)
    return function
@step
def stripped(name):
    return name.strip()
def tidy(name):
    assert name not in words.BANNED
    for change in STEPS:
        name = change(name)
    return name
""",
    "parts.py": """
from typing import Annotated, ClassVar
from pydantic import AfterValidator, BaseModel, computed_field, model_validator
def at_most(limit):
    return lambda size: min(size, limit)
class Line(BaseModel):
    size: Annotated[int, AfterValidator(at_most(5))]
    @computed_field
    @property
    def area(self) -> int:
        return self.size**2
class Base(BaseModel):
    @model_validator(mode="after")
    def whole(self) -> "Base":
        assert self.is_fine()
        return self
    def is_fine(self):
        return self.qty != 77
""",
}


@pytest.fixture
def edit(project):
    """Writes the files, with one edit in the file that has that text."""

    def write(old="", new=""):
        assert not old or sum(old in source for source in FILES.values()) == 1
        for name, source in FILES.items():
            project.write(name, source.replace(old, new))

    write()
    return write


def definition(project):
    return Brief.load(Pipeline.load(project.file)).definition


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        ("RATE = 1", "RATE = 100", "qty"),
        ("floor as", "ceil as", "qty"),
        ("ODD = 13", "ODD = 17", "qty"),
        ('SHORT["b"] = 2', 'SHORT["b"] = 3', "qty"),
        ("MOST = 100", "MOST = 200", "qty"),
        ("[int] = 0", "[int] = 1", "qty"),
        ("lt=10**9", "lt=10**8", "qty"),
        ("'test', ", "", "vendor"),
        ("name.strip()", "name.title()", "vendor"),
        ("^[A-Z]", "^[A-Y]", "vendor"),
        ("to_upper", "to_lower", "code"),
        ("v[:3]", "v[:4]", "code"),
        ("2020, 1, 1", "2021, 1, 1", "day"),
        ("at_most(5)", "at_most(6)", "lines.size"),
        ("min(size", "max(size", "lines.size"),
        ("size**2", "size**3", "lines"),
        ("!= 77", "!= 78", ""),
    ],
)
def test_an_edit_of_a_rule_changes_the_fingerprint_and_only_its_own_field(project, edit, old, new, fields):
    before = definition(project)
    was = before.fingerprint, before.version.fields
    edit(old, new)
    after = definition(project)
    assert after.fingerprint != was[0]
    assert [".".join(path) for path in was[1] if was[1][path] != after.version.fields[path]] == fields.split()


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"""Convert."""', '"""Into cents."""\n    # As the bank does.'),
        ("RATE = 1", "\n\nimport os\nRATE = (\n    1\n)  # For now."),
        ("amount: int) -> int", "amount: float)"),
        ("return 7", "return 8"),
        ("'test', 'none'", '"test",\n"none",\n'),
        ("def at_most", "OTHER = 1\n\n\ndef at_most"),
        ("ODD = 13", "ODD = 13\nif __name__ == '__main__':\n    ODD = 1"),
    ],
)
def test_an_edit_that_changes_no_result_keeps_the_fingerprint(project, edit, old, new):
    before = definition(project).fingerprint
    edit(old, new)
    assert definition(project).fingerprint == before


@pytest.mark.exhaustive
def test_the_fingerprint_is_the_same_in_another_folder_process_and_day(project, edit, tmp_path_factory):
    copy = shutil.copytree(project.folder, tmp_path_factory.mktemp("elsewhere") / "copy")
    script = f"""
from extract import Pipeline
from extract.schema.asking.brief import Brief
print(Brief.load(Pipeline.load({str(copy / "orders.toml")!r})).fingerprint)
"""
    told = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    brief = Brief.load(Pipeline.load(project.file))
    assert told.strip() == brief.fingerprint
    assert str(date.today().year) not in str(brief.definition.rules["day",])


@pytest.mark.parametrize(
    "member",
    [
        '{"type": "object", "patternProperties": {"^a": {"maxLength": 5}}}',
        '{"type": "array", "contains": {"const": 1}, "minContains": 5}',
        '{"$ref": "#/$defs/count", "maximum": 5}',
        '{"type": "integer", "anyOf": [{"maximum": 5}, {"minimum": 90}]}',
    ],
)
def test_any_constraint_of_a_json_schema_counts(project, member):
    def fingerprint(member):
        schema = {"properties": {"a": json.loads(member)}, "$defs": {"count": {"type": "integer"}}}
        project.configure(schema=project.write("order.json", json.dumps(schema)).name)
        return definition(project).fingerprint

    assert fingerprint(member) != fingerprint(member.replace("5", "6"))


def test_an_edited_helper_makes_rows_stale_and_refresh_redoes_them(project, provider, edit):
    provider.script = lambda seen: {"vendor": "Acme", "qty": 50}
    project.run()
    edit("RATE = 1", "RATE = 100")
    assert project.status()["stale"] == project.run()["stale"] == 1
    assert project.run("--refresh")["stale"] == 0
    assert project.column("qty") == {"a": 5000}


def as_release_2_left_it(project, monkeypatch):
    """That release's fingerprints had no rules, and its databases no baseline."""
    with monkeypatch.context() as patch:
        patch.setattr("extract.schema.loaders.python.PythonSchema.rules", lambda self: {})
        project.run()
    project.sql("UPDATE extract_pipelines SET baseline = NULL")


def test_an_upgrade_makes_no_row_stale_and_a_later_edit_does(db_project, provider, monkeypatch):
    project = db_project
    for name, source in FILES.items():
        project.write(name, source.replace("@lookup", ""))
    provider.script = lambda seen: {"vendor": "Acme", "qty": 50}
    as_release_2_left_it(project, monkeypatch)
    project.records({"a": "2 from Acme", "twin": "2 from Acme"})
    assert project.status()["stale"] == project.run("--dry-run")["stale"] == 0
    summary = project.run()
    assert (summary["stale"], summary["requests"], summary["reused"]) == (0, 0, 1)
    assert project.run("--refresh")["requests"] == 0

    project.write("money.py", FILES["money.py"].replace("RATE = 1", "RATE = 100"))
    assert project.run()["stale"] == 2
    project.write("money.py", FILES["money.py"])
    assert project.run()["stale"] == 0
    project.write("money.py", FILES["money.py"].replace("RATE = 1", "RATE = 100"))
    provider.script = lambda seen: {"vendor": "Birch", "qty": 50}
    assert project.run("--fill")["stale"] == 0
    assert (project.column("qty")["a"], project.column("vendor")["a"]) == (5000, "Acme")


@pytest.mark.exhaustive
@pytest.mark.parametrize("run_before_the_edit", [True, False])
def test_a_rename_across_the_upgrade_makes_no_row_stale(project, provider, edit, monkeypatch, run_before_the_edit):
    provider.script = lambda seen: {"vendor": "Acme", "qty": 50}
    as_release_2_left_it(project, monkeypatch)
    if run_before_the_edit:
        project.run()
    for old, new in (("qty", "count"), ("count", "amount_due")):
        for name in ("order.py", "parts.py"):
            project.write(name, FILES[name].replace("qty", new))
        project.cli("schema", "rename", project.file, old, new)
        assert (project.run()["stale"], project.column(new)) == (0, {"a": 50})
    project.write("money.py", FILES["money.py"].replace("RATE = 1", "RATE = 100"))
    assert project.run()["stale"] == 1


def test_a_learned_model_from_before_the_upgrade_is_current_until_an_edit(project, edit, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("extract.schema.loaders.python.PythonSchema.rules", lambda self: {})
        released = definition(project).fingerprint
    brief = Brief.load(Pipeline.load(project.file))
    baseline, learned_today = brief.definition.rule_hashes, brief.portable_fingerprint
    assert brief.is_as_when(released)
    brief.count_from(baseline)
    assert brief.is_as_when(released)
    assert brief.is_as_when(learned_today)
    edit("RATE = 1", "RATE = 100")
    brief = Brief.load(Pipeline.load(project.file))
    assert not brief.is_as_when(learned_today)
    brief.count_from(baseline)
    assert not brief.is_as_when(released)


def order_class(rate, seen, least=0):
    class Order(BaseModel):
        LEAST: ClassVar[int] = least
        vendor: str
        qty: int

        @field_validator("qty")
        @classmethod
        def in_cents(cls, qty):
            seen.append(qty)
            return max(qty * rate, cls.LEAST)

    return Order


def test_apply_notices_an_edit_of_a_class_inside_a_function(project, provider):
    def quantities(schema, **keys):
        keys |= {"model": "scripted", "base_url": provider.url, "database": project.database}
        return [order.qty for order in extract.apply(["2 from Acme"], schema, **keys).objects]

    seen = []
    assert quantities(order_class(1, seen)) == quantities(order_class(1, seen), refresh=True) == [2]
    assert len(provider.requests) == 1
    quantities(order_class(100, seen), refresh=True)
    assert len(provider.requests) == 2


def test_classes_with_no_place_in_a_module_are_told_apart_by_their_code():
    def made(change):
        return create_model("Order", qty=(Annotated[int, AfterValidator(change)], ...))

    without_source = [eval(f"lambda qty: qty * {rate}") for rate in (4, 5)]
    changes = [lambda qty: qty * 2, lambda qty: qty * 3, abs, round, *without_source]
    classes = [*map(made, changes), order_class(1, []), order_class(1, [], least=1)]
    fingerprints = [Brief(schema_of_class(model)).fingerprint for model in classes]
    assert len(set(fingerprints)) == len(classes)
    assert Brief(schema_of_class(made(lambda qty: qty * 2))).fingerprint == fingerprints[0]
