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
# A sign before some digits. OCR often takes a comma for a point.
_SIGN, _SAME_SIGN = re.compile(r"(?:[-$€£¥]|(?<=\d)\.)\d+"), str.maketrans(",\u2212\u2013", ".--")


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
    # OCR makes a few letters of some script of any that it does not know.
    scripts = Counter(_scripts(read))
    known = {"LATIN", *(script for script, count in scripts.items() if count > scripts.total() / 5)}
    is_foreign = _is_foreign(claimed, read, known)
    all_read = _plain(read)
    words = [word for piece in sound if len(word := _plain([piece])) > 1]
    agreement = sum(word in all_read for word in words) / max(len(words), 1)
    if len(sound) < _GOOD * len(claimed) and agreement < _POOR and not is_foreign:
        return Settled(read, lost, False)
    least = _VERY_SURE if agreement >= _GOOD else _SURE
    pieces, is_confirmed = [], True
    for own, others in _groups(claimed, read):
        is_sure = bool(others) and min(piece.confidence or 0 for piece in others) >= least
        if not all(map(is_sound, own)):
            # A word that lacks a letter is better than none.
            is_kept = (is_foreign or not others) and any(sum(map(str.isalnum, piece.text)) > 1 for piece in own)
        elif not own:
            is_kept = False
        elif is_foreign or _agree(own, others) or (agreement >= _POOR and not known.issuperset(_scripts(own))):
            is_kept = True
        elif not others:
            is_kept = agreement >= _GOOD or any(Area.around([place]).holds(piece) for place in lost for piece in own)
        else:
            # OCR may pass over a word or a sign, but the file has no reason to add one.
            is_a_part = agreement >= _GOOD and _lacks_only_words(own, others)
            is_kept = is_a_part or (agreement >= _POOR and not is_sure)
        pieces += own if is_kept else others
        is_confirmed &= is_kept or not own
    kept = [piece for piece in pieces if piece.confidence is None]
    return Settled(pieces, [place for place in lost if not any(map(Area.around([place]).shared, kept))], is_confirmed)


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


def _lacks_only_words(own: list[Piece], others: list[Piece]) -> bool:
    rest = _plain(others)
    for piece in own:
        rest = rest.removeprefix(_plain([piece]))
    return not rest and _plain(own) != _plain(others)


def _scripts(pieces: list[Piece]) -> list[str]:
    return [unicodedata.name(letter, "").split(" ")[0] for piece in pieces for letter in piece.text if letter.isalpha()]


def _is_foreign(claimed: list[Piece], read: list[Piece], known: set[str]) -> bool:
    """Return whether the file's text is in a script that OCR does not know, and so reads badly or not at all."""
    letters = _scripts(claimed)
    sure = _scripts([piece for piece in read if (piece.confidence or 0) >= _VERY_SURE])
    return sum(script not in known for script in letters) > 0.3 * len(letters) and len(sure) < 0.6 * len(letters)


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
