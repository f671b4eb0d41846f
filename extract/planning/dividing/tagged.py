"""A record as a model is shown it for dividing: each page between tags that have its number."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from extract.planning.dividing.numbering import Numbering
from extract.records import Span

_LIKE_A_TAG = re.compile(r"<(?=[\s/]{0,9}page)", re.IGNORECASE)
_PAGE = re.compile(r'<page n="(\d+)">\n(.*?)\n</page>\n?', re.DOTALL)
_NOT_SHOWN = "--- Other documents stand here ---\n"


class TaggedPage(NamedTuple):
    number: int
    # Where it stands in the tagged text, with its tags and the lines above them, and where its own text does.
    span: Span
    inner: Span


@lru_cache(maxsize=32)
def tagged(text: str, page_bounds: str | None, ranges: Sequence[tuple[int, int]] | None) -> str:
    """Return a record's pages between tags: all of them, or those in these ranges of numbers."""
    numbering, texts, before = Numbering(text, page_bounds), [], 0
    for number in sorted({n for first, last in ranges or [(1, len(numbering.pages))] for n in range(first, last + 1)}):
        page = numbering.pages[number - 1]
        is_first, follows_on = page is page.file.pages[0], number == before + 1
        label = text[slice(*page.file.label)] if is_first or not follows_on else ""
        own = text[page.file.headers[0] if is_first else page.span[0] : page.span[1]]
        own = _without_tags(own + text[slice(*numbering.trailer)] * (number == 1)).strip("\n")
        texts.append(f'{_NOT_SHOWN * (not follows_on)}{_without_tags(label)}<page n="{number}">\n{own}\n</page>')
        before = number
    return "\n".join(texts)


def pages_in(text: str) -> list[TaggedPage]:
    """Return the pages that a tagged text, or a window of one, shows."""
    pages, start = [], 0
    for found in _PAGE.finditer(text):
        pages.append(TaggedPage(int(found[1]), (start, start := found.end()), found.span(2)))
    return pages


def _without_tags(text: str) -> str:
    return _LIKE_A_TAG.sub("&lt;", text)
