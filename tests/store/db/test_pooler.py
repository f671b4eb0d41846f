"""PostgreSQL behind a real PgBouncer in transaction mode, with the settings that .ci/services gives it."""

import os
import threading
import time
from uuid import uuid4

import pytest
import sqlalchemy as sa

from tests.store.migrations.test_released_format import RELEASED, restore
from tests.support.needs import need
from tests.support.project import Project, orders, wait_until
from tests.support.provider import order_in
from tests.support.sheets import Sheet

pytestmark = pytest.mark.server


@pytest.fixture
def project(tmp_path, provider):
    """A project whose commands go through the pooler. Its `sql` goes to the server, and sees only what is stored."""
    pooler = need(os.environ.get("EXTRACT_TEST_PGBOUNCER"), "PgBouncer's URL in EXTRACT_TEST_PGBOUNCER")
    server, name = sa.make_url(os.environ["EXTRACT_TEST_POSTGRES"]), f"test_{uuid4().hex}"
    with sa.create_engine(server, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        project = Project(tmp_path, provider.url, str(server.set(database=name)))
        project.configure(database=str(sa.make_url(pooler).set(database=name)))
        yield project
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


def log_in_as(project, user):
    project.configure(database=str(sa.make_url(project.settings["database"]).set(username=user)))


def as_another_client(project, statement):
    engine = sa.create_engine(project.settings["database"], poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def stored(project, table="orders"):
    return {row["_id"]: row["qty"] for row in project.sql(f"SELECT _id, qty FROM public.{table}")}


def expected(count):
    return {id: number for number, id in enumerate(orders(count), 1)}


def left_on_the_server(project):
    return project.sql("""
        SELECT relname::text FROM pg_class WHERE relpersistence = 't' UNION ALL
        SELECT 'a lock' FROM pg_locks JOIN pg_database ON database = oid
            WHERE locktype = 'advisory' AND datname = current_database()
    """)


def held_back(provider, record):
    """The model's answer for this record waits for the second event. The first tells that it was asked."""
    asked, go_on = threading.Event(), threading.Event()

    def script(seen):
        if seen.record == record and not asked.is_set():
            asked.set()
            go_on.wait(120)
        return order_in(seen)

    provider.script = script
    return asked, go_on


def test_the_rows_of_a_run_after_a_dry_run_are_stored(project):
    project.records(orders(3))
    project.run("--limit", "0", "--database", project.database)
    project.run("--dry-run")
    project.run()
    assert (stored(project), left_on_the_server(project)) == (expected(3), [])


def test_every_command_works_night_after_night_through_a_pool_of_one(project, provider):
    log_in_as(project, "one_connection")
    project.configure(database=f"{project.settings['database']}?pgbouncer=true")
    for count in (30, 60):
        project.records(orders(count))
        project.run("--dry-run")
        assert project.run()["accepted"] == 30
        assert stored(project) == expected(count)
    sheet = Sheet(project, "fix.csv", "--id", "r0001").accept("r0001", qty="7")
    sheet.back("--dry-run")
    assert stored(project)["r0001"] == 1
    sheet.send()
    project.cli("forget", project.file, "r0060")
    project.cli("status", project.file)
    project.cli("export", project.file, "-o", "rows.csv")
    assert len((project.folder / "rows.csv").read_text().splitlines()) == 60
    assert (stored(project), len(provider.requests)) == (expected(59) | {"r0001": 7}, 60)
    assert left_on_the_server(project) == []


def test_what_a_dry_run_of_release_2_left_on_a_connection_takes_no_row(project):
    log_in_as(project, "one_connection")
    project.run("--limit", "0")
    as_another_client(project, "CREATE TEMP TABLE orders (LIKE orders INCLUDING ALL)")
    as_another_client(project, "SET search_path = pg_temp, public")
    project.configure(evidence=True)
    project.run()
    assert stored(project) == {"a": 2}
    assert project.sql("SELECT DISTINCT _id FROM public.orders_evidence") == [{"_id": "a"}]


def test_a_row_that_an_index_refuses_is_a_reject_and_the_lock_holds(project, provider):
    project.run("--limit", "0")
    project.sql("ALTER TABLE orders ADD UNIQUE (qty)")
    project.configure(run={"concurrency": 1})
    project.records({"a": "2 from Acme", "b": "2 from Bolt", "c": "3 from Acme"})
    held = []
    provider.script = lambda seen: held.append(left_on_the_server(project)) or order_in(seen)
    project.run()
    assert (stored(project), list(project.rejects())) == ({"a": 2, "c": 3}, ["b"])
    assert held == [[{"relname": "a lock"}]] * 3


def test_a_commit_that_fails_leaves_no_lock_with_the_pooler(project):
    project.run()
    project.sql("ALTER TABLE orders ADD UNIQUE (qty) DEFERRABLE INITIALLY DEFERRED")
    project.records({"b": "2 from Bolt"})
    assert "orders_qty_key" in project.run(exit_code=1)["message"]
    assert (stored(project), left_on_the_server(project)) == ({"a": 2}, [])


def test_a_run_that_waits_for_a_model_holds_up_no_vacuum_and_no_change_to_a_table(project, provider):
    holding = """
        SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
            AND backend_type = 'client backend'
            AND (backend_xmin IS NOT NULL OR pid IN (SELECT pid FROM pg_locks WHERE locktype = 'relation'))
    """
    provider.script = lambda seen: wait_until(lambda: not project.sql(holding), 10) or order_in(seen)
    assert project.run()["requests"] == 1


def test_a_session_that_the_server_ends_stops_the_run_and_the_next_goes_on(project, provider):
    def script(seen):
        if seen.record == "10 from Acme" and not seen.nth:
            ours = "datname = current_database() AND pid <> pg_backend_pid()"
            project.sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {ours}")
        return order_in(seen)

    provider.script = script
    project.records(orders(20))
    assert project.run(exit_code=1)["stop_reason"] == "database"
    project.run()
    assert stored(project) == expected(20)


def test_an_earlier_releases_database_is_read_and_upgraded(project, provider):
    restore(project, RELEASED / "2.0")
    log_in_as(project, "one_connection")
    before = project.dump()
    assert (project.rows().keys(), project.dump()) == ({"plain", "corrected"}, before)
    assert project.run("--limit", "0")["stale"] == 0
    assert (stored(project), provider.requests) == ({"plain": 2, "corrected": 7}, [])


def test_a_pooler_in_statement_mode_is_refused_before_anything_changes(project, provider):
    log_in_as(project, "by_statement")
    assert "transaction or session mode" in project.run(exit_code=2)["message"]
    assert (project.dump(), provider.requests) == ("{}", [])


@pytest.mark.kills
def test_a_second_run_of_the_table_is_refused_while_another_table_and_a_dry_run_go_on(project, provider):
    project.records(orders(20))
    asked, go_on = held_back(provider, "10 from Acme")
    first = project.start()
    try:
        assert asked.wait(60)
        project.run(exit_code=75)
        project.run("--dry-run")
        project.configure(table="others")
        project.run()
    finally:
        go_on.set()
    first.communicate(timeout=60)
    assert (first.returncode, stored(project), stored(project, "others")) == (0, expected(20), expected(20))


@pytest.mark.kills
def test_a_killed_run_leaves_no_lock_and_the_next_goes_on(project, provider):
    project.records(orders(20))
    project.configure(run={"concurrency": 1})
    asked, go_on = held_back(provider, "10 from Acme")
    process = project.start()
    assert asked.wait(60)
    process.kill()
    process.communicate()
    go_on.set()
    wait_until(lambda: not left_on_the_server(project), 10)
    project.run()
    assert (stored(project), len(provider.requests)) == (expected(20), 21)


@pytest.mark.kills
def test_a_killed_dry_run_leaves_no_temporary_table(project, provider):
    provider.replies({"vendor": "Acme", "qty": "many"})
    project.run()
    # A reject is validated again in the middle of a dry run.
    project.schema("""
        class Order(BaseModel):
            qty: int

            @field_validator("qty", mode="before")
            @classmethod
            def kill(cls, qty):
                import os
                return os.kill(os.getpid(), 9) if qty == "many" else qty
    """)
    process = project.start("--dry-run")
    process.communicate(timeout=60)
    assert process.returncode == -9
    wait_until(lambda: not left_on_the_server(project), 10)
    assert as_another_client(project, "SHOW search_path") == [('"$user", public',)]


@pytest.mark.kills
def test_a_slow_model_outlasts_the_poolers_limit_on_idle_transactions(project, provider):
    provider.script = lambda seen: time.sleep(7) or order_in(seen)
    project.run()
    assert stored(project) == {"a": 2}
