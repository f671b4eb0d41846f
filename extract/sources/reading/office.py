"""Finding the parts of a .docx or .xlsx file, which is a zip of XML files that refer to each other."""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

# Older Office files, Outlook's and any with a password are not a zip but this container.
OLE_START = b"\xd0\xcf\x11\xe0"
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, recover=True, remove_comments=True)
# Gives a part by its name, or None.
ReadPart = Callable[[str], bytes | None]


class Link(NamedTuple):
    kind: str
    target: str


def parse_xml(content: bytes | None) -> etree._Element:
    """What is missing or is no XML has no elements."""
    root = etree.fromstring(content, _PARSER) if content else None
    return etree.Element("none") if root is None else root


def main_part(read: ReadPart) -> str:
    return target_of(links_of("", read), "officeDocument")


def target_of(links: dict[str, Link], kind: str) -> str:
    """The name of the first part of this kind, or an empty one."""
    return next((each.target for each in links.values() if each.kind == kind), "")


def links_of(part: str, read: ReadPart) -> dict[str, Link]:
    """By their ids."""
    folder, name = posixpath.split(part)
    return {
        each.get("Id", ""): Link(
            each.get("Type", "").rpartition("/")[2],
            posixpath.normpath(posixpath.join(folder, each.get("Target", ""))).lstrip("/"),
        )
        for each in parse_xml(read(posixpath.join(folder, "_rels", f"{name}.rels"))).iter("{*}Relationship")
    }
