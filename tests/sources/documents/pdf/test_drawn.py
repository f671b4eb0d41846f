"""Strikes, ticks and annotations, none of which needs OCR."""

import pytest
from PIL import Image, ImageDraw

from extract.sources.documents import drawing
from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.ticks import with_ticks_in
from extract.sources.reading import Unreadable
from tests.support.pdfs import read, stream, words_of, written_pdf

FEE = "BT /F 11 Tf 50 700 Td (Fee: 900 700) Tj ET "
STRUCK = "Fee: ~~900~~ 700"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        ("74 703.5 m 93 703.5 l S", STRUCK),
        ("1 0 0 RG 0.3 w 74 703 m 93 703 l S", STRUCK),
        ("74 702.5 m 93 702.5 l 74 705 m 93 705 l S", STRUCK),
        ("73 700 m 94 708 l S", STRUCK),
        ("40 703.5 m 400 703.5 l S", "~~Fee: 900 700~~"),
        ("48 695 67 17 re 48 703.5 m 115 703.5 l S", "~~Fee: 900 700~~"),
        ("74 703.5 m 86.5 703.5 l S", "Fee: ~~90~~0 700"),
        ("50 698.5 m 115 698.5 l S", "Fee: 900 700"),
        ("40 698 200 11 re S", "Fee: 900 700"),
        ("40 703.5 200 40 re S", "Fee: 900 700"),
        ("0.85 G 0 703.5 m 595 703.5 l S", "Fee: 900 700"),
        ("3 660 m 163 747 l S", "Fee: 900 700"),
        ("74 700 m 93 708 l 74 708 m 93 700 l S", STRUCK),
        ("0.9986 0.052 -0.052 0.9986 20 700 cm 0 0 200 50 re S", "Fee: 900 700"),
    ],
)
def test_a_line_through_a_word_strikes_it_and_a_rule_or_an_underline_does_not(drawn, expected):
    assert words_of(written_pdf(FEE + drawn)) == expected


BOX, TICK, CROSS = "0 0 10 10 re S ", "2 5 m 4 2 l 8.5 8.5 l S ", "2 2 m 8 8 l 2 8 m 8 2 l S "
RING = "10 5 m 10 7.8 7.8 10 5 10 c 2.2 10 0 7.8 0 5 c 0 2.2 2.2 0 5 0 c 7.8 0 10 2.2 10 5 c "
HALF = "0.5 0 0 0.5 2.5 2.5 cm "


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (BOX + TICK, BOX, "[x] Yes [ ] No"),
        (BOX, BOX + CROSS, "[ ] Yes [x] No"),
        (BOX + "1 6 m 4 1 l 14 15 l S", BOX, "[x] Yes [ ] No"),
        ("0 0 10 10 re B", BOX, "[x] Yes [ ] No"),
        (BOX + "BT /F 9 Tf 2 2 Td (X) Tj ET", BOX, "[x] Yes [ ] No"),
        (f"{RING} S {HALF} {RING} f", f"{RING} S", "[x] Yes [ ] No"),
        ("1.4 0 0 1.4 0 0 cm " + TICK, "1.4 0 0 1.4 0 0 cm " + CROSS, "[x] Yes ✗ No"),
        ("0 0 8 8 re f", "0 0 8 8 re f", "Yes No"),
        (f"{HALF} {RING} f", f"{HALF} {RING} S", "Yes No"),
        (BOX + "BT /F 9 Tf 2 2 Td (1) Tj ET", "", "1 Yes No"),
        ("", f"3 0 0 1.8 10 -4 cm 0.4 w {RING} S", "Yes No [circled]"),
        ("", f"3 0 0 1.8 10 -4 cm 0.8 g {RING} f", "Yes No"),
        ("", "12 -4 28 18 re S", "Yes No"),
    ],
)
def test_drawn_boxes_and_ticks_are_read_and_bullets_are_not(first, second, expected):
    rows = (
        f"q 1 0 0 1 50 {y} cm q 0.8 w {drawn} Q BT /F 11 Tf 18 1 Td ({label}) Tj ET Q "
        for y, drawn, label in ((700, first, "Yes"), (675, second, "No"))
    )
    assert words_of(written_pdf("".join(rows)), ocr=False) == expected


@pytest.mark.parametrize(("line", "expected"), [("1    Pay", "1 Pay"), ("1    2    3", "1 [circled] 2 3")])
def test_a_number_in_a_ring_is_chosen_only_among_others(line, expected):
    assert (
        words_of(written_pdf(f"BT /F 11 Tf 50 700 Td ({line}) Tj ET 1.8 0 0 1.8 44 695 cm 0.4 w {RING} S")) == expected
    )


def test_a_scanned_digit_in_a_box_is_no_tick():
    draw = ImageDraw.Draw(scan := Image.new("L", (200, 60), "white"))
    draw.rectangle((20, 15, 46, 41), outline="black", width=2)
    draw.text((27, 17), "4", "black", font_size=20)
    label = Piece("crates", 60, 17, 130, 39, confidence=1)
    for read_as, expected in (("4", "4"), ("X", "[x]")):
        pieces = with_ticks_in(scan, [Piece(read_as, 24, 17, 42, 39, confidence=0.99), label])
        assert {piece.text for piece in pieces} == {expected, "crates"}


def look(words):
    return stream(f"BT /F 12 Tf 2 5 Td ({words}) Tj ET", "/Subtype/Form/BBox[0 0 99 20]/Resources<</Font<</F 5 0 R>>>>")


BESIDE = "/Rect[200 695 299 715]"


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        (f"/Stamp{BESIDE}/AP<</N 6 0 R>>", "Fee: 900 700 PAID"),
        (f"/Stamp{BESIDE}/Name/Approved", "Fee: 900 700 Approved"),
        (f"/Stamp{BESIDE}/AP<</N 6 0 R>>/F 2", "Fee: 900 700"),
        (f"/Stamp{BESIDE}/AP<</N 6 0 R>>/F 32", "Fee: 900 700"),
        (f"/FreeText{BESIDE}/Contents(PAID)/AP<</N 6 0 R>>", "Fee: 900 700 PAID"),
        (f"/FreeText{BESIDE}/Contents(Call us)", "Fee: 900 700 Call us"),
        (f"/Text{BESIDE}/Contents(Call us)", "Fee: 900 700 [Note: Call us]"),
        ("/StrikeOut/Rect[74 697 93 709]/QuadPoints[74 709 93 709 74 697 93 697]", STRUCK),
        ("/Underline/Rect[74 697 93 709]/QuadPoints[74 709 93 709 74 697 93 697]", "Fee: 900 700"),
        ("/Square/Rect[73 695 94 712]/IC[0 0 0]/C[0 0 0]", "Fee: 700"),
    ],
)
def test_an_annotation_is_read_in_its_place(annotation, expected, turn):
    page = f"/Rotate {turn}/CropBox[20 20 580 830]/Annots[<</Subtype{annotation}>>]"
    document = read(written_pdf(FEE, look("PAID"), page=page), ocr=False)
    assert " ".join(document.body.text.split()) == expected
    assert document.body.pages[0].picture.turn == -turn % 360
    assert not document.unread


@pytest.mark.parametrize(
    ("layer", "is_shown"),
    [
        ("7 0 R", True),
        ("8 0 R", False),
        ("9 0 R", False),
        ("<</Type/OCMD/OCGs[7 0 R 8 0 R]>>", True),
        ("<</Type/OCMD/OCGs[7 0 R 8 0 R]/P/AllOn>>", False),
        ("<</Type/OCMD/VE[/Not 7 0 R]>>", False),
        ("5", True),
    ],
)
def test_an_annotation_on_a_hidden_layer_is_neither_read_nor_drawn(layer, is_shown):
    layers = "<</Type/OCG>>", "<</Type/OCG>>", "<</Type/OCG/Usage<</View<</ViewState/OFF>>>>>>"
    kinds = "/Stamp/AP<</N 6 0 R>>", "/Text/Contents(Call)"
    page = f"/Annots[{''.join(f'<</Subtype{kind}{BESIDE}/OC {layer}>>' for kind in kinds)}]"
    catalog = "/OCProperties<</OCGs[7 0 R 8 0 R 9 0 R]/D<</OFF[8 0 R]>>>>"
    content = written_pdf(FEE, look("PAID"), *layers, page=page, catalog=catalog)
    (page,) = read(content, ocr=False).body.pages
    assert ("PAID" in page.text, "Call" in page.text) == (is_shown, is_shown)
    drawn, bare = (drawing.draw(file, page.picture, 300, 424) for file in (content, written_pdf(FEE)))
    assert (drawn != bare) == is_shown


def test_a_fields_value_stands_on_its_blank_and_a_hidden_field_is_left_out():
    def draw(canvas):
        canvas.drawString(50, 750, "Vendor:")
        canvas.acroForm.textfield(name="a", value="Acme", x=100, y=745, height=18)
        canvas.acroForm.textfield(name="b", value="999", x=100, y=700, annotationFlags="hidden")

    def draw_next(canvas):
        canvas.acroForm.textfield(name="c", value="Birch", x=100, y=745)

    assert words_of(draw, draw_next) == "Vendor: Acme a: Acme Birch c: Birch"


def with_files(*names, catalog="", keys="", content="2 from Acme"):
    entries = "".join(f"({name})<</F({name}){keys}/EF<</F 6 0 R>>>>" for name in sorted(names))
    return written_pdf(FEE, stream(content), catalog=f"/Names<</EmbeddedFiles<</Names[{entries}]>>>>{catalog}")


def test_embedded_files_are_attachments_unless_they_are_for_programs():
    document = read(with_files("factur-x.xml", "order.txt", "Press.joboptions"))
    assert [(file.name, file.content) for file in document.attachments] == [("order.txt", b"2 from Acme")]
    assert document.body.text == "Fee: 900 700"
    assert not read(with_files("source.docx", keys="/AFRelationship/Source")).attachments
    invoice = '<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"/>'
    assert not read(with_files("a.xml", content=invoice)).attachments


def test_a_portfolio_is_all_of_its_files_without_its_cover():
    document = read(with_files("<1>order.txt", "lines.xml", catalog="/Collection<</View/D>>"))
    assert ([file.name for file in document.attachments], document.body.text) == (["order.txt", "lines.xml"], "")


def test_a_file_that_is_pinned_to_a_page_is_an_attachment_even_if_it_is_missing():
    pins = "".join(
        f"<</Subtype/FileAttachment{BESIDE}/FS<<{file}>>>>" for file in ("/F(a.txt)/EF<</F 6 0 R>>", "/F(b.pdf)")
    )
    held, missing = read(written_pdf(FEE, stream("2 from Acme"), page=f"/Annots[{pins}]")).attachments
    assert held.content == b"2 from Acme"
    assert isinstance(missing.content, Unreadable)
