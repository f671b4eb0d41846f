"""Whether an element's text can be seen, by its colour and size. Where we cannot be sure, it can."""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

from extract.sources.documents.colours import (
    BLACK,
    UNREADABLE_POINTS,
    WHITE,
    Colour,
    Paint,
    look_alike,
    mixed,
    paint_of,
)

Style = dict[str, str]

_USUAL_PIXELS = 16.0
_PIXELS_IN = {"px": 1, "": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_SIZE = re.compile(r"(\d+\.?\d*|\.\d+)([a-z%]*)")
_SIZE_IN_FONT = re.compile(r"(?<![\w./])(?:0|[\d.]+(?:[a-z]+|%))(?![\w.])")
_RELATIVE_SIZES = {"inherit": "1em", "unset": "1em", "smaller": "0.83em", "larger": "1.2em"}
_NOTHING = ("", "none", "initial", "unset", "inherit", "normal")
_CLEAR: Paint = (WHITE, 0)
# A browser gives these their own colours.
_SELF_COLOURED = ("button", "input", "select", "textarea", "mark", "dialog", "svg")
# With any of these, letters stand out in some other way than by their colour.
_EFFECTS = (
    *("text-shadow", "-webkit-text-stroke", "-webkit-text-stroke-width", "-webkit-text-fill-color", "filter"),
    *("background-clip", "-webkit-background-clip", "mix-blend-mode", "backdrop-filter", "animation", "animation-name"),
)
# Styles that the inliner does not put on the elements, or that are in another file.
_OTHER_STYLES = re.compile(
    r"""<link\b(?![^<>]{0,500}fonts\.)[^<>]{0,500}stylesheet|@import(?![^;]{0,500}fonts\.)|<script\b[^<>]{0,500}src"""
    r"|@media[^{}]{0,200}(?:orientation|hover|pointer|height|light|[<>])"
    r"|@layer|@supports|@container|:(?:before|after|is\(|where\(|has\()[^{}]{0,200}\{[^{}]{0,500}background",
    re.I,
)
_DARK_SCHEME = re.compile(r"""color-scheme["']?(?:\s*:|\s+content\s*=)\s*["']?(?:only\s+)?dark\b(?!\s+light)""", re.I)
# Outlook draws these backgrounds, which stand in comments.
_OUTLOOK_BACKGROUND = re.compile(r"<v:(?:rect|background)\b", re.I)
_PAINTED = re.compile(r"<(?:img|svg|canvas|video|object|embed)\b|background|bgcolor|border", re.I)
_DOCTYPE = re.compile(r"<!doctype\s+html\s*(?:>|[^<>]{0,200}(?:xhtml|strict|\.dtd))", re.I)


class Look(NamedTuple):
    """What an element's text looks like. None is not known."""

    paint: Paint | None = (BLACK, 1)
    behind: Colour | None = WHITE
    pixels: float | None = _USUAL_PIXELS
    has_effects: bool = False
    is_scaled: bool = False

    @property
    def is_legible(self) -> bool:
        if self.pixels is not None and self.pixels <= (0 if self.is_scaled else UNREADABLE_POINTS * _PIXELS_IN["pt"]):
            return False
        if self.has_effects or self.paint is None:
            return True
        return self.paint[1] > 0 and not look_alike(_over(self.paint, self.behind), self.behind)


class Looks:
    """Works out how each element of one page looks, from the top down."""

    def __init__(self, html: str) -> None:
        self._has_other_styles, self._is_painted = bool(_OTHER_STYLES.search(html)), bool(_PAINTED.search(html))
        self._has_outlook_background = bool(_OUTLOOK_BACKGROUND.search(html))
        self._has_quirks = not _DOCTYPE.search(html[:2_000])
        self.first = Look(None, None) if self._has_other_styles or _DARK_SCHEME.search(html) else Look()
        self._root = self._body = self.first
        self._link: Paint | None = None

    def of(self, element: HtmlElement, style: Style, above: Look, *, is_layered: bool) -> Look:
        """Return an element's look. It `is_layered` if it may lie over something that it is not inside of."""
        above = self._by_default(element, above)
        if (is_layered and self._is_painted) or self._has_outlook_background:
            above = above._replace(behind=None)
        look = Look(
            _text_paint(element, style, above.paint),
            _background(element, style, above.behind),
            self._pixels(element, style, above.pixels),
            above.has_effects or any(style.get(name, "") not in _NOTHING for name in _EFFECTS),
            above.is_scaled or bool(style.keys() & {"transform", "zoom", "scale"}) or element.tag == "svg",
        )
        if element.tag == "html":
            self._root = look
        elif element.tag == "body":
            self._body, self._link = look, paint_of(element.get("link", "#00e"))
        return look

    def _by_default(self, element: HtmlElement, above: Look) -> Look:
        """Return how an element would look without the styles that are on it."""
        if element.tag in _SELF_COLOURED or (self._has_other_styles and {"class", "id"} & set(element.keys())):
            return above._replace(paint=None, behind=None, pixels=None)
        if element.tag == "a" and "href" in element.attrib:
            return above._replace(paint=above.paint if "inherit" in element.get("style", "") else self._link)
        if element.tag == "table" and self._has_quirks:
            # In a page with no doctype, a table takes these from the body. Mail programs differ in that.
            paint = above.paint if above.paint == self._body.paint else None
            return above._replace(paint=paint, pixels=None)
        return above

    def _pixels(self, element: HtmlElement, style: Style, above: float | None) -> float | None:
        size = style.get("font-size")
        if size is None and style.get("font", "inherit") != "inherit":
            size = found[0] if (found := _SIZE_IN_FONT.search(style["font"])) else "medium"
        if size is None:
            return None if element.tag == "font" and element.get("size") else above
        if not (found := _SIZE.fullmatch(_RELATIVE_SIZES.get(size, size))):
            return None
        relative = {"em": above, "%": above and above / 100, "rem": self._root.pixels}
        unit = (relative | _PIXELS_IN).get(found[2]) if found[2] or self._has_quirks else None
        return 0 if not float(found[1]) else unit and unit * float(found[1])


def _text_paint(element: HtmlElement, style: Style, above: Paint | None) -> Paint | None:
    attribute = {"font": "color", "body": "text"}.get(str(element.tag))
    colour = style.get("color") or (attribute and element.get(attribute))
    return above if not colour or colour in ("inherit", "currentcolor", "unset") else paint_of(colour)


def _background(element: HtmlElement, style: Style, above: Colour | None) -> Colour | None:
    # A border or a shadow can be as wide as the text is high, and serve as its background.
    has_picture = any(style.get(name, "") not in _NOTHING for name in ("background-image", "border-image"))
    if has_picture or element.get("background") or "inset" in style.get("box-shadow", ""):
        return None
    given = [style[name] for name in ("background", "background-color") if name in style]
    paints = {_CLEAR if colour in _NOTHING else paint_of(colour) for colour in given}
    if not paints - {_CLEAR, (BLACK, 0)} and element.get("bgcolor"):
        paints.add(paint_of(element.get("bgcolor", "")))
    # Two backgrounds that differ leave it unknown, since the inliner does not keep their order.
    return above if not paints else _over(paints.pop(), above) if len(paints) == 1 else None


def _over(paint: Paint | None, behind: Colour | None) -> Colour | None:
    if paint is None or paint[1] == 1:
        return paint and paint[0]
    return behind and mixed(paint[0], behind, paint[1])
