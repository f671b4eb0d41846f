"""Whose concern it is that something of a record was not read: one document's, every document's, or the record's."""

from collections.abc import Sequence

from extract.config.pipeline import OTHER
from extract.planning.dividing.numbering import Division, NumberedPage, numbering_of
from extract.planning.showing import is_only_pictures
from extract.planning.unread import problems_of
from extract.records import Input, Matters, Problem, Span, Unread


def unread_of_a_document(input: Input, first_page: int, last_page: int) -> tuple[Unread, ...]:
    """Return what was not read on these pages, and what may hold a value that any document lacks."""
    numbering, found = numbering_of(input), []
    own = numbering.pages[first_page - 1 : last_page]
    is_a_body = len(own) == 1 and not own[0].file.name and not own[0].is_printed
    for unread in input.unread:
        if unread.matters in (Matters.IF_LACKING, Matters.NEVER) or _pages_with(unread, own):
            found.append(unread)
        elif is_a_body and unread.is_an_attachment:
            # The body may only announce the document that was lost.
            found.append(unread._replace(matters=Matters.IF_LACKING))
    return tuple(found)


def unread_of_the_record(input: Input, divisions: Sequence[Division], seen: Sequence[Span]) -> list[Problem]:
    """Return why the record may hold a document that was not found, which makes it a reject beside those that were.

    `divisions` are all of its documents, and `seen` the pages that went as images to the model which divided it.
    """
    numbering = numbering_of(input)
    others = [numbering.pages[number - 1] for one in divisions if one.kind == OTHER for number in one.numbers]
    has_no_kind = len(others) == len(numbering.pages)
    unseen = [
        page
        for page in others
        if any(piece.picture and piece.picture.adds_to_text and not piece.is_within(seen) for piece in page.pieces)
    ]

    def may_hide_a_document(unread: Unread) -> bool:
        match unread.matters:
            case Matters.NEVER:
                return False
            case Matters.IF_LACKING:
                return has_no_kind
            case Matters.IF_LACKING_AND_UNSEEN:
                # A smudged word does not hide what kind of page it is on.
                about = _pages_with(unread, unseen)
                return has_no_kind and any(is_only_pictures(input.text[slice(*page.span)]) for page in about)
        passed_over = unseen if unread.matters is Matters.UNLESS_SEEN else others
        is_on_no_page = not _pages_with(unread, numbering.pages)
        return is_on_no_page or bool(_pages_with(unread, passed_over))

    return problems_of([unread for unread in input.unread if may_hide_a_document(unread)])


def _pages_with(unread: Unread, pages: Sequence[NumberedPage]) -> list[NumberedPage]:
    """Return those of these pages that it is about. Where the reader did not know, that is all of its file."""
    if unread.is_an_attachment:
        return []
    inside = [page for page in pages if page.file.is_within(unread.within)]
    if not (pictures := set(unread.pictures)):
        return inside
    return [page for page in inside if any(piece.picture and piece.picture[:2] in pictures for piece in page.pieces)]
