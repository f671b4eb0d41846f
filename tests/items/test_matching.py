"""Which items of two lists are the same, and what is shown of one that is asked about alone."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.items.matching import matched
from extract.items.places import passage_of, places_of
from extract.planning import Excerpt
from extract.records import Input
from extract.schema.layout import type_graph
from extract.text import digest
from tests.support.statements import items_in, statement, transactions

SHAPE = type_graph({"type": "object", "properties": {"amount": {"type": "number"}}})


def places(text, items):
    return dict(enumerate(places_of(items, SHAPE, Input("a", text, digest(text)))))


def pairs(old_text, old, new_text, new):
    """By the position of each new item that has a match: that of its old one, and whether it is unchanged."""
    return {at: tuple(match) for at, match in matched(places(old_text, old), places(new_text, new)).items()}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 40), st.randoms(use_true_random=False))
def test_no_order_no_added_line_and_no_one_wrong_value_pairs_an_item_with_another(count, draw):
    lines = transactions(count, seed=draw.randrange(1000))
    before, after = ([line for line in lines if draw.random() < 0.8] for _ in range(2))

    def read(shown):
        order = draw.sample(shown, len(shown))
        wrong = ({"payee": "Nobody"} if draw.random() < 0.15 else {} for _ in order)
        return order, [items_in(line)[0] | fault for line, fault in zip(order, wrong, strict=True)]

    (old_lines, old), (new_lines, new) = read(before), read(after)
    found = pairs(statement(before), old, statement(after), new)
    assert {new_lines[at]: old_lines[number] for at, (number, _) in found.items()} == {
        line: line for line in after if line in before
    }


def person(name, city=None):
    return {"name": name, "role": "guest"} | ({"city": city} if city else {})


MET = "Ann Lee of Oslo met Bob Ray of Rome and Cy Fox of Bern."
ANN, BOB, CY = person("Ann Lee", "Oslo"), person("Bob Ray", "Rome"), person("Cy Fox", "Bern")
CARDS = "Name: Ann Lee\nCity: Oslo\n\nName: Bob Ray\nCity: Rome\n"


@pytest.mark.parametrize(
    ("old_text", "old", "new_text", "new", "expected"),
    [
        pytest.param(MET, [ANN, BOB], MET, [BOB, ANN], {0: 1, 1: 0}, id="one sentence in another order"),
        pytest.param(MET, [ANN, BOB], MET, [ANN, CY], {0: 0}, id="another person from the same sentence"),
        pytest.param(MET, [person("Ann Lee")], MET, [person("Bob Ray")], {}, id="only a label in common"),
        pytest.param(MET, [person("Ann Lee"), BOB], MET, [BOB, ANN], {0: 1, 1: 0}, id="a field more"),
        pytest.param(CARDS, [ANN, BOB], CARDS, [person("Bob Ray"), ANN], {0: 1, 1: 0}, id="a line of a card less"),
        pytest.param(CARDS, [ANN, BOB], MET, [CY, BOB, ANN], {1: 1, 2: 0}, id="the text is laid out anew"),
        pytest.param("Two guests", [ANN, BOB], "Two guests", [BOB, CY], {0: 1}, id="no value is in the text"),
    ],
)
def test_items_in_prose_are_paired_by_what_they_are(old_text, old, new_text, new, expected):
    assert {at: number for at, (number, _) in pairs(old_text, old, new_text, new).items()} == expected


def test_an_item_is_changed_if_a_value_that_it_takes_from_a_heading_is():
    lines = transactions(3)
    old, new = ([item | {"currency": code} for item in items_in("\n".join(lines))] for code in ("EUR", "GBP"))
    above = ["", "Twelve lines of small print follow.", *["-"] * 12]
    found = pairs("\n".join(["In EUR", *above, *lines]), old, "\n".join(["In GBP", *above, *lines]), new)
    assert found == {at: (at, False) for at in range(3)}


def test_a_misread_item_does_not_take_the_line_of_one_that_differs_only_in_that_value():
    lines = ["2026-01-05  Alder Bakery  -4.50", "2026-01-05  Hazel Cafe  -4.50"]
    alder, hazel = items_in("\n".join(lines))
    text = statement(lines)
    found = places(text, [hazel | {"payee": "Nobody"}, alder])
    assert [text[slice(*place.span)] for place in found.values()] == lines[::-1]


@pytest.mark.parametrize("position", [0, 57, 99])
def test_an_item_is_shown_with_the_top_of_its_text_and_no_other_item(position):
    lines = transactions(100)
    text = statement(lines)
    found = list(places(text, items_in(text)).values())
    own = found.pop(position)
    random.Random(1).shuffle(found)
    shown = Excerpt(text, passage_of(own.span, found, text)).text
    assert items_in(shown) == items_in(lines[position])
    assert shown.startswith("Oak Bank")
    assert "Payee" in shown


def test_a_new_field_does_not_make_an_unchanged_line_count_as_changed():
    new, *lines = transactions(4)
    old = items_in("\n".join(lines))
    found = pairs(statement(lines), old, statement([new, *lines]), [item | {"kind": "out"} for item in old])
    assert found == {at: (at, True) for at in range(3)}


def test_a_line_is_not_taken_for_another_of_the_same_payee_by_the_labels_that_all_lines_have():
    kept, old, new = "2026-01-02  Elm Pharmacy  -9.10", "2026-01-05  Hazel Cafe  -4.50", "2026-01-09  Hazel Cafe  -7.25"
    texts = [statement([kept, line]) for line in (old, new)]
    before, after = ([item | {"currency": "EUR", "kind": "out"} for item in items_in(text)] for text in texts)
    assert pairs(texts[0], before, texts[1], after) == {0: (0, True)}


def test_in_one_text_an_item_is_never_taken_for_a_like_one_that_stands_elsewhere():
    cards = [{"name": name, "day": "2026-01-05", "city": "Oslo"} for name in ("Ann Lee", "Bob Ray", "Cy Fox", "Di Poe")]
    text = "".join("Guest:\n{name}, {day}, {city}\n".format(**card) for card in cards)
    assert pairs(text, [cards[0], cards[1], cards[3]], text, [cards[0], cards[2], cards[3]]) == {
        0: (0, True),
        2: (2, True),
    }


def test_of_two_equal_lines_the_one_that_stays_is_known_by_the_line_after_it():
    first, twice, middle, last, new = transactions(5)
    old_text, new_text = statement([first, twice, middle, twice, last]), statement([new, twice, last])
    assert pairs(old_text, items_in(old_text), new_text, items_in(new_text)) == {1: (3, True), 2: (4, True)}


def test_a_line_keeps_its_item_if_it_is_read_otherwise_just_as_its_equal_leaves():
    first, twice, last, new = transactions(4)
    old_text, new_text = statement([first, twice, twice, last]), statement([new, twice])
    misread = [items_in(new)[0], items_in(twice)[0] | {"payee": "Nobody"}]
    assert pairs(old_text, items_in(old_text), new_text, misread) == {1: (1, False)}


def test_an_item_of_an_earlier_text_does_not_crowd_the_line_that_now_stands_in_its_spot():
    lost, line = "2026-01-02  Elm Pharmacy  -9.10", "2026-01-05  Alder Bakery  -4.50"
    old = {number: places(statement([text]), items_in(text))[0] for number, text in enumerate((lost, line), 1)}
    reread = places(statement([line]), [items_in(line)[0] | {"payee": "Alder"}])
    assert matched(old, reread) == {0: (2, True)}


def test_two_lines_of_one_day_are_not_the_same_for_being_misread_alike():
    old, new = "2026-01-02  Elm Pharmacy  -9.10", "2026-01-02  Alder Bakery  -4.50"
    before, after = ([items_in(line)[0] | {"payee": "Nobody"}] for line in (old, new))
    assert pairs(statement([old]), before, statement([new]), after) == {}
