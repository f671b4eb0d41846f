"""Word's automatic numbers."""

# ruff: noqa: RUF001
import pytest

from extract.sources.documents.numerals import numeral
from tests.support.word import paragraph, shown, style, table, val


def level(depth, pattern, kind="decimal", more=""):
    return f'<w:lvl w:ilvl="{depth}">{val(start=1, numFmt=kind)}{more}{val(lvlText=pattern)}</w:lvl>'


def definition(id, *levels):
    return f'<w:abstractNum w:abstractNumId="{id}">{"".join(levels)}</w:abstractNum>'


def instance(id, of, overrides=()):
    inner = "".join(f'<w:lvlOverride w:ilvl="{depth}">{xml}</w:lvlOverride>' for depth, xml in dict(overrides).items())
    return f'<w:num w:numId="{id}">{val(abstractNumId=of)}{inner}</w:num>'


def item(id, depth=0, more=""):
    return paragraph("x", own=f"<w:numPr>{val(ilvl=depth, numId=id)}</w:numPr>{more}")


def styled(id):
    return paragraph("x", own=val(pStyle=id))


def bullet(sign, font):
    return level(0, sign, "bullet", f'<w:rPr><w:rFonts w:ascii="{font}" w:hAnsi="{font}"/></w:rPr>')


NUMBERING = "".join(
    [
        definition(1, level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter")),
        definition(
            2,
            level(0, "Article %1", "upperRoman", val(pStyle="Article")),
            level(1, "%1.%2", "decimalZero", val(pStyle="Clause") + "<w:isLgl/>"),
        ),
        definition(3, level(0, "%1."), level(1, "R%2", more=val(lvlRestart=0))),
        definition(4, val(numStyleLink="Outline")),
        definition(5, bullet("\uf0b7", "Symbol")),
        definition(6, bullet("\uf0fe", "Wingdings")),
        definition(7, bullet("o", "Courier New")),
        *(instance(id, id) for id in range(1, 8)),
        instance(11, 1),
        instance(12, 1, {0: val(startOverride=1)}),
        instance(13, 1, {0: val(startOverride=7), 1: val(startOverride=3)}),
        instance(14, 1, {0: level(0, "%1)", "upperLetter")}),
    ]
)
STYLES = (
    style("Article", f"<w:pPr><w:numPr>{val(numId=2)}</w:numPr></w:pPr>")
    + style("Clause", f"<w:pPr><w:numPr>{val(ilvl=1, numId=2)}</w:numPr></w:pPr>")
    + style("Schedule", val(basedOn="Article"))
    + style("Outline", f"<w:pPr><w:numPr>{val(numId=1)}</w:numPr></w:pPr>", "numbering")
)
LISTS = {
    "levels": ([item(1), item(1, 1), item(1, 2), item(1, 2), item(1), item(1, 1)], "1.|1.1|(a)|(b)|2.|2.1"),
    "a skipped level": ([item(1), item(1, 2), item(1, 1)], "1.|(a)|1.2"),
    "resumed": ([item(1), item(3), paragraph("x"), table([item(1)]), item(11)], "1.|1.||2.|3."),
    "restarted": ([item(1), item(1), item(12), item(12), item(1)], "1.|2.|1.|2.|3."),
    "set to a value": ([item(1), item(13, 1), item(13, 1), item(13)], "1.|1.3|1.4|2."),
    "another format": ([item(1), item(14)], "1.|B)"),
    "headings": (
        [styled("Article"), styled("Clause"), styled("Schedule"), styled("Clause")],
        "Article I|1.01|Article II|2.01",
    ),
    "turned off": ([item(0, more=val(pStyle="Article")), styled("Article")], "|Article I"),
    "never restarted": ([item(3), item(3, 1), item(3), item(3, 1)], "1.|R1|2.|R2"),
    "a list style": ([item(1), item(4)], "1.|2."),
    "deleted": (
        [item(1), paragraph(own=f"<w:numPr>{val(numId=1)}</w:numPr><w:rPr><w:del/></w:rPr>"), item(1)],
        "1.|2.",
    ),
    "bullets": ([item(5), item(6), item(7)], "•|☑|•"),
}


@pytest.mark.parametrize(("items", "labels"), LISTS.values(), ids=LISTS)
def test_items_are_numbered_as_word_counts_them(items, labels):
    lines = shown("".join(items), numbering=NUMBERING, styles=STYLES).split("\n")
    assert "|".join(line.removesuffix("x").strip() for line in lines) == labels


@pytest.mark.parametrize(
    ("number", "kind", "language", "text"),
    [
        (28, "lowerLetter", "en", "bb"),
        (1994, "upperRoman", "en", "MCMXCIV"),
        (7, "001", "en", "007"),
        (12, "ordinal", "en", "12th"),
        (22, "ordinal", "en", "22nd"),
        (2, "ordinal", "de", "2."),
        (21, "cardinalText", "en", "Twenty-one"),
        (3, "ordinalText", "en", "Third"),
        (3, "ordinalText", "es", "Tercero"),
        (3, "ordinalText", "zz", "3"),
        (12, "chineseCounting", "en", "十二"),
        (2, "chineseLegalSimplified", "en", "贰"),
        (21, "decimalEnclosedCircle", "en", "21"),
        (3, "aiueoFullWidth", "en", "ウ"),
        (15, "hebrew1", "en", "טו"),
        (5, "chicago", "en", "**"),
        (10**9, "lowerLetter", "en", "1000000000"),
    ],
)
def test_a_number_is_written_in_its_format(number, kind, language, text):
    assert numeral(number, kind, language) == text
