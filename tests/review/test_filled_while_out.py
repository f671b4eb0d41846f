"""`run --fill` changes a row that is out with a reviewer."""

import pytest

from tests.review.test_sampled import counts
from tests.store.review.test_checked import checked, labels
from tests.support.sheets import Sheet
from tests.support.tickets import order_with, values, with_rows

WITH_CITY = order_with("vendor: str", "qty: int", "city: str")


@pytest.fixture
def table(db_project, provider):
    return with_rows(db_project, provider, 2)


@pytest.mark.exhaustive
@pytest.mark.parametrize("has_the_column", [False, True])
def test_accepting_keeps_the_filled_values_and_does_not_vouch_for_them(table, has_the_column):
    if has_the_column:
        table.schema(WITH_CITY)
    sheet = Sheet(table, "out.csv", "--id", "r0001", "--id", "r0002")
    table.schema(WITH_CITY)
    table.run("--fill")
    sheet.accept("r0001").accept("r0002", qty="9").back()
    assert values(table, "qty", "city", "_stale", "_corrected") == {
        "r0001": (1, "Oslo1", False, False),
        "r0002": (9, "Oslo2", False, True),
    }
    assert (checked(table), labels(table), table.run("--fill")["requests"]) == (set(), {}, 0)
    assert "2 already imported" in sheet.send()


@pytest.mark.exhaustive
def test_exporting_again_shows_the_filled_values_and_either_file_decides(table):
    old = Sheet(table, "old.csv", "--sample", 2)
    table.schema(WITH_CITY)
    table.run("--fill")
    new = Sheet(table, "new.csv", "--sample", 2)
    assert new["r0001"]["city"].endswith("Oslo1")
    assert new.rows == Sheet(table, "again.csv", "--sample", 2).rows
    assert Sheet(table, "named.csv", "--id", "r0001").rows == [new["r0001"]]
    new.accept("r0001").back()
    old["r0002"]["_action"] = "dismiss"
    old.back()
    assert (checked(table), counts(table)) == ({"r0001"}, [1, 2, 0, 0])
    assert "has changed since" in new.accept("r0002").back(exit_code=3)


@pytest.mark.exhaustive
def test_of_two_keys_for_one_row_in_one_file_only_the_first_is_taken(table):
    old = Sheet(table, "old.csv", "--id", "r0001").accept("r0001", qty="8")
    table.schema(WITH_CITY)
    table.run("--fill")
    new = Sheet(table, "new.csv", "--id", "r0001").accept("r0001", qty="9")
    new.rows.append(old["r0001"] | {"city": "Rome"})
    assert "Row 2 is about the same record" in new.back(exit_code=3)
    assert values(table, "qty", "city")["r0001"] == (9, "Oslo1")
