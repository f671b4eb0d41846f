"""The styles that change what a page says: those that hide text, set it apart, raise it or strike it out."""

import re
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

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


class _Inherited(NamedTuple):
    """Each can be undone further in, as mail templates do with a font size of 0."""

    is_invisible: bool = False
    has_no_size: bool = False
    # Whether the parent lays its children out as boxes.
    is_an_item: bool = False


def for_a_desktop(html: str) -> str:
    """The inliner passes over all @media rules, though some show what is hidden on a phone."""
    return _MEDIA_RULE.sub(lambda rule: rule[2] if any(map(_fits_a_desktop, rule[1].split(","))) else rule[0], html)


def _fits_a_desktop(query: str) -> bool:
    bounds = ((kind.lower(), float(size) * (1 if px else _PIXELS_IN_AN_EM)) for kind, size, px in _WIDTH.findall(query))
    return bool(_SCREEN_QUERY.fullmatch(query)) and all(
        (kind == "min") == (width < _SCREEN_PIXELS) for kind, width in bounds
    )


def apply_styles(tree: HtmlElement) -> None:
    """Drop what is hidden, and leave only the styles that inscriptis reads rightly."""
    waiting = [(tree, _Inherited())]
    while waiting:
        element, inherited = waiting.pop()
        style = _style_of(element)
        if element.tag not in ("html", "body") and _is_removed(element, style):
            _remove(element, style)
            continue
        own = _inherit(inherited, style)
        if own.is_invisible or own.has_no_size:
            _blank(element)
        _restyle(element, style, is_an_item=inherited.is_an_item)
        waiting += ((child, own) for child in element)


def _style_of(element: HtmlElement) -> Style:
    pairs = (each.partition(":") for each in element.get("style", "").lower().split(";"))
    style = {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}
    if _LENGTH.search(style.get("font", "").partition("/")[0]) or (element.tag == "font" and element.get("size")):
        style.setdefault("font-size", "medium")
    if style.keys() & {"animation", "animation-name"}:
        # It fades in.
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


def _remove(element: HtmlElement, style: Style) -> None:
    if element.tag in ("td", "th") and _is_zero(style, "opacity"):
        # The cell still takes its place.
        element.clear(keep_tail=True)
    else:
        element.drop_tree()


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


def _restyle(element: HtmlElement, style: Style, *, is_an_item: bool) -> None:
    display, kept = style.get("display", ""), []
    if display in _AS_TABLE_PARTS and element.tag not in _TABLE_PARTS:
        above = {"table-row": "table", "table-cell": "tr"}.get(display)
        if above is None or any(parent.tag == above for parent in islice(element.iterancestors(), 1)):
            element.tag = _AS_TABLE_PARTS[display]
    if element.tag not in _TABLE_PARTS:
        is_a_box = is_an_item or display.startswith(("inline-", "table-cell")) or style.get("float", "none") != "none"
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
