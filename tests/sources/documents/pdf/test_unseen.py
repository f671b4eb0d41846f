"""Text that leaves no ink is dropped, and all that a person sees stays."""

import pytest

from tests.support.pdfs import words_of, written_pdf


def text(words, x=50, size=11):
    return f"BT /F {size} Tf {x} 700 Td ({words}) Tj ET "


def box(left, width):
    return f"{left} 696 {width} 15 re f "


TOTAL = text("Total 100.00")
HIDDEN = {
    "white": TOTAL + "1 g " + text("999", 200),
    "nearly white": TOTAL + "0.97 g " + text("999", 200),
    "grey on its own grey": TOTAL + "0.8 g " + box(190, 50) + text("999", 200),
    "invisible mode": TOTAL + "3 Tr " + text("999", 200),
    "microscopic": TOTAL + text("999", 200, 0.8),
    "off the page": TOTAL + text("999", 700),
    "clipped": "45 690 100 30 re W n " + text("Total 100.00" + " " * 20 + "999"),
    "under a black box": text("Total 100.00  999") + box(116, 30),
    "painted out and typed over": text("Total 999.99") + "1 g " + box(76, 50) + "0 g " + text("100.00", 78),
    "white under visible text": "1 g " + text("999 999 999", 52) + "0 g " + TOTAL,
    "white over visible text": TOTAL + "1 g " + text("999 999 999", 52),
    "white across a rule": TOTAL + "190 704 m 400 704 l S 1 g " + text("999 was the sum", 200),
    "white digits that lengthen a number": TOTAL + "1 g " + text("99", 111.2),
}
SEEN = {
    "white on dark": box(45, 100) + "1 g " + TOTAL,
    "pale grey": "0.85 g " + TOTAL,
    "a faint watermark": "0.96 g " + text("Total 100.00", size=40),
    "small print": text("Total 100.00", size=3.5),
    "red on a green as dark": "0 0.5 0 rg " + box(45, 100) + "1 0 0 rg " + TOTAL,
    "only its outline": "1 g 1 Tr " + text("Total 100.00", size=20),
    "covered and printed again": TOTAL + "1 g " + box(45, 100) + "0 g " + TOTAL,
}


@pytest.mark.parametrize("case", [*HIDDEN, *SEEN])
def test_only_what_is_seen_is_read(case):
    assert words_of(written_pdf((HIDDEN | SEEN)[case]), ocr=False) == "Total 100.00"


@pytest.mark.parametrize("colour", ["0", "0.8"])
def test_a_thin_sign_is_kept_wherever_it_falls_between_pixels(colour):
    signs = "".join(f"BT /F 5 Tf {50 + step / 7} {700 - 20.13 * step} Td (1 - 2 . 3) Tj ET " for step in range(15))
    assert words_of(written_pdf(f"{colour} g {signs}"), ocr=False) == " ".join(["1 - 2 . 3"] * 15)


@pytest.mark.parametrize(("side", "size"), [(14_400, 12), (200_000, 2_000), (60, 1.5)])
def test_a_page_of_any_size_is_read(side, size):
    content = f"BT /F {size} Tf {side / 10} {side / 2} Td (Total 100.00) Tj ET"
    assert words_of(written_pdf(content, page=f"/MediaBox[0 0 {side} {side}]"), ocr=False) == "Total 100.00"


def test_a_page_that_is_cropped_to_nothing_is_read_whole():
    assert words_of(written_pdf(TOTAL, page="/CropBox[900 900 999 999]"), ocr=False) == "Total 100.00"
