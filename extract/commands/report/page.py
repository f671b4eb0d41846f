"""`extract report`: writing the page from its template, which escapes all that it is given."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import jinja2

from extract import console
from extract.commands.overwriting import check_is_no_other_document, check_output
from extract.commands.report.cards import Card
from extract.config.pipeline import Pipeline
from extract.console import say
from extract.errors import ConfigError
from extract.files import Readers, written_whole
from extract.kinds import briefs_of
from extract.records import FieldPath, Reason, without_positions
from extract.store.db import NeverRun, open_store, readers_of
from extract.store.queries import InboxStatus, Overview, models_of, overview_of, status_before_a_run
from extract.text import counted, excerpt

_OUTCOMES = ("accepted", "rejected", "pending")
# As many as page.css defines.
_HUES = 8
_MEANINGS = {
    Reason.INVALID: "No answer fitted the schema",
    Reason.NO_MATCH: "Nothing to extract",
    Reason.SEVERAL: "The text holds more than one",
    Reason.TRUNCATED: "The answer was cut off",
    Reason.TOO_LONG: "Too long for the model",
    Reason.INCOMPLETE: "A part of it could not be read or answered",
    Reason.UNMATCHED: "A value has no entry in its master table",
    Reason.REFUSED: "The provider refused the text",
    Reason.VALIDATOR_ERROR: "A validator crashed",
    Reason.PROVIDER_ERROR: "The provider kept failing",
    Reason.DATABASE_ERROR: "The database refused the row",
    Reason.DUPLICATE_ID: "One id with two texts",
    Reason.TEXT_CHANGED: "The text changed after a correction",
    Reason.UNREADABLE: "The document gave no text",
    Reason.REQUESTED: "Sent out for correction",
    Reason.DOUBTFUL: "Sent out as likely to be wrong",
    Reason.SAMPLED: "Sent out in a random sample",
}
_MOST_STEPS = 4
_FEWEST_SLOTS = 8
_COLUMN_SHARE = 0.7
# A part of a column: its series, its distance from the top, and its height.
Segment = tuple[str, float, float]


def report(pipeline_file: str, output: str, kind: str | None, database: str | None) -> None:
    pipeline, target = Pipeline.load(pipeline_file, database=database), Path(output)
    check_output(target, pipeline, pipeline_file)
    check_is_no_other_document(target)
    if target.suffix.lower() not in (".html", ".htm"):
        raise ConfigError(f"The report is a web page, and {target} is not named like one. End its name with .html.")
    pipeline = pipeline.one_table(kind) if kind else pipeline
    briefs = briefs_of(pipeline)
    try:
        with open_store(pipeline.root, "read") as root:
            overview, readers = overview_of(root, pipeline, briefs), readers_of(root)
    except NeverRun:
        overview, readers = Overview(status_before_a_run(pipeline)), Readers.EVERYONE
    with written_whole(target, readers) as draft:
        description = "" if pipeline.kinds else briefs[pipeline.table].schema.description
        draft.write_text(_rendered(overview, description), encoding="utf-8")
    if (status := overview.status).runs:
        rejects = counted(sum(status.rejects.values()), "open reject")
        say(f"Wrote {output}: `{status.table}` has {counted(status.rows, 'row')} and {rejects}.")
    else:
        say(f"Wrote {output}, but {console.place(pipeline.database)} holds no run of `{status.table}` yet.")
        say(f"Start with: {console.command('run', pipeline_file)}")


def _rendered(overview: Overview, description: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    fields = (field for table in overview.tables for field in enumerate(table.coverage))
    hues = {without_positions(field.path): index % _HUES for index, field in fields}
    templates.filters |= {
        "card": Card,
        "compact": _compact,
        "counted": counted,
        "dollars": console.dollars,
        "excerpt": excerpt,
        "hue": lambda path: hues.get(without_positions(path), 0),
        "label": _label,
        "models_of": models_of,
        "number": "{:,}".format,
        "share_of": _share_of,
    }
    runs = overview.status.runs[::-1]
    is_priced = any(run["cost_usd"] is not None for run in runs)
    if is_priced:
        costs = (run["cost_usd"] if run["requests"] else run["cost_usd"] or 0 for run in runs)
        usage = _stacked([None if cost is None else {"cost": cost} for cost in costs], "0.0001")
    else:
        usage = _stacked([{"input": run["input_tokens"], "output": run["output_tokens"]} for run in runs], "1")
    return templates.get_template("page.html").render(
        vars(overview),
        description=description,
        has_kinds=isinstance(overview.status, InboxStatus),
        written=datetime.now(UTC),
        meanings=_MEANINGS,
        runs=runs,
        outcomes=_stacked([{outcome: run[outcome] or 0 for outcome in _OUTCOMES} for run in runs], "1"),
        is_priced=is_priced,
        usage=usage,
    )


def _label(path: FieldPath) -> str:
    # People count list items from 1.
    return "".join(f" {step + 1} " if isinstance(step, int) else f".{step}" for step in path)[1:].replace(" .", " · ")


def _compact(number: Decimal | int) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if (rounded := float(f"{number / size:.3g}")) >= 1:
            return f"{rounded:g}{unit}"
    return f"{Decimal(number).normalize():f}"


def _share_of(part: int, whole: int) -> str:
    """Return a percentage in which 0% means none and 100% means all, however large the whole."""
    if part <= 0 or part >= whole:
        return "100%" if part > 0 else "0%"
    percent = 100 * part / whole
    return "<0.1%" if percent < 0.1 else ">99.9%" if percent > 99.9 else f"{percent:.1f}%"


@dataclass(frozen=True)
class Chart:
    """A column chart's geometry, in percent, so that it fits any width while its labels keep their size."""

    width: float
    # Each column's distance from the left, and its segments, which are None where the amount is unknown.
    columns: list[tuple[float, list[Segment] | None]]
    # Each grid line's value, and its distance from the top.
    ticks: dict[Decimal, float]


def _stacked(amounts: Sequence[Mapping[str, float] | None], smallest_step: str) -> Chart:
    """Return a chart with one column for each mapping of series to amounts, _stacked from the bottom."""
    highest = max((sum(bar.values()) for bar in amounts if bar), default=0)
    step = max(_round_step(highest / _MOST_STEPS), Decimal(smallest_step))
    steps = max(math.ceil(Decimal(str(highest)) / step), 1)
    slot = 100 / max(len(amounts), _FEWEST_SLOTS)
    columns = [
        (slot * (index + (1 - _COLUMN_SHARE) / 2), None if bar is None else _segments(bar, float(step * steps)))
        for index, bar in enumerate(amounts)
    ]
    return Chart(slot * _COLUMN_SHARE, columns, {step * line: 100 - 100 * line / steps for line in range(steps + 1)})


def _round_step(least: float) -> Decimal:
    """Round up to 1, 2 or 5 times a power of ten."""
    if not least:
        return Decimal(0)
    power = Decimal(10) ** math.floor(math.log10(least))
    return next(step for step in (power, 2 * power, 5 * power, 10 * power) if float(step) >= least)


def _segments(amounts: Mapping[str, float], top: float) -> list[Segment]:
    segments, y = [], 100.0
    for series, amount in amounts.items():
        if amount:
            y -= (height := 100 * amount / top)
            segments.append((series, y, height))
    return segments
