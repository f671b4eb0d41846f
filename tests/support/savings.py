"""A pytest plugin that spares the tests work which proves nothing new.

A command in a process of its own is as a user has it, and so are those of the tests in `UNAIDED`.
"""

import gc

import pytest
import sqlalchemy as sa
from sqlalchemy.util import LRUCache

from extract.backends import pacer
from extract.cli import forced_exit

# They are about signals, or about runs side by side.
UNAIDED = ("tests/runner/test_stops.py", "tests/store/test_sharing.py", "tests/test_api.py")
# Nothing in them depends on the pace, and a run's gentle start would be most of their time.
UNPACED = ("tests/backends/llm/", "tests/evaluation/", "tests/rejects/", "tests/report/", "tests/schema/")
# At the end, each would keep one worker busy long after the others.
LONGEST = ("tests/runner/test_ray.py::test_on_real_clusters", "tests/test_renaming.py::test_3000_rows")


class _CompiledStatements:
    """SQLAlchemy's cache of compiled statements, shared between engines. Each command makes an engine of its own."""

    def __init__(self):
        self._cache = LRUCache(1000)

    def get(self, key):
        return self._cache.get(self._for_any_engine(*key))

    def __setitem__(self, key, compiled):
        self._cache[self._for_any_engine(*key)] = compiled

    @staticmethod
    def _for_any_engine(dialect, *statement):
        return type(dialect), dialect.server_version_info, dialect._json_serializer, *statement

    def use_for(self, connection):
        connection.execution_options(compiled_cache=self)


_compiled = _CompiledStatements()


@pytest.fixture(autouse=True)
def _savings(request):
    if request.node.nodeid.startswith(UNAIDED):
        yield
        return
    with pytest.MonkeyPatch.context() as patch:
        # The watcher is a second Python process for each command, and all that it could do here is end pytest.
        patch.setattr(forced_exit, "_start_watcher", lambda stack: None)
        if request.node.nodeid.startswith(UNPACED):
            patch.setattr(pacer, "_START_RATE", 1000.0)
        sa.event.listen(sa.Engine, "engine_connect", _compiled.use_for)
        yield
        sa.event.remove(sa.Engine, "engine_connect", _compiled.use_for)


def pytest_configure():
    # `extract run` sets the same, but only after the tests have been collected.
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(LONGEST))


def pytest_collection_finish():
    # The modules and the tests stay to the end, so the collector need not go through them.
    gc.freeze()
