"""What a team can do and see: the command, its files, the result tables and the model's endpoint."""

import csv
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import warnings
from contextlib import closing
from hashlib import sha256
from itertools import count

import sqlalchemy as sa

from tests.support.forked import die_at_statement
from tests.support.needs import need
from tests.support.project import Project
from tests.support.sheets import read_cells
from tests.support.wire import Says, error

TEXT_FIELDS, LIST_FIELDS = ("city", "town", "place"), ("items", "lines")
# This text's list is too long for one answer, so it is read in parts.
LONG = "L"
_MOST_ITEMS = 20


def items_of(letter):
    return [f"part {letter}{number:02d}" for number in range(30 if letter == LONG else 2)]


def text_of(letter):
    """All but the long one have the same size."""
    return f"Order {letter}\n" + "".join(
        f"- {item}, packed and sent with the usual carrier\n" for item in items_of(letter)
    )


def answer_to(letter, names, night):
    """The values tell the text and the night, so a row shows which request it came from.

    Not so for the long text, whose parts may be from several nights.
    """
    night = 1 if letter == LONG else night
    values = {name: f"{name} {letter}{night}" for name in TEXT_FIELDS} | dict.fromkeys(LIST_FIELDS, items_of(letter))
    return {name: (values | {"qty": night})[name] for name in names}


class Endpoint:
    """The scripted model of one night. `troubles` has "invalid" or "cut off", by letter.

    After `stop_after` requests, `stop` is called in place of an answer.
    """

    def __init__(self, night, troubles, stop_after=None, stop=None):
        self._night, self._troubles, self._stop_after, self._stop = night, troubles, stop_after, stop
        # Each short text's letter and answer, which has only None in it if it was cut off.
        self.sold = []
        # The text and the fields of each request about the long text, and of those that got a whole answer.
        self.long_requests, self.parts_sold = [], []
        self.has_stopped = False

    def __call__(self, seen):
        if len(self.sold) + len(self.long_requests) == self._stop_after:
            self.has_stopped = True
            return self._stop()
        letter = re.search(r"(?:Order |part )([A-Z])", seen.record)[1]
        names = [name for name in seen.schema["properties"] if name in ("qty", *TEXT_FIELDS, *LIST_FIELDS)]
        answer, trouble = answer_to(letter, names, self._night), self._troubles.get(letter)
        if letter == LONG:
            return self._answer_a_part(seen, answer)
        answer |= {"qty": 5000} if trouble == "invalid" and "qty" in answer else {}
        self.sold.append((letter, dict.fromkeys(answer) if trouble == "cut off" else answer))
        return _cut_off(seen, f'{{"{names[0]}": ') if trouble == "cut off" else as_sent(answer)

    def _answer_a_part(self, seen, answer):
        self.long_requests.append((seen.record, frozenset(answer)))
        items = re.findall(r"part L\d\d", seen.record)
        lists = [name for name in answer if name in LIST_FIELDS]
        if lists and len(items) > _MOST_ITEMS:
            return _cut_off(seen, json.dumps(as_sent({lists[0]: items[:_MOST_ITEMS]}))[:-2] + ', {"na')
        self.parts_sold.append(self.long_requests[-1])
        return as_sent((answer if "Order L" in seen.record else dict.fromkeys(answer)) | dict.fromkeys(lists, items))


def as_sent(answer):
    return {name: as_items(value) if name in LIST_FIELDS else value for name, value in answer.items()}


def as_items(names):
    return [{"name": name} for name in names]


def _cut_off(seen, arguments):
    return Says(calls=[(seen.tools[0]["name"], arguments)], finish="length")


def no_credit():
    return error(429, "You exceeded your current quota", code="insufficient_quota")


class Team(Project):
    """A project whose source is the folder `inbox`."""

    text_of = staticmethod(text_of)

    def __init__(self, folder, base_url, database=None):
        super().__init__(folder, base_url, database)
        (folder / "inbox").mkdir()
        self.configure(schema="order.py:Order", source={"path": "inbox"}, run={"concurrency": 1, "max_attempts": 1})
        self.engine = sa.create_engine(self.database, poolclass=sa.NullPool)
        self._numbers = count(1)
        self._child = None

    def put(self, path, letter, *, keep_time=False):
        file = self.folder / "inbox" / path
        # The times are long past, so that a run may trust them.
        time = file.stat().st_mtime if keep_time and file.exists() else 1_600_000_000 + 60 * next(self._numbers)
        os.utime(self.write(file, self.text_of(letter)), (time, time))

    def move(self, path, target):
        (self.folder / "inbox" / target).parent.mkdir(exist_ok=True)
        (self.folder / "inbox" / path).rename(self.folder / "inbox" / target)

    def remove(self, path):
        (self.folder / "inbox" / path).unlink()

    def write_schema(self, names):
        types = dict.fromkeys(TEXT_FIELDS, "str | None = None") | dict.fromkeys(LIST_FIELDS, "list[Item] = []")
        types |= {"qty": "int = Field(le=999)", "code": "str", "day": "str"}
        fields = "".join(f"    {name}: {types[name]}\n" for name in names)
        self.schema(f"\nclass Item(BaseModel):\n    name: str\n\n\nclass Order(BaseModel):\n{fields}")

    def stored_rows(self):
        """The result table by id, with each child table's items as a list. An empty list is None."""
        with self.engine.connect() as connection:
            rows = {row["_id"]: dict(row) for row in connection.exec_driver_sql("SELECT * FROM orders").mappings()}
            self.columns = {*connection.exec_driver_sql("SELECT * FROM orders WHERE 1 = 0").keys()}
            tables = sa.inspect(connection).get_table_names()
            for name in (name for name in LIST_FIELDS if f"orders__{name}" in tables):
                self.columns.add(name)
                for id, item in connection.exec_driver_sql(f"SELECT _id, name FROM orders__{name} ORDER BY _position"):
                    assert id in rows, f"orders__{name} has items of {id}, which has no row"
                    rows[id].setdefault(name, []).append(item)
        return {id: row | {"_missing": bool(row.get("_missing"))} for id, row in rows.items()}

    def export_rejects(self, *flags, may_be_refused=False):
        """The lines of a new rejects file, by id."""
        path = self.folder / f"out-{next(self._numbers)}.csv"
        self.cli("rejects", "export", self.file, "-o", path, *flags, exit_code=None if may_be_refused else 0)
        header, *lines = read_cells(path) if path.exists() else [[]]
        return {line["_id"]: line for line in (dict(zip(header, line, strict=True)) for line in lines)}

    def returned_file(self, line):
        path = self.folder / f"back-{next(self._numbers)}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([line, line.values()])
        return path

    def export_changes(self, since, *flags):
        """Returns the rows, the lines of the file of deleted rows, and the id to give next time."""
        path = self.folder / f"load-{next(self._numbers)}.jsonl"
        printed = self.cli("export", self.file, "-o", path, "--nested", "--since", since, "--json", *flags).stdout
        deleted = [line for file in self.folder.glob(f"{path.stem}.*deleted.csv") for line in read_cells(file)[1:]]
        return list(map(json.loads, path.read_text().splitlines())), deleted, json.loads(printed)["next_since"]

    def in_a_process(self, *words, kill_at_statement=None):
        """Give a command in a process that `kill` can end, or that is killed before its nth SQL statement or commit.

        Returns whether it was killed.
        """
        code = self._exit_code_of_a_process(words, kill_at_statement)
        if code == 75:
            return self.in_a_process(*words, kill_at_statement=kill_at_statement)
        assert code in (0, 2, 3, -signal.SIGKILL), f"{words} exited {code}"
        return code == -signal.SIGKILL

    def _exit_code_of_a_process(self, words, kill_at_statement):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            # A fork starts with everything imported, and needs nothing of the endpoint's threads.
            self._child = os.fork()
        if not self._child:
            code = 70
            try:
                die_at_statement(kill_at_statement)
                code = self.cli(*words, exit_code=None).exit_code
            finally:
                os._exit(code)
        return os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])

    def kill(self):
        os.kill(self._child, signal.SIGKILL)
        return lambda connection: None

    def cli(self, *words, exit_code=0):
        # A server may still hold the lock of a process that was killed.
        for _ in range(200):
            if (result := super().cli(*words, exit_code=None)).exit_code != 75:
                break
        assert exit_code in (result.exit_code, None), f"{words[0]} exited {result.exit_code}: {result.output}"
        return result

    def back_up(self):
        """The whole database, as the manual says to save it."""
        url = self.engine.url
        if url.get_backend_name() == "sqlite":
            with closing(sqlite3.connect(url.database)) as database:
                database.backup(backup := sqlite3.connect(":memory:"))
            return backup
        if url.get_backend_name() == "postgresql":
            return self._client("pg_dump", "--schema", self._postgres_schema())
        return self._client("mariadb-dump", "--single-transaction", "--add-drop-database", "--databases")

    def restore(self, backup):
        url = self.engine.url
        if url.get_backend_name() == "sqlite":
            with closing(sqlite3.connect(url.database)) as database:
                backup.backup(database)
        elif url.get_backend_name() == "postgresql":
            emptying = f"DROP SCHEMA {self._postgres_schema()} CASCADE;\n".encode()
            self._client("psql", "--set", "ON_ERROR_STOP=1", script=emptying + backup)
        else:
            self._client("mariadb", script=backup)

    def _postgres_schema(self):
        return self.sql("SELECT current_schema() AS name")[0]["name"]

    def _client(self, program, *flags, script=None):
        url = self.engine.url
        login = ["-h", url.host, "-p", str(url.port or 5432), "-U", url.username]
        if program.startswith("mariadb"):
            login = ["-h", url.host, "-P", str(url.port or 3306), "-u", url.username]
        password = dict.fromkeys(("PGPASSWORD", "MYSQL_PWD"), url.password or "")
        command = [need(shutil.which(program), program), *login, *flags, url.database]
        done = subprocess.run(command, input=script, env=os.environ | password, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout


class Warehouse:
    """A copy of one table, which is kept up from `export --since` with these flags."""

    def __init__(self, team, effects, *flags):
        self._team, self._effects, self._flags = team, effects, flags
        self._rows, self._since = {}, ""

    def load(self):
        """Returns all its rows, by id."""
        rows, deleted, self._since = self._team.export_changes(self._since, *self._flags)
        gone = {id for id in self._rows for _, digest in deleted if sha256(id.encode()).hexdigest() == digest}
        self._effects["warehouse lost a row"] += len(gone)
        self._effects["warehouse changed a row"] += sum(row["_id"] in self._rows for row in rows)
        self._rows = {id: row for id, row in self._rows.items() if id not in gone} | {row["_id"]: row for row in rows}
        return self._rows
