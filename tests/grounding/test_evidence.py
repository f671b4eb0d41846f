"""In each text, [brackets] mark the places that are expected, and `fields` names them in the text's order."""

import re
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from extract.grounding.evidence import chosen_places
from extract.records import dotted


def check(values, marked, fields, answer=None):
    text = re.sub(r"[\[\]]", "", marked)
    spans = [
        (found.start() - 2 * n, found.end() - 2 * n - 2) for n, found in enumerate(re.finditer(r"\[.*?\]", marked))
    ]
    expected = {field: span for names, span in zip(fields.split(), spans, strict=True) for field in names.split("+")}
    chosen = chosen_places({(name,): value for name, value in values.items()}, text, answer)
    assert {dotted(path): span for path, span in chosen.items()} == expected


def items(*rows):
    return {"l": [dict(zip("abc", row, strict=False)) for row in rows]}


@pytest.mark.parametrize(
    ("value", "marked"),
    [
        (12, "[a dozen] eggs"),
        (1250, "1.250 kg for [1250]"),
        (2, "on 2 May, [two] of them"),
        (2, "[2]-3 days"),
        (2, "Chair x[2]"),
        (9, "RM[9]"),
        (10, "Chair 2 [10] 2000"),
        (1000, "from 500-[1000]"),
        (2026, "on 3 May [2026]"),
        ("5551234567", "Tel: [555 123 4567]"),
        ("02", "at 10:02, room [02]"),
        (12345, "INV-[12345]"),
        (Decimal("-5"), "5 less, so [-5.00]"),
        (5, "-5 or [5]"),
        (1.5, "[1,5] kg"),
        ("IT", "it is from [IT]"),
        ("Acme", "ACME or [Acme]"),
        (date(2017, 11, 7), "[07-NOV-17]"),
        (time(14, 30), "at [2.30 pm]."),
        ("14:00:00", "at [2 p.m.] sharp"),
        (datetime(2026, 5, 3, 14, 30, tzinfo=UTC), "3 May 2026 is full, but for [3 May 2026, at 14:30]"),
        (datetime(2026, 5, 3, 14, 30, tzinfo=UTC), "[2026-05-03T14:30:00]Z"),
        (datetime(2026, 5, 3, 9, tzinfo=UTC), "[9am on 3 May 2026]"),
        (datetime(2026, 5, 3, tzinfo=UTC), "[3 May 2026]"),
    ],
)
def test_a_values_evidence_is_its_written_form(value, marked):
    check({"v": value}, marked, "v")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *((2, text) for text in ("2 May 2026", "May 2nd", "2/5/26", "2026-05-02", "2026年5月2日", "5月2日")),
        *((2, text) for text in ("+61 2 5550 1234", "(02) 5550 1234", "Tel. 32 2 555 12 12", "555-2-1234")),
        *((2, text) for text in ("2:30", "10:02", "2 pm", "A2", "INV-2", "https://x.example/p/2", "jo.2@x.example")),
        *((555, "555-1234"), (123, "555 123 4567"), (1, "no one"), (1, "1,000"), ("S", "ANN'S"), ("US", "tell us")),
        *((True, "true, yes, 1"), (False, "false 0"), (None, "None null"), ("", "a"), (" ", "a b")),
        (datetime(2026, 5, 3, 14, 30, tzinfo=UTC), "3 May 2026 at 9:00"),
    ],
)
def test_a_value_gets_no_place_rather_than_a_misleading_one(value, text):
    check({"v": value}, text, "")


@pytest.mark.parametrize(
    ("values", "marked", "fields"),
    [
        ({"v": "Acme", "w": "Acme Ltd"}, "[Acme Ltd], Acme Ltd, by [Acme]", "w v"),
        ({"total": 5, "cash": 5}, "Subtotal 5\nCash [5]\nTotal: [5]", "cash total"),
        ({"v": 5, "w": 5}, "[5] only", "v+w"),
        ({"t": ["a1", "b1", "a1", "a1"]}, "[a1] [b1] [a1]", "t.0 t.1 t.2"),
        ({"t": ["red", "blue"]}, "blue sky; [red], [blue]", "t.0 t.1"),
        ({"t": ["red", "blue"]}, "[blue], [red]", "t.1 t.0"),
        ({"t": ["mat", "mat hook"]}, "[mat hook], [mat]", "t.1 t.0"),
        ({"t": [[1, 2], [2, 1]]}, "[1] [2]\n[2] [1]", "t.0.0 t.0.1 t.1.0 t.1.1"),
        ({"o": {"p": {"q": "deep"}}}, "a [deep] one", "o.p.q"),
        (items(("tea", 2), ("rice", 2)), "[2] boxes of [tea] and [2] bags of [rice]", "l.0.b l.0.a l.1.b l.1.a"),
        (items(("tea", 2), ("rice", 2)), "Order 2: [tea] x [2], [rice] x [2]", "l.0.a l.0.b l.1.a l.1.b"),
        (items(("tea", 2), ("rice", 2)), "[2]\n[tea]\n[2]\n[rice]", "l.0.b l.0.a l.1.b l.1.a"),
        (items(("tea", 3), ("tea", 2)), "[tea] [2]\n[tea] [3]", "l.1.a l.1.b l.0.a l.0.b"),
        (items(("tea", 1), ("rice", 1)), "[tea]\n[rice] [1]", "l.0.a l.1.a l.1.b"),
        (items(("tea", 1)), "Page 1\n\n\n\n\n\n[tea]", "l.0.a"),
        (items(("tea", 7)), "About tea\n\n\n\n\n\n[tea] [7]", "l.0.a l.0.b"),
        (items(("tea", 1.5), ("rice", 2.5)), "[tea]\n[rice]\n[1.50]\n[2.50]", "l.0.a l.1.a l.0.b l.1.b"),
        (items(("EUR", 1.5), ("EUR", 2.5)), "In [EUR]\n[1.50]\n[2.50]", "l.0.a+l.1.a l.0.b l.1.b"),
        (items(("Ann", ["x1"]), ("Bob", ["x1"])), "[Ann]: [x1]. [Bob]: [x1]", "l.0.a l.0.b.0 l.1.a l.1.b.0"),
        ({"sum": 9.5} | items(("tea", 9.5)), "[tea] [9.50]\nPay [9.50]", "l.0.a l.0.b sum"),
    ],
)
def test_the_likeliest_of_several_places_is_chosen(values, marked, fields):
    check(values, marked, fields)


def test_a_place_inside_a_longer_value_is_the_last_choice():
    assert chosen_places({("city",): "Oslo", ("firm",): "Oslo Tea"}, "Oslo Tea") == {
        ("city",): (0, 4),
        ("firm",): (0, 8),
    }


@pytest.mark.parametrize(
    ("values", "answer", "marked", "fields"),
    [
        ({"v": "DE"}, {"v": "Germany"}, "in [Germany]", "v"),
        ({"v": "DE"}, {"v": "Germany"}, "Germany, [DE]", "v"),
        ({"v": None}, {"v": "Germany"}, "Germany", ""),
        ({"t": ["DE"]}, {"t": ["Germany"]}, "[Germany]", "t.0"),
        ({"t": ["DE", "FR"]}, {"t": ["France", "Germany"]}, "France, Germany", ""),
        ({"t": ["A-1", "B-2"]}, {"t": ["a/1", "b/2"]}, "[a/1], [b/2]", "t.0 t.1"),
        (items(("Jo", "DE"), ("Al", "FR")), items(("Jo", "Germany"), ("Al", "?")), "[Jo] [Germany]", "l.0.a l.0.b"),
        (items(("Jo", "DE")), items(("Jo", "Bonn")), "[Jo] Bonn", "l.0.a"),
        (
            items(("Al", "FR"), ("Jo", "DE")),
            items(("Jo", "Germany"), ("Al", "France")),
            "[Jo] Germany, France",
            "l.1.a",
        ),
        ({"v": "tea", "by_default": 1}, {"v": "tea"}, "[tea], page 1", "v"),
    ],
)
def test_a_value_that_validation_has_changed_is_placed_by_the_models_answer(values, answer, marked, fields):
    check(values, marked, fields, answer)


@pytest.mark.exhaustive
def test_each_item_of_a_long_list_gets_its_own_line():
    lines = [("tea" if number % 3 else "rice", 1, 2.5) for number in range(3000)]
    text = "".join(f"{name:<5}{count} {price}0\n" for name, count, price in lines)
    chosen = chosen_places({("l",): items(*lines)["l"]}, text)
    assert len(chosen) == 9000
    assert all(start // 12 == path[1] for path, (start, _) in chosen.items())


@pytest.mark.exhaustive
def test_many_keys_of_a_dict_with_one_value_each_get_their_own_line():
    keys = [f"k{number:04d}" for number in range(400)]
    chosen = chosen_places({("d",): dict.fromkeys(keys, "yes")}, "".join(f"{key}: yes\n" for key in keys))
    assert [start // 11 for start, _ in chosen.values()] == list(range(400))
