"""A Word file's text: its headers, its body, its notes and comments, and its footers."""

import zipfile
import zlib
from io import BytesIO

from extract.records import Matters
from extract.sources.documents.inserts import Inserts
from extract.sources.documents.word.context import Surroundings, WordFile
from extract.sources.documents.word.notes import sections_of
from extract.sources.documents.word.package import Package, Part, attributes, child, children, is_on, link_id, name_of
from extract.sources.documents.word.stories import Story
from extract.sources.reading import Document, ReadOptions, Unreadable, limits
from extract.sources.reading.office import OLE_START, main_part


def read(content: bytes, options: ReadOptions) -> Document:
    try:
        return _Reader(options).read(content)
    except RecursionError:
        raise Unreadable("Its tables or shapes are nested too deeply to be read. Save it as PDF.") from None


class _Reader:
    """Reads a file and those that are inserted in it, which count towards its limits."""

    def __init__(self, options: ReadOptions) -> None:
        self._options, self._unpacked_bytes = options, 0

    def read(self, content: bytes) -> Document:
        if content.startswith(OLE_START):
            raise Unreadable("It is encrypted, or in the old .doc format. Save it as .docx, with no password.")
        try:
            with zipfile.ZipFile(BytesIO(content)) as archive:
                self._unpacked_bytes += sum(member.file_size for member in archive.infolist())
                if self._unpacked_bytes > (most := limits.UNPACKED_DOCUMENT_BYTES):
                    raise Unreadable(f"It unpacks to over {most:,} bytes, the limit. Split it.")
                package = Package(archive)
                return self._document(package.part(main_part(package.read) or "word/document.xml"))
        except (zipfile.BadZipFile, zlib.error, EOFError):
            raise Unreadable("It is cut off, or is no Word document. Save it again as .docx.") from None

    def _document(self, main: Part) -> Document:
        if (body := child(main.root, "body")) is None:
            raise Unreadable("It is no Word document. Save it again as .docx.")
        inserts, margins = Inserts(self._options), _margins_in_use(main)
        if not all(margin.is_there for margin in margins):
            inserts.not_read("A header or a footer is missing. Save the file again in Word.", Matters.IF_LACKING)
        file = WordFile(main, margins, inserts, self.read)

        def outside_the_body(part: Part) -> Surroundings:
            return Surroundings(part, file.backdrops.page, file.backdrops.of_margins)

        def texts_of_margins(kind: str) -> list[str]:
            """Each different one counts once, since a letterhead often holds the only mention of the sender."""
            parts = (margin for margin in margins if name_of(margin.root) == kind)
            return list(dict.fromkeys(Story(file).text(part.root, outside_the_body(part)) for part in parts))

        texts = [*texts_of_margins("hdr"), Story(file).text_of_body(body, main)]
        footers, notes = texts_of_margins("ftr"), Story(file)
        while note := file.notes.next_note():
            text = notes.text(note.content, outside_the_body(note.part))
            gap = "\n" if text.startswith("| ") else " "
            texts.append(f"{note.heading}{gap}{text.lstrip()}".strip())
        return inserts.placed_in("\n\n".join(filter(None, [*texts, *footers])))


def _margins_in_use(main: Part) -> list[Part]:
    """Return the headers and footers that are shown. A file also keeps those that are switched off."""
    has_even = is_on(main.of_kind("settings").root, "evenAndOddHeaders")
    # A section that names none has those of the section before it.
    current: dict[tuple[str, str], Part] = {}
    used: dict[Part, None] = {}
    for section in sections_of(main.root):
        for reference in (*children(section, "headerReference"), *children(section, "footerReference")):
            current[name_of(reference), attributes(reference).get("type", "default")] = main.linked(link_id(reference))
        is_used = {"first": is_on(section, "titlePg"), "even": has_even}
        in_order = sorted(current.items(), key=lambda entry: entry[0][1] != "first")
        used |= {part: None for (_, pages), part in in_order if is_used.get(pages, True)}
    return list(used)
