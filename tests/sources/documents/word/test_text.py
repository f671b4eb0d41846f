"""A Word file gives the text that Word shows."""

# ruff: noqa: RUF001
from pathlib import Path

import docx
import pytest

from extract.records import Matters
from extract.sources.documents import word
from extract.sources.reading import ReadOptions, Unreadable
from tests.support.documents import saved, with_part
from tests.support.needs import public_data
from tests.support.word import NAMESPACES, cell, opened, package, paragraph, run, shown, style, table, val

FILES = Path(__file__).parents[1] / "files"
SAMPLES = {
    "equation.docx": "The heir takes 3/4 of the land.\nThe limit is 2×10^6 cells.",
    "footnote.docx": "The rent is 950 pounds.[1]\n[1] It rises on 1 April 2028.",
    "numbering.docx": "1. Rent\nThe rent is 950 pounds.\n2. Deposit\nThe deposit is 1400 pounds.\n3. Notice",
    "ruby.docx": "契約者：青山(あおやま)花子(はなこ) 様\n金額：35,000円",
    "shown.docx": "Total: 100.00\nCorrected total: 9999.00",
    "smartart.docx": "Who signs:\nPat Example, director",
    "symbol_font.docx": "Give 50 µg once a day.\nKeep it at ≤ 25 degrees.",
    "white.docx": "Total: 100.00",
}


def test_word_files_give_what_word_shows(project, texts_of):
    for name in SAMPLES:
        project.write(f"in/{name}", (FILES / name).read_bytes())
    assert {name: text.replace("\n\n", "\n") for name, text in texts_of("in").items()} == SAMPLES


def test_a_word_file_gives_its_letterhead_and_tables_and_nothing_hidden():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme Ltd"
    document.sections[0].first_page_header.paragraphs[0].text = "Old Company"
    document.sections[0].footer.paragraphs[0].text = "VAT 123"
    document.styles["Quote"].font.hidden = True
    document.add_paragraph("secret", "Quote")
    document.add_paragraph("Invoice 7").add_run(" secret").font.hidden = True
    cells = (cell for row in document.add_table(2, 3).rows for cell in row.cells)
    for one, text in zip(cells, ["Item", "Ordered", "Returned", "Bolt", "", "40"], strict=True):
        one.text = text
    text = word.read(saved(document.save), ReadOptions()).body.text
    assert text == "Acme Ltd\n\nInvoice 7\n\n| Item | Ordered | Returned |\n| Bolt |  | 40 |\n\nVAT 123"


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("docx_list_resumed_numbering", ["2. Second ordered item", "• bullet two", "3. Third ordered item"]),
        (
            "unit_test_headers_numbered",
            ["2.1.1. Section 2.1.1", "2.2. Section 2.1", "2.3.8.1. First sub-item at this level"],
        ),
        ("equations_dl", ["f(x)=a_0+∑_(n=1)^∞ (a_n cos (nπx/L)+b_n sin (nπx/L))", "∮ dy/dx"]),
    ],
)
def test_files_that_word_wrote_are_read(name, lines):
    text = word.read((public_data("docling") / f"{name}.docx").read_bytes(), ReadOptions()).body.text
    assert set(lines) <= set(map(str.strip, text.split("\n")))


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def sign(name, code):
    return run(f'<w:sym w:font="{name}" w:char="{code}"/>')


def field(code, *result, form=""):
    def mark(kind, inner=""):
        return run(f'<w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar>')

    written = code if code.startswith("<") else run(f"<w:instrText>{code}</w:instrText>")
    begin = mark("begin", form and f"<w:ffData>{form}</w:ffData>")
    return begin + written + (mark("separate") + "".join(map(run, result)) if result else "") + mark("end")


def control(content, own=""):
    return f"<w:sdt><w:sdtPr>{own}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


RAISED, LOWERED = val(vertAlign="superscript"), val(vertAlign="subscript")
CHOICES = f"<w:ddList>{val(result=1, listEntry='Basic')}{val(listEntry='Gold')}</w:ddList>"
STYLES = (
    style("Greek", f"<w:rPr>{font('Symbol')}</w:rPr>", "character")
    + style("Unit", val(basedOn="Greek"), "character")
    + style("Up", f"<w:rPr>{RAISED}</w:rPr>", "character")
)


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ([100, run('<w:br w:type="page"/>'), 200, run("<w:cr/>"), 3], "100\n200\n3"),
        (["Pay", run("<w:tab/><w:ptab/>"), 40, run("<w:noBreakHyphen/>"), "A"], "Pay\t\t40-A"),
        ([5, run("W", val(rStyle="Unit")), run(" m", val(rStyle="Unit") + font("Arial"))], "5Ω m"),
        ([run("m", val(rStyle="Greek") + '<w:rFonts w:asciiTheme="minorHAnsi"/>')], "m"),
        ([sign("Symbol", "F0B1"), sign("Symbol", "00B3"), sign("Arial", "2264")], "±≥≤"),
        ([sign("Wingdings", "F0FE"), sign("Wingdings", "F0A8"), run("üû", font("Wingdings"))], "☑☐✓✗"),
        ([run("R£", font("Wingdings 2")), run("p", font("Wingdings 3")), run("a", font("Webdings"))], "☑☐▲✔"),
        ([run("48", font("Zapf Dingbats")), run("\uf0b7 x")], "✔✘• x"),
        (["$19", run(9, RAISED), run(9, RAISED + "<w:b/>"), " on the 1", run("st", RAISED)], "$19^99 on the 1st"),
        ([10, run("-3", val(rStyle="Up")), " H", run(2, LOWERED), "O 2", run("n", RAISED)], "10^-3 H_2O 2^n"),
        ([run("ab-12x, 5 µg ", "<w:caps/>"), run("a", "<w:caps/>" + font("Symbol"))], "AB-12X, 5 µG α"),
        ([10, run(6, val(position=8)), 5], "10^6 5"),
        ([run(10, val(position=8)), run(6, val(position=8))], "106"),
        ([run("$9", "<w:strike/>"), run("00 ", "<w:dstrike/>"), "$700"], "~~$900~~ $700"),
        (
            [
                f"<w:del>{run('<w:delText>9</w:delText>')}</w:del><w:ins>{run(7)}</w:ins><w:moveFrom>{run(1)}</w:moveFrom>"
            ],
            "7",
        ),
        ([f'<w:fldSimple w:instr="MERGEFIELD n">{run("INV-7")}</w:fldSimple>'], "INV-7"),
        ([field(run("<w:instrText>IF </w:instrText>") + field("REF a", "x"), "Yes"), field("SET a 9", 9)], "Yes"),
        ([field('HYPERLINK "https://acme.example/7"', "Pay")], "Pay <https://acme.example/7>"),
        ([f'<w:hyperlink r:id="pay">{run("Pay")}</w:hyperlink>'], "Pay <https://acme.example/pay>"),
        ([field("FORMDROPDOWN", form=CHOICES)], "Gold"),
        ([field("FORMCHECKBOX", form=f"<w:checkBox>{val(default=0)}<w:checked/></w:checkBox>"), "A"], "☒A"),
        ([field("FORMCHECKBOX", form=f"<w:checkBox>{val(default=1, checked=0)}</w:checkBox>"), "A"], "☐A"),
        ([50, field(r'SYMBOL 109 \f "Symbol" \s 12'), "g ", field("MACROBUTTON None Your name")], "50µg Your name"),
        ([field(r'EQ \* jc2 \* "Font:MS Mincho" \* hps10 \o\ad(\s\up 9(あお),青)')], "青(あお)"),
        ([field(r"EQ \f(3,x+\r(2))")], "3/(x+√2)"),
        ([control(run("☒"), "<w14:checkbox/>"), control(run(" Gold"), "<w:dropDownList/>")], "☒ Gold"),
        ([control("", '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>')], "☒"),
    ],
)
def test_a_paragraph_gives_what_its_runs_show(runs, text):
    assert shown(paragraph(*runs), styles=STYLES, addresses={"pay": "https://acme.example/pay"}) == text


def test_a_control_that_is_bound_to_data_shows_that_data():
    binding = (
        '<w:dataBinding w:xpath="/w:customXml[1]/total[1]" w:storeItemID="{A}" w:prefixMappings="xmlns:w=\'%s\'"/>'
    )
    binding = binding % NAMESPACES["w"] + "<w:text/>"
    links = b'<Relationships><Relationship Id="a" Type="/customXmlProps" Target="props.xml"/></Relationships>'
    files = {"props.xml": b'<item itemID="{a}"/>', "_rels/customXml.xml.rels": links}
    body = paragraph("Total ", control(run("Click here"), binding))
    assert shown(body, customXml="<total>40.50</total>", files=files) == "Total 40.50"


def math(name, own="", **slots):
    inner = "".join(f"<m:{slot}>{term(part)}</m:{slot}>" for slot, part in slots.items())
    return f"<m:{name}><m:{name}Pr>{own}</m:{name}Pr>{inner}</m:{name}>"


def term(text):
    return text if str(text).startswith("<") else f"<m:r><m:t>{text}</m:t></m:r>"


def matrix(*rows):
    return f"<m:m>{''.join(f'<m:mr><m:e>{term(a)}</m:e><m:e>{term(b)}</m:e></m:mr>' for a, b in rows)}</m:m>"


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (term(2) + math("f", num=1, den=2) + term("x"), "2 1/2 x"),
        (math("f", num="a+b", den="cd"), "(a+b)/(cd)"),
        (math("f", num=math("f", num=1, den=2), den=3), "(1/2)/3"),
        (term(1) + math("sSup", e=0, sup=6), "10^6"),
        (math("sSup", e=10, sup="-6") + term(5), "10^-6 5"),
        (math("sSubSup", e="x", sub="i", sup="n+1"), "x_i^(n+1)"),
        (math("rad", e="x+1") + math("rad", deg=3, e=8) + term("+") + math("rad", deg="n", e=2), "√(x+1) ∛8+2^(1/n)"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i"), "∑_(i=1)^n i"),
        (math("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e=matrix((1, 2), (3, 4))), "|1, 2; 3, 4|"),
        (matrix((1, 2), (3, 4)), "[1, 2; 3, 4]"),
        (term(4) + f"<w:del>{term(9)}</w:del><m:r><w:rPr><w:vanish/></w:rPr><m:t>9</m:t></m:r>", "4"),
    ],
)
def test_an_equation_is_written_on_one_line(equation, text):
    assert shown(paragraph(f"<m:oMathPara><m:oMath>{equation}</m:oMath></m:oMathPara>")) == text


INNER = table(["a", 1], ["b", 2]) + paragraph()


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (table([1, 2], [f"<w:trPr>{val(gridBefore=1)}</w:trPr>", 4]), "| 1 | 2 |\n|  | 4 |"),
        (table([cell("Total", val(gridSpan=2)), 6], [1, 2, 3]), "| Total |  | 6 |\n| 1 | 2 | 3 |"),
        (table([cell("A", val(vMerge="restart")), 1], [cell("old", "<w:vMerge/>"), 2]), "| A | 1 |\n|  | 2 |"),
        (table([1, 2], ["<w:trPr><w:del/></w:trPr>", 3, 4]), "| 1 | 2 |"),
        (control(table([control(paragraph("a") + paragraph("b")), 2])), "| a b | 2 |"),
        (table(["One"], [INNER]), "One\n| a | 1 |\n| b | 2 |"),
        (
            table(["Order", "Items", "Total"], [7, INNER, 40]),
            "| Order | Items | Total |\n| 7 | [cell 2, below] | 40 |\n[cell 2]\n| a | 1 |\n| b | 2 |\n[end of cell 2]",
        ),
        (paragraph("Pay ", own="<w:rPr><w:del/></w:rPr>") + paragraph(40), "Pay 40"),
        (paragraph("T", own='<w:framePr w:dropCap="drop"/>') + paragraph("otal"), "Total"),
    ],
)
def test_tables_and_paragraphs_keep_their_shape(body, text):
    assert shown(body) == text


def note(kind, id, *blocks, about=""):
    return f'<w:{kind} w:id="{id}" {about}>{"".join(blocks)}</w:{kind}>'


def reference(kind, id, properties=""):
    return run(f'<w:{kind}Reference w:id="{id}"/>', RAISED + properties)


def test_notes_and_comments_follow_the_body_under_their_marks():
    own_mark = run('<w:footnoteReference w:customMarkFollows="1" w:id="4"/><w:t>*</w:t>', RAISED)
    marks = [reference("endnote", 1), own_mark, reference("footnote", 9), reference("footnote", 3, "<w:vanish/>")]
    text = shown(
        paragraph(950, *marks, reference("footnote", 2), reference("comment", 0)),
        settings=f"<w:footnotePr>{val(numFmt='upperLetter', numStart=2)}</w:footnotePr>",
        footnotes=note("footnote", 2, table(["a", 1]))
        + note("footnote", 3, paragraph("secret"))
        + note("footnote", 4, paragraph("* Net"))
        + note("footnote", 9, paragraph(run("<w:footnoteRef/>"), " 5 ", sign("Symbol", "F06D"), "g")),
        endnotes=note("endnote", 1, paragraph("Last")),
        comments=note("comment", 0, paragraph("Too high?"), about='w:author="Pat"'),
    )
    assert text == "950[i]*[B][C][comment 1]\n* Net\n[B] 5 µg\n[C]\n| a | 1 |\n[i] Last\n[comment 1] Pat: Too high?"


@pytest.mark.parametrize(
    ("runs", "cause", "matters"),
    [
        ([reference("footnote", 1)], "footnote is missing", Matters.ALWAYS),
        ([run('<w:fldChar w:fldCharType="begin"/>'), "lost"], "never ends", Matters.ALWAYS),
        ([sign("Marlett", "F061")], "Marlett", Matters.IF_LACKING),
    ],
)
def test_what_cannot_be_read_is_reported(runs, cause, matters):
    [unread] = opened(paragraph("One", *runs)).unread
    assert cause in unread.message
    assert unread.matters == matters


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (package(paragraph("One"))[:-40], "cut off"),
        (with_part(package(paragraph("One")), "word/document.xml", lambda xml: xml[:-20]), "damaged"),
    ],
    ids=["zip", "body"],
)
def test_a_damaged_file_is_refused(content, cause):
    with pytest.raises(Unreadable, match=cause):
        word.read(content, ReadOptions())
