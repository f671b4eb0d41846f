"""Finding the parts of a .docx or .xlsx file, which is a zip of XML files that refer to each other."""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

# Older Office files, Outlook's and any with a password are not a zip but this container.
OLE_START = b"\xd0\xcf\x11\xe0"
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True, remove_comments=True)
# It gives a part by its name, or None.
ReadPart = Callable[[str], bytes | None]


class Link(NamedTuple):
    kind: str
    # A part's name, or the address of something outside the file.
    target: str


def parse_xml(content: bytes | None) -> etree.Element:
    """Parse a part leniently. One that is missing or is no XML gives an empty element."""
    root = etree.fromstring(content, _PARSER) if content else None
    return etree.Element("none") if root is None else root


def main_part(read: ReadPart) -> str:
    return target_of(links_of("", read), "officeDocument")


def target_of(links: dict[str, Link], kind: str) -> str:
    """Return the name of the first part of this kind, or an empty one."""
    return next((link.target for link in links.values() if link.kind == kind), "")


def links_of(part: str, read: ReadPart) -> dict[str, Link]:
    """Return a part's links to other parts, by their ids."""
    folder, name = posixpath.split(part)
    return {
        link.get("Id", ""): Link(
            link.get("Type", "").rpartition("/")[2],
            link.get("Target", "")
            if link.get("TargetMode") == "External"
            else posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
        )
        for link in parse_xml(read(posixpath.join(folder, "_rels", f"{name}.rels"))).iter("{*}Relationship")
    }
