"""The colours of text and of what is behind it, and so whether it can be seen. Where we cannot be sure, it can."""

import colorsys
import re

from extract.sources.documents.colours import BLACK, UNREADABLE_POINTS, WHITE, Colour, look_alike, mixed, paint_of
from extract.sources.documents.word.package import (
    HALF_POINTS,
    Element,
    attributes,
    child,
    children,
    is_on,
    name_of,
    points,
    says_no,
    value,
    whole,
    within,
)
from extract.sources.documents.word.styles import Properties, has, setting

# Each colour that may be behind some text. None is one that is not known, as in a picture.
Behind = frozenset[Colour | None]
UNKNOWN: Behind = frozenset((None,))
# What has no fill adds no colour.
CLEAR: Behind = frozenset()

# The names in the settings, and where each leads in the theme unless they say otherwise.
_USUAL_MAPPING = {"bg1": "light1", "t1": "dark1", "bg2": "light2", "t2": "dark2"}
_SHORT_NAMES = {"background": "bg", "text": "t", "tx": "t"}
_THEME_NAMES = {"light": "lt", "dark": "dk", "hyperlink": "hlink", "followedHyperlink": "folHlink"}
_HIGHLIGHTS = {"green": "lime", "darkgreen": "green", "darkblue": "navy", "darkred": "maroon", "darkyellow": "olive"}
_HIGHLIGHTS |= {"darkcyan": "teal", "darkmagenta": "purple", "darkgray": "gray", "lightgray": "silver"}
# With any of these, letters stand out in some other way than by their colour.
_EFFECTS = ("outline", "shadow", "emboss", "imprint", "glow", "textOutline")
_NARROWEST_PERCENT = 10


class Palette:
    """A document's colours, which may be named after those of its theme."""

    def __init__(self, theme: Element, settings: Element) -> None:
        scheme = children(next(within(theme, "clrScheme"), None))
        self._theme = {name_of(entry): _plain(children(entry)[0]) for entry in scheme if len(entry)}
        self._mapping = _USUAL_MAPPING | attributes(child(settings, "clrSchemeMapping"))
        self._shows_background = is_on(settings, "displayBackgroundShape")

    def of_page(self, document: Element) -> Behind:
        if (background := child(document, "background")) is None:
            return frozenset((WHITE,))
        if any(fill.get("type", "solid") != "solid" for fill in within(background, "fill")):
            return UNKNOWN
        colour = self._chosen(attributes(background), "color", "themeColor", "theme", WHITE)
        # Without that setting, some views show the colour and some do not.
        return frozenset((colour,) if self._shows_background else (colour, WHITE))

    def shaded(self, properties: Properties, behind: Behind) -> Behind:
        """Return what is behind the text of a cell, a paragraph or a run with these properties."""
        shading = properties.get("shd", {"val": "nil"})
        pattern = shading.get("val", "clear")
        has_no_fill = shading.get("fill", "auto") == "auto" and "themeFill" not in shading
        if pattern == "nil" or (pattern == "clear" and has_no_fill):
            return behind
        fill = self._chosen(shading, "fill", "themeFill", "themeFill", WHITE)
        ink = self._chosen(shading, "color", "themeColor", "theme", BLACK)
        percent = {"clear": 0, "solid": 100}.get(pattern, whole(pattern.removeprefix("pct"), -1))
        return frozenset((mixed(ink, fill, percent / 100),)) if fill and ink and percent >= 0 else UNKNOWN

    def is_legible(self, run: Properties, behind: Behind) -> bool:
        size = setting(run, "szCs" if has(run, "rtl") or has(run, "cs") else "sz")
        if 0 < points(size, HALF_POINTS) <= UNREADABLE_POINTS or 0 < whole(setting(run, "w")) <= _NARROWEST_PERCENT:
            return False
        if ("color" not in run and "textFill" not in run) or any(has(run, name) for name in _EFFECTS):
            return True
        if "textFill" in run:
            return has(run, "textFill")
        highlight = (setting(run, "highlight") or "none").lower()
        behind = (
            self.shaded(run, behind)
            if highlight == "none"
            else frozenset((_named(_HIGHLIGHTS.get(highlight, highlight)),))
        )
        # Word makes the automatic colour white on a dark fill, so it is always seen.
        colour = self._chosen(run["color"], "val", "themeColor", "theme", None)
        return not all(look_alike(colour, one) for one in behind)

    def of_shape(self, shape: Element) -> Behind:
        """Return the fill of a shape in either of Word's two kinds of drawing. One that is see-through is unknown."""
        if (own := child(shape, "spPr")) is None:
            fill = attributes(child(shape, "fill"))
            if child(shape, "imagedata") is not None or fill.keys() & {"type", "opacity"}:
                return UNKNOWN
            if says_no(shape.get("filled")) or says_no(fill.get("on")) or child(shape, "textpath") is not None:
                return CLEAR
            return frozenset((_named((fill.get("color") or shape.get("fillcolor", "white")).partition(" ")[0]),))
        if name_of(shape) == "pic":
            return UNKNOWN
        fill_of_shape = next((part for part in children(own) if name_of(part).endswith("Fill")), None)
        if fill_of_shape is None:
            return CLEAR if attributes(child(shape, "style", "fillRef")).get("idx", "0") == "0" else UNKNOWN
        if name_of(fill_of_shape) == "solidFill" and len(fill_of_shape) and not len(colour := fill_of_shape[0]):
            return frozenset((self._themed(value(colour) or "") if name_of(colour) == "schemeClr" else _plain(colour),))
        return CLEAR if name_of(fill_of_shape) == "noFill" else UNKNOWN

    def _chosen(
        self, about: dict[str, str], own: str, themed: str, prefix: str, automatic: Colour | None
    ) -> Colour | None:
        """Return the colour in the attribute `themed`, or else in `own`. `prefix` starts its tint's and its shade's."""
        if (colour := self._themed(about.get(themed, ""))) is None:
            return automatic if about.get(own, "auto") == "auto" else _named(about[own])
        hue, light, saturation = colorsys.rgb_to_hls(*(share / 255 for share in colour))
        light = 1 - (1 - light * _share(about.get(f"{prefix}Shade"))) * _share(about.get(f"{prefix}Tint"))
        red, green, blue = (255 * share for share in colorsys.hls_to_rgb(hue, light, saturation))
        return red, green, blue

    def _themed(self, name: str) -> Colour | None:
        name = _renamed(name, _SHORT_NAMES)
        return self._theme.get(_renamed(self._mapping.get(name, name), _THEME_NAMES))


def _renamed(name: str, stems: dict[str, str]) -> str:
    stem = name.rstrip("0123456789")
    return stems.get(stem, stem) + name[len(stem) :]


def _share(code: str | None) -> float:
    return int(code, 16) / 255 if code and re.fullmatch("[0-9a-fA-F]{2}", code) else 1


def _plain(colour: Element) -> Colour | None:
    return _named(colour.get("lastClr") or colour.get("val", ""))


def _named(text: str) -> Colour | None:
    return paint[0] if (paint := paint_of(text)) else None
