"""A copy of the text with its values tagged in place: `a table for [two](guests) in [Leeds](city)`."""

import re
from collections.abc import Mapping
from itertools import chain

from extract.grounding import TextIndex
from extract.records import Span

# The copy is one line and has no square brackets of its own. Its length is the text's, so places carry over.
_TAG = re.compile(r"\[([^\]]*)\]\((\w+)\)")
_ROUND = str.maketrans("[]", "()")


def plain_copy(text: str) -> str:
    return re.sub(r"\s", " ", text.strip()).translate(_ROUND)


def tagged(text: str, values: Mapping[str, str]) -> str:
    """`values` are by label. One that overlaps an earlier one cannot be shown, and is left out."""
    copy, pieces, done = plain_copy(text), [], 0
    index = TextIndex(copy)
    for (start, end), label in sorted(
        (span, label) for label, value in values.items() if (span := _place(value, index))
    ):
        if start >= done:
            pieces.append(f"{copy[done:start]}[{copy[start:end]}]({label})")
            done = end
    return "".join(pieces) + copy[done:]


def tagged_values(line: str, text: str) -> dict[str, str]:
    """The tagged values by label, in the text's own spelling. A grammar cannot count, so the first of each is kept."""
    values: dict[str, str] = {}
    added = 0
    for tag in _TAG.finditer(line):
        start = tag.start() - added
        values.setdefault(tag[2], text.strip()[start : start + len(tag[1])])
        added += len(tag[0]) - len(tag[1])
    return values


def _place(value: str, copy: TextIndex) -> Span | None:
    """Where it stands as whole words, or else anywhere."""
    wanted = plain_copy(value)
    return next(chain(copy.find(wanted), copy.find(wanted, inside_words=True)), None)
