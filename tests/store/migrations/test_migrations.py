from uuid import uuid4

import pytest
import sqlalchemy as sa
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from extract.store.db import tables
from tests.store.migrations import test_released_format
from tests.store.migrations.test_released_format import stored_in

released = test_released_format.released


@pytest.fixture
def role(released):
    """Gives the quoted name of a role with no right on any table, and the flags that connect as it."""
    name, schema = f"Team {uuid4().hex}", released.sql("SELECT current_schema() AS name")[0]["name"]
    released.sql(f'CREATE ROLE "{name}" LOGIN PASSWORD \'of-the-role\'; GRANT ALL ON SCHEMA {schema} TO "{name}"')
    url = sa.make_url(released.database).set(username=name, password="of-the-role")
    yield f'"{name}"', ("--database", url.render_as_string(hide_password=False))
    released.sql(f'DROP OWNED BY "{name}" CASCADE; DROP ROLE "{name}"')


def on_each_table(project, statement):
    for table in project.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"):
        project.sql(statement.format(table["tablename"]))


@pytest.mark.parametrize("new_database", ["sqlite", "postgres"], indirect=True)
def test_the_migrations_make_the_tables_that_a_new_database_gets(db_project):
    with sa.create_engine(db_project.database, poolclass=sa.NullPool).begin() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "extract.store:migrations")
        command.upgrade(settings, "head")
        context = MigrationContext.configure(connection, opts={"version_table": tables.version.name})
        assert context.get_current_revision() == tables.VERSION
        assert compare_metadata(context, tables.metadata) == []


def test_a_database_from_a_later_release_is_refused_untouched(db_project):
    db_project.run()
    db_project.sql("UPDATE extract_version SET version_num = '9999'")
    before = db_project.dump()
    assert "Upgrade extract" in db_project.run(exit_code=2)["message"]
    assert db_project.dump() == before


@stored_in("", kinds=["postgres"])
def test_a_role_that_may_only_read_can_do_so_before_and_after_the_upgrade_and_gains_no_other_right(released, role):
    name, as_the_role = role
    on_each_table(released, f"GRANT SELECT ON {{}} TO {name}")
    assert released.run("--dry-run", *as_the_role)["pending"] == 1
    released.run("--limit", "0")
    released.cli("export", released.file, "-o", "rows.csv", *as_the_role)
    released.cli("status", released.file, *as_the_role)
    rights = "SELECT DISTINCT privilege_type FROM information_schema.table_privileges WHERE grantee = :name"
    assert released.sql(rights, name=name.strip('"')) == [{"privilege_type": "SELECT"}]


@stored_in("", ["2.0"], ["postgres"])
def test_the_role_that_owns_the_tables_can_still_run_after_another_has_upgraded_them(released, role, provider):
    name, as_the_role = role
    on_each_table(released, f"ALTER TABLE {{}} OWNER TO {name}")
    released.run("--limit", "0")
    # A replaced row's earlier values go into a new table, which has a sequence.
    released.records({"plain": "Another text"})
    assert released.run(*as_the_role)["replaced"] == 1


@stored_in("", ["2.0"], ["postgres"])
def test_a_right_that_row_security_limits_is_not_passed_on_to_a_new_table(released, role):
    name, as_the_role = role
    on_each_table(released, f"GRANT SELECT ON {{}} TO {name}")
    released.sql("ALTER TABLE extract_records ENABLE ROW LEVEL SECURITY")
    released.run("--limit", "0")
    assert "permission denied" in released.cli("status", released.file, *as_the_role, exit_code=1).stderr


@pytest.mark.exhaustive
@stored_in("", ["2.0"], ["postgres", "sqlite"])
def test_a_view_on_a_column_that_the_upgrade_moves_is_named_with_the_fix(released):
    released.sql("CREATE VIEW progress AS SELECT record_id, state FROM extract_records")
    schema = (released.folder / "order.py").read_text(encoding="utf-8")
    released.run("--limit", "0", exit_code=None)
    released.write("order.py", schema.replace("    qty:", "    amount:"))
    # PostgreSQL refuses the upgrade itself. SQLite upgrades, and then refuses to rename any column.
    rename = ("schema", "rename", released.file, "qty", "amount")
    message = released.cli(*rename, exit_code=1).stderr
    assert "view progress" in message
    assert "Drop it, then run again" in message
    released.sql("DROP VIEW progress")
    released.cli(*rename)
