"""Values and names that databases are known to spoil."""

import json
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.support.wire import Says


def run_with(project, provider, declaration, *literals):
    """One record for each JSON literal, which the model gives as `value`. Returns the stored ones and the problems."""
    project.schema(f"class Order(BaseModel):\n    value: {declaration}")
    project.configure(run={"max_attempts": 1})
    project.records({str(index): str(index) for index in range(len(literals))})
    provider.script = lambda seen: Says(calls=[("Order", f'{{"value": {literals[int(seen.record)]}}}')])
    project.run()
    problems = [json.loads(reject["problems"])[0] for _, reject in sorted(project.rejects().items())]
    assert all(problem["path"][0] == "value" for problem in problems)
    return list(project.column("value").values()), [problem["message"] for problem in problems]


@pytest.mark.parametrize("escape", ["\\u0000", "\\ud83d"])
def test_a_character_that_cannot_be_stored_rejects_only_its_answer(db_project, provider, escape):
    stored, (problem,) = run_with(db_project, provider, "str", '"a"', f'"of{escape}ce"', '"\\ud83d\\ude00"')
    assert stored == ["a", "😀"]
    assert "NUL or a broken character" in problem


def test_such_a_character_in_json_or_a_key(db_project, provider):
    literals = ['{"a": ["\\u0000"]}', '{"\\ud83d": []}', '{"\\u0000": 1}', '{"a": ["b"]}']
    stored, problems = run_with(db_project, provider, "dict[str, list[str]]", *literals)
    assert (stored, len(problems)) == ([{"a": ["b"]}], 3)


def test_such_a_character_in_a_record_is_replaced_visibly(db_project, provider):
    texts = ["1 from Acme", "2 from Acme of\x00ce", "3 from Acme \ud83d", "thanks \x00 \ud83d"]
    lines = (json.dumps({"id": index, "text": text, "day": text}) + "\n" for index, text in enumerate(texts))
    db_project.write("input.jsonl", "".join(lines))
    db_project.configure(source={"path": "input.jsonl", "keep": ["day"]})
    db_project.run()
    assert list(db_project.column("day").values()) == ["1 from Acme", "2 from Acme of�ce", "3 from Acme �"]
    assert list(db_project.rejects()) == ["3"]
    assert "thanks � �" in provider.sent()
    assert db_project.run()["unchanged"] == 4


def test_integers_have_64_bits(db_project, provider):
    stored, problems = run_with(db_project, provider, "int", 2**31, 2**63 - 1, -(2**63), 2**63, -(2**63) - 1, "1e30")
    assert stored == [2**31, 2**63 - 1, -(2**63)]
    assert ["64-bit" in problem for problem in problems] == [True] * 3


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("declaration", ["list[float]", "float", "Decimal", "list[Any]"])
def test_numbers_must_be_finite(db_project, provider, declaration):
    literals = ["1.5", "NaN", "Infinity", "-Infinity", "1e999", *['"NaN"', '"1e9999"'] * ("Any" not in declaration)]
    wrapped = [f"[{literal}]" if "list" in declaration else literal for literal in literals]
    stored, problems = run_with(db_project, provider, declaration, *wrapped)
    assert stored == [json.loads(wrapped[0])]
    assert ["finite" in problem for problem in problems] == [True] * (len(literals) - 1)


def test_an_instant_is_stored_in_utc(db_project, provider):
    literals = ['"2025-03-01T01:00:00+05:30"', '"2025-02-28T19:30:00"', '"0001-01-01T00:00:00+05:30"']
    stored, problems = run_with(db_project, provider, "datetime", *literals)
    assert [(each, each.utcoffset().seconds) for each in stored] == [(datetime(2025, 2, 28, 19, 30, tzinfo=UTC), 0)] * 2
    assert len(problems) == 1


def test_a_clock_time_does_not_lose_an_offset(db_project, provider):
    stored, problems = run_with(db_project, provider, "time", '"09:30"', '"09:30:00+02:00"')
    assert (list(map(str, stored)), problems) == (["09:30:00"], ["must be a clock time with no UTC offset"])


def test_a_decimal_keeps_every_digit(db_project, provider):
    digits = ["12345678901234567.89", "0.10", "0.000000000000000000000000000000000001", "1" * 40]
    stored, _ = run_with(db_project, provider, "Decimal", *digits, *(f'"{each}"' for each in digits))
    assert [f"{each:f}" for each in stored] == digits * 2
    db_project.sql("DROP TABLE orders")
    db_project.run()
    assert list(db_project.column("value").values()) == list(map(Decimal, digits * 2))


@pytest.mark.exhaustive
def test_any_name_works_in_create_alter_and_upsert(db_project, provider):
    long = ["a" * 63 + "_min", "a" * 63 + "_max", "商" * 22]
    names = ["order", "group", "user", "Select", 'say "hi"; --', "100%", "a:b", "%(x)s", "a.b", "field0", "?", *long]
    db_project.configure(schema="order.json", table="select")
    for count in (1, len(names)):
        properties = {name: {"type": "integer"} for name in names[:count]}
        db_project.write("order.json", json.dumps({"properties": properties}))
        provider.replies({name: count + index for index, name in enumerate(properties)})
        assert db_project.run("--refresh")["accepted"] == 1
    row = {name: value for name, value in db_project.rows()["a"].items() if name[0] != "_"}
    assert list(row.values()) == list(range(len(names), 2 * len(names)))
    assert list(row)[: -len(long)] == names[: -len(long)]
    assert max(len(name.encode()) for name in row) == 63
    assert "New column" not in db_project.run()["stderr"]


def test_long_child_table_names_stay_apart(db_project, provider):
    one, other = "a" * 63 + "_in", "a" * 63 + "_out"
    db_project.schema(f"""
        class Line(BaseModel):
            n: int
        class Order(BaseModel):
            {one}: list[Line]
            {other}: list[Line]
    """)
    provider.replies({one: [{"n": 1}], other: [{"n": 2}]})
    db_project.run()
    children = [each["name"] for each in db_project.sql("SELECT name FROM extract_tables WHERE name != 'orders'")]
    assert sorted(db_project.table(name)[0]["n"] for name in children) == [1, 2]
    assert db_project.run()["unchanged"] == 1


@pytest.mark.parametrize(
    ("properties", "keep", "name"),
    [
        ({"total": {}, "Total": {}}, [], "`Total`"),
        ({"_stale": {}}, [], "`_stale`"),
        ({"a__b": {}, "a": {"properties": {"b": {}}}}, [], "`a__b`"),
        ({"lines": {"type": "array", "items": {"properties": {"_position": {}}}}}, [], "`_position`"),
        ({"text": {}}, ["text"], "`text`"),
    ],
)
def test_a_clash_of_names_is_refused_before_any_request(project, provider, properties, keep, name):
    project.write("order.json", json.dumps({"properties": properties}))
    project.configure(schema="order.json", source={"keep": keep})
    assert f"{name} is used twice" in project.cli("run", project.file, exit_code=2).stderr
    assert not provider.requests


def test_a_name_that_postgresql_keeps_for_itself(project, provider, new_postgres):
    project.schema("class Order(BaseModel):\n    xmin: int")
    stderr = project.cli("run", project.file, "--database", new_postgres(), exit_code=2).stderr
    assert "PostgreSQL keeps the column name `xmin` for itself" in stderr
    provider.replies({"xmin": 1})
    assert project.run()["accepted"] == 1


def test_ids_that_differ_in_case_accent_or_a_trailing_space_stay_apart(db_project, provider):
    provider.script = lambda seen: {"vendor": seen.record.split()[-1], "qty": 1}
    ids = ["a", "A", "á", "ss", "ß", "😀", "😁", "é" * 499 + "a", "é" * 499 + "b", "a\\'%s"]
    db_project.configure(source={"path": "input.jsonl"}, evidence=True)
    lines = (json.dumps({"id": id, "text": f"{number} from 商😀{number}"}) + "\n" for number, id in enumerate(ids))
    db_project.write("input.jsonl", "".join(lines))
    assert db_project.run()["accepted"] == len(ids)
    assert db_project.column("vendor") == {id: f"商😀{number}" for number, id in enumerate(ids)}
    # A source trims its ids, so this one has to be planted.
    planted = (
        ("orders", "_id"),
        ("extract_records", "record_id"),
        ("extract_rows", "record_id"),
        ("extract_rows", "row_id"),
    )
    for table, column in planted:
        db_project.sql(f"UPDATE {table} SET {column} = 'a ' WHERE {column} = 'A'")
    db_project.cli("forget", db_project.file, "a")
    assert db_project.run()["unchanged"] == len(ids) - 2
    assert db_project.rows().keys() == {"a ", *ids[1:]}
