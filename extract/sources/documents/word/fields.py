"""Fields and content controls. Most are saved with what they show; these are the ones that are not."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from lxml import etree

from extract.sources.documents.notation import fraction, root
from extract.sources.documents.symbols import as_drawn
from extract.sources.documents.word.package import (
    Element,
    Part,
    attributes,
    child,
    children,
    holds,
    is_on,
    value,
    whole,
    within,
)

TICKED, EMPTY_BOX = "☒", "☐"
# Their result is kept for other fields, or for an index.
_UNSHOWN = ("SET", "ASK", "XE", "TC", "TA", "RD", "PRIVATE")
_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_RUBY = re.compile(r"\\o(?:\\a\w)?\s*\(\\s\\up\s*\d+\s*\(([^()]*)\)[,;]([^()]*)\)", re.I)
_INNERMOST = re.compile(r"((?:\\[a-z]+[ \d-]*)+)\(([^()]*)\)", re.I)
_PREFIX = re.compile(r"""xmlns:(\w+)=['"]([^'"]+)""")
# Word writes only plain paths, and any other could take very long.
_PLAIN_PATH = re.compile(r"(?:/@?[\w.:-]+(?:\[\d+\])?)+")
# The usual ids of the parts with a document's properties, and the kinds of link that lead to them.
_PROPERTIES = {
    "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}": "core-properties",
    "{6668398D-A668-4E3E-A5EB-62B293D839F1}": "extended-properties",
}


@dataclass
class Field:
    """A field that has begun. Its code comes first, and then, after a mark, what it shows."""

    code: list[str] = field(default_factory=list)
    is_past_code: bool = False
    has_result: bool = False
    # How many spans its line had when it began.
    start: int = 0

    @property
    def words(self) -> list[str]:
        return [quoted or plain for quoted, plain in _ARGUMENT.findall("".join(self.code))] or [""]

    def end_code(self) -> None:
        self.is_past_code = self.words[0].upper() not in _UNSHOWN

    @property
    def address(self) -> str:
        """Where it leads, if it is a link."""
        kind, *rest = self.words
        return rest[0] if kind.upper() == "HYPERLINK" and rest else ""

    def drawn(self) -> str:
        """Return what Word draws for a field that is saved with no result."""
        kind, *rest = self.words
        match kind.upper():
            case "SYMBOL" if rest:
                return _symbol(rest)
            case "MACROBUTTON" | "GOTOBUTTON":
                return " ".join(rest[1:])
            case "EQ":
                return _equation("".join(self.code).strip()[2:])
        return ""


class BoundValues:
    """The data that content controls are bound to. Word shows that, whatever text a control was saved with."""

    def __init__(self, main: Part) -> None:
        self._stores = {id: main.package.part("").of_kind(kind) for id, kind in _PROPERTIES.items()}
        for store in main.all_of_kind("customXml"):
            self._stores[attributes(store.of_kind("customXmlProps").root).get("itemID", "").upper()] = store

    def fill(self, control: Element) -> None:
        """Give a control the text that Word would, where that is not what it was saved with."""
        if not (shown := self._shown_in(control)) or (content := child(control, "sdtContent")) is None:
            return
        etree.strip_elements(content, "{*}t", "{*}br")
        if (run := next(within(content, "r"), None)) is None:
            run = etree.SubElement(next(within(content, "p"), content), "r")
        for number, line in enumerate(shown.split("\n")):
            run.extend([run.makeelement("br")] if number else [])
            etree.SubElement(run, "t").text = line

    def _shown_in(self, control: Element) -> str:
        own = child(control, "sdtPr")
        if (box := child(own, "checkbox")) is not None and not holds(control, "t", "sym"):
            return TICKED if is_on(box, "checked") else EMPTY_BOX
        if not (bound := self._value(attributes(child(own, "dataBinding")))):
            return ""
        if child(own, "date") is not None:
            # The saved text has the date's format, so it stays while it is for the same day.
            return (
                "" if attributes(child(own, "date")).get("fullDate", "")[:10] == bound[:10] else bound.partition("T")[0]
            )
        entries = {about.get("value"): about.get("displayText") for about in map(attributes, within(own, "listItem"))}
        return (entries.get(bound) or bound) if entries or child(own, "text") is not None else ""

    def _value(self, binding: dict[str, str]) -> str:
        store, path = self._stores.get(binding.get("storeItemID", "").upper()), binding.get("xpath", "")
        if store and _PLAIN_PATH.fullmatch(path):
            with suppress(etree.XPathError):
                prefixes = dict(_PREFIX.findall(binding.get("prefixMappings", "")))
                return str(store.root.xpath(f"string({path})", namespaces=prefixes))
        return ""


def chosen_in(form: Element | None) -> str | None:
    """Return what a form field shows, if it is a check box or a list."""
    if (box := child(form, "checkBox")) is not None:
        return TICKED if is_on(box, "default" if child(box, "checked") is None else "checked") else EMPTY_BOX
    if (choices := child(form, "ddList")) is not None:
        chosen = whole(value(choices, "result") or value(choices, "default"))
        return "".join(value(entry) or "" for entry in children(choices, "listEntry")[chosen : chosen + 1])
    return None


def character(code: int) -> str:
    return chr(code) if 32 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF else ""


def _symbol(arguments: list[str]) -> str:
    code = int(arguments[0], 16) if re.fullmatch("0[xX][0-9a-fA-F]{1,5}", arguments[0]) else whole(arguments[0])
    font = arguments[arguments.index("\\f") + 1 :][:1] if "\\f" in arguments else []
    return as_drawn(character(code), "".join(font))


def _equation(code: str) -> str:
    """Write the older kind of equation, which is also how Word sets ruby and a letter in a circle."""

    def written(found: re.Match[str]) -> str:
        switch, parts = found[1].lower(), re.split("[,;]" if ";" not in found[2] else ";", found[2])
        if switch.startswith("\\f") and len(parts) == 2:
            text = fraction(*parts)
        elif switch.startswith("\\r"):
            text = root(parts[-1], "".join(parts[:-1]))
        else:
            text = ("^" if "\\up" in switch else "_" if "\\do" in switch else "") + " ".join(parts)
        # Other brackets stand in for these until the equation around them is written.
        return text.replace("(", "\1").replace(")", "\2")

    code, found = _RUBY.sub("\\2\1\\1\2", re.sub(r'\\\*\s*(?:"[^"]*"|[^\s\\]+)', "", code[:2_000])), 1
    while found:
        code, found = _INNERMOST.subn(written, code)
    return code.replace("\1", "(").replace("\2", ")").strip()
