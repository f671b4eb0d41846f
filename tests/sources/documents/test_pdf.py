"""PDF files and scans."""

import json
import random

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from extract.text import PAGE_BREAK
from tests.support import long_orders
from tests.support.documents import pdf, saved, scan
from tests.support.needs import public_data
from tests.support.pdfs import read

ORDER = "We order 12 from Acme\nand will pay on delivery"


def words(text):
    return " ".join(text.split())


@pytest.mark.exhaustive
def test_real_invoices_reach_the_model_with_their_numbers(project, provider):
    folder = public_data("invoices")
    numbers = json.loads((folder / "invoice-numbers.json").read_text())
    for name in numbers:
        project.write(f"in/{name}", (folder / name).read_bytes())
    project.configure(source={"path": "in"}, model={"images": "off"})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1, "note": seen.record}
    assert project.run()["accepted"] == len(numbers) == 12
    for name, text in project.column("note").items():
        assert numbers[name] in "".join(text.split()), name
    saeco = project.column("note")["saeco.pdf"]
    assert "Saeco" in saeco.partition("Factuuradres")[0]
    # The coloured fringes of the letters in its pictured footer are no second ink.
    assert "Badweg 48, 8401 BL, Gorredijk\tTel. Klantenservice: 020 7604101\n" in saeco


def test_a_forms_filled_values_are_read():
    def draw(canvas):
        canvas.drawString(50, 750, "Order form")
        canvas.acroForm.textfield(name="vendor", value="Acme", x=50, y=700)
        canvas.acroForm.checkbox(name="rush", checked=True, x=50, y=650)
        canvas.acroForm.checkbox(name="gift", x=50, y=600)
        canvas.acroForm.choice(name="currency", value="USD", options=["EUR", "USD"], x=50, y=550)

    lines = read(draw).body.text.split("\n")
    assert lines[-4:] == ["vendor: Acme", "[x] rush", "[ ] gift", "currency: USD"]


def test_each_pages_start_is_kept_and_shown(project, texts_of):
    assert texts_of("a.pdf", pdf("", "2 from Acme", "", "Four"))["a.pdf"].split(PAGE_BREAK) == [
        "",
        "2 from Acme",
        "",
        "Four",
    ]
    assert "| --- Page 4 ---\n  | Four" in project.cli("try", project.file).stdout


def test_a_pdf_that_only_forbids_changes_is_read():
    locked = pdf("One", encrypt=StandardEncryption("", "owner", canModify=0, strength=128))
    assert read(locked).body.text == "One"


@pytest.mark.exhaustive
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


@pytest.mark.exhaustive
def test_scans_wait_for_ocr_and_are_read_once_it_is_on(project, provider):
    project.write("in/all.pdf", pdf(scan(ORDER)))
    project.write("in/some.pdf", pdf("Cover", scan(ORDER), "End"))
    project.write("in/photo.png", saved(scan(ORDER).save, "PNG"))
    project.write("in/typed.pdf", pdf("2 from Acme"))
    project.configure(source={"path": "in", "ocr": False}, model={"images": "off"})
    project.run()
    problems = {id: reject["problems"] for id, reject in project.rejects().items()}
    assert [id for id, problem in problems.items() if "ocr = false" in problem] == ["all.pdf", "photo.png", "some.pdf"]
    assert "Of its 3 pages, page 2 is a scan" in problems["some.pdf"]

    project.configure(source={"ocr": None})
    assert project.run()["accepted"] == 3
    assert set(map(words, provider.sent()[1:])) == {f"Cover {words(ORDER)} End", words(ORDER)}
    assert not project.rejects()

    project.configure(source={"ocr": False})
    assert project.run()["unchanged"] == 4


def test_a_tick_stands_beside_its_printed_label():
    def draw(canvas):
        for left, label in ((50, "Basic"), (200, "Gold")):
            canvas.acroForm.radio(name="Group1", value=f"c{left}", selected=label == "Gold", x=left, y=695)
            canvas.drawString(left + 25, 700, label)

    assert words(read(draw).body.text).startswith("[ ] Basic [x] Gold")
