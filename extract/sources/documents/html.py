"""HTML as the text that a browser shows. inscriptis lays it out, once the tree says plainly what is to be seen."""

import re
import sys
from collections.abc import Iterator
from itertools import islice
from textwrap import dedent
from typing import NamedTuple

import css_inline
import lxml.html
from inscriptis.css_profiles import STRICT_CSS_PROFILE
from inscriptis.html_engine import Inscriptis
from inscriptis.model.config import ParserConfig
from lxml.html import HtmlElement

from extract.pages import Content
from extract.sources.documents.plain import decoded
from extract.sources.reading import Document, ReadOptions, Unreadable
from extract.text import table_row

_OTHER_BLOCKS = "caption center dd details dialog dl dt fieldset form hr legend menu section summary td th"
_LAYOUT = ParserConfig(css=STRICT_CSS_PROFILE | dict.fromkeys(_OTHER_BLOCKS.split(), STRICT_CSS_PROFILE["div"]))
# A page must never make us fetch a file or an address.
_INLINER = css_inline.CSSInliner(load_remote_stylesheets=False)
_DECLARED = re.compile(rb"""<meta[^<>]{0,200}?charset\s*=\s*["']?([\w:.-]+)""", re.I)
_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}
_LINK = re.compile(r" <(?:https?|mailto|tel|ftp):[^<>\s]*>", re.I)
# lxml refuses the control characters, and a browser does not show them.
_CONTROLS = re.compile(r"(?i)[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]));")
# Newsletters pad their first line with these.
_NO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u034f\u200b\ufeff"))
_PADDING = re.compile(r"(?<!\S)[\u200c\u200d]+(?!\S)")
# Each level of the tree is a call in inscriptis, and lxml allows 2,048.
_CALLS = 5_000

_NEVER_SHOWN = frozenset(("head", "script", "style", "template", "title", "datalist", "iframe", "noembed", "desc"))
_TABLE_PARTS = frozenset(("table", "thead", "tbody", "tfoot", "tr", "td", "th", "caption"))
_ZERO = re.compile(r"[0.]+(?:[a-z]+|%)?")
_RELATIVE = re.compile(r"[\d.]+(?:em|%)|inherit|smaller|larger")
_LENGTH = re.compile(r"[1-9]")
_GAPS = ("margin", "margin-left", "margin-right", "padding", "padding-left", "padding-right")
_AS_TAGS = {
    ("vertical-align", "super"): "sup",
    ("vertical-align", "sub"): "sub",
    ("text-decoration", "line-through"): "s",
    ("text-decoration-line", "line-through"): "s",
}
_AS_TABLE_PARTS = {"table": "table", "table-row": "tr", "table-cell": "td"}
_MEDIA_RULE = re.compile(r"@media([^{}@]*+)\{((?:[^{}]*+\{[^{}]*+\})*+)\s*\}", re.I)
_SCREEN_QUERY = re.compile(r"(?:\s|only|screen|all|and|\(\s*(?:min|max)-width\s*:\s*[\d.]+(?:px|r?em)\s*\))+", re.I)
_WIDTH = re.compile(r"(min|max)-width\s*:\s*(\d+(?:\.\d+)?)(px)?", re.I)
_SCREEN_PIXELS, _PIXELS_IN_AN_EM = 1_280, 16
Style = dict[str, str]

# Browsers have the same limit.
_MOST_COLUMNS_SPANNED = 1_000
# A row's cells by their column. A column that a wider or taller cell covers has none.
Cells = dict[int, HtmlElement]


def read(content: bytes, options: ReadOptions) -> Document:
    return Document(Content.plain(text_of_bytes(content, None, options.encoding)), read_with=[options.encoding])


def text_of_bytes(content: bytes, label: str | None, default: str) -> str:
    """Return a page's text. For its charset a byte order mark counts first, then `label`, then the page's own."""
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    own = found[1].decode() if (found := _DECLARED.search(content)) else None
    # A page whose own label could be read is not UTF-16, whatever it says.
    own = own and re.sub("(?i)^(utf-16.*|unicode)", "utf-8", own)
    return text_of(decoded(content, marked or label or own, default))


def text_of(html: str) -> str:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _CALLS))
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # The inliner parses as a browser does, so lxml gets a well-formed page with each element's styles on it.
    tree = lxml.html.document_fromstring(_INLINER.inline(_for_a_desktop(_CONTROLS.sub(" ", html))).encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise Unreadable("Its HTML is nested too deeply to be read whole. Open it in a browser, and save it as text.")
    _apply_styles(tree)
    for element in list(tree.iter(*_SPELLINGS)):
        _SPELLINGS[str(element.tag)](element)
    _flatten_tables(tree)
    return _laid_out(tree)


def without_links(text: str) -> str:
    return _LINK.sub("", text)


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
    """Mark raised or lowered digits, or $19 with raised cents would read as a larger number."""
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
    by_default = [] if "multiple" in element.attrib else options[:1]
    chosen = [option for option in options if "selected" in option.attrib] or by_default
    _replace(element, ", ".join(option.text_content().strip() for option in chosen))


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


class _Inherited(NamedTuple):
    """The styles that an element passes on. A child can undo each, as mail templates do with a font size of 0."""

    is_invisible: bool = False
    has_no_size: bool = False
    # Whether it lays its children out as boxes.
    has_boxes: bool = False


def _for_a_desktop(html: str) -> str:
    """Unwrap the @media rules that hold on a desktop. The inliner passes over them, though some show hidden text."""
    return _MEDIA_RULE.sub(lambda rule: rule[2] if any(map(_fits_a_desktop, rule[1].split(","))) else rule[0], html)


def _fits_a_desktop(query: str) -> bool:
    bounds = ((kind.lower(), float(size) * (1 if px else _PIXELS_IN_AN_EM)) for kind, size, px in _WIDTH.findall(query))
    is_for_a_screen = bool(_SCREEN_QUERY.fullmatch(query))
    return is_for_a_screen and all((kind == "min") == (width < _SCREEN_PIXELS) for kind, width in bounds)


def _apply_styles(tree: HtmlElement) -> None:
    """Drop what is hidden, and leave only the styles that inscriptis reads rightly."""
    waiting = [(tree, _Inherited())]
    while waiting:
        element, inherited = waiting.pop()
        style = _style_of(element)
        if element.tag not in ("html", "body") and _is_removed(element, style):
            if element.tag in ("td", "th") and _is_zero(style, "opacity"):
                # The cell still takes its place.
                element.clear(keep_tail=True)
            else:
                element.drop_tree()
            continue
        own = _inherit(inherited, style)
        if own.is_invisible or own.has_no_size:
            _blank(element)
        _restyle(element, style, is_boxed=inherited.has_boxes)
        waiting += ((child, own) for child in element)


def _style_of(element: HtmlElement) -> Style:
    pairs = (rule.partition(":") for rule in element.get("style", "").lower().split(";"))
    style = {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}
    if _LENGTH.search(style.get("font", "").partition("/")[0]) or (element.tag == "font" and element.get("size")):
        style.setdefault("font-size", "medium")
    if style.keys() & {"animation", "animation-name"}:
        # Text that fades in is seen in the end.
        style.pop("opacity", None)
    is_lifted = style.get("vertical-align") in ("top", "text-top") or style.get("top", "").startswith("-")
    if is_lifted and element.tag in ("span", "small") and "display" not in style:
        style["vertical-align"] = "super"
    return style


def _is_zero(style: Style, *names: str) -> bool:
    return any(_ZERO.fullmatch(style.get(name, "")) for name in names)


def _is_removed(element: HtmlElement, style: Style) -> bool:
    display = style.get("display", "none" if "hidden" in element.attrib else "")
    is_clipped = style.get("overflow") == "hidden" and _is_zero(style, "height", "max-height", "width", "max-width")
    return element.tag in _NEVER_SHOWN or display == "none" or is_clipped or _is_zero(style, "opacity")


def _inherit(inherited: _Inherited, style: Style) -> _Inherited:
    visibility, size = style.get("visibility", "inherit"), style.get("font-size", "inherit")
    return _Inherited(
        inherited.is_invisible if visibility == "inherit" else visibility != "visible",
        _is_zero(style, "font-size") or (inherited.has_no_size and bool(_RELATIVE.fullmatch(size))),
        style.get("display", "").endswith(("flex", "grid")),
    )


def _blank(element: HtmlElement) -> None:
    element.text = element.text and " "
    for child in element:
        child.tail = child.tail and " "


def _restyle(element: HtmlElement, style: Style, *, is_boxed: bool) -> None:
    display, kept = style.get("display", ""), []
    if display in _AS_TABLE_PARTS and element.tag not in _TABLE_PARTS:
        above = {"table-row": "table", "table-cell": "tr"}.get(display)
        if above is None or any(parent.tag == above for parent in islice(element.iterancestors(), 1)):
            element.tag = _AS_TABLE_PARTS[display]
    if element.tag not in _TABLE_PARTS:
        is_a_box = is_boxed or display.startswith(("inline-", "table-cell")) or style.get("float", "none") != "none"
        if is_a_box or any(_LENGTH.search(style.get(name, "")) for name in _GAPS):
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        if display in ("block", "flex", "grid", "list-item", "table", "table-row"):
            kept.append("display:block")
        elif display in ("inline", "table-cell"):
            kept.append("display:inline")
    if style.get("white-space", "").startswith("pre"):
        kept.append("white-space:pre")
    element.set("style", ";".join(kept))
    for (name, value), tag in _AS_TAGS.items():
        if value in style.get(name, "").split() and element.tag != tag:
            _wrap_content(element, tag)


def _wrap_content(element: HtmlElement, tag: str) -> None:
    if element.tag in _TABLE_PARTS - {"td", "th", "caption"}:
        for cell in list(element.iter("td", "th")):
            _wrap_content(cell, tag)
        return
    wrapper = element.makeelement(tag)
    wrapper.text, element.text = element.text, None
    wrapper.extend(list(element))
    element.append(wrapper)


def _flatten_tables(tree: HtmlElement) -> None:
    """Make each row of a table one line, `| Bolt |  | 40 |`, or plain blocks if the table only lays out the page."""
    holds_data: set[HtmlElement] = set()
    # The inner tables come first.
    for table in reversed(list(tree.iter("table"))):
        rows = list(table.iter("tr"))
        grid = list(_grid(rows))
        with_text = [{column for column, cell in cells.items() if _has_text(cell)} for cells in grid]
        has_a_header = len(grid) > 1 and any(cell.tag == "th" for cell in grid[0].values()) and len(grid[0]) > 1
        if len(set().union(*with_text)) > 1 or has_a_header:
            width = max(max(cells, default=0) for cells in grid) + 1
            for row, cells, columns in zip(rows, grid, with_text, strict=True):
                if columns and row not in holds_data:
                    line = table_row([_laid_out(cells[column]) if column in columns else "" for column in range(width)])
                    row.clear(keep_tail=True)
                    row.set("style", "white-space:pre")
                    row.text = line
            if sum(len(columns) > 1 for columns in with_text) > 1:
                holds_data.update(table.iterancestors("tr"))
        for element in (table, *rows, *table.iter("td", "th")):
            element.tag = "div"


def _has_text(cell: HtmlElement) -> bool:
    return any(piece.strip() for piece in cell.itertext())


def _grid(rows: list[HtmlElement]) -> Iterator[Cells]:
    # For each column, the first row that no cell from above reaches into.
    free_from: dict[int, int] = {}
    for index, row in enumerate(rows):
        cells, column = {}, 0
        if index and row.getparent() is not rows[index - 1].getparent():
            free_from.clear()
        for cell in row.iterchildren("td", "th"):
            while free_from.get(column, 0) > index:
                column += 1
            cells[column] = cell
            width = min(_span(cell, "colspan") or 1, _MOST_COLUMNS_SPANNED)
            # A height of 0 is all the rest.
            free_from |= dict.fromkeys(range(column, column + width), index + (_span(cell, "rowspan") or len(rows)))
            column += width
        yield cells


def _span(cell: HtmlElement, name: str) -> int:
    return int(digits[1]) if (digits := re.match(r"\s*([0-9]{1,6})", cell.get(name, ""))) else 1
