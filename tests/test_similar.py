import json

import pytest

from extract.similar import SimilarTexts
from tests.support.needs import public_data

WRITTEN_AS = {
    "International Business Machines Corp": ["IBM", "IBM Corp", "Intl Business Machs"],
    "Massachusetts Institute of Technology": ["MIT"],
    "BMW AG": ["Bayerische Motoren Werke", "BMW"],
    "Société Générale": ["SOCIETE GENERALE SA"],
    "Łódź Tools": ["Lodz"],
    "John Smith": ["Smith, John", "Jonh Smith", "J. Smith"],
    "Coca Cola": ["CocaCola"],
    "PayPal": ["Pay Pal"],
    "Acme": ["Amce"],
    "3M": ["3M Company"],
    "Zyx Ltd": ["Zyx International Holdings Ltd"],
    "東京電力株式会社": ["東京電力", "(株)東京電力"],
    "Газпром нефть": ["Газпромнефть"],
    "टाटा मोटर्स": ["टाटा मोटर"],
    "ธนาคารกรุงเทพ": ["กรุงเทพ"],
}
TEXTS = [*WRITTEN_AS, *(f"{one}{other}ton International Holdings Ltd" for one in "BCDFG" for other in "aeiou")]


def nearest(texts, value):
    return [texts[place] for place in SimilarTexts(texts).nearest(value, 10)]


@pytest.mark.parametrize(("text", "value"), [(text, value) for text in WRITTEN_AS for value in WRITTEN_AS[text]])
def test_a_text_is_found_as_people_write_it(text, value):
    assert text in nearest(TEXTS, value)


@pytest.mark.parametrize("value", ["", " ", "?", "Qwkj", "x" * 100_000], ids=len)
def test_a_text_that_is_like_none_finds_none(value):
    assert nearest([*TEXTS, ""], value) == []


def test_an_unrelated_text_changes_no_result():
    before, after = SimilarTexts(TEXTS), SimilarTexts([*TEXTS, "Quick Plumbing Ltd", "Harbour Freight"])
    values = [value for values in WRITTEN_AS.values() for value in values]
    assert [before.nearest(value, 10) for value in values] == [after.nearest(value, 10) for value in values]


def test_a_note_counts_where_the_text_or_its_context_has_it():
    index = SimilarTexts(["Acme Inc", "Acme Ltd", "Other", ""], ["Bonn", "Kiel", "Kiel", "Kiel"])
    assert index.nearest("Acme", 3) == [0, 1]
    assert index.nearest("Acme Kiel", 1) + index.nearest("Acme", 3, context="from Kiel") == [1, 1, 0]


@pytest.mark.exhaustive
def test_a_question_to_a_bank_finds_an_example_of_its_own_intent():
    lines = (public_data("banking77") / "dev.jsonl").read_text(encoding="utf-8").splitlines()
    examples, questions = list(map(json.loads, lines[:3000])), list(map(json.loads, lines[3000::3]))
    index = SimilarTexts(example["text"] for example in examples)
    found = [
        any(examples[at]["gold"] == asked["gold"] for at in index.nearest(asked["text"], 8)) for asked in questions
    ]
    assert sum(found) >= 0.9 * len(found)
