from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extract.grounding.dates import days_in, days_written
from extract.grounding.locate import TextIndex
from extract.grounding.numbers import numbers_in, numbers_written


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Three chairs", {"Three": 3}),
        ("twenty-five, or twenty five", {"twenty-five": 25, "twenty five": 25}),
        ("a dozen, half a dozen or two dozen", {"a dozen": 12, "half a dozen": 6, "two dozen": 24}),
        ("a hundred and five", {"a hundred and five": 105}),
        ("between one hundred and two hundred", {"one hundred": 100, "two hundred": 200}),
        ("two thousand, three hundred and six", {"two thousand, three hundred and six": 2306}),
        ("fifteen hundred", {"fifteen hundred": 1500}),
        ("two and a half", {"two and a half": 2.5}),
        ("seventeen, zero", {"seventeen": 17, "zero": 0}),
        ("1.5 million", {"1.5": 1.5, "1.5 million": 1_500_000}),
        ("40k, $2m, 3m, 7kg", {"40": 40, "40k": 40_000, "2": 2, "2m": 2_000_000, "3": 3, "7": 7}),
        ("about .5", {"5": 5, ".5": 0.5}),
        ("\u0661\u0662 \uff13", {"\u0661\u0662": 12, "\uff13": 3}),
        ("someone often has a tenant, étwo \u017fix", {}),
    ],
)
def test_a_number_is_found_as_people_write_it(text, numbers):
    assert {text[start:end]: value for value, (start, end) in numbers_written(text)} == numbers


@pytest.mark.parametrize(
    "written",
    [
        *("03/05/26", "5/3/26", "26-05-03", "3.5.26", "03 / 05 / 2026", "2026. 5. 3", "20260503", "03052026"),
        *("3 May 26", "03-MAY-26", "03MAY2026", "03MAY26", "3/May/2026", "3 May '26", "May 3,2026", "3 May\r\n2026"),
        *("3rd of May 2026", "third of May, 2026", "May the 3rd, 2026", "2026-May-03", "3-5 May 2026"),
        *("2026年5月3日", "\uff12\uff10\uff12\uff16年\uff15月\uff13日", "2026년 5월 3일", "2026. május 3"),
        *("3 de mayo de 2026", "3 maggio 2026", "3 mei 2026", "3 maja 2026", "3 мая 2026", "3. května 2026"),
    ],
)
def test_a_day_is_found_as_people_write_it(written):
    text = f"On the {written}, we met."
    assert [text[start:end] for start, end in TextIndex(text).places("2026-05-03")] == [written]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("07/11/17 10:30", ["2017-11-07", "2017-07-11", "2007-11-17"]),
        ("25 Dec 45", ["2045-12-25", "1945-12-25"]),
        ("1er fe\u0301vr. 2026", ["2026-02-01"]),
        ("2 items 20 Mar 2026", ["2026-03-20"]),
        ("twenty-first of June 2026", ["2026-06-21"]),
        *((text, []) for text in ("10.1.12.13", "01-02-03-04", "3 May 10:30", "3 May 10 am", "May 2026", "31/02/99")),
    ],
)
def test_a_written_day_has_each_of_its_meanings_and_no_other(text, days):
    assert [day.isoformat() for day, _ in days_written(text)] == days


def test_the_looser_forms_do_not_prove_a_copy():
    index = TextIndex("three on 7 Nov 17")
    assert (index.places(3), index.places(date(2017, 11, 7))) == ([(0, 5)], [(9, 17)])
    assert not [*index.find(3), *index.find(date(2017, 11, 7))]
    assert not index.contains("3", as_number=True)


PIECES = [*"-/.,: \nk$\u0663年月İ", "3", "05", "26", "2026", "000", "May", "two", "hundred", "million", " of ", "fİrst"]


@pytest.mark.exhaustive
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_the_looser_forms_hold_all_the_strict_ones(text):
    plain = text.replace("\u0663", "3")
    assert set(numbers_in(plain)) <= set(numbers_written(text))
    assert set(days_in(plain)) <= set(days_written(text))
    assert set(TextIndex(plain).find(Decimal(3))) <= set(TextIndex(plain).places(Decimal(3)))
