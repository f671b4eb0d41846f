"""`many` beside the other ways of asking a model, and with every kind of schema."""

import json
import re

import pytest

from tests.backends.embedded.test_starter import engine  # noqa: F401
from tests.support.statements import LINE, Teller, amount_of, amounts, items_in, statement, transactions
from tests.support.wire import Says

pytestmark = pytest.mark.exhaustive

LINES = transactions(6)
ALL = {f"jan#{number}": amount_of(line) for number, line in enumerate(LINES, 1)}


def wrong_at_first(teller):
    """A script that misreads the third line in a list, and reads it well alone."""

    def script(seen):
        items = teller(seen)["items"]
        wrong = amount_of(LINES[2]) if len(items) > 1 else None
        return {"items": [item | {"payee": "Nobody"} if item["amount"] == wrong else item for item in items]}

    return script


@pytest.mark.parametrize("mode", ["tool", "json_object", "text"])
def test_a_list_and_its_bad_item_are_asked_in_each_protocol_and_mode(project, provider, api, mode):
    provider.script = wrong_at_first(Teller(project, provider, LINES))
    project.configure(model={"mode": "json_schema" if (api, mode) == ("messages", "json_object") else mode})
    assert (project.run()["requests"], amounts(project)) == (2, ALL)


def test_several_lists_share_a_request_and_a_bad_item_is_asked_alone(project, provider):
    alone = wrong_at_first(Teller(project, provider))

    def script(seen):
        texts = re.findall(r'(?s)<record key="(\w+)">(.*?)</record>', seen.body["messages"][1]["content"])
        lists = ((key, items_in(text)) for key, text in texts)
        wrong = {amount_of(LINES[2]): {"payee": "Nobody"}}
        records = [
            {"key": key, "answer": {"items": [item | wrong.get(item["amount"], {}) for item in items]}}
            for key, items in lists
        ]
        return {"records": records} if texts else alone(seen)

    provider.script, others = script, transactions(3, seed=2)
    project.configure(model={"records_per_request": 5})
    project.records({"jan": statement(LINES), "feb": statement(others), "mar": "No lines."})
    assert project.run()["requests"] == 2
    assert amounts(project) == ALL | {f"feb#{number}": amount_of(line) for number, line in enumerate(others, 1)}
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == {"mar": "no_match"}


def test_a_model_may_look_things_up_for_a_list_and_for_an_item(project, provider):
    schema = LINE + '@lookup\ndef shop(name: str) -> str:\n    "Find a shop."\n    return name + " is known"\n'
    answer = wrong_at_first(Teller(project, provider, LINES, schema))
    call = Says(calls=[("shop", {"name": "Elm"})])
    provider.script = lambda seen: answer(seen) if "Elm is known" in json.dumps(seen.body) else call
    assert (project.run()["requests"], amounts(project)) == (4, ALL)


def test_a_json_schema_file_with_definitions_is_the_schema_of_an_item(project, provider):
    teller = Teller(project, provider, LINES)
    fields = {
        "day": {"type": "string", "format": "date"},
        "payee": {"$ref": "#/$defs/Name"},
        "amount": {"type": "string"},
    }
    name = {"type": "string", "minLength": 7}
    schema = {"title": "Line", "type": "object", "properties": fields, "required": [*fields], "$defs": {"Name": name}}
    project.configure(schema=project.write("line.json", json.dumps(schema)).name)
    provider.script = wrong_at_first(teller)
    assert (project.run()["requests"], project.column("amount")) == (2, ALL)


def test_an_alias_is_what_a_model_gives_and_is_shown_in_a_list_and_alone(project, provider):
    answer = wrong_at_first(
        Teller(project, provider, LINES, LINE.replace("Verbatim]", 'Verbatim] = Field(alias="Paid to")'))
    )
    provider.script = lambda seen: json.loads(json.dumps(answer(seen)).replace('"payee"', '"Paid to"'))
    text = statement(transactions(2, seed=5))
    project.configure(examples=project.write("examples.jsonl", json.dumps({"text": text, "gold": items_in(text)})).name)
    assert (project.run()["requests"], amounts(project)) == (2, ALL)
    assert r"payee\"" not in json.dumps([seen.body for seen in provider.requests])


def test_an_item_may_hold_others_of_its_own_kind(project, provider, api):
    project.configure(many=True)
    project.schema("""
        class Part(BaseModel):
            name: Annotated[str, Verbatim]
            parts: list["Part"]
    """)
    project.records({"a": "A bike has a wheel, with a spoke.\nA lamp has nothing."})
    bike = {"name": "bike", "parts": [{"name": "wheel", "parts": [{"name": "spoke", "parts": []}]}]}
    provider.replies({"items": [bike, {"name": "lamp", "parts": []}]})
    project.run()
    assert project.column("name") == {"a#1": "bike", "a#2": "lamp"}
    assert [(row["_id"], row["name"]) for row in project.table("orders__parts")] == [("a#1", "wheel")]


def test_the_embedded_model_is_held_to_a_list_and_its_advice_shows_one(project, provider, engine):  # noqa: F811
    Teller(project, provider, LINES)
    project.configure(model={"name": "local:any", "base_url": None})
    engine.written = "items: " + json.dumps(items_in("\n".join(LINES)))
    assert '"gold": [{"day": ..., "payee": ..., "amount": ...}, ...]}' in project.run()["stderr"]
    assert engine.grammars[0].startswith('start: "items: " ')
    assert amounts(project) == ALL


def test_putting_an_examples_gold_in_brackets_to_turn_many_on_makes_no_row_stale(project, provider):
    project.schema(LINE + "    note: str | None\n")
    provider.replies(items_in(LINES[0])[0] | {"note": None})
    project.records({"jan": LINES[0]})
    for gold in (items_in(LINES[5])[0], items_in(LINES[5])):
        examples = project.write("examples.jsonl", json.dumps({"text": LINES[5], "gold": gold}))
        project.configure(examples=examples.name, many=isinstance(gold, list))
        summary = project.run()
        project.sql("DROP TABLE orders")
    assert (summary["requests"], summary["stale"]) == (0, 0)
