"""A text as words, and the named features of each word and of the whole text. This needs no NumPy.

A model's file holds weights by these names, so a change here needs a new format version.
"""

import io
import json
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from math import log
from pathlib import Path
from unicodedata import category

from extract.backends.learned import MODEL_ENTRY
from extract.grounding import CharacterTable, folded, is_invisible
from extract.records import Span
from extract.text import digest

# These bound a model's features, and so its size. The rarest are dropped.
MOST_OF_WORDS = 150_000
MOST_OF_TEXTS = 40_000
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]")
_AMOUNT = re.compile(r"[0-9]{1,3}(?:[.,]?[0-9]{3}){0,4}[.,][0-9]{2}")
_LONGEST_WORD = 40
_WORDS_OF_A_LINE = 6
_OTHER_PLACES = 6


def _kind(character: str) -> str:
    if character.isspace():
        return " "
    if category(character)[0] == "M" or is_invisible(character):
        return "m"
    if character.isalpha() and not _UNSPACED.match(character):
        return "a"
    return "1" if character.isdecimal() else "." if character in ".," else "?"


_KINDS = CharacterTable(_kind)
# This is matched against each character's `_kind`. A word is letters with their accents, a number, or one other
# character. In a script without spaces, each character is a word.
_WORD = re.compile(r"a[am]*|1+(?:\.1+)*|[.?]m*")


def word_spans(text: str) -> list[Span]:
    return [found.span() for found in _WORD.finditer(text.translate(_KINDS))]


def text_features(words: Sequence[str]) -> dict[str, float]:
    """Return a text's words, pairs of words and runs of letters. Each group has length 1, however long the text is."""
    plain = [_plain(word) for word in words]
    groups = {
        "word": Counter(plain),
        "pair": Counter(map(" ".join, pairwise(["<", *plain, ">"]))),
        "run": Counter(f"<{word}>"[start : start + 4] for word in plain for start in range(len(word) - 1)),
    }
    features: dict[str, float] = {}
    for group, counts in groups.items():
        weights = {term: 1 + log(count) for term, count in counts.items()}
        length = sum(weight**2 for weight in weights.values()) ** 0.5
        features |= {f"{group}={term}": weight / length for term, weight in weights.items()}
    return features


def word_features(text: str, spans: Sequence[Span]) -> Iterator[list[str]]:
    words = [text[start:end] for start, end in spans]
    plain = ["<"] * 3 + [_plain(word) for word in words] + [">"] * 3
    shapes = ["<"] * 3 + [_shape(word) for word in words] + [">"] * 3
    gaps = ["\n", *(_gap(text[end:start]) for (_, end), (start, _) in pairwise(spans)), "\n"]
    layout = _layout(plain[3:-3], shapes[3:-3], gaps) if "\n" in gaps[1:-1] else None
    for index, word in enumerate(words):
        at = index + 3
        before, here, after = plain[at - 1 : at + 2]
        yield [
            *_own(word),
            *(f"word{step:+}={plain[at + step]}" for step in (-3, -2, -1, 1, 2, 3)),
            *(f"shape{step:+}={shapes[at + step]}" for step in (-2, -1, 1, 2)),
            f"pair-2={plain[at - 2]} {before}",
            f"pair-1={before} {here}",
            f"pair+1={here} {after}",
            f"around={before} {after}",
            f"word-1,shape={before} {shapes[at]}",
            f"shape,word+1={shapes[at]} {after}",
            f"shapes={shapes[at - 1]}{gaps[index]}{shapes[at]}{gaps[index + 1]}{shapes[at + 1]}",
            f"gaps={gaps[index]}|{gaps[index + 1]}",
            *(layout[index] if layout else ()),
        ]


def _layout(plain: Sequence[str], shapes: Sequence[str], gaps: Sequence[str]) -> list[list[str]]:
    """Return for each word of a text where its line is, and what that line and those around it hold."""
    starts = [index for index, gap in enumerate(gaps) if gap == "\n"]
    lines = [range(start, end) for start, end in pairwise(starts)]
    labels = [[plain[place] for place in line if plain[place].isalpha()][:_WORDS_OF_A_LINE] for line in lines]
    forms = ["".join(shapes[place][:1] for place in line[:8]) for line in lines]
    features: list[list[str]] = []
    last_label: list[str] = []
    label_at: list[list[str]] = []
    for number, line in enumerate(lines):
        shared = [f"line={min(number, 12)}", f"tenth={10 * number // len(lines)}"]
        for step in (-2, -1, 0, 1):
            if 0 <= number + step < len(lines):
                shared += [f"line{step:+}:{word}" for word in labels[number + step]]
                shared.append(f"form{step:+}={forms[number + step]}")
        last_label = labels[number] or last_label
        for index in line:
            first, last = index == line[0], index == line[-1]
            edges = [f"{'first' if first else ''}{'last' if last else ''}:{name}" for name in shared if first or last]
            features.append([*shared, *edges, f"label={' '.join(last_label)}"])
            label_at.append(last_label)
    _add_amounts(features, plain, label_at)
    return features


def _add_amounts(features: list[list[str]], plain: Sequence[str], label_at: Sequence[Sequence[str]]) -> None:
    """Add features to each amount: its size among the others, and the words at the other places where it stands."""
    places = defaultdict(list)
    for index, word in enumerate(plain):
        if _AMOUNT.fullmatch(word):
            places[int(re.sub("[.,]", "", word))].append(index)
    for rank, (amount, indexes) in enumerate(sorted(places.items(), reverse=True)):
        labels = dict.fromkeys(word for index in indexes[-_OTHER_PLACES:] for word in label_at[index])
        shared = [f"rank={min(rank, 5)}", f"times={min(len(indexes), 5)}", f"zero={amount == 0}"]
        shared += [f"rank,times={min(rank, 3)} {min(len(indexes), 3)}", *(f"also:{word}" for word in labels)]
        for index in indexes:
            features[index] += [*shared, f"ends={index == indexes[0]} {index == indexes[-1]}"]


def _gap(space: str) -> str:
    return "\n" if "\n" in space else " " * min(len(space), 2)


@lru_cache(maxsize=50_000)
def _own(word: str) -> tuple[str, ...]:
    plain = _plain(word)
    ends = [f"starts={plain[:3]}", f"ends={plain[-2:]}", f"ends={plain[-3:]}"] if len(plain) > 3 else []
    return "any", f"word={plain}", f"shape={_shape(word)}", f"size={_shape(word)} {min(len(word), 8)}", *ends


def _plain(word: str) -> str:
    return folded(word[:_LONGEST_WORD])


@lru_cache(maxsize=50_000)
def _shape(word: str) -> str:
    kinds = (
        "1" if letter.isdecimal() else "A" if letter.isupper() else "a" if letter.isalpha() else letter
        for letter in word
    )
    return "".join(kind for kind, _ in groupby(kinds))[:6]


class KnownWords:
    """Tells whether a model's file may hold words of a text. Making one raises OSError if it cannot be read."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        self.id = digest(content)
        # None where a missing word proves nothing, as when the rarest were left out.
        self._features: set[str] | None = None
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                described = json.loads(archive.read(MODEL_ENTRY))
            of_words, of_texts = described["word_features"], described["text_features"]
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
            return
        if 0 < len(of_words) < MOST_OF_WORDS or 0 < len(of_texts) < MOST_OF_TEXTS:
            self._features = {*of_words, *of_texts}

    def may_be_from(self, text: str) -> bool:
        """Return whether the model may have learned from this text, which it can only if it has all of its words."""
        features = text_features([text[start:end] for start, end in word_spans(text)])
        return self._features is None or all(name in self._features for name in features if name.startswith("word="))
