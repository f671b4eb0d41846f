"""Pictures that stand inside a text. A mark holds each one's place while the text is laid out."""

import re
from collections.abc import Sequence

from extract.errors import missing_extra
from extract.pages import Content, file_hash
from extract.records import Matters, Unread
from extract.sources.documents.attachments import kinds
from extract.sources.reading import Attachment, Document, ReadOptions, formats, limits
from extract.text import PICTURE_MARK, table_row

# Unicode keeps these two characters for a program's own use.
_START, _END = "\ufdd0", "\ufdd1"
_MARK = re.compile(f"{_START}([0-9]+){_END}")
_MOST_LINES_IN_A_CELL = 3
# However many pixels a picture has, it is an icon if it is shown this small, and a logo or a portrait if one side is.
_ICON_PIXELS, _LOGO_PIXELS = 32, 160
# Office describes a picture by itself, or by its address, when nobody has described it.
_NO_DESCRIPTION = re.compile(r"automatically generated|AI-generated|generated with \w+( high)? confidence|^cid:", re.I)
# No place in the text moves, so a picture's words keep their boxes.
_ON_ONE_LINE = str.maketrans("\n|", " ¦")


def is_a_mark(text: str) -> bool:
    return bool(_MARK.fullmatch(text))


def is_an_icon(shown_size: Sequence[float]) -> bool:
    return len(shown_size) == 2 and 0 < max(shown_size) <= _ICON_PIXELS


def without_marks(text: str) -> str:
    """Take out of a document's own text what would pass for a mark."""
    return text.replace(_START, "")


def bracketed(description: str) -> str:
    """Return a picture's description as it stands in the text."""
    description = without_marks(" ".join(description.split()))
    return f"[{description}]" if description and not _NO_DESCRIPTION.search(description) else ""


class Inserts:
    """Reads what is inserted in a text, and gathers all of the `Document` but that text."""

    def __init__(self, options: ReadOptions) -> None:
        self.options, self.document = options, Document()
        self._contents: list[Content] = []
        self._pictures: dict[tuple[str, bool], str] = {}

    def picture(self, content: bytes, name: str, shown_size: Sequence[float] = ()) -> str:
        """Read a picture, and return the mark of its place. `shown_size` has those sides that are given, in pixels."""
        if is_an_icon(shown_size):
            return ""
        is_small = any(0 < side <= _LOGO_PIXELS for side in shown_size)
        if (key := (file_hash(content), is_small)) not in self._pictures:
            self._pictures[key] = self._read(content, name, is_small=is_small)
        return self._pictures[key]

    def described(self, mark: str, description: str) -> str:
        """Add its description to the mark of a picture that has no words of its own."""
        has_words = any(inserted.text != PICTURE_MARK for inserted in self._in(mark))
        return mark if has_words else bracketed(description) + mark

    def add(self, inserted: Document) -> str:
        """Take in a document that is a part of this one, and return the mark of its place."""
        document = self.document
        document.files |= inserted.files
        document.attachments += inserted.attachments
        document.warnings += inserted.warnings
        document.unread += inserted.unread
        if not inserted.body.text.strip():
            return ""
        self._contents.append(inserted.body)
        return f"{_START}{len(self._contents) - 1}{_END}"

    def not_read(self, message: str, matters: Matters) -> None:
        if (unread := Unread(message, matters)) not in self.document.unread:
            self.document.unread.append(unread)

    def row(self, cells: list[str], tables: set[int]) -> str:
        """Return a table's row as one line. A cell that holds one of `tables`, or a long picture, follows below it."""
        line, below = list(cells), list[str]()
        for column, cell in enumerate(cells):
            if column in tables or any(map(_is_long, self._in(cell))):
                line[column] = f"[cell {column + 1}, below]"
                below += [f"[cell {column + 1}]", cell, f"[end of cell {column + 1}]"]
        return "\n".join([table_row(line), *below])

    def placed_in(self, text: str) -> Document:
        """Return the document, with each insert in place of its mark in this text."""
        pieces: list[Content] = []
        parts = _MARK.split(text)
        line_start = ""
        for index in range(1, len(parts), 2):
            before, inserted, after = parts[index - 1], self._contents[int(parts[index])], parts[index + 1]
            line_start = before.rpartition("\n")[2] if "\n" in before or not line_start.strip() else line_start
            if line_start.startswith("| ") or "\n" not in inserted.text:
                inserted, gap = _on_one_line(inserted) if line_start.startswith("| ") else inserted, " "
            else:
                before, after, gap = before.rstrip(" "), after.lstrip(" "), "\n"
            is_apart = before.endswith((gap, "\n")) or not (before or pieces)
            pieces += [*_plain(before if is_apart else before + gap), inserted]
            parts[index + 1] = after if not after or after.startswith((gap, "\n")) else gap + after
        self.document.body = Content.joined([*pieces, *_plain(parts[-1])]) if pieces else Content.plain(text)
        return self.document

    def _in(self, text: str) -> list[Content]:
        return [self._contents[int(number)] for number in _MARK.findall(text)]

    def _read(self, content: bytes, name: str, *, is_small: bool) -> str:
        if not formats.has_documents_extra():
            if not kinds.is_decoration(Attachment(name, "image/", content)):
                matters = Matters.NEVER if is_small else Matters.IF_LACKING
                self.not_read(f"{name}: {missing_extra('Reading it', 'documents')}", matters)
            return ""
        if len(self._pictures) >= limits.PAGES:
            self.not_read(f"It has over {limits.PAGES:,} pictures, the limit. Split it.", Matters.ALWAYS)
            return ""
        # The import is here since a mail is read without the documents extra too.
        from extract.sources.documents import pictures

        picture = pictures.read_embedded(content, self.options, name)
        if is_small and picture.body.text == PICTURE_MARK:
            # Without OCR its file stays, since a stored page may still have to be drawn from it.
            picture = Document(files={} if self.options.ocr else picture.files)
        return self.add(picture)


def _is_long(inserted: Content) -> bool:
    return inserted.text.count("\n") >= _MOST_LINES_IN_A_CELL or any(gap in inserted.text for gap in ("\t", " | "))


def _on_one_line(inserted: Content) -> Content:
    pages = tuple(page._replace(text=page.text.translate(_ON_ONE_LINE)) for page in inserted.pages)
    return Content(inserted.text.translate(_ON_ONE_LINE), pages)


def _plain(text: str) -> list[Content]:
    """Make a page of the text between two inserts, unless it is only the gap."""
    return [Content.plain(text) if text.strip() else Content(text)]
