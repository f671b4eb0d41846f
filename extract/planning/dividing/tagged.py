"""A record as a model is shown it for dividing: each page between tags that have its number."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from extract.planning.dividing.numbering import Numbering
from extract.records import Span

_LIKE_A_TAG = re.compile(r"<(?=[\s/]{0,9}page)", re.IGNORECASE)
_OPENING = re.compile(r'^<page n="(\d+)">$', re.MULTILINE)
_CLOSING = "\n</page>\n"
_NOT_SHOWN = "--- Other documents stand here ---\n"


class TaggedPage(NamedTuple):
    number: int
    # Where it stands in the tagged text, with its tags and the lines above them, and where its own text does.
    span: Span
    inner: Span
    in_the_record: Span


class Tagged(NamedTuple):
    text: str
    pages: list[TaggedPage]


@lru_cache(maxsize=32)
def tagged(text: str, page_bounds: str | None, ranges: Sequence[tuple[int, int]] | None) -> Tagged:
    """Return a record's pages between tags: all of them, or those in these ranges of numbers."""
    numbering, texts, pages, start = Numbering(text, page_bounds), [], list[TaggedPage](), 0
    for number in sorted({n for first, last in ranges or [(1, len(numbering.pages))] for n in range(first, last + 1)}):
        page = numbering.pages[number - 1]
        is_first, follows_a_hole = page is page.file.pages[0], bool(pages) and pages[-1].number < number - 1
        label = text[slice(*page.file.label)] if is_first or follows_a_hole or not pages else ""
        opening = f'{_NOT_SHOWN * follows_a_hole}{_without_tags(label)}<page n="{number}">\n'
        own = text[page.file.headers[0] if is_first else page.span[0] : page.span[1]]
        own = _without_tags(own + text[slice(*numbering.trailer)] * (number == 1)).strip("\n")
        inner = start + len(opening), start + len(opening) + len(own)
        texts += [opening, own, _CLOSING]
        pages.append(TaggedPage(number, (start, start := inner[1] + len(_CLOSING)), inner, page.span))
    return Tagged("".join(texts), pages)


def numbers_in(text: str) -> list[int]:
    """Return the numbers of the pages that a tagged text, or a window of one, shows."""
    return list(map(int, _OPENING.findall(text)))


def _without_tags(text: str) -> str:
    return _LIKE_A_TAG.sub("&lt;", text)
