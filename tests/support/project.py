"""A project folder in which tests run the command as a user does."""

import csv
import json
import subprocess
import sys
import time
from functools import lru_cache
from textwrap import dedent

import sqlalchemy as sa
from click.testing import CliRunner

from extract import Pipeline
from extract.cli import main
from extract.store.db.session import open_store
from extract.store.rows.results import stored_tables

IMPORTS = """\
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from extract import Verbatim, lookup
"""
ORDER = """
class Order(BaseModel):
    vendor: str
    qty: int
    note: str | None = None
    tags: list[str] = []
"""


def orders(count):
    return {f"r{number:04d}": f"{number} from Acme" for number in range(1, count + 1)}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the awaited condition never came true"
        time.sleep(0.005)


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)


@lru_cache(maxsize=4)
def _engine(url):
    """A new engine asks the server about itself. This one holds no connection between uses."""
    return sa.create_engine(url, poolclass=sa.NullPool)


class Project:
    """Starts with the Order schema, one record, and the pipeline file orders.toml, whose table is `orders`."""

    def __init__(self, folder, base_url, database=None):
        self.folder = folder
        self.file = folder / "orders.toml"
        self.database = database or f"sqlite:///{folder / 'extract.db'}"
        self.settings = {"schema": "order.py", "database": self.database, "source": {"path": "input.csv"}}
        self.configure(model={"name": "scripted", "base_url": base_url})
        self.schema(ORDER)
        self.records({"a": "2 from Acme"})

    def configure(self, **keys):
        """Set pipeline keys. A dict is merged into its section, and None removes a key."""
        for key, value in keys.items():
            if isinstance(value, dict):
                value = {name: each for name, each in (self.settings.get(key, {}) | value).items() if each is not None}
            self.settings[key] = value
        lines = [f"{key} = {_toml(value)}\n" for key, value in self.settings.items() if value is not None]
        self.file.write_text("".join(lines))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def schema(self, code):
        self.write("order.py", IMPORTS + dedent(code))

    def records(self, records, header=("id", "text")):
        """A dict of texts by id, or a list of rows."""
        with (self.folder / "input.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *(records.items() if isinstance(records, dict) else records)])

    def cli(self, *words, exit_code=0):
        """Run a command in this process, and check its exit code unless that is None. Returns click's result."""
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert exit_code in (result.exit_code, None), result.output
        return result

    def run(self, *flags, exit_code=0):
        """`extract run --json`. Returns the summary, after checking that its counts add up, with `stderr` added."""
        result = self.cli("run", self.file, "--json", *flags, exit_code=exit_code)
        summary = json.loads(result.stdout)
        ends = [summary[key] for key in ("accepted", "rejected", "unchanged", "skipped", "pending")]
        assert summary["read"] + summary["carried"] == sum(ends), summary
        assert min(ends) >= 0, summary
        return summary | {"stderr": result.stderr}

    def start(self, *flags, **options):
        """`extract run --json` as a process of its own."""
        command = [sys.executable, "-m", "extract", "run", str(self.file), "--json", *flags]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    def status(self):
        return json.loads(self.cli("status", self.file, "--json").stdout)

    def sql(self, statement, **parameters):
        """Plain SQL on a connection of the test's own. Returns rows as dicts."""
        with _engine(self.database).begin() as connection:
            if connection.dialect.name == "mysql":
                connection.exec_driver_sql("SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,STRICT_ALL_TABLES'")
            result = connection.execute(sa.text(statement), parameters)
            return [dict(row) for row in result.mappings()] if result.returns_rows else []

    def table(self, name="orders"):
        """A result or child table's rows, with typed values."""
        with open_store(Pipeline.load(self.file), "read") as store:
            (table,) = (each for each in stored_tables(store) if each.name == name)
            return [dict(row) for row in store.db.execute(table.select().order_by(*table.primary_key)).mappings()]

    def rows(self):
        return {row["_id"]: row for row in self.table(Pipeline.load(self.file).table)}

    def column(self, name):
        return {id: row[name] for id, row in self.rows().items()}

    def rejects(self):
        """Open rejects by record id."""
        return {row["row_id"]: row for row in self.sql("SELECT * FROM extract_rejects WHERE status = 'open'")}

    def dump(self):
        """Everything in the database, as one string."""
        names = sa.inspect(sa.create_engine(self.database, poolclass=sa.NullPool)).get_table_names()
        return repr({name: self.sql(f'SELECT * FROM "{name}"') for name in sorted(names)})
