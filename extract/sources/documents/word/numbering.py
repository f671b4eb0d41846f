"""The numbers and bullets that Word puts before paragraphs."""

import re
from typing import NamedTuple

from extract.sources.documents.numerals import numeral
from extract.sources.documents.word.package import Element, attributes, child, children, is_on, value, whole
from extract.sources.documents.word.styles import Properties, Styles, properties_of, setting

_LEVELS = 9
_PLACEHOLDER = re.compile("%([1-9])")


class Level(NamedTuple):
    start: int
    kind: str
    # Such as "%1.%2", in which each number stands for that level's count.
    pattern: str
    # It starts again after an item at one of this many levels from the top.
    restarted_by: int
    # Whether it writes the levels above it in digits, as in "1.1" under "Article I".
    is_legal: bool
    style: str | None
    run: Properties


class List(NamedTuple):
    # Lists that are made from one definition share their counts.
    definition: str
    levels: dict[int, Level]
    # Its first item at any of these levels starts that level anew.
    restarts: set[int]


class Label(NamedTuple):
    text: str
    depth: int
    level: Level


class Numbering:
    """A document's lists."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {attributes(one).get("abstractNumId"): one for one in children(root, "abstractNum")}
        self._instances = {whole(attributes(one).get("numId")): one for one in children(root, "num")}
        self._lists: dict[int, List | None] = {0: None}

    def list_of(self, id: int) -> List | None:
        if id not in self._lists:
            self._lists[id] = self._list(self._instances.get(id))
        return self._lists[id]

    def _list(self, instance: Element | None) -> List | None:
        id = value(instance, "abstractNumId")
        if style := value(self._definitions.get(id), "numStyleLink"):
            linked = whole(setting(self._styles.named(style).paragraph, "numId"))
            id = value(self._instances.get(linked), "abstractNumId")
        if id is None or id not in self._definitions:
            return None
        levels = {_depth(level): _level(level, _depth(level)) for level in children(self._definitions[id], "lvl")}
        restarts = set()
        for override in children(instance, "lvlOverride"):
            depth = _depth(override)
            if (level := child(override, "lvl")) is not None:
                start = levels[depth].start if depth in levels else 0
                levels[depth] = _level(level, depth, start)
            if (given := value(override, "startOverride")) is not None and depth in levels:
                levels[depth] = levels[depth]._replace(start=whole(given))
                restarts.add(depth)
        return List(id, levels, restarts)


class Counter:
    """Counts the items of each list through one run of text, such as the body."""

    def __init__(self, numbering: Numbering, styles: Styles) -> None:
        self._numbering, self._styles = numbering, styles
        self._counts: dict[str, dict[int, int]] = {}
        self._restarted: set[int] = set()

    def label(self, own: Element | None, paragraph: Properties, language: str) -> Label | None:
        """Count a paragraph that has these properties, and return its label if it is an item."""
        id = whole(setting(paragraph, "numId"))
        if not (listed := self._numbering.list_of(id)):
            return None
        depth = self._depth_of(own, paragraph, listed)
        if not (level := listed.levels.get(depth)):
            return None
        counts = self._count(id, listed, depth)

        def written(placeholder: re.Match[str]) -> str:
            if (place := int(placeholder[1]) - 1) > depth or place not in listed.levels:
                return ""
            kind = listed.levels[place].kind
            return numeral(counts[place], "decimal" if level.is_legal and kind != "decimalZero" else kind, language)

        return Label(_PLACEHOLDER.sub(written, level.pattern), depth, level)

    def _depth_of(self, own: Element | None, paragraph: Properties, listed: List) -> int:
        if value(own, "numPr", "ilvl") is None:
            # A list names the style of each level, which need not name the level in turn.
            depths = {level.style: depth for depth, level in listed.levels.items()}
            for style in self._styles.lineage(value(own, "pStyle")):
                if style in depths:
                    return depths[style]
                if self._styles.names_a_level(style):
                    break
        return whole(setting(paragraph, "ilvl"))

    def _count(self, id: int, listed: List, depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(listed.definition, {})
        if depth in listed.restarts and id not in self._restarted:
            self._restarted.add(id)
            counts.pop(depth, None)
        for place, level in listed.levels.items():
            if place > depth:
                if depth < level.restarted_by:
                    counts.pop(place, None)
            # A level that is skipped counts as used, so 2.1.1 straight after 2 is followed by 2.2.
            elif place not in counts:
                counts[place] = level.start
            elif place == depth:
                counts[place] += 1
        return counts


def kind_of(format: Element | None, default: str) -> str:
    """Return the name by which `numeral` knows a format. A custom one is saved as its first few numbers."""
    about = attributes(format)
    return about.get("format", "").partition(",")[0][:10] if about.get("val") == "custom" else about.get("val", default)


def _depth(level: Element) -> int:
    return min(whole(attributes(level).get("ilvl")), _LEVELS)


def _level(level: Element, depth: int, start: int = 0) -> Level:
    return Level(
        whole(value(level, "start"), start),
        kind_of(child(level, "numFmt"), "decimal"),
        (value(level, "lvlText") or "")[:255],
        whole(value(level, "lvlRestart"), depth),
        is_on(level, "isLgl"),
        value(level, "pStyle"),
        properties_of(child(level, "rPr")),
    )
