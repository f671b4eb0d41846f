"""From a page's words to its text: reading order, tables, and the marks for what is raised or struck out."""

# ruff: noqa: RUF001 (some Hebrew letters look like Latin ones)

import random

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase import cidfonts, pdfmetrics

from extract.backends.http import estimated_tokens
from extract.grounding import TextIndex
from extract.sources.documents.layout import Piece, laid_out, turn_of
from extract.sources.documents.pdf.glyphs import pieces_of
from extract.sources.documents.pdf.letters import plain
from extract.text import PAGE_BREAK
from tests.support.documents import pdf
from tests.support.needs import public_data
from tests.support.printed_tables import Printed

STATEMENT = [("Item", "Debit", "Credit"), ("Rent", "450.00", ""), ("", "", ""), ("", "", ""), ("Pay", "", "2,100.00")]
STATEMENT_TEXT = "Item\tDebit\tCredit\nRent\t450.00\n\nPay\t\t2,100.00"


def page_of(draw, change=lambda page: None):
    page = pypdfium2.PdfDocument(pdf(draw))[0]
    change(page)
    return laid_out(pieces_of(page), *page.get_size())


def text_of(draw):
    return page_of(draw).text


def table(rows, lefts, top=700, step=16):
    """Draws column by column, so that the file's order is not the reader's. A negative place is a right edge."""

    def draw(canvas):
        for column, left in enumerate(lefts):
            for number, row in enumerate(rows):
                (canvas.drawRightString if left < 0 else canvas.drawString)(abs(left), top - step * number, row[column])

    return draw


def together(*drawings):
    return lambda canvas: [draw(canvas) for draw in drawings]


def turned(degrees, x, y, text, size=12):
    def draw(canvas):
        canvas.saveState()
        canvas.translate(x, y)
        canvas.rotate(degrees)
        canvas.setFontSize(size)
        canvas.drawString(0, 0, text)
        canvas.restoreState()

    return draw


def words_at(line, top=0, left=0, **fields):
    """The pieces of a line as it is printed from left to right, with each letter five points wide."""
    pieces = []
    for word in line.split(" "):
        if word:
            pieces.append(Piece(word, left, top, left + 5 * len(word), top + 10, **fields))
        left += 5 * len(word) + 3
    return pieces


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_amounts_stay_under_their_headings_across_gaps_and_on_a_turned_page(turn):
    def draw(canvas):
        canvas.translate(297, 421)
        canvas.rotate(turn)
        canvas.translate(-297, -421)
        table(STATEMENT, (50, -350, -450), top=500, step=18)(canvas)

    assert text_of(draw) == STATEMENT_TEXT
    assert turn_of(pieces_of(pypdfium2.PdfDocument(pdf(draw))[0])) == turn


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_words_box_is_on_the_cropped_page_once_it_is_upright(rotation):
    def draw(canvas):
        canvas.beginForm("stamp")
        canvas.drawString(0, 10, "Total 250")
        canvas.endForm()
        canvas.drawString(10, 10, "Cut off")
        canvas.translate(200, 580)
        canvas.scale(2, 2)
        canvas.doForm("stamp")

    page = page_of(draw, lambda page: (page.set_cropbox(100, 400, 500, 800), page.set_rotation(rotation)))
    assert [page.text[word.start : word.end] for word in page.words] == page.text.split() == ["Total", "250"]
    assert page.words[0].box == pytest.approx((0.25, 0.452, 0.383, 0.512), abs=0.003)


@pytest.mark.parametrize(("is_a_scan", "most_wrong"), [(False, 2), (True, 8)])
def test_nearly_all_random_tables_have_every_cell_under_its_heading(is_a_scan, most_wrong):
    tables = [Printed(random.Random(seed)) for seed in range(100)]
    for printed in tables * is_a_scan:
        printed.scan()
    assert sum(bool(printed.misplaced()[0]) for printed in tables) <= most_wrong


def test_headings_on_the_left_of_wide_columns_have_the_amounts_on_their_right():
    headings = table([("Item", "Paid out", "Paid in", "Balance")], (50, 150, 280, 410), top=716)
    rows = table([("Rent", "4.00", "", "5.00"), ("Pay", "", "7.00", "12.00")], (50, -275, -405, -535))
    assert (
        text_of(together(headings, rows)) == "Item\tPaid out\tPaid in\tBalance\nRent\t4.00\t\t5.00\nPay\t\t7.00\t12.00"
    )


def test_a_model_gets_a_tables_empty_first_cell_and_its_empty_column_on_a_later_page(project, provider):
    lefts = (50, -350, -450)
    first, later = [("", "Debit", "Credit"), ("Rent", "450.00", "")], [("Pay", "", "2,100.00"), ("Refund", "", "9.00")]
    project.write("a.pdf", pdf(table(first, lefts), table(later, lefts)))
    project.configure(source={"path": "a.pdf"})
    project.run()
    assert provider.sent() == [f"\tDebit\tCredit\nRent\t450.00{PAGE_BREAK}Pay\t\t2,100.00\nRefund\t\t9.00"]


def test_a_cell_that_wraps_stays_in_its_column_and_is_found_whole():
    rows = [("", "", "Unit"), ("No.", "Item", "price"), ("1", "Oak panel with", ""), ("", "brass hinges", "9.50")]
    text = text_of(table(rows, (50, 100, -300), step=14))
    assert text == "\t\tUnit\nNo.\tItem\tprice\n1\tOak panel with\n\tbrass hinges\t9.50"
    assert TextIndex(text).contains("Oak panel with brass hinges")


def test_a_currency_sign_at_the_left_of_its_cell_makes_no_column():
    amounts = table([("Rent", "$", "450.00"), ("Tax", "$", "9.00")], (50, 250, -350))
    text = text_of(together(table([("Item", "Amount")], (50, -350), top=716), amounts))
    assert text == "Item\tAmount\nRent\t$ 450.00\nTax\t$ 9.00"


def test_typewritten_columns_may_be_one_space_apart():
    def draw(canvas):
        canvas.setFont("Courier", 10)
        lines = (
            "DATE       DETAILS       OUT     IN",
            "02/03/2027 SHOP RENT  400.00",
            "09/03/2027 REFUND             75.00",
        )
        table([(line,) for line in lines], (50,), step=12)(canvas)

    assert text_of(draw) == "DATE\tDETAILS\tOUT\tIN\n02/03/2027\tSHOP RENT\t400.00\n09/03/2027\tREFUND\t\t75.00"


def test_addresses_side_by_side_keep_their_sides_when_their_lines_are_out_of_step():
    ours = table([("Bill to",), ("Alder Works",)], (50,), step=16)
    theirs = table([("Ship to",), ("Birch Ltd",), ("Leeds",)], (300,), top=692, step=16)
    assert text_of(together(ours, theirs)) == "Bill to\n\tShip to\nAlder Works\n\tBirch Ltd\n\tLeeds"


def test_the_parts_of_a_sum_stay_indented():
    sums = table([("Storage", "4.00"), ("", ""), ("", ""), ("Transfer", "1.00")], (50, -300))
    parts = table([("Charges", "3.00"), ("Tax", "1.00")], (65, -300), top=684)
    assert text_of(together(sums, parts)) == "Storage\t4.00\n Charges\t3.00\n Tax\t1.00\nTransfer\t1.00"


@pytest.mark.parametrize("count", [2, 3])
def test_columns_of_prose_are_read_one_after_the_other(count):
    columns = [[f"column {side} goes on in line {number}" for number in range(10, 30)] for side in "abc"[:count]]
    title = turned(0, 50, 740, "A title that reaches across all of the columns of this page", size=18)
    footer = table([("Birch Ltd", "Page 1")], (50, 480), top=300)
    text = text_of(together(title, footer, table(list(zip(*columns, strict=True)), (50, 220, 390)[:count], step=14)))
    assert text.split("\n\n")[1:] == [*map("\n".join, columns), "Birch Ltd\tPage 1"]


def test_narrow_justified_columns_are_prose_though_their_words_stand_far_apart():
    lines = [
        "notwithstanding any",
        "of the terms set out",
        "herein, the",
        "undersigned shall",
        "pay all that is due",
    ] * 2

    def draw(canvas):
        for left in (50, 200, 350):
            for number, line in enumerate(lines):
                canvas.drawString(
                    left, 700 - 14 * number, line, wordSpace=(135 - canvas.stringWidth(line)) / line.count(" ")
                )

    assert text_of(draw).split() == " ".join(lines * 3).split()


def test_hebrew_columns_are_read_from_the_right():
    first, second = "הספק ימסור את הסחורה בתוך עשרה ימים", "הלקוח ישלם את מלוא הסכום בתוך חודש"
    columns = [(" ".join(line.split()[::-1]), left) for line, left in ((second, 0), (first, 200))]
    pieces = [
        piece for top in range(0, 60, 12) for line, left in columns for piece in words_at(line, top, left, size=10)
    ]
    assert laid_out(pieces, 600, 800).text.split("\n") == [*[first] * 5, "", *[second] * 5]


@pytest.mark.parametrize(
    "rows",
    [
        [("the pump leaks at the seal", "we put in a seal and tested it", "10.00")] * 8,
        [("The pump leaks at the seal", "We put in a seal and tested it")] * 8,
        [("The pump leaks at the seal when", "We put in a seal and tested it"), ("it is cold", "for an hour")] * 4,
    ],
)
def test_a_table_with_wordy_columns_is_not_taken_for_prose(rows):
    assert text_of(table(rows, (50, 250, 480)[: len(rows[0])])) == "\n".join(map("\t".join, rows))


@pytest.mark.parametrize("degrees", [90, 45, -90])
def test_turned_headings_stay_over_their_columns(degrees):
    headings = [
        turned(degrees, 200 + 30 * at, 715 + 55 * (degrees < 0), text) for at, text in enumerate(("Tree nuts", "Milk"))
    ]
    rows = table([("Dish", "", ""), ("Satay", "X", ""), ("Custard", "", "X")], (50, 196, 226), top=716)
    assert text_of(together(*headings, rows)) == "Dish\tTree nuts\tMilk\nSatay\tX\nCustard\t\tX"


@pytest.mark.parametrize("degrees", [0, 3])
def test_a_stamps_small_line_stays_with_its_large_one(degrees):
    lines = [f"We thank you for order {number} and confirm the terms" for number in range(6)]
    stamp = turned(degrees, 100, 672, "PAID IN FULL", 26), turned(degrees, 120, 650, "on 9 May 2030", 14)
    text = text_of(together(table([(line,) for line in lines], (50,)), *stamp))
    assert text == "\n".join([*lines, "", "PAID IN FULL", "on 9 May 2030"])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["DE4410"], "DE4410"),
        (["123456"], "1\t2\t3\t4\t5\t6"),
        (["ABCDEF", "887880"], "A\tB\tC\tD\tE\tF\n8\t8\t7\t8\t8\t0"),
    ],
)
def test_characters_in_boxes_are_one_word_unless_they_are_a_scale_or_a_table(rows, expected):
    assert text_of(table(rows, range(50, 170, 20))) == expected


def test_a_note_up_the_margin_is_no_heading():
    text = text_of(together(table([("1", "Bolt"), ("2", "Nut")], (50, 100)), turned(90, 35, 715, "Form 17")))
    assert text == "Form 17\n\n1\tBolt\n2\tNut"


@pytest.mark.parametrize(("degrees", "size"), [(40, 60), (7, 14), (0, 50)])
def test_a_stamp_across_a_table_is_a_paragraph_of_its_own(degrees, size):
    rows = [("Item", "Qty"), ("Oak panel with brass hinges", "2"), ("Steel bolts in a crate", "40")]
    text = text_of(together(table(rows, (50, -300)), turned(degrees, 60, 668, "NOT PAID", size)))
    assert sorted(text.split("\n\n")) == ["\n".join(map("\t".join, rows)), "NOT PAID"]


@pytest.mark.parametrize("rise", [0, 3, 7])
@pytest.mark.parametrize("blank", ["_" * 20, "." * 40])
def test_a_value_typed_on_a_blank_goes_in_its_sentence(blank, rise):
    form = turned(0, 50, 700, f"I owe{blank}the sum of {blank} pounds.")
    assert (
        text_of(together(form, turned(0, 100, 700 + rise, "Alder Works", 10)))
        == f"I owe Alder Works the sum of {blank[:4]} pounds."
    )


@pytest.mark.parametrize("shift", [0.3, 1])
def test_text_that_is_printed_over_itself_to_look_bold_is_read_once(shift):
    lines = [("Total 1100",), *[(f"line {number}",) for number in range(6)]]
    assert text_of(together(*(table(lines, (50 + shift * time,)) for time in range(3)))) == "\n".join(
        line for (line,) in lines
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([("$19", 0), ("99", 4), (" each", 0)], "$19^99 each"),
        ([("H", 0), ("2", -2), ("O", 0)], "H_2O"),
        ([("10", 0), ("-3", 4)], "10^-3"),
        ([("1", 4), ("See below", 0)], "^1See below"),
        ([("1", 0), ("st", 4), (" of May", 0)], "1st of May"),
    ],
)
def test_raised_and_lowered_digits_are_marked(parts, expected):
    def draw(canvas):
        text = canvas.beginText(50, 700)
        for part, rise in parts:
            text.setFont("Helvetica", 7 if rise else 12)
            text.setRise(rise)
            text.textOut(part)
        canvas.drawText(text)

    assert text_of(draw) == expected


def test_raised_cents_that_are_drawn_last_stay_with_their_price():
    prices = together(turned(0, 50, 700, "$19", 30), turned(0, 50, 600, "Tea"), turned(0, 100.5, 714, "99", 10))
    assert text_of(prices) == "$19^99\n\nTea"


def test_struck_words_are_marked_together_and_their_boxes_are_theirs():
    pieces = [piece._replace(is_struck=0 < at < 3) for at, piece in enumerate(words_at("Now was $900 $700"))]
    page = laid_out(pieces, 100, 100)
    assert page.text == "Now ~~was $900~~ $700"
    assert [(page.text[start:end], box.left) for start, end, box in page.words] == [
        (piece.text, piece.left / 100) for piece in pieces
    ]


def test_an_accent_that_is_printed_over_its_letter_joins_it():
    assert text_of(together(turned(0, 50, 700, "Caf\u00b4"), turned(0, 67.8, 700, "e au lait"))) == "Café au lait"


def test_the_signs_of_symbol_fonts_are_what_they_draw():
    def draw(canvas):
        canvas.setFont("Symbol", 12)
        canvas.drawString(50, 700, "\u2264")
        canvas.setFont("ZapfDingbats", 12)
        canvas.drawString(50, 686, "\u2714")

    assert text_of(draw) == "\u2264\n\u2714"


@pytest.mark.parametrize(
    ("drawn", "typed"),
    [
        ("\u2fbc\u2ed1", "高長"),
        ("o\ufb03ce", "office"),
        ("\ufefb", "\u0644\u0627"),
        ("\uff13\uff15円", "\uff13\uff15円"),
        ("m²", "m²"),
        ("\u22125", "-5"),
    ],
)
def test_the_forms_of_letters_are_made_plain_unless_they_mean_something(drawn, typed):
    assert plain(drawn) == typed


@pytest.mark.parametrize("is_vertical", [True, False])
def test_characters_below_each_other_are_a_line_unless_they_are_a_tables_column(is_vertical):
    def draw(canvas):
        pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HeiseiMin-W3"))
        canvas.setFont("HeiseiMin-W3", 12)
        table(list(zip("金額三万", "期限四月", strict=True)), (300, 275), step=12 if is_vertical else 18)(canvas)

    expected = ["金額三万", "期限四月"] if is_vertical else ["期\t金", "限\t額", "四\t三", "月\t万"]
    assert list(filter(None, text_of(draw).split("\n"))) == expected


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        (".1,250.50 בסך ,Birch Supplies Ltd מאת", "מאת Birch Supplies Ltd, בסך 1,250.50."),
        ("היום (Alder Works) לחשבון", "לחשבון (Alder Works) היום"),
        ("היום )Alder Works( לחשבון", "לחשבון (Alder Works) היום"),
        ("Paid to לאומי בנק on 3 May.", "Paid to בנק לאומי on 3 May."),
    ],
)
def test_a_line_in_both_directions_is_read_in_the_order_in_which_it_was_written(printed, read):
    assert laid_out(words_at(printed, size=10), 600, 800).text == read


def test_a_hebrew_table_starts_at_its_right():
    rows = [("זכות", "חובה", "פריט"), ("", "400.00", "ברגים"), ("75.00", "", "החזר")]
    pieces = [
        piece
        for line, row in enumerate(rows)
        for at, cell in enumerate(row)
        for piece in words_at(cell, 14 * line, 100 * at - 5 * len(cell), size=10)
    ]
    assert laid_out(pieces, 600, 800).text == "פריט\tחובה\tזכות\nברגים\t400.00\nהחזר\t\t75.00"


def test_real_arabic_has_its_ligatures_its_latin_words_and_its_full_stops_in_order():
    page = pypdfium2.PdfDocument(public_data("docling") / "right_to_left_01.pdf")[0]
    lines = laid_out(pieces_of(page), *page.get_size()).text.split("\n")
    assert lines[0] == "تحسين الإنتاجية وحل المشكلات من خلال البرمجة بلغة R وPython"
    assert "R و Python من الأدوات" in lines[2]
    assert lines[5] == "بشكل كبير في تحسين نتائج العمل."


def test_real_invoices_have_their_cells_under_their_headings():
    expected = {
        "AzureInterior": "[LUX_TRF] Luxury Truffles\t15.00 g\t10.00\t0.00\t\t$ 150.00",
        "QualityHosting": "1\t1\tSmall Business StandardExchange 2010\t\t3,89\t3,89\n\t\tGrundgebühr pro Einheit",
        "coolblue2": "Artikel\tAantal\tPrijs per stuk\tBTW\tPrijs incl. BTW",
        "saeco": "Prijs\tBTW\tHoeveelheid\tBedrag\nE103184\tOnderhoudsset CA6707/10\t49,99\t21 %\t1 PCS\t49,99",
    }
    for name, rows in expected.items():
        page = pypdfium2.PdfDocument(public_data("invoices") / f"{name}.pdf")[0]
        assert rows in laid_out(pieces_of(page), *page.get_size()).text


_PLACES, _SIDES = st.integers(0, 150), st.sampled_from([0, 4, 10, 10, 10, 40])


@settings(max_examples=150, deadline=None)
@given(
    st.lists(
        st.tuples(
            _PLACES,
            _PLACES,
            _SIDES,
            _SIDES,
            st.sampled_from([0, 0, 0, 2, 45, 90, 180, 270]),
            st.sampled_from(["", "a", "The ", "שם", "円"]),
        ),
        max_size=40,
    ),
    st.booleans(),
)
def test_every_word_of_any_page_is_in_its_text_once_where_its_offsets_say(boxes, is_a_scan):
    pieces = [
        Piece(f"{start}{100 + number}", left, top, left + width, top + height, angle)
        for number, (left, top, width, height, angle, start) in enumerate(boxes)
    ]
    page = laid_out(pieces, 200, 200, is_a_scan=is_a_scan)
    assert [page.text[word.start : word.end] for word in page.words] == page.text.split()
    assert sorted(page.text.split()) == sorted(word for piece in pieces for word in piece.text.split())


def test_the_estimate_of_a_tables_tokens_is_near_a_real_count():
    text = "\tWY\tY\t12,713\t12,713\t1,996\t0\t1,996\t0.4658\t$929.74\t$0.00\t$929.74\n" * 100
    # This is Llama 3's count.
    assert estimated_tokens(text, len(text)) == pytest.approx(4200, rel=0.15)
