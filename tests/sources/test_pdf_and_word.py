"""PDF files, Word files and scans."""

import json
import random
import re
from io import BytesIO

import docx
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption

from extract.text import PAGE_BREAK
from tests.support import long_orders
from tests.support.documents import need_ocr, pdf, saved, scan
from tests.support.needs import public_data

ORDER = "We order 12 from Acme\nand will pay on delivery"


def words(text):
    return " ".join(text.split())


def test_real_invoices_reach_the_model_with_their_numbers(project, provider):
    folder = public_data("invoices")
    numbers = json.loads((folder / "invoice-numbers.json").read_text())
    for name in numbers:
        project.write(f"in/{name}", (folder / name).read_bytes())
    project.configure(source={"path": "in", "ocr": need_ocr()})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1, "note": seen.record}
    assert project.run()["accepted"] == len(numbers) == 12
    for name, text in project.column("note").items():
        assert numbers[name] in "".join(text.split()), name


def test_a_row_stays_on_one_line_with_each_cell_under_its_heading(texts_of):
    def draw(canvas):
        rows = [("Item", "Ordered", "Returned"), ("Bolt", "", "40"), ("Nut", "7", "")]
        # Column by column, so that the file's order is not the reader's.
        for column in range(3):
            for number, row in enumerate(rows):
                canvas.drawString(50 + 150 * column, 700 - 16 * number, row[column])

    header, bolt, nut = texts_of("a.pdf", pdf(draw))["a.pdf"].split("\n")
    assert (bolt.split(), nut.split()) == (["Bolt", "40"], ["Nut", "7"])
    assert (bolt.index("40"), nut.index("7")) == (header.index("Returned"), header.index("Ordered"))


def test_columns_of_prose_are_read_one_after_the_other(texts_of):
    lines = [
        f"the {side} column goes on in its line {number} here" for side in ("left", "right") for number in range(30)
    ]

    def draw(canvas):
        canvas.setFontSize(10)
        for number, line in enumerate(lines):
            canvas.drawString(50 + 260 * (number // 30), 780 - 12 * (number % 30), line)

    assert words(texts_of("a.pdf", pdf(draw))["a.pdf"]) == " ".join(lines)


def test_a_forms_filled_values_are_read(texts_of):
    def draw(canvas):
        canvas.drawString(50, 750, "Order form")
        canvas.acroForm.textfield(name="vendor", value="Acme", x=50, y=700)
        canvas.acroForm.checkbox(name="rush", checked=True, x=50, y=650)
        canvas.acroForm.checkbox(name="gift", x=50, y=600)
        canvas.acroForm.choice(name="currency", value="USD", options=["EUR", "USD"], x=50, y=550)

    lines = texts_of("a.pdf", pdf(draw))["a.pdf"].split("\n")
    assert lines[-4:] == ["vendor: Acme", "[x] rush", "[ ] gift", "currency: USD"]


def test_each_pages_start_is_kept_and_shown(project, texts_of):
    assert texts_of("a.pdf", pdf("", "2 from Acme", "", "Four"))["a.pdf"].split(PAGE_BREAK) == [
        "",
        "2 from Acme",
        "",
        "Four",
    ]
    assert "| --- Page 4 ---\n  | Four" in project.cli("try", project.file).stdout


def test_a_pdf_that_only_forbids_changes_is_read(texts_of):
    locked = pdf("One", encrypt=StandardEncryption("", "owner", canModify=0, strength=128))
    assert texts_of("a.pdf", locked) == {"a.pdf": "One"}


def test_two_hundred_pages_go_through_parts_to_one_row(project, provider):
    chance = random.Random(1)
    lines = long_orders.some_lines(chance, 1998)
    printed = long_orders.order_text(lines, chance, width=50).split("\n")
    project.write("long.pdf", pdf(*("\n".join(printed[start : start + 10]) for start in range(0, 2000, 10))))
    project.schema(long_orders.SCHEMA)
    project.configure(source={"path": "long.pdf"})
    provider.script = reader = long_orders.Reader(most=8_000)
    assert project.run()["accepted"] == 1
    assert len(reader.answered) > 10
    assert long_orders.stored_lines(project, "long.pdf") == lines
    assert "--- Page 200 ---" in project.cli("show", project.file, "long.pdf").stdout


def test_a_word_file_gives_its_letterhead_and_tables_and_nothing_hidden(texts_of):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme Ltd"
    document.sections[0].footer.paragraphs[0].text = "VAT 123"
    document.add_paragraph("Invoice 7").add_run(" secret").font.hidden = True
    cells = (cell for row in document.add_table(2, 3).rows for cell in row.cells)
    for cell, text in zip(cells, ["Item", "Ordered", "Returned", "Bolt", "", "40"], strict=True):
        cell.text = text
    lines = texts_of("a.docx", saved(document.save))["a.docx"].split("\n")
    table = ["| Item | Ordered | Returned |", "| Bolt |  | 40 |"]
    assert list(filter(None, lines)) == ["Acme Ltd", "Invoice 7", *table, "VAT 123"]


def test_a_word_file_of_pictures_says_so(records_of):
    document = docx.Document()
    document.add_picture(BytesIO(saved(scan(ORDER).save, "PNG")))
    assert "holds only pictures" in records_of("a.docx", saved(document.save))[0].unreadable


def test_scans_wait_for_ocr_and_are_read_once_it_is_on(project, provider):
    project.write("in/all.pdf", pdf(scan(ORDER)))
    project.write("in/some.pdf", pdf("Cover", scan(ORDER), "End"))
    project.write("in/photo.png", saved(scan(ORDER).save, "PNG"))
    project.write("in/typed.pdf", pdf("2 from Acme"))
    project.configure(source={"path": "in"})
    project.run()
    problems = {id: reject["problems"] for id, reject in project.rejects().items()}
    assert [id for id, problem in problems.items() if "set ocr = " in problem] == ["all.pdf", "photo.png", "some.pdf"]
    assert "Of its 3 pages, page 2 is a scan" in problems["some.pdf"]

    project.configure(source={"ocr": need_ocr()})
    assert project.run()["requests"] == 3
    assert sorted(map(words, provider.sent()[1:])) == [f"Cover {words(ORDER)} End", words(ORDER), words(ORDER)]
    assert not project.rejects()

    project.configure(source={"ocr": None})
    assert project.run()["unchanged"] == 4


def test_pictures_are_read_as_a_viewer_shows_them(project, texts_of):
    turned = Image.Exif()
    turned[0x0112] = 6
    project.write("in/phone.JPG", saved(scan(ORDER).rotate(90, expand=True).save, "JPEG", exif=turned))
    project.write("in/fax.tiff", saved(scan(ORDER).save, "TIFF", save_all=True, append_images=[scan("Second page")]))
    texts = texts_of("in", ocr=need_ocr())
    assert words(texts["phone.JPG"]) == words(ORDER)
    assert list(map(words, texts["fax.tiff"].split(PAGE_BREAK))) == [words(ORDER), "Second page"]


@pytest.mark.parametrize(("languages", "package"), [("chi_tra_vert", "chi-tra-vert"), ("eng+fao", "fao")])
def test_a_missing_language_gives_its_install_line(refusal_of, languages, package):
    need_ocr()
    assert re.search(f"(?m)apt-get install tesseract-ocr-{package}$", refusal_of("a.txt", "x", ocr=languages))
