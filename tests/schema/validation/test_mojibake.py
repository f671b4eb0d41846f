"""Letters whose UTF-8 was read in another encoding."""

import unicodedata

import pytest

from extract.schema.validation.escapes import Escapes


@pytest.mark.parametrize(
    ("text", "code_page"),
    [
        ("Café", "cp1252"),
        ("Müller & Söhne", "mac_roman"),
        ("Größe", "cp437"),
        ("Łódź", "latin-1"),
        ("Dvořák", "cp1250"),
        ("Иванов", "cp1252"),
        ("Петров", "cp1251"),
        ("it\u2019s €5", "cp1252"),
        ("日本", "cp1252"),
        ("Москва", "cp1252"),
        ("東京", "cp1252"),
        ("Ángel", "cp1252"),
        ("à Paris", "cp1252"),
        ("Café", "gbk"),
    ],
)
def test_a_misread_copy_of_the_text_is_a_fault(text, code_page):
    assert Escapes(text).mangled_in(text.encode().decode(code_page, "ignore"))
    assert not Escapes(text).mangled_in(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("CAFÉ", "CafÃ©"),
        (unicodedata.normalize("NFD", "Café"), "CafÃ©"),
        ("Café", "CafÃƒÂ©"),
        ("voilà tout", "voilÃ tout"),
        ("He will not come", "He wonâ€™t come"),
    ],
    ids=["another case", "a separate accent", "misread twice", "a byte lost", "in the model's own words"],
)
def test_mojibake_that_is_no_exact_copy_is_a_fault(text, value):
    assert Escapes(text).mangled_in(value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Café, which the old system has as CafÃ©", "CafÃ©"),
        ("CafÃ©", "Café"),
        ("Sao Paulo", "SÃO PAULO"),
        ("«maçã» à noite", "«MAÇÃ»"),
        ("a irmã à porta", "IRMÃ À PORTA"),
        ("a irma foi à feira", "IRMÃ DE ANA"),
        ("Ela vai à loja cedo", "AMANHÃ"),
        ("Ágata, de Sao Paulo", "SÃO PAULO"),
        ("maçã verde", "MAÇÃ\u00a0VERDE"),
        ("Moscow, Tokyo and a café", "Москва, 東京, ещё кафе"),
    ],
)
def test_real_letters_and_mojibake_that_the_text_has_are_no_fault(text, value):
    assert Escapes(text).mangled_in(value) is None
