"""Choosing between what OCR reads and what the file says is there, in a scanner's layer or a doubted font."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.fonts import is_no_character
from extract.sources.documents.pdf.rendering import Area

# The share of the file's words that OCR has to find for them to be taken as good, and as worth anything.
_GOOD, _POOR = 0.8, 0.3
# How sure OCR has to be of a word to overrule a good text, and any other.
_VERY_SURE, _SURE = 0.97, 0.8


class Settled(NamedTuple):
    pieces: list[Piece]
    # The places of writing that neither has read.
    lost: list[Piece]
    # Whether OCR has overruled none of the file's words.
    is_confirmed: bool


def settled(claimed: list[Piece], read: list[Piece], lost: list[Piece]) -> Settled:
    """Return the words of a page, each from the file unless OCR is sure of another. `lost` is what OCR cannot read."""
    sound = [piece for piece in claimed if is_sound(piece)]
    if not sound:
        return Settled(read, lost, False)
    is_foreign = _is_foreign(sound, read, lost)
    all_read = _plain(read)
    words = [word for piece in sound if len(word := _plain([piece])) > 1]
    agreement = sum(word in all_read for word in words) / max(len(words), 1)
    if len(sound) < _GOOD * len(claimed) and agreement < _POOR:
        return Settled(read, lost, False)
    least = _VERY_SURE if agreement >= _GOOD else _SURE
    pieces, is_confirmed = [], True
    for own, others in _groups(claimed, read):
        if not own or not all(map(is_sound, own)):
            is_kept = False
        elif is_foreign or _plain(own) == _plain(others):
            is_kept = True
        elif not others:
            is_kept = agreement >= _GOOD or any(Area.around([place]).holds(piece) for place in lost for piece in own)
        else:
            # OCR may pass over a word or a sign, but the file has no reason to add one.
            is_a_part = agreement >= _GOOD and _lacks_only_words(own, others)
            is_kept = is_a_part or (agreement >= _POOR and min(piece.confidence or 0 for piece in others) < least)
        pieces += own if is_kept else others
        is_confirmed &= is_kept or not own
    kept = [piece for piece in pieces if piece.confidence is None]
    return Settled(pieces, [place for place in lost if not any(map(Area.around([place]).shared, kept))], is_confirmed)


def is_sound(piece: Piece) -> bool:
    return not is_no_character(np.array(list(map(ord, piece.text)))).any()


def _plain(pieces: list[Piece]) -> str:
    """Return the letters and digits of some words, without what OCR often gets wrong: case, accents and signs."""
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKD", "".join(piece.text for piece in pieces)))
    ).casefold()


def _lacks_only_words(own: list[Piece], others: list[Piece]) -> bool:
    rest = _plain(others)
    for piece in own:
        rest = rest.removeprefix(_plain([piece]))
    return not rest


def _scripts(pieces: list[Piece]) -> list[str]:
    return [unicodedata.name(letter, "").split(" ")[0] for piece in pieces for letter in piece.text if letter.isalpha()]


def _is_foreign(claimed: list[Piece], read: list[Piece], lost: list[Piece]) -> bool:
    """Return whether the file's text is in a script that OCR does not know, and so reads badly or not at all."""
    letters, known = _scripts(claimed), {"LATIN", *_scripts(read)}
    if sum(script not in known for script in letters) <= 0.1 * len(letters):
        return False
    sure = sum(len(piece.text) for piece in read if (piece.confidence or 0) >= _VERY_SURE)
    return bool(lost) or sure < 0.9 * sum(len(piece.text) for piece in claimed)


def _groups(claimed: list[Piece], read: list[Piece]) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """Give the words of both that lie on each other, as one may have two words where the other has one."""
    boxes = np.array([piece[1:5] for piece in read]).reshape(-1, 4)
    leaders = list(range(len(claimed) + len(read)))

    def leader(number: int) -> int:
        while leaders[number] != number:
            number = leaders[number]
        return number

    for number, piece in enumerate(claimed):
        box = np.array(piece[1:5])
        shared = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
        smaller = np.minimum(boxes[:, 2:] - boxes[:, :2], box[2:] - box[:2])
        for other in np.flatnonzero((shared > smaller * (0.25, 0.45)).all(axis=1)).tolist():
            leaders[leader(len(claimed) + other)] = leader(number)
    groups: dict[int, tuple[list[Piece], list[Piece]]] = {}
    for number, piece in enumerate([*claimed, *read]):
        groups.setdefault(leader(number), ([], []))[number >= len(claimed)].append(piece)
    yield from groups.values()
