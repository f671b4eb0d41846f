"""Text that a Word file has and does not show is dropped, and all that it shows is kept."""

import pytest

from tests.support.word import cell, drawing, paragraph, run, shape, shown, style, table, val


def fill(colour):
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{colour}"/>'


def words(properties, own=""):
    return paragraph(run("9999", properties), own=own)


WHITE = val(color="FFFFFF")
HEADED = val(tblStyle="Headed") + '<w:tblLook w:firstRow="1"/>'
THEME = (
    '<a:themeElements><a:clrScheme><a:dk1><a:sysClr val="windowText" lastClr="000000"/></a:dk1>'
    '<a:lt1><a:sysClr val="window" lastClr="FFFFFF"/></a:lt1></a:clrScheme></a:themeElements>'
)
STYLES = (
    style("White", f"<w:rPr>{WHITE}</w:rPr>")
    + style("Heir", val(basedOn="White"))
    + style("Band", f"<w:pPr>{fill('003366')}</w:pPr><w:rPr>{WHITE}</w:rPr>")
    + style(
        "Headed",
        f'<w:tblStylePr w:type="firstRow"><w:rPr>{WHITE}</w:rPr><w:tcPr>{fill("003366")}</w:tcPr></w:tblStylePr>',
        "table",
    )
)
DARK_PAGE = {"background": '<w:background w:color="000000"/>', "settings": "<w:displayBackgroundShape/>"}
SECTION = (
    '<w:sectPr><w:headerReference w:type="default" r:id="header"/><w:pgSz w:w="12240" w:h="15840"/>'
    '<w:pgMar w:top="1440" w:bottom="1440" w:header="720"/></w:sectPr>'
)
PAGE_BREAK = paragraph(run('<w:br w:type="page"/>'))


def banner(origin, height=40):
    return paragraph(drawing(shape(fill="003366"), floats_at=(origin, 0), size=(500, height)))


UNSEEN = {
    "nearly white": (words(val(color="FDFDFD")), {}),
    "by a style's base": (words("", val(pStyle="Heir")), {}),
    "by the theme": (words('<w:color w:val="000000" w:themeColor="background1"/>'), {}),
    "tiny": (words(val(sz=2)), {}),
    "with no fill": (words("<w14:textFill><w14:noFill/></w14:textFill>"), {}),
    "like its highlight": (words(val(color="FFFF00", highlight="yellow")), {}),
    "like its shading": (words(val(color="003366"), fill("003366")), {}),
    "like its cell": (table([cell(words(val(color="D9D9D9")), fill("D9D9D9"))]), {}),
    "in a white run on a band": (words(fill("FFFFFF"), val(pStyle="Band")), {}),
    "below a table's heading": (table(["Item"], [words(WHITE)], own=HEADED), {}),
    "like the page": (words(val(color="000000")), DARK_PAGE),
    "in a white box": (paragraph(drawing(shape(words(WHITE), "FFFFFF"))), {}),
    "in a clear box on a plain page": (paragraph(drawing(shape(words(WHITE)), floats_at=("page", 0))), {}),
    "in a hidden box": (paragraph(drawing(shape(words("")), about='hidden="1"')), {}),
    "far below a shape": (banner("paragraph") + paragraph("x") * 9 + words(WHITE), {}),
    "on the page after a shape": (banner("page") + PAGE_BREAK + words(WHITE), {}),
    "below a letterhead": (words(WHITE) + SECTION, {"header": banner("page")}),
}
SEEN = {
    "light grey": (words(val(color="D9D9D9")), {}),
    "a darker white": (words('<w:color w:val="FFFFFF" w:themeColor="background1" w:themeShade="80"/>'), {}),
    "small print": (words(val(sz=8)), {}),
    "with an outline": (words(WHITE + "<w:outline/>"), {}),
    "on a highlight": (words(WHITE + val(highlight="darkBlue")), {}),
    "on a band": (words("", val(pStyle="Band")), {}),
    "on a pattern": (words(WHITE, '<w:shd w:val="pct50" w:color="auto" w:fill="FFFFFF"/>'), {}),
    "automatic on black": (words(val(color="auto"), fill("000000")), {}),
    "in a dark cell": (table([cell(table([words(WHITE)]) + paragraph(), fill("003366"))]), {}),
    "in a dark table": (table([words(WHITE)], own=fill("003366")), {}),
    "in a table's heading": (table([words("")], ["x"], own=HEADED), {}),
    "on a dark page": (words(WHITE), DARK_PAGE),
    "in a dark box": (paragraph(drawing(shape(words(WHITE), "003366"))), {}),
    "in a clear box over a band": (
        paragraph(drawing(shape(words(WHITE)), floats_at=("page", 0)), own=fill("003366")),
        {},
    ),
    "over a shape": (banner("paragraph") + words(WHITE), {}),
    "over a shape that is anchored later": (words(WHITE) + banner("page"), {}),
    "over the header's background": (words(WHITE) + SECTION, {"header": banner("page", 792)}),
    "over a header that the body starts in": (
        words(WHITE) + SECTION.replace('top="', 'top="-'),
        {"header": paragraph(own=fill("003366"))},
    ),
    "in a letterhead": (SECTION, {"header": banner("page") + words(WHITE)}),
    "over an older shape": (
        paragraph(run('<w:pict><v:rect style="position:absolute;height:40pt" fillcolor="navy"/></w:pict>'))
        + words(WHITE),
        {},
    ),
}


@pytest.mark.parametrize(("body", "parts"), UNSEEN.values(), ids=UNSEEN)
def test_text_that_cannot_be_seen_is_dropped(body, parts):
    assert "9999" not in shown(body, styles=STYLES, theme=THEME, **parts)


@pytest.mark.parametrize(("body", "parts"), SEEN.values(), ids=SEEN)
def test_text_that_can_be_seen_is_kept(body, parts):
    assert "9999" in shown(body, styles=STYLES, theme=THEME, **parts)
