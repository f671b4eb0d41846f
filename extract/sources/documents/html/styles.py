"""Applying a page's styles to its tree: what they hide goes, and what they mean becomes tags."""

import re
from itertools import islice
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement

from extract.sources.documents.html.legibility import Look, Looks, Style
from extract.sources.documents.notation import in_capitals
from extract.sources.documents.symbols import as_drawn, signs_of

_NEVER_SHOWN = re.compile("head|script|style|template|title|datalist|iframe|noembed|desc|rp|annotation(-xml)?")
# The tag that a hidden element has until all are dropped at once, since dropping each would copy the text before it.
_DROPPED = "extract-dropped"
_TABLE_PARTS = frozenset(("table", "thead", "tbody", "tfoot", "tr", "td", "th", "caption"))
_ZERO = re.compile(r"[0.]+(?:[a-z]+|%)?")
_FAR_OFF = re.compile(r"-(?:\d{4,}|9\d\d)(?:px|r?em|pt)")
_CLIPPED_AWAY = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)")
_INSET_AWAY = re.compile(r"inset\((?:[5-9]\d|100)%\)|circle\(0[a-z%]*\)")
_SCALED_AWAY = re.compile(r"scale[xy]?\(0(?:, ?0)?\)")
_LAYERED = re.compile(
    r"position\s*:\s*(?:absolute|fixed|sticky)|(?:margin|top|bottom)\s*:[^;]{0,40}-[\d.]|translate|grid-(?:area|row)",
    re.I,
)
_FAINT = re.compile(r"0*\.0[0-4]\d*|[0-4]%")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,[^()]*)?\)")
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


class _Inherited(NamedTuple):
    """The styles that an element passes on. A child can undo each, as mail templates do with a font size of 0."""

    look: Look
    variables: Style
    is_invisible: bool = False
    font: str = ""
    has_capitals: bool = False
    # Whether it lays its children out as boxes.
    has_boxes: bool = False


def for_a_desktop(html: str) -> str:
    """Unwrap the @media rules that hold on a desktop. The inliner passes over them, though some show hidden text."""
    return _MEDIA_RULE.sub(lambda rule: rule[2] if any(map(_fits_a_desktop, rule[1].split(","))) else rule[0], html)


def _fits_a_desktop(query: str) -> bool:
    bounds = ((kind.lower(), float(size) * (1 if px else _PIXELS_IN_AN_EM)) for kind, size, px in _WIDTH.findall(query))
    is_for_a_screen = bool(_SCREEN_QUERY.fullmatch(query))
    return is_for_a_screen and all((kind == "min") == (width < _SCREEN_PIXELS) for kind, width in bounds)


def apply_styles(tree: HtmlElement, looks: Looks) -> None:
    """Drop what is hidden, and leave only the styles that inscriptis reads rightly."""
    waiting, layered = [(tree, _Inherited(looks.first, {}))], _layered(tree)
    while waiting:
        element, inherited = waiting.pop()
        style, variables = _resolved(_style_of(element), inherited.variables)
        if element.tag not in ("html", "body") and _is_removed(element, style):
            if element.tag in ("td", "th") and _is_zero(style, "opacity"):
                # The cell still takes its place.
                element.clear(keep_tail=True)
            else:
                element.tag = _DROPPED
            continue
        look = looks.of(element, style, inherited.look, is_layered=element in layered)
        own = _inherit(element, style, inherited._replace(look=look, variables=variables))
        _show_text(element, own)
        _restyle(element, style, is_boxed=inherited.has_boxes)
        waiting += ((child, own) for child in element)
    etree.strip_elements(tree, _DROPPED, with_tail=False)


def _layered(tree: HtmlElement) -> set[HtmlElement]:
    """Return the elements that may lie over others: those that are moved, and all that stand beside them."""
    placed = (element for element in tree.iter() if _LAYERED.search(element.get("style", "")))
    moved = {element for element in placed if not _is_removed(element, _style_of(element))}
    parents = {parent for element in moved for parent in islice(element.iterancestors(), 2)}
    # A table's rows lie over its columns, which may have backgrounds.
    painted = (column for column in tree.iter("col", "colgroup") if re.search("background|bgcolor", str(column.attrib)))
    parents |= {table for column in painted for table in islice(column.iterancestors("table"), 1)}
    return moved | {child for parent in parents for child in parent}


def _style_of(element: HtmlElement) -> Style:
    pairs = (rule.partition(":") for rule in element.get("style", "").lower().split(";"))
    style = {name.strip(): value.partition("!")[0].strip() for name, _, value in pairs}
    if _FAINT.fullmatch(style.get("opacity", "")):
        style["opacity"] = "0"
    if style.keys() & {"animation", "animation-name"}:
        # Text that fades in is seen in the end.
        style.pop("opacity", None)
        style.pop("transform", None)
    is_lifted = style.get("vertical-align") in ("top", "text-top") or style.get("top", "").startswith("-")
    if is_lifted and element.tag in ("span", "small") and "display" not in style:
        style["vertical-align"] = "super"
    return style


def _resolved(style: Style, variables: Style) -> tuple[Style, Style]:
    """Return a style with the value of each variable that it is made of, and the variables that it passes on."""

    def value_of(written: str) -> str:
        return variables.get(found[1], written) if (found := _VARIABLE.fullmatch(written)) else written

    if own := {name: value for name, value in style.items() if name.startswith("--")}:
        variables = variables | own
        variables |= {name: value_of(value) for name, value in own.items()}
    return {name: value_of(value) for name, value in style.items()} if variables else style, variables


def _is_zero(style: Style, *names: str) -> bool:
    return any(_ZERO.fullmatch(style.get(name, "")) for name in names)


def _is_removed(element: HtmlElement, style: Style) -> bool:
    is_closed = "hidden" in element.attrib or (element.tag == "dialog" and "open" not in element.attrib)
    display = style.get("display", "none" if is_closed else "")
    is_clipped = style.get("overflow") == "hidden" and _is_zero(style, "height", "max-height", "width", "max-width")
    if style.get("position") in ("absolute", "fixed"):
        is_far_off = any(_FAR_OFF.fullmatch(style.get(side, "")) for side in ("left", "top"))
        is_clipped |= is_far_off or bool(_CLIPPED_AWAY.fullmatch(style.get("clip", "")))
    is_clipped |= bool(_INSET_AWAY.fullmatch(style.get("clip-path", "")))
    is_clipped |= bool(_SCALED_AWAY.fullmatch(style.get("transform", "")))
    is_never_shown = bool(_NEVER_SHOWN.fullmatch(str(element.tag)))
    return is_never_shown or display == "none" or is_clipped or _is_zero(style, "opacity")


def _inherit(element: HtmlElement, style: Style, inherited: _Inherited) -> _Inherited:
    visibility, case = style.get("visibility", "inherit"), style.get("text-transform", "inherit")
    # Only a first line is indented, so what follows a child may be seen.
    if _FAR_OFF.fullmatch(style.get("text-indent", "")) and not len(element):
        visibility = "hidden"
    return _Inherited(
        inherited.look,
        inherited.variables,
        inherited.is_invisible if visibility == "inherit" else visibility != "visible",
        (style.get("font-family") or element.get("face") or inherited.font).partition(",")[0],
        inherited.has_capitals if case == "inherit" else case == "uppercase",
        style.get("display", "").endswith(("flex", "grid")),
    )


def _show_text(element: HtmlElement, own: _Inherited) -> None:
    """Make an element's own text what is drawn for it, which is a gap if it cannot be seen."""
    is_seen = own.look.is_legible and not own.is_invisible

    def drawn(text: str) -> str:
        if not is_seen:
            return " "
        return in_capitals(text) if own.has_capitals and not signs_of(own.font) else as_drawn(text, own.font)

    element.text = element.text and drawn(element.text)
    for child in element:
        child.tail = child.tail and drawn(child.tail)
    if own.is_invisible and element.tag in ("img", "input"):
        element.attrib.clear()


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
    if element.tag == "img":
        element.attrib.update({side: style[side] for side in ("width", "height") if side in style})
    if element.tag in ("ol", "li") and (kinds := (style.get("list-style-type") or style.get("list-style", "")).split()):
        element.set("type", kinds[0])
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
