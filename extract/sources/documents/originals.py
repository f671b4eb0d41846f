"""The files that are kept with a record: choosing them, and getting them from its document again."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping
from contextlib import suppress

from extract.input_files import DocumentFiles
from extract.pages import file_hash
from extract.sources.reading import Document, SourceFile, Unreadable, formats, limits


def with_the_original(content: bytes, hashed: str, drawn_from: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files that a document's pages are drawn from, and its own bytes unless they are too many."""
    return {**drawn_from, hashed: content} if len(content) <= limits.ORIGINAL_BYTES else dict(drawn_from)


def files_in(
    file: SourceFile, wanted: Mapping[str, Collection[str]], readers: Collection[Callable[[str, bytes], Document]]
) -> Iterator[DocumentFiles]:
    """Give the files of the wanted documents that a file still holds.

    `wanted` has, by the hash of a document's bytes, those of the files that its pages are drawn from. Each of the
    `readers` is tried only while one of those is lacking.
    """
    ending = ".eml" if file.ending == formats.MAILBOX else file.ending
    with suppress(OSError, Unreadable):
        for content in _contents(file, wanted):
            if (hashed := file_hash(content)) not in wanted:
                continue
            found = {hashed: content}
            for read in readers:
                if not found.keys() >= {*wanted[hashed]}:
                    with suppress(Unreadable):
                        found |= read(ending, content).files
            drawn_from = {one: found[one] for one in wanted[hashed] if one in found}
            yield DocumentFiles(hashed, ending, with_the_original(content, hashed, drawn_from))


def _contents(file: SourceFile, wanted: Container[str]) -> Iterator[bytes]:
    if file.ending == formats.MAILBOX:
        from extract.sources.documents.mail.mailbox import mails_in

        yield from (mail.content for mail in mails_in(file.path, wanted.__contains__))
    else:
        with file.path.open("rb") as opened:
            yield opened.read(limits.DOCUMENT_BYTES + 1)
