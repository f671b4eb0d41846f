"""Which of a page's characters a person sees: those without which the page looks different."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from extract.sources.documents.pdf.characters import Characters, Numbers, characters_of
from extract.sources.documents.pdf.figures import Edges
from extract.sources.documents.pdf.rendering import Area, Renderer, View

# Of 255. Text that differs less from what is behind it is not seen, unless its type is large, as a watermark's is.
_LEAST_CONTRAST, _LEAST_IF_LARGE, _LARGE_SIZE = 16, 7, 28
# Letters cover at least this share of their box. A word with less ink, or with little contrast, gets a closer look.
_LEAST_COVER, _CLEAR_CONTRAST, _CLOSER = 0.12, 32, 3
# In points, or in pixels of a small page: the size of the smallest type that can be read.
_LEAST_SIZE = 1.9
# The share of a word's box that has one colour behind it, from which the rest is taken for rules that cross it.
_PLAIN_SHARE = 0.6
_MOST_SHEETS = 6
# pdfium moves a glyph by up to a pixel, which is more than a minus sign is thick.
_SHIFT = 1


def seen_among(page: Any, characters: Characters, renderer: Renderer, ground: View) -> tuple[Characters, Numbers]:
    """Return a page's characters, with any that hidden text has displaced, and whether each is seen.

    pdfium leaves out a character that lies on an equal one, such as the point of an amount that is typed over another.
    """
    seen = _seen(characters, renderer, ground)
    hiding = set(characters.owner[~seen].tolist())
    if not hiding or not seen.any():
        return characters, seen
    parts: list[Characters] = []
    for texts in (renderer.texts - hiding, hiding):
        renderer.show_only(texts)
        parts += filter(None, [characters_of(page)])
    if sum(len(part.codes) for part in parts) <= len(seen):
        return characters, seen
    parts[-1].font += parts[0].font.max() + 1
    characters = Characters(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    return characters, _seen(characters, renderer, ground)


def _seen(characters: Characters, renderer: Renderer, ground: View) -> Numbers:
    """Return whether each character is seen. `ground` is the page without its text."""
    is_first = characters.follows_space | np.append(True, characters.owner[1:] != characters.owner[:-1])
    starts = np.flatnonzero(is_first)
    ends, owners = np.append(starts[1:], len(is_first)), characters.owner[starts]
    boxes = np.hstack(
        [np.minimum.reduceat(characters.ink[:, :2], starts), np.maximum.reduceat(characters.ink[:, 2:], starts)]
    )
    contrast = _contrasts(characters.colour[starts], boxes, ground)
    seen = np.zeros(len(is_first), bool)
    word = np.cumsum(is_first) - 1
    # pdfium gives the characters of text that is printed twice only once, maybe those of the copy that is covered.
    copies = renderer.texts - set(owners.tolist())
    for sheet in _sheets(owners, boxes, ground, characters.is_invisible[starts]):
        texts = copies | set(owners[sheet].tolist())
        ink = _mean_ink(renderer.draw(texts).apart_from(ground), boxes)
        is_clear = sheet & (contrast >= _CLEAR_CONTRAST) & (ink >= _LEAST_COVER * contrast)
        seen |= is_clear[word]
        if (doubted := np.flatnonzero(sheet & ~is_clear & (ink > 0))).size:
            area = Area.around(map(Area._make, boxes[doubted].tolist())).grown(1)
            closer = _CLOSER / min(renderer.scale, 1)
            behind = renderer.draw((), area, closer)
            added, behind = renderer.draw(texts, area, closer).apart_from(behind), behind.grey()
            for start, end in zip(starts[doubted], ends[doubted], strict=True):
                least = _LEAST_IF_LARGE if characters.size[start] * ground.scale >= _LARGE_SIZE else _LEAST_CONTRAST
                seen[start:end] = _seen_closely(characters.ink[start:end], added, behind, least)
    # A font that the machine lacks draws nothing here, but does for the file's reader.
    extent = characters.ink[:, 2:] - characters.ink[:, :2]
    lacks_glyph = ~characters.is_embedded & (extent.min(axis=1) < 0.01 * characters.size)
    seen |= lacks_glyph & ~characters.is_invisible & (contrast >= _LEAST_CONTRAST)[word]
    seen &= np.maximum(characters.size, extent.max(axis=1)) * max(ground.scale, 1) >= _LEAST_SIZE
    return seen


def ink_without_characters(characters: Characters | None, renderer: Renderer, ground: View) -> list[Area]:
    """Return where text draws writing that has no characters, as it does if its font maps its glyphs to spaces."""
    if not renderer.texts:
        return []
    added = renderer.draw(renderer.texts).apart_from(ground)
    if characters:
        margins = np.maximum(0.1 * characters.size, 2 * _SHIFT / added.scale)[:, None] * (-1, -1, 1, 1)
        added.pixels[_counts(_cells(characters.ink + margins, added, 0), *added.pixels.shape) > 0] = 0
    if added.pixels.max() < _CLEAR_CONTRAST:
        return []
    return [
        added.area(*cell)
        for cell in Edges(added._replace(pixels=cv2.cvtColor(added.pixels, cv2.COLOR_GRAY2BGRA))).marks()
    ]


def is_a_layer(characters: Characters, is_a_scan: bool) -> Numbers:
    """Return which characters are hidden as a scanner hides its own reading: with no ink, or dark under the scan."""
    channels = channels_of(characters.colour)
    return np.asarray(
        characters.is_invisible | (channels[:, 3] == 0) | (is_a_scan & (channels[:, :3].max(axis=1) < 128))
    )


def channels_of(colours: Numbers) -> Numbers:
    """Return the red, green, blue and opacity of each colour."""
    return colours.astype(np.int64)[:, None] >> np.arange(0, 32, 8) & 255


def _contrasts(colours: Numbers, boxes: Numbers, ground: View) -> Numbers:
    """Return by how much each word's colour differs from most of what is behind it."""
    channels = channels_of(colours)
    steps = np.linspace(0.1, 0.9, 5)[:, None, None]
    points = ((boxes[:, :2] + steps * (boxes[:, 2:] - boxes[:, :2])) * ground.scale).astype(int)
    x, y = np.clip(points, 0, np.array(ground.pixels.shape[1::-1]) - 1).transpose(2, 0, 1)
    differences = np.abs(ground.pixels[y, x, 2::-1] - channels[:, :3]) @ (0.3, 0.59, 0.11)
    return np.asarray(np.sort(differences, axis=0)[2] * channels[:, 3] / 255)


def _cells(boxes: Numbers, view: View, inset: float, reach: float = 0) -> Numbers:
    """Return the pixels that each box touches once it is narrowed by `inset`, but to no less than twice `reach`."""
    middles, halves = ((boxes[:, 2:] + sign * boxes[:, :2]) * view.scale / 2 for sign in (1, -1))
    halves = np.maximum(halves - inset, reach)
    edges = np.hstack([np.floor(middles - halves), np.floor(middles + halves) + 1])
    return np.asarray(np.clip(edges, 0, view.pixels.shape[1::-1] * 2), int)


def _sums(pixels: Numbers, cells: Numbers) -> Numbers:
    sums, (left, top, right, bottom) = cv2.integral(pixels), cells.T
    return np.asarray(sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left])


def _counts(cells: Numbers, height: int, width: int) -> Numbers:
    """Return how many of the cells each pixel is in, by adding up marks at their corners."""
    corners, (left, top, right, bottom) = np.zeros((height + 1, width + 1), np.float32), cells.T
    for rows, columns, sign in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(corners, (rows, columns), np.float32(sign))
    return cv2.integral(corners, sdepth=cv2.CV_32F)[1:-1, 1:-1]


def _mean_ink(added: View, boxes: Numbers) -> Numbers:
    sizes = np.prod((boxes[:, 2:] - boxes[:, :2]) * added.scale, axis=1)
    return np.asarray(_sums(added.pixels, _cells(boxes, added, 0.5, _SHIFT)) / np.maximum(sizes, 0.1))


def _sheets(owners: Numbers, boxes: Numbers, view: View, is_invisible: Numbers) -> Iterator[Numbers]:
    """Divide the words so that those of one sheet do not overlap, since one's ink would be taken for another's."""
    cells = _cells(boxes, view, 1.5)
    counts = _counts(cells[~is_invisible], *view.pixels.shape[:2])
    is_overlapped = ~is_invisible & (
        _sums((counts > 1).view(np.uint8), cells) > 0.1 * np.prod(cells[:, 2:] - cells[:, :2], axis=1)
    )
    by_owner: dict[int, list[tuple[slice, slice]]] = {}
    for owner, (left, top, right, bottom) in zip(
        owners[is_overlapped].tolist(), cells[is_overlapped].tolist(), strict=True
    ):
        by_owner.setdefault(owner, []).append(np.s_[top:bottom, left:right])
    # Each pixel has a bit for each sheet on which it is taken.
    taken, members = np.zeros(counts.shape, np.uint8), [list[int]() for _ in range(_MOST_SHEETS)]
    for owner, windows in by_owner.items():
        used = 0
        for window in windows:
            used |= int(np.bitwise_or.reduce(taken[window], axis=None))
        number = next(number for number in range(_MOST_SHEETS) if not used >> number & 1 or number == _MOST_SHEETS - 1)
        members[number].append(owner)
        for window in windows:
            taken[window] |= 1 << number
    later = [np.isin(owners, np.array(some, owners.dtype)) for some in members[1:] if some]
    yield from (sheet for sheet in (~np.logical_or.reduce([is_invisible, *later]), *later) if sheet.any())


def _seen_closely(glyphs: Numbers, added: View, behind: View, least: int) -> list[bool]:
    """Return which characters of a word are seen. A word is kept whole if half of it is, lest it lose a faint point."""
    box = Area(*glyphs[:, :2].min(axis=0), *glyphs[:, 2:].max(axis=0))
    if not (ground := behind.within(box)).size:
        return [False] * len(glyphs)
    usual = np.median(ground)
    is_plain = (np.abs(ground - usual) < _LEAST_CONTRAST).mean() >= _PLAIN_SHARE

    def is_seen(glyph: Area) -> bool:
        # The rim may have a neighbour's ink, or peep out from under a box.
        x, y = (glyph.left + glyph.right) / 2, (glyph.top + glyph.bottom) / 2
        across, down = (max(0.35 * side, _SHIFT / added.scale) for side in (glyph.width, glyph.height))
        middle = Area(x - across, y - down, x + across, y + down)
        ink = added.within(middle)
        if is_plain:
            ink = ink[np.abs(behind.within(middle) - usual) < _LEAST_CONTRAST / 2]
        return bool(ink.max(initial=0) >= least)

    seen = [is_seen(Area(*glyph)) for glyph in glyphs.tolist()]
    return [True] * len(seen) if 2 * sum(seen) >= len(seen) else seen
