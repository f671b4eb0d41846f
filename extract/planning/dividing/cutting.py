"""Cutting one document out of its record, below the mail that it came with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from extract.grounding import GAP
from extract.pages import dump_pages, joined
from extract.planning.dividing.numbering import NumberedPage, Numbering, numbering_of
from extract.planning.dividing.unread import unread_of_a_document
from extract.records import Input, Record, Span
from extract.text import CONTEXT_END, CONTEXT_START

# Below this much of a body come only the mails that it quotes, which each of its documents would be billed for.
_MOST_OF_A_BODY = 8000


class Cut(NamedTuple):
    """A document as it stands in its record."""

    # `pages.joined` makes the document's text of these and the record's text.
    pieces: Sequence[Span | str]
    # For each of the document's pages, its position in the record's `Input.pages`.
    positions: Sequence[int]
    input: Input
    # How many of the record's attachments come before the file of its first page.
    attachments_before: int = 0


def cut_out(input: Input, first_page: int, last_page: int) -> Cut:
    """Return the document on these pages. Its input has the record's id."""
    numbering = numbering_of(input)
    own = numbering.pages[first_page - 1 : last_page]
    unread = unread_of_a_document(input, first_page, last_page)
    if len(own) == len(numbering.pages):
        hashed = input.hash or Record("", input.text, {}, "", pages=input.pages, unread=input.unread).text_hash
        return Cut([(0, len(input.text))], [*range(len(input.pages))], replace(input, hash=hashed, unread=unread))
    file, start, above = own[0].file, own[0].span[0], list[Span | str]()
    if context := list(_context(numbering, own[0])):
        above = [CONTEXT_START, *context, CONTEXT_END]
    if own[0] is file.pages[0]:
        start = file.label[0]
    elif file.name:
        above.append(file.label)
    shift = len(joined(input.text, above)) - start
    pages = tuple(piece._replace(start=piece.start + shift) for page in own for piece in page.pieces)
    text = joined(input.text, pieces := [*above, (start, own[-1].span[1])])
    hashed = Record("", text, {}, "", pages=pages, unread=unread).text_hash
    document = replace(input, text=text, hash=hashed, page_bounds=dump_pages(pages), unread=unread)
    positions = [position for page in own for position in page.positions]
    return Cut(pieces, positions, document, max(numbering.files.index(file) - 1, 0))


def _context(numbering: Numbering, first: NumberedPage) -> Iterator[Span | str]:
    """Yield the headers and body of each mail that a page is attached to, and the record's other columns."""
    so_far = numbering.files[: numbering.files.index(first.file) + 1]
    # Of two attachments with one name, the later one holds the page.
    around = {file.name: file for file in so_far if first.file.is_within(file.name)}
    if first is first.file.pages[0]:
        del around[first.file.name]
    stretches = []
    for file in around.values():
        has_a_body = file is not first.file and file.pages and not file.pages[0].is_printed
        stretches.append((file.headers[0], file.pages[0].span[1] if has_a_body else file.headers[1]))
    for start, end in [*stretches, numbering.trailer]:
        if shown := numbering.text[start : min(end, start + _MOST_OF_A_BODY)].rstrip():
            yield start, start + len(shown)
            yield GAP if end - start > _MOST_OF_A_BODY else "\n"
