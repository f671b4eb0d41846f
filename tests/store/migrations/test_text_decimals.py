"""The decimals that releases 1.0 and 2.0 held as text become numbers, and nothing else changes."""

import json
import os
from decimal import Decimal
from itertools import count

import pytest
import sqlalchemy as sa

from extract.store.db import tables
from tests.store.make_release import ANSWER, RELEASED
from tests.store.migrations.test_released_format import restore, stored_in
from tests.store.schemas.test_table_change_kills import killed_at, once_unlocked
from tests.support.exports import exported
from tests.support.kills import killer
from tests.support.project import Project

LONG = "12345678901234567.89"
TOTALS = {"corrected": "1000.00", "plain": "9.50"}
PRICES = ["9.50", "1000.00", "250.25", "-20.10", "100", f"{'7' * 50}.5", f"0.{'0' * 40}1"]
TRIGGER = "CREATE TRIGGER {name} AFTER {event} ON orders FOR EACH ROW BEGIN INSERT INTO audit VALUES ({row}._id); END"
held_as_text = pytest.mark.parametrize("new_database", ["sqlite", "mysql"], indirect=True)


def kind_of(project):
    return sa.make_url(project.database).get_backend_name()


def with_money(project, release=RELEASED / "2.0"):
    """Restore the release's database, with more amounts in the form in which it stored them."""
    restore(project, release)
    sql_type = {"sqlite": "TEXT", "mysql": "LONGTEXT", "postgresql": "numeric"}[kind_of(project)]
    project.sql(f"ALTER TABLE orders ADD COLUMN total {sql_type}")
    kinds = json.loads(project.sql("SELECT kinds FROM extract_tables WHERE name = 'orders'")[0]["kinds"])
    kinds = json.dumps(kinds | {"total": "decimal"})
    project.sql("UPDATE extract_tables SET kinds = :kinds WHERE name = 'orders'", kinds=kinds)
    for id, total in TOTALS.items():
        project.sql(f"UPDATE orders SET total = '{total}' WHERE _id = '{id}'")
    for position, price in enumerate(PRICES, 1):
        project.sql(f"INSERT INTO orders__lines VALUES ('plain', {position}, 'more', '{price}')")
    # This record was pending, and would be sent.
    source = project.folder / "input.csv"
    source.write_text(source.read_text().replace("retried,The order retried\n", ""))
    project.sql("DELETE FROM extract_records WHERE record_id = 'retried'")
    return project


def add_the_users_own(project):
    key, prefix = "TEXT", ""
    if kind_of(project) == "mysql":
        (of_the_id,) = project.sql("SHOW FULL COLUMNS FROM orders WHERE Field = '_id'")
        key, prefix = f"VARCHAR(500) COLLATE {of_the_id['Collation']}", "(20)"
    for statement in (
        "ALTER TABLE orders ADD COLUMN booked VARCHAR(30) DEFAULT 'no, total TEXT 100%'",
        "UPDATE orders SET booked = 'yes' WHERE _id = 'plain'",
        f"CREATE TABLE payments (paid {key}, FOREIGN KEY (paid) REFERENCES orders (_id) ON DELETE CASCADE)",
        "INSERT INTO payments VALUES ('plain')",
        "CREATE VIEW large AS SELECT _id FROM orders WHERE total > 100",
        "CREATE TABLE archive AS SELECT * FROM orders WHERE 1 = 0",
        "CREATE VIEW ever AS SELECT * FROM orders UNION ALL SELECT * FROM archive",
        f"CREATE INDEX by_total ON orders (total{prefix})",
        f"CREATE UNIQUE INDEX by_price ON orders__lines (_id, price{prefix})",
        "CREATE TABLE audit (id TEXT)",
    ):
        project.sql(statement)
    if kind_of(project) != "postgresql":
        for event, row in (("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD")):
            project.sql(TRIGGER.format(name=f"on_{event}", event=event, row=row))


def column(project, query):
    return [value for row in project.sql(query) for value in row.values()]


def check_the_digits(project):
    assert {row["_id"]: row["total"] for row in exported(project, "rows.csv")} == TOTALS
    lines = exported(project, "lines.csv", "--table", "orders__lines")
    assert [line["price"] for line in lines] == [LONG, LONG, *PRICES]


def check_the_numbers(project):
    assert column(project, "SELECT _id FROM orders WHERE total > 100") == ["corrected"]
    assert column(project, "SELECT max(total) FROM orders") == [1000]
    plain = "SELECT _position FROM orders__lines WHERE _id = 'plain'"
    assert column(project, f"{plain} ORDER BY price") == [4, 7, 1, 5, 3, 2, 0, 6]
    assert column(project, f"{plain} AND price > 100 ORDER BY _position") == [0, 2, 3, 6]


def check_the_users_own(project):
    assert column(project, "SELECT booked FROM ever ORDER BY _id") == ["no, total TEXT 100%", "yes"]
    assert column(project, "SELECT * FROM large") == ["corrected"]
    assert (column(project, "SELECT * FROM payments"), column(project, "SELECT * FROM audit")) == (["plain"], [])
    inspector = sa.inspect(sa.create_engine(project.database, poolclass=sa.NullPool))
    indexes = [index for name in ("orders", "orders__lines") for index in inspector.get_indexes(name)]
    assert [(index["name"], bool(index["unique"])) for index in indexes] == [("by_total", False), ("by_price", True)]
    assert [key["referred_table"] for key in inspector.get_foreign_keys("payments")] == ["orders"]


@pytest.mark.quick_cases(1)
@stored_in("")
def test_a_run_makes_numbers_of_text_decimals_with_no_request_and_keeps_all_that_the_user_added(
    own, db_project, provider
):
    project = with_money(db_project, own.parent)
    add_the_users_own(project)
    rows = project.rows()
    check_the_digits(project)
    before = project.dump()
    project.run("--dry-run")
    assert project.dump() == before
    for _ in range(2):
        summary = project.run()
        assert ([summary[key] for key in ("requests", "stale", "pending")], provider.requests) == ([0, 0, 0], [])
        assert project.rows() == rows
        check_the_numbers(project)
        check_the_digits(project)
        check_the_users_own(project)
    provider.script = lambda seen: ANSWER
    project.records({"new": "The order new"})
    project.run()
    assert project.table("orders__lines")[1]["price"] == Decimal(LONG)
    assert column(project, "SELECT booked FROM orders WHERE _id = 'new'") == ["no, total TEXT 100%"]
    assert set(column(project, "SELECT * FROM audit")) == (set() if kind_of(project) == "postgresql" else {"new"})


@pytest.mark.quick_cases(1)
@held_as_text
@pytest.mark.parametrize(
    ("price", "cause"), [("n/a", "`price` holds 'n/a' for the id plain"), ("9.5", "9.5 and 9.50 are the same")]
)
def test_a_value_that_cannot_become_a_number_is_named_and_stays_as_it_is(db_project, price, cause):
    project = with_money(db_project)
    add_the_users_own(project)
    project.sql(f"INSERT INTO orders__lines VALUES ('plain', 99, 'typed', '{price}')")
    assert cause in project.run(exit_code=1)["message"]
    assert column(project, "SELECT price FROM orders__lines WHERE _position > 0 ORDER BY _position") == [*PRICES, price]
    project.sql("DELETE FROM orders__lines WHERE _position = 99")
    project.run()
    check_the_numbers(project)
    check_the_digits(project)


def test_sqlite_keeps_rowids_generated_columns_and_a_row_that_now_fails_a_check(project):
    with_money(project)
    project.sql("ALTER TABLE orders ADD COLUMN doubled AS (total * 2) CHECK (total > 10 OR _id <> 'plain')")
    project.sql("UPDATE orders SET rowid = rowid + 70")
    rowids = column(project, "SELECT rowid FROM orders ORDER BY _id")
    project.run()
    assert column(project, "SELECT rowid FROM orders ORDER BY _id") == rowids
    assert column(project, "SELECT doubled FROM orders ORDER BY total") == [19, 2000]


@held_as_text
def test_a_column_that_the_user_derived_from_the_text_stays(db_project):
    project = with_money(db_project)
    project.sql("ALTER TABLE orders ADD COLUMN amount DECIMAL(30, 2) AS (CAST(total AS DECIMAL(30, 2))) VIRTUAL")
    project.sql("CREATE INDEX by_amount ON orders (amount)")
    project.run()
    check_the_numbers(project)
    assert column(project, "SELECT amount FROM orders WHERE amount > 0 ORDER BY amount") == [9.5, 1000]


def test_mysql_keeps_a_columns_default_and_comment(tmp_path, provider, new_mysql):
    project = with_money(Project(tmp_path, provider.url, new_mysql()))
    project.sql("ALTER TABLE orders MODIFY total VARCHAR(40) NOT NULL DEFAULT '0' COMMENT 'With 20% VAT, it''s said'")
    project.run()
    check_the_numbers(project)
    (found,) = project.sql("SHOW FULL COLUMNS FROM orders LIKE 'total'")
    assert (found["Null"], Decimal(found["Default"]), found["Comment"]) == ("NO", 0, "With 20% VAT, it's said")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(a TEXT, b TEXT, ab TEXT)", "(a REAL, b TEXT, ab TEXT)"),
        ("(x TEXT DEFAULT ', a TEXT', \"a\" varchar (9) NOT NULL)", "(x TEXT DEFAULT ', a TEXT', \"a\" REAL NOT NULL)"),
        ("(x INT, -- it's, a TEXT\n [a] TEXT /* , a TEXT */)", "(x INT, -- it's, a TEXT\n [a] REAL /* , a TEXT */)"),
        ('("x, a TEXT" TEXT, "say ""€""" TEXT)', '("x, a TEXT" TEXT, "say ""€""" REAL)'),
        ("(a TEXT CHECK (CAST(a AS TEXT) <> ''))", "(a REAL CHECK (CAST(a AS TEXT) <> ''))"),
    ],
)
def test_only_the_columns_type_changes_in_sqlites_statement(before, after):
    from extract.store.adoption.decimals import with_types

    assert with_types(f"CREATE TABLE t {before}", ["a", 'say "€"'], "REAL") == f"CREATE TABLE t {after}"


@pytest.mark.kills
@held_as_text
def test_a_kill_at_any_statement_of_the_upgrade_loses_nothing(tmp_path, provider, new_database):
    """Each kill comes later than the last, in a database that all the earlier ones have hit."""
    project = with_money(Project(tmp_path, provider.url, new_database()))
    add_the_users_own(project)
    with killer() as kill_at:
        # test_migration_kills.py comes to every write of the migrations, so here some of their statements will do.
        for statement in count(10, 10):
            if column(project, "SELECT version_num FROM extract_version") == [tables.VERSION]:
                break
            assert kill_at(statement, "run", project.file, "--limit", "0")
        check_the_digits(project)
        for statement in count(1):
            assert kill_at(statement, "run", project.file, "--limit", "0")
            if not isinstance(column(project, "SELECT price FROM orders__lines")[0], str):
                break
            if statement % 5 == 0:
                check_the_digits(project)
        assert not kill_at(0, "run", project.file)
    assert provider.requests == []
    check_the_numbers(project)
    check_the_digits(project)
    check_the_users_own(project)


@pytest.mark.kills
@held_as_text
def test_a_kill_just_before_or_after_a_change_to_a_table_loses_nothing(tmp_path, provider, new_database):
    for moment in count():
        (folder := tmp_path / str(moment)).mkdir()
        project = with_money(Project(folder, provider.url, new_database()))
        add_the_users_own(project)
        os.chdir(folder)
        with killed_at(moment) as came:
            project.run()
        if not came:
            break
        check_the_digits(project)
        once_unlocked(project, "run", project.file)
        check_the_numbers(project)
        check_the_digits(project)
        check_the_users_own(project)
    assert (moment >= 4, provider.requests) == (True, [])
