"""A PDF page's own text, as words with their places. Every distance here is a share of the letters' size."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from extract.sources.documents.layout.pieces import BLANK, DESCENT, EAST_ASIAN, RIGHT_TO_LEFT, Piece, has_right_to_left
from extract.sources.documents.pdf.characters import Characters, Numbers, characters_of
from extract.sources.documents.pdf.letters import plain, text_of, with_marks_on_their_letters, with_syllables_whole

# The gap that parts two words though the file has no space there, and the least that can be a space.
_WIDE_GAP, _SPACE = 0.4, 0.14
_APART = re.compile(f"{BLANK}|[{RIGHT_TO_LEFT}]+")
_EAST_ASIAN, _KANA = re.compile(f"[{EAST_ASIAN}]"), re.compile("[\u3041-\u30ff]")
_LAM, _ALEFS = 0x644, (0x622, 0x623, 0x625, 0x627)


def pieces_of(page: Any) -> list[Piece]:
    """Return the words of a pypdfium2 page, in points from the top left of the page as it is displayed."""
    return pieces_from(characters, *page.get_size()) if (characters := characters_of(page)) else []


def pieces_from(characters: Characters, width: float, height: float) -> list[Piece]:
    """Return the words that some of a page's characters make."""
    if not len(characters.codes):
        return []
    characters = _without_doubles(with_marks_on_their_letters(with_syllables_whole(characters)))
    text = text_of(characters.codes)
    if has_right_to_left(text):
        characters = _as_printed(characters, text)
        text = text_of(characters.codes)
    pieces = _pieces(characters, text, _word_starts(characters, text))
    if _EAST_ASIAN.search(text):
        pieces = _with_vertical_lines(pieces)
    return [
        piece
        for piece in pieces
        if piece.text and piece.right > 0 and piece.bottom > 0 and piece.left < width and piece.top < height
    ]


def _without_doubles(characters: Characters) -> Characters:
    """Keep one of a letter that is printed again at once, a little to the side, to look bold."""
    step, width = np.abs(np.diff(characters.start)), (characters.end - characters.start)[1:]
    is_double = (np.diff(characters.codes) == 0) & (step > 0) & (step < 0.3 * width) & (np.diff(characters.colour) == 0)
    is_double &= np.abs(np.diff(characters.baseline)) < 0.15 * characters.size[1:]
    return characters.chosen(np.append(True, ~is_double)) if is_double.any() else characters


def _as_printed(characters: Characters, text: str) -> Characters:
    """Sort each line that has Hebrew or Arabic from left to right. pdfium's guess at its order is often wrong."""
    is_new_line = (np.abs(np.diff(characters.baseline)) > 0.5 * characters.size[1:]) | (np.diff(characters.angle) != 0)
    order, is_sorted = np.arange(len(text)), np.zeros(len(text), bool)
    for start, end in pairwise([0, *(np.flatnonzero(is_new_line) + 1).tolist(), len(text)]):
        if has_right_to_left(text[start:end]):
            order[start:end] = start + np.argsort(characters.start[start:end], kind="stable")
            is_sorted[start:end] = True
    placed = characters.chosen(order)
    gaps = (placed.start[1:] - placed.end[:-1]) / placed.size[1:]
    had_space = (np.abs(np.diff(order)) == 1) & characters.follows_space[np.maximum(order[1:], order[:-1])]
    # Letters that pdfium has in one word stay so. It gives a ligature too narrow a box.
    is_letter = np.array([has_right_to_left(text[place]) for place in order.tolist()])
    were_joined = (np.diff(np.cumsum(characters.follows_space)[order]) == 0) & is_letter[1:] & is_letter[:-1]
    is_spaced = ((gaps > _SPACE) & ~were_joined) | (had_space & (gaps > 0.02)) | is_new_line
    placed.follows_space = np.where(is_sorted, np.append(True, is_spaced), placed.follows_space)
    return placed


def _word_starts(characters: Characters, text: str) -> Numbers:
    size, steps = characters.size[1:], np.diff(characters.start)
    gaps = characters.start[1:] - characters.end[:-1]
    is_start = characters.follows_space.copy()
    for style in (characters.angle, characters.colour, characters.is_invisible):
        is_start[1:] |= style[1:] != style[:-1]
    is_start[1:] |= (np.abs(np.diff(characters.baseline)) > 0.06 * size) | (
        np.abs(np.diff(characters.size)) > 0.1 * size
    )
    is_start[1:] |= (gaps > _WIDE_GAP * size) | (steps < -0.3 * size)
    for run in _APART.finditer(text):
        is_start[run.start()] = is_start[run.end() % len(text)] = True
    is_start[0] = True
    return np.flatnonzero(is_start)


def _pieces(characters: Characters, text: str, starts: Numbers) -> list[Piece]:
    first, spans = characters.chosen(starts), list(pairwise([*starts.tolist(), len(text)]))
    texts = [text[start:end] for start, end in spans]
    if not text.isascii():
        for number, word in enumerate(texts):
            if has_right_to_left(word):
                word = "".join(_from_the_right(word, characters.start[slice(*spans[number])].tolist()))
            texts[number] = word if word.isascii() else plain(word)
    start, end = np.minimum.reduceat(characters.start, starts), np.maximum.reduceat(characters.end, starts)
    size = np.maximum.reduceat(characters.size, starts)
    along, across = (start + end) / 2, first.baseline + (DESCENT - 0.5) * size
    cos, sin = np.cos(first.angle), np.sin(first.angle)
    x, half_width = along * cos - across * sin, (np.abs((end - start) * cos) + np.abs(size * sin)) / 2
    y, half_height = along * sin + across * cos, (np.abs((end - start) * sin) + np.abs(size * cos)) / 2
    fields = {
        "left": x - half_width,
        "top": y - half_height,
        "right": x + half_width,
        "bottom": y + half_height,
        "angle": np.degrees(first.angle).round(1),
        "size": size,
        "follows_space": first.follows_space,
        "is_invisible": first.is_invisible,
    }
    columns = [
        fields[name].tolist() if name in fields else [Piece._field_defaults[name]] * len(texts)
        for name in Piece._fields[1:]
    ]
    return list(map(Piece._make, zip(texts, *columns, strict=True)))


def _from_the_right(word: str, starts: list[float]) -> Iterator[str]:
    """Yield a word's glyphs as they are read. One glyph may be several letters, or a letter with its marks."""
    glyphs = [
        "".join(letter for letter, _ in glyph)
        for _, glyph in groupby(zip(word, starts, strict=True), lambda pair: pair[1])
    ]
    for glyph in reversed(glyphs):
        letters = [letter for letter in glyph if letter.isalpha()]
        if len(letters) > 1 and not (ord(letters[0]) == _LAM and ord(letters[1]) in _ALEFS):
            glyph = "".join(reversed(letters)) + "".join(mark for mark in glyph if not mark.isalpha())
        yield glyph


def _with_vertical_lines(pieces: list[Piece]) -> list[Piece]:
    """Mark the characters that are written one below the other. Their lines follow as if turned clockwise."""
    runs = [[pieces[0]]]
    for last, piece in pairwise(pieces):
        if _is_below(last, piece):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    is_vertical = list(map(_is_a_vertical_line, runs))
    marked = []
    for number, run in enumerate(runs):
        # A line may have only a character or two, such as the last of a paragraph.
        is_short = all(len(piece.text) == 1 and _EAST_ASIAN.match(piece.text) for piece in run)
        follows = number and is_vertical[number - 1] and 0 < runs[number - 1][0].left - run[0].left < 3 * run[0].size
        if is_vertical[number] or (is_short and follows):
            middle = float(np.median([piece.left + piece.right for piece in run])) / 2
            run = [piece if piece.angle else _upright_in_a_line(piece, middle) for piece in run]
        marked += run
    return marked


def _upright_in_a_line(piece: Piece, middle: float) -> Piece:
    left, right = middle - piece.size / 2, middle + piece.size / 2
    return piece._replace(left=left, right=right, angle=90, is_vertical=True, follows_space=False)


def _is_below(last: Piece, piece: Piece) -> bool:
    """Whether a piece may follow another down a line: a character, a few digits side by side, or a turned word."""
    if not all(
        each.angle == 90 or (not each.angle and len(each.text) <= (3 if each.text.isascii() else 1))
        for each in (last, piece)
    ):
        return False
    size = max(last.size, piece.size)
    is_in_line = abs(last.left + last.right - piece.left - piece.right) < 1.5 * size
    return is_in_line and -0.8 * size < piece.top - last.bottom < 0.65 * size and piece.bottom > last.bottom


def _is_a_vertical_line(run: list[Piece]) -> bool:
    """Tell a line from a table's column of single characters, whose rows have room between them."""
    upright = "".join(piece.text for piece in run if not piece.angle)
    if len(run) < 2 or 2 * len(_EAST_ASIAN.findall(upright)) <= len(upright):
        return False
    gap = float(np.median([(piece.top - last.bottom) / piece.size for last, piece in pairwise(run)]))
    return gap < 0.12 or (len(run) > 3 and bool(_KANA.search(upright)) and len(set(upright)) > len(upright) / 2)
