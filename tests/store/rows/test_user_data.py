"""What a user has added to the result tables outlasts a row's deletion, and their foreign keys hold."""

import pytest

from tests.support.project import orders
from tests.support.sheets import Sheet

WITH_ITEMS = """
class Item(BaseModel):
    name: str

class Order(BaseModel):
    qty: int
    items: list[Item] = []
"""
# Each a type, and a value of it in SQL.
TYPED = {
    "sqlite": [("BLOB", "x'00ff'"), ("REAL", "0.1 + 0.2"), ("", "7")],
    "postgresql": [("bytea", "'\\x00ff'"), ("int[]", "'{1,2}'"), ("jsonb", "'[1]'"), ("interval", "'36 hours'")],
    "mysql": [("BLOB", "x'00ff'"), ("BIT(3)", "5"), ("TIME", "'36:00:00'"), ("DECIMAL(30, 2)", "1.10")],
}


def mirror(project):
    project.configure(source={"on_missing": "delete"})
    project.records(orders(3))
    project.run()
    return project


def leave_and_return(project, **texts):
    project.records(orders(2))
    project.run()
    assert "r0003" not in project.rows()
    project.records(orders(3) | texts)
    project.run()


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("texts", [{}, {"r0003": "9 from Acme"}], ids=["as it was", "changed"])
def test_a_row_that_returns_has_the_users_values_of_any_type(db_project, texts):
    project = mirror(db_project)
    kind = project.database.split(":")[0].split("+")[0]
    typed = [("TEXT", "'paid'"), ("DATE", "'2026-03-01'"), ("BOOLEAN", "true"), *TYPED[kind]]
    for number, (sql_type, value) in enumerate(typed):
        project.sql(f'ALTER TABLE orders ADD COLUMN "my {number}" {sql_type}')
        project.sql(f"""UPDATE orders SET "my {number}" = {value} WHERE _id = 'r0003'""")
    stored = "STORED" if kind == "postgresql" else "VIRTUAL"
    project.sql(f"ALTER TABLE orders ADD COLUMN twice BIGINT GENERATED ALWAYS AS (qty * 2) {stored}")
    names = ", ".join(f'"my {number}"' for number in range(len(typed)))
    before = project.sql(f"SELECT {names} FROM orders ORDER BY _id")
    leave_and_return(project, **texts)
    assert project.sql(f"SELECT {names} FROM orders ORDER BY _id") == before


def test_an_item_keeps_the_users_values_for_as_long_as_it_is_the_same(db_project, provider):
    db_project.schema(WITH_ITEMS)
    provider.script = lambda seen: {"qty": 1, "items": [{"name": "bolt"}, {"name": seen.record[0]}]}
    project = mirror(db_project)
    project.sql("ALTER TABLE orders__items ADD COLUMN shelf TEXT")
    project.sql("UPDATE orders__items SET shelf = name")
    shelves = "SELECT shelf FROM orders__items WHERE _id = 'r0003' ORDER BY _position"
    leave_and_return(project)
    assert project.sql(shelves) == [{"shelf": "bolt"}, {"shelf": "3"}]
    project.records(orders(3) | {"r0003": "9 from Acme"})
    project.run()
    assert project.sql(shelves) == [{"shelf": "bolt"}, {"shelf": None}]


def test_forget_erases_the_users_values_of_a_deleted_row(project):
    mirror(project).sql("ALTER TABLE orders ADD COLUMN mine TEXT")
    project.sql("UPDATE orders SET mine = 'private' WHERE _id = 'r0003'")
    project.records(orders(2))
    project.run()
    assert "private" in project.dump()
    project.cli("forget", project.file, "r0003")
    assert "private" not in project.dump()


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("rule", ["ON DELETE RESTRICT", "", "DEFERRABLE INITIALLY DEFERRED"])
def test_on_sqlite_a_row_that_another_table_refers_to_is_not_deleted(project, rule):
    mirror(project).sql(f"CREATE TABLE payments (paid TEXT REFERENCES orders (_id) {rule})")
    project.sql("INSERT INTO payments VALUES ('r0001')")
    project.records({"r0003": "3 from Acme", "new": "4 from Acme"})
    summary = project.run("--allow-missing", exit_code=3)
    assert "1 record that left the source. The first is r0001" in summary["message"]
    assert list(project.rows()) == ["new", "r0001", "r0003"]


def test_on_sqlite_a_dismissal_does_not_delete_a_row_that_another_table_refers_to(project):
    project.run()
    project.sql("CREATE TABLE payments (paid TEXT REFERENCES orders (_id) ON DELETE RESTRICT)")
    project.sql("INSERT INTO payments VALUES ('a')")
    sheet = Sheet(project, "rejects.csv", "--id", "a")
    sheet["a"]["_action"] = "dismiss"
    sheet.back(exit_code=3)
    assert list(project.rows()) == ["a"]
