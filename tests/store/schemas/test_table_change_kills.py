"""A kill in the middle of a change to the tables, which MySQL cannot roll back."""

import re
from contextlib import contextmanager, suppress
from itertools import count

import pytest
import sqlalchemy as sa

from tests.support.project import Project
from tests.support.sheets import Sheet

SCHEMA = """
class Stop(BaseModel):
    {zip}: str

class Line(BaseModel):
    sku: str
    stops: list[Stop]

class Order(BaseModel):
    {vendor}: str
    {lines}: list[Line]
"""
CHANGE = re.compile(r'\s*(CREATE|ALTER|DROP) TABLE [`"]?(orders|extract_renaming|extract_version)')
NAMES = {"zip": "zip", "vendor": "vendor", "lines": "lines"}


class Killed(BaseException):
    pass


@contextmanager
def killed_at(number):
    """The connection is cut as by a kill: just before the nth CREATE, ALTER or DROP, or just after it.

    The list that it gives is empty if the command ended first.
    """
    moments, came = count(), []

    def cut(connection, _cursor, statement, *_):
        if CHANGE.match(statement) and next(moments) == number:
            came.append(statement)
            connection.invalidate()
            raise Killed

    events = ("before_cursor_execute", "after_cursor_execute")
    for event in events:
        sa.event.listen(sa.Engine, event, cut)
    try:
        with suppress(Killed):
            yield came
    finally:
        for event in events:
            sa.event.remove(sa.Engine, event, cut)


def once_unlocked(project, *words):
    """A server takes a moment to notice that a connection has gone."""
    while (result := project.cli(*words, exit_code=None)).exit_code == 75:
        pass
    assert result.exit_code == 0, result.output


@pytest.fixture
def each_kill(tmp_path, provider, new_database):
    """For each moment: a project that `prepare` has set up, whose command was killed there, and that has run again."""

    def each_kill(prepare, *command):
        for number in count():
            (folder := tmp_path / str(number)).mkdir()
            project = Project(folder, provider.url, new_database())
            project.schema(SCHEMA.format(**NAMES))
            project.configure(evidence=True)
            provider.replies({"vendor": "Acme", "lines": [{"sku": "from", "stops": [{"zip": "2"}]}]})
            prepare(project)
            provider.sent()
            with killed_at(number) as came:
                project.cli(*(project.file if word == "FILE" else word for word in command))
            if not came:
                assert number > 1
                return
            yield project

    return each_kill


def corrected(project):
    project.run()
    Sheet(project, "fix.csv", "--id", "a").accept("a", vendor="Mine").back()


def held(project, child="orders__lines"):
    (row,), (line,) = project.table(), project.table(child)
    fields = {key: each for key, each in (row | line).items() if key[0] != "_"}
    return fields, row["_stale"], [each["quote"] for each in project.table("orders_evidence")]


WHOLE = {"vendor": "Mine", "sku": "from", "stops": [{"zip": "2"}]}


@pytest.mark.kills
def test_a_kill_in_a_first_run_loses_nothing(each_kill):
    for project in each_kill(lambda project: None, "run", "FILE"):
        once_unlocked(project, "run", project.file)
        assert held(project) == (WHOLE | {"vendor": "Acme"}, False, ["from", "2", "Acme"])


@pytest.mark.kills
def test_a_kill_while_columns_are_added_loses_nothing(each_kill, provider):
    def prepare(project):
        corrected(project)
        project.schema(SCHEMA.format(**NAMES) + "    city: str\n    land: str\n")

    for project in each_kill(prepare, "run", "FILE"):
        once_unlocked(project, "run", project.file)
        assert held(project) == (WHOLE | {"city": None, "land": None}, True, ["from", "2"])
        assert (provider.sent(), project.rejects()) == ([], {})


@pytest.mark.kills
def test_a_kill_in_a_rebuild_loses_nothing(each_kill, provider):
    def prepare(project):
        corrected(project)
        for table in ("orders", "orders_evidence"):
            project.sql(f"DROP TABLE {table}")

    for project in each_kill(prepare, "run", "FILE"):
        # An empty table must not pass for the result.
        assert project.cli("export", project.file, "-o", "rows.csv", exit_code=None).exit_code in (1, 2)
        once_unlocked(project, "run", project.file)
        assert (held(project), provider.sent()) == ((WHOLE, False, ["from", "2"]), [])


@pytest.mark.kills
@pytest.mark.parametrize(("old", "new"), [("vendor", "seller"), ("lines", "items")])
def test_a_kill_in_a_rename_after_a_run_that_has_added_the_new_name_loses_nothing(each_kill, provider, old, new):
    def prepare(project):
        corrected(project)
        project.schema(SCHEMA.format(**NAMES | {old: new}))
        project.run()

    for project in each_kill(prepare, "schema", "rename", "FILE", old, new):
        # Elsewhere the rename was rolled back, and has to be given again.
        is_finished_by_a_run = project.database.startswith("mysql")
        once_unlocked(
            project, *["run", project.file] if is_finished_by_a_run else ["schema", "rename", project.file, old, new]
        )
        expected = {new if key == old else key: each for key, each in WHOLE.items()}
        assert held(project, f"orders__{new if old == 'lines' else 'lines'}") == (expected, False, ["from", "2"])
        assert ("extract_renaming" in project.dump(), provider.sent()) == (False, [])
