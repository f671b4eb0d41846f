# ruff: noqa: RUF001
import pytest

from extract.matching.names import are_equal, key_of

EQUAL = [
    ("ACME, Inc.", "Acme Inc", " acme\u00a0 inc\n", "Acme® (Inc)", '"Acme" Inc', "ＡＣＭＥ，Ｉｎｃ", "Ac\u00adme Inc"),
    ("A.B.C. Ltd", "ABC Ltd", "A. B. C. Ltd.", "abc ltd"),
    ("Coca-Cola", "Coca Cola", "Coca – Cola", "coca_cola"),
    ("J.R. Smith", "J. R. Smith", "J R Smith"),
    ("Acme S.A.", "ACME SA"),
    ("O'Brien", "O’Brien"),
    ("Smith & Sons", "Smith&Sons"),
    ("1.5 L", "1.5L", "(1.5 l)"),
    ("AB 12", "AB12", "ab-12"),
    ("3 x 4", "3x4"),
    ("10%", "10 %"),
    ("C++, Inc.", "c++ inc"),
    ("Müller", "MÜLLER", "Mu\u0308ller"),
    ("ΟΔΟΣ", "οδος"),
    ("Hauptstraße", "HAUPTSTRASSE"),
    ("ООО «Ромашка»", "ооо Ромашка"),
    ("ｿﾆｰ", "ソニー"),
    ("Oﬃce", "Office"),
    ("टाटा, मुंबई", "टाटा मुंबई"),
]
DIFFERENT = [
    ("1.5 L", "15 L", "1 5 L", "1,5 L", "1, 5 L", "1/5 L", "1-5 L", "1:5 L", "1.50 L", "1_5 L"),
    ("5", "-5", "+5", ".5", ",5", "5-", "5'", '5"', "5%", "$5", "€5", "#5", "<5", ">5", "5°", "05", "5+"),
    ("Cable 5 m", "Cable .5 m", "Cable -5 m"),
    ("Lens 2", "Lens −2", "Lens−2", "Lens +2", "Lens ±2"),
    ("C", "C++", "C#", "C+", "C--", "C*", "C'"),
    ("Grade A", "Grade A+", "Grade A-", "Grade A -"),
    ("A- blood", "A blood", "A+ blood"),
    ("(+)-Limonene", "(-)-Limonene", "Limonene"),
    ("AB 12", "A B12", "AB 1 2"),
    ("3 x 4", "34", "3 4", "3*4", "3.4"),
    ("2²", "22", "2", "2³", "2₂"),
    ("1½", "11/2", "1 1/2", "1-½"),
    ("Muller", "Müller", "Mueller", "M?ller", "M ller"),
    ("Maße", "Masse"),
    ("Ann Eliza", "Anne Liza", "AnnEliza"),
    ("E.D. Li", "Ed Li"),
    ("Al's", "ALS"),
    ("Smith & Sons", "Smith Sons", "Smith + Sons"),
    (".NET", "NET"),
    ("森 田一", "森田 一"),
    ("ハン", "パン", "バン"),
    ("काम", "कम", "का म", "कीम"),
    ("ป่า", "ป้า", "ปา"),
    ("!!!", "???", "...", "-", "🙂", "🙁", ""),
]


@pytest.mark.parametrize("names", EQUAL, ids=lambda names: names[0])
def test_names_are_equal_apart_from_case_spacing_and_punctuation(names):
    assert [(one, other) for one in names for other in names if not are_equal(one, other)] == []


@pytest.mark.parametrize("names", DIFFERENT, ids=lambda names: names[0])
def test_names_that_may_mean_different_things_are_not_equal(names):
    assert [(one, other) for one in names for other in names if one != other and are_equal(one, other)] == []


def test_only_a_blank_name_has_an_empty_key():
    assert [key_of(name) for name in ("", " \t", "\u200b", "...", "™ .")] == ["", "", "", "...", "."]
