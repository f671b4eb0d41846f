import pytest


@pytest.fixture
def tickets(db_project):
    """A source table in the same database as the results."""
    db_project.sql("CREATE TABLE tickets (no INTEGER, body TEXT)")
    db_project.sql("INSERT INTO tickets VALUES (1, '2 from Acme \\:x'), (2, NULL), (3, '5 from Birch')")
    db_project.configure(source={"path": None, "url": db_project.database, "id": "no", "text": "body"})
    return db_project


def test_a_querys_rows_are_records(tickets):
    tickets.configure(source={"query": "SELECT * FROM tickets WHERE body LIKE '% :x' OR no = 2"})
    assert tickets.run()["skipped"] == 1
    assert tickets.column("qty") == {"1": 2}


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT no FROM tickets", "`source.query` has no column `body`. It has: no."),
        ("SELECT * FROM nowhere", "nowhere"),
        ("DELETE FROM tickets RETURNING no, body", "one SELECT statement that writes nothing"),
        ("DROP TABLE tickets", "one SELECT statement that writes nothing"),
    ],
)
def test_a_bad_query_changes_nothing(tickets, query, said):
    tickets.configure(source={"query": query})
    assert said in tickets.run(exit_code=2)["message"]
    assert len(tickets.sql("SELECT * FROM tickets")) == 3


def test_a_missing_sqlite_file_is_not_created(project):
    project.configure(source={"path": None, "url": "sqlite:///crm.db", "query": "SELECT 1"})
    assert "There is no SQLite file at" in project.run(exit_code=2)["message"]
    assert not (project.folder / "crm.db").exists()


def test_the_sources_password_is_never_shown(project, new_postgres):
    url = new_postgres().replace("postgres@", "nobody:hunter2-secret@")
    project.configure(source={"path": None, "url": url, "query": "SELECT 1"})
    summary = project.run(exit_code=2)
    assert "nobody:***@" in summary["message"]
    assert "hunter2" not in str(summary)
