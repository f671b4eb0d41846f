"""Which of a record's earlier documents each new one is, and so which id, row and corrections it has."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from extract.text import context_length

_WORD = re.compile(r"\w+(?:[-/.,]\w+)*")
# Of the words that only one document on its side has, this share has to be common to the two.
_LEAST_IN_COMMON = 1 / 3


class Version(NamedTuple):
    """A document before or after a division."""

    # None if it may be paired with a document of any kind.
    kind: str | None
    pages: str
    hash: str
    # None for one that had gone before.
    text: str | None


def paired(old: Mapping[int, Version], new: Sequence[Version]) -> dict[int, int]:
    """Return, by a new document's position, the number of the old one that it is."""
    by_hash, pairs = defaultdict[tuple[str, bool], list[int]](list), dict[int, int]()
    for number, version in old.items():
        by_hash[version.hash, version.text is None].append(number)
    # Of two copies of one document, one that had gone comes last, and each keeps its own pages if it can.
    for had_gone, needs_its_pages in product((False, True), (True, False)):
        for at, version in enumerate(new):
            copies = by_hash[version.hash, had_gone] if at not in pairs else []
            if fitting := [number for number in copies if old[number].pages == version.pages or not needs_its_pages]:
                copies.remove(pairs.setdefault(at, fitting[0]))
    present = {number: version for number, version in old.items() if version.text is not None}
    if len(pairs) < len(new) and present.keys() - pairs.values():
        for at, number in _alike(present, dict(enumerate(new))):
            if at not in pairs and number not in pairs.values():
                pairs[at] = number
    return pairs


def _alike(old: Mapping[int, Version], new: Mapping[int, Version]) -> list[tuple[int, int]]:
    """Return the pairs that may be one document with a changed text, the most alike first.

    Two invoices of one vendor share most of their words, so only the words that tell a side's documents apart count.
    """
    before, after = _own_words(old), _own_words(new)
    owners = {word: number for number, words in before.items() for word in words}
    shares = {
        (at, number): common / min(len(words), len(before[number]))
        for at, words in after.items()
        for number, common in Counter(owners[word] for word in words if word in owners).items()
    }
    # Failing a likelier pair, a record's only document of a kind is replaced whatever it says, as a plain record is.
    only_old, only_new = _only_of_their_kinds(old), _only_of_their_kinds(new)
    for pair in ((only_new[kind], only_old[kind]) for kind in only_old.keys() & only_new.keys()):
        shares[pair] = max(shares.get(pair, 0), _LEAST_IN_COMMON)
    return [
        (at, number)
        for (at, number), share in sorted(shares.items(), key=lambda pair: (-pair[1], pair[0]))
        if share >= _LEAST_IN_COMMON and old[number].kind in (None, new[at].kind)
    ]


def _own_words(versions: Mapping[int, Version]) -> dict[int, set[str]]:
    texts = {key: version.text or "" for key, version in versions.items()}
    # Each attachment's context repeats the mail's body, which would otherwise have no word of its own.
    words = {key: set(_WORD.findall(text, context_length(text))) for key, text in texts.items()}
    counts = Counter(word for own in words.values() for word in own)
    return {key: {word for word in own if counts[word] == 1} for key, own in words.items()}


def _only_of_their_kinds(versions: Mapping[int, Version]) -> dict[str | None, int]:
    counts = Counter(version.kind for version in versions.values())
    return {version.kind: key for key, version in versions.items() if counts[version.kind] == 1}
