"""The parts of a .docx file, and reading their XML. Namespaces are ignored, since strict files have other ones."""

import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from lxml import etree

from extract.sources.reading import Unreadable
from extract.sources.reading.office import Link, links_of

Element = etree.Element
# It is strict, since the first half of a damaged part must not pass for all of it.
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
_OFF = ("0", "false", "off", "f")
# For anything else that is new, such as ink, the fallback for an older Word is read. It is a picture, or plain text.
_UNDERSTOOD = {"wps", "wpg", "wpc", "wp14", "w14", "a14", "c14", "v"}
_LENGTH = re.compile(r"\s*(-?\d{0,12}\.?\d{1,12})(pt|in|cm|mm|px|pc|pi)?")
_POINTS_IN = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "px": 0.75, "pc": 12, "pi": 12}
# How many of each of Word's units make a point.
HALF_POINTS, TWIPS, EMUS = 2, 20, 12_700


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {_key(member.filename): member for member in archive.infolist()}
        self._parts: dict[str, Part] = {}

    def read(self, name: str) -> bytes | None:
        member = self._members.get(_key(name))
        return self._archive.read(member) if member else None

    def part(self, name: str) -> "Part":
        return self._parts.setdefault(name, Part(self, name))

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._members


class Part:
    """One file in the package. One that is missing has no content, and an empty element as its root."""

    def __init__(self, package: Package, name: str) -> None:
        self.package, self.name = package, name

    @property
    def is_there(self) -> bool:
        return self.name in self.package

    @property
    def content(self) -> bytes:
        return self.package.read(self.name) or b""

    @cached_property
    def root(self) -> Element:
        try:
            root = etree.fromstring(self.content or b"<none/>", _PARSER)
        except etree.XMLSyntaxError:
            raise Unreadable(f"It is damaged, in its part {self.name}. Open it in Word, and save it again.") from None
        _choose_alternatives(root)
        return root

    @cached_property
    def links(self) -> dict[str, Link]:
        return links_of(self.name, self.package.read)

    def linked(self, id: str | None) -> "Part":
        return self.package.part(self.links[id].target if id in self.links else "")

    def all_of_kind(self, kind: str) -> list["Part"]:
        return [self.package.part(link.target) for link in self.links.values() if link.kind == kind]

    def of_kind(self, kind: str) -> "Part":
        return next(iter(self.all_of_kind(kind)), self.package.part(""))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def child(element: Element | None, *path: str) -> Element | None:
    """Return the first element that these names lead to."""
    for name in path:
        element = None if element is None else next(element.iterchildren("{*}" + name), None)
    return element


def children(element: Element | None, name: str = "*") -> list[Element]:
    return [] if element is None else list(element.iterchildren("{*}" + name))


def within(element: Element | None, *names: str) -> Iterator[Element]:
    return iter(()) if element is None else element.iter(*("{*}" + name for name in names))


def holds(element: Element | None, *names: str) -> bool:
    return next(within(element, *names), None) is not None


def attributes(element: Element | None) -> dict[str, str]:
    return {} if element is None else {name.rpartition("}")[2]: text for name, text in element.items()}


def link_id(element: Element, name: str = "id") -> str | None:
    """Return the id of the link that an element names, which may have an id of its own too."""
    return next((id for key, id in element.items() if key.endswith(f"relationships}}{name}")), None)


def value(element: Element | None, *path: str) -> str | None:
    return attributes(child(element, *path)).get("val")


def is_on(element: Element | None, *path: str) -> bool:
    return (switch := child(element, *path)) is not None and not says_no(value(switch))


def says_no(text: str | None) -> bool:
    return text in _OFF


def says_yes(text: str | None) -> bool:
    return text is not None and not says_no(text)


def whole(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?[0-9]{1,12}\s*", text) else default


def points(text: str | None, units: float, default: float = 0) -> float:
    """Return a length in points. `units` of it make one, unless it names its own unit."""
    if not (found := _LENGTH.match(text or "")):
        return default
    return float(found[1]) * (_POINTS_IN[found[2]] if found[2] else 1 / units)


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lower()


def _choose_alternatives(root: Element) -> None:
    """Keep one version of each thing that is saved both for today's Word and for an older one."""
    for alternatives in list(within(root, "AlternateContent")):
        versions = children(alternatives)
        known = (version for version in versions if set(version.get("Requires", "").split()) <= _UNDERSTOOD)
        chosen = next(known, versions[0] if versions else None)
        alternatives[:] = children(chosen)
    etree.strip_tags(root, "{*}AlternateContent")
