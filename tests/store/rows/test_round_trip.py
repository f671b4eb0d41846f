"""Made-up schemas and values go through a run, and read back the same from each database."""

import json
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import count
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.project import Project
from tests.support.sheets import ODD_CHARACTERS, is_taken_from_a_model

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20).filter(is_taken_from_a_model)
INTEGERS = st.integers(-(2**63), 2**63 - 1)
FLOATS = st.floats(allow_nan=False, allow_infinity=False).map(lambda number: number + 0.0)
OFFSETS = st.integers(-14 * 60, 14 * 60).map(lambda minutes: timezone(timedelta(minutes=minutes)))
VALUES = {
    "str": TEXTS,
    "int": INTEGERS,
    "float": FLOATS,
    "bool": st.booleans(),
    "Decimal": st.builds("{}e-{}".format, st.integers(-(10**30), 10**30), st.integers(0, 30)).map(Decimal),
    "date": st.dates(),
    "datetime": st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=OFFSETS),
    "time": st.times().map(lambda clock: clock.replace(fold=0)),
    "UUID": st.uuids(),
    "Literal['a', 'B']": st.sampled_from(["a", "B"]),
    "int | str": INTEGERS | TEXTS,
    "list[float]": st.lists(FLOATS, max_size=3),
    "dict[str, list[str]]": st.dictionaries(TEXTS, st.lists(TEXTS, max_size=2), max_size=3),
}
NAMES = st.sampled_from(["order", "user", "title", "type", "Größe", "商品", "Total", "x1", "items", "select"])
# A model is a dict of fields, a list of models is that in a list, and a leaf is (annotation, nullable).
LEAVES = st.tuples(st.sampled_from(list(VALUES)), st.booleans())
MODELS = st.dictionaries(NAMES, LEAVES | st.dictionaries(NAMES, LEAVES, min_size=1, max_size=2), min_size=1, max_size=4)
ROOTS = st.dictionaries(NAMES, LEAVES | MODELS | st.lists(MODELS, min_size=1, max_size=1), min_size=3, max_size=7)


def annotation(shape, classes):
    if isinstance(shape, tuple):
        return shape[0] + " | None" * shape[1]
    if isinstance(shape, list):
        return f"list[{annotation(shape[0], classes)}]"
    fields = "".join(f"    {name}: {annotation(member, classes)}\n" for name, member in shape.items())
    classes.append(f"class M{len(classes)}(BaseModel):\n{fields}")
    return f"M{len(classes) - 1}"


def values_of(shape):
    if isinstance(shape, tuple):
        return VALUES[shape[0]] | st.none() if shape[1] else VALUES[shape[0]]
    if isinstance(shape, list):
        return st.lists(values_of(shape[0]), max_size=3)
    return st.fixed_dictionaries({name: values_of(member) for name, member in shape.items()})


def columns_of(shape, values, prefix=""):
    columns = {}
    for name, member in shape.items():
        if isinstance(member, dict):
            columns |= columns_of(member, values[name], f"{prefix}{name}__")
        elif isinstance(member, tuple):
            columns[prefix + name] = exactly(values[name])
    return columns


def exactly(value):
    """`repr` tells 1 from 1.0 and from True, and 1.10 from 1.1."""
    return (value.astimezone(UTC).isoformat(),) if isinstance(value, datetime) else repr(value)


def as_json(value):
    assert isinstance(value, date | time | Decimal | UUID)
    return str(value)


def read_back(project, table):
    return [{name: exactly(each) for name, each in row.items() if name[0] != "_"} for row in project.table(table)]


@pytest.mark.exhaustive
def test_values_read_back_as_they_were_given(tmp_path, provider, new_database):
    project, numbers = Project(tmp_path, provider.url, new_database()), count()

    @settings(max_examples=15)
    @given(ROOTS.flatmap(lambda root: st.tuples(st.just(root), st.lists(values_of(root), min_size=1, max_size=4))))
    def check(case):
        (root, answers), classes, table = case, [], f"t{next(numbers)}"
        annotation(root, classes)
        project.schema("".join(classes))
        project.configure(table=table)
        project.records({str(index): f"{index} {ODD_CHARACTERS}." for index in range(len(answers))})
        provider.script = lambda seen: json.loads(json.dumps(answers[int(seen.record[0])], default=as_json))
        assert project.run()["accepted"] == len(answers), project.rejects()
        assert read_back(project, table) == [columns_of(root, answer) for answer in answers]
        for name, member in root.items():
            if isinstance(member, list):
                items = [columns_of(member[0], item) for answer in answers for item in answer[name]]
                assert read_back(project, f"{table}__{name}") == items

    check()
