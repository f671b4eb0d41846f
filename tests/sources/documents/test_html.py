"""HTML gives what a browser shows, as a page and as a mail's body."""

import pytest

from extract.sources.documents.html import document_of, text_of
from extract.sources.reading import ReadOptions, formats
from tests.support.documents import mail


def table(*rows):
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ("<center>Qty 4</center><center>12 Mill Lane</center>", "Qty 4\n12 Mill Lane"),
        ("<dl><dt>Qty</dt><dd>4</dd><dd>12</dd></dl>", "Qty\n4\n12"),
        ('<span style="display:block">4</span><span>12</span>', "4\n12"),
        ('<div style="display:flex"><span>4</span><span>12</span></div>', "4 12"),
        ("<b>1</b><i>2</i> A&amp;B&nbsp;C", "12 A&B C"),
        ("$19<sup>99</sup> on the 1<sup>st</sup>", "$19^99 on the 1st"),
        ('<style>.c {vertical-align: super}</style>$19<span class="c">99</span>', "$19^99"),
        ('$19<span style="position:relative;top:-.5em">99</span>', "$19^99"),
        ("<style>p {display:none} @media screen and (min-width:600px) {p {display:block}}</style><p>One", "One"),
        ("<style>@media (max-width:600px) {p {display:none}} @media print {p {display:none}}</style><p>One", "One"),
        ('<div style="font-size:0"><p style="font:14px Arial">One</p></div>', "One"),
        (
            "<style>div {display:table} p {display:table-row} i {display:table-cell}</style>"
            "<div><p><i>a</i><i>b</i></p><p><i></i><i>4</i></p></div>",
            "| a | b |\n|  | 4 |",
        ),
        ("<s>$25</s>$19", "~~$25~~$19"),
        (
            table("<th>Item<th>Ordered<th>Returned", "<td>Bolt<td><td>40"),
            "| Item | Ordered | Returned |\n| Bolt |  | 40 |",
        ),
        (
            table("<td rowspan=2>A<td>1<td>2", "<td>3<td>4", "<td colspan=2>Total<td>6"),
            "| A | 1 | 2 |\n|  | 3 | 4 |\n| Total |  | 6 |",
        ),
        (table("<td><p>Bolt</p><p>M8</p><td>4"), "| Bolt M8 | 4 |"),
        (table("<td><td>" + table("<td>a<td>1", "<td>b<td>2")), "| a | 1 |\n| b | 2 |"),
        ('<a href="https://acme.example/pay?id=7">Pay</a>', "Pay <https://acme.example/pay?id=7>"),
        ('<a href="mailto:z@acme.example">z@acme.example</a> <a href="#top">Top</a>', "z@acme.example Top"),
        ('One<div style="DISPLAY: none !important">x</div><p hidden>x</p><!-- x --><script>x</script>', "One"),
        ('<style>.p {display:none}</style><title>x</title><p class="p">x</p>One', "One"),
        ('<div style="max-height:0;overflow:hidden">x</div><i style="opacity:0">x</i>One', "One"),
        ('<div style="font-size:0">x<p style="font-size:14px">One</p></div>', "One"),
        ('<p style="visibility:hidden">x<b style="visibility:visible">One</b></p>', "One"),
        ('Qty <input value="4"><input type="hidden" value="x"><input type="checkbox" checked>Rush', "Qty 4 [x] Rush"),
        ("<select><option>EUR<option selected>USD</select>", "USD"),
        ('<ol start="3"><li>a<li>b</ol>', "3. a\n4. b"),
        (
            '<ol type="A" start="2"><li><p>a<ol style="list-style:lower-roman"><li value="4">b</ol><li>c</ol>',
            "B. a\n\n   iv. b\nC. c",
        ),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("10<sup>-6</sup> 2<sup>n</sup> H<sub>2</sub>O", "10^-6 2^n H_2O"),
        ("<math><mfrac><mn>3</mn><mn>4</mn></mfrac><mo>+</mo><msup><mn>10</mn><mn>6</mn></msup></math>", "3/4 +10^6"),
        ("<ruby>青山<rp>(</rp><rt>あおやま</rt><rp>)</rp></ruby>", "青山(あおやま)"),
        ('50 <font face="Symbol">m</font>g <span style="font-family:Wingdings">þ</span>', "50 µg ☑"),
        (
            table("<td>Order<td>Items<td>Total", f"<td>7<td>{table('<td>a<td>1', '<td>b<td>2')}<td>40"),
            "| Order | Items | Total |\n| 7 | [cell 2, below] | 40 |\n[cell 2]\n| a | 1 |\n| b | 2 |\n[end of cell 2]",
        ),
        ('<p style="text-transform:uppercase">ab-<b>1x</b> <i style="text-transform:none">mg', "AB-1X mg"),
        ('<a href="tel:+44-1234">+44 1234</a> <a href="tel:5">Call</a>', "+44 1234 Call <tel:5>"),
        ('<img alt="Acme"><img alt="cid:a@b"><img alt="A sign&#10;Description automatically generated">', "[Acme]"),
        ("1<i hidden>x</i>2<i hidden>x</i>3 <s>4<i hidden>x</i>5</s>", "123 ~~45~~"),
        ("<pre>a   1\nb   2</pre>", "a   1\nb   2"),
        ("<![if !vml]><p>2 from\n<b>Acme</b>", "2 from Acme"),
        pytest.param("<div>" * 1000 + "One", "One", id="deep"),
    ],
)
def test_the_text_of_html_says_what_a_browser_shows(html, shown):
    assert text_of(html) == shown


def styled(style, inner="9999"):
    return f'<div style="{style}">{inner}</div>'


WHITE = styled("color:white")
UNSEEN = [
    WHITE,
    '<font color="#FEFEFE">9999</font>',
    "<style>.a {color: rgb(255 255 255)}</style><p class=a><b>9999",
    styled("color:transparent"),
    styled("color:rgba(0,0,0,.01)"),
    styled("opacity:.01"),
    styled("background:#000"),
    styled("background:navy", styled("background-color:#fff;color:hsl(0,0%,100%)")),
    '<body bgcolor="003366" text="#003366">9999',
    '<table bgcolor="#eeeeee"><tr><td style="color:#eee">9999</table>',
    '<a href="https://acme.example" style="color:#fff">9999</a>',
    styled("font-size:1px"),
    styled("font:bold 1pt/2 Arial"),
    styled("font-size:10px", styled("font-size:10%")),
    styled("position:absolute;left:-9999px"),
    '<img src="logo.png">' + styled("position:absolute;left:-9999px") + WHITE,
    styled("text-indent:-9999px"),
    styled("transform:scale(0)"),
    styled("clip-path:inset(50%)"),
    "<dialog>9999</dialog>",
    "<style>:root { --paper: #fff; --ink: var(--paper) }</style>" + styled("color:var(--ink)"),
    '<link rel="stylesheet" href="site.css">' + styled("color:#fff;background:#fff"),
    '<img src="logo.png">' + styled("margin:0;border:0", WHITE),
]
SEEN = [
    styled("text-indent:-9999px", "<br>9999"),
    "<dialog open>9999</dialog>",
    styled("transform:scale(0);animation:grow 1s forwards"),
    styled("color:#ccc;font-size:7px"),
    styled("background:#036", WHITE),
    styled("background:rgba(0,0,0,.5)", WHITE),
    styled("background:#fff url(sky.jpg)", WHITE),
    styled("background-image:linear-gradient(navy,blue)", WHITE),
    styled("background:var(--brand)", WHITE),
    styled("--ink:#fff", styled("--ink:#000", styled("color:var(--ink)"))),
    styled("color:white;text-shadow:0 0 2px black"),
    styled("color:transparent;background:navy;background-clip:text"),
    styled("color:white", '<a href="#a">9999</a>'),
    styled("color:white", "<button>9999</button>"),
    styled("color:white", "<table><tr><td>9999</table>"),
    styled("font-size:1px", styled("font-size:1rem")),
    styled("font-size:1px;transform:scale(12);transform-origin:0 0"),
    styled("position:relative", f'<img src="sky.jpg">{styled("position:absolute;top:0", WHITE)}'),
    styled("position:absolute;inset:0;background:navy", "") + styled("position:relative", WHITE),
    styled("background:navy;height:40px", "") + styled("position:relative;top:-30px", WHITE),
    styled("background:navy;height:40px", "") + styled("margin:0 0 0;transform:translateY(-30px)", WHITE),
    f'<table><tr><td background="sky.jpg">{WHITE}</table>',
    f'<table><tr bgcolor="navy"><td>{WHITE}</table>',
    f'<table><col style="background:navy"><tr><td>{WHITE}</table>',
    f"<!--[if mso]><v:rect><v:fill src='sky.jpg'/><v:textbox><![endif]-->{WHITE}",
    f'<link rel="stylesheet" href="site.css">{WHITE}',
    f"<style>@supports (display:grid) {{body {{background:navy}}}}</style>{WHITE}",
    f"<style>:root {{background:navy}}</style>{WHITE}",
    f"<style>@media (min-width:50em) and (orientation:landscape) {{body {{background:navy}}}}</style>{WHITE}",
    f'<meta name="color-scheme" content="dark">{WHITE}',
    '<body bgcolor="#000">' + '<a href="#a">9999</a>',
]


@pytest.mark.parametrize("html", UNSEEN)
def test_text_that_cannot_be_seen_is_dropped(html):
    assert text_of(html) == ""


@pytest.mark.parametrize("html", SEEN)
def test_text_that_may_be_seen_is_kept(html):
    assert text_of(html) == "9999"


def test_a_drawing_in_svg_gives_its_words_and_a_damaged_picture_is_reported():
    drawing = "data:image/svg+xml,%3Csvg%3E%3Ctext%3E4%3C/text%3E%3Ctext%3E12%3C/text%3E%3C/svg%3E"
    document = document_of(f'<img src="{drawing}"><img alt="Scan" src="data:image/png;base64,A">', ReadOptions())
    assert document.body.text == "4 12 [Scan]"
    assert [one.message for one in document.unread] == ["Picture 2 is damaged. Save the page again."]


def test_without_the_extra_a_picture_is_reported_unless_it_is_an_icon(monkeypatch):
    monkeypatch.setattr(formats, "has_documents_extra", lambda: False)
    page = "".join(f'<img src="data:image/png;base64,{"AAAA" * size}">' for size in (100, 9_000))
    [unread] = document_of(page, ReadOptions()).unread
    assert unread.message.startswith("Picture 2: Reading it needs")


def test_a_page_is_decoded_as_it_says(project, texts_of):
    project.write("in/plain.html", "<p>Café")
    project.write("in/declared.HTM", '<meta charset="iso-8859-1"><p>Café'.encode("cp1252"))
    project.write("in/marked.html", "<p>Café".encode("utf-16"))
    project.write("in/mail.eml", bytes(mail('<meta charset="utf-8"><p>Café', "html", charset="iso-8859-1")))
    assert list(texts_of("in").values()) == ["Café"] * 4


def test_a_page_fetches_nothing(project, provider, texts_of):
    style = project.write("hide.css", "p {display: none}")
    links = "".join(f'<link rel="stylesheet" href="{address}">' for address in (style, style.as_uri(), provider.url))
    assert texts_of("page.html", f"{links}<p>One</p>") == {"page.html": "One"}
    assert not provider.requests


def test_unclosed_tags_do_not_cost_the_text_before_them(texts_of):
    assert texts_of("m.eml", bytes(mail("One" + "<a " * 10_000, "html"))) == {"m.eml": "One"}
