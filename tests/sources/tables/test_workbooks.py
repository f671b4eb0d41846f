"""A workbook is read as it is shown."""

import csv
import shutil
import subprocess
from datetime import date

import pytest
import xlsxwriter

from extract.sources.tables.excel.cells import formatted
from tests.support.documents import workbook
from tests.support.needs import need

CODES = [
    *("0", "00000", "0.00", "#,##0", "#,##0.00", "0%", "0.0%", "0.0#", "000-0000", '"INV-"0000', '0.0,"k"', '0 "kg"'),
    *("$#,##0.00", "[$€-407] #,##0.00", "#,##0.00;(#,##0.00)", '0.00;-0.00;"nil"', "General"),
    '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
]
NUMBERS = [42, 0.075, 0.999, 2.5, 1.125, 1234567.891, -1234.5]


@pytest.mark.program
def test_numbers_are_shown_as_libreoffice_shows_them(project, texts_of):
    office = need(shutil.which("soffice"), "LibreOffice")
    cases = [(code, number) for code in CODES for number in NUMBERS]
    rows = [("id", "text"), *((f"{number} as {code}", number) for code, number in cases)]
    path = project.write("in.xlsx", workbook(rows, {f"B{row}": code for row, (code, _) in enumerate(cases, 2)}))
    profile = f"-env:UserInstallation={(project.folder / 'profile').as_uri()}"
    as_shown = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,false,true,true"
    subprocess.run([office, profile, "--headless", "--convert-to", as_shown, path], check=True, capture_output=True)
    with path.with_suffix(".csv").open(encoding="utf-8") as file:
        shown = {row["id"]: " ".join(row["text"].split()) for row in csv.DictReader(file)}
    assert texts_of("in.xlsx") == shown


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [("42", "00000", "00042"), ("0.075", "0.0%", "7.5%"), ("-5", "0;[Red]0", "-5"), ("0.5", "# ?/?", None)],
)
def test_a_format_never_hides_a_sign_or_guesses(value, code, shown):
    assert formatted(value, code) == shown


def test_texts_and_kept_values_are_as_shown_and_ids_as_saved(records_of):
    rows = [["id", "text", "rate", "day"], [42, 42, 0.075, date(2026, 3, 1)]]
    book = workbook(rows, {"A2": "00000", "B2": "00000", "C2": "0.0%", "D2": "dd/mm/yy"})
    (record,) = records_of("in.xlsx", book, keep=["rate", "day"])
    assert (record.id, record.text, record.keep) == ("42", "00042", {"rate": "7.5%", "day": "2026-03-01"})


@pytest.mark.exhaustive
def test_a_hashed_id_does_not_depend_on_formats_or_merged_cells(records_of):
    rows = [["text", "rate"], ["2 from Acme", 0.075], ["3 from Acme", None]]
    bare = records_of("in.xlsx", workbook(rows), keep=["rate"])
    dressed = records_of("in.xlsx", workbook(rows, {"B2": "0.0%"}, ["B2:B3"]), keep=["rate"])
    assert [record.id for record in bare] == [record.id for record in dressed]
    assert [record.keep["rate"] for record in dressed] == ["7.5%", "7.5%"]


@pytest.mark.exhaustive
def test_a_merged_cell_counts_in_each_of_its_rows_and_no_further(texts_of):
    rows = [["id", "vendor", "item"], [1, "Acme", "Bolt"], [2, None, "Nut"], [3, None, "Pin"]]
    texts = texts_of("in.xlsx", workbook(rows, merged=["B2:B3"]), text=["vendor", "item"])
    assert list(texts.values()) == ["vendor: Acme\n\nitem: Bolt", "vendor: Acme\n\nitem: Nut", "item: Pin"]


@pytest.mark.exhaustive
def test_a_number_whose_format_is_not_understood_is_named(project):
    project.write("in.xlsx", workbook([["id", "text"], [1, "2 from Acme"], [2, 0.5]], {"B3": "# ?/?"}))
    assert "The first is B3, which has the format" in project.run("--input", "in.xlsx", "--dry-run")["stderr"]


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize(("value", "said"), [("=4000+321", "a formula with no saved"), ("#REF!", "the error #REF!")])
def test_a_row_with_a_cell_of_unknown_value_is_a_reject_until_that_is_mended(project, provider, value, said):
    project.configure(source={"path": "in.xlsx", "text": ["item", "total"]})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    header = ["id", "item", "total", "unused"]
    project.write("in.xlsx", workbook([header, ["a", "Bolts", value], ["b", "Nuts", "#N/A", value]]))
    project.run()
    assert f"The cell C2 of the sheet `Sheet` has {said}" in project.rejects()["a"]["problems"]
    assert provider.sent() == ["item: Nuts\n\ntotal: #N/A"]
    project.write("in.xlsx", workbook([header, ["a", "Bolts", 4321]]))
    project.run()
    assert (provider.sent(), project.rejects()) == (["item: Bolts\n\ntotal: 4321"], {})


@pytest.mark.exhaustive
def test_a_last_row_of_nothing_but_formulas_with_no_value_is_refused(refusal_of):
    book = workbook([["id", "text"], [1, "2 from Acme"], ["=A2+1", "=B2"]])
    assert "row 3 has no id that can be read. The cell A3" in refusal_of("in.xlsx", book)


@pytest.mark.exhaustive
def test_a_stored_row_stays_when_its_empty_cell_turns_out_to_be_a_formula(project, provider):
    project.configure(source={"path": "in.xlsx", "text": ["item", "total"]})
    provider.script = lambda seen: {"vendor": "Acme", "qty": 1}
    for total in (None, "=1+1"):
        project.write("in.xlsx", workbook([["id", "item", "total"], ["a", "Bolts", total]]))
        summary = project.run()
    assert (summary["unchanged"], summary["stale"], project.rejects()) == (1, 0, {})


def test_every_sheet_with_the_columns_is_read_and_a_repeated_header_is_no_record(project):
    sheets = {
        "January": [["id", "text"], ["a", "1 from Acme"], ["ID", "Text"], ["b", "2 from Acme"]],
        "Totals": [["month", "sum"], ["January", 3]],
        "Labels": [["text"], ["Print in colour"]],
        "February": [["Orders"], ["Text", "ID"], ["3 from Acme", "c"]],
    }
    with xlsxwriter.Workbook("in.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    summary = project.run("--input", "in.xlsx")
    assert (summary["read"], project.column("qty")) == (3, {"a": 1, "b": 2, "c": 3})
    assert "the sheet `Labels` was not read" in summary["stderr"]


@pytest.mark.exhaustive
def test_a_length_of_time_is_no_date(texts_of):
    book = workbook([["id", "text"], [1, 1.5], [2, -0.25]], {"B2": "[h]:mm", "B3": "[h]:mm:ss"})
    assert texts_of("in.xlsx", book) == {"1": "36:00:00", "2": "-6:00:00"}


@pytest.mark.exhaustive
def test_a_zero_that_stands_in_for_a_formulas_value_is_a_reject(project):
    with xlsxwriter.Workbook("in.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", "=4*10"])
    project.run("--input", "in.xlsx")
    (reject,) = project.rejects().values()
    assert "A2 of the sheet `Sheet1` has a formula that was never worked out" in reject["problems"]
