"""Putting a paragraph's runs together, with marks for what is raised, lowered or struck out."""

from itertools import groupby
from typing import NamedTuple

from extract.sources.documents.html import shown_address
from extract.sources.documents.notation import LOWERED, RAISED, is_marked
from extract.sources.documents.word.package import HALF_POINTS, points
from extract.sources.documents.word.styles import Properties, has, setting

_SIGNS = {"superscript": RAISED, "subscript": LOWERED}
# Text that is moved up or down by less is only nudged into line.
_LEAST_LIFT_POINTS = 2


class Span(NamedTuple):
    text: str
    sign: str = ""
    is_struck: bool = False


class Line:
    """The text of a paragraph, as far as it has been read."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        # The text of what floats beside it, with its offset down and across.
        self.floating: list[tuple[tuple[float, float], str]] = []
        self._baseline: float | None = None

    def add(self, text: str, run: Properties | None = None) -> None:
        if run is None or not text:
            self.spans += [Span(text)] if text else []
            return
        height = points(setting(run, "position"), HALF_POINTS)
        if self._baseline is None:
            self._baseline = height
        lift = height - self._baseline
        by_height = "" if abs(lift) < _LEAST_LIFT_POINTS else RAISED if lift > 0 else LOWERED
        sign = _SIGNS.get(setting(run, "vertAlign") or "", by_height)
        self.spans.append(Span(text, sign, has(run, "strike") or has(run, "dstrike")))

    def add_address(self, address: str, start: int) -> None:
        """Add where a link leads, whose label is the spans from `start` on."""
        self.add(shown_address(address, "".join(span.text for span in self.spans[start:])))

    @property
    def text(self) -> str:
        pieces = []
        for is_struck, spans in groupby(self.spans, lambda span: span.is_struck):
            text = _with_signs(list(spans))
            pieces.append(text.replace(words, f"~~{words}~~", 1) if is_struck and (words := text.strip()) else text)
        return "".join(pieces)


def _with_signs(spans: list[Span]) -> str:
    pieces, was_marked = [], False
    for sign, same in groupby(spans, lambda span: span.sign):
        text = "".join(span.text for span in same)
        # A digit that follows must not lengthen the raised number.
        gap = " " if was_marked and not sign and text[0].isdigit() else ""
        if was_marked := bool(sign) and is_marked(text.strip(), sign):
            text, was_marked = text.replace(text.strip(), sign + text.strip(), 1), not text[-1].isspace()
        pieces.append(gap + text)
    return "".join(pieces)
