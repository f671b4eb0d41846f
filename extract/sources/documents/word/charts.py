"""The words and numbers of a chart or a SmartArt diagram."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime, timedelta

from extract.sources.documents.notation import LOWERED, RAISED, is_marked
from extract.sources.documents.symbols import as_drawn
from extract.sources.documents.word.equations import Equations
from extract.sources.documents.word.package import (
    Element,
    Part,
    attributes,
    child,
    children,
    is_on,
    name_of,
    whole,
    within,
)
from extract.text import table_row

# The other points of a diagram only say how it is drawn.
_WORDED_POINTS = ("node", "asst", "doc", "sibTrans", "parTrans")
_MOST_INDENTS = 10
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')


def chart_text(chart: Part) -> str:
    """Return a chart's titles, and then its data as a table with a column for each series."""
    root = chart.root
    titles = [words_in(title) or " ".join(_points(title, 1900).values()) for title in within(root, "title")]
    first_year = 1904 if is_on(root, "date1904") else 1900
    # The series that have the same categories make one table.
    tables: defaultdict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = defaultdict(list)
    for series in within(root, "ser"):
        if next(series.iterancestors("{*}extLst"), None) is not None:
            # It is filtered out of the chart.
            continue
        name = value_text.text or "" if (value_text := child(series, "tx", "v")) is not None else ""
        name = name or " ".join(_points(child(series, "tx"), first_year).values())
        numbers = {
            name_of(part): _points(part, first_year)
            for part in within(series, "cat", "xVal", "val", "yVal", "bubbleSize")
            if part.getparent() is series
        }
        columns = tables[tuple((numbers.get("cat") or numbers.get("xVal") or {}).items())]
        columns.append((name, numbers.get("val") or numbers.get("yVal") or {}))
        if "bubbleSize" in numbers:
            columns.append((f"{name} size", numbers["bubbleSize"]))
    rows = []
    for categories, columns in tables.items():
        labels = dict(categories)
        if any(name for name, _ in columns):
            rows.append(table_row(["", *(name for name, _ in columns)]))
        for place in sorted(set(labels).union(*(points for _, points in columns))):
            rows.append(table_row([labels.get(place, ""), *(points.get(place, "") for _, points in columns)]))
    notes = [words_in(part) for part in (*within(root, "dLbl"), chart.of_kind("chartUserShapes").root)]
    return "\n".join(filter(None, ["[Chart]", *titles, *rows, *notes]))


def diagram_text(data: Element) -> str:
    """Return a diagram as an outline, with each box below the one that it belongs to."""
    points = {
        point.get("modelId"): point for point in within(data, "pt") if point.get("type", "node") in _WORDED_POINTS
    }
    below: defaultdict[str | None, list[str | None]] = defaultdict(list)
    for link in sorted(within(data, "cxn"), key=lambda link: whole(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")] += (link.get(name) for name in ("parTransId", "destId", "sibTransId"))
    inner = {id for ids in below.values() for id in ids}
    # Those that nothing leads to come first. The others follow, in case they only lead to each other.
    waiting = [(id, 0) for id in sorted(points, key=inner.__contains__)[::-1]]
    lines = []
    while waiting:
        id, depth = waiting.pop()
        if (point := points.pop(id, None)) is not None:
            if text := words_in(child(point, "t")).replace("\n", " "):
                lines.append("  " * min(depth, _MOST_INDENTS) + text)
            waiting += ((lower, depth + bool(text)) for lower in reversed(below[id]))
    return "\n".join(lines)


def words_in(element: Element | None) -> str:
    """Return the text of the paragraphs in a drawing, which has its own kind of them."""
    return "\n".join(filter(None, ("".join(map(_piece, children(line))).strip() for line in within(element, "p"))))


def _piece(piece: Element) -> str:
    if name_of(piece) == "m":
        return Equations(_piece).written(piece)
    text = "\n" if name_of(piece) == "br" else "".join(part.text or "" for part in children(piece, "t"))
    own = child(piece, "rPr")
    text = as_drawn(text, attributes(child(own, "latin")).get("typeface", ""))
    lift = whole(attributes(own).get("baseline"))
    sign = RAISED if lift > 0 else LOWERED
    return sign + text if lift and is_marked(text, sign) else text


def _points(source: Element | None, first_year: int) -> dict[int, str]:
    """Return the saved values of a range of cells, by their places. A category may have several levels."""
    code = next((format.text or "" for format in within(source, "formatCode")), None)
    found: dict[int, str] = {}
    for point in within(source, "pt"):
        text, place = "".join(part.text or "" for part in children(point, "v")), whole(point.get("idx"))
        shown = text if code is None else _shown(text, point.get("formatCode", code), first_year)
        found[place] = f"{shown} {found.get(place, '')}".strip()
    return found


def _shown(text: str, code: str, first_year: int) -> str:
    """Return a number as a date, a percentage or a plain number, as its format has it."""
    code = _LITERALS.sub("", code).lower().replace("general", "")
    with suppress(ValueError, OverflowError):
        number = float(text)
        if re.search("[dymh]", code):
            start = datetime(1904, 1, 1) if first_year == 1904 else datetime(1899, 12, 30)
            day, _, time = str(start + timedelta(seconds=round(number * 86_400))).partition(" ")
            return day if "h" not in code else f"{day} {time}" if number >= 1 else time
        return f"{number * 100:.13g}%" if "%" in code else f"{number:.15g}"
    return text
