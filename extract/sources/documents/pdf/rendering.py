"""Drawing a page, or a part of it, with only some of its text."""

import ctypes
from collections import deque
from collections.abc import Iterable
from itertools import repeat
from math import ceil, floor, sqrt
from typing import Any, NamedTuple

import cv2
import numpy as np
from pypdfium2 import raw

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.characters import Numbers, display_matrix, displayed, unchecked

# The fewest and the most pixels of the first look at a page, which is otherwise at 72 dpi. The last bounds any other.
_LEAST_PIXELS, _MOST_PIXELS, _MOST_CLOSE_PIXELS = 200_000, 4_000_000, 12_000_000
_LONGEST_SIDE = 30_000

_type_of = unchecked(raw.FPDFPageObj_GetType, ctypes.c_int)
_set_active = unchecked(raw.FPDFPageObj_SetIsActive, None)
_page_object = unchecked(raw.FPDFPage_GetObject, ctypes.c_size_t)
_form_object = unchecked(raw.FPDFFormObj_GetObject, ctypes.c_size_t)


class Area(NamedTuple):
    """A rectangle, in points from the top left of the page as it is displayed."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: "Iterable[Area | Piece]") -> "Area":
        lefts, tops, rights, bottoms = zip(*((box.left, box.top, box.right, box.bottom) for box in boxes), strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> float:
        return self.width * self.height

    def grown(self, by: float) -> "Area":
        return Area(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def inside(self, other: "Area") -> "Area":
        """Return it, cut to another area."""
        left, right = (min(max(edge, other.left), other.right) for edge in (self.left, self.right))
        top, bottom = (min(max(edge, other.top), other.bottom) for edge in (self.top, self.bottom))
        return Area(left, top, right, bottom)

    def shared(self, other: "Area | Piece") -> float:
        """Return the size of what it has in common with another box."""
        across = min(self.right, other.right) - max(self.left, other.left)
        return max(across, 0) * max(min(self.bottom, other.bottom) - max(self.top, other.top), 0)

    def holds(self, other: "Area | Piece") -> bool:
        """Return whether the middle of another box is in it."""
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom


class View(NamedTuple):
    """Pixels of a page, with where on it they begin and how many of them make a point."""

    # Grey, or blue, green, red and a byte that is not used.
    pixels: Any
    left: float
    top: float
    scale: float

    def within(self, box: Area | Piece) -> Numbers:
        """Return the pixels that a box touches."""
        left, right = (max((edge - self.left) * self.scale, 0) for edge in (box.left, box.right))
        top, bottom = (max((edge - self.top) * self.scale, 0) for edge in (box.top, box.bottom))
        return np.asarray(self.pixels[floor(top) : ceil(bottom), floor(left) : ceil(right)])

    def area(self, x: float, y: float, width: float, height: float) -> Area:
        """Return where a rectangle of its pixels is on the page."""
        left, top = self.left + float(x) / self.scale, self.top + float(y) / self.scale
        return Area(left, top, left + float(width) / self.scale, top + float(height) / self.scale)

    def grey(self) -> "View":
        return self._replace(pixels=cv2.cvtColor(self.pixels, cv2.COLOR_BGRA2GRAY))

    @property
    def paper(self) -> float:
        """The usual grey of its top and bottom rows."""
        return float(np.median([self.pixels[0], self.pixels[-1]]))

    def apart_from(self, other: "View") -> "View":
        """Return by how much each pixel differs from that of another drawing of the same area."""
        return self._replace(pixels=cv2.absdiff(self.pixels, other.pixels)).grey()


class Renderer:
    """Draws one page. Text objects are known by their addresses, as in `Characters.owner`."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self.whole = Area(0, 0, *page.get_size())
        self.scale = _bounded(self.whole, max(1, sqrt(_LEAST_PIXELS / self.whole.size)), _MOST_PIXELS)
        self._pointers: dict[int, ctypes.c_void_p] = {}
        # Each picture's place, and how many of its own pixels make a point.
        self.pictures: list[tuple[Area, float]] = []
        self._gather(ctypes.byref(page.raw.contents), _page_object, raw.FPDFPage_CountObjects(page), np.eye(3))
        self._shown = self.texts = frozenset(self._pointers)
        self._as_it_is: View | None = None

    def show_only(self, texts: Iterable[int]) -> None:
        """Have pdfium pass over all other text objects, when it draws the page and when it gives its characters."""
        wanted = self.texts.intersection(texts)
        for changed, is_shown in ((wanted - self._shown, 1), (self._shown - wanted, 0)):
            deque(map(_set_active, map(self._pointers.get, changed), repeat(is_shown)), maxlen=0)
        self._shown = wanted

    def draw(self, texts: Iterable[int], area: Area | None = None, closer: float = 1) -> View:
        """Draw these text objects and all that is not text, `closer` times as large as at the first look."""
        self.show_only(texts)
        if area or closer != 1 or self._shown != self.texts:
            return self._drawn(area, closer)
        self._as_it_is = self._as_it_is or self._drawn(None, 1)
        return self._as_it_is

    def _drawn(self, area: Area | None, closer: float) -> View:
        area = (area or self.whole).inside(self.whole)
        scale = _bounded(area, self.scale * closer, _MOST_CLOSE_PIXELS)
        left, top = floor(area.left * scale), floor(area.top * scale)
        width, height = max(ceil(area.right * scale) - left, 1), max(ceil(area.bottom * scale) - top, 1)
        pixels = np.full((height, width, 4), 255, np.uint8)
        bitmap = raw.FPDFBitmap_CreateEx(width, height, raw.FPDFBitmap_BGRx, pixels.ctypes.data, 4 * width)
        matrix, clip = raw.FS_MATRIX(scale, 0, 0, scale, -left, -top), raw.FS_RECTF(0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, self._page, matrix, clip, 0)
        raw.FPDFBitmap_Destroy(bitmap)
        return View(pixels, left / scale, top / scale, scale)

    def _gather(self, holder: Any, object_at: Any, count: int, to_page: Numbers) -> None:
        for address in map(object_at, repeat(holder), range(count)):
            kind = _type_of(pointer := ctypes.c_void_p(address))
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self._pointers[address] = pointer
            elif kind in (raw.FPDF_PAGEOBJ_FORM, raw.FPDF_PAGEOBJ_IMAGE):
                handle = ctypes.cast(pointer, raw.FPDF_PAGEOBJECT)
                raw.FPDFPageObj_GetMatrix(handle, own := raw.FS_MATRIX())
                matrix = np.array([(own.a, own.b, 0), (own.c, own.d, 0), (own.e, own.f, 1)]) @ to_page
                if kind == raw.FPDF_PAGEOBJ_FORM:
                    self._gather(pointer, _form_object, raw.FPDFFormObj_CountObjects(handle), matrix)
                else:
                    self._add_picture(handle, matrix)

    def _add_picture(self, handle: Any, matrix: Numbers) -> None:
        xs, ys, _ = (np.array([(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)]) @ matrix).T
        sides = np.array([(xs.min(), xs.max(), ys.min(), ys.max())])
        area = Area(*displayed(sides, display_matrix(self._page))[0].tolist())
        raw.FPDFImageObj_GetImagePixelSize(handle, width := ctypes.c_uint(), height := ctypes.c_uint())
        if area.shared(self.whole):
            self.pictures.append((area, sqrt(width.value * height.value / area.size)))


def _bounded(area: Area, scale: float, pixels: int) -> float:
    return min(scale, sqrt(pixels / max(area.size, 1e-6)), _LONGEST_SIDE / max(area.width, area.height, 1e-6))
