"""Seeded properties of export and import, over values that are hard on a spreadsheet."""

import json
from datetime import date
from decimal import Decimal
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.review.sheet.cells import guarded
from tests.support.project import Project
from tests.support.sheets import ODD_CHARACTERS, Sheet, answering, is_taken_from_a_model

SCHEMA = """
class Place(BaseModel):
    city: str | None

class Order(BaseModel):
    ok: Literal["ok"]
    text: str | None
    whole: int | None
    real: float | None
    money: Decimal | None
    day: date | None
    flag: bool | None
    words: list[str]
    place: Place
"""
PIECES = [*"=+-@'\";,\t\n 0179.eE/[(|", "007", "true", "Łódź", "東京", "🙂", "november", "<r>", "</r>", "a"]
TYPABLE = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
ANY_TEXT = (
    TYPABLE
    | st.text("?\r\né")
    | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
).filter(is_taken_from_a_model)


def orders(texts):
    kinds = {
        "text": texts,
        "whole": st.integers(-(2**63), 2**63 - 1),
        "real": st.floats(allow_nan=False, allow_infinity=False),
        "money": st.decimals(-(10**20), 10**20, places=3),
        "day": st.dates(),
        "flag": st.booleans(),
        "place__city": texts,
    }
    optional = {name: st.none() | values for name, values in kinds.items()}
    return st.fixed_dictionaries({**optional, "words": st.lists(texts, max_size=3)})


def as_answer(order):
    answer = {name: str(value) if isinstance(value, Decimal | date) else value for name, value in order.items()}
    return {"ok": "no", "place": {"city": answer.pop("place__city")}, **answer}


def as_typed(value):
    """As a careful reviewer would: with the export's guards, and never with three decimals."""
    if value is None:
        return ""
    if isinstance(value, str):
        return guarded(value) or "'"
    if isinstance(value, float | Decimal):
        digits = f"{Decimal(str(value)):f}"
        return digits + ("0000" if "." in digits else ".0")
    return json.dumps(value) if isinstance(value, list) else str(value)


@pytest.fixture
def new_project(tmp_path, provider):
    numbers = count()

    def new(models):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        project = Project(folder, provider.url)
        project.schema(SCHEMA)
        answers = {f"n{index}": as_answer(order) for index, order in enumerate(models)}
        answering(project, provider, answers, end=ODD_CHARACTERS)
        return project

    return new


def values_of(project, orders):
    rows = project.rows()
    return [{name: rows[f"n{index}"][name] for name in order} for index, order in enumerate(orders)]


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["rejects.csv", "rejects.xlsx"])
@settings(max_examples=6)
@given(models=st.lists(orders(ANY_TEXT), min_size=25, max_size=25))
def test_no_edit_changes_nothing_and_cells_left_alone_stay_exact(new_project, name, models):
    project = new_project(models)
    before = project.dump()
    sheet = Sheet(project, name)
    assert sheet.send() == "25 with no action.\n"
    assert project.dump() == before
    for index in range(len(models)):
        sheet.accept(f"n{index}", ok="ok")
    sheet.back()
    assert values_of(project, models) == models
    assert project.sql("SELECT DISTINCT path FROM extract_corrections") == [{"path": '["ok"]'}]


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["rejects.csv", "rejects.xlsx"])
@settings(max_examples=6)
@given(pairs=st.lists(st.tuples(orders(TYPABLE), orders(TYPABLE)), min_size=25, max_size=25))
def test_accepting_valid_values_stores_exactly_those_values(new_project, name, pairs):
    models, wanted = map(list, zip(*pairs, strict=True))
    project = new_project(models)
    sheet = Sheet(project, name)
    for index, order in enumerate(wanted):
        sheet.accept(f"n{index}", ok="ok", **{field: as_typed(value) for field, value in order.items()})
    sheet.back()
    # A cell that looked empty and comes back empty was not edited.
    expected = [
        order | {field: held for field, held in model.items() if order[field] is None and not str(held).strip()}
        for model, order in pairs
    ]
    assert values_of(project, wanted) == expected
    before = project.dump()
    assert sheet.send() == "25 already imported.\n"
    assert project.dump() == before
