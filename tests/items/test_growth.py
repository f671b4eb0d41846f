"""A record's work does not grow with the number of other records. benchmarks/many_items.py measures the time."""

import re

import pytest
import sqlalchemy as sa

from tests.support.statements import LINE, WITH_A_KIND, Teller, statement, transactions

pytestmark = pytest.mark.exhaustive

_RECORDS = 20
_A_PASS = re.compile(
    r"SCAN extract_(rows|records|tasks)|SEARCH (extract_(rows|records|tasks)|other) .*\(table_name=\?\)"
)


def test_no_run_passes_over_the_whole_ledger_for_each_record(project, provider):
    Teller(project, provider)
    # Each list then has a commit of its own.
    project.configure(run={"concurrency": 1})
    lines, passes = transactions(3 * _RECORDS + 1), []

    def note(connection, cursor, query, parameters, context, is_many):
        # The largest `seq` is an index's last entry.
        if query.startswith(("SELECT", "UPDATE", "DELETE")) and not query.startswith("SELECT max("):
            plan = cursor.connection.execute(f"EXPLAIN QUERY PLAN {query}", parameters[0] if is_many else parameters)
            passes.extend([query] * any(_A_PASS.search(step[-1]) for step in plan))

    def run(schema, first_line, *flags):
        project.schema(schema)
        project.records({f"s{at}": statement(lines[first_line + 3 * at :][:3]) for at in range(_RECORDS)})
        passes.clear()
        assert project.run(*flags)["accepted"] == _RECORDS
        assert 0 < len(passes) < _RECORDS, passes

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        run(LINE.replace("One transaction", "A transaction"), 0)
        run(LINE, 0, "--refresh")
        run(LINE, 1)
        run(WITH_A_KIND, 1, "--fill")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
