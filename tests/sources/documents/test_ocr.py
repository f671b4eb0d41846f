"""What OCR reads in a picture, and what it admits that it cannot."""

import re
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchmarks.ocr import found_values, labelled_scans
from extract.sources.documents import layout, ocr, pictures
from extract.sources.reading import Ocr, ReadOptions, find_ocr, worker
from tests.support.documents import need_ocr, saved, written
from tests.support.needs import need, public_data

ORDER = "We order twelve boxes from Acme\nTotal due 4820.50"
DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def in_dejavu(text):
    return written(text, font=ImageFont.truetype(need(DEJAVU.exists() and DEJAVU, "the DejaVu fonts"), 24))


def text_of(found):
    page = layout.laid_out([*found.pieces, *found.lost], found.width, found.height, is_a_scan=True)
    return " ".join(page.text.split())


def turned(image, degrees):
    return image.rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")


@pytest.mark.quick_cases(2)
@pytest.mark.parametrize(("degrees", "turn"), [(0, 0), (7, 0), (90, 90), (180, 180), (266, 270)])
def test_a_page_is_read_whichever_way_it_lies(degrees, turn):
    found = ocr.read_page(turned(written(ORDER), degrees), Ocr())
    assert (text_of(found), found.turn, found.is_legible) == (" ".join(ORDER.split()), turn, True)


def test_each_words_box_is_where_its_ink_is():
    page, font = Image.new("L", (400, 120), "white"), ImageFont.load_default(24)
    places = {"Total": (20, 20), "due": (85, 20), "4820.50": (250, 70)}
    for word, place in places.items():
        ImageDraw.Draw(page).text(place, word, "black", font)
    pieces = ocr.read_page(turned(page, 90), Ocr()).pieces
    assert {piece.text: piece[1:5] for piece in pieces} == {
        word: pytest.approx(ImageDraw.Draw(page).textbbox(place, word, font), abs=9) for word, place in places.items()
    }


@pytest.mark.parametrize(("size", "degrees"), [(20, 0), (80, 0), (400, 0), (40, 25), (40, 90)])
def test_a_closely_cut_stamp_is_read_at_its_angle(size, degrees):
    stamp = written("VOID", font=ImageFont.load_default(size), margin=1)
    (piece,) = ocr.read_region(turned(stamp, degrees), Ocr()).pieces
    assert (piece.text, (piece.angle + degrees + 180) % 360) == ("VOID", pytest.approx(180, abs=5))


@pytest.mark.exhaustive
def test_small_print_on_a_long_receipt_is_not_shrunk_away():
    receipt = Image.new("L", (400, 9_000), "white")
    for line, top in (("Bolts 12.40", 30), ("Total 98.15", 8_900)):
        ImageDraw.Draw(receipt).text((20, top), line, "black", ImageFont.load_default(13))
    assert text_of(ocr.read_page(receipt, Ocr())) == "Bolts 12.40 Total 98.15"


@pytest.mark.program
def test_accents_currencies_and_spaces_are_read():
    text = "Müller & Söhne, Straße 5\nCafé crème £4.20 or 4,90 €\nGB29 6016 1331 9268 19"
    found = ocr.read_page(in_dejavu(text), Ocr())
    assert (text_of(found), found.is_legible) == (" ".join(text.split()), True)


@pytest.mark.program
@pytest.mark.parametrize(
    "line",
    [
        "Иванов Сергей Петрович",
        "Γιώργος Παπαδόπουλος",
        "תודה רבה על הקנייה",
        "شكرا لتسوقكم معنا",
        "Nguyễn Thị Hương",
    ],
    ids=["Russian", "Greek", "Hebrew", "Arabic", "Vietnamese"],
)
def test_a_line_in_another_script_is_marked_and_not_guessed(line):
    found = ocr.read_page(in_dejavu(f"Total due 4820.50\n{line}"), Ocr())
    assert (text_of(found), found.turn, found.is_legible) == ("Total due 4820.50 [illegible]", 0, False)


def test_blurred_lines_below_sharp_ones_are_not_passed_over():
    sharp = written(ORDER)
    page = Image.new("L", (sharp.width, 2 * sharp.height))
    page.paste(sharp)
    page.paste(sharp.filter(ImageFilter.GaussianBlur(5)), (0, sharp.height))
    found = ocr.read_page(page, Ocr())
    assert (text_of(found), found.is_legible) == (" ".join(ORDER.split()) + " [illegible] [illegible]", False)


@pytest.mark.exhaustive
def test_stars_a_bar_code_and_a_smudge_leave_a_receipt_legible():
    receipt = written(f"{ORDER}\n{'*' * 36}\n\n\n ")
    pen = ImageDraw.Draw(receipt)
    for bar in range(60):
        pen.rectangle((20 + 5 * bar, 150, 20 + 5 * bar + bar * bar % 3, 180), "black")
    pen.ellipse((330, 190, 380, 215), "grey")
    found = ocr.read_page(receipt, Ocr())
    assert (text_of(found).rstrip("* "), found.is_legible) == (" ".join(ORDER.split()), True)


@pytest.mark.exhaustive
@pytest.mark.parametrize("colour", ["red", "black"])
def test_print_under_a_stamp_is_read_or_reported(colour):
    letter = written(f"{ORDER}\nPaid in cash today\nYours sincerely\nPat Jones of Alder Works", margin=40).convert(
        "RGB"
    )
    stamp = turned(written("CANCELLED", ImageFont.load_default(56), margin=2), 12)
    ink = Image.new("RGB", letter.size, "white")
    ink.paste(ImageOps.colorize(stamp, colour, "white"), (90, 50))
    found = ocr.read_page(ImageChops.multiply(letter, ink), Ocr())
    if colour == "black":
        assert not found.is_legible
    else:
        assert ({"CANCELLED", "4820.50", "Paid"} - {piece.text for piece in found.pieces}, found.lost) == (set(), [])


@pytest.mark.exhaustive
def test_a_pale_stamp_over_a_line_of_print_is_read():
    letter = written(f"{ORDER}\nPaid in cash today", margin=40).convert("RGB")
    ImageDraw.Draw(ink := Image.new("RGB", letter.size, "white")).text((60, 45), "REJECTED", "#ffb0b0", font_size=56)
    assert {"REJECTED", "4820.50"} <= {
        piece.text for piece in ocr.read_page(ImageChops.multiply(letter, ink), Ocr()).pieces
    }


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("level", "expected"), [(34, "Fee ~~900.00~~ 700.00"), (45, "Fee 900.00 700.00")])
def test_a_line_through_a_scanned_word_strikes_it_and_an_underline_does_not(level, expected):
    draw = ImageDraw.Draw(page := Image.new("L", (300, 70), "white"))
    for left, word in ((20, "Fee"), (72, "900.00"), (165, "700.00")):
        draw.text((left, 20), word, "black", font_size=24)
    draw.line((71, level, 150, level), "black", 2)
    assert text_of(ocr.read_page(turned(page, 1), Ocr())) == expected


def test_the_clock_restarts_for_each_line_and_a_picture_is_read_once(monkeypatch):
    restarts = []
    monkeypatch.setattr(worker, "restart_clock", lambda: restarts.append(1))
    first = ocr.read_region(written("12 kg\n" * 6), Ocr())
    assert len(restarts) > 6
    restarts.clear()
    assert ocr.read_region(written("12 kg\n" * 6), Ocr()) == first
    assert not restarts


@pytest.mark.program
@pytest.mark.parametrize(("degrees", "turn"), [(12, 0), (90, 90), (180, 180)])
def test_tesseract_reads_a_page_whichever_way_it_lies(degrees, turn):
    found = ocr.read_page(turned(written(ORDER), degrees), find_ocr(need_ocr()))
    assert (text_of(found), found.turn, found.is_legible) == (" ".join(ORDER.split()), turn, True)


@pytest.mark.program
def test_tesseract_in_the_wrong_language_is_reported(records_of):
    scan = in_dejavu("\n".join(["Поставщик: Ромашка", "Итого к оплате", "Иванов Сергей Петрович"]))
    (record,) = records_of("a.png", saved(scan.save, "PNG"), ocr=need_ocr())
    assert "check that `source.ocr` names its language" in record.unread[0].message


@pytest.mark.program
@pytest.mark.parametrize(("languages", "package"), [("chi_tra_vert", "chi-tra-vert"), ("eng+fao", "fao")])
def test_a_missing_language_gives_its_install_line(refusal_of, languages, package):
    need_ocr()
    assert re.search(f"(?m)apt-get install tesseract-ocr-{package}$", refusal_of("a.txt", "x", ocr=languages))


@pytest.mark.exhaustive
def test_real_receipts_have_their_labelled_values_and_nothing_unread():
    scans = labelled_scans(public_data("sroie-receipts"))
    # One is faded, and the other has rows of stars.
    for name in ("sroie-62", "sroie-65"):
        path, values = scans[name]
        document = pictures.read(path.read_bytes(), ReadOptions(ocr=Ocr()))
        assert (found_values(values, document.body.text), document.unread) == (values, [])
