"""Which values are near enough to what OCR has read, on a page that a model saw."""

import pytest

from extract.grounding import NearIndex
from extract.pages import Content, Page, Picture, dump_pages, read_by_ocr

TEXT = "NORTHWlND Traclers Ltd\nInvoice lNV-2O26-17\nBillToAcmeCorp\nQty 12  Total 1,2S0.00\nMartin"


@pytest.mark.parametrize(
    ("value", "place"),
    [
        ("Northwind Traders", "NORTHWlND Traclers"),
        ("INV-2026-17", "lNV-2O26-17"),
        ("Acme Corp", "AcmeCorp"),
        (1250.0, "1,2S0.00"),
        ("Marten", "Martin"),
        # These are too short for any slip, too far off, or only a piece of a word.
        *((value, None) for value in (13, "Ltc", "Morten", "Southwind Traders", "INV-2025-28", "Arti")),
    ],
)
def test_a_value_may_differ_in_one_character_of_four_up_to_a_few(value, place):
    assert [TEXT[slice(*span)] for span in NearIndex(TEXT).places(value)] == [place] * bool(place)


@pytest.mark.parametrize(
    ("text", "value", "is_near"),
    [
        ("Total: -1250.00", 1250.0, False),
        ("Total: (730.00)", "730.00", False),
        ("Total: 98 765,00", 765.0, False),
        ("Total: -12S0.00", -1250.0, True),
        ("Total: 1250.00", -1250.0, True),
    ],
)
def test_an_amount_keeps_the_sign_and_the_thousands_that_ocr_has_read(text, value, is_near):
    assert bool(NearIndex(text).places(value)) is is_near


def test_only_what_ocr_has_read_on_a_page_that_was_seen_may_be_misread():
    scan = Picture("file", 0, 0, 100, 100, adds_to_text=True)
    pictures = {"seen": scan, "typed": scan._replace(adds_to_text=False), "form stamp": scan._replace(typed=[(0, 5)])}
    body = Content.printed(Page(text, 0, 0, picture) for text, picture in (pictures | {"unseen": scan}).items())
    misreadable = read_by_ocr(body.text, dump_pages(body.pages), ((0, body.pages[2].end),))
    assert misreadable.replace("¶", "").split() == ["seen", "stamp"]
