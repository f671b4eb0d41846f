"""What is particular to MySQL and MariaDB."""

import json
import sys

import pytest
import sqlalchemy as sa

from tests.support.project import Project


@pytest.fixture
def project(tmp_path, provider, new_mysql):
    return Project(tmp_path, provider.url, new_mysql())


@pytest.mark.parametrize("scheme", ["mysql", "mariadb"])
def test_a_plain_url_works_for_the_rows_and_for_a_source(project, scheme):
    url = project.database.replace("mysql+pymysql", scheme).partition("?")[0]
    project.configure(database=url, source={"path": None, "url": url, "query": "SELECT '😀' id, '5 from 商' text"})
    project.run()
    assert project.column("vendor") == {"😀": "商"}


def test_a_source_query_cannot_write(project):
    project.run()
    project.configure(source={"path": None, "url": project.database, "query": "DROP TABLE orders"})
    project.run("--database", "other.db", exit_code=2)
    assert list(project.rows()) == ["a"]


def test_a_missing_driver_gives_its_install_line(tmp_path, provider, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    message = Project(tmp_path, provider.url, "mysql://127.0.0.1:1/sales").run(exit_code=2)["message"]
    assert "needs the `mysql` extra" in message
    assert "pip install 'pymysql" in message


def test_a_url_with_no_database_is_refused(tmp_path, provider):
    assert "but no database" in Project(tmp_path, provider.url, "mysql://127.0.0.1:1").run(exit_code=2)["message"]


def test_an_id_or_a_text_that_does_not_fit_is_refused_before_any_request(project, provider):
    project.records({"a": "1 from Acme", "x" * 501: "2 from Acme"})
    assert "line 3: the id has 501 characters, and MySQL can index only 500" in project.run(exit_code=2)["message"]
    packet = project.sql("SELECT @@max_allowed_packet AS bytes")[0]["bytes"]
    project.records({"a": "1 from " + "😀" * (packet // 8)})
    assert "max_allowed_packet" in project.run(exit_code=2)["message"]
    assert not provider.requests


def test_a_name_that_cannot_be_a_column_is_refused(project):
    project.configure(schema="order.json")
    for name in ("mood😀", "total ", "a`b"):
        project.write("order.json", json.dumps({"properties": {name: {"type": "string"}}}))
        assert f"such as `{name}`" in project.run(exit_code=2)["message"]


def test_a_table_that_the_server_refuses_leaves_nothing_in_the_way(project):
    project.configure(schema="order.json")
    project.write("order.json", json.dumps({"properties": {f"f{n}": {"type": "string"} for n in range(900)}}))
    assert "Row size too large" in project.run(exit_code=1)["message"]
    project.configure(schema="order.py")
    assert project.run()["accepted"] == 1


def test_a_check_or_a_trigger_rejects_only_its_row(project):
    project.run()
    project.sql("ALTER TABLE orders ADD CHECK (qty <> 3)")
    project.sql(
        "CREATE TRIGGER no_four BEFORE INSERT ON orders FOR EACH ROW BEGIN "
        "IF NEW.qty = 4 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not four'; END IF; END"
    )
    project.records({id: f"{id} from Acme" for id in "345"})
    project.run()
    assert list(project.rows()) == ["5", "a"]
    assert {id: reject["reason"] for id, reject in project.rejects().items()} == dict.fromkeys("34", "database_error")


def test_a_rename_that_lacks_a_privilege_says_so_and_is_finished_once_that_is_granted(project, provider):
    schema = "class Line(BaseModel):\n    sku: str\nclass Order(BaseModel):\n    {}: list[Line]"
    url = sa.make_url(project.database)
    user, rename = url.database[:30], ("schema", "rename", project.file, "lines", "items")
    project.sql(f"CREATE USER {user}@'127.0.0.1'")
    project.sql(f"GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER ON {url.database}.* TO {user}@'127.0.0.1'")
    project.configure(database=str(url.set(username=user)))
    project.schema(schema.format("lines"))
    provider.replies({"lines": [{"sku": "A"}]})
    project.run()
    project.schema(schema.format("items"))
    assert "is half done" in project.cli(*rename, exit_code=1).stderr
    project.sql(f"GRANT DROP ON {url.database}.* TO {user}@'127.0.0.1'")
    assert "Finished" in project.cli(*rename).stdout
    assert [row["sku"] for row in project.table("orders__items")] == ["A"]
    project.sql(f"DROP USER {user}@'127.0.0.1'")
