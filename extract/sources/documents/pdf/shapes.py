"""Which digit, Latin letter or currency sign some ink looks like. That takes a hundredth of the time of OCR."""

import ctypes
import string
from functools import cache

import cv2
import numpy as np
import pypdfium2
from pypdfium2 import raw

from extract.sources.documents.pdf.characters import Numbers, characters_of
from extract.sources.documents.pdf.rendering import Area, Renderer

KNOWN = string.digits + string.ascii_letters + "$€£¥"
# In pixels: the size at which a glyph is drawn, and the width and height at which it is compared.
DRAWN_SIZE, _SHAPE = 48, (10, 14)
_STANDARD_FONTS = (
    *(f"{family}{style}" for family in ("Helvetica", "Courier") for style in ("", "-Bold", "-Oblique")),
    *(f"Times-{style}" for style in ("Roman", "Bold", "Italic", "BoldItalic")),
)
# How many times as wide or as narrow as a standard glyph some ink may be, and still have its proportions.
_STRETCH = 1.3


def likeness(ink: Numbers, *, in_proportion: bool = False) -> Numbers:
    """Return how like each of `KNOWN` some ink is, up to 1. The ink is bright, and fills its pixels to their edges."""
    shapes, widths = _standard_glyphs()
    alike = shapes @ _shape(ink)
    if in_proportion:
        alike *= np.abs(np.log(ink.shape[1] / ink.shape[0] / widths)) < np.log(_STRETCH)
    return np.asarray(alike.max(axis=0))


def _shape(ink: Numbers) -> Numbers:
    """Return some ink, stretched to one size, as a vector whose product with another is their likeness."""
    if not ink.size:
        return np.zeros(_SHAPE[0] * _SHAPE[1])
    stretched = cv2.resize(ink.astype(np.float32), _SHAPE, interpolation=cv2.INTER_AREA)
    shape = cv2.GaussianBlur(stretched, (3, 3), 0).ravel()
    shape -= shape.mean()
    return shape / max(float(np.linalg.norm(shape)), 1)


@cache
def _standard_glyphs() -> tuple[Numbers, Numbers]:
    """Return the shape of each known character in each font that pdfium has built in, and its width over its height."""
    with pypdfium2.PdfDocument.new() as document:
        page = document.new_page(DRAWN_SIZE * 1.25 * len(KNOWN), DRAWN_SIZE * 1.1 * len(_STANDARD_FONTS))
        spaced = ctypes.create_string_buffer(f"{' '.join(KNOWN)}\0".encode("utf-16-le"))
        for row, font in enumerate(_STANDARD_FONTS):
            text = raw.FPDFPageObj_NewTextObj(document, font.encode(), DRAWN_SIZE)
            raw.FPDFText_SetText(text, ctypes.cast(spaced, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, DRAWN_SIZE, DRAWN_SIZE * (1.1 * row + 0.3))
            raw.FPDFPage_InsertObject(page, text)
        renderer, characters = Renderer(page), characters_of(page)
        assert characters
        drawn = renderer.draw(renderer.texts).grey()
    boxes, rows = list(map(Area._make, characters.ink.tolist())), (len(_STANDARD_FONTS), len(KNOWN))
    shapes = np.array([_shape(255 - drawn.within(box)) for box in boxes])
    return shapes.reshape(*rows, -1), np.array([box.width / box.height for box in boxes]).reshape(rows)
