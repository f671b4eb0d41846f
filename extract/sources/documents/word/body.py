"""Rewriting a Word document's body where mammoth would drop, join or move what Word shows."""

from collections.abc import Iterator

from lxml import etree

from extract.sources.reading import links_of, parse_xml, target_of

_OFF = {"0", "false", "off"}
# Word's own limit.
_MOST_COLUMNS = 63
_READ_AS = {"br": "br", "cr": "br", "ptab": "tab"}


def show_as_word_does(body: etree._Element, parts: dict[str, bytes], main: str) -> None:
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


def _name(body: etree._Element, local: str) -> str:
    """Strict and transitional files have different namespaces."""
    return etree.QName(etree.QName(body).namespace, local).text


def _value(element: etree._Element | None, name: str = "val") -> str | None:
    return (
        None if element is None else next((value for key, value in element.items() if key.endswith("}" + name)), None)
    )


def _is_on(switch: etree._Element | None) -> bool:
    return switch is not None and _value(switch) not in _OFF


def _margins_in_use(body: etree._Element, settings: etree._Element) -> Iterator[str | None]:
    """A file keeps its first and even pages' headers when those are switched off."""
    for section in body.iter("{*}sectPr"):
        is_used = {"first": _is_on(section.find("{*}titlePg")), "even": _is_on(settings.find("{*}evenAndOddHeaders"))}
        for each in section.iter("{*}headerReference", "{*}footerReference"):
            if is_used.get(_value(each, "type") or "", True):
                yield _value(each, "id")


def _add_margins(body: etree._Element, margins: list[tuple[str, etree._Element]]) -> None:
    """Each different header and footer once, since a letterhead often holds the only mention of the sender."""
    seen: set[str] = set()
    headers: list[etree._Element] = []
    for kind, margin in margins:
        if (words := "".join(margin.itertext())) not in seen:
            seen.add(words)
            # Their pictures and links are listed elsewhere than the body's.
            etree.strip_elements(margin, "{*}blip", "{*}imagedata")
            etree.strip_tags(margin, "{*}hyperlink")
            (headers if kind == "header" else body).extend(list(margin))
    body[:0] = headers


def _drop_hidden(body: etree._Element, styles: etree._Element) -> None:
    hiding = {_value(each, "styleId") for each in styles.iter("{*}style") if _is_on(each.find("{*}rPr/{*}vanish"))}
    for paragraph in list(body.iter("{*}p")):
        style = _value(paragraph.find("{*}pPr/{*}pStyle"))
        for run in paragraph.findall(".//{*}r"):
            own = run.find("{*}rPr/{*}vanish")
            if _is_on(own) or (own is None and hiding & {style, _value(run.find("{*}rPr/{*}rStyle"))} - {None}):
                etree.strip_elements(run, "{*}t")


def _spell_out(body: etree._Element) -> None:
    """A drop-down's choice and an equation's characters become plain text."""

    def run_of(text: str | None) -> etree._Element:
        etree.SubElement(run := body.makeelement(_name(body, "r")), _name(body, "t")).text = text
        return run

    for choices in body.findall(".//{*}r//{*}ddList"):
        chosen = choices.findall("{*}listEntry")[int(_value(choices.find("{*}result")) or 0) :][:1]
        for each in chosen:
            next(choices.iterancestors("{*}r")).addprevious(run_of(_value(each)))
    etree.strip_tags(body, "{*}oMathPara")
    for equation in body.findall(".//{*}oMath"):
        equation.addprevious(run_of(" ".join(each.text or "" for each in equation.iter("{*}t"))))
