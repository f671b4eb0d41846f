"""Word's .docx files, which mammoth turns into HTML."""

import zipfile
from collections.abc import Iterator
from io import BytesIO

import mammoth
from lxml import etree

from extract.pages import Content
from extract.sources.documents import html
from extract.sources.reading import Document, ReadOptions, Unreadable, limits
from extract.sources.reading.office import OLE_START, links_of, main_part, parse_xml, target_of

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)
# This stands in for a tab, which HTML would take for a space, though it may be a row's empty cell.
_TAB = "\ufdd2"
_INSERTED_FILE = "Another file is inserted in it, which was not read. Open it in Word and save it, to merge the two."
_NO_IMAGES = mammoth.images.img_element(lambda image: {})

_OFF = {"0", "false", "off"}
# Word has the same limit.
_MOST_COLUMNS = 63
_READ_AS = {"br": "br", "cr": "br", "ptab": "tab"}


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
    # It is parsed strictly, since the first half of a damaged body must not pass for all of it.
    if main not in parts or (body := etree.fromstring(parts[main], _PARSER).find("{*}body")) is None:
        raise Unreadable("It is no Word document. Save it again as .docx.")
    _show_as_word_does(body, parts, main)
    parts[main] = etree.tostring(body.getroottree())
    converted = mammoth.convert_to_html(_packed(parts), convert_image=_NO_IMAGES, include_embedded_style_map=False)
    text = html.text_of(converted.value.replace("\t", _TAB)).replace(_TAB, "\t")
    if not text.strip() and body.find(".//{*}drawing") is not None:
        raise Unreadable("It holds only pictures, which are not read in a Word document. Save it as PDF, for OCR.")
    has_inserted_file = body.find(".//{*}altChunk") is not None
    return Document(Content.plain(text), warnings=[_INSERTED_FILE] if has_inserted_file else [])


def _packed(parts: dict[str, bytes]) -> BytesIO:
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed


def _show_as_word_does(body: etree.Element, parts: dict[str, bytes], main: str) -> None:
    """Rewrite the body where mammoth would drop, join or move what Word shows."""
    links = links_of(main, parts.get)
    styles, settings = (parse_xml(parts.get(target_of(links, kind))) for kind in ("styles", "settings"))
    used = [links[id] for id in _margins_in_use(body, settings) if id in links]
    _add_margins(body, [(kind, parse_xml(parts.get(target))) for kind, target in used])
    _drop_hidden(body, styles)
    etree.strip_tags(body, "{*}fldSimple", "{*}dir", "{*}bdo")
    for element in list(body.iter(*(f"{{*}}{name}" for name in _READ_AS))):
        element.tag = _name(body, _READ_AS[etree.QName(element).localname])
        element.attrib.clear()
    for mark in body.iterfind(".//{*}dstrike"):
        if _is_on(mark):
            mark.tag = _name(body, "strike")
    for skipped in body.findall(".//{*}trPr/{*}gridBefore"):
        for _ in range(min(int(_value(skipped) or 0), _MOST_COLUMNS)):
            next(skipped.iterancestors()).addnext(body.makeelement(_name(body, "tc")))
    _spell_out(body)


def _name(body: etree.Element, local: str) -> str:
    """Return a tag in the body's namespace, which differs between strict and transitional files."""
    return etree.QName(etree.QName(body).namespace, local).text


def _value(element: etree.Element | None, name: str = "val") -> str | None:
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.endswith("}" + name)), None)


def _is_on(switch: etree.Element | None) -> bool:
    return switch is not None and _value(switch) not in _OFF


def _margins_in_use(body: etree.Element, settings: etree.Element) -> Iterator[str | None]:
    """Give the ids of the headers and footers that are shown. A file also keeps those that are switched off."""
    for section in body.iter("{*}sectPr"):
        is_used = {"first": _is_on(section.find("{*}titlePg")), "even": _is_on(settings.find("{*}evenAndOddHeaders"))}
        for reference in section.iter("{*}headerReference", "{*}footerReference"):
            if is_used.get(_value(reference, "type") or "", True):
                yield _value(reference, "id")


def _add_margins(body: etree.Element, margins: list[tuple[str, etree.Element]]) -> None:
    """Add each different header and footer once, since a letterhead often holds the only mention of the sender."""
    seen: set[str] = set()
    headers: list[etree.Element] = []
    for kind, margin in margins:
        if (words := "".join(margin.itertext())) not in seen:
            seen.add(words)
            # Their pictures and links are listed elsewhere than the body's.
            etree.strip_elements(margin, "{*}blip", "{*}imagedata")
            etree.strip_tags(margin, "{*}hyperlink")
            (headers if kind == "header" else body).extend(list(margin))
    body[:0] = headers


def _drop_hidden(body: etree.Element, styles: etree.Element) -> None:
    hiding = {_value(style, "styleId") for style in styles.iter("{*}style") if _is_on(style.find("{*}rPr/{*}vanish"))}
    for paragraph in list(body.iter("{*}p")):
        style = _value(paragraph.find("{*}pPr/{*}pStyle"))
        for run in paragraph.findall(".//{*}r"):
            own = run.find("{*}rPr/{*}vanish")
            if _is_on(own) or (own is None and hiding & {style, _value(run.find("{*}rPr/{*}rStyle"))} - {None}):
                etree.strip_elements(run, "{*}t")


def _spell_out(body: etree.Element) -> None:
    """Make plain text of a drop-down's choice and of an equation's characters."""

    def run_of(text: str | None) -> etree.Element:
        etree.SubElement(run := body.makeelement(_name(body, "r")), _name(body, "t")).text = text
        return run

    for choices in body.findall(".//{*}r//{*}ddList"):
        chosen = choices.findall("{*}listEntry")[int(_value(choices.find("{*}result")) or 0) :][:1]
        for entry in chosen:
            next(choices.iterancestors("{*}r")).addprevious(run_of(_value(entry)))
    etree.strip_tags(body, "{*}oMathPara")
    for equation in body.findall(".//{*}oMath"):
        equation.addprevious(run_of(" ".join(text.text or "" for text in equation.iter("{*}t"))))
