"""A kill at any statement of the migrations loses nothing, though MySQL commits each statement by itself."""

import re
from collections import Counter
from contextlib import contextmanager, suppress

import pytest
import sqlalchemy as sa

from extract import Pipeline
from extract.errors import LockedError
from extract.store.db import open_store
from tests.store.migrations import test_released_work
from tests.store.migrations.test_released_format import restore, stored_in
from tests.store.migrations.test_released_work import assert_that_every_row_is_right, finish_the_work_in_batches
from tests.store.schemas.test_table_change_kills import Killed
from tests.support.project import Project

provider, in_a_batch, at_work = test_released_work.provider, test_released_work.in_a_batch, test_released_work.at_work
WRITE = re.compile(r"\s*(CREATE|ALTER|DROP|RENAME|INSERT|REPLACE|UPDATE|DELETE)\b")


@contextmanager
def killed_after_a_new_write(earlier):
    """Cut the connection just after the first write that is not in `earlier`, and add that one to it."""
    times = Counter()

    def cut(connection, _cursor, statement, *_):
        times[statement] += 1
        if WRITE.match(statement) and (statement, times[statement]) not in earlier:
            earlier.append((statement, times[statement]))
            connection.invalidate()
            raise Killed

    sa.event.listen(sa.Engine, "after_cursor_execute", cut)
    try:
        with suppress(Killed):
            yield
    finally:
        sa.event.remove(sa.Engine, "after_cursor_execute", cut)


def upgrade(project):
    while True:
        # A server takes a moment to notice that a connection has gone.
        with suppress(LockedError), open_store(Pipeline.load(project.file), "write"):
            return


def all_that_is_stored(project):
    """Return each table's columns, indexes and rows, without the time of the upgrade and the serial numbers."""
    project.sql("UPDATE extract_pipelines SET upgrade = NULL WHERE upgrade IS NOT NULL")
    inspector = sa.inspect(sa.create_engine(project.database, poolclass=sa.NullPool))
    return {
        name: (
            [column["name"] for column in inspector.get_columns(name)],
            sorted(index["name"] for index in inspector.get_indexes(name)),
            sorted(repr(row | {"id": None}) for row in project.sql(f'SELECT * FROM "{name}"')),
        )
        for name in inspector.get_table_names()
    }


@pytest.mark.kills
@stored_in("at-work")
def test_a_migration_that_is_killed_after_each_of_its_writes_ends_as_an_unbroken_one(
    at_work, own, provider, new_database, tmp_path
):
    (folder := tmp_path / "unbroken").mkdir()
    unbroken = Project(folder, provider.url, new_database())
    restore(unbroken, own.parent)
    upgrade(unbroken)
    status, kills, is_done = unbroken.status(), [], False
    while not is_done:
        with killed_after_a_new_write(kills):
            upgrade(at_work)
            is_done = True
        if len(kills) % 10 == 0:
            # A command that only reads finishes the migration on a copy of its own.
            assert at_work.status() == status
    assert "extract_version" in kills[-1][0]
    assert all_that_is_stored(at_work) == all_that_is_stored(unbroken)
    assert len(finish_the_work_in_batches(at_work, provider)) == 4
    assert_that_every_row_is_right(at_work)
