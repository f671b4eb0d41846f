"""Word files."""

from io import BytesIO
from operator import methodcaller

import docx
import pytest

from tests.support.documents import saved, scan, with_part, word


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


@pytest.mark.exhaustive
def test_a_word_file_of_pictures_says_so(records_of):
    document = docx.Document()
    document.add_picture(BytesIO(saved(scan("One").save, "PNG")))
    assert "holds only pictures" in records_of("a.docx", saved(document.save))[0].unreadable


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def cell(text):
    return f"<w:tc><w:p>{run(text)}</w:p></w:tc>"


CHOICE = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Basic"/><w:listEntry w:val="Gold"/></w:ddList>'
INDENT = '<w:trPr><w:gridBefore w:val="1"/></w:trPr>'
WORD_BODIES = {
    f'<w:p><w:fldSimple w:instr="MERGEFIELD n">{run("INV-7")}</w:fldSimple></w:p>': "INV-7",
    f'<w:p>{run(100)}<w:r><w:br w:type="page"/></w:r>{run(200)}<w:r><w:cr/></w:r>{run(3)}</w:p>': "100\n200\n3",
    f"<w:p>{run('Pay')}<w:r><w:tab/><w:ptab/></w:r>{run(40)}</w:p>": "Pay\t\t40",
    f"<w:p>{run('Fee:')}<m:oMath><m:r><m:t>2+2</m:t></m:r></m:oMath></w:p>": "Fee:2+2",
    f'<w:p><w:r><w:fldChar w:fldCharType="begin"><w:ffData>{CHOICE}</w:ffData></w:fldChar></w:r></w:p>': "Gold",
    f"<w:tbl><w:tr>{cell(1)}{cell(2)}</w:tr><w:tr>{INDENT}{cell(4)}</w:tr></w:tbl>": "| 1 | 2 |\n|  | 4 |",
}


@pytest.mark.exhaustive
def test_word_text_is_neither_dropped_nor_joined(project, texts_of):
    for number, body in enumerate(WORD_BODIES):
        filled = methodcaller("replace", b"<w:body>", f"<w:body>{body}".encode())
        project.write(f"in/{number}.docx", with_part(word(), "word/document.xml", filled))
    assert list(texts_of("in").values()) == list(WORD_BODIES.values())


@pytest.mark.exhaustive
def test_a_style_that_hides_and_a_header_that_is_switched_off_give_nothing(texts_of):
    document = docx.Document()
    document.sections[0].first_page_header.paragraphs[0].text = "Old Company"
    document.styles["Quote"].font.hidden = True
    document.add_paragraph("secret", "Quote")
    document.add_paragraph("One")
    assert texts_of("a.docx", saved(document.save)) == {"a.docx": "One"}
