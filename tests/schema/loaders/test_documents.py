"""JSON Schema files and pasted function definitions."""

import json
from datetime import date, time

import pytest

from tests.support.wire import Http

ORDER = {
    "type": "object",
    "properties": {"vendor": {"type": "string"}, "qty": {"type": "integer", "minimum": 1}},
    "required": ["vendor", "qty"],
}
NAMED = {"name": "save_order", "description": "An order."}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


def use(project, document):
    project.write("order.json", document if isinstance(document, str | bytes) else json.dumps(document))
    project.configure(schema="order.json")


def fields(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    "document",
    [
        ORDER | {"title": "save order", "description": "An order."},
        NAMED | {"parameters": ORDER},
        NAMED | {"type": "function", "strict": True, "parameters": ORDER},
        {"type": "function", "function": NAMED | {"parameters": ORDER}},
        {"tools": [{"type": "function", "function": NAMED | {"parameters": ORDER}}]},
        [NAMED | {"input_schema": ORDER}],
        {"type": "json_schema", "json_schema": NAMED | {"schema": ORDER}},
        {"response_format": {"type": "json_schema", "json_schema": NAMED | {"schema": ORDER}}},
        b"\xef\xbb\xbf" + json.dumps(NAMED | {"parameters": ORDER}).encode(),
    ],
)
def test_every_wrapping_gives_the_same_schema(project, provider, document):
    use(project, document)
    project.run()
    (tool,) = provider.requests[0].tools
    assert (tool["name"], tool["description"], tool["strict"]) == ("save_order", "An order.", True)
    assert project.column("qty") == {"a": 2}


CONSTRAINTS = [
    ({"type": "integer", "minimum": 1}, 0, 1),
    ({"type": "integer"}, 1.5, 2.0),
    ({"type": "number", "multipleOf": 0.01}, 19.999, 19.99),
    ({"type": "string", "pattern": "^(?!0)\\d+$"}, "07", "7"),
    ({"type": "string", "maxLength": 2}, "abc", "ab"),
    ({"enum": ["a", "b"]}, "c", "a"),
    ({"type": ["string", "null"], "enum": ["a"]}, "c", None),
    ({"type": "string", "nullable": True}, 1, None),
    ({"type": "string", "format": "email"}, "nobody", "ada@mail.example"),
    ({"type": "string", "format": "date"}, "2026-02-30", "2026-02-28"),
    ({"type": "string", "format": "time"}, "25:00:00", "09:30:00"),
    ({"type": "array", "items": {"type": "integer"}, "uniqueItems": True}, [1, 1], [1, 2]),
    ({"type": "string", "not": {"const": "x"}}, "x", "y"),
    ({"oneOf": [{"type": "integer"}, {"type": "string", "minLength": 2}]}, "x", "xy"),
    ({"allOf": [{"type": "integer"}, {"maximum": 5}]}, 6, 5),
    ({"type": "string", "x-verbatim": True}, "Birch", "Acme"),
]


@pytest.mark.quick_cases(1)
def test_constraints_are_enforced_and_named_in_the_re_ask(project, provider, api):
    names = [f"f{index:02}" for index in range(len(CONSTRAINTS))]
    members, bad, good = (dict(zip(names, column, strict=True)) for column in zip(*CONSTRAINTS, strict=True))
    use(project, fields(**members))
    provider.replies(bad, good)
    project.run()
    assert provider.requests[0].strict
    assert [name for name in names if f"- {name}: " not in provider.requests[1].re_ask] == []
    assert project.rows()["a"].items() >= (good | {"f09": date(2026, 2, 28), "f10": time(9, 30)}).items()


def test_a_json_schemas_rule_across_fields_is_enforced(project, provider):
    rule = {"if": {"properties": {"qty": {"minimum": 100}}}, "then": {"required": ["note"]}}
    use(project, fields(qty={"type": "integer"}, note={"type": "string"}) | rule)
    provider.replies({"qty": 100, "note": None}, {"qty": 100, "note": "bulk"})
    project.run()
    assert "note: a value is required" in provider.requests[1].re_ask
    assert project.column("note") == {"a": "bulk"}


def test_references_and_all_of_are_followed_in_draft_7(db_project, provider):
    definitions = {
        "money": {"type": "number", "minimum": 0},
        "unit": {"type": "string", "default": "each"},
        "line": fields(price={"$ref": "#/definitions/money"}, unit={"$ref": "#/definitions/unit"}),
        "base": ORDER,
        "order": {
            "allOf": [
                {"$ref": "#/definitions/base"},
                fields(
                    qty={"maximum": 9},
                    lines={"type": "array", "items": {"$ref": "#/definitions/line"}},
                    main={"description": "The main line", "allOf": [{"$ref": "#/definitions/line"}]},
                    pair={"type": "array", "items": [{"type": "integer"}, {"type": "string"}]},
                ),
            ]
        },
    }
    use(db_project, {"$schema": DRAFT_7, "$ref": "#/definitions/order", "definitions": definitions})
    good = {"vendor": "Acme", "qty": 2, "lines": [{"price": 1.5}], "main": {"price": 2}, "pair": [1, "a"]}
    provider.replies(good | {"qty": 10, "lines": [{"price": -1}], "pair": ["a", "a"]}, good)
    db_project.run()
    first, second = provider.requests
    assert first.schema["properties"]["qty"] == {"type": "integer", "minimum": 1, "maximum": 9}
    assert all(f"- {place}: " in second.re_ask for place in ("qty", "lines (item 1).price", "pair (item 1)"))
    assert list(db_project.rows()["a"].values())[:6] == ["a", "Acme", 2, 2.0, "each", [1, "a"]]
    assert db_project.table("orders__lines") == [{"_id": "a", "_position": 0, "price": 1.5, "unit": "each"}]


def test_draft_4_bounds_are_sent_as_numbers(project, provider):
    document = fields(qty={"type": "integer", "minimum": 0, "exclusiveMinimum": True})
    use(project, document | {"$schema": "http://json-schema.org/draft-04/schema#"})
    provider.replies({"qty": 0}, {"qty": 1})
    project.run()
    assert provider.requests[0].schema["properties"]["qty"]["anyOf"][0] == {"type": "integer", "exclusiveMinimum": 0}
    assert project.column("qty") == {"a": 1}


@pytest.mark.quick_cases(1)
def test_a_json_schema_may_refer_to_itself(project, provider, api):
    use(project, fields(name={"type": "string"}, boss={"anyOf": [{"$ref": "#"}, {"type": "null"}]}))
    provider.replies({"name": "Ada", "boss": {"name": "Grace", "boss": None}})
    project.run()
    assert project.column("boss") == {"a": {"name": "Grace", "boss": None}}


@pytest.mark.parametrize(
    "place",
    [
        lambda ref: fields(a=ref),
        lambda ref: ORDER | {"allOf": [ref]},
        lambda ref: ORDER | {"unevaluatedProperties": ref},
        lambda ref: ORDER | {"$schema": DRAFT_7, "dependencies": {"qty": ref}},
        lambda ref: fields(a={"$dynamicRef": ref["$ref"]}),
    ],
)
def test_a_remote_reference_is_refused_and_never_fetched(project, provider, place):
    asked = []
    provider.handle = lambda *request: asked.append(request) or Http(200, {})
    use(project, place({"$ref": f"{provider.url}/address.json"}))
    assert "nothing is fetched" in project.cli("run", project.file, exit_code=2).stderr
    assert not asked


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{\n"type": "object",\n}', "order.json line "),
        (b'{"title": "caf\xe9"}', "Save it as UTF-8"),
        (fields(a={"type": "text"}), "$.properties.a.type"),
        (fields(a={"type": "string", "pattern": "("}), "$.properties.a.pattern"),
        (fields(a={"$ref": "#/$defs/absent"}), '"#/$defs/absent" is not in this file'),
        (fields(a={"$ref": "#/properties/a"}), "only refers to itself"),
        (ORDER | {"allOf": [{"$ref": "#"}]}, "extends itself"),
        (ORDER | {"$schema": []}, "$schema"),
        (fields(a={"type": "integer", "default": "none"}), "default"),
        ({"type": "array", "items": ORDER}, "Its root must be an object"),
        ({"vendor": "Acme", "qty": 2}, "names no fields"),
        (fields(a={"type": "number", "maximum": float("nan")}), "NaN, which is not a JSON number"),
        ([NAMED | {"parameters": ORDER}] * 2, "Keep only one"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_json_schema_is_refused_with_its_cause(project, document, message):
    use(project, document)
    assert message in project.cli("schema", "check", "order.json", exit_code=2).stderr
