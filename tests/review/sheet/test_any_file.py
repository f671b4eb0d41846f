"""Whatever comes back, an import gives a result or a clear error."""

import io
import zipfile
from random import Random

import pytest
from click.testing import CliRunner

from extract.cli import main
from extract.sources.tables.excel import cells
from tests.support.sheets import Sheet, answering

EVERY_KIND = """
class Line(BaseModel):
    price: Decimal
class Order(BaseModel):
    qty: int
    weight: float | None = None
    paid: bool | None = None
    at: datetime | None = None
    either: int | str | None = None
    anything: Any = None
    counts: list[int] = []
    lines: list[Line] = []
"""
PIECES = [
    *("1", "-", ",", ".", " ", ";", "'", '"', "[", "]", "{", "}", "\n", "\0", "é", "e999", "NaN", "null", "yes"),
    *('"\\ud800"', '[{"price": ', "9" * 5000, "[" * 5000, "0001-01-01 00:00", "+23:59", "1.23E+15", "#N/A"),
]


def imported(sheet, *flags):
    words = ["rejects", "import", str(sheet.project.file), str(sheet.path), *flags]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code in (0, 2, 3), result.output
    assert (result.exit_code == 2) == ("Error: " in result.stderr)
    return result


@pytest.mark.exhaustive
def test_any_cell_is_stored_or_refused(project, provider):
    project.schema(EVERY_KIND)
    answering(project, provider, {f"r{number}": {"qty": "many"} for number in range(150)})
    sheet, random = Sheet(project), Random(1)
    for row in sheet.rows:
        row.update(_action="accept", qty="1")
        row[random.choice(sheet.header[6:])] = "".join(random.choices(PIECES, k=random.randint(1, 3)))
    sheet.rows[0]["either"] = "[" * 5000
    refused = imported(sheet.save()).stdout.count("): refused\n  ")
    assert 0 < refused == len(project.rejects()) == 150 - len(project.rows()) < 150


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["rejects.csv", "rejects.xlsx"])
def test_any_damaged_file_is_read_or_refused(project, provider, name):
    answering(project, provider, {"a": {"vendor": "Acme", "qty": "many"}})
    sheet, random = Sheet(project, name).accept("a", qty="3").save(), Random(1)
    whole, codes = sheet.path.read_bytes(), set()
    for _ in range(30):
        damaged = bytearray(whole)
        # A workbook's directory is at its end.
        for place in random.sample(range(len(whole))[-500:], 3):
            damaged[place] = random.choice(b'\0\x01\x0c\x63\xff",;\n')
        sheet.path.write_bytes(damaged)
        codes.add(imported(sheet, "--dry-run").exit_code)
    assert {0, 2} <= codes


FAR_CELLS = [
    ('<row><c r="A99999999999">', "cells"),
    ("<row><c s='0' r='xfd1048576'>", "cells"),
    (f'<row><c r="A{900_000_000:040}">', "cells"),
    ('<row r="900000000"><c>', "cells"),
    ('<row r="900000000"/><row><c>', "cells"),
    ('<row><c r="NTRUE3">', "columns"),
    ('<row><c r="NTRUE3"/><c>', "columns"),
    ('<row><c r="A2000000">', "empty rows"),
]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("cell", "limit"), FAR_CELLS)
def test_a_far_cell_is_refused_however_it_is_written(project, provider, monkeypatch, cell, limit):
    monkeypatch.setattr(cells, "_CHUNK_BYTES", 64)
    answering(project, provider, {"a": {"vendor": "Acme", "qty": "many"}})
    sheet = Sheet(project, "rejects.xlsx")
    with zipfile.ZipFile(io.BytesIO(sheet.path.read_bytes())) as old, zipfile.ZipFile(sheet.path, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"</sheetData>", f"{cell}<v>1</v></c></row></sheetData>".encode())
            )
    assert f"{limit}, the limit" in imported(sheet).stderr


def test_accents_that_were_saved_apart_from_their_letters_are_no_edit(project, provider):
    answering(project, provider, {"a": {"vendor": "Caf\u00e9", "qty": "many"}})
    Sheet(project).accept("a", vendor="Cafe\u0301", qty="3").back()
    assert project.column("vendor") == {"a": "Caf\u00e9"}


@pytest.mark.quick_cases(1)
@pytest.mark.parametrize("encoding", ["idna", "undefined"])
def test_a_codec_that_is_not_for_files_is_refused(project, encoding):
    project.run()
    assert "is not a text encoding" in imported(Sheet(project), "--encoding", encoding).stderr
