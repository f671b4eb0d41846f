import pytest
import sqlalchemy as sa
from alembic import command, config
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from extract.store.db import tables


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
