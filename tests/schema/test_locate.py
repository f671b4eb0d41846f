from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.records import Problem
from extract.schema.locate import TextIndex, folded
from extract.schema.passages import for_review


@pytest.mark.parametrize(
    ("value", "text", "found"),
    [
        ("Acme Ltd", "from ACME\n  Ltd, not Acme Ltda", ["ACME\n  Ltd"]),
        ("male", "female, male", ["male"]),
        ("INV-123", "INV-12345", []),
        ("9.00", "RM9.00", ["9.00"]),
        ("椅子", "十二把椅子和桌子", ["椅子"]),
        ("Strasse", "Die Straße.", ["Straße"]),
        ("café", "un cafe\u0301 noir", ["cafe\u0301"]),
        ("한국", "\u1112\u1161\u11ab\u1100\u116e\u11a8!", ["\u1112\u1161\u11ab\u1100\u116e\u11a8"]),
        (2, "12 of 2, and 2.5", ["2"]),
        (Decimal("-1250.5"), "1.250,50 or 1,250.50", ["1.250,50", "1,250.50"]),
        ("1250.50", "1.250,5", ["1.250,5"]),
        (
            date(2026, 3, 1),
            "1st March 2026, 01.03.2026, Mar 1, 2026, 2026-03-02",
            ["1st March 2026", "01.03.2026", "Mar 1, 2026"],
        ),
        (" ", "a b", []),
    ],
)
def test_hard_cases(value, text, found):
    assert [text[start:end] for start, end in TextIndex(text).find(value)] == found


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(["ß", "İ", "e\u0301", "ﬁ", "椅", "😀", "ab", " ", "\n" * 70, "7"]), min_size=1, max_size=150
    ),
    st.data(),
)
def test_a_piece_of_any_text_is_found_and_its_offsets_cut_it_out(pieces, data):
    start = data.draw(st.integers(0, len(pieces) - 1))
    text, value = "".join(["x", *pieces, "x"]), "".join([*pieces[start:], "x"])
    (span,) = TextIndex(text).find(value, inside_words=True) if value.strip() != "x" else [(len(text) - 1, len(text))]
    assert folded(text[slice(*span)]) == folded(value)


def test_a_reviewer_gets_a_short_text_whole_and_of_a_long_one_what_the_problem_is_about():
    assert for_review("Short.", {}, [], 100) == "Short."
    text = "\n".join(f"Line {number} of the contract." for number in range(5000))
    shown = for_review(text, {"clause": "Line 3210 of"}, [Problem("is wrong", ("clause",))], 4000)
    assert len(shown) <= 4000
    assert all(f"Line {number} of the contract." in shown for number in (0, 3209, 3210, 3211, 4999))
