import csv
import io
import re
import sys

import openpyxl
import pytest

from extract import Pipeline
from extract.store.db.session import open_store
from tests.support.databases import in_both_formats
from tests.support.sheets import Sheet, answering

BAD = {"vendor": "Acme", "qty": "many"}
NAMES = ["rejects.csv", "rejects.xlsx"]
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1+1", "\r=1+1", " =1+1", "a;=1+1", "a\n=1+1", 'a;"=1', "a;-1+SUM(1)"]


def export(project, name, *flags, exit_code):
    return project.cli("rejects", "export", project.file, "-o", name, *flags, exit_code=exit_code).output


@pytest.mark.quick_cases(1)
@in_both_formats("rejects")
def test_a_line_has_the_problem_the_text_and_the_last_attempt(db_project, provider, name):
    answers = {"a": BAD | {"tags": ["x"]}, "b": {"vendor": "Acme", "qty": 1}, "c": {"no_match": True}}
    answering(db_project, provider, answers)
    sheet = Sheet(db_project, name)
    assert sheet.header == [
        "_review",
        "_action",
        "_id",
        "_reason",
        "_problem",
        "_text",
        "vendor",
        "qty",
        "note",
        "tags",
    ]
    key, *cells = sheet["a"].values()
    assert re.fullmatch(r"r-\d{6}-[0-9a-f]{8}", key)
    problem = "qty: should be a valid integer, unable to parse string as an integer"
    assert cells == ["", "a", "invalid", problem, "The order a", "Acme", "many", "", '["x"]']
    assert (len(sheet.rows), sheet["c"]["_reason"], sheet["c"]["vendor"]) == (2, "no_match", "")
    assert "Wrote 2 rejects" in sheet.output
    assert "extract rejects import" in sheet.output


def test_the_workbook_guides_the_reviewer(project, provider):
    project.schema("""
        class Order(BaseModel):
            qty: int = Field(description="How many")
            size: Literal["small", "large"]
            note: str
    """)
    answering(project, provider, {"a": {"qty": "many", "size": "small", "note": "=1+1"}})
    sheet = openpyxl.load_workbook(Sheet(project, "rejects.xlsx").path).active
    assert sheet.freeze_panes == "C2"
    assert {cell.number_format for cell in sheet[2]} == {"@"}
    assert (sheet["I2"].value, sheet["I2"].data_type) == ("=1+1", "s")
    assert [cell.coordinate for cell in sheet[2] if cell.fill.fgColor.rgb == "FFFFE699"] == ["G2"]
    rules = {str(rule.sqref): rule for rule in sheet.data_validations.dataValidation}
    assert (rules["B2"].formula1, rules["H2"].formula1) == ('"accept,retry,dismiss"', '"small,large"')
    assert "How many" in rules["G2"].prompt


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("separator", ",;\t")
def test_no_csv_cell_is_a_formula_whatever_separator_opens_it(project, provider, separator):
    project.configure(run={"max_attempts": 1})
    project.records({f"={number}": text for number, text in enumerate(FORMULAS)})
    provider.script = lambda seen: BAD | {"vendor": seen.record, "tags": [seen.record]}
    project.run()
    content = Sheet(project).path.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf_review,")
    cells = [cell for row in csv.reader(io.StringIO(content.decode(), newline=""), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_awkward_texts_are_exported_and_keep_their_values(project, provider, name):
    notes = ["<r>a & <b></r>", "_x0041_", "bell\x07 \x1b[0m \uffff", "🙂" * 20_000, "x" * 40_000, " ", "", "'", "a\rb"]
    answering(project, provider, {f"n{index}": BAD | {"note": note} for index, note in enumerate(notes)})
    sheet = Sheet(project, name)
    assert max(len(row["note"].encode("utf-16-le")) // 2 for row in sheet.rows) <= 32_767
    assert sheet.send() == "9 with no action.\n"
    for index in range(len(notes)):
        sheet.accept(f"n{index}", qty="1")
    sheet.back()
    assert list(project.column("note").values()) == notes


def test_a_broken_character_is_shown_and_has_to_be_replaced(project, provider):
    answering(project, provider, {"a": {"vendor": "Ac\x00me\ud800", "qty": 1}})
    sheet = Sheet(project)
    assert sheet["a"]["vendor"] == "Ac\ufffdme\ufffd"
    assert "vendor: holds a NUL" in sheet.accept("a").back(exit_code=3)
    sheet.accept("a", vendor="Acme").back()
    assert project.column("vendor") == {"a": "Acme"}


def test_a_field_named_like_a_file_column_gets_its_own(project, provider):
    properties = '"_text": {"type": "string"}, "_Action": {"type": "integer"}, "=x": {"type": "string"}'
    project.write("order.json", f'{{"properties": {{{properties}}}}}')
    project.configure(schema="order.json")
    answering(project, provider, {"a": {"_text": "old", "_Action": "many"}})
    sheet = Sheet(project)
    assert sheet.header[6:] == ["_text (field)", "_Action (field)", "'=x"]
    sheet.accept("a", **{"_text (field)": "new", "_Action (field)": "2", "'=x": "y", "_text": "ignored"}).back()
    assert [project.rows()["a"][name] for name in ("_text", "_Action", "=x")] == ["new", 2, "y"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("change", "told"),
    [({"qty": "3"}, "an edit"), ({"_action": "dismiss"}, "an action"), ({"mine": "ask Bo"}, "a note in `mine`")],
)
def test_a_file_with_someones_work_is_not_overwritten(project, provider, name, change, told):
    answering(project, provider, {"a": BAD})
    sheet = Sheet(project, name)
    sheet.header.append("mine")
    sheet["a"].update(change)
    before = sheet.save().path.read_bytes()
    assert f"was not overwritten: row 2 has {told}" in export(project, name, exit_code=2)
    assert sheet.path.read_bytes() == before
    assert not list(project.folder.glob(".*part*"))


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", NAMES)
def test_a_file_with_nothing_to_lose_is_overwritten(project, provider, name):
    answering(project, provider, {id: BAD | {"note": "007"} for id in "abcd"})
    Sheet(project, name)
    Sheet(project, name).accept("a", qty="1").back()
    # The reviewer returns a copy, and the exported file stays as it was.
    copy = Sheet(project, name)
    copy.path = project.folder / f"copy-{name}"
    copy.accept("b", qty="2").back()
    project.schema("class Order(BaseModel):\n    vendor: str\n    qty: int")
    assert sorted(row["_id"] for row in Sheet(project, name).rows) == ["c", "d"]


def test_a_file_that_is_no_rejects_file_is_not_overwritten(project, provider):
    answering(project, provider, {"a": BAD})
    other = project.write("other.csv", (project.folder / "input.csv").read_text())
    assert "cannot be checked for edits" in export(project, "other.csv", exit_code=2)
    assert "The order a" in other.read_text()


@pytest.mark.exhaustive
def test_only_the_records_named_go_out_and_they_are_no_open_rejects(db_project, provider):
    answering(db_project, provider, {"a": BAD, "b": BAD, "c": {"vendor": "Acme", "qty": 1}})
    sheet = Sheet(db_project, "rejects.csv", "--id", "c", "--id", "a", "--id", "c")
    assert {row["_id"]: row["_reason"] for row in sheet.rows} == {"a": "invalid", "c": "requested"}
    assert (sheet["c"]["vendor"], sheet["c"]["qty"]) == ("Acme", "1")
    assert db_project.status()["rejects"] == {"invalid": 2}
    assert Sheet(db_project, "again.csv", "--id", "c")["c"]["_review"] == sheet["c"]["_review"]
    assert sorted(row["_id"] for row in Sheet(db_project, "open.csv").rows) == ["a", "b"]
    assert db_project.run()["requests"] == 0
    sheet.accept("c", qty="5").back()
    assert db_project.column("qty") == {"c": 5}


def test_exporting_during_a_run_needs_the_lock_only_to_offer_rows(db_project, provider):
    answering(db_project, provider, {"a": BAD, "b": {"vendor": "Acme", "qty": 1}})
    with open_store(Pipeline.load(db_project.file), "write"):
        sheet = Sheet(db_project, "rejects.csv", "--id", "a")
        export(db_project, "row.csv", "--id", "b", exit_code=75)
        sheet.accept("a", qty="1").back(exit_code=75)
    assert not (db_project.folder / "row.csv").exists()


def test_mistakes_in_the_command_are_named(project, provider, monkeypatch):
    assert "Start with `extract run`" in export(project, "rejects.csv", exit_code=2)
    project.records({"a": "1 from Acme", "b": "2 from Acme"})
    project.run("--limit", "1")
    assert ".xlsx or .csv" in export(project, "rejects.txt", exit_code=2)
    assert "no record with the id zz" in export(project, "rejects.csv", "--id", "zz", exit_code=2)
    assert "b is pending" in export(project, "rejects.csv", "--id", "a", "--id", "b", exit_code=2)
    assert "Cannot write" in export(project, "nowhere/rejects.csv", exit_code=2)
    assert project.sql("SELECT * FROM extract_rejects") == []
    assert "No open rejects" in export(project, "rejects.xlsx", exit_code=0)
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    assert "`excel` extra" in export(project, "other.xlsx", exit_code=2)
