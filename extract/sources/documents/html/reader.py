"""HTML as the text that a browser shows. inscriptis lays it out, once the tree says plainly what is to be seen."""

import re
import sys
from base64 import b64decode
from collections.abc import Callable
from textwrap import dedent
from urllib.parse import unquote, unquote_to_bytes

import css_inline
import lxml.html
from inscriptis.css_profiles import STRICT_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig
from inscriptis.model.html_document_state import HtmlDocumentState
from inscriptis.model.tag import CustomHtmlTagHandlerMapping
from inscriptis.model.tag.list_tag import li_start_handler
from lxml.html import HtmlElement

from extract.records import Matters
from extract.sources.documents.html.legibility import Looks
from extract.sources.documents.html.styles import apply_styles, for_a_desktop
from extract.sources.documents.html.tables import flatten_tables
from extract.sources.documents.inserts import Inserts, bracketed, without_marks
from extract.sources.documents.notation import LOWERED, RAISED, fraction, grouped, is_marked, root, scripts
from extract.sources.documents.numerals import numeral
from extract.sources.documents.plain import charset_by_mark, decoded
from extract.sources.reading import Document, ReadOptions, Unreadable

_OTHER_BLOCKS = "caption center dd details dialog dl dt fieldset form hr legend menu section summary td text th"
# The attribute in which an item of a numbered list has its label.
_LABEL = "extract-label"
_LIST_TYPES = {
    **dict.fromkeys(("a", "lower-alpha", "lower-latin"), "lowerLetter"),
    **dict.fromkeys(("A", "upper-alpha", "upper-latin"), "upperLetter"),
    **dict.fromkeys(("i", "lower-roman"), "lowerRoman"),
    **dict.fromkeys(("I", "upper-roman"), "upperRoman"),
    "decimal-leading-zero": "decimalZero",
    "none": "none",
}
# A page must never make us fetch a file or an address.
_INLINER = css_inline.CSSInliner(load_remote_stylesheets=False)
_DECLARED = re.compile(rb"""<meta[^<>]{0,200}?charset\s*=\s*["']?([\w:.-]+)""", re.I)
_SVG = re.compile(rb"(?s)\W{0,4}\s*(?:<[?!].{0,2000}?)?<svg\b")
_PIXELS = re.compile(r"\s*([1-9][0-9]{0,5}(?:\.[0-9]+)?)(?:px)?\s*")
_LINK = re.compile(r" <(?:https?|mailto|tel|ftp):[^<>\s]*>", re.I)
# lxml refuses the control characters, and a browser does not show them.
_CONTROLS = re.compile(r"(?i)[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]));")
# Newsletters pad their first line with these.
_NO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u034f\u200b\ufeff"))
_PADDING = re.compile(r"(?<!\S)[\u200c\u200d]+(?!\S)")
# Each level of the tree is a call in inscriptis, and lxml allows 2,048.
_CALLS = 5_000
# It gives the name and the bytes of the picture that came with a page under some address, such as `cid:logo`.
FindPicture = Callable[[str], tuple[str, bytes] | None]


def read(content: bytes, options: ReadOptions) -> Document:
    return document_of(decoded_page(content, None, options.encoding), options)


def decoded_page(content: bytes, label: str | None, default: str) -> str:
    """Return a page's HTML. For its charset a byte order mark counts first, then `label`, then the page's own."""
    own = found[1].decode() if (found := _DECLARED.search(content)) else None
    # A page whose own label could be read is not UTF-16, whatever it says.
    own = own and re.sub("(?i)^(utf-16.*|unicode)", "utf-8", own)
    return decoded(content, charset_by_mark(content) or label or own, default)


def text_of(html: str) -> str:
    """Return a page's text, without reading its pictures."""
    return _text(_shown_tree(html), Inserts(ReadOptions()))


def document_of(html: str, options: ReadOptions, find_picture: FindPicture = lambda address: None) -> Document:
    """Return a page with its pictures read in their places. `find_picture` is asked only for those that are shown."""
    tree, inserts = _shown_tree(html), Inserts(options)
    for number, image in enumerate(list(tree.iter("img", "image")), 1):
        address = (image.get("src") or image.get("href") or image.get("xlink:href", "")).strip()
        try:
            found = (f"Picture {number}", _data_of(address)) if address[:5].lower() == "data:" else None
        except ValueError:
            inserts.not_read(f"Picture {number} is damaged. Save the page again.", Matters.IF_LACKING)
            continue
        name, content = found or find_picture(unquote(address)) or ("", b"")
        if _SVG.match(content):
            # Its words are text already.
            words = " ".join(text_of(content.decode(errors="replace")).split())
            _replace(image, words or _description(image))
        elif content:
            mark = inserts.picture(content, name, _shown_size(image))
            _replace(image, inserts.described(mark, image.get("alt", "")))
    return inserts.placed_in(_text(tree, inserts))


def _shown_size(image: HtmlElement) -> list[float]:
    sides = (_PIXELS.fullmatch(image.get(side, "")) for side in ("width", "height"))
    return [float(side[1]) for side in sides if side]


def _description(image: HtmlElement) -> str:
    return bracketed(image.get("alt", ""))


def _data_of(address: str) -> bytes:
    kind, _, data = address.partition(",")
    return b64decode(unquote_to_bytes(data) + b"==") if kind.lower().endswith("base64") else unquote_to_bytes(data)


def _shown_tree(html: str) -> HtmlElement:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _CALLS))
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # The inliner parses as a browser does, so lxml gets a well-formed page with each element's styles on it.
    inlined = without_marks(_INLINER.inline(for_a_desktop(_CONTROLS.sub(" ", html))))
    tree = lxml.html.document_fromstring(inlined.encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise Unreadable("Its HTML is nested too deeply to be read whole. Open it in a browser, and save it as text.")
    apply_styles(tree, Looks(html))
    return tree


def _text(tree: HtmlElement, inserts: Inserts) -> str:
    for element in list(tree.iter(*_SPELLINGS)):
        _SPELLINGS[str(element.tag)](element)
    flatten_tables(tree, _laid_out, inserts)
    return _laid_out(tree)


def shown_address(address: str, label: str) -> str:
    """Return what follows a link's label to say where it leads. That is nothing if the label says so itself."""
    address, label = "".join(address.split()), label.strip()
    scheme, _, place = address.partition(":")
    is_its_number = scheme.lower() == "tel" and re.sub(r"\D", "", label) == re.sub(r"\D", "", unquote(place))
    is_its_own_label = is_its_number or label.rstrip("/") in (address.rstrip("/"), place.strip("/"))
    return f" <{address}>" if label and not is_its_own_label and _LINK.fullmatch(f" <{address}>") else ""


def without_links(text: str) -> str:
    return _LINK.sub("", text)


def _start_item(state: HtmlDocumentState, attributes: dict[str, str]) -> None:
    if _LABEL in attributes:
        state.tags[-1].list_bullet = attributes[_LABEL]
        state.tags[-1].write("")
    else:
        li_start_handler(state, attributes)


_LAYOUT = ParserConfig(
    css=STRICT_CSS_PROFILE | dict.fromkeys(_OTHER_BLOCKS.split(), STRICT_CSS_PROFILE["div"]),
    custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping({"li": _start_item}, {}),
)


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
    label = element.text_content().strip() or "".join(image.get("alt", "") for image in element.iter("img"))
    _surround(element, "", shown_address(element.get("href", ""), label))


def _raised(element: HtmlElement) -> None:
    if is_marked(element.text_content().strip(), sign := RAISED if element.tag == "sup" else LOWERED):
        element.text = (element.text or "").lstrip()
        _surround(element, sign, " " if (element.tail or "")[:1].isdigit() else "")


def _formula(element: HtmlElement) -> str:
    """Return a formula in MathML, or a part of one, on one line."""
    parts = [_formula(part) for part in element] or [(element.text or "").strip()]
    first, second, third, *_ = (*parts, "", "")
    forms = {
        "mfrac": f" {fraction(first, second)} ",
        "msqrt": f"{root(''.join(parts))} ",
        "mroot": f"{root(first, second)} ",
        **dict.fromkeys(("msup", "mover"), f"{grouped(first)}{scripts('', second)} "),
        **dict.fromkeys(("msub", "munder", "msubsup", "munderover"), f"{grouped(first)}{scripts(second, third)} "),
        "mtable": "; ".join(parts),
        "mtr": ", ".join(parts),
        "mphantom": "",
    }
    return forms.get(str(element.tag), "".join(parts))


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
    by_default = [] if "multiple" in element.attrib else options[:1]
    chosen = [option for option in options if "selected" in option.attrib] or by_default
    _replace(element, ", ".join(option.text_content().strip() for option in chosen))


def _numbered(element: HtmlElement) -> None:
    """Give each item of a numbered list its label."""
    items = [item for item in element.iter("li") if next(item.iterancestors("ol", "ul", "menu")) is element]
    step = -1 if "reversed" in element.attrib else 1
    number = _whole(element.get("start"), len(items) if step < 0 else 1)
    for item in items:
        number = _whole(item.get("value"), number)
        kind = _LIST_TYPES.get(item.get("type") or element.get("type", ""), "decimal")
        item.set(_LABEL, "" if kind == "none" else f"{numeral(number, kind)}. ")
        number += step


def _whole(text: str | None, default: int) -> int:
    return int(found[0]) if (found := re.match(r"\s*-?[0-9]{1,9}", text or "")) else default


_SPELLINGS = {
    "a": _link,
    "img": lambda element: _replace(element, _description(element)),
    "input": _input,
    "select": _select,
    "ol": _numbered,
    "math": lambda element: _replace(element, _formula(element).strip()),
    "rt": lambda element: _surround(element, "(", ")"),
    **dict.fromkeys(("button", "textarea"), lambda element: _surround(element, " ", " ")),
    **dict.fromkeys(("sup", "sub"), _raised),
    **dict.fromkeys(("s", "strike", "del"), _struck),
}
