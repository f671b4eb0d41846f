import os
import random
import re

import pytest

from extract.planning.excerpts import Excerpt
from extract.planning.merge import merge
from extract.planning.part_size import split
from extract.planning.placing import Reading
from extract.records import Part
from extract.schema.loaders.load import load_schema
from extract.tasks import Scope
from tests.support.long_orders import LAYOUTS
from tests.support.project import IMPORTS

SHAPE = load_schema(
    "order.py",
    f"""{IMPORTS}
class Line(BaseModel):
    sku: str
    qty: int = 1
    price: Decimal | None = None
    text: str | None = None

class Section(BaseModel):
    title: str
    subtotal: int | None = None
    lines: list[Line]

class Row(BaseModel):
    cells: list[str]

class Place(BaseModel):
    city: str | None
    zip: str | None

class Order(BaseModel):
    vendor: str | None
    total: Decimal | None = None
    ship_to: Place | None = None
    lines: list[Line]
    sections: list[Section] = []
    rows: list[Row] = []
    numbers: list[int | None] = []
    topics: list[str] = []
""".encode(),
).shape


def merged(before, overlap, after, first, second):
    """Two parts' answers, with the text that is the first's alone, shared, and the second's alone."""
    cut, text = len(before + overlap), before + overlap + after
    answers = {Part(0, 0, cut): first, Part(len(before), cut, len(text)): second}
    return merge(text, SHAPE, [Reading(text, Scope(part), answer) for part, answer in answers.items()], {})


def read_in_parts(text, size, read):
    scopes = split(text, (0, len(text)), size)
    return merge(text, SHAPE, [Reading(text, scope, read(Excerpt(text, scope).text)) for scope in scopes], {}).answer


def line(sku, qty=1, **more):
    return {"sku": sku, "qty": qty, **more}


@pytest.mark.quick_cases(14)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("EXTRACT_TEST_EXAMPLES", "20"))))
def test_any_part_size_gives_exactly_the_items_in_order(layout, seed):
    chance, (written, pattern) = random.Random(seed), LAYOUTS[layout]
    codes, again, items, text = chance.choice([1, 3, 12, 200]), chance.choice([0, 0.3, 0.9]), [], ""
    if layout == "run-on":
        # A cut in the middle of an item leaves pieces that cannot be told from a neighbour with the same values.
        codes, again = 10**6, 0
    for number in range(1, 301):
        fresh = line(f"SKU-{chance.randint(1, codes)}", chance.randint(1, 3), price=chance.choice(["1.00", "2.50"]))
        items.append(items[-1] if items and chance.random() < again else fresh)
        text += written.format(n=number, **items[-1])
        if "\n" in written and chance.random() < 0.1:
            text += "All goods travel at the buyer's risk.\n\n" * chance.randint(1, 9)

    def read(shown):
        found = re.finditer(pattern, shown)
        return {"lines": [line.groupdict() | {"qty": int(line["qty"])} for line in found]}

    size = int(10 ** chance.uniform(2.6 if layout == "run-on" else 2, 4))
    assert read_in_parts(text, size, read)["lines"] == items


A, B = line("A-1", 2), line("B-2", 5)
HARD_CASES = {
    "in the overlap": ("B-2 x 5\n", "A-1 x 2\n", "B-2 x 5", [B, A], [A, B], [B, A, B]),
    "on both sides of it": ("A-1 x 2\n", "Page 2\n", "A-1 x 2", [A], [A], [A, A]),
    "before, in and after it": ("A-1 x 2\n", "A-1 x 2\n", "A-1 x 2", [A, A], [A, A], [A, A, A]),
    "only mentioned there": ("A-1 x 2\n", "A-1 is fragile\n", "A-1 x 2", [A], [A], [A, A]),
    "inside a longer code there": ("A-1 x 2\n", "A-12 x 2\n", "A-1 x 2", [A], [A], [A, A]),
    "missed by the first part": ("B-2 x 5\n", "A-1 x 2\n", "", [B], [A], [B, A]),
    "given out of order": ("B-2 x 5\n", "A-1 x 2\n", "B-2 x 5", [A, B], [B, A], [B, A, B]),
    "its end is cut off": ("", "A-1\n", "x 2", [{"sku": "A-1", "qty": None}], [A], [A]),
    "its start is cut off": ("A-1\n", "x 2\n", "B-2 x 5", [A], [{"sku": None, "qty": 2}, B], [A, B]),
    "with a value that is not written": ("", "A-1\n", "", [line("A-1")], [line("A-1")], [line("A-1")]),
    "in other words": (
        "",
        "A-1 x 2, red oak\n",
        "",
        [A | {"text": "a red"}],
        [A | {"text": "oak in red"}],
        [A | {"text": "oak in red"}],
    ),
    "in another spelling": (
        "",
        "A-1 1.250,50\n",
        "",
        [{"sku": "a-1", "price": "1250.5"}],
        [{"sku": "A-1", "price": "1250.50"}],
        [{"sku": "A-1", "price": "1250.50"}],
    ),
    "two from the same words": (
        "",
        "A-1\n",
        "",
        *[[{"sku": "A-1", "text": "buyer"}, {"sku": "A-1", "text": "payer"}]] * 3,
    ),
    "cut in two with no overlap": ("A-1\n", "", "x 2", [{"sku": "A-1"}], [{"qty": 2}], [A]),
    "nowhere to be found": ("five bees\n", "two ants\n", "five bees", [B, A], [A, B], [B, A, B]),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_an_item_at_the_edge_of_a_part_is_merged_once(case):
    *texts, first, second, expected = HARD_CASES[case]
    assert merged(*texts, {"lines": first}, {"lines": second}).answer["lines"] == expected


def test_lists_of_single_values_are_joined_across_parts():
    answer = merged("5 7 ", "7 ", "7 9", {"numbers": [5, 7, 7]}, {"numbers": [7, 7, 9]}).answer
    assert answer["numbers"] == [5, 7, 7, 7, 9]


@pytest.mark.parametrize("title", [None, "Tools"])
def test_a_list_inside_an_item_goes_on_in_the_next_part(title):
    first = {"sections": [{"title": "Tools", "lines": [B, A]}]}
    second = {"sections": [{"title": title, "lines": [A, B]}, {"title": "Paint", "lines": [A]}]}
    answer = merged("Tools\nB-2 x 5\n", "A-1 x 2\n", "B-2 x 5\nPaint\nA-1 x 2", first, second).answer
    assert answer["sections"] == [{"title": "Tools", "lines": [B, A, B]}, {"title": "Paint", "lines": [A]}]


def test_nulls_keep_their_positions():
    answer = merged(
        "5 ", "- 7 - ", "- 9", {"numbers": [5, None, 7, None]}, {"numbers": [None, 7, None, None, 9]}
    ).answer
    assert answer["numbers"] == [5, None, 7, None, None, 9]


def test_an_item_that_is_only_a_list_is_known_by_its_members():
    ann, bob, cy = ({"cells": [name, "Oslo"]} for name in ("Ann", "Bob", "Cy"))
    answer = merged("Ann Oslo\n", "Bob Oslo\n", "Cy Oslo", {"rows": [ann, bob]}, {"rows": [bob, cy]}).answer
    assert answer["rows"] == [ann, bob, cy]


@pytest.mark.parametrize("size", range(150, 1500, 90))
def test_sections_over_several_parts_keep_their_titles_lines_and_subtotals(size):
    chance = random.Random(size)
    sections = [
        {"title": title, "subtotal": 900 + number, "lines": [line(f"SKU-{chance.randint(1, 3)}") for _ in range(40)]}
        for number, title in enumerate(["Tools", "Paint", "Wood"])
    ]
    text = "".join(
        f"Section {section['title']}\n"
        + "".join(f"Item {item['sku']}\n" for item in section["lines"])
        + f"Subtotal {section['subtotal']}\n"
        for section in sections
    )

    def read(shown):
        found = []
        for kind, value in map(str.split, shown.replace("[…]\n", "").strip().splitlines()):
            if kind == "Section" or not found:
                found.append({"title": value if kind == "Section" else None, "subtotal": None, "lines": []})
            found[-1]["lines"] += [line(value)] * (kind == "Item")
            found[-1] |= {"subtotal": int(value)} if kind == "Subtotal" else {}
        return {"sections": found}

    assert read_in_parts(text, size, read)["sections"] == sections


def test_keys_that_are_no_field_are_left_for_validation_to_judge():
    result = merged("a", "", "b", {"ship_to": {"floor": 2}, "odd": 1}, {"ship_to": {"city": "Oslo"}, "odd": 2})
    assert (result.answer["ship_to"], result.conflicts) == ({"city": "Oslo", "zip": None, "floor": 2}, {})


def test_single_values_that_agree_are_taken_and_required_ones_are_added():
    first = {"total": "5.0", "vendor": "", "ship_to": {"city": "Oslo", "zip": None}}
    result = merged("a", "", "b", first, {"total": 5, "ship_to": {"city": "OSLO", "zip": "0150"}})
    assert result.answer == {"vendor": "", "total": "5.0", "ship_to": {"city": "Oslo", "zip": "0150"}, "lines": []}
    assert result.conflicts == {}


def test_single_values_that_differ_are_all_kept():
    result = merged("a", "", "b", {"ship_to": {"city": "Oslo"}}, {"ship_to": {"city": "Bodø"}})
    assert result.answer["ship_to"]["city"] == ["Oslo", "Bodø"]
    assert list(result.conflicts) == [("ship_to", "city")]
