"""What belonged to a removed field, an earlier text or a retried row does not come back."""

import pytest

from tests.support.exports import exported
from tests.support.sheets import Sheet

FIELDS = {
    "vendor": "str",
    "city": "str | None = None",
    "town": "str | None = None",
    "place": "str | None = None",
    "price": "Decimal | None = None",
    "lines": "list[Line] = []",
}


def with_fields(project, *names):
    fields = "".join(f"    {name}: {FIELDS[name]}\n" for name in ("vendor", *names))
    project.schema(f"class Line(BaseModel):\n    item: str\n\nclass Order(BaseModel):\n{fields}")


def start(project, provider, *names, **source):
    """A text is a vendor's name, from which the model makes the other values."""

    def script(seen):
        vendor = seen.record.split()[0]
        answer = {"vendor": vendor, "city": f"{vendor} City", "price": "9.50", "lines": [{"item": f"{vendor} pin"}]}
        answer |= {} if vendor == "Bolt" else {"town": f"{vendor} Town"}
        return {name: value for name, value in answer.items() if f"'{name}'" in str(seen.body["tools"])}

    provider.script = script
    with_fields(project, *names)
    project.configure(schema="order.py:Order", source=source)
    night(project, a="Acme", b="Bolt")


def night(project, *flags, **records):
    project.records(records)
    return project.run(*flags)


def correct(project, id, **cells):
    Sheet(project, "fix.csv", "--id", id).accept(id, **cells).back()


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("at_first", [("city", "town"), ("city",)], ids=["both fields", "town came later"])
def test_a_renamed_field_gets_nothing_of_a_removed_one_that_had_its_name(db_project, provider, at_first):
    project = db_project
    start(project, provider, *at_first)
    correct(project, "a", city="Dead")
    with_fields(project, "town")
    project.run("--fill")
    with_fields(project, "city")
    project.cli("schema", "rename", project.file, "town", "city")
    assert project.column("city") == {"a": "Acme Town", "b": None}
    assert project.column("_corrected") == {"a": False, "b": False}
    project.sql("DROP TABLE orders")
    project.run()
    assert project.column("city") == {"a": "Acme Town", "b": None}
    assert project.run("--refresh", "--id", "a")["accepted"] == 1
    assert project.column("city")["a"] == "Acme City"


def test_a_correction_under_the_new_name_before_the_rename_command_is_kept(project, provider):
    start(project, provider, "town")
    with_fields(project, "city")
    correct(project, "b", city="Mine")
    project.cli("schema", "rename", project.file, "town", "city")
    project.run("--refresh", "--id", "b")
    assert project.column("city") == {"a": "Acme Town", "b": "Mine"}


def test_an_old_file_does_not_pass_a_removed_fields_value_to_the_field_that_took_its_name(project, provider):
    start(project, provider, "city", "town")
    sheet = Sheet(project, "old.csv", "--id", "a").accept("a").save()
    with_fields(project, "town")
    project.run("--fill")
    with_fields(project, "city")
    project.cli("schema", "rename", project.file, "town", "city")
    told = project.cli("rejects", "import", project.file, sheet.path, exit_code=2).stderr
    assert "delete its column `city`" in told
    sheet.header.remove("city")
    sheet.back()
    assert project.column("city")["a"] == "Acme Town"


@pytest.mark.exhaustive
@pytest.mark.parametrize("has_run_since", [False, True])
def test_a_retry_outlasts_a_text_that_goes_back(project, provider, has_run_since):
    start(project, provider)
    correct(project, "a", vendor="Wrong")
    night(project, a="Apex", b="Bolt")
    sheet = Sheet(project)
    assert sheet["a"]["_reason"] == "text_changed"
    sheet["a"]["_action"] = "retry"
    sheet.back()
    if has_run_since:
        script, provider.script = provider.script, lambda seen: {"vendor": None}
        assert project.run()["rejected"] == 1
        provider.script = script
    assert night(project, a="Acme", b="Bolt")["requests"] == 1
    assert [project.rows()["a"][name] for name in ("vendor", "_corrected")] == ["Acme", False]
    night(project, "--limit", "0", a="Apex", b="Bolt")
    assert night(project, a="Acme", b="Bolt")["accepted"] == 0


def test_a_row_from_a_new_text_has_nothing_of_the_old_one_in_removed_fields(db_project, provider):
    project = db_project
    start(project, provider, "city", "price", "lines")
    project.sql("ALTER TABLE orders ADD COLUMN mine TEXT")
    project.sql("UPDATE orders SET mine = 'kept'")
    with_fields(project)
    night(project, "--refresh", a="Apex", b="Bolt")
    rows = exported(project, "rows.jsonl")
    assert [(row["city"], row["price"]) for row in rows] == [(None, None), ("Bolt City", "9.50")]
    assert [item["_id"] for item in project.table("orders__lines")] == ["b"]
    assert project.sql("SELECT DISTINCT mine FROM orders") == [{"mine": "kept"}]


@pytest.mark.exhaustive
def test_a_removed_fields_correction_neither_rejects_a_new_text_nor_lands_in_its_row(project, provider):
    start(project, provider, "city")
    correct(project, "a", city="Old")
    with_fields(project)
    assert night(project, a="Apex", b="Bolt")["rejected"] == 0
    with_fields(project, "city")
    project.run("--fill")
    assert project.column("city") == {"a": "Apex City", "b": "Bolt City"}


@pytest.mark.exhaustive
def test_a_deleted_row_takes_a_removed_lists_items_and_has_them_again_once_the_list_is_put_back(db_project, provider):
    project = db_project
    start(project, provider, "city", "lines", on_missing="delete")
    before = project.table("orders__lines")
    with_fields(project)
    night(project, b="Bolt")
    assert [item["_id"] for item in project.table("orders__lines")] == ["b"]
    night(project, a="Acme", b="Bolt")
    with_fields(project, "city", "lines")
    summary = project.run()
    assert (summary["requests"], summary["stale"]) == (0, 0)
    assert (project.column("city")["a"], project.table("orders__lines")) == ("Acme City", before)


def test_a_reject_that_passed_only_while_its_faulty_field_was_out_is_a_reject_again(project, provider):
    start(project, provider, "price")
    provider.script = lambda seen: {"vendor": "Core", "price": "dear"}
    assert night(project, c="Core")["rejected"] == 1
    with_fields(project)
    assert project.run()["accepted"] == 1
    with_fields(project, "price")
    assert project.run()["requests"] == 0
    assert (list(project.rows()), list(project.rejects())) == (["a", "b"], ["c"])


def renamed(project, old, new, *names):
    with_fields(project, *names)
    project.cli("schema", "rename", project.file, old, new)


def test_a_file_from_before_two_fields_swapped_their_names_corrects_the_field_that_it_showed(project, provider):
    start(project, provider, "city", "town")
    before = Sheet(project, "before.csv", "--id", "a")
    renamed(project, "city", "place", "place", "town")
    renamed(project, "town", "city", "place", "city")
    renamed(project, "place", "town", "town", "city")
    before.accept("a", city="Mine").back()
    Sheet(project, "after.csv", "--id", "b").accept("b", city="Yours").back()
    assert project.column("town") == {"a": "Mine", "b": "Bolt City"}
    assert project.column("city") == {"a": "Acme Town", "b": "Yours"}


def test_an_old_file_gives_nothing_to_a_new_field_that_has_the_name_of_a_renamed_one(project, provider):
    start(project, provider, "city")
    sheet = Sheet(project, "old.csv", "--id", "a")
    renamed(project, "city", "town", "town")
    with_fields(project, "town", "city")
    sheet.accept("a", city="Mine").back()
    assert (project.column("town")["a"], project.column("city")["a"]) == ("Mine", None)


def test_an_old_line_is_refused_if_its_only_column_of_a_name_is_a_removed_fields(db_project, provider):
    start(db_project, provider, "city")
    sheet = Sheet(db_project, "old.csv", "--id", "a")
    with_fields(db_project, "town")
    db_project.run("--fill")
    renamed(db_project, "town", "city", "city")
    assert "Export again" in sheet.accept("a").back(exit_code=3)
    assert db_project.column("city")["a"] == "Acme Town"


def test_a_retry_that_was_answered_is_not_paid_for_again_when_its_text_comes_back(db_project, provider):
    start(db_project, provider)
    sheet = Sheet(db_project, "retry.csv", "--id", "a")
    sheet["a"]["_action"] = "retry"
    sheet.back()
    assert [night(db_project, a=text)["requests"] for text in ("Acme", "Zed", "Acme")] == [1, 1, 0]


def test_a_field_that_only_a_reviewer_filled_in_has_that_value_when_it_is_put_back(db_project, provider):
    start(db_project, provider, on_missing="delete")
    with_fields(db_project, "city")
    correct(db_project, "a", city="Mine")
    with_fields(db_project)
    night(db_project, b="Bolt")
    night(db_project, a="Acme", b="Bolt")
    with_fields(db_project, "city")
    db_project.run()
    assert db_project.column("city") == {"a": "Mine", "b": None}
