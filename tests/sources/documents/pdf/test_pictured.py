"""Ink that no text explains, and text that is not what is drawn, are read by OCR."""

import re
from itertools import pairwise
from math import cos, sin

import pytest
from PIL import Image, ImageFilter
from reportlab.graphics import renderPDF
from reportlab.graphics.barcode import code128, qr
from reportlab.graphics.shapes import Drawing
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts

from extract.records import Matters
from extract.sources.documents import pictures
from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf import claims
from extract.sources.reading import Ocr, ReadOptions, Unreadable
from extract.text import PAGE_BREAK
from tests.support.documents import pdf, saved, scan, written
from tests.support.needs import public_data
from tests.support.pdfs import FILES, LETTER, letter, picture, read, words_of, written_pdf


def stamped(angle=0, colour=(200, 0, 0, 255)):
    def draw(canvas):
        letter(canvas)
        canvas.translate(100, 510)
        canvas.rotate(angle)
        canvas.drawImage(picture("CANCELLED", colour, (0, 0, 0, 0), (220, 65)), 0, 0, 220, 65, mask="auto")

    return draw


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("page", [stamped(25), stamped(), stamped(-20, (255, 0, 0, 40))])
def test_a_stamp_over_text_is_read_and_spoils_no_line(page):
    document = read(page)
    assert sorted(filter(None, map(str.strip, document.body.text.split("\n")))) == ["CANCELLED", *LETTER]
    assert document.body.pages[0].picture.adds_to_text
    assert not document.unread


def with_logo(canvas):
    letter(canvas)
    canvas.drawImage(picture("Fernhill", size=(140, 60)), 50, 760, 105, 45)


def test_a_logo_is_read_and_leaves_its_page_a_typed_one():
    document = read(with_logo, with_logo)
    assert [page.split()[0] for page in document.body.text.split(PAGE_BREAK)] == ["Fernhill"] * 2
    assert [(page.picture.frame, page.picture.adds_to_text) for page in document.body.pages] == [(0, False), (1, False)]
    assert not read(with_logo, ocr=False).unread


def test_codes_rules_and_fills_are_nothing_to_read():
    def draw(canvas):
        letter(canvas)
        code128.Code128("1234567890", barHeight=20).drawOn(canvas, 50, 400)
        renderPDF.draw(Drawing(90, 90, qr.QrCodeWidget("https://example.com/pay/7731")), canvas, 300, 350)
        canvas.roundRect(40, 200, 300, 80, 12)
        canvas.grid([50, 100, 150, 200], [300, 312, 324, 336])
        canvas.rect(400, 200, 100, 50, fill=True)
        canvas.setDash(2, 2)
        canvas.line(0, 180, 595, 180)

    document = read(draw, ocr=False)
    assert (document.body.text.split("\n"), document.unread) == (LETTER, [])
    assert not document.body.pages[0].picture.adds_to_text


def searchable(said, mode=3):
    def draw(canvas):
        canvas.setPageSize((210, 55))
        if mode == 3:
            canvas.drawImage(picture("Total due 4820.50"), 0, 0, 210, 55)
        text = canvas.beginText(7.5, 33)
        text.setFont("Helvetica", 15)
        text.setTextRenderMode(mode)
        text.textOut(said)
        canvas.drawText(text)
        if mode != 3:
            canvas.drawImage(picture("Total due 4820.50"), 0, 0, 210, 55)

    return draw


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("said", ["Total due 9999.00", "Total due 482.050", "Total", "Pay someone else"])
def test_a_layer_that_says_something_else_than_the_scan_is_overruled(said):
    assert words_of(searchable(said)) == "Total due 4820.50"


@pytest.mark.parametrize("mode", [3, 0])
def test_without_ocr_a_scanners_layer_is_taken_over_the_scan_or_under_it(mode):
    assert words_of(searchable("Total due 4820.50", mode), ocr=False) == "Total due 4820.50"


def test_without_ocr_a_scan_is_refused_and_a_stamp_is_reported():
    with pytest.raises(Unreadable, match=r"Of its 3 pages, page 2 is a scan\. To read scans, take ocr = false out"):
        read("Cover", scan("Total due 4820.50"), "End", ocr=False)
    with pytest.raises(Unreadable, match="It is a scan"):
        read((FILES / "scan_long_stamp.pdf").read_bytes(), ocr=False)
    with pytest.raises(Unreadable, match="It is a scan"):
        read(scan("Total due 4820.50\nPay by March").filter(ImageFilter.GaussianBlur(6)), ocr=False)
    (unread,) = read("Cover", stamped(), ocr=False).unread
    assert ("on page 2," in unread.message, unread.matters) == (True, Matters.UNLESS_SEEN)


@pytest.mark.exhaustive
def test_writing_that_ocr_cannot_read_is_reported():
    def draw(canvas):
        letter(canvas)
        canvas.scale(-1, 1)
        canvas.drawImage(picture("Kindly pay by Friday or\nforget the agreed price"), -400, 300, 280, 73)

    document = read("Cover", draw)
    (unread,) = document.unread
    assert (unread.message.startswith("Page 2 has writing"), unread.matters) == (True, Matters.UNLESS_SEEN)
    assert [page.picture.adds_to_text for page in document.body.pages] == [False, True]


@pytest.mark.exhaustive
def test_one_illegible_word_matters_if_the_answer_lacks_something():
    page = written("We order twelve boxes from Acme\nand will pay on delivery in March\nTotal due", margin=30)
    amount = written("4820.50", margin=12).filter(ImageFilter.GaussianBlur(3.5))
    page.paste(amount, (150, page.height - 30 - amount.height + 12))
    scanned = read(lambda canvas: canvas.drawImage(ImageReader(page), 50, 500, page.width / 2, page.height / 2))
    for document in (scanned, pictures.read(saved(page.save, "PNG"), ReadOptions(ocr=Ocr()))):
        assert "Total due [illegible]" in " ".join(document.body.text.split())
        assert [unread.matters for unread in document.unread] == [Matters.IF_LACKING_AND_UNSEEN]


def test_a_blank_scan_is_a_blank_page():
    document = read(Image.effect_noise((400, 560), 3).point(lambda value: value + 115), "End", ocr=False)
    assert (document.body.text, document.unread) == (f"{PAGE_BREAK}End", [])


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(
    "mapped",
    [
        lambda code: {ord("4"): ord("9"), ord("9"): ord("4")}.get(code, code),
        lambda code: code + chr(code).isalpha(),
        lambda code: {ord("M"): ord("K")}.get(code, code),
        lambda code: {ord("0"): ord("O")}.get(code, code),
        lambda code: {ord("5"): ord("4")}.get(code, code),
        lambda code: code + 0xE000 * chr(code).isdigit(),
        lambda code: 32 if chr(code).isdigit() else code,
        lambda code: 32,
        lambda code: code + 0x4E00 * (code > 32),
    ],
)
def test_a_font_with_a_wrong_map_is_read_as_it_is_drawn(mapped):
    def draw(canvas):
        letter(canvas)
        canvas.setFont("Vera", 12)
        canvas.drawString(50, 400, "Total due 4820.50 by March")

    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    right = pdf(draw, pageCompression=0)
    wrong = re.sub(rb"(<\w\w> <)(\w{4})>", lambda pair: b"%s%04X>" % (pair[1], mapped(int(pair[2], 16))), right)
    assert words_of(wrong) == " ".join([*LETTER, "Total due 4820.50 by March"])
    assert read(wrong, ocr=False).unread
    assert not read(right, ocr=False).unread


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("drawn", ["7", "0", "1", "11", "L"])
def test_a_character_that_is_only_drawn_is_read_in_its_line(drawn):
    def draw(canvas):
        canvas.drawString(50, 700, "Crates:")
        canvas.drawImage(picture(drawn, size=(70, 60)), 90, 693.5, 28, 24)

    assert words_of(draw) == f"Crates: {drawn}"
    assert "1" in drawn or read(draw, ocr=False).unread


def test_a_signature_is_shown_to_the_model_and_is_not_unread():
    def draw(canvas):
        letter(canvas)
        loops = [
            (70 + step / 2.5 + 6 * cos(step / 5), 420 + 12 * sin(step / 4.3) * cos(step / 37)) for step in range(280)
        ]
        canvas.lines([(*start, *end) for start, end in pairwise(loops)])

    document = read(draw)
    assert (document.body.text.split("\n"), document.unread) == (LETTER, [])
    assert document.body.pages[0].picture.adds_to_text


def test_icons_beside_words_give_no_text():
    clock = "57 701 m 57 709 47 709 47 701 c 47 693 57 693 57 701 c 52 705 m 52 701 l 55 701 l S "
    phone, letter = "90 697 7 13 re S ", "130 698 14 10 re 130 708 m 137 702 l 144 708 l S "
    words = "BT /F 11 Tf 61 698 Td (9-5) Tj 40 0 Td (555) Tj 47 0 Td (Mail) Tj ET"
    assert words_of(written_pdf(clock + phone + letter + words)) == "9-5 555 Mail"


def in_a_row(words, confidence=None):
    return [
        Piece(word, 50 * place, 0, 50 * place + 40, 10, confidence=confidence)
        for place, word in enumerate(words.split())
        if word != "_"
    ]


@pytest.mark.parametrize(
    ("said", "seen", "confidence", "expected"),
    [
        ("Итого рублей 4820", "Ntoro py6nen 4820", 0.9, "Итого рублей 4820"),
        ("Итого рублей 4820", "Total pounds 4820", 0.99, "Total pounds 4820"),
        ("Café total -48,20", "Cafe total 48.20", 0.99, "Café total -48,20"),
        ("Cafe total 48.20", "Cafe total -48.20", 0.99, "Cafe total -48.20"),
        ("We shall pay you the sum 4820", "We shall pay you the sum 4B20", 0.9, "We shall pay you the sum 4820"),
        ("We shall pay you the sum 4820", "We shall pay you the sum _", 0.99, "We shall pay you the sum 4820"),
        ("Pay someone else", "_", 0.99, ""),
    ],
)
def test_the_files_word_stays_unless_ocr_is_sure_of_another(said, seen, confidence, expected):
    pieces = claims.settled(in_a_row(said), in_a_row(seen, confidence), []).pieces
    assert " ".join(piece.text for piece in pieces) == expected


@pytest.mark.exhaustive
@pytest.mark.parametrize(("name", "turn"), [("ocr_test.pdf", 0), ("ocr_test_rotated_90.pdf", 90)])
def test_a_real_scan_is_read_whichever_way_it_lies(name, turn):
    (page,) = read((public_data("docling") / name).read_bytes()).body.pages
    expected = "Docling bundles PDF document conversion to JSON and Markdown in an easy self contained package"
    assert (" ".join(page.text.split()), page.picture.turn) == (expected, turn)
    assert page.picture.width < page.picture.height
