import gc
import os
from uuid import uuid4

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, Phase, settings

from extract.backends import failure_policy
from extract.config import secrets
from tests.support.needs import need
from tests.support.project import Project
from tests.support.provider import Provider
from tests.support.shortcuts import shortcuts

pytest_plugins = ["tests.support.markers"]

# Each example is a whole run, so shrinking a failure would take minutes.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    # `extract run` sets the same, but only after the tests have been collected.
    gc.set_threshold(20_000)


def pytest_collection_finish():
    # The modules and the tests stay to the end, so the collector need not go through them.
    gc.freeze()


@pytest.fixture(autouse=True)
def _shortcuts(request, monkeypatch):
    if request.node.get_closest_marker("no_shortcuts"):
        monkeypatch.delenv("EXTRACT_START_RATE", raising=False)
        yield
    else:
        with shortcuts(monkeypatch):
            yield


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    """No test can reach a real endpoint or key, and none waits long between tries."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(secrets, "_secrets", [])
    monkeypatch.setattr(failure_policy, "PATIENCE", failure_policy.Patience(first_wait=0.01))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def provider():
    scripted = Provider()
    yield scripted
    scripted.close()
    assert not scripted.broken_rules


@pytest.fixture
def project(tmp_path, provider):
    """On SQLite."""
    return Project(tmp_path, provider.url)


@pytest.fixture
def new_postgres():
    """Makes the URL of an empty PostgreSQL schema."""
    server = need(os.environ.get("EXTRACT_TEST_POSTGRES"), "a PostgreSQL URL in EXTRACT_TEST_POSTGRES")
    engine = sa.create_engine(server, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    names = []

    def new():
        names.append(f"test_{uuid4().hex}")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE SCHEMA {names[-1]}")
        return f"{server}?options=-csearch_path%3D{names[-1]}&application_name={names[-1]}"

    yield new
    with engine.connect() as connection:
        for name in names:
            connection.exec_driver_sql(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture
def new_mysql():
    """Makes the URL of an empty MariaDB or MySQL database, with defaults that would spoil ids and text."""
    server = need(os.environ.get("EXTRACT_TEST_MYSQL"), "the URL of a MariaDB or MySQL server in EXTRACT_TEST_MYSQL")
    # Otherwise the driver reads the system's certificates for each connection, which takes longer than the SQL.
    options = "?ssl_disabled=true"
    engine = sa.create_engine(server + options, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    names = []

    def new():
        names.append(f"test_{uuid4().hex}")
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {names[-1]} COLLATE latin1_swedish_ci")
        return f"{server}/{names[-1]}{options}"

    yield new
    with engine.connect() as connection:
        for name in names:
            connection.exec_driver_sql(f"DROP DATABASE {name}")


@pytest.fixture(params=["sqlite", "postgres", "mysql"])
def new_database(request):
    """Makes the `database` argument of a Project, once for each kind."""
    return (lambda: None) if request.param == "sqlite" else request.getfixturevalue(f"new_{request.param}")


@pytest.fixture
def db_project(tmp_path, provider, new_database):
    """On each kind of database in turn."""
    return Project(tmp_path, provider.url, new_database())


@pytest.fixture(params=["chat", "responses", "messages"])
def api(request, project):
    """Puts `project` on each protocol in turn."""
    project.configure(model={"api": request.param})
    return request.param
