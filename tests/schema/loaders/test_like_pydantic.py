"""What is stored is what pydantic validated.

Schemas are put together from the features that people use. Each row of a run is compared with the instance that plain
pydantic makes of the same JSON. The only differences allowed are the rules under Normalising in docs/schemas.md.
"""

import os
import random
import re
import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from enum import Enum
from types import ModuleType
from uuid import UUID

import pytest
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from tests.support.project import IMPORTS, Project
from tests.support.wire import Says

SCHEMAS = int(os.environ.get("EXTRACT_TEST_SCHEMAS", "15"))
RECORDS = 12
COMMON = """
from datetime import timedelta
from enum import IntEnum
from pydantic import (
    AfterValidator, AliasChoices, AwareDatetime, BeforeValidator, HttpUrl, PlainSerializer, PlainValidator, StrictInt,
    StringConstraints, WrapSerializer, WrapValidator, computed_field, field_serializer, model_serializer,
)
from pydantic.json_schema import SkipJsonSchema

class Size(IntEnum):
    SMALL = 1
    LARGE = 2

class Color(str, Enum):
    RED = "r"
    BLUE = "blue"

class Cash(BaseModel):
    kind: Literal["cash"] = "cash"
    change: Decimal | None = None

class Card(BaseModel):
    kind: Literal["card"] = "card"
    last4: str

def german(value):
    return value.replace(".", "").replace(",", ".") if isinstance(value, str) else value

def day_first(value):
    return "-".join(reversed(value.split("."))) if isinstance(value, str) else value

def or_none(value, handler):
    try:
        return handler(value)
    except ValueError:
        return None
"""


@dataclass(frozen=True)
class Type:
    annotation: str
    # As JSON, so that a number has its spelling. Some are not valid.
    answers: tuple[str, ...]
    # Serializers that show a value as something that its column cannot hold.
    shown_as: tuple[str, ...] = ()


def typed(annotation, answers, *shown_as):
    return Type(annotation, tuple(answers.split("  ")), shown_as)


AMOUNTS = '19.99  1.5  1.50  20  20.0  -0.07  1e3  1234.567  "7.25"'
DATES = '"2024-01-15"  "1999-12-31"  "2024-02-29T00:00:00"'
MOMENTS = '"2024-01-15T14:30:00Z"  "2024-07-01T23:59:59.25+02:00"  "2024-01-15 09:30"'
PAYMENTS = '{"kind": "cash", "change": 0.50}  {"kind": "card", "last4": "0042"}  {"kind": "cash"}'
TYPES = [
    typed("str", '"Acme"  " two words "  "Café"  "007"  ""', "[v]"),
    typed("Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, max_length=4)]", '" ab "  "x"'),
    typed("Annotated[str, AfterValidator(lambda v: v.title())]", '"acme ltd"  "x"'),
    typed("Annotated[str, BeforeValidator(lambda v: str(v))]", '"a"  7  19.99  true'),
    typed("int", '1999  2000  0  -3  "12"', "v / 100", "f'{v} pcs'"),
    typed("Annotated[int, Field(ge=1, multiple_of=2)]", "2  40  6  8  3"),
    typed("StrictInt", '1  2  3  4  "5"'),
    typed("Annotated[int, BeforeValidator(lambda v: round(v * 100))]", "19.99  1.50  3"),
    typed("Annotated[int | None, WrapValidator(or_none)]", '1  "many"  2.5'),
    typed("float", AMOUNTS, "f'{v:.0%}'"),
    typed("Annotated[float, BeforeValidator(german)]", '19.99  1.50  "1.250,5"'),
    typed("bool", 'true  false  "no"  1', "'yes' if v else 'no'"),
    typed("Decimal", AMOUNTS, "f'EUR {v}'"),
    typed("Annotated[Decimal, Field(gt=-1, decimal_places=2)]", AMOUNTS),
    typed("Annotated[Decimal, BeforeValidator(german)]", AMOUNTS + '  "1.250,50"', "f'{v} EUR'"),
    typed("Annotated[Decimal, WrapValidator(lambda v, handler: handler(german(v)))]", AMOUNTS),
    typed("Annotated[Decimal, PlainValidator(lambda v: Decimal(str(german(v))))]", AMOUNTS),
    typed("Annotated[Decimal, AfterValidator(lambda v: v * 2)]", AMOUNTS),
    typed("date", DATES, "v.strftime('%d.%m.%Y')"),
    typed("Annotated[date, BeforeValidator(day_first)]", '"15.01.2024"  "2024-01-15"'),
    typed("datetime", MOMENTS, "v.strftime('%Y-%m-%d')", "int(v.timestamp())"),
    typed("AwareDatetime", MOMENTS, "v.strftime('%Y-%m-%d %H:%M')"),
    typed("time", '"14:30"  "13:05:59"', "v.strftime('%I:%M')", "v.strftime('%H%M')"),
    typed("timedelta", '"PT90M"  "P2D"'),
    typed("UUID", '"00000000-0000-0000-0000-00000000002A"', "v.int"),
    typed("HttpUrl", '"https://shop.example"  "http://a.example/b?c=1"'),
    typed("Size", "1  2  2  1  3", "Size(v).name"),
    typed("Color", '"r"  "blue"'),
    typed("Literal['a', 'B', 3]", '"a"  "B"  3'),
    typed("int | str", '1  "1"  "x"'),
    typed("int | float", "1  1.5  2.50"),
    typed("Decimal | str", '19.99  1.50  "19.99"  "n/a"'),
    typed("float | Decimal", '19.99  1.50  "19.99"'),
    typed("date | str", '"2024-01-15"  "soon"  "20240115"'),
    typed("Any", '19.99  1.50  "x"  [1.10, {"a": 2.5}]'),
    typed("list[Annotated[Decimal, BeforeValidator(german)]]", '[]  [1.5, 1.50, "1,5"]'),
    typed("dict[str, Decimal]", '{}  {"net": 19.99, "tax": 3.80}'),
    typed("tuple[int, float]", "[1, 2.50]"),
    typed("set[int]", "[1, 1]"),
    typed("Cash | Card", PAYMENTS),
    typed("Annotated[Cash | Card, Field(discriminator='kind')]", PAYMENTS),
]
MODEL_FEATURES = [
    "model_config = ConfigDict(str_strip_whitespace=True, use_enum_values=True)",
    "model_config = ConfigDict(alias_generator=lambda name: name.upper(), serialize_by_alias=True, extra='forbid')",
    "@model_validator(mode='before')\n@classmethod\ndef copied(cls, data): return dict(data)",
    "@model_validator(mode='wrap')\n@classmethod\ndef wrapped(cls, data, handler): return handler(data)",
    "@field_validator('*', mode='before')\n@classmethod\ndef blank(cls, v): return None if v == '' else v",
    "@computed_field\n@property\ndef has_f0(self) -> bool: return bool(self.f0)",
    "slug: SkipJsonSchema[str] = ''\n@model_validator(mode='after')\ndef fill(self):\n"
    "    self.slug = '-'.join(sorted(self.model_fields_set))\n    return self",
    "rate: SkipJsonSchema[Decimal] = Decimal('0.190')",
    "@model_serializer\ndef shown(self): return 'a summary'",
    "@model_serializer(mode='wrap')\ndef shown(self, handler): return {'inner': handler(self)}",
    "def __init__(self, **data): super().__init__(**data)",
]


class Maker:
    """Makes a schema's source. Each method gives an annotation, and a function that makes an answer's JSON."""

    def __init__(self, chance):
        self.chance, self.classes = chance, []

    def model(self, depth=0):
        chance = self.chance
        # Two of a kind would replace each other.
        features = {feature[:12]: feature for feature in chance.sample(MODEL_FEATURES, chance.randint(0, 3))}.values()
        is_upper = any("upper" in feature for feature in features)
        lines, members = [], {}
        for name in (f"f{number}" for number in range(chance.randint(1, 3) if depth else chance.randint(3, 6))):
            annotation, answer = self.member(depth)
            key, options = name.upper() if is_upper else name, []
            if chance.random() < 0.25:
                key = f"the {name}"
                options.append(chance.choice([f"alias={key!r}", f"validation_alias=AliasChoices({key!r}, 'other')"]))
            if is_optional := chance.random() < 0.25:
                annotation, options = f"{annotation} | None", [*options, "default=None"]
            lines.append(f"{name}: {annotation} = Field({', '.join(options)})")
            members[key] = answer, is_optional
        body = "\n".join([*lines, *features]).replace("\n", "\n    ")
        self.classes.append(f"class M{len(self.classes)}(BaseModel):\n    {body}\n")

        def answer():
            given = [
                (key, make()) for key, (make, optional) in members.items() if not optional or chance.random() < 0.7
            ]
            return "{" + ", ".join(f'"{key}": {value}' for key, value in given) + "}"

        return f"M{len(self.classes) - 1}", answer

    def member(self, depth):
        chance = self.chance
        if depth < 2 and chance.random() < 0.25:
            name, answer = self.model(depth + 1)
            if depth or chance.random() < 0.5:
                return name, answer
            return f"list[{name}]", lambda: f"[{', '.join(answer() for _ in range(chance.randint(0, 2)))}]"
        leaf = chance.choice(TYPES)
        annotation = leaf.annotation
        if leaf.shown_as and chance.random() < 0.6:
            wrap = chance.choice(["PlainSerializer(lambda v: {})", "WrapSerializer(lambda v, _: {}, when_used='json')"])
            annotation = f"Annotated[{annotation}, {wrap.format(chance.choice(leaf.shown_as))}]"
        return annotation, lambda: chance.choice(leaf.answers)


def columns_of(instance, prefix=""):
    """From the attributes, which no serializer touches. Nulls are left out."""
    columns, model = {}, type(instance)
    for name in (*model.model_fields, *model.model_computed_fields):
        value = getattr(instance, name)
        if is_made_up(value):
            columns |= columns_of(value, f"{prefix}{name}__")
        elif value is not None:
            columns[prefix + name] = value
    return columns


def is_made_up(value):
    return isinstance(value, BaseModel) and re.fullmatch(r"M\d+", type(value).__name__)


def is_same(stored, validated):
    if isinstance(validated, BaseModel):
        validated = dict(validated)
    if isinstance(validated, dict):
        return stored.keys() == validated.keys() and all(is_same(stored[key], validated[key]) for key in stored)
    if isinstance(validated, list | tuple | set):
        return len(stored) == len(validated) and all(map(is_same, stored, validated))
    if isinstance(validated, Enum):
        return stored == validated.value
    if isinstance(validated, Decimal) or isinstance(stored, Decimal):
        # By value, since we keep the zeros at the end that pydantic's float drops.
        return Decimal(str(stored)) == Decimal(str(validated))
    if isinstance(validated, datetime):
        return stored == (validated if validated.tzinfo else validated.replace(tzinfo=UTC))
    if isinstance(stored, date | time | UUID):
        return stored == validated
    as_json = to_jsonable_python(validated)
    return stored == as_json and isinstance(stored, bool) == isinstance(as_json, bool)


def differences(row, expected):
    stored = {name: value for name, value in row.items() if name[0] != "_" and value is not None}
    return {
        name: (stored.get(name), expected.get(name))
        for name in stored | expected
        if not (name in stored and name in expected and is_same(stored[name], expected[name]))
    }


def plain_model(source, name, monkeypatch):
    module = ModuleType("plain_schema")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(IMPORTS + source, module.__dict__)
    return getattr(module, name)


@pytest.mark.exhaustive
def test_each_row_is_what_plain_pydantic_makes_of_the_same_json(tmp_path, provider, new_database, monkeypatch):
    project, compared = Project(tmp_path, provider.url, new_database()), 0
    project.records({str(number): str(number) for number in range(RECORDS)})
    project.configure(run={"max_attempts": 1, "max_reject_rate": 1})
    for seed in range(SCHEMAS):
        maker = Maker(random.Random(f"{seed} {project.database[:6]}"))
        root, answer = maker.model()
        source, table = "\n".join([COMMON, *maker.classes]), f"t{seed}"
        answers = [answer() for _ in range(RECORDS)]
        project.schema(source)
        project.configure(table=table, schema=f"order.py:{root}")
        provider.script = lambda seen, answers=answers: Says(calls=[(seen.tools[0]["name"], answers[int(seen.record)])])
        project.run()
        rows, model = project.rows(), plain_model(source, root, monkeypatch)
        for id, given in enumerate(answers):
            case = "\n".join([*maker.classes, given])
            try:
                expected = columns_of(model.model_validate_json(given))
            except ValidationError:
                assert str(id) not in rows, case
                continue
            assert str(id) in rows, f"{case}\n{project.rejects()[str(id)]['problems']}"
            for name in [name for name in expected if name not in rows[str(id)] and isinstance(expected[name], list)]:
                children = [child for child in project.table(f"{table}__{name}") if child["_id"] == str(id)]
                for child, item in zip(children, expected.pop(name), strict=True):
                    assert not differences(child, columns_of(item)), case
            assert not differences(rows[str(id)], expected), case
            compared += 1
    assert compared > SCHEMAS * RECORDS / 2
