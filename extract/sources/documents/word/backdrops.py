"""What may lie behind text that is not inside it: the page, and the shapes and pictures that float on it.

Nothing is laid out here, so each shape is taken to reach as far as it possibly can.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from math import ceil, floor, inf
from typing import NamedTuple

from extract.sources.documents.word.package import (
    EMUS,
    TWIPS,
    Element,
    attributes,
    child,
    children,
    holds,
    name_of,
    points,
    within,
)
from extract.sources.documents.word.paints import CLEAR, UNKNOWN, Behind, Palette

OLD_SHAPES = ("shape", "rect", "roundrect", "oval", "polyline", "curve", "arc", "image")
_SHAPES = ("wsp", "pic", *OLD_SHAPES)
_LEAST_POINTS_IN_A_LINE = 8
_MOST_LINES_ON_A_PAGE = 150
_WITH_THE_TEXT = ("paragraph", "line", "text")


class Floating(NamedTuple):
    """A drawing that text may be written over."""

    fills: Behind
    # What `top` is measured from, such as "page" or "paragraph". It is None for a drawing that is only aligned.
    origin: str
    top: float | None
    height: float


class Backdrops:
    def __init__(self, document: Element, margins: list[Element], palette: Palette) -> None:
        self._body, self._margins, self._palette = child(document, "body"), margins, palette
        self.page = palette.of_page(document)

    @cached_property
    def of_margins(self) -> Behind:
        """The fills of what may float behind a header, a footer or a note."""
        return CLEAR.union(*(one.fills for root in (self._body, *self._margins) for one in self._floating(root)))

    @cached_property
    def anywhere(self) -> Behind:
        """What may be behind a text box or a frame with no fill, which can be put over anything."""
        roots, palette = (self._body, *self._margins), self._palette
        shadings = (
            palette.shaded({"shd": attributes(shading)}, CLEAR) for root in roots for shading in within(root, "shd")
        )
        has_styled_fills = any(holds(root, "tblStyle") for root in roots)
        return self.page.union(*map(self._fills, roots), *shadings, UNKNOWN if has_styled_fills else CLEAR)

    def of_blocks(self, blocks: list[Element]) -> list[Behind]:
        """Return the fills of what may float behind each of the body's paragraphs and tables."""
        everywhere = CLEAR.union(
            *(one.fills for root in self._margins for one in self._floating(root) if self._reaches_the_body(one, root))
        )
        # A frame can be anywhere, and a margin below zero lets the body start over its header.
        has_frames = any(holds(root, "tblpPr", "framePr") and holds(root, "shd", "pic") for root in self._margins)
        if has_frames or any(attributes(child(one, "pgMar")).get("top", "").startswith("-") for one in self._sections):
            everywhere = self.anywhere
        breaks = [place for place, block in enumerate(blocks) if _has_page_break(block)]
        near: defaultdict[int, set[Behind]] = defaultdict(set)
        for place, block in enumerate(blocks):
            for floating in self._floating(block):
                first, last = place - _MOST_LINES_ON_A_PAGE, place + _MOST_LINES_ON_A_PAGE
                if floating.origin in _WITH_THE_TEXT and floating.top is not None:
                    first = max(first, place + floor(min(floating.top, 0) / _LEAST_POINTS_IN_A_LINE))
                    last = min(last, place + ceil(max(floating.top + floating.height, 0) / _LEAST_POINTS_IN_A_LINE))
                before, after = bisect_left(breaks, place), bisect_left(breaks, place + 1)
                first, last = (
                    max([first, *breaks[max(before - 1, 0) : before]]),
                    min([last, *breaks[after : after + 1]]),
                )
                for covered in range(first, last + 1):
                    near[covered].add(floating.fills)
        return [everywhere.union(*near[place]) if place in near else everywhere for place in range(len(blocks))]

    def _fills(self, root: Element | None) -> Behind:
        others = UNKNOWN if holds(root, "chart", "relIds", "lockedCanvas") else CLEAR
        return others.union(*map(self._palette.of_shape, within(root, *_SHAPES)))

    def _floating(self, root: Element | None) -> Iterator[Floating]:
        for drawing in within(root, "anchor", "pict"):
            if name_of(drawing) == "pict":
                for shape in children(drawing):
                    if (style := style_of(shape)).get("position") == "absolute":
                        origin = style.get("mso-position-vertical-relative", "text")
                        is_aligned = style.get("mso-position-vertical", "absolute") != "absolute"
                        top = None if is_aligned else points(style.get("margin-top"), 1) + points(style.get("top"), 1)
                        yield Floating(self._fills(shape), origin, top, points(style.get("height"), 1, 1e4))
            # Text flows round a drawing with any other wrapping, but for one in a table, a header or a footer.
            elif (
                child(drawing, "wrapNone") is not None
                or drawing.get("behindDoc") in ("1", "true")
                or _is_set_apart(drawing)
            ):
                position, offset = child(drawing, "positionV"), child(drawing, "positionV", "posOffset")
                top = None if offset is None else points(offset.text, EMUS)
                height = points(attributes(child(drawing, "extent")).get("cy"), EMUS, 1e4)
                yield Floating(self._fills(drawing), attributes(position).get("relativeFrom", "page"), top, height)

    def _reaches_the_body(self, floating: Floating, margin: Element) -> bool:
        """Tell whether a header's or a footer's drawing may reach between the two, as a logo mostly does not."""
        return floating.top is None or any(
            _reaches(floating, floating.top, name_of(margin) == "hdr", section) for section in self._sections
        )

    @cached_property
    def _sections(self) -> list[Element]:
        return list(within(self._body, "sectPr"))


def style_of(shape: Element) -> dict[str, str]:
    """Return the CSS of a shape in the older kind of drawing."""
    rules = (rule.partition(":") for rule in shape.get("style", "").split(";"))
    return {name.strip(): text.strip() for name, _, text in rules}


def _reaches(floating: Floating, offset: float, is_in_header: bool, section: Element) -> bool:
    margins = {name: abs(points(size, TWIPS)) for name, size in attributes(child(section, "pgMar")).items()}
    top = margins.get("top", 0)
    bottom = points(attributes(child(section, "pgSz")).get("h"), TWIPS, inf) - margins.get("bottom", 0)
    origins = {"page": 0, "topMargin": 0, "margin": top, "bottomMargin": bottom}
    origins |= dict.fromkeys(_WITH_THE_TEXT, margins.get("header", 0) if is_in_header else bottom)
    if floating.origin not in origins:
        return True
    start = origins[floating.origin] + offset
    return start + floating.height > top + _LEAST_POINTS_IN_A_LINE / 2 and start < bottom


def _has_page_break(block: Element) -> bool:
    return any(attributes(mark).get("type") == "page" for mark in within(block, "br"))


def _is_set_apart(drawing: Element) -> bool:
    return next(drawing.iterancestors("{*}tc", "{*}hdr", "{*}ftr"), None) is not None
