"""HTML as the text that a browser shows. inscriptis lays it out, once the tree says plainly what is to be seen."""

import re
import sys
from textwrap import dedent

import css_inline
import lxml.html
from inscriptis.css_profiles import STRICT_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig
from lxml.html import HtmlElement

from extract.sources.documents.html.styles import apply_styles, for_a_desktop
from extract.sources.documents.html.tables import flatten_tables
from extract.sources.documents.plain import decoded
from extract.sources.reading import Document, ReadOptions, Unreadable

_OTHER_BLOCKS = "caption center dd details dialog dl dt fieldset form hr legend menu section summary td th"
_LAYOUT = ParserConfig(css=STRICT_CSS_PROFILE | dict.fromkeys(_OTHER_BLOCKS.split(), STRICT_CSS_PROFILE["div"]))
# A page must never make us fetch a file or an address.
_INLINER = css_inline.CSSInliner(load_remote_stylesheets=False)
_DECLARED = re.compile(rb"""<meta[^<>]{0,200}?charset\s*=\s*["']?([\w:.-]+)""", re.I)
_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}
_LINK = re.compile(r" <(?:https?|mailto|tel|ftp):[^<>\s]*>", re.I)
# Newsletters pad their first line with these.
_NO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u034f\u200b\ufeff"))
_PADDING = re.compile(r"(?<!\S)[\u200c\u200d]+(?!\S)")
# Each level of the tree is a call in inscriptis, and lxml allows 2,048.
_CALLS = 5_000


def read(content: bytes, options: ReadOptions) -> Document:
    return Document(text_of_bytes(content, None, options.encoding), read_with=[options.encoding])


def text_of_bytes(content: bytes, label: str | None, default: str) -> str:
    """A byte order mark counts first, then the label that came with the page, then the page's own."""
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    own = found[1].decode() if (found := _DECLARED.search(content)) else None
    # A page whose own label could be read is not UTF-16, whatever it says.
    return text_of(
        decoded(content, marked or label or (own and re.sub("(?i)^(utf-16.*|unicode)", "utf-8", own)), default)
    )


def text_of(html: str) -> str:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _CALLS))
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # The inliner parses as a browser does, so lxml gets a well-formed page with each element's styles on it.
    tree = lxml.html.document_fromstring(_INLINER.inline(for_a_desktop(_without_controls(html))).encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise Unreadable("Its HTML is nested too deeply to be read whole. Open it in a browser, and save it as text.")
    apply_styles(tree)
    for element in list(tree.iter(*_SPELLINGS)):
        _SPELLINGS[str(element.tag)](element)
    flatten_tables(tree, _laid_out)
    return _laid_out(tree)


def without_links(text: str) -> str:
    return _LINK.sub("", text)


def _without_controls(html: str) -> str:
    """lxml takes none, and a browser shows none."""
    return re.sub(r"(?i)[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]));", " ", html)


def _laid_out(element: HtmlElement) -> str:
    text = Inscriptis(element, _LAYOUT).get_text().translate(_NO_WIDTH).replace("\xa0", " ")
    lines = (line.rstrip() for line in _PADDING.sub("", text).split("\n"))
    return dedent(re.sub(r"\n{3,}", "\n\n", "\n".join(lines))).strip("\n")


def _surround(element: HtmlElement, before: str, after: str = "") -> None:
    element.text = before + (element.text or "")
    element.tail = after + (element.tail or "")


def _replace(element: HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", f" {text} " if text else ""


def _link(element: HtmlElement) -> None:
    address, label = "".join(element.get("href", "").split()), element.text_content().strip()
    is_its_own_label = label.rstrip("/") in (address.rstrip("/"), address.partition(":")[2].strip("/"))
    is_shown = label or any(image.get("alt") for image in element.iter("img"))
    if is_shown and not is_its_own_label and _LINK.fullmatch(f" <{address}>"):
        _surround(element, "", f" <{address}>")


def _raised(element: HtmlElement) -> None:
    """Otherwise $19 with raised cents, or an amount with a footnote's number, would read as a larger number."""
    if element.text_content().strip()[:1].isdigit():
        element.text = (element.text or "").lstrip()
        _surround(element, "^" if element.tag == "sup" else "_")


def _struck(element: HtmlElement) -> None:
    if element.text_content().strip():
        _surround(element, "~~", "~~")


def _input(element: HtmlElement) -> None:
    kind = element.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        _replace(element, "[x]" if "checked" in element.attrib else "[ ]")
    else:
        _replace(element, "" if kind in ("hidden", "password") else element.get("value", ""))


def _select(element: HtmlElement) -> None:
    options = list(element.iter("option"))
    chosen = [each for each in options if "selected" in each.attrib] or options[: "multiple" not in element.attrib]
    _replace(element, ", ".join(each.text_content().strip() for each in chosen))


def _numbered(element: HtmlElement) -> None:
    if (first := element.find("li")) is not None and "value" not in first.attrib:
        first.set("value", element.get("start", "1"))


_SPELLINGS = {
    "a": _link,
    "img": lambda element: _replace(element, f"[{alt}]" if (alt := element.get("alt", "").strip()) else ""),
    "input": _input,
    "select": _select,
    "ol": _numbered,
    **dict.fromkeys(("button", "textarea"), lambda element: _surround(element, " ", " ")),
    **dict.fromkeys(("sup", "sub"), _raised),
    **dict.fromkeys(("s", "strike", "del"), _struck),
}
