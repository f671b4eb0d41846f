"""What is drawn, embedded or inserted in a Word file is read in its place."""

import struct
from base64 import b64encode
from pathlib import Path

import pytest
from msgforge._builder import _OleWriter
from PIL import Image, ImageDraw, ImageFont

from extract.pages import file_hash
from extract.records import Matters
from extract.sources.reading import ReadOptions
from tests.support.documents import mail, pdf, saved, workbook
from tests.support.word import drawing, opened, package, paragraph, picture, run, shape, shown, table


def printed(text):
    image = Image.new("L", (400, 120), "white")
    ImageDraw.Draw(image).multiline_text((15, 15), text, "black", ImageFont.load_default(30), spacing=25)
    return saved(image.save, "PNG")


def metafile(text):
    """A line of text in Windows' format for drawings, as which a table from Excel is pasted."""

    def record(function, data):
        return struct.pack("<IH", 3 + len(data) // 2, function) + data

    font = record(0x2FB, struct.pack("<5h8B32s", -240, 0, 0, 0, 400, *[0] * 8, b"Arial")) + record(0x12D, b"\0\0")
    line = record(0x521, struct.pack("<h", len(text)) + text.encode() + struct.pack("<2h", 100, 100))
    records = record(0x20C, struct.pack("<2h", 600, 2880)) + font + line + record(0, b"")
    placed = struct.pack("<IH4hHI", 0x9AC6CDD7, 0, 0, 0, 2880, 600, 1440, 0)
    check = 0
    for [half] in struct.iter_unpack("<H", placed):
        check ^= half
    return placed + struct.pack("<4HIHIH", check, 1, 9, 0x300, 9 + len(records) // 2, 1, 40, 0) + records


def test_pictures_are_read_in_their_places(project, records_of):
    files = {"a.png": printed("Fee 4820"), "b.png": printed("Net 35\nSecret 99"), "c.wmf": metafile("Tax 7150")}
    fee, header = drawing(picture("a.png")), '<w:sectPr><w:headerReference r:id="header"/></w:sectPr>'
    cropped = paragraph(drawing(shape(paragraph(drawing(picture("b.png", 'b="50000"'))))))
    older = paragraph(run('<w:pict><v:shape><v:imagedata r:id="c.wmf"/></v:shape></w:pict>'))
    body = table(["Bolt", paragraph(fee), 40]) + cropped + older + header
    project.write("in/all.docx", package(body, files=files, header=paragraph(fee)))
    project.write("in/only.docx", package(paragraph(fee), files=files))
    project.write("in/order.docx", (Path(__file__).parents[1] / "files/picture.docx").read_bytes())
    image = f'<img alt="Scan" src="data:image/png;base64,{b64encode(files["a.png"]).decode()}">'
    project.write("in/page.html", f'<p>Due: {image} today</p><p style="visibility:hidden">{image}')
    everywhere, only, order, page = records = records_of("in")
    assert everywhere.text == "Fee 4820\n\n| Bolt | Fee 4820 | 40 |\n\nNet 35\n\nTax 7150"
    assert (only.text, page.text) == ("Fee 4820", "Due: Fee 4820 today")
    assert order.text.startswith("Please find the order below.\n\nItem")
    assert "4321.00" in order.text
    assert not any(record.unread for record in records)
    in_the_table = [one for one in everywhere.pages if one.picture][1]
    assert [in_the_table.text[one.start : one.end] for one in in_the_table.words] == ["Fee", "4820"]
    assert everywhere.files[in_the_table.picture.file] == files["a.png"]
    assert file_hash(files["b.png"]) not in everywhere.files


def test_an_icon_gives_its_description_and_a_picture_that_is_not_there_is_reported():
    icon = drawing(picture("tick.png"), size=(12, 12), about='descr="Tick"')
    document = opened(paragraph(icon, drawing(picture("far"))), addresses={"far": "https://acme.example/scan.png"})
    assert document.body.text == "[Tick]"
    assert [(one.message[:21], one.matters) for one in document.unread] == [
        ("The picture scan.png:", Matters.IF_LACKING)
    ]


def test_a_text_box_is_read_once_and_floating_ones_from_the_top_down():
    def box(text, top):
        older = (
            f"<w:pict><v:rect><v:textbox><w:txbxContent>{paragraph(text)}</w:txbxContent></v:textbox></v:rect></w:pict>"
        )
        choice = f'<mc:Choice Requires="wps">{drawing(shape(paragraph(text)), floats_at=("page", top))}</mc:Choice>'
        return f"<mc:AlternateContent>{choice}<mc:Fallback>{run(older)}</mc:Fallback></mc:AlternateContent>"

    watermark = run('<w:pict><v:shape style="position:absolute"><v:textpath string="DRAFT"/></v:shape></w:pict>')
    assert (
        shown(paragraph("Pay 4", box("Lower", 90), box("Upper", 20), "0", watermark)) == "Pay 40\nDRAFT\nUpper\nLower"
    )


def said(text):
    return f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>"


def test_a_chart_gives_its_title_and_its_data():
    def cells(name, code, values):
        points = "".join(f'<c:pt idx="{place}"><c:v>{value}</c:v></c:pt>' for place, value in values.items())
        return f"<c:{name}><c:numLit><c:formatCode>{code}</c:formatCode>{points}</c:numLit></c:{name}>"

    def series(name, code, values):
        days = cells("cat", "m/d/yyyy", {0: 46082, 1: 46083})
        return f"<c:ser><c:tx><c:v>{name}</c:v></c:tx>{days}{cells('val', code, values)}</c:ser>"

    chart = f"<c:title><c:tx><c:rich>{said('Sales')}</c:rich></c:tx></c:title>"
    chart += series("Tons", "General", {0: "4.4000000000000004", 1: 7}) + series("Share", "0%", {1: 0.07})
    text = shown(paragraph(drawing('<c:chart r:id="chart"/>')), chart=chart)
    assert text == "[Chart]\nSales\n|  | Tons | Share |\n| 2026-03-01 | 4.4 |  |\n| 2026-03-02 | 7 | 7% |"


def test_a_diagram_is_an_outline():
    points = "".join(f'<dgm:pt modelId="{name}"><dgm:t>{said(name)}</dgm:t></dgm:pt>' for name in ("Bo", "Al", "Pat"))
    links = '<dgm:cxn srcId="Pat" destId="Bo" srcOrd="1"/><dgm:cxn srcId="Pat" destId="Al" srcOrd="0"/>'
    assert (
        shown(paragraph(drawing('<dgm:relIds r:dm="diagramData"/>')), diagramData=points + links) == "Pat\n  Al\n  Bo"
    )


def container(stream, content):
    writer = _OleWriter()
    writer.add_stream(writer.root, stream, content)
    return writer.build()


def embedded(name, program="Package", aspect="Icon"):
    link = f'<o:OLEObject ProgID="{program}" DrawAspect="{aspect}" r:id="{name}"/>'
    return paragraph(run(f'<w:object><v:shape alt="Preview"><v:imagedata/></v:shape>{link}</w:object>'))


def test_embedded_files_follow_as_attachments(records_of):
    wrapped = (
        b"\0\0\0\0\2\0note.txt\0C:\\note.txt\0\0\0\3\0\5\0\0\0C:\\t\0" + struct.pack("<I", 6) + b"Net 30, and no more"
    )
    files = {
        "book.xlsx": workbook([["Bolt", 40]]),
        "one.bin": container("CONTENTS", pdf("Total 4820")),
        "two.bin": container("\x01Ole10Native", wrapped),
        "old.bin": container("Workbook", b"cells"),
    }
    body = embedded("book.xlsx", "Excel.Sheet.12", "Content") + "".join(map(embedded, list(files)[1:]))
    [record] = records_of("a.docx", package(body, files=files))
    assert record.text.startswith("[Attachment: book.xlsx]\n\n[Attachment: one.pdf]")
    assert "| Bolt | 40 |" in record.text
    assert record.text.endswith("--- Attachment: one.pdf ---\nTotal 4820\n\n--- Attachment: note.txt ---\nNet 30")
    assert [(one.message[:8], one.matters) for one in record.unread] == [("old.xls:", Matters.IF_LACKING)]


def test_an_embedded_file_that_is_not_read_gives_its_picture():
    body, files = embedded("book.xlsx", "Excel.Sheet.12", "Content"), {"book.xlsx": b"PK"}
    assert opened(body, ReadOptions(attachments=False), files=files).body.text == "[Preview]"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.docx", package(paragraph("Net 30"))),
        ("a.html", b"<p>Net 30<i style='color:#fff'>0"),
        ("a.mht", bytes(mail("<p>Net 30", "html"))),
        ("a.rtf", rb"{\rtf1 Net 30}"),
        ("a.txt", b"Net 30"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_inserted_file_is_read_in_its_place(name, content):
    body = paragraph("Terms") + f'<w:altChunk r:id="{name}"/>' + paragraph("End")
    assert shown(body, files={name: content}) == "Terms\nNet 30\nEnd"


def test_an_inserted_file_that_is_damaged_is_reported():
    document = opened(paragraph("Terms") + '<w:altChunk r:id="a.docx"/>', files={"a.docx": b"PK\3\4"})
    assert (document.body.text, [one.matters for one in document.unread]) == ("Terms", [Matters.ALWAYS])
