"""The rules that score a doubt."""

import math
from random import Random

import pytest

from extract.review.doubts import NumberColumn, combined

COLUMNS = {
    "skewed amounts": (lambda draw: round(draw.lognormvariate(3, 1), 2), [50_000, -400]),
    "a bell": (lambda draw: draw.gauss(170, 10), [17, 1700, 0]),
    "even": (lambda draw: draw.uniform(0, 100), [5000]),
    "both signs": (lambda draw: draw.gauss(0, 10), [1e9, -1e9]),
    "mostly one": (lambda draw: draw.choices([1, 2, 3, 5], [85, 10, 4, 1])[0], [100]),
    "mostly zero": (lambda draw: draw.choices([0, draw.uniform(5, 50)], [9, 1])[0], [5000]),
    "tax rates": (lambda draw: draw.choices([19, 7, 0], [85, 10, 5])[0], [1900]),
    "a price list": (lambda draw: draw.choices([9.99, 10.49, 25], [45, 45, 10])[0], [999]),
    "years": (lambda draw: draw.randint(2015, 2026), [26, 2206]),
    "two groups": (lambda draw: draw.uniform(1, 2) * draw.choices([1, 1000], [4, 1])[0], [1e7]),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_far_numbers_stand_out_and_a_columns_own_do_not(name):
    value, far = COLUMNS[name]
    draw = Random(1)
    usual = [value(draw) for _ in range(1000)]
    column = NumberColumn(usual + far)
    assert [each for each in far if column.score(each) is None] == []
    assert sum(column.score(each) is not None for each in usual) <= 2


def test_wrong_values_do_not_hide_each_other():
    usual = [20 + number % 30 for number in range(900)]
    wrong = [100 * each for each in usual[:100]]
    column = NumberColumn(usual + wrong)
    assert [each for each in usual + wrong if column.score(each) is not None] == wrong


def test_a_number_further_out_is_more_doubtful():
    column = NumberColumn(list(range(40, 60)))
    assert column.score(150) < column.score(400) <= column.score(1e308)


@pytest.mark.parametrize("numbers", [[1, 2, 3, 1000], [0] * 50, []])
def test_no_number_is_far_out_in_a_column_of_too_few_values(numbers):
    assert NumberColumn(numbers).score(1000) is None


def test_doubts_add_up_and_none_lowers_another():
    assert [combined([score]) for score in (-30, 0, 3, 900)] == pytest.approx([-30, 0, 3, 900])
    assert combined([0, 0]) == pytest.approx(math.log(3))
    assert combined([3]) < combined([3, -5]) < combined([3, 3])
