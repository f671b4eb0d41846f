"""The formatting that a paragraph, a run or a table's cell has, from its styles and its own."""

from collections.abc import Iterable
from typing import NamedTuple

from extract.sources.documents.word.package import (
    Element,
    attributes,
    child,
    children,
    name_of,
    says_no,
    says_yes,
    value,
    whole,
)

# The attributes of each property, by its name.
Properties = dict[str, dict[str, str]]
# Where both a paragraph's and a run's style turn one of these on, it is off.
_TOGGLES = ("vanish", "strike", "caps")
_FONT_SLOTS = ("ascii", "hAnsi", "eastAsia", "cs")
# The bits in which an older file says which parts of a table's style are in use.
_LOOK_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}


class Formatting(NamedTuple):
    paragraph: Properties
    run: Properties
    cell: Properties

    @classmethod
    def of(cls, layers: Iterable[Element]) -> "Formatting":
        """Add up what these styles say. A later one wins."""
        paragraph, run, cell = Properties(), Properties(), Properties()
        for layer in layers:
            paragraph = merged(paragraph, properties_of(child(layer, "pPr")))
            run = merged(run, properties_of(child(layer, "rPr")))
            cell = merged(cell, properties_of(child(layer, "tblPr")), properties_of(child(layer, "tcPr")))
        return cls(paragraph, run, cell)


NO_FORMATTING = Formatting({}, {}, {})


class CellPlace(NamedTuple):
    row: int
    rows: int
    column: int
    columns: int


class Styles:
    def __init__(self, root: Element) -> None:
        styles = [(attributes(style), style) for style in children(root, "style")]
        self._by_id = {about.get("styleId"): style for about, style in styles}
        self._usual = {about.get("type"): about.get("styleId") for about, _ in styles if says_yes(about.get("default"))}
        self._defaults = Formatting.of(children(child(root, "docDefaults")))
        self._added_up: dict[tuple[str | None, tuple[str, ...]], Formatting] = {}

    def lineage(self, id: str | None) -> list[str]:
        """Return the id of a style, and then those that it is based on."""
        ids: dict[str, None] = {}
        while id is not None and id in self._by_id and id not in ids:
            ids[id] = None
            id = value(self._by_id[id], "basedOn")
        return list(ids)

    def named(self, id: str | None, parts: tuple[str, ...] = ()) -> Formatting:
        """Return what a style says, and for a table's style also what it says of these parts of the table."""
        if (id, parts) not in self._added_up:
            styles = [self._by_id[base] for base in reversed(self.lineage(id))]
            special = [layer for style in styles for layer in children(style, "tblStylePr")]
            layers = [layer for part in parts for layer in special if attributes(layer).get("type") == part]
            self._added_up[id, parts] = Formatting.of([*styles, *layers])
        return self._added_up[id, parts]

    def names_a_level(self, id: str) -> bool:
        return child(self._by_id[id], "pPr", "numPr", "ilvl") is not None

    def id_of(self, own: Element | None, tag: str, kind: str) -> str | None:
        """Return the style that these properties name, or the usual one of its kind."""
        named = value(own, tag)
        return named if named and named in self._by_id else self._usual.get(kind)

    def of_paragraph(self, own: Element | None, table: Formatting) -> Formatting:
        style = self.named(self.id_of(own, "pStyle", "paragraph"))
        paragraph = merged(self._defaults.paragraph, table.paragraph, style.paragraph, properties_of(own))
        return Formatting(paragraph, merged(self._defaults.run, table.run, style.run), {})

    def of_run(self, own: Element | None, paragraph: Formatting) -> Properties:
        if own is None:
            return paragraph.run
        style = self.named(value(own, "rStyle")).run
        undone = {name: {"val": "0"} for name in _TOGGLES if has(style, name) and has(paragraph.run, name)}
        return merged(paragraph.run, style, undone, properties_of(own))

    def of_cell(self, table: Element | None, place: CellPlace) -> Formatting:
        """Return what its style gives one cell of a table with these properties."""
        id = self.id_of(table, "tblStyle", "table")
        return self.named(id, _parts_at(place, merged(self.named(id).cell, properties_of(table))))


def properties_of(element: Element | None) -> Properties:
    found = Properties()
    for part in children(element):
        name = name_of(part)
        if name == "numPr":
            found |= properties_of(part)
        elif name in ("textOutline", "textFill"):
            found[name] = {"val": "0" if child(part, "noFill") is not None else "1"}
        elif name == "rFonts":
            fonts = attributes(part)
            # A theme's font wins over one that is named, and is never a font of symbols.
            themed = {name.lower().removesuffix("theme") for name in fonts if name.lower().endswith("theme")}
            slots = (slot for slot in _FONT_SLOTS if slot in fonts or slot.lower() in themed)
            found |= {f"font {slot}": {"val": "" if slot.lower() in themed else fonts[slot]} for slot in slots}
        else:
            found[name] = attributes(part)
    return found


def merged(*layers: Properties) -> Properties:
    return {name: about for layer in layers for name, about in layer.items()}


def setting(properties: Properties, name: str) -> str | None:
    return properties[name].get("val") if name in properties else None


def has(properties: Properties, name: str) -> bool:
    return name in properties and not says_no(properties[name].get("val"))


def _parts_at(place: CellPlace, table: Properties) -> tuple[str, ...]:
    """Return the parts of a table that a cell is in, such as its first row, from the weakest to the strongest."""
    look = table.get("tblLook", {"val": "04A0"})
    bits = int(code, 16) if (code := look.get("val", "")) and not code.strip("0123456789abcdefABCDEF") else 0
    uses = {name: says_yes(look[name]) if name in look else bool(bits & bit) for name, bit in _LOOK_BITS.items()}
    top, bottom = uses["firstRow"] and place.row == 0, uses["lastRow"] and place.row == place.rows - 1
    left, right = uses["firstColumn"] and place.column == 0, uses["lastColumn"] and place.column == place.columns - 1
    down = (place.row - uses["firstRow"]) // max(whole(setting(table, "tblStyleRowBandSize")), 1)
    across = (place.column - uses["firstColumn"]) // max(whole(setting(table, "tblStyleColBandSize")), 1)
    parts = {
        "wholeTable": True,
        f"band{across % 2 + 1}Vert": not (uses["noVBand"] or left or right),
        f"band{down % 2 + 1}Horz": not (uses["noHBand"] or top or bottom),
        **{"firstCol": left, "lastCol": right, "firstRow": top, "lastRow": bottom},
        **{"nwCell": top and left, "neCell": top and right, "swCell": bottom and left, "seCell": bottom and right},
    }
    return tuple(name for name, is_in in parts.items() if is_in)
