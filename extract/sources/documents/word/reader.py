"""Word's .docx files, which mammoth turns into HTML."""

import zipfile
from io import BytesIO

import mammoth
from lxml import etree

from extract.sources.documents.html import reader as html
from extract.sources.documents.word.body import show_as_word_does
from extract.sources.reading import OLE_START, Document, ReadOptions, Unreadable, limits, main_part

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
# Stands in for a tab, which HTML would take for a space, though it may be a row's empty cell.
_TAB = "\ufdd0"
_INSERTED_FILE = "Another file is inserted in it, which was not read. Open it in Word and save it, to merge the two."
_NO_IMAGES = mammoth.images.img_element(lambda image: {})


def read(content: bytes, options: ReadOptions) -> Document:
    if content.startswith(OLE_START):
        raise Unreadable("It is encrypted, or in the old .doc format. Save it as .docx, with no password.")
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_DOCUMENT_BYTES:
                raise Unreadable(f"It unpacks to over {limits.UNPACKED_DOCUMENT_BYTES:,} bytes, the limit. Split it.")
            parts = {name: archive.read(name) for name in archive.namelist() if name.endswith((".xml", ".rels"))}
    except zipfile.BadZipFile:
        raise Unreadable("It is cut off, or is no Word document. Save it again as .docx.") from None
    main = main_part(parts.get) or "word/document.xml"
    # Strictly, since the first half of a damaged body must not pass for all of it.
    if main not in parts or (body := etree.fromstring(parts[main], _PARSER).find("{*}body")) is None:
        raise Unreadable("It is no Word document. Save it again as .docx.")
    show_as_word_does(body, parts, main)
    parts[main] = etree.tostring(body.getroottree())
    converted = mammoth.convert_to_html(_packed(parts), convert_image=_NO_IMAGES, include_embedded_style_map=False)
    text = html.text_of(converted.value.replace("\t", _TAB)).replace(_TAB, "\t")
    if not text.strip() and body.find(".//{*}drawing") is not None:
        raise Unreadable("It holds only pictures, which are not read in a Word document. Save it as PDF, for OCR.")
    has_inserted_file = body.find(".//{*}altChunk") is not None
    return Document(text, warnings=[_INSERTED_FILE] if has_inserted_file else [])


def _packed(parts: dict[str, bytes]) -> BytesIO:
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed
