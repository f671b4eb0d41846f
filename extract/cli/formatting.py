"""Plain-text tables, values and commands for a terminal."""

import os
import shlex
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import click

from extract.config.secrets import masked
from extract.text import ATTACHMENT_START, PAGE_BREAK, dump_json, excerpt


def table(header: Sequence[str], rows: Sequence[Sequence[Any]], widest: int = 40) -> str:
    cells = [[excerpt(shown(cell), widest) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def shown(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    return dump_json(value) if isinstance(value, dict | list | bool) else str(value)


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if cost and cost < 0.0001:
        return "under $0.0001"
    return f"${cost:,.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


def cost(total: float | None, models: Mapping[str, Mapping[str, Any]]) -> str:
    """With the key to set, where a price is missing. `models` are the totals by model, the first one first."""
    if total is not None:
        return dollars(total)
    is_a_fallbacks = len(models) > 1 and next(iter(models.values()))["cost_usd"] is not None
    return f"unknown (set `{'fallback' if is_a_fallbacks else 'model'}.price`)"


def by_model(models: Mapping[str, Mapping[str, Any]], first: str) -> str:
    """A table of the totals by model. `first` is the count that leads, `accepted` or `rows`."""
    counts = (first, "requests", "input_tokens", "output_tokens")
    rows = [
        [name, *(f"{totals[key]:,}" for key in counts), dollars(totals["cost_usd"] if totals["requests"] else 0)]
        for name, totals in models.items()
    ]
    return table(["model", first, "requests", "tokens in", "tokens out", "cost"], rows, 60)


def place(database: str) -> str:
    """A database as briefly as it can be named."""
    return masked(database if "://" in database else min(database, os.path.relpath(database), key=len))


def command(*words: str) -> str:
    """A line that the user can paste. It repeats this command's --env-file and --database."""
    context = click.get_current_context()
    env_file, database = context.find_root().params["env_file"], context.params.get("database")
    before = ("--env-file", env_file) if env_file else ()
    after = ("--database", masked(database)) if database else ()
    return shlex.join(["extract", *before, *words, *after])


def rename_command(pipeline_file: str) -> str:
    """It lacks the two names at its end."""
    return command("schema", "rename", pipeline_file)


def with_page_numbers(text: str) -> str:
    """A line in place of each page break."""
    first, *others = text.split(PAGE_BREAK)
    pieces, number = [first], 1
    for page in others:
        number = 2 if ATTACHMENT_START in pieces[-1] else number + 1
        pieces += [f"\n--- Page {number} ---\n", page]
    return "".join(pieces)
