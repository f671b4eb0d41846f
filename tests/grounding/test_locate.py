from datetime import date
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.grounding.folding import folded
from extract.grounding.key_passages import for_review
from extract.grounding.locate import TextIndex
from extract.grounding.word_edges import words_of
from extract.records import Problem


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
        ("international", "an inter-\n national firm", ["inter-\n national"]),
        ("O'Neil", "to O\u2019Neil.", ["O\u2019Neil"]),
        ("é", "é\n\u0323", ["é"]),
        ("a a", "a a a a a", ["a a", "a a"]),
        (250, "1'250 or 250", ["250"]),
        (19.99, "Acme,2,19.99", ["19.99"]),
    ],
)
def test_a_value_is_found_at_just_its_places_in_hard_texts(value, text, found):
    assert [text[start:end] for start, end in TextIndex(text).find(value)] == found


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("male", "female"),
        ("Ann", "plan next"),
        ("Ann", "Anna"),
        ("Donald", "McDonald"),
        ("Иван", "Иванов"),
        ("cafe", "café"),
        ("cafe", "cafe\u0301"),
        ("ria", "Mari\u0301a or A\u0301ria"),
        ("राम", "रामायण"),
        ("यण", "रामायण"),
        ("하", "한국"),
        ("Stras", "Straße"),
        ("მარი", "მარიამი"),
        ("محمد", "محمدية"),
        ("male", "fe\u00admale"),
        ("male", "fe\u200bmale"),
        ("male", "\uff46\uff45\uff4d\uff41\uff4c\uff45"),
        ("male", "fe-\nmale"),
        ("inter", "inter-\nnational"),
        ("INV-123", "INV-12345"),
        ("INV-123", "INV-123A"),
        ("INV-123", "INV-123-4"),
        ("B12", "7B12"),
        ("4500-1234", "4500-1234-56"),
        ("123-4567", "555-123-4567"),
        ("INV/2024", "INV/2024/00123"),
        ("acme.co", "acme.co.uk"),
        ("Neil", "O'Neil"),
        ("refundable", "non-refundable"),
        ("250.00", "1,250.00"),
        ("250,00", "1.250,00"),
        ("250.00", "1'250.00"),
        ("250,00", "1\u202f250,00"),
        ("250", "\uff11\uff0c\uff12\uff15\uff10"),
        ("1,250", "1,250.75"),
        ("1.1", "version 1.10"),
        ("1.2", "version 1.2.3"),
        ("5", "about .5 kg"),
        ("12", "第123号"),
        ("ann@x.example", "jo.ann@x.example"),
        ("ann@x.co", "ann@x.co.uk"),
        ("102", "10²"),
        ("2", "m²"),
        ("coop", "co-op, inter-\nnational"),
        ("1020", "10-\n20"),
        ("\u200b", "a\u200bb"),
    ],
)
def test_a_piece_or_a_look_alike_is_no_copy(value, text):
    assert not TextIndex(text).contains(value)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("male", "female, " * 10 + "male"),
        ("9.00", "RM9.00"),
        ("9.00", "It is 9.00."),
        ("5", "No.5"),
        ("5", "5kg"),
        ("2", "1,2,3"),
        ("250.00", "Pen,2,250.00,EUR"),
        ("250.00", "Total . . . .250.00"),
        ("Jan 15", "Jan 15,2024"),
        ("INV-1", "first\\nINV-1"),
        ("2024-01-15", "report-2024-01-15.pdf"),
        ("2024-01-15", "2024-01-15/2024-01-20"),
        ("acme.com", "www.acme.com.Thanks"),
        ("250.00", "2 250.00"),
        ("200", "100\uff0c200"),
        ("10am", "10am-2pm"),
        ("2024-01-15", "2024-01-15T10:30"),
        ("John", "John's"),
        ("Smith", "Smith-Jones"),
        ("Acme", "Acme™"),
        ("ann@x.example", "<ann@x.example>, or ann@x.example."),
        ("4111111111111111", "4111 1111 1111 1111"),
        ("iPhone15", "新しいiPhone15を"),
        ("กรุงเทพ", "ไปกรุงเทพมหานคร"),
        ("서울", "서울에서"),
        ("القاهرة", "في بالقاهرة"),
        ("ירושלים", "בירושלים"),
        ("O'Neil", "O\u2019Neil"),
        ("O\u2019Neil", "O'Neil"),
        ('"Rex"', "\u201eRex\u201c"),
        ("AB-12", "AB\u201112"),
        ("9-5", "9\u20135"),
        ("wait...", "wait…"),
        ("cooperate", "co\u00adoperate"),
        ("co-operate", "co\u00adoperate"),
        ("Acme Ltd", "\u202aAc\u200bme\u00a0Ltd\u202c"),
        ("ABC123", "\uff21\uff22\uff23\uff11\uff12\uff13"),
        ("ガス", "\uff76\uff9e\uff7d"),
        ("office", "o\ufb03ce"),
        ("12 m2", "12 m²"),
        ("é₂", "e\u0301₂"),
        ("Việt", "Vie\u0302\u0323t"),
        ("international", "inter-\r\n  national"),
        ("Smith-Jones", "Smith-\nJones"),
        ("a well-known international e-mail", "a well-\nknown inter-\nnational e-mail"),
    ],
)
def test_the_same_words_in_another_form_are_a_copy(value, text):
    assert TextIndex(text).contains(value)


@pytest.mark.parametrize(
    ("value", "text", "is_there"),
    [
        ("250", "250.00", True),
        ("9.5", "RM9,50", True),
        ("1250", "1,250", True),
        ("1250", "Total 1 250,00 EUR", True),
        ("1250", "CHF 1'250.00", True),
        ("250", "Pen,2,250.00,EUR", True),
        ("-1.4", "\u22121.40", True),
        ("250", "250.75", False),
        ("250", "1,250.00", False),
        ("1", "1,000", False),
        ("-5", "5", False),
        ("sNaN", "5", False),
    ],
)
def test_a_number_is_compared_by_its_value(value, text, is_there):
    assert TextIndex(text).contains(value, as_number=True) is is_there


@pytest.mark.exhaustive
def test_repeats_and_long_runs_of_accents_are_searched_to_the_end():
    accents = "e" + "\u0301\u0323" * 100_000
    assert list(TextIndex(f"{accents} x").find("e" + "\u0323" * 100_000 + "\u0301" * 100_000)) == [(0, len(accents))]
    assert list(TextIndex("a" * 40_000 + " " + "a" * 20_000).find("a" * 20_000)) == [(40_001, 60_001)]


PIECES = [*"aAß1,.-' \n椅é\u0301\u0323\u00ad\u200b\u2019\ufb01\uff21²@", "-\n", "ab", "000"]


@pytest.mark.exhaustive
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.data())
def test_find_and_contains_agree_on_any_text(text, data):
    start = data.draw(st.integers(0, len(text)))
    value = "a" + text[start : start + data.draw(st.integers(0, 6))]
    spans = list(TextIndex(text).find(value))
    assert TextIndex(text).contains(value) == bool(spans)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    assert all(folded(text[slice(*span)]).replace("-", "") == folded(value).replace("-", "") for span in spans)
    assert "".join(words_of(text)) == text
    assert TextIndex(f"({value}) {text}").contains(value)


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
