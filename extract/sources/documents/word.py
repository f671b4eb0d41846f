"""Word's .docx files. mammoth makes HTML of the body, so headers and footers are moved into the body first."""

import zipfile
from io import BytesIO

import mammoth
from lxml import etree

from extract.sources import limits
from extract.sources.documents import html
from extract.sources.documents.document import Document, ReadOptions, Unreadable
from extract.sources.office import OLE_START, links_of, main_part, parse_xml

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
_OFF = ("0", "false", "off")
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
    _add_margins(body, parts, main)
    _drop_hidden(body)
    parts[main] = etree.tostring(body.getroottree())
    converted = mammoth.convert_to_html(_packed(parts), convert_image=_NO_IMAGES, include_embedded_style_map=False)
    if not (text := html.text_of(converted.value)) and body.find(".//{*}drawing") is not None:
        raise Unreadable("It holds only pictures, which are not read in a Word document. Save it as PDF, for OCR.")
    return Document(text)


def _add_margins(body: etree._Element, parts: dict[str, bytes], main: str) -> None:
    """Each different header and footer once, since a letterhead often holds the only mention of the sender."""
    seen: set[str] = set()
    headers: list[etree._Element] = []
    for kind, target in links_of(main, parts.get).values():
        if kind not in ("header", "footer") or target not in parts:
            continue
        margin = parse_xml(parts[target])
        if (words := "".join(margin.itertext())) not in seen:
            seen.add(words)
            # Their pictures and links are listed elsewhere than the body's.
            etree.strip_elements(margin, "{*}blip", "{*}imagedata")
            etree.strip_tags(margin, "{*}hyperlink")
            (headers if kind == "header" else body).extend(list(margin))
    body[:0] = headers


def _drop_hidden(body: etree._Element) -> None:
    for mark in body.findall(".//{*}r/{*}rPr/{*}vanish"):
        if not set(mark.values()) & set(_OFF):
            etree.strip_elements(next(mark.iterancestors("{*}r")), "{*}t")


def _packed(parts: dict[str, bytes]) -> BytesIO:
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed
