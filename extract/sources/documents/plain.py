"""Plain text and Markdown."""

from collections.abc import Iterator

from extract.records import Record
from extract.sources import limits
from extract.sources.opening import open_text
from extract.sources.source_file import SourceFile


def records(file: SourceFile) -> Iterator[Record]:
    with open_text(file.path, file.encoding, newline=None) as opened:
        text = opened.read(limits.RECORD_CHARACTERS + 1)
    if len(text) > limits.RECORD_CHARACTERS:
        raise limits.too_large(str(file.path))
    # Editors add and drop the last line end, which should not be paid for.
    return file.from_document(dict.fromkeys(("text", "body"), text.rstrip()))
