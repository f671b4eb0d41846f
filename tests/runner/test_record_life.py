"""What each event in a record's life does, and what it costs."""

import json

import pytest

from tests.support.project import ORDER
from tests.support.provider import order_in
from tests.support.wire import error

TWO = {"a": "1 from Acme", "b": "2 from Birch"}
INVALID = {"vendor": "Acme", "qty": "many"}


def counts(summary):
    names = ("read", "carried", "accepted", "rejected", "unchanged", "skipped", "pending", "stale", "requests")
    return {name: summary[name] for name in names if summary[name]}


@pytest.fixture
def project(db_project):
    db_project.records(TWO)
    db_project.configure(run={"max_attempts": 1})
    return db_project


def test_a_rerun_and_a_reordered_file_send_nothing(project, provider):
    assert counts(project.run()) == {"read": 2, "accepted": 2, "requests": 2}
    before = project.rows()
    project.records(dict(reversed(TWO.items())))
    assert counts(project.run()) == {"read": 2, "unchanged": 2}
    assert (project.rows(), len(provider.requests)) == (before, 2)


def test_changed_text_replaces_only_that_row(project):
    project.run()
    project.records(TWO | {"b": "5 from Birch"})
    assert counts(project.run()) == {"read": 2, "accepted": 1, "unchanged": 1, "requests": 1}
    assert (project.column("qty"), project.column("_stale")) == ({"a": 1, "b": 5}, {"a": False, "b": False})


def test_a_changed_keep_column_updates_the_row_free(project):
    project.configure(source={"keep": ["shop"]})
    project.records([("a", "1 from Acme", "007")], header=("id", "text", "shop"))
    project.run()
    project.records([("a", "1 from Acme", "008")], header=("id", "text", "shop"))
    assert counts(project.run()) == {"read": 1, "unchanged": 1}
    assert project.column("shop") == {"a": "008"}


def test_a_record_that_left_the_source_is_kept_and_finished(project):
    first = project.run("--limit", "1")
    assert (first["stop_reason"], first["pending"]) == ("limit", 1)
    project.records({})
    assert counts(project.run()) == {"carried": 1, "accepted": 1, "requests": 1}
    assert project.column("qty") == {"a": 1, "b": 2}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("change", ["schema", "instructions", "examples"])
def test_only_refresh_pays_for_stale_rows(project, change):
    project.run()
    if change == "schema":
        project.schema(ORDER.replace("qty: int", "qty: int = Field(description='Boxes')"))
    else:
        project.write("examples.jsonl", '{"text": "Hello", "gold": null}')
        project.configure(**{change: "examples.jsonl"})
    project.records({"a": TWO["a"]})
    assert counts(project.run()) == {"read": 1, "unchanged": 1, "stale": 2}
    assert set(project.column("_stale").values()) == {True}
    assert project.run("--refresh", "--limit", "1")["pending"] == 1
    assert counts(project.run()) == {"read": 1, "unchanged": 1, "stale": 1}
    assert counts(project.run("--refresh")) == {"read": 1, "carried": 1, "accepted": 1, "unchanged": 1, "requests": 1}
    assert set(project.column("_stale").values()) == {False}


def test_another_model_or_setting_makes_nothing_stale(project):
    project.run("--limit", "1")
    project.configure(model={"name": "larger", "max_output_tokens": 9000})
    assert project.run("--refresh")["requests"] == 1
    assert project.column("_model") == {"a": "scripted", "b": "larger"}


def test_a_reject_is_sent_again_only_when_asked_or_changed(project, provider):
    provider.replies(INVALID)
    project.run()
    assert counts(project.run("--refresh")) == {"read": 2, "unchanged": 2}
    assert counts(project.run("--retry-rejected")) == {"read": 2, "rejected": 2, "requests": 2}
    provider.script = order_in
    project.records(TWO | {"a": "9 from Acme"})
    assert project.run()["accepted"] == 1
    assert list(project.rejects()) == ["b"]
    assert project.run("--retry-rejected")["accepted"] == 1
    assert project.rejects() == {}


@pytest.mark.exhaustive
def test_a_rejected_re_extraction_keeps_the_old_row_stale(project, provider):
    project.run()
    provider.replies(INVALID)
    project.records(TWO | {"a": "7 from Acme"})
    assert counts(project.run()) == {"read": 2, "rejected": 1, "unchanged": 1, "stale": 1, "requests": 1}
    assert (project.rows()["a"]["qty"], project.rows()["a"]["_stale"], list(project.rejects())) == (1, True, ["a"])
    project.records(TWO)
    assert counts(project.run()) == {"read": 2, "unchanged": 2}
    assert (project.rows()["a"]["_stale"], project.rejects()) == (False, {})


def test_a_looser_schema_accepts_open_rejects_free(project):
    project.schema(ORDER.replace("qty: int", "qty: int = Field(gt=1)"))
    project.run()
    project.schema(ORDER)
    assert counts(project.run()) == {"read": 2, "accepted": 1, "unchanged": 1, "stale": 2}
    assert (project.column("qty"), project.rejects()) == ({"a": 1, "b": 2}, {})


@pytest.mark.exhaustive
def test_the_id_flag_narrows_a_run(project, provider):
    assert counts(project.run("--id", "b")) == {"read": 2, "accepted": 1, "pending": 1, "requests": 1}
    assert project.run("--id", "b")["requests"] == 0
    assert project.run("--id", "b", "--refresh")["requests"] == 1
    assert provider.sent() == [TWO["b"]] * 2
    assert "no record with the id z" in project.run("--id", "z", exit_code=2)["message"]


def test_blank_text_and_repeats_are_skipped(project):
    project.records([("a", "1 from Acme"), ("b", " \n"), ("a", "1 from Acme")])
    assert counts(project.run()) == {"read": 3, "accepted": 1, "skipped": 2, "requests": 1}


def test_one_id_with_two_texts_is_rejected_before_any_request(db_project):
    clash = [("7", "2 from Acme"), ("7", "5 from Birch")]
    db_project.records(clash)
    assert counts(db_project.run()) == {"read": 2, "rejected": 1, "skipped": 1}
    reject = db_project.rejects()["7"]
    assert reject["reason"] == "duplicate_id"
    assert all(f"line {line}" in reject["problems"] for line in (2, 3))
    db_project.records(clash[::-1])
    assert counts(db_project.run("--retry-rejected")) == {"read": 2, "unchanged": 1, "skipped": 1}
    db_project.configure(source={"on_duplicate": "last"})
    assert db_project.run()["requests"] == 1
    assert (db_project.column("vendor"), db_project.rejects()) == ({"7": "Acme"}, {})


@pytest.mark.exhaustive
def test_a_record_that_the_provider_always_fails_on_is_rejected_after_three_runs(project, provider):
    provider.script = lambda seen: error(500, "Oops") if seen.record == TWO["a"] else order_in(seen)
    assert project.run(exit_code=1)["pending"] == 1
    # With nothing else succeeding, a run says nothing about the record.
    assert project.run(exit_code=1)["pending"] == 1
    project.records(TWO | {"c": "3 from Oak"})
    assert project.run(exit_code=1)["pending"] == 1
    project.records(TWO | {"d": "4 from Oak"})
    assert project.run()["rejected"] == 1
    assert project.rejects()["a"]["reason"] == "provider_error"


def test_forget_erases_a_record_everywhere_and_for_good(project, provider):
    project.schema("class Line(BaseModel):\n    sku: str\nclass Order(BaseModel):\n    lines: list[Line]")
    provider.script = lambda seen: {"lines": [{"sku": seen.record}]} if seen.nth else {"lines": seen.record}
    project.records({"secret-id": "Private Person", "b": "Public"})
    project.run()
    project.run("--retry-rejected")
    result = project.cli("forget", project.file, "secret-id", "typo")
    assert ("Erased 1 record" in result.stdout, "typo" in result.stdout) == (True, True)
    assert counts(project.run("--refresh")) == {"read": 2, "unchanged": 1, "skipped": 1}
    stored = project.dump() + repr([file.read_bytes() for file in project.folder.glob("extract.db*")])
    assert [word in stored for word in ("secret-id", "Private", "Public")] == [False, False, True]


def test_naming_a_forgotten_record_says_that_it_was_erased(db_project):
    db_project.records(TWO)
    db_project.run()
    db_project.cli("forget", db_project.file, "a")
    for command, *naming in (("run", "--id", "a"), ("show", "a")):
        assert (
            "`extract forget` erased a for good"
            in db_project.cli(command, db_project.file, *naming, exit_code=2).stderr
        )


def test_audit_days_keeps_only_each_records_last_old_attempt(project, provider):
    project.configure(run={"max_attempts": 2, "audit_days": 30})
    provider.script = lambda seen: order_in(seen) if seen.nth else INVALID
    project.run()
    offset = "" if project.database.startswith("mysql") else "+00:00"
    project.sql(f"UPDATE extract_attempts SET at = '2020-01-01 00:00:00{offset}' WHERE row_id = 'a'")
    project.run()
    left = project.sql("SELECT row_id, answer FROM extract_attempts ORDER BY row_id, id")
    assert [(row["row_id"], json.loads(row["answer"])["qty"]) for row in left] == [("a", 1), ("b", "many"), ("b", 2)]


def test_two_pipelines_share_a_database(project):
    project.run()
    project.configure(table="Other Orders")
    project.records({"a": "9 from Oak"})
    project.run()
    assert (project.column("qty"), len(project.table("Other Orders"))) == ({"a": 9}, 1)
    assert project.sql("SELECT qty FROM orders ORDER BY qty") == [{"qty": 1}, {"qty": 2}]


def test_status_counts_rows_rejects_and_runs(project):
    assert project.status()["rows"] == 0
    project.configure(model={"price": {"input": 1, "output": 2}})
    project.records(TWO | {"c": "Hello", "d": "4 from Oak"})
    summary = project.run("--limit", "3")
    project.configure(instructions="Be exact.")
    status = project.status()
    assert [status[key] for key in ("rows", "stale", "pending", "rejects")] == [2, 2, 1, {"no_match": 1}]
    (run,) = status["runs"]
    assert all(run[key] == summary[key] for key in ("run_id", "stop_reason", "accepted", "requests", "cost_usd"))
    assert "1 (1 no_match)" in project.cli("status", project.file).stdout


def test_show_prints_a_records_history(project, provider):
    project.configure(run={"max_attempts": 2}, instructions="Count boxes.")
    project.records({"a": "1 from Acme \x1b[2J"})
    provider.script = lambda seen: order_in(seen) if seen.nth else INVALID
    project.run()
    story = project.cli("show", project.file, "a").stdout
    told = (
        "accepted",
        "1 from Acme \ufffd[2J",
        '"many"',
        "qty: should be a valid integer",
        "tool mode",
        "Count boxes.",
    )
    assert [part for part in told if part not in story] == []
    assert "look like: a" in project.cli("show", project.file, "nobody", exit_code=2).stderr
