"""What the commands print: results on stdout and errors on stderr, as lines, tables and commands to paste."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from datetime import datetime
from typing import Any

import click

from extract.config.secrets import masked, strike
from extract.text import dump_json, excerpt, printable


def say(text: str = "") -> None:
    """Print a result. Records and models can put anything in it, so control characters are disarmed."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "replace").decode(encoding))


def note(message: str) -> None:
    click.echo(printable(strike(message)), err=True)


def complain(message: str) -> None:
    note(f"Error: {message}")


def prints_to_stderr() -> AbstractContextManager[object]:
    """Send what a schema file or Ray prints to stderr, since it would land in the middle of --json."""
    return redirect_stdout(sys.stderr)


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
    """Return a cost in dollars, or the key to set for a missing price. `models` has the totals by model, in order."""
    if total is not None:
        return dollars(total)
    is_a_fallbacks = len(models) > 1 and next(iter(models.values()))["cost_usd"] is not None
    return f"unknown (set `{'fallback' if is_a_fallbacks else 'model'}.price`)"


def by_model(models: Mapping[str, Mapping[str, Any]], first: str) -> str:
    """Return a table of the totals by model. `first` is the count that leads, `accepted` or `rows`."""
    counts = (first, "requests", "input_tokens", "output_tokens")
    rows = [
        [name, *(f"{totals[key]:,}" for key in counts), dollars(totals["cost_usd"] if totals["requests"] else 0)]
        for name, totals in models.items()
    ]
    return table(["model", first, "requests", "tokens in", "tokens out", "cost"], rows, 60)


def place(database: str) -> str:
    """Return the shortest name of a database, with no password in it."""
    return masked(database if "://" in database else min(database, os.path.relpath(database), key=len))


def command(*words: str) -> str:
    """Return a line that the user can paste. It repeats this command's --env-file and --database."""
    context = click.get_current_context()
    env_file, database = context.find_root().params["env_file"], context.params.get("database")
    before = ("--env-file", env_file) if env_file else ()
    after = ("--database", masked(database)) if database else ()
    return shlex.join(["extract", *before, *words, *after])


def command_on_the_pipeline(*words: str) -> str:
    """Return a line that runs another command on this command's pipeline."""
    return command(*words, click.get_current_context().params.get("pipeline_file", "PIPELINE"))
