"""What pdfium knows of each character on a page, as arrays.

A page has thousands of characters and pdfium answers for one at a time, so each call is made as cheap as it can be.
"""

import ctypes
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

from extract.sources.documents.layout.pieces import DESCENT
from extract.sources.documents.symbols import PRIVATE_START, signs_of

Numbers = NDArray[Any]

# pdfium writes its answers into these slots. It serves one thread at a time, so one set is enough.
_SLOTS, _SLOT_BYTES = 1024, 32
_ANSWERS = ctypes.create_string_buffer(_SLOTS * _SLOT_BYTES)
_SPACES = (0x9, 0xA, 0xD, 0x20, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000)
_INVISIBLE_MODES = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
# What pdfium gives for a hyphen at the end of a line.
_LAST_HYPHEN = 2


@dataclass
class Characters:
    """All of a page's characters but its spaces, in points from the top left of the page as it is displayed."""

    codes: Numbers
    follows_space: Numbers
    is_unmapped: Numbers
    # In radians, clockwise. The next three are measured along and across a line that is turned by so much.
    angle: Numbers
    start: Numbers
    end: Numbers
    baseline: Numbers
    size: Numbers
    is_invisible: Numbers
    is_embedded: Numbers
    font: Numbers
    colour: Numbers
    # The address of its text object, and the left, top, right and bottom of its glyph.
    owner: Numbers
    ink: Numbers

    def chosen(self, which: Numbers) -> "Characters":
        return Characters(*(getattr(self, field.name)[which] for field in fields(self)))


def characters_of(page: Any) -> Characters | None:
    """Return a page's characters in pdfium's order, or None if it has none."""
    characters = _characters_of(page)
    read = set(characters.owner.tolist()) if characters else set()
    count = raw.FPDFPage_CountObjects(page)
    objects = map(
        unchecked(raw.FPDFPage_GetObject, ctypes.c_size_t), repeat(ctypes.byref(page.raw.contents)), range(count)
    )
    # A list, since each has to be widened whatever the others give.
    if any([_widen(text) for text in _texts_among(set(objects) - read) if text not in read]):  # noqa: C419
        return _characters_of(page)
    return characters


def _texts_among(objects: Iterable[int]) -> Iterator[int]:
    """Yield the text objects among these and inside them, whose font the file does not have."""
    type_of, inner = (
        unchecked(raw.FPDFPageObj_GetType, ctypes.c_int),
        unchecked(raw.FPDFFormObj_GetObject, ctypes.c_size_t),
    )
    font_of, is_embedded = (
        unchecked(raw.FPDFTextObj_GetFont, ctypes.c_size_t),
        unchecked(raw.FPDFFont_GetIsEmbedded, ctypes.c_int),
    )
    for address in objects:
        kind = type_of(pointer := ctypes.c_void_p(address))
        if kind == raw.FPDF_PAGEOBJ_TEXT and not is_embedded(ctypes.c_void_p(font_of(pointer))):
            yield address
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            count = raw.FPDFFormObj_CountObjects(ctypes.cast(pointer, raw.FPDF_PAGEOBJECT))
            yield from _texts_among(map(inner, repeat(pointer), range(count)))


def _widen(address: int) -> bool:
    """Give a text object a width, if it has none. pdfium passes over such text, which a missing font can cause."""
    text, (left, bottom, right, top) = ctypes.cast(address, raw.FPDF_PAGEOBJECT), (ctypes.c_float() for _ in range(4))
    if not raw.FPDFPageObj_GetBounds(text, left, bottom, right, top) or right.value - left.value > 0.01:
        return False
    mode = raw.FPDFTextObj_GetTextRenderMode(text)
    # Its bounds are worked out again when it is moved, and those of an outline take in the width of the pen.
    raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
    raw.FPDFPageObj_SetStrokeWidth(text, 1)
    raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)
    raw.FPDFTextObj_SetTextRenderMode(text, mode)
    return True


def _characters_of(page: Any) -> Characters | None:
    text_page = page.get_textpage()
    try:
        return _read(ctypes.byref(text_page.raw.contents), text_page.count_chars(), display_matrix(page))
    finally:
        text_page.close()


def _read(text: Any, count: int, display: Numbers) -> Characters | None:
    codes = _returned(raw.FPDFText_GetUnicode, ctypes.c_uint, text, range(count))
    is_space = np.isin(codes, _SPACES)
    places = np.flatnonzero(~is_space)
    if not places.size:
        return None
    indices, codes = places.tolist(), codes[places]
    is_unmapped = _returned(raw.FPDFText_HasUnicodeMapError, ctypes.c_int, text, indices) > 0
    codes[(codes == _LAST_HYPHEN) & ~is_unmapped] = ord("-")
    boxes = _written(raw.FPDFText_GetLooseCharBox, text, indices, np.float32, 4)
    origins = _written(raw.FPDFText_GetCharOrigin, text, indices, np.float64, 2, pointers=2)

    # The rest is the same for all the characters of one text object.
    objects = _returned(raw.FPDFText_GetTextObject, ctypes.c_size_t, text, indices)
    is_first = np.append(True, objects[1:] != objects[:-1])
    firsts, owner = places[is_first].tolist(), np.cumsum(is_first) - 1
    matrices = _written(raw.FPDFText_GetMatrix, text, firsts, np.float32, 6)
    sizes = _returned(raw.FPDFText_GetFontSize, ctypes.c_double, text, firsts)
    colours = _written(raw.FPDFText_GetFillColor, text, firsts, np.uint32, 4, pointers=4) @ (256.0 ** np.arange(4))
    angle, size = _angles_and_sizes(matrices * sizes[:, None], display)
    is_invisible, numbers, fonts = _styles(objects[is_first])
    _name_signs(codes, is_unmapped, numbers[owner], fonts)
    is_embedded = np.array([raw.FPDFFont_GetIsEmbedded(font) == 1 for font in fonts])[numbers]
    styles = is_invisible[owner], is_embedded[owner], numbers[owner], colours[owner]
    placed = _placed(origins, boxes, angle[owner], size[owner], display)
    follows_space = np.append(True, is_space)[places]
    ink = displayed(_written(raw.FPDFText_GetCharBox, text, indices, np.float64, 4, pointers=4), display)
    return Characters(codes, follows_space, is_unmapped, angle[owner], *placed, *styles, objects, ink)


def displayed(sides: Numbers, display: Numbers) -> Numbers:
    """Take rows of left, right, bottom and top in the file to left, top, right and bottom as they are displayed."""
    one, other = (sides[:, corner::2] @ display[:2] + display[2] for corner in (0, 1))
    return np.hstack([np.minimum(one, other), np.maximum(one, other)])


def _styles(objects: Numbers) -> tuple[Numbers, Numbers, list[Any]]:
    """Return for each text object whether it is invisible and its font's number, and then those fonts."""
    pointers = list(map(ctypes.c_void_p, objects.tolist()))
    modes = list(map(unchecked(raw.FPDFTextObj_GetTextRenderMode, ctypes.c_int), pointers))
    addresses = list(map(unchecked(raw.FPDFTextObj_GetFont, ctypes.c_size_t), pointers))
    fonts, numbers = np.unique(np.array(addresses, np.uint64), return_inverse=True)
    return np.isin(modes, _INVISIBLE_MODES), numbers, [ctypes.cast(font, raw.FPDF_FONT) for font in fonts.tolist()]


def _name_signs(codes: Numbers, is_unmapped: Numbers, numbers: Numbers, fonts: list[Any]) -> None:
    """Replace the codes of Symbol, Wingdings and their like by the signs that they draw."""
    for number, font in enumerate(fonts):
        raw.FPDFFont_GetBaseFontName(font, name := ctypes.create_string_buffer(128), len(name))
        family = name.value.decode("latin-1").rpartition("+")[2].removesuffix("MT")
        if signs := signs_of(family):
            for place in np.flatnonzero(numbers == number).tolist():
                code = int(codes[place])
                # pdfium itself knows the signs of the two fonts that the format names.
                is_known = family.startswith(("Symbol", "Zapf")) and code < PRIVATE_START and not is_unmapped[place]
                if code in signs and not is_known:
                    codes[place], is_unmapped[place] = ord(signs[code]), False


def display_matrix(page: Any) -> Numbers:
    """Return what takes a point (x, y, 1) of the file to the page as it is displayed."""
    left, bottom, right, top = page.get_bbox()
    by_rotation = {
        0: ((1, 0), (0, -1), (-left, top)),
        90: ((0, 1), (1, 0), (-bottom, -left)),
        180: ((-1, 0), (0, 1), (right, -bottom)),
        270: ((0, -1), (-1, 0), (top, right)),
    }
    return np.array(by_rotation[page.get_rotation()], float)


def _angles_and_sizes(matrices: Numbers, display: Numbers) -> tuple[Numbers, Numbers]:
    forward, up = matrices[:, 0:2] @ display[:2], matrices[:, 2:4] @ display[:2]
    angle = np.radians(np.degrees(np.arctan2(forward[:, 1], forward[:, 0])).round(1) % 360)
    # Only what is square to the line counts, as italics may be made by slanting the letters.
    return angle, np.abs(up[:, 0] * np.sin(angle) - up[:, 1] * np.cos(angle))


def _placed(
    origins: Numbers, boxes: Numbers, angle: Numbers, size: Numbers, display: Numbers
) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Return where each character starts and ends along its line, its baseline, and its size."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y = (origins @ display[:2] + display[2]).T
    middle_x, middle_y = ((boxes[:, :2] + boxes[:, 2:]) / 2 @ display[:2] + display[2]).T
    width, height = np.abs((boxes[:, :2] - boxes[:, 2:]) @ display[:2]).T
    start, middle = x * cos + y * sin, middle_x * cos + middle_y * sin
    is_square = np.abs(cos * sin) < 0.01
    length, depth = np.abs(width * cos) + np.abs(height * sin), np.abs(width * sin) + np.abs(height * cos)
    end = np.maximum(np.where(is_square, middle + length / 2, 2 * middle - start), start)
    baseline = y * cos - x * sin
    # A font that is drawn by the file's own procedures has a scale of its own, so its stated size may mean nothing.
    is_off_scale = is_square & (depth > 0) & ((depth > 4 * size) | (depth < size / 20))
    size = np.where(is_off_scale, np.maximum(depth, length) / (1 - DESCENT), size)
    return start, end, baseline, np.maximum(size, 0.01)


def unchecked(function: Any, result: Any) -> Any:
    """Return a function of pdfium's that does not check its arguments, which takes most of a call's time."""
    bare = type(function)(ctypes.cast(function, ctypes.c_void_p).value)
    bare.restype = result
    return bare


def _returned(function: Any, result: Any, text: Any, indices: range | list[int]) -> Numbers:
    return np.fromiter(map(unchecked(function, result), repeat(text), indices), result, len(indices))


def _written(function: Any, text: Any, indices: list[int], kind: Any, count: int, pointers: int = 1) -> Numbers:
    """Return a row for each character, of the numbers that a function writes through its last arguments."""
    call, slots = unchecked(function, None), np.frombuffer(memoryview(_ANSWERS), kind).reshape(_SLOTS, -1)
    targets = [_pointers(number * slots.itemsize) for number in range(pointers)]
    rows = np.empty((len(indices), count))
    for start in range(0, len(indices), _SLOTS):
        some = indices[start : start + _SLOTS]
        slots[:] = 0
        deque(map(call, repeat(text), some, *targets), maxlen=0)
        rows[start : start + _SLOTS] = slots[: len(some), :count]
    return np.nan_to_num(rows, posinf=0, neginf=0)


@cache
def _pointers(offset: int) -> list[Any]:
    return [ctypes.byref(_ANSWERS, slot * _SLOT_BYTES + offset) for slot in range(_SLOTS)]
