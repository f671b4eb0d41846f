"""Choosing between what OCR reads and what the file says is there, in a scanner's layer or a doubted font."""

import re
import unicodedata
from collections import Counter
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
# How many times its height a layer's word may stand to the side of what it reads.
_OUT_OF_STEP = 4
# A sign before some digits. OCR often takes a comma for a point.
_SIGN, _SAME_SIGN = re.compile(r"(?:[-$€£¥]|(?<=\d)\.)\d+"), str.maketrans(",\u2212\u2013", ".--")


class Settled(NamedTuple):
    pieces: list[Piece]
    # The marks for writing that neither has read.
    lost: list[Piece]
    # Whether OCR bears the file's words out, as far as it knows their script, and has overruled none.
    is_confirmed: bool


def settled(claimed: list[Piece], read: list[Piece], lost: list[Piece]) -> Settled:
    """Return the words of a page, each from the file unless OCR is sure of another. `lost` is what OCR cannot read."""
    judge = _Judge(claimed, read, lost)
    pieces, is_confirmed = [], judge.is_plausible
    for own, others in _groups(_moved_onto(read, claimed), read):
        is_kept = bool(own) and judge.keeps(own, others)
        if is_kept and others and all(piece.is_struck for piece in others):
            own = [piece._replace(is_struck=True) for piece in own]
        pieces += own if is_kept else _in_place_of(own, others)
        is_confirmed &= is_kept or not own
    kept = [piece for piece in pieces if piece.confidence is None]
    return Settled(pieces, [place for place in lost if not any(map(Area.around([place]).shared, kept))], is_confirmed)


class _Judge:
    """Weighs the file's words against OCR's, by how well the two agree on the whole page."""

    def __init__(self, claimed: list[Piece], read: list[Piece], lost: list[Piece]) -> None:
        self._lost = [Area.around([place]) for place in lost]
        # OCR makes a few letters of some script out of one that it does not know.
        scripts = Counter(_scripts(read))
        self._known = {"LATIN", *(script for script, count in scripts.items() if count > scripts.total() / 5)}
        letters = _scripts(claimed)
        sure = _scripts([piece for piece in read if (piece.confidence or 0) >= _VERY_SURE])
        is_mostly_unknown = sum(script not in self._known for script in letters) > 0.3 * len(letters)
        # Whether the page is in a script that OCR reads badly, or not at all.
        self._is_foreign = bool(read or lost) and is_mostly_unknown and len(sure) < 0.6 * len(letters)
        all_read, words = _plain(read), [word for piece in claimed if len(word := _plain([piece])) > 1]
        self._agreement = sum(len(word) for word in words if word in all_read) / max(sum(map(len, words)), 1)
        self._is_garbled = sum(map(is_sound, claimed)) < _GOOD * len(claimed) and self._agreement < _POOR
        self.is_plausible = self._is_foreign or self._agreement >= _GOOD

    def keeps(self, own: list[Piece], others: list[Piece]) -> bool:
        """Return whether the file's words stay, where OCR has read the others."""
        is_good, is_poor = self._agreement >= _GOOD, self._agreement < _POOR
        if self._is_garbled and not self._is_foreign:
            return False
        if not all(map(is_sound, own)):
            # A word that lacks a letter is better than none.
            return (self._is_foreign or not others) and len(_plain(own)) > 1
        if _agree(own, others) or (not self._known.issuperset(_scripts(own)) and (self._is_foreign or not is_poor)):
            return True
        if not others:
            return is_good or self._is_foreign or any(place.holds(piece) for place in self._lost for piece in own)
        least = _VERY_SURE if is_good or self._is_foreign else 0 if is_poor else _SURE
        return min(piece.confidence or 0 for piece in others) < least


def _in_place_of(own: list[Piece], others: list[Piece]) -> list[Piece]:
    """Give OCR's word the box of the typed word that it corrects, which is more exact."""
    if len(own) != 1 or len(others) != 1 or own[0].is_invisible or len(own[0].text) != len(others[0].text):
        return others
    return [own[0]._replace(text=others[0].text, confidence=others[0].confidence, size=0)]


def _moved_onto(read: list[Piece], claimed: list[Piece]) -> list[Piece]:
    """Give each word the place of OCR's same word, if that is near it in its line. A layer may be out of step."""
    by_text: dict[str, list[Piece]] = {}
    for piece in read:
        by_text.setdefault(_plain([piece]) or piece.text, []).append(piece)
    moved = []
    for piece in claimed:
        reach = _OUT_OF_STEP * (piece.bottom - piece.top)
        near = Area(piece.left - reach, piece.top, piece.right + reach, piece.bottom)
        twins = by_text.get(_plain([piece]) or piece.text, [])
        if twin := min(filter(near.holds, twins), key=lambda twin: abs(twin.left - piece.left), default=None):
            twins.remove(twin)
            if not Area.around([piece]).holds(twin) or piece.is_invisible:
                piece = twin._replace(text=piece.text, is_struck=piece.is_struck, confidence=None)
        moved.append(piece)
    return moved


def without_echoes(read: list[Piece], typed: list[Piece]) -> list[Piece]:
    """Leave out what OCR has read of typed words, from their shadows or from a scan that lies under them."""
    echoes = set[Piece]()
    for own, others in _groups(typed, read) if read else ():
        echoes.update(piece for piece in others if own and _plain([piece]) in _plain(own))
    return [piece for piece in read if piece not in echoes]


def is_sound(piece: Piece) -> bool:
    return not is_no_character(np.array(list(map(ord, piece.text)))).any()


def _plain(pieces: list[Piece]) -> str:
    """Return the letters and digits of some words, without what OCR often gets wrong: case, accents and signs."""
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKD", "".join(piece.text for piece in pieces)))
    ).casefold()


def _agree(own: list[Piece], others: list[Piece]) -> bool:
    """Return whether the file has OCR's letters and digits, and each sign that OCR has seen in a number."""
    own_signs, signs = (
        set(_SIGN.findall("".join(piece.text for piece in pieces).translate(_SAME_SIGN))) for pieces in (own, others)
    )
    return _plain(own) == _plain(others) and signs <= own_signs


def _scripts(pieces: list[Piece]) -> list[str]:
    return [unicodedata.name(letter, "").split(" ")[0] for piece in pieces for letter in piece.text if letter.isalpha()]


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
