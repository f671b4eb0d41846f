"""Which items of two lists are the same, and what is shown of one that is asked about alone."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.items.matching import matched
from extract.items.places import of_the_document, passage_of, places_of
from extract.planning import Excerpt
from extract.records import Input
from extract.schema.layout import type_graph
from extract.text import CONTEXT_END, CONTEXT_START, digest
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
    # A line in place of another with the same day and payee is an edit of its amount, so no two have both alike.
    lines = list({line.rsplit(maxsplit=1)[0]: line for line in transactions(count, seed=draw.randrange(1000))}.values())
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


@pytest.mark.parametrize(("count", "position"), [(100, 0), (100, 57), (100, 99), (4, 2), (4, 3), (2, 1), (1, 0)])
def test_an_item_is_shown_with_the_top_of_its_text_and_no_other_item(count, position):
    lines = transactions(count)
    text = statement(lines)
    spans = [place.span for place in places(text, items_in(text)).values()]
    shown = Excerpt(text, passage_of(spans[position], spans, text)).text
    assert items_in(shown) == items_in(lines[position])
    assert shown.startswith("Oak Bank")
    assert "Payee" in shown


def test_an_item_with_a_sentence_of_its_own_is_unchanged_whichever_of_its_values_a_model_gets_right():
    people = [ANN, BOB, CY]
    text = " ".join(
        "Then {name} came, who had gone a long way to be with us, from {city}.".format(**one) for one in people
    )
    longer = f"It was late. {text} Then Di Poe came."
    found = pairs(text, people, longer, [person("Di Poe"), ANN, person("Bob Ray"), CY])
    assert found == {1: (0, True), 2: (1, True), 3: (2, True)}
    short = " ".join("Then {name} came from {city}.".format(**one) for one in people)
    assert pairs(short, people, f"It was late. {short}", [ANN, person("Bob Ray"), CY])[1] == (1, True)


@pytest.mark.parametrize(
    ("context", "own", "given", "kept"),
    [
        pytest.param("Tea 3.50", "Rent 900.00", "Tea 3.50, Rent 900.00", [1], id="only in the mail"),
        pytest.param("Tea 3.50", "Nothing is due", "Tea 3.50", [], id="none in the document"),
        pytest.param("Tea 3.50", "Jam 3.50\nTotal 3.50", "Tea 3.50, Jam 3.50", [1], id="with an amount of both"),
        pytest.param("Tea 3.50", "Tea 3.50\nTotal 3.50", "Tea 3.50, Tea 3.50", [0], id="doubled"),
        pytest.param("Tea 3.50", "Tea 3.50\nTea 3.50", "Tea 3.50, Tea 3.50, Tea 3.50", [0, 1], id="truly twice"),
        pytest.param("Tea 3.50\nJam 4.20", "3.50\n4.20", "Tea 3.50, Jam 4.20", [0, 1], id="named by the mail"),
        pytest.param("Tea", "Jam 4.20\nTca 8.S0", "Jam 4.20, Tea 3.50", [0, 1], id="misread by OCR"),
        pytest.param("Hello", "Two of Tea 3.50", "Tea 3.50, Tea 3.50", [0, 1], id="not in the mail"),
    ],
)
def test_only_the_items_that_come_from_a_documents_context_are_left_out(context, own, given, kept):
    items = [dict(zip(("name", "amount"), item.split(), strict=True)) for item in given.split(", ")]
    text = f"{CONTEXT_START}{context}\n{CONTEXT_END}{own}"

    assert of_the_document(items, SHAPE, Input("a", text, digest(text))) == [items[at] for at in kept]
