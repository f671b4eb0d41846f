"""The digits and letters that are drawn by themselves in a line of typed words, such as a quantity in outline."""

import cv2
import numpy as np

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.figures import Edges
from extract.sources.documents.pdf.rendering import Area, Renderer
from extract.sources.documents.pdf.shapes import DRAWN_SIZE, KNOWN, likeness

# As shares of the height of a typed word in its line: how high a digit or a capital is.
_LOWEST, _HIGHEST = 0.55, 1.6
# Longer words are found as any other writing is.
_MOST_CHARACTERS, _MOST_TRIED = 3, 500
# From the first of these, OCR has a look. From the second, the ink is writing whatever OCR makes of it.
_ALIKE, SURELY_WRITING = 0.78, 0.88
# A ring or a bar is a bullet or a part of a rule, and a cross is read as a tick.
_ALSO_ORNAMENTS = "OoIiljXx"


def lone_characters(typed: list[Piece], edges: Edges, renderer: Renderer) -> list[Piece]:
    """Return them as what they look like, which OCR has to bear out."""
    small = [cell for cell in edges.runs() if cell[3] > 4 and cell[3] / 4 < cell[2] <= _MOST_CHARACTERS * cell[3]]
    if not typed or not small:
        return []
    left, top, right, bottom = np.array([word[1:5] for word in typed]).T
    found, heights = list[Piece](), bottom - top
    for area in (edges.strokes.area(*cell) for cell in small[:_MOST_TRIED]):
        middle = (area.top + area.bottom) / 2
        is_in_line = (top < middle) & (bottom > middle)
        is_as_high = (area.height > _LOWEST * heights) & (area.height < _HIGHEST * heights)
        is_on_a_word = is_in_line & (left < area.right - area.width / 2) & (right > area.left + area.width / 2)
        if (is_in_line & is_as_high).any() and not is_on_a_word.any() and edges.is_alone(area, area.height / 2):
            found += filter(None, [_guess(area, renderer)])
    return found


def _guess(area: Area, renderer: Renderer) -> Piece | None:
    """Return the characters that the ink in an area looks like, without any point or minus, and how much it does."""
    closer = DRAWN_SIZE / area.height / renderer.scale
    view = renderer.draw((), area.grown(0.5 / renderer.scale), closer).grey()
    ink = np.abs(view.pixels - view.paper)
    _, _, boxes, _ = cv2.connectedComponentsWithStats((ink > ink.max() / 2).view(np.uint8))
    glyphs = [ink[y : y + height, x : x + width] for x, y, width, height, _ in sorted(boxes[1:].tolist())]
    text, least = "", 1.0
    for alike in (likeness(glyph, in_proportion=True) for glyph in glyphs if len(glyph) > 0.6 * len(ink)):
        # A zero may be a little more like an O.
        alike[KNOWN.index("0")] += 0.02
        # Only a number goes on with other signs, such as a percent sign.
        if alike.max() >= _ALIKE and KNOWN[alike.argmax()] not in _ALSO_ORNAMENTS:
            text, least = text + KNOWN[alike.argmax()], min(least, float(alike.max()))
        elif not text.isdigit():
            return None
    return Piece(text, *area, confidence=least) if text else None
